//! The drivers behind the operators.
//!
//! Every operator expands to the same four things, and differs only in its driver and its mode:
//!
//! - a [`Point`], the differentiated arguments as the caller has them;
//! - `enter`, which converts the arguments to the mode through a [`Mapping`];
//! - `body`, the twin of the function;
//! - `leave`, which takes the body's result back to the caller's [`Level`].

mod direct;
mod form;
mod inputs;
mod level;
pub mod loan;
mod loss;
mod matrices;
mod padded;
mod products;

pub use direct::{direct, direct_into, scaled_pullback, weighted_pullback};
pub use form::{Compression, Dense, FewDirections, Form};
pub use inputs::{Append, Floatless, Inputs, NoPart, Part};
pub use level::{Level, Point, Top, Within, WithinTwice};
pub use loss::{Destination, Loss, Outcome};
pub use matrices::{hessian, jacobian, jacobian_forward};
pub use padded::{Arity, Padded};
pub use products::{Direction, Untaped, direct_product, hvp, jvp};

use crate::convert::arena::Scope;
use crate::convert::{Convert, Leaves, Mapping, floats_of};
use crate::tape::Slot;
use crate::{Real, Reverse, Scalar, Tape};
use std::cell::RefCell;

/// Makes each varied float the next input of a tape that is yet to be made.
#[derive(Default)]
pub struct TapeInputs {
    count: usize,
}

impl TapeInputs {
    /// The tape that has the inputs so far.
    #[inline]
    fn tape<Inner: Scalar>(&self) -> Tape<Inner> {
        let mut tape: Tape<Inner> = Tape::new();
        tape.input_slots(self.count);
        tape
    }
}

impl<Outer: Scalar> Leaves<Outer, Reverse<Outer>> for TapeInputs {
    #[inline(always)]
    fn map(&mut self, value: Outer, varied: bool) -> Reverse<Outer> {
        self.count += usize::from(varied);
        // A count that does not fit is refused when the tape is made.
        if varied { Reverse { value, slot: self.count as Slot } } else { Reverse::lift(value) }
    }

    #[inline]
    fn map_all(&mut self, values: impl ExactSizeIterator<Item = Outer>, varied: bool) -> Vec<Reverse<Outer>> {
        let (first, step): (usize, usize) = if varied { (self.count + 1, 1) } else { (0, 0) };
        self.count += step * values.len();
        values.enumerate().map(|(index, value)| Reverse { value, slot: (first + step * index) as Slot }).collect()
    }
}

/// Records the forward pass.
#[inline]
fn record<Outer: Scalar, Arguments, Twin>(
    enter: impl FnOnce(&mut Mapping<TapeInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
) -> (Tape<Outer>, Twin) {
    let mut mapping: Mapping<TapeInputs> = Mapping::new(TapeInputs::default());
    let arguments: Arguments = enter(&mut mapping);
    let mut tape: Tape<Outer> = mapping.leaves.tape();
    let result: Twin = tape.record(|| body(arguments));
    (tape, result)
}

/// Runs both sweeps, hands the adjoints of the inputs to `read` if there is a loss, and gives the result.
#[inline]
fn sweep_loss<Outer: Scalar, Arguments, Twin: Loss<Reverse<Outer>>, Output, Read>(
    enter: impl FnOnce(&mut Mapping<TapeInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl FnOnce(Twin) -> Output,
    read: impl FnOnce(&[Outer]) -> Read,
) -> (Output, Option<Read>) {
    let _scope: Scope = Scope::enter();
    let mut mapping: Mapping<TapeInputs> = Mapping::new(TapeInputs::default());
    let arguments: Arguments = enter(&mut mapping);
    let mut tape: Tape<Outer> = mapping.leaves.tape();
    #[cfg(feature = "ndarray")]
    let deferral: Option<crate::array::Deferral> = mapping.pending.and_then(|pending| pending.begin(&mut tape));
    let result: Twin = tape.record(|| body(arguments));
    #[cfg(feature = "ndarray")]
    if let Some(deferral) = &deferral {
        let gradient: Option<Read> = result.loss().map(|loss| deferral.sweep(&mut tape, loss, read));
        return (leave(result), gradient);
    }
    let gradient: Option<Read> =
        result.loss().map(|loss| read(tape.sweep(|seeds| seeds.add(loss, Real::constant(1.0)))));
    (leave(result), gradient)
}

/// The driver of `value_and_grad!`.
#[inline]
pub fn value_and_grad<At: Point, Arguments, Twin: Loss<Reverse<At::Scalar>>, Output: Outcome<At::Gradient>>(
    point: At,
    enter: impl FnOnce(&mut Mapping<TapeInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl FnOnce(Twin) -> Output,
) -> Output::ValueAndGradient {
    let (output, gradient) = sweep_loss(enter, body, leave, |adjoints| point.gradient(adjoints));
    output.value_and_gradient(gradient)
}

/// The driver of `grad!`.
#[inline]
pub fn grad<At: Point, Arguments, Twin: Loss<Reverse<At::Scalar>>, Output: Outcome<At::Gradient>>(
    point: At,
    enter: impl FnOnce(&mut Mapping<TapeInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl FnOnce(Twin) -> Output,
) -> Output::Gradient {
    let (output, gradient) = sweep_loss(enter, body, leave, |adjoints| point.gradient(adjoints));
    output.gradient(gradient)
}

/// The driver of `grad_into!`.
#[inline]
#[track_caller]
pub fn grad_into<At: Point, Arguments, Twin: Loss<Reverse<At::Scalar>>, Output>(
    point: At,
    enter: impl FnOnce(&mut Mapping<TapeInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl FnOnce(Twin) -> Output,
    destination: &mut (impl Destination<At::Gradient> + ?Sized),
) -> Output {
    let write = |adjoints: &[At::Scalar]| destination.overwrite(|gradient| point.refill(gradient, adjoints));
    sweep_loss(enter, body, leave, write).0
}

/// The `back` of `vjp!`.
pub type Pullback<Output, Gradient> = Box<dyn Fn(Output) -> Gradient>;

fn check_cotangent(fits: bool) {
    assert!(fits, "adjoin: `back` needs a value with the lengths and variants of the function's result");
}

/// The driver of `vjp!`.
pub fn vjp<At: Point, Arguments, Twin: Convert<Reverse<At::Scalar>>, Output: Convert<At::Scalar>>(
    point: At,
    enter: impl FnOnce(&mut Mapping<TapeInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl FnOnce(Twin) -> Output,
) -> (Output, Pullback<Output, At::Gradient>)
where
    At::Gradient: 'static,
{
    let _scope: Scope = Scope::enter();
    let (tape, result): (Tape<At::Scalar>, Twin) = record(enter, body);
    let (results, shape): (Vec<Reverse<At::Scalar>>, u64) = floats_of(&result);
    let (tape, template) = (RefCell::new(tape), point.zero());
    let like: fn(&At::Gradient, &[At::Scalar]) -> At::Gradient = At::like;
    let back = move |cotangent: Output| -> At::Gradient {
        let (weights, given_shape): (Vec<At::Scalar>, u64) = floats_of(&cotangent);
        check_cotangent(given_shape == shape && weights.len() == results.len());
        let mut tape = tape.borrow_mut();
        let adjoints: &[At::Scalar] =
            tape.sweep(|seeds| results.iter().zip(&weights).for_each(|(&result, &weight)| seeds.add(result, weight)));
        like(&template, adjoints)
    };
    (leave(result), Box::new(back))
}
