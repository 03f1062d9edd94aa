//! `vjp!` on kernels with one result and with many.

use super::{LENGTHS, assert_same, floats};
use adjoin::{differentiable, vjp};
use std::cell::Cell;

#[differentiable]
fn residuals(u: &[f64], rate: f64, #[adjoin(constant)] loads: &[f64]) -> Vec<f64> {
    (0..u.len()).map(|i| if i > 0 { u[i - 1] } else { 0.0 } - (rate * u[i]).exp() * loads[i]).collect()
}

#[test]
fn back_outlives_the_arguments_and_can_be_called_again() {
    for n in LENGTHS {
        let (u, loads, weights) = (floats(n, 1), floats(n, 2), floats(n, 3));
        let (values, back) = vjp!(residuals)(&u.clone(), 0.5, &loads.clone());
        assert_eq!(values, residuals(&u, 0.5, &loads));
        let term = |i: usize| weights[i] * (0.5 * u[i]).exp() * loads[i];
        let by_u: Vec<f64> = (0..n).map(|i| weights.get(i + 1).unwrap_or(&0.0) - 0.5 * term(i)).collect();
        let expected = ((0..n).map(|i| -u[i] * term(i)).sum::<f64>(), by_u.clone());
        back(vec![7.0; n]);
        let found = back(weights.clone());
        assert_same((found.1, found.0), || expected);
        let (_, back) = vjp!(|u: &[f64]| residuals(u, 0.5, &loads))(&u);
        assert_same((0.0, back(weights.clone())), || (0.0, by_u));
    }
}

#[differentiable]
fn roots(x: Vec<f64>) -> Vec<f64> {
    x.into_iter().map(f64::sqrt).collect()
}

#[differentiable]
fn root_sum(x: &[f64]) -> f64 {
    x.iter().map(|value| value.sqrt()).sum()
}

#[test]
fn a_zero_weight_beats_an_infinite_slope() {
    assert_eq!(vjp!(roots)(vec![0.0, 4.0]).1(vec![0.0, 2.0]), [0.0, 0.5]);
    assert_eq!(vjp!(root_sum)(&[0.0, 4.0]).1(0.0), [0.0, 0.0]);
    assert_eq!(vjp!(root_sum)(&[1.0, 4.0]).1(2.0), [1.0, 0.5]);
}

#[test]
#[should_panic(expected = "adjoin: `back` needs a value with the lengths")]
fn weights_of_another_length_are_refused() {
    vjp!(roots)(vec![1.0, 4.0]).1(vec![1.0; 3]);
}

thread_local!(static DRAWS: Cell<u32> = const { Cell::new(0) });

fn draw() -> f64 {
    DRAWS.set(DRAWS.get() + 1);
    f64::from(DRAWS.get())
}

#[differentiable]
fn scaled_by_draw(x: &[f64]) -> Vec<f64> {
    let factor = draw();
    x.iter().map(|value| factor * value).collect()
}

#[test]
fn plain_code_runs_once() {
    let (values, back) = vjp!(scaled_by_draw)(&[3.0]);
    assert_eq!((values, back(vec![2.0]), DRAWS.get()), (vec![3.0], vec![2.0], 1));
}
