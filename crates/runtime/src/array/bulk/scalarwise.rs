//! The operations on planes, one scalar at a time: for small arrays, and for modes that have nothing faster.

use super::{Elementwise, Plane, SMALL};
use crate::{Real, Scalar};
use ndarray::{ArrayView2, ArrayViewMut2, Zip};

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

#[inline]
fn entry_of_product<Mode: Scalar>(left: &Plane<'_, Mode>, right: &Plane<'_, Mode>, [row, column]: [usize; 2]) -> Mode {
    let add = |total: Mode, index: usize| -> Mode {
        let (left, right): (Mode, Mode) = (left.at([row, index]), right.at([index, column]));
        if left.vanishes() || right.vanishes() { total + left * right } else { total.add_product(left, right) }
    };
    (0..left.shape()[1]).fold(Mode::constant(0.0), add)
}

/// The product of a row and a column.
#[inline]
pub(crate) fn inner_product<Mode: Scalar>(row: Plane<'_, Mode>, column: Plane<'_, Mode>) -> Mode {
    if is_small(&row, &column) { entry_of_product(&row, &column, [0, 0]) } else { Mode::multiply(row, column)[0] }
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
