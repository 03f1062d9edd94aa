//! ndarray in a twin.
//!
//! An array of active scalars has all of ndarray's methods as it is, at one or two edges per operation on an element.
//! Work on whole arrays takes a faster way, and leaves one record:
//!
//! - each operand of arithmetic becomes a [`Term`], and the argument of `dot` a [`Factor`];
//! - the traits in [`methods`] stand in for ndarray's reductions and element-wise maths.
//!
//! Both take constant arrays where they lie, and hand two-dimensional planes to the mode's [`Bulk`] operations.

mod arithmetic;
mod bulk;
mod convert;
mod deferred;
mod differentiable;
mod dot;
mod entry;
mod fused;
mod layout;
mod linalg;
mod numeric;
mod term;
mod tree;

pub use bulk::{Bulk, Elementwise};
pub(crate) use bulk::{Link, Product, pull_links};
pub use convert::viewed;
pub use deferred::{Constants, Converting, Unguarded, Use, fill_all, is_deferring};
pub(crate) use deferred::{Deferral, Pending, convert_at_once};
pub use dot::Factor;
pub use entry::{ArrayElement, Entry};
pub use fused::{Fused, Input, shifted};
pub use linalg::{LinalgError, LinearAlgebra};
pub use term::Term;
pub use tree::{Branch, Leaf, Tree};

/// The first expression, which needs the feature `ndarray`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_arrays {
    ($present:expr, $absent:expr) => {
        $present
    };
}

/// The methods that stand in for ndarray's own.
pub mod methods {
    pub use super::arithmetic::ScaledAdd as _;
    pub use super::fused::FusedMaps as _;
    pub use super::numeric::Numeric as _;
}
