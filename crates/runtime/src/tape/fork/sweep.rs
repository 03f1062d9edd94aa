//! The reverse sweep of a fork: the tasks side by side, and then their shares one task after another.

use super::shares::{Share, Shares, Window};
use super::{Fork, Piece, Task};
use crate::Scalar;
use crate::parallel::tasks::map_tasks;
use crate::tape::Slot;
use crate::tape::sweep::{Adjoints, apply_edges};
use std::ops::Range;

impl<Inner: Scalar> Fork<Inner> {
    /// Sweeps a fork that lies on the tape itself.
    pub(in crate::tape) fn sweep_whole(&self, adjoints: &mut [Inner]) {
        for (slot, share) in self.sweep(adjoints, |_| Vec::new()).into_iter().flatten() {
            let adjoint: &mut Inner = adjoints.at(slot);
            *adjoint = *adjoint + share;
        }
    }

    /// Each task's shares of the slots before the fork. `seeds` gives what its own slots have on top of `whole`.
    fn sweep(
        &self,
        whole: &[Inner],
        mut seeds: impl FnMut(&Task<Inner>) -> Vec<Share<Inner>>,
    ) -> Vec<Vec<Share<Inner>>> {
        let tasks: Vec<(&Task<Inner>, Vec<Share<Inner>>)> = self.tasks.iter().map(|task| (task, seeds(task))).collect();
        map_tasks::<Inner, _, _>(tasks, &|(task, seeds)| task.sweep(whole, seeds, &self.slots))
    }
}

impl<Inner: Scalar> Task<Inner> {
    fn sweep(&self, whole: &[Inner], seeds: Vec<Share<Inner>>, fork_slots: &Range<usize>) -> Vec<Share<Inner>> {
        let mut shares: Shares<Inner> = Shares::new(fork_slots.end);
        shares.add(seeds);
        let mut dense: Vec<Inner> = Vec::new();
        for piece in self.pieces.iter().rev() {
            match piece {
                Piece::Block { first_slot, edges } => {
                    let slots: Range<usize> = *first_slot..first_slot + edges.len();
                    dense.clear();
                    dense.extend_from_slice(&whole[slots.clone()]);
                    shares.withdraw(slots, |(slot, share)| {
                        let adjoint: &mut Inner = &mut dense[slot as usize - first_slot];
                        *adjoint = *adjoint + share;
                    });
                    let mut window: Window<Inner> =
                        Window { first_slot: *first_slot as Slot, dense: &mut dense, shares: &mut shares, whole };
                    apply_edges::<Inner, true>(&self.edges[edges.clone()], &mut window);
                }
                Piece::Fork(fork) => {
                    let results: Vec<Vec<Share<Inner>>> = fork.sweep(whole, |task| task.withdraw_from(&mut shares));
                    shares.add(results.into_iter().flatten());
                }
            }
        }
        shares.finish(fork_slots.start)
    }

    /// Takes out the shares of this task's own slots.
    fn withdraw_from(&self, shares: &mut Shares<Inner>) -> Vec<Share<Inner>> {
        let mut own: Vec<Share<Inner>> = Vec::new();
        self.for_each_block(&mut |first, edges| shares.withdraw(first..first + edges.len(), |share| own.push(share)));
        own
    }
}
