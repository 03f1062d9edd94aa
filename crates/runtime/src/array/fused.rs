//! `mapv`, `Zip` and their kin with a closure that the macro could also print as one [`Elementwise`] function.
//!
//! Only here is it known whether the operands are arrays of floats. If not, the closure runs as it was written.

use super::bulk::{Elementwise, FEW_ENTRIES, Strided};
use super::entry::renamed;
use super::layout::{Layout, zipped};
use super::numeric::total;
use super::term::{mapped, update};
use crate::bridge::rungs;
use crate::convert::{as_active, same_type};
use crate::{Active, Scalar, Width};
use ndarray::{Array, ArrayBase, ArrayRef, ArrayView, Axis, Data, DataMut, Dimension, Ix0};
use std::borrow::{Borrow, BorrowMut};
use std::marker::PhantomData;

/// What a closure gets or captures.
#[derive(Clone, Copy)]
pub enum Input<'data, Mode> {
    /// The entries of the array that the method is called on, or that it writes to.
    Own,
    /// Those of another array, which must have the same shape.
    Alike(Strided<'data, Mode>),
    /// Those of an array that is broadcast.
    Stretched(Strided<'data, Mode>),
    /// One float.
    Single(Mode),
    /// Anything else.
    Other,
}

impl<'data, Mode: Scalar> Input<'data, Mode> {
    /// A capture.
    #[inline(always)]
    pub fn captured<Value>(value: &Value) -> Self {
        let plain = |value: &Value| -> Option<f64> {
            let wide: Option<&f64> = same_type(value).or_else(|value| same_type::<_, &&f64>(value).copied()).ok();
            wide.copied().or_else(|| same_type::<_, &f32>(value).map(|&narrow| narrow.into()).ok())
        };
        let borrowed = || same_type::<_, &&Active<Mode>>(value).map(|active| active.scalar()).ok();
        as_active(value)
            .or_else(borrowed)
            .or_else(|| plain(value).map(Mode::constant))
            .map_or(Self::Other, Self::Single)
    }

    /// A parameter that the closure does not read.
    #[inline(always)]
    pub fn unused() -> Self {
        Self::Single(Mode::constant(0.0))
    }

    /// The operand of `Zip::and`.
    #[inline(always)]
    pub fn alike<Item, Dim: Dimension>(array: Option<&'data ArrayRef<Item, Dim>>) -> Self {
        array.and_then(Strided::of).map_or(Self::Other, Self::Alike)
    }

    /// The operand of `Zip::and_broadcast`.
    #[inline(always)]
    pub fn stretched<Item, Dim: Dimension>(array: Option<&'data ArrayRef<Item, Dim>>) -> Self {
        array.and_then(Strided::of).map_or(Self::Other, Self::Stretched)
    }
}

/// The entry at an index of each window of some sizes, as a view.
#[inline]
pub fn shifted<'data, Item, Dim: Dimension>(
    array: Option<&'data ArrayRef<Item, Dim>>,
    sizes: &[usize],
    index: &[usize],
) -> Option<ArrayView<'data, Item, Dim>> {
    let mut view: ArrayView<Item, Dim> = array.filter(|array| array.ndim() == sizes.len())?.view();
    for (axis, (&size, &start)) in sizes.iter().zip(index).enumerate() {
        let count: usize = view.len_of(Axis(axis)).checked_sub(size)? + 1;
        view = view.split_at(Axis(axis), start).1.split_at(Axis(axis), count).0;
    }
    Some(view)
}

/// A closure as a function of its parameters and its captures.
pub struct Fused<'data, Mode, Function, const ARITY: usize>([Input<'data, Mode>; ARITY], PhantomData<Function>);

impl<'data, Mode: Scalar, Function: Elementwise<ARITY>, const ARITY: usize> Fused<'data, Mode, Function, ARITY> {
    /// The function with these operands.
    #[inline(always)]
    pub fn new(_: Function, inputs: [Input<'data, Mode>; ARITY]) -> Self {
        Fused(inputs, PhantomData)
    }

    /// The operands, if all are floats that fit the shape, and it pays to run in lanes. `own` stands for [`Input::Own`].
    #[inline(always)]
    pub(super) fn operands<'call>(
        &'call self,
        own: Strided<'call, Mode>,
        shape: &[usize],
    ) -> Option<[Strided<'call, Mode>; ARITY]> {
        (Mode::HAS_BLOCKS && shape.iter().product::<usize>() >= FEW_ENTRIES).then_some(())?;
        let mut operands: [Strided<Mode>; ARITY] = [own; ARITY];
        for (operand, input) in operands.iter_mut().zip(&self.0) {
            *operand = match input {
                Input::Own => own,
                Input::Alike(array) if array.lengths == shape => *array,
                Input::Stretched(array) if array.stretches_to(shape) => *array,
                Input::Single(scalar) => Strided::single(scalar),
                _ => return None,
            };
        }
        Some(operands)
    }

    #[inline(always)]
    fn results<Float: Width, Item, Dim: Dimension>(
        &self,
        array: &ArrayRef<Item, Dim>,
        is_zipped: bool,
    ) -> Option<Array<Active<Mode, Float>, Dim>> {
        let operands: [Strided<Mode>; ARITY] = self.operands(Strided::of(array)?, array.shape())?;
        let layout: Layout<Dim> = if is_zipped { zipped(&operands, array.raw_dim()) } else { Layout::like(array) };
        Some(mapped::<Function, ARITY, Mode, Float, Dim>(operands, layout))
    }

    /// What `map` gives, or `Zip::map_collect` if it `is_zipped`, provided that is an array of active scalars.
    #[inline]
    pub fn map<Output, Item, Dim: Dimension>(
        self,
        array: Option<&ArrayRef<Item, Dim>>,
        is_zipped: bool,
    ) -> Option<Output> {
        if typeid::of::<Output>() == typeid::of::<Array<Active<Mode, f64>, Dim>>() {
            self.results::<f64, Item, Dim>(array?, is_zipped).map(renamed)
        } else if typeid::of::<Output>() == typeid::of::<Array<Active<Mode, f32>, Dim>>() {
            self.results::<f32, Item, Dim>(array?, is_zipped).map(renamed)
        } else {
            None
        }
    }

    /// What `fold` gives if its closure adds this function to the state, provided that is an active scalar.
    #[inline]
    pub fn sum<Start, Output, Item, Dim: Dimension>(
        self,
        array: Option<&ArrayRef<Item, Dim>>,
        start: &Start,
    ) -> Option<Output> {
        let is_wide: bool = typeid::of::<Output>() == typeid::of::<Active<Mode, f64>>();
        (is_wide || typeid::of::<Output>() == typeid::of::<Active<Mode, f32>>()).then_some(())?;
        let sum: Mode =
            as_active::<Mode, Start>(start)? + total(&self.results::<f64, Item, Dim>(array?, true)?).scalar();
        Some(if is_wide {
            renamed(Active::<Mode, f64>::from_scalar(sum))
        } else {
            renamed(Active::<Mode, f32>::from_scalar(sum))
        })
    }

    /// Overwrites the entries with the results, provided that they are active scalars. The first operand is theirs.
    #[inline]
    pub fn update<Item, Dim: Dimension>(self, array: Option<&mut ArrayRef<Item, Dim>>) -> Option<()> {
        let (array, nothing): (&mut ArrayRef<Item, Dim>, Mode) = (array?, Mode::constant(0.0));
        let others: [Strided<Mode>; ARITY] = self.operands(Strided::single(&nothing), array.shape())?;
        let position: usize = if matches!(self.0[0], Input::Own) { 0 } else { ARITY };
        match same_type(array) {
            Ok(wide) => update::<Function, ARITY, Mode, f64, Dim>(wide, position, others),
            Err(array) => update::<Function, ARITY, Mode, f32, Dim>(same_type(array).ok()?, position, others),
        }
        Some(())
    }
}

/// ndarray's methods of these names, given the closure in both forms.
pub trait FusedMaps<Item, Dim: Dimension>: Borrow<ArrayRef<Item, Dim>> {
    /// See [`ArrayRef::mapv`].
    #[inline]
    fn fused_mapv<Mode: Scalar, Output, const ARITY: usize>(
        &self,
        fused: Fused<Mode, impl Elementwise<ARITY>, ARITY>,
        closure: impl FnMut(Item) -> Output,
    ) -> Array<Output, Dim>
    where
        Item: Clone,
    {
        fused.map(Some(self.borrow()), false).unwrap_or_else(|| self.borrow().mapv(closure))
    }

    /// See [`ArrayRef::mapv_inplace`].
    #[inline]
    fn fused_mapv_inplace<Mode: Scalar, const ARITY: usize>(
        &mut self,
        fused: Fused<Mode, impl Elementwise<ARITY>, ARITY>,
        closure: impl FnMut(Item) -> Item,
    ) where
        Self: BorrowMut<ArrayRef<Item, Dim>>,
        Item: Clone,
    {
        fused.update(Some(self.borrow_mut())).unwrap_or_else(|| self.borrow_mut().mapv_inplace(closure));
    }

    /// See [`ArrayBase::mapv_into`].
    #[inline]
    fn fused_mapv_into<Mode: Scalar, const ARITY: usize>(
        mut self,
        fused: Fused<Mode, impl Elementwise<ARITY>, ARITY>,
        closure: impl FnMut(Item) -> Item,
    ) -> Self
    where
        Self: BorrowMut<ArrayRef<Item, Dim>> + Sized,
        Item: Clone,
    {
        self.fused_mapv_inplace(fused, closure);
        self
    }

    /// See [`ArrayRef::map_inplace`].
    #[inline]
    fn fused_map_inplace<Mode: Scalar, const ARITY: usize>(
        &mut self,
        fused: Fused<Mode, impl Elementwise<ARITY>, ARITY>,
        closure: impl FnMut(&mut Item),
    ) where
        Self: BorrowMut<ArrayRef<Item, Dim>>,
    {
        fused.update(Some(self.borrow_mut())).unwrap_or_else(|| self.borrow_mut().map_inplace(closure));
    }

    /// See [`ArrayRef::zip_mut_with`]. The other array takes the place of the second operand.
    #[inline]
    fn fused_zip_mut_with<'data, Mode: Scalar, Other, const ARITY: usize>(
        &mut self,
        mut fused: Fused<'data, Mode, impl Elementwise<ARITY>, ARITY>,
        other: &'data ArrayRef<Other, impl Dimension>,
        closure: impl FnMut(&mut Item, &Other),
    ) where
        Self: BorrowMut<ArrayRef<Item, Dim>>,
    {
        fused.0[1] = Input::stretched(Some(other));
        fused.update(Some(self.borrow_mut())).unwrap_or_else(|| self.borrow_mut().zip_mut_with(other, closure));
    }
}

impl<Item, Storage: Data<Elem = Item>, Dim: Dimension> FusedMaps<Item, Dim> for ArrayBase<Storage, Dim> {}
impl<Item, Dim: Dimension> FusedMaps<Item, Dim> for ArrayRef<Item, Dim> {}

/// An array, behind any number of references.
pub trait Readable {
    /// The type of its entries.
    type Item;
    /// Its dimension.
    type Dim: Dimension;

    /// The array.
    fn array(&self) -> &ArrayRef<Self::Item, Self::Dim>;
}

/// An array that can be written to, behind any number of references.
pub trait Writable: Readable {
    /// The array.
    fn array_mut(&mut self) -> &mut ArrayRef<Self::Item, Self::Dim>;
}

/// Each entry gives a type, its entries and dimension, and how to reach the array.
macro_rules! arrays {
    ($([$($generics:tt)*] $whole:ty => $item:ty, $dim:ty, |$this:ident| $array:expr;)*) => {$(
        impl<$($generics)*> Readable for $whole {
            type Item = $item;
            type Dim = $dim;

            #[inline(always)]
            fn array(&self) -> &ArrayRef<$item, $dim> {
                let $this: &Self = self;
                $array
            }
        }
    )*};
    ($([$($generics:tt)*] $whole:ty => |$this:ident| $array:expr;)*) => {$(
        impl<$($generics)*> Writable for $whole {
            #[inline(always)]
            fn array_mut(&mut self) -> &mut ArrayRef<Self::Item, Self::Dim> {
                let $this: &mut Self = self;
                $array
            }
        }
    )*};
}

arrays! {
    [Storage: Data, Dim: Dimension] ArrayBase<Storage, Dim> => Storage::Elem, Dim, |this| this;
    [Item, Dim: Dimension] ArrayRef<Item, Dim> => Item, Dim, |this| this;
    [Target: Readable + ?Sized] &Target => Target::Item, Target::Dim, |this| Target::array(this);
    [Target: Readable + ?Sized] &mut Target => Target::Item, Target::Dim, |this| Target::array(this);
}

arrays! {
    [Storage: DataMut, Dim: Dimension] ArrayBase<Storage, Dim> => |this| this;
    [Item, Dim: Dimension] ArrayRef<Item, Dim> => |this| this;
    [Target: Writable + ?Sized] &mut Target => |this| Target::array_mut(this);
}

rungs! {
    "The value as an array, if it is one."
    Rung0 [Value: Readable + ?Sized] (Value, ())
    pub fn array<'data>(&self, value: &'data Value) -> Option<&'data ArrayRef<Value::Item, Value::Dim>> {
        Some(value.array())
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn array(&self, _: &Value) -> Option<&'static ArrayRef<(), Ix0>> {
        None
    }
}

rungs! {
    "The value as an array to write to, if it is one."
    Rung0 [Value: Writable] (Value, ())
    pub fn array_mut<'data>(&self, value: &'data mut Value) -> Option<&'data mut ArrayRef<Value::Item, Value::Dim>> {
        Some(value.array_mut())
    }
    Rung10 [Value] (Value, ())
    pub fn array_mut(&self, _: &mut Value) -> Option<&'static mut ArrayRef<(), Ix0>> {
        None
    }
}
