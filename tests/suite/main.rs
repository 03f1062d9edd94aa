//! Tests that use `adjoin` as an outside crate does.

mod operators;
