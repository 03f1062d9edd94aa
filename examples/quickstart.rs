//! Fits a damped oscillation to noisy samples by gradient descent, and compares the gradient with finite differences.

use adjoin::{differentiable, grad, grad_into};
use std::hint::black_box;
use std::time::Instant;

/// The amplitude, the damping, the angular frequency and the phase that the samples come from.
const TRUTH: [f64; 4] = [1.5, 0.4, 3.0, 0.6];

#[differentiable]
fn model(parameters: &[f64], time: f64) -> f64 {
    parameters[0] * (-parameters[1] * time).exp() * (parameters[2] * time + parameters[3]).sin()
}

#[differentiable]
fn loss(parameters: &[f64], #[adjoin(constant)] samples: &[(f64, f64)]) -> f64 {
    samples.iter().map(|&(time, value)| (model(parameters, time) - value).powi(2)).sum::<f64>() / samples.len() as f64
}

/// The least of many timings, in microseconds.
fn microseconds<Output>(mut work: impl FnMut() -> Output) -> f64 {
    let once = |_| {
        let start: Instant = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..500).map(once).fold(f64::INFINITY, f64::min)
}

fn main() {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(1);
    let sample = |index: u32| {
        let time: f64 = f64::from(index) / 500.0;
        (time, model(&TRUTH, time) + 0.1 * (random.f64() - 0.5))
    };
    let samples: Vec<(f64, f64)> = (0..2000).map(sample).collect();
    let start: Vec<f64> = vec![1.0, 0.2, 2.7, 0.3];

    let moved = |index: usize, step: f64| {
        let mut point: Vec<f64> = start.clone();
        point[index] += step;
        loss(&point, &samples)
    };
    let differences: Vec<f64> =
        (0..start.len()).map(|index| (moved(index, 1e-6) - moved(index, -1e-6)) / 2e-6).collect();
    println!("gradient            {:.8?}", grad!(loss)(&start, &samples));
    println!("finite differences  {differences:.8?}");

    let (mut parameters, mut gradient): (Vec<f64>, Vec<f64>) = (start.clone(), Vec::new());
    for _ in 0..2000 {
        grad_into!(loss)(&parameters, &samples, &mut gradient);
        parameters.iter_mut().zip(&gradient).for_each(|(parameter, slope)| *parameter -= 0.2 * slope);
    }
    println!("fitted              {parameters:.3?}, from samples of {TRUTH:?}");
    assert!(parameters.iter().zip(TRUTH).all(|(fitted, truth)| (fitted - truth).abs() < 0.01));

    let plain: f64 = microseconds(|| loss(black_box(&start), &samples));
    let both: f64 = microseconds(|| grad_into!(loss)(black_box(&start), &samples, &mut gradient));
    println!("value               {plain:.1} µs");
    println!("value and gradient  {both:.1} µs, or {:.2} times as long", both / plain);
}
