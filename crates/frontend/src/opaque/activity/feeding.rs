//! Carries a promotion along plain arithmetic that has been visited already.
//!
//! The next pass would find the same, but only one link of a chain such as `a = b; b = c; c = x` at a time.

use super::Analysis;
use crate::opaque::Flow;
use crate::opaque::syntax::bare;
use crate::opaque::vocabulary::Method;
use syn::{BinOp, Expr};

impl Analysis<'_> {
    /// Notes that a variable gets the value of an expression, if both are plain.
    pub(super) fn note_feeding(&mut self, target: usize, value: &Expr) {
        if !self.variables.get(target).is_some_and(|target| target.value.flow == Flow::Plain && !target.is_capture) {
            return;
        }
        let mut pending: Vec<&Expr> = vec![value];
        while let Some(operand) = pending.pop() {
            match bare(operand) {
                Expr::Binary(binary)
                    if matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)) =>
                {
                    pending.extend([&*binary.left, &*binary.right]);
                }
                Expr::Unary(unary) => pending.push(&unary.expr),
                Expr::MethodCall(call) if Method::of(&call.method.to_string(), call.args.len()) == Method::Unary => {
                    pending.push(&call.receiver);
                }
                other => {
                    let source: Option<usize> =
                        self.variable(other).filter(|&source| self.variables[source].value.flow == Flow::Plain);
                    source.into_iter().for_each(|source| self.variables[source].feeds.push(target));
                }
            }
        }
    }

    /// Has the next pass promote all that was computed from a variable.
    pub(super) fn promote_fed(&mut self, index: usize) {
        let mut pending: Vec<usize> = std::mem::take(&mut self.variables[index].feeds);
        while let Some(index) = pending.pop() {
            self.promoted.insert(self.variables[index].key);
            pending.append(&mut self.variables[index].feeds);
        }
    }
}
