//! One native vector of `f64`, with every primitive.

use super::level::Level;
use super::{Lanes, SlotLanes, elementary, pairs};
use crate::Reverse;
use crate::tape::Slot;
use adjoin_primitives::{Mask, Real};
use elem_simd_math::f64x::{u10, u15, u35};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use std::f64::consts::PI;
use std::mem::MaybeUninit;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Rem, Sub};

#[derive(Clone, Copy)]
pub struct Native<Token: Level>(pub(super) Token::f64s);

#[derive(Clone, Copy)]
pub struct NativeMask<Token: Level>(Token::mask64s);

/// Defines methods whose bodies are compiled for the instruction set, once each.
///
/// The optimizer then inlines those that are small, and a debug build keeps its frames small.
macro_rules! vectorized {
    ($($name:ident($($operand:ident),+) => $body:expr;)*) => {$(vectorized!(@one $name($($operand),+) $body);)*};
    (@one $name:ident($first:ident $(, $rest:ident)*) $body:expr) => {
        #[inline(always)]
        fn $name(self $(, $rest: Self)*) -> Self {
            let $first: Self = self;
            Self::vectorize(#[inline(always)] move || $body)
        }
    };
}
pub(super) use vectorized;

/// Defines methods as functions of `elem_simd_math`, for arguments up to a magnitude, and lane by lane past it.
macro_rules! from_library {
    ($($name:ident = $function:path, up to $limit:expr;)*) => {
        vectorized! {$(
            $name(x) => Native($function(Token::detected(), x.0)).except(x.beyond($limit), [x], |[x]| Real::$name(x));
        )*}
    };
}

/// Defines methods that are too rare for a vector form.
macro_rules! lane_by_lane {
    ($($name:ident($($operand:ident),+);)*) => {
        vectorized! {$(
            $name($($operand),+) => Self::constant(0.0)
                .patch(u64::MAX, [$($operand),+], |[$($operand),+]| <f64 as Real>::$name($($operand),+));
        )*}
    };
}

impl<Token: Level> Native<Token> {
    /// Replaces the lanes in `mask`, which are few or none, by a scalar function of the operands.
    #[inline(always)]
    pub(super) fn except<const ARITY: usize>(
        self,
        mask: NativeMask<Token>,
        operands: [Self; ARITY],
        function: fn([f64; ARITY]) -> f64,
    ) -> Self {
        if mask.any() {
            std::hint::cold_path();
            return self.patch(Self::mask_bits(mask), operands, function);
        }
        self
    }

    #[inline(never)]
    fn patch<const ARITY: usize>(
        mut self,
        bits: u64,
        operands: [Self; ARITY],
        function: fn([f64; ARITY]) -> f64,
    ) -> Self {
        for lane in (0..Self::WIDTH).filter(|lane| bits >> lane & 1 == 1) {
            self.0[lane] = function(operands.each_ref().map(|operand| operand.0[lane]));
        }
        self
    }

    #[inline(always)]
    pub(super) fn beyond(self, limit: f64) -> NativeMask<Token> {
        Self::constant(limit).less(self.abs())
    }

    /// The float that every lane holds, if there is one. Comparing bits lets the test fold away for a constant.
    #[inline(always)]
    fn uniform(self) -> Option<f64> {
        let first: f64 = self.0[0];
        self.0.to_bits().simd_eq(first.to_bits()).all_true().then_some(first)
    }

    /// The same products in the same order as `f64::powi`.
    #[inline(always)]
    fn integer_power(mut self, exponent: i32) -> Self {
        let mut rest: u32 = exponent.unsigned_abs();
        let mut power: Self = if rest & 1 == 1 { self } else { Self::constant(1.0) };
        while rest > 1 {
            rest >>= 1;
            self = self * self;
            if rest & 1 == 1 {
                power = power * self;
            }
        }
        if exponent < 0 { power.recip() } else { power }
    }

    /// [`integer_power`](Self::integer_power) with an exponent for each lane.
    #[inline(always)]
    fn integer_powers(mut self, exponents: Self) -> Self {
        let (zero, mut power): (Self, Self) = (Self::constant(0.0), Self::constant(1.0));
        let mut rest: Self =
            Self::select(exponents.abs().less_equal(Self::constant(f64::from(i32::MAX))), exponents.abs(), zero);
        while zero.less(rest).any() {
            let half: Self = (rest * Self::constant(0.5)).floor();
            power = Self::select((half + half).equal(rest), power, power * self);
            (self, rest) = (self * self, half);
        }
        Self::select(exponents.less(zero), power.recip(), power)
    }

    vectorized! {
        general_power(x, y) => Native(u10::pow(Token::detected(), x.0, y.0));
    }
}

macro_rules! operators {
    ($($vector:ident: $operator:ident $name:ident($($other:ident)?);)*) => {$(
        impl<Token: Level> $operator for $vector<Token> {
            type Output = Self;
            #[inline(always)]
            fn $name(self $(, $other: Self)?) -> Self {
                $vector(self.0.$name($($other.0)?))
            }
        }
    )*};
}

operators! {
    Native: Add add(other);
    Native: Sub sub(other);
    Native: Mul mul(other);
    Native: Div div(other);
    Native: Neg neg();
    NativeMask: BitAnd bitand(other);
    NativeMask: BitOr bitor(other);
    NativeMask: Not not();
}

impl<Token: Level> Rem for Native<Token> {
    type Output = Self;
    vectorized! {
        rem(x, y) => x.patch(u64::MAX, [x, y], |[x, y]| x % y);
    }
}

impl<Token: Level> Mask for NativeMask<Token> {
    #[inline(always)]
    fn any(self) -> bool {
        self.0.any_true()
    }
}

impl<Token: Level> Real for Native<Token> {
    type Mask = NativeMask<Token>;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Native(Token::f64s::splat(Token::detected(), value))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        NativeMask(self.0.simd_lt(other.0))
    }
    #[inline(always)]
    fn less_equal(self, other: Self) -> Self::Mask {
        NativeMask(self.0.simd_le(other.0))
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self::Mask {
        NativeMask(self.0.simd_eq(other.0))
    }
    #[inline(always)]
    fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self {
        Native(mask.0.select(chosen.0, otherwise.0))
    }
    #[inline(always)]
    fn vanishes(self) -> bool {
        (self.0.to_bits() << 1).simd_eq(0).all_true()
    }
    #[inline(always)]
    fn add_product(self, left: Self, right: Self) -> Self {
        Native(left.0.mul_add(right.0, self.0))
    }

    vectorized! {
        times_or_zero(x, y) => {
            let zero: Self = Self::constant(0.0);
            Self::select(x.equal(zero) | y.equal(zero), zero, x * y)
        };
        mul_add(x, y, z) => Native(x.0.mul_add_precise(y.0, z.0));
        recip(x) => Self::constant(1.0) / x;
        midpoint(x, y) => {
            let middle: Self = (x + y) * Self::constant(0.5);
            middle.except(middle.beyond(f64::MAX), [x, y], |[x, y]| x.midpoint(y))
        };
        to_degrees(x) => x * Self::constant(180.0 / PI);
        to_radians(x) => x * Self::constant(PI / 180.0);

        abs(x) => Native(x.0.abs());
        signum(x) => Self::select(x.equal(x), Self::constant(1.0).copysign(x), x);
        copysign(x, y) => Native(x.0.copysign(y.0));
        max(x, y) => Native(x.0.max_precise(y.0));
        min(x, y) => Native(x.0.min_precise(y.0));
        clamp(x, low, high) => {
            let clamped: Self = Self::select(x.less(low), low, Self::select(high.less(x), high, x));
            Self::select(low.less_equal(high), clamped, Self::constant(f64::NAN))
        };

        floor(x) => Native(x.0.floor());
        ceil(x) => Native(x.0.ceil());
        round(x) => Native(x.0.round());
        round_ties_even(x) => Native(x.0.round_ties_even());
        trunc(x) => Native(x.0.trunc());
        fract(x) => x - x.trunc();
        narrow(x) => Self::from_fn(#[inline(always)] |lane| x.0[lane].narrow());

        sqrt(x) => Native(x.0.sqrt());
        hypot(x, y) => {
            let radius: Self = x.mul_add(x, y * y).sqrt();
            let in_range: Self::Mask = Self::constant(1e-140).less(radius) & radius.less(Self::constant(1e140));
            radius.except(!in_range, [x, y], |[x, y]| x.hypot(y))
        };
        powi(x, exponent) => match exponent.uniform() {
            Some(exponent) if exponent >= f64::from(i32::MIN) => x.integer_power(exponent as i32),
            _ => x.integer_powers(exponent).except(exponent.beyond(f64::from(i32::MAX)), [x, exponent], |[x, exponent]| {
                Real::powi(x, exponent)
            }),
        };
        powf(x, y) => if y.uniform() == Some(2.0) { x * x } else { x.general_power(y) };
        power_below(x, y, power) => {
            let is_normal: Self::Mask = NativeMask(power.0.is_normal()) & !x.equal(Self::constant(0.0));
            if y.uniform() == Some(2.0) {
                x
            } else {
                (power / x).except(!is_normal, [x, y], |[x, y]| x.powf(y - 1.0))
            }
        };

        exp(x) => elementary::exp(x);
        exp2(x) => elementary::exp2(x);
        exp_m1(x) => elementary::exp_m1(x);
        ln(x) => elementary::ln(x);
        ln_1p(x) => elementary::ln_1p(x);
        log(x, base) => x.ln() / base.ln();

        sin(x) => elementary::sin_cos(x).0.except(x.beyond(elementary::LARGEST_ANGLE), [x], |[x]| x.sin());
        cos(x) => elementary::sin_cos(x).1.except(x.beyond(elementary::LARGEST_ANGLE), [x], |[x]| x.cos());
        tan(x) => x.sin() / x.cos();
        atan2(y, x) => {
            let radius: Self = x.abs().max(y.abs());
            let in_range: Self::Mask = Self::constant(1e-140).less(radius) & radius.less(Self::constant(1e140));
            Native(u35::atan2(Token::detected(), y.0, x.0)).except(!in_range, [y, x], |[y, x]| y.atan2(x))
        };

        tanh(x) => elementary::tanh(x);
        sech_squared(x, tanh) => elementary::sech_squared(x, tanh);
        asinh(x) => Self::select(x.beyond(1e-20), Native(u10::asinh(Token::detected(), x.0)), x)
            .except(x.beyond(1e150), [x], |[x]| x.asinh());
        sigmoid(x) => {
            let (one, decay): (Self, Self) = (Self::constant(1.0), (-x.abs()).exp());
            Self::select(x.less(Self::constant(0.0)), decay, one) * (one + decay).recip()
        };
        softplus(x) => x.max(Self::constant(0.0)) + (-x.abs()).exp().ln_1p();
    }

    from_library! {
        cbrt = u10::cbrt, up to f64::MAX;
        log2 = u10::log2, up to f64::MAX;
        log10 = u10::log10, up to f64::MAX;
        asin = u35::asin, up to 1.0;
        acos = u35::acos, up to 1.0;
        atan = u35::atan, up to f64::MAX;
        sinh = u35::sinh, up to 700.0;
        cosh = u35::cosh, up to 700.0;
        acosh = u10::acosh, up to 1e150;
        atanh = u10::atanh, up to 1.0;
        erf = u10::erf, up to f64::MAX;
        erfc = u15::erfc, up to 26.0;
    }

    lane_by_lane! {
        rem_euclid(x, y);
        div_euclid(x, y);
        next_up(x);
        next_down(x);
        tgamma(x);
        lgamma(x);
        digamma(x);
        polygamma(x, order);
    }
}

impl<Token: Level> Lanes for Native<Token> {
    type Scalar = f64;
    const WIDTH: usize = Token::f64s::LEN;

    #[inline(always)]
    fn splat(scalar: f64) -> Self {
        Self::constant(scalar)
    }
    #[inline(always)]
    fn from_fn(scalar: impl FnMut(usize) -> f64) -> Self {
        Native(Token::f64s::from_fn(Token::detected(), scalar))
    }
    #[inline(always)]
    fn lane(&self, index: usize) -> f64 {
        self.0[index]
    }
    #[inline(always)]
    fn set_lane(&mut self, index: usize, scalar: f64) {
        self.0[index] = scalar;
    }
    #[inline(always)]
    fn load(scalars: &[f64]) -> Self {
        Native(match scalars.get(..Self::WIDTH) {
            Some(whole) => Token::f64s::from_slice(Token::detected(), whole),
            None => Token::detected().load_short(scalars),
        })
    }
    #[inline(always)]
    fn load_constants(constants: &[f64]) -> Self {
        Self::load(constants)
    }
    #[inline(always)]
    fn store(self, scalars: &mut [f64]) {
        match scalars.get_mut(..Self::WIDTH) {
            Some(whole) => self.0.store_slice(whole),
            None => Token::detected().store_short(self.0, scalars),
        }
    }
    #[inline(always)]
    fn load_pairs(pairs: &[Reverse<f64>], slots: &mut SlotLanes) -> Self {
        match Token::detected().load_pairs(pairs, slots) {
            Some(values) => Native(values),
            None => pairs::load(pairs, slots),
        }
    }
    #[inline(always)]
    fn store_pairs(self, first: Slot, places: &mut [MaybeUninit<Reverse<f64>>]) {
        if !Token::detected().store_pairs(self.0, first, places) {
            pairs::store(self, first, places);
        }
    }
    #[inline(always)]
    fn is_run(slots: &SlotLanes, count: usize) -> bool {
        let run: u32x8<Token> = u32x8::simd_from(Token::detected(), [0, 1, 2, 3, 4, 5, 6, 7]) + slots[0];
        u32x8::simd_from(Token::detected(), *slots).simd_eq(run).to_bitmask().trailing_ones() as usize >= count
    }
    #[inline(always)]
    fn sum(self) -> f64 {
        self.0.reduce_sum()
    }
    #[inline(always)]
    fn mask_bits(mask: Self::Mask) -> u64 {
        mask.0.to_bitmask()
    }
    #[inline(always)]
    fn mask_from_bits(bits: u64) -> Self::Mask {
        NativeMask(Token::mask64s::from_bitmask(Token::detected(), bits))
    }
    #[inline(always)]
    fn deinterleave(self, next: Self) -> (Self, Self) {
        let (even, odd): (Token::f64s, Token::f64s) = self.0.deinterleave(next.0);
        (Native(even), Native(odd))
    }
    #[inline(always)]
    fn interleave(self, odd: Self) -> (Self, Self) {
        let (first, next): (Token::f64s, Token::f64s) = self.0.interleave(odd.0);
        (Native(first), Native(next))
    }
    #[inline(always)]
    fn vectorize<Output>(body: impl FnOnce() -> Output) -> Output {
        Token::detected().vectorize(body)
    }
}
