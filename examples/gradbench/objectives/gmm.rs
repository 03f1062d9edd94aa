//! The log posterior of a Gaussian mixture with a Wishart prior.
//!
//! Each component has a lower-triangular factor of its precision matrix: the diagonal is `exp(q)`, and `l` holds the
//! rest column by column. Tables are flat and row-major.

use super::lse::log_sum_exp;
use adjoin::differentiable;
use std::f64::consts::{PI, SQRT_2, TAU};

/// The squared norm of a component's triangular factor times `centered`.
#[differentiable]
fn squared_distance(diagonal: &[f64], lower: &[f64], centered: &[f64], scaled: &mut [f64]) -> f64 {
    let dimension: usize = centered.len();
    for row in 0..dimension {
        scaled[row] = diagonal[row] * centered[row];
    }
    let mut start: usize = 0;
    for column in 0..dimension {
        let height: usize = dimension - column - 1;
        for below in 0..height {
            scaled[column + 1 + below] += lower[start + below] * centered[column];
        }
        start += height;
    }
    scaled.iter().map(|value| value * value).sum()
}

/// The part of the log posterior that depends on the parameters.
#[differentiable]
pub fn log_posterior(
    alpha: &[f64],
    mu: &[f64],
    q: &[f64],
    l: &[f64],
    #[adjoin(constant)] points: &[f64],
    #[adjoin(constant)] gamma: f64,
    extra_freedom: usize,
) -> f64 {
    let components: usize = alpha.len();
    let dimension: usize = mu.len() / components;
    let triangle: usize = dimension * (dimension - 1) / 2;
    let diagonals: Vec<f64> = q.iter().map(|q| q.exp()).collect();
    let log_determinants: Vec<f64> = q.chunks_exact(dimension).map(|q| q.iter().sum()).collect();

    let mut centered: Vec<f64> = vec![0.0; dimension];
    let mut scaled: Vec<f64> = vec![0.0; dimension];
    let mut terms: Vec<f64> = vec![0.0; components];
    let mut likelihood: f64 = 0.0;
    for point in points.chunks_exact(dimension) {
        for component in 0..components {
            for axis in 0..dimension {
                centered[axis] = point[axis] - mu[component * dimension + axis];
            }
            let diagonal: &[f64] = &diagonals[component * dimension..(component + 1) * dimension];
            let lower: &[f64] = &l[component * triangle..(component + 1) * triangle];
            let distance: f64 = squared_distance(diagonal, lower, &centered, &mut scaled);
            terms[component] = alpha[component] + log_determinants[component] - 0.5 * distance;
        }
        likelihood += log_sum_exp(&terms);
    }

    let frobenius: f64 = diagonals.iter().map(|x| x * x).sum::<f64>() + l.iter().map(|x| x * x).sum::<f64>();
    let prior: f64 = extra_freedom as f64 * log_determinants.iter().sum::<f64>() - 0.5 * gamma * gamma * frobenius;
    likelihood - (points.len() / dimension) as f64 * log_sum_exp(alpha) + prior
}

/// The rest of the log posterior: the normalizing constants of the Gaussians and of the prior.
pub fn log_normalizer(dimension: usize, components: usize, points: usize, gamma: f64, extra_freedom: usize) -> f64 {
    let (size, freedom): (f64, f64) = (dimension as f64, (dimension + extra_freedom + 1) as f64);
    let log_gammas: f64 = (0..dimension).map(|axis| libm::lgamma(0.5 * (freedom - axis as f64))).sum();
    let wishart: f64 = freedom * size * (gamma / SQRT_2).ln() - 0.25 * size * (size - 1.0) * PI.ln() - log_gammas;
    components as f64 * wishart - 0.5 * points as f64 * size * TAU.ln()
}
