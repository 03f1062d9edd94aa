//! The record of element-wise work and of sums: a plane of edges for each operand.

use super::plain::weighted_sum;
use super::recording::Slots;
use crate::tape::block::{Block, Store, Sweep};
use crate::tape::{CONSTANT, Slot};
use crate::{Isa, Job, Scalar, dispatch};

/// The weights of a plane of edges.
#[derive(Clone, Copy)]
pub(super) enum Weights {
    /// One for all.
    Fixed(f64),
    /// One each, in the tape's store from this position on.
    Stored(usize),
}

/// One edge for each index of a plane.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) shape: [usize; 2],
    /// How the index of the result changes along each axis. The second is 0 or 1.
    pub(super) result_steps: [usize; 2],
    pub(super) operand: Slots,
    pub(super) weights: Weights,
}

impl Link {
    /// The same edges in a single row, if they line up so.
    fn merged(self) -> Link {
        let [rows, columns]: [usize; 2] = self.shape;
        let lines_up: bool = match self.operand {
            Slots::Grid { steps, .. } => steps[0] == steps[1].wrapping_mul(columns as Slot),
            Slots::Listed(_) => true,
        };
        let is_one_run: bool = lines_up && self.result_steps[0] == self.result_steps[1] * columns;
        if is_one_run { Link { shape: [1, rows * columns], ..self } } else { self }
    }

    #[inline(always)]
    fn for_each_edge<Inner: Scalar>(&self, store: &Store<Inner>, mut visit: impl FnMut(usize, Slot, Inner)) {
        let [rows, columns]: [usize; 2] = self.shape;
        for row in 0..rows {
            for column in 0..columns {
                let weight: Inner = match self.weights {
                    Weights::Fixed(weight) => Inner::constant(weight),
                    Weights::Stored(start) => store.kept[start + row * columns + column],
                };
                let operand: Slot = self.operand.at([row, column], columns, &store.slots);
                if operand != CONSTANT {
                    visit(row * self.result_steps[0] + column * self.result_steps[1], operand, weight);
                }
            }
        }
    }

    /// Carries the seeds along the edges.
    #[inline(never)]
    pub(super) fn pull<Inner: Scalar>(
        &self,
        seeds: &[Inner],
        adjoints: &mut [Inner],
        store: &Store<Inner>,
        is_guarded: bool,
    ) {
        let link: Link = self.merged();
        match link.operand {
            _ if is_guarded => link.for_each_edge(store, |result, operand, weight| {
                adjoints[operand as usize] = adjoints[operand as usize] + weight.times_or_zero(seeds[result]);
            }),
            Slots::Grid { steps: [_, across], .. } if across <= 1 && across as usize + link.result_steps[1] > 0 => {
                dispatch::<Inner, _>(PullRows { link, seeds, adjoints, kept: &store.kept });
            }
            Slots::Listed(start) if link.shape[0] == 1 && link.result_steps[1] == 1 => {
                let edges = store.slots[start..][..link.shape[1]].iter().zip(seeds);
                let mut add = |(&operand, &seed): (&Slot, &Inner), weight: Inner| {
                    adjoints[operand as usize] = adjoints[operand as usize].add_product(weight, seed);
                };
                match link.weights {
                    Weights::Fixed(weight) => edges.for_each(|edge| add(edge, Inner::constant(weight))),
                    Weights::Stored(start) => {
                        edges.zip(&store.kept[start..]).for_each(|(edge, &weight)| add(edge, weight))
                    }
                }
            }
            _ => link.for_each_edge(store, |result, operand, weight| {
                adjoints[operand as usize] = adjoints[operand as usize].add_product(weight, seeds[result]);
            }),
        }
    }
}

/// A link whose rows are runs of slots, or one slot each.
struct PullRows<'data, Inner> {
    link: Link,
    seeds: &'data [Inner],
    adjoints: &'data mut [Inner],
    kept: &'data [Inner],
}

impl<Inner: Scalar> Job for PullRows<'_, Inner> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        let PullRows { link: Link { shape: [rows, columns], result_steps, operand, weights }, seeds, adjoints, kept } =
            self;
        for row in 0..rows {
            let first: usize = operand.at([row, 0], columns, &[]) as usize;
            let (factor, weights): (Inner, Option<&[Inner]>) = match weights {
                Weights::Fixed(weight) => (Inner::constant(weight), None),
                Weights::Stored(start) => (Inner::constant(1.0), Some(&kept[start + row * columns..][..columns])),
            };
            let seeds: &[Inner] = &seeds[row * result_steps[0]..];
            if matches!(operand, Slots::Grid { steps: [_, 0], .. }) {
                let share: Inner = weighted_sum::<Target::Narrow<Inner>>(&seeds[..columns], weights);
                adjoints[first] = adjoints[first].add_product(factor, share);
                continue;
            }
            let adjoints: &mut [Inner] = &mut adjoints[first..][..columns];
            match weights {
                // Only a sum has one result for a row, and its weights are fixed.
                _ if result_steps[1] == 0 => {
                    let share: Inner = factor * seeds[0];
                    for adjoint in adjoints {
                        *adjoint = *adjoint + share;
                    }
                }
                None => {
                    for (adjoint, &seed) in adjoints.iter_mut().zip(seeds) {
                        *adjoint = adjoint.add_product(factor, seed);
                    }
                }
                Some(weights) => {
                    for ((adjoint, &seed), &weight) in adjoints.iter_mut().zip(seeds).zip(weights) {
                        *adjoint = adjoint.add_product(weight, seed);
                    }
                }
            }
        }
    }
}

/// A link for each operand that is active.
impl<Inner: Scalar, const ARITY: usize> Block<Inner> for [Option<Link>; ARITY] {
    fn pull(&self, sweep: Sweep<'_, Inner>) {
        self.iter().flatten().for_each(|link| link.pull(sweep.seeds, sweep.adjoints, sweep.store, sweep.is_guarded));
    }

    fn for_each_edge(&self, store: &Store<Inner>, _: &[bool], visit: &mut dyn FnMut(usize, Slot, Inner)) {
        self.iter().flatten().for_each(|link| link.for_each_edge(store, &mut *visit));
    }

    fn edge_count(&self) -> usize {
        self.iter().flatten().map(|link| link.shape[0] * link.shape[1]).sum()
    }
}
