//! Marked items in several files, for another crate to use.

mod energy;
pub mod shapes;

pub use energy::energy;

/// The sum of the diagonal. Its name is also a common macro's.
#[autodiff::differentiable]
#[must_use]
pub fn trace(matrix: &[[f64; 2]; 2]) -> f64 {
    matrix[0][0] + matrix[1][1]
}

/// The value and the slope of a closure that calls into both modules.
#[must_use]
pub fn energy_slope(radius: f64) -> (f64, f64) {
    autodiff::value_and_grad!(|radius: f64| energy(&[shapes::Circle::new(radius)]))(radius)
}
