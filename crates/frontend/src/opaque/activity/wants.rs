//! Makes an expression give a twin: by building it as one where its syntax allows, and else by converting its value.

use super::plan::address;
use super::{Analysis, Crossing, Value};
use crate::opaque::desugar::opened_macro;
use crate::opaque::syntax::{bare, bare_type, is_float_literal, is_place, last_name, place_root};
use crate::opaque::types::{flow_of, is_float};
use crate::opaque::{Flow, Meaning};
use syn::{Expr, Member, Type};

/// What a parent wants of an expression.
#[derive(Clone, Copy)]
pub(super) enum Want<'ty> {
    /// The twin of its type, which may be known.
    Twin(Option<&'ty Type>),
    /// An operand of arithmetic on twins.
    Operand,
    /// Whichever floats the receiving code takes.
    Either,
}

/// The wanted type of part `index` of a tuple, an array or a reference.
fn part_of(want: Want<'_>, index: usize) -> Want<'_> {
    let Want::Twin(Some(ty)) = want else { return Want::Twin(None) };
    Want::Twin(match bare_type(ty) {
        Type::Tuple(tuple) => tuple.elems.get(index),
        Type::Array(array) => Some(&array.elem),
        _ => None,
    })
}

pub(super) fn has_named_field(place: &Expr) -> bool {
    match bare(place) {
        Expr::Field(field) => matches!(field.member, Member::Named(_)) || has_named_field(&field.base),
        Expr::Index(index) => has_named_field(&index.expr),
        Expr::Unary(unary) => has_named_field(&unary.expr),
        _ => false,
    }
}

impl<'ast> Analysis<'ast> {
    /// Gives the flow that the expression has afterwards.
    pub(super) fn want(&mut self, expr: &'ast Expr, want: Want<'_>) -> Flow {
        let value: Value = self.value(expr);
        if value.flow.is_discrete() || matches!(want, Want::Twin(Some(ty)) if flow_of(ty).is_discrete()) {
            return if value.flow.is_discrete() { value.flow } else { Flow::Discrete };
        }
        // A write to a converted copy would be lost.
        if value.flow.is_plain() && self.is_mutable_view(expr) {
            self.promote_target(expr);
        }
        let flow: Flow = match want {
            Want::Either => self.want_either(expr, &value),
            _ if value.flow.is_twin() => return value.flow,
            _ => self.build(expr, &value, want).unwrap_or_else(|| self.convert(expr, &value, want)),
        };
        self.node(expr).value.flow = flow.clone();
        flow
    }

    /// Wants twins of several expressions that have one type.
    pub(super) fn want_all(&mut self, exprs: impl IntoIterator<Item = &'ast Expr>, want: Want<'_>) -> Flow {
        let flows: Vec<Flow> = exprs.into_iter().map(|expr| self.want(expr, want)).collect();
        common_flow(flows)
    }

    /// The value that stands for several expressions of one type, which are all twins unless they are all plain.
    pub(super) fn unify(&mut self, exprs: &[&'ast Expr]) -> Value {
        let values: Vec<Value> = exprs.iter().map(|expr| self.value(expr)).collect();
        let mut givers = values.iter().filter(|value| value.flow != Flow::Discrete);
        let flow: Flow = if givers.clone().count() < 2 || givers.clone().all(|value| value.flow.is_plain()) {
            common_flow(values.iter().map(|value| value.flow.clone()).collect())
        } else {
            self.want_all(exprs.iter().copied(), Want::Twin(None))
        };
        let is_open: bool = flow != Flow::Discrete && givers.clone().all(|value| value.is_open);
        let resists: bool = values.iter().any(|value| value.resists);
        let has_open_integer: bool = values.iter().any(|value| value.has_open_integer);
        Value {
            flow,
            is_iterator: givers.any(|value| value.is_iterator),
            is_open,
            resists,
            has_open_integer,
            is_varied: false,
        }
    }

    /// Builds the expression as a twin, if its syntax allows.
    fn build(&mut self, expr: &'ast Expr, value: &Value, want: Want<'_>) -> Option<Flow> {
        Some(match expr {
            _ if is_float_literal(expr) => self.cross(expr, Crossing::Constant, Flow::Twin),
            Expr::Cast(cast) if is_float(&cast.ty) => self.cross(expr, Crossing::Constant, Flow::Twin),
            Expr::Cast(cast) => {
                self.node(expr).is_twin = true;
                self.want(&cast.expr, Want::Twin(None))
            }
            Expr::Paren(inner) => self.want(&inner.expr, want),
            Expr::Group(inner) => self.want(&inner.expr, want),
            Expr::If(_) | Expr::Match(_) | Expr::Block(_) | Expr::Unsafe(_) | Expr::Loop(_) => {
                let want: Want = if matches!(want, Want::Operand) { Want::Twin(None) } else { want };
                self.want_all(self.branches(expr), want)
            }
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().enumerate();
                Flow::Tuple(parts.map(|(index, part)| self.want(part, part_of(want, index))).collect())
            }
            Expr::Array(array) => self.want_all(&array.elems, part_of(want, 0)).join(&Flow::Twin),
            Expr::Repeat(repeat) => self.want(&repeat.expr, part_of(want, 0)),
            Expr::Range(range) => {
                self.want_all(range.start.iter().chain(&range.end).map(|end| &**end), Want::Twin(None))
            }
            Expr::Reference(reference) if !is_place(&reference.expr) || self.is_resisting_item(&reference.expr) => {
                let is_constant: bool = value.flow.is_plain() && reference.mutability.is_none() && !value.resists;
                self.node(expr).is_kept = is_constant && !matches!(want, Want::Operand) && is_literal(&reference.expr);
                self.want(&reference.expr, Want::Twin(None))
            }
            Expr::Reference(reference) if reference.mutability.is_some() => {
                self.promote_target(&reference.expr);
                value.flow.lifted()
            }
            Expr::Try(fallible) if value.is_open || value.resists => self.want(&fallible.expr, Want::Twin(None)),
            Expr::Closure(_) => {
                self.promoted.insert(address(expr));
                Flow::Named
            }
            Expr::Call(call) if let Some(called) = opened_macro(call) => {
                (last_name(&called.path) == "vec" || last_name(&called.path) == "array").then_some(())?;
                let container: Flow = if last_name(&called.path) == "vec" { Flow::Twin } else { Flow::Named };
                self.want_all(&call.args, Want::Twin(None)).join(&container)
            }
            Expr::Call(call) => self.build_call(expr, call, value)?,
            Expr::MethodCall(call) => self.build_method_call(expr, call, value)?,
            Expr::Struct(literal) => self.build_struct(expr, literal)?,
            Expr::Path(named) if self.variable(expr).is_none() => {
                let has_twin: bool = match self.names.meaning(&named.path, false) {
                    Meaning::OfDerived { is_constructor, .. } => is_constructor || value.resists,
                    Meaning::Constant | Meaning::Unmarked | Meaning::StopGradient => false,
                    _ => !crate::opaque::syntax::is_all_capitals(last_name(&named.path)),
                };
                has_twin.then_some(())?;
                self.node(expr).is_twin = true;
                Flow::Named
            }
            _ => return None,
        })
    }

    /// Whether the expression names a function, or something else that is no variable and must be built as a twin.
    fn is_resisting_item(&self, expr: &Expr) -> bool {
        matches!(bare(expr), Expr::Path(_)) && self.variable(expr).is_none() && self.value(expr).resists
    }

    fn cross(&mut self, expr: &Expr, crossing: Crossing, flow: Flow) -> Flow {
        self.node(expr).crossing = Some(crossing);
        flow
    }

    fn convert(&mut self, expr: &'ast Expr, value: &Value, want: Want<'_>) -> Flow {
        if matches!(want, Want::Twin(Some(ty)) if is_float(ty)) && value.flow.is_plain() {
            return self.cross(expr, Crossing::Constant, Flow::Twin);
        }
        self.promote_unconvertible(expr, value);
        if matches!(want, Want::Twin(Some(ty)) if matches!(ty, Type::Path(named) if named.path.get_ident().is_none())) {
            self.keep_iterator_type(expr);
        }
        if matches!(want, Want::Operand) {
            return self.cross(expr, Crossing::Operand, value.flow.lifted());
        }
        self.hoist(expr);
        self.cross(expr, Crossing::Lift, value.flow.lifted())
    }

    /// Lifting an iterator wraps it. Where its type is spelled out, what it runs over must be a twin instead.
    pub(super) fn keep_iterator_type(&mut self, expr: &Expr) {
        if self.value(expr).is_iterator {
            self.roots(expr).into_iter().for_each(|root| self.promote(root, false));
        }
    }

    fn promote_unconvertible(&mut self, expr: &Expr, value: &Value) {
        if value.must_be_built() {
            let is_cause = |root: &usize| self.variables[*root].value.must_be_built();
            let causes: Vec<usize> = self.roots(expr).into_iter().filter(is_cause).collect();
            causes.into_iter().for_each(|root| self.promote(root, false));
        }
    }

    fn want_either(&mut self, expr: &'ast Expr, value: &Value) -> Flow {
        let is_built = |analysis: &Self, expr: &Expr| match bare(expr) {
            Expr::Struct(_) | Expr::Closure(_) => true,
            Expr::Call(call) => match &*call.func {
                Expr::Path(callee) => matches!(analysis.names.meaning(&callee.path, true), Meaning::Generic),
                _ => opened_macro(call).is_some(),
            },
            Expr::Path(named) => {
                analysis.variable(expr).is_none()
                    && !matches!(analysis.names.meaning(&named.path, false), Meaning::Constant | Meaning::OfParameter)
            }
            _ => false,
        };
        match bare(expr) {
            Expr::Tuple(tuple) => Flow::Tuple(tuple.elems.iter().map(|part| self.want(part, Want::Either)).collect()),
            Expr::Range(_) if value.flow.is_plain() => Flow::Plain,
            Expr::Reference(reference) if reference.mutability.is_some() => self.want(expr, Want::Twin(None)),
            _ if value.is_open || value.resists || is_built(self, expr) => self.want(expr, Want::Twin(None)),
            _ => {
                self.hoist(expr);
                self.cross(expr, Crossing::Pass, Flow::Named)
            }
        }
    }

    /// Makes a receiver a twin without moving it.
    pub(super) fn want_receiver(&mut self, receiver: &'ast Expr) -> Flow {
        let flow: Flow = self.flow(receiver);
        if flow.is_twin() || !is_place(receiver) {
            return self.want(receiver, Want::Twin(None));
        }
        let root: &Expr = place_root(receiver);
        let Some(index) = self.variable(root) else {
            return match root {
                Expr::Path(_) => self.view_receiver(receiver, Flow::Named),
                _ => self.want_receiver(root).opaque(),
            };
        };
        let is_writable: bool = self.variables[index].source.is_writable;
        if is_writable || !matches!(bare(receiver), Expr::Index(_)) || has_named_field(receiver) {
            self.promote(index, is_writable);
        }
        if !is_writable && self.variable(receiver).is_none() && !self.value(root).resists {
            return self.view_receiver(receiver, flow.lifted());
        }
        flow.lifted()
    }

    fn view_receiver(&mut self, receiver: &Expr, flow: Flow) -> Flow {
        self.node(receiver).reuse = self.reuse_of(receiver);
        self.cross(receiver, Crossing::View, flow)
    }

    /// Makes two values comparable without moving either.
    pub(super) fn compare(&mut self, sides: [&'ast Expr; 2]) {
        sides.into_iter().for_each(|side| self.note_decision(side));
        let values: [Value; 2] = sides.map(|side| self.value(side));
        if values.iter().any(|value| value.flow.is_discrete()) || values.iter().all(|value| value.flow.is_plain()) {
            return;
        }
        let is_ready = |index: usize| values[index].flow.is_twin() || is_float_literal(sides[index]);
        let are_ready: bool = is_ready(0) && is_ready(1);
        for (side, value) in sides.into_iter().zip(&values) {
            if are_ready || (value.is_open && !is_place(side)) || is_float_literal(side) {
                self.want(side, Want::Twin(None));
            } else {
                self.promote_unconvertible(side, value);
                self.node(side).crossing = Some(Crossing::View);
            }
        }
    }
}

/// Whether Rust would promote a reference to the expression to a static.
fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Array(array) => array.elems.iter().all(is_literal),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_literal),
        Expr::Repeat(repeat) => is_literal(&repeat.expr),
        Expr::Unary(unary) => is_literal(&unary.expr),
        Expr::Binary(binary) => is_literal(&binary.left) && is_literal(&binary.right),
        Expr::Reference(reference) => is_literal(&reference.expr),
        Expr::Struct(literal) => literal.fields.iter().all(|field| is_literal(&field.expr)),
        Expr::Path(named) => crate::opaque::syntax::is_capitalized(last_name(&named.path)),
        other => matches!(other, Expr::Lit(_)),
    }
}

/// The flow of one of several values of one type. A tuple keeps its parts if all agree on them.
fn common_flow(mut flows: Vec<Flow>) -> Flow {
    flows.retain(|flow| *flow != Flow::Discrete);
    flows.dedup();
    if flows.len() == 1 { flows.remove(0) } else { Flow::Tuple(flows).whole() }
}
