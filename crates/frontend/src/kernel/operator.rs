//! Operators and casts.

use super::emit::{Operand, Scalar, Sort};
use super::shape::Shape;
use super::value::{Mutability, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, IntOp};
use adjoin_primitives::Primitive;
use syn::{BinOp, UnOp};

/// An operator that computes a new number.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    /// Its method in `std::ops`.
    method: &'static str,
    on_floats: Option<Primitive>,
    on_integers: IntOp,
}

impl Arithmetic {
    pub const ADD: Self = Self { method: "add", on_floats: Some(Primitive::Add), on_integers: IntOp::Add };
    pub const MUL: Self = Self { method: "mul", on_floats: Some(Primitive::Mul), on_integers: IntOp::Mul };

    /// The operator, and whether it is in its assigning form.
    fn of(op: &BinOp) -> Option<(Self, bool)> {
        use BinOp::*;
        let (method, on_floats, on_integers): (&str, Option<Primitive>, IntOp) = match op {
            Add(_) | AddAssign(_) => ("add", Some(Primitive::Add), IntOp::Add),
            Sub(_) | SubAssign(_) => ("sub", Some(Primitive::Sub), IntOp::Sub),
            Mul(_) | MulAssign(_) => ("mul", Some(Primitive::Mul), IntOp::Mul),
            Div(_) | DivAssign(_) => ("div", Some(Primitive::Div), IntOp::Div),
            Rem(_) | RemAssign(_) => ("rem", Some(Primitive::Rem), IntOp::Rem),
            BitAnd(_) | BitAndAssign(_) => ("bitand", None, IntOp::And),
            BitOr(_) | BitOrAssign(_) => ("bitor", None, IntOp::Or),
            BitXor(_) | BitXorAssign(_) => ("bitxor", None, IntOp::Xor),
            Shl(_) | ShlAssign(_) => ("shl", None, IntOp::Shl),
            Shr(_) | ShrAssign(_) => ("shr", None, IntOp::Shr),
            _ => return None,
        };
        let is_pure: bool = matches!(
            op,
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) | Shl(_) | Shr(_)
        );
        Some((Self { method, on_floats, on_integers }, !is_pure))
    }
}

fn is_struct(value: &Value) -> bool {
    matches!(value.referent(), Value::Record(Some(_), _))
}

impl Lowerer<'_> {
    pub fn unary(&mut self, syntax: &syn::ExprUnary) -> Lowered<Value> {
        let (operand, is_negation): (Value, bool) = (self.value(&syntax.expr)?, matches!(syntax.op, UnOp::Neg(_)));
        if is_struct(&operand) {
            return self.overloaded(if is_negation { "neg" } else { "not" }, vec![operand]);
        }
        let scalar: Scalar = self.as_scalar(&operand)?;
        Ok(Value::Scalar(match (is_negation, scalar.operand, scalar.sort) {
            (false, ..) => self.emit.not(scalar),
            (true, Operand::Float(value), _) => Scalar::float(-value),
            (true, _, Sort::Float) => self.emit.float(Primitive::Neg, &[scalar]),
            (true, ..) => self.emit.int(IntOp::Sub, scalar.like(0), scalar),
        }))
    }

    pub fn binary(&mut self, syntax: &syn::ExprBinary) -> Lowered<Value> {
        match Arithmetic::of(&syntax.op) {
            Some((operator, false)) => {
                let (left, right): (Value, Value) = (self.value(&syntax.left)?, self.value(&syntax.right)?);
                self.arithmetic(operator, left, right)
            }
            Some((operator, true)) => {
                let (right, place): (Value, Value) = (self.value(&syntax.right)?, self.expression(&syntax.left)?);
                if is_struct(&place) || is_struct(&right) {
                    let method: String = format!("{}_assign", operator.method);
                    return self.overloaded(&method, vec![place.borrowed(Mutability::Exclusive), right]);
                }
                let updated: Value = self.arithmetic(operator, place.clone(), right)?;
                self.assign(&place, updated).map(|()| Value::UNIT)
            }
            None => self.logic(syntax).map(Value::from),
        }
    }

    pub fn arithmetic(&mut self, operator: Arithmetic, left: Value, right: Value) -> Lowered<Value> {
        if is_struct(&left) || is_struct(&right) {
            return self.overloaded(operator.method, vec![left, right]);
        }
        let (left, right): (Scalar, Scalar) = (self.as_scalar(&left)?, self.as_scalar(&right)?);
        if !matches!(operator.on_integers, IntOp::Shl | IntOp::Shr) {
            self.emit.unify(left.sort, right.sort)?;
        }
        match (left.sort, operator.on_floats) {
            (Sort::Float, Some(primitive)) => Ok(self.emit.float(primitive, &[left, right]).into()),
            (Sort::Float, None) => unsupported("this operator on floats"),
            _ => Ok(self.emit.int(operator.on_integers, left, right).into()),
        }
    }

    fn logic(&mut self, syntax: &syn::ExprBinary) -> Lowered<Scalar> {
        let left: Scalar = self.scalar(&syntax.left)?;
        match syntax.op {
            BinOp::And(_) => return self.and_then(left, &mut |this| this.scalar(&syntax.right)),
            BinOp::Or(_) => {
                let either =
                    self.choose(left, &mut |_| Ok(Scalar::bool(true).into()), &mut |this| this.value(&syntax.right))?;
                return self.as_scalar(&either);
            }
            _ => {}
        }
        let right: Scalar = self.scalar(&syntax.right)?;
        self.emit.unify(left.sort, right.sort)?;
        Ok(match syntax.op {
            BinOp::Lt(_) => self.emit.compare(Comparison::Less, left, right),
            BinOp::Gt(_) => self.emit.compare(Comparison::Less, right, left),
            BinOp::Le(_) => self.emit.compare(Comparison::LessEqual, left, right),
            BinOp::Ge(_) => self.emit.compare(Comparison::LessEqual, right, left),
            BinOp::Eq(_) => self.emit.compare(Comparison::Equal, left, right),
            BinOp::Ne(_) => {
                let is_equal: Scalar = self.emit.compare(Comparison::Equal, left, right);
                self.emit.not(is_equal)
            }
            _ => return unsupported("this operator"),
        })
    }

    pub fn cast(&mut self, syntax: &syn::ExprCast) -> Lowered<Value> {
        let value: Scalar = self.scalar(&syntax.expr)?;
        let Shape::Scalar(sort) = self.shape(&syntax.ty) else { return unsupported("a cast to this type") };
        // rustc gives a bare integer literal the type that it is cast to.
        if is_literal(&syntax.expr) && self.emit.agree(value.sort, sort) {
            self.emit.unify(value.sort, sort)?;
        }
        Ok(self.convert(value, sort).into())
    }

    pub fn convert(&mut self, value: Scalar, sort: Sort) -> Scalar {
        match (value.sort, sort) {
            (from, to) if from == to => value,
            (Sort::Bool, Sort::Float) => {
                let number: Scalar = self.emit.cast(value, Sort::INDEX);
                self.emit.cast(number, sort)
            }
            _ => self.emit.cast(value, sort),
        }
    }
}

fn is_literal(syntax: &syn::Expr) -> bool {
    match syntax {
        syn::Expr::Paren(paren) => is_literal(&paren.expr),
        syn::Expr::Unary(unary) => is_literal(&unary.expr),
        other => matches!(other, syn::Expr::Lit(_)),
    }
}
