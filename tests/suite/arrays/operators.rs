//! Every operator on functions of arrays, each against the gradient.

use super::{assert_close, point};
use adjoin::{Detect, differentiable, grad, hessian, hvp, jacobian, jvp, sparse_jacobian};
use ndarray::prelude::*;

/// Checks `jvp!`, `hvp!` and `hessian!` of a function of a slice.
macro_rules! assert_higher_orders {
    ($function:path, $count:expr) => {{
        use crate::arrays::{assert_close, point};
        let (x, direction) = (point($count), point($count + 5).split_off(5));
        let gradient = |step: f64| {
            let moved: Vec<f64> = x.iter().zip(&direction).map(|(x, direction)| x + step * direction).collect();
            ndarray::Array1::from(adjoin::grad!($function)(&moved))
        };
        let slope = gradient(0.0).dot(&ndarray::aview1(&direction));
        assert_close([&adjoin::jvp!($function)(&x, &direction).1], [&slope], 1e-11);
        let product = adjoin::hvp!($function)(&x, &direction);
        assert_close(&product, &((gradient(1e-5) - gradient(-1e-5)) / 2e-5), 1e-6);
        let hessian = ndarray::Array2::from(adjoin::hessian!($function)(&x));
        assert_close(&hessian.dot(&ndarray::aview1(&direction)), &product, 1e-11);
    }};
}
pub(super) use assert_higher_orders;

#[differentiable]
fn network(x: &[f64]) -> f64 {
    let weights = ArrayView2::from_shape((6, 6), x).unwrap();
    let inputs = Array2::from_shape_fn((10, 6), |(i, j)| (i as f64 + 0.3 * j as f64).cos());
    let hidden = (inputs.dot(&weights) + weights.row(0)).mapv(|v| v.tanh());
    (hidden.dot(&weights.t()) * &hidden).sum_axis(Axis(1)).pow2().sum()
}

#[test]
fn forward_mode_and_second_order_agree_with_the_gradient() {
    assert_higher_orders!(network, 36);
}

#[test]
fn a_jacobian_becomes_an_array_without_a_copy() {
    for (rows, columns) in [(40, 3), (3, 40), (20, 20), (200, 150)] {
        let matrix = Array2::from_shape_vec((rows, columns), point(rows * columns)).unwrap();
        let x = Array1::from(point(columns)) * 0.01;
        let jacobian = jacobian!(|x: &Array1<f64>| matrix.dot(x).sin())(&x);
        let start = jacobian.as_slice().as_ptr();
        let jacobian = Array2::from(jacobian);
        assert_eq!((jacobian.as_ptr(), jacobian.dim()), (start, (rows, columns)));
        assert_close(&jacobian, &(&matrix * &matrix.dot(&x).cos().insert_axis(Axis(1))), 1e-14);
    }
}

#[test]
fn a_banded_matrix_gives_a_sparse_jacobian() {
    let band = Array2::from_shape_fn((30, 30), |(i, j)| if i.abs_diff(j) <= 1 { 1.0 + i as f64 } else { 0.0 });
    let jacobian = sparse_jacobian!(|x: &Array1<f64>| band.dot(x) + x.pow2())(&Array1::zeros(30), Detect);
    assert_eq!(jacobian.values().len(), 88);
    assert_eq!(Array2::from(jacobian.to_dense()), band);
}

#[test]
fn a_quadratic_form_has_its_matrix_for_a_hessian() {
    let matrix = Array2::from_shape_vec((8, 8), point(64)).unwrap();
    let (x, symmetric) = (Array1::from(point(8)), &matrix + &matrix.t());
    assert_close(hessian!(|x: &Array1<f64>| x.dot(&matrix.dot(x)))(&x).as_slice(), &symmetric, 1e-14);
    assert_close(&hvp!(|x: &Array1<f64>| x.dot(&matrix).dot(x))(&x, &x), &symmetric.dot(&x), 1e-14);
    assert_close(&jvp!(|x: &Array1<f64>| matrix.dot(x))(&x, &x).1, &matrix.dot(&x), 1e-14);
}

#[differentiable]
fn energy(state: &Array1<f64>, coupling: &Array2<f64>) -> f64 {
    coupling.dot(state).cos().sum()
}

#[differentiable]
fn squared_force(x: &[f64]) -> f64 {
    let coupling = Array2::from_shape_vec((16, 4), x.to_vec()).unwrap();
    let force = grad!(|state: &Array1<f64>| energy(state, &coupling))(&Array1::linspace(0.0, 1.0, 4));
    force.dot(&force)
}

agrees! {
    derivatives_of_arrays_nest: squared_force, 64;
}
