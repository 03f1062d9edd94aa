//! The functions of the `libm` crate on the active scalar, under their own names.

use super::Active;
use crate::Scalar;

macro_rules! functions {
    ($($wide:ident $narrow:ident = $primitive:ident $operands:tt;)*) => {$(
        functions!(@one $wide f64 $primitive $operands);
        functions!(@one $narrow f32 $primitive $operands);
    )*};
    (@one $name:ident $float:ident $primitive:ident($($operand:ident),+)) => {
        #[doc = concat!("`libm::", stringify!($name), "`")]
        #[inline]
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
}
