//! The drivers of a gradient that a kernel writes by itself, with no tape.

use super::{Destination, Pullback, Top, check_cotangent};
use crate::bridge::{Rung0, Rung1, Rung2, Rung10};
use crate::convert::{Convert, floats_of, same_type};
use crate::{Differentiable, Linear, Real, Width};
use std::borrow::Cow;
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
        point.0.reset_gradient(gradient);
        kernel(gradient)
    })
}

/// The result of `vjp!` for one float, from its gradient.
#[inline]
pub fn scaled_pullback<Float: Width, Gradient: Linear + 'static>(
    (value, gradient): (Float, Gradient),
) -> (Float, Pullback<Float, Gradient>) {
    let back = move |weight: Float| {
        let mut scaled: Gradient = gradient.clone();
        scaled.update_floats(&mut |slope| slope.times_or_zero(weight.widen()));
        scaled
    };
    (value, Box::new(back))
}

/// The result of `vjp!` for many floats, where `kernel` gives the value and the gradient of a weighted sum of them.
#[inline]
pub fn weighted_pullback<Output: Convert<f64>, Gradient>(
    results: Output,
    kernel: impl Fn(&[f64]) -> Option<(f64, Gradient)> + 'static,
) -> (Output, Pullback<Output, Gradient>) {
    let count: usize = flat(&results).len();
    let back = move |weights: Output| {
        let weights: Cow<[f64]> = flat(&weights);
        check_cotangent(weights.len() == count);
        kernel(&weights).unwrap_or_else(|| crate::kernel::disagree()).1
    };
    (results, Box::new(back))
}

fn flat<Sequence: Convert<f64>>(sequence: &Sequence) -> Cow<'_, [f64]> {
    same_type::<_, &Vec<f64>>(sequence).map_or_else(|other| floats_of(other).0.into(), Cow::from)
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
