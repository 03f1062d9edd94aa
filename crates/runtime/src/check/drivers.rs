//! The drivers of `check_grad!`, `assert_grad!` and `time_grad!`.
//!
//! Each takes the point, the paths of its floats, `copy`, which copies the arguments with one float shifted, and two
//! functions of such a copy: the plain one, and its `value_and_grad!`.

use super::timing::best_time;
use super::{GradientCheck, Timing};
use crate::bridge::rungs;
use crate::convert::arena::Scope;
use crate::convert::{Convert, Leaves, Mapping, inspect};
use crate::operator::{NoPart, Outcome, Part, Top};
use crate::{Differentiable, Width};

/// Replaces the varied float at one index, if there is one.
pub struct Shift {
    replacement: Option<(usize, f64)>,
    next: usize,
}

impl Shift {
    fn mapping(replacement: Option<(usize, f64)>) -> Mapping<Shift> {
        Mapping::new(Shift { replacement, next: 0 })
    }
}

impl Leaves<f64, f64> for Shift {
    fn map(&mut self, value: f64, varied: bool) -> f64 {
        let replacement: Option<(usize, f64)> = self.replacement.filter(|(index, _)| varied && *index == self.next);
        self.next += usize::from(varied);
        replacement.map_or(value, |(_, float)| float)
    }
}

rungs! {
    "A plain copy of an argument, with its floats mapped."
    Rung0 [Argument: Convert<f64, In<f64>: Convert<f64, Plain = Argument>>] (Argument, ())
    pub fn shifted(&self, argument: &Argument, mapping: &mut Mapping<Shift>) -> Argument {
        inspect(&argument.convert::<f64>(mapping))
    }
    Rung10 [Argument] (Argument, ())
    pub fn shifted(&self, argument: &Argument, _: &mut Mapping<Shift>) -> Argument
    where
        Argument: Clone,
    {
        argument.clone()
    }
}

impl<Argument: Differentiable> Part<Argument> {
    /// See [`Differentiable::push_paths`].
    pub fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
        self.0.push_paths(name, paths);
    }
}

impl NoPart {
    /// It has no floats to name.
    pub fn push_paths(&self, _: &str, _: &mut Vec<String>) {}
}

/// A plain result that holds a loss.
pub trait Measured<Gradient>: Outcome<Gradient> {
    /// The width of the loss.
    type Float: Width;
    /// The loss, unless the function failed.
    fn loss(self) -> Option<Self::Float>;
    /// The loss and the gradient in what `value_and_grad!` gave.
    fn split(both: Self::ValueAndGradient) -> Option<(Self::Float, Gradient)>;
}

macro_rules! losses {
    ($($float:ident)*) => {$(
        losses!(@one [] $float, $float, |loss| loss);
        losses!(@one [Other] ($float, Other), $float, |pair| pair.0);
    )*};
    (@one [$($other:ident)?] $result:ty, $float:ident, |$this:ident| $loss:expr) => {
        impl<Gradient $(, $other)?> Measured<Gradient> for $result {
            type Float = $float;
            fn loss(self) -> Option<$float> {
                let $this: Self = self;
                Some($loss)
            }
            fn split(($this, gradient): (Self, Gradient)) -> Option<($float, Gradient)> {
                Some(($loss, gradient))
            }
        }
    };
}

losses!(f64 f32);

macro_rules! wrappers {
    ($($wrapper:ident<Inner $(, $error:ident)?>;)*) => {$(
        impl<Gradient, Inner: Measured<Gradient> $(, $error)?> Measured<Gradient> for $wrapper<Inner $(, $error)?> {
            type Float = Inner::Float;
            fn loss(self) -> Option<Inner::Float> {
                self.into_iter().next()?.loss()
            }
            fn split(both: Self::ValueAndGradient) -> Option<(Inner::Float, Gradient)> {
                Inner::split(both.into_iter().next()?)
            }
        }
    )*};
}

wrappers! { Option<Inner>; Result<Inner, Error>; }

/// The driver of `check_grad!`.
///
/// # Panics
/// If the function fails at the point itself.
#[track_caller]
pub fn check_grad<Point: Differentiable, Arguments, Output: Measured<Point::Gradient>>(
    Top(point): Top<Point>,
    paths: Vec<String>,
    copy: impl Fn(&mut Mapping<Shift>) -> Arguments,
    function: impl Fn(Arguments) -> Output,
    value_and_grad: impl Fn(Arguments) -> Output::ValueAndGradient,
) -> GradientCheck {
    let loss = |replacement: Option<(usize, f64)>| -> Option<Output::Float> {
        let _scope: Scope = Scope::enter();
        function(copy(&mut Shift::mapping(replacement))).loss()
    };
    let both: Option<(Output::Float, Point::Gradient)> = {
        let _scope: Scope = Scope::enter();
        Output::split(value_and_grad(copy(&mut Shift::mapping(None))))
    };
    let Some((value, (other_value, gradient))) = loss(None).zip(both) else {
        panic!("adjoin: the function fails at this point, so it has no gradient to check")
    };
    let mut shifted = |index: usize, float: f64| loss(Some((index, float))).map_or(f64::NAN, Width::widen);
    let mut check: GradientCheck = GradientCheck::run(&point, paths, value, &gradient.to_flat(), &mut shifted);
    check.compare_value(other_value);
    check
}

/// The driver of `assert_grad!`.
#[track_caller]
pub fn assert_grad<Point: Differentiable, Arguments, Output: Measured<Point::Gradient>>(
    point: Top<Point>,
    paths: Vec<String>,
    copy: impl Fn(&mut Mapping<Shift>) -> Arguments,
    function: impl Fn(Arguments) -> Output,
    value_and_grad: impl Fn(Arguments) -> Output::ValueAndGradient,
) {
    check_grad(point, paths, copy, function, value_and_grad).assert();
}

/// The driver of `time_grad!`.
pub fn time_grad<Point: Differentiable, Arguments, Output: Measured<Point::Gradient>>(
    Top(point): Top<Point>,
    copy: impl Fn(&mut Mapping<Shift>) -> Arguments,
    function: impl Fn(Arguments) -> Output,
    value_and_grad: impl Fn(Arguments) -> Output::ValueAndGradient,
) -> Timing {
    let (float_count, arguments) = (point.float_count(), || copy(&mut Shift::mapping(None)));
    let function: f64 = best_time(float_count, arguments, function);
    Timing { function, gradient: best_time(float_count, arguments, value_and_grad), float_count }
}
