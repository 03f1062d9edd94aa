//! Planes of plain floats, where every mode's products end up.

use super::{Bulk, Plane, each};
use crate::{Isa, Job, Lanes, Real, dispatch};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

impl Bulk<f64> for f64 {
    fn multiply(left: Plane<'_, f64>, right: Plane<'_, f64>) -> Vec<f64> {
        let mut product: Array2<f64> = Array2::zeros((left.shape()[0], right.shape()[1]));
        Self::multiply_into(left, right, product.view_mut());
        product.into_raw_vec_and_offset().0
    }

    fn multiply_into(left: Plane<'_, f64>, right: Plane<'_, f64>, total: ArrayViewMut2<'_, f64>) {
        let (left, right) = (each!(left, array => array.reborrow()), each!(right, array => array.reborrow()));
        let is_column: bool = total.ncols() == 1 || (left.ncols() == 1 && total.strides()[0] == 1 && total.nrows() > 1);
        let (left, right, mut total) = if is_column {
            (right.reversed_axes(), left.reversed_axes(), total.reversed_axes())
        } else {
            (left, right, total)
        };
        // The library packs both matrices, which costs more than a product with a vector does.
        let is_thin: bool = (left.nrows() == 1 || left.ncols() == 1) && !left.is_empty() && !right.is_empty();
        let runs_across = |strides: &[isize]| strides[1] == 1;
        if is_thin && right.ncols() > 1 && runs_across(right.strides()) && runs_across(total.strides()) {
            dispatch::<f64, _>(ScaledRows { left, right, total: total.view_mut() });
        } else if is_thin && left.nrows() == 1 && right.strides()[0] == 1 {
            let row = left.as_standard_layout();
            dispatch::<f64, _>(InnerProducts { row: contiguous(row.as_slice()), right, total: total.view_mut() });
        } else {
            general_mat_mul(1.0, &left, &right, 1.0, &mut total);
        }
    }
}

#[inline(always)]
fn contiguous<Slice>(slice: Option<Slice>) -> Slice {
    slice.expect("the stride is 1")
}

/// A product as sums of the rows of `right`.
struct ScaledRows<'data> {
    left: ArrayView2<'data, f64>,
    right: ArrayView2<'data, f64>,
    total: ArrayViewMut2<'data, f64>,
}

impl Job for ScaledRows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(mut self) {
        for row in 0..self.left.nrows() {
            let total: &mut [f64] = contiguous(self.total.row_mut(row).into_slice());
            for index in 0..self.left.ncols() {
                let (factor, terms): (f64, &[f64]) =
                    (self.left[[row, index]], contiguous(self.right.row(index).to_slice()));
                for (total, term) in total.iter_mut().zip(terms) {
                    *total += factor * term;
                }
            }
        }
    }
}

/// The products of one row with the columns of `right`.
struct InnerProducts<'data> {
    row: &'data [f64],
    right: ArrayView2<'data, f64>,
    total: ArrayViewMut2<'data, f64>,
}

impl Job for InnerProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(mut self) {
        for column in 0..self.right.ncols() {
            let terms: &[f64] = contiguous(self.right.column(column).to_slice());
            self.total[[0, column]] += weighted_sum::<Target::Narrow<f64>>(terms, Some(self.row));
        }
    }
}

/// The sum of some terms, each times its weight if there are weights.
#[inline(always)]
pub(super) fn weighted_sum<Vector: Lanes>(
    terms: &[Vector::Scalar],
    weights: Option<&[Vector::Scalar]>,
) -> Vector::Scalar {
    let (mut total, mut next): (Vector::Scalar, usize) = (Real::constant(0.0), 0);
    if terms.len() >= Vector::WIDTH {
        let mut totals: [Vector; 2] = [Vector::constant(0.0); 2];
        while next + Vector::WIDTH <= terms.len() {
            let mut term: Vector = Vector::load(&terms[next..next + Vector::WIDTH]);
            if let Some(weights) = weights {
                term = term * Vector::load(&weights[next..next + Vector::WIDTH]);
            }
            // Taking turns keeps two additions in flight.
            (totals, next) = ([totals[1], totals[0] + term], next + Vector::WIDTH);
        }
        total = (totals[0] + totals[1]).sum();
    }
    for index in next..terms.len() {
        total = total + weights.map_or(terms[index], |weights| terms[index] * weights[index]);
    }
    total
}
