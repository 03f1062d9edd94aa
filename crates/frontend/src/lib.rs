//! Lowers Rust syntax to adjoin's terms.

pub mod kernel;
pub mod opaque;
