//! The operations on planes, one scalar at a time: for small arrays, and for modes that have nothing faster.

use super::{Elementwise, Entries, Plane, SMALL, View};
use crate::{Real, Scalar};
use ndarray::{ArrayView2, ArrayViewMut2, Ix1, Zip};

#[inline]
pub(super) fn map<Function: Elementwise<ARITY>, const ARITY: usize, Mode: Scalar>(
    operands: &[Plane<'_, Mode>; ARITY],
) -> Vec<Mode> {
    let [rows, columns]: [usize; 2] = operands[0].shape();
    let mut results: Vec<Mode> = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        let result = |column: usize| Function::apply(std::array::from_fn(|index| operands[index].at([row, column])));
        results.extend((0..columns).map(result));
    }
    results
}

#[inline]
fn total<'terms, Mode: Scalar>(terms: impl Iterator<Item = &'terms Mode> + Clone) -> Mode {
    let value: Mode::Inner = terms.clone().fold(Real::constant(0.0), |total, term| total + term.inner());
    Mode::chain_many(value, terms.map(|&term| (term, Real::constant(1.0))))
}

pub(super) fn sums<Mode: Scalar>(plane: ArrayView2<'_, Mode>, kept: [bool; 2]) -> Vec<Mode> {
    match kept {
        [true, _] => plane.rows().into_iter().map(|row| total(row.iter())).collect(),
        [_, true] => sums(plane.reversed_axes(), [true, false]),
        _ => vec![total(plane.iter())],
    }
}

/// The sum of all entries.
#[inline]
pub(crate) fn summed<Mode: Scalar>(plane: ArrayView2<'_, Mode>) -> Mode {
    match plane.as_slice() {
        Some(terms) if terms.len() < 2 * SMALL => total(terms.iter()),
        _ => Mode::sum_plane(plane, [false; 2])[0],
    }
}

/// The sum of the products of some pairs. A constant zero makes its term a constant.
#[inline(always)]
fn sum_of_products<Mode: Scalar>(count: usize, pair: impl Fn(usize) -> (Mode, Mode) + Copy) -> Mode {
    let pairs = (0..count).map(pair);
    let value: Mode::Inner =
        pairs.clone().fold(Real::constant(0.0), |total, (left, right)| total + left.inner() * right.inner());
    let varied = pairs.filter(|(left, right)| !left.vanishes() && !right.vanishes());
    Mode::chain_many(value, varied.flat_map(|(left, right)| [(left, right.inner()), (right, left.inner())]))
}

#[inline]
fn entry_of_product<Mode: Scalar>(left: &Plane<'_, Mode>, right: &Plane<'_, Mode>, [row, column]: [usize; 2]) -> Mode {
    sum_of_products(left.shape()[1], |index| (left.at([row, index]), right.at([index, column])))
}

/// The product of two vectors of one length.
#[inline]
pub(crate) fn inner_product<Mode: Scalar>(left: View<'_, Mode, Ix1>, right: View<'_, Mode, Ix1>) -> Mode {
    let count: usize = left.lengths()[0];
    match (left, right) {
        _ if count >= 2 * SMALL => Mode::multiply(left.lying(0), right.lying(1))[0],
        (Entries::Varied(left), Entries::Varied(right))
            if left.as_ptr() == right.as_ptr() && left.strides() == right.strides() =>
        {
            let values = (0..count).map(|index| left[index].inner());
            let value: Mode::Inner = values.fold(Real::constant(0.0), |total, value| total + value * value);
            Mode::chain_many(value, (0..count).map(|index| (left[index], left[index].inner() + left[index].inner())))
        }
        _ => entry_of_product(&left.lying(0), &right.lying(1), [0, 0]),
    }
}

/// Whether a product is so small that [`multiply`] is the fastest way.
#[inline]
pub(super) fn is_small<Mode: Scalar>(left: &Plane<'_, Mode>, right: &Plane<'_, Mode>) -> bool {
    let ([rows, inner], [_, columns]): ([usize; 2], [usize; 2]) = (left.shape(), right.shape());
    (rows * inner).saturating_mul(columns) < 2 * SMALL
}

pub(super) fn multiply<Mode: Scalar>(left: &Plane<'_, Mode>, right: &Plane<'_, Mode>) -> Vec<Mode> {
    let indices = ndarray::indices((left.shape()[0], right.shape()[1])).into_iter();
    indices.map(|index| entry_of_product(left, right, index.into())).collect()
}

/// Adds the product that the mode computes.
pub(super) fn add_whole_product<Mode: Scalar>(
    left: Plane<'_, Mode>,
    right: Plane<'_, Mode>,
    total: ArrayViewMut2<Mode>,
) {
    let product: Vec<Mode> = Mode::multiply(left, right);
    Zip::from(super::product::matrix(&product, total.dim().into())).and(total).for_each(|&term, total| {
        *total = *total + term;
    });
}

/// Adds a product of slopes, in which zero times infinity is zero.
pub(super) fn add_guarded_product<Mode: Scalar>(
    left: Plane<'_, Mode>,
    right: Plane<'_, Mode>,
    mut total: ArrayViewMut2<'_, Mode>,
) {
    let is_finite =
        |plane: &Plane<Mode>| super::each!(plane, array => array.iter().all(|entry| entry.primal().is_finite()));
    if is_finite(&left) && is_finite(&right) {
        return Mode::multiply_into(left, right, total);
    }
    for ((row, column), total) in total.indexed_iter_mut() {
        let term = |index: usize| left.at([row, index]).times_or_zero(right.at([index, column]));
        *total = (0..left.shape()[1]).fold(*total, |total, index| total + term(index));
    }
}
