//! Identities that hold for every operand. Those on floats keep the bits, but for [`Op::Scale`], which is adjoint
//! arithmetic.

use adjoin_ir::{Atom, Comparison, IntOp, IntType, Kind, Literal, Op, Vars};
use adjoin_primitives::Primitive;

pub enum Rewrite {
    Same,
    Value(Atom),
    Step(Op, Vec<Atom>),
}

/// Looks up the arithmetic that defines an operand.
pub type Definitions<'a> = &'a dyn Fn(Atom) -> Option<(Op, &'a [Atom])>;

pub fn rewrite(op: Op, args: &[Atom], definition: Definitions, vars: &Vars) -> Rewrite {
    let literals: Option<Vec<Literal>> = args.iter().map(|arg| arg.literal()).collect();
    if let Some(value) = literals.and_then(|literals| op.fold(&literals)) {
        return Rewrite::Value(Atom::Literal(value));
    }
    match (op, args) {
        (Op::Copy, &[value]) => Rewrite::Value(value),
        (Op::Cast(kind), &[value]) if value.kind(vars) == kind => Rewrite::Value(value),
        (Op::Select, &[condition, if_true, if_false]) => select(condition, if_true, if_false, definition),
        (Op::Scale(_), &[adjoint, slope]) => scale(adjoint, slope),
        (Op::Float(primitive), _) => float(primitive, args, definition),
        (Op::Int(IntOp::Not), &[value]) if let Some((Op::Int(IntOp::Not), inner)) = definition(value) => {
            Rewrite::Value(inner[0])
        }
        (Op::Int(op), &[left, right]) => integer(op, left, right, definition),
        (Op::Compare(comparison), &[left, right]) if left.kind(vars) != Kind::Float => match comparison {
            _ if left == right => Rewrite::Value(Atom::bool(comparison != Comparison::Less)),
            Comparison::LessEqual if left == Atom::index(0) => Rewrite::Value(Atom::bool(true)),
            _ => Rewrite::Same,
        },
        _ => Rewrite::Same,
    }
}

fn float_of(atom: Atom) -> Option<f64> {
    atom.literal()?.as_float()
}

fn select(condition: Atom, if_true: Atom, if_false: Atom, definition: Definitions) -> Rewrite {
    let (yes, no, zero): (Atom, Atom, Atom) = (Atom::bool(true), Atom::bool(false), Atom::index(0));
    match definition(condition) {
        _ if condition == yes || if_true == if_false => Rewrite::Value(if_true),
        _ if condition == no => Rewrite::Value(if_false),
        _ if if_true == yes => Rewrite::Step(Op::Int(IntOp::Or), vec![condition, if_false]),
        _ if if_false == no => Rewrite::Step(Op::Int(IntOp::And), vec![condition, if_true]),
        Some((Op::Int(IntOp::Not), &[opposite])) => Rewrite::Step(Op::Select, vec![opposite, if_false, if_true]),
        // The length of `0..n`.
        Some((Op::Compare(Comparison::Less), sides)) if sides == [zero, if_true] && if_false == zero => {
            Rewrite::Value(if_true)
        }
        _ => Rewrite::Same,
    }
}

fn scale(adjoint: Atom, slope: Atom) -> Rewrite {
    for (factor, other) in [(adjoint, slope), (slope, adjoint)] {
        match float_of(factor) {
            Some(0.0) => return Rewrite::Value(Atom::float(-0.0)),
            Some(1.0) => return Rewrite::Value(other),
            Some(-1.0) => return Rewrite::Step(Op::Float(Primitive::Neg), vec![other]),
            _ => {}
        }
    }
    Rewrite::Same
}

fn float(primitive: Primitive, args: &[Atom], definition: Definitions) -> Rewrite {
    let (nothing, one): (Atom, Atom) = (Atom::float(-0.0), Atom::float(1.0));
    match (primitive, args) {
        (Primitive::Add, &[value, other] | &[other, value]) if other == nothing => Rewrite::Value(value),
        (Primitive::Mul, &[value, other] | &[other, value]) if other == one => Rewrite::Value(value),
        (Primitive::TimesOrZero, &[value, other] | &[other, value]) if float_of(other).is_some_and(f64::is_normal) => {
            Rewrite::Step(Op::Float(Primitive::Mul), vec![value, other])
        }
        (Primitive::Powi | Primitive::Powf, &[base, exponent]) if exponent == one => Rewrite::Value(base),
        (Primitive::Powi, &[base, exponent]) if float_of(exponent) == Some(2.0) => {
            Rewrite::Step(Op::Float(Primitive::Mul), vec![base, base])
        }
        (Primitive::Div, &[dividend, divisor]) if dividend == one => {
            Rewrite::Step(Op::Float(Primitive::Recip), vec![divisor])
        }
        // Dividing by a power of two is multiplying by its reciprocal.
        (Primitive::Div, &[value, divisor])
            if let Some(divisor) = float_of(divisor)
                && is_power_of_two(divisor) =>
        {
            Rewrite::Step(Op::Float(Primitive::Mul), vec![value, Atom::float(divisor.recip())])
        }
        (Primitive::Narrow, &[value]) if let Some((Op::Float(Primitive::Narrow), _)) = definition(value) => {
            Rewrite::Value(value)
        }
        (Primitive::Neg, &[value]) if let Some((Op::Float(Primitive::Neg), inner)) = definition(value) => {
            Rewrite::Value(inner[0])
        }
        _ => Rewrite::Same,
    }
}

fn is_power_of_two(value: f64) -> bool {
    value.is_normal() && value.recip().is_normal() && value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1
}

fn integer(op: IntOp, left: Atom, right: Atom, definition: Definitions) -> Rewrite {
    use IntOp::{Add, And, Div, DivCeil, Max, Min, Mul, Or, SaturatingSub, Sub, WrappingAdd, WrappingMul, WrappingSub};
    let is_commutative: bool = matches!(op, Add | WrappingAdd | Mul | WrappingMul | And | Or | Min | Max);
    if is_commutative && left.literal().is_some() && right.literal().is_none() {
        return Rewrite::Step(Op::Int(op), vec![right, left]);
    }
    match (op, right.int(), definition(left)) {
        (Add | WrappingAdd | Sub | WrappingSub, Some(0), _) | (Mul | WrappingMul | Div | DivCeil, Some(1), _) => {
            Rewrite::Value(left)
        }
        (SaturatingSub, Some(0), _) => Rewrite::Value(left),
        (Mul | WrappingMul, Some(0), _) => Rewrite::Value(right),
        (And | Or | Min | Max, ..) if left == right => Rewrite::Value(left),
        (And | Or, ..) if let Some(Literal::Bool(truth)) = right.literal() => {
            Rewrite::Value(if truth == (op == And) { left } else { right })
        }
        (Sub | WrappingSub, _, Some((Op::Int(Add | WrappingAdd), &[kept, added] | &[added, kept])))
            if added == right =>
        {
            Rewrite::Value(kept)
        }
        (WrappingAdd, Some(second), Some((Op::Int(WrappingAdd), &[base, Atom::Literal(Literal::Int(first, ty))]))) => {
            Rewrite::Step(Op::Int(op), vec![base, Atom::Literal(Literal::Int(ty.wrap(first + second), ty))])
        }
        (Add, Some(second), Some((Op::Int(Add), &[base, Atom::Literal(Literal::Int(first, IntType::Usize))])))
            if first + second < 1 << 32 =>
        {
            Rewrite::Step(Op::Int(Add), vec![base, Atom::index((first + second) as usize)])
        }
        _ => Rewrite::Same,
    }
}
