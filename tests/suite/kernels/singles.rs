//! Kernels in `f32`, which round where the plain function does.

use super::{LENGTHS, floats};
use adjoin::{Differentiable, differentiable, grad, hvp, report, value_and_grad, vjp};
use approx::assert_relative_eq;

fn singles(count: usize, seed: u64) -> Vec<f32> {
    floats(count, seed).into_iter().map(|value| value as f32).collect()
}

#[differentiable]
fn bumps(heights: &[f32], width: f32) -> f32 {
    heights.iter().map(|height| (-height * height / width).exp()).sum::<f32>() * std::f32::consts::PI
}

#[test]
fn a_sum_runs_in_lanes() {
    assert!(report!(bumps).contains(": in lanes"));
    for n in LENGTHS {
        let heights = singles(n, 1);
        let term = |height: f32| (-height * height / 2.0).exp() * std::f32::consts::PI;
        let (value, (by_heights, by_width)) = value_and_grad!(bumps)(&heights, 2.0);
        assert_relative_eq!(value, bumps(&heights, 2.0), max_relative = 1e-6);
        assert_relative_eq!(by_width, heights.iter().map(|&h| term(h) * h * h / 4.0).sum(), max_relative = 1e-5);
        for (&height, slope) in heights.iter().zip(&by_heights) {
            assert_relative_eq!(*slope, -height * term(height), max_relative = 1e-6);
        }
        assert_eq!(vjp!(bumps)(&heights, 2.0).1(1.0), (by_heights.clone(), by_width));
        assert_eq!(grad!(|heights: &[f32]| bumps(heights, 2.0))(&heights), by_heights);
        let curvatures = hvp!(|heights: &[f32]| bumps(heights, 2.0))(&heights, &vec![1.0; n]);
        for (&height, curvature) in heights.iter().zip(curvatures) {
            assert_relative_eq!(curvature, (height * height - 1.0) * term(height), epsilon = 1e-6);
        }
    }
}

#[differentiable]
fn area_until(slope: f32, end: f32) -> f32 {
    let (mut time, mut area) = (0.0, 0.0);
    while time < end {
        time += 0.1;
        area = area * 0.5 + slope * time;
    }
    area
}

#[test]
fn a_clock_takes_the_steps_that_it_takes_in_the_plain_function() {
    assert!(report!(area_until).contains("is a kernel"));
    // In `f64`, ten steps of 0.1 fall short of 1.
    for end in [1.0, 3.0, 100.0] {
        let (value, (by_slope, _)) = value_and_grad!(area_until)(1.5, end);
        assert_eq!(value, area_until(1.5, end));
        assert_relative_eq!(by_slope, value / 1.5, max_relative = 1e-6);
    }
}

#[derive(Differentiable)]
struct Sensor {
    gain: f32,
    offset: f64,
}

#[differentiable]
fn misfit(sensors: &[Sensor], #[adjoin(constant)] readings: &[f32]) -> f64 {
    let errors = sensors.iter().zip(readings).map(|(sensor, reading)| f64::from(sensor.gain * reading) + sensor.offset);
    errors.map(|error| error * error + f64::from(f32::EPSILON)).sum()
}

#[test]
fn both_widths_mix() {
    assert!(report!(misfit).contains("is a kernel"));
    let sensors = [Sensor { gain: 0.1, offset: 0.1 }];
    let error = f64::from(0.1_f32 * 3.0) + 0.1;
    let (value, gradient) = value_and_grad!(misfit)(&sensors, &[3.0]);
    assert_eq!(value, misfit(&sensors, &[3.0]));
    assert_eq!((gradient[0].gain, gradient[0].offset), ((6.0 * error) as f32, 2.0 * error));
}

#[differentiable]
fn times_digits(x: f32) -> f32 {
    let (mut step, mut digits) = (1.0, 0);
    while 1.0 + step > 1.0 {
        (step, digits) = (step / 2.0, digits + 1);
    }
    debug_assert!(step < f32::EPSILON);
    x * digits as f32
}

#[test]
fn a_type_that_only_a_debug_assertion_gives_counts() {
    assert_eq!(value_and_grad!(times_digits)(2.0), (48.0, 24.0));
}

#[test]
fn a_closure_has_the_result_type_that_it_writes() {
    let found =
        value_and_grad!(|x: &[f64]| -> f32 { x.iter().map(|v| if v.sin() > 0.0 { 0.1 } else { 0.0 }).sum() })(&[1.0]);
    assert_eq!((size_of_val(&found.0), found), (4, (0.1, vec![0.0])));
}
