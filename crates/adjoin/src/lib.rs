//! Reverse-mode automatic differentiation of ordinary Rust.
