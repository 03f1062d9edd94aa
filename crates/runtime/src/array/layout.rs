//! Gives each result the memory order that ndarray would, since `as_slice` and reshaping can tell the difference.

use ndarray::{Array, ArrayRef, Dimension, ShapeBuilder, ShapeError, StrideShape};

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

/// How much an operand favours a row-major result. `Zip` makes a column-major one if the sum is negative.
#[inline]
pub(super) fn tendency<Item, Dim: Dimension>(array: &ArrayRef<Item, Dim>) -> i32 {
    let runs_along = |axis: usize| array.strides()[axis] == 1 && array.shape()[axis] > 1;
    match array.ndim() {
        0 | 1 => 0,
        _ if array.is_standard_layout() => {
            2 * i32::from(array.shape().iter().filter(|&&length| length > 1).count() > 1)
        }
        _ if array.t().is_standard_layout() => -2,
        _ if runs_along(0) => -1,
        count => runs_along(count - 1).into(),
    }
}
