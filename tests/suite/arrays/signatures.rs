//! Arrays as parameters, results and fields.

use super::{assert_close, point};
use adjoin::{Differentiable, differentiable, grad, grad_into, value_and_grad, vjp};
use ndarray::prelude::*;

#[derive(Differentiable, Clone)]
struct Line {
    slopes: Array1<f64>,
    offset: f64,
    #[adjoin(constant)]
    scales: Array1<f64>,
}

#[differentiable]
fn squared_error(
    line: &Line,
    #[adjoin(constant)] inputs: &Array2<f64>,
    #[adjoin(constant)] targets: ArrayView1<f64>,
) -> f64 {
    let errors = inputs.dot(&(&line.slopes * &line.scales)) + line.offset - targets;
    errors.dot(&errors) + 0.0 * (inputs.sum() + targets.var(0.0) + inputs.triu(0).exp().mean().unwrap())
}

#[test]
fn a_field_has_a_gradient_of_its_shape() {
    let inputs = Array2::from_shape_vec((20, 3), point(60)).unwrap();
    let targets = Array1::linspace(0.0, 1.0, 20);
    let mut line = Line { slopes: array![1.0, 2.0, 3.0], offset: 0.5, scales: array![1.0, 1.0, 2.0] };
    let errors = inputs.dot(&(&line.slopes * &line.scales)) + 0.5 - &targets;
    let expected = 2.0 * inputs.t().dot(&errors) * &line.scales;

    let mut gradient = grad!(squared_error)(&line, &inputs, targets.view());
    assert_close(&gradient.slopes, &expected, 1e-14);
    assert_close([&gradient.offset], [&(2.0 * errors.sum())], 1e-14);

    line.step(&gradient, -1e-3);
    let value = grad_into!(squared_error)(&line, &inputs, targets.view(), &mut gradient);
    assert!(value < errors.dot(&errors));
    assert_eq!(gradient, grad!(squared_error)(&line, &inputs, targets.view()));
}

#[differentiable]
fn every_kind(
    a: Array1<f64>,
    b: &ArrayRef1<f64>,
    mut c: ArrayViewMut1<f64>,
    d: ArcArray<f64, Ix1>,
    counts: &Array1<usize>,
) -> f64 {
    c *= &b.view();
    (a * &c + d * counts.sum() as f64).sum() + b.sum()
}

#[test]
fn every_kind_of_array_is_a_parameter() {
    let (b, mut c) = (array![3.0], array![5.0]);
    let gradient = grad!(every_kind)(array![2.0], &b, c.view_mut(), array![7.0].into_shared(), &array![4, 5]);
    assert_eq!(gradient, (array![15.0], array![11.0], array![6.0], array![9.0]));
}

#[differentiable]
fn first_row<'a>(matrix: &'a Array2<f64>, skipped: usize) -> ArrayView1<'a, f64> {
    matrix.row(skipped)
}

#[test]
fn an_array_is_a_result() {
    let matrix = array![[1.0, 2.0], [3.0, 4.0]];
    let (squares, back) = vjp!(|a: &Array2<f64>| first_row(a, 1).pow2() * first_row(&matrix, 0))(&matrix);
    assert_eq!((squares, back(array![1.0, 10.0])), (array![9.0, 32.0], array![[0.0, 0.0], [6.0, 160.0]]));
}

#[differentiable]
fn narrow(weights: &Array2<f32>, inputs: &Array2<f32>) -> f32 {
    (inputs.dot(weights).mapv(|v| v.tanh() * 0.5) - inputs).pow2().sum()
}

#[test]
fn entries_may_be_f32() {
    let (weights, inputs) =
        (Array2::from_shape_vec((5, 5), point(25)).unwrap(), Array2::from_shape_vec((8, 5), point(40)).unwrap());
    let expected = grad!(|w: &Array2<f64>| (inputs.dot(w).tanh() * 0.5 - &inputs).pow2().sum())(&weights);
    let (weights, inputs) = (weights.mapv(|v| v as f32), inputs.mapv(|v| v as f32));
    let (value, gradient) = value_and_grad!(|w: &Array2<f32>| narrow(w, &inputs))(&weights);
    assert!((value - narrow(&weights, &inputs)).abs() < 1e-5 * value);
    assert_close(&gradient.mapv(f64::from), &expected, 1e-5);
}

#[differentiable]
trait Layer {
    fn forward(&self, batch: &Array2<f64>) -> Array2<f64>;
}

#[derive(Differentiable)]
struct Mixing(Array2<f64>);

#[differentiable]
impl Layer for Mixing {
    fn forward(&self, batch: &Array2<f64>) -> Array2<f64> {
        batch.dot(&self.0).tanh()
    }
}

/// A type of the user's with methods that are named as ndarray's.
#[derive(Differentiable)]
struct Diagonal(Vec<f64>);

#[differentiable]
impl Diagonal {
    fn dot(&self, vector: &Array1<f64>) -> Array1<f64> {
        aview1(&self.0).to_owned() * vector
    }
    fn row(&self, scale: f64) -> f64 {
        self.0[0] * scale
    }
    fn sum(&self) -> f64 {
        self.0.iter().sum()
    }
}

#[differentiable]
fn unpacked(x: &[f64]) -> (ArrayView2<'_, f64>, ArrayView1<'_, f64>) {
    (ArrayView2::from_shape((4, 4), &x[..16]).unwrap(), aview1(&x[16..]))
}

#[differentiable]
fn views_in_a_tuple(x: &[f64]) -> f64 {
    let (weights, bias) = unpacked(x);
    (Array2::<f64>::ones((9, 4)).dot(&weights) + bias).sin().sum()
}

#[differentiable]
fn own_types(x: &[f64]) -> f64 {
    let weights = Array2::from_shape_vec((4, 4), x.to_vec()).unwrap();
    let layers: Vec<Box<dyn Layer>> = vec![Box::new(Mixing(weights.t().to_owned())), Box::new(Mixing(weights))];
    let output = layers.iter().fold(Array2::<f64>::eye(4), |batch, layer| layer.forward(&batch));
    let (fixed, varied) = (Diagonal(vec![1.0, 2.0, 3.0, 4.0]), Diagonal(x[..4].to_vec()));
    let ones = Array1::<f64>::ones(4);
    fixed.dot(&output.sum_axis(Axis(0))).dot(&varied.dot(&ones)) + varied.row(2.0) * fixed.row(x[1]) + varied.sum()
}

agrees! {
    trait_objects_and_methods_named_as_ndarrays: own_types, 16;
    views_come_back_in_a_tuple: views_in_a_tuple, 20;
}
