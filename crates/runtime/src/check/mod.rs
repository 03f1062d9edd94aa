//! Compares a gradient with finite differences of the plain function.

mod differences;
mod drivers;
mod timing;

pub use drivers::{Shift, assert_grad, check_grad, time_grad};
pub use timing::Timing;

use crate::differentiable::flat_like;
use crate::{Differentiable, Width};
use differences::{Claim, Precision};
use std::fmt::{self, Display, Formatter};

/// What finite differences say about one component of a gradient. A later verdict is a worse one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// They agree with it.
    Agrees,
    /// The slopes on the two sides differ, and it lies between them.
    Kink,
    /// They cannot tell: the function is noisy, jumps, or is undefined on one side.
    Noise,
    /// It is infinite or NaN.
    NotFinite,
    /// They are sure of another value.
    Wrong,
}

/// One component of a gradient, checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// The float that it belongs to, such as `model.layers[1].bias[3]`.
    pub path: String,
    /// That float's value.
    pub at: f64,
    /// What the gradient says.
    pub gradient: f64,
    /// What finite differences say.
    pub estimate: f64,
    /// How far off the estimate may be.
    pub error: f64,
    /// The conclusion.
    pub verdict: Verdict,
}

/// A gradient, checked. It prints as a short report.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "a check does not panic: look at `passed()`, or call `assert()`"]
pub struct GradientCheck {
    /// The plain function's value.
    pub value: f64,
    /// The value that came with the gradient, if that is another one.
    pub other_value: Option<f64>,
    /// Every component, in the order of [`Differentiable::to_flat`].
    pub components: Vec<Component>,
}

impl GradientCheck {
    /// Checks a gradient from any source.
    ///
    /// # Panics
    /// If it has another shape than the point.
    #[track_caller]
    pub fn of<Point: Differentiable + Clone, Float: Width>(
        point: &Point,
        mut function: impl FnMut(&Point) -> Float,
        gradient: &Point::Gradient,
    ) -> GradientCheck {
        let (value, mut paths): (Float, Vec<String>) = (function(point), Vec::new());
        point.push_paths("", &mut paths);
        paths.iter_mut().for_each(|path| *path = path.trim_start_matches('.').to_owned());
        let (mut moved, start): (Point, Vec<f64>) = (point.clone(), point.to_flat());
        Self::run(point, paths, value, &flat_like(point, gradient), &mut |index, float| {
            let mut floats = start.iter().enumerate().map(|(at, &own)| if at == index { float } else { own });
            moved.update_floats(&mut |own| floats.next().unwrap_or(own));
            function(&moved).widen()
        })
    }

    /// `shifted(index, float)` is the function's value with one float replaced.
    fn run<Float: Width>(
        point: &impl Differentiable,
        paths: Vec<String>,
        value: Float,
        gradient: &[f64],
        shifted: &mut dyn FnMut(usize, f64) -> f64,
    ) -> GradientCheck {
        // An `f32` cannot hold this.
        let probe: f64 = 1_f64.next_up();
        let widths: Vec<f64> = point.gradient_from(&mut || probe).to_flat();
        let (value, value_is_narrow): (f64, bool) = (value.widen(), Float::nearest(probe).widen() != probe);
        let finite = gradient.iter().filter(|slope| slope.is_finite());
        let largest: f64 = finite.fold(0.0, |largest: f64, slope| largest.max(slope.abs()));
        let judge = |(index, (at, path)): (usize, (f64, String))| -> Component {
            let (is_narrow, gradient): (bool, f64) = (widths[index] != probe, gradient[index]);
            Claim { at, is_narrow, gradient, value, value_is_narrow, largest }
                .judge(path, &mut |float| shifted(index, float))
        };
        let components: Vec<Component> = point.to_flat().into_iter().zip(paths).enumerate().map(judge).collect();
        GradientCheck { value, other_value: None, components }
    }

    /// Notes the value that came with the gradient. A sum may cancel, so its scale is that of the function's changes.
    fn compare_value<Float: Width>(&mut self, other: Float) {
        let change = |component: &Component| -> f64 { (component.estimate * component.at).abs() };
        let scale: f64 = self.components.iter().map(change).fold(self.value.abs(), f64::max);
        let tolerance: f64 = Precision::of(size_of::<Float>() < size_of::<f64>()).tolerance;
        let other: f64 = other.widen();
        let is_same: bool = other == self.value || (other - self.value).abs() <= tolerance * scale;
        self.other_value = (!(is_same || other.is_nan() && self.value.is_nan())).then_some(other);
    }

    /// The component with the worst verdict, and among those the one that is furthest off.
    pub fn worst(&self) -> Option<&Component> {
        let distance = |component: &Component| -> f64 { (component.gradient - component.estimate).abs() };
        let worse = |left: &&Component, right: &&Component| {
            left.verdict.cmp(&right.verdict).then(distance(left).total_cmp(&distance(right)))
        };
        self.components.iter().rev().max_by(worse)
    }

    /// The worst verdict. A gradient that came with another value than the function's is wrong.
    pub fn verdict(&self) -> Verdict {
        match self.other_value {
            Some(_) => Verdict::Wrong,
            None => self.worst().map_or(Verdict::Agrees, |worst| worst.verdict),
        }
    }

    /// Whether every component agrees, or lies between the slopes at a kink.
    pub fn passed(&self) -> bool {
        self.verdict() <= Verdict::Kink
    }

    /// Panics with the report unless the check [`passed`](Self::passed).
    #[track_caller]
    pub fn assert(&self) {
        assert!(self.passed(), "adjoin: {self}");
    }
}

impl Display for Component {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Component { path, at, gradient, estimate, error, verdict } = self;
        let remark: &str = match verdict {
            Verdict::Agrees => "they agree",
            Verdict::Kink => "the function has a kink here",
            Verdict::Noise => "the function is noisy, jumps or ends here, so check at another point",
            Verdict::NotFinite => "`locate_nan!` finds the cause",
            Verdict::Wrong => "the gradient is wrong",
        };
        let name: &str = if path.is_empty() { "the point" } else { path };
        write!(formatter, "{name} = {at:?}: gradient {gradient:?}, differences {estimate:?} ± {error:.1e}: {remark}")
    }
}

impl Display for GradientCheck {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let agreeing: usize = self.components.iter().filter(|component| component.verdict == Verdict::Agrees).count();
        write!(formatter, "{agreeing} of {} components agree with finite differences", self.components.len())?;
        if let Some(other) = self.other_value {
            write!(formatter, "\nthe function's value is {:?}, but {other:?} came with its gradient", self.value)?;
        }
        self.worst().map_or(Ok(()), |worst| write!(formatter, "\nworst: {worst}"))
    }
}
