//! The registry of adjoin's primitives and their derivatives.
//!
//! Each rule is written once, generic over [`Real`]. Every mode, order and vector width is an instance of it, and the
//! compiler reads the same rule as a [`Formula`].

mod declare;
#[macro_use]
mod registry;
mod formula;
mod special;

pub use declare::{Mask, Rule};
pub use formula::{Condition, Formula};
pub use registry::{Primitive, Real, rules};
