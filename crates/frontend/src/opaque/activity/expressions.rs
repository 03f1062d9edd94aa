//! The flow of each kind of expression, other than calls and closures.

use super::plan::address;
use super::wants::Want;
use super::{Analysis, Crossing, Exit, Value};
use crate::opaque::syntax::{
    bare, is_all_capitals, is_assigning, is_capitalized, is_float_literal, last_name, mentions,
};
use crate::opaque::types::{flow_of, is_float, resists_conversion};
use crate::opaque::{Flow, Meaning, Operator};
use proc_macro2::Ident;
use syn::{BinOp, Block, Expr, ExprBinary, ExprPath, Member, Stmt, UnOp};

/// The expression that gives a block's value.
pub(super) fn tail(block: &Block) -> Option<&Expr> {
    match block.stmts.last()? {
        Stmt::Expr(tail, None) => Some(tail),
        _ => None,
    }
}

impl<'ast> Analysis<'ast> {
    pub(super) fn visit_block(&mut self, block: &'ast Block) {
        self.scoped(|analysis| {
            for statement in &block.stmts {
                match statement {
                    Stmt::Local(local) => analysis.visit_local(local),
                    Stmt::Expr(expr, semicolon) => {
                        analysis.dropped.extend(semicolon.map(|_| address(expr)));
                        analysis.visit(expr);
                    }
                    Stmt::Macro(call) => drop(analysis.mentioned_variables(&call.mac)),
                    Stmt::Item(syn::Item::Macro(definition)) => analysis.visit_macro_definition(definition),
                    Stmt::Item(_) => {}
                }
            }
        });
    }

    /// The expressions that may give the value of a branching or block expression.
    pub(super) fn branches<'expr>(&self, expr: &'expr Expr) -> Vec<&'expr Expr>
    where
        'ast: 'expr,
    {
        let mut branches: Vec<&Expr> = self.results.get(&address(expr)).cloned().unwrap_or_default();
        match expr {
            Expr::If(choice) => {
                branches.extend(tail(&choice.then_branch));
                branches.extend(choice.else_branch.iter().map(|(_, otherwise)| &**otherwise));
            }
            Expr::Match(choice) => branches.extend(choice.arms.iter().map(|arm| &*arm.body)),
            Expr::Block(block) => branches.extend(tail(&block.block)),
            Expr::Unsafe(block) => branches.extend(tail(&block.block)),
            _ => {}
        }
        branches
    }

    pub(super) fn visit(&mut self, expr: &'ast Expr) -> Value {
        let (first_variable, first_loan): (usize, usize) = (self.variables.len(), self.loans.len());
        let value: Value = match expr {
            Expr::Lit(_) if is_float_literal(expr) => Flow::Plain.into(),
            Expr::Const(_) => Flow::Plain.into(),
            Expr::Paren(inner) => self.visit(&inner.expr),
            Expr::Group(inner) => self.visit(&inner.expr),
            Expr::Reference(reference) => self.visit(&reference.expr),
            Expr::RawAddr(pointer) => self.visit(&pointer.expr).flow.opaque().into(),
            Expr::Path(named) => self.visit_path(expr, named),
            Expr::Field(field) => match (self.visit(&field.base), &field.member) {
                (ref base @ Value { flow: Flow::Tuple(ref parts), .. }, Member::Unnamed(index)) => {
                    base.with(parts.get(index.index as usize).cloned().unwrap_or(Flow::Mixed))
                }
                (base, Member::Unnamed(_)) => base.with(base.flow.part()),
                (base, Member::Named(_)) => base.flow.opaque().into(),
            },
            Expr::Index(index) => self.visit_index(index),
            Expr::Unary(unary) => {
                let operand: Value = self.visit(&unary.expr);
                match unary.op {
                    UnOp::Neg(_) if !operand.flow.is_plain() => self.want_term(&unary.expr).into(),
                    _ => operand,
                }
            }
            Expr::Binary(binary) => {
                let value: Value = self.visit_binary(expr, binary);
                Value { is_varied: self.value(&binary.left).is_varied || self.value(&binary.right).is_varied, ..value }
            }
            Expr::Assign(assignment) => {
                self.visit(&assignment.right);
                self.visit(&assignment.left);
                self.assign(&assignment.left, &assignment.right);
                Value::default()
            }
            Expr::Cast(cast) => self.visit_cast(expr, cast),
            Expr::Tuple(tuple) => self.visit_tuple(tuple),
            Expr::Array(array) => self.visit_items(array.elems.iter().collect()),
            Expr::Repeat(repeat) => self.visit_items(vec![&repeat.expr]),
            Expr::Range(range) => {
                let ends: Vec<&Expr> = range.start.iter().chain(&range.end).map(|end| &**end).collect();
                let flows: Vec<Flow> = ends.iter().map(|end| self.visit(end).flow).collect();
                if flows.iter().any(Flow::is_discrete) { Value::default() } else { self.unify(&ends) }
            }
            Expr::Try(fallible) => {
                let result: Value = self.visit(&fallible.expr);
                self.node(expr).is_twin =
                    self.lifts_errors && self.returns.len() == 1 && !result.flow.is_twin() && !result.is_open;
                result.with(result.flow.item())
            }
            Expr::Let(test) => {
                let (value, source) = self.visit_subject(&test.expr, [&*test.pat].into_iter());
                self.bind(&test.pat, &value, &source);
                Value::default()
            }
            Expr::Struct(literal) => self.visit_struct(expr, literal),
            Expr::Call(call) => self.visit_call(expr, call),
            Expr::MethodCall(call) => self.visit_method_call(expr, call),
            Expr::Closure(closure) => self.visit_closure_value(expr, closure, Flow::Twin),
            Expr::Macro(call) => {
                let active: Vec<(Ident, bool)> = self.mentioned_variables(&call.mac);
                let is_operator: bool = Operator::of(&call.mac).is_some();
                // Only the twin's own types can be raised to the operator's mode.
                for (name, _) in active.iter().filter(|_| is_operator) {
                    self.look_up(name).inspect(|&index| self.promote(index, false));
                }
                let flow: Flow = if is_operator {
                    Flow::Named
                } else if active.is_empty() {
                    Flow::Plain
                } else {
                    Flow::Mixed
                };
                self.node(expr).active_variables = active;
                flow.into()
            }
            Expr::Async(_) | Expr::Await(_) | Expr::Yield(_) | Expr::TryBlock(_) => {
                self.refuse(
                    expr,
                    "adjoin: asynchronous code is not differentiable: move it out of the marked function",
                );
                Value::default()
            }
            _ => self.visit_control(expr),
        };
        self.note_for_checkpoints(expr, first_variable);
        self.hold_loans(expr, value.is_iterator, first_variable, first_loan);
        let is_variable_part: bool = match bare(expr) {
            Expr::Field(field) => self.node(&field.base).is_variable_part,
            _ => self.variable(expr).is_some(),
        };
        let node: &mut super::Node = self.node(expr);
        (node.value, node.is_variable_part) = (value.clone(), is_variable_part);
        value
    }

    fn visit_control(&mut self, expr: &'ast Expr) -> Value {
        match expr {
            Expr::If(choice) => {
                self.scoped(|analysis| {
                    analysis.visit(&choice.cond);
                    analysis.note_decision(&choice.cond);
                    analysis.visit_block(&choice.then_branch);
                });
                choice.else_branch.iter().for_each(|(_, otherwise)| drop(self.visit(otherwise)));
            }
            Expr::Match(choice) => {
                let (subject, source) = self.visit_subject(&choice.expr, choice.arms.iter().map(|arm| &arm.pat));
                self.node(expr).is_twin = !subject.flow.is_plain();
                for arm in &choice.arms {
                    self.scoped(|analysis| {
                        analysis.bind(&arm.pat, &subject, &source);
                        arm.guard.iter().for_each(|(_, guard)| drop(analysis.visit(guard)));
                        analysis.visit(&arm.body);
                    });
                }
            }
            Expr::Block(block) => {
                self.with_exit(expr, block.label.as_ref(), false, |analysis| analysis.visit_block(&block.block))
            }
            Expr::Unsafe(block) => self.visit_block(&block.block),
            Expr::Loop(repeated) => {
                self.with_exit(expr, repeated.label.as_ref(), true, |analysis| analysis.visit_block(&repeated.body))
            }
            Expr::While(repeated) => self.with_exit(expr, repeated.label.as_ref(), true, |analysis| {
                analysis.visit(&repeated.cond);
                analysis.note_decision(&repeated.cond);
                analysis.visit_block(&repeated.body);
            }),
            Expr::ForLoop(repeated) => {
                let items: Value = self.visit_iterated(&repeated.expr);
                let source = self.source_of(&repeated.expr);
                self.with_exit(expr, repeated.label.as_ref(), true, |analysis| {
                    let item: Value = Value { flow: items.flow.item(), is_iterator: false, ..items };
                    analysis.bind(&repeated.pat, &item, &super::Source { is_reference: false, ..source });
                    analysis.visit_block(&repeated.body);
                });
            }
            Expr::Break(exit) if let Some(value) = &exit.expr => {
                self.visit(value);
                let is_target =
                    |frame: &&mut Exit| exit.label.as_ref().map_or(frame.is_loop, |label| frame.label == Some(label));
                self.exits.iter_mut().rev().find(is_target).into_iter().for_each(|frame| frame.values.push(value));
            }
            Expr::Return(exit) if let Some(value) = &exit.expr => {
                self.visit(value);
                self.returns.last_mut().into_iter().for_each(|values| values.push(value));
            }
            _ => {}
        }
        self.unify(&self.branches(expr))
    }

    fn with_exit(
        &mut self,
        expr: &Expr,
        label: Option<&'ast syn::Label>,
        is_loop: bool,
        visit: impl FnOnce(&mut Self),
    ) {
        self.exits.push(Exit { label: label.map(|label| &label.name), is_loop, values: Vec::new() });
        self.loop_depth += usize::from(is_loop);
        self.scoped(visit);
        self.loop_depth -= usize::from(is_loop);
        self.results.extend(self.exits.pop().map(|exit| (address(expr), exit.values)));
    }

    /// Visits something that is iterated over. Only a range of integers can be.
    pub(super) fn visit_iterated(&mut self, expr: &'ast Expr) -> Value {
        let Expr::Range(range) = bare(expr) else { return self.visit(expr) };
        range.start.iter().chain(&range.end).for_each(|end| drop(self.visit(end)));
        let value: Value = Value { is_iterator: true, ..Value::default() };
        self.node(expr).value = value.clone();
        value
    }

    fn visit_tuple(&mut self, tuple: &'ast syn::ExprTuple) -> Value {
        let parts: Vec<Value> = tuple.elems.iter().map(|part| self.visit(part)).collect();
        let is_integer = |part: &Expr| matches!(part, Expr::Lit(literal) if matches!(literal.lit, syn::Lit::Int(_)));
        Value {
            is_open: parts.iter().any(|part| part.is_open),
            resists: parts.iter().any(|part| part.resists),
            has_open_integer: tuple.elems.iter().any(is_integer),
            flow: Flow::Tuple(parts.into_iter().map(|part| part.flow).collect()),
            ..Value::default()
        }
    }

    /// Visits the items of an array or a `vec!`.
    pub(super) fn visit_items(&mut self, items: Vec<&'ast Expr>) -> Value {
        items.iter().for_each(|item| drop(self.visit(item)));
        if items.is_empty() {
            return Value { flow: Flow::Plain, is_open: true, ..Value::default() };
        }
        Value { is_iterator: false, ..self.unify(&items) }
    }

    fn visit_path(&mut self, expr: &Expr, named: &ExprPath) -> Value {
        if let Some(index) =
            named.path.get_ident().filter(|_| named.qself.is_none()).and_then(|name| self.look_up(name))
        {
            let (value, is_capture) = (self.variables[index].value.clone(), self.variables[index].is_capture);
            self.variables[index].uses.push(address(expr));
            let node = self.node(expr);
            (node.variable, node.is_converted_capture) = (Some(index), is_capture && !value.flow.is_plain());
            return value;
        }
        let name: &Ident = last_name(&named.path);
        if self.is_of_parameter(named) {
            self.node(expr).is_twin = true;
            return if is_all_capitals(name) { Flow::Mixed } else { Flow::Named }.into();
        }
        let meaning: Meaning = self.names.meaning(&named.path, false);
        let is_function: bool = !is_capitalized(name) && !matches!(meaning, Meaning::Unmarked);
        let is_generic: bool = matches!(meaning, Meaning::OfDerived { derived, .. } if !derived.converts);
        let is_open: bool = matches!(meaning, Meaning::Generic) && !is_function;
        Value { flow: Flow::Plain, is_open, resists: is_function || is_generic, ..Value::default() }
    }

    /// Whether a path starts from `Self` or a type parameter, or has one as an argument. Such a path names a twin.
    pub(super) fn is_of_parameter(&self, named: &ExprPath) -> bool {
        let is_type_parameter = |name: &Ident| self.names.is_type_parameter(name);
        matches!(self.names.meaning(&named.path, false), Meaning::OfParameter)
            || (named.path.get_ident().is_none() && mentions(named, is_type_parameter))
    }

    fn visit_index(&mut self, index: &'ast syn::ExprIndex) -> Value {
        let container: Value = self.visit(&index.expr);
        self.visit_iterated(&index.index);
        self.note_decision(&index.index);
        let is_key: bool = match bare(&index.index) {
            Expr::Path(named) => matches!(self.names.meaning(&named.path, false), Meaning::OfDerived { .. }),
            other => matches!(other, Expr::Reference(_)),
        };
        if is_key && !container.flow.is_plain() {
            self.want(&index.index, Want::Twin(None));
        }
        container.with(container.flow.item())
    }

    fn visit_cast(&mut self, expr: &Expr, cast: &'ast syn::ExprCast) -> Value {
        let mut operand: Value = self.visit(&cast.expr);
        if matches!(bare(&cast.expr), Expr::MethodCall(call) if call.method == "len") && operand.flow == Flow::Mixed {
            operand.flow = Flow::Discrete;
        }
        let is_plain: bool = operand.flow.is_plain();
        if flow_of(&cast.ty).is_discrete() {
            self.node(&cast.expr).crossing = (!is_plain).then_some(Crossing::Primal);
            self.truncated.push(&cast.expr);
            return Value::default();
        }
        if let (false, syn::Type::Ptr(pointer)) = (is_plain, &*cast.ty) {
            if flow_of(&pointer.elem).is_discrete() {
                self.refuse_bits(cast);
            }
            self.node(expr).is_pointer_cast = true;
        }
        if matches!(*cast.ty, syn::Type::Infer(_)) && matches!(operand.flow, Flow::Twin | Flow::Table) {
            self.node(&cast.expr).crossing = Some(Crossing::Inferred);
            return Value { flow: Flow::Named, is_open: true, ..Value::default() };
        }
        self.node(expr).is_twin = !is_plain;
        if is_float(&cast.ty) {
            return if is_plain { Flow::Plain } else { Flow::Twin }.into();
        }
        let flow: Flow = if is_plain { Flow::Plain } else { self.want(&cast.expr, Want::Twin(None)) };
        Value { flow, resists: operand.resists || resists_conversion(&cast.ty), ..Value::default() }
    }

    fn visit_binary(&mut self, expr: &Expr, binary: &'ast ExprBinary) -> Value {
        let (left, right): (Flow, Flow) = (self.visit(&binary.left).flow, self.visit(&binary.right).flow);
        let are_plain: bool = left.is_plain() && right.is_plain();
        match binary.op {
            BinOp::And(_) | BinOp::Or(_) => Flow::Discrete,
            BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => {
                self.compare([&binary.left, &binary.right]);
                Flow::Discrete
            }
            _ if is_assigning(&binary.op) => {
                if !are_plain && !left.is_discrete() && !right.is_discrete() {
                    self.promote_assigned(&binary.left);
                    self.want_term(&binary.right);
                    self.node(expr).is_twin = true;
                }
                Flow::Discrete
            }
            _ if are_plain || left.is_discrete() || right.is_discrete() => left.part().join(&right.part()),
            _ => {
                let operands: [Flow; 2] = [&binary.left, &binary.right].map(|operand| self.want_term(operand));
                operands[0].join(&operands[1])
            }
        }
        .into()
    }
}
