//! The few operations that differ between instruction sets, beyond what `fearless_simd` covers.

use super::SlotLanes;
use crate::Reverse;
use crate::tape::Slot;
use fearless_simd::prelude::*;
use std::mem::MaybeUninit;

/// Adding this rounds a float below 2^51 to an integer, which then fills the low bits of the sum.
pub const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;

/// A token of `fearless_simd` that [`dispatch`](super::dispatch()) can choose.
///
/// The trait is private to the lanes, and they name one of its types only after detecting it.
pub trait Level: Simd {
    fn detected() -> Self;

    /// Reads fewer floats than a vector holds, and fills up with ones.
    #[inline(always)]
    fn load_short(self, floats: &[f64]) -> Self::f64s {
        Self::f64s::from_fn(self, |lane| floats.get(lane).copied().unwrap_or(1.0))
    }

    /// Writes fewer floats than a vector holds.
    #[inline(always)]
    fn store_short(self, vector: Self::f64s, floats: &mut [f64]) {
        floats.iter_mut().zip(vector.as_slice()).for_each(|(float, lane)| *float = *lane);
    }

    /// Splits reverse-mode scalars into values and slots, if there are instructions for that many.
    #[inline(always)]
    fn load_pairs(self, _: &[Reverse<f64>], _: &mut SlotLanes) -> Option<Self::f64s> {
        None
    }

    /// Joins values and consecutive slots, and tells whether there are instructions for that many.
    #[inline(always)]
    fn store_pairs(self, _: Self::f64s, _: Slot, _: &mut [MaybeUninit<Reverse<f64>>]) -> bool {
        false
    }

    /// `x * 2^exponent`, for an integer exponent within ±2000.
    #[inline(always)]
    fn scale(self, x: Self::f64s, exponent: Self::f64s) -> Self::f64s {
        // Two factors, since one could not reach the subnormals or the last binade.
        const BIASED: f64 = ROUNDER + 1023.0;
        let half: Self::f64s = exponent.mul_add(0.5, BIASED);
        let rest: Self::f64s = exponent - (half - BIASED) + BIASED;
        x * Self::f64s::from_bits(half.to_bits() << 52) * Self::f64s::from_bits(rest.to_bits() << 52)
    }
}

#[cfg(target_arch = "aarch64")]
impl Level for fearless_simd::Neon {
    #[inline(always)]
    fn detected() -> Self {
        // SAFETY: only code behind `dispatch` can name this implementation.
        unsafe { Self::assume_supported() }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Level, MaybeUninit, Reverse, Slot, SlotLanes};
    use crate::lanes::pairs::x86::{load_eight, load_four, store_eight, store_four};
    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, f64x4, f64x8};
    use std::arch::x86_64::*;

    impl Level for Avx512 {
        #[inline(always)]
        fn detected() -> Self {
            // SAFETY: only code behind `dispatch` can name this implementation.
            unsafe { Self::assume_supported() }
        }

        #[inline(always)]
        fn load_short(self, floats: &[f64]) -> f64x8<Self> {
            // SAFETY: the token proves the instruction set, and the mask covers only the slice.
            unsafe { _mm512_mask_loadu_pd(_mm512_set1_pd(1.0), first_of_eight(floats.len()), floats.as_ptr()) }
                .simd_into(self)
        }

        #[inline(always)]
        fn store_short(self, vector: f64x8<Self>, floats: &mut [f64]) {
            // SAFETY: as in `load_short`.
            unsafe { _mm512_mask_storeu_pd(floats.as_mut_ptr(), first_of_eight(floats.len()), vector.into()) }
        }

        #[inline(always)]
        fn load_pairs(self, pairs: &[Reverse<f64>], slots: &mut SlotLanes) -> Option<f64x8<Self>> {
            // SAFETY: the token proves the instruction set.
            Some(unsafe { load_eight(pairs, slots) }.simd_into(self))
        }

        #[inline(always)]
        fn store_pairs(self, values: f64x8<Self>, first: Slot, places: &mut [MaybeUninit<Reverse<f64>>]) -> bool {
            // SAFETY: the token proves the instruction set.
            unsafe { store_eight(values.into(), first, places) };
            true
        }

        #[inline(always)]
        fn scale(self, x: f64x8<Self>, exponent: f64x8<Self>) -> f64x8<Self> {
            // SAFETY: the token proves the instruction set.
            unsafe { _mm512_scalef_pd(x.into(), exponent.into()) }.simd_into(self)
        }
    }

    #[inline(always)]
    fn first_of_eight(count: usize) -> __mmask8 {
        ((1_u32 << count.min(8)) - 1) as __mmask8
    }

    impl Level for Avx2 {
        #[inline(always)]
        fn detected() -> Self {
            // SAFETY: only code behind `dispatch` can name this implementation.
            unsafe { Self::assume_supported() }
        }

        #[inline(always)]
        fn load_short(self, floats: &[f64]) -> f64x4<Self> {
            let mask: __m256i = first_of_four(self, floats.len());
            // SAFETY: the token proves the instruction set, and the mask covers only the slice.
            unsafe {
                _mm256_blendv_pd(
                    _mm256_set1_pd(1.0),
                    _mm256_maskload_pd(floats.as_ptr(), mask),
                    _mm256_castsi256_pd(mask),
                )
            }
            .simd_into(self)
        }

        #[inline(always)]
        fn store_short(self, vector: f64x4<Self>, floats: &mut [f64]) {
            // SAFETY: as in `load_short`.
            unsafe { _mm256_maskstore_pd(floats.as_mut_ptr(), first_of_four(self, floats.len()), vector.into()) }
        }

        #[inline(always)]
        fn load_pairs(self, pairs: &[Reverse<f64>], slots: &mut SlotLanes) -> Option<f64x4<Self>> {
            // SAFETY: the token proves the instruction set.
            Some(unsafe { load_four(pairs.first_chunk()?, slots) }.simd_into(self))
        }

        #[inline(always)]
        fn store_pairs(self, values: f64x4<Self>, first: Slot, places: &mut [MaybeUninit<Reverse<f64>>]) -> bool {
            let Some(places) = places.first_chunk_mut() else { return false };
            // SAFETY: the token proves the instruction set.
            unsafe { store_four(values.into(), first, places) };
            true
        }
    }

    #[inline(always)]
    fn first_of_four(token: Avx2, count: usize) -> __m256i {
        fearless_simd::i64x4::simd_from(token, [0, 1, 2, 3]).simd_lt(count as i64).into()
    }
}
