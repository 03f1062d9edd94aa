//! Views of plain floats or of scalars, and their flattening to two axes.

use crate::Scalar;
use ndarray::{ArrayRef, ArrayView, ArrayView2, Axis, CowArray, Dimension, Ix1, Ix2, ShapeBuilder};

/// An array of plain floats, or one of scalars that may have derivatives.
#[derive(Clone, Copy)]
pub enum Entries<Plain, Varied> {
    /// Constants, where they lie.
    Plain(Plain),
    /// Scalars of the mode.
    Varied(Varied),
}

/// A view of either kind of entry.
pub type View<'data, Mode, Dim> = Entries<ArrayView<'data, f64, Dim>, ArrayView<'data, Mode, Dim>>;

/// A view with two axes.
pub type Plane<'data, Mode> = View<'data, Mode, Ix2>;

/// Evaluates one expression on either kind of array. After `map`, the result is of the same kind.
macro_rules! each {
    (map $entries:expr, $array:ident => $value:expr) => {
        match $entries {
            $crate::array::bulk::Entries::Plain($array) => $crate::array::bulk::Entries::Plain($value),
            $crate::array::bulk::Entries::Varied($array) => $crate::array::bulk::Entries::Varied($value),
        }
    };
    ($entries:expr, $array:ident => $value:expr) => {
        match $entries {
            $crate::array::bulk::Entries::Plain($array) => $value,
            $crate::array::bulk::Entries::Varied($array) => $value,
        }
    };
}
pub(crate) use each;

impl<Mode, Dim: Dimension> View<'_, Mode, Dim> {
    #[inline]
    pub(crate) fn lengths(&self) -> &[usize] {
        each!(self, array => array.shape())
    }
}

impl<'data, Mode> View<'data, Mode, Ix1> {
    /// The vector as a matrix whose `axis` has length 1.
    #[inline]
    pub(crate) fn lying(self, axis: usize) -> Plane<'data, Mode> {
        each!(map self, array => array.insert_axis(Axis(axis)))
    }
}

impl<'data, Mode: Scalar> Plane<'data, Mode> {
    /// One scalar at every index.
    #[inline]
    pub(crate) fn repeating(scalar: &'data Mode, [rows, columns]: [usize; 2]) -> Self {
        // SAFETY: every index reaches the one scalar, which a shared view may alias, and the shape is another array's.
        Entries::Varied(unsafe { ArrayView2::from_shape_ptr((rows, columns).strides((0, 0)), scalar) })
    }

    #[inline]
    pub(crate) fn shape(&self) -> [usize; 2] {
        each!(self, array => array.dim().into())
    }

    #[inline]
    pub(crate) fn transposed(self) -> Self {
        each!(map self, array => array.reversed_axes())
    }

    /// Whether neighbours in memory are in one column.
    #[inline]
    pub(super) fn runs_down(&self) -> bool {
        let [rows, columns]: [usize; 2] = self.shape();
        let [down, across]: [isize; 2] = each!(self, array => [array.strides()[0], array.strides()[1]]);
        rows > 1 && (columns == 1 || (down != 0 && down.abs() < across.abs()))
    }

    #[inline(always)]
    pub(super) fn at(&self, index: [usize; 2]) -> Mode {
        match self {
            Entries::Plain(array) => Mode::constant(array[index]),
            Entries::Varied(array) => array[index],
        }
    }
}

impl<Mode> Entries<CowArray<'_, f64, Ix2>, CowArray<'_, Mode, Ix2>> {
    #[inline]
    pub(crate) fn plane(&self) -> Plane<'_, Mode> {
        each!(map self, array => array.view())
    }
}

/// The array with all its axes but the last merged, which takes a copy only if the strides of three or more forbid it.
#[inline]
pub(crate) fn flat<Item: Clone, Dim: Dimension>(array: &ArrayRef<Item, Dim>) -> CowArray<'_, Item, Ix2> {
    match (Dim::NDIM, array.shape()) {
        (Some(1), _) => array.view().into_dimensionality::<Ix1>().map(|row| row.insert_axis(Axis(0)).into()),
        (Some(2), _) => array.view().into_dimensionality::<Ix2>().map(CowArray::from),
        (_, []) => array.to_shape((1, 1)),
        (_, [before @ .., last]) => array.to_shape((before.iter().product(), *last)),
    }
    .expect("the number of entries is the same")
}

/// [`flat`] for either kind of entry.
#[inline]
pub(crate) fn flattened<'view, Mode: Clone, Dim: Dimension>(
    view: &'view View<'_, Mode, Dim>,
) -> Entries<CowArray<'view, f64, Ix2>, CowArray<'view, Mode, Ix2>> {
    each!(map view, array => flat(array))
}
