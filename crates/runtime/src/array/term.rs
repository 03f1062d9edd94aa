//! An array as an operand: plain or active, owned or borrowed, and never copied.

use super::bulk::{Elementwise, Start, Strided, map_arrays, rounded};
use super::deferred;
use super::entry::renamed;
use super::fused::Readable;
use super::layout::Layout;
use crate::bridge::rungs;
use crate::{Active, Element, Scalar, Width};
use ndarray::{ArcArray, Array, ArrayBase, ArrayRef, CowArray, Data, Dimension};
use std::marker::PhantomData;

/// An operand of arithmetic on arrays. Its operators give arrays of active scalars.
pub struct Term<'data, Mode, Float, Dim, Of>(Floats<'data, Mode, Float, Dim>, PhantomData<Of>);

enum Floats<'data, Mode, Float, Dim> {
    Plain(CowArray<'data, Float, Dim>),
    Varied(CowArray<'data, Active<Mode, Float>, Dim>),
}

/// How an operand holds its entries. ndarray's result is of the kind of the first operand that owns them.
pub trait Kind {
    /// The kind of a result, given that of the other operand.
    type Or<Other: Kind>: Kind;
    /// A result of this kind.
    type Array<Item: 'static, Dim: Dimension>: From<Array<Item, Dim>>;
}

/// Each entry gives a kind, the kind of its result beside an `Other`, and its array.
macro_rules! kinds {
    ($($doc:literal $kind:ident $(<$data:lifetime>)? => $result:ty, $array:ty;)*) => {$(
        #[doc = $doc]
        pub struct $kind $(<$data>(PhantomData<&$data ()>))?;

        impl $(<$data>)? Kind for $kind $(<$data>)? {
            type Or<Other: Kind> = $result;
            type Array<Item: 'static, Dim: Dimension> = $array;
        }
    )*};
}

kinds! {
    "A reference or a view." Lent => Other, Array<Item, Dim>;
    "An `Array`." Owned => Self, Array<Item, Dim>;
    "An `ArcArray`." Shared => Self, ArcArray<Item, Dim>;
    "A `CowArray`." Lazy<'data> => Self, CowArray<'data, Item, Dim>;
}

impl<'data, Mode: Scalar, Float: Width, Dim: Dimension, Of> Term<'data, Mode, Float, Dim, Of> {
    #[inline(always)]
    pub(super) fn new<Item: Element<Mode, Float>>(array: impl Into<CowArray<'data, Item, Dim>>) -> Self {
        let array: CowArray<'data, Item, Dim> = array.into();
        Term(
            if const { Item::ACTIVE } { Floats::Varied(renamed(array)) } else { Floats::Plain(renamed(array)) },
            PhantomData,
        )
    }

    #[inline(always)]
    pub(super) fn entries(&self) -> Strided<'_, Mode> {
        match &self.0 {
            Floats::Plain(array) => entries(array),
            Floats::Varied(array) => entries(array),
        }
    }

    /// Whether ndarray would write a result of this shape over it, which settles the memory order.
    #[inline(always)]
    pub(super) fn is_spare(&self, shape: &[usize]) -> bool {
        self.is_owned() && self.entries().lengths == shape
    }

    #[inline(always)]
    pub(super) fn is_owned(&self) -> bool {
        match &self.0 {
            Floats::Plain(array) => array.is_owned(),
            Floats::Varied(array) => array.is_owned(),
        }
    }

    /// A function of its entries, which replace the operand at `position`. The results take its memory if they can.
    #[inline(always)]
    #[track_caller]
    pub(super) fn mapped<Function: Elementwise<ARITY>, const ARITY: usize>(
        self,
        position: usize,
        others: [Strided<'_, Mode>; ARITY],
    ) -> Array<Active<Mode, Float>, Dim> {
        let operands = |own| std::array::from_fn(|index| if index == position { own } else { others[index] });
        match self.0 {
            Floats::Varied(array) if array.is_owned() => {
                let mut array: Array<Active<Mode, Float>, Dim> = array.into_owned();
                update::<Function, ARITY, Mode, Float, Dim>(&mut array, position, others);
                array
            }
            Floats::Varied(ref array) => {
                mapped::<Function, ARITY, _, _, _>(operands(entries(array)), Layout::like(array))
            }
            Floats::Plain(ref array) => {
                mapped::<Function, ARITY, _, _, _>(operands(entries(array)), Layout::like(array))
            }
        }
    }
}

/// The entries of an array of floats.
#[inline(always)]
pub(super) fn entries<Mode: Scalar, Item, Dim: Dimension>(array: &ArrayRef<Item, Dim>) -> Strided<'_, Mode> {
    Strided::of(array).expect("the entries are floats")
}

#[inline(always)]
#[track_caller]
fn check_shapes<Mode: Scalar>(operands: &[Strided<'_, Mode>], shape: &[usize]) {
    if let Some(Strided { lengths, .. }) = operands.iter().find(|operand| !operand.stretches_to(shape)) {
        panic!("ndarray: could not broadcast array from shape: {lengths:?} to: {shape:?}");
    }
}

/// A new array with a function of the corresponding entries of some arrays.
#[inline(always)]
#[track_caller]
pub(super) fn mapped<Function: Elementwise<ARITY>, const ARITY: usize, Mode: Scalar, Float: Width, Dim: Dimension>(
    operands: [Strided<'_, Mode>; ARITY],
    layout: Layout<Dim>,
) -> Array<Active<Mode, Float>, Dim> {
    check_shapes(&operands, layout.shape.slice());
    let mut results = layout.uninitialized::<Active<Mode, Float>>();
    let start: Start<Mode> = Start::Varied(results.as_mut_ptr().cast_const().cast());
    // SAFETY: the shapes are checked, the array is new, and the map sets each of its entries.
    unsafe {
        let target: Strided<Mode> = Strided { start, lengths: results.shape(), strides: results.strides() };
        map_arrays::<Function, ARITY, Mode, Float>(operands, target);
        results.assume_init()
    }
}

/// Overwrites an array with a function of its entries, which replace the operand at `position` if there is one.
#[inline(always)]
#[track_caller]
pub(super) fn update<Function: Elementwise<ARITY>, const ARITY: usize, Mode: Scalar, Float: Width, Dim: Dimension>(
    array: &mut ArrayRef<Active<Mode, Float>, Dim>,
    position: usize,
    others: [Strided<'_, Mode>; ARITY],
) {
    let start: Start<Mode> = Start::Varied(array.as_mut_ptr().cast_const().cast());
    let target: Strided<Mode> = Strided { start, lengths: array.shape(), strides: array.strides() };
    let operands: [Strided<Mode>; ARITY] =
        std::array::from_fn(|index| if index == position { target } else { others[index] });
    check_shapes(&operands, target.lengths);
    // SAFETY: the shapes are checked, and the unique borrow keeps the other operands apart from the target.
    unsafe { map_arrays::<Function, ARITY, Mode, Float>(operands, target) }
}

/// The scalars rounded to a width, as active floats in the same memory.
#[inline]
pub(super) fn activated<Mode: Scalar, Float: Width>(mut scalars: Vec<Mode>) -> Vec<Active<Mode, Float>> {
    if size_of::<Float>() < size_of::<f64>() {
        scalars.iter_mut().for_each(|scalar| *scalar = rounded::<Mode, Float>(*scalar));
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
    type Term = Term<'data, Mode, Float, Dim, Lent>;

    #[inline]
    fn into_term(self) -> Self::Term {
        Term::new(self.view())
    }
}

/// Each entry gives a kind of array, how long its term can live, its kind, and what to make the term from.
macro_rules! terms {
    ($([$($data:lifetime)?] $array:ty => $lives:lifetime, $kind:ty, |$this:ident| $source:expr;)*) => {$(
        impl<$($data,)? Mode: Scalar, Float: Width, Item: Element<Mode, Float>, Dim: Dimension> IntoTerm<Mode, Float>
            for $array
        {
            type Term = Term<$lives, Mode, Float, Dim, $kind>;

            #[inline]
            fn into_term(self) -> Self::Term {
                let $this: Self = self;
                Term::new::<Item>($source)
            }
        }
    )*};
}

terms! {
    [] Array<Item, Dim> => 'static, Owned, |this| this;
    [] ArcArray<Item, Dim> => 'static, Shared, |this| this.into_owned();
    ['data] CowArray<'data, Item, Dim> => 'data, Lazy<'data>, |this| this;
    ['data] ndarray::ArrayView<'data, Item, Dim> => 'data, Lent, |this| this;
    ['data] ndarray::ArrayViewMut<'data, Item, Dim> => 'data, Lent, |this| this.to_owned();
    ['data] &'data ArrayRef<Item, Dim> => 'data, Lent, |this| this.view();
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
    "An operand of arithmetic, as a [`Term`] if it is an array of floats. ndarray itself reads an array of a generic float."
    Rung0 [Value: Single] (Value, ())
    pub fn term(&self, value: Value) -> Value {
        value
    }
    Rung1 [Value: IntoTerm<Mode, Float>, Float] (Value, Float)
    pub fn term(&self, value: Value) -> Value::Term {
        value.into_term()
    }
    Rung2 [Value: Readable] (Value, ())
    pub fn term(&self, array: Value) -> Value {
        Start::<Mode>::of(array.array().as_ptr()).into_iter().for_each(deferred::fill);
        array
    }
    Rung10 [Value] (Value, ())
    pub fn term(&self, value: Value) -> Value {
        value
    }
}
