//! Calls of functions, constructors and macros. A call whose arguments are all plain stays as it is.

use super::closures::closure_literal;
use super::handovers::Called;
use super::wants::Want;
use super::{Analysis, Crossing, Guard, Value};
use crate::opaque::arrays::takes_shape;
use crate::opaque::desugar::opened_macro;
use crate::opaque::syntax::{
    bare, bare_type, is_capitalized, is_unique_reference, last_name, mentions, mentions_any, type_segment,
};
use crate::opaque::types::{Passing, flow_of, is_iterator, is_numeric, parameters, resists_conversion, table_leaves};
use crate::opaque::vocabulary::{self as words, is_in};
use crate::opaque::{Flow, Mark, MarkedFunction, Meaning, Operator};
use proc_macro2::Ident;
use syn::{Expr, ExprCall, ExprPath, ExprStruct, Path};

impl<'ast> Analysis<'ast> {
    /// The path that a call names and its meaning, unless it calls a variable or some other value.
    fn callee(&mut self, call: &'ast ExprCall) -> Option<(&'ast ExprPath, Meaning<'ast>)> {
        let Expr::Path(named) = bare(&call.func) else { return None };
        let variable: Option<usize> =
            named.path.get_ident().filter(|_| named.qself.is_none()).and_then(|name| self.look_up(name));
        if variable
            .is_some_and(|index| !self.variables[index].is_capture || !self.variables[index].value.flow.is_plain())
        {
            return None;
        }
        let meaning: Meaning = match (&named.qself, self.names.meaning(&named.path, true)) {
            (Some(_), Meaning::OfTrait) => Meaning::OfTrait,
            (Some(_), _) => Meaning::Generic,
            (None, Meaning::OfParameter) if named.path.is_ident("Self") && self.names.self_is_unmarked() => {
                Meaning::Unmarked
            }
            (None, meaning) => meaning,
        };
        Some((named, meaning))
    }

    pub(super) fn visit_call(&mut self, expr: &'ast Expr, call: &'ast ExprCall) -> Value {
        if let Some(called) = opened_macro(call) {
            return self.visit_macro(expr, called, call.args.iter().collect());
        }
        let Some((named, meaning)) = self.callee(call) else { return self.visit_indirect_call(expr, call) };
        let name: &Ident = last_name(&named.path);
        if matches!(meaning, Meaning::Unmarked | Meaning::Constant) {
            let may_be_capture: bool = self.outer_variables.is_some()
                && named.path.get_ident().is_some()
                && !matches!(self.names.mark(&named.path), Some(Mark::PlainFunction { .. }));
            let advice: &str = if may_be_capture { "; if it is a closure, write it inside the operator" } else { "" };
            let refusal: String = unmarked_refusal(&named.path) + advice;
            self.visit_unmarked(expr, call.args.iter().collect(), refusal);
            let is_varied = |argument: &Expr| self.value(argument).is_varied && !self.flow(argument).is_plain();
            let gives_float: bool =
                matches!(self.names.mark(&named.path), Some(Mark::PlainFunction { gives_float: true }));
            if gives_float && call.args.iter().any(is_varied) {
                self.doomed_calls.push((expr, name));
            }
            self.note_handover(expr, Called::Function(&named.path), call.args.iter());
            // In code that is generic over its numbers, such a function most likely makes one of them.
            return Value { flow: Flow::Plain, is_open: self.names.is_generic_over_numbers(), ..Value::default() };
        }
        let is_of_array: bool = self.plan.has_arrays && matches!(meaning, Meaning::Generic);
        if is_of_array && let Some(value) = self.visit_array_call(expr, call, &named.path) {
            return value;
        }
        let is_zip: bool = matches!(meaning, Meaning::Generic) && name == "zip";
        let arguments: Vec<Value> = call
            .args
            .iter()
            .enumerate()
            .map(|(index, argument)| match index {
                _ if is_zip => self.visit_iterated(argument),
                0 if is_of_array && takes_shape(&named.path) => self.visit_shape(argument),
                _ => self.visit(argument),
            })
            .collect();
        let is_plain: bool = arguments.iter().all(|argument| argument.flow.is_plain());
        let mut value: Value =
            Value { flow: Flow::Plain, resists: arguments.iter().any(|argument| argument.resists), ..Value::default() };
        match meaning {
            Meaning::StopGradient => {
                call.args.iter().for_each(|argument| self.note_decision(argument));
                self.node(expr).is_twin = !is_plain;
                return value;
            }
            Meaning::Generic if is_zip => {
                let flow: Flow = Flow::Tuple(arguments.iter().map(|argument| argument.flow.item()).collect());
                return Value { flow, is_iterator: true, ..value };
            }
            Meaning::Generic => {
                let has_types: bool =
                    named.qself.is_some() || named.path.segments.iter().any(|segment| !segment.arguments.is_none());
                let is_empty: bool = is_in(
                    &[
                        "new",
                        "default",
                        "with_capacity",
                        "empty",
                        "zero",
                        "one",
                        "zeros",
                        "ones",
                        "Err",
                        "Ok",
                        "from_iter",
                    ],
                    name,
                );
                let is_wrapper: bool = name == "new" && !arguments.is_empty();
                value.is_open =
                    !has_types && ((is_empty && !is_wrapper) || arguments.iter().any(|argument| argument.is_open));
                value.is_iterator = is_in(words::ITERATOR_FUNCTIONS, name);
                value.resists |= mentions_any(&named.path, words::CELLS)
                    || (is_wrapper && mentions_any(&named.path, &["Box", "Rc", "Arc"]));
            }
            Meaning::Marked(function) => {
                let Some(result) = function.result() else {
                    return if is_plain && !self.is_of_parameter(named) {
                        Value::default()
                    } else {
                        self.call_twin(expr, call, meaning).into()
                    };
                };
                let is_given = |name: &Ident| mentions(&function.signature.inputs, |other| other == name);
                value.is_open = function.signature.generics.type_params().any(|parameter| !is_given(&parameter.ident));
                value.is_iterator = is_iterator(result);
                // A tuple that holds a named type converts only if that type has a twin.
                let is_mixed_tuple: bool = !is_numeric(result) && table_leaves(result).len() > 1;
                value.resists = resists_conversion(result)
                    || function.gives_opaque
                    || is_mixed_tuple
                    || (value.resists && function.mentions_parameter(result));
            }
            Meaning::OfDerived { derived, .. } => value.resists |= !derived.converts,
            _ => {}
        }
        if !is_plain || self.is_of_parameter(named) {
            value.flow = self.call_twin(expr, call, meaning);
        }
        value
    }

    /// Makes a plain call give a twin, if converting its result would not do.
    pub(super) fn build_call(&mut self, expr: &'ast Expr, call: &'ast ExprCall, value: &Value) -> Option<Flow> {
        let (named, meaning) = self.callee(call)?;
        let is_built: bool = match meaning {
            _ if !value.flow.is_plain() => false,
            Meaning::Unmarked | Meaning::Constant => return value.is_open.then_some(Flow::Named),
            Meaning::StopGradient | Meaning::Libm | Meaning::OfFloat => false,
            Meaning::OfDerived { is_constructor, .. } => is_constructor || value.resists,
            Meaning::Generic => last_name(&named.path) != "zip",
            _ => value.is_open || value.resists,
        };
        is_built.then(|| self.call_twin(expr, call, meaning))
    }

    /// Calls the twin of the callee, and gives the flow of its result.
    fn call_twin(&mut self, expr: &'ast Expr, call: &'ast ExprCall, meaning: Meaning<'ast>) -> Flow {
        self.node(bare(&call.func)).is_twin = true;
        let name: Option<&Ident> =
            if let Expr::Path(named) = bare(&call.func) { Some(last_name(&named.path)) } else { None };
        let is_named = |table: &[&str]| name.is_some_and(|name| is_in(table, name));
        match meaning {
            Meaning::Marked(function) => {
                let is_lone: bool = matches!(bare(&call.func), Expr::Path(named) if named.path.get_ident().is_some());
                let is_checked: bool = is_lone
                    && self.outer_variables.is_some()
                    && function.signature.generics.params.is_empty()
                    && !mentions_any(&function.signature, &["impl"]);
                self.plan.named_functions.extend(name.filter(|_| is_checked).cloned());
                self.call_marked(call, function)
            }
            Meaning::Libm | Meaning::OfFloat => {
                self.want_all(&call.args, Want::Operand);
                Flow::Twin
            }
            // These take a plain `f64` whatever the type, so a derivative cannot go through them.
            Meaning::OfParameter if is_named(&["from_f64", "from_f32"]) => {
                self.pass_arguments(
                    expr,
                    call.args.iter().collect(),
                    "`from_f64` drops derivatives: use `NumCast::from`",
                    false,
                );
                Flow::Named
            }
            Meaning::OfParameter if self.names.self_is_unmarked() && mentions_any(&call.func, &["Self"]) => {
                self.pass_arguments(
                    expr,
                    call.args.iter().collect(),
                    "this function's type does not derive `Differentiable`",
                    false,
                );
                Flow::Mixed
            }
            _ => {
                let flow: Flow = self.want_all(&call.args, Want::Twin(None));
                let is_sequence: bool = is_named(&["Some", "once", "repeat", "take", "replace"])
                    || (is_named(&["new", "with_capacity"]) && mentions_any(&call.func, words::SEQUENCES));
                match flow {
                    _ if !is_sequence || !matches!(meaning, Meaning::Generic) => Flow::Named,
                    flow if flow.is_discrete() => Flow::Named,
                    flow => flow,
                }
            }
        }
    }

    fn call_marked(&mut self, call: &'ast ExprCall, function: &'ast MarkedFunction) -> Flow {
        for ((argument, parameter), passing) in
            call.args.iter().zip(parameters(&function.signature)).zip(function.passings())
        {
            let is_open: bool = self.value(argument).is_open;
            if matches!(bare_type(&parameter.ty), syn::Type::Reference(shared) if shared.mutability.is_none()) {
                self.note_loan(argument, true);
            }
            match passing {
                Passing::Table if !is_open => {}
                Passing::Table => {
                    self.want(argument, Want::Twin(None));
                    self.node(argument).crossing.get_or_insert_with(|| Crossing::Ascribe(parameter.ty.clone()));
                }
                Passing::Twin | Passing::TableWithNames => drop(self.want(argument, Want::Twin(Some(&parameter.ty)))),
            }
        }
        function.result().map_or(Flow::Discrete, flow_of)
    }

    /// Visits the arguments or fields that go to unmarked code.
    fn visit_unmarked(&mut self, expr: &Expr, arguments: Vec<&'ast Expr>, refusal: String) {
        let mut is_guarded: bool = false;
        let mut may_write: bool = false;
        for argument in arguments {
            if let Some((holder, closure)) = closure_literal(argument) {
                is_guarded |= self.visit_foreign_callback(holder, closure);
            } else if self.visit(argument).flow.is_plain() {
                may_write |= match bare(argument) {
                    Expr::Reference(reference) => reference.mutability.is_some(),
                    other => self
                        .variable(other)
                        .map(|index| &self.variables[index].source)
                        .is_some_and(|source| source.is_reference && source.is_writable),
                };
            } else {
                if is_unique_reference(argument) && self.flow(argument) == Flow::Table {
                    self.promote_target(argument);
                }
                self.node(argument).crossing = Some(Crossing::Lower);
                is_guarded = true;
            }
        }
        self.node(expr).guard = is_guarded.then_some(Guard::new(refusal, may_write));
    }

    /// Hands arguments that have been visited to code that may be marked or not.
    pub(super) fn pass_arguments(&mut self, expr: &Expr, arguments: Vec<&'ast Expr>, cause: &str, may_write: bool) {
        let mut is_guarded: bool = false;
        for argument in arguments {
            let is_plain: bool = self.flow(argument).is_plain();
            self.want(argument, Want::Either);
            is_guarded |= !is_plain && self.has_pass(argument);
        }
        self.node(expr).guard = is_guarded.then(|| Guard::around_argument(cause, may_write));
    }

    /// A call of a closure, a function pointer or an operator.
    fn visit_indirect_call(&mut self, expr: &'ast Expr, call: &'ast ExprCall) -> Value {
        let callee: Value = self.visit(&call.func);
        let arguments: Vec<Value> = call.args.iter().map(|argument| self.visit(argument)).collect();
        if callee.flow.is_plain() && arguments.iter().all(|argument| argument.flow.is_plain()) {
            return Flow::Plain.into();
        }
        let is_operator: bool = matches!(bare(&call.func), Expr::Macro(called) if Operator::of(&called.mac).is_some());
        if callee.resists {
            self.want_receiver(&call.func);
        }
        if is_operator || callee.resists || callee.flow.is_twin() {
            self.want_all(&call.args, Want::Twin(None));
            return Flow::Named.into();
        }
        let cause: &str = "this closure or function pointer was made outside marked code: make it inside";
        self.pass_arguments(expr, call.args.iter().collect(), cause, false);
        self.node(expr).watches_callee = self.node(&call.func).is_variable_part;
        Flow::Mixed.into()
    }

    pub(super) fn visit_struct(&mut self, expr: &'ast Expr, literal: &'ast ExprStruct) -> Value {
        let parts: Vec<&Expr> = literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()).collect();
        let meaning: Meaning = self.names.meaning(&literal.path, true);
        let is_self: bool = matches!(meaning, Meaning::OfParameter);
        if matches!(meaning, Meaning::Unmarked) || (is_self && self.names.self_is_unmarked()) {
            self.visit_unmarked(expr, parts, unmarked_refusal(&literal.path));
            self.node(expr).guard.iter_mut().for_each(|guard| guard.may_write = true);
            return Flow::Plain.into();
        }
        let values: Vec<Value> = parts.into_iter().map(|part| self.visit(part)).collect();
        let resists: bool = matches!(meaning, Meaning::OfDerived { derived, .. } if !derived.converts)
            || values.iter().any(|value| value.resists);
        let is_plain: bool = !is_self && values.iter().all(|value| value.flow.is_plain());
        let flow: Option<Flow> = if is_plain { None } else { self.build_struct(expr, literal) };
        Value { flow: flow.unwrap_or(Flow::Plain), resists, ..Value::default() }
    }

    pub(super) fn build_struct(&mut self, expr: &Expr, literal: &'ast ExprStruct) -> Option<Flow> {
        match self.names.meaning(&literal.path, true) {
            Meaning::Unmarked => {}
            Meaning::OfParameter if self.names.self_is_unmarked() => {}
            _ => {
                self.node(expr).is_twin = true;
                literal.fields.iter().for_each(|field| self.keep_iterator_type(&field.expr));
                self.want_all(
                    literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref()),
                    Want::Twin(None),
                );
            }
        }
        Some(Flow::Named)
    }
}

/// The message for a call of an unmarked function or constructor.
pub fn unmarked_refusal(path: &Path) -> String {
    let name: &Ident = last_name(path);
    match type_segment(path).map(|index| &path.segments[index].ident) {
        Some(owner) if is_capitalized(name) => format!(
            "adjoin: `{owner}` is not differentiable: add `#[derive(adjoin::Differentiable)]` to it, \
             or wrap its field in `stop_gradient`"
        ),
        Some(owner) => format!(
            "adjoin: `{owner}::{name}` is not differentiable: derive `Differentiable` for `{owner}` and add \
             `#[adjoin::differentiable]` to its `impl`, or wrap the argument in `stop_gradient`"
        ),
        None => format!(
            "adjoin: `{name}` is not differentiable: add `#[adjoin::differentiable]` to it, \
             or wrap its argument in `stop_gradient`"
        ),
    }
}
