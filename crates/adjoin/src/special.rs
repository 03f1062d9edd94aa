//! Functions that statistics needs and `f64` lacks. Each keeps its digits in the tails, and so do its derivatives.

use crate::__private::Real;
use crate::{differentiable, primitive};

/// The logarithm of the gamma function's magnitude.
#[primitive(registry)]
#[inline]
pub fn lgamma(x: f64) -> f64 {
    Real::lgamma(x)
}

/// The derivative of [`lgamma`](fn@lgamma).
#[primitive(registry)]
#[inline]
pub fn digamma(x: f64) -> f64 {
    Real::digamma(x)
}

/// The error function.
#[primitive(registry)]
#[inline]
pub fn erf(x: f64) -> f64 {
    Real::erf(x)
}

/// `1 - erf(x)`
#[primitive(registry)]
#[inline]
pub fn erfc(x: f64) -> f64 {
    Real::erfc(x)
}

/// `1 / (1 + exp(-x))`
#[primitive(registry)]
#[inline]
pub fn sigmoid(x: f64) -> f64 {
    Real::sigmoid(x)
}

/// `ln(1 + exp(x))`
#[primitive(registry)]
#[inline]
pub fn softplus(x: f64) -> f64 {
    Real::softplus(x)
}

/// The logarithm of the sum of the terms' exponentials, which is `-∞` for no terms.
///
/// ```
/// use adjoin::{log_sum_exp, value_and_grad};
///
/// assert_eq!(value_and_grad!(log_sum_exp)(&[1000.0, 1000.0]), (1000.0 + 2_f64.ln(), vec![0.5, 0.5]));
/// ```
#[differentiable]
#[inline]
pub fn log_sum_exp(terms: &[f64]) -> f64 {
    let largest: f64 = adjoin::stop_gradient(terms.iter().copied().fold(f64::NEG_INFINITY, f64::max));
    let shift: f64 = if largest.is_finite() { largest } else { 0.0 };
    shift + terms.iter().map(|term| (term - shift).exp()).sum::<f64>().ln()
}
