//! The write end of the tape that is recording on this thread: the hottest code in the runtime.

use super::{CONSTANT, Code, Edge, PullbackCode, Records, Slot};
use crate::{Reverse, Scalar};
use std::any::TypeId;
use std::cell::Cell;
use std::ptr;

/// How many levels of derivative may lie around a tape, its own included.
const MAX_DEPTH: usize = 16;

/// Where the next edge goes.
///
/// While a tape records, `records` points to its `Records<Inner>`, `mode` is the id of `Inner`, and for each slot in
/// `next..end` there is room for an edge at `origin + slot`. Otherwise `records` is null and `next == end`.
#[derive(Clone)]
struct Cursor {
    next: Cell<usize>,
    end: Cell<usize>,
    origin: Cell<*mut ()>,
    records: Cell<*mut ()>,
    mode: Cell<TypeId>,
}

thread_local! {
    // A thread-local cannot be generic, so there is one cursor per depth. None has a destructor, which would put a
    // test on every access.
    static CURSORS: [Cursor; MAX_DEPTH + 1] = const { [const { Cursor::closed() }; MAX_DEPTH + 1] };
}

#[inline(always)]
fn is_plain<Inner: Scalar>() -> bool {
    TypeId::of::<Inner>() == TypeId::of::<f64>()
}

/// Calls `action` with the cursor of a mode. The first one belongs to `f64` alone, so it needs no test of its mode.
#[inline(always)]
fn with_cursor<Inner: Scalar, Output>(action: impl FnOnce(&Cursor) -> Output) -> Output {
    assert!(Inner::DEPTH < MAX_DEPTH, "adjoin: derivatives nest more than {MAX_DEPTH} deep");
    let cursors: *const [Cursor; MAX_DEPTH + 1] = CURSORS.with(ptr::from_ref);
    // SAFETY: a thread-local without a destructor lives as long as its thread. `action` runs outside `with`, since
    // that is not reliably inlined around a large closure.
    action(unsafe { &(*cursors)[if is_plain::<Inner>() { 0 } else { Inner::DEPTH + 1 }] })
}

impl Cursor {
    const fn closed() -> Cursor {
        Cursor {
            next: Cell::new(0),
            end: Cell::new(0),
            origin: Cell::new(ptr::null_mut()),
            records: Cell::new(ptr::null_mut()),
            mode: Cell::new(TypeId::of::<()>()),
        }
    }

    #[inline(always)]
    fn copy_from(&self, other: &Cursor) {
        self.next.set(other.next.get());
        self.end.set(other.end.get());
        self.origin.set(other.origin.get());
        self.records.set(other.records.get());
        self.mode.set(other.mode.get());
    }

    /// Points at the spare room of `records`.
    #[inline(always)]
    fn aim<Inner>(&self, records: &mut Records<Inner>) {
        self.next.set(records.slots());
        self.end.set((records.origin() + records.edges.capacity()).min(records.slot_limit).max(records.slots()));
        self.origin.set(records.edges.as_mut_ptr().wrapping_sub(records.origin()).cast());
    }

    /// Lends out the open records, with the edges written so far. `action` must not record.
    #[inline(always)]
    fn with_records<Inner: Scalar>(&self, action: impl FnOnce(&mut Records<Inner>)) {
        if self.mode.get() != TypeId::of::<Inner>() {
            super::stray_value();
        }
        // SAFETY: the mode matches, so `record` holds a unique borrow of these records and uses it only through this
        // cursor, and `push` has written every edge below `next`.
        let records: &mut Records<Inner> = unsafe {
            let records: &mut Records<Inner> = &mut *self.records.get().cast();
            records.edges.set_len(self.next.get() - records.origin());
            records
        };
        action(records);
        self.aim(records);
    }
}

/// Runs `body` with this thread's edges going to `records`, and then reopens whichever tape was open before.
#[inline(always)]
pub(super) fn record<Inner: Scalar, Output>(records: &mut Records<Inner>, body: impl FnOnce() -> Output) -> Output {
    struct Reopen<Inner: Scalar>(Cursor, std::marker::PhantomData<Inner>);
    impl<Inner: Scalar> Drop for Reopen<Inner> {
        #[inline(always)]
        fn drop(&mut self) {
            with_cursor::<Inner, ()>(|cursor| {
                cursor.with_records::<Inner>(|_| ());
                cursor.copy_from(&self.0);
            });
        }
    }
    let _reopen: Reopen<Inner> = with_cursor::<Inner, _>(|cursor| {
        let previous: Cursor = cursor.clone();
        cursor.aim(records);
        cursor.records.set(ptr::from_mut(records).cast());
        cursor.mode.set(TypeId::of::<Inner>());
        Reopen(previous, std::marker::PhantomData)
    });
    body()
}

/// Runs `body` with no tape of this mode open on this thread.
#[cfg(feature = "rayon")]
pub(crate) fn pause<Inner: Scalar, Output>(body: impl FnOnce() -> Output) -> Output {
    struct Resume<Inner: Scalar>(Cursor, std::marker::PhantomData<Inner>);
    impl<Inner: Scalar> Drop for Resume<Inner> {
        fn drop(&mut self) {
            with_cursor::<Inner, ()>(|cursor| cursor.copy_from(&self.0));
        }
    }
    let _resume: Resume<Inner> = Resume(with_cursor::<Inner, Cursor>(Cursor::clone), std::marker::PhantomData);
    with_cursor::<Inner, ()>(|cursor| cursor.copy_from(&Cursor::closed()));
    body()
}

/// Lends out the records of the tape of this mode that is open on this thread, if one is. `action` must not record.
#[inline]
pub(super) fn with_open_records<Inner: Scalar, Output>(
    action: impl FnOnce(&mut Records<Inner>) -> Output,
) -> Option<Output> {
    let mut output: Option<Output> = None;
    with_cursor::<Inner, ()>(|cursor| {
        if cursor.mode.get() == TypeId::of::<Inner>() {
            cursor.with_records::<Inner>(|records| output = Some(action(records)));
        }
    });
    output
}

/// Records the edges whose operand is active, and returns the slot of their result.
///
/// That is `result`, or a new slot if `result` is [`CONSTANT`] and some operand is active.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn push<Inner: Scalar, const EDGES: usize>(result: Slot, edges: [(Reverse<Inner>, Inner); EDGES]) -> Slot {
    let mut operands: Slot = CONSTANT;
    let mut index: usize = 0;
    while index < EDGES {
        operands |= edges[index].0.slot;
        index += 1;
    }
    if operands == CONSTANT {
        return result;
    }
    with_cursor::<Inner, Slot>(
        #[inline(always)]
        |cursor| {
            if cursor.next.get() + EDGES > cursor.end.get()
                || (!is_plain::<Inner>() && cursor.mode.get() != TypeId::of::<Inner>())
            {
                make_room_aside::<Inner>(EDGES);
            }
            let origin: *mut Edge<Inner> = cursor.origin.get().cast();
            let mut next: usize = cursor.next.get();
            let result: Slot = if result == CONSTANT { next as Slot } else { result };
            let mut index: usize = 0;
            while index < EDGES {
                let (operand, weight): (Reverse<Inner>, Inner) = edges[index];
                if operand.slot != CONSTANT {
                    // SAFETY: the test above leaves room for `EDGES` edges of this mode.
                    unsafe { origin.wrapping_add(next).write(Edge { result, operand: operand.slot, weight }) };
                    next += 1;
                }
                index += 1;
            }
            cursor.next.set(next);
            // SAFETY: the first slot of a result is at least 1, and `end` is at most `Slot::MAX`. Knowing this spares
            // the next operation its test for a constant.
            unsafe { std::hint::assert_unchecked(result != CONSTANT) };
            result
        },
    )
}

/// This convention preserves ten float registers and the usual one none, so callers need not spill around the call.
#[cfg(target_arch = "x86_64")]
#[cold]
#[inline(never)]
extern "win64-unwind" fn make_room_aside<Inner: Scalar>(count: usize) {
    make_room::<Inner>(count);
}

#[cfg(not(target_arch = "x86_64"))]
use make_room as make_room_aside;

#[cold]
#[inline(never)]
fn make_room<Inner: Scalar>(count: usize) {
    with_cursor::<Inner, ()>(|cursor| cursor.with_records::<Inner>(|records| records.reserve(count)));
}

/// Records reverse code for `count` results, and returns the first of their slots.
pub(crate) fn push_pullback<Inner: Scalar>(
    count: usize,
    operands: &[Reverse<Inner>],
    code: PullbackCode<Inner>,
) -> Slot {
    let mut first: Slot = CONSTANT;
    with_cursor::<Inner, ()>(|cursor| {
        cursor.with_records::<Inner>(|records| {
            let start: usize = records.operands.len();
            records.operands.extend(operands.iter().map(|operand| operand.slot));
            first = records.push_code(count, start, Code::Rule(code));
        });
    });
    first
}
