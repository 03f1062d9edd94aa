//! Planes of plain floats, where every mode's products end up.

use super::plane::View;
use super::{Bulk, Plane};
use crate::convert::same_type;
use crate::{Isa, Job, Lanes, Real, Width, dispatch};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, CowArray, Ix2, NdFloat};
use std::mem::MaybeUninit;

/// Up to this many entries of the right operand, a product costs less than the library's packing does.
const FEW_FACTORS: usize = 512;

/// From this length on, a thin product goes along whole rows.
const LONG_ROW: usize = 64;

impl Bulk<f64> for f64 {
    fn multiply<Float: Width>(left: Plane<'_, f64>, right: Plane<'_, f64>) -> Vec<f64> {
        let mut product: Array2<f64> = Array2::zeros((left.shape[0], right.shape[1]));
        Self::multiply_into(left, right, product.view_mut());
        product.into_raw_vec_and_offset().0
    }

    /// A product with an operand of `f32` runs in `f32`.
    #[inline(always)]
    fn multiply_into(left: Plane<'_, f64>, right: Plane<'_, f64>, total: ArrayViewMut2<'_, f64>) {
        match (left.view(), right.view()) {
            (View::Wide(left) | View::Varied(left), View::Wide(right) | View::Varied(right)) => {
                add_product(left, right, total);
            }
            _ => add_narrow_product(left, right, total),
        }
    }
}

#[inline(never)]
fn add_narrow_product(left: Plane<'_, f64>, right: Plane<'_, f64>, mut total: ArrayViewMut2<'_, f64>) {
    let mut product: Array2<f32> = Array2::zeros(total.dim());
    add_product(narrowed(left).view(), narrowed(right).view(), product.view_mut());
    total.zip_mut_with(&product, |total, &term| *total += f64::from(term));
}

pub(super) fn narrowed(plane: Plane<'_, f64>) -> CowArray<'_, f32, Ix2> {
    match plane.view() {
        View::Narrow(view) => view.into(),
        View::Wide(view) | View::Varied(view) => view.mapv(|entry| entry as f32).into(),
    }
}

/// Adds a product to `total`. The library packs both matrices, which costs more than a small or a thin product does.
#[inline(always)]
pub(crate) fn add_product<Float: NdFloat>(
    left: ArrayView2<'_, Float>,
    right: ArrayView2<'_, Float>,
    total: ArrayViewMut2<'_, Float>,
) {
    let (left, right) = (left.reborrow(), right.reborrow());
    let (left, right, mut total) = if total.nrows() > 1 && (total.ncols() == 1 || !runs_across(&total)) {
        (right.reversed_axes(), left.reversed_axes(), total.reversed_axes())
    } else {
        (left, right, total)
    };
    let (is_thin, are_rows_whole): (bool, bool) = (left.nrows() == 1 || left.ncols() == 1, runs_across(&total));
    let is_inner: bool = left.nrows() == 1 && right.strides()[0] == 1 && (right.ncols() == 1 || !runs_across(&right));
    let is_small: bool = right.len() <= FEW_FACTORS && size_of::<Float>() == size_of::<f64>();
    let factors: &mut Factors<Float> = &mut Factors { left: left.view(), right: right.view(), total: total.view_mut() };
    if left.is_empty() || right.is_empty() {
    } else if is_inner && right.nrows() >= 8 {
        dispatch::<f64, _>(InnerProducts(factors));
    } else if are_rows_whole && is_thin && runs_across(&right) && (!is_small || right.ncols() >= LONG_ROW) {
        dispatch::<f64, _>(ScaledRows(factors));
    } else if are_rows_whole && is_small {
        same_type(factors).into_iter().for_each(|factors| dispatch::<f64, _>(Tiles(factors)));
    } else {
        general_mat_mul(Float::one(), &left, &right, Float::one(), &mut total);
    }
}

#[inline(always)]
fn runs_across<Float>(matrix: &ndarray::ArrayRef2<Float>) -> bool {
    matrix.strides()[1] == 1 || matrix.ncols() == 1
}

#[inline(always)]
fn contiguous<Slice>(slice: Option<Slice>) -> Slice {
    slice.expect("the stride is 1")
}

struct Factors<'data, Float> {
    left: ArrayView2<'data, Float>,
    right: ArrayView2<'data, Float>,
    total: ArrayViewMut2<'data, Float>,
}

/// A product as sums of the rows of `right`.
struct ScaledRows<'job, 'data, Float>(&'job mut Factors<'data, Float>);

impl<Float: NdFloat> Job for ScaledRows<'_, '_, Float> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        let Factors { left, right, total } = self.0;
        for row in 0..left.nrows() {
            let total: &mut [Float] = contiguous(total.row_mut(row).into_slice());
            let scaled = |index: usize| (left[[row, index]], contiguous(right.row(index).to_slice()));
            // Several rows at once spare most of the stores.
            let whole: usize = left.ncols() / 4 * 4;
            for index in (0..whole).step_by(4) {
                add_scaled(total, [scaled(index), scaled(index + 1), scaled(index + 2), scaled(index + 3)]);
            }
            for index in whole..left.ncols() {
                add_scaled(total, [scaled(index)]);
            }
        }
    }
}

#[inline(always)]
fn add_scaled<Float: NdFloat, const ROWS: usize>(total: &mut [Float], mut rows: [(Float, &[Float]); ROWS]) {
    let count: usize = total.len();
    for (_, terms) in &mut rows {
        *terms = &terms[..count];
    }
    for (column, total) in total.iter_mut().enumerate() {
        let mut sum: Float = *total;
        for (factor, terms) in &rows {
            // SAFETY: each row has been cut to that length. A check would leave many columns to scalar code.
            sum += *factor * unsafe { *terms.get_unchecked(column) };
        }
        *total = sum;
    }
}

/// The products of one row with the columns of `right`.
struct InnerProducts<'job, 'data, Float>(&'job mut Factors<'data, Float>);

impl<Float: NdFloat> Job for InnerProducts<'_, '_, Float> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        let Factors { left, right, total } = self.0;
        let left: CowArray<Float, Ix2> = left.as_standard_layout();
        let weights: Option<&[f64]> = same_type(contiguous(left.as_slice())).ok();
        for column in 0..right.ncols() {
            total[[0, column]] += match same_type(contiguous(right.column(column).to_slice())) {
                Ok(terms) => crate::array::entry::renamed(weighted_sum::<Target::Narrow<f64>>(terms, weights)),
                Err(_) => left.row(0).dot(&right.column(column)),
            };
        }
    }
}

/// A product with a small right operand, a vector of columns and a few rows at a time.
struct Tiles<'job, 'data>(&'job mut Factors<'data, f64>);

impl Job for Tiles<'_, '_> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<Target: Isa>(self) {
        let Factors { left, right, total } = self.0;
        let mut copy: [MaybeUninit<f64>; FEW_FACTORS] = [MaybeUninit::uninit(); FEW_FACTORS];
        let (start, down): (*const f64, isize) = if runs_across(right) {
            (right.as_ptr(), right.strides()[0])
        } else {
            Plane::from(*right).copy_into(&mut copy, MaybeUninit::new);
            (copy.as_ptr().cast(), right.ncols() as isize)
        };
        let mut column: usize = 0;
        while column < right.ncols() {
            let count: usize = Target::Narrow::<f64>::WIDTH.min(right.ncols() - column);
            // SAFETY: each row of `right`, or of its copy, has its entries side by side.
            let part = |term: usize| unsafe {
                std::slice::from_raw_parts(start.offset(term as isize * down).add(column), count)
            };
            let mut row: usize = 0;
            while row < left.nrows() {
                row += match left.nrows() - row {
                    1 => add_tile::<Target::Narrow<f64>, 1>(left, part, total, [row, column]),
                    2 | 3 => add_tile::<Target::Narrow<f64>, 2>(left, part, total, [row, column]),
                    _ => add_tile::<Target::Narrow<f64>, 4>(left, part, total, [row, column]),
                };
            }
            column += count;
        }
    }
}

/// Adds to the tile of `total` at an index, given the `part` of each row of the right operand. Gives its rows.
#[inline(always)]
fn add_tile<'right, Vector: Lanes<Scalar = f64>, const ROWS: usize>(
    left: &ArrayView2<'_, f64>,
    part: impl Fn(usize) -> &'right [f64],
    total: &mut ArrayViewMut2<'_, f64>,
    [row, column]: [usize; 2],
) -> usize {
    assert!(row + ROWS <= left.nrows());
    let mut sums: [Vector; ROWS] = [Vector::constant(0.0); ROWS];
    for term in 0..left.ncols() {
        let factors: Vector = Vector::load(part(term));
        for (index, sum) in sums.iter_mut().enumerate() {
            // SAFETY: the assertion and the loop keep the index within the shape.
            *sum = sum.add_product(Vector::splat(unsafe { *left.uget([row + index, term]) }), factors);
        }
    }
    for (index, sum) in sums.into_iter().enumerate() {
        let places: &mut [f64] = &mut contiguous(total.row_mut(row + index).into_slice())[column..];
        // A short vector would stall the load of the next row's, which it overlaps.
        if 2 * places.len() > Vector::WIDTH {
            (Vector::load(places) + sum).store(places);
        } else {
            for (lane, place) in places.iter_mut().enumerate() {
                *place += sum.lane(lane);
            }
        }
    }
    ROWS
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
