//! Tests that use `adjoin` as an outside crate does.

mod higher;
mod operators;
