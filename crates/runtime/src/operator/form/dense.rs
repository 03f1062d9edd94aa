//! A dense Jacobian: one direction per column, or one per row if that is fewer.

use super::{Compression, FEW, FewDirections, Form, Point};
use crate::convert::{Convert, visit_floats};
use crate::tape::linear::{Flow, Zeros};
use crate::{Matrix, Real, Reverse, Tape};

/// The form of `jacobian!` and `hessian!`.
pub struct Dense;

/// So few columns that each has a direction of its own.
pub struct FewColumns(usize);

impl Form for Dense {
    type Matrix<Entry> = Matrix<Entry>;
    type Forward = FewColumns;

    #[inline]
    fn forward(&self, point: &impl Point) -> Option<FewColumns> {
        let columns: usize = point.float_count();
        (columns <= FEW).then_some(FewColumns(columns))
    }

    fn read<At: Point>(&self, tape: &mut Tape<At::Scalar>, results: &[Reverse<At::Scalar>]) -> Matrix<At::Float> {
        let (rows, columns): (usize, usize) = (results.len(), tape.input_count());
        let one: At::Scalar = Real::constant(1.0);
        let mut matrix: Matrix<At::Scalar> = Matrix::filled(rows, columns, Real::constant(0.0));
        let unit = |source: usize, first: usize, entries: &mut [At::Scalar]| {
            if let Some(entry) = entries.get_mut(source.wrapping_sub(first)) {
                *entry = one;
            }
        };
        if tape.prefers_sweeps(rows) {
            for (row, &result) in results.iter().enumerate() {
                matrix.row_mut(row).copy_from_slice(tape.sweep(|seeds| seeds.add(result, one)));
            }
        } else if columns <= rows {
            tape.linear_map(results, Zeros::Drop).run(Flow::Forward, columns, &unit, &mut |row, first, entries| {
                matrix.row_mut(row)[first..][..entries.len()].copy_from_slice(entries);
            });
        } else {
            tape.linear_map(results, Zeros::Drop).run(Flow::Backward, rows, &unit, &mut |column, first, entries| {
                (first..).zip(entries).for_each(|(row, &entry)| matrix[[row, column]] = entry);
            });
        }
        matrix.map(At::float)
    }
}

impl Compression for FewColumns {
    type Matrix<Entry> = Matrix<Entry>;

    #[inline]
    fn tangents(&self, column: usize) -> [f64; FEW] {
        std::array::from_fn(|direction| f64::from(direction == column))
    }

    #[inline]
    fn expand<At: Point>(&self, result: &impl Convert<FewDirections<At::Scalar>>) -> Matrix<At::Float> {
        let mut rows: usize = 0;
        let mut entries: Vec<At::Float> = Vec::new();
        visit_floats(result, |float| {
            // Copying all and cutting back keeps the length of the copy a constant.
            rows += 1;
            entries.extend(float.tangents.map(At::float));
            entries.truncate(rows * self.0);
        });
        Matrix::from_vec(rows, self.0, entries)
    }
}
