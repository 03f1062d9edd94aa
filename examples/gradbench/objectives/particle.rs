//! Steers a charged particle to the origin by moving a charge. The force is a derivative inside the objective.

use adjoin::{differentiable, grad, jvp};

#[differentiable]
fn potential(position: [f64; 2], offset: f64) -> f64 {
    let across: f64 = position[0] - 10.0;
    let above: f64 = position[1] - (10.0 - offset);
    1.0 / (across * across + above * above).sqrt() + 1.0 / (across * across + position[1] * position[1]).sqrt()
}

/// The squared distance from the origin at which the particle crosses the axis.
#[differentiable]
fn miss(potential_slope: impl Fn([f64; 2]) -> [f64; 2]) -> f64 {
    const STEP: f64 = 0.1;
    let mut position: [f64; 2] = [0.0, 8.0];
    let mut velocity: [f64; 2] = [0.75, 0.0];
    for _ in 0..MOST_STEPS {
        let slope: [f64; 2] = potential_slope(position);
        position = [position[0] + STEP * velocity[0], position[1] + STEP * velocity[1]];
        if position[1] <= 0.0 {
            return (position[0] - velocity[0] * position[1] / velocity[1]).powi(2);
        }
        velocity = [velocity[0] - STEP * slope[0], velocity[1] - STEP * slope[1]];
    }
    panic!("the particle does not reach the axis")
}

const MOST_STEPS: usize = 1_000_000;

/// The miss, with the force from forward mode.
#[differentiable]
pub fn miss_by_forward(offset: f64) -> f64 {
    miss(|position: [f64; 2]| {
        [
            jvp!(|at: [f64; 2]| potential(at, offset))(position, &[1.0, 0.0]).1,
            jvp!(|at: [f64; 2]| potential(at, offset))(position, &[0.0, 1.0]).1,
        ]
    })
}

/// The miss, with the force from reverse mode.
#[differentiable]
pub fn miss_by_reverse(offset: f64) -> f64 {
    miss(|position: [f64; 2]| grad!(potential)(position, offset).0)
}
