//! Prints adjoin's twins and kernels as Rust.
