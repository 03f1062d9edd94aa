//! Functions for another file to call, with what they need and it cannot see.

use adjoin::{Differentiable, differentiable, primitive};
use std::f64::consts::TAU;
use std::ops::Mul;

const WIDTHS: [f64; 2] = [0.5, 2.0];

#[derive(Clone, Copy, Differentiable)]
struct Offset(f64);

#[differentiable]
impl Mul for Offset {
    type Output = f64;

    fn mul(self, other: Offset) -> f64 {
        self.0 * other.0
    }
}

fn width(index: usize) -> f64 {
    WIDTHS[index % 2]
}

#[differentiable]
pub mod densities {
    use super::{Offset, TAU, width};

    pub fn normal(x: f64, index: usize) -> f64 {
        let offset = Offset(x / width(index));
        (-0.5 * (offset * offset)).exp() / (TAU.sqrt() * width(index))
    }
}

#[primitive(partials(x = scale * f64::from(order) * x.powi(order - 1)))]
pub fn power(x: f64, order: i32, #[adjoin(constant)] scale: f64) -> f64 {
    scale * x.powi(order)
}

#[primitive(partials(x = width(1) * result, y = -result))]
pub fn growth(x: f64, y: f64) -> f64 {
    (2.0 * x - y).exp()
}
