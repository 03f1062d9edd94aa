//! Reverse-mode automatic differentiation of ordinary Rust.
//!
//! ```
//! use adjoin::{differentiable, grad};
//!
//! #[differentiable]
//! fn rosenbrock(x: &[f64]) -> f64 {
//!     x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
//! }
//!
//! assert_eq!(grad!(rosenbrock)(&[1.0, 2.0]), [-400.0, 200.0]);
//! ```

extern crate self as adjoin;

#[cfg(doctest)]
mod manual;
#[cfg(feature = "argmin")]
mod problem;
mod special;

#[cfg(feature = "formula")]
pub use adjoin_formula::{Formula, FormulaError};
pub use adjoin_macros::{Differentiable, differentiable, grad, grad_into, primitive, value_and_grad, vjp};
pub use adjoin_macros::{assert_grad, check_grad, locate_nan, time_grad};
pub use adjoin_macros::{hessian, hvp, jacobian, jvp, report, sparse_hessian, sparse_jacobian};
#[cfg(feature = "approx")]
pub use adjoin_runtime::Approx;
#[cfg(feature = "ndarray")]
pub use adjoin_runtime::array::{LinalgError, LinearAlgebra};
pub use adjoin_runtime::check::{Component, GradientCheck, Timing, Verdict};
pub use adjoin_runtime::locate::{Culprit, Sweep};
pub use adjoin_runtime::{Detect, Matrix, Pattern, SparseMatrix};
pub use adjoin_runtime::{Differentiable, Gradient, Linear};
#[cfg(feature = "libm")]
pub use libm;
pub use special::{digamma, erf, erfc, lgamma, log_sum_exp, sigmoid, softplus};
#[cfg(feature = "argmin")]
pub use {adjoin_macros::argmin_problem, problem::Problem};

/// Gives its argument back, and makes it a constant for every derivative that is being taken.
///
/// ```
/// use adjoin::{grad, stop_gradient};
///
/// assert_eq!(grad!(|x: f64| x * stop_gradient(x))(3.0), 3.0);
/// ```
#[inline(always)]
pub fn stop_gradient<Value>(value: Value) -> Value {
    value
}

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "argmin")]
    pub use crate::Problem;
    pub use crate::{__adjoin_finish as finish, __adjoin_has_answer as has_answer, __adjoin_unmarked as unmarked};
    pub use adjoin_macros::{answered, member};
    pub use adjoin_runtime::*;
}

/// The answer for a name that has no mark.
#[doc(hidden)]
#[macro_export]
macro_rules! __adjoin_unmarked {
    ([$next:ident $($rest:ident)*] [$($answers:tt)*] $job:tt) => {
        $next! { [$($rest)*] [$($answers)* {}] $job }
    };
}

/// Whether the only answer is a mark.
#[doc(hidden)]
#[macro_export]
macro_rules! __adjoin_has_answer {
    ([] [{}] $job:tt) => {
        false
    };
    ([] $answers:tt $job:tt) => {
        true
    };
}

/// Starts the second stage from this crate, so that its errors show at the user's macro and not at the last mark.
#[doc(hidden)]
#[macro_export]
macro_rules! __adjoin_finish {
    ($($answers:tt)*) => {
        $crate::__private::answered! { $($answers)* }
    };
}

// The macros read this variable. Naming it here makes Cargo compile marked code again when it changes.
const _: Option<&str> = option_env!("ADJOIN_DISABLE");
