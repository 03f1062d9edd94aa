//! Moves reverse-mode scalars, which pair a value with a slot, in and out of vectors.

use super::Lanes;
use crate::Reverse;
use crate::tape::Slot;
use std::mem::MaybeUninit;

/// Room for the slots of the widest native vector.
pub(crate) type SlotLanes = [Slot; 8];

/// [`Lanes::load_pairs`], lane by lane.
#[inline(always)]
pub(super) fn load<Vector: Lanes>(pairs: &[Reverse<Vector::Scalar>], slots: &mut SlotLanes) -> Vector {
    let mut values: Vector = Vector::constant(1.0);
    for lane in 0..pairs.len().min(Vector::WIDTH) {
        values.set_lane(lane, pairs[lane].value);
        slots[lane] = pairs[lane].slot;
    }
    values
}

/// [`Lanes::store_pairs`], lane by lane.
#[inline(always)]
pub(super) fn store<Vector: Lanes>(values: Vector, first: Slot, places: &mut [MaybeUninit<Reverse<Vector::Scalar>>]) {
    for lane in 0..places.len().min(Vector::WIDTH) {
        places[lane].write(Reverse { value: values.lane(lane), slot: first + lane as Slot });
    }
}

/// A pair of `f64` is four words: two of the value, the slot, and padding, which the masks keep from being read.
#[cfg(target_arch = "x86_64")]
pub(super) mod x86 {
    use super::{MaybeUninit, Reverse, Slot, SlotLanes};
    use std::arch::x86_64::*;

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub(in crate::lanes) fn load_eight(pairs: &[Reverse<f64>], slots: &mut SlotLanes) -> __m512d {
        let mask: u32 = ((1_u64 << (4 * pairs.len().min(8))) - 1) as u32 & 0x7777_7777;
        let (start, ones): (*const i32, __m512i) = (pairs.as_ptr().cast(), _mm512_castpd_si512(_mm512_set1_pd(1.0)));
        // SAFETY: the mask covers only the fields of the slice's pairs.
        let (low, high): (__m512i, __m512i) = unsafe {
            (
                _mm512_mask_loadu_epi32(ones, mask as u16, start),
                _mm512_mask_loadu_epi32(ones, (mask >> 16) as u16, start.wrapping_add(16)),
            )
        };
        let words: __m512i = _mm512_castsi256_si512(_mm256_setr_epi32(2, 6, 10, 14, 18, 22, 26, 30));
        let found: __m256i = _mm512_castsi512_si256(_mm512_permutex2var_epi32(low, words, high));
        // SAFETY: the array is as large as the vector.
        unsafe { _mm256_storeu_si256(slots.as_mut_ptr().cast(), found) };
        _mm512_castsi512_pd(_mm512_permutex2var_epi64(low, _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), high))
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub(in crate::lanes) fn store_eight(values: __m512d, first: Slot, places: &mut [MaybeUninit<Reverse<f64>>]) {
        let slots: __m512i =
            _mm512_add_epi64(_mm512_set1_epi64(first.into()), _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7));
        let (start, values): (*mut i64, __m512i) = (places.as_mut_ptr().cast(), _mm512_castpd_si512(values));
        let low: __m512i = _mm512_permutex2var_epi64(values, _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11), slots);
        let high: __m512i = _mm512_permutex2var_epi64(values, _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15), slots);
        let mask: u32 = (1 << (2 * places.len().min(8))) - 1;
        // SAFETY: the mask covers only the slice.
        unsafe {
            _mm512_mask_storeu_epi64(start, mask as u8, low);
            _mm512_mask_storeu_epi64(start.wrapping_add(8), (mask >> 8) as u8, high);
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(in crate::lanes) fn load_four(pairs: &[Reverse<f64>; 4], slots: &mut SlotLanes) -> __m256d {
        let (start, mask): (*const i32, __m256i) =
            (pairs.as_ptr().cast(), _mm256_setr_epi32(-1, -1, -1, 0, -1, -1, -1, 0));
        // SAFETY: the mask covers only the fields of the pairs.
        let (low, high): (__m256i, __m256i) =
            unsafe { (_mm256_maskload_epi32(start, mask), _mm256_maskload_epi32(start.add(8), mask)) };
        let found: __m256i =
            _mm256_permutevar8x32_epi32(_mm256_unpackhi_epi64(low, high), _mm256_setr_epi32(0, 4, 2, 6, 0, 0, 0, 0));
        // SAFETY: the array is as large as the vector.
        unsafe { _mm256_storeu_si256(slots.as_mut_ptr().cast(), found) };
        _mm256_castsi256_pd(_mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_unpacklo_epi64(low, high)))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(in crate::lanes) fn store_four(values: __m256d, first: Slot, places: &mut [MaybeUninit<Reverse<f64>>; 4]) {
        let values: __m256i = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_castpd_si256(values));
        let slots: __m256i = _mm256_add_epi64(_mm256_set1_epi64x(first.into()), _mm256_setr_epi64x(0, 2, 1, 3));
        let start: *mut __m256i = places.as_mut_ptr().cast();
        // SAFETY: four pairs are two vectors.
        unsafe {
            _mm256_storeu_si256(start, _mm256_unpacklo_epi64(values, slots));
            _mm256_storeu_si256(start.add(1), _mm256_unpackhi_epi64(values, slots));
        }
    }
}
