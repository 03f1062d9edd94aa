//! A saddle point, as the minimum over `x` of a maximum over `y` that is itself found by gradient descent.

use super::descent::argmin;
use adjoin::{differentiable, grad, jvp};

#[differentiable]
fn payoff(x: [f64; 2], y: [f64; 2]) -> f64 {
    (x[0] * x[0] + x[1] * x[1]) - (y[0] * y[0] + y[1] * y[1])
}

#[differentiable]
fn regret(x: [f64; 2], y: [f64; 2]) -> f64 {
    -payoff(x, y)
}

/// The `y` that maximizes the payoff, with gradients from forward mode.
#[differentiable]
pub fn reply_by_forward(x: [f64; 2], start: [f64; 2]) -> [f64; 2] {
    let gradient = |y: [f64; 2]| -> [f64; 2] {
        [jvp!(|at: [f64; 2]| regret(x, at))(y, &[1.0, 0.0]).1, jvp!(|at: [f64; 2]| regret(x, at))(y, &[0.0, 1.0]).1]
    };
    argmin(|y: [f64; 2]| regret(x, y), gradient, start)
}

/// The `y` that maximizes the payoff, with gradients from reverse mode.
#[differentiable]
pub fn reply_by_reverse(x: [f64; 2], start: [f64; 2]) -> [f64; 2] {
    argmin(|y: [f64; 2]| regret(x, y), |y: [f64; 2]| grad!(regret)(x, y).1, start)
}

#[differentiable]
pub fn worst_by_forward(x: [f64; 2], #[adjoin(constant)] start: [f64; 2]) -> f64 {
    payoff(x, reply_by_forward(x, start))
}

#[differentiable]
pub fn worst_by_reverse(x: [f64; 2], #[adjoin(constant)] start: [f64; 2]) -> f64 {
    payoff(x, reply_by_reverse(x, start))
}
