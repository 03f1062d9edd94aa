//! Where a sparse matrix may have entries other than zero.

use super::coloring::Coloring;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Lists of indices, one after another.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Lists {
    /// Where each list starts, and where the last one ends.
    offsets: Vec<usize>,
    indices: Vec<usize>,
    /// Every index is below this.
    bound: usize,
}

impl Lists {
    pub(crate) fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(crate) fn bound(&self) -> usize {
        self.bound
    }

    #[inline]
    pub(crate) fn positions(&self, list: usize) -> Range<usize> {
        self.offsets[list]..self.offsets[list + 1]
    }

    #[inline]
    pub(crate) fn list(&self, list: usize) -> &[usize] {
        &self.indices[self.positions(list)]
    }

    pub(crate) fn longest(&self) -> usize {
        (0..self.count()).map(|list| self.positions(list).len()).max().unwrap_or(0)
    }

    /// For each index, the lists that hold it.
    pub(crate) fn transposed(&self) -> Lists {
        let mut offsets: Vec<usize> = vec![0; self.bound + 1];
        self.indices.iter().for_each(|&index| offsets[index] += 1);
        (0..self.bound).for_each(|index| offsets[index + 1] += offsets[index]);
        let mut indices: Vec<usize> = vec![0; self.indices.len()];
        for list in (0..self.count()).rev() {
            for &index in self.list(list) {
                offsets[index] -= 1;
                indices[offsets[index]] = list;
            }
        }
        Lists { offsets, indices, bound: self.count() }
    }
}

/// Stands in for a [`Pattern`] to have one detected, along the branches that this call takes.
#[derive(Clone, Copy, Debug)]
pub struct Detect;

/// The positions at which a sparse matrix has entries, in compressed rows.
///
/// A pattern is colored once, when it is first used, and its clones share that work.
#[derive(Clone, Debug)]
pub struct Pattern(Arc<(Lists, OnceLock<Coloring>)>);

impl Pattern {
    /// The pattern whose rows have entries in these columns, which may repeat and come in any order.
    ///
    /// # Panics
    /// If a column is not below `columns`.
    #[track_caller]
    pub fn from_rows(columns: usize, rows: impl IntoIterator<Item = impl IntoIterator<Item = usize>>) -> Pattern {
        let mut lists: Lists = Lists { offsets: vec![0], indices: Vec::new(), bound: columns };
        let mut sorted: Vec<usize> = Vec::new();
        for row in rows {
            for column in row {
                assert!(
                    column < columns,
                    "adjoin: row {} names column {column}, but there are {columns}",
                    lists.count()
                );
                sorted.push(column);
            }
            sorted.sort_unstable();
            sorted.dedup();
            lists.indices.append(&mut sorted);
            lists.offsets.push(lists.indices.len());
        }
        Pattern(Arc::new((lists, OnceLock::new())))
    }

    /// The square pattern of the diagonal, with `below` diagonals under it and `above` over it.
    pub fn banded(size: usize, below: usize, above: usize) -> Pattern {
        Pattern::from_rows(
            size,
            (0..size).map(|row| row.saturating_sub(below)..=row.saturating_add(above).min(size - 1)),
        )
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.rows().count()
    }

    /// The number of columns.
    pub fn ncols(&self) -> usize {
        self.rows().bound
    }

    /// Where each row starts in [`column_indices`](Self::column_indices), and where the last one ends.
    pub fn row_offsets(&self) -> &[usize] {
        &self.rows().offsets
    }

    /// The column of each entry, row after row and ascending within a row.
    pub fn column_indices(&self) -> &[usize] {
        &self.rows().indices
    }

    /// How many groups of columns, or of rows, are differentiated together. The cost follows this number.
    pub fn colors(&self) -> usize {
        self.coloring().count
    }

    /// The index of an entry among all entries.
    #[inline]
    pub(crate) fn position(&self, row: usize, column: usize) -> Option<usize> {
        Some(self.rows().offsets[row] + self.rows().list(row).binary_search(&column).ok()?)
    }

    #[inline]
    pub(crate) fn rows(&self) -> &Lists {
        &self.0.0
    }

    pub(crate) fn coloring(&self) -> &Coloring {
        self.0.1.get_or_init(|| Coloring::new(self.rows()))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.rows() == other.rows()
    }
}
