//! Calls of methods that may be the user's own, marked or not.

use super::closures::closure_literal;
use super::handovers::Called;
use super::wants::Want;
use super::{Analysis, Crossing, Guard, Source, Value};
use crate::opaque::Flow;
use crate::opaque::plain::Callee;
use crate::opaque::syntax::{bare, is_place, is_unique_reference};
use crate::opaque::vocabulary::{Method, is_in};
use syn::{Expr, ExprMethodCall};

impl<'ast> Analysis<'ast> {
    /// Visits the arguments of a method of no known kind.
    pub(super) fn visit_unknown(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        for argument in &call.args {
            match closure_literal(argument) {
                Some((holder, closure)) => {
                    let value: Value = self.visit_closure_value(holder, closure, Flow::Mixed);
                    self.node(argument).value = value;
                }
                None => drop(self.visit(argument)),
            }
        }
        self.call_unknown(expr, call, receiver)
    }

    /// The kind that the method's name suggests, unless it is more likely one of the user's that shares the name.
    pub(super) fn kind_of(&self, call: &ExprMethodCall, receiver: &Value) -> Method {
        let kind: Method = Method::of(&call.method.to_string(), call.args.len());
        let may_be_own: bool = !receiver.is_iterator
            && matches!(receiver.flow, Flow::Plain | Flow::Named | Flow::Mixed)
            && self.names.own_method_is_generic(call).is_some()
            && call.args.iter().all(|argument| closure_literal(argument).is_none());
        let takes_code: bool =
            matches!(kind, Method::Query | Method::Zip | Method::Mapping | Method::Folding | Method::Enumerate);
        let may_be_unmarked: bool = (kind == Method::Combining || call.method == "contains")
            && !call.args.is_empty()
            && is_place(&call.receiver)
            && matches!(receiver.flow, Flow::Plain | Flow::Named | Flow::Mixed)
            && Callee::file_of(call.method.span())
                .is_some_and(|file| !Callee::of_method(&file, call).unmarked().is_unseen());
        if may_be_unmarked || (may_be_own && takes_code && call.method != "len" && call.method != "is_empty") {
            Method::Unknown
        } else {
            kind
        }
    }

    /// A method that may be the user's own, marked or not. Its arguments have been visited.
    pub(super) fn call_unknown(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let are_plain: bool = call.args.iter().all(|argument| self.flow(argument).is_plain());
        if are_plain && receiver.flow.is_plain() {
            let resists: bool = call.args.iter().any(|argument| self.value(argument).resists);
            return Value { flow: Flow::Plain, resists: receiver.resists || resists, ..Value::default() };
        }
        self.note_handover(expr, Called::Method(call), call.args.iter());
        self.node(expr).is_pointer_cast =
            call.args.is_empty() && call.method == "cast" && Callee::of_own_method(call).is_unseen();
        if is_in(&["align_to", "align_to_mut"], &call.method) && matches!(receiver.flow, Flow::Twin | Flow::Table) {
            self.refuse_bits(call);
        }
        let source: Source = self.source_of(&call.receiver);
        let is_foreign: bool =
            self.variable(&call.receiver).is_some_and(|index| self.variables[index].source.is_foreign);
        if !are_plain || receiver.flow.whole() == Flow::Table {
            self.want_receiver(&call.receiver);
        }
        self.node(expr).is_twin = !is_foreign;
        let callee: Callee = Callee::of_own_method(call);
        let may_be_marked: bool = callee.may_be_marked();
        if may_be_marked {
            self.note_loan(&call.receiver, source.roots.iter().all(|&root| self.variables[root].source.is_lent()));
            call.args.iter().for_each(|argument| self.note_loan(argument, false));
        }
        let stays_plain = |argument: &&Expr| {
            is_foreign
                && (is_unique_reference(argument) || closure_literal(argument).is_some())
                && self.flow(argument).is_plain()
        };
        let arguments: Vec<&Expr> = call.args.iter().filter(|argument| !stays_plain(argument)).collect();
        // A generic parameter would leave open which floats it takes.
        if !is_foreign && self.names.own_method_is_generic(call) == Some(true) {
            arguments.iter().for_each(|argument| drop(self.want(argument, Want::Twin(None))));
            return Flow::Mixed.into();
        }
        // A range is left alone unless it is known to go to marked code, since one of floats suits a generator.
        let ends = |argument: &'ast Expr| match bare(argument) {
            Expr::Range(range) if may_be_marked => range.start.iter().chain(&range.end).map(|end| &**end).collect(),
            _ => vec![argument],
        };
        let arguments: Vec<&Expr> = arguments.into_iter().flat_map(ends).collect();
        let cause: String = format!(
            "the method `{}` is not differentiable: derive `Differentiable` for its type and add \
             `#[adjoin::differentiable]` to its `impl`",
            call.method
        );
        // Only a float can be left to whichever form the method wants. A value of a derived type has to be told.
        let is_told = |argument: &&Expr| {
            callee.is_surely_plain()
                && closure_literal(argument).is_none()
                && !matches!(self.flow(argument), Flow::Twin | Flow::Table)
        };
        let (told, passed): (Vec<&Expr>, Vec<&Expr>) = arguments.into_iter().partition(is_told);
        let lowered: Vec<&Expr> = told.into_iter().filter(|argument| !self.flow(argument).is_plain()).collect();
        lowered.iter().for_each(|argument| self.node(argument).crossing = Some(Crossing::Lower));
        self.pass_arguments(expr, passed, &cause, source.is_writable);
        if !lowered.is_empty() {
            self.node(expr).guard = Some(Guard::around_argument(&cause, source.is_writable));
        }
        Flow::Mixed.into()
    }
}
