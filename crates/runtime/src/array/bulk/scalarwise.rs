//! The operations on planes, one scalar at a time: for small arrays, and for modes that have nothing faster.

use super::{Elementwise, FEW_TERMS, Plane, Start};
use crate::array::deferred;
use crate::{Real, Scalar, Width};
use ndarray::{ArrayView2, ArrayViewMut2};

/// # Safety
/// As for [`Bulk::map_planes`](super::Bulk::map_planes).
#[inline]
pub(super) unsafe fn map<Function: Elementwise<ARITY>, const ARITY: usize, Mode: Scalar, Float: Width>(
    operands: &[Plane<'_, Mode>; ARITY],
    target: &Plane<'_, Mode>,
) {
    for row in 0..target.shape[0] {
        for column in 0..target.shape[1] {
            let result: Mode = Function::apply(std::array::from_fn(|index| operands[index].at([row, column])));
            // SAFETY: the index is within the target.
            unsafe { target.address([row, column]).place().write(rounded::<Mode, Float>(result)) };
        }
    }
}

/// The scalar rounded to a width. Adding the rounding error as a constant is exact, and records nothing.
#[inline(always)]
pub(crate) fn rounded<Mode: Scalar, Float: Width>(scalar: Mode) -> Mode {
    let error: f64 = Float::nearest(scalar.primal()).widen() - scalar.primal();
    if size_of::<Float>() < size_of::<f64>() && error.abs() > 0.0 { scalar + Mode::constant(error) } else { scalar }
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
        Some(terms) if terms.len() < FEW_TERMS => total(terms.iter()),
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
    sum_of_products(left.shape[1], |index| (left.at([row, index]), right.at([index, column])))
}

/// The product of two rows of one length.
#[inline]
pub(crate) fn inner_product<Mode: Scalar>(left: Plane<'_, Mode>, right: Plane<'_, Mode>) -> Mode {
    let count: usize = left.shape[1];
    if count >= 2 * FEW_TERMS {
        return Mode::multiply::<f64>(left, right.transposed())[0];
    }
    [left.start, right.start].into_iter().for_each(deferred::fill);
    match (left.start, right.start) {
        (Start::Varied(start), Start::Varied(other)) if start == other && left.steps == right.steps => {
            let entries = (0..count).map(|index| left.at([0, index]));
            let add_square = |total: Mode::Inner, entry: Mode| total + entry.inner() * entry.inner();
            let value: Mode::Inner = entries.clone().fold(Real::constant(0.0), add_square);
            Mode::chain_many(value, entries.map(|entry| (entry, entry.inner() + entry.inner())))
        }
        _ => entry_of_product(&left, &right.transposed(), [0, 0]),
    }
}

/// Whether a product is so small that [`multiply`] is the fastest way.
#[inline]
pub(super) fn is_small<Mode: Scalar>(left: &Plane<'_, Mode>, right: &Plane<'_, Mode>) -> bool {
    left.count().saturating_mul(right.shape[1]) < 2 * FEW_TERMS
}

pub(super) fn multiply<Mode: Scalar>(left: &Plane<'_, Mode>, right: &Plane<'_, Mode>) -> Vec<Mode> {
    [left.start, right.start].into_iter().for_each(deferred::fill);
    let mut product: Vec<Mode> = Vec::with_capacity(left.shape[0] * right.shape[1]);
    for row in 0..left.shape[0] {
        product.extend((0..right.shape[1]).map(|column| entry_of_product(left, right, [row, column])));
    }
    product
}

/// Adds the product that the mode computes.
pub(super) fn add_whole_product<Mode: Scalar>(
    left: Plane<'_, Mode>,
    right: Plane<'_, Mode>,
    mut total: ArrayViewMut2<Mode>,
) {
    total.iter_mut().zip(Mode::multiply::<f64>(left, right)).for_each(|(total, term)| *total = *total + term);
}

/// Adds a product of slopes, in which zero times infinity is zero.
pub(super) fn add_guarded_product<Mode: Scalar>(
    left: Plane<'_, Mode>,
    right: Plane<'_, Mode>,
    mut total: ArrayViewMut2<'_, Mode>,
) {
    let is_finite = |plane: &Plane<Mode>| {
        ndarray::indices(plane.shape).into_iter().all(|index| plane.at(index.into()).primal().is_finite())
    };
    if is_finite(&left) && is_finite(&right) {
        return Mode::multiply_into(left, right, total);
    }
    for ((row, column), total) in total.indexed_iter_mut() {
        let term = |index: usize| left.at([row, index]).times_or_zero(right.at([index, column]));
        *total = (0..left.shape[1]).fold(*total, |total, index| total + term(index));
    }
}
