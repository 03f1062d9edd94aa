//! Closures. One that an adaptor calls gets the flow of the items; one that is a value is plain or a twin as a whole.

use super::plan::address;
use super::wants::Want;
use super::{Analysis, Annotation, Crossing, Source, Value};
use crate::opaque::Flow;
use crate::opaque::syntax::{bare, mentions};
use syn::{Expr, ExprClosure, ReturnType, Type};

pub(super) fn declared_result(output: &ReturnType) -> Option<&Type> {
    match output {
        ReturnType::Type(_, ty) => Some(ty),
        ReturnType::Default => None,
    }
}

/// The closure that an argument is, with the expression that holds it.
pub(super) fn closure_literal(argument: &Expr) -> Option<(&Expr, &ExprClosure)> {
    match bare(argument) {
        holder @ Expr::Closure(closure) => Some((holder, closure)),
        _ => None,
    }
}

impl<'ast> Analysis<'ast> {
    /// Visits the body with the parameters that `bind` binds, and gives the value of a call.
    pub(super) fn visit_body(
        &mut self,
        expr: &Expr,
        closure: &'ast ExprClosure,
        bind: impl FnOnce(&mut Self),
    ) -> Value {
        let exits = std::mem::take(&mut self.exits);
        self.returns.push(vec![&closure.body]);
        self.loop_depth += 1;
        self.move_depth += usize::from(closure.capture.is_some());
        self.scoped(|analysis| {
            bind(analysis);
            analysis.visit(&closure.body);
        });
        self.loop_depth -= 1;
        self.move_depth -= usize::from(closure.capture.is_some());
        self.exits = exits;
        let results: Vec<&Expr> = self.returns.pop().unwrap_or_default();
        let mut value: Value = self.unify(&results);
        self.results.insert(address(expr), results);
        if let Some(ty) = declared_result(&closure.output) {
            value.is_open = false;
            if !value.flow.is_plain() || mentions(ty, |name| self.names.is_type_parameter(name)) {
                value.flow = self.want_results(expr, closure);
            }
        }
        value
    }

    /// Makes a closure that has been visited give a twin.
    pub(super) fn want_results(&mut self, expr: &Expr, closure: &ExprClosure) -> Flow {
        let declared: Option<&Type> = declared_result(&closure.output);
        self.plan.annotations.extend(declared.map(|ty| (address(ty), Annotation::Twin)));
        let results: Vec<&Expr> = self.results.get(&address(expr)).cloned().unwrap_or_default();
        self.want_all(results, Want::Twin(declared))
    }

    /// Visits a closure whose parameters get these values, the last one repeated. Gives the value of a call.
    pub(super) fn visit_callback(
        &mut self,
        expr: &Expr,
        closure: &'ast ExprClosure,
        given: &[Value],
        source: &Source,
    ) -> Value {
        self.visit_body(expr, closure, |analysis| {
            for (index, parameter) in closure.inputs.iter().enumerate() {
                let value: &Value = &given[index.min(given.len() - 1)];
                analysis.bind(parameter, &Value { is_iterator: false, ..value.clone() }, source);
            }
        })
    }

    /// Visits a closure that is a value. As a twin, its parameters without a type have the flow `inferred`.
    pub(super) fn visit_closure_value(&mut self, expr: &Expr, closure: &'ast ExprClosure, inferred: Flow) -> Value {
        let is_type_parameter = |name: &syn::Ident| self.names.is_type_parameter(name);
        let is_twin: bool = self.promoted.contains(&address(expr)) || mentions(&closure.inputs, is_type_parameter);
        let first: usize = self.variables.len();
        let mut parameters: std::ops::Range<usize> = first..first;
        let result: Value = self.visit_body(expr, closure, |analysis| {
            for parameter in &closure.inputs {
                if is_twin {
                    analysis.bind_twin_parameter(parameter, inferred.clone());
                } else {
                    analysis.bind(parameter, &Flow::Plain.into(), &Source { is_writable: true, ..Source::default() });
                }
            }
            parameters.end = analysis.variables.len();
        });
        if is_twin {
            self.want_results(expr, closure);
        } else if !result.flow.is_plain()
            || self.variables[parameters].iter().any(|parameter| !parameter.value.flow.is_plain())
        {
            self.promoted.insert(address(expr));
        }
        let flow: Flow = if is_twin || !result.flow.is_plain() { Flow::Named } else { Flow::Plain };
        let value: Value = Value { flow, resists: true, ..Value::default() };
        self.node(expr).value = value.clone();
        value
    }

    /// Visits a closure that unmarked code calls. Gives whether what it returns may be differentiated.
    pub(super) fn visit_foreign_callback(&mut self, expr: &Expr, closure: &'ast ExprClosure) -> bool {
        let source: Source = Source { is_writable: true, ..Source::default() };
        let is_plain: bool = self.visit_callback(expr, closure, &[Flow::Plain.into()], &source).flow.is_plain();
        if !is_plain {
            declared_result(&closure.output).map(|ty| self.plan.annotations.remove(&address(ty)));
            for result in self.results.get(&address(expr)).cloned().unwrap_or_default() {
                self.node(result).crossing = Some(Crossing::Lower);
            }
        }
        !is_plain
    }
}
