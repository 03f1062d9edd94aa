//! Large arrays among a gradient's arguments, whose conversion is put off until some code needs their entries.
//!
//! The twin of such an array has its shape and its memory, but no entry is set. A product reads the plain array in its
//! place, and adds to a gradient of the array's own, which the operator hands out as it is. Arithmetic reads a constant
//! one in place too. Any other use fills the twin first.
//!
//! An operator defers only arrays behind shared references, and only for a twin that has [guards](guard). Those come
//! before each use of a parameter that is not known to end up here, so no other code meets an entry that is not set.

mod guard;

pub use guard::{Unguarded, Use};

use super::bulk::{Plane, Start};
use super::entry::renamed;
use crate::convert::same_type;
use crate::tape::{CONSTANT, Slot};
use crate::{Real, Reverse, Scalar, Tape};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Range;

/// A smaller array costs less to convert than to keep track of.
const FEWEST_ENTRIES: usize = 1024;

/// The gradient by an array, in its width.
pub(super) enum Gradient {
    Wide(Vec<f64>),
    Narrow(Vec<f32>),
}

/// An array in standard layout, and its twin.
pub(super) struct Deferred {
    source: Start<f64>,
    twin: *mut Reverse<f64>,
    count: usize,
    /// Its position among the operator's deferred arrays, in the order of their gradients.
    position: usize,
    is_varied: bool,
    /// The slot of its first entry, if it is varied. The slots are used only once the twin is filled.
    first: Slot,
    is_filled: bool,
    gradient: Option<Gradient>,
}

thread_local! {
    /// The arrays of the innermost operator that defers any, by the address of their twins.
    static ARRAYS: RefCell<Vec<Deferred>> = const { RefCell::new(Vec::new()) };
    /// How many of them are not filled.
    static UNFILLED: Cell<usize> = const { Cell::new(0) };
    /// The gradients that an operator is handing out, in order, with the addresses of their arrays.
    static GRADIENTS: RefCell<VecDeque<(usize, Gradient)>> = const { RefCell::new(VecDeque::new()) };
}

/// Whether a twin in this mode may meet an array that is not filled.
#[inline(always)]
pub fn is_deferring<Mode: Scalar>() -> bool {
    typeid::of::<Mode>() == typeid::of::<Reverse<f64>>() && UNFILLED.get() > 0
}

impl Deferred {
    fn fill(&mut self) {
        if std::mem::replace(&mut self.is_filled, true) {
            return;
        }
        UNFILLED.set(UNFILLED.get() - 1);
        // SAFETY: the operator's arguments and their twins outlive it, and no code has borrowed the twin's entries yet.
        unsafe {
            let twin = std::slice::from_raw_parts_mut(self.twin.cast(), self.count);
            super::bulk::enter(Plane::new(self.source, [1, self.count], [0, 1]), self.first, twin);
        }
    }

    fn slots(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count
    }

    fn gradient(&mut self) -> &mut Gradient {
        self.gradient.get_or_insert_with(|| match self.source {
            Start::Narrow(_) => Gradient::Narrow(vec![0.0; self.count]),
            _ => Gradient::Wide(vec![0.0; self.count]),
        })
    }

    /// Adds the adjoints of its slots to its gradient, and tells whether that has a NaN.
    fn complete(&mut self, adjoints: &[f64]) -> bool {
        let shares: &[f64] = if self.is_filled { &adjoints[self.slots()] } else { &[] };
        match self.gradient() {
            Gradient::Wide(gradient) => super::bulk::add_and_find_nan(gradient, shares),
            Gradient::Narrow(gradient) => super::bulk::add_and_find_nan(gradient, shares),
        }
    }
}

/// Calls `action` with the array that is not filled and has an entry at this address, its index, and the entry's.
#[inline(always)]
fn with_array<Mode: Scalar, Output>(
    start: Start<Mode>,
    action: impl FnOnce(&mut Deferred, usize, usize) -> Output,
) -> Option<Output> {
    let (Start::Varied(entry), true) = (start, is_deferring::<Mode>()) else { return None };
    std::hint::cold_path();
    ARRAYS.with_borrow_mut(|arrays| {
        let index: usize = arrays.partition_point(|array| array.twin.addr() <= entry.addr()).checked_sub(1)?;
        let offset: usize = (entry.addr() - arrays[index].twin.addr()) / size_of::<Reverse<f64>>();
        (offset < arrays[index].count && !arrays[index].is_filled).then(|| action(&mut arrays[index], index, offset))
    })
}

/// Sets the entries of the array that has one at this address, if they are not set.
#[inline(always)]
pub(super) fn fill<Mode: Scalar>(start: Start<Mode>) {
    with_array(start, |array, _, _| array.fill());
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
    let constants = |array: &mut Deferred, _: usize, offset: usize| -> Option<Start<Mode>> {
        if array.is_varied {
            array.fill();
        }
        array.source.offset(offset as isize).as_constants().filter(|_| !array.is_varied)
    };
    with_array(start, constants).flatten().unwrap_or(start)
}

/// An entry of an array that is not filled.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Its address in the plain array, which lasts until the sweep is over.
    pub(super) source: Start<f64>,
    pub(super) is_varied: bool,
    index: usize,
    offset: usize,
}

impl Entry {
    #[inline(always)]
    pub(super) fn at<Mode: Scalar>(start: Start<Mode>) -> Option<Entry> {
        with_array(start, |array, index, offset| Entry {
            source: array.source.offset(offset as isize),
            is_varied: array.is_varied,
            index,
            offset,
        })
    }

    /// Lends out the array's gradient, with the entry's position in it.
    pub(super) fn with_gradient(&self, action: impl FnOnce(&mut Gradient, usize)) {
        ARRAYS.with_borrow_mut(|arrays| action(arrays[self.index].gradient(), self.offset));
    }
}

/// The address of some items, if they are an array that an operator would defer.
#[inline(always)]
fn source_of<Item>(items: &[Item]) -> Option<Start<f64>> {
    let source = same_type(items.as_ptr()).map(Start::Wide).or_else(|start| same_type(start).map(Start::Narrow));
    source.ok().filter(|_| items.len() >= FEWEST_ENTRIES)
}

/// The gradient by some items, if the operator that is handing out its gradient has deferred them.
#[inline]
pub(super) fn take_gradient<Item, Float>(items: &[Item]) -> Option<Vec<Float>> {
    source_of(items)?;
    let is_next = |(address, _): &mut (usize, Gradient)| *address == items.as_ptr().addr();
    Some(match GRADIENTS.with_borrow_mut(|gradients| gradients.pop_front_if(is_next))?.1 {
        Gradient::Wide(gradient) => renamed(gradient),
        Gradient::Narrow(gradient) => renamed(gradient),
    })
}

/// The arrays that an operator has put off while it converts its arguments.
#[derive(Default)]
pub(crate) struct Pending {
    arrays: Vec<Deferred>,
    /// Whether an argument has a cell, in which an array could be replaced while the twin runs.
    pub(crate) has_cell: bool,
}

impl Pending {
    /// The twin of some items with no entry set, if they are many plain floats and it is of first order.
    pub(crate) fn defer<Item, Twin>(&mut self, items: &[Item], is_varied: bool) -> Option<Vec<Twin>> {
        let source: Start<f64> = source_of(items)?;
        let mut twins: Vec<Twin> = Vec::with_capacity(items.len());
        let Start::<Reverse<f64>>::Varied(twin) = Start::of(twins.as_mut_ptr().cast_const())? else { return None };
        let (twin, count, position): (*mut Reverse<f64>, usize, usize) =
            (twin.cast_mut(), items.len(), self.arrays.len());
        // SAFETY: there is room, the entries need no drop, and nothing reads or borrows one until all are set.
        unsafe {
            if cfg!(debug_assertions) {
                (0..count).for_each(|index| twin.add(index).write(Reverse::constant(f64::NAN)));
            }
            twins.set_len(count);
        }
        let first: Slot = CONSTANT;
        self.arrays.push(Deferred {
            source,
            twin,
            count,
            position,
            is_varied,
            first,
            is_filled: false,
            gradient: None,
        });
        Some(twins)
    }

    /// Gives the arrays their slots, after those of the other inputs, and lets this thread's twins find them.
    pub(crate) fn begin<Inner: Scalar>(self, tape: &mut Tape<Inner>) -> Option<Deferral> {
        let Pending { mut arrays, has_cell } = self;
        let inputs: usize = tape.input_count();
        for array in arrays.iter_mut().filter(|array| array.is_varied) {
            array.first = tape.input_slots(array.count).start;
        }
        arrays.sort_unstable_by_key(|array| array.twin);
        let unfilled: usize = UNFILLED.replace(arrays.first().map(|_| arrays.len())?);
        let deferral: Deferral = Deferral { inputs, outer: ARRAYS.replace(arrays), unfilled };
        if has_cell {
            fill_all::<Reverse<f64>>();
        }
        Some(deferral)
    }
}

/// An operator that has deferred some arrays.
pub(crate) struct Deferral {
    /// How many other inputs it has.
    inputs: usize,
    /// The arrays of the operator around it, and how many of them are not filled.
    outer: Vec<Deferred>,
    unfilled: usize,
}

impl Deferral {
    /// Sweeps back from the loss, and hands `read` the adjoints of the other inputs while it can [`take_gradient`].
    pub(crate) fn sweep<Inner: Scalar, Output>(
        &self,
        tape: &mut Tape<Inner>,
        loss: Reverse<Inner>,
        read: impl FnOnce(&[Inner]) -> Output,
    ) -> Output {
        let is_unused = |array: &&Deferred| array.is_varied && !array.is_filled;
        let mut gaps: Vec<Range<usize>> =
            ARRAYS.with_borrow(|all| all.iter().filter(is_unused).map(Deferred::slots).collect());
        gaps.sort_unstable_by_key(|gap| gap.start);
        let has_nan = |adjoints: &[Inner]| -> bool {
            let adjoints: &[f64] = renamed(adjoints);
            let others: bool = adjoints[1..=self.inputs].iter().any(|adjoint| adjoint.is_nan());
            ARRAYS.with_borrow_mut(|all| {
                all.iter_mut()
                    .filter(|array| array.is_varied)
                    .fold(others, |found, array| array.complete(adjoints) | found)
            })
        };
        let mut adjoints: &[Inner] = tape.sweep_around::<false>(&gaps, loss);
        if has_nan(adjoints) {
            ARRAYS.with_borrow_mut(|all| all.iter_mut().for_each(|array| array.gradient = None));
            adjoints = tape.sweep_around::<true>(&gaps, loss);
            has_nan(adjoints);
        }
        let mut arrays: Vec<Deferred> = ARRAYS.take();
        UNFILLED.set(0);
        arrays.sort_unstable_by_key(|array| array.position);
        GRADIENTS.set(arrays.into_iter().filter_map(|array| Some((array.source.address(), array.gradient?))).collect());
        read(&adjoints[1..=self.inputs])
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        GRADIENTS.take();
        ARRAYS.set(std::mem::take(&mut self.outer));
        UNFILLED.set(self.unfilled);
    }
}
