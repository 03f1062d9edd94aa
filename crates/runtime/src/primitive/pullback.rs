//! The chain rule through a user's rule, which gives a value and its pullback.

use super::keeper::{Back, Keeper, Kept};
use super::lowered;
use crate::bridge::rungs;
use crate::convert::{Convert, Mapping, floats_of, inspect};
use crate::differentiable::in_order;
use crate::{Differentiable, Linear, Real, Scalar};
use std::rc::Rc;

/// The differentiated floats of a primitive's arguments, in the order of its gradient.
pub struct Operands<Mode> {
    primitive: &'static str,
    floats: Vec<Mode>,
}

/// How to talk to a rule that runs one level down, in `Inner`.
pub trait RuleSide<Inner: Scalar, Output: Convert<Inner>, Gradient>: 'static {
    /// The argument of the pullback.
    fn cotangent(seeds: Output::In<Inner>) -> Output;
    /// The floats of what the pullback returned, unless that has the wrong shape.
    fn floats(&self, gradient: &Gradient) -> Option<Vec<Inner>>;
}

/// A rule that runs on plain floats. It holds a gradient of the right shape.
pub struct PlainRule<Gradient>(Gradient);

impl<Gradient> PlainRule<Gradient> {
    /// The rule of a call with these differentiated arguments.
    pub fn of(arguments: &impl Differentiable<Gradient = Gradient>) -> Self {
        PlainRule(arguments.zero_gradient())
    }
}

impl<Inner: Scalar, Output, Gradient: Linear + 'static> RuleSide<Inner, Output, Gradient> for PlainRule<Gradient>
where
    Output: Convert<Inner, In<Inner>: Convert<Inner, Plain = Output>>,
{
    fn cotangent(seeds: Output::In<Inner>) -> Output {
        inspect(&seeds)
    }

    fn floats(&self, gradient: &Gradient) -> Option<Vec<Inner>> {
        self.0.fits(gradient).then(|| gradient.to_flat().into_iter().map(Inner::constant).collect())
    }
}

/// The twin of a rule that is marked differentiable.
pub struct MarkedRule;

impl<Inner: Scalar, Output, Gradient: Convert<Inner>> RuleSide<Inner, Output, Gradient> for MarkedRule
where
    Output: Convert<Inner, In<Inner> = Output>,
{
    fn cotangent(seeds: Output) -> Output {
        seeds
    }

    fn floats(&self, gradient: &Gradient) -> Option<Vec<Inner>> {
        Some(floats_of(gradient).0)
    }
}

/// A value of the same shape with other floats. Those in constant fields count, since marked code may read them.
fn refilled<Inner: Scalar, Target: Scalar, Output: Convert<Inner>>(
    shape: &Output,
    floats: &[Target],
) -> Output::In<Target> {
    let mut next = in_order(floats);
    shape.convert(&mut Mapping::new(|_: Inner, _: bool| next()))
}

#[track_caller]
fn checked<Inner>(floats: Option<Vec<Inner>>, count: usize, primitive: &str) -> Vec<Inner> {
    floats.filter(|floats| floats.len() == count).unwrap_or_else(|| {
        panic!(
            "adjoin: the rule of `{primitive}` returned a gradient with other lengths or variants than its arguments"
        )
    })
}

impl<Mode: Scalar> Operands<Mode> {
    /// None yet, for the primitive of this name.
    pub fn new(primitive: &'static str) -> Self {
        Operands { primitive, floats: Vec::new() }
    }

    /// Whether any has a derivative.
    pub fn vary(&self) -> bool {
        self.floats.iter().any(|float| float.is_active())
    }

    /// Notes the floats of an argument, and gives it one level down.
    #[track_caller]
    fn note<Value: Convert<Mode>>(&mut self, value: &Value, varied: bool) -> Value::In<Mode::Inner> {
        let mut dropped_derivative: bool = false;
        let mut mapping = Mapping::new(|float: Mode, varied: bool| -> Mode::Inner {
            if varied {
                self.floats.push(float);
            }
            dropped_derivative |= !varied && !float.is_constant();
            float.inner()
        });
        let below: Value::In<Mode::Inner> = mapping.field(varied, |mapping| value.convert(mapping));
        assert!(
            !dropped_derivative,
            "adjoin: the primitive `{}` has no derivative by what is marked constant: wrap that in `stop_gradient`",
            self.primitive
        );
        below
    }

    /// The result of a rule that gives one float. Its record is its gradient, so the pullback may borrow anything.
    #[track_caller]
    pub fn reverse_now<Output: Convert<Mode::Inner>, Gradient, Side: RuleSide<Mode::Inner, Output, Gradient>>(
        self,
        side: Side,
        (output, back): (Output, impl FnOnce(Output) -> Gradient),
    ) -> Output::In<Mode> {
        let gradient: Gradient = back(Side::cotangent(refilled(&output, &[Real::constant(1.0)])));
        let weights: Vec<Mode::Inner> = checked(side.floats(&gradient), self.floats.len(), self.primitive);
        let edges = self.floats.into_iter().zip(weights).filter(|(_, weight)| !weight.vanishes());
        refilled(&output, &[Mode::chain_many(floats_of(&output).0[0], edges)])
    }

    /// The result of any rule, whose pullback is kept for the reverse sweep.
    #[track_caller]
    pub fn reverse_later<Output, Gradient: 'static, Side: RuleSide<Mode::Inner, Output, Gradient>>(
        self,
        side: Side,
        rule: impl FnOnce(&Keeper) -> (Output, Back<'_, Output, Gradient>),
    ) -> Output::In<Mode>
    where
        Output: Convert<Mode::Inner> + 'static,
    {
        let (output, back): (Output, Kept<Output, Gradient>) = Kept::run(rule);
        let mut values: Vec<Mode::Inner> = Vec::new();
        output.convert(&mut Mapping::new(|float: Mode::Inner, _: bool| -> f64 {
            values.push(float);
            0.0
        }));
        let (output, primitive): (Rc<Output>, &str) = (output.into(), self.primitive);
        let shape: Rc<Output> = output.clone();
        let results: Vec<Mode> = Mode::chain_pullback(&values, &self.floats, move |seeds, adjoints| {
            let gradient: Gradient = back.call(Side::cotangent(refilled(&*shape, seeds)));
            adjoints.copy_from_slice(&checked(side.floats(&gradient), adjoints.len(), primitive));
        });
        refilled(&*output, &results)
    }
}

rungs! {
    "The plain argument for a rule, whose floats become operands if it has a gradient."
    Rung0 [Value: Convert<Mode, Plain: Differentiable>] (Value, ())
    pub fn gathered(&self, value: Value, operands: &mut Operands<Mode>) -> Value::Plain {
        operands.note(&value, true);
        lowered(value).0
    }
    Rung1 [Value: Convert<Mode>] (Value, ())
    pub fn gathered(&self, value: Value, operands: &mut Operands<Mode>) -> Value::Plain {
        operands.note(&value, false);
        lowered(value).0
    }
    Rung10 [Value] (Value, ())
    pub fn gathered(&self, value: Value, _: &mut Operands<Mode>) -> Value {
        value
    }
}

rungs! {
    "The argument for the twin of a rule, whose floats become operands if it is `varied`."
    Rung0 [Value: Convert<Mode>] (Value, ())
    pub fn descended(&self, value: Value, varied: bool, operands: &mut Operands<Mode>) -> Value::In<Mode::Inner> {
        operands.note(&value, varied)
    }
    Rung10 [Value] (Value, ())
    pub fn descended(&self, value: Value, _: bool, _: &mut Operands<Mode>) -> Value {
        value
    }
}
