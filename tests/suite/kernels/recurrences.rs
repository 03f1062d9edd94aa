//! Loops that carry differentiated floats, of which parts run in lanes.

use super::{LENGTHS, check, floats};
use adjoin::{differentiable, grad, report};

const SPLIT: &str = "parts of it run in lanes";

#[differentiable]
fn volatility(p: &[f64], #[adjoin(constant)] returns: &[f64]) -> f64 {
    let (mut variance, mut total) = (1.0_f64, 0.0);
    for change in returns {
        total += variance.ln() + change * change / variance;
        variance = p[0].exp() + p[1] * p[1] * change * change + 0.5 * p[2].abs() * variance;
    }
    total
}

#[test]
fn a_likelihood_comes_after_its_filter() {
    assert!(report!(volatility).contains(SPLIT));
    for n in LENGTHS {
        let returns = floats(n, 2);
        check!(volatility(floats(3, 1), &returns));
    }
}

#[differentiable]
fn driven(x: &[f64]) -> f64 {
    let (mut level, mut clock, mut seed) = (0.3_f64, 0.0_f64, 7_u64);
    for weight in x {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        clock += 0.1;
        level = 0.9 * level + (weight * clock).sin() * ((seed >> 40) as f64 + 1.0).ln();
    }
    level * clock + (seed >> 60) as f64
}

#[test]
fn inputs_come_ahead_and_their_state_advances_once() {
    assert!(report!(driven).contains(SPLIT));
    LENGTHS.into_iter().for_each(|n| check!(driven(floats(n, 3))));
}

#[differentiable]
fn oscillator(p: &[f64], steps: usize) -> f64 {
    let force = |position: f64, speed: f64| p[0] * (1.0 - position * position) * speed - p[1] * position.max(-0.2);
    let (mut position, mut speed) = (p[2], 0.0);
    let mut path = vec![0.0; steps];
    for place in &mut path {
        let (middle, rate) = (position + 0.05 * speed, speed + 0.05 * force(position, speed));
        (position, speed) = (position + 0.1 * rate, speed + 0.1 * force(middle, rate));
        *place = position;
    }
    speed + path.iter().map(|place| place * place).sum::<f64>()
}

#[test]
fn a_time_step_is_linearized() {
    assert!(report!(oscillator).contains(SPLIT));
    LENGTHS.into_iter().for_each(|n| check!(oscillator([0.7, 1.3, 0.4], n)));
}

#[differentiable]
fn draining(level: f64, rate: f64, steps: usize) -> f64 {
    let mut level = level;
    for _ in 0..steps {
        level = (level - rate * level.sqrt() - 0.1 * rate).max(0.0);
    }
    level + rate
}

#[test]
fn an_infinite_slope_of_a_step_meets_a_zero() {
    assert!(report!(draining).contains(SPLIT));
    assert_eq!(grad!(draining)(1.0, 0.5, 40), (0.0, 1.0));
}

#[differentiable]
fn innovations(x: &[f64]) -> f64 {
    let mut errors = x.to_vec();
    for t in 2..x.len() {
        errors[t] = x[t] - 0.4 * x[0] * errors[t - 1] + 0.2 * errors[t - 2].sin();
    }
    for t in (0..x.len()).rev() {
        errors[t] -= if t + 1 < x.len() { 0.5 * errors[t + 1] } else { 0.0 };
    }
    errors.iter().map(|error| error * error).sum()
}

#[test]
fn a_recurrence_through_an_array() {
    LENGTHS.into_iter().for_each(|n| check!(innovations(floats(n, 4))));
}
