//! What adjoin's generated code calls.

mod active;
#[cfg_attr(not(feature = "ndarray"), path = "array/absent.rs")]
pub mod array;
pub mod bridge;
pub mod check;
pub mod checkpoint;
pub mod convert;
mod differentiable;
mod fill;
pub mod kernel;
mod lanes;
pub mod locate;
mod matrix;
mod mode;
pub mod operator;
pub mod parallel;
pub mod primitive;
mod tape;

pub use active::libm;
pub use active::{Active, Cast, CastFrom, Element, Operand, Width};
pub use adjoin_primitives::{Mask, Real, Rule, rules, with_methods, with_operators};
#[cfg(feature = "serde")]
pub use differentiable::serialized::{Serialized, Unserializable};
pub use differentiable::{Differentiable, Gradient, Linear};
pub use lanes::{InstructionSet, Isa, Job, Lanes, Portable, dispatch, dispatch_on};
pub use matrix::{Detect, Matrix, Pattern, SparseMatrix};
pub use mode::{Dual, Reverse, Scalar};
#[cfg(feature = "serde")]
pub use serde;
pub use tape::{Seeds, Tape};
#[cfg(feature = "approx")]
pub use {approx, differentiable::Approx};
