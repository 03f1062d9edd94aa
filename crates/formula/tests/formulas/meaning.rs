//! Each formula in `x` and `y`, at (2, 3), with its value and gradient in closed form.

use adjoin_formula::Formula;
use std::f64::consts::{E, LN_2, PI};

#[track_caller]
fn check(text: &str, expected: [f64; 3]) {
    let formula = Formula::parse(text, &["x", "y"]).unwrap_or_else(|error| panic!("{text}: {error}"));
    let (value, gradient) = formula.value_and_grad(&[2.0, 3.0]).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert_eq!(formula.value(&[2.0, 3.0]), Ok(value));
    for (given, expected) in [value, gradient[0], gradient[1]].into_iter().zip(expected) {
        assert!((given - expected).abs() <= 1e-12 * expected.abs(), "{text}: {value}, {gradient:?}");
    }
}

#[test]
fn what_people_type() {
    check("2*x", [4.0, 2.0, 0.0]);
    check("1/2", [0.5, 0.0, 0.0]);
    check("1/2*x + 1e1*y", [31.0, 0.5, 10.0]);
    check("exp(x)", [E * E, E * E, 0.0]);
    check("e^x + pi", [E * E + PI, E * E, 0.0]);
    check("max(x, y) * pow(x, 2) + log(8, 2)", [15.0, 12.0, 4.0]);
    check("sigmoid(x - 2) + erf(0*y)", [0.5, 0.25, 0.0]);
    check("x.ln() * std::f64::consts::PI + f64::sqrt(y * 3.0)", [LN_2 * PI + 3.0, PI / 2.0, 0.5]);
}

#[test]
fn a_power_binds_tightly_and_to_the_right() {
    check("2*x^2", [8.0, 8.0, 0.0]);
    check("-x^2 + 1", [-3.0, -4.0, 0.0]);
    check("(-x)^3", [-8.0, -12.0, 0.0]);
    check("x^1^2 * 2^3^2", [1024.0, 512.0, 0.0]);
    check("x^-1*y", [1.5, -0.75, 0.5]);
    check("x^y", [8.0, 12.0, 8.0 * LN_2]);
    check("x^2/4", [1.0, 1.0, 0.0]);
    check("x**2 + y ** 2", [13.0, 4.0, 6.0]);
    check("let v = [1, 2]; x^v[1] + abs(y)^abs(2)", [13.0, 4.0, 6.0]);
    check("if x^2 > y^1 { x } else { y }", [2.0, 1.0, 0.0]);
}

#[test]
fn branches_and_loops() {
    check("let mut s = 0; for k in 1..=3 { s += x^k / k; } s", [2.0 + 2.0 + 8.0 / 3.0, 7.0, 0.0]);
    check("let mut s = 0.0; for i in 0..3 { s += x.powi(i) * (i as f64 + 1.0); } s", [17.0, 14.0, 0.0]);
    check("let mut r = x; while r < 20 { r *= y } r", [54.0, 27.0, 54.0]);
    check("let mut r = x; loop { r *= x; if r > y * y { break r } }", [16.0, 32.0, 0.0]);
    check("(0..4).rev().step_by(2).map(|i| i * x).sum::<f64>()", [8.0, 4.0, 0.0]);
    check("match floor(y) { 0 | 1 => 0, 2..=4 if x > 0 => x * y, _ => 1 }", [6.0, 3.0, 2.0]);
    check("if !(0..y).contains(&x) { return 0 } let z; if x > y { z = x } else { z = y } z", [3.0, 0.0, 1.0]);
    check("x * ((x < y) as i32 as f64)", [2.0, 1.0, 0.0]);
}

#[test]
fn sequences_are_values() {
    check("let v = [x, y, 1]; v.iter().enumerate().map(|(i, a)| i * a).sum() / v.len()", [5.0 / 3.0, 0.0, 1.0 / 3.0]);
    check("let mut v = vec![x; 3]; v.push(y); let w = v; v[0] = 0; w[0] * v[3] + w[1..].len()", [9.0, 3.0, 2.0]);
    check("let m = vec![vec![x; 2]; 2]; let [a, b] = [m[0][1], y]; let (p, q) = (a, b); p * q", [6.0, 3.0, 2.0]);
    check("[x, y].iter().filter(|v| **v > 2.5).count() * x", [2.0, 1.0, 0.0]);
}

#[test]
fn only_a_written_integer_type_rounds_a_quotient() {
    check("let n: usize = 7; x * (n / 2)", [6.0, 3.0, 0.0]);
    check("let mut n: i32 = -7; n /= 2; n as f64 / 2", [-1.5, 0.0, 0.0]);
    check("let n: u32 = 4; 1 / n", [0.25, 0.0, 0.0]);
    check("let n = 7; n / 2", [3.5, 0.0, 0.0]);
    check("(x * 1.75) as usize * y", [9.0, 0.0, 3.0]);
}

#[test]
fn functions_and_closures() {
    check("let scale = |t: f64| t * y; scale(scale(x))", [18.0, 9.0, 12.0]);
    check("fn f(t: f64) -> f64 { K * g(t) } const K: f64 = 2.0; fn g(t: f64) -> f64 { t^2 } f(x)", [8.0, 8.0, 0.0]);
    check("fn twice(f: impl Fn(f64) -> f64, t: f64) -> f64 { f(f(t)) } twice(abs, -x)", [2.0, 1.0, 0.0]);
    check("fn exp(t: f64) -> f64 { t } let e = y; exp(x) * e", [6.0, 3.0, 2.0]);
}

#[test]
fn recursion() {
    check("fn p(x: f64, n: u32) -> f64 { if n == 0 { 1.0 } else { x * p(x, n - 1) } } p(x, 5)", [32.0, 80.0, 0.0]);
    let squaring = "fn p(x: f64, n: u32) -> f64 {
        if n == 0 { return 1.0; }
        let half = p(x, n / 2);
        if n % 2 == 0 { half * half } else { x * half * half }
    }
    p(x, 5) + p(y, 2)";
    check(squaring, [41.0, 80.0, 6.0]);
    let fibonacci = "fn f(n: i32, a: f64, b: f64) -> f64 {
        match n { 0 => a, 1 => b, _ => f(n - 1, a, b) + f(n - 2, a, b) }
    }
    f(10, x, y)";
    check(fibonacci, [233.0, 34.0, 55.0]);
    let mutual = "fn even(n: u8, t: f64) -> f64 { if n == 0 { t } else { odd(n - 1, t * t) } }
        fn odd(n: u8, t: f64) -> f64 { if n > 2 { odd(n - 2, t + 1) } else { even(n - 1, t) } }
        even(4, x)";
    check(mutual, [5.0, 4.0, 0.0]);
    check("fn f(n: f64, t: f64) -> f64 { t + (0..n).map(|k| f(k, t)).sum::<f64>() } f(4, x)", [32.0, 16.0, 0.0]);
    check("fn f(n: u32, t: f64) -> f64 { if n == 0 { 0 } else { t + f(n - 1, t) } } f(10000, x)", [2e4, 1e4, 0.0]);
}

#[test]
fn zero_times_infinity_is_zero() {
    check("sqrt(max(x - y, 0)) + y", [3.0, 0.0, 1.0]);
    check("let risky = ln(x - 2); if x > 2 { risky } else { y }", [3.0, 0.0, 1.0]);
}

#[test]
fn layout_changes_nothing() {
    check("\u{feff}/// area\r\n\r\nlet a = x * y; // sides\r\n/* done */ a\r\n", [6.0, 3.0, 2.0]);
}

#[test]
fn any_identifier_can_be_a_variable() {
    let formula = Formula::parse("S0 * T + e * λ + gamma", &["S0", "T", "e", "λ", "gamma", "unused"]).unwrap();
    let evaluate = || formula.value_and_grad(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let elsewhere = std::thread::scope(|scope| scope.spawn(evaluate).join().unwrap());
    assert_eq!(elsewhere, (19.0, vec![2.0, 1.0, 4.0, 3.0, 1.0, 0.0]));
    assert_eq!(Formula::parse("7", &[]).unwrap().value_and_grad(&[]), Ok((7.0, vec![])));
}
