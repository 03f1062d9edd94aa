//! What a twin calls before it uses a part of a parameter, which may be or hold an array that is not filled.

use super::{fill, fill_all};
use crate::Scalar;
use crate::array::bulk::Start;
use crate::array::fused::Readable;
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

/// A number, a text or a sequence of them. A type that is still open counts as one of these.
pub trait Flat {}

macro_rules! flat {
    ($($name:ident)*) => {$(impl Flat for $name {})*};
}

flat!(f64 f32 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize bool char str String);
impl<Target: Flat + ?Sized> Flat for &Target {}
impl<Item: Flat> Flat for Vec<Item> {}
impl<Item: Flat> Flat for [Item] {}
impl<Item: Flat, const LENGTH: usize> Flat for [Item; LENGTH] {}
impl<Item: Flat> Flat for Option<Item> {}
impl<First: Flat, Second: Flat> Flat for (First, Second) {}
impl<Mode, Float> Flat for crate::Active<Mode, Float> {}

/// A vector, a slice or an array of the standard library, behind any number of references.
pub trait Sequence {}

impl<Item> Sequence for Vec<Item> {}
impl<Item> Sequence for [Item] {}
impl<Item, const LENGTH: usize> Sequence for [Item; LENGTH] {}
impl<Target: Sequence + ?Sized> Sequence for &Target {}

#[inline]
fn guard_array<Mode: Scalar, Item>(first: *const Item, usage: Use) {
    match Start::<Mode>::of(first) {
        Some(_) if matches!(usage, Use::Whole | Use::Shape) => {}
        Some(start) => fill(start),
        None if typeid::of::<Item>() == typeid::of::<usize>() => {}
        None => guard_other::<Mode>(size_of::<Item>()),
    }
}

/// What is smaller than a pointer reaches no array.
#[inline]
fn guard_other<Mode: Scalar>(size: usize) {
    if size >= size_of::<usize>() {
        fill_all::<Mode>();
    }
}

rungs! {
    "Fills the arrays whose entries this use of a value may read."
    Rung0 [Value: Flat] (Value, ())
    pub fn guard(&self, _: &Value, _: Use) {}
    Rung2 [Value: Readable] (Value, ())
    pub fn guard(&self, array: &Value, usage: Use) {
        guard_array::<Mode, Value::Item>(array.array().as_ptr(), usage);
    }
    Rung3 [Value: Sequence] (Value, ())
    pub fn guard(&self, _: &Value, usage: Use) {
        if !matches!(usage, Use::Items | Use::Shape) {
            fill_all::<Mode>();
        }
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn guard(&self, value: &Value, _: Use) {
        guard_other::<Mode>(size_of_val(value));
    }
}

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
