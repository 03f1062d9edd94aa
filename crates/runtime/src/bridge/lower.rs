//! From a twin into unmarked code, which must not get a derivative that could reach the output.

use super::{Watch, rungs};
use crate::convert::arena::{keep, keep_mapped};
use crate::convert::{
    Convert, Lowering, PlainSide, Purpose, Settled, TwinSide, as_active, at_caller, inspect, same_type,
};
use crate::{Active, Element, Operand, Scalar, Width};
use std::any::type_name;

#[inline]
#[track_caller]
fn lowered<Mode: Scalar, Value: Convert<Mode>>(value: &Value) -> Value::Plain {
    let (plain, dropped): (Value::Plain, bool) = at_caller(|| Lowering::run(value, Purpose::Argument));
    if dropped {
        Watch::note_dropped_derivative();
    }
    plain
}

/// An argument that is ready for unmarked code.
pub struct Ready<Value>(Value);

impl<Value> Ready<Value> {
    /// The argument.
    #[inline(always)]
    pub fn get(self) -> Value {
        self.0
    }
}

/// A plain copy of data behind a `&mut`, which is written back as constants when the statement ends.
pub struct Lent<'data, Data: ?Sized, Copied> {
    data: &'data mut Data,
    copy: Copied,
    write_back: fn(&mut Data, &Copied),
}

impl<Data: ?Sized, Copied> Lent<'_, Data, Copied> {
    /// The copy.
    pub fn get(&mut self) -> &mut Copied {
        &mut self.copy
    }
}

impl<Data: ?Sized, Copied> Drop for Lent<'_, Data, Copied> {
    fn drop(&mut self) {
        (self.write_back)(self.data, &self.copy);
    }
}

/// An iterator whose floats are made plain as they come.
type Lowered<Items, Plain> = std::iter::Map<Items, fn(<Items as Iterator>::Item) -> Plain>;

/// A twin that comes back from its plain copy.
pub trait RoundTrip<Mode: Scalar>: Convert<Mode, Plain: Convert<Mode, Twin = Self>> {}

impl<Mode: Scalar, Value: Convert<Mode, Plain: Convert<Mode, Twin = Value>>> RoundTrip<Mode> for Value {}

rungs! {
    "The argument of unmarked code, with every float plain. `returned` must check the call."
    Rung0 [Value: Settled<PlainSide>] (Value, ())
    pub fn lower(&self, value: Value) -> Ready<Value> {
        Watch::note_text::<Value>();
        Ready(value)
    }
    Rung1 [Value: Element<Mode, Float>, Float: Width] (Value, Float)
    pub fn lower(&self, value: Value) -> Ready<Float> {
        Ready(lowered(&value))
    }
    Rung2 [Value: Convert<Mode>] (Value, ())
    pub fn lower(&self, value: Value) -> Ready<Value::Plain> {
        match same_type(value) {
            Ok(plain) => Ready(plain),
            Err(value) => Ready(lowered(&value)),
        }
    }
    Rung3 [Data: Settled<PlainSide>] (&mut Data, ())
    pub fn lower<'data>(&self, data: &'data mut Data) -> Ready<&'data mut Data> {
        Watch::note_loan();
        Ready(data)
    }
    Rung4 [Data: RoundTrip<Mode>] (&mut Data, ())
    pub fn lower<'data>(&self, data: &'data mut Data) -> Lent<'data, Data, Data::Plain> {
        Watch::note_loan();
        Lent { copy: lowered(data), data, write_back: |data, copy| *data = copy.to_twin() }
    }
    Rung5 [Item: RoundTrip<Mode>] (&mut [Item], ())
    pub fn lower<'data>(&self, data: &'data mut [Item]) -> Lent<'data, [Item], Box<[Item::Plain]>> {
        Watch::note_loan();
        let write_back: fn(&mut [Item], &Box<[Item::Plain]>) = |data, copy| {
            data.iter_mut().zip(copy).for_each(|(item, plain)| *item = plain.to_twin());
        };
        Lent { copy: data.iter().map(lowered).collect(), data, write_back }
    }
    Rung6 [Data: ?Sized] (&mut Data, ())
    pub fn lower<'data>(&self, data: &'data mut Data) -> Ready<&'data mut Data> {
        Watch::note_loan();
        Ready(data)
    }
    Rung7 [Function: Fn(Input) -> Output, Input: RoundTrip<Mode> + 'static, Output: Convert<Mode>]
        (Function, (Input, Output))
    pub fn lower(
        &self,
        function: Function,
    ) -> Ready<impl Fn(Input::Plain) -> Output::Plain + use<Mode, Function, Input, Output>> {
        Ready(move |input: Input::Plain| lowered(&function(input.into_twin())))
    }
    Rung8 [Items: Iterator<Item: Settled<PlainSide>>] (Items, ())
    pub fn lower(&self, items: Items) -> Ready<Items> {
        Ready(items)
    }
    Rung9 [Items: Iterator<Item: Operand<Mode, Float> + Convert<Mode>>, Float: Width] (Items, Float)
    pub fn lower(&self, items: Items) -> Ready<Lowered<Items, <Items::Item as Convert<Mode>>::Plain>> {
        Ready(items.map(|item| lowered(&item)))
    }
    Rung10 [Value] (Value, ())
    pub fn lower(&self, value: Value) -> Ready<Value> {
        Ready(value)
    }
}

/// The float that a parameter or a place turns out to want: the active one or the plain one.
#[diagnostic::on_unimplemented(message = "adjoin: expected `{Self}`, found a float")]
pub trait FromActive<Mode, Float>: Sized {
    /// Converts the float. `returned` must check the call.
    fn from_active(value: Active<Mode, Float>) -> Self;
}

impl<Mode, Float> FromActive<Mode, Float> for Active<Mode, Float> {
    #[inline(always)]
    fn from_active(value: Self) -> Self {
        value
    }
}

macro_rules! plain_targets {
    ($($float:ident)*) => {$(
        impl<Mode: Scalar> FromActive<Mode, $float> for $float {
            #[inline]
            fn from_active(value: Active<Mode, $float>) -> $float {
                lowered(&value)
            }
        }
    )*};
}

plain_targets!(f64 f32);

#[inline]
fn passed<Mode: Scalar, Float: Width, Wanted: FromActive<Mode, Float>>(value: impl Operand<Mode, Float>) -> Wanted {
    Wanted::from_active(value.operand())
}

rungs! {
    "Floats for code that may or may not be marked, in the form that it wants. All else is lifted."
    Rung0 [Value: Settled<TwinSide> + Settled<PlainSide>] (Value, ())
    pub fn pass(&self, value: Value) -> Value {
        Watch::note_text::<Value>();
        value
    }
    Rung1 [Value: Element<Mode, Float>, Float: Width] (Value, Float)
    pub fn pass<Wanted: FromActive<Mode, Float>>(&self, value: Value) -> Wanted {
        passed(value)
    }
    Rung2 [Item: Element<Mode, Float>, Float: Width] (&[Item], Float)
    pub fn pass<'data, Wanted: FromActive<Mode, Float>>(&self, items: &'data [Item]) -> &'data [Wanted] {
        same_type(items).unwrap_or_else(|items: &[Item]| keep_mapped(items, passed))
    }
    Rung3 [Item: Element<Mode, Float>, Float: Width] (&Vec<Item>, Float)
    pub fn pass<'data, Wanted: FromActive<Mode, Float>>(&self, items: &'data Vec<Item>) -> &'data Vec<Wanted> {
        same_type(items).unwrap_or_else(|items: &Vec<Item>| keep(items.iter().map(passed).collect()))
    }
    Rung4 [Item: Element<Mode, Float>, Float: Width, const LENGTH: usize] (&[Item; LENGTH], Float)
    pub fn pass<'data, Wanted: FromActive<Mode, Float>>(&self, items: &'data [Item; LENGTH]) -> &'data [Wanted; LENGTH] {
        same_type(items).unwrap_or_else(|items: &[Item; LENGTH]| keep(items.map(passed)))
    }
    Rung5 [Item: Element<Mode, Float>, Float: Width, const LENGTH: usize] ([Item; LENGTH], Float)
    pub fn pass<Wanted: FromActive<Mode, Float>>(&self, items: [Item; LENGTH]) -> [Wanted; LENGTH] {
        items.map(passed)
    }
    Rung6 [Target: ?Sized] (&mut Target, ())
    pub fn pass<'borrow>(&self, value: &'borrow mut Target) -> &'borrow mut Target {
        value
    }
    Rung7 [Value: Settled<TwinSide>] (Value, ())
    pub fn pass(&self, value: Value) -> Value {
        value
    }
    Rung8 [Value: Convert<Mode>] (Value, ())
    pub fn pass(&self, value: Value) -> Value::Twin {
        at_caller(|| value.into_twin())
    }
    Rung9 [Items: Iterator<Item: Convert<Mode>>] (Items, ())
    pub fn pass(&self, items: Items) -> super::Lifted<Mode, Items> {
        super::Lifted::new(items)
    }
    Rung10 [Value] (Value, ())
    pub fn pass(&self, value: Value) -> Value {
        value
    }
}

rungs! {
    "The value without its derivatives."
    Rung0 [Value: Settled<PlainSide>] (Value, ())
    pub fn stop(&self, value: Value) -> Value {
        value
    }
    Rung1 [Float: Width] (Active<Mode, Float>, ())
    pub fn stop(&self, value: Active<Mode, Float>) -> Float {
        value.primal()
    }
    Rung2 [Value: Convert<Mode>] (Value, ())
    pub fn stop(&self, value: Value) -> Value::Plain {
        at_caller(|| same_type(value).unwrap_or_else(|value: Value| Lowering::run(&value, Purpose::Constant).0))
    }
    Rung10 [Value] (Value, ())
    pub fn stop(&self, value: Value) -> Value {
        // The type is a parameter of the twin, or one that adjoin does not know.
        let Some(scalar) = as_active::<Mode, Value>(&value) else {
            let name: &str = type_name::<Value>();
            assert!(
                !name.contains(type_name::<Mode>()),
                "adjoin: `stop_gradient` cannot see into this type: apply it to the floats themselves"
            );
            return value;
        };
        let constant: Mode = Mode::constant(scalar.primal());
        let narrow = |_| same_type(Active::<Mode, f32>::exact(constant));
        same_type(Active::<Mode, f64>::exact(constant)).or_else(narrow).unwrap_or(value)
    }
}

rungs! {
    "The operand of a cast to an integer, or the subject of a float pattern."
    Rung0 [Value: Settled<PlainSide>] (Value, ())
    pub fn primal(&self, value: Value) -> Value {
        value
    }
    Rung1 [Value: Operand<Mode, Float>, Float: Width] (Value, Float)
    pub fn primal(&self, value: Value) -> Float {
        value.operand().primal()
    }
    Rung2 [Value: Convert<Mode>] (Value, ())
    pub fn primal(&self, value: Value) -> Value::Plain {
        inspect(&value)
    }
    Rung10 [Value] (Value, ())
    pub fn primal(&self, value: Value) -> Value {
        value
    }
}
