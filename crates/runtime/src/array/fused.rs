//! `mapv` and its kin with a closure that the macro could also print as one [`Elementwise`] function.

use super::bulk::{Elementwise, Entries, SMALL, View};
use super::entry::{renamed, scalars};
use super::term::mapped;
use crate::convert::{as_active, same_type};
use crate::{Active, Scalar};
use ndarray::{Array, ArrayBase, ArrayRef, Data, Dimension};
use std::borrow::{Borrow, BorrowMut};
use std::marker::PhantomData;

/// The float that a closure captures, if it is one.
#[inline(always)]
pub fn captured<Mode: Scalar, Value>(value: &Value) -> Option<Mode> {
    let plain = |value: &Value| -> Option<f64> {
        let wide: Option<&f64> = same_type(value).or_else(|value| same_type::<_, &&f64>(value).copied()).ok();
        wide.copied().or_else(|| same_type::<_, &f32>(value).map(|&narrow| narrow.into()).ok())
    };
    let borrowed = || same_type::<_, &&Active<Mode>>(value).map(|active| active.scalar()).ok();
    as_active(value).or_else(borrowed).or_else(|| plain(value).map(Mode::constant))
}

/// A closure as a function of an entry and of its captures, which are `ARITY - 1`.
pub struct Fused<Mode, Function, const ARITY: usize>(Option<[Mode; ARITY]>, PhantomData<Function>);

impl<Mode: Scalar, Function: Elementwise<ARITY>, const ARITY: usize> Fused<Mode, Function, ARITY> {
    /// The function with these captures.
    #[inline(always)]
    pub fn new(_: Function, captures: &[Option<Mode>]) -> Self {
        let operand = |index: usize| captures.get(index).copied().flatten().unwrap_or(Mode::constant(0.0));
        Fused(captures.iter().all(Option::is_some).then(|| std::array::from_fn(operand)), PhantomData)
    }

    /// The results, if the entries and results are floats and it pays to run in lanes.
    #[inline]
    fn map<Item, Output, Dim: Dimension>(self, array: &ArrayRef<Item, Dim>) -> Option<Array<Output, Dim>> {
        if const { !Mode::HAS_BLOCKS } || array.len() < SMALL {
            return None;
        }
        let entries: View<Mode, Dim> = if let Ok(plain) = same_type::<_, &ArrayRef<f64, Dim>>(array) {
            Entries::Plain(plain.view())
        } else if let Ok(wide) = same_type::<_, &ArrayRef<Active<Mode, f64>, Dim>>(array) {
            Entries::Varied(scalars(wide))
        } else {
            Entries::Varied(scalars(same_type::<_, &ArrayRef<Active<Mode, f32>, Dim>>(array).ok()?))
        };
        let captures: [Mode; ARITY] = self.0?;
        if typeid::of::<Output>() == typeid::of::<Active<Mode, f64>>() {
            Some(renamed(mapped::<Function, ARITY, Mode, f64, Dim>(&entries, &captures)))
        } else if typeid::of::<Output>() == typeid::of::<Active<Mode, f32>>() {
            Some(renamed(mapped::<Function, ARITY, Mode, f32, Dim>(&entries, &captures)))
        } else {
            None
        }
    }
}

/// ndarray's methods of these names, given the closure in both forms.
pub trait FusedMaps<Item: Clone, Dim: Dimension>: Borrow<ArrayRef<Item, Dim>> {
    /// See [`ArrayRef::mapv`].
    #[inline]
    fn fused_mapv<Mode: Scalar, Output, const ARITY: usize>(
        &self,
        fused: Fused<Mode, impl Elementwise<ARITY>, ARITY>,
        closure: impl FnMut(Item) -> Output,
    ) -> Array<Output, Dim> {
        fused.map(self.borrow()).unwrap_or_else(|| self.borrow().mapv(closure))
    }

    /// See [`ArrayRef::mapv_inplace`].
    #[inline]
    fn fused_mapv_inplace<Mode: Scalar, const ARITY: usize>(
        &mut self,
        fused: Fused<Mode, impl Elementwise<ARITY>, ARITY>,
        closure: impl FnMut(Item) -> Item,
    ) where
        Self: BorrowMut<ArrayRef<Item, Dim>>,
    {
        match fused.map::<Item, Item, Dim>((*self).borrow()) {
            Some(results) => self.borrow_mut().assign(&results),
            None => self.borrow_mut().mapv_inplace(closure),
        }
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
    {
        self.fused_mapv_inplace(fused, closure);
        self
    }
}

impl<Item: Clone, Storage: Data<Elem = Item>, Dim: Dimension> FusedMaps<Item, Dim> for ArrayBase<Storage, Dim> {}
impl<Item: Clone, Dim: Dimension> FusedMaps<Item, Dim> for ArrayRef<Item, Dim> {}
