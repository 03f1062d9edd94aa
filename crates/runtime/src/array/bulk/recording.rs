//! Takes planes of reverse-mode scalars apart into values and slots, and puts results together.

use super::{Plane, Start};
use crate::tape::block::{Buffer, SLACK};
use crate::tape::{CONSTANT, Slot};
use crate::{Isa, Job, Lanes, Reverse, Scalar, dispatch};
use std::mem::MaybeUninit;

/// Writes the values of a plane, row after row. Lists their slots and gives the list's position, unless all are constant.
#[inline]
pub(super) fn unpack<Inner: Scalar>(
    plane: &Plane<'_, Reverse<Inner>>,
    values: &mut [Inner],
    slots: &mut Buffer<Slot>,
) -> Option<usize> {
    let Start::Varied(_) = plane.start else {
        dispatch::<Inner, _>(&mut Unpack { plane, values, slots: &mut [] });
        return None;
    };
    let start: usize = slots.len();
    let list: &mut [Slot] = slots.grow(plane.count() + SLACK, CONSTANT);
    dispatch::<Inner, _>(&mut Unpack { plane, values, slots: list });
    if list[..plane.count()].iter().all(|&slot| slot == CONSTANT) {
        slots.truncate(start);
        return None;
    }
    Some(start)
}

struct Unpack<'data, Inner> {
    plane: &'data Plane<'data, Reverse<Inner>>,
    values: &'data mut [Inner],
    slots: &'data mut [Slot],
}

impl<Inner: Scalar> Job for &mut Unpack<'_, Inner> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<Target: Isa>(self) {
        let Unpack { plane, values, slots } = self;
        let Start::Varied(start) = plane.start else { return plane.copy_into(values, |entry| entry.value) };
        let [rows, columns]: [usize; 2] = if plane.is_run() { [1, plane.count()] } else { plane.shape };
        for row in 0..rows {
            let (values, slots) = (&mut values[row * columns..][..columns], &mut slots[row * columns..]);
            if plane.steps[1] != 1 {
                for (column, (value, slot)) in values.iter_mut().zip(slots).enumerate() {
                    Reverse { value: *value, slot: *slot } = plane.at([row, column]);
                }
                continue;
            }
            // SAFETY: the row's entries lie side by side.
            let pairs = unsafe { std::slice::from_raw_parts(start.offset(row as isize * plane.steps[0]), columns) };
            let mut column: usize = 0;
            while column < columns {
                let lanes = slots[column..].first_chunk_mut().expect("the list has slack");
                Target::Narrow::<Inner>::load_pairs(&pairs[column..], lanes).store(&mut values[column..]);
                column += Target::Narrow::<Inner>::WIDTH;
            }
        }
    }
}

/// The results with consecutive slots from `first` on, or as constants.
#[inline]
pub(super) fn pack<Inner: Scalar>(values: &[Inner], first: Option<Slot>) -> Vec<Reverse<Inner>> {
    let Some(first) = first else { return values.iter().copied().map(Reverse::lift).collect() };
    let mut results: Vec<Reverse<Inner>> = Vec::with_capacity(values.len());
    dispatch::<Inner, _>(&mut Pack { values, places: &mut results.spare_capacity_mut()[..values.len()], first });
    // SAFETY: the job has written that many.
    unsafe { results.set_len(values.len()) };
    results
}

struct Pack<'data, Inner> {
    values: &'data [Inner],
    places: &'data mut [MaybeUninit<Reverse<Inner>>],
    first: Slot,
}

impl<Inner: Scalar> Job for &mut Pack<'_, Inner> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<Target: Isa>(self) {
        let (Pack { values, places, first }, mut start) = (self, 0_usize);
        while start < values.len() {
            Target::Narrow::<Inner>::load(&values[start..]).store_pairs(*first + start as Slot, &mut places[start..]);
            start += Target::Narrow::<Inner>::WIDTH;
        }
    }
}

/// Sets the places to a run of plain floats, with consecutive slots from `first` on, or as constants.
pub(crate) fn enter(floats: Plane<'_, f64>, first: Slot, places: &mut [MaybeUninit<Reverse<f64>>]) {
    const CHUNK: usize = 256;
    let mut values: [f64; CHUNK] = [0.0; CHUNK];
    for (places, start) in places.chunks_mut(CHUNK).zip((0..).step_by(CHUNK)) {
        let values: &mut [f64] = &mut values[..places.len()];
        floats.columns(start..start + places.len()).copy_into(values, |value| value);
        if first == CONSTANT {
            crate::fill::fill(places, values, |&value| Reverse::lift(value));
        } else {
            dispatch::<f64, _>(&mut Pack { values, places, first: first + start as Slot });
        }
    }
}
