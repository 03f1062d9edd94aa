//! Names that other files have too.

pub const SCALE: f64 = 5.0;

#[adjoin::differentiable]
pub trait Activate {
    fn activate(self) -> f64;
}

#[adjoin::differentiable]
impl Activate for f64 {
    fn activate(self) -> f64 {
        self * self
    }
}
