//! A parallel sum. A task reverses its terms a batch at a time, while their records are in cache, and keeps only the
//! gradient of their total.

use super::shares::{Share, Shares, Window};
use crate::tape::sweep::Adjoints;
use crate::tape::{CONSTANT, Records, Slot, cursor};
use crate::{Reverse, Scalar};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Where the slots of a batch start. They lie above those of the tape, and move on with every batch, so that a value
/// which outlives its batch is refused when it is used.
pub(super) const BATCH_SLOTS: Range<usize> = 1 << 31..3 << 30;

/// Batches that start at about the same time on two threads have their first slots at least this far apart.
const BATCH_SPACING: usize = 100_003;

static NEXT_BATCH: AtomicUsize = AtomicUsize::new(0);

/// The terms that one task adds up.
pub(crate) struct Terms<Inner> {
    /// What the terms read from outside lies below this slot.
    bound: usize,
    records: Records<Inner>,
    adjoints: Vec<Inner>,
    scratch: Vec<Inner>,
    value: Inner,
    shares: Shares<Inner>,
}

/// The value and the gradient of some terms.
pub(crate) struct Subtotal<Inner>(Inner, Vec<Share<Inner>>);

impl<Inner: Scalar> Terms<Inner> {
    /// What [`new`](Self::new) needs to know of the tape that is recording on this thread, if a sum can fork from it.
    pub(crate) fn bound() -> Option<usize> {
        cursor::with_open_records(|records: &mut Records<Inner>| records.first_free_slot())
            .filter(|&bound| bound < BATCH_SLOTS.start)
    }

    pub(crate) fn new(bound: usize) -> Self {
        let (records, value): (Records<Inner>, Inner) = (Records::new(BATCH_SLOTS.start), Inner::constant(-0.0));
        Terms { bound, records, adjoints: Vec::new(), scratch: Vec::new(), value, shares: Shares::new(bound) }
    }

    /// Adds what `batch` gives, and tells how many slots that took.
    pub(crate) fn add(&mut self, batch: impl FnOnce() -> Reverse<Inner>) -> usize {
        let offset: usize = NEXT_BATCH.fetch_add(BATCH_SPACING, Ordering::Relaxed) % BATCH_SLOTS.len();
        let first_slot: usize = BATCH_SLOTS.start + offset;
        self.records.restart(first_slot);
        let sum: Reverse<Inner> = cursor::record(&mut self.records, batch);
        let count: usize = self.records.slots() - first_slot;
        NEXT_BATCH.fetch_add(count, Ordering::Relaxed);
        self.value = self.value + sum.value;
        if sum.slot != CONSTANT {
            self.adjoints.clear();
            self.adjoints.resize(count, Inner::constant(0.0));
            let mut window: Window<Inner> = Window {
                first_slot: first_slot as Slot,
                dense: &mut self.adjoints,
                shares: &mut self.shares,
                whole: &[],
            };
            let seed: &mut Inner = window.at(sum.slot);
            *seed = *seed + Inner::constant(1.0);
            self.records.sweep::<true>(&mut window, &mut self.scratch);
        }
        count
    }

    pub(crate) fn finish(self) -> Subtotal<Inner> {
        Subtotal(self.value, self.shares.finish(self.bound))
    }
}

/// Records the sum of the tasks' subtotals on this thread's tape.
pub(crate) fn total<Inner: Scalar>(subtotals: Vec<Subtotal<Inner>>) -> Reverse<Inner> {
    let value: Inner = subtotals.iter().fold(Inner::constant(-0.0), |value, subtotal| value + subtotal.0);
    let shares = subtotals.into_iter().flat_map(|subtotal| subtotal.1);
    Reverse::chain_many(value, shares.map(|(slot, weight)| (Reverse { value, slot }, weight)))
}
