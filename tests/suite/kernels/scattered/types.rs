//! Types with the methods that their inherent ones hide.

use adjoin::{Differentiable, differentiable};

#[derive(Differentiable)]
pub struct Spring {
    pub stiffness: f64,
}

#[differentiable]
pub trait Energy {
    fn energy(&self) -> f64;
}

#[differentiable]
impl Energy for Spring {
    fn energy(&self) -> f64 {
        self.stiffness
    }
}

pub struct Grid(pub Vec<usize>);

impl std::ops::Deref for Grid {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.0
    }
}

#[differentiable]
pub trait Activate {
    fn activate(self) -> f64;
}

#[differentiable]
impl Activate for f64 {
    fn activate(self) -> f64 {
        -self
    }
}
