//! Detects the pattern of a [`LinearMap`], by carrying sets of inputs through it.

use super::LinearMap;
use crate::tape::stray_value;
use crate::{Pattern, Scalar};
use std::ops::Range;

/// Some inputs, in any order and perhaps more than once.
#[derive(Clone, Default)]
struct Inputs {
    indices: Vec<usize>,
    /// How many there were when repeats were last removed.
    distinct: usize,
}

impl Inputs {
    #[inline]
    fn extend(&mut self, indices: &[usize]) {
        self.indices.extend(indices.iter().copied());
        if self.indices.len() > 2 * self.distinct + 8 {
            self.indices.sort();
            self.indices.dedup();
            self.distinct = self.indices.len();
        }
    }
}

impl<Inner: Scalar> LinearMap<Inner> {
    /// For each result, the inputs that it depends on.
    pub(crate) fn pattern(&self) -> Pattern {
        let first: usize = self.inputs + 1;
        let mut sets: Vec<Inputs> = vec![Inputs::default(); self.registers - first];
        let mut columns: Vec<usize> = Vec::new();
        let mut rows: Vec<Range<usize>> = vec![0..0; self.program.outputs.len()];
        for (output, steps) in self.program.stages().rev() {
            for step in steps.iter().rev() {
                let (target, source): (usize, usize) = (step.result.register() - first, step.operand.register());
                if step.result.is_fresh() {
                    sets[target].indices.clear();
                    sets[target].distinct = 0;
                }
                if source < first {
                    sets[target].extend(source.checked_sub(1).as_slice());
                    continue;
                }
                let Ok([result, operand]) = sets.get_disjoint_mut([target, source - first]) else { stray_value() };
                // Taking over the longer list keeps a long sum linear.
                if step.operand.is_fresh() && operand.indices.len() > result.indices.len() {
                    std::mem::swap(result, operand);
                }
                result.extend(&operand.indices);
            }
            let (start, source): (usize, usize) = (columns.len(), output.port.register());
            match source.checked_sub(first) {
                Some(set) => columns.extend(&sets[set].indices),
                None => columns.extend(source.checked_sub(1)),
            }
            rows[output.row as usize] = start..columns.len();
        }
        Pattern::from_rows(self.inputs, rows.into_iter().map(|row| columns[row].iter().copied()))
    }
}
