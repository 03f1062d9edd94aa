//! From plain code into a twin: plain floats become constants, and all else stays as it is.

use super::rungs;
use crate::convert::{Convert, Lowering, Mapping, Purpose, Settled, TwinSide, at_caller, borrowing};
use crate::{Active, Element, Operand, Scalar, Width};
use std::marker::PhantomData;
use std::ops::Deref;

/// A converted copy that stands in for a place.
#[derive(Clone, Copy)]
pub struct Held<Value>(pub Value);

impl<Value> Deref for Held<Value> {
    type Target = Value;

    #[inline(always)]
    fn deref(&self) -> &Value {
        &self.0
    }
}

/// A reference to the twin of a constant, which lasts as long as the derivative, as the constant's own would.
#[inline]
pub fn kept<'kept, Value>(value: Value) -> &'kept Value {
    crate::convert::arena::keep(value)
}

/// An iterator whose items are lifted as they come.
#[derive(Clone, Debug)]
pub struct Lifted<Mode, Items>(Items, PhantomData<Mode>);

impl<Mode, Items> Lifted<Mode, Items> {
    pub(super) fn new(items: Items) -> Self {
        Lifted(items, PhantomData)
    }
}

impl<Mode: Scalar, Items: Iterator<Item: Convert<Mode>>> Iterator for Lifted<Mode, Items> {
    type Item = <Items::Item as Convert<Mode>>::Twin;

    #[inline]
    #[track_caller]
    fn next(&mut self) -> Option<Self::Item> {
        let item: Items::Item = self.0.next()?;
        Some(at_caller(|| item.into_twin()))
    }
    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        self.0.nth(skipped).map(Convert::into_twin)
    }
    #[inline]
    fn fold<Total, Step: FnMut(Total, Self::Item) -> Total>(self, start: Total, step: Step) -> Total {
        self.0.map(Convert::into_twin).fold(start, step)
    }
}

impl<Mode: Scalar, Items: DoubleEndedIterator<Item: Convert<Mode>>> DoubleEndedIterator for Lifted<Mode, Items> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.next_back().map(Convert::into_twin)
    }
}

impl<Mode: Scalar, Items: ExactSizeIterator<Item: Convert<Mode>>> ExactSizeIterator for Lifted<Mode, Items> {}

/// The argument of a plain function that was passed as a value.
#[inline]
fn plain_argument<Mode: Scalar, Argument: Convert<Mode>>(argument: &Argument) -> Argument::Plain {
    let (plain, dropped_derivative): (Argument::Plain, bool) = Lowering::run(argument, Purpose::Argument);
    assert!(
        !dropped_derivative,
        "adjoin: a function that was passed as a value is not differentiable: add `#[adjoin::differentiable]` to it, \
         or write the closure inside marked code"
    );
    plain
}

/// The rungs that `lift` and `operand` share. They differ in whether a float may be behind references.
macro_rules! lifts {
    ($doc:literal $name:ident $float:ident) => {
        rungs! {
            $doc
            Rung0 [Value: Settled<TwinSide>] (Value, ())
            pub fn $name(&self, value: Value) -> Value {
                value
            }
            Rung1 [Value: $float<Mode, Float>, Float: Width] (Value, Float)
            pub fn $name(&self, value: Value) -> Active<Mode, Float> {
                value.operand()
            }
            Rung2 [Target: ?Sized] (&mut Target, ())
            pub fn $name<'borrow>(&self, value: &'borrow mut Target) -> &'borrow mut Target {
                value
            }
            Rung3 [Value: Convert<Mode>] (Value, ())
            pub fn $name(&self, value: Value) -> Value::Twin {
                at_caller(|| value.into_twin())
            }
            Rung4 [Value: Convert<Mode>, Error] (Result<Value, Error>, ())
            pub fn $name(&self, value: Result<Value, Error>) -> Result<Value::Twin, Error> {
                at_caller(|| value.map(Value::into_twin))
            }
            Rung5 [Items: Iterator<Item: Settled<TwinSide>>] (Items, ())
            pub fn $name(&self, items: Items) -> Items {
                items
            }
            Rung6 [Items: Iterator<Item: Convert<Mode>>] (Items, ())
            pub fn $name(&self, items: Items) -> Lifted<Mode, Items> {
                Lifted::new(items)
            }
            Rung7 [Function: Fn(Input) -> Output + Copy, Input: PlainInput<Mode>, Output: Convert<Mode>]
                (Function, (Input, Output))
            pub fn $name(
                &self,
                function: Function,
            ) -> impl Fn(Input::Twin) -> Output::Twin + Copy + use<Mode, Function, Input, Output> {
                move |input| function(plain_argument(&input)).into_twin()
            }
            Rung8 [
                Function: Fn(First, Second) -> Output + Copy,
                First: PlainInput<Mode>,
                Second: PlainInput<Mode>,
                Output: Convert<Mode>
            ] (Function, (First, Second, Output))
            pub fn $name(
                &self,
                function: Function,
            ) -> impl Fn(First::Twin, Second::Twin) -> Output::Twin + Copy + use<Mode, Function, First, Second, Output>
            {
                move |first, second| function(plain_argument(&first), plain_argument(&second)).into_twin()
            }
            Rung10 [Value] (Value, ())
            pub fn $name(&self, value: Value) -> Value {
                value
            }
        }
    };
}

lifts!("The value with every float active." lift Element);
lifts!("Like `lift`, but a reference to a plain float gives the float." operand Operand);

rungs! {
    "The operand of `?`, with a twin for its error."
    Rung0 [Value, Error: Settled<TwinSide>] (Result<Value, Error>, ())
    pub fn lift_error(&self, result: Result<Value, Error>) -> Result<Value, Error> {
        result
    }
    Rung1 [Value, Error: Convert<Mode>] (Result<Value, Error>, ())
    pub fn lift_error(&self, result: Result<Value, Error>) -> Result<Value, Error::Twin> {
        result.map_err(Error::into_twin)
    }
    Rung10 [Value] (Value, ())
    pub fn lift_error(&self, value: Value) -> Value {
        value
    }
}

/// A plain parameter that a twin's argument can be turned back into.
pub trait PlainInput<Mode: Scalar>: Convert<Mode, Twin: Convert<Mode, Plain = Self>> + 'static {}

impl<Mode: Scalar, Input: Convert<Mode, Twin: Convert<Mode, Plain = Input>> + 'static> PlainInput<Mode> for Input {}

/// An integer or an active float. An open type counts as one, and is left to inference.
pub trait Atom {}

macro_rules! atoms {
    ($($integer:ident)*) => {$(impl Atom for $integer {})*};
}

atoms!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize bool char);
impl<Mode, Float> Atom for Active<Mode, Float> {}

rungs! {
    "A stand-in for a place, with every float active and no reference before a lone float."
    Rung0 [Value: Atom] (Value, ())
    pub fn view<'place>(&self, value: &'place Value) -> &'place Value {
        value
    }
    Rung1 [Value: Operand<Mode, Float>, Float: Width] (Value, Float)
    pub fn view(&self, value: &Value) -> Held<Active<Mode, Float>> {
        Held((*value).operand())
    }
    Rung2 [Value: Settled<TwinSide>] (Value, ())
    pub fn view<'place>(&self, value: &'place Value) -> &'place Value {
        value
    }
    Rung3 [Value: Convert<Mode>] (Value, ())
    pub fn view<'place>(&self, value: &'place Value) -> &'place Value::Twin {
        at_caller(|| Convert::<Mode>::to_twin(&value))
    }
    Rung4 [Item: Convert<Mode>] ([Item], ())
    pub fn view<'place>(&self, items: &'place [Item]) -> &'place [Item::Twin] {
        at_caller(|| Convert::<Mode>::to_twin(&items))
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn view<'place>(&self, value: &'place Value) -> &'place Value {
        value
    }
}

/// A scalar as a constant of a mode that is any number of levels above its own.
#[inline(always)]
fn raised<Mode: Scalar, Target: Scalar>(float: Mode) -> Target {
    assert!(Target::DEPTH >= Mode::DEPTH, "an operator's mode is built on its caller's");
    crate::convert::same_type(float).unwrap_or_else(|float| Target::lift(raised(float)))
}

/// The copy of a variable that a nested derivative borrows for as long as it runs.
#[inline]
#[track_caller]
fn captured<Mode: Scalar, Target: Scalar, Value: Convert<Mode>>(value: &Value) -> Value::In<Target> {
    let raise = |float: Mode, _: bool| raised::<Mode, Target>(float);
    at_caller(|| borrowing(|| value.convert(&mut Mapping::new(raise))))
}

rungs! {
    "A capture of a nested derivative, in that derivative's mode `Target`, where it is constant."
    Rung0 [Value: Convert<Mode>] (Value, ())
    pub fn raise<Target: Scalar>(&self, value: &Value) -> Held<Value::In<Target>> {
        Held(captured::<Mode, Target, Value>(value))
    }
    Rung1 [Value: Convert<Mode>] (&mut Value, ())
    pub fn raise<Target: Scalar>(&self, value: &Value) -> Held<Box<Value::In<Target>>> {
        Held(Box::new(captured::<Mode, Target, Value>(value)))
    }
    Rung2 [Item: Convert<Mode>] (&mut [Item], ())
    pub fn raise<'place, Target: Scalar>(&self, items: &'place [Item]) -> Held<&'place [Item::In<Target>]> {
        Held(captured::<Mode, Target, &[Item]>(&items))
    }
    Rung10 [Value] (Value, ())
    pub fn raise<'place, Target>(&self, value: &'place Value) -> &'place Value {
        value
    }
}
