//! Functions of a few floats, as they are applied to each entry of some arrays.

use crate::{Dual, Real, Rule, rules};
use std::marker::PhantomData;

/// A function of some floats that can run in any mode and in lanes.
pub trait Elementwise<const ARITY: usize> {
    /// Its value.
    fn apply<Number: Real>(operands: [Number; ARITY]) -> Number;

    /// Its value, and the partial derivatives that are `wanted`.
    #[inline(always)]
    fn with_slopes<Number: Real>(operands: [Number; ARITY], wanted: [bool; ARITY]) -> (Number, [Number; ARITY]) {
        let mut duals: [Dual<Number, ARITY>; ARITY] = [Dual::constant(0.0); ARITY];
        for index in 0..ARITY {
            duals[index].value = operands[index];
            duals[index].tangents[index] = Number::constant(f64::from(ARITY == 1 || wanted[index]));
        }
        let Dual { value, tangents } = Self::apply(duals);
        (value, tangents)
    }

    /// Whether the derivative by an operand depends on none but the operands that are `repeated` at every index.
    #[inline(always)]
    fn has_one_slope(_operand: usize, _repeated: [bool; ARITY]) -> bool {
        false
    }
}

/// A primitive as an element-wise function.
pub(crate) struct Applied<Primitive>(PhantomData<Primitive>);

impl<Primitive: Rule<ARITY>, const ARITY: usize> Elementwise<ARITY> for Applied<Primitive> {
    #[inline(always)]
    fn apply<Number: Real>(operands: [Number; ARITY]) -> Number {
        Primitive::value(operands)
    }

    #[inline(always)]
    fn with_slopes<Number: Real>(operands: [Number; ARITY], wanted: [bool; ARITY]) -> (Number, [Number; ARITY]) {
        let (value, mut slopes): (Number, [Number; ARITY]) =
            (Primitive::value(operands), [Number::constant(0.0); ARITY]);
        macro_rules! differentiate {
            ($($index:literal)*) => {$(
                if const { $index < ARITY && Primitive::HAS_PARTIAL[$index] } && wanted[$index] {
                    slopes[$index] = Primitive::partial($index, operands, value);
                }
            )*};
        }
        differentiate!(0 1 2);
        (value, slopes)
    }

    #[inline(always)]
    fn has_one_slope(operand: usize, repeated: [bool; ARITY]) -> bool {
        let is = |rule: std::any::TypeId| typeid::of::<Primitive>() == rule;
        [typeid::of::<rules::Add>(), typeid::of::<rules::Sub>(), typeid::of::<rules::Neg>()].into_iter().any(is)
            || (is(typeid::of::<rules::Mul>()) && repeated[1 - operand])
            || (is(typeid::of::<rules::Div>()) && operand == 0 && repeated[1])
    }
}

/// `x * x`
pub(crate) struct Square;

impl Elementwise<1> for Square {
    #[inline(always)]
    fn apply<Number: Real>([x]: [Number; 1]) -> Number {
        x * x
    }

    #[inline(always)]
    fn with_slopes<Number: Real>([x]: [Number; 1], _: [bool; 1]) -> (Number, [Number; 1]) {
        (x * x, [x + x])
    }
}

/// `(x - mean)²`
pub(crate) struct SquaredDistance;

impl Elementwise<2> for SquaredDistance {
    #[inline(always)]
    fn apply<Number: Real>([x, mean]: [Number; 2]) -> Number {
        Square::apply([x - mean])
    }
}

/// `y + factor * x`
pub(crate) struct ScaledSum;

impl Elementwise<3> for ScaledSum {
    #[inline(always)]
    fn apply<Number: Real>([y, factor, x]: [Number; 3]) -> Number {
        y + factor * x
    }

    #[inline(always)]
    fn with_slopes<Number: Real>([y, factor, x]: [Number; 3], _: [bool; 3]) -> (Number, [Number; 3]) {
        (y + factor * x, [Number::constant(1.0), x, factor])
    }

    #[inline(always)]
    fn has_one_slope(operand: usize, repeated: [bool; 3]) -> bool {
        operand == 0 || repeated[3 - operand]
    }
}
