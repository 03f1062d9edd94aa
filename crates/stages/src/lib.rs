//! Runs a Rust function in the evaluator after each of adjoin's passes, and checks that they all agree.
//!
//! No generated code is compiled, so this is the quick way to find a fault of the frontend or of a pass.

mod subject;

pub use adjoin_eval::Value;
pub use subject::{Outcome, Stage, Subject};

use adjoin_ad::Options;

/// How far two gradients may differ, relative to their largest component.
const TOLERANCE: f64 = 1e-9;

/// Every optimization, each left out in turn, and none.
fn choices() -> [Options; 8] {
    let all: Options = Options::default();
    [
        all,
        Options { simplify: false, ..all },
        Options { hoist: false, ..all },
        Options { lanes: false, ..all },
        Options { costs: false, ..all },
        Options { eager: false, ..all },
        Options { recompute: false, ..all },
        Options { simplify: false, hoist: false, lanes: false, costs: false, eager: false, recompute: false },
    ]
}

/// The value and the gradient by the `active` parameters.
///
/// # Panics
/// If a stage is malformed or fails, changes the value at all, or changes the gradient by more than rounding.
pub fn agreed(subject: &Subject, args: &[Value], active: &[usize]) -> Outcome {
    let stages: Vec<Stage> = subject.normal_forms();
    let mut agreed: Outcome = subject.run(&stages[0], args);
    let passes =
        choices().into_iter().flat_map(|options| subject.passes(active, options).map(|stage| (stage, options)));
    for (stage, options) in stages.into_iter().map(|stage| (stage, Options::default())).chain(passes) {
        let name: String = format!("{} with {options:?}", stage.name);
        let outcome: Outcome = subject.run(&stage, args);
        let (value, expected): (f64, f64) = (outcome.value, agreed.value);
        assert!(value == expected || value.is_nan() && expected.is_nan(), "{name}: {value} for {expected}");
        if agreed.gradient.is_empty() {
            agreed = outcome;
            continue;
        }
        let [given, expected]: [Vec<f64>; 2] = [&outcome, &agreed].map(|outcome| outcome.gradient.concat());
        let slack: f64 = TOLERANCE * expected.iter().fold(1.0, |largest, partial| partial.abs().max(largest));
        let is_close = |(given, expected): (&f64, &f64)| given == expected || (given - expected).abs() <= slack;
        assert!(given.iter().zip(&expected).all(is_close), "{name}: {given:?} for {expected:?}");
    }
    agreed
}
