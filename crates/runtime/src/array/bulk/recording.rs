//! Takes planes of reverse-mode scalars apart into values and slots, and puts results together.

use super::{Entries, Plane};
use crate::tape::{CONSTANT, Slot};
use crate::{Isa, Job, Reverse, Scalar, dispatch};
use ndarray::{ArrayView1, ArrayView2};
use std::mem::offset_of;

/// The slots of a plane's entries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slots {
    /// They step evenly along both axes, as in any view of one operation's results. The arithmetic wraps.
    Grid { first: Slot, steps: [Slot; 2] },
    /// They are in the tape's list from this position on, row after row.
    Listed(usize),
}

impl Slots {
    #[inline(always)]
    pub(super) fn at(self, [row, column]: [usize; 2], columns: usize, list: &[Slot]) -> Slot {
        match self {
            Slots::Grid { first, steps } => first
                .wrapping_add(steps[0].wrapping_mul(row as Slot))
                .wrapping_add(steps[1].wrapping_mul(column as Slot)),
            Slots::Listed(start) => list[start + row * columns + column],
        }
    }
}

/// Writes the values of a plane that is not empty, row after row. Gives their slots, unless all are constant.
#[inline(never)]
pub(super) fn unpack<Inner: Scalar>(
    plane: Plane<'_, Reverse<Inner>>,
    values: &mut [Inner],
    list: &mut Vec<Slot>,
) -> Option<Slots> {
    let array: ArrayView2<Reverse<Inner>> = match plane {
        Entries::Varied(array) => array,
        Entries::Plain(array) => {
            copy_constants(array, values);
            return None;
        }
    };
    let first: Slot = array[[0, 0]].slot;
    let step = |index: [usize; 2]| array.get(index).map(|entry| entry.slot.wrapping_sub(first));
    let across: Slot = step([0, 1]).unwrap_or(u32::from(first != CONSTANT));
    let steps: [Slot; 2] = [step([1, 0]).unwrap_or(across.wrapping_mul(array.ncols() as Slot)), across];
    if dispatch::<Inner, _>(Unpack { array, values, first, steps }) {
        return (first != CONSTANT || steps != [0; 2]).then_some(Slots::Grid { first, steps });
    }
    let start: usize = list.len();
    for row in array.rows() {
        match row.to_slice() {
            Some(entries) => list.extend(entries.iter().map(|entry| entry.slot)),
            None => list.extend((0..row.len()).map(|column| row[column].slot)),
        }
    }
    Some(Slots::Listed(start))
}

fn copy_constants<Inner: Scalar>(array: ArrayView2<'_, f64>, values: &mut [Inner]) {
    let copy = |values: &mut [Inner], constants: &[f64]| {
        values.iter_mut().zip(constants).for_each(|(value, &constant)| *value = Inner::constant(constant));
    };
    if let Some(constants) = array.to_slice() {
        return copy(values, constants);
    }
    for (index, values) in values.chunks_exact_mut(array.ncols()).enumerate() {
        let row: ArrayView1<f64> = array.row(index);
        match row.to_slice() {
            Some(constants) => copy(values, constants),
            None => values.iter_mut().enumerate().for_each(|(column, value)| *value = Inner::constant(row[column])),
        }
    }
}

/// Copies the values, and tells whether the slots lie on a grid.
struct Unpack<'data, Inner> {
    array: ArrayView2<'data, Reverse<Inner>>,
    values: &'data mut [Inner],
    first: Slot,
    steps: [Slot; 2],
}

impl<Inner: Scalar> Job for Unpack<'_, Inner> {
    type Output = bool;

    #[inline(always)]
    fn run<Target: Isa>(self) -> bool {
        let Unpack { array, values, mut first, steps } = self;
        let columns: usize = array.ncols();
        if array.strides() == [0, 0] {
            values.fill(array[[0, 0]].value);
            return true;
        }
        if let Some(entries) = array.to_slice().filter(|_| steps[0] == steps[1].wrapping_mul(columns as Slot)) {
            return unpack_run(entries, values, first, steps[1]) == 0;
        }
        let mut strays: Slot = 0;
        for (index, values) in values.chunks_exact_mut(columns).enumerate() {
            let row: ArrayView1<Reverse<Inner>> = array.row(index);
            if row.strides() == [0] {
                values.fill(row[0].value);
                strays |= row[0].slot ^ first;
            } else if let Some(entries) = row.to_slice() {
                strays |= unpack_run(entries, values, first, steps[1]);
            } else {
                for (column, value) in values.iter_mut().enumerate() {
                    *value = row[column].value;
                    strays |= row[column].slot ^ first.wrapping_add(steps[1].wrapping_mul(column as Slot));
                }
            }
            first = first.wrapping_add(steps[0]);
        }
        strays == 0
    }
}

/// Gives zero if the slots start at `slot` and go on by `step`.
#[inline(always)]
fn unpack_run<Inner: Scalar>(entries: &[Reverse<Inner>], values: &mut [Inner], mut slot: Slot, step: Slot) -> Slot {
    let mut strays: Slot = 0;
    for (entry, value) in entries.iter().zip(values) {
        *value = entry.value;
        strays |= entry.slot ^ slot;
        slot = slot.wrapping_add(step);
    }
    strays
}

/// The results with consecutive slots from `first` on, or as constants.
#[inline(never)]
pub(super) fn pack<Inner: Scalar>(values: &[Inner], first: Option<Slot>) -> Vec<Reverse<Inner>> {
    let (first, step): (Slot, Slot) = first.map_or((CONSTANT, 0), |first| (first, 1));
    let mut results: Vec<Reverse<Inner>> = Vec::with_capacity(values.len());
    dispatch::<Inner, _>(Pack { values, results: &mut results, first, step });
    results
}

/// A scalar whose slot runs on through its padding. Only stores that leave no gaps become vector stores.
#[repr(C)]
struct Gapless<Inner> {
    value: Inner,
    slot: u64,
}

impl<Inner> Gapless<Inner> {
    const IS_A_SCALAR: bool = cfg!(target_endian = "little")
        && size_of::<Self>() == size_of::<Reverse<Inner>>()
        && align_of::<Self>() == align_of::<Reverse<Inner>>()
        && offset_of!(Self, value) == offset_of!(Reverse<Inner>, value)
        && offset_of!(Self, slot) == offset_of!(Reverse<Inner>, slot);
}

/// Fills an empty vector that has room for the results.
struct Pack<'data, Inner> {
    values: &'data [Inner],
    results: &'data mut Vec<Reverse<Inner>>,
    first: Slot,
    step: Slot,
}

impl<Inner: Scalar> Job for Pack<'_, Inner> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        let Pack { values, results, first, step } = self;
        let mut slot: u64 = first.into();
        for (place, &value) in results.spare_capacity_mut()[..values.len()].iter_mut().zip(values) {
            if const { Gapless::<Inner>::IS_A_SCALAR } {
                // SAFETY: the two types have one layout, in which the low half of this slot is the scalar's.
                unsafe { place.as_mut_ptr().cast::<Gapless<Inner>>().write(Gapless { value, slot }) };
            } else {
                place.write(Reverse { value, slot: slot as Slot });
            }
            slot += u64::from(step);
        }
        // SAFETY: the loop has written that many.
        unsafe { results.set_len(values.len()) };
    }
}
