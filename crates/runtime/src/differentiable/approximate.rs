//! Gradients under the comparisons of the `approx` crate.

use super::Linear;
use approx::{AbsDiffEq, RelativeEq};

/// Lets `approx` compare any gradient float by float, a `Vec` or a tuple included. Other shapes are never equal.
///
/// The gradient of a derived type needs no wrapper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approx<'gradient, Gradient>(pub &'gradient Gradient);

impl<Gradient: Linear> AbsDiffEq for Approx<'_, Gradient> {
    type Epsilon = f64;

    fn default_epsilon() -> f64 {
        f64::default_epsilon()
    }

    fn abs_diff_eq(&self, other: &Self, epsilon: f64) -> bool {
        self.0.fits(other.0) && self.0.to_flat()[..].abs_diff_eq(&other.0.to_flat()[..], epsilon)
    }
}

impl<Gradient: Linear> RelativeEq for Approx<'_, Gradient> {
    fn default_max_relative() -> f64 {
        f64::default_max_relative()
    }

    fn relative_eq(&self, other: &Self, epsilon: f64, max_relative: f64) -> bool {
        self.0.fits(other.0) && self.0.to_flat()[..].relative_eq(&other.0.to_flat()[..], epsilon, max_relative)
    }
}
