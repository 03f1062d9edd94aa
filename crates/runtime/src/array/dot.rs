//! `dot` between plain and active arrays, in any mixture.

use super::bulk::{Plane, Strided, inner_product};
use super::deferred::fill_all;
use super::layout::Layout;
use super::term::activated;
use crate::bridge::rungs;
use crate::convert::Convert;
use crate::{Active, Element, Scalar, Width};
use ndarray::linalg::Dot;
use ndarray::{Array, Array1, Array2, ArrayBase, ArrayD, ArrayRef, Data, Dimension, Ix1, Ix2, IxDyn};
use std::marker::PhantomData;
use std::ops::Deref;

/// The argument of a method named `dot`. If that is the user's own, it dereferences to the array's twin.
#[repr(transparent)]
pub struct Factor<Mode, Float, Whole: ?Sized>(PhantomData<(Mode, Float)>, Whole);

impl<Mode: Scalar, Float, Whole: ?Sized, Twin: ?Sized> Deref for Factor<Mode, Float, Whole>
where
    Whole: Twinned<Mode, Twin = Twin>,
{
    type Target = Twin;

    #[inline]
    fn deref(&self) -> &Twin {
        fill_all::<Mode>();
        self.1.twin()
    }
}

/// An array whose twin can stand behind a reference.
pub trait Twinned<Mode> {
    /// The array with every float active.
    type Twin: ?Sized;

    /// The array itself, or a copy that lasts as long as the derivative.
    fn twin(&self) -> &Self::Twin;
}

impl<Mode: Scalar, Storage: Data, Dim> Twinned<Mode> for ArrayBase<Storage, Dim>
where
    Self: Convert<Mode>,
{
    type Twin = <Self as Convert<Mode>>::Twin;

    fn twin(&self) -> &Self::Twin {
        Convert::<Mode>::to_twin(&self)
    }
}

impl<Mode: Scalar, Item: Convert<Mode>, Dim: Dimension> Twinned<Mode> for ArrayRef<Item, Dim> {
    type Twin = ArrayRef<Item::Twin, Dim>;

    fn twin(&self) -> &Self::Twin {
        Convert::<Mode>::to_twin(&self)
    }
}

/// The receiver of a method named `dot`, which no conversion recognizes.
#[repr(transparent)]
pub struct InPlace<Whole: ?Sized>(Whole);

impl<Whole: ?Sized> Deref for InPlace<Whole> {
    type Target = Whole;

    #[inline(always)]
    fn deref(&self) -> &Whole {
        &self.0
    }
}

/// An array of floats.
pub trait Borrowed<Mode, Float> {
    /// Its dimension.
    type Dim: Dimension;

    /// Its entries.
    fn entries(&self) -> Strided<'_, Mode>;
}

impl<Mode: Scalar, Float: Width, Storage: Data<Elem: Element<Mode, Float>>, Dim: Dimension> Borrowed<Mode, Float>
    for ArrayBase<Storage, Dim>
{
    type Dim = Dim;

    #[inline]
    fn entries(&self) -> Strided<'_, Mode> {
        Strided::of_factor(self).expect("the entries are floats")
    }
}

impl<Mode: Scalar, Float: Width, Item: Element<Mode, Float>, Dim: Dimension> Borrowed<Mode, Float>
    for ArrayRef<Item, Dim>
{
    type Dim = Dim;

    #[inline]
    fn entries(&self) -> Strided<'_, Mode> {
        Strided::of_factor(self).expect("the entries are floats")
    }
}

/// A vector or a matrix, behind any number of references.
pub trait Receiver {}

impl<Storage: Data, Dim: Multiplies<Ix1>> Receiver for ArrayBase<Storage, Dim> {}
impl<Item, Dim: Multiplies<Ix1>> Receiver for ArrayRef<Item, Dim> {}
impl<Target: Receiver + ?Sized> Receiver for &Target {}
impl<Target: Receiver + ?Sized> Receiver for &mut Target {}

rungs! {
    "The argument of `dot`, as a [`Factor`] if it is an array of floats. Any other `dot` may read entries."
    Rung0 [Value: super::term::Single] (Value, ())
    pub fn factor(&self, value: Value) -> Value {
        fill_all::<Mode>();
        value
    }
    Rung1 [Whole: Borrowed<Mode, Float> + ?Sized, Float] (&Whole, Float)
    pub fn factor<'data>(&self, array: &'data Whole) -> &'data Factor<Mode, Float, Whole> {
        // SAFETY: `Factor` is transparent around the array.
        unsafe { &*(std::ptr::from_ref(array) as *const Factor<Mode, Float, Whole>) }
    }
    Rung10 [Value] (Value, ())
    pub fn factor(&self, value: Value) -> Value {
        fill_all::<Mode>();
        value
    }
}

rungs! {
    "The receiver of `dot`, which is not to be converted if it is an array."
    Rung0 [Whole: Receiver + ?Sized] (Whole, ())
    pub fn in_place<'place>(&self, array: &'place Whole) -> &'place InPlace<Whole> {
        // SAFETY: `InPlace` is transparent around the array.
        unsafe { &*(std::ptr::from_ref(array) as *const InPlace<Whole>) }
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn in_place<'place>(&self, value: &'place Value) -> &'place Value {
        value
    }
}

/// The dimensions of two arrays that have a product.
pub trait Multiplies<Right>: Sized {
    /// The product, around its entries' type.
    type Output<Entry>;

    /// The product.
    fn product<Mode: Scalar, Float: Width>(
        left: Strided<'_, Mode>,
        right: Strided<'_, Mode>,
    ) -> Self::Output<Active<Mode, Float>>;
}

#[inline]
#[track_caller]
fn multiplied<Mode: Scalar, Float: Width>(left: Plane<Mode>, right: Plane<Mode>) -> Vec<Active<Mode, Float>> {
    let ([rows, inner], [other, columns]): ([usize; 2], [usize; 2]) = (left.shape, right.shape);
    assert!(
        inner == other && rows.checked_mul(columns).is_some(),
        "ndarray: inputs {rows} × {inner} and {other} × {columns} are not compatible for matrix multiplication"
    );
    activated(Mode::multiply::<Float>(left, right))
}

impl Multiplies<Ix1> for Ix1 {
    type Output<Entry> = Entry;

    #[inline]
    #[track_caller]
    fn product<Mode: Scalar, Float: Width>(left: Strided<'_, Mode>, right: Strided<'_, Mode>) -> Active<Mode, Float> {
        assert_eq!(left.lengths[0], right.lengths[0], "ndarray: vectors of different lengths have no dot product");
        Active::from_scalar(inner_product(left.plane(), right.plane()))
    }
}

impl Multiplies<Ix1> for Ix2 {
    type Output<Entry> = Array1<Entry>;

    #[inline]
    #[track_caller]
    fn product<Mode: Scalar, Float: Width>(
        left: Strided<'_, Mode>,
        right: Strided<'_, Mode>,
    ) -> Array1<Active<Mode, Float>> {
        multiplied(left.plane(), right.plane().transposed()).into()
    }
}

impl Multiplies<Ix2> for Ix1 {
    type Output<Entry> = Array1<Entry>;

    #[inline]
    #[track_caller]
    fn product<Mode: Scalar, Float: Width>(
        left: Strided<'_, Mode>,
        right: Strided<'_, Mode>,
    ) -> Array1<Active<Mode, Float>> {
        multiplied(right.plane().transposed(), left.plane().transposed()).into()
    }
}

impl Multiplies<Ix2> for Ix2 {
    type Output<Entry> = Array2<Entry>;

    #[inline]
    #[track_caller]
    fn product<Mode: Scalar, Float: Width>(
        left: Strided<'_, Mode>,
        right: Strided<'_, Mode>,
    ) -> Array2<Active<Mode, Float>> {
        let shape: Ix2 = Ix2(left.lengths[0], right.lengths[1]);
        let is_column_major: bool = [left, right].iter().all(|factor| factor.strides[0] == 1);
        Layout::new(shape, is_column_major).filled(multiplied(left.plane(), right.plane()))
    }
}

impl Multiplies<IxDyn> for IxDyn {
    type Output<Entry> = ArrayD<Entry>;

    #[track_caller]
    fn product<Mode: Scalar, Float: Width>(
        left: Strided<'_, Mode>,
        right: Strided<'_, Mode>,
    ) -> ArrayD<Active<Mode, Float>> {
        match (left.lengths.len(), right.lengths.len()) {
            (1, 1) => Array::from_elem(vec![], <Ix1 as Multiplies<Ix1>>::product(left, right)),
            (1, 2) => <Ix1 as Multiplies<Ix2>>::product(left, right).into_dyn(),
            (2, 1) => <Ix2 as Multiplies<Ix1>>::product(left, right).into_dyn(),
            (2, 2) => <Ix2 as Multiplies<Ix2>>::product(left, right).into_dyn(),
            _ => panic!("Dot product for ArrayD is only supported for 1D and 2D arrays"),
        }
    }
}

/// Each entry gives a receiver and its dimension.
macro_rules! receivers {
    ($([$($generics:tt)*] $array:ty, $dim:ty;)*) => {$(
        impl<Mode: Scalar, Float: Width, Whole, $($generics)*> Dot<Factor<Mode, Float, Whole>> for $array
        where
            $dim: Multiplies<Whole::Dim>,
            Whole: Borrowed<Mode, Float> + ?Sized,
        {
            type Output = <$dim as Multiplies<Whole::Dim>>::Output<Active<Mode, Float>>;

            #[inline]
            #[track_caller]
            fn dot(&self, right: &Factor<Mode, Float, Whole>) -> Self::Output {
                <$dim as Multiplies<Whole::Dim>>::product(Borrowed::<Mode, Float>::entries(self), right.1.entries())
            }
        }
    )*};
}

// Plain code on `IxDyn` infers its argument from there being one implementation, so its floats must not get a second.
receivers! {
    [Item: Element<Mode, Float>] ArrayRef<Item, Ix1>, Ix1;
    [Item: Element<Mode, Float>] ArrayRef<Item, Ix2>, Ix2;
    [Storage: Data<Elem: Element<Mode, Float>>] ArrayBase<Storage, Ix1>, Ix1;
    [Storage: Data<Elem: Element<Mode, Float>>] ArrayBase<Storage, Ix2>, Ix2;
    [] ArrayRef<Active<Mode, Float>, IxDyn>, IxDyn;
}
