//! Runs a Rust function in the evaluator after each of adjoin's passes, and checks that they all agree.
//!
//! No generated code is compiled, so this is the quick way to find a fault of the frontend or of a pass.

mod subject;

pub use subject::{Outcome, Stage, Subject};

use adjoin_ad::Options;
use adjoin_eval::Value;
use adjoin_fuzz_harness::{Answer, Input};

/// How far two gradients may differ, relative to their largest component.
const TOLERANCE: f64 = 1e-9;

/// Every optimization, each left out in turn, and none.
fn choices() -> [Options; 7] {
    let all: Options = Options::default();
    [
        all,
        Options { simplify: false, ..all },
        Options { hoist: false, ..all },
        Options { lanes: false, ..all },
        Options { eager: false, ..all },
        Options { recompute: false, ..all },
        Options { simplify: false, hoist: false, lanes: false, eager: false, recompute: false },
    ]
}

/// The value and the gradient by the `active` parameters.
///
/// # Panics
/// If a stage is malformed or fails, changes the value at all, or changes the gradient by more than rounding.
pub fn agreed(subject: &Subject, args: &[Value], active: &[usize]) -> Outcome {
    let mut stages: Vec<Stage> = subject.normal_forms();
    stages.extend(choices().into_iter().flat_map(|options| subject.passes(active, options)));
    let mut agreed: Outcome = subject.run(&stages[0], args);
    for stage in &stages[1..] {
        let outcome: Outcome = subject.run(stage, args);
        let (value, expected): (f64, f64) = (outcome.value, agreed.value);
        assert!(value == expected || value.is_nan() && expected.is_nan(), "{}: {value} for {expected}", stage.name);
        if agreed.gradient.is_empty() {
            agreed = outcome;
            continue;
        }
        let [given, expected]: [Vec<f64>; 2] = [&outcome, &agreed].map(|outcome| outcome.gradient.concat());
        let slack: f64 = TOLERANCE * expected.iter().fold(1.0, |largest, partial| partial.abs().max(largest));
        let is_close = |(given, expected): (&f64, &f64)| given == expected || (given - expected).abs() <= slack;
        assert!(given.iter().zip(&expected).all(is_close), "{}: {given:?} for {expected:?}", stage.name);
    }
    agreed
}

/// What the stages of a random program's `objective` agree on. With `is_whole`, the observations are differentiated.
///
/// # Panics
/// As [`agreed`] does, and if the objective is not a kernel.
pub fn answer(program: &str, is_whole: bool, input: &Input) -> Answer {
    let Input { x, a, rows, data, picks } = input;
    let args: [Value; 5] =
        [x.clone().into(), (*a).into(), rows.clone().into(), data.clone().into(), picks.clone().into()];
    let subject: Subject = Subject::lower(program, "objective").expect("the objective is a kernel");
    let Outcome { value, gradient } = agreed(&subject, &args, if is_whole { &[0, 1, 2, 3] } else { &[0, 1] });
    let observations: Option<(Vec<Vec<f64>>, Vec<f64>)> = is_whole.then(|| {
        let mut by_rows = gradient[2].iter().copied();
        (rows.iter().map(|row| by_rows.by_ref().take(row.len()).collect()).collect(), gradient[3].clone())
    });
    Answer { value, parameters: (gradient[0].clone(), gradient[1][0]), observations }
}
