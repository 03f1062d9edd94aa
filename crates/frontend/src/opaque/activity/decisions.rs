//! Finds the values that only decide something: a condition, an index, an assertion or a print.
//!
//! No derivative of theirs can reach the output, so unmarked code may compute them from differentiated values.

use super::Analysis;
use super::plan::address;
use crate::opaque::syntax::is_assigning;
use crate::opaque::vocabulary::Method;
use syn::Expr;

impl<'ast> Analysis<'ast> {
    /// Notes that a value which has been visited only decides something, and so does what it is computed from.
    pub(super) fn note_decision(&mut self, expr: &'ast Expr) {
        let mut pending: Vec<&Expr> = vec![expr];
        while let Some(expr) = pending.pop() {
            if !self.decisions.insert(address(expr)) {
                continue;
            }
            self.node(expr).guard.iter_mut().for_each(|guard| guard.only_decides = true);
            match expr {
                Expr::Paren(syn::ExprParen { expr: inner, .. })
                | Expr::Group(syn::ExprGroup { expr: inner, .. })
                | Expr::Unary(syn::ExprUnary { expr: inner, .. })
                | Expr::Cast(syn::ExprCast { expr: inner, .. })
                | Expr::Index(syn::ExprIndex { expr: inner, .. })
                | Expr::Field(syn::ExprField { base: inner, .. })
                | Expr::Reference(syn::ExprReference { expr: inner, mutability: None, .. }) => pending.push(inner),
                Expr::Binary(binary) if !is_assigning(&binary.op) => pending.extend([&*binary.left, &*binary.right]),
                Expr::MethodCall(call) if is_pure(call) => pending.extend(call.args.iter().chain([&*call.receiver])),
                _ => {}
            }
        }
    }

    /// Finds the remaining decisions, once every flow is known.
    pub(super) fn settle_decisions(&mut self) {
        self.note_deciding_variables();
        // A cast to an integer ends the derivative of a number, but passes its bits on.
        for call in self.judge_handovers() {
            self.guard_at(call).into_iter().for_each(|guard| guard.may_write |= !guard.only_decides);
        }
        std::mem::take(&mut self.truncated).into_iter().for_each(|operand| self.note_decision(operand));
        self.note_deciding_variables();
    }

    /// Notes the variables that only decide something, each before those that it is computed from.
    fn note_deciding_variables(&mut self) {
        for (index, initial) in self.initials.clone().into_iter().rev() {
            if self.variables[index].uses.iter().all(|used| self.decisions.contains(used)) {
                self.note_decision(initial);
            }
        }
    }
}

fn is_pure(call: &syn::ExprMethodCall) -> bool {
    let kind: Method = Method::of(&call.method.to_string(), call.args.len());
    matches!(kind, Method::Unary | Method::Combining | Method::Comparing)
        || (kind == Method::Query && call.args.is_empty())
}
