//! An index that grows by the same step from lane to lane.

use super::{Lanes, MOST_LANES};
use std::cmp::Ordering;

const LANE_NUMBERS: [f64; MOST_LANES] = {
    let (mut numbers, mut lane) = ([0.0; MOST_LANES], 0);
    while lane < MOST_LANES {
        numbers[lane] = lane as f64;
        lane += 1;
    }
    numbers
};

/// `base + lane * step`, modulo 2⁶⁴. The lanes that are switched off may hold anything.
#[derive(Clone, Copy)]
pub struct Stride {
    /// The index in the first lane.
    pub base: usize,
    /// What each further lane adds.
    pub step: usize,
}

#[allow(clippy::should_implement_trait)]
impl Stride {
    inlined!(
        /// The same index in every lane.
        pub fn fixed(base: usize) -> Self {
            Self { base, step: 0 }
        }

        /// The index in one lane.
        pub fn at(self, lane: usize) -> usize {
            self.base.wrapping_add(lane.wrapping_mul(self.step))
        }

        /// The sum.
        pub fn add(self, other: Self) -> Self {
            Self { base: self.base.wrapping_add(other.base), step: self.step.wrapping_add(other.step) }
        }

        /// The difference.
        pub fn sub(self, other: Self) -> Self {
            Self { base: self.base.wrapping_sub(other.base), step: self.step.wrapping_sub(other.step) }
        }

        /// The product, if one of the two is [`fixed`](Self::fixed).
        pub fn mul(self, other: Self) -> Self {
            let step: usize = self.base.wrapping_mul(other.step).wrapping_add(self.step.wrapping_mul(other.base));
            Self { base: self.base.wrapping_mul(other.base), step }
        }

        /// Whether the first `width` lanes are sure to be below `len`. A constant step leaves one comparison.
        pub(super) fn is_below(self, len: usize, width: usize) -> bool {
            let reach: usize = (self.step as isize).unsigned_abs().saturating_mul(width - 1);
            if (self.step as isize) < 0 {
                reach <= self.base && self.base < len
            } else {
                self.base < len.saturating_sub(reach)
            }
        }

        /// Whether no lane wraps around, and a float holds each exactly.
        fn is_modest<Vector: Lanes>(self) -> bool {
            let bits: usize = self.base
                | self.at(Vector::WIDTH - 1)
                | (self.step as isize).unsigned_abs() << 6
                | (self.step as isize).unsigned_abs();
            bits.leading_zeros() >= 14
        }

        /// Each lane's index as a float.
        pub fn to_float<Vector: Lanes>(self) -> Vector {
            if self.is_modest::<Vector>() {
                self.modest_floats()
            } else {
                Vector::load_constants(&self.each_as_float())
            }
        }

        fn modest_floats<Vector: Lanes>(self) -> Vector {
            let base: Vector = Vector::constant(self.base as isize as f64);
            if self.step == 0 {
                return base;
            }
            base.add_product(Vector::load_constants(&LANE_NUMBERS), Vector::constant(self.step as isize as f64))
        }

        /// The lanes in which this index compares with the other in a way that passes `test`, which `Greater` fails.
        pub fn compare<Vector: Lanes>(self, other: Self, test: fn(Ordering) -> bool) -> Vector::Mask {
            if !(self.is_modest::<Vector>() && other.is_modest::<Vector>()) {
                return Vector::mask_from_bits(self.compare_each(other, test, Vector::WIDTH));
            }
            let (left, right): (Vector, Vector) = (self.modest_floats(), other.modest_floats());
            match (test(Ordering::Less), test(Ordering::Equal)) {
                (true, true) => left.less_equal(right),
                (true, false) => left.less(right),
                (false, _) => left.equal(right),
            }
        }
    );

    #[cold]
    fn each_as_float(self) -> [f64; MOST_LANES] {
        std::array::from_fn(|lane| self.at(lane) as f64)
    }

    #[inline]
    pub(super) fn compare_each(self, other: Self, test: fn(Ordering) -> bool, width: usize) -> u64 {
        std::hint::cold_path();
        (0..width).fold(0, |bits, lane| bits | u64::from(test(self.at(lane).cmp(&other.at(lane)))) << lane)
    }
}
