//! Compares adjoin's gradients of random Rust programs with a dual number's.
//!
//! Programs are [generated](generate) from seeds, built many to a crate in a [`Workshop`], and [shrunk](shrink) if
//! they fail. Each failure that was ever found is kept in `regressions/`, and the tests run it.

mod generate;
mod program;
mod shrink;
mod workshop;

pub use generate::generate;
pub use program::Program;
pub use shrink::shrink;
pub use workshop::{Engine, Profile, Verdict, Workshop};
