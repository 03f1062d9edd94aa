//! Seeded inputs.

/// Floats in `[0, 1)` that depend only on their count.
pub fn uniform(count: usize) -> Vec<f64> {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| random.f64()).collect()
}

/// Floats in `[-1, 1)` that depend only on their count.
pub fn signed(count: usize) -> Vec<f64> {
    uniform(count).into_iter().map(|x| 2.0 * x - 1.0).collect()
}
