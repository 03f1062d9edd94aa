//! Marked types and traits that are reached through re-exports.

mod shapes {
    pub mod circle {
        #[derive(adjoin::Differentiable)]
        pub struct Circle(pub f64);

        #[adjoin::differentiable]
        pub trait Area {
            fn area(&self) -> f64;
        }
    }

    mod private {
        #[adjoin::differentiable]
        pub trait Rim {
            fn rim(&self) -> f64;
        }
    }

    pub use circle::{Area, Circle};
    #[adjoin::differentiable]
    pub use private::Rim as Perimeter;
}

use adjoin::{differentiable, grad};
use shapes::{Area, Circle, Perimeter};

#[differentiable]
impl Area for Circle {
    fn area(&self) -> f64 {
        3.0 * self.0 * self.0
    }
}

#[differentiable]
impl Perimeter for Circle {
    fn rim(&self) -> f64 {
        6.0 * self.0
    }
}

#[test]
fn a_name_is_followed_to_its_module() {
    assert_eq!(grad!(|radius: f64| Circle(radius).area() + Circle(radius).rim())(2.0), 18.0);
}
