//! The modes as lanes: `f64` and `Reverse` are one lane each, and a `Dual` of lanes is lanes of `Dual`.

use super::{Lanes, after, after_mut};
use crate::kernel::MOST_LANES;
use crate::{Dual, Real, Reverse, Scalar};
use std::mem::MaybeUninit;

macro_rules! single_lane {
    () => {
        type Scalar = Self;
        const WIDTH: usize = 1;

        #[inline(always)]
        fn splat(scalar: Self) -> Self {
            scalar
        }
        #[inline(always)]
        fn from_fn(mut scalar: impl FnMut(usize) -> Self) -> Self {
            scalar(0)
        }
        #[inline(always)]
        fn lane(&self, index: usize) -> Self {
            std::slice::from_ref(self)[index]
        }
        #[inline(always)]
        fn set_lane(&mut self, index: usize, scalar: Self) {
            std::slice::from_mut(self)[index] = scalar;
        }
        #[inline(always)]
        fn load(scalars: &[Self]) -> Self {
            scalars.first().copied().unwrap_or(Self::constant(1.0))
        }
        #[inline(always)]
        fn load_constants(constants: &[f64]) -> Self {
            Self::constant(constants.first().copied().unwrap_or(1.0))
        }
        #[inline(always)]
        fn store(self, scalars: &mut [Self]) {
            if let Some(first) = scalars.first_mut() {
                *first = self;
            }
        }
        #[inline(always)]
        fn sum(self) -> Self {
            self
        }
        #[inline(always)]
        fn mask_bits(mask: bool) -> u64 {
            u64::from(mask)
        }
        #[inline(always)]
        fn mask_from_bits(bits: u64) -> bool {
            bits & 1 == 1
        }
        #[inline(always)]
        fn deinterleave(self, next: Self) -> (Self, Self) {
            (self, next)
        }
        #[inline(always)]
        fn interleave(self, odd: Self) -> (Self, Self) {
            (self, odd)
        }
        #[inline(always)]
        fn vectorize<Output>(body: impl FnOnce() -> Output) -> Output {
            body()
        }
    };
}

pub(crate) use single_lane;

impl Lanes for f64 {
    single_lane!();
}

impl<Inner: Scalar> Lanes for Reverse<Inner> {
    single_lane!();
}

/// Builds a `Dual` from one expression for its value and for each of its tangents.
macro_rules! componentwise {
    ($dual:expr, $component:ident => $mapped:expr) => {{
        let $component = &$dual.value;
        let value = $mapped;
        let mut tangents = [value; DIRECTIONS];
        for (tangent, $component) in tangents.iter_mut().zip(&$dual.tangents) {
            *tangent = $mapped;
        }
        Dual { value, tangents }
    }};
}

impl<Part: Lanes, const DIRECTIONS: usize> Dual<Part, DIRECTIONS> {
    /// Applies a shuffle of two vectors to the values and to each direction's tangents.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shuffle(mut self, mut other: Self, shuffle: impl Fn(Part, Part) -> (Part, Part)) -> (Self, Self) {
        (self.value, other.value) = shuffle(self.value, other.value);
        for (own, theirs) in self.tangents.iter_mut().zip(&mut other.tangents) {
            (*own, *theirs) = shuffle(*own, *theirs);
        }
        (self, other)
    }
}

impl<Part: Lanes, const DIRECTIONS: usize> Lanes for Dual<Part, DIRECTIONS> {
    type Scalar = Dual<Part::Scalar, DIRECTIONS>;
    const WIDTH: usize = Part::WIDTH;

    #[inline(always)]
    fn splat(scalar: Self::Scalar) -> Self {
        componentwise!(scalar, component => Part::splat(*component))
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_fn(mut scalar: impl FnMut(usize) -> Self::Scalar) -> Self {
        let mut scalars: [MaybeUninit<Self::Scalar>; MOST_LANES] = [MaybeUninit::uninit(); MOST_LANES];
        for (index, place) in scalars[..Self::WIDTH].iter_mut().enumerate() {
            place.write(scalar(index));
        }
        // SAFETY: the loop has initialized these.
        let scalars: &[Self::Scalar] = unsafe { scalars[..Self::WIDTH].assume_init_ref() };
        let mut lanes: Self = Self::constant(0.0);
        lanes.value = Part::from_fn(
            #[inline(always)]
            |lane| scalars[lane].value,
        );
        for (direction, tangent) in lanes.tangents.iter_mut().enumerate() {
            *tangent = Part::from_fn(
                #[inline(always)]
                |lane| scalars[lane].tangents[direction],
            );
        }
        lanes
    }
    #[inline(always)]
    fn lane(&self, index: usize) -> Self::Scalar {
        componentwise!(self, component => component.lane(index))
    }
    #[inline(always)]
    fn set_lane(&mut self, index: usize, scalar: Self::Scalar) {
        self.value.set_lane(index, scalar.value);
        for (tangent, new) in self.tangents.iter_mut().zip(&scalar.tangents) {
            tangent.set_lane(index, *new);
        }
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(scalars: &[Self::Scalar]) -> Self {
        if const { DIRECTIONS != 1 || Part::WIDTH == 1 } {
            return Self::from_fn(|index| scalars.get(index).copied().unwrap_or(Dual::constant(1.0)));
        }
        // SAFETY: `Dual` is `repr(C)`, so with one direction it is two scalars side by side.
        let flat: &[Part::Scalar] = unsafe { std::slice::from_raw_parts(scalars.as_ptr().cast(), 2 * scalars.len()) };
        let (value, mut tangent): (Part, Part) = Part::load(flat).deinterleave(Part::load(after(flat, Part::WIDTH)));
        if scalars.len() < Part::WIDTH {
            tangent = Part::select(Part::mask_of_first(scalars.len()), tangent, Part::constant(0.0));
        }
        Dual { value, tangents: [tangent; DIRECTIONS] }
    }
    #[inline(always)]
    fn load_constants(constants: &[f64]) -> Self {
        Dual { value: Part::load_constants(constants), tangents: [Part::constant(0.0); DIRECTIONS] }
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(self, scalars: &mut [Self::Scalar]) {
        if const { DIRECTIONS != 1 || Part::WIDTH == 1 } {
            return (0..Self::WIDTH).zip(scalars).for_each(|(index, scalar)| *scalar = self.lane(index));
        }
        // SAFETY: as in `load`.
        let flat: &mut [Part::Scalar] =
            unsafe { std::slice::from_raw_parts_mut(scalars.as_mut_ptr().cast(), 2 * scalars.len()) };
        let (first, next): (Part, Part) = self.value.interleave(self.tangents[0]);
        first.store(flat);
        next.store(after_mut(flat, Part::WIDTH));
    }
    #[inline(always)]
    fn sum(self) -> Self::Scalar {
        componentwise!(self, component => component.sum())
    }
    #[inline(always)]
    fn mask_bits(mask: Self::Mask) -> u64 {
        Part::mask_bits(mask)
    }
    #[inline(always)]
    fn mask_from_bits(bits: u64) -> Self::Mask {
        Part::mask_from_bits(bits)
    }
    #[inline(always)]
    fn deinterleave(self, next: Self) -> (Self, Self) {
        self.shuffle(
            next,
            #[inline(always)]
            |first, next| first.deinterleave(next),
        )
    }
    #[inline(always)]
    fn interleave(self, odd: Self) -> (Self, Self) {
        self.shuffle(
            odd,
            #[inline(always)]
            |even, odd| even.interleave(odd),
        )
    }
    #[inline(always)]
    fn vectorize<Output>(body: impl FnOnce() -> Output) -> Output {
        Part::vectorize(body)
    }
}
