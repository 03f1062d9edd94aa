//! Several scalars computed at once, on an instruction set that is chosen at run time.
//!
//! A function on lanes must be inlined into [`Job::run`], or enter [`Lanes::vectorize`] itself. Otherwise it is
//! compiled without the instruction set, and is right but several times slower.

mod bundle;
mod dispatch;
mod elementary;
mod level;
mod modes;
mod native;
mod pairs;

pub use dispatch::{InstructionSet, Isa, Job, Portable, dispatch, dispatch_on};
pub(crate) use modes::single_lane;
pub(crate) use pairs::SlotLanes;

use crate::tape::Slot;
use crate::{Reverse, Scalar};
use adjoin_primitives::Real;
use std::mem::MaybeUninit;

/// [`WIDTH`](Self::WIDTH) scalars of one mode. Every [`Scalar`] is itself one lane.
pub trait Lanes: Real + 'static {
    /// What each lane holds.
    type Scalar: Scalar;

    /// The number of lanes: a power of two, at most 64.
    const WIDTH: usize;

    /// The same scalar in every lane.
    fn splat(scalar: Self::Scalar) -> Self;

    /// Calls `scalar` with each lane's index, in order.
    fn from_fn(scalar: impl FnMut(usize) -> Self::Scalar) -> Self;

    /// The scalar in one lane. Panics if there is no such lane.
    fn lane(&self, index: usize) -> Self::Scalar;

    /// Replaces the scalar in one lane. Panics if there is no such lane.
    fn set_lane(&mut self, index: usize, scalar: Self::Scalar);

    /// The first scalars of a slice of any length. Lanes past its end are 1, which every primitive takes quickly.
    fn load(scalars: &[Self::Scalar]) -> Self;

    /// [`load`](Self::load) for floats that have no derivative.
    fn load_constants(constants: &[f64]) -> Self;

    /// Overwrites the first scalars of a slice of any length.
    fn store(self, scalars: &mut [Self::Scalar]);

    /// [`load`](Self::load) for the values of reverse-mode scalars, in at most one native vector. It sets their slots.
    #[doc(hidden)]
    #[inline(always)]
    fn load_pairs(pairs: &[Reverse<Self::Scalar>], slots: &mut SlotLanes) -> Self {
        pairs::load(pairs, slots)
    }

    /// [`store`](Self::store) as reverse-mode scalars, whose slots count up from `first`.
    #[doc(hidden)]
    #[inline(always)]
    fn store_pairs(self, first: Slot, places: &mut [MaybeUninit<Reverse<Self::Scalar>>]) {
        pairs::store(self, first, places);
    }

    /// Whether the first `count` slots count up by one.
    #[doc(hidden)]
    #[inline(always)]
    fn is_run(slots: &SlotLanes, count: usize) -> bool {
        (1..count).all(|lane| slots[lane] == slots[0].wrapping_add(lane as Slot))
    }

    /// The sum of the lanes, in a fixed order.
    fn sum(self) -> Self::Scalar;

    /// Bit `k` tells whether the mask holds in lane `k`.
    fn mask_bits(mask: Self::Mask) -> u64;

    /// The mask that holds in lane `k` if bit `k` is set. Higher bits are ignored.
    fn mask_from_bits(bits: u64) -> Self::Mask;

    /// The mask of the first `count` lanes.
    #[inline(always)]
    fn mask_of_first(count: usize) -> Self::Mask {
        Self::mask_from_bits(if count < 64 { (1 << count) - 1 } else { u64::MAX })
    }

    /// The even and the odd lanes of `self` followed by `next`.
    fn deinterleave(self, next: Self) -> (Self, Self);

    /// The inverse of [`deinterleave`](Self::deinterleave).
    fn interleave(self, odd: Self) -> (Self, Self);

    /// Calls `body`, which should be `#[inline(always)]`, in a function compiled for these lanes' instruction set.
    fn vectorize<Output>(body: impl FnOnce() -> Output) -> Output;
}

/// What is left of a slice after `count` elements, which may be nothing.
#[inline(always)]
fn after<Element>(slice: &[Element], count: usize) -> &[Element] {
    &slice[count.min(slice.len())..]
}

#[inline(always)]
fn after_mut<Element>(slice: &mut [Element], count: usize) -> &mut [Element] {
    let start: usize = count.min(slice.len());
    &mut slice[start..]
}
