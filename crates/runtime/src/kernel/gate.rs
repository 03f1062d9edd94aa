//! Whether a twin hands its work to its kernel.

use crate::Scalar;
use std::cell::Cell;

thread_local! {
    static IS_ALLOWED: Cell<bool> = const { Cell::new(true) };
}

/// Whether a twin in this mode gains. One tangent is cheaper than a gradient, unless that runs in lanes.
pub const fn suits<Mode: Scalar>(has_lanes: bool) -> bool {
    Mode::DEPTH > 0 && (has_lanes || !is_forward::<Mode>())
}

/// Whether the mode is one tangent beside a plain float.
pub const fn is_forward<Mode: Scalar>() -> bool {
    Mode::DEPTH > 0 && Mode::HAS_VECTORS
}

/// Calls `body`, in place in forward mode, and otherwise where the optimizer sees fit.
#[inline(always)]
pub fn inlined_if_forward<Mode: Scalar, Output>(body: impl FnOnce() -> Output) -> Output {
    #[inline]
    fn apart<Output>(body: impl FnOnce() -> Output) -> Output {
        body()
    }
    if const { is_forward::<Mode>() } { body() } else { apart(body) }
}

/// Whether the twins on this thread may call their kernels.
#[inline(always)]
pub fn is_allowed() -> bool {
    IS_ALLOWED.get()
}

/// Runs `body` with each twin doing its own work, for a caller that has to see every operation.
pub fn suspended<Output>(body: impl FnOnce() -> Output) -> Output {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_ALLOWED.set(self.0);
        }
    }
    let _restore: Restore = Restore(IS_ALLOWED.replace(false));
    body()
}
