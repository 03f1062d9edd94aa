//! Lowers Rust syntax to adjoin's terms.

pub mod checkpoint;
mod file;
pub mod host;
pub mod kernel;
pub mod opaque;
