//! The active scalar, which stands for every `f64` and `f32` in a twin.

mod element;
pub mod libm;
mod methods;
#[cfg(feature = "num-traits")]
pub(crate) mod num_traits;
mod operators;
mod text;

pub use element::{Cast, CastFrom, Element, Operand};
pub use text::Printing;
pub(crate) use text::{forget_formatting, has_formatted, note_formatting, refuse_parsing};

use crate::Scalar;
use std::fmt::{Debug, Display, LowerExp, UpperExp};
use std::marker::PhantomData;
use std::num::{FpCategory, ParseFloatError};
use std::str::FromStr;

/// `f64` or `f32`.
pub trait Width:
    Copy + PartialOrd + Debug + Display + LowerExp + UpperExp + FromStr<Err = ParseFloatError> + Send + Sync + 'static
{
    /// The same number as an `f64`.
    fn widen(self) -> f64;
    /// The nearest number of this width.
    fn nearest(value: f64) -> Self;
    /// Rounds the value of a scalar to this width.
    fn rounded<Mode: Scalar>(value: Mode) -> Mode;
    /// The number's category at this width.
    fn category(self) -> FpCategory;
    /// The next number of this width, above or below.
    fn neighbor(self, above: bool) -> Self;
}

macro_rules! widths {
    ($($float:ident |$value:ident| $rounded:expr;)*) => {$(
        impl Width for $float {
            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            #[track_caller]
            fn rounded<Mode: Scalar>($value: Mode) -> Mode {
                $rounded
            }
            fn category(self) -> FpCategory {
                self.classify()
            }
            fn neighbor(self, above: bool) -> Self {
                if above { self.next_up() } else { self.next_down() }
            }
        }
    )*};
}

widths! {
    f64 |value| value;
    f32 |value| value.narrow();
}

/// A float of some width in some mode of differentiation. It does what the float does, except show its bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Active<Mode, Float = f64>(Mode, PhantomData<Float>);

impl<Mode: Scalar, Float: Width> Active<Mode, Float> {
    /// A float that has no derivative.
    #[inline]
    pub fn constant(value: Float) -> Self {
        Active(Mode::constant(value.widen()), PhantomData)
    }

    /// The scalar, rounded to this width.
    #[inline(always)]
    #[track_caller]
    pub fn from_scalar(value: Mode) -> Self {
        Active(Float::rounded(value), PhantomData)
    }

    /// A scalar whose value has this width already.
    #[inline(always)]
    pub(crate) fn exact(value: Mode) -> Self {
        Active(value, PhantomData)
    }

    /// The scalar that carries the value and its derivatives.
    #[inline(always)]
    pub fn scalar(self) -> Mode {
        self.0
    }

    /// The value, without any derivative.
    #[inline]
    pub fn primal(self) -> Float {
        Float::nearest(self.0.primal())
    }

    /// The value, for `user`, which cannot carry a derivative.
    ///
    /// # Panics
    /// If it has one.
    #[inline]
    #[track_caller]
    pub(crate) fn constant_for(self, user: &str) -> Float {
        assert!(
            self.0.is_constant(),
            "adjoin: a differentiated value went into {user}, which would drop its derivative: \
             wrap it in `stop_gradient` if that is what you mean"
        );
        self.primal()
    }
}

impl<Mode: Scalar, Float: Width> Default for Active<Mode, Float> {
    #[inline]
    fn default() -> Self {
        Self::exact(Mode::constant(0.0))
    }
}
