//! Operators and casts.

use super::emit::{Operand, Scalar, Sort};
use super::method::Request;
use super::shape::Shape;
use super::value::{Access, Choice, Usage, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::IntOp;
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

    /// The operator that has this method in `std::ops`, and whether it is in its assigning form.
    pub fn named(method: &str) -> Option<(Self, bool)> {
        use BinOp::{Add, Div, Mul, Rem, Sub};
        let span: proc_macro2::Span = proc_macro2::Span::call_site();
        let operators: [BinOp; 5] = [
            Add(syn::Token![+](span)),
            Sub(syn::Token![-](span)),
            Mul(syn::Token![*](span)),
            Div(syn::Token![/](span)),
            Rem(syn::Token![%](span)),
        ];
        let base: &str = method.strip_suffix("_assign").unwrap_or(method);
        operators
            .iter()
            .filter_map(Self::of)
            .find(|(operator, _)| operator.method == base)
            .map(|(operator, _)| (operator, base != method))
    }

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

/// Whether an operator on it is built in.
pub fn is_scalar(value: &Value) -> bool {
    matches!(value.shape().referent(), Shape::Scalar(_) | Shape::Open(_))
}

impl Lowerer<'_> {
    pub fn unary(&mut self, syntax: &syn::ExprUnary) -> Lowered<Value> {
        let operand: Value = self.value(&syntax.expr)?;
        self.negation(operand, matches!(syntax.op, UnOp::Neg(_)))
    }

    /// `-operand`, or else `!operand`.
    pub fn negation(&mut self, operand: Value, is_minus: bool) -> Lowered<Value> {
        if !is_scalar(&operand) {
            return self.overloaded(if is_minus { "neg" } else { "not" }, vec![operand]);
        }
        let scalar: Scalar = self.as_scalar(&operand)?;
        Ok(Value::Scalar(match (is_minus, scalar.operand, scalar.sort) {
            (false, ..) => self.emit.not(scalar),
            (true, Operand::Float(value), sort) => sort.float(-value),
            (true, _, Sort::Float(_)) => self.emit.float(Primitive::Neg, &[scalar]),
            (true, ..) => self.emit.int(IntOp::Sub, scalar.like(0), scalar),
        }))
    }

    /// An operator of the user's own.
    fn overloaded(&mut self, name: &str, args: Vec<Value>) -> Lowered<Value> {
        let owner: Shape = args[0].shape();
        self.written_method(&owner, Request::of_trait(name), &args)?.map_or(unsupported("an operand of this type"), Ok)
    }

    pub fn binary(&mut self, syntax: &syn::ExprBinary) -> Lowered<Value> {
        match Arithmetic::of(&syntax.op) {
            Some((operator, false)) => {
                let left: Value = self.value(&syntax.left)?;
                let right: Value = self.right_operand(operator, &left, &syntax.right)?;
                self.arithmetic(operator, left, right)
            }
            Some((operator, true)) => self.compound(operator, syntax).map(|()| Value::UNIT),
            None => self.logic(syntax).map(Value::from),
        }
    }

    /// If only one `impl` can be meant, a call on the right is told what type to make.
    fn right_operand(&mut self, operator: Arithmetic, left: &Value, right: &syn::Expr) -> Lowered<Value> {
        if !matches!(right, syn::Expr::Call(_) | syn::Expr::MethodCall(_)) {
            return self.value(right);
        }
        if is_scalar(left) {
            let own: Shape = left.shape().referent().clone();
            let is_certain: bool = own.is_float() && !self.items.has_own(operator.method);
            return self.wanted(right, if is_certain { &own } else { &Shape::Inferred });
        }
        let only = self.only_method(&left.shape(), Request::of_trait(operator.method))?;
        self.wanted(right, only.as_ref().and_then(|only| only.parameters.get(1)).unwrap_or(&Shape::Inferred))
    }

    fn compound(&mut self, operator: Arithmetic, syntax: &syn::ExprBinary) -> Lowered<()> {
        let right: Value = self.value(&syntax.right)?;
        let mark = self.emit.mark();
        let place: Value = self.lower(&syntax.left, &Shape::Inferred, Usage::Write)?;
        // Only for built-in operands does Rust compute the right one first.
        if !(is_scalar(&place) && is_scalar(&right)) && self.emit.has_written_older(mark) {
            return unsupported("effects in the target of an overloaded assignment");
        }
        self.update(operator, place, right)
    }

    /// `place += right` and its kin.
    pub fn update(&mut self, operator: Arithmetic, place: Value, right: Value) -> Lowered<()> {
        if !is_scalar(&place) || !is_scalar(&right) {
            let method: String = format!("{}_assign", operator.method);
            return self.overloaded(&method, vec![place.borrowed(Access::Exclusive), right]).map(drop);
        }
        let updated: Value = self.arithmetic(operator, place.clone(), right)?;
        self.assign(&place, updated)
    }

    pub fn arithmetic(&mut self, operator: Arithmetic, left: Value, right: Value) -> Lowered<Value> {
        if !is_scalar(&left) || !is_scalar(&right) {
            return self.overloaded(operator.method, vec![left, right]);
        }
        let (left, right): (Scalar, Scalar) = (self.as_scalar(&left)?, self.as_scalar(&right)?);
        if !matches!(operator.on_integers, IntOp::Shl | IntOp::Shr) {
            self.emit.unify(left.sort, right.sort)?;
        }
        match (left.sort, operator.on_floats) {
            (Sort::Float(_), Some(primitive)) => Ok(self.emit.float(primitive, &[left, right]).into()),
            (Sort::Float(_), None) => unsupported("this operator on floats"),
            _ => Ok(self.emit.int(operator.on_integers, left, right).into()),
        }
    }

    fn logic(&mut self, syntax: &syn::ExprBinary) -> Lowered<Scalar> {
        let method: &str = match syntax.op {
            BinOp::And(_) | BinOp::Or(_) => {
                let (left, decides): (Scalar, bool) = (self.scalar(&syntax.left)?, matches!(syntax.op, BinOp::Or(_)));
                let mut arm = |this: &mut Self, holds: bool| {
                    if holds == decides { Ok(Scalar::bool(decides).into()) } else { this.value(&syntax.right) }
                };
                return self.branch(left, &mut arm).and_then(|result| self.as_scalar(&result));
            }
            BinOp::Lt(_) => "lt",
            BinOp::Gt(_) => "gt",
            BinOp::Le(_) => "le",
            BinOp::Ge(_) => "ge",
            BinOp::Eq(_) => "eq",
            BinOp::Ne(_) => "ne",
            _ => return unsupported("this operator"),
        };
        self.comparison_of(method, &syntax.left, &syntax.right)
    }

    /// A comparison borrows its operands.
    pub fn comparison_of(&mut self, method: &str, left: &syn::Expr, right: &syn::Expr) -> Lowered<Scalar> {
        let mut left: Value = self.lower(left, &Shape::Inferred, Usage::Read)?;
        if is_scalar(&left) {
            left = self.as_scalar(&left)?.into();
        }
        let right: Value = self.lower(right, &Shape::Inferred, Usage::Read)?;
        self.comparison(method, &left, &right)
    }

    pub fn cast(&mut self, syntax: &syn::ExprCast) -> Lowered<Value> {
        let shape: Shape = self.shape(&syntax.ty);
        let sort: Sort = match shape.found() {
            Shape::Scalar(sort) => *sort,
            Shape::Pointer(..) | Shape::Dynamic => return self.typed_value(&syntax.expr, &shape),
            _ => return unsupported("a cast to this type"),
        };
        let value: Scalar = match self.value(&syntax.expr)? {
            Value::Choice(choice) => self.discriminant(&choice)?,
            letter if self.is_standard_type(&letter.shape(), "Char") => self.as_scalar(&letter.field(&0.into())?)?,
            value => self.as_scalar(&value)?,
        };
        // rustc gives a bare literal the type that it is cast to.
        if is_literal(&syntax.expr) && self.emit.agree(value.sort, sort) {
            self.emit.unify(value.sort, sort)?;
        }
        Ok(self.convert(value, sort).into())
    }

    fn discriminant(&mut self, choice: &Choice) -> Lowered<Scalar> {
        let definition = self.definition(&choice.named)?;
        let (sort, mut values): (Sort, Vec<Scalar>) = (Sort::int(adjoin_ir::IntType::I64), Vec::new());
        for variant in &definition.variants {
            let context = super::scope::Context::of(self.items.module_of(choice.named.entry));
            let value: Option<i128> = match &variant.discriminant {
                Some(written) => self.in_context(context, |this| this.attempt(|this| this.scalar(written)))?.known(),
                None => values.last().map_or(Some(0), |previous| Some(previous.known()? + 1)),
            };
            values.push(sort.zero().like(value.map_or(unsupported("this discriminant"), Ok)?));
        }
        let value: Value =
            self.switch(&choice.tag, &choice.possible(), &mut |_, variant| Ok(values[variant].into()))?;
        self.as_scalar(&value)
    }

    pub fn convert(&mut self, value: Scalar, sort: Sort) -> Scalar {
        match (value.sort, sort) {
            (from, to) if from == to => value,
            (Sort::Bool, Sort::Float(_)) => {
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
