//! Functions with many results.

use crate::data::uniform;
use crate::objectives::ode;
use crate::report::{Report, row};
use adjoin::{Pattern, differentiable, vjp};

/// The residuals of Bratu's equation `u'' + exp(u) = 0` on a grid, with zero at both ends.
#[differentiable]
fn bratu(u: &[f64]) -> Vec<f64> {
    let spacing: f64 = 1.0 / (u.len() + 1) as f64;
    (0..u.len())
        .map(|i| {
            let left: f64 = if i > 0 { u[i - 1] } else { 0.0 };
            let right: f64 = if i + 1 < u.len() { u[i + 1] } else { 0.0 };
            left - 2.0 * u[i] + right + spacing * spacing * u[i].exp()
        })
        .collect()
}

/// Broyden's tridiagonal function, which is all cheap arithmetic.
#[differentiable]
fn broyden(x: &[f64]) -> Vec<f64> {
    (0..x.len())
        .map(|i| {
            let left: f64 = if i > 0 { x[i - 1] } else { 0.0 };
            let right: f64 = if i + 1 < x.len() { x[i + 1] } else { 0.0 };
            (3.0 - 2.0 * x[i]) * x[i] - left - 2.0 * right + 1.0
        })
        .collect()
}

/// A damped oscillation at the given times.
#[differentiable]
fn oscillation(parameters: &[f64], #[adjoin(constant)] times: &[f64]) -> Vec<f64> {
    let (amplitude, decay, frequency, phase): (f64, f64, f64, f64) =
        (parameters[0], parameters[1], parameters[2], parameters[3]);
    times.iter().map(|time| amplitude * (-decay * time).exp() * (frequency * time + phase).sin()).collect()
}

/// Weights the results by themselves. `vjp!` makes a kernel of these functions only where it is outside a macro.
fn pulled_back<Gradient>((results, back): (Vec<f64>, impl Fn(Vec<f64>) -> Gradient)) -> Gradient {
    back(results)
}

pub fn time(report: &mut Report) {
    let (x, times): (Vec<f64>, Vec<f64>) = (uniform(4), uniform(1_000));
    let pull = |x: &[f64], times: &[f64]| pulled_back(vjp!(oscillation)(x, times));
    row!(report, "curve, 1,000 × 4", (oscillation)(&x, &times), x.clone(), [vjp(pull), jvp, jacobian]);
    let x: Vec<f64> = uniform(64);
    let pull = |x: &[f64], steps: usize| pulled_back(vjp!(ode::solve)(x, steps));
    row!(report, "flow map, 64 × 64", (ode::solve)(&x, 20), x.clone(), [vjp(pull), jvp, jacobian]);
    let (x, pattern): (Vec<f64>, Pattern) = (uniform(100_000), Pattern::banded(100_000, 1, 1));
    let pull = |u: &[f64]| pulled_back(vjp!(bratu)(u));
    row!(report, "Bratu, tridiagonal, 100,000", (bratu)(&x), x.clone(), [vjp(pull), jvp, given(&pattern), detected]);
    let pull = |x: &[f64]| pulled_back(vjp!(broyden)(x));
    row!(
        report,
        "Broyden, tridiagonal, 100,000",
        (broyden)(&x),
        x.clone(),
        [vjp(pull), jvp, given(&pattern), detected]
    );
}
