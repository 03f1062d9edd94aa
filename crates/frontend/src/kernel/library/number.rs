//! Methods of floats, integers and booleans.

use super::super::emit::{Scalar, Sort};
use super::super::value::{Range, Value};
use super::super::{Lowered, Lowerer};
use super::unknown;
use adjoin_ir::{Comparison, IntOp, IntType, Op};
use adjoin_primitives::Primitive;

impl Lowerer<'_> {
    pub fn number_method(&mut self, name: &str, receiver: &Value, args: &[Value]) -> Lowered<Value> {
        let number: Scalar = self.as_scalar(receiver)?;
        match (name, args) {
            ("clone" | "to_owned", []) => return Ok(number.into()),
            ("then_some", [value]) => return Ok(Value::optional(number, Some(value.clone()))),
            ("then", [make]) => {
                let mut some =
                    |this: &mut Self| Ok(Value::optional(Scalar::bool(true), Some(this.call(make, Vec::new())?)));
                return self.choose(number, &mut some, &mut |_| Ok(Value::optional(Scalar::bool(false), None)));
            }
            _ => {}
        }
        let mut operands: Vec<Scalar> = vec![number];
        for arg in args {
            operands.push(self.as_scalar(arg)?);
        }
        if number.sort == Sort::Float {
            self.float_method(name, &operands)
        } else {
            self.integer_method(name, &operands).map(Value::from)
        }
    }

    fn float_method(&mut self, name: &str, operands: &[Scalar]) -> Lowered<Value> {
        let (x, infinity): (Scalar, Scalar) = (operands[0], Scalar::float(f64::INFINITY));
        Ok(Value::Scalar(match (name, operands) {
            ("sin_cos", [_]) => {
                return Ok(Value::tuple(
                    [Primitive::Sin, Primitive::Cos].map(|part| self.emit.float(part, &[x]).into()),
                ));
            }
            ("powi", &[_, exponent]) => {
                self.emit.unify(exponent.sort, Sort::int(IntType::I32))?;
                let exponent: Scalar = self.emit.cast(exponent, Sort::Float);
                self.emit.float(Primitive::Powi, &[x, exponent])
            }
            ("clamp", &[_, low, high]) => {
                self.emit.require(Comparison::LessEqual, low, high);
                self.emit.float(Primitive::Clamp, operands)
            }
            ("is_nan", [_]) => {
                let is_number: Scalar = self.emit.compare(Comparison::Equal, x, x);
                self.emit.not(is_number)
            }
            ("is_finite" | "is_infinite", [_]) => {
                let magnitude: Scalar = self.emit.float(Primitive::Abs, &[x]);
                self.emit.compare(
                    if name == "is_finite" { Comparison::Less } else { Comparison::Equal },
                    magnitude,
                    infinity,
                )
            }
            _ => match Primitive::from_name(name) {
                Some(primitive) if primitive.is_standard() && primitive.arity() == operands.len() => {
                    self.emit.float(primitive, operands)
                }
                _ => return unknown(name),
            },
        }))
    }

    fn integer_method(&mut self, name: &str, operands: &[Scalar]) -> Lowered<Scalar> {
        let (number, other): (Scalar, Scalar) = (operands[0], operands[operands.len() - 1]);
        let takes_count: bool = matches!(name, "pow" | "rotate_left" | "rotate_right");
        for operand in &operands[1..] {
            self.emit.unify(operand.sort, if takes_count { Sort::int(IntType::U32) } else { number.sort })?;
        }
        let op: IntOp = match (name, operands.len()) {
            ("min", 2) => IntOp::Min,
            ("max", 2) => IntOp::Max,
            ("pow", 2) => IntOp::Pow,
            ("rem_euclid", 2) => IntOp::RemEuclid,
            ("div_ceil", 2) => IntOp::DivCeil,
            ("saturating_sub", 2) => IntOp::SaturatingSub,
            ("wrapping_add", 2) => IntOp::WrappingAdd,
            ("wrapping_sub", 2) => IntOp::WrappingSub,
            ("wrapping_mul", 2) => IntOp::WrappingMul,
            ("rotate_left", 2) => IntOp::RotateLeft,
            ("rotate_right", 2) => IntOp::RotateRight,
            ("clamp", 3) => {
                self.emit.require(Comparison::LessEqual, operands[1], other);
                let raised: Scalar = self.emit.int(IntOp::Max, number, operands[1]);
                return Ok(self.emit.int(IntOp::Min, raised, other));
            }
            ("abs", 1) => {
                let negated: Scalar = self.emit.int(IntOp::Sub, number.like(0), number);
                return Ok(self.emit.int(IntOp::Max, number, negated));
            }
            ("is_multiple_of", 2) => {
                let divisor: Scalar = self.emit.int(IntOp::Max, other, other.like(1));
                let remainder: Scalar = self.emit.int(IntOp::Rem, number, divisor);
                let is_zero: Scalar = self.emit.compare(Comparison::Equal, other, other.like(0));
                let left: Scalar = self.emit.apply(Op::Select, &[is_zero, number, remainder], number.sort);
                return Ok(self.emit.compare(Comparison::Equal, left, number.like(0)));
            }
            _ => return unknown(name),
        };
        if number.sort == Sort::Bool { unknown(name) } else { Ok(self.emit.int(op, number, other)) }
    }

    pub fn range_contains(&mut self, range: Range, args: &[Value]) -> Lowered<Value> {
        let (Some(start), Some(end), [item]) = (range.start, range.end, args) else { return unknown("contains") };
        let item: Scalar = self.as_scalar(item)?;
        self.emit.unify(item.sort, start.sort)?;
        let above: Scalar = self.emit.compare(Comparison::LessEqual, start, item);
        let below: Scalar =
            self.emit.compare(if range.is_inclusive { Comparison::LessEqual } else { Comparison::Less }, item, end);
        Ok(self.emit.int(IntOp::And, above, below).into())
    }
}
