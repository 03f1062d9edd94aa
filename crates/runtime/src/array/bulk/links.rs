//! The record of element-wise work and of sums: a plane of edges for each operand.

use super::plain::weighted_sum;
use crate::lanes::SlotLanes;
use crate::tape::block::{SLACK, Store};
use crate::tape::{CONSTANT, Slot};
use crate::{Isa, Job, Lanes, Scalar, dispatch};

/// The operands of a plane of edges.
#[derive(Clone, Copy)]
pub(super) enum Slots {
    /// One for all.
    One(Slot),
    /// One each, in the tape's store from this position on.
    Listed(usize),
}

/// The weights of a plane of edges.
#[derive(Clone, Copy)]
pub(super) enum Weights<Inner> {
    /// One for all.
    Fixed(Inner),
    /// One each, in the tape's store from this position on.
    Stored(usize),
}

/// One edge for each index of a plane.
pub(crate) struct Link<Inner> {
    pub(super) shape: [usize; 2],
    /// How the index of the result changes along each axis. The second is 1, or 0 if the weights are fixed.
    pub(super) result_steps: [usize; 2],
    /// It is one slot only if each edge has a result of its own.
    pub(super) operand: Slots,
    pub(super) weights: Weights<Inner>,
}

impl<Inner: Scalar> Link<Inner> {
    pub(crate) fn for_each_edge(&self, store: &Store<Inner>, visit: &mut dyn FnMut(usize, Slot, Inner)) {
        for (position, (row, column)) in ndarray::indices(self.shape).into_iter().enumerate() {
            let weight: Inner = match self.weights {
                Weights::Fixed(weight) => weight,
                Weights::Stored(start) => store.kept[start + position],
            };
            let operand: Slot = match self.operand {
                Slots::One(slot) => slot,
                Slots::Listed(start) => store.slots[start + position],
            };
            if operand != CONSTANT {
                visit(row * self.result_steps[0] + column * self.result_steps[1], operand, weight);
            }
        }
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.shape[0] * self.shape[1]
    }
}

/// Carries the seeds along the edges. It may add to the adjoint of the constant slot.
#[inline]
pub(crate) fn pull_links<Inner: Scalar>(
    links: &[Link<Inner>],
    seeds: &[Inner],
    adjoints: &mut [Inner],
    store: &Store<Inner>,
    is_guarded: bool,
) {
    if !is_guarded {
        return dispatch::<Inner, _>(&mut Pull { links, seeds, adjoints, store });
    }
    for link in links {
        link.for_each_edge(store, &mut |result, operand, weight| {
            adjoints[operand as usize] = adjoints[operand as usize] + weight.times_or_zero(seeds[result]);
        });
    }
}

struct Pull<'data, Inner> {
    links: &'data [Link<Inner>],
    seeds: &'data [Inner],
    adjoints: &'data mut [Inner],
    store: &'data Store<Inner>,
}

impl<Inner: Scalar> Job for &mut Pull<'_, Inner> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        for link in self.links {
            link.pull::<Target>(self.seeds, self.adjoints, self.store);
        }
    }
}

impl<Inner: Scalar> Link<Inner> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pull<Target: Isa>(&self, seeds: &[Inner], adjoints: &mut [Inner], store: &Store<Inner>) {
        let &Link { shape: [rows, columns], result_steps, operand, weights } = self;
        let count: usize = rows * columns;
        let (factor, weights): (Inner, Option<&[Inner]>) = match weights {
            Weights::Fixed(weight) => (weight, None),
            Weights::Stored(start) => (Inner::constant(1.0), Some(&store.kept[start..][..count])),
        };
        let list: &[Slot] = match operand {
            Slots::Listed(start) => &store.slots[start..][..count + SLACK],
            Slots::One(slot) => {
                let share: Inner = weighted_sum::<Target::Narrow<Inner>>(&seeds[..count], weights);
                return adjoints[slot as usize] = adjoints[slot as usize].add_product(factor, share);
            }
        };
        for row in 0..rows {
            let (slots, seeds): (&[Slot], &[Inner]) = (&list[row * columns..], &seeds[row * result_steps[0]..]);
            let weights: Option<&[Inner]> = weights.map(|weights| &weights[row * columns..][..columns]);
            let first: Slot = slots[0];
            if result_steps[1] == 0 {
                add_row::<Target::Narrow<Inner>>(adjoints, slots, columns, factor * seeds[0], None, None);
            } else if first == slots[columns - 1] && slots[..columns].iter().all(|&slot| slot == first) {
                let share: Inner = weighted_sum::<Target::Narrow<Inner>>(&seeds[..columns], weights);
                adjoints[first as usize] = adjoints[first as usize].add_product(factor, share);
            } else if weights.is_some() {
                add_row::<Target::Narrow<Inner>>(adjoints, slots, columns, factor, weights, Some(seeds));
            } else {
                add_row::<Target::Narrow<Inner>>(adjoints, slots, columns, factor, None, Some(seeds));
            }
        }
    }
}

/// Adds to the adjoint of each of `count` slots its weight, or else the factor, times its seed if there are seeds.
#[inline(always)]
fn add_row<Vector: Lanes>(
    adjoints: &mut [Vector::Scalar],
    slots: &[Slot],
    count: usize,
    factor: Vector::Scalar,
    weights: Option<&[Vector::Scalar]>,
    seeds: Option<&[Vector::Scalar]>,
) {
    let slots: &[Slot] = &slots[..count + SLACK];
    let (weights, seeds) = (weights.map(|weights| &weights[..count]), seeds.map(|seeds| &seeds[..count]));
    macro_rules! add {
        ($start:expr, $end:expr) => {
            let lanes: &SlotLanes = slots[$start..].first_chunk().expect("the list has slack");
            // A short vector would stall the load of the next row's, which it overlaps.
            if 2 * ($end - $start) > Vector::WIDTH && Vector::is_run(lanes, $end - $start) {
                let weight: Vector = if let Some(weights) = weights {
                    Vector::load(&weights[$start..$end])
                } else {
                    Vector::splat(factor)
                };
                let adjoints: &mut [Vector::Scalar] = &mut adjoints[lanes[0] as usize..][..$end - $start];
                match seeds {
                    Some(seeds) => Vector::load(adjoints).add_product(weight, Vector::load(&seeds[$start..$end])),
                    None => Vector::load(adjoints) + weight,
                }
                .store(adjoints);
            } else {
                for index in $start..$end {
                    let weight: Vector::Scalar = weights.map_or(factor, |weights| weights[index]);
                    let adjoint: &mut Vector::Scalar = &mut adjoints[slots[index] as usize];
                    *adjoint = *adjoint + seeds.map_or(weight, |seeds| weight * seeds[index]);
                }
            }
        };
    }
    let mut start: usize = 0;
    while start + Vector::WIDTH <= count {
        add!(start, start + Vector::WIDTH);
        start += Vector::WIDTH;
    }
    if start < count {
        add!(start, count);
    }
}
