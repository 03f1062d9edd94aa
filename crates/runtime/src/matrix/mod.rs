//! The matrices that Jacobians and Hessians come in.

pub(crate) mod coloring;
mod pattern;
mod sparse;

pub use pattern::{Detect, Pattern};
pub use sparse::SparseMatrix;

use crate::Scalar;
use crate::convert::{Convert, Leaves, Lowering, Mapping};
use std::ops::{Index, IndexMut};

/// A dense row-major matrix, indexed `matrix[[row, column]]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix<Entry = f64> {
    shape: [usize; 2],
    entries: Vec<Entry>,
}

impl<Entry> Matrix<Entry> {
    /// The matrix with these entries, row after row.
    ///
    /// # Panics
    /// If there are not `rows * columns` of them.
    #[track_caller]
    pub fn from_vec(rows: usize, columns: usize, entries: Vec<Entry>) -> Self {
        let count: usize = entries.len();
        assert!(rows.checked_mul(columns) == Some(count), "adjoin: {count} entries do not fill {rows} × {columns}");
        Matrix { shape: [rows, columns], entries }
    }

    /// The number of rows. A Jacobian has one per float of the result.
    pub fn nrows(&self) -> usize {
        self.shape[0]
    }

    /// The number of columns. A Jacobian has one per differentiated float of the arguments.
    pub fn ncols(&self) -> usize {
        self.shape[1]
    }

    /// One row. Panics if there is no such row.
    #[track_caller]
    pub fn row(&self, row: usize) -> &[Entry] {
        assert!(row < self.nrows(), "adjoin: a matrix of {} rows has no row {row}", self.nrows());
        &self.entries[row * self.ncols()..][..self.ncols()]
    }

    /// The entries, row after row.
    pub fn as_slice(&self) -> &[Entry] {
        &self.entries
    }

    /// The entries, row after row, without a copy.
    pub fn into_vec(self) -> Vec<Entry> {
        self.entries
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [Entry] {
        &mut self.entries[row * self.shape[1]..][..self.shape[1]]
    }

    pub(crate) fn map<Mapped>(self, map: impl FnMut(Entry) -> Mapped) -> Matrix<Mapped> {
        Matrix { shape: self.shape, entries: self.entries.into_iter().map(map).collect() }
    }

    #[inline]
    #[track_caller]
    fn position(&self, index: [usize; 2]) -> usize {
        check_index(index, self.shape);
        index[0] * self.ncols() + index[1]
    }
}

#[inline]
#[track_caller]
fn check_index([row, column]: [usize; 2], [rows, columns]: [usize; 2]) {
    assert!(row < rows && column < columns, "adjoin: a {rows} × {columns} matrix has no entry [{row}, {column}]");
}

impl<Entry: Clone> Matrix<Entry> {
    #[track_caller]
    pub(crate) fn filled(rows: usize, columns: usize, entry: Entry) -> Self {
        let count: usize = rows.saturating_mul(columns);
        let mut entries: Vec<Entry> = Vec::new();
        assert!(
            entries.try_reserve_exact(count).is_ok(),
            "adjoin: a dense {rows} × {columns} matrix does not fit in memory; use `sparse_jacobian!`, \
             `sparse_hessian!` or a product such as `hvp!`"
        );
        entries.resize(count, entry);
        Matrix { shape: [rows, columns], entries }
    }
}

impl<Entry> Index<[usize; 2]> for Matrix<Entry> {
    type Output = Entry;

    #[inline]
    #[track_caller]
    fn index(&self, index: [usize; 2]) -> &Entry {
        &self.entries[self.position(index)]
    }
}

impl<Entry> IndexMut<[usize; 2]> for Matrix<Entry> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: [usize; 2]) -> &mut Entry {
        let position: usize = self.position(index);
        &mut self.entries[position]
    }
}

impl<Mode: Scalar, Entry: Convert<Mode>> Convert<Mode> for Matrix<Entry> {
    type Twin = Matrix<Entry::Twin>;
    type In<Target: Scalar> = Matrix<Entry::In<Target>>;
    type Plain = Matrix<Entry::Plain>;

    fn to_twin(&self) -> Self::Twin {
        Matrix { shape: self.shape, entries: self.entries.to_twin() }
    }
    fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
        mapping.note_shape(self.nrows());
        Matrix { shape: self.shape, entries: self.entries.convert(mapping) }
    }
    fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
        Matrix { shape: self.shape, entries: self.entries.to_plain(lowering) }
    }
}
