//! Linear solves, Cholesky factors and log-determinants, with rules on whole matrices.

mod factors;
mod rules;

use super::Entry;
use super::entry::{renamed, scalars};
use super::layout::Layout;
use crate::convert::same_type;
use factors::{Factors, dense};
use ndarray::{Array, Array2, ArrayRef, ArrayRef2, ArrayView2, CowArray, Dimension, Ix2};
use rules::Regular;
use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

/// Why a matrix has no solution, factor or log-determinant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinalgError {
    /// The matrix is not square.
    NotSquare {
        /// Its rows and columns.
        shape: (usize, usize),
    },
    /// The right-hand side does not have one row for each of the matrix's.
    WrongRows {
        /// The rows of the matrix.
        expected: usize,
        /// The rows of the right-hand side.
        found: usize,
    },
    /// An entry of the matrix is infinite or NaN.
    NotFinite,
    /// The matrix is singular, or only rounding errors set it apart from one that is.
    Singular,
    /// The matrix is not positive definite, or only by rounding errors.
    NotPositiveDefinite,
}

impl Display for LinalgError {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSquare { shape: (rows, columns) } => {
                write!(formatter, "a {rows} × {columns} matrix is not square")
            }
            Self::WrongRows { expected, found } => {
                write!(formatter, "the matrix has {expected} rows, but the right-hand side has {found}")
            }
            Self::NotFinite => formatter.write_str("the matrix has an entry that is infinite or NaN"),
            Self::Singular => formatter.write_str("the matrix is singular"),
            Self::NotPositiveDefinite => formatter.write_str("the matrix is not positive definite"),
        }
    }
}

impl std::error::Error for LinalgError {}

/// Linear algebra on matrices of `f64` or `f32`, in plain and in marked code.
pub trait LinearAlgebra<Item: Entry> {
    /// The `x` for which `self.dot(&x)` is `sides`: a vector, or a matrix with one system per column.
    ///
    /// It takes an LU factorization with partial pivoting, or substitution alone if the matrix is triangular.
    ///
    /// # Errors
    /// If the matrix is not square, finite and regular, or `sides` has another number of rows.
    fn solve<Dim: Dimension>(&self, sides: &ArrayRef<Item, Dim>) -> Result<Array<Item, Dim>, LinalgError>;

    /// The lower triangular `l` for which `l.dot(&l.t())` is the matrix. Only the lower triangle is read.
    ///
    /// # Errors
    /// If the matrix is not square, finite and positive definite.
    fn cholesky(&self) -> Result<Array2<Item>, LinalgError>;

    /// The natural logarithm of the determinant's magnitude.
    ///
    /// # Errors
    /// If the matrix is not square, finite and regular.
    fn log_det(&self) -> Result<Item, LinalgError>;
}

fn shaped<Item>(entries: Vec<Item>, (rows, columns): (usize, usize)) -> Array2<Item> {
    Layout::new(Ix2(rows, columns), false).filled(entries)
}

/// What `convert` makes of the entries, row after row.
fn listed_as<Item: Copy, Converted>(
    matrix: ArrayView2<'_, Item>,
    convert: impl Fn(Item) -> Converted,
) -> Vec<Converted> {
    if let Some(entries) = matrix.as_slice() {
        return entries.iter().copied().map(convert).collect();
    }
    let mut entries: Vec<Converted> = Vec::with_capacity(matrix.len());
    for row in 0..matrix.nrows() {
        entries.extend((0..matrix.ncols()).map(|column| convert(matrix[[row, column]])));
    }
    entries
}

fn listed<Item: Copy>(matrix: ArrayView2<'_, Item>) -> Vec<Item> {
    listed_as(matrix, |entry| entry)
}

/// The entries in their mode, which takes a copy only if they are plain `f32`.
fn in_mode<Item: Entry>(matrix: &ArrayRef2<Item>) -> CowArray<'_, Item::Mode, Ix2> {
    if const { Item::IS_ACTIVE } {
        scalars::<Item::Mode, Item::Float, Ix2>(renamed(matrix)).into()
    } else {
        same_type(matrix.view())
            .map_or_else(|_| matrix.mapv(Item::to_mode).into(), <_ as From<ArrayView2<Item::Mode>>>::from)
    }
}

fn regular<Item: Entry>(matrix: &ArrayRef2<Item>) -> Result<Regular<'_, Item::Mode>, LinalgError> {
    let entries: CowArray<Item::Mode, Ix2> = in_mode(matrix);
    Ok(Regular { factors: Rc::new(Factors::of(dense(entries.view()))?), entries })
}

impl<Item: Entry> LinearAlgebra<Item> for ArrayRef2<Item> {
    fn solve<Dim: Dimension>(&self, sides: &ArrayRef<Item, Dim>) -> Result<Array<Item, Dim>, LinalgError> {
        let matrix: Regular<Item::Mode> = regular(self)?;
        let (&rows, rest): (&usize, &[usize]) = sides.shape().split_first().unwrap_or((&1, &[]));
        if rows != self.nrows() {
            return Err(LinalgError::WrongRows { expected: self.nrows(), found: rows });
        }
        let columns: Array2<Item::Mode> =
            shaped(sides.iter().map(|side| side.to_mode()).collect(), (rows, rest.iter().product()));
        let solution: Vec<Item> = matrix.solve(columns.view(), false).iter().copied().map(Item::from_mode).collect();
        Ok(Layout::new(sides.raw_dim(), false).filled(solution))
    }

    fn cholesky(&self) -> Result<Array2<Item>, LinalgError> {
        let matrix: CowArray<Item::Mode, Ix2> = in_mode(self);
        let (plain, factors): (Array2<f64>, Factors) = Factors::of_cholesky(dense(matrix.view()))?;
        let factor: Vec<Item::Mode> =
            rules::cholesky(matrix.view(), plain, Rc::new(factors)).into_raw_vec_and_offset().0;
        Ok(shaped(factor.into_iter().map(Item::from_mode).collect(), self.dim()))
    }

    fn log_det(&self) -> Result<Item, LinalgError> {
        Ok(Item::from_mode(regular(self)?.log_det()))
    }
}
