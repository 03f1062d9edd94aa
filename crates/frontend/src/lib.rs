//! Lowers Rust syntax to adjoin's terms.

mod file;
pub mod host;
pub mod kernel;
pub mod opaque;
