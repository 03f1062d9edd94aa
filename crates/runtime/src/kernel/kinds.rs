//! Floats, booleans and integers with a value for each lane.

use super::{Lanes, Real};
use std::marker::PhantomData;

/// The most lanes that a kernel runs in. Those of an integer's lanes that a narrower vector lacks fold away.
pub const MOST_LANES: usize = 32;

/// A kind of scalar, and its form in lanes.
pub trait Kind<Vector: Lanes> {
    /// The value in one lane.
    type One: Copy;
    /// The values in all.
    type Many: Copy;

    /// Something harmless in every lane.
    fn idle() -> Self::Many;
    /// The same value in every lane.
    fn splat(one: Self::One) -> Self::Many;
    /// Calls `one` for every lane.
    fn from_fn(one: impl Fn(usize) -> Self::One) -> Self::Many;
    /// The value in a lane.
    fn lane(many: &Self::Many, lane: usize) -> Self::One;
    /// Replaces the value in a lane.
    fn set_lane(many: &mut Self::Many, lane: usize, one: Self::One);
    /// `chosen` where the mask holds and `otherwise` elsewhere.
    fn select(mask: Vector::Mask, chosen: Self::Many, otherwise: Self::Many) -> Self::Many;
}

/// Floats, whose lanes are a vector.
pub struct Floats;
/// Booleans, whose lanes are a mask.
pub struct Bools;
/// Integers, whose lanes are an array.
pub struct Ints<Int>(PhantomData<Int>);

impl<Vector: Lanes> Kind<Vector> for Floats {
    type One = Vector::Scalar;
    type Many = Vector;

    inlined!(
        fn idle() -> Vector {
            Vector::constant(1.0)
        }
        fn splat(one: Vector::Scalar) -> Vector {
            Vector::splat(one)
        }
        fn from_fn(one: impl Fn(usize) -> Vector::Scalar) -> Vector {
            Vector::from_fn(one)
        }
        fn lane(many: &Vector, lane: usize) -> Vector::Scalar {
            many.lane(lane)
        }
        fn set_lane(many: &mut Vector, lane: usize, one: Vector::Scalar) {
            many.set_lane(lane, one);
        }
        fn select(mask: Vector::Mask, chosen: Vector, otherwise: Vector) -> Vector {
            Real::select(mask, chosen, otherwise)
        }
    );
}

impl<Vector: Lanes> Kind<Vector> for Bools {
    type One = bool;
    type Many = Vector::Mask;

    inlined!(
        fn idle() -> Vector::Mask {
            Vector::mask_from_bits(0)
        }
        fn splat(one: bool) -> Vector::Mask {
            Vector::mask_from_bits(0_u64.wrapping_sub(one.into()))
        }
        fn from_fn(one: impl Fn(usize) -> bool) -> Vector::Mask {
            let mut bits: u64 = 0;
            for lane in 0..Vector::WIDTH {
                bits |= u64::from(one(lane)) << lane;
            }
            Vector::mask_from_bits(bits)
        }
        fn lane(many: &Vector::Mask, lane: usize) -> bool {
            Vector::mask_bits(*many) >> lane & 1 == 1
        }
        fn set_lane(many: &mut Vector::Mask, lane: usize, one: bool) {
            *many = Vector::mask_from_bits(Vector::mask_bits(*many) & !(1 << lane) | u64::from(one) << lane);
        }
        fn select(mask: Vector::Mask, chosen: Vector::Mask, otherwise: Vector::Mask) -> Vector::Mask {
            mask & chosen | !mask & otherwise
        }
    );
}

impl<Vector: Lanes, Int: Copy + Default> Kind<Vector> for Ints<Int> {
    type One = Int;
    type Many = [Int; MOST_LANES];

    inlined!(
        fn idle() -> Self::Many {
            const { assert!(Vector::WIDTH <= MOST_LANES) };
            [Int::default(); MOST_LANES]
        }
        fn splat(one: Int) -> Self::Many {
            [one; MOST_LANES]
        }
        fn from_fn(one: impl Fn(usize) -> Int) -> Self::Many {
            let mut many: Self::Many = <Self as Kind<Vector>>::idle();
            for (lane, value) in many[..Vector::WIDTH].iter_mut().enumerate() {
                *value = one(lane);
            }
            many
        }
        fn lane(many: &Self::Many, lane: usize) -> Int {
            many[lane % MOST_LANES]
        }
        fn set_lane(many: &mut Self::Many, lane: usize, one: Int) {
            many[lane % MOST_LANES] = one;
        }
        fn select(mask: Vector::Mask, chosen: Self::Many, otherwise: Self::Many) -> Self::Many {
            let bits: u64 = Vector::mask_bits(mask);
            <Self as Kind<Vector>>::from_fn(
                #[inline(always)]
                |lane| if bits >> lane & 1 == 1 { chosen[lane] } else { otherwise[lane] },
            )
        }
    );
}
