//! Directional derivatives, Jacobians, Hessians, and operators inside differentiable code.

mod matrices;
mod nested;
mod products;
mod sparse;

use std::panic::{AssertUnwindSafe, catch_unwind};

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64]) {
    let close = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-12 * expected.abs().max(1.0);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(close), "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_refused<Output>(expected: &str, body: impl FnOnce() -> Output) {
    let payload = catch_unwind(AssertUnwindSafe(body)).err().expect("no panic");
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied()).unwrap();
    assert!(text.starts_with("adjoin:") && text.contains(expected), "{text}");
}
