//! Each mistake gets its place and its cause.

use adjoin_formula::Formula;

#[track_caller]
fn check(text: &str, place: (usize, usize), cause: &str) {
    let error = Formula::parse(text, &["x"]).and_then(|formula| formula.value_and_grad(&[2.0])).unwrap_err();
    assert!((error.line(), error.column()) == place && error.message().contains(cause), "{text}: {error}");
}

#[test]
fn mistakes_of_syntax() {
    check(" // nothing", (1, 1), "the formula is empty");
    check("x +", (1, 4), "unexpected end");
    check("1 + (x", (1, 5), "this `(` is never closed");
    check("x)", (1, 2), "matches no opening bracket");
    check("\u{feff}x − 1", (1, 3), "cannot read what starts with `−`");
    check("x^", (1, 2), "no exponent");
    check("1 +\r\n  2x", (2, 3), "`2*x`");
    check("2 x", (1, 3), "expected an operator");
    check("2(x + 1)", (1, 2), "a product needs a `*`");
    check("x # twice", (1, 3), "a comment starts with `//`");
    check("0 < x < 1", (1, 7), "cannot be chained");
}

#[test]
fn mistakes_of_names() {
    check("let a = 1;\na + b", (2, 5), "`b` is not defined");
    check("1 + foo(x)", (1, 5), "`foo` is not defined");
    check("log(x)", (1, 1), "`ln(x)`");
    check("sin(x, x)", (1, 1), "`sin` takes 1 argument, not 2");
    check("x.frobnicate()", (1, 3), "`frobnicate`");
    check("fn f() -> f64 { x } f()", (1, 17), "write a closure");
    check("let f = |a, b| a; f(x)", (1, 19), "takes 2");
    check("println!(\"{x}\"); x", (1, 1), "the only macros");
}

#[test]
fn mistakes_of_types() {
    check("x > 1", (1, 3), "a result that is not a number");
    check("x * x;", (1, 6), "no result");
    check("if x { 1 } else { 2 }", (1, 1), "not true or false");
    check("x + (x > 1)", (1, 3), "different types");
    check("sin(x > 1)", (1, 1), "different types");
    check("!x", (1, 1), "does not take");
    check("if x > 0 { 1 } else { 2 } - 3", (1, 27), "parentheses");
    check("(0..3).map(|i| (i / 2) as f64).sum()", (1, 24), "`floor(a / b)`");
    check("fn f(v: &[f64]) -> f64 { f(v) } f(&[x])", (1, 33), "anything but numbers");
}

#[test]
fn failures_at_a_point() {
    check("let v = [1, 2];\nv[x]", (2, 2), "out of bounds");
    check("[1, 2][x / 4]", (1, 7), "not a whole number");
    check("for i in 0..x / 4 {} x", (1, 11), "whole numbers");
    check("assert!(x < 1, \"too large\"); x", (1, 1), "`assert` fails");
    check("clamp(x, 1, 0)", (1, 1), "`clamp` fails");
    check("let n: usize = 1 - x; n", (1, 6), "does not fit");
    check("match x { 0 => 1, 1 => 2 }", (1, 1), "no pattern matches");
}

#[test]
fn mistakes_of_the_caller() {
    let message = |variables| Formula::parse("1", variables).unwrap_err().to_string();
    assert_eq!(message(&["x", "x"]), "line 1, column 1: the variable \"x\" is listed twice");
    for name in [&["a b"], &[""], &["fn"], &["1"], &["x: f64"], &[" x"]] {
        assert!(message(name).ends_with("is not a name in Rust"));
    }
    let error = Formula::parse("x", &["x"]).unwrap().value(&[1.0, 2.0]).unwrap_err();
    assert_eq!(error.message(), "the variables are [x], but the point has length 2");
}
