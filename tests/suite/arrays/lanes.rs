//! Closures and chains of operators that run as one pass, and those that look alike but must not.

use super::operators::assert_higher_orders;
use adjoin::{Differentiable, differentiable, grad, vjp};
use ndarray::{Zip, azip, prelude::*};

#[differentiable]
fn matrix(x: &[f64], columns: usize) -> Array2<f64> {
    Array2::from_shape_vec((x.len() / columns, columns), x.to_vec()).unwrap()
}

#[differentiable]
fn weighed<D: Dimension>(array: &ArrayRef<f64, D>) -> f64 {
    array.iter().enumerate().map(|(index, entry)| entry * (index as f64 + 0.5).cos()).sum()
}

#[differentiable]
fn logistic(v: f64) -> f64 {
    1.0 / (1.0 + (-v).exp())
}

#[differentiable]
fn zips(x: &[f64]) -> f64 {
    let (a, k, counts) = (matrix(x, 11), x[0], Array1::from_iter(0..11));
    let fixed = Array2::from_shape_fn(a.dim(), |(i, j)| 0.1 * (i + j) as f64);
    let mut b = Zip::from(&a).and(&fixed).and_broadcast(a.row(1)).map_collect(|&p, q, &r| logistic(p * *q) - r * k);
    let mut c = Array2::<f64>::zeros((11, a.nrows()));
    Zip::from(a.t()).and(&mut c).and(b.t()).for_each(|&p, out, &q| *out = p * q.sin());
    azip!((out in b.slice_mut(s![..;-1, ..;2]), &p in a.slice(s![.., 5..])) {
        let square = p * p;
        *out *= 1.0 + square * *out;
    });
    b.zip_mut_with(&a.row(0), |out, &p| *out -= k * p);
    b.column_mut(2).map_inplace(|out| *out /= 2.0 + k);
    Zip::from(b.row_mut(0)).and(&counts).for_each(|out, &count| *out += f64::from(count));
    let folded = Zip::from(&b).and(&fixed).fold(k, |sum, &p, &q| sum + (p - q).powi(2));
    let unfused = b.fold(1.0, |state, &p| state + 0.01 * state * p) + Some(k).map(|v| v * v).unwrap();
    weighed(&b.map(|v| v * v)) + weighed(&c) + folded * a.fold(0.0, |sum, v| v.exp() + sum) + unfused
}

#[differentiable]
fn chains(x: &[f64]) -> f64 {
    let (a, k) = (matrix(x, 11), x[0]);
    let (row, column, fixed) = (a.row(0), a.slice(s![.., 1..2]), Array1::linspace(1.0, 2.0, 11));
    let cube = a.to_shape((2, 2, 11)).unwrap();
    let mut b = &a.slice(s![1.., 1..]) - &a.slice(s![..-1, 1..]) * 2.0
        + k.powi(2) * &a.slice(s![1.., ..-1]) / std::f64::consts::PI;
    b *= k;
    let stretched = (&a - &row) / (&column * &column + 2.0) * &fixed;
    let outer = &column * &row + &fixed;
    let moved = a.exp();
    let spent = &moved * 2.0 - k / &moved + moved;
    let deep = &cube.slice(s![.., ..;-1, 1..]) * &cube.slice(s![.., ..1, ..-1]) + &cube.slice(s![..1, .., 1..]) * k;
    weighed(&b) * weighed(&stretched) + weighed(&outer) + weighed(&spent) + weighed(&deep)
}

#[differentiable]
fn stencils(x: &[f64]) -> f64 {
    let (a, line) = (matrix(x, 11), aview1(x));
    let mut b = Array2::<f64>::zeros((2, 9));
    Zip::from(a.windows((3, 3)))
        .and(&mut b)
        .for_each(|w, out| *out = w[[0, 1]] * w[(2, 1)] - 2.0 * w[[1, 1]].sin() * w[[0, 1]]);
    let slopes = Zip::from(line.windows(3)).map_collect(|w| (w[2] - w[0]).powi(2));
    let whole = Zip::from(a.windows([2, 2])).map_collect(|w| w[[1, 0]] * w.sum());
    weighed(&b) + weighed(&slopes) + weighed(&whole) + Zip::from(a.windows((5, 1))).fold(0.0, |sum, w| sum + w[[4, 0]])
}

#[differentiable]
fn large_planes(x: &[f64]) -> f64 {
    let cube = Array3::from_shape_fn((3, 14, 13), |(i, j, k)| x[i] * (j * k) as f64 * 0.01);
    weighed(&(&cube.slice(s![.., 1.., 1..]) * &cube.slice(s![..;-1, ..-1, ..-1])))
}

agrees! {
    entries_of_windows: stencils, 44;
    three_axes_that_do_not_merge: large_planes, 3;
    closures_over_several_arrays: zips, 44;
    chains_of_operators: chains, 44;
}

#[test]
fn a_pass_has_higher_derivatives() {
    assert_higher_orders!(zips, 44);
    assert_higher_orders!(chains, 44);
}

#[test]
fn a_chain_has_the_memory_order_of_its_steps() {
    #[differentiable]
    fn results(a: &Array2<f64>) -> Vec<Array2<f64>> {
        vec![
            &a.t() * 2.0 + a.t(),
            &a.t() - a * 2.0 + a,
            &a.slice(s![.., ..1]) * 2.0 + a.slice(s![.., ..;-1]),
            a * a + a.row(0),
        ]
    }
    let a = matrix(&super::point(25), 5);
    let (found, _) = vjp!(results)(&a);
    for (found, expected) in found.iter().zip(results(&a)) {
        assert_eq!((found, found.strides()), (&expected, expected.strides()));
    }
}

#[test]
#[should_panic(expected = "Zip: Producer dimension mismatch")]
fn a_zip_of_two_shapes_panics() {
    grad!(|a: &Array2<f64>| Zip::from(a).and(a.slice(s![..1, ..])).map_collect(|p, q| p * q).sum())(&Array2::ones((
        4, 4,
    )));
}

#[test]
fn a_chain_keeps_zero_times_infinity_zero() {
    let gradient =
        grad!(|a: &Array1<f64>| (1.0 / &a.view() * 0.0 + a).slice(s![1..]).sum())(&Array1::range(0.0, 8.0, 1.0));
    assert_eq!(gradient, array![0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
}

#[derive(Differentiable, Clone, Copy)]
struct Point(f64, f64);

#[differentiable]
impl std::ops::Mul<f64> for &Point {
    type Output = Point;
    fn mul(self, factor: f64) -> Point {
        Point(self.0 * factor, self.1 * factor)
    }
}

#[differentiable]
impl std::ops::Add for Point {
    type Output = Point;
    fn add(self, other: Point) -> Point {
        Point(self.0 + other.0, self.1 + other.1)
    }
}

#[test]
fn a_chain_on_other_types_runs_their_operators() {
    let gradient = grad!(|p: &Point, k: f64| (&*p * k + &*p * 2.0).1)(&Point(1.0, 3.0), 5.0);
    assert_eq!((gradient.0.1, gradient.1), (7.0, 3.0));
}
