//! The functions of the `libm` crate on the active scalar, under their own names.

use super::Active;
use crate::{Real, Scalar, Width};
use std::f64::consts::LN_10;

macro_rules! functions {
    ($($wide:ident $narrow:ident = $primitive:ident $operands:tt;)*) => {$(
        functions!(@one $wide f64 $primitive $operands);
        functions!(@one $narrow f32 $primitive $operands);
    )*};
    (@one $name:ident $float:ident $primitive:ident($($operand:ident),+)) => {
        #[doc = concat!("`libm::", stringify!($name), "`")]
        #[inline]
        #[track_caller]
        pub fn $name<Mode: Scalar>($($operand: Active<Mode, $float>),+) -> Active<Mode, $float> {
            Active::from_scalar(Mode::$primitive($($operand.scalar()),+))
        }
    };
}

functions! {
    erf erff = erf(x); erfc erfcf = erfc(x); lgamma lgammaf = lgamma(x); tgamma tgammaf = tgamma(x);
    sin sinf = sin(x); cos cosf = cos(x); tan tanf = tan(x);
    asin asinf = asin(x); acos acosf = acos(x); atan atanf = atan(x); atan2 atan2f = atan2(y, x);
    sinh sinhf = sinh(x); cosh coshf = cosh(x); tanh tanhf = tanh(x);
    asinh asinhf = asinh(x); acosh acoshf = acosh(x); atanh atanhf = atanh(x);
    exp expf = exp(x); exp2 exp2f = exp2(x); expm1 expm1f = exp_m1(x);
    log logf = ln(x); log1p log1pf = ln_1p(x); log2 log2f = log2(x); log10 log10f = log10(x);
    sqrt sqrtf = sqrt(x); cbrt cbrtf = cbrt(x); pow powf = powf(x, y); hypot hypotf = hypot(x, y);
    fabs fabsf = abs(x); copysign copysignf = copysign(x, y); fmax fmaxf = max(x, y); fmin fminf = min(x, y);
    floor floorf = floor(x); ceil ceilf = ceil(x); round roundf = round(x); trunc truncf = trunc(x);
    rint rintf = round_ties_even(x); fma fmaf = mul_add(x, y, z); fmod fmodf = rem(x, y);
    roundeven roundevenf = round_ties_even(x); fmaximum_num fmaximum_numf = max(x, y);
    fminimum_num fminimum_numf = min(x, y);
}

/// Functions that are not one primitive. `plain` is libm's own result, and `Float` its width.
macro_rules! composed {
    ($($wide:ident $narrow:ident $parameters:tt -> $output:ty = |$plain:pat_param| $body:expr;)*) => {$(
        composed!(@one $wide f64 $parameters $output, $plain, $body);
        composed!(@one $narrow f32 $parameters $output, $plain, $body);
    )*};
    (@one $name:ident $float:ident($($before:ident)?; $($operand:ident),+; $($after:ident)?) $output:ty, $plain:pat, $body:expr) => {
        #[doc = concat!("`libm::", stringify!($name), "`")]
        #[inline]
        #[track_caller]
        pub fn $name<Mode: Scalar>(
            $($before: i32,)? $($operand: Active<Mode, $float>,)+ $($after: i32)?
        ) -> <$output as Shape>::Of<Active<Mode, $float>> {
            let $plain = ::libm::$name($($before,)? $($operand.primal(),)+ $($after)?);
            $body
        }
    };
}

/// The result of a function, with `()` for each float.
pub trait Shape {
    /// The same with this float.
    type Of<Float>;
}

impl Shape for () {
    type Of<Float> = Float;
}

impl Shape for ((), ()) {
    type Of<Float> = (Float, Float);
}

impl Shape for ((), i32) {
    type Of<Float> = (Float, i32);
}

composed! {
    exp10 exp10f(; x;) -> () = |plain| Active::exact(power_of_ten(x.scalar(), plain.widen()));
    fdim fdimf(; x, y;) -> () = |_| x.abs_sub(y);
    fmaximum fmaximumf(; x, y;) -> () = |plain| if plain.is_nan() { x + y } else { x.max(y).with_value(plain) };
    fminimum fminimumf(; x, y;) -> () = |plain| if plain.is_nan() { x + y } else { x.min(y).with_value(plain) };
    remainder remainderf(; x, y;) -> () = |plain| nearest_remainder(x, y, plain);
    remquo remquof(; x, y;) -> ((), i32) = |(plain, quotient)| (nearest_remainder(x, y, plain), quotient);
    ldexp ldexpf(; x; exponent) -> () = |plain| scaled(x, exponent, plain);
    scalbn scalbnf(; x; exponent) -> () = |plain| scaled(x, exponent, plain);
    frexp frexpf(; x;) -> ((), i32) = |(plain, exponent)| (scaled(x, -exponent, plain), exponent);
    modf modff(; x;) -> ((), ()) = |(fraction, whole)| (x.with_value(fraction), Active::constant(whole));
    nextafter nextafterf(; x, _towards;) -> () = |plain| x.with_value(plain);
    sincos sincosf(; x;) -> ((), ()) = |_| x.sin_cos();
    lgamma_r lgammaf_r(; x;) -> ((), i32) = |(_, sign)| (Active::from_scalar(x.scalar().lgamma()), sign);
    j0 j0f(; x;) -> () = |plain| bessel_of(::libm::jn, 0, x, plain);
    j1 j1f(; x;) -> () = |plain| bessel_of(::libm::jn, 1, x, plain);
    jn jnf(order; x;) -> () = |plain| bessel_of(::libm::jn, order, x, plain);
    y0 y0f(; x;) -> () = |plain| bessel_of(::libm::yn, 0, x, plain);
    y1 y1f(; x;) -> () = |plain| bessel_of(::libm::yn, 1, x, plain);
    yn ynf(order; x;) -> () = |plain| bessel_of(::libm::yn, order, x, plain);
}

impl<Mode: Scalar, Float: Width> Active<Mode, Float> {
    /// The same derivatives with another value.
    fn with_value(self, value: Float) -> Self {
        Active::exact(linear(self.scalar(), 1.0, value.widen()))
    }
}

/// A function of `x` with this constant slope and this value.
#[track_caller]
fn linear<Mode: Scalar>(x: Mode, slope: f64, value: f64) -> Mode {
    if Mode::DEPTH == 0 {
        return Mode::constant(value);
    }
    Mode::chain(linear(x.inner(), slope, value), [(x, Real::constant(slope))])
}

#[track_caller]
fn scaled<Mode: Scalar, Float: Width>(x: Active<Mode, Float>, exponent: i32, value: Float) -> Active<Mode, Float> {
    Active::exact(linear(x.scalar(), ::libm::ldexp(1.0, exponent), value.widen()))
}

fn nearest_remainder<Mode: Scalar, Float: Width>(
    x: Active<Mode, Float>,
    y: Active<Mode, Float>,
    value: Float,
) -> Active<Mode, Float> {
    let quotient: f64 = ((x.primal().widen() - value.widen()) / y.primal().widen()).round();
    Active::exact(linear(x.scalar(), 1.0, value.widen()) - linear(y.scalar(), quotient, 0.0))
}

#[track_caller]
fn power_of_ten<Mode: Scalar>(x: Mode, value: f64) -> Mode {
    if Mode::DEPTH == 0 {
        return Mode::constant(value);
    }
    let below: Mode::Inner = power_of_ten(x.inner(), value);
    Mode::chain(below, [(x, below * Real::constant(LN_10))])
}

#[track_caller]
fn bessel_of<Mode: Scalar, Float: Width>(
    kind: fn(i32, f64) -> f64,
    order: i32,
    x: Active<Mode, Float>,
    value: Float,
) -> Active<Mode, Float> {
    Active::exact(bessel(kind, order, x.scalar(), value.widen()))
}

/// A Bessel function of either kind, whose slope is half the difference of its neighbors in order.
#[track_caller]
fn bessel<Mode: Scalar>(kind: fn(i32, f64) -> f64, order: i32, x: Mode, value: f64) -> Mode {
    if Mode::DEPTH == 0 {
        return Mode::constant(value);
    }
    let half =
        |order: i32| -> Mode::Inner { bessel(kind, order, x.inner(), kind(order, x.primal())) * Real::constant(0.5) };
    Mode::chain(
        bessel(kind, order, x.inner(), value),
        [(x, half(order.saturating_sub(1)) - half(order.saturating_add(1)))],
    )
}
