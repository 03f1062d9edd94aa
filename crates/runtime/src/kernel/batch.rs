//! The iterations of a loop that are running side by side.

use super::{Halt, Kind, Lanes, Mask, Real, Stride, check};
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::Range;

/// The most iterations that are sooner run one by one than in lanes that they leave mostly idle.
const SHORT: usize = 6;

/// How the iterations of a loop fall into batches, and a rest that runs one by one.
#[derive(Clone, Copy)]
pub struct Batches<Vector> {
    count: usize,
    /// How many iterations are in batches.
    batched: usize,
    /// How many iterations each batch but the last has.
    pub size: usize,
    vector: PhantomData<Vector>,
}

impl<Vector: Lanes> Batches<Vector> {
    inlined!(
        /// Batches for all of `count` iterations, of which at most `most` may run together.
        pub fn all(count: usize, most: usize) -> Self {
            // A power of two spares a division.
            Self { count, batched: count, size: 1 << Vector::WIDTH.min(most).max(1).ilog2(), vector: PhantomData }
        }

        /// Only the batches that fill a vector.
        pub fn whole(count: usize, most: usize) -> Self {
            let batched: usize = if Vector::WIDTH <= most.max(1) { count - count % Vector::WIDTH } else { 0 };
            Self { count, batched, size: Vector::WIDTH, vector: PhantomData }
        }

        /// No batches if the loop is very short.
        pub fn all_or_none(count: usize, most: usize) -> Self {
            let is_short: bool = Vector::WIDTH > 1 && count <= SHORT;
            Self { batched: if is_short { 0 } else { count }, ..Self::all(count, most) }
        }

        /// The number of each batch.
        pub fn numbers(self) -> Range<usize> {
            0..(self.batched >> self.size.trailing_zeros()) + usize::from(self.batched & (self.size - 1) != 0)
        }

        /// The iterations that are in no batch.
        pub fn rest(self) -> Range<usize> {
            if const { Vector::WIDTH == 1 } { 0..0 } else { self.batched..self.count }
        }

        /// The batch whose first iteration is `base`.
        pub fn at(self, base: usize) -> Batch<Vector> {
            Batch::first(self.size.min(self.count - base))
        }
    );
}

/// The lanes that are switched on: those that have an iteration, and took the branches that lead here.
/// At least one is. The others compute garbage, which must not reach memory or a sum.
#[derive(Clone, Copy)]
pub struct Batch<Vector: Lanes> {
    pub(super) bits: u64,
    mask: Vector::Mask,
    /// Whether it is known at compile time that every lane is on.
    pub(super) is_whole: bool,
}

impl<Vector: Lanes> Batch<Vector> {
    const ALL: u64 = u64::MAX >> (64 - Vector::WIDTH);

    inlined!(
        /// Every lane.
        pub fn whole() -> Self {
            Self { bits: Self::ALL, mask: Vector::mask_from_bits(Self::ALL), is_whole: true }
        }

        /// The first `count` lanes, which are at least one and at most all.
        fn first(count: usize) -> Self {
            if const { Vector::WIDTH == 1 } {
                return Self::whole();
            }
            let bits: u64 = Self::ALL >> (Vector::WIDTH - count);
            Self { bits, mask: Vector::mask_from_bits(bits), is_whole: false }
        }

        /// The lanes in which a condition holds too, if there are any.
        pub fn and(self, condition: Vector::Mask) -> Option<Self> {
            let mask: Vector::Mask = self.mask & condition;
            let bits: u64 = Vector::mask_bits(mask);
            if bits == 0 { None } else { Some(Self { bits, mask, is_whole: Vector::WIDTH == 1 }) }
        }

        /// Fails the kernel unless the condition holds in every lane that is on.
        pub fn check(self, condition: Vector::Mask) -> Result<(), Halt> {
            check(!(self.mask & !condition).any())
        }

        /// Fails the kernel unless `index < len` in every lane that is on.
        pub fn check_below(self, index: Stride, len: usize) -> Result<(), Halt> {
            if index.is_below(len, Vector::WIDTH) {
                return Ok(());
            }
            check(index.compare_each(Stride::fixed(len), Ordering::is_lt, Vector::WIDTH) & self.bits == self.bits)
        }

        /// The lanes that are on, in order.
        fn lanes(self) -> impl DoubleEndedIterator<Item = usize> {
            SetBits(self.bits)
        }

        /// The lane itself if it is on, and otherwise one that is.
        pub fn stand_in(self, lane: usize) -> usize {
            if self.bits >> lane & 1 == 1 { lane } else { self.bits.trailing_zeros() as usize }
        }

        /// Calls `turn` with each lane that is on, first to last or the other way round.
        pub fn in_turn(self, is_reversed: bool, mut turn: impl FnMut(usize)) {
            // A debug build would copy the closure into each loop.
            #[cfg(debug_assertions)]
            let turn: &mut dyn FnMut(usize) = &mut turn;
            if is_reversed {
                for lane in self.lanes().rev() {
                    turn(lane);
                }
            } else if self.bits == Self::ALL {
                for lane in 0..Vector::WIDTH {
                    turn(lane);
                }
            } else {
                for lane in self.lanes() {
                    turn(lane);
                }
            }
        }

        /// `new` in the lanes that are on, and `old` in the others.
        pub fn blend<Of: Kind<Vector>>(self, new: Of::Many, old: Of::Many) -> Of::Many {
            if self.is_whole { new } else { Of::select(self.mask, new, old) }
        }

        /// The terms of the lanes that are on, and in the others what adds nothing.
        pub fn terms(self, terms: Vector) -> Vector {
            if self.is_whole { terms } else { Vector::select(self.mask, terms, Vector::constant(-0.0)) }
        }

        /// Calls `one` for each lane that is on.
        pub fn gather<Of: Kind<Vector>>(self, one: impl Fn(usize) -> Of::One) -> Of::Many {
            if self.bits == Self::ALL {
                return Of::from_fn(one);
            }
            let mut many: Of::Many = Of::idle();
            for lane in self.lanes() {
                Of::set_lane(&mut many, lane, one(lane));
            }
            many
        }

        /// The greatest of the lanes' counts.
        pub fn most(self, count: impl Fn(usize) -> usize) -> usize {
            self.lanes().map(count).max().unwrap_or(0)
        }

        /// The counts of an inner loop.
        pub fn counts(self, count: impl Copy + Fn(usize) -> usize) -> Counts<Vector> {
            let each: Vector = Vector::from_fn(
                #[inline(always)]
                |lane| Real::constant(count(lane) as f64),
            );
            Counts { batch: self, each, most: self.most(count) }
        }

        /// The length that the rows of all the lanes share.
        pub fn common(self, len: impl Fn(usize) -> usize) -> Result<usize, Halt> {
            let first: usize = len(self.bits.trailing_zeros() as usize);
            let is_common: bool = if self.bits == Self::ALL {
                (0..Vector::WIDTH).fold(true, |all, lane| all & (len(lane) == first))
            } else {
                self.lanes().all(|lane| len(lane) == first)
            };
            if is_common { Ok(first) } else { Err(Halt::NeedsOneLane) }
        }
    );
}

/// How often each lane of a batch runs an inner loop.
#[derive(Clone, Copy)]
pub struct Counts<Vector: Lanes> {
    batch: Batch<Vector>,
    /// As floats, which hold every count that a loop can reach and compare in one instruction.
    each: Vector,
    /// The greatest.
    pub most: usize,
}

impl<Vector: Lanes> Counts<Vector> {
    inlined!(
        /// The lanes that have an iteration with this index, which is below the greatest count.
        pub fn beyond(self, index: usize) -> Batch<Vector> {
            if const { Vector::WIDTH == 1 } {
                return self.batch;
            }
            let mask: Vector::Mask = self.batch.mask & Vector::constant(index as i64 as f64).less(self.each);
            Batch { bits: Vector::mask_bits(mask), mask, is_whole: false }
        }
    );
}

/// The positions of the bits that are set.
pub(super) struct SetBits(pub(super) u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest: u32 = std::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }
}

impl DoubleEndedIterator for SetBits {
    #[inline(always)]
    fn next_back(&mut self) -> Option<usize> {
        let highest: u32 = self.0.checked_ilog2()?;
        self.0 ^= 1 << highest;
        Some(highest as usize)
    }
}
