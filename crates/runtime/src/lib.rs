//! What adjoin's generated code calls.

mod lanes;
mod mode;
mod tape;

pub use adjoin_primitives::{Mask, Real, Rule, rules, with_methods, with_operators};
pub use lanes::{InstructionSet, Isa, Job, Lanes, Portable, dispatch, dispatch_on};
pub use mode::{Dual, Reverse, Scalar};
pub use tape::{Seeds, Tape};
