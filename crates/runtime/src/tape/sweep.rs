//! The reverse sweep: applies a tape's records from the last to the first.

use super::{CONSTANT, Edge, Pullback, Records, stray_value};
use crate::Scalar;

impl<Inner: Scalar> Records<Inner> {
    /// Carries the seeds in `adjoints` back to the inputs. With `GUARDED`, zero times infinity is zero.
    #[inline]
    pub(super) fn sweep<const GUARDED: bool>(&self, adjoints: &mut [Inner], scratch: &mut Vec<Inner>) {
        let mut edges: &[Edge<Inner>] = &self.edges;
        for pullback in self.pullbacks.iter().rev() {
            apply_edges::<Inner, GUARDED>(&edges[pullback.results.end - self.first_result..], adjoints);
            self.apply_pullback(pullback, adjoints, scratch);
            edges = &edges[..pullback.results.start - self.first_result];
        }
        apply_edges::<Inner, GUARDED>(edges, adjoints);
    }

    #[inline(never)]
    fn apply_pullback(&self, pullback: &Pullback<Inner>, adjoints: &mut [Inner], scratch: &mut Vec<Inner>) {
        let seeds: &[Inner] = &adjoints[pullback.results.clone()];
        if seeds.iter().all(|seed| seed.vanishes()) {
            return;
        }
        scratch.clear();
        scratch.resize(pullback.operands.len(), Inner::constant(0.0));
        (pullback.code)(seeds, scratch);
        for (&slot, &share) in self.operands[pullback.operands.clone()].iter().zip(scratch.iter()) {
            if slot != CONSTANT {
                let adjoint: &mut Inner = adjoints.get_mut(slot as usize).unwrap_or_else(|| stray_value());
                *adjoint = *adjoint + share;
            }
        }
    }
}

#[inline]
fn apply_edges<Inner: Scalar, const GUARDED: bool>(edges: &[Edge<Inner>], adjoints: &mut [Inner]) {
    for edge in edges.iter().rev() {
        // A slot from another tape can be out of range.
        let Some(&seed) = adjoints.get(edge.result as usize) else { stray_value() };
        let Some(adjoint) = adjoints.get_mut(edge.operand as usize) else { stray_value() };
        *adjoint =
            if GUARDED { *adjoint + edge.weight.times_or_zero(seed) } else { adjoint.add_product(edge.weight, seed) };
    }
}
