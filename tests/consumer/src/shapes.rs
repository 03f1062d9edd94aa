//! Types and a trait.

use autodiff::{differentiable, Differentiable};

/// A float by another name.
pub type Length = f64;

/// Something with an area.
#[differentiable]
pub trait Shape {
    /// The area.
    fn area(&self) -> f64;

    /// The area at another scale.
    fn scaled_area(&self, scale: Length) -> f64 {
        self.area() * scale * scale
    }
}

/// A circle, for those to whom pi is 3.
#[derive(Clone, Copy, Debug, Differentiable)]
pub struct Circle {
    /// The radius.
    pub radius: Length,
}

/// How a figure is made.
#[derive(Clone, Debug, Differentiable)]
pub enum Figure {
    /// Of one circle.
    Disc(Circle),
    /// Of nothing.
    Empty,
}

#[differentiable]
impl Circle {
    /// The circle with this radius.
    #[must_use]
    pub fn new(radius: Length) -> Self {
        Self { radius }
    }
}

#[differentiable]
impl Shape for Circle {
    fn area(&self) -> f64 {
        3.0 * self.radius * self.radius
    }
}
