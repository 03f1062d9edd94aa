//! Element-wise work in reverse mode. One pass reads the operands, and writes the results, their slopes and the lists of
//! the operands' slots.

use super::links::{Link, Slots, Weights};
use super::{Elementwise, Plane, Start};
use crate::tape::block::{self, Buffer, SLACK, Store};
use crate::tape::{CONSTANT, Slot};
use crate::{Isa, Job, Lanes, Real, Reverse, Scalar, dispatch};
use std::marker::PhantomData;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// Shorter rows are put side by side first, so that the vectors are full.
const SHORTEST_ROW: usize = 8;

/// Where the pass finds an operand's first row.
#[derive(Clone, Copy)]
enum Source<Inner> {
    /// Scalars, and the list for their slots.
    Varied(*const Reverse<Inner>, *mut Slot),
    Constants(*const f64),
    Repeated(Inner),
}

#[derive(Clone, Copy)]
struct Operand<Inner> {
    source: Source<Inner>,
    /// The step from one row to the next.
    down: isize,
    /// Where the slopes by it go, or null.
    slopes: *mut Inner,
}

/// A pass over rows whose entries lie side by side. Each list of slots or slopes has [`SLACK`].
struct Pass<Inner, const ARITY: usize> {
    operands: [Operand<Inner>; ARITY],
    shape: [usize; 2],
    target: *mut Reverse<Inner>,
    target_down: isize,
    first: Slot,
    is_narrow: bool,
}

struct Evaluate<'pass, Inner, Function, const ARITY: usize>(&'pass Pass<Inner, ARITY>, PhantomData<Function>);

impl<Inner: Scalar, Function: Elementwise<ARITY>, const ARITY: usize> Job for Evaluate<'_, Inner, Function, ARITY> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<Target: Isa>(self) {
        let &Pass { ref operands, shape: [rows, columns], target, target_down, first, is_narrow } = self.0;
        let width: usize = Target::Narrow::<Inner>::WIDTH;
        const { assert!(Target::Narrow::<Inner>::WIDTH <= SLACK) };
        let (mut values, mut wanted) = ([Target::Narrow::<Inner>::constant(0.0); ARITY], [false; ARITY]);
        for index in 0..ARITY {
            wanted[index] = !operands[index].slopes.is_null();
        }
        for row in 0..rows {
            let mut column: usize = 0;
            while column < columns {
                let (count, position): (usize, usize) = (width.min(columns - column), row * columns + column);
                let offset = |down: isize| row as isize * down + column as isize;
                // SAFETY: the rows have `count` more entries, the lists have slack for a whole vector, and each slice
                // ends before the target's is made.
                unsafe {
                    for (value, &Operand { source, down, .. }) in values.iter_mut().zip(operands) {
                        *value = match source {
                            Source::Varied(start, slots) => Lanes::load_pairs(
                                from_raw_parts(start.offset(offset(down)), count),
                                &mut *slots.add(position).cast(),
                            ),
                            Source::Constants(start) => {
                                Lanes::load_constants(from_raw_parts(start.offset(offset(down)), count))
                            }
                            Source::Repeated(value) => Lanes::splat(value),
                        };
                    }
                    let (result, slopes) = Function::with_slopes(values, wanted);
                    for index in 0..ARITY {
                        if wanted[index] {
                            slopes[index].store(from_raw_parts_mut(operands[index].slopes.add(position), width));
                        }
                    }
                    let places = from_raw_parts_mut(target.offset(offset(target_down)).cast(), count);
                    (if is_narrow { result.narrow() } else { result }).store_pairs(first + position as Slot, places);
                }
                column += width;
            }
        }
    }
}

/// Computes and records a map that is not empty, unless the tape takes no blocks.
///
/// # Safety
/// As for [`Bulk::map_planes`](super::Bulk::map_planes).
#[inline(always)]
pub(super) unsafe fn record<Function: Elementwise<ARITY>, const ARITY: usize, Inner: Scalar>(
    planes: &[Plane<'_, Reverse<Inner>>; ARITY],
    target: &Plane<'_, Reverse<Inner>>,
    is_narrow: bool,
) -> Option<()> {
    let (mut repeated, mut is_fixed, mut firsts) = ([false; ARITY], [false; ARITY], [Inner::constant(0.0); ARITY]);
    (0..ARITY).for_each(|index| repeated[index] = planes[index].is_repeated());
    (0..ARITY).for_each(|index| is_fixed[index] = Function::has_one_slope(index, repeated));
    let mut fixed_slopes: [Option<Inner>; ARITY] = [None; ARITY];
    if is_fixed.contains(&true) {
        (0..ARITY).filter(|&index| repeated[index]).for_each(|index| firsts[index] = planes[index].at([0, 0]).value);
        let slopes: [Inner; ARITY] = Function::with_slopes(firsts, is_fixed).1;
        (0..ARITY).for_each(|index| fixed_slopes[index] = is_fixed[index].then_some(slopes[index]));
    }
    let evaluate = |pass: &Pass<Inner, ARITY>| dispatch::<Inner, _>(Evaluate(pass, PhantomData::<Function>));
    // SAFETY: the conditions are the caller's.
    unsafe { record_pass(planes, target, &fixed_slopes, is_narrow, evaluate) }
}

/// The part of [`record`] that is the same for every function.
#[inline(never)]
unsafe fn record_pass<Inner: Scalar, const ARITY: usize>(
    planes: &[Plane<'_, Reverse<Inner>>; ARITY],
    target: &Plane<'_, Reverse<Inner>>,
    fixed_slopes: &[Option<Inner>; ARITY],
    is_narrow: bool,
    evaluate: fn(&Pass<Inner, ARITY>),
) -> Option<()> {
    if target.runs_down() {
        // SAFETY: the same entries still correspond.
        return unsafe {
            record_pass(&planes.map(Plane::transposed), &target.transposed(), fixed_slopes, is_narrow, evaluate)
        };
    }
    let (count, zero): (usize, Inner) = (target.count(), Inner::constant(0.0));
    let is_flat: bool = target.shape[1] < SHORTEST_ROW
        || (target.is_run() && planes.iter().all(|plane| plane.is_run() || plane.is_repeated()));
    let shape: [usize; 2] = if is_flat { [1, count] } else { target.shape };
    let is_ready = |plane: &Plane<Reverse<Inner>>| if is_flat { plane.is_run() } else { plane.steps[1] == 1 };
    block::record(
        count,
        #[inline(always)]
        |Store { links, kept, slots, gathered, .. }: &mut Store<Inner>, first: Slot| {
            // Nothing may move once there are pointers to it.
            gathered.truncate(0);
            gathered.reserve((ARITY + 1) * count);
            slots.reserve(ARITY * (count + SLACK));
            kept.reserve(ARITY * (count + SLACK));
            let blank: Operand<Inner> =
                Operand { source: Source::Repeated(zero), down: 0, slopes: std::ptr::null_mut() };
            let (places, target_down): (*mut Reverse<Inner>, isize) = if is_ready(target) {
                (target.start.place(), target.steps[0])
            } else {
                (gathered.claim(count, Real::constant(0.0)), shape[1] as isize)
            };
            let mut pass = Pass { operands: [blank; ARITY], shape, target: places, target_down, first, is_narrow };
            let before: usize = links.len();
            for ((plane, operand), fixed_slope) in planes.iter().zip(&mut pass.operands).zip(fixed_slopes) {
                let slots: Slots = match plane.start {
                    _ if plane.is_repeated() => {
                        let entry: Reverse<Inner> = plane.at([0, 0]);
                        operand.source = Source::Repeated(entry.value);
                        Slots::One(entry.slot)
                    }
                    Start::Wide(start) if is_ready(plane) => {
                        (operand.source, operand.down) = (Source::Constants(start), plane.steps[0]);
                        continue;
                    }
                    start => {
                        let (pairs, down): (*const Reverse<Inner>, isize) = match start {
                            Start::Varied(start) if is_ready(plane) => (start, plane.steps[0]),
                            _ => (gather(plane, gathered), shape[1] as isize),
                        };
                        let position: usize = slots.len();
                        (operand.source, operand.down) =
                            (Source::Varied(pairs, slots.claim(count + SLACK, CONSTANT)), down);
                        if matches!(start, Start::Varied(_)) { Slots::Listed(position) } else { continue }
                    }
                };
                if !matches!(slots, Slots::One(CONSTANT)) {
                    let weights: Weights<Inner> = fixed_slope.map_or(Weights::Stored(kept.len()), Weights::Fixed);
                    if fixed_slope.is_none() {
                        operand.slopes = kept.claim(count + SLACK, zero);
                    }
                    links.extend(Some(Link { shape, result_steps: [shape[1], 1], operand: slots, weights }));
                }
            }
            evaluate(&pass);
            let is_active = |link: &Link<Inner>| match link.operand {
                Slots::Listed(start) => slots[start..][..count].iter().any(|&slot| slot != CONSTANT),
                Slots::One(_) => true,
            };
            let are_constant: bool = !links[before..].iter().any(is_active);
            if are_constant {
                links.truncate(before);
            }
            if are_constant || !is_ready(target) {
                // SAFETY: the caller lets the target be written to, and the pass has set it unless it went aside.
                unsafe { finish(*target, (!is_ready(target)).then_some(gathered), are_constant) };
            }
        },
    )
}

/// Puts the entries side by side, and gives the address of the first.
#[inline(never)]
fn gather<Mode: Scalar>(plane: &Plane<'_, Mode>, gathered: &mut Buffer<Mode>) -> *const Mode {
    let start: *mut Mode = gathered.claim(plane.count(), Mode::constant(0.0));
    // SAFETY: that many have just been claimed.
    plane.copy_into(unsafe { from_raw_parts_mut(start, plane.count()) }, |entry| entry);
    start
}

/// Moves the results that were written aside to the target, and takes the slots from those that are constants.
#[inline(never)]
unsafe fn finish<Inner: Scalar>(
    target: Plane<'_, Reverse<Inner>>,
    aside: Option<&[Reverse<Inner>]>,
    are_constant: bool,
) {
    let [rows, columns]: [usize; 2] = target.shape;
    for row in 0..rows {
        for column in 0..columns {
            let result = aside.map_or_else(|| target.at([row, column]), |results| results[row * columns + column]);
            let slot: Slot = if are_constant { CONSTANT } else { result.slot };
            // SAFETY: the index is within the target.
            unsafe { target.address([row, column]).place().write(Reverse { slot, ..result }) };
        }
    }
}
