//! Gradient descent with an adaptive step, as the tasks `particle` and `saddle` prescribe it.

use adjoin::differentiable;

#[differentiable]
fn norm<const SIZE: usize>(vector: [f64; SIZE]) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}

#[differentiable]
pub fn argmin<const SIZE: usize>(
    function: impl Fn([f64; SIZE]) -> f64,
    gradient: impl Fn([f64; SIZE]) -> [f64; SIZE],
    start: [f64; SIZE],
) -> [f64; SIZE] {
    const TOLERANCE: f64 = 1e-5;
    let mut x: [f64; SIZE] = start;
    let mut value: f64 = function(x);
    let mut slope: [f64; SIZE] = gradient(x);
    let mut rate: f64 = 1e-5;
    let mut streak: usize = 0;
    while norm(slope) > TOLERANCE {
        if streak == 10 {
            rate *= 2.0;
            streak = 0;
        }
        let mut trial: [f64; SIZE] = x;
        let mut moved: [f64; SIZE] = x;
        for axis in 0..SIZE {
            trial[axis] -= rate * slope[axis];
            moved[axis] -= trial[axis];
        }
        if norm(moved) <= TOLERANCE {
            break;
        }
        let trial_value: f64 = function(trial);
        if trial_value < value {
            x = trial;
            value = trial_value;
            slope = gradient(x);
            streak += 1;
        } else {
            rate /= 2.0;
            streak = 0;
        }
    }
    x
}
