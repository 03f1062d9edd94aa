//! The traits of `num-traits` on the active scalar, so that code generic over `Float` takes it as it is.

use super::methods::{with_tests, with_unary_methods};
use super::{Active, Width};
use crate::Scalar;
use crate::convert::as_active;
use num_traits::{
    AsPrimitive, Bounded, Float as NumFloat, FloatConst, FromPrimitive, Inv, MulAdd, Num, NumCast, One, Pow, Signed,
    ToPrimitive, Zero,
};
use std::num::FpCategory;

impl<Mode: Scalar, Float: Width> Zero for Active<Mode, Float> {
    #[inline]
    fn zero() -> Self {
        Self::default()
    }
    #[inline]
    fn is_zero(&self) -> bool {
        *self == Self::default()
    }
}

impl<Mode: Scalar, Float: Width> One for Active<Mode, Float> {
    #[inline]
    fn one() -> Self {
        Self::exact(Mode::constant(1.0))
    }
}

impl<Mode: Scalar, Float: Width + Num> Num for Active<Mode, Float> {
    type FromStrRadixErr = Float::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Float::FromStrRadixErr> {
        Float::from_str_radix(text, radix).map(Self::constant)
    }
}

impl<Mode: Scalar, Float: Width> ToPrimitive for Active<Mode, Float> {
    fn to_i64(&self) -> Option<i64> {
        self.0.primal().to_i64()
    }
    fn to_u64(&self) -> Option<u64> {
        self.0.primal().to_u64()
    }
    #[track_caller]
    fn to_f64(&self) -> Option<f64> {
        Some(self.constant_for("`to_f64`").widen())
    }
}

impl<Mode: Scalar, Float: Width> NumCast for Active<Mode, Float> {
    #[inline]
    fn from<Source: ToPrimitive>(source: Source) -> Option<Self> {
        as_active(&source).or_else(|| source.to_f64().map(Mode::constant)).map(Self::from_scalar)
    }
}

impl<Mode: Scalar, Float: Width> FromPrimitive for Active<Mode, Float> {
    fn from_i64(value: i64) -> Option<Self> {
        Self::from_f64(value as f64)
    }
    fn from_u64(value: u64) -> Option<Self> {
        Self::from_f64(value as f64)
    }
    #[inline]
    fn from_f64(value: f64) -> Option<Self> {
        Some(Self::constant(Float::nearest(value)))
    }
}

impl<Mode: Scalar, Float: Width + Num> Signed for Active<Mode, Float> {
    fn abs(&self) -> Self {
        Active::abs(*self)
    }
    fn abs_sub(&self, other: &Self) -> Self {
        Active::abs_sub(*self, *other)
    }
    fn signum(&self) -> Self {
        Active::signum(*self)
    }
    fn is_positive(&self) -> bool {
        Active::is_sign_positive(*self)
    }
    fn is_negative(&self) -> bool {
        Active::is_sign_negative(*self)
    }
}

impl<Mode: Scalar, Float: Width> Inv for Active<Mode, Float> {
    type Output = Self;
    fn inv(self) -> Self {
        self.recip()
    }
}

impl<Mode: Scalar, Float: Width> MulAdd for Active<Mode, Float> {
    type Output = Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Active::mul_add(self, factor, addend)
    }
}

impl<Mode: Scalar, Float: Width> Pow<Self> for Active<Mode, Float> {
    type Output = Self;
    fn pow(self, exponent: Self) -> Self {
        self.powf(exponent)
    }
}

impl<Mode: Scalar, Float: Width> Pow<i32> for Active<Mode, Float> {
    type Output = Self;
    fn pow(self, exponent: i32) -> Self {
        self.powi(exponent)
    }
}

impl<Mode: Scalar, Source: Width, Float: Width> AsPrimitive<Active<Mode, Float>> for Active<Mode, Source> {
    fn as_(self) -> Active<Mode, Float> {
        Active::from_scalar(self.0)
    }
}

macro_rules! constants {
    ($family:ident: $($name:ident)*) => {$(
        #[inline]
        fn $name() -> Self {
            Self::constant(<Float as $family>::$name())
        }
    )*};
}

macro_rules! forwarded {
    (round_ties_even(); $($rest:tt)*) => { forwarded! { $($rest)* } };
    ($name:ident($($operand:ident),*); $($rest:tt)*) => {
        #[inline(always)]
        #[track_caller]
        fn $name(self $(, $operand: Self)*) -> Self {
            Active::$name(self $(, $operand)*)
        }
        forwarded! { $($rest)* }
    };
    () => {};
}

macro_rules! forwarded_tests {
    ($($name:ident)*) => {$(
        #[inline]
        fn $name(self) -> bool {
            Active::$name(self)
        }
    )*};
}

impl<Mode: Scalar, Float: Width + Bounded> Bounded for Active<Mode, Float> {
    constants!(Bounded: min_value max_value);
}

impl<Mode: Scalar, Float: Width + FloatConst> FloatConst for Active<Mode, Float> {
    constants! {
        FloatConst: E FRAC_1_PI FRAC_1_SQRT_2 FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8
        LN_10 LN_2 LOG10_E LOG2_E PI SQRT_2
    }
}

impl<Mode: Scalar, Float: Width + NumFloat> NumFloat for Active<Mode, Float> {
    constants!(NumFloat: nan infinity neg_infinity neg_zero min_value min_positive_value max_value epsilon);
    with_unary_methods!(forwarded);
    with_tests!(forwarded_tests);
    forwarded_tests!(is_normal);
    forwarded! {
        mul_add(factor, addend); powf(exponent); log(base); max(other); min(other); hypot(other); atan2(other);
        copysign(sign); clamp(low, high); abs_sub(other);
    }

    #[inline(always)]
    #[track_caller]
    fn powi(self, exponent: i32) -> Self {
        Active::powi(self, exponent)
    }
    fn sin_cos(self) -> (Self, Self) {
        Active::sin_cos(self)
    }
    fn classify(self) -> FpCategory {
        Active::classify(self)
    }
    #[track_caller]
    fn integer_decode(self) -> (u64, i16, i8) {
        self.constant_for("`integer_decode`").integer_decode()
    }
}
