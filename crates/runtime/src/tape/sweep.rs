//! The reverse sweep: applies a tape's records from the last to the first.

use super::{CONSTANT, Code, Edge, Pullback, PullbackCode, Records, Slot, stray_value};
use crate::Scalar;
use std::ops::Range;

/// Where a sweep keeps its adjoints.
pub(super) trait Adjoints<Inner: Scalar> {
    /// The adjoint of a result.
    fn seed(&self, slot: Slot) -> Inner;

    /// The adjoint of an operand, to add to.
    fn at(&mut self, slot: Slot) -> &mut Inner;

    /// The adjoints of the results of one record.
    fn seeds(&self, slots: Range<usize>) -> &[Inner];

    /// The adjoints of all slots, which a block needs side by side.
    #[cfg(feature = "ndarray")]
    fn all(&mut self) -> &mut [Inner];

    /// Carries the adjoints of some tasks' results back to what the tasks read.
    #[cfg(feature = "rayon")]
    fn sweep_fork(&mut self, fork: &super::fork::Fork<Inner>);
}

// A slot from another tape can be out of range.
impl<Inner: Scalar> Adjoints<Inner> for [Inner] {
    #[inline(always)]
    fn seed(&self, slot: Slot) -> Inner {
        let Some(&seed) = self.get(slot as usize) else { stray_value() };
        seed
    }

    #[inline(always)]
    fn at(&mut self, slot: Slot) -> &mut Inner {
        let Some(adjoint) = self.get_mut(slot as usize) else { stray_value() };
        adjoint
    }

    #[inline]
    fn seeds(&self, slots: Range<usize>) -> &[Inner] {
        &self[slots]
    }

    #[cfg(feature = "ndarray")]
    fn all(&mut self) -> &mut [Inner] {
        self
    }

    #[cfg(feature = "rayon")]
    fn sweep_fork(&mut self, fork: &super::fork::Fork<Inner>) {
        fork.sweep_whole(self);
    }
}

impl<Inner: Scalar> Records<Inner> {
    /// Carries the seeds in `adjoints` back to the inputs. With `GUARDED`, zero times infinity is zero.
    #[inline]
    pub(super) fn sweep<const GUARDED: bool>(
        &self,
        adjoints: &mut (impl Adjoints<Inner> + ?Sized),
        scratch: &mut Vec<Inner>,
    ) {
        let mut edges: &[Edge<Inner>] = &self.edges;
        for pullback in self.pullbacks.iter().rev() {
            apply_edges::<Inner, GUARDED>(&edges[pullback.position..], adjoints);
            edges = &edges[..pullback.position];
            match &pullback.code {
                Code::Rule(code) => self.apply_rule(pullback, code, adjoints, scratch),
                #[cfg(feature = "ndarray")]
                Code::Block(block) => self.apply_block(pullback, block, adjoints.all(), scratch, GUARDED),
                #[cfg(feature = "rayon")]
                Code::Fork(fork) => adjoints.sweep_fork(fork),
            }
        }
        apply_edges::<Inner, GUARDED>(edges, adjoints);
    }

    #[inline(never)]
    fn apply_rule(
        &self,
        pullback: &Pullback<Inner>,
        code: &PullbackCode<Inner>,
        adjoints: &mut (impl Adjoints<Inner> + ?Sized),
        scratch: &mut Vec<Inner>,
    ) {
        let seeds: &[Inner] = adjoints.seeds(pullback.results.clone());
        if seeds.iter().all(|seed| seed.vanishes()) {
            return;
        }
        scratch.clear();
        scratch.resize(pullback.operands.len(), Inner::constant(0.0));
        code(seeds, scratch);
        for (&slot, &share) in self.operands[pullback.operands.clone()].iter().zip(scratch.iter()) {
            if slot != CONSTANT {
                let adjoint: &mut Inner = adjoints.at(slot);
                *adjoint = *adjoint + share;
            }
        }
    }
}

#[inline]
pub(super) fn apply_edges<Inner: Scalar, const GUARDED: bool>(
    edges: &[Edge<Inner>],
    adjoints: &mut (impl Adjoints<Inner> + ?Sized),
) {
    for edge in edges.iter().rev() {
        let seed: Inner = adjoints.seed(edge.result);
        let adjoint: &mut Inner = adjoints.at(edge.operand);
        *adjoint =
            if GUARDED { *adjoint + edge.weight.times_or_zero(seed) } else { adjoint.add_product(edge.weight, seed) };
    }
}
