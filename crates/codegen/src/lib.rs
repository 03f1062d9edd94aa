//! Prints adjoin's twins and kernels as Rust.

pub mod kernel;
