//! Kernels against their own twins, at lengths on both sides of every vector's width.

mod callees;
mod distant;
mod entries;
mod geometry;
mod memory;
mod pullbacks;
mod recurrences;
mod scattered;
mod shapes;
mod singles;

use adjoin::__private::kernel::suspended;

const LENGTHS: [usize; 12] = [0, 1, 2, 3, 5, 8, 9, 17, 31, 32, 33, 70];

fn floats(count: usize, seed: u64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| 2.0 * random.f64() - 1.0).collect()
}

#[track_caller]
fn assert_same(kernel: (f64, Vec<f64>), twin: impl FnOnce() -> (f64, Vec<f64>)) {
    let twin = suspended(twin);
    let scale = twin.1.iter().fold(twin.0.abs(), |largest, slope| largest.max(slope.abs()));
    assert_eq!(kernel.1.len(), twin.1.len());
    for (found, expected) in kernel.1.iter().zip(&twin.1).chain([(&kernel.0, &twin.0)]) {
        assert!((found - expected).abs() <= 1e-11 * scale, "{kernel:?} is not {twin:?}");
    }
}

/// Checks a function of a slice and some constants, called directly, from a twin, and at second order.
macro_rules! check {
    ($function:ident($x:expr $(, $constant:expr)*)) => {{
        let x: &[f64] = &$x;
        let through_twin = || {
            let (value, back) = adjoin::vjp!(|x: &[f64]| $function(x $(, $constant)*))(x);
            (value, back(1.0))
        };
        super::assert_same(adjoin::value_and_grad!($function)(x $(, $constant)*), through_twin);
        super::assert_same(through_twin(), through_twin);
        let direction = super::floats(x.len(), 99);
        let second = || (1.0, adjoin::hvp!(|x: &[f64]| $function(x $(, $constant)*))(x, &direction));
        super::assert_same(second(), second);
    }};
}
use check;
