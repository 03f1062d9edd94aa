//! The tape: a flat list of edges `adjoint[operand] += weight * adjoint[result]`, applied backwards.
//!
//! Slot 0 stands for every constant, the inputs come next, and each later slot is the position of its first edge,
//! plus the slots before it that have no edge here: those of reverse code and of other threads.

#[cfg(feature = "ndarray")]
pub(crate) mod block;
pub(crate) mod cursor;
#[cfg(feature = "rayon")]
pub(crate) mod fork;
pub(crate) mod linear;
pub(crate) mod rewind;
mod sweep;

use crate::{Reverse, Scalar};
use std::any::Any;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::Range;

/// The index of an adjoint.
pub(crate) type Slot = u32;

/// The slot of a value that has no adjoint.
pub(crate) const CONSTANT: Slot = 0;

#[derive(Clone, Copy)]
struct Edge<Inner> {
    result: Slot,
    operand: Slot,
    weight: Inner,
}

type PullbackCode<Inner> = Box<dyn Fn(&[Inner], &mut [Inner])>;

/// A record that runs its own reverse code.
struct Pullback<Inner> {
    results: Range<usize>,
    /// How many edges come before it.
    position: usize,
    /// A range of [`Records::operands`].
    operands: Range<usize>,
    code: Code<Inner>,
}

enum Code<Inner> {
    Rule(PullbackCode<Inner>),
    #[cfg(feature = "ndarray")]
    Block(block::Block),
    #[cfg(feature = "rayon")]
    Fork(fork::Fork<Inner>),
}

/// What a forward pass leaves behind.
struct Records<Inner> {
    first_result: usize,
    /// How many slots since then have no edge here.
    skipped: usize,
    /// The end of the slots that these records may use.
    slot_limit: usize,
    edges: Vec<Edge<Inner>>,
    pullbacks: Vec<Pullback<Inner>>,
    operands: Vec<Slot>,
    #[cfg(feature = "ndarray")]
    store: block::Store<Inner>,
    #[cfg(feature = "rayon")]
    role: fork::Role<Inner>,
}

impl<Inner> Records<Inner> {
    fn new(first_result: usize) -> Self {
        Records {
            first_result,
            skipped: 0,
            slot_limit: Slot::MAX as usize,
            edges: Vec::new(),
            pullbacks: Vec::new(),
            operands: Vec::new(),
            #[cfg(feature = "ndarray")]
            store: block::Store::default(),
            #[cfg(feature = "rayon")]
            role: fork::Role::default(),
        }
    }

    /// Forgets the records, and keeps their memory.
    #[inline]
    fn restart(&mut self, first_result: usize) {
        (self.first_result, self.skipped) = (first_result, 0);
        self.edges.clear();
        self.pullbacks.clear();
        self.operands.clear();
        #[cfg(feature = "ndarray")]
        self.store.truncate(block::Lengths::default());
    }

    /// The slot of an edge that is recorded now, less its position.
    #[inline(always)]
    fn origin(&self) -> usize {
        self.first_result + self.skipped
    }

    #[inline(always)]
    fn slots(&self) -> usize {
        self.origin() + self.edges.len()
    }

    /// Records reverse code for the next `count` slots, and gives the first. Its operands start at `start`.
    #[inline(always)]
    fn push_code(&mut self, count: usize, start: usize, code: Code<Inner>) -> Slot {
        let first: usize = self.slots();
        if first + count > self.slot_limit {
            tape_is_full();
        }
        let operands: Range<usize> = start..self.operands.len();
        self.pullbacks.extend(Some(Pullback {
            results: first..first + count,
            position: self.edges.len(),
            operands,
            code,
        }));
        self.skipped += count;
        first as Slot
    }

    fn reserve(&mut self, count: usize) {
        #[cfg(feature = "rayon")]
        if self.slots() + count > self.slot_limit {
            self.claim_block(count);
        }
        if self.slots() + count > self.slot_limit || self.edges.try_reserve(count.max(256)).is_err() {
            tape_is_full();
        }
    }
}

/// The memory of a tape, which each thread keeps between calls.
struct Storage<Inner> {
    records: Records<Inner>,
    adjoints: Vec<Inner>,
    scratch: Vec<Inner>,
    /// The adjoints of a sweep that leaves some slots out.
    #[cfg(feature = "ndarray")]
    gapped: block::Buffer<Inner>,
}

thread_local! {
    /// Idle storage of any mode, the most recently used last.
    static POOL: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// How many idle tapes a thread keeps.
const POOL_SIZE: usize = 32;

/// One reverse-mode derivative: make the inputs, record a function of them, and sweep as often as needed.
///
/// A tape owns its records, so it can outlive the call that made it. Its memory goes back to the thread when it drops.
///
/// ```
/// use adjoin_runtime::{Reverse, Tape};
///
/// let mut tape: Tape<f64> = Tape::new();
/// let (x, y) = (tape.input(3.0), tape.input(4.0));
/// let result: Reverse<f64> = tape.record(|| x * x * y);
/// assert_eq!(tape.sweep(|seeds| seeds.add(result, 1.0)), [24.0, 9.0]);
/// ```
pub struct Tape<Inner: Scalar>(ManuallyDrop<Box<Storage<Inner>>>);

/// The adjoints that a sweep starts from.
pub struct Seeds<'tape, Inner>(&'tape mut [Inner]);

impl<Inner: Scalar> Seeds<'_, Inner> {
    /// Adds to the adjoint of a value.
    #[inline]
    pub fn add(&mut self, result: Reverse<Inner>, seed: Inner) {
        if result.slot != CONSTANT {
            let adjoint: &mut Inner = self.0.get_mut(result.slot as usize).unwrap_or_else(|| stray_value());
            *adjoint = *adjoint + seed;
        }
    }
}

impl<Inner: Scalar> Tape<Inner> {
    /// An empty tape, in memory that this thread has used before if there is any.
    #[inline]
    pub fn new() -> Self {
        let idle = |pool: &RefCell<Vec<Box<dyn Any>>>| -> Option<Box<Storage<Inner>>> {
            let mut pool = pool.borrow_mut();
            let index: usize = pool.iter().rposition(|storage| storage.is::<Storage<Inner>>())?;
            pool.swap_remove(index).downcast().ok()
        };
        Tape(ManuallyDrop::new(POOL.try_with(idle).ok().flatten().unwrap_or_else(|| {
            Box::new(Storage {
                records: Records::new(1),
                adjoints: Vec::new(),
                scratch: Vec::new(),
                #[cfg(feature = "ndarray")]
                gapped: block::Buffer::EMPTY,
            })
        })))
    }

    /// Makes the next input.
    ///
    /// # Panics
    /// If something has been recorded already.
    #[inline]
    pub fn input(&mut self, value: Inner) -> Reverse<Inner> {
        Reverse { value, slot: self.input_slots(1).start }
    }

    /// Makes the next inputs, one per value.
    #[inline]
    pub fn inputs<Values: ExactSizeIterator<Item = Inner>>(
        &mut self,
        values: Values,
    ) -> impl ExactSizeIterator<Item = Reverse<Inner>> + use<Inner, Values> {
        self.input_slots(values.len()).zip(values).map(|(slot, value)| Reverse { value, slot })
    }

    #[inline]
    pub(crate) fn input_slots(&mut self, count: usize) -> Range<Slot> {
        let records: &mut Records<Inner> = &mut self.0.records;
        assert!(records.slots() == records.first_result, "adjoin: a tape's inputs come before what it records");
        let start: Slot = records.first_result as Slot;
        let Ok(end) = Slot::try_from(records.first_result.saturating_add(count)) else { tape_is_full() };
        records.first_result = end as usize;
        start..end
    }

    /// Runs `body` and records its operations on values of this mode.
    #[inline(always)]
    pub fn record<Output>(&mut self, body: impl FnOnce() -> Output) -> Output {
        cursor::record(&mut self.0.records, body)
    }

    /// Sweeps backwards from the adjoints that `seed` sets, and returns those of the inputs, in order.
    ///
    /// Zero times infinity shows as a NaN. Only then is `seed` called again, for a sweep with guards.
    #[inline]
    pub fn sweep(&mut self, mut seed: impl FnMut(&mut Seeds<'_, Inner>)) -> &[Inner] {
        seed(&mut self.cleared_seeds());
        let Storage { records, adjoints, scratch, .. } = &mut **self.0;
        records.sweep::<false>(adjoints.as_mut_slice(), scratch);
        if self.input_adjoints().iter().fold(false, |found, adjoint| found | adjoint.primal().is_nan()) {
            std::hint::cold_path();
            seed(&mut self.cleared_seeds());
            let Storage { records, adjoints, scratch, .. } = &mut **self.0;
            records.sweep::<true>(adjoints.as_mut_slice(), scratch);
        }
        self.input_adjoints()
    }

    #[inline]
    fn cleared_seeds(&mut self) -> Seeds<'_, Inner> {
        let Storage { records, adjoints, .. } = &mut **self.0;
        adjoints.clear();
        adjoints.resize(records.slots(), Inner::constant(0.0));
        Seeds(adjoints)
    }

    /// The adjoints of the inputs after the last sweep, in order. It is empty before the first.
    #[inline]
    pub fn input_adjoints(&self) -> &[Inner] {
        self.0.adjoints.get(1..self.0.records.first_result).unwrap_or_default()
    }

    /// The adjoint of an input after the last sweep. That of a constant is zero.
    #[inline]
    pub fn adjoint(&self, input: Reverse<Inner>) -> Inner {
        *self.0.adjoints.get(input.slot as usize).unwrap_or_else(|| stray_value())
    }

    /// How many inputs have been made.
    pub fn input_count(&self) -> usize {
        self.0.records.first_result - 1
    }

    /// How many edges have been recorded.
    pub fn edge_count(&self) -> usize {
        self.0.records.edges.len()
    }
}

impl<Inner: Scalar> Default for Tape<Inner> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Inner: Scalar> Drop for Tape<Inner> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let mut storage: Box<Storage<Inner>> = unsafe { ManuallyDrop::take(&mut self.0) };
        storage.records.restart(1);
        storage.adjoints.clear();
        // A thread that is ending has no pool any more, and the storage is freed.
        let _ = POOL.try_with(|pool| {
            let mut pool = pool.borrow_mut();
            if pool.len() == POOL_SIZE {
                pool.remove(0);
            }
            pool.push(storage);
        });
    }
}

#[cold]
#[inline(never)]
fn stray_value() -> ! {
    panic!(
        "adjoin: a differentiated value was used outside its gradient call or on another thread; \
         keep it inside the call, or pass it through `stop_gradient` first. \
         With the feature `rayon`, derivatives follow parallel iterators and `rayon::join`"
    )
}

#[cold]
#[inline(never)]
fn tape_is_full() -> ! {
    panic!("adjoin: the tape is out of memory or past its limit of 2^32 operands; differentiate in smaller pieces")
}
