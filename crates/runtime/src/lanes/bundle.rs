//! Four vectors that act as one, so that each step of a recurrence has independent work to overlap with.

use super::native::vectorized;
use super::{Lanes, after, after_mut};
use adjoin_primitives::{Mask, Real, with_methods, with_operators};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Rem, Sub};

const PARTS: usize = 4;

/// A bundle of vectors, or of their masks.
#[derive(Clone, Copy)]
pub struct Bundle<Part>([Part; PARTS]);

/// Builds a bundle part by part. It is unrolled here, since a closure would lose the instruction set.
macro_rules! each_part {
    ($index:ident => $part:expr) => {
        each_part!($index in [0, 1, 2, 3] => $part)
    };
    ($index:ident in [$($value:literal),*] => $part:expr) => {
        Bundle([$({ let $index: usize = $value; $part }),*])
    };
}

/// Each part's call is small or out of line, whereas all four together might be too large to inline.
macro_rules! part_methods {
    ($($rule:ident $name:ident($first:ident $(, $rest:ident)*);)*) => {$(
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name(self $(, $rest: Self)*) -> Self {
            each_part!(index => self.0[index].$name($($rest.0[index]),*))
        }
    )*};
}

macro_rules! part_operators {
    ($($operator:ident $name:ident($first:ident $(, $rest:ident)*);)*) => {$(
        impl<Part: Lanes<Scalar = f64>> $operator for Bundle<Part> {
            type Output = Self;
            vectorized! {
                $name($first $(, $rest)*) => each_part!(index => $first.0[index].$name($($rest.0[index]),*));
            }
        }
    )*};
}

with_operators!(part_operators);

/// The mask of a [`Bundle`].
#[derive(Clone, Copy)]
pub struct BundleMask<Part>(Bundle<Part>);

macro_rules! mask_operators {
    ($($operator:ident $name:ident($($other:ident)?);)*) => {$(
        impl<Part: Mask> $operator for BundleMask<Part> {
            type Output = Self;
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $name(self $(, $other: Self)?) -> Self {
                BundleMask(each_part!(index => self.0.0[index].$name($($other.0.0[index])?)))
            }
        }
    )*};
}

mask_operators! { BitAnd bitand(other); BitOr bitor(other); Not not(); }

impl<Part: Mask> Mask for BundleMask<Part> {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn any(self) -> bool {
        let [first, second, third, fourth]: [Part; PARTS] = self.0.0;
        ((first | second) | (third | fourth)).any()
    }
}

/// Evaluates an expression in a function that is compiled for the instruction set, and is small enough to inline.
macro_rules! compiled {
    ($body:expr) => {
        Part::vectorize(
            #[inline(always)]
            move || $body,
        )
    };
}

impl<Part: Lanes<Scalar = f64>> Real for Bundle<Part> {
    type Mask = BundleMask<Part::Mask>;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        compiled!(Bundle([Part::constant(value); PARTS]))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        compiled!(BundleMask(each_part!(index => self.0[index].less(other.0[index]))))
    }
    #[inline(always)]
    fn less_equal(self, other: Self) -> Self::Mask {
        compiled!(BundleMask(each_part!(index => self.0[index].less_equal(other.0[index]))))
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self::Mask {
        compiled!(BundleMask(each_part!(index => self.0[index].equal(other.0[index]))))
    }
    #[inline(always)]
    fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self {
        compiled!(each_part!(index => Part::select(mask.0.0[index], chosen.0[index], otherwise.0[index])))
    }
    #[inline(always)]
    fn vanishes(self) -> bool {
        compiled!(each_part!(index => self.0[index].vanishes()).0 == [true; PARTS])
    }
    #[inline(always)]
    fn add_product(self, left: Self, right: Self) -> Self {
        compiled!(each_part!(index => self.0[index].add_product(left.0[index], right.0[index])))
    }

    with_methods!(part_methods);
}

impl<Part: Lanes<Scalar = f64>> Lanes for Bundle<Part> {
    type Scalar = f64;
    const WIDTH: usize = PARTS * Part::WIDTH;

    #[inline(always)]
    fn splat(scalar: f64) -> Self {
        Self::constant(scalar)
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn from_fn(mut scalar: impl FnMut(usize) -> f64) -> Self {
        // A debug build would copy the closure for each lane.
        #[cfg(debug_assertions)]
        let scalar: &mut dyn FnMut(usize) -> f64 = &mut scalar;
        each_part!(index => Part::from_fn(#[inline(always)] |lane| scalar(index * Part::WIDTH + lane)))
    }
    #[inline(always)]
    fn lane(&self, index: usize) -> f64 {
        self.0[index / Part::WIDTH].lane(index % Part::WIDTH)
    }
    #[inline(always)]
    fn set_lane(&mut self, index: usize, scalar: f64) {
        self.0[index / Part::WIDTH].set_lane(index % Part::WIDTH, scalar);
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(scalars: &[f64]) -> Self {
        match scalars.get(..Self::WIDTH) {
            Some(whole) => each_part!(index => Part::load(&whole[index * Part::WIDTH..])),
            None => each_part!(index => Part::load(after(scalars, index * Part::WIDTH))),
        }
    }
    #[inline(always)]
    fn load_constants(constants: &[f64]) -> Self {
        Self::load(constants)
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(self, scalars: &mut [f64]) {
        match scalars.get_mut(..Self::WIDTH) {
            Some(whole) => each_part!(index => self.0[index].store(&mut whole[index * Part::WIDTH..])),
            None => each_part!(index => self.0[index].store(after_mut(scalars, index * Part::WIDTH))),
        };
    }
    #[inline(always)]
    fn sum(self) -> f64 {
        compiled!(((self.0[0] + self.0[1]) + (self.0[2] + self.0[3])).sum())
    }
    #[inline(always)]
    fn mask_bits(mask: Self::Mask) -> u64 {
        compiled!(each_part!(index => Part::mask_bits(mask.0.0[index]) << (index * Part::WIDTH)).0.iter().sum())
    }
    #[inline(always)]
    fn mask_from_bits(bits: u64) -> Self::Mask {
        compiled!(BundleMask(each_part!(index => Part::mask_from_bits(bits >> (index * Part::WIDTH)))))
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deinterleave(self, next: Self) -> (Self, Self) {
        let halves: [[Part; PARTS]; 2] = [self.0, next.0];
        let parts: &[Part] = halves.as_flattened();
        let pairs: Bundle<(Part, Part)> = each_part!(index => parts[2 * index].deinterleave(parts[2 * index + 1]));
        (each_part!(index => pairs.0[index].0), each_part!(index => pairs.0[index].1))
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn interleave(self, odd: Self) -> (Self, Self) {
        let pairs: Bundle<[Part; 2]> = each_part!(index => self.0[index].interleave(odd.0[index]).into());
        let parts: &[Part] = pairs.0.as_flattened();
        (each_part!(index => parts[index]), each_part!(index => parts[PARTS + index]))
    }
    #[inline(always)]
    fn vectorize<Output>(body: impl FnOnce() -> Output) -> Output {
        Part::vectorize(body)
    }
}
