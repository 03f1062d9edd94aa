//! The results that have a gradient: a float, alone, in an `Option` or a `Result`, or beside a second output.

use crate::{Active, Scalar, Width};
use std::cell::Cell;

/// The twin of a result that holds a loss.
#[diagnostic::on_unimplemented(
    message = "adjoin: this function has no gradient, because its result is not one float",
    note = "return a float, an `Option` or `Result` of one, or `(loss, other)`; or use `vjp!`"
)]
pub trait Loss<Mode> {
    /// The loss, unless the function failed.
    fn loss(&self) -> Option<Mode>;
}

impl<Mode: Scalar, Float: Width> Loss<Mode> for Active<Mode, Float> {
    #[inline]
    fn loss(&self) -> Option<Mode> {
        Some(self.scalar())
    }
}

impl<Mode, Inner: Loss<Mode>> Loss<Mode> for Option<Inner> {
    fn loss(&self) -> Option<Mode> {
        self.as_ref()?.loss()
    }
}

impl<Mode, Inner: Loss<Mode>, Error> Loss<Mode> for Result<Inner, Error> {
    fn loss(&self) -> Option<Mode> {
        self.as_ref().ok()?.loss()
    }
}

impl<Mode: Scalar, Float: Width, Other> Loss<Mode> for (Active<Mode, Float>, Other) {
    fn loss(&self) -> Option<Mode> {
        self.0.loss()
    }
}

/// A result as the caller sees it, which takes the gradient into its own wrapper.
#[diagnostic::on_unimplemented(
    message = "adjoin: this function has no gradient, because its result is not one float",
    note = "return a float, an `Option` or `Result` of one, or `(loss, other)`; or use `vjp!`"
)]
pub trait Outcome<Gradient> {
    /// What `grad!` gives.
    type Gradient;
    /// What `value_and_grad!` gives.
    type ValueAndGradient;

    /// Puts the gradient in the place of the loss. There is one whenever there is a loss.
    fn gradient(self, gradient: Option<Gradient>) -> Self::Gradient;
    /// Puts the gradient beside the value.
    fn value_and_gradient(self, gradient: Option<Gradient>) -> Self::ValueAndGradient;
}

macro_rules! losses {
    ($([$($generics:tt)*] $loss:ty;)*) => {$(
        losses!(@one [$($generics)*] $loss => Gradient, |_value, gradient| gradient);
        losses!(@one [Other, $($generics)*] ($loss, Other) => (Gradient, Other), |value, gradient| (gradient, value.1));
    )*};
    (@one [$($generics:tt)*] $result:ty => $replaced:ty, |$value:ident, $gradient:ident| $replace:expr) => {
        impl<Gradient, $($generics)*> Outcome<Gradient> for $result {
            type Gradient = $replaced;
            type ValueAndGradient = (Self, Gradient);

            #[inline]
            fn gradient(self, gradient: Option<Gradient>) -> $replaced {
                let ($value, $gradient) = self.value_and_gradient(gradient);
                $replace
            }
            #[inline]
            fn value_and_gradient(self, gradient: Option<Gradient>) -> (Self, Gradient) {
                (self, gradient.expect("a loss has a gradient"))
            }
        }
    };
}

losses! { [] f64; [] f32; [Mode, Float] Active<Mode, Float>; }

macro_rules! wrappers {
    ($($wrapper:ident<Inner $(, $error:ident)?>;)*) => {$(
        impl<Gradient, Inner: Outcome<Gradient> $(, $error)?> Outcome<Gradient> for $wrapper<Inner $(, $error)?> {
            type Gradient = $wrapper<Inner::Gradient $(, $error)?>;
            type ValueAndGradient = $wrapper<Inner::ValueAndGradient $(, $error)?>;

            fn gradient(self, gradient: Option<Gradient>) -> Self::Gradient {
                self.map(|inner| inner.gradient(gradient))
            }
            fn value_and_gradient(self, gradient: Option<Gradient>) -> Self::ValueAndGradient {
                self.map(|inner| inner.value_and_gradient(gradient))
            }
        }
    )*};
}

wrappers! { Option<Inner>; Result<Inner, Error>; }

/// What `grad_into!` can write a gradient to: one of its own type, or for a `Vec<f64>` any slice of its length.
#[diagnostic::on_unimplemented(message = "adjoin: the gradient is a `{Gradient}`, which does not fit a `{Self}`")]
pub trait Destination<Gradient> {
    /// Lets `write` replace the gradient.
    fn overwrite<Output>(&mut self, write: impl FnOnce(&mut Gradient) -> Output) -> Output;
}

impl<Gradient> Destination<Gradient> for Gradient {
    #[inline]
    fn overwrite<Output>(&mut self, write: impl FnOnce(&mut Gradient) -> Output) -> Output {
        write(self)
    }
}

impl Destination<Vec<f64>> for [f64] {
    fn overwrite<Output>(&mut self, write: impl FnOnce(&mut Vec<f64>) -> Output) -> Output {
        thread_local! {
            static SCRATCH: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
        }
        let mut gradient: Vec<f64> = SCRATCH.take();
        gradient.resize(self.len(), 0.0);
        let output: Output = write(&mut gradient);
        assert!(
            gradient.len() == self.len(),
            "adjoin: the gradient has {} components, but the slice for it has {}",
            gradient.len(),
            self.len()
        );
        self.copy_from_slice(&gradient);
        SCRATCH.set(gradient);
        output
    }
}

impl<const LENGTH: usize> Destination<Vec<f64>> for [f64; LENGTH] {
    fn overwrite<Output>(&mut self, write: impl FnOnce(&mut Vec<f64>) -> Output) -> Output {
        self.as_mut_slice().overwrite(write)
    }
}
