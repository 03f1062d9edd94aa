//! Expressions. Each is lowered with the type that is wanted of it, which is a hint and may be unknown.

use super::emit::{Operand, Scalar, Sort};
use super::method::Request;
use super::shape::Shape;
use super::value::{Access, Container, Sequence, Usage, Value};
use super::{Lowered, Lowerer, Stop, unsupported};
use crate::checkpoint;
use adjoin_ir::IntType;
use proc_macro2::Span;
use std::rc::Rc;
use syn::{Expr, Lit, Member, UnOp};

/// How many fields a tuple in a formula may have, with those of the tuples inside it. Each `(t, t)` doubles them.
const MOST_FIELDS: usize = 256;

/// The methods of an iterator that leave the rest of its items to whoever holds it.
const RESUMING: [&str; 11] =
    ["all", "any", "by_ref", "find", "find_map", "nth", "next_if", "position", "rposition", "try_fold", "try_for_each"];

impl Lowerer<'_> {
    pub fn value(&mut self, syntax: &Expr) -> Lowered<Value> {
        self.wanted(syntax, &Shape::Inferred)
    }

    pub fn wanted(&mut self, syntax: &Expr, want: &Shape) -> Lowered<Value> {
        let place: Value = self.lower(syntax, want, Usage::Read)?;
        // Moving an empty `Vec` lays it out, so its type has to be learned first.
        if let Value::Sequence(_) | Value::Choice(_) = place {
            self.expect(&place.shape(), want);
        }
        self.load(place)
    }

    /// The value of an expression whose type is written.
    pub fn typed_value(&mut self, syntax: &Expr, shape: &Shape) -> Lowered<Value> {
        self.wanted(syntax, shape).and_then(|value| self.coerce(value, shape))
    }

    pub fn scalar(&mut self, syntax: &Expr) -> Lowered<Scalar> {
        let place: Value = self.lower(syntax, &Shape::Inferred, Usage::Read)?;
        self.as_scalar(&place)
    }

    pub fn values<'e>(&mut self, list: impl IntoIterator<Item = &'e Expr>) -> Lowered<Vec<Value>> {
        list.into_iter().map(|syntax| self.value(syntax)).collect()
    }

    /// The place that an expression names, or else its value.
    pub fn expression(&mut self, syntax: &Expr) -> Lowered<Value> {
        self.place(syntax, &Shape::Inferred)
    }

    pub fn place(&mut self, syntax: &Expr, want: &Shape) -> Lowered<Value> {
        self.lower(syntax, want, Usage::Unknown)
    }

    pub fn lower(&mut self, syntax: &Expr, want: &Shape, usage: Usage) -> Lowered<Value> {
        self.spend(1)?;
        if self.nesting > self.limits.expression_depth {
            return unsupported("calls and expressions that nest so deep");
        }
        let outer: Span = self.emit.site;
        self.emit.site = if self.is_formula() { super::anchor(syntax).unwrap_or(outer) } else { outer };
        self.nesting += 1;
        let result: Lowered<Value> = self.dispatch(syntax, want, usage);
        self.nesting -= 1;
        if !matches!(result, Err(Stop::Unsupported(_))) {
            self.emit.site = outer;
        }
        match result? {
            value if self.is_formula() && value.fields() > MOST_FIELDS => unsupported("a tuple with so many fields"),
            value => Ok(value),
        }
    }

    fn dispatch(&mut self, syntax: &Expr, want: &Shape, usage: Usage) -> Lowered<Value> {
        match syntax {
            _ if let Some(span) = checkpoint::annotation_of(syntax) => {
                self.lower(&checkpoint::for_kernel(syntax, span), want, usage)
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.lower(expr, want, usage)
            }
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) => self.path(path, want),
            Expr::Field(field) => self
                .lower(&field.base, &Shape::Inferred, usage)
                .and_then(|base| self.field(&base, &field.member, usage)),
            Expr::Index(index) => self.subscript(index, usage),
            Expr::Reference(reference) => self.borrow(reference, want),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.dereference(&unary.expr, usage),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Assign(assignment) => self.assignment(&assignment.left, &assignment.right).map(|()| Value::UNIT),
            Expr::Tuple(tuple) => self.tuple(tuple, want),
            Expr::Struct(literal) => self.struct_literal(literal, want),
            Expr::Array(array) => self.listed(Container::Array, &array.elems, want),
            Expr::Repeat(repeat) => self.repeated(Container::Array, repeat, want),
            Expr::Range(range) => self.range(range),
            Expr::Closure(closure) => self.closure(closure).map(Value::Closure),
            Expr::Call(call) => self.call_expression(call, want),
            Expr::MethodCall(call) => self.method_call(call, want),
            Expr::Macro(call) => self.macro_call(&call.mac, want),
            _ => self.control_flow(syntax, want),
        }
    }

    fn control_flow(&mut self, syntax: &Expr, want: &Shape) -> Lowered<Value> {
        match syntax {
            Expr::Block(syn::ExprBlock { label: Some(label), block, .. }) => self.labelled_block(label, block, want),
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Const(syn::ExprConst { block, .. }) => {
                self.block(block, want)
            }
            Expr::If(branch) => self.if_else(branch, want),
            Expr::Match(choice) => {
                self.expression(&choice.expr).and_then(|place| self.match_arms(&place, &choice.arms, want))
            }
            Expr::ForLoop(each) => self.for_loop(each),
            Expr::While(repeat) => self.open_loop(repeat.label.as_ref(), Some(&repeat.cond), &repeat.body),
            Expr::Loop(repeat) => self.open_loop(repeat.label.as_ref(), None, &repeat.body),
            Expr::Break(jump) => {
                self.jump(self.exit_of(jump.label.as_ref(), true)?, jump.expr.as_deref(), &Shape::Inferred)
            }
            Expr::Continue(jump) => self.jump(self.exit_of(jump.label.as_ref(), false)?, None, &Shape::Inferred),
            Expr::Return(jump) => self.jump(self.return_exit()?, jump.expr.as_deref(), &self.frame.result.clone()),
            Expr::Try(attempt) => self
                .wanted(&attempt.expr, &Shape::Wrapped(Rc::new(want.clone())))
                .and_then(|outcome| self.propagate(&outcome)),
            _ => unsupported("this kind of expression"),
        }
    }

    fn literal(&mut self, literal: &Lit) -> Lowered<Value> {
        let mut float = |digits: &str, suffix: &str| {
            let sort: Sort = Sort::named(suffix).unwrap_or_else(|| self.emit.open(Sort::Float));
            digits.parse().map_or(unsupported("this literal"), |value| Ok(sort.float(value).into()))
        };
        match literal {
            Lit::Bool(truth) => Ok(Scalar::bool(truth.value).into()),
            Lit::Float(number) => float(number.base10_digits(), number.suffix()),
            Lit::Int(number) if number.suffix().starts_with('f') => float(number.base10_digits(), number.suffix()),
            Lit::Int(number) => {
                let sort: Sort = match IntType::from_name(number.suffix()) {
                    Some(ty) => Sort::int(ty),
                    None if number.suffix().is_empty() => self.emit.open(Sort::Int),
                    None => return unsupported("a literal of this type"),
                };
                let value = number.base10_parse::<i128>().map_or(unsupported("this literal"), Ok)?;
                Ok(Scalar { operand: Operand::Whole(value), sort }.into())
            }
            _ => self.text_literal(literal),
        }
    }

    fn tuple(&mut self, tuple: &syn::ExprTuple, want: &Shape) -> Lowered<Value> {
        let Shape::Record(parts) = want.found() else { return self.values(&tuple.elems).map(Value::tuple) };
        let mut hints = parts.iter().map(|(_, part)| part);
        let part = |syntax: &Expr| {
            let hint: &Shape = hints.next().unwrap_or(&Shape::Inferred);
            self.wanted(syntax, hint).and_then(|value| self.unsized_for(value, hint))
        };
        tuple.elems.iter().map(part).collect::<Lowered<Vec<Value>>>().map(Value::tuple)
    }

    /// A reference to an array or a `Vec` becomes one to a slice where that is wanted.
    fn unsized_for(&mut self, value: Value, want: &Shape) -> Lowered<Value> {
        match want.found() {
            Shape::Pointer(_, inner) if matches!(inner.found(), Shape::Sequence(Container::Slice, ..)) => {
                self.coerce(value, want)
            }
            _ => Ok(value),
        }
    }

    fn borrow(&mut self, reference: &syn::ExprReference, want: &Shape) -> Lowered<Value> {
        let access: Access = if reference.mutability.is_some() { Access::Exclusive } else { Access::Shared };
        let want: Shape = if matches!(want.found(), Shape::Pointer(..)) { want.inside() } else { Shape::Inferred };
        // Rust gives such a constant a place for the whole program.
        let place: Value = match access {
            Access::Shared if is_literal_table(&reference.expr) && !self.is_formula() => {
                self.attempt(|this| this.lower(&reference.expr, &want, Usage::Read))?
            }
            _ => self.lower(&reference.expr, &want, access.usage())?,
        };
        Ok(if access == Access::Exclusive { self.variable(place)? } else { place }.borrowed(access))
    }

    fn dereference(&mut self, syntax: &Expr, usage: Usage) -> Lowered<Value> {
        let pointer: Value = self.lower(syntax, &Shape::Inferred, usage)?;
        match self.overloaded_deref(&pointer, usage)? {
            Some(place) => Ok(place),
            None if matches!(pointer, Value::Record(Some(_), _))
                && !self.is_standard_type(&pointer.shape(), "String") =>
            {
                unsupported("`*` on this type")
            }
            None => match self.dereferenced(&pointer)? {
                Value::Sequence(vec) if matches!(pointer, Value::Sequence(_)) => {
                    Ok(Value::Sequence(self.as_slice(&vec)))
                }
                place => Ok(place),
            },
        }
    }

    pub fn field(&mut self, base: &Value, member: &Member, usage: Usage) -> Lowered<Value> {
        match self.target(base)? {
            Value::Stored(stored) => self.project(&stored, &mut |this, one| this.field(&one, member, usage)),
            target => target.field(member).or_else(|obstacle| match self.overloaded_deref(&target, usage)? {
                Some(behind) => self.nested(|this| this.field(&behind, member, usage)),
                None => Err(obstacle),
            }),
        }
    }

    fn subscript(&mut self, syntax: &syn::ExprIndex, usage: Usage) -> Lowered<Value> {
        let (base, index): (Value, Value) =
            (self.lower(&syntax.expr, &Shape::Inferred, usage)?, self.value(&syntax.index)?);
        self.indexed(&base, &index, usage)
    }

    fn indexed(&mut self, base: &Value, index: &Value, usage: Usage) -> Lowered<Value> {
        let base: Value = self.target(base)?;
        match (&base, self.as_range(index)?) {
            (Value::Stored(stored), _) => self.project(stored, &mut |this, one| this.indexed(&one, index, usage)),
            (Value::Sequence(sequence), Some(range)) => self.slice(sequence, range).map(Value::Sequence),
            (Value::Sequence(sequence), None) if matches!(index.shape().referent(), Shape::Scalar(_)) => {
                self.as_scalar(index).and_then(|index| self.index(sequence, index))
            }
            _ => match self.overloaded_place("index", vec![base.clone(), index.clone()], usage)? {
                Some(place) => Ok(place),
                None => match self.overloaded_deref(&base, usage)? {
                    Some(behind) => self.nested(|this| this.indexed(&behind, index, usage)),
                    None => unsupported("indexing of this type"),
                },
            },
        }
    }

    /// `[a, b]` or `vec![a, b]`
    pub fn listed<'e>(
        &mut self,
        container: Container,
        list: impl IntoIterator<Item = &'e Expr>,
        want: &Shape,
    ) -> Lowered<Value> {
        let mut hint: Shape = want.inside();
        let mut elements: Vec<Value> =
            list.into_iter().map(|syntax| self.wanted(syntax, &hint)).collect::<Lowered<_>>()?;
        // Where one element is a slice, the others are coerced to that.
        let is_slice = |shape: &Shape| matches!(shape.inside().found(), Shape::Sequence(Container::Slice, ..));
        hint = elements.iter().map(Value::shape).find(is_slice).unwrap_or(hint);
        elements = elements.into_iter().map(|element| self.unsized_for(element, &hint)).collect::<Lowered<_>>()?;
        self.list(container, hint, elements)
    }

    pub fn list(&mut self, container: Container, shape: Shape, elements: Vec<Value>) -> Lowered<Value> {
        let sequence: Sequence = self.uninitialized(container, shape, Scalar::index(elements.len()));
        // The first may be a `None`, which says little.
        elements.iter().for_each(|element| _ = self.suggest(&element.shape(), &sequence.storage.element()));
        for (index, element) in elements.into_iter().enumerate() {
            self.initialize(&sequence, Scalar::index(index), element)?;
        }
        Ok(Value::Sequence(sequence))
    }

    /// `[element; len]` or `vec![element; len]`
    pub fn repeated(&mut self, container: Container, syntax: &syn::ExprRepeat, want: &Shape) -> Lowered<Value> {
        let (element, len): (Value, Scalar) =
            (self.wanted(&syntax.expr, &want.inside())?.frozen(), self.scalar(&syntax.len)?);
        self.emit.unify(len.sort, Sort::INDEX)?;
        self.tabulate(container, want.inside(), len, &mut |this, _| this.clone_of(element.clone())).map(Value::Sequence)
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall, want: &Shape) -> Lowered<Value> {
        let name: String = call.method.to_string();
        let generics: Vec<Shape> =
            call.turbofish.as_ref().map_or(Vec::new(), |list| self.generic_arguments(&list.args));
        let request = Request { name: &name, via: self.via(), generics: &generics, want };
        let wrapped = |inner: Shape| Shape::Wrapped(Rc::new(inner));
        let mut receiver: Value = match (name.as_str(), generics.first().unwrap_or(want).found()) {
            ("unwrap" | "expect" | "unwrap_or" | "unwrap_or_else", _) => {
                self.place(&call.receiver, &wrapped(want.clone()))?
            }
            ("collect", Shape::Sequence(_, _, element)) => {
                self.place(&call.receiver, &wrapped(Shape::clone(element)))?
            }
            // A constructor's arguments may be left to follow from what its method gives.
            (_, Shape::Named(_)) if matches!(&*call.receiver, Expr::Call(made) if made.args.is_empty()) => {
                self.place(&call.receiver, want)?
            }
            _ => self.expression(&call.receiver)?,
        };
        let is_place: bool = is_place(&call.receiver);
        if is_place && RESUMING.contains(&name.as_str()) && receiver.is_assignable() {
            receiver = receiver.borrowed(Access::Exclusive);
        }
        if matches!(receiver.referent(), Value::Cell(_) | Value::Element(..))
            && !self.items.has_own(&name)
            && !name.ends_with("_assign")
        {
            receiver = self.as_scalar(&receiver)?.into();
        }
        let hints: Vec<Shape> =
            if call.args.iter().all(is_simple) { Vec::new() } else { self.method_hints(request, &mut receiver)? };
        // The message of a panic is left to the twin.
        let args: Vec<Value> = match name.as_str() {
            "expect" if self.success_of(receiver.shape().referent()).is_some() => Vec::new(),
            _ => self.arguments(&call.args, &hints)?,
        };
        self.note_line(call.method.span());
        self.method(request, receiver, args)
    }

    /// The types of a method's parameters. A receiver that is taken by value is read, as the arguments may change it.
    fn method_hints(&mut self, request: Request, receiver: &mut Value) -> Lowered<Vec<Shape>> {
        let owner: Shape = receiver.shape().referent().clone();
        if let ("push" | "fill", Shape::Sequence(_, _, element)) = (request.name, &owner) {
            return Ok(vec![Shape::clone(element)]);
        }
        if request.name == "fold" {
            return Ok(vec![request.generics.first().unwrap_or(request.want).clone()]);
        }
        let members = if let Shape::Named(_) = owner { self.members(request.name, &owner)? } else { Vec::new() };
        let takes_value = |member: &super::method::Member| {
            let is_for_value: bool =
                !matches!(member.context.self_shape, Shape::Pointer(..)) && member.rank != super::method::Rank::Blanket;
            matches!(&*member.item, syn::Item::Fn(function) if is_for_value && function.sig.receiver().is_some_and(|receiver| receiver.reference.is_none() && receiver.colon_token.is_none()))
        };
        if !members.is_empty()
            && members.iter().all(takes_value)
            && let target @ (Value::Record(..) | Value::Choice(_)) = receiver.referent()
        {
            *receiver = self.load(target)?;
        }
        Ok(self
            .only_method(&owner, request)?
            .map_or(Vec::new(), |callee| callee.parameters.into_iter().skip(1).collect()))
    }
}

/// Whether it is an array of literals, or all of one.
fn is_literal_table(syntax: &Expr) -> bool {
    fn is_literal(syntax: &Expr) -> bool {
        match syntax {
            Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
                elems.iter().all(is_literal)
            }
            Expr::Binary(binary) => {
                is_literal(&binary.right)
                    && matches!(*binary.left, Expr::Lit(_) | Expr::Unary(_))
                    && is_literal(&binary.left)
            }
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, mutability: None, .. }) => is_literal(expr),
            other => matches!(other, Expr::Lit(_)),
        }
    }
    match syntax {
        Expr::Index(index) => {
            matches!(&*index.index, Expr::Range(all) if all.start.is_none() && all.end.is_none())
                && is_literal_table(&index.expr)
        }
        other => matches!(other, Expr::Array(_)) && is_literal(other),
    }
}

fn is_place(syntax: &Expr) -> bool {
    match syntax {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => is_place(expr),
        other => matches!(other, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)),
    }
}

/// Whether an argument has no effects, and no use for a hint.
fn is_simple(syntax: &Expr) -> bool {
    match syntax {
        Expr::Reference(syn::ExprReference { expr, .. }) | Expr::Field(syn::ExprField { base: expr, .. }) => {
            is_simple(expr)
        }
        other => matches!(other, Expr::Lit(_) | Expr::Path(_) | Expr::Closure(_)),
    }
}
