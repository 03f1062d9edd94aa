//! The methods of `f64` and `f32` on the active scalar.

use super::{Active, Width};
use crate::Scalar;
use std::cmp::Ordering;
use std::num::FpCategory;

/// Calls a macro with the float methods that take no argument and give a float.
macro_rules! with_unary_methods {
    ($callback:ident) => {
        $callback! {
            recip(); to_degrees(); to_radians(); abs(); signum(); floor(); ceil(); round(); round_ties_even();
            trunc(); fract(); sqrt(); cbrt(); exp(); exp2(); exp_m1(); ln(); ln_1p(); log2(); log10(); sin(); cos();
            tan(); asin(); acos(); atan(); sinh(); cosh(); tanh(); asinh(); acosh(); atanh();
        }
    };
}
pub(super) use with_unary_methods;

/// Calls a macro with the float methods that classify a number.
macro_rules! with_tests {
    ($callback:ident) => {
        $callback! { is_nan is_finite is_infinite is_sign_positive is_sign_negative }
    };
}
pub(super) use with_tests;

macro_rules! primitives {
    ($($name:ident($($operand:ident),*);)*) => {$(
        #[doc = concat!("See [`f64::", stringify!($name), "`].")]
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        #[track_caller]
        pub fn $name(self $(, $operand: Self)*) -> Self {
            Self::from_scalar(self.0.$name($($operand.0),*))
        }
    )*};
}

macro_rules! tests {
    ($($name:ident)*) => {$(
        #[doc = concat!("See [`f64::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(self) -> bool {
            self.0.primal().$name()
        }
    )*};
}

impl<Mode: Scalar, Float: Width> Active<Mode, Float> {
    with_unary_methods!(primitives);
    with_tests!(tests);
    primitives! {
        mul_add(factor, addend); midpoint(other); rem_euclid(divisor); div_euclid(divisor); copysign(sign);
        max(other); min(other); hypot(other); powf(exponent); log(base); atan2(other);
    }

    /// See [`f64::powi`].
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn powi(self, exponent: i32) -> Self {
        Self::from_scalar(self.0.powi(Mode::constant(exponent.into())))
    }

    /// See [`f64::clamp`].
    #[inline]
    #[track_caller]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        assert!(low <= high, "min > max, or either was NaN. min = {:?}, max = {:?}", low.primal(), high.primal());
        Self::exact(self.0.clamp(low.0, high.0))
    }

    /// See [`f64::sin_cos`].
    #[inline]
    #[track_caller]
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    /// The positive difference.
    #[inline]
    #[track_caller]
    pub fn abs_sub(self, other: Self) -> Self {
        let difference: Self = self - other;
        if difference.is_nan() { difference } else { difference.max(Self::default()) }
    }

    /// See [`f64::next_up`].
    pub fn next_up(self) -> Self {
        self.neighbor(true)
    }

    /// See [`f64::next_down`].
    pub fn next_down(self) -> Self {
        self.neighbor(false)
    }

    fn neighbor(self, above: bool) -> Self {
        let stepped: Mode = if above { self.0.next_up() } else { self.0.next_down() };
        let target: f64 = self.primal().neighbor(above).widen();
        // A step of `f32` is longer than the primitive's.
        let is_there: bool = stepped.primal() == target;
        Self::exact(if is_there { stepped } else { self.0 + Mode::constant(target - self.0.primal()) })
    }

    /// See [`f64::classify`].
    pub fn classify(self) -> FpCategory {
        self.primal().category()
    }

    /// See [`f64::is_normal`].
    pub fn is_normal(self) -> bool {
        self.classify() == FpCategory::Normal
    }

    /// See [`f64::is_subnormal`].
    pub fn is_subnormal(self) -> bool {
        self.classify() == FpCategory::Subnormal
    }

    /// See [`f64::total_cmp`].
    #[inline]
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.0.primal().total_cmp(&other.0.primal())
    }
}

macro_rules! representations {
    ($float:ident: $($to:ident $from:ident $representation:ty;)*) => {
        impl<Mode: Scalar> Active<Mode, $float> {$(
            #[doc = concat!("See [`f64::", stringify!($to), "`].")]
            ///
            /// # Panics
            /// If the float has a derivative.
            #[track_caller]
            pub fn $to(self) -> $representation {
                self.constant_for(concat!("`", stringify!($to), "`")).$to()
            }

            #[doc = concat!("See [`f64::", stringify!($from), "`].")]
            pub fn $from(representation: $representation) -> Self {
                Self::constant($float::$from(representation))
            }
        )*}
    };
    ($($float:ident $bits:ident)*) => {$(
        representations! { $float:
            to_bits from_bits $bits;
            to_le_bytes from_le_bytes [u8; size_of::<$bits>()];
            to_be_bytes from_be_bytes [u8; size_of::<$bits>()];
            to_ne_bytes from_ne_bytes [u8; size_of::<$bits>()];
        }
    )*};
}

representations!(f64 u64 f32 u32);
