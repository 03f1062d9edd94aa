//! Marks travel with `use`, into another crate.

#![allow(clippy::float_cmp, reason = "the results are small integers")]

use adjoin_consumer::shapes::{Circle, Figure, Length, Shape};
use adjoin_consumer::{energy, energy_slope, growth, reversed, trace};
use autodiff::{differentiable, grad, Differentiable};

#[derive(Differentiable)]
struct Ring {
    outer: Circle,
    width: Length,
}

#[differentiable]
impl Shape for Ring {
    fn area(&self) -> f64 {
        self.outer.area() - Circle::new(self.outer.radius - self.width).area()
    }
}

#[differentiable]
fn figure_area(figure: &Figure) -> f64 {
    match figure {
        Figure::Disc(Circle { radius }) => Circle { radius: *radius }.scaled_area(2.0),
        Figure::Empty => 0.0,
    }
}

#[test]
fn functions() {
    assert_eq!(energy_slope(2.0), (24.0, 18.0));
    assert_eq!(grad!(energy)(&[Circle::new(2.0)])[0].radius, 18.0);
    assert_eq!(grad!(|x: f64| trace(&[[x, 0.0], [0.0, x * x]]))(3.0), 7.0);
    assert_eq!(grad!(adjoin_consumer::trace)(&[[0.0; 2]; 2]), [[1.0, 0.0], [0.0, 1.0]]);
}

#[test]
fn types_and_traits() {
    let ring = Ring { outer: Circle::new(3.0), width: 1.0 };
    assert_eq!(grad!(Ring::area)(&ring).to_flat(), [6.0, 12.0]);
    assert_eq!(grad!(figure_area)(&Figure::Disc(Circle::new(1.0))).to_flat(), [24.0]);
    let shape: &dyn Shape = &Circle::new(1.0);
    assert_eq!(grad!(|scale: f64| shape.scaled_area(scale))(2.0), 12.0);
}

#[differentiable]
fn total_growth(x: &[f64]) -> f64 {
    x.iter().map(|&x| growth(x)).sum()
}

#[test]
fn primitives() {
    assert_eq!(grad!(total_growth)(&[0.0; 20]), [2.0; 20]);
    assert_eq!(autodiff::hessian!(growth)(0.0).as_slice(), [4.0]);
    assert_eq!(grad!(|x: &[f64]| growth(reversed(x)[0]))(&[1.0, 0.0]), [0.0, 2.0]);
}

#[test]
#[should_panic = "adjoin: `is_record` is not differentiable"]
fn an_unmarked_function_that_keeps_its_argument() {
    grad!(|x: f64| if adjoin_consumer::is_record(x) { x } else { 0.0 })(1.0);
}
