//! Judges one component of a gradient by central differences.
//!
//! The step shrinks until the differences confirm the gradient, which mostly takes three steps. Only the whole ladder
//! can condemn it: the finer steps show how noisy the function is, and the best step left after that decides.

use super::{Component, Verdict};

/// How precise a float is, and what follows from that.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    epsilon: f64,
    /// The relative difference that counts as agreement.
    pub(super) tolerance: f64,
    /// The relative error beyond which differences say nothing.
    limit: f64,
    /// The factor between steps. A whole number would resonate with periodic functions.
    ratio: f64,
}

impl Precision {
    pub(super) fn of(is_narrow: bool) -> Precision {
        if is_narrow {
            Precision { epsilon: f32::EPSILON.into(), tolerance: 1e-3, limit: 3e-2, ratio: 2.3 }
        } else {
            Precision { epsilon: f64::EPSILON, tolerance: 1e-7, limit: 1e-3, ratio: 4.3 }
        }
    }
}

/// The first step, as a part of the float's magnitude.
const FIRST_STEP: f64 = 0.02;
/// The last step, in units of the float's precision.
const LAST_STEP: f64 = 32.0;
/// How many times its estimated error a difference has to be to count.
const MARGIN: f64 = 8.0;
/// The relative error below which an estimate shows that the function is not flat.
const RESOLVED: f64 = 0.05;

/// One float of a point, and the claim about it.
pub(super) struct Claim {
    pub(super) at: f64,
    pub(super) is_narrow: bool,
    pub(super) gradient: f64,
    /// The function's value at the point.
    pub(super) value: f64,
    pub(super) value_is_narrow: bool,
    /// The largest finite magnitude in the whole gradient.
    pub(super) largest: f64,
}

/// What one step gives, or two after extrapolation.
#[derive(Clone, Copy)]
struct Difference {
    step: f64,
    slope: f64,
    /// The slope on the right less that on the left.
    bend: f64,
    error: f64,
    is_flat: bool,
}

impl Difference {
    /// Removes the leading terms in the step, given the same for a longer one.
    fn extrapolated(self, longer: Difference) -> Difference {
        let ratio: f64 = longer.step / self.step;
        let slope: f64 = self.slope + (self.slope - longer.slope) / (ratio * ratio - 1.0);
        Difference { slope, bend: ((ratio * self.bend - longer.bend) / (ratio - 1.0)).abs(), ..self }
    }

    fn doubt(&self) -> f64 {
        self.error + 0.5 * self.bend
    }
}

impl Claim {
    /// The steps: on the scale of 1 or more, and then on that of a float which is far smaller.
    fn ladders(&self, ratio: f64) -> [Vec<f64>; 2] {
        let (magnitude, finest): (f64, f64) = (self.at.abs(), LAST_STEP * Precision::of(self.is_narrow).epsilon);
        let ladder = |scale: f64| -> Vec<f64> {
            let steps = std::iter::successors(Some(FIRST_STEP * scale), |step| Some(step / ratio));
            steps.take_while(|&step| step > finest * scale && step.is_normal()).collect()
        };
        [ladder(magnitude.max(1.0)), if magnitude < FIRST_STEP { ladder(magnitude) } else { Vec::new() }]
    }

    fn difference(&self, step: f64, epsilon: f64, function: &mut dyn FnMut(f64) -> f64) -> Option<Difference> {
        let nearest = |float: f64| -> f64 { if self.is_narrow { f64::from(float as f32) } else { float } };
        let right: f64 = nearest(self.at + step);
        let left: f64 = nearest(self.at - (right - self.at));
        let (above, below, step): (f64, f64, f64) = (function(right), function(left), 0.5 * (right - left));
        let difference: Difference = Difference {
            step,
            slope: (above - below) / (right - left),
            bend: (above - self.value) / (right - self.at) - (self.value - below) / (self.at - left),
            error: 4.0 * epsilon * above.abs().max(below.abs()) / step,
            is_flat: above == self.value && below == self.value,
        };
        (difference.slope.is_finite() && difference.bend.is_finite()).then_some(difference)
    }

    /// The verdict. `function` takes this float and gives the value.
    pub(super) fn judge(&self, path: String, function: &mut dyn FnMut(f64) -> f64) -> Component {
        let precision: Precision = Precision::of(self.is_narrow || self.value_is_narrow);
        let mut steepness: Option<f64> = None;
        // Each estimate, with how far it is from the one before.
        let mut estimates: Vec<(Difference, f64)> = Vec::new();
        for ladder in self.ladders(precision.ratio) {
            let (mut longer, mut previous): (Option<Difference>, Option<Difference>) = (None, None);
            for step in ladder {
                let plain: Option<Difference> = self.difference(step, precision.epsilon, function);
                let estimate: Option<Difference> = plain.zip(longer).map(|(plain, longer)| plain.extrapolated(longer));
                steepness = steepness.or(plain.map(|plain| plain.slope.abs() + 0.5 * plain.bend.abs()));
                if let Some((estimate, previous)) = estimate.zip(previous) {
                    let change: f64 = (estimate.slope - previous.slope).abs();
                    let is_sharp: bool = estimate.error <= precision.tolerance * self.largest;
                    let allowed: f64 =
                        precision.tolerance * self.gradient.abs() + if is_sharp { estimate.error } else { 0.0 };
                    let distance: f64 = (estimate.slope - self.gradient).abs() + change + estimate.bend;
                    // A function that looks flat may have run out of digits, or have detail at a finer scale.
                    if !estimate.is_flat && distance <= allowed && allowed.is_finite() {
                        return self.component(path, estimate.slope, estimate.error + change, Verdict::Agrees);
                    }
                    estimates.push((estimate, change));
                }
                (longer, previous) = (plain, estimate);
            }
        }
        match best(&estimates) {
            Some(best) => {
                let scale: f64 = self.largest.max(steepness.unwrap_or_default());
                self.component(path, best.slope, best.error, self.verdict(best, precision, scale))
            }
            None => self.component(path, f64::NAN, f64::INFINITY, Verdict::Noise),
        }
    }

    fn verdict(&self, best: Difference, precision: Precision, scale: f64) -> Verdict {
        let slack: f64 = MARGIN * best.error + precision.tolerance * self.gradient.abs();
        if (best.slope - self.gradient).abs() > slack + 0.5 * best.bend {
            Verdict::Wrong
        } else if best.error > precision.limit * scale && !(best.is_flat && self.gradient == 0.0) {
            Verdict::Noise
        } else if best.bend > MARGIN * slack {
            Verdict::Kink
        } else {
            Verdict::Agrees
        }
    }

    fn component(&self, path: String, estimate: f64, error: f64, verdict: Verdict) -> Component {
        let verdict: Verdict = if self.gradient.is_finite() { verdict } else { Verdict::NotFinite };
        Component { path, at: self.at, gradient: self.gradient, estimate, error, verdict }
    }
}

/// The estimate that leaves the least doubt, once the noise that shorter steps have shown is in its error.
fn best(estimates: &[(Difference, f64)]) -> Option<Difference> {
    let mut noise: f64 = 0.0;
    let with_noise = |&(estimate, change): &(Difference, f64)| -> Difference {
        noise = noise.max(change * estimate.step);
        Difference { error: estimate.error + noise / estimate.step, ..estimate }
    };
    let mut candidates: Vec<Difference> = estimates.iter().rev().map(with_noise).collect();
    if candidates.iter().any(|candidate| candidate.doubt() < RESOLVED * candidate.slope.abs()) {
        candidates.retain(|candidate| !candidate.is_flat);
    }
    candidates.into_iter().min_by(|left, right| left.doubt().total_cmp(&right.doubt()))
}
