//! Borrowed entries of any kind, plain or not: with any number of axes, or with two.

use crate::array::deferred;
use crate::convert::same_type;
use crate::{Active, Scalar};
use ndarray::{ArrayRef, ArrayView2, Axis, CowArray, Dimension, Ix1, Ix2, ShapeBuilder};
use std::marker::PhantomData;
use std::ops::Range;

/// The address of an entry, which tells its kind.
#[derive(Clone, Copy)]
pub enum Start<Mode> {
    /// A constant `f64`.
    Wide(*const f64),
    /// A constant `f32`.
    Narrow(*const f32),
    /// A scalar of the mode.
    Varied(*const Mode),
}

impl<Mode: Scalar> Start<Mode> {
    /// The address of an item, if that is a float.
    #[inline(always)]
    pub(crate) fn of<Item>(item: *const Item) -> Option<Self> {
        let wide = same_type::<_, *const Active<Mode, f64>>(item).map(<*const _>::cast);
        // `Active` is transparent around its mode.
        let varied = wide.or_else(|item| same_type::<_, *const Active<Mode, f32>>(item).map(<*const _>::cast));
        let plain = |item| same_type(item).map(Start::Wide).or_else(|item| same_type(item).map(Start::Narrow));
        varied.map(Start::Varied).or_else(plain).ok()
    }

    /// The same constant in another mode, unless the entry is a scalar.
    #[inline(always)]
    pub(crate) fn as_constants<Other>(self) -> Option<Start<Other>> {
        match self {
            Start::Wide(start) => Some(Start::Wide(start)),
            Start::Narrow(start) => Some(Start::Narrow(start)),
            Start::Varied(_) => None,
        }
    }

    pub(crate) fn address(self) -> usize {
        match self {
            Start::Wide(start) => start.addr(),
            Start::Narrow(start) => start.addr(),
            Start::Varied(start) => start.addr(),
        }
    }

    /// The address of a target's scalar.
    #[inline(always)]
    pub(super) fn place(self) -> *mut Mode {
        let Start::Varied(start) = self else { unreachable!("a target holds scalars") };
        start.cast_mut()
    }

    #[inline(always)]
    pub(crate) fn offset(self, count: isize) -> Self {
        match self {
            Start::Wide(start) => Start::Wide(start.wrapping_offset(count)),
            Start::Narrow(start) => Start::Narrow(start.wrapping_offset(count)),
            Start::Varied(start) => Start::Varied(start.wrapping_offset(count)),
        }
    }
}

/// An array's entries, whatever its type. Its axes count from the last, as they do in broadcasting.
#[derive(Clone, Copy)]
pub struct Strided<'data, Mode> {
    pub(crate) start: Start<Mode>,
    pub(crate) lengths: &'data [usize],
    pub(crate) strides: &'data [isize],
}

impl<'data, Mode: Scalar> Strided<'data, Mode> {
    /// The entries, if they are floats.
    #[inline(always)]
    pub(crate) fn of<Item, Dim: Dimension>(array: &'data ArrayRef<Item, Dim>) -> Option<Self> {
        Self::of_factor(array).map(|entries| Strided { start: deferred::readable(entries.start), ..entries })
    }

    /// [`of`](Self::of) for [`Bulk::multiply`](super::Bulk::multiply), which also takes entries that are not set yet.
    #[inline(always)]
    pub(crate) fn of_factor<Item, Dim: Dimension>(array: &'data ArrayRef<Item, Dim>) -> Option<Self> {
        Some(Strided { start: Start::of(array.as_ptr())?, lengths: array.shape(), strides: array.strides() })
    }

    /// One scalar, which stretches to any shape.
    #[inline(always)]
    pub(crate) fn single(scalar: &'data Mode) -> Self {
        Strided { start: Start::Varied(scalar), lengths: &[], strides: &[] }
    }

    /// The length of an axis, which is 1 if there is no such axis.
    #[inline(always)]
    pub(crate) fn length(&self, from_last: usize) -> usize {
        self.lengths.len().checked_sub(from_last + 1).map_or(1, |axis| self.lengths[axis])
    }

    /// The stride of an axis, which is 0 if the axis can stretch.
    #[inline(always)]
    pub(crate) fn step(&self, from_last: usize) -> isize {
        if self.length(from_last) == 1 { 0 } else { self.strides[self.lengths.len() - 1 - from_last] }
    }

    /// Whether it can be broadcast to a shape.
    #[inline(always)]
    pub(crate) fn stretches_to(&self, shape: &[usize]) -> bool {
        let mut pairs = self.lengths.iter().rev().zip(shape.iter().rev());
        self.lengths.len() <= shape.len() && pairs.all(|(&own, &wanted)| own == wanted || own == 1)
    }

    /// The stride of several axes of `shape` taken as one, if they step evenly.
    pub(super) fn merged_step(&self, axes: Range<usize>, shape: &Self) -> Option<isize> {
        let mut axes = axes.filter(|&axis| shape.length(axis) != 1);
        let Some(first) = axes.next() else { return Some(0) };
        let next = |step: isize, axis: usize| (self.step(axis) == step).then(|| step * shape.length(axis) as isize);
        axes.try_fold(self.step(first) * shape.length(first) as isize, next).map(|_| self.step(first))
    }

    /// The entries when it is stretched to the shape of another array, row after row.
    ///
    /// # Safety
    /// It [stretches to](Self::stretches_to) that shape.
    pub(super) unsafe fn stretched_copy(&self, shape: &Self) -> Vec<Mode> {
        let (outer, inner): (&[usize], [usize; 2]) = (&shape.lengths[..shape.lengths.len() - 2], shape.plane().shape);
        let mut copy: Vec<Mode> = vec![Mode::constant(0.0); shape.lengths.iter().product()];
        for (mut number, places) in copy.chunks_mut((inner[0] * inner[1]).max(1)).enumerate() {
            let mut start: Start<Mode> = self.start;
            for (axis, &length) in outer.iter().rev().enumerate() {
                start = start.offset((number % length) as isize * self.step(axis + 2));
                number /= length;
            }
            // SAFETY: the index is within the shape, and an axis that stretches has no step.
            unsafe { Plane::new(start, inner, self.plane().steps) }.copy_into(places, |entry| entry);
        }
        copy
    }

    /// The plane of the last two axes. A vector is a row.
    #[inline(always)]
    pub(crate) fn plane(&self) -> Plane<'data, Mode> {
        // SAFETY: the shape and the steps are the array's own.
        unsafe { Plane::new(self.start, [self.length(1), self.length(0)], [self.step(1), self.step(0)]) }
    }
}

/// Entries along two axes.
#[derive(Clone, Copy)]
pub struct Plane<'data, Mode> {
    pub(super) start: Start<Mode>,
    pub(crate) shape: [usize; 2],
    pub(super) steps: [isize; 2],
    data: PhantomData<&'data Mode>,
}

/// A [`Plane`] as ndarray has it.
pub(super) enum View<'data, Mode> {
    Wide(ArrayView2<'data, f64>),
    Narrow(ArrayView2<'data, f32>),
    Varied(ArrayView2<'data, Mode>),
}

impl<'data, Mode: Scalar> Plane<'data, Mode> {
    /// # Safety
    /// Each index within the shape must reach an entry that can be read for as long as the plane is used.
    #[inline(always)]
    pub(crate) unsafe fn new(start: Start<Mode>, shape: [usize; 2], steps: [isize; 2]) -> Self {
        Plane { start, shape, steps, data: PhantomData }
    }

    /// The first entries of a slice, row after row.
    #[inline(always)]
    pub(super) fn of_rows<Item>(
        entries: &'data [Item],
        shape: [usize; 2],
        kind: fn(*const Item) -> Start<Mode>,
    ) -> Self {
        // SAFETY: the slice has that many.
        unsafe { Plane::new(kind(entries[..shape[0] * shape[1]].as_ptr()), shape, [shape[1] as isize, 1]) }
    }

    #[inline(always)]
    pub(crate) fn transposed(self) -> Self {
        Plane { shape: [self.shape[1], self.shape[0]], steps: [self.steps[1], self.steps[0]], ..self }
    }

    #[inline(always)]
    pub(super) fn columns(self, range: Range<usize>) -> Self {
        assert!(range.end <= self.shape[1]);
        Plane { start: self.address([0, range.start]), shape: [self.shape[0], range.len()], ..self }
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.shape[0] * self.shape[1]
    }

    /// Whether neighbours in memory are in one column.
    #[inline(always)]
    pub(super) fn runs_down(&self) -> bool {
        let ([rows, columns], [down, across]): ([usize; 2], [isize; 2]) = (self.shape, self.steps);
        rows > 1 && (columns == 1 || (down != 0 && down.abs() < across.abs()))
    }

    /// Whether it has one entry at every index.
    #[inline(always)]
    pub(super) fn is_repeated(&self) -> bool {
        self.steps[0] == 0 && self.steps[1] == 0
    }

    /// Whether the entries lie side by side, row after row.
    #[inline(always)]
    pub(super) fn is_run(&self) -> bool {
        self.steps[1] == 1 && (self.shape[0] == 1 || self.steps[0] == self.shape[1] as isize)
    }

    /// The address of an entry.
    #[inline(always)]
    pub(super) fn address(&self, [row, column]: [usize; 2]) -> Start<Mode> {
        self.start.offset(row as isize * self.steps[0] + column as isize * self.steps[1])
    }

    #[inline(always)]
    pub(super) fn at(&self, index: [usize; 2]) -> Mode {
        assert!(index[0] < self.shape[0] && index[1] < self.shape[1]);
        // SAFETY: the index is within the shape.
        match self.address(index) {
            Start::Wide(entry) => Mode::constant(unsafe { *entry }),
            Start::Narrow(entry) => Mode::constant(unsafe { *entry }.into()),
            Start::Varied(entry) => unsafe { *entry },
        }
    }

    /// Sets each place, row after row, to what `convert` makes of the entry.
    #[inline(always)]
    pub(super) fn copy_into<Item: Copy>(&self, places: &mut [Item], convert: impl Fn(Mode) -> Item) {
        let flat: Self = Plane { shape: [1, self.count()], ..*self };
        let Plane { start, shape, steps, .. } = if self.is_run() { flat } else { *self };
        // SAFETY: these are the plane's own entries.
        unsafe {
            match start {
                Start::Wide(start) => copy(start, shape, steps, places, |entry| convert(Mode::constant(entry))),
                Start::Narrow(start) => {
                    copy(start, shape, steps, places, |entry| convert(Mode::constant(entry.into())))
                }
                Start::Varied(start) => copy(start, shape, steps, places, convert),
            }
        }
    }

    /// The same constants in another mode, unless the entries are scalars.
    #[inline(always)]
    pub(super) fn as_constants<Other: Scalar>(&self) -> Option<Plane<'data, Other>> {
        Some(Plane { start: self.start.as_constants()?, shape: self.shape, steps: self.steps, data: PhantomData })
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'data, Mode> {
        // SAFETY: these are the plane's own entries.
        unsafe {
            match self.start {
                Start::Wide(start) => View::Wide(view(start, self.shape, self.steps)),
                Start::Narrow(start) => View::Narrow(view(start, self.shape, self.steps)),
                Start::Varied(start) => View::Varied(view(start, self.shape, self.steps)),
            }
        }
    }
}

impl<'data, Mode: Scalar> From<ArrayView2<'data, Mode>> for Plane<'data, Mode> {
    #[inline(always)]
    fn from(view: ArrayView2<'data, Mode>) -> Self {
        // SAFETY: the shape and the steps are the view's own.
        unsafe { Plane::new(Start::Varied(view.as_ptr()), view.dim().into(), [view.strides()[0], view.strides()[1]]) }
    }
}

/// # Safety
/// As for [`Plane::new`].
#[inline(always)]
unsafe fn copy<Entry: Copy, Item: Copy>(
    start: *const Entry,
    [rows, columns]: [usize; 2],
    [down, across]: [isize; 2],
    places: &mut [Item],
    convert: impl Fn(Entry) -> Item,
) {
    for row in 0..rows {
        let (start, places) = (start.wrapping_offset(row as isize * down), &mut places[row * columns..][..columns]);
        // SAFETY: each call has an index within the shape.
        let entry = |offset: isize| convert(unsafe { *start.offset(offset) });
        let places = places.iter_mut().zip(0_isize..);
        if across == 1 && columns >= 8 {
            places.for_each(|(place, column)| *place = entry(column));
        } else {
            places.for_each(|(place, column)| *place = entry(column * across));
        }
    }
}

/// # Safety
/// As for [`Plane::new`].
#[inline(always)]
unsafe fn view<'data, Item>(start: *const Item, shape: [usize; 2], steps: [isize; 2]) -> ArrayView2<'data, Item> {
    // ndarray takes only strides that go up.
    let lowest = |axis: usize| steps[axis].min(0) * shape[axis].saturating_sub(1) as isize;
    let strides: (usize, usize) = steps.map(isize::unsigned_abs).into();
    let start: *const Item = start.wrapping_offset(lowest(0) + lowest(1));
    // SAFETY: it reaches the same entries, from the lowest.
    let mut view: ArrayView2<Item> =
        unsafe { ArrayView2::from_shape_ptr((shape[0], shape[1]).strides(strides), start) };
    (0..2).filter(|&axis| steps[axis] < 0).for_each(|axis| view.invert_axis(Axis(axis)));
    view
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
