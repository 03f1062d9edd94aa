//! Tests that use `adjoin` as an outside crate does.

mod differences;
mod higher;
mod kernels;
mod language;
mod operators;
mod primitives;
mod programs;
