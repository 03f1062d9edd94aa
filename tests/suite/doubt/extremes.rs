//! Singular points, huge and tiny operands, and zero times infinity, on every path that a derivative can take.

use adjoin::__private::kernel::suspended;
use adjoin::{differentiable, erfc, grad, jvp, lgamma, sigmoid, softplus, vjp};
use std::f64::consts::{FRAC_1_SQRT_2, LN_10};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

fn is_close(found: f64, expected: f64) -> bool {
    found == expected || (found / expected - 1.0).abs() < 1e-11
}

/// Each case is a function of two floats, with points and the gradient at each.
macro_rules! cases {
    ($($name:ident |$x:ident, $y:ident| $body:expr, $($at:expr => $gradient:expr),+;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            fn alone($x: f64, $y: f64) -> f64 {
                $body
            }
            #[differentiable]
            fn summed(xs: &[f64], ys: &[f64]) -> f64 {
                xs.iter().zip(ys).map(|(&$x, &$y)| $body).sum()
            }
            for ((x, y), expected) in [$(($at, $gradient)),+] {
                let in_lanes = grad!(summed)(&[x; 37], &[y; 37]);
                let paths = [
                    ("kernel", grad!(alone)(x, y)),
                    ("lanes", (in_lanes.0[1], in_lanes.1[1])),
                    ("last lane", (in_lanes.0[36], in_lanes.1[36])),
                    ("tape", suspended(|| vjp!(alone)(x, y).1(1.0))),
                    ("forward", (jvp!(alone)(x, y, &(1.0, 0.0)).1, jvp!(alone)(x, y, &(0.0, 1.0)).1)),
                ];
                let is_wrong = |(_, found): &(&str, (f64, f64))| !is_close(found.0, expected.0) || !is_close(found.1, expected.1);
                let wrong: Vec<_> = paths.into_iter().filter(is_wrong).collect();
                assert!(wrong.is_empty(), "at {:?} the gradient is {expected:?}, not {wrong:?}", (x, y));
            }
        }
    )*};
}

cases! {
    quotient |x, y| x / y, (3e200, 2e200) => (5e-201, -7.5e-201), (3e-200, 2e-200) => (5e199, -7.5e199),
        (0.0, 1e-310) => (INF, 0.0), (1e-312, 1e-309) => (INF, -1e-312 / 1e-309 / 1e-309);
    quotient_of_exponentials |x, y| x.exp() / y.exp(), (700.0, 700.0) => (1.0, -1.0), (-700.0, -700.0) => (1.0, -1.0);
    power |x, y| x.powf(y), (1e-200, 2.5) => (2.5e-300, 0.0), (0.0, 1.0) => (1.0, 0.0), (0.0, 0.0) => (0.0, 0.0),
        (0.0, 0.5) => (INF, 0.0), (0.0, 2.0) => (0.0, 0.0), (1e200, 2.0) => (2e200, INF);
    whole_powers |x, y| x.powi(3) + y.powi(0) + y.powi(1), (1e-110, 0.0) => (3e-220, 1.0), (-1e110, -0.0) => (3e220, 1.0);
    negative_powers |x, y| x.powi(-2) + y.powf(-0.5), (1e100, 1e-200) => (-2e-300, -0.5e300);
    radius |x, y| x.hypot(y), (3e-200, 4e-200) => (0.6, 0.8), (3e300, -4e300) => (0.6, -0.8), (0.0, -0.0) => (0.0, 0.0),
        (1e308, 1e308) => (FRAC_1_SQRT_2, FRAC_1_SQRT_2);
    angle |x, y| x.atan2(y), (3e-200, 4e-200) => (1.6e199, -1.2e199), (3e200, 4e200) => (1.6e-201, -1.2e-201),
        (0.0, 0.0) => (0.0, 0.0), (0.0, -2.0) => (-0.5, 0.0);
    roots |x, y| x.sqrt() + y.cbrt(), (-0.0, 0.0) => (INF, INF), (1e-300, -1e300) => (0.5e150, 1e-200 / 3.0);
    logarithms |x, y| x.ln() + y.log10(), (-0.0, 0.0) => (INF, INF), (1e300, 1e300) => (1e-300, 1e-300 / LN_10);
    inverse_hyperbolics |x, y| x.asinh() + y.acosh(), (-1e200, 1e200) => (1e-200, 1e-200), (0.0, 1.0) => (1.0, INF);
    near_one |x, y| x.asin() + y.atanh(), (1.0_f64.next_down(), 1.0_f64.next_down()) => (2_f64.powi(26), 2_f64.powi(52));
    tails |x, y| x.tanh() + y.exp_m1(), (-30.0, -50.0) => (4.0 * (-60_f64).exp(), (-50_f64).exp()), (INF, -INF) => (0.0, 0.0);
    logistic_tails |x, y| sigmoid(x) + softplus(y), (700.0, -700.0) => ((-700_f64).exp(), (-700_f64).exp()),
        (-1e4, 1e4) => (0.0, 1.0);
    special_tails |x, y| erfc(x) + lgamma(y), (1e200, 1e-300) => (0.0, -1e300), (-1e200, 1e300) => (0.0, 300.0 * LN_10);
    ties |x, y| x.max(y) + 10.0 * x.min(0.0) + 100.0 * y.abs(), (0.0, -0.0) => (5.5, 0.5), (-1.0, -1.0) => (10.5, -99.5);
    ignored_nan |x, y| x.max(y) + x.min(y), (1.0, NAN) => (2.0, 0.0), (NAN, 1.0) => (0.0, 2.0);
    bounds |x, y| x.clamp(-y, y), (1.0, 1.0) => (0.5, 0.5), (-2.0, 1.0) => (0.0, -1.0), (INF, 1.0) => (0.0, 1.0);
    steps |x, y| x.sqrt().floor() + y.ln().signum() + x.cbrt() as i64 as f64, (0.0, 0.0) => (0.0, 0.0);
    switched_off |x, y| y * x.sqrt() + 0.0 * (y + 1.0).cbrt(), (0.0, 0.0) => (0.0, 0.0), (4.0, -1.0) => (-0.25, 2.0);
    clipped |x, y| (x.max(0.0) * y).sqrt() + (y - 3.0).max(0.0).powf(0.3), (-1.0, 2.0) => (0.0, 0.0);
    not_chosen |x, y| { let ratio = (x / y).ln().sqrt(); if y > 0.0 { ratio } else { x } }, (2.0, 0.0) => (1.0, 0.0),
        (2.0, -1.0) => (1.0, 0.0);
    saturated |x, y| (x / y).tanh() + (-1.0 / y).exp() + x.exp().min(1.0), (1000.0, 0.0) => (0.0, 0.0);
    overflowed_denominator |x, y| y / (1.0 + x.exp()), (800.0, 2.0) => (0.0, 0.0);
    narrowed |x, y| f64::from((x as f32).max(0.0).sqrt() * y as f32), (-1.0, 2.0) => (0.0, 0.0), (4.0, 2.0) => (0.5, 2.0);
}

#[differentiable]
fn largest(x: &[f64]) -> f64 {
    x.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

#[test]
fn a_tie_among_many_is_shared_as_the_fold_shares_it() {
    let mut x = [0.0; 100];
    (x[3], x[40], x[99]) = (1.0, 1.0, 1.0);
    let gradient = grad!(largest)(&x);
    assert_eq!((gradient[3], gradient[40], gradient[99]), (0.25, 0.25, 0.5));
    assert_eq!(gradient, suspended(|| vjp!(largest)(&x).1(1.0)));
}

#[differentiable]
fn unshifted(x: &[f64]) -> f64 {
    x.iter().map(|x| (1000.0 * x).exp()).sum::<f64>().ln()
}

#[test]
fn a_sum_that_is_nearly_too_large_keeps_its_gradient() {
    assert!(grad!(unshifted)(&[0.705; 40]).into_iter().all(|slope| is_close(slope, 25.0)));
}
