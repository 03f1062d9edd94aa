//! Values as trees of floats, and their conversion between plain code and the modes.

pub(crate) mod arena;
mod cells;
mod containers;
mod discrete;
mod identity;
mod settled;

#[cfg(feature = "ndarray")]
pub(crate) use cells::unlinked;
pub use cells::{Link, Pointers};
pub(crate) use cells::{at_caller, borrowing, refuse_borrowed};
pub(crate) use containers::in_key_order;
pub(crate) use identity::{as_active, same_type};
pub use settled::{PlainSide, Settled, TwinSide};

use crate::{Active, Scalar, Width};

/// A type whose floats are plain or in `Mode`, in any mixture.
#[diagnostic::on_unimplemented(
    message = "adjoin: `{Self}` is not differentiable",
    note = "add `#[derive(adjoin::Differentiable)]` to each type of your own in it"
)]
pub trait Convert<Mode: Scalar>: Sized {
    /// The type with every float in `Mode`.
    type Twin;
    /// The type with every float in another mode.
    type In<Target: Scalar>;
    /// The type with every float plain.
    type Plain;

    /// A copy with every float in `Mode`. Plain floats become constants.
    fn to_twin(&self) -> Self::Twin;

    /// [`to_twin`](Self::to_twin), moving the parts that hold no floats.
    #[inline]
    fn into_twin(self) -> Self::Twin {
        self.to_twin()
    }

    /// A copy in another mode. The floats are visited in the order of [`Differentiable`](crate::Differentiable).
    fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target>;

    /// A copy without derivatives.
    fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain;
}

/// What becomes of each float in a conversion between modes.
pub trait Leaves<Mode, Target> {
    /// Converts one float. It is not `varied` inside a field that is marked constant.
    fn map(&mut self, value: Mode, varied: bool) -> Target;

    /// Converts consecutive floats.
    #[inline]
    fn map_all(&mut self, values: impl ExactSizeIterator<Item = Mode>, varied: bool) -> Vec<Target> {
        values.map(|value| self.map(value, varied)).collect()
    }
}

impl<Mode, Target, Function: FnMut(Mode, bool) -> Target> Leaves<Mode, Target> for Function {
    #[inline]
    fn map(&mut self, value: Mode, varied: bool) -> Target {
        self(value, varied)
    }
}

/// The state of a conversion between modes.
pub struct Mapping<Leaf> {
    pub(crate) leaves: Leaf,
    varied: bool,
    shape: u64,
    /// The arrays whose conversion is put off, if any may be.
    #[cfg(feature = "ndarray")]
    pub(crate) pending: Option<Box<crate::array::Pending>>,
}

impl<Leaf> Mapping<Leaf> {
    /// A conversion that maps each float with `leaves`.
    #[inline]
    pub fn new(leaves: Leaf) -> Self {
        Mapping {
            leaves,
            varied: true,
            shape: 0,
            #[cfg(feature = "ndarray")]
            pending: None,
        }
    }

    /// Puts off the conversion of large arrays, if the twin that gets them `has_guards`. Only a gradient may do so.
    #[cfg(feature = "ndarray")]
    #[inline(always)]
    pub fn defer_arrays(&mut self, has_guards: bool) {
        if has_guards {
            self.pending = Some(Box::default());
        }
    }

    /// The twin of an array's items with no entry set, if their conversion is put off.
    #[cfg(feature = "ndarray")]
    #[inline]
    pub(crate) fn defer<Item, Twin>(&mut self, items: &[Item]) -> Option<Vec<Twin>> {
        self.pending.as_mut()?.defer(items, self.varied)
    }

    /// Notes a cell, whose content may change while the twin runs.
    #[inline(always)]
    fn note_cell(&mut self) {
        #[cfg(feature = "ndarray")]
        self.pending.iter_mut().for_each(|pending| pending.has_cell = true);
    }

    /// Converts a field, whose floats are constant unless it is `varied`.
    #[inline]
    pub fn field<Output>(&mut self, varied: bool, convert: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer: bool = self.varied;
        self.varied &= varied;
        let converted: Output = convert(self);
        self.varied = outer;
        converted
    }

    /// Converts consecutive floats.
    #[inline]
    pub fn floats<Mode, Target>(&mut self, values: impl ExactSizeIterator<Item = Mode>) -> Vec<Target>
    where
        Leaf: Leaves<Mode, Target>,
    {
        self.leaves.map_all(values, self.varied)
    }

    /// Notes a length or the index of a variant.
    #[inline]
    pub fn note_shape(&mut self, extent: usize) {
        const FNV_PRIME: u64 = 0x100_0000_01b3;
        if self.varied {
            self.shape = (self.shape ^ (extent as u64 + 1)).wrapping_mul(FNV_PRIME);
        }
    }
}

/// The varied floats of a value in order, and a digest of its lengths and variants.
pub fn floats_of<Mode: Scalar>(value: &impl Convert<Mode>) -> (Vec<Mode>, u64) {
    let mut floats: Vec<Mode> = Vec::new();
    let shape: u64 = visit_floats(value, |float| floats.push(float));
    (floats, shape)
}

/// Calls `visit` with each of [`floats_of`], and gives the digest.
#[inline]
pub(crate) fn visit_floats<Mode: Scalar>(value: &impl Convert<Mode>, mut visit: impl FnMut(Mode)) -> u64 {
    let mut mapping = Mapping::new(|float: Mode, varied: bool| -> f64 {
        if varied {
            visit(float);
        }
        0.0
    });
    let _scope: arena::Scope = arena::Scope::enter();
    drop(value.convert(&mut mapping));
    mapping.shape
}

/// Why a value is made plain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Unmarked code is about to use it.
    Argument,
    /// Marked code goes on with it as a constant.
    Constant,
    /// It is only compared or printed.
    Inspection,
    /// It leaves the derivative's call.
    Output,
}

/// The state of a conversion to plain floats.
pub struct Lowering {
    purpose: Purpose,
    dropped_derivative: bool,
}

impl Lowering {
    #[cfg(feature = "ndarray")]
    pub(crate) fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// The plain copy of a value, and whether a derivative was dropped on the way.
    #[inline]
    pub(crate) fn run<Mode: Scalar, Value: Convert<Mode>>(value: &Value, purpose: Purpose) -> (Value::Plain, bool) {
        let mut lowering: Lowering = Lowering { purpose, dropped_derivative: false };
        (value.to_plain(&mut lowering), lowering.dropped_derivative)
    }
}

/// The plain copy of a twin, to compare or print.
#[inline]
pub fn inspect<Mode: Scalar, Value: Convert<Mode>>(value: &Value) -> Value::Plain {
    Lowering::run(value, Purpose::Inspection).0
}

/// The plain copy of a twin, to format. Text cannot be parsed after that, if a derivative was dropped.
pub fn as_text<Mode: Scalar, Value: Convert<Mode>>(value: &Value) -> Value::Plain {
    let (plain, dropped_derivative): (Value::Plain, bool) = Lowering::run(value, Purpose::Inspection);
    crate::active::note_formatting(dropped_derivative);
    plain
}

macro_rules! floats {
    ($([$($generics:tt)*] $source:ty => $float:ty;)*) => {$(
        impl<Mode: Scalar, $($generics)*> Convert<Mode> for $source {
            type Twin = Active<Mode, $float>;
            type In<Target: Scalar> = Active<Target, $float>;
            type Plain = $float;

            #[inline]
            fn to_twin(&self) -> Active<Mode, $float> {
                crate::Operand::operand(*self)
            }

            #[inline]
            fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
                Active::exact(mapping.leaves.map(Convert::<Mode>::to_twin(self).scalar(), mapping.varied))
            }

            #[inline]
            fn to_plain(&self, lowering: &mut Lowering) -> $float {
                let active: Active<Mode, $float> = self.to_twin();
                lowering.dropped_derivative |= !active.scalar().is_constant();
                active.primal()
            }
        }
    )*};
}

floats! {
    [] f64 => f64;
    [] f32 => f32;
    [Float: Width] Active<Mode, Float> => Float;
}

/// Calls a macro with each size of tuple.
macro_rules! with_tuples {
    ($callback:ident) => {
        $crate::convert::with_tuples! {
            @grow $callback [] First 0 Second 1 Third 2 Fourth 3 Fifth 4 Sixth 5 Seventh 6 Eighth 7 Ninth 8 Tenth 9
            Eleventh 10 Twelfth 11
        }
    };
    (@grow $callback:ident [$($done:tt)*] $part:ident $index:tt $($rest:tt)*) => {
        $callback! { $($done)* $part $index }
        $crate::convert::with_tuples! { @grow $callback [$($done)* $part $index] $($rest)* }
    };
    (@grow $callback:ident $done:tt) => {};
}
pub(crate) use with_tuples;
