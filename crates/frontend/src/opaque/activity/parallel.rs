//! The methods of rayon that have no like among those of `Iterator`.

use super::plan::address;
use super::{Analysis, Value};
use crate::opaque::Flow;
use crate::opaque::parallel::{JOIN, is_parallel};
use syn::{Expr, ExprMethodCall};

impl<'ast> Analysis<'ast> {
    /// `None` if the method is like one of `Iterator`'s, or none of rayon's.
    pub(super) fn visit_parallel(
        &mut self,
        expr: &Expr,
        call: &'ast ExprMethodCall,
        receiver: &Value,
    ) -> Option<Value> {
        if call.method == JOIN {
            let halves: Vec<Value> = call.args.iter().map(|half| self.visit_half(call, half)).collect();
            let resists: bool = halves.iter().any(|half| half.resists);
            let flow: Flow = Flow::Tuple(halves.into_iter().map(|half| half.flow).collect());
            return Some(Value { flow, resists, ..Value::default() });
        }
        match (call.method.to_string().as_str(), call.args.len()) {
            _ if !is_parallel(expr) && !is_parallel(&call.receiver) && !receiver.is_iterator => None,
            ("reduce" | "try_reduce", 2) => Some(self.visit_identity_and_step(expr, call, receiver, true)),
            ("fold" | "try_fold" | "fold_with" | "try_fold_with", 2) if is_parallel(&call.receiver) => {
                Some(Value { is_iterator: true, ..self.visit_identity_and_step(expr, call, receiver, false) })
            }
            ("map_init" | "map_with" | "for_each_init" | "for_each_with", 2) => {
                Some(self.visit_with_state(call, receiver))
            }
            _ => None,
        }
    }

    fn visit_half(&mut self, call: &'ast ExprMethodCall, half: &'ast Expr) -> Value {
        let value: Value = self.visit_argument(call, half, &[Value::default()]);
        if super::closures::closure_literal(half).is_some() { value } else { value.flow.opaque().into() }
    }

    /// A fold whose start is given by a closure. If it `is_reduction`, the items have the type of the state.
    fn visit_identity_and_step(
        &mut self,
        expr: &Expr,
        call: &'ast ExprMethodCall,
        receiver: &Value,
        is_reduction: bool,
    ) -> Value {
        let (identity, step): (&Expr, &Expr) = (&call.args[0], &call.args[1]);
        let mut state: Value = self.visit_argument(call, identity, &[Value::default()]);
        let mut item: Value = receiver.with(receiver.flow.item());
        let is_twin: bool =
            !state.flow.is_plain() || (is_reduction && !item.flow.is_plain()) || self.promoted.contains(&address(expr));
        if is_twin {
            state.flow = self.want_argument(identity);
            if is_reduction {
                item.flow = self.want_consumed(&call.receiver).item();
            }
        }
        let result: Value = self.visit_argument(call, step, &[state.with(state.flow.clone()), item]);
        if is_twin {
            self.want_argument(step);
        } else if !result.flow.is_plain() {
            self.promoted.insert(address(expr));
        }
        Value { flow: state.flow, resists: result.resists, ..Value::default() }
    }

    /// A map with scratch state for each task, which is a twin since the closure may write to it.
    fn visit_with_state(&mut self, call: &'ast ExprMethodCall, receiver: &Value) -> Value {
        let (start, step): (&Expr, &Expr) = (&call.args[0], &call.args[1]);
        let state: Value = self.visit_argument(call, start, &[Value::default()]);
        let flow: Flow = self.want_argument(start);
        let result: Value = self.visit_argument(call, step, &[state.with(flow), receiver.with(receiver.flow.item())]);
        Value { is_iterator: call.method == "map_init" || call.method == "map_with", ..result }
    }
}
