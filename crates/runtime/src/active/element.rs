//! Floats that may be plain or active, so that a twin reads a constant table where it lies.

use super::methods::{with_tests, with_unary_methods};
use super::{Active, Width};
use crate::Scalar;
use crate::convert::{Convert, same_type};
use std::fmt::{Debug, Display, LowerExp, UpperExp};

macro_rules! lifted_methods {
    ($($name:ident();)*) => {$(
        #[doc = concat!("See [`f64::", stringify!($name), "`].")]
        #[inline]
        #[track_caller]
        fn $name(self) -> Active<Mode, Float> {
            self.active().$name()
        }
    )*};
}

macro_rules! lifted_tests {
    ($($name:ident)*) => {$(
        #[doc = concat!("See [`f64::", stringify!($name), "`].")]
        #[inline]
        fn $name(self) -> bool {
            self.active().$name()
        }
    )*};
}

/// The float of a table that a twin takes by reference: the plain float or the active one.
#[diagnostic::on_unimplemented(message = "adjoin: expected a float, found `{Self}`")]
pub trait Element<Mode: Scalar, Float: Width = f64>:
    Operand<Mode, Float>
    + Convert<Mode, Twin = Active<Mode, Float>, Plain = Float>
    + Cast<Mode>
    + Default
    + PartialOrd
    + Debug
    + Display
    + LowerExp
    + UpperExp
    + Send
    + Sync
    + 'static
{
    /// Whether it can have a derivative.
    const ACTIVE: bool;

    /// The same number as an active scalar.
    #[inline(always)]
    fn active(self) -> Active<Mode, Float> {
        self.operand()
    }

    /// The same number as a scalar of the mode.
    #[inline(always)]
    fn scalar(self) -> Mode {
        self.active().0
    }

    /// The slice itself, if its elements are `f64`.
    #[inline(always)]
    fn as_plain(elements: &[Self]) -> Option<&[f64]> {
        same_type(elements).ok()
    }

    with_unary_methods!(lifted_methods);
    with_tests!(lifted_tests);
    lifted_tests!(is_normal is_subnormal);

    /// See [`f64::powi`].
    #[inline(always)]
    #[track_caller]
    fn powi(self, exponent: i32) -> Active<Mode, Float> {
        self.active().powi(exponent)
    }

    /// See [`f64::sin_cos`].
    #[inline]
    #[track_caller]
    fn sin_cos(self) -> (Active<Mode, Float>, Active<Mode, Float>) {
        self.active().sin_cos()
    }
}

/// A plain or active float, behind any number of references.
pub trait Operand<Mode: Scalar, Float: Width>: Copy {
    /// The number as an active scalar.
    fn operand(self) -> Active<Mode, Float>;
}

/// What `as` turns into a float.
pub trait Cast<Mode: Scalar> {
    /// `self as Float`
    fn cast<Float: Width>(self) -> Active<Mode, Float>;
}

/// What `as _` turns a float into.
#[diagnostic::on_unimplemented(
    message = "adjoin: a differentiated float cannot be cast to `{Self}` here: name the type"
)]
pub trait CastFrom<Mode: Scalar> {
    /// `float as Self`
    fn cast_from(float: impl Cast<Mode>) -> Self;
}

impl<Mode: Scalar, Float: Width> CastFrom<Mode> for Active<Mode, Float> {
    #[inline]
    #[track_caller]
    fn cast_from(float: impl Cast<Mode>) -> Self {
        float.cast()
    }
}

macro_rules! truncations {
    ($($integer:ident)*) => {$(
        impl<Mode: Scalar> CastFrom<Mode> for $integer {
            #[inline]
            fn cast_from(float: impl Cast<Mode>) -> Self {
                float.cast::<f64>().primal() as $integer
            }
        }
    )*};
}

truncations!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<Mode: Scalar, Float: Width> Element<Mode, Float> for Active<Mode, Float> {
    const ACTIVE: bool = true;
}

impl<Mode: Scalar, Float: Width> Operand<Mode, Float> for Active<Mode, Float> {
    #[inline(always)]
    fn operand(self) -> Self {
        self
    }
}

impl<Mode: Scalar, Float: Width, Target: Operand<Mode, Float>> Operand<Mode, Float> for &Target {
    #[inline(always)]
    fn operand(self) -> Active<Mode, Float> {
        (*self).operand()
    }
}

impl<Mode: Scalar, Source: Width> Cast<Mode> for Active<Mode, Source> {
    #[inline]
    #[track_caller]
    fn cast<Float: Width>(self) -> Active<Mode, Float> {
        Active::from_scalar(self.0)
    }
}

macro_rules! plain_floats {
    ($($float:ident)*) => {$(
        impl<Mode: Scalar> Element<Mode, $float> for $float {
            const ACTIVE: bool = false;
        }

        impl<Mode: Scalar> Operand<Mode, $float> for $float {
            #[inline(always)]
            fn operand(self) -> Active<Mode, $float> {
                Active::constant(self)
            }
        }
    )*};
}

plain_floats!(f64 f32);

macro_rules! casts {
    ($($source:ident)*) => {$(
        impl<Mode: Scalar> Cast<Mode> for $source {
            #[inline]
            fn cast<Float: Width>(self) -> Active<Mode, Float> {
                // Going through `f64` would round a long integer twice.
                let is_narrow: bool = size_of::<Float>() == size_of::<f32>();
                Active::exact(Mode::constant(if is_narrow { f64::from(self as f32) } else { self as f64 }))
            }
        }
    )*};
}

casts!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
