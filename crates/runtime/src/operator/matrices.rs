//! The drivers that give a matrix. Each runs the user's function once, so its effects happen once.

use super::{Compression, FewDirections, Form, Loss, Outcome, Point, TapeInputs, record};
use crate::convert::arena::Scope;
use crate::convert::{Convert, Leaves, Mapping, floats_of};
use crate::{Dual, Real, Reverse, Scalar, Tape};

/// Gives each varied float the tangents of the next column.
pub struct Columns<'plan, Plan> {
    plan: &'plan Plan,
    next: usize,
}

impl<Outer: Scalar, Plan: Compression> Leaves<Outer, FewDirections<Outer>> for Columns<'_, Plan> {
    #[inline]
    fn map(&mut self, value: Outer, varied: bool) -> FewDirections<Outer> {
        if !varied {
            return Dual::lift(value);
        }
        self.next += 1;
        Dual::new(value, self.plan.tangents(self.next - 1).map(Outer::constant))
    }
}

/// The driver of `jacobian!` and `sparse_jacobian!` when [`Form::forward`] has a plan.
#[inline]
#[track_caller]
pub fn jacobian_forward<At: Point, Arguments, Twin: Convert<FewDirections<At::Scalar>>, Plan: Compression>(
    _point: At,
    enter: impl FnOnce(&mut Mapping<Columns<'_, Plan>>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    plan: Plan,
) -> Plan::Matrix<At::Float> {
    let _scope: Scope = Scope::enter();
    plan.expand::<At>(&body(enter(&mut Mapping::new(Columns { plan: &plan, next: 0 }))))
}

/// The driver of `jacobian!` and `sparse_jacobian!` otherwise: it records the function, and runs the tape either way.
#[inline]
#[track_caller]
pub fn jacobian<At: Point, Arguments, Twin: Convert<Reverse<At::Scalar>>, Shape: Form>(
    _point: At,
    enter: impl FnOnce(&mut Mapping<TapeInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    form: Shape,
) -> Shape::Matrix<At::Float> {
    let _scope: Scope = Scope::enter();
    let (mut tape, result): (Tape<At::Scalar>, Twin) = record(enter, |arguments| form.observe(|| body(arguments)));
    form.read::<At>(&mut tape, &floats_of(&result).0)
}

/// Makes each varied float the next input of two tapes, one of which records the other's work.
pub struct NestedInputs(TapeInputs);

impl<Outer: Scalar> Leaves<Outer, Reverse<Reverse<Outer>>> for NestedInputs {
    #[inline(always)]
    fn map(&mut self, value: Outer, varied: bool) -> Reverse<Reverse<Outer>> {
        let value: Reverse<Outer> = self.0.map(value, varied);
        Reverse { value, slot: value.slot }
    }
}

/// The driver of `hessian!` and `sparse_hessian!`: the Jacobian of the gradient, whose computation is recorded.
#[inline]
#[track_caller]
pub fn hessian<At: Point, Arguments, Twin, Output, Shape: Form>(
    _point: At,
    enter: impl FnOnce(&mut Mapping<NestedInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl FnOnce(Twin) -> Output,
    form: Shape,
) -> Output::Gradient
where
    Twin: Loss<Reverse<Reverse<At::Scalar>>>,
    Output: Outcome<Shape::Matrix<At::Float>>,
{
    let _scope: Scope = Scope::enter();
    let mut mapping: Mapping<NestedInputs> = Mapping::new(NestedInputs(TapeInputs::default()));
    let arguments: Arguments = enter(&mut mapping);
    let (mut outer, mut inner): (Tape<At::Scalar>, Tape<Reverse<At::Scalar>>) =
        (mapping.leaves.0.tape(), mapping.leaves.0.tape());
    let result: Twin = outer.record(|| inner.record(|| body(arguments)));
    let Some(loss) = result.loss() else { return leave(result).gradient(None) };
    let gradient: &[Reverse<At::Scalar>] = outer.record(|| inner.sweep(|seeds| seeds.add(loss, Real::constant(1.0))));
    let matrix: Shape::Matrix<At::Float> = form.read::<At>(&mut outer, gradient);
    leave(result).gradient(Some(matrix))
}
