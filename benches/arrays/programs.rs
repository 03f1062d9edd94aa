//! The programs, as a user of ndarray writes them.

#![allow(clippy::reversed_empty_ranges, reason = "in `s![1..-1]`, a negative end counts from the back")]

use adjoin::{Differentiable, LinearAlgebra, differentiable};
use ndarray::prelude::*;

/// Numbers between -1 and 1 with no pattern that matters.
pub fn table(rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, columns), |(row, column)| (1.0 + 2.399 * (row * columns + column) as f64).sin())
}

#[differentiable]
pub fn logistic(
    weights: &Array1<f64>,
    #[adjoin(constant)] inputs: &Array2<f64>,
    #[adjoin(constant)] labels: &Array1<f64>,
) -> f64 {
    (inputs.dot(weights) * labels).mapv(|margin| (-margin).exp().ln_1p()).sum() + 0.01 * weights.dot(weights)
}

#[derive(Differentiable)]
pub struct Attention {
    pub queries: Array2<f64>,
    pub keys: Array2<f64>,
    pub values: Array2<f64>,
}

#[differentiable]
pub fn attention(layer: &Attention, #[adjoin(constant)] tokens: &Array2<f64>) -> f64 {
    let scores: Array2<f64> = tokens.dot(&layer.queries).dot(&tokens.dot(&layer.keys).t()) / 32.0_f64.sqrt();
    let tops: Array1<f64> = scores.fold_axis(Axis(1), f64::NEG_INFINITY, |&top, &score| top.max(score));
    let shares: Array2<f64> = (scores - tops.insert_axis(Axis(1))).exp();
    let shares: Array2<f64> = &shares / &shares.sum_axis(Axis(1)).insert_axis(Axis(1));
    (shares.dot(&tokens.dot(&layer.values)) - tokens).pow2().sum()
}

#[differentiable]
pub fn factorization(users: &Array2<f64>, items: &Array2<f64>, #[adjoin(constant)] ratings: &Array2<f64>) -> f64 {
    (users.dot(&items.t()) - ratings).pow2().sum() + 0.1 * (users.pow2().sum() + items.pow2().sum())
}

#[differentiable]
pub fn heat(start: &Array2<f64>, steps: usize) -> f64 {
    let mut field: Array2<f64> = start.clone();
    for _ in 0..steps {
        let laplacian: Array2<f64> = &field.slice(s![..-2, 1..-1])
            + &field.slice(s![2.., 1..-1])
            + field.slice(s![1..-1, ..-2])
            + field.slice(s![1..-1, 2..])
            - 4.0 * &field.slice(s![1..-1, 1..-1]);
        field.slice_mut(s![1..-1, 1..-1]).scaled_add(0.1, &laplacian);
    }
    field.pow2().sum()
}

#[differentiable]
pub fn recurrence(weights: &Array2<f64>, #[adjoin(constant)] inputs: &Array2<f64>) -> f64 {
    let mut state: Array1<f64> = Array1::zeros(weights.nrows());
    for input in inputs.rows() {
        state = (weights.dot(&state) + input).mapv(f64::tanh);
    }
    state.dot(&state)
}

#[differentiable]
pub fn gaussian_process(
    length: f64,
    noise: f64,
    #[adjoin(constant)] times: &Array1<f64>,
    #[adjoin(constant)] heights: &Array1<f64>,
) -> f64 {
    let gaps: Array2<f64> = times - &times.view().insert_axis(Axis(1));
    let mut covariance: Array2<f64> = gaps.mapv(|gap| (-0.5 * (gap / length).powi(2)).exp());
    covariance.diag_mut().mapv_inplace(|variance| variance + noise);
    let factor: Array2<f64> = covariance.cholesky().expect("the noise is positive");
    let whitened: Array1<f64> = factor.solve(heights).expect("a Cholesky factor is regular");
    0.5 * whitened.dot(&whitened) + factor.diag().ln().sum()
}
