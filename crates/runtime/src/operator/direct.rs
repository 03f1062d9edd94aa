//! The drivers of a gradient that a kernel writes by itself, with no tape.

use super::{Destination, Top};
use crate::Differentiable;
use crate::bridge::{Rung0, Rung1, Rung2, Rung10};
use std::marker::PhantomData;

/// Lets `kernel` add to a new gradient of zeros, and gives that with the value, if there is one.
#[inline(always)]
pub fn direct<Arguments: Differentiable, Float>(
    point: &Top<Arguments>,
    kernel: impl FnOnce(&mut Arguments::Gradient) -> Option<Float>,
) -> Option<(Float, Arguments::Gradient)> {
    let mut gradient: Arguments::Gradient = point.0.zero_gradient();
    Some((kernel(&mut gradient)?, gradient))
}

/// [`direct`] into the caller's gradient.
#[inline(always)]
pub fn direct_into<Arguments: Differentiable, Float>(
    point: &Top<Arguments>,
    destination: &mut (impl Destination<Arguments::Gradient> + ?Sized),
    kernel: impl FnOnce(&mut Arguments::Gradient) -> Option<Float>,
) -> Option<Float> {
    destination.overwrite(|gradient| {
        point.0.reset(gradient);
        kernel(gradient)
    })
}

macro_rules! captures {
    ($($rung:ident $value:ty $(where $other:ident)? => |$capture:ident| $found:expr;)*) => {$(
        impl<Mode, Guess: ?Sized $(, $other: ?Sized)?> $rung<Mode, $value, PhantomData<Guess>> {
            /// A closure's capture, if it has the type that was guessed for it.
            #[inline(always)]
            pub fn captured<'a>(&self, $capture: &'a $value) -> Option<&'a Guess> {
                $found
            }
        }
    )*};
}

captures! {
    Rung0 Guess => |capture| Some(capture);
    Rung1 &Guess => |capture| Some(capture);
    Rung2 &mut Guess => |capture| Some(capture);
    Rung10 Other where Other => |_capture| None;
}
