//! Records that stand for many edges at once, as those of arithmetic on whole arrays and of matrix products do.

use super::{CONSTANT, Code, Pullback, Records, Slot, cursor};
use crate::Scalar;
use std::ops::Deref;

/// The edges into some consecutive results, in a form that is quicker to apply.
pub(crate) trait Block<Inner> {
    /// Carries the results' adjoints to the operands. It may add to that of the constant slot.
    fn pull(&self, sweep: Sweep<'_, Inner>);

    /// Calls `visit` with the result's index, the operand and the weight of each edge into a result that `is_used`.
    fn for_each_edge(&self, store: &Store<Inner>, is_used: &[bool], visit: &mut dyn FnMut(usize, Slot, Inner));

    /// How many edges it stands for.
    fn edge_count(&self) -> usize;
}

/// What a block works on in the reverse sweep.
pub(crate) struct Sweep<'sweep, Inner> {
    /// The adjoints of its results.
    pub(crate) seeds: &'sweep [Inner],
    /// The adjoints of all slots before them.
    pub(crate) adjoints: &'sweep mut [Inner],
    pub(crate) store: &'sweep Store<Inner>,
    pub(crate) scratch: &'sweep mut Vec<Inner>,
    /// Whether zero times infinity must be zero.
    pub(crate) is_guarded: bool,
}

/// A stack of numbers that hands out used memory without clearing it.
pub(crate) struct Buffer<Inner> {
    memory: Vec<Inner>,
    length: usize,
}

impl<Inner: Scalar> Buffer<Inner> {
    /// Adds some numbers, which the caller must set.
    #[inline]
    pub(crate) fn grow(&mut self, count: usize) -> &mut [Inner] {
        self.length += count;
        if self.memory.len() < self.length {
            self.extend_memory();
        }
        &mut self.memory[self.length - count..self.length]
    }

    #[cold]
    fn extend_memory(&mut self) {
        self.memory.try_reserve(self.length - self.memory.len()).unwrap_or_else(|_| super::tape_is_full());
        self.memory.resize(self.length, Inner::constant(0.0));
    }
}

impl<Inner> Buffer<Inner> {
    #[inline]
    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }
}

impl<Inner> Deref for Buffer<Inner> {
    type Target = [Inner];

    #[inline]
    fn deref(&self) -> &[Inner] {
        &self.memory[..self.length]
    }
}

/// The memory of a tape's blocks, which lasts from one call to the next as the tape's own does.
pub(crate) struct Store<Inner> {
    /// Weights and values for the reverse sweep.
    pub(crate) kept: Buffer<Inner>,
    /// The slots of operands that lie on no grid.
    pub(crate) slots: Vec<Slot>,
    /// What one block needs while it is made.
    pub(crate) scratch: Buffer<Inner>,
}

impl<Inner> Default for Store<Inner> {
    fn default() -> Self {
        let empty = || Buffer { memory: Vec::new(), length: 0 };
        Store { kept: empty(), slots: Vec::new(), scratch: empty() }
    }
}

impl<Inner> Store<Inner> {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.kept.truncate(0);
        self.slots.clear();
    }
}

/// The store of the tape that is recording on this thread, on loan while a block is made.
pub(crate) struct Recorder<Inner: Scalar> {
    pub(crate) store: Store<Inner>,
}

impl<Inner: Scalar> Recorder<Inner> {
    /// Borrows the store, unless no tape is open or its adjoints will not lie side by side, as in a parallel task.
    #[inline]
    pub(crate) fn open() -> Option<Self> {
        let lend = |records: &mut Records<Inner>| {
            #[cfg(feature = "rayon")]
            if records.is_of_task() {
                return None;
            }
            Some(Recorder { store: std::mem::take(&mut records.store) })
        };
        cursor::with_open_records(lend).flatten()
    }

    /// Records a block with `count` results, and gives the first of their slots.
    #[inline]
    pub(crate) fn push(count: usize, block: impl Block<Inner> + 'static) -> Slot {
        cursor::push_code::<Inner>(count, &[], Code::Block(Box::new(block)))
    }
}

impl<Inner: Scalar> Drop for Recorder<Inner> {
    #[inline]
    fn drop(&mut self) {
        cursor::with_open_records(|records: &mut Records<Inner>| std::mem::swap(&mut records.store, &mut self.store));
    }
}

impl<Inner: Scalar> Records<Inner> {
    #[inline(never)]
    pub(super) fn apply_block(
        &self,
        (pullback, block): (&Pullback<Inner>, &dyn Block<Inner>),
        adjoints: &mut [Inner],
        scratch: &mut Vec<Inner>,
        is_guarded: bool,
    ) {
        let (adjoints, later): (&mut [Inner], &mut [Inner]) = adjoints.split_at_mut(pullback.results.start);
        let seeds: &[Inner] = &later[..pullback.results.len()];
        if !seeds.iter().all(|seed| seed.vanishes()) {
            block.pull(Sweep { seeds, adjoints, store: &self.store, scratch, is_guarded });
            adjoints[CONSTANT as usize] = Inner::constant(0.0);
        }
    }

    /// Whether blocks are so much of the tape that a sweep per result beats turning them into edges.
    pub(super) fn blocks_prefer_sweeps(&self, results: usize) -> bool {
        let edges_of = |pullback: &Pullback<Inner>| match &pullback.code {
            Code::Block(block) => block.edge_count() as f64,
            _ => 0.0,
        };
        let (in_blocks, alone): (f64, f64) = (self.pullbacks.iter().map(edges_of).sum(), self.edges.len() as f64);
        // Rough costs, in units of one edge of a linear map in one direction.
        let sweep: f64 = 0.3 * in_blocks + 10.0 * alone + 3.0 * self.slots() as f64;
        let directions: f64 = results.min(self.first_result) as f64;
        in_blocks > 0.0 && results as f64 * sweep <= (in_blocks + alone) * (60.0 + directions)
    }
}
