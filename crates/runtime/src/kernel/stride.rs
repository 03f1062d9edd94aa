//! An index that grows by the same step from lane to lane.

use super::Lanes;
use std::cmp::Ordering;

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
    inlined! {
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
            if (self.step as isize) < 0 { reach <= self.base && self.base < len } else { self.base < len.saturating_sub(reach) }
        }

        /// Whether no lane wraps around, and a float holds each exactly.
        fn is_modest<Vector: Lanes>(self) -> bool {
            let bits: usize = self.base | self.at(Vector::WIDTH - 1) | (self.step as isize).unsigned_abs() << 6 | (self.step as isize).unsigned_abs();
            bits.leading_zeros() >= 14
        }

        /// Each lane's index as a float.
        pub fn to_float<Vector: Lanes>(self) -> Vector {
            const LANE_NUMBERS: [f64; 64] = {
                let (mut numbers, mut lane) = ([0.0; 64], 0);
                while lane < 64 {
                    numbers[lane] = lane as f64;
                    lane += 1;
                }
                numbers
            };
            if self.is_modest::<Vector>() {
                let (base, step): (f64, f64) = (self.base as isize as f64, self.step as isize as f64);
                return Vector::constant(base).add_product(Vector::load_constants(&LANE_NUMBERS), Vector::constant(step));
            }
            Vector::load_constants(&self.each_as_float())
        }

        /// The lanes in which this index compares with the other in a way that passes `test`.
        pub fn compare<Vector: Lanes>(self, other: Self, test: fn(Ordering) -> bool) -> Vector::Mask {
            let (first, last): (Ordering, Ordering) = (self.base.cmp(&other.base), self.at(Vector::WIDTH - 1).cmp(&other.at(Vector::WIDTH - 1)));
            // Two straight lines cross at most once.
            let is_settled: bool = first == last && self.is_modest::<Vector>() && other.is_modest::<Vector>();
            Vector::mask_from_bits(if is_settled { 0_u64.wrapping_sub(test(first).into()) } else { self.compare_each(other, test, Vector::WIDTH) })
        }
    }

    #[cold]
    fn each_as_float(self) -> [f64; 64] {
        std::array::from_fn(|lane| self.at(lane) as f64)
    }

    #[inline]
    pub(super) fn compare_each(self, other: Self, test: fn(Ordering) -> bool, width: usize) -> u64 {
        std::hint::cold_path();
        (0..width).fold(0, |bits, lane| bits | u64::from(test(self.at(lane).cmp(&other.at(lane)))) << lane)
    }
}
