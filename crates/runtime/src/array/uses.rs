//! What generated code says about its use of a parameter, with or without the feature `ndarray`.

use crate::bridge::rungs;

/// What a twin does with a value, if that has the type which the syntax suggests.
#[derive(Clone, Copy)]
pub enum Use {
    /// It is an array, and an operand of `dot` or of arithmetic.
    Whole,
    /// It is an array or a sequence, and only measured.
    Shape,
    /// It is a sequence in a `for`, whose items have guards of their own.
    Items,
    /// Anything else.
    Any,
}

/// Answers for a function whose twin has no guards.
pub trait Unguarded {
    /// Whether the twin guards each use of a parameter that may hold arrays.
    const HAS_GUARDS: bool = false;
}

impl<Companion> Unguarded for Companion {}

rungs! {
    "The value, without a reference or a box before it."
    Rung0 [Target: ?Sized] (&Target, ())
    pub fn peeled<'data>(&self, value: &'data Target) -> &'data Target {
        value
    }
    Rung1 [Target: ?Sized] (Box<Target>, ())
    pub fn peeled<'data>(&self, value: &'data Target) -> &'data Target {
        value
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn peeled<'data>(&self, value: &'data Value) -> &'data Value {
        value
    }
}
