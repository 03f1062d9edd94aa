//! The factorizations of plain matrices, which every level of a derivative shares.

use super::{LinalgError, listed, listed_as, shaped};
use crate::Scalar;
use crate::array::bulk::add_product;
use nalgebra::{Cholesky, DMatrix, Dyn, PermutationSequence};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, s};

/// From this size and number of right-hand sides on, a solve goes by products. nalgebra's takes one column at a time.
const MANY: usize = 24;

/// A regular matrix as `P⁻¹ L U`. A triangular matrix is its own only factor.
pub(super) struct Factors {
    permutation: Option<PermutationSequence<Dyn>>,
    lower: Option<DMatrix<f64>>,
    upper: Option<DMatrix<f64>>,
}

/// The values of a matrix, as nalgebra has them.
pub(super) fn dense<Mode: Scalar>(matrix: ArrayView2<'_, Mode>) -> DMatrix<f64> {
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), listed_as(matrix.t(), Mode::primal))
}

fn view(matrix: &DMatrix<f64>) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape(matrix.shape().f(), matrix.as_slice()).expect("nalgebra stores column after column")
}

fn array(matrix: &DMatrix<f64>) -> Array2<f64> {
    shaped(listed(view(matrix)), matrix.shape())
}

/// Solves with a lower triangular matrix in place, by halves, so that most of the work is in products.
fn substitute(lower: ArrayView2<'_, f64>, sides: ArrayViewMut2<'_, f64>) {
    let half: usize = lower.nrows() / 2;
    let (mut first, mut rest) = sides.split_at(Axis(0), half);
    if half == 0 {
        return rest /= lower[[0, 0]];
    }
    let ((corner, _), (below, last)) = (
        lower.split_at(Axis(0), half).0.split_at(Axis(1), half),
        lower.split_at(Axis(0), half).1.split_at(Axis(1), half),
    );
    substitute(corner, first.view_mut());
    add_product((-&below).view(), first.view(), rest.view_mut());
    substitute(last, rest);
}

fn square(matrix: DMatrix<f64>) -> Result<DMatrix<f64>, LinalgError> {
    if matrix.is_square() { Ok(matrix) } else { Err(LinalgError::NotSquare { shape: matrix.shape() }) }
}

/// Whether a pivot stands clear of the rounding errors in the terms that it was left over from.
fn is_significant(pivot: f64, terms: impl ExactSizeIterator<Item = f64>) -> bool {
    let count: f64 = terms.len() as f64;
    pivot.abs() > f64::EPSILON * count * terms.map(f64::abs).sum::<f64>()
}

impl Factors {
    pub(super) fn of(matrix: DMatrix<f64>) -> Result<Factors, LinalgError> {
        let matrix: DMatrix<f64> = square(matrix)?;
        if !matrix.iter().all(|entry| entry.is_finite()) {
            return Err(LinalgError::NotFinite);
        }
        let size: usize = matrix.nrows();
        let is_lower: bool = (0..size).all(|column| (0..column).all(|row| matrix[(row, column)] == 0.0));
        let is_upper: bool = (0..size).all(|column| (column + 1..size).all(|row| matrix[(row, column)] == 0.0));
        let (is_regular, factors): (bool, Factors) = if is_lower || is_upper {
            let is_regular: bool = (0..size).all(|index| matrix[(index, index)] != 0.0);
            let (lower, upper) = if is_lower { (Some(matrix), None) } else { (None, Some(matrix)) };
            (is_regular, Factors { permutation: None, lower, upper })
        } else {
            let (permutation, lower, upper) = matrix.lu().unpack();
            let is_regular: bool = (0..size).all(|index| {
                is_significant(
                    upper[(index, index)],
                    (0..index + 1).map(|term| lower[(index, term)] * upper[(term, index)]),
                )
            });
            (is_regular, Factors { permutation: Some(permutation), lower: Some(lower), upper: Some(upper) })
        };
        is_regular.then_some(factors).ok_or(LinalgError::Singular)
    }

    /// The Cholesky factor of the symmetric matrix that has this lower triangle, as an array and as its own factor.
    pub(super) fn of_cholesky(matrix: DMatrix<f64>) -> Result<(Array2<f64>, Factors), LinalgError> {
        let matrix: DMatrix<f64> = square(matrix)?;
        let size: usize = matrix.nrows();
        if !(0..size).all(|column| (column..size).all(|row| matrix[(row, column)].is_finite())) {
            return Err(LinalgError::NotFinite);
        }
        let lower: DMatrix<f64> = Cholesky::new(matrix).ok_or(LinalgError::NotPositiveDefinite)?.unpack();
        let squares = |row: usize| (0..row + 1).map(|column| lower[(row, column)].powi(2)).collect::<Vec<f64>>();
        if !(0..size).all(|row| is_significant(lower[(row, row)].powi(2), squares(row).into_iter())) {
            return Err(LinalgError::NotPositiveDefinite);
        }
        Ok((array(&lower), Factors { permutation: None, lower: Some(lower), upper: None }))
    }

    /// The logarithm of the determinant's magnitude.
    pub(super) fn log_det(&self) -> f64 {
        let diagonals = self.lower.iter().chain(&self.upper).map(DMatrix::diagonal);
        diagonals
            .map(|diagonal| diagonal.iter().map(|entry| entry.abs().ln()).sum::<f64>())
            .fold(0.0, |sum, part| sum + part)
    }

    /// Solves with the matrix, or with its transpose. No diagonal has a zero, so every step succeeds.
    pub(super) fn solve(&self, sides: ArrayView2<'_, f64>, is_transposed: bool) -> Array2<f64> {
        if sides.nrows().min(sides.ncols()) >= MANY {
            return self.solve_many(sides, is_transposed);
        }
        let mut solution: DMatrix<f64> = dense(sides);
        if is_transposed {
            self.upper.iter().for_each(|upper| upper.tr_solve_upper_triangular_unchecked_mut(&mut solution));
            self.lower.iter().for_each(|lower| lower.tr_solve_lower_triangular_unchecked_mut(&mut solution));
            self.permutation.iter().for_each(|permutation| permutation.inv_permute_rows(&mut solution));
        } else {
            self.permutation.iter().for_each(|permutation| permutation.permute_rows(&mut solution));
            self.lower.iter().for_each(|lower| lower.solve_lower_triangular_unchecked_mut(&mut solution));
            self.upper.iter().for_each(|upper| upper.solve_upper_triangular_unchecked_mut(&mut solution));
        }
        array(&solution)
    }

    fn solve_many(&self, sides: ArrayView2<'_, f64>, is_transposed: bool) -> Array2<f64> {
        let permuted = |matrix: ArrayView2<f64>, is_due: bool| -> Option<Array2<f64>> {
            let (permutation, mut matrix) = (self.permutation.as_ref().filter(|_| is_due)?, dense(matrix));
            if is_transposed {
                permutation.inv_permute_rows(&mut matrix)
            } else {
                permutation.permute_rows(&mut matrix)
            };
            Some(array(&matrix))
        };
        let mut solution: Array2<f64> =
            permuted(sides, !is_transposed).unwrap_or_else(|| shaped(listed(sides), sides.dim()));
        let [lower, upper] = [&self.lower, &self.upper].map(|factor| factor.as_ref().map(view));
        let [lower, upper] = if is_transposed {
            [upper, lower].map(|factor| factor.map(ArrayView2::reversed_axes))
        } else {
            [lower, upper]
        };
        lower.into_iter().for_each(|lower| substitute(lower, solution.view_mut()));
        // Backwards, an upper triangle is a lower one.
        upper
            .into_iter()
            .for_each(|upper| substitute(upper.slice(s![..;-1, ..;-1]), solution.slice_mut(s![..;-1, ..])));
        permuted(solution.view(), is_transposed).unwrap_or(solution)
    }
}
