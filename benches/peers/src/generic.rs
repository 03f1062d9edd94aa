//! The functions as the other engines take them, with xad-rs's fused sums and dot products wherever they fit.

use echidna::BReverse;
use num_traits::Float;
use std::ops::{Add, Mul, Sub};
use xad_rs::{AReal, Real};

pub trait Number:
    Clone
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    fn constant(value: f64) -> Self;
    fn exp(&self) -> Self;
    fn ln(&self) -> Self;
    fn sum(terms: &[Self]) -> Self;
    fn dot(left: &[Self], right: &[Self]) -> Self;
    fn weighted_sum(weights: &[f64], terms: &[Self]) -> Self;

    fn square(self) -> Self {
        self.clone() * self
    }
}

impl Number for BReverse<f64> {
    fn constant(value: f64) -> Self {
        BReverse::constant(value)
    }
    fn exp(&self) -> Self {
        Float::exp(*self)
    }
    fn ln(&self) -> Self {
        Float::ln(*self)
    }
    fn sum(terms: &[Self]) -> Self {
        terms.iter().fold(Self::constant(0.0), |sum, &term| sum + term)
    }
    fn dot(left: &[Self], right: &[Self]) -> Self {
        left.iter().zip(right).fold(Self::constant(0.0), |sum, (&left, &right)| sum + left * right)
    }
    fn weighted_sum(weights: &[f64], terms: &[Self]) -> Self {
        weights.iter().zip(terms).fold(Self::constant(0.0), |sum, (&weight, &term)| sum + term * weight)
    }
}

impl Number for AReal<f64> {
    fn constant(value: f64) -> Self {
        value.into()
    }
    fn exp(&self) -> Self {
        Real::exp(self)
    }
    fn ln(&self) -> Self {
        Real::ln(self)
    }
    fn sum(terms: &[Self]) -> Self {
        Real::sum(terms)
    }
    fn dot(left: &[Self], right: &[Self]) -> Self {
        Real::dot(left, right)
    }
    fn weighted_sum(weights: &[f64], terms: &[Self]) -> Self {
        Real::weighted_sum(weights, terms)
    }
}

pub fn rosenbrock<N: Number>(x: &[N]) -> N {
    let valleys: Vec<N> = x.windows(2).map(|w| w[1].clone() - w[0].clone().square()).collect();
    let offsets: Vec<N> = x[..x.len() - 1].iter().map(|x| x.clone() - 1.0).collect();
    N::dot(&valleys, &valleys) * 100.0 + N::dot(&offsets, &offsets)
}

pub fn log_sum_exp<N: Number>(x: &[N]) -> N {
    let largest: &N = x.iter().fold(&x[0], |largest, x| if x > largest { x } else { largest });
    let terms: Vec<N> = x.iter().map(|x| (x.clone() - largest.clone()).exp()).collect();
    largest.clone() + N::sum(&terms).ln()
}

pub fn squared_error<N: Number>(coefficients: &[N], points: usize) -> N {
    let mut powers: Vec<f64> = vec![1.0; coefficients.len()];
    let residual = |point: usize| -> N {
        let t: f64 = -1.0 + 2.0 * point as f64 / (points - 1) as f64;
        (1..powers.len()).for_each(|degree| powers[degree] = powers[degree - 1] * t);
        N::weighted_sum(&powers, coefficients) - if t == 0.0 { 0.0 } else { t.signum() }
    };
    let residuals: Vec<N> = (0..points).map(residual).collect();
    N::dot(&residuals, &residuals) * 0.5
}

pub fn log_posterior<N: Number>(alpha: &[N], mu: &[N], q: &[N], l: &[N], points: &[f64]) -> N {
    let dimension: usize = mu.len() / alpha.len();
    let diagonals: Vec<N> = q.iter().map(N::exp).collect();
    let offsets: Vec<N> = q.chunks(dimension).zip(alpha).map(|(q, alpha)| N::sum(q) + alpha.clone()).collect();
    let factor = |(diagonal, lower): (&[N], &[N])| -> Vec<Vec<N>> {
        let mut rows: Vec<Vec<N>> = vec![Vec::new(); dimension];
        let mut lower = lower.iter().cloned();
        for column in 0..dimension {
            rows[column].push(diagonal[column].clone());
            rows[column + 1..].iter_mut().zip(&mut lower).for_each(|(row, entry)| row.push(entry));
        }
        rows
    };
    let factors: Vec<Vec<Vec<N>>> =
        diagonals.chunks(dimension).zip(l.chunks(l.len() / alpha.len())).map(factor).collect();

    let (mut centered, mut scaled, mut terms): (Vec<N>, Vec<N>, Vec<N>) = Default::default();
    let likelihood = |point: &[f64]| -> N {
        terms.clear();
        for ((mean, rows), offset) in mu.chunks(dimension).zip(&factors).zip(&offsets) {
            centered.clear();
            centered.extend(mean.iter().zip(point).map(|(mean, &x)| mean.clone() - x));
            scaled.clear();
            scaled.extend(rows.iter().map(|row| N::dot(row, &centered[..row.len()])));
            terms.push(offset.clone() - N::dot(&scaled, &scaled) * 0.5);
        }
        log_sum_exp(&terms)
    };
    let likelihoods: Vec<N> = points.chunks(dimension).map(likelihood).collect();
    let frobenius: N = N::dot(&diagonals, &diagonals) + N::dot(l, l);
    N::sum(&likelihoods) - log_sum_exp(alpha) * likelihoods.len() as f64 - frobenius * 0.5
}

pub fn prey<N: Number>(rates: &[N], steps: usize) -> N {
    let growth = |[prey, predators]: [N; 2]| -> [N; 2] {
        [
            prey.clone() * (rates[0].clone() - rates[1].clone() * predators.clone()),
            predators * (rates[3].clone() * prey - rates[2].clone()),
        ]
    };
    let step: f64 = 10.0 / steps as f64;
    let mut state: [N; 2] = [N::constant(1.0), N::constant(1.0)];
    for _ in 0..steps {
        let ahead =
            |slope: &[N; 2], time: f64| growth([0, 1].map(|axis| state[axis].clone() + slope[axis].clone() * time));
        let k1: [N; 2] = growth(state.clone());
        let k2: [N; 2] = ahead(&k1, step / 2.0);
        let k3: [N; 2] = ahead(&k2, step / 2.0);
        let k4: [N; 2] = ahead(&k3, step);
        let weights: [f64; 5] = [1.0, step / 6.0, step / 3.0, step / 3.0, step / 6.0];
        state =
            [0, 1].map(|axis| N::weighted_sum(&weights, &[&state, &k1, &k2, &k3, &k4].map(|term| term[axis].clone())));
    }
    state[0].clone()
}
