//! A random program's answer from the evaluator, in place of generated code.

use crate::{Answer, Flat, Input};
use adjoin_stages::{Outcome, Subject, Value, agreed};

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
    Answer::Gradient(value, Flat(gradient.concat()))
}
