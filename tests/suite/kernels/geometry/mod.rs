//! Types for another file's kernels, behind re-exports.

mod vector;

pub use vector::Vector;

pub const STIFFNESS: f64 = 3.0;

#[derive(adjoin::Differentiable)]
pub struct Chain {
    pub joints: Vec<Vector>,
    pub rest: f64,
}

#[adjoin::differentiable]
pub fn stretch(from: Vector, to: Vector, rest: f64) -> f64 {
    (to - from).length() - rest
}
