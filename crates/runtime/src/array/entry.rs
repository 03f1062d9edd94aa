//! The floats that an array can hold in a twin.

use crate::bridge::FromActive;
use crate::convert::same_type;
use crate::{Active, Element, Scalar, Width};
use ndarray::{ArrayRef, ArrayView, Dimension, NdFloat, ScalarOperand};
use num_traits::FromPrimitive;

/// `f64`, `f32`, or what stands for one of them in a derivative.
pub trait Entry: Copy + 'static {
    /// The mode of its derivatives, which is `f64` if it has none.
    #[doc(hidden)]
    type Mode: Scalar;
    /// Its width.
    #[doc(hidden)]
    type Float: Width;
    /// The type itself. Its bounds are kept apart, as their methods would clash with those of [`Element`].
    #[doc(hidden)]
    type Native: NdFloat + FromPrimitive;
    /// Whether it is an active scalar.
    #[doc(hidden)]
    const IS_ACTIVE: bool;

    /// The same number in its mode.
    #[doc(hidden)]
    fn to_mode(self) -> Self::Mode;
    /// The nearest number of this width.
    #[doc(hidden)]
    fn from_mode(scalar: Self::Mode) -> Self;
}

macro_rules! plain_entries {
    ($($float:ident)*) => {$(
        impl Entry for $float {
            type Mode = f64;
            type Float = $float;
            type Native = $float;
            const IS_ACTIVE: bool = false;

            #[inline(always)]
            fn to_mode(self) -> f64 {
                self.widen()
            }
            #[inline(always)]
            fn from_mode(scalar: f64) -> $float {
                Width::nearest(scalar)
            }
        }
    )*};
}

plain_entries!(f64 f32);

impl<Mode: Scalar, Float: Width + NdFloat> Entry for Active<Mode, Float> {
    type Mode = Mode;
    type Float = Float;
    type Native = Self;
    const IS_ACTIVE: bool = true;

    #[inline(always)]
    fn to_mode(self) -> Mode {
        self.scalar()
    }
    #[inline(always)]
    fn from_mode(scalar: Mode) -> Self {
        Self::from_scalar(scalar)
    }
}

impl<Mode: Scalar, Float: Width> ScalarOperand for Active<Mode, Float> {}

impl<Mode: Scalar, Float: Width + NdFloat> NdFloat for Active<Mode, Float> {}

/// The float of an array that a twin takes by reference or as a view: the plain float or the active one.
pub trait ArrayElement<Mode: Scalar, Float: Width>: Element<Mode, Float> + Entry + FromActive<Mode, Float> {}

impl<Mode: Scalar, Float: Width, Item> ArrayElement<Mode, Float> for Item where
    Item: Element<Mode, Float> + Entry + FromActive<Mode, Float>
{
}

/// A value under another name for its type.
#[inline(always)]
pub(super) fn renamed<Source, Target>(value: Source) -> Target {
    same_type(value).unwrap_or_else(|_| unreachable!("the caller has ruled other types out"))
}

/// The scalars inside an array of active ones.
#[inline(always)]
pub(super) fn scalars<Mode, Float, Dim: Dimension>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
) -> ArrayView<'_, Mode, Dim> {
    // SAFETY: `Active` is transparent around its mode, and the view keeps the borrow.
    unsafe { array.raw_view().cast::<Mode>().deref_into_view() }
}
