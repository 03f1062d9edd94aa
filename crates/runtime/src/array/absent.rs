//! What generated code names of [`array`](self) when the feature `ndarray` is off, so that constant arrays still work.

#[path = "uses.rs"]
mod uses;

pub use crate::Element as ArrayElement;
use crate::bridge::rungs;
pub use uses::{Unguarded, Use};

/// The array itself.
pub fn viewed<Whole: ?Sized>(array: &Whole) -> &Whole {
    array
}

/// Whether a twin may meet an array whose entries are not set.
#[inline(always)]
pub fn is_deferring<Mode>() -> bool {
    false
}

/// Sets the entries of every such array, of which there are none.
pub fn fill_all<Mode>() {}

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
    Rung10 [Left: ?Sized, Right] ((&Left, &Right), ())
    pub fn repeated(&self, right: Right) -> Right {
        right
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn in_place<'place>(&self, value: &'place Value) -> &'place Value {
        value
    }
}

rungs! {
    "Nothing, since no array has active entries."
    Rung10 [Value: ?Sized] (Value, ())
    pub fn guard(&self, _: &Value, _: Use) {}
}
