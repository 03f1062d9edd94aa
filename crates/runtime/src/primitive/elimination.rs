//! Gaussian elimination of a plain matrix, for right-hand sides in any mode. Zeros cost no work, so a band stays cheap.

use crate::{Matrix, Scalar};

/// The triangular factors of a square matrix, in one.
pub(super) struct Factors {
    triangles: Matrix,
    /// The row that each row was swapped with, in order.
    swaps: Vec<usize>,
}

impl Factors {
    /// Eliminates with partial pivoting. `None` if the matrix is singular.
    pub(super) fn of(matrix: Matrix) -> Option<Factors> {
        let size: usize = matrix.nrows();
        let mut entries: Vec<f64> = matrix.into_vec();
        let mut swaps: Vec<usize> = Vec::with_capacity(size);
        for column in 0..size {
            let magnitude = |row: &usize| -> f64 { entries[row * size + column].abs() };
            let largest: usize = (column..size).max_by(|left, right| magnitude(left).total_cmp(&magnitude(right)))?;
            (magnitude(&largest) != 0.0).then_some(())?;
            swaps.push(largest);
            (0..size).for_each(|at| entries.swap(column * size + at, largest * size + at));
            let (above, below): (&mut [f64], &mut [f64]) = entries.split_at_mut((column + 1) * size);
            let pivot: &[f64] = &above[column * size + column..];
            for row in below.chunks_exact_mut(size).filter(|row| row[column] != 0.0) {
                let factor: f64 = row[column] / pivot[0];
                row[column] = factor;
                row[column + 1..].iter_mut().zip(&pivot[1..]).for_each(|(entry, above)| *entry -= factor * above);
            }
        }
        Some(Factors { triangles: Matrix::from_vec(size, size, entries), swaps })
    }

    /// Multiplies a vector by the inverse. A value of zero stays zero, whatever the matrix holds.
    pub(super) fn solve<Mode: Scalar>(&self, vector: &mut [Mode]) {
        let reduced = |start: Mode, weights: &[f64], known: &[Mode]| -> Mode {
            let terms = weights.iter().zip(known).filter(|(weight, _)| **weight != 0.0);
            terms.fold(start, |rest, (&weight, &known)| rest - known.times_or_zero(Mode::constant(weight)))
        };
        self.swaps.iter().enumerate().for_each(|(row, &other)| vector.swap(row, other));
        for row in 0..vector.len() {
            vector[row] = reduced(vector[row], self.triangles.row(row), &vector[..row]);
        }
        for row in (0..vector.len()).rev() {
            let weights: &[f64] = &self.triangles.row(row)[row..];
            let rest: Mode = reduced(vector[row], &weights[1..], &vector[row + 1..]);
            vector[row] = rest.times_or_zero(Mode::constant(weights[0].recip()));
        }
    }
}
