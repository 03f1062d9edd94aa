//! A matrix in compressed rows.

use super::{Matrix, Pattern, check_index};
use std::ops::Index;

/// A [`Pattern`] and a value for each of its entries. `matrix[[row, column]]` is zero outside the pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix<Entry = f64> {
    pub(crate) pattern: Pattern,
    pub(crate) values: Vec<Entry>,
    pub(crate) zero: Entry,
}

impl<Entry: Clone> SparseMatrix<Entry> {
    /// Its shape and the positions of its entries. A later call can take it in place of detecting one.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The entries, in the order of [`Pattern::column_indices`].
    pub fn values(&self) -> &[Entry] {
        &self.values
    }

    /// The row, column and value of each entry, row after row.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, Entry)> {
        let columns: &[usize] = self.pattern.column_indices();
        (0..self.pattern.nrows()).flat_map(move |row| {
            self.pattern.rows().positions(row).map(move |entry| (row, columns[entry], self.values[entry].clone()))
        })
    }

    /// The same matrix with its zeros written out.
    #[track_caller]
    pub fn to_dense(&self) -> Matrix<Entry> {
        let mut dense: Matrix<Entry> = Matrix::filled(self.pattern.nrows(), self.pattern.ncols(), self.zero.clone());
        self.entries().for_each(|(row, column, value)| dense[[row, column]] = value);
        dense
    }
}

impl<Entry> Index<[usize; 2]> for SparseMatrix<Entry> {
    type Output = Entry;

    #[track_caller]
    fn index(&self, [row, column]: [usize; 2]) -> &Entry {
        check_index([row, column], [self.pattern.nrows(), self.pattern.ncols()]);
        self.pattern.position(row, column).map_or(&self.zero, |entry| &self.values[entry])
    }
}
