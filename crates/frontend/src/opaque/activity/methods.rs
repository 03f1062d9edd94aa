//! Method calls, by the [kind](Method) that their name suggests. rustc finds the method itself.

use super::closures::closure_literal;
use super::plan::address;
use super::wants::Want;
use super::{Analysis, Crossing, Source, Value};
use crate::opaque::Flow;
use crate::opaque::syntax::{bare, is_place, last_name, mentions, mentions_any, place_root, type_arguments};
use crate::opaque::types::flow_of;
use crate::opaque::vocabulary::{Method, is_in, keeps_iterator, makes_iterator};
use syn::{Expr, ExprMethodCall, GenericArgument};

impl<'ast> Analysis<'ast> {
    pub(super) fn visit_method_call(&mut self, expr: &'ast Expr, call: &'ast ExprMethodCall) -> Value {
        let name: String = call.method.to_string();
        let receiver: Value =
            if name == "contains" { self.visit(&call.receiver) } else { self.visit_iterated(&call.receiver) };
        if let Some(value) = self.visit_parallel(expr, call, &receiver) {
            return value;
        }
        let mut value: Value = match self.kind_of(call, &receiver) {
            _ if self.plan.has_arrays
                && let Some(value) = self.visit_array_method(expr, call, &receiver) =>
            {
                value
            }
            Method::Unary => self.visit_unary_method(call, &receiver),
            Method::Combining => self.visit_combining(expr, call, &receiver),
            Method::Comparing => self.visit_comparing(call, &receiver),
            kind @ (Method::Query | Method::Keeping | Method::Splitting) => {
                self.visit_keeping(expr, call, &receiver, kind)
            }
            Method::Enumerate => receiver.with(Flow::Tuple(vec![Flow::Discrete, receiver.flow.item()])),
            Method::Zip => {
                let other: Value = self.visit_iterated(&call.args[0]);
                let flow: Flow = Flow::Tuple(vec![receiver.flow.item(), other.flow.item()]);
                Value { flow, resists: receiver.resists || other.resists, ..Value::default() }
            }
            Method::Mapping => self.visit_mapping(call, &receiver),
            Method::Folding => self.visit_folding(expr, call, &receiver),
            kind @ (Method::Unifying | Method::Storing) => self.visit_unifying(expr, call, &receiver, kind),
            Method::Converting => self.visit_converting(expr, call, &receiver),
            Method::Unknown => self.visit_unknown(expr, call, &receiver),
        };
        value.is_iterator = makes_iterator(&name) || (receiver.is_iterator && keeps_iterator(&name));
        value
    }

    fn visit_unary_method(&mut self, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        call.args.iter().for_each(|exponent| drop(self.visit(exponent)));
        // An element of a table has these methods, and they give an active scalar.
        if receiver.flow == Flow::Table { Flow::Twin } else { receiver.flow.whole() }.into()
    }

    fn visit_combining(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let flows: Vec<Flow> = call.args.iter().map(|argument| self.visit(argument).flow).collect();
        let merged: Flow = flows.iter().fold(receiver.flow.whole(), |merged, flow| merged.join(flow));
        if merged.is_plain() || receiver.flow.is_discrete() || flows.iter().any(Flow::is_discrete) {
            return if receiver.flow.is_discrete() { Flow::Discrete } else { merged.part() }.into();
        }
        if receiver.is_iterator {
            return self.call_unknown(expr, call, receiver);
        }
        let subject: Flow = if is_place(&call.receiver) && !receiver.flow.is_twin() {
            self.node(&call.receiver).crossing = Some(Crossing::View);
            receiver.flow.lifted()
        } else {
            self.want(&call.receiver, Want::Operand)
        };
        self.want_all(&call.args, Want::Operand).join(&subject).into()
    }

    fn visit_comparing(&mut self, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let other: Flow = self.visit(&call.args[0]).flow;
        let are_alike: bool =
            (receiver.flow.is_plain() && other.is_plain()) || (receiver.flow.is_twin() && other.is_twin());
        if !are_alike {
            self.node(&call.receiver).crossing = Some(Crossing::View);
            self.node(&call.args[0]).crossing = Some(Crossing::ViewedReference);
        }
        Value::default()
    }

    /// Visits an argument. If it is a closure, its parameters get `given`, and the value is that of a call.
    pub(super) fn visit_argument(
        &mut self,
        call: &'ast ExprMethodCall,
        argument: &'ast Expr,
        given: &[Value],
    ) -> Value {
        match closure_literal(argument) {
            Some((holder, closure)) => {
                let source: Source = Source { is_reference: false, ..self.source_of(&call.receiver) };
                self.visit_callback(holder, closure, given, &source)
            }
            None => self.visit(argument),
        }
    }

    /// Makes an argument a twin, or what it returns if it is a closure.
    pub(super) fn want_argument(&mut self, argument: &'ast Expr) -> Flow {
        match closure_literal(argument) {
            Some((holder, closure)) => self.want_results(holder, closure),
            None => self.want(argument, Want::Twin(None)),
        }
    }

    /// A function that is no closure literal takes twins or plain values only. Gives the flow of its result.
    fn call_with_function(&mut self, call: &'ast ExprMethodCall, receiver: &Value, function: &'ast Expr) -> Flow {
        let callee: Value = self.value(function);
        if callee.flow.is_plain() && (receiver.flow.is_plain() || (receiver.flow.is_discrete() && !callee.resists)) {
            return Flow::Plain;
        }
        self.want_consumed(&call.receiver);
        self.want(function, Want::Twin(None));
        Flow::Named
    }

    /// Makes a receiver a twin, by converting its value if that is an iterator.
    pub(super) fn want_consumed(&mut self, receiver: &'ast Expr) -> Flow {
        if self.value(receiver).is_iterator && !self.source_of(receiver).is_writable {
            self.want(receiver, Want::Twin(None))
        } else {
            self.want_receiver(receiver)
        }
    }

    fn visit_keeping(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value, kind: Method) -> Value {
        let item: [Value; 1] = [receiver.with(receiver.flow.item())];
        let mut flow: Flow = if kind == Method::Splitting { receiver.flow.part() } else { receiver.flow.item() };
        call.args.iter().for_each(|argument| drop(self.visit_argument(call, argument, &item)));
        let is_value = |argument: &&Expr| closure_literal(argument).is_none() && !self.flow(argument).is_discrete();
        let values: Vec<&Expr> = call.args.iter().filter(is_value).collect();
        if let Some(function) = values.iter().find(|argument| self.value(argument).resists) {
            flow = self.call_with_function(call, receiver, function).part();
        } else if !values.is_empty() {
            // An index is plain or mixed. A float shows that this is a method of the user's.
            let has_float: bool = values
                .iter()
                .any(|argument| matches!(self.flow(argument).whole(), Flow::Twin | Flow::Table | Flow::Named));
            if matches!(receiver.flow, Flow::Named | Flow::Mixed) || (has_float && receiver.flow == Flow::Plain) {
                flow = self.call_unknown(expr, call, receiver).flow;
            }
        }
        // `len` is also a common name for the length of a vector in space.
        let may_be_float: bool =
            call.method == "len" && matches!(receiver.flow, Flow::Plain | Flow::Named | Flow::Mixed);
        if kind == Method::Query {
            if may_be_float { flow.opaque() } else { Flow::Discrete }.into()
        } else {
            receiver.with(flow)
        }
    }

    fn visit_mapping(&mut self, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let function: &Expr = &call.args[0];
        let item: Flow = if self.promoted.contains(&address(call)) { Flow::Mixed } else { receiver.flow.item() };
        let result: Value = self.visit_argument(call, function, &[receiver.with(item)]);
        let is_plain: bool =
            receiver.flow.is_plain() && result.flow.is_plain() && !self.promoted.contains(&address(call));
        let flow: Flow = if closure_literal(function).is_none() {
            return self.call_with_function(call, receiver, function).into();
        } else if receiver.is_iterator || receiver.flow.is_discrete() || is_plain {
            if call.method == "flat_map" { result.flow.item() } else { result.flow.clone() }
        } else if call.method != "map" {
            if receiver.flow.is_plain() { result.flow.item() } else { result.flow.join(&receiver.flow).opaque() }
        } else {
            // A `map` of the user's own takes and gives twins. The closure of any other gets mixed items.
            if matches!(receiver.flow, Flow::Plain | Flow::Mixed) && !matches!(bare(&call.receiver), Expr::Array(_)) {
                self.want_receiver(&call.receiver);
                self.promoted.insert(address(call));
            }
            let flow: Flow = self.want_argument(function);
            if matches!(receiver.flow.whole(), Flow::Twin | Flow::Table) { flow } else { Flow::Named }
        };
        Value { flow, is_open: result.is_open && call.method != "try_for_each", ..result }
    }

    fn visit_folding(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let (start, step): (&Expr, &Expr) = (&call.args[0], &call.args[1]);
        let mut state: Value = self.visit(start);
        let is_twin: bool = !state.flow.is_plain() || self.promoted.contains(&address(expr));
        if is_twin {
            state.flow = self.want(start, Want::Twin(None));
        }
        let first_variable: usize = self.variables.len();
        let result: Value =
            self.visit_argument(call, step, &[state.with(state.flow.clone()), receiver.with(receiver.flow.item())]);
        if closure_literal(step).is_none() {
            let is_plain: bool = !is_twin && receiver.flow.is_plain() && result.flow.is_plain();
            if !is_plain {
                self.want(start, Want::Twin(None));
                self.want(step, Want::Twin(None));
            }
            return self.call_with_function(call, receiver, step).into();
        }
        // `scan` writes to its state through the first parameter.
        let is_written: bool = self.variables.get(first_variable).is_some_and(|state| !state.value.flow.is_plain());
        if !is_twin && (!result.flow.is_plain() || (call.method == "scan" && (is_written || !receiver.flow.is_plain())))
        {
            self.promoted.insert(address(expr));
        }
        let flow: Flow = if is_twin { self.want_argument(step) } else { result.flow };
        let is_state: bool = call.method == "fold" || call.method == "rfold";
        Value { flow: if is_state && is_twin { state.flow } else { flow }, resists: result.resists, ..Value::default() }
    }

    pub(super) fn visit_unifying(
        &mut self,
        expr: &Expr,
        call: &'ast ExprMethodCall,
        receiver: &Value,
        kind: Method,
    ) -> Value {
        let is_twin: bool = self.promoted.contains(&address(expr));
        let item: [Value; 1] = [if is_twin { receiver.flow.lifted().item() } else { receiver.flow.item() }.into()];
        let item: [Value; 1] = if call.method == "map_err" || call.method == "unwrap_or_else" {
            [item[0].flow.opaque().into()]
        } else {
            item
        };
        let arguments: Vec<Value> =
            call.args.iter().map(|argument| self.visit_argument(call, argument, &item)).collect();
        let resists: bool = arguments.iter().any(|argument| argument.resists);
        let is_query: bool = ["contains", "starts_with", "ends_with"].iter().any(|name| call.method == name);
        if receiver.flow.is_plain() && arguments.iter().all(|argument| argument.flow.is_plain()) {
            if let (Method::Storing, Some(stored)) = (kind, arguments.last()) {
                self.note_store(&call.receiver, stored);
            }
            let is_open: bool = receiver.is_open && kind == Method::Unifying && call.method != "unwrap_or";
            let flow: Flow = if is_query { Flow::Discrete } else { Flow::Plain };
            return Value { flow, is_open, resists: resists || receiver.resists, ..Value::default() };
        }
        let mut flow: Flow = receiver.flow.lifted();
        if kind == Method::Storing {
            // The receiver may be a field of a type without a twin, or lie outside the marked code.
            let is_local: bool = self.promote_target(&call.receiver);
            let is_foreign: bool =
                self.roots(&call.receiver).iter().any(|&root| self.variables[root].source.is_foreign);
            if (!is_local && receiver.flow.is_plain()) || (is_foreign && receiver.flow == Flow::Mixed) {
                let cause: String =
                    format!("`{}` stores a differentiated value outside marked code: return it instead", call.method);
                self.pass_arguments(expr, call.args.iter().collect(), &cause, true);
                return receiver.flow.opaque().into();
            }
        } else {
            let is_consumed: bool =
                !is_query && call.method != "join" && self.variable(place_root(&call.receiver)).is_none();
            flow = if is_consumed {
                self.want(&call.receiver, Want::Twin(None))
            } else {
                self.want_consumed(&call.receiver)
            };
            if call.args.iter().any(|argument| closure_literal(argument).is_some()) {
                self.promoted.insert(address(expr));
            }
        }
        for argument in &call.args {
            flow = flow.join(&self.want_argument(argument));
        }
        // A method of the user's may have one of these names and give a field.
        let flow: Flow = if is_query {
            Flow::Discrete
        } else if flow.is_discrete() {
            Flow::Named
        } else {
            flow
        };
        Value { flow, resists, ..Value::default() }
    }

    fn visit_converting(&mut self, expr: &'ast Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let item: Flow = if receiver.flow.is_plain() { receiver.flow.clone() } else { Flow::Mixed };
        call.args.iter().for_each(|test| drop(self.visit_argument(call, test, &[item.clone().into()])));
        let is_type_parameter = |name: &syn::Ident| self.names.is_type_parameter(name);
        let is_plain: bool = receiver.flow.is_plain() && !mentions(&call.turbofish, is_type_parameter);
        let declared: Option<Flow> = match call.turbofish.as_ref().and_then(|turbofish| turbofish.args.first()) {
            Some(GenericArgument::Type(ty)) => Some(flow_of(ty)),
            _ => None,
        };
        let flow: Flow = match &declared {
            Some(flow) if flow.is_discrete() && call.method != "parse" => Flow::Discrete,
            _ if is_plain => Flow::Plain,
            _ => self.convert_twin(expr, call),
        };
        let is_open: bool = declared.is_none()
            || leaves_collection_open(call)
            || (receiver.is_open && mentions_any(&call.turbofish, &["_"]));
        Value { flow, is_open, resists: receiver.resists, ..Value::default() }
    }

    fn convert_twin(&mut self, expr: &Expr, call: &'ast ExprMethodCall) -> Flow {
        self.node(expr).is_twin = true;
        let receiver: Value = self.value(&call.receiver);
        let items: Flow = if call.method != "sum" && call.method != "product" {
            self.want(&call.receiver, Want::Twin(None))
        } else if is_place(&call.receiver) && !receiver.is_iterator {
            // This is a method of the user's, or of an array.
            if receiver.flow.is_plain() { self.want_receiver(&call.receiver) } else { Flow::Named }
        } else if receiver.flow == Flow::Table
            || matches!(bare(&call.receiver), Expr::MethodCall(inner) if inner.method == "iter")
        {
            // The active scalar sums any floats as they are.
            receiver.flow.lifted()
        } else {
            self.want(&call.receiver, Want::Twin(None))
        };
        match call.turbofish.as_ref().and_then(|turbofish| turbofish.args.first()) {
            Some(GenericArgument::Type(ty)) if flow_of(ty) != Flow::Named && call.method != "parse" => flow_of(ty),
            _ if items == Flow::Twin && (call.method == "sum" || call.method == "product") => Flow::Twin,
            _ => Flow::Named,
        }
    }

    /// Makes a chain of calls give a twin, if converting its result would not do or would cost more.
    pub(super) fn build_method_call(
        &mut self,
        expr: &'ast Expr,
        call: &'ast ExprMethodCall,
        value: &Value,
    ) -> Option<Flow> {
        let is_forced: bool = value.is_open || value.resists;
        let receiver: Value = self.value(&call.receiver);
        let name: String = call.method.to_string();
        match self.kind_of(call, &receiver) {
            // An integer whose type is still open does not survive a conversion, so each side is lifted alone.
            Method::Enumerate if receiver.is_iterator => {
                Some(Flow::Tuple(vec![Flow::Discrete, self.want_consumed(&call.receiver).item()]))
            }
            Method::Zip
                if receiver.is_iterator && (receiver.flow.is_discrete() || self.flow(&call.args[0]).is_discrete()) =>
            {
                let sides: [Flow; 2] = [self.want_consumed(&call.receiver), self.want(&call.args[0], Want::Twin(None))];
                Some(Flow::Tuple(sides.iter().map(Flow::item).collect()))
            }
            Method::Converting if is_forced => Some(self.convert_twin(expr, call)),
            Method::Mapping if name == "map" && (receiver.is_iterator || is_forced) => {
                let (holder, closure) = closure_literal(&call.args[0])?;
                Some(self.want_results(holder, closure))
            }
            Method::Keeping if is_forced && call.args.iter().all(|argument| closure_literal(argument).is_none()) => {
                Some(self.want_receiver(&call.receiver).lifted())
            }
            Method::Unifying if is_forced && call.args.iter().all(|argument| closure_literal(argument).is_none()) => {
                self.want_consumed(&call.receiver);
                call.args.iter().for_each(|argument| drop(self.want_argument(argument)));
                Some(Flow::Named)
            }
            // A builder goes on as it began.
            Method::Unknown if value.resists && value.flow.is_plain() && !is_place(&call.receiver) => {
                self.want(&call.receiver, Want::Twin(None));
                call.args.iter().for_each(|argument| drop(self.want(argument, Want::Either)));
                None
            }
            _ => None,
        }
    }
}

/// Whether a turbofish such as `::<Result<_, _>>` leaves open what is collected into.
fn leaves_collection_open(call: &ExprMethodCall) -> bool {
    fn is_open(ty: &syn::Type) -> bool {
        match ty {
            syn::Type::Path(named) if is_in(&["Result", "Option"], last_name(&named.path)) => {
                type_arguments(&named.path).take(1).any(is_open)
            }
            other => matches!(other, syn::Type::Infer(_)),
        }
    }
    call.turbofish
        .iter()
        .flat_map(|turbofish| &turbofish.args)
        .any(|argument| matches!(argument, GenericArgument::Type(ty) if is_open(ty)))
}
