//! Tasks that record on other threads.
//!
//! Each task has edges of its own, and claims its slots in blocks from the tape that it forked from. So an active value
//! means the same on every thread, and leaves its task as it is, inside any type.

mod shares;
mod sum;
mod sweep;

pub(crate) use sum::{Terms, total};

use super::{Code, Edge, Pullback, Records, Slot, cursor, tape_is_full};
use crate::Scalar;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A task's blocks grow with its work, between these numbers of slots. The adjoints of the largest stay in cache.
const BLOCK_SIZES: Range<usize> = 32..4096;

/// What the tasks of one tape share.
struct Supply<Inner> {
    next_slot: AtomicUsize,
    /// The memory of tasks that are gone.
    spare: Mutex<Vec<Vec<Edge<Inner>>>>,
}

impl<Inner> Supply<Inner> {
    fn spare(&self) -> MutexGuard<'_, Vec<Vec<Edge<Inner>>>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The part that some records play among threads.
pub(super) struct Role<Inner> {
    supply: Option<Arc<Supply<Inner>>>,
    /// For a task, its finished pieces, and the position of the first edge after them.
    task: Option<(Vec<Piece<Inner>>, usize)>,
}

impl<Inner> Default for Role<Inner> {
    fn default() -> Self {
        Role { supply: None, task: None }
    }
}

enum Piece<Inner> {
    /// Edges at consecutive slots.
    Block {
        first_slot: usize,
        edges: Range<usize>,
    },
    Fork(Fork<Inner>),
}

/// What one task has recorded.
pub(crate) struct Task<Inner> {
    edges: Vec<Edge<Inner>>,
    pieces: Vec<Piece<Inner>>,
    supply: Arc<Supply<Inner>>,
}

impl<Inner> Drop for Task<Inner> {
    fn drop(&mut self) {
        self.edges.clear();
        self.supply.spare().push(std::mem::take(&mut self.edges));
    }
}

impl<Inner> Task<Inner> {
    /// Calls `visit` with the first slot and the edges of each block, the last one first.
    fn for_each_block(&self, visit: &mut dyn FnMut(usize, &[Edge<Inner>])) {
        for piece in self.pieces.iter().rev() {
            match piece {
                Piece::Block { first_slot, edges } => visit(*first_slot, &self.edges[edges.clone()]),
                Piece::Fork(fork) => fork.for_each_block(visit),
            }
        }
    }
}

/// Tasks that ran side by side.
pub(super) struct Fork<Inner> {
    /// All their slots lie in here, and all that they may read from outside lie below.
    slots: Range<usize>,
    tasks: Vec<Task<Inner>>,
}

impl<Inner> Fork<Inner> {
    /// Calls `visit` with the first slot and the edges of each block, the last one first.
    pub(super) fn for_each_block(&self, visit: &mut dyn FnMut(usize, &[Edge<Inner>])) {
        self.tasks.iter().rev().for_each(|task| task.for_each_block(visit));
    }

    /// Panics unless [`for_each_block`](Self::for_each_block) comes to every use of a value before its definition.
    pub(super) fn check_independence(&self) {
        let mut is_defined: Vec<bool> = vec![false; self.slots.len()];
        self.for_each_block(&mut |first, edges| {
            let is_late = |edge: &Edge<Inner>| {
                is_defined.get((edge.operand as usize).wrapping_sub(self.slots.start)) == Some(&true)
            };
            if edges.iter().any(is_late) {
                crossed_between_tasks();
            }
            is_defined[first - self.slots.start..][..edges.len()].fill(true);
        });
    }
}

impl<Inner> Records<Inner> {
    /// If these are a task's records, moves them on to a new block with room for `count` edges.
    pub(super) fn claim_block(&mut self, count: usize) {
        self.end_block();
        let (Some(supply), Some(_)) = (&self.role.supply, &self.role.task) else { return };
        let size: usize = self.edges.len().clamp(BLOCK_SIZES.start, BLOCK_SIZES.end).max(count);
        let first: usize = supply.next_slot.fetch_add(size, Ordering::Relaxed);
        if first + size > Slot::MAX as usize {
            tape_is_full();
        }
        (self.skipped, self.slot_limit) = (first - self.edges.len(), first + size);
    }

    /// Whether these are the records of a task or of a batch of terms.
    #[cfg(feature = "ndarray")]
    pub(super) fn is_of_task(&self) -> bool {
        self.role.task.is_some() || self.first_result >= sum::BATCH_SLOTS.start
    }

    fn end_block(&mut self) {
        let origin: usize = self.origin();
        if let Some((pieces, start)) = &mut self.role.task
            && *start < self.edges.len()
        {
            pieces.push(Piece::Block { first_slot: origin + *start, edges: *start..self.edges.len() });
            *start = self.edges.len();
        }
    }

    /// The first slot that no value has yet, on any thread.
    fn first_free_slot(&self) -> usize {
        match (&self.role.supply, &self.role.task) {
            (Some(supply), Some(_)) => supply.next_slot.load(Ordering::Relaxed),
            _ => self.slots(),
        }
    }
}

/// Whether this thread records for a task. Reverse code cannot stay there, since another thread may sweep it.
pub(crate) fn is_in_task<Inner: Scalar>() -> bool {
    cursor::with_open_records::<Inner, bool>(|records| records.role.task.is_some()).unwrap_or(false)
}

/// A fork whose tasks are running.
pub(crate) struct OpenFork<Inner> {
    first_slot: usize,
    supply: Arc<Supply<Inner>>,
}

impl<Inner: Scalar> OpenFork<Inner> {
    /// Forks the tape that is recording on this thread, if one is.
    pub(crate) fn new() -> Option<Self> {
        cursor::with_open_records(|records: &mut Records<Inner>| {
            let first_slot: usize = records.first_free_slot();
            let fresh = || Arc::new(Supply { next_slot: AtomicUsize::new(0), spare: Mutex::default() });
            let supply: Arc<Supply<Inner>> = records.role.supply.get_or_insert_with(fresh).clone();
            if records.role.task.is_none() {
                supply.next_slot.store(first_slot, Ordering::Relaxed);
            }
            OpenFork { first_slot, supply }
        })
    }

    /// Runs one task on this thread.
    pub(crate) fn record(&self, body: impl FnOnce()) -> Task<Inner> {
        let mut records: Records<Inner> = Records::new(0);
        records.slot_limit = 0;
        records.edges = self.supply.spare().pop().unwrap_or_default();
        records.role = Role { supply: Some(self.supply.clone()), task: Some((Vec::new(), 0)) };
        cursor::record(&mut records, body);
        records.end_block();
        let pieces: Vec<Piece<Inner>> = records.role.task.map(|(pieces, _)| pieces).unwrap_or_default();
        Task { edges: records.edges, pieces, supply: self.supply.clone() }
    }

    /// Leaves the tasks on the tape that they forked from.
    pub(crate) fn close(self, tasks: Vec<Task<Inner>>) {
        let slots: Range<usize> = self.first_slot..self.supply.next_slot.load(Ordering::Relaxed);
        if tasks.iter().all(|task| task.pieces.is_empty()) {
            return;
        }
        cursor::with_open_records(|records: &mut Records<Inner>| {
            records.end_block();
            let fork: Fork<Inner> = Fork { slots: slots.clone(), tasks };
            if let Some((pieces, _)) = &mut records.role.task {
                return pieces.push(Piece::Fork(fork));
            }
            records.skipped += slots.len();
            let position: usize = records.edges.len();
            records.pullbacks.push(Pullback { results: slots, position, operands: 0..0, code: Code::Fork(fork) });
        });
    }
}

#[cold]
fn crossed_between_tasks() -> ! {
    panic!(
        "adjoin: a differentiated value went from one parallel task to another, through a lock or a channel: \
         return it from the closure, and combine the results with `sum`, `reduce` or `collect`"
    )
}
