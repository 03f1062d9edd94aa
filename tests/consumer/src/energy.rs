//! A function that has the name of its module.

use crate::shapes::{Circle, Length, Shape};

#[autodiff::differentiable]
impl Circle {
    fn rim(self) -> Length {
        6.0 * self.radius
    }
}

/// Surface and line tension.
#[autodiff::differentiable]
#[must_use]
pub fn energy(circles: &[Circle]) -> f64 {
    let mut total: Length = 0.0;
    for circle in circles {
        if let 0.0..100.0 = circle.radius {
            total += circle.area() + circle.rim();
        }
    }
    total
}
