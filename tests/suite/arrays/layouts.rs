//! Memory order, shapes that do not match, and singular points.

use super::point;
use adjoin::{differentiable, grad, jvp, value_and_grad};
use ndarray::prelude::*;

/// Reads each result in memory order, so that its value depends on the layout that ndarray chooses.
#[differentiable]
fn in_memory_order(x: &[f64]) -> f64 {
    let rows = Array2::from_shape_vec((6, 6), x.to_vec()).unwrap();
    let columns = Array2::from_shape_vec((6, 6).f(), x.to_vec()).unwrap();
    let (column, flipped) = (rows.slice(s![.., ..1]), rows.slice(s![..;-1, ..]));
    let results = [
        &columns * &columns,
        &columns * &rows,
        &columns + &rows.row(0),
        &columns - &column.to_owned(),
        columns.clone() / (&rows + 2.0),
        &rows * columns.clone(),
        &columns.slice(s![..5, ..]) * &columns.slice(s![1.., ..]),
        columns.exp(),
        flipped.mapv(|v| v * v),
        2.0 * &flipped,
        columns.dot(&columns),
        columns.dot(&rows),
    ];
    let read = |result: &Array2<f64>| -> f64 {
        result.as_slice_memory_order().unwrap().iter().enumerate().map(|(index, entry)| entry * index as f64).sum()
    };
    results.iter().map(read).sum()
}

#[differentiable]
fn empty(x: &[f64]) -> f64 {
    let none = ArrayView2::from_shape((0, 40), &x[..0]).unwrap();
    let wide = aview1(x).insert_axis(Axis(0));
    assert!(none.mean().is_none() && none.mean_axis(Axis(0)).is_none());
    (none.t().dot(&none).sum_axis(Axis(0)) + none.sum_axis(Axis(0)) + (&none * &wide).sum() + wide).exp().sum()
}

agrees! {
    results_have_the_layout_of_the_plain_function: in_memory_order, 36;
    arrays_may_be_empty: empty, 40;
}

#[test]
fn a_gradient_follows_indices_in_any_layout() {
    let weights = Array2::from_shape_vec((5, 4), point(20)).unwrap();
    let mut columns = Array2::from_elem((5, 4).f(), 1.0);
    assert_eq!(grad!(|a: &Array2<f64>| (a * &weights).sum())(&columns), weights);
    columns.invert_axis(Axis(0));
    assert_eq!(grad!(|a: ArrayView2<f64>| (&a * &weights).sum())(columns.view()), weights);
    let strided = Array2::<f64>::ones((10, 4));
    assert_eq!(grad!(|a: ArrayView2<f64>| (&weights * &a).sum())(strided.slice(s![..;-2, ..])), weights);
}

#[test]
fn zero_times_infinity_is_zero() {
    let x = Array1::from_shape_fn(40, |index| if index % 2 == 0 { -1.0 } else { 4.0 });
    let expected = x.mapv(|x| if x < 0.0 { 0.0 } else { 0.25 });
    assert_eq!(grad!(|x: &Array1<f64>| x.mapv(|x| x.max(0.0)).sqrt().sum())(&x), expected);
    assert_eq!(grad!(|x: &Array1<f64>| x.mapv(|x| if x > 0.0 { x.sqrt() } else { 0.0 }).sum())(&x), expected);

    let mut data = Array2::<f64>::ones((2, 40));
    data.row_mut(1).fill(f64::INFINITY);
    assert_eq!(grad!(|x: &Array1<f64>| data.dot(x)[0])(&x), Array1::<f64>::ones(40));
    let (x, direction) = (Array1::<f64>::ones(40), Array1::from_shape_fn(40, |index| f64::from(index == 3)));
    assert_eq!(jvp!(|x: &Array1<f64>| data.dot(x))(&x, &direction).1, array![1.0, f64::INFINITY]);
}

#[test]
fn a_constant_that_changes_later_keeps_its_value_in_the_record() {
    let (value, gradient) = value_and_grad!(|x: &Array1<f64>| {
        let mut data = Array2::<f64>::ones((3, 40));
        let first = data.dot(x).sum();
        data.fill(10.0);
        first + data.dot(x).sum()
    })(&Array1::ones(40));
    assert_eq!((value, gradient), (1320.0, Array1::from_elem(40, 33.0)));
}

#[test]
#[should_panic(expected = "IncompatibleShape")]
fn operands_that_do_not_broadcast_panic() {
    grad!(|x: &Array1<f64>| (x + &Array1::<f64>::ones(4)).sum())(&Array1::ones(3));
}

#[test]
#[should_panic(expected = "ndarray: inputs 2 × 4 and 3 × 1 are not compatible for matrix multiplication")]
fn factors_that_do_not_fit_panic() {
    grad!(|x: &Array1<f64>| Array2::<f64>::ones((2, 4)).dot(x).sum())(&Array1::ones(3));
}
