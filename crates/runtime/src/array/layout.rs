//! Gives each result the memory order that ndarray would, since `as_slice` and reshaping can tell the difference.

use super::bulk::Strided;
use crate::Scalar;
use ndarray::{Array, ArrayRef, Dimension, ShapeBuilder, ShapeError, StrideShape};
use std::mem::MaybeUninit;

/// The shape and the memory order of a result.
pub(super) struct Layout<Dim> {
    pub(super) shape: Dim,
    /// `None` for rows one after the other.
    strides: Option<Dim>,
}

impl<Dim: Dimension> Layout<Dim> {
    /// The layout in which the last axis runs fastest, or else the first.
    #[inline]
    pub(super) fn new(shape: Dim, is_column_major: bool) -> Self {
        let strides: Option<Dim> = is_column_major.then(|| {
            let (mut strides, mut stride): (Dim, usize) = (shape.clone(), 1);
            for length in strides.as_array_view_mut() {
                (*length, stride) = (stride, stride * *length);
            }
            strides
        });
        Layout { strides: strides.filter(|_| shape.size() > 0), shape }
    }

    /// The layout of `array.map(..)`.
    #[inline]
    pub(super) fn like<Item>(array: &ArrayRef<Item, Dim>) -> Self {
        let is_kept: bool = !array.is_standard_layout() && array.as_slice_memory_order().is_some();
        let strides: Option<Dim> = is_kept.then(|| {
            let mut strides: Dim = array.raw_dim();
            // ndarray reads these numbers as signed.
            (0..array.ndim()).for_each(|axis| strides[axis] = array.strides()[axis].cast_unsigned());
            strides
        });
        Layout { shape: array.raw_dim(), strides }
    }

    /// The shape with its strides.
    #[inline]
    pub(super) fn strided(&self) -> StrideShape<Dim> {
        self.strides.clone().map_or_else(|| self.shape.clone().into(), |strides| self.shape.clone().strides(strides))
    }

    /// Puts items that come row after row into memory order.
    #[inline]
    pub(super) fn ordered<Item>(&self, items: Vec<Item>) -> Vec<Item> {
        if self.strides.is_none() { items } else { self.reordered(items) }
    }

    #[inline(never)]
    fn reordered<Item>(&self, items: Vec<Item>) -> Vec<Item> {
        let mut places: Array<Option<Item>, Dim> = self.holding(items.iter().map(|_| None).collect());
        places.iter_mut().zip(items).for_each(|(place, item)| *place = Some(item));
        places.into_raw_vec_and_offset().0.into_iter().flatten().collect()
    }

    /// The array of items that come row after row.
    #[inline]
    pub(super) fn filled<Item>(&self, items: Vec<Item>) -> Array<Item, Dim> {
        self.holding(self.ordered(items))
    }

    /// An array whose entries are yet to be set.
    #[inline(always)]
    pub(super) fn uninitialized<Item>(self) -> Array<MaybeUninit<Item>, Dim> {
        let count: usize = self.shape.size_checked().expect("ndarray: the shape has too many entries");
        // SAFETY: the strides reach each of that many places once.
        unsafe { Array::from_shape_vec_unchecked(self.strided(), Box::new_uninit_slice(count).into_vec()) }
    }

    #[inline]
    fn holding<Item>(&self, items: Vec<Item>) -> Array<Item, Dim> {
        let array: Result<Array<Item, Dim>, ShapeError> = match self.strides {
            None if Dim::NDIM == Some(1) && items.len() == self.shape.size() => {
                Array::from_vec(items).into_dimensionality()
            }
            _ => Array::from_shape_vec(self.strided(), items),
        };
        array.expect("there is one item for each index")
    }
}

/// The layout that `Zip` gives the results for some operands that stretch to a shape.
#[inline(always)]
pub(super) fn zipped<Mode: Scalar, Dim: Dimension>(operands: &[Strided<'_, Mode>], shape: Dim) -> Layout<Dim> {
    // Only an operand whose first axis runs fastest favours columns.
    let runs_down = |operand: &Strided<Mode>| shape.ndim() > 1 && (1..shape.ndim()).any(|axis| operand.step(axis) == 1);
    let is_column_major: bool = operands.iter().any(runs_down)
        && operands.iter().map(|operand| tendency(operand, shape.slice())).sum::<i32>() < 0;
    Layout::new(shape, is_column_major)
}

/// How much an operand favours a row-major result.
fn tendency<Mode: Scalar>(operand: &Strided<'_, Mode>, shape: &[usize]) -> i32 {
    if operand.lengths.is_empty() {
        return 0;
    }
    let axes = || shape.iter().rev().enumerate().filter(|(_, length)| **length > 1);
    let next =
        |step: isize, (axis, &length): (usize, &usize)| (operand.step(axis) == step).then(|| step * length as isize);
    match () {
        _ if axes().try_fold(1, next).is_some() => 2 * i32::from(axes().count() > 1),
        _ if axes().rev().try_fold(1, next).is_some() => -2,
        _ if operand.step(shape.len() - 1) == 1 => -1,
        _ => (operand.step(0) == 1).into(),
    }
}
