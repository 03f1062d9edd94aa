//! The gradient by an array that is not converted, to which products add directly.

use super::plain::{add_product, narrowed};
use super::{Bulk, Plane, Start, scalarwise};
use crate::array::entry::renamed;
use crate::{Isa, Job, Width, dispatch};
use ndarray::{Array2, ArrayViewMut2, NdFloat, ShapeBuilder};

/// The entries in the array's width, row after row. There are none until something is added.
enum Entries {
    Wide(Vec<f64>),
    Narrow(Vec<f32>),
}

/// Evaluates one expression on the entries of either width.
macro_rules! each {
    ($entries:expr, $name:ident => $value:expr) => {
        match $entries {
            Entries::Wide($name) => $value,
            Entries::Narrow($name) => $value,
        }
    };
}

pub(crate) struct Gradient {
    entries: Entries,
    count: usize,
    /// Whether zero may have met infinity in it.
    is_suspect: bool,
}

impl Gradient {
    /// Zeros for the `count` floats that start there.
    pub(crate) fn new(source: Start<f64>, count: usize) -> Self {
        let entries: Entries =
            if matches!(source, Start::Narrow(_)) { Entries::Narrow(Vec::new()) } else { Entries::Wide(Vec::new()) };
        Gradient { entries, count, is_suspect: false }
    }

    /// Adds a product to the matrix that starts at `offset` and has these steps.
    pub(super) fn add_product(
        &mut self,
        [left, right]: [Plane<'_, f64>; 2],
        offset: usize,
        steps: [isize; 2],
        is_guarded: bool,
    ) {
        let (shape, count): ([usize; 2], usize) = ([left.shape[0], right.shape[1]], self.count);
        let is_first: bool = each!(&self.entries, entries => entries.is_empty());
        let is_whole: bool = shape[0] * shape[1] == count && steps[1] == 1;
        if is_first && is_whole && left.shape[1] == 1 && !is_guarded {
            self.is_suspect =
                each!(&mut self.entries, entries => dispatch::<f64, _>(OuterProduct { left, right, entries }));
            return;
        }
        self.is_suspect = true;
        match &mut self.entries {
            Entries::Wide(entries) if is_guarded => {
                scalarwise::add_guarded_product(left, right, part(entries, count, offset, shape, steps));
            }
            Entries::Wide(entries) => f64::multiply_into(left, right, part(entries, count, offset, shape, steps)),
            Entries::Narrow(entries) if is_guarded => {
                let mut product: Array2<f64> = Array2::zeros(shape);
                scalarwise::add_guarded_product(left, right, product.view_mut());
                part(entries, count, offset, shape, steps).zip_mut_with(&product, |total, &term| *total += term as f32);
            }
            Entries::Narrow(entries) => {
                add_product(narrowed(left).view(), narrowed(right).view(), part(entries, count, offset, shape, steps));
            }
        }
    }

    /// Adds the shares that came by other ways, if there are any, and tells whether a sweep with guards is due.
    pub(crate) fn complete(&mut self, shares: &[f64]) -> bool {
        each!(&mut self.entries, entries => {
            entries.resize(self.count, 0.0);
            (self.is_suspect || !shares.is_empty()) && dispatch::<f64, _>(AddAndFindNan(entries, shares))
        })
    }

    /// The entries, once it is complete.
    pub(crate) fn into_vec<Float>(self) -> Vec<Float> {
        each!(self.entries, entries => renamed(entries))
    }
}

fn part<Float: NdFloat>(
    entries: &mut Vec<Float>,
    count: usize,
    offset: usize,
    shape: [usize; 2],
    steps: [isize; 2],
) -> ArrayViewMut2<'_, Float> {
    entries.resize(count, Float::zero());
    ArrayViewMut2::from_shape(shape.strides(steps.map(isize::cast_unsigned)), &mut entries[offset..])
        .expect("the gradient has the array's layout")
}

/// Fills an empty vector with the product of a column and a row, and tells whether a factor is not finite.
struct OuterProduct<'data, Float> {
    left: Plane<'data, f64>,
    right: Plane<'data, f64>,
    entries: &'data mut Vec<Float>,
}

impl<Float: NdFloat + Width> Job for OuterProduct<'_, Float> {
    type Output = bool;

    #[inline(always)]
    fn run<Target: Isa>(self) -> bool {
        let OuterProduct { left, right, entries } = self;
        let mut factors: Vec<Float> = vec![Float::zero(); left.count() + right.count()];
        let (column, row): (&mut [Float], &mut [Float]) = factors.split_at_mut(left.count());
        left.transposed().copy_into(column, Float::nearest);
        right.copy_into(row, Float::nearest);
        let count: usize = column.len() * row.len();
        entries.reserve_exact(count);
        for (places, &factor) in entries.spare_capacity_mut().chunks_exact_mut(row.len()).zip(&*column) {
            for (place, &term) in places.iter_mut().zip(&*row) {
                place.write(factor * term);
            }
        }
        // SAFETY: the loops have written that many.
        unsafe { entries.set_len(count) };
        factors.iter().fold(false, |found, factor| found | !factor.is_finite())
    }
}

/// Adds the shares, and tells whether some total is NaN.
struct AddAndFindNan<'data, Float>(&'data mut [Float], &'data [f64]);

impl<Float: NdFloat + Width> Job for AddAndFindNan<'_, Float> {
    type Output = bool;

    #[inline(always)]
    fn run<Target: Isa>(self) -> bool {
        let AddAndFindNan(totals, shares) = self;
        for (total, share) in totals.iter_mut().zip(shares) {
            *total = Float::nearest(total.widen() + share);
        }
        let mut found: u32 = 0;
        for total in totals {
            found |= u32::from(total.is_nan());
        }
        found > 0
    }
}
