//! Lowers Rust syntax to adjoin's terms.
pub mod kernel;
