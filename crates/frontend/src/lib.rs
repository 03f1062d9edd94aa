//! Lowers Rust syntax to adjoin's terms.
