//! Solves, Cholesky factors and log-determinants.

use super::assert_close;
use super::operators::assert_higher_orders;
use adjoin::{LinalgError, LinearAlgebra, differentiable, grad, value_and_grad};
use ndarray::prelude::*;

#[differentiable]
fn evidence(x: &[f64], times: &Array1<f64>) -> Result<f64, LinalgError> {
    let gaps = times - &times.view().insert_axis(Axis(1));
    let covariance = (-gaps.pow2() * x[0].exp()).exp() * x[1].exp() + Array2::<f64>::eye(times.len()) * x[2].exp();
    let factor = covariance.cholesky()?;
    let whitened = factor.solve(&(times.sin() - x[3]))?;
    Ok(0.5 * whitened.dot(&factor.t().solve(&whitened)?) + factor.diag().ln().sum() + factor[[4, 1]] + factor[[1, 4]])
}

#[differentiable]
pub fn gaussian_process(x: &[f64]) -> f64 {
    evidence(x, &Array1::linspace(0.0, 4.0, 30)).unwrap()
}

#[differentiable]
pub fn kalman_filter(x: &[f64]) -> f64 {
    let motion = Array2::from_shape_vec((3, 3), x[..9].to_vec()).unwrap();
    let sensor = Array2::from_shape_vec((2, 3), x[9..].to_vec()).unwrap();
    let (mut mean, mut spread) = (Array1::<f64>::zeros(3), Array2::<f64>::eye(3));
    let mut surprise = 0.0;
    for step in 0..8 {
        mean = motion.dot(&mean);
        spread = motion.dot(&spread).dot(&motion.t()) + 0.1 * Array2::<f64>::eye(3);
        let miss = array![(step as f64).sin(), 0.5] - sensor.dot(&mean);
        let variance = sensor.dot(&spread).dot(&sensor.t()) + Array2::from_diag(&array![0.2, 0.3]);
        let gain = variance.solve(&sensor.dot(&spread)).unwrap().reversed_axes();
        surprise += variance.log_det().unwrap() + miss.dot(&variance.solve(&miss).unwrap());
        mean += &gain.dot(&miss);
        spread = &spread - gain.dot(&sensor).dot(&spread);
    }
    surprise
}

#[differentiable]
fn unsymmetric(x: &[f64]) -> f64 {
    let matrix = ArrayView2::from_shape((4, 4), x).unwrap().mapv(|v| (3.0 * v).sin());
    let fixed = array![[0.0, 2.0, 1.0, 0.0], [1.0, 0.0, 0.0, 3.0], [0.0, 0.0, 1.0, 1.0], [2.0, 1.0, 0.0, 0.0]];
    let shifted = &matrix + &fixed;
    let lower = (&matrix + 5.0 * Array2::<f64>::eye(4)).cholesky().unwrap();
    (shifted.solve(&fixed).unwrap() * fixed.solve(&matrix).unwrap() + lower).sin().sum() + shifted.log_det().unwrap()
}

/// With this many right-hand sides, a solve goes by products.
#[differentiable]
fn many_sides(x: &[f64]) -> f64 {
    let wave = |phase: f64| Array2::from_shape_fn((27, 27), |(i, j)| (phase + (i * i * j) as f64).sin());
    let matrix = wave(x[0]) + 9.0 * Array2::<f64>::eye(27).slice(s![..;-1, ..]).to_owned();
    (matrix.solve(&wave(x[1])).unwrap() * wave(x[2])).sum() + matrix.log_det().unwrap()
}

agrees! {
    a_solve_with_many_sides: many_sides, 3;
    the_evidence_of_a_gaussian_process: gaussian_process, 4;
    the_likelihood_of_a_kalman_filter: kalman_filter, 15;
    matrices_that_need_pivots: unsymmetric, 16;
}

#[test]
fn the_rules_hold_in_every_mode() {
    assert_higher_orders!(unsymmetric, 16);
}

#[test]
fn the_values_are_right() {
    let matrix = array![[0.0, 2.0], [4.0, 1.0]];
    assert_eq!(matrix.solve(&array![2.0, 9.0]), Ok(array![2.0, 1.0]));
    assert_close([&matrix.log_det().unwrap()], [&8.0_f64.ln()], 1e-15);
    assert_eq!(array![[4.0_f32, f32::NAN], [2.0, 10.0]].cholesky(), Ok(array![[2.0, 0.0], [1.0, 3.0]]));
    assert_eq!(array![[1.0, 0.0], [0.0, 1e-200]].solve(&array![1.0, 1e-200]), Ok(array![1.0, 1.0]));
    assert_eq!(Array2::<f64>::zeros((0, 0)).log_det(), Ok(0.0));
    let inverse_transposed = array![[-0.125, 0.5], [0.25, 0.0]];
    assert_close(&grad!(|a: &Array2<f64>| a.log_det().unwrap())(&matrix), &inverse_transposed, 1e-15);
}

#[test]
fn a_bad_matrix_is_an_error_value() {
    let singular = array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]];
    assert_eq!(singular.solve(&array![1.0, 0.0, 0.0]), Err(LinalgError::Singular));
    assert_eq!(value_and_grad!(|a: &Array2<f64>| a.log_det())(&singular), Err(LinalgError::Singular));
    assert_eq!(singular.cholesky(), Err(LinalgError::NotPositiveDefinite));
    assert_eq!(array![[1.0, f64::NAN], [0.0, 1.0]].log_det(), Err(LinalgError::NotFinite));
    assert_eq!(array![[1.0, 2.0]].cholesky().unwrap_err().to_string(), "a 1 × 2 matrix is not square");
    assert_eq!(array![[1.0]].solve(&array![1.0, 2.0]), Err(LinalgError::WrongRows { expected: 1, found: 2 }));
}
