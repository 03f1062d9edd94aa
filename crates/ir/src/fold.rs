//! What the arithmetic builtins compute. The evaluator and constant folding share it.

use crate::{Comparison, IntOp, IntType, Kind, Literal, Op};
use std::cmp::Ordering;

impl Op {
    /// The result of an arithmetic builtin, or `None` if it overflows, divides by zero or gets the wrong operands.
    pub fn fold(self, operands: &[Literal]) -> Option<Literal> {
        use Literal::{Bool, Float, Int};
        match (self, operands) {
            (Op::Copy | Op::Stop | Op::Detach, &[value]) | (Op::Chain, &[value, _, _]) => Some(value),
            (Op::Vanishes, &[Float(bits)]) => Some(Bool(f64::from_bits(bits) == 0.0)),
            (Op::Select, &[Bool(condition), if_true, if_false]) => Some(if condition { if_true } else { if_false }),
            (Op::Float(primitive), &[Float(x), Float(y)]) if primitive.arity() == 2 => {
                Some(Literal::float(primitive.evaluate(&[f64::from_bits(x), f64::from_bits(y)])))
            }
            (Op::Float(primitive), _) if operands.len() == primitive.arity() => {
                let floats: Option<Vec<f64>> = operands.iter().map(|operand| operand.as_float()).collect();
                Some(Literal::float(primitive.evaluate(&floats?)))
            }
            (Op::Scale(_), &[Float(adjoint), Float(slope)]) => {
                let product: f64 =
                    adjoin_primitives::Real::times_or_zero(f64::from_bits(adjoint), f64::from_bits(slope));
                Some(Literal::float(product))
            }
            (Op::Compare(comparison), &[left, right]) => compare(comparison, left, right).map(Bool),
            (Op::Cast(kind), &[value]) => cast(value, kind),
            (Op::Int(IntOp::Not), &[Bool(value)]) => Some(Bool(!value)),
            (Op::Int(IntOp::Not), &[Int(value, ty)]) => Some(Int(ty.wrap(!value), ty)),
            (Op::Int(IntOp::And), &[Bool(left), Bool(right)]) => Some(Bool(left & right)),
            (Op::Int(IntOp::Or), &[Bool(left), Bool(right)]) => Some(Bool(left | right)),
            (Op::Int(IntOp::Xor), &[Bool(left), Bool(right)]) => Some(Bool(left ^ right)),
            (Op::Int(op), &[Int(left, ty), Int(right, _)]) => integer(op, left, right, ty).map(|value| Int(value, ty)),
            _ => None,
        }
    }
}

impl Literal {
    /// The float that this is, if it is one.
    pub fn as_float(self) -> Option<f64> {
        if let Self::Float(bits) = self { Some(f64::from_bits(bits)) } else { None }
    }
}

fn compare(comparison: Comparison, left: Literal, right: Literal) -> Option<bool> {
    let order: Option<Ordering> = match (left, right) {
        (Literal::Bool(left), Literal::Bool(right)) => left.partial_cmp(&right),
        (Literal::Int(left, _), Literal::Int(right, _)) => left.partial_cmp(&right),
        _ => left.as_float()?.partial_cmp(&right.as_float()?),
    };
    Some(order.is_some_and(match comparison {
        Comparison::Less => Ordering::is_lt,
        Comparison::LessEqual => Ordering::is_le,
        Comparison::Equal => Ordering::is_eq,
    }))
}

fn cast(value: Literal, kind: Kind) -> Option<Literal> {
    Some(match (value, kind) {
        (Literal::Bool(value), Kind::Int(ty)) => Literal::Int(value.into(), ty),
        (Literal::Int(value, _), Kind::Int(ty)) => Literal::Int(ty.wrap(value), ty),
        (Literal::Int(value, _), Kind::Float) => Literal::float(value as f64),
        (Literal::Float(bits), Kind::Int(ty)) => {
            let (least, greatest) = ty.bounds();
            Literal::Int((f64::from_bits(bits) as i128).clamp(least, greatest), ty)
        }
        _ => return None,
    })
}

fn integer(op: IntOp, left: i128, right: i128, ty: IntType) -> Option<i128> {
    let (least, greatest) = ty.bounds();
    let bits: i128 = ty.bits().into();
    let shift: Option<i128> = (0..bits).contains(&right).then_some(right);
    let rotated = |by: i128| {
        let pattern: i128 = left.rem_euclid(1 << bits);
        ty.wrap(pattern << by | pattern >> (bits - by))
    };
    let value: i128 = match op {
        IntOp::Add => left + right,
        IntOp::Sub => left - right,
        IntOp::Mul => left.checked_mul(right)?,
        IntOp::Div => left.checked_div(right)?,
        IntOp::Rem => left.checked_rem(right)?,
        IntOp::Shl => ty.wrap(left << shift?),
        IntOp::Shr => left >> shift?,
        IntOp::And => left & right,
        IntOp::Or => left | right,
        IntOp::Xor => left ^ right,
        IntOp::Not => return None,
        IntOp::Min => left.min(right),
        IntOp::Max => left.max(right),
        IntOp::Pow => left.checked_pow(right.try_into().ok()?)?,
        IntOp::RemEuclid => left.checked_rem_euclid(right)?,
        IntOp::DivCeil => (left + right - 1).checked_div(right)?,
        IntOp::SaturatingSub => (left - right).clamp(least, greatest),
        IntOp::WrappingAdd => ty.wrap(left + right),
        IntOp::WrappingSub => ty.wrap(left - right),
        IntOp::WrappingMul => ty.wrap(left.wrapping_mul(right)),
        IntOp::RotateLeft => rotated(right.rem_euclid(bits)),
        IntOp::RotateRight => rotated((-right).rem_euclid(bits)),
    };
    (least..=greatest).contains(&value).then_some(value)
}
