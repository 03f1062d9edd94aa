//! Large plain arrays, whose conversion is put off until some code needs their entries.
//!
//! The twin of such an array has its shape and its memory, but no entry is set. A product reads the plain array in its
//! place, and adds to a gradient of the array's own, which the operator hands out as it is. Arithmetic reads a constant
//! one in place too. Any other use fills the twin first.
//!
//! Only arrays behind shared references wait, and only for a twin that has [guards](guard). Those come
//! before each use of a parameter that is not known to end up here, so no other code meets an entry that is not set.

mod arguments;
mod constants;
mod guard;

pub(super) use arguments::take_gradient;
pub(crate) use arguments::{Deferral, Pending};
pub(crate) use constants::convert_at_once;
pub(super) use constants::defer_constant;
pub use constants::{Constants, Converting};
pub use guard::{Unguarded, Use};

use super::bulk::{Gradient, Plane, Start};
use crate::tape::{CONSTANT, Slot};
use crate::{Reverse, Scalar};
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// A smaller array costs less to convert than to keep track of.
const FEWEST_ENTRIES: usize = 1024;

/// An array in standard layout, and its twin.
pub(super) struct Deferred {
    source: Start<f64>,
    twin: *mut Reverse<f64>,
    count: usize,
    /// Its position among the operator's arrays, or else among the constants.
    position: usize,
    is_varied: bool,
    /// Whether it is an operator's argument, which lasts until the sweep is over.
    is_lasting: bool,
    /// The slot of its first entry, if it is varied. The slots are used only once the twin is filled.
    first: Slot,
    is_filled: bool,
    gradient: Gradient,
}

thread_local! {
    /// The arrays since the start of the innermost operator that defers any, by the address of their twins.
    static ARRAYS: RefCell<Vec<Deferred>> = const { RefCell::new(Vec::new()) };
    /// How many of them are not filled.
    static UNFILLED: Cell<usize> = const { Cell::new(0) };
}

/// Whether a twin in this mode may meet an array that is not filled.
#[inline(always)]
pub fn is_deferring<Mode: Scalar>() -> bool {
    typeid::of::<Mode>() == typeid::of::<Reverse<f64>>() && UNFILLED.get() > 0
}

impl Deferred {
    /// A constant array and its twin with no entry set, if the items are many plain floats and the twin is of first order.
    fn new<Item, Twin>(items: &[Item], position: usize) -> Option<(Deferred, Vec<Twin>)> {
        let (source, count): (Start<f64>, usize) = (source_of(items)?, items.len());
        let mut twins: Vec<Twin> = Vec::with_capacity(count);
        let Start::<Reverse<f64>>::Varied(twin) = Start::of(twins.as_mut_ptr().cast_const())? else { return None };
        let twin: *mut Reverse<f64> = twin.cast_mut();
        // SAFETY: there is room, the entries need no drop, and the guards let nothing read one until all are set.
        unsafe {
            // A missed guard shows in the value, or else in the sweep.
            if cfg!(debug_assertions) {
                (0..count).for_each(|index| twin.add(index).write(Reverse { value: f64::NAN, slot: Slot::MAX }));
            }
            twins.set_len(count);
        }
        let (is_varied, is_lasting, is_filled): (bool, bool, bool) = (false, false, false);
        Some((
            Deferred {
                source,
                twin,
                count,
                position,
                is_varied,
                is_lasting,
                first: CONSTANT,
                is_filled,
                gradient: Gradient::new(source, count),
            },
            twins,
        ))
    }

    fn fill(&mut self) {
        if std::mem::replace(&mut self.is_filled, true) {
            return;
        }
        UNFILLED.set(UNFILLED.get() - 1);
        // SAFETY: the array and its twin last while they are listed, and no code holds a reference to an entry yet.
        unsafe {
            let twin = std::slice::from_raw_parts_mut(self.twin.cast(), self.count);
            super::bulk::enter(Plane::new(self.source, [1, self.count], [0, 1]), self.first, twin);
        }
    }

    fn slots(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count
    }

    /// Adds the adjoints of its slots to its gradient, and tells whether a sweep with guards is due.
    ///
    /// The sweep has left out the `gaps`. An array there may be filled by now, since a pullback can run any twin.
    fn complete(&mut self, adjoints: &[f64], gaps: &[Range<usize>]) -> bool {
        let is_left_out: bool = gaps.binary_search_by_key(&self.slots().start, |gap| gap.start).is_ok();
        let shares: &[f64] = if is_left_out { &[] } else { &adjoints[self.slots()] };
        self.gradient.complete(shares)
    }
}

/// Calls `action` with the array that is not filled and has an entry at this address, and the entry's index.
#[inline(always)]
fn with_array<Mode: Scalar, Output>(
    start: Start<Mode>,
    action: impl FnOnce(&mut Deferred, usize) -> Output,
) -> Option<Output> {
    let (Start::Varied(entry), true) = (start, is_deferring::<Mode>()) else { return None };
    std::hint::cold_path();
    ARRAYS.with_borrow_mut(|arrays| {
        let index: usize = arrays.partition_point(|array| array.twin.addr() <= entry.addr()).checked_sub(1)?;
        let offset: usize = (entry.addr() - arrays[index].twin.addr()) / size_of::<Reverse<f64>>();
        (offset < arrays[index].count && !arrays[index].is_filled).then(|| action(&mut arrays[index], offset))
    })
}

/// Sets the entries of the array that has one at this address, if they are not set.
#[inline(always)]
pub(super) fn fill<Mode: Scalar>(start: Start<Mode>) {
    with_array(start, |array, _| array.fill());
}

/// Sets the entries of every array.
#[inline]
pub fn fill_all<Mode: Scalar>() {
    if is_deferring::<Mode>() {
        ARRAYS.with_borrow_mut(|arrays| arrays.iter_mut().for_each(Deferred::fill));
    }
}

/// An address at which the same entry can be read: in the plain array if it is constant, and otherwise in the twin.
#[inline(always)]
pub(super) fn readable<Mode: Scalar>(start: Start<Mode>) -> Start<Mode> {
    let constants = |array: &mut Deferred, offset: usize| -> Option<Start<Mode>> {
        if array.is_varied {
            array.fill();
        }
        array.source.offset(offset as isize).as_constants().filter(|_| !array.is_varied)
    };
    with_array(start, constants).flatten().unwrap_or(start)
}

/// An entry of an operator's argument that is not filled.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Its address in the plain array, which lasts until the sweep is over.
    pub(super) source: Start<f64>,
    pub(super) is_varied: bool,
    twin: *mut Reverse<f64>,
    offset: usize,
}

impl Entry {
    #[inline(always)]
    pub(super) fn at<Mode: Scalar>(start: Start<Mode>) -> Option<Entry> {
        with_array(start, |&mut Deferred { source, is_varied, is_lasting, twin, .. }, offset| {
            is_lasting.then_some(Entry { source: source.offset(offset as isize), is_varied, twin, offset })
        })?
    }

    /// Lends out the array's gradient, with the entry's position in it.
    pub(super) fn with_gradient(&self, action: impl FnOnce(&mut Gradient, usize)) {
        ARRAYS.with_borrow_mut(|arrays| {
            let index: usize = arrays.partition_point(|array| array.twin < self.twin);
            action(&mut arrays[index].gradient, self.offset);
        });
    }
}

/// The address of some items, if they are an array that an operator would defer.
#[inline(always)]
fn source_of<Item>(items: &[Item]) -> Option<Start<f64>> {
    Start::<f64>::of(items.as_ptr())?.as_constants().filter(|_| items.len() >= FEWEST_ENTRIES)
}
