//! The values of the primitives that `f64` has no method for.

use std::f64::consts::PI;

#[inline(always)]
pub fn times_or_zero(x: f64, y: f64) -> f64 {
    let product: f64 = x * y;
    if product.is_nan() {
        std::hint::cold_path();
        if x == 0.0 || y == 0.0 {
            return 0.0;
        }
    }
    product
}

#[inline(always)]
pub fn clamp(x: f64, low: f64, high: f64) -> f64 {
    if low <= high { x.clamp(low, high) } else { f64::NAN }
}

#[inline(always)]
pub fn powi(x: f64, exponent: f64) -> f64 {
    // The slope of `powi(i32::MIN)` needs an exponent below it.
    if exponent < f64::from(i32::MIN) { x.powf(exponent) } else { x.powi(exponent as i32) }
}

#[inline(always)]
pub fn power_below(x: f64, y: f64, power: f64) -> f64 {
    if y == 2.0 {
        x
    } else if power.is_normal() && x != 0.0 {
        power / x
    } else {
        x.powf(y - 1.0)
    }
}

#[inline(always)]
pub fn sech_squared(x: f64, tanh: f64) -> f64 {
    // Up to here the subtraction loses under seven bits.
    if x.abs() < 3.0 { 1.0 - tanh * tanh } else { (-2.0 * x.abs()).exp() * (1.0 + tanh.abs()).powi(2) }
}

#[inline(always)]
pub fn sigmoid(x: f64) -> f64 {
    let decay: f64 = (-x.abs()).exp();
    (if x < 0.0 { decay } else { 1.0 }) / (1.0 + decay)
}

#[inline(always)]
pub fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

const HIGHEST_ORDER: f64 = 100.0;

/// The Bernoulli numbers B₂, B₄, .. B₁₆.
const BERNOULLI: [f64; 8] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0, -3617.0 / 510.0];

/// The derivative of `ln Γ` of order `order + 1`.
pub fn polygamma(x: f64, order: f64) -> f64 {
    if !(0.0..=HIGHEST_ORDER).contains(&order) {
        return f64::NAN;
    }
    let order: i32 = order as i32;
    let parity: f64 = if order % 2 == 0 { 1.0 } else { -1.0 };
    if x >= 0.0 {
        -parity * polygamma_magnitude(x.abs(), order)
    } else {
        // The reflection formula, differentiated `order` times.
        -polygamma_magnitude(1.0 - x, order) - PI.powi(order + 1) * cotangent_derivative(x, order)
    }
}

/// `(-1)ⁿ⁺¹ ψ⁽ⁿ⁾(x)` for `x >= 0`: the recurrence up to where the asymptotic series converges, and then that series.
fn polygamma_magnitude(mut x: f64, order: i32) -> f64 {
    let rank: f64 = f64::from(order);
    let mut poles: f64 = 0.0;
    while x < 10.0 + 2.0 * rank {
        poles += x.recip().powi(order + 1);
        x += 1.0;
    }
    let inverse: f64 = x.recip();
    let mut series: f64 = 0.5 * inverse;
    let mut factor: f64 = 0.5 * (rank + 1.0) * inverse * inverse;
    for (index, bernoulli) in BERNOULLI.into_iter().enumerate() {
        let degree: f64 = 2.0 * (index + 1) as f64;
        series += bernoulli * factor;
        factor *= inverse * inverse * ((degree + rank) * (degree + rank + 1.0) / ((degree + 1.0) * (degree + 2.0)));
    }
    let leading: f64 = if order == 0 { -x.ln() } else { rank.recip() };
    let factorial: f64 = (1..=order).map(f64::from).product();
    factorial * (poles + inverse.powi(order) * (leading + series))
}

/// The derivative of `cot` of the given order at `πx`, which is a polynomial in `cot(πx)`.
fn cotangent_derivative(x: f64, order: i32) -> f64 {
    let offset: f64 = x - x.round();
    let cotangent: f64 = if offset.abs() < 0.25 {
        (PI * offset).tan().recip()
    } else {
        (PI * (0.5_f64.copysign(offset) - offset)).tan()
    };
    let mut coefficients: Vec<f64> = vec![0.0, 1.0];
    for _ in 0..order {
        let mut next: Vec<f64> = vec![0.0; coefficients.len() + 1];
        for (power, coefficient) in coefficients.iter().enumerate().skip(1) {
            next[power - 1] -= power as f64 * coefficient;
            next[power + 1] -= power as f64 * coefficient;
        }
        coefficients = next;
    }
    coefficients.into_iter().rev().reduce(|sum, coefficient| sum * cotangent + coefficient).unwrap_or(0.0)
}
