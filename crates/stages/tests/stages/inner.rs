//! Operators inside a kernel, whose parts the evaluator can run once `optimize` has written them out.

use adjoin_ad::Options;
use adjoin_stages::Subject;

/// Checks the value and the slope of a function of `a` at 2.
#[track_caller]
fn check(body: &str, expected: [f64; 2]) {
    let text =
        format!("fn cube(x: f64, times: usize) -> f64 {{ x * x * x * times as f64 }} fn f(a: f64) -> f64 {{ {body} }}");
    let subject = Subject::lower(&text, "f").unwrap();
    for simplify in [true, false] {
        for stage in &subject.passes(&[0], Options { simplify, ..Options::default() })[2..] {
            let outcome = subject.run(stage, &[2.0.into()]);
            assert_eq!([outcome.value, outcome.gradient[0][0]], expected, "{}", stage.name);
        }
    }
}

#[test]
fn each_operator_gives_its_derivative() {
    check("grad!(cube)(a, 2)", [24.0, 24.0]);
    check("let (y, dy) = jvp!(cube)(a, 1, &a); y + dy", [32.0, 48.0]);
    check(
        "let (y, (p, q)) = value_and_grad!(|p: &[f64; 2], q: f64| p[0] * p[0] * q)(&[a, a], a); y + p[0] + p[1] + q",
        [20.0, 24.0],
    );
    check("jvp!(|p: (f64, f64)| [p.0 * p.1, a])((a, 3.0), &(1.0, a)).1.iter().sum()", [7.0, 4.0]);
}

#[test]
fn levels_keep_their_variables_apart() {
    check("a * grad!(|y: f64| a + y)(a)", [2.0, 1.0]);
    check("grad!(|y: f64| y * grad!(|z: f64| y * z * z * a)(y))(a)", [48.0, 72.0]);
    check("jvp!(|y: f64| y * jvp!(|z: f64| y * z * z * a)(y, &1.0).1)(a, &1.0).1", [48.0, 72.0]);
}

#[test]
fn an_earlier_call_in_a_loop_is_a_constant() {
    for count in ["2", "a as usize"] {
        let body = "let (y, dy) = jvp!(|y: f64| y * last)(a, &1.0); last = y; total += dy;";
        check(&format!("let (mut last, mut total) = (1.0, 0.0); for _ in 0..{count} {{ {body} }} total"), [3.0, 1.0]);
    }
}

#[test]
fn a_gradient_goes_through_loops_branches_and_arrays() {
    let powers = "let mut v = vec![x]; while v.len() < 3 { v.push(v[v.len() - 1] * y); } if x > 0.0 { v[2] * x } else { x.sin() }";
    check(&format!("let (p, q) = grad!(|x: f64, y: f64| {{ {powers} }})(a, 3.0); p + q"), [60.0, 42.0]);
    check("grad!(|x: f64| { let y = x * x; if a > 0.0 { y } else { x } })(a)", [4.0, 2.0]);
}

#[test]
fn zero_times_infinity_is_zero_inside() {
    check("grad!(|x: f64| x * x + (-x).max(0.0).sqrt())(a)", [4.0, 2.0]);
}

#[test]
fn a_closure_that_assigns_to_a_capture_is_left_to_the_twin() {
    let text = "fn f(a: f64) -> f64 { let mut kept = 0.0; grad!(|x: f64| { kept = x; x })(a) + kept }";
    assert!(Subject::lower(text, "f").err().unwrap().what.contains("captures"));
}
