//! Vector forms of the functions that dominate most objectives.
//!
//! They trade the last ulp or two of a library's versions for about half the instructions, and a function and its
//! slope are built from the same steps, so that the optimizer shares them. Each polynomial is a Chebyshev fit on the
//! reduced range, lowest degree first.

use super::level::{Level, ROUNDER};
use super::native::Native;
use adjoin_primitives::Real;
use fearless_simd::prelude::*;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

/// `ln 2 - LN_2`
const LN_2_REST: f64 = 2.3190468138462996e-17;

/// π/2 as a sum of three floats.
const QUARTER_TURN: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];

/// The largest magnitude that [`sin_cos`] reduces accurately.
pub const LARGEST_ANGLE: f64 = 1e9;

/// `(exp(r) - 1 - r) / r²` in `r`
const EXP: [f64; 10] = [
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662413,
    0.008333333333330062,
    0.0013888888917213717,
    0.00019841269863053618,
    2.4801521295954376e-05,
    2.7557268459997064e-06,
    2.7620088445409746e-07,
    2.510038549551032e-08,
];

/// `(2 atanh(s) / s - 2) / s²` in `s²`
const LN: [f64; 7] = [
    0.666666666666667,
    0.39999999999899444,
    0.2857142862600327,
    0.22222211130259878,
    0.18182889455674947,
    0.15331710618210773,
    0.14616585424888623,
];

/// `(sin(r) - r) / r³` in `r²`
const SIN: [f64; 6] = [
    -0.16666666666666666,
    0.008333333333330948,
    -0.00019841269836756774,
    2.7557316101617874e-06,
    -2.505113165023518e-08,
    1.5918115263265974e-10,
];

/// `(cos(r) - 1) / r²` in `r²`
const COS: [f64; 7] = [
    -0.5,
    0.041666666666666664,
    -0.0013888888888887398,
    2.480158729876456e-05,
    -2.7557317271145144e-07,
    2.087614614655861e-09,
    -1.1382623647474604e-11,
];

/// Horner's rule on the even and the odd terms side by side, which halves its latency.
#[inline(always)]
fn polynomial<Token: Level, const TERMS: usize>(x: Token::f64s, coefficients: [f64; TERMS]) -> Token::f64s {
    let square: Token::f64s = x * x;
    let mut sums: [Token::f64s; 2] = [x; 2];
    sums[(TERMS - 1) % 2] = Token::f64s::splat(Token::detected(), coefficients[TERMS - 1]);
    sums[TERMS % 2] = Token::f64s::splat(Token::detected(), coefficients[TERMS - 2]);
    for degree in (0..TERMS - 2).rev() {
        sums[degree % 2] = sums[degree % 2].mul_add(square, coefficients[degree]);
    }
    sums[1].mul_add(x, sums[0])
}

/// A power as `(1 + fraction) * 2^exponent`.
struct Power<Token: Level> {
    fraction: Token::f64s,
    exponent: Token::f64s,
}

impl<Token: Level> Power<Token> {
    /// `exp(reduced) * 2^exponent`, where `reduced` is within `±ln(2) / 2`.
    #[inline(always)]
    fn from_reduced(reduced: Token::f64s, exponent: Token::f64s) -> Self {
        Power { fraction: (reduced * reduced).mul_add(polynomial::<Token, _>(reduced, EXP), reduced), exponent }
    }

    /// `exp(x)`, where `x` is within ±1000.
    #[inline(always)]
    fn of_e(x: Token::f64s) -> Self {
        let exponent: Token::f64s = x.mul_add(LOG2_E, ROUNDER) - ROUNDER;
        Self::from_reduced(exponent.mul_add(-LN_2_REST, exponent.mul_add(-LN_2, x)), exponent)
    }

    #[inline(always)]
    fn value(&self) -> Token::f64s {
        Token::detected().scale(self.fraction + 1.0, self.exponent)
    }

    /// `2^(exponent + shift)`, which must be a normal float.
    #[inline(always)]
    fn unit(&self, shift: f64) -> Token::f64s {
        Token::f64s::from_bits((self.exponent + (ROUNDER + 1023.0 + shift)).to_bits() << 52)
    }
}

/// `x`, or `limit` if that is smaller. NaN stays.
#[inline(always)]
fn at_most<Token: Level>(x: Token::f64s, limit: f64) -> Token::f64s {
    x.simd_gt(limit).select(Token::f64s::splat(Token::detected(), limit), x)
}

#[inline(always)]
pub fn exp<Token: Level>(Native(x): Native<Token>) -> Native<Token> {
    // Lanes that underflow stay out of the arithmetic, where some processors would take them slowly.
    let (underflows, zero): (Token::mask64s, Token::f64s) = (x.simd_lt(-745.2), Native::<Token>::constant(0.0).0);
    Native(underflows.select(zero, Power::<Token>::of_e(underflows.select(zero, at_most::<Token>(x, 710.0))).value()))
}

#[inline(always)]
pub fn exp2<Token: Level>(Native(x): Native<Token>) -> Native<Token> {
    let x: Token::f64s = -at_most::<Token>(-at_most::<Token>(x, 1100.0), 1100.0);
    let exponent: Token::f64s = x.round_ties_even();
    Native(Power::<Token>::from_reduced((x - exponent) * LN_2, exponent).value())
}

#[inline(always)]
pub fn exp_m1<Token: Level>(Native(x): Native<Token>) -> Native<Token> {
    let power: Power<Token> = Power::of_e(-at_most::<Token>(-at_most::<Token>(x, 710.0), 50.0));
    // Halved, since the last binade's unit is too large for a float.
    let half: Token::f64s = power.unit(-1.0);
    Native(x.abs().simd_lt(1e-20).select(x, half.mul_add(power.fraction, half - 0.5) * 2.0))
}

/// `exp(-2|x|)`, as far down as the normal floats reach.
#[inline(always)]
fn decay<Token: Level>(x: Token::f64s) -> Power<Token> {
    Power::of_e(at_most::<Token>(x.abs(), LARGEST_DECAY) * -2.0)
}

const LARGEST_DECAY: f64 = 354.0;

#[inline(always)]
pub fn tanh<Token: Level>(Native(x): Native<Token>) -> Native<Token> {
    let power: Power<Token> = decay(x);
    let unit: Token::f64s = power.unit(0.0);
    Native((unit.mul_add(power.fraction, unit - 1.0) / unit.mul_add(power.fraction, unit + 1.0)).copysign(x))
}

#[inline(always)]
pub fn sech_squared<Token: Level>(x: Native<Token>, tanh: Native<Token>) -> Native<Token> {
    let power: Power<Token> = decay(x.0);
    let (unit, factor): (Token::f64s, Token::f64s) = (power.unit(0.0), tanh.0.abs() + 1.0);
    let slope: Native<Token> = Native(unit.mul_add(power.fraction, unit) * (factor * factor));
    slope.except(x.beyond(LARGEST_DECAY), [x, tanh], |[x, tanh]| x.sech_squared(tanh))
}

/// `ln(x) + correction`, for a positive normal `x` and a correction below an ulp of 1.
#[inline(always)]
fn ln_of_normal<Token: Level>(x: Token::f64s, correction: Token::f64s) -> Token::f64s {
    const FRACTION_BITS: u64 = (1 << 52) - 1;
    // Splits `x` into a power of two and a factor between √½ and √2.
    let shifted: Token::u64s = x.to_bits() + (1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent: Token::f64s = Token::f64s::from_bits((shifted >> 52) | ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let factor: Token::f64s = Token::f64s::from_bits((shifted & FRACTION_BITS) + FRAC_1_SQRT_2.to_bits());
    let excess: Token::f64s = factor - 1.0;
    let ratio: Token::f64s = excess / (factor + 1.0);
    let square: Token::f64s = ratio * ratio;
    let small: Token::f64s = exponent.mul_add(LN_2_REST, correction);
    exponent.mul_add(LN_2, excess + ratio.mul_add(square.mul_sub(polynomial::<Token, _>(square, LN), excess), small))
}

#[inline(always)]
fn is_positive_normal<Token: Level>(x: Native<Token>) -> <Native<Token> as Real>::Mask {
    Native::constant(f64::MIN_POSITIVE).less_equal(x) & x.less_equal(Native::constant(f64::MAX))
}

#[inline(always)]
pub fn ln<Token: Level>(x: Native<Token>) -> Native<Token> {
    Native(ln_of_normal::<Token>(x.0, Native::<Token>::constant(0.0).0))
        .except(!is_positive_normal(x), [x], |[x]| x.ln())
}

#[inline(always)]
pub fn ln_1p<Token: Level>(x: Native<Token>) -> Native<Token> {
    let sum: Token::f64s = x.0 + 1.0;
    let logarithm: Token::f64s = ln_of_normal::<Token>(sum, (x.0 - (sum - 1.0)) / sum);
    Native(logarithm.copysign(x.0)).except(!is_positive_normal(Native::<Token>(sum)), [x], |[x]| x.ln_1p())
}

/// The sine and the cosine, for magnitudes up to [`LARGEST_ANGLE`].
#[inline(always)]
pub fn sin_cos<Token: Level>(Native(x): Native<Token>) -> (Native<Token>, Native<Token>) {
    const SIGN: u64 = 1 << 63;
    let rounded: Token::f64s = x.abs().mul_add(FRAC_2_PI, ROUNDER);
    let (turns, quadrant): (Token::f64s, Token::u64s) = (rounded - ROUNDER, rounded.to_bits());
    let mut reduced: Token::f64s = x.abs();
    for part in QUARTER_TURN {
        reduced = turns.mul_add(-part, reduced);
    }
    let square: Token::f64s = reduced * reduced;
    let sine: Token::f64s = (reduced * square).mul_add(polynomial::<Token, _>(square, SIN), reduced);
    let cosine: Token::f64s = square.mul_add(polynomial::<Token, _>(square, COS), 1.0);
    let is_even: Token::mask64s = (quadrant & 1).simd_eq(0);
    let sine_sign: Token::u64s = ((quadrant << 62) ^ x.to_bits()) & SIGN;
    let cosine_sign: Token::u64s = ((quadrant + 1) << 62) & SIGN;
    (
        Native(Token::f64s::from_bits(is_even.select(sine, cosine).to_bits() ^ sine_sign)),
        Native(Token::f64s::from_bits(is_even.select(cosine, sine).to_bits() ^ cosine_sign)),
    )
}
