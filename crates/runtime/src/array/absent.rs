//! What generated code names of [`array`](self) when the feature `ndarray` is off, so that constant arrays still work.

pub use crate::Element as ArrayElement;
use crate::bridge::rungs;

/// The array itself.
pub fn viewed<Whole: ?Sized>(array: &Whole) -> &Whole {
    array
}

/// The second expression, since the first needs the feature `ndarray`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_arrays {
    ($present:expr, $absent:expr) => {
        $absent
    };
}

/// Stands in for what would put off the conversion of arrays.
pub struct AtOnce;

impl AtOnce {
    /// The value itself.
    #[inline(always)]
    pub fn around<Output>(self, output: Output) -> Output {
        output
    }
}

/// The methods that stand in for ndarray's own.
pub mod methods {}

/// The operations on whole arrays that each mode has.
pub trait Bulk<Inner> {}

impl<Mode, Inner> Bulk<Inner> for Mode {}

rungs! {
    "The value itself."
    Rung10 [Value] (Value, ())
    pub fn term(&self, value: Value) -> Value {
        value
    }
    Rung10 [Value] (Value, ())
    pub fn factor(&self, value: Value) -> Value {
        value
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn in_place<'place>(&self, value: &'place Value) -> &'place Value {
        value
    }
}
