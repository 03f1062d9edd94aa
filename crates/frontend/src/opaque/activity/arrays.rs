//! ndarray's operators, methods and `Zip`, in code that may use them. A constant array stays plain wherever it can.
//!
//! An array never has the flow `Twin` or `Table`, so its entries are plain or mixed.

use super::closures::closure_literal;
use super::plan::address;
use super::wants::{Want, has_named_field};
use super::{Analysis, Crossing, Source, Value};
use crate::opaque::Flow;
use crate::opaque::arrays::{REARRANGING, is_array_valued, makes_mutable_view, takes_shape, zipped};
use crate::opaque::syntax::{bare, is_float_literal, last_name, mentions, mentions_any};
use crate::opaque::vocabulary::Method;
use syn::{Expr, ExprCall, ExprClosure, ExprMethodCall, Path};

/// The flow of an array of results.
fn array_of(results: &Flow) -> Flow {
    if results.is_plain() { results.whole() } else { Flow::Named }
}

impl<'ast> Analysis<'ast> {
    /// Makes an operand of arithmetic ready, without converting it if it is an array.
    pub(super) fn want_term(&mut self, expr: &'ast Expr) -> Flow {
        let value: Value = self.value(expr);
        let is_float: bool = is_float_literal(expr) || matches!(bare(expr), Expr::Cast(_));
        if !self.plan.has_arrays || is_float || !matches!(value.flow, Flow::Plain | Flow::Named | Flow::Mixed) {
            return self.want(expr, Want::Operand);
        }
        if value.is_open || value.resists {
            self.want(expr, Want::Operand);
        }
        let node: &mut super::Node = self.node(expr);
        (node.crossing, node.value.flow) = (Some(Crossing::Term), Flow::Named);
        Flow::Named
    }

    /// Whether the value of an expression is, or is taken from, a mutable view.
    pub(super) fn is_mutable_view(&self, expr: &Expr) -> bool {
        self.plan.has_arrays
            && (makes_mutable_view(expr) || self.roots(expr).iter().any(|&root| self.variables[root].source.is_view))
    }

    /// Whether a place lies in a variable, with no field or type without a twin on the way. It is then as much a twin as
    /// the variable, and a store to it may be all that settles the type of an array's entries.
    pub(super) fn is_array_entry(&self, place: &Expr) -> bool {
        let is_own = |root: &usize| !self.variables[*root].source.is_foreign && !self.variables[*root].is_capture;
        self.plan.has_arrays && !has_named_field(place) && self.roots(place).iter().all(is_own)
    }

    /// Visits `Zip::from(..)` or `Array::from_shape_fn(..)`.
    pub(super) fn visit_array_call(&mut self, expr: &'ast Expr, call: &'ast ExprCall, path: &Path) -> Option<Value> {
        if zipped(expr).is_some() {
            return Some(self.visit(&call.args[0]).flow.opaque().into());
        }
        (takes_shape(path) && last_name(path) == "from_shape_fn" && call.args.len() == 2).then_some(())?;
        let (holder, closure): (&Expr, &ExprClosure) = closure_literal(&call.args[1])?;
        self.visit_shape(&call.args[0]);
        let mut entry: Flow = self.visit_callback(holder, closure, &[Value::default()], &Source::default()).flow;
        if !entry.is_plain()
            || self.promoted.contains(&address(holder))
            || mentions(path, |name| self.names.is_type_parameter(name))
        {
            self.node(bare(&call.func)).is_twin = true;
            self.want_results(holder, closure);
            entry = Flow::Named;
        }
        self.node(&call.args[1]).value = array_of(&entry).into();
        Some(array_of(&entry).into())
    }

    /// Visits a shape, which is made of integers whatever its flow.
    pub(super) fn visit_shape(&mut self, shape: &'ast Expr) -> Value {
        self.visit(shape);
        self.node(shape).value = Value::default();
        Value::default()
    }

    /// Visits the arguments of a method that ndarray has, and gives its value.
    pub(super) fn visit_array_method(
        &mut self,
        expr: &'ast Expr,
        call: &'ast ExprMethodCall,
        receiver: &Value,
    ) -> Option<Value> {
        let name: String = call.method.to_string();
        if zipped(expr).is_some() {
            return Some(self.visit(&call.args[0]).flow.opaque().join(&receiver.flow).into());
        }
        if let Some(producers) = zipped(&call.receiver) {
            return self.visit_zip(expr, call, &producers);
        }
        let may_be_array: bool = !matches!(receiver.flow, Flow::Twin | Flow::Table | Flow::Tuple(_));
        (may_be_array && !receiver.is_iterator).then_some(())?;
        let entries: (Value, Source) = self.entries_of(&call.receiver);
        let is_of_twin: bool = !receiver.flow.is_plain() && self.names.own_method_is_generic(call).is_none();
        match (name.as_str(), call.args.len()) {
            ("abs_diff_eq", 2) | ("relative_eq", 3) if is_of_twin => {
                Some(self.refuse_method(call, "compare what `stop_gradient` gives"))
            }
            ("cast" | "split_complex", 0)
                if is_of_twin && mentions_any(&call.receiver, &["raw_view", "raw_view_mut"]) =>
            {
                Some(self.refuse_method(call, "read the entries through a view"))
            }
            ("dot", 1) => Some(self.visit_dot(expr, call, receiver)),
            ("dim" | "raw_dim", 0) | ("len_of", 1) => {
                call.args.iter().for_each(|axis| drop(self.visit(axis)));
                Some(Value::default())
            }
            ("sum" | "product", 0)
                if call.turbofish.is_none() && is_array_valued(&call.receiver) && !receiver.is_open =>
            {
                Some(receiver.flow.opaque().into())
            }
            ("assign" | "push_row" | "push_column", 1) | ("scaled_add" | "push" | "append", 2) => {
                Some(self.visit_unifying(expr, call, receiver, Method::Storing))
            }
            ("mapv" | "mapv_into_any" | "map_mut" | "map_inplace", 1) | ("map_axis" | "map_axis_mut", 2) => {
                self.visit_producing(expr, call, vec![entries])
            }
            ("accumulate_axis_inplace", 2) => self.visit_producing(expr, call, vec![entries.clone(), entries]),
            ("zip_mut_with", 2) => {
                self.visit(&call.args[0]);
                self.visit_producing(expr, call, vec![entries, self.entries_of(&call.args[0])])
            }
            ("mapv_into" | "mapv_inplace", 1) => self.visit_replacing(expr, call, receiver),
            ("fold_axis", 3) => self.visit_accumulating(expr, call, vec![entries]).map(|state| array_of(&state).into()),
            ("solve", 1) if !receiver.flow.is_plain() => {
                self.want_receiver(&call.receiver);
                None
            }
            _ if REARRANGING.contains(&name.as_str()) => Some(self.visit_rearranging(expr, call, receiver)),
            _ => None,
        }
    }

    fn refuse_method(&mut self, call: &ExprMethodCall, cure: &str) -> Value {
        self.refuse(&call.method, &format!("adjoin: the method `{}` is not differentiable: {cure}", call.method));
        Value::default()
    }

    /// What a closure gets from an array or a producer that has been visited.
    fn entries_of(&self, array: &Expr) -> (Value, Source) {
        (self.flow(array).part().into(), Source { is_reference: false, ..self.source_of(array) })
    }

    fn visit_rearranging(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let flows: Vec<Flow> = call.args.iter().map(|argument| self.visit(argument).flow.whole()).collect();
        let are_indices: bool = flows.iter().all(|flow| flow.is_plain() || *flow == Flow::Mixed);
        if are_indices && receiver.flow.is_plain() {
            return receiver.with(Flow::Plain);
        }
        if !are_indices {
            return self.call_unknown(expr, call, receiver);
        }
        self.pass_in_place(expr, call);
        Flow::Mixed.into()
    }

    /// Hands over the arguments of a method that may be the user's, and leaves their variables as they are.
    fn pass_in_place(&mut self, expr: &Expr, call: &'ast ExprMethodCall) {
        let cause: String = format!("the method `{}` is not differentiable: mark its `impl`", call.method);
        // Outside loops, nothing is converted ahead of its use.
        let loop_depth: usize = std::mem::take(&mut self.loop_depth);
        self.pass_arguments(expr, call.args.iter().collect(), &cause, self.source_of(&call.receiver).is_writable);
        self.loop_depth = loop_depth;
        self.node(expr).is_twin = true;
    }

    fn visit_dot(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let factor: Value = self.visit(&call.args[0]);
        if factor.flow.is_plain() && receiver.flow.is_plain() {
            return self.call_unknown(expr, call, receiver);
        }
        if receiver.is_open || receiver.resists {
            self.want_receiver(&call.receiver);
        } else if !receiver.flow.is_twin() {
            self.node(&call.receiver).crossing = Some(Crossing::Receiver);
        }
        if factor.is_open || factor.resists {
            let flow: Flow = self.want(&call.args[0], Want::Twin(None));
            self.node(&call.args[0]).value = flow.into();
        }
        self.pass_in_place(expr, call);
        let crossing: &mut Option<Crossing> = &mut self.node(&call.args[0]).crossing;
        if *crossing == Some(Crossing::Pass) {
            *crossing = Some(Crossing::Factor);
        }
        Flow::Mixed.into()
    }

    fn visit_zip(
        &mut self,
        expr: &Expr,
        call: &'ast ExprMethodCall,
        producers: &[Option<&'ast Expr>],
    ) -> Option<Value> {
        let entries = |producer: &Option<&Expr>| producer.map(|array| self.entries_of(array)).unwrap_or_default();
        let given: Vec<(Value, Source)> = producers.iter().map(entries).collect();
        let value: Option<Value> = match (call.method.to_string().as_str(), call.args.len()) {
            ("for_each" | "map_collect" | "all" | "any", 1) => self.visit_producing(expr, call, given),
            ("fold" | "fold_while", 2) => self.visit_accumulating(expr, call, given).map(Value::from),
            _ => None,
        };
        // Any other use gets twins, if it gets one.
        if value.is_none() && (!self.flow(&call.receiver).is_plain() || self.promoted.contains(&address(expr))) {
            producers.iter().flatten().for_each(|producer| drop(self.want(producer, Want::Twin(None))));
            self.node(&call.receiver).value.flow = Flow::Named;
        }
        value.or_else(|| {
            let receiver: Value = self.value(&call.receiver);
            let value: Value = self.visit_unknown(expr, call, &receiver);
            self.promoted.extend((!value.flow.is_plain()).then(|| address(expr)));
            Some(value)
        })
    }

    /// Visits the closure that a method takes last, whose parameters get these values.
    fn visit_last(
        &mut self,
        call: &'ast ExprMethodCall,
        given: &[(Value, Source)],
    ) -> Option<(&'ast Expr, &'ast ExprClosure, Flow)> {
        let Some((holder, closure)) = closure_literal(call.args.last()?) else {
            // A function takes twins or plain values only.
            if !self.flow(&call.receiver).is_plain() {
                self.want_receiver(&call.receiver);
            }
            return None;
        };
        let result: Value = self.visit_body(holder, closure, |analysis| {
            closure
                .inputs
                .iter()
                .zip(given)
                .for_each(|(parameter, (value, source))| analysis.bind(parameter, value, source));
        });
        Some((holder, closure, result.flow))
    }

    /// A method whose closure may write to the entries, and whose results make a new array.
    fn visit_producing(
        &mut self,
        expr: &Expr,
        call: &'ast ExprMethodCall,
        given: Vec<(Value, Source)>,
    ) -> Option<Value> {
        if call.args.len() == 2 && call.method != "zip_mut_with" {
            self.visit(&call.args[0]);
        }
        let (holder, closure, result) = self.visit_last(call, &given)?;
        if !result.is_plain() {
            self.want_results(holder, closure);
            self.node(expr).is_twin = true;
        }
        Some(array_of(&result).into())
    }

    /// A method whose closure replaces each entry.
    fn visit_replacing(&mut self, expr: &Expr, call: &'ast ExprMethodCall, receiver: &Value) -> Option<Value> {
        let is_twin: bool = !receiver.flow.is_plain() || self.promoted.contains(&address(expr));
        let entry: Flow = if is_twin { Flow::Mixed } else { receiver.flow.part() };
        let (holder, closure, result) = self.visit_last(call, &[(entry.into(), Source::default())])?;
        if !is_twin && result.is_plain() {
            return Some(receiver.clone());
        }
        self.promoted.insert(address(expr));
        self.node(expr).is_twin = true;
        self.want_results(holder, closure);
        if call.method == "mapv_inplace" {
            self.promote_target(&call.receiver);
            return Some(Value::default());
        }
        Some(self.want(&call.receiver, Want::Twin(None)).into())
    }

    /// A method that carries a state through its closure, from the argument before it. Gives the state's flow.
    fn visit_accumulating(
        &mut self,
        expr: &Expr,
        call: &'ast ExprMethodCall,
        given: Vec<(Value, Source)>,
    ) -> Option<Flow> {
        let start: &Expr = &call.args[call.args.len() - 2];
        call.args.iter().take(call.args.len() - 1).for_each(|argument| drop(self.visit(argument)));
        let is_twin: bool = !self.flow(start).is_plain() || self.promoted.contains(&address(expr));
        let state: Flow = if is_twin { self.want(start, Want::Twin(None)) } else { self.flow(start) };
        // `fold_axis` lends the state, and only a mixed flow may be behind a reference.
        let lent: Flow = if is_twin && !state.is_discrete() { Flow::Mixed } else { state.clone() };
        let given: Vec<(Value, Source)> = [(lent.into(), Source::default())].into_iter().chain(given).collect();
        let (holder, closure, result) = self.visit_last(call, &given)?;
        if is_twin {
            self.want_results(holder, closure);
        } else if !result.is_plain() {
            self.promoted.insert(address(expr));
        }
        Some(state)
    }
}

#[cfg(test)]
mod tests {
    use crate::opaque::Names;
    use crate::opaque::activity::plan_function;
    use syn::{ItemFn, parse_quote};

    #[test]
    fn a_method_that_is_left_out_is_named() {
        let bodies = [
            ("abs_diff_eq", quote::quote!(a.abs_diff_eq(a, 1e-9))),
            ("relative_eq", quote::quote!(a.t().relative_eq(a, 1e-9, 1e-9))),
            ("cast", quote::quote!(a.raw_view().cast::<u64>().is_empty())),
        ];
        for (name, body) in bodies {
            let function: ItemFn = parse_quote!(fn test(a: &Array2<f64>) -> bool { #body });
            let refusal = plan_function(&Names::default(), &function.sig, &[], &function.block).unwrap_err();
            assert!(refusal.to_string().starts_with(&format!("adjoin: the method `{name}` is not")), "{refusal}");
        }
    }
}
