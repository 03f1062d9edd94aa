//! The derivatives of a solve, a Cholesky factor and a log-determinant.
//!
//! Each is written in solves and products of the mode below, so every order follows, and none factors again.

use super::factors::Factors;
use super::{listed, listed_as, shaped};
use crate::array::entry::renamed;
use crate::{Real, Scalar};
use ndarray::{Array2, ArrayView2, CowArray, Ix2, s};
use std::borrow::Cow;
use std::rc::Rc;

fn values<Mode: Scalar>(matrix: ArrayView2<'_, Mode>) -> Array2<Mode::Inner> {
    shaped(listed_as(matrix, Mode::inner), matrix.dim())
}

/// The entries row after row, in place if they lie so.
fn borrowed<Item: Copy>(matrix: ArrayView2<'_, Item>) -> Cow<'_, [Item]> {
    matrix.to_slice().map_or_else(|| listed(matrix).into(), Cow::Borrowed)
}

fn times<Mode: Scalar>(left: ArrayView2<'_, Mode>, right: ArrayView2<'_, Mode>) -> Array2<Mode> {
    shaped(Mode::multiply::<f64>(left.into(), right.into()), (left.nrows(), right.ncols()))
}

/// A regular matrix, with the factors of its plain value.
pub(super) struct Regular<'data, Mode> {
    pub(super) entries: CowArray<'data, Mode, Ix2>,
    pub(super) factors: Rc<Factors>,
}

impl<Mode: Scalar> Regular<'_, Mode> {
    fn values(&self) -> Regular<'static, Mode::Inner> {
        // Plain floats are solved for with the factors alone.
        let entries: Array2<Mode::Inner> =
            if Mode::DEPTH > 1 { values(self.entries.view()) } else { shaped(Vec::new(), (0, 0)) };
        Regular { entries: entries.into(), factors: Rc::clone(&self.factors) }
    }

    /// `X = A⁻¹ B`, for which `dX = A⁻¹ (dB - dA X)`. `A` is the matrix or its transpose.
    pub(super) fn solve(&self, sides: ArrayView2<'_, Mode>, is_transposed: bool) -> Array2<Mode> {
        if const { Mode::DEPTH == 0 } {
            return renamed(self.factors.solve(renamed(sides), is_transposed));
        }
        let matrix: Regular<Mode::Inner> = self.values();
        let solution: Array2<Mode::Inner> = matrix.solve(values(sides).view(), is_transposed);
        let (shape, size): ((usize, usize), usize) = (sides.dim(), sides.nrows());
        let is_varied: bool = self.entries.iter().any(|entry| entry.is_active());
        let mut operands: Vec<Mode> = Vec::with_capacity(sides.len() + if is_varied { self.entries.len() } else { 0 });
        operands.extend_from_slice(&borrowed(sides));
        if is_varied {
            operands.extend_from_slice(&borrowed(if is_transposed { self.entries.t() } else { self.entries.view() }));
        }
        let saved: Rc<(Regular<_>, Array2<_>)> = Rc::new((matrix, solution));
        let push = |tangents: &[Mode::Inner]| -> Vec<Mode::Inner> {
            let (of_sides, of_matrix) = tangents.split_at(sides.len());
            let mut residual: Array2<Mode::Inner> = shaped(of_sides.to_vec(), shape);
            if is_varied {
                residual = residual - times(shaped(of_matrix.to_vec(), (size, size)).view(), saved.1.view());
            }
            listed(saved.0.solve(residual.view(), is_transposed).view())
        };
        let kept = Rc::clone(&saved);
        let pull = move |seeds: &[Mode::Inner]| -> Vec<Mode::Inner> {
            let of_sides: Array2<Mode::Inner> = kept.0.solve(shaped(seeds.to_vec(), shape).view(), !is_transposed);
            let mut adjoints: Vec<Mode::Inner> = listed(of_sides.view());
            if is_varied {
                adjoints.extend_from_slice(&borrowed(times((-of_sides).view(), kept.1.t()).view()));
            }
            adjoints
        };
        shaped(Mode::chain_linear(&borrowed(saved.1.view()), &operands, push, pull), shape)
    }

    /// `ln |det A|`, whose gradient is `A⁻ᵀ`.
    pub(super) fn log_det(&self) -> Mode {
        if self.entries.iter().all(|entry| entry.is_constant()) {
            return Mode::constant(self.factors.log_det());
        }
        let matrix: Regular<Mode::Inner> = self.values();
        let identity: Array2<Mode::Inner> =
            Array2::from_shape_fn(self.entries.dim(), |(row, column)| Real::constant(f64::from(row == column)));
        let slopes: Array2<Mode::Inner> = matrix.solve(identity.view(), true);
        Mode::chain_many(matrix.log_det(), self.entries.iter().copied().zip(slopes.iter().copied()))
    }

    /// `A⁻¹ S A⁻ᵀ` for a symmetric `S`, where `A` is the matrix or its transpose.
    fn solve_both_sides(&self, symmetric: Array2<Mode>, is_transposed: bool) -> Array2<Mode> {
        let once: Array2<Mode> = self.solve(symmetric.view(), is_transposed);
        drop(symmetric);
        self.solve(once.t(), is_transposed)
    }
}

/// The symmetric matrix with the same lower triangle.
fn mirrored<Mode: Scalar>(mut matrix: Array2<Mode>) -> Array2<Mode> {
    for row in 1..matrix.nrows() {
        (0..row).for_each(|column| matrix[[column, row]] = matrix[[row, column]]);
    }
    matrix
}

/// `Φ`: the lower triangle, with its diagonal halved.
fn half<Mode: Scalar>(mut matrix: Array2<Mode>) -> Array2<Mode> {
    for row in 0..matrix.nrows() {
        matrix[[row, row]] = matrix[[row, row]] * Mode::constant(0.5);
        matrix.slice_mut(s![row, row + 1..]).fill(Mode::constant(0.0));
    }
    matrix
}

/// `L` with `A = L Lᵀ`, for which `dL = L Φ(L⁻¹ dA L⁻ᵀ)`. Only the lower triangle of `A` counts.
pub(super) fn cholesky<Mode: Scalar>(
    matrix: ArrayView2<'_, Mode>,
    plain: Array2<f64>,
    factors: Rc<Factors>,
) -> Array2<Mode> {
    if const { Mode::DEPTH == 0 } {
        return renamed(plain);
    }
    let shape: (usize, usize) = matrix.dim();
    let entries: Array2<Mode::Inner> = cholesky(values(matrix).view(), plain, Rc::clone(&factors));
    let lower: Rc<Regular<Mode::Inner>> = Rc::new(Regular { entries: entries.into(), factors });
    let push = |tangents: &[Mode::Inner]| -> Vec<Mode::Inner> {
        let whitened: Array2<Mode::Inner> = lower.solve_both_sides(mirrored(shaped(tangents.to_vec(), shape)), false);
        listed(times(lower.entries.view(), half(whitened).view()).view())
    };
    let kept: Rc<Regular<Mode::Inner>> = Rc::clone(&lower);
    let pull = move |seeds: &[Mode::Inner]| -> Vec<Mode::Inner> {
        let projected: Array2<Mode::Inner> =
            times(kept.entries.t(), ArrayView2::from_shape(shape, seeds).expect("each entry has a seed"));
        half(kept.solve_both_sides(mirrored(projected), true)).into_raw_vec_and_offset().0
    };
    let mut factor: Array2<Mode> =
        shaped(Mode::chain_linear(&borrowed(lower.entries.view()), &borrowed(matrix), push, pull), shape);
    (0..shape.0).for_each(|row| factor.slice_mut(s![row, row + 1..]).fill(Mode::constant(0.0)));
    factor
}
