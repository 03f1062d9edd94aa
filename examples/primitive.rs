//! Three kinds of custom rule: a formula for a C function, a pullback for a linear solve, and the equation of a solver.

use adjoin::{assert_grad, differentiable, primitive, value_and_grad};

unsafe extern "C" {
    fn expm1(x: f64) -> f64;
}

#[primitive(partials(x = x.exp()))]
fn growth(x: f64) -> f64 {
    // SAFETY: the function is defined for every float.
    unsafe { expm1(x) }
}

/// Solves `(1 + 2 stiffness) y[i] - stiffness (y[i - 1] + y[i + 1]) = x[i]`, with zeros beyond the ends.
#[primitive(vjp = smoothed_rule)]
fn smoothed(x: &[f64], stiffness: f64) -> Vec<f64> {
    let (mut y, mut ratios): (Vec<f64>, Vec<f64>) = (Vec::new(), Vec::new());
    for x in x {
        let pivot: f64 = 1.0 + stiffness * (2.0 - ratios.last().unwrap_or(&0.0));
        y.push((x + stiffness * y.last().unwrap_or(&0.0)) / pivot);
        ratios.push(stiffness / pivot);
    }
    (1..y.len()).rev().for_each(|index| y[index - 1] += ratios[index - 1] * y[index]);
    y
}

type Slopes = (Vec<f64>, f64);

/// The matrix is symmetric, so the pullback is one more solve. It keeps the solution from the forward pass.
fn smoothed_rule(x: &[f64], stiffness: f64) -> (Vec<f64>, impl Fn(Vec<f64>) -> Slopes) {
    let y: Vec<f64> = smoothed(x, stiffness);
    let padded: Vec<f64> = [&[0.0], &y[..], &[0.0]].concat();
    let back = move |adjoints: Vec<f64>| {
        let by_x: Vec<f64> = smoothed(&adjoints, stiffness);
        let by_stiffness: f64 = padded.windows(3).zip(&by_x).map(|(y, by_x)| by_x * (y[0] - 2.0 * y[1] + y[2])).sum();
        (by_x, by_stiffness)
    };
    (y, back)
}

#[differentiable]
fn present_value(payments: &[f64], rate: f64) -> f64 {
    payments.iter().rev().fold(0.0, |later, payment| (payment + later) / (1.0 + rate))
}

/// The rate at which the payments are worth the price. Bisection has no useful derivative of its own.
#[primitive(root = present_value(payments, result) - price)]
fn rate_of_return(payments: &[f64], price: f64) -> f64 {
    let (mut low, mut high): (f64, f64) = (-0.9, 10.0);
    for _ in 0..60 {
        let middle: f64 = low.midpoint(high);
        *(if present_value(payments, middle) > price { &mut low } else { &mut high }) = middle;
    }
    low
}

#[differentiable]
fn ten_year_growth(payments: &[f64], stiffness: f64) -> f64 {
    growth(10.0 * rate_of_return(&smoothed(payments, stiffness), 100.0))
}

fn main() {
    let payments: [f64; 4] = [10.0, 45.0, 20.0, 70.0];
    let (value, (by_payments, by_stiffness)) = value_and_grad!(ten_year_growth)(&payments, 0.1);
    println!("growth {value:.4}\nby the payments {by_payments:.4?}\nby the stiffness {by_stiffness:.4}");
    assert_grad!(ten_year_growth)(&payments, 0.1);
}

#[test]
fn the_rules_agree_with_finite_differences() {
    main();
}
