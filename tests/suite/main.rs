//! Tests that use `adjoin` as an outside crate does.

#[cfg(feature = "ndarray")]
mod arrays;
mod cost;
mod differences;
mod doubt;
mod higher;
mod kernels;
mod language;
mod operators;
mod parameters;
mod plain_code;
mod primitives;
mod programs;
mod refusals;
mod scaling;
mod solvers;
