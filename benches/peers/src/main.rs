//! Gradients from adjoin, echidna and xad-rs side by side, each engine in its fastest setting.
//!
//! `cargo run --release --ignore-rust-version --manifest-path benches/peers/Cargo.toml`

#[path = "../../common/data.rs"]
mod data;
mod generic;
mod plain;
#[path = "../../common/timing.rs"]
mod timing;

use adjoin::{Differentiable, grad, grad_into};
use data::{signed, uniform};
use plain::{gmm::log_posterior, llsq::squared_error, lse::log_sum_exp, prey, rosenbrock};
use timing::best_time;

/// Times one function in all three engines, after checking that they agree.
macro_rules! compare {
    ($name:literal, $point:expr, |$x:ident| $function:tt($($argument:expr),*), $generic:expr) => {{
        let point: Vec<f64> = $point;
        let $x: &[f64] = &point;
        let plain: f64 = best_time(|| $function($($argument),*));
        let mut gradient = grad!($function)($($argument),*);
        let adjoin: f64 = best_time(|| grad_into!($function)($($argument,)* &mut gradient));
        let gradient: Vec<f64> = Differentiable::to_flat(&gradient);

        let (mut replay, mut adjoints) = (echidna::record(|$x| $generic, &point).0, Vec::new());
        replay.optimize();
        let echidna: f64 = checked_time(&gradient, || replay.gradient_with_buf(&point, &mut adjoints));

        let mut tape: xad_rs::Tape<f64> = xad_rs::Tape::new(false);
        let xad: f64 =
            checked_time(&gradient, || xad_rs::compute_gradient_rev_with(&mut tape, &point, |$x| $generic).1);

        let cells: [String; 4] = [plain, adjoin, echidna, xad].map(|time| format!("{:.2}", time / 1e3));
        println!("| {} | {} | {:.1} |", $name, cells.join(" | "), echidna.min(xad) / adjoin);
    }};
}

fn checked_time(expected: &[f64], mut gradient: impl FnMut() -> Vec<f64>) -> f64 {
    let tolerance: f64 = 1e-9 * expected.iter().map(|slope| slope.abs()).fold(0.0, f64::max);
    let found: Vec<f64> = gradient();
    let agrees = |(found, expected): (&f64, &f64)| (found - expected).abs() <= tolerance;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(agrees), "the engines disagree");
    best_time(gradient)
}

fn main() {
    println!("| µs | plain | adjoin | echidna | xad-rs | speed-up over the faster |\n|---|--:|--:|--:|--:|--:|");
    compare!("Rosenbrock, 1,000", signed(1_000), |x| rosenbrock(x), generic::rosenbrock(x));
    compare!("log-sum-exp, 2,560", uniform(2_560), |x| log_sum_exp(x), generic::log_sum_exp(x));
    compare!("polynomial, 16,384 × 128", uniform(128), |x| squared_error(x, 16_384), generic::squared_error(x, 16_384));
    let points: Vec<f64> = signed(1_000 * 10);
    compare!(
        "mixture, d = 10, k = 25, n = 1,000",
        signed(25 + 250 + 250 + 25 * 45),
        |x| log_posterior(&x[..25], &x[25..275], &x[275..525], &x[525..], &points, 1.0, 0),
        generic::log_posterior(&x[..25], &x[25..275], &x[275..525], &x[525..], &points)
    );
    compare!(
        "Runge-Kutta, 2 states, 1,000 steps",
        vec![1.5, 1.0, 3.0, 1.0],
        |x| prey(x, 1_000),
        generic::prey(x, 1_000)
    );
}
