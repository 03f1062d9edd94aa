//! An array as an operand: plain or active, owned or borrowed, and never copied.

use super::bulk::{Bulk, Elementwise, Entries, Plane, View, each, flattened};
use super::entry::{renamed, scalars};
use super::layout::Layout;
use crate::bridge::rungs;
use crate::convert::same_type;
use crate::{Active, Element, Scalar, Width};
use ndarray::{Array, ArrayBase, ArrayRef, CowArray, Data, Dimension, Ix2};

/// An operand of arithmetic on arrays. Its operators give arrays of active scalars.
pub struct Term<'data, Mode, Float, Dim> {
    entries: Entries<CowArray<'data, f64, Dim>, CowArray<'data, Active<Mode, Float>, Dim>>,
    /// Whether ndarray would write the result over it, which settles the memory order.
    pub(super) is_owned: bool,
}

impl<'data, Mode: Scalar, Float: Width, Dim: Dimension> Term<'data, Mode, Float, Dim> {
    #[inline]
    pub(super) fn new<Item: Element<Mode, Float>>(array: impl Into<CowArray<'data, Item, Dim>>) -> Self {
        let array: CowArray<'data, Item, Dim> = array.into();
        let is_owned: bool = array.is_owned();
        let entries: Entries<_, _> = if const { Item::ACTIVE } {
            Entries::Varied(renamed(array))
        } else {
            let widened = |narrow: CowArray<Item, Dim>| narrow.mapv(|item| item.scalar().primal()).into();
            Entries::Plain(same_type(array).unwrap_or_else(widened))
        };
        Term { entries, is_owned }
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_, Mode, Dim> {
        match &self.entries {
            Entries::Plain(array) => Entries::Plain(array.view()),
            Entries::Varied(array) => Entries::Varied(scalars(array)),
        }
    }
}

/// Applies a function to each entry of an array, which comes first, and to some scalars.
#[inline]
pub(super) fn mapped<Function: Elementwise<ARITY>, const ARITY: usize, Mode: Scalar, Float: Width, Dim: Dimension>(
    array: &View<'_, Mode, Dim>,
    others: &[Mode],
) -> Array<Active<Mode, Float>, Dim> {
    let flat: Entries<CowArray<f64, Ix2>, CowArray<Mode, Ix2>> = flattened(array);
    let plane: Plane<Mode> = flat.plane();
    let operand = |index: usize| if index == 0 { plane } else { Plane::repeating(&others[index - 1], plane.shape()) };
    let results: Vec<Mode> = Bulk::map_planes::<Function, ARITY>(std::array::from_fn(operand));
    each!(array, array => Layout::like(array)).filled(activated(results))
}

/// The scalars rounded to a width, as active floats in the same memory.
#[inline]
pub(super) fn activated<Mode: Scalar, Float: Width>(mut scalars: Vec<Mode>) -> Vec<Active<Mode, Float>> {
    if size_of::<Float>() < size_of::<f64>() {
        for scalar in &mut scalars {
            // Adding the rounding error as a constant is exact, and records nothing.
            let error: f64 = Float::nearest(scalar.primal()).widen() - scalar.primal();
            if error.abs() > 0.0 {
                *scalar = *scalar + Mode::constant(error);
            }
        }
    }
    exact(scalars)
}

/// Scalars whose values have the width already, as active floats.
#[inline]
pub(super) fn exact<Mode, Float>(scalars: Vec<Mode>) -> Vec<Active<Mode, Float>> {
    let (start, length, capacity): (*mut Mode, usize, usize) = scalars.into_raw_parts();
    // SAFETY: `Active` is transparent around its mode.
    unsafe { Vec::from_raw_parts(start.cast(), length, capacity) }
}

/// An array of floats, or a reference to one.
pub trait IntoTerm<Mode, Float> {
    /// The term that it makes.
    type Term;

    /// Wraps the array.
    fn into_term(self) -> Self::Term;
}

impl<'data, Mode: Scalar, Float: Width, Storage: Data<Elem: Element<Mode, Float>>, Dim: Dimension> IntoTerm<Mode, Float>
    for &'data ArrayBase<Storage, Dim>
{
    type Term = Term<'data, Mode, Float, Dim>;

    #[inline]
    fn into_term(self) -> Self::Term {
        Term::new(self.view())
    }
}

/// Each entry gives a kind of array, how long its term can live, and what to make the term from.
macro_rules! terms {
    ($([$($data:lifetime)?] $array:ty => $lives:lifetime, |$this:ident| $source:expr;)*) => {$(
        impl<$($data,)? Mode: Scalar, Float: Width, Item: Element<Mode, Float>, Dim: Dimension> IntoTerm<Mode, Float>
            for $array
        {
            type Term = Term<$lives, Mode, Float, Dim>;

            #[inline]
            fn into_term(self) -> Self::Term {
                let $this: Self = self;
                Term::new::<Item>($source)
            }
        }
    )*};
}

terms! {
    [] Array<Item, Dim> => 'static, |this| this;
    [] ndarray::ArcArray<Item, Dim> => 'static, |this| this.into_owned();
    ['data] CowArray<'data, Item, Dim> => 'data, |this| this;
    ['data] ndarray::ArrayView<'data, Item, Dim> => 'data, |this| this;
    ['data] ndarray::ArrayViewMut<'data, Item, Dim> => 'data, |this| this.to_owned();
    ['data] &'data ArrayRef<Item, Dim> => 'data, |this| this.view();
}

/// What is certainly no array. A type that is still open counts as one of these, and is left to inference.
pub trait Single {}

impl Single for f64 {}
impl Single for f32 {}
impl Single for usize {}
impl Single for i32 {}
impl<Mode, Float> Single for Active<Mode, Float> {}
impl<Target: Single> Single for &Target {}

rungs! {
    "An operand of arithmetic, as a [`Term`] if it is an array of floats."
    Rung0 [Value: Single] (Value, ())
    pub fn term(&self, value: Value) -> Value {
        value
    }
    Rung1 [Value: IntoTerm<Mode, Float>, Float] (Value, Float)
    pub fn term(&self, value: Value) -> Value::Term {
        value.into_term()
    }
    Rung10 [Value] (Value, ())
    pub fn term(&self, value: Value) -> Value {
        value
    }
}
