//! Methods of floats, integers and booleans.

use super::super::emit::{Scalar, Sort};
use super::super::method::Request;
use super::super::operator::Arithmetic;
use super::super::value::Value;
use super::super::{Lowered, Lowerer};
use super::{is_among, unknown};
use adjoin_ir::{Comparison, IntOp, IntType, Op};
use adjoin_primitives::Primitive;

/// The methods that are neither in the prelude nor in the registry.
const FLOAT_METHODS: &str = "is_finite is_infinite is_nan sin_cos";
const INTEGER_METHODS: &str = "abs cast_unsigned clamp div_ceil is_multiple_of max min pow rem_euclid rotate_left \
    rotate_right saturating_sub wrapping_add wrapping_mul wrapping_sub";

/// The trait of the prelude that has the other methods.
fn provider(sort: Sort) -> &'static str {
    match sort {
        Sort::Bool => "Boolean",
        Sort::Float(_) => "Float",
        Sort::Int(_) => "Integer",
    }
}

fn is_built_in(sort: Sort, name: &str) -> bool {
    match sort {
        Sort::Bool => false,
        Sort::Float(_) => {
            is_among(FLOAT_METHODS, name) || Primitive::from_name(name).is_some_and(Primitive::is_standard)
        }
        Sort::Int(_) => is_among(INTEGER_METHODS, name),
    }
}

impl Lowerer<'_> {
    pub fn has_number_method(&self, sort: Sort, name: &str) -> bool {
        let is_operator: bool = name == "neg" || Arithmetic::named(name).is_some();
        !is_operator && is_built_in(sort, name) || self.provided(provider(sort), name).is_some()
    }

    pub fn number_method(&mut self, request: Request, place: Value, args: Vec<Value>) -> Lowered<Value> {
        let (name, number): (&str, Scalar) = (request.name, self.as_scalar(&place)?);
        match (name, Arithmetic::named(name), args.as_slice()) {
            (_, Some((operator, false)), [right]) => self.arithmetic(operator, number.into(), right.clone()),
            (_, Some((operator, true)), [right]) => self.update(operator, place, right.clone()).map(|()| Value::UNIT),
            ("neg" | "not", _, []) => self.negation(number.into(), name == "neg"),
            ("to_owned", _, []) => Ok(number.into()),
            ("then_some", _, [value]) if number.sort == Sort::Bool => Ok(self.optional(number, value.clone())),
            _ if is_built_in(number.sort, name) => {
                let others = args.iter().map(|arg| self.as_scalar(arg));
                let operands: Vec<Scalar> = [Ok(number)].into_iter().chain(others).collect::<Lowered<_>>()?;
                if number.sort.is_float() {
                    self.float_method(name, &operands)
                } else {
                    self.integer_method(name, &operands).map(Value::from)
                }
            }
            _ if self.has_number_method(number.sort, name) => {
                self.call_provided(provider(number.sort), request, number.into(), args)
            }
            _ => self.call_provided("Numeric", request, number.into(), args),
        }
    }

    fn float_method(&mut self, name: &str, operands: &[Scalar]) -> Lowered<Value> {
        let (x, infinity): (Scalar, Scalar) = (operands[0], operands[0].sort.float(f64::INFINITY));
        for operand in &operands[1..] {
            self.emit.unify(operand.sort, if name == "powi" { Sort::int(IntType::I32) } else { x.sort })?;
        }
        // The neighbours of an `f32` are not those of the `f64` that holds it.
        if name.starts_with("next_") {
            self.emit.unify(x.sort, Sort::DOUBLE)?;
        }
        Ok(Value::Scalar(match (name, operands) {
            ("sin_cos", [_]) => {
                return Ok(Value::tuple(
                    [Primitive::Sin, Primitive::Cos].map(|part| self.emit.float(part, &[x]).into()),
                ));
            }
            ("powi", &[_, exponent]) => {
                let exponent: Scalar = self.emit.cast(exponent, Sort::DOUBLE);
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
        // rustc has no such method for an integer whose type is open, so something has given it one.
        if ["wrapping", "rotate", "saturating"].iter().any(|prefix| name.starts_with(prefix)) {
            self.guesses.has_skipped_types |= self.emit.int_type(number.sort).is_none();
            self.emit.depends_on_width(number.sort);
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
            ("cast_unsigned", 1) if let Some(ty) = self.emit.int_type(number.sort) => {
                return Ok(self.convert(number, Sort::int(IntType::ALL[ty as usize % (IntType::ALL.len() / 2)])));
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
}
