//! A sparse Jacobian: one direction per color of its pattern, and one for the [`Probe`].

use super::probe::{self, Probe};
use super::{Compression, FEW, FewDirections, Form, Point};
use crate::convert::{Convert, visit_floats};
use crate::matrix::coloring::Coloring;
use crate::tape::linear::{Flow, LinearMap, Zeros};
use crate::{Detect, Pattern, Real, Reverse, Scalar, SparseMatrix, Tape};

/// A pattern whose columns have so few colors that one forward pass serves.
pub struct FewColors<'pattern>(&'pattern Pattern, &'pattern [u32]);

#[track_caller]
fn check_extent(name: &str, given: usize, needed: usize) {
    assert!(given == needed, "adjoin: the pattern has {given} {name}, but the derivative has {needed}");
}

fn matrix<At: Point>(pattern: &Pattern, values: Vec<At::Scalar>) -> SparseMatrix<At::Float> {
    let values: Vec<At::Float> = values.into_iter().map(At::float).collect();
    SparseMatrix { pattern: pattern.clone(), values, zero: At::float(Real::constant(0.0)) }
}

impl<'pattern> Form for &'pattern Pattern {
    type Matrix<Entry> = SparseMatrix<Entry>;
    type Forward = FewColors<'pattern>;

    fn forward(&self, point: &impl Point) -> Option<FewColors<'pattern>> {
        check_extent("columns", self.ncols(), point.float_count());
        let Coloring { flow, colors, count, .. } = self.coloring();
        (*flow == Flow::Forward && *count < FEW).then_some(FewColors(self, colors))
    }

    fn read<At: Point>(&self, tape: &mut Tape<At::Scalar>, results: &[Reverse<At::Scalar>]) -> SparseMatrix<At::Float> {
        check_extent("columns", self.ncols(), tape.input_count());
        check_extent("rows", self.nrows(), results.len());
        matrix::<At>(self, values(&tape.linear_map(results, Zeros::Drop), self))
    }
}

impl Form for Detect {
    type Matrix<Entry> = SparseMatrix<Entry>;
    type Forward = FewColors<'static>;

    #[inline]
    fn forward(&self, _: &impl Point) -> Option<FewColors<'static>> {
        None
    }

    /// A kernel records no edge for a slope that happens to be zero, which would hide an entry of the pattern.
    fn observe<Output>(&self, function: impl FnOnce() -> Output) -> Output {
        crate::kernel::suspended(function)
    }

    fn read<At: Point>(&self, tape: &mut Tape<At::Scalar>, results: &[Reverse<At::Scalar>]) -> SparseMatrix<At::Float> {
        let map: LinearMap<At::Scalar> = tape.linear_map(results, Zeros::Keep);
        let pattern: Pattern = map.pattern();
        matrix::<At>(&pattern, values(&map, &pattern))
    }
}

/// The entries of a linear map in a pattern of its shape.
#[track_caller]
fn values<Mode: Scalar>(map: &LinearMap<Mode>, pattern: &Pattern) -> Vec<Mode> {
    let Coloring { flow, colors, count, columns } = pattern.coloring();
    let is_forward: bool = *flow == Flow::Forward;
    let mut values: Vec<Mode> = vec![Mode::constant(0.0); pattern.column_indices().len()];
    let mut probe: Probe = Probe::default();
    let seed = |source: usize, first: usize, entries: &mut [Mode]| {
        for (direction, weight) in [(colors[source] as usize, 1.0), (*count, probe::weight(source))] {
            if let Some(entry) = entries.get_mut(direction.wrapping_sub(first)) {
                *entry = Mode::constant(weight);
            }
        }
    };
    map.run(*flow, count + 1, &seed, &mut |sink, first, entries| {
        let sources: &[usize] = if is_forward { pattern.rows() } else { columns }.list(sink);
        let position = |index: usize, source: usize| -> usize {
            if is_forward {
                pattern.row_offsets()[sink] + index
            } else {
                pattern.position(source, sink).expect("the columns list the same entries as the rows")
            }
        };
        for (index, &source) in sources.iter().enumerate() {
            if let Some(&entry) = entries.get((colors[source] as usize).wrapping_sub(first)) {
                values[position(index, source)] = entry;
            }
        }
        if let Some(probed) = entries.get(count - first) {
            let found =
                sources.iter().enumerate().map(|(index, &source)| (source, values[position(index, source)].primal()));
            probe.compare(sink, probed.primal(), found);
        }
    });
    probe.check(if is_forward { "row" } else { "column" });
    values
}

impl Compression for FewColors<'_> {
    type Matrix<Entry> = SparseMatrix<Entry>;

    #[inline]
    fn tangents(&self, column: usize) -> [f64; FEW] {
        let mut tangents: [f64; FEW] = std::array::from_fn(|direction| f64::from(direction as u32 == self.1[column]));
        tangents[FEW - 1] = probe::weight(column);
        tangents
    }

    #[inline]
    fn expand<At: Point>(&self, result: &impl Convert<FewDirections<At::Scalar>>) -> SparseMatrix<At::Float> {
        let FewColors(pattern, colors) = *self;
        let mut values: Vec<At::Scalar> = Vec::with_capacity(pattern.column_indices().len());
        let mut probe: Probe = Probe::default();
        let mut rows: usize = 0;
        visit_floats(result, |float| {
            if rows < pattern.nrows() {
                let entries = pattern.rows().list(rows).iter().map(|&column| {
                    let entry: At::Scalar = float.tangents[colors[column] as usize];
                    values.push(entry);
                    (column, entry.primal())
                });
                probe.compare(rows, float.tangents[FEW - 1].primal(), entries);
            }
            rows += 1;
        });
        check_extent("rows", pattern.nrows(), rows);
        probe.check("row");
        matrix::<At>(pattern, values)
    }
}
