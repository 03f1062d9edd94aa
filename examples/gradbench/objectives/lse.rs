//! Log-sum-exp.

#[adjoin::differentiable]
pub fn log_sum_exp(x: &[f64]) -> f64 {
    let largest: f64 = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    largest + x.iter().map(|value| (value - largest).exp()).sum::<f64>().ln()
}
