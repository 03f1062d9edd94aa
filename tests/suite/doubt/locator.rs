use adjoin::{Culprit, Sweep, differentiable, locate_nan, primitive};

/// The culprit's operation, operands, sweep and the text of its line.
fn summary(culprit: Option<Culprit>) -> (&'static str, Vec<f64>, Sweep, &'static str) {
    let Culprit { location, operation, operands, sweep, .. } = culprit.expect("no culprit");
    assert_eq!(location.file(), file!());
    (operation, operands, sweep, include_str!("locator.rs").lines().nth(location.line() as usize - 1).unwrap().trim())
}

#[differentiable]
fn entropy(p: &[f64]) -> f64 {
    p.iter()
        .map(|p| {
            let surprise = -p.ln();
            p * surprise
        })
        .sum()
}

#[test]
fn it_follows_a_nan_back_to_the_first_infinity() {
    let found = summary(locate_nan!(entropy)(&[0.5, 0.0, 0.5]));
    assert_eq!(found, ("ln", vec![0.0], Sweep::Forward, "let surprise = -p.ln();"));
    assert_eq!(locate_nan!(entropy)(&[0.5, 0.5]), None);
}

#[differentiable]
fn length(x: f64, y: f64) -> f64 {
    let unused = 1.0 / y;
    let root = (x - y).sqrt();
    3.0 * if x > 1.0 { unused } else { root }
}

#[test]
fn it_finds_an_infinite_slope_and_ignores_what_is_not_used() {
    let sweep = Sweep::Reverse { operand: 0, slope: f64::INFINITY, adjoint: 3.0 };
    assert_eq!(summary(locate_nan!(length)(0.0, 0.0)), ("sqrt", vec![0.0], sweep, "let root = (x - y).sqrt();"));
    assert_eq!(
        summary(locate_nan!(length)(2.0, 0.0)),
        ("div", vec![1.0, 0.0], Sweep::Forward, "let unused = 1.0 / y;")
    );
    assert_eq!(locate_nan!(length)(0.5, 0.0), None);
}

#[test]
fn it_shows_where_bad_data_comes_in() {
    let data = [1.0, f64::INFINITY];
    let (operation, operands, _, line) = summary(locate_nan!(|x: f64| {
        let mut total = 0.0;
        for datum in data {
            total += (x - datum).powi(2);
        }
        total
    })(2.0));
    assert_eq!((operation, operands, line), ("sub", vec![2.0, f64::INFINITY], "total += (x - datum).powi(2);"));
}

#[differentiable]
fn grown(mut x: f32) -> f32 {
    x *= 1e30;
    x
}

#[test]
fn it_sees_an_overflow_of_f32() {
    let (operation, _, sweep, line) = summary(locate_nan!(grown)(1e30));
    assert_eq!((operation, sweep, line), ("narrow", Sweep::Forward, "x *= 1e30;"));
}

#[primitive(partials(x = 0.5 / result))]
fn root(x: f64) -> f64 {
    x.sqrt()
}

#[primitive(vjp = roots_rule)]
fn roots(x: [f64; 2]) -> [f64; 2] {
    x.map(f64::sqrt)
}

fn roots_rule(x: [f64; 2]) -> ([f64; 2], impl Fn([f64; 2]) -> [f64; 2]) {
    (roots(x), move |dy| [0, 1].map(|index| 0.5 * dy[index] / x[index].sqrt()))
}

#[differentiable]
fn through_rules(x: f64, y: f64) -> f64 {
    let single = root(x);
    let both = roots([1.0, y]);
    single + both[1]
}

#[test]
fn it_blames_the_call_of_a_primitive() {
    assert_eq!(summary(locate_nan!(through_rules)(0.0, 1.0)).3, "let single = root(x);");
    assert_eq!(summary(locate_nan!(through_rules)(1.0, 0.0)).3, "let both = roots([1.0, y]);");
    let negative = summary(locate_nan!(through_rules)(1.0, -1.0));
    assert_eq!(negative, ("a primitive", vec![1.0, -1.0], Sweep::Forward, "let both = roots([1.0, y]);"));
}
