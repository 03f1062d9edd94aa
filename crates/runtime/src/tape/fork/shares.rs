//! The adjoints of a task: dense for the slots at hand, and sparse for all others, so that no two tasks write to one.

use super::crossed_between_tasks;
use crate::Scalar;
use crate::tape::sweep::Adjoints;
use crate::tape::{CONSTANT, Slot};
use std::cell::RefCell;
use std::ops::Range;

/// What a task adds to the adjoint of a slot.
pub(super) type Share<Inner> = (Slot, Inner);

thread_local! {
    /// Idle tables of positions and of counts, all zeros.
    static POOL: RefCell<Vec<(Vec<u32>, Vec<u8>)>> = const { RefCell::new(Vec::new()) };
}

/// How many consecutive slots share a count.
const GROUP: usize = 128;

/// Sparse adjoints. They keep the order of their first use, so sums do not depend on which slots a task happened to get.
pub(super) struct Shares<Inner> {
    /// For each slot, its position in `entries`, or 0. Only the pages that are used take memory.
    positions: Vec<u32>,
    /// How many slots of each group have an entry. Few groups do, and each level of nested forks looks through them all.
    counts: Vec<u8>,
    entries: Vec<Share<Inner>>,
}

impl<Inner: Scalar> Shares<Inner> {
    /// No shares yet, of the slots below `bound`.
    pub(super) fn new(bound: usize) -> Self {
        let idle = POOL.with_borrow_mut(Vec::pop).filter(|(positions, _)| positions.len() >= bound);
        let size: usize = bound.next_power_of_two();
        let (positions, counts): (Vec<u32>, Vec<u8>) =
            idle.unwrap_or_else(|| (vec![0; size], vec![0; size.div_ceil(GROUP)]));
        Shares { positions, counts, entries: vec![(CONSTANT, Inner::constant(0.0))] }
    }

    #[inline]
    fn get(&self, slot: Slot) -> Inner {
        let Some(&position) = self.positions.get(slot as usize) else { crossed_between_tasks() };
        self.entries[position as usize].1
    }

    #[inline(always)]
    fn at(&mut self, slot: Slot) -> &mut Inner {
        let Some(position) = self.positions.get_mut(slot as usize) else { crossed_between_tasks() };
        if *position == 0 {
            *position = self.entries.len() as u32;
            self.counts[slot as usize / GROUP] += 1;
            self.entries.push((slot, Inner::constant(0.0)));
        }
        &mut self.entries[*position as usize].1
    }

    pub(super) fn add(&mut self, shares: impl IntoIterator<Item = Share<Inner>>) {
        for (slot, share) in shares {
            let adjoint: &mut Inner = self.at(slot);
            *adjoint = *adjoint + share;
        }
    }

    /// Takes out the shares of some slots.
    pub(super) fn withdraw(&mut self, slots: Range<usize>, mut take: impl FnMut(Share<Inner>)) {
        for group in slots.start / GROUP..slots.end.div_ceil(GROUP) {
            if self.counts[group] == 0 {
                continue;
            }
            let part: Range<usize> = slots.start.max(group * GROUP)..slots.end.min((group + 1) * GROUP);
            for position in self.positions[part].iter_mut().filter(|position| **position != 0) {
                self.counts[group] -= 1;
                let entry: &mut Share<Inner> = &mut self.entries[std::mem::take(position) as usize];
                take((std::mem::replace(&mut entry.0, CONSTANT), entry.1));
            }
        }
    }

    /// The shares that are left, which must be of slots below `first_own`.
    pub(super) fn finish(mut self, first_own: usize) -> Vec<Share<Inner>> {
        self.entries.retain(|(slot, _)| *slot != CONSTANT);
        for &(slot, _) in &self.entries {
            if slot as usize >= first_own {
                crossed_between_tasks();
            }
            (self.positions[slot as usize], self.counts[slot as usize / GROUP]) = (0, 0);
        }
        POOL.with_borrow_mut(|pool| pool.push((self.positions, self.counts)));
        self.entries
    }
}

/// The adjoints while a task sweeps some consecutive slots.
pub(super) struct Window<'sweep, Inner> {
    pub(super) first_slot: Slot,
    pub(super) dense: &'sweep mut [Inner],
    pub(super) shares: &'sweep mut Shares<Inner>,
    /// What the code after the fork has left in each slot.
    pub(super) whole: &'sweep [Inner],
}

impl<Inner: Scalar> Adjoints<Inner> for Window<'_, Inner> {
    #[inline(always)]
    fn seed(&self, slot: Slot) -> Inner {
        match self.dense.get(slot.wrapping_sub(self.first_slot) as usize) {
            Some(&seed) => seed,
            // The edges of a long sum may reach past the block of its result.
            None => self.whole.seed(slot) + self.shares.get(slot),
        }
    }

    #[inline(always)]
    fn at(&mut self, slot: Slot) -> &mut Inner {
        match self.dense.get_mut(slot.wrapping_sub(self.first_slot) as usize) {
            Some(adjoint) => adjoint,
            None => self.shares.at(slot),
        }
    }

    fn seeds(&self, slots: Range<usize>) -> &[Inner] {
        &self.dense[slots.start - self.first_slot as usize..][..slots.len()]
    }

    #[cfg(feature = "ndarray")]
    fn all(&mut self) -> &mut [Inner] {
        unreachable!("a task records edges in place of blocks")
    }

    fn sweep_fork(&mut self, _: &super::Fork<Inner>) {
        unreachable!("a task keeps its forks among its pieces, and the terms of a sum do not fork")
    }
}
