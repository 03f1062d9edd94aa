//! Finds what a loop lends to other code and does not change, so that a callee converts it only once.

use super::plan::address;
use super::{Analysis, Loan};
use crate::opaque::syntax::bare;
use std::collections::{HashMap, HashSet};
use syn::{Expr, Member};

/// A variable, or a field of one, that a repeated call borrows.
pub(super) struct Lent<'ast> {
    pub(super) argument: &'ast Expr,
    variable: usize,
    fields: Vec<Member>,
    /// The outermost expression that repeats the call, and how many loops lie around that or else around the call.
    holder: Option<&'ast Expr>,
    loop_depth: usize,
}

impl<'ast> Analysis<'ast> {
    /// Notes an operand of a call. It is a loan if it is a shared reference, which `is_borrowed` may vouch for.
    pub(super) fn note_loan(&mut self, argument: &'ast Expr, is_borrowed: bool) {
        let (mut place, is_borrowed): (&Expr, bool) = match bare(argument) {
            Expr::Reference(reference) => (bare(&reference.expr), reference.mutability.is_none()),
            other => (other, is_borrowed),
        };
        let mut fields: Vec<Member> = Vec::new();
        while let Expr::Field(field) = place {
            fields.insert(0, field.member.clone());
            place = bare(&field.base);
        }
        let Some(index) = self.variable(place) else { return };
        let variable: &super::Variable = &self.variables[index];
        let is_shared: bool = variable.source.is_reference && !variable.source.is_writable && fields.is_empty();
        let is_repeated: bool = variable.loop_depth < self.loop_depth && variable.move_depth == self.move_depth;
        let is_converted: bool = matches!(self.flow(argument).whole(), super::Flow::Discrete | super::Flow::Twin);
        if (is_borrowed || is_shared) && is_repeated && !is_converted && !variable.value.is_open {
            self.loans.push(Lent { argument, variable: index, fields, holder: None, loop_depth: self.loop_depth });
        }
    }

    /// Has an expression that has been visited hold the loans since `first_loan`, if it is what repeats their calls.
    pub(super) fn hold_loans(&mut self, expr: &'ast Expr, is_iterator: bool, first_variable: usize, first_loan: usize) {
        let is_loop: bool = matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_));
        if is_loop || (matches!(expr, Expr::MethodCall(_)) && !is_iterator) {
            for loan in &mut self.loans[first_loan..] {
                let is_outside: bool = loan.variable < first_variable || self.variables[loan.variable].is_capture;
                if is_outside && loan.loop_depth > self.loop_depth {
                    (loan.holder, loan.loop_depth) = (Some(expr), self.loop_depth);
                }
            }
        }
    }

    /// Plans the loans, once every flow is known.
    pub(super) fn plan_loans(&mut self) {
        let borrowed: HashSet<usize> = self.loans.iter().map(|loan| address(loan.argument)).collect();
        let mut written: HashMap<usize, Vec<usize>> = HashMap::new();
        for Lent { variable, fields, holder, .. } in std::mem::take(&mut self.loans) {
            let Some(holder) = holder else { continue };
            let super::Variable { name, value, is_capture, source, .. } = &self.variables[variable];
            let is_converted_capture: bool = *is_capture && !value.flow.is_plain();
            let is_fixed: bool = is_converted_capture
                || !(source.is_writable || *is_capture)
                || (value.flow.is_plain()
                    && !written
                        .entry(address(holder))
                        .or_insert_with(|| self.written_in(holder, &borrowed))
                        .contains(&variable));
            let loan: Loan = Loan { variable: name.clone(), is_converted_capture, fields };
            let loans: &mut Vec<Loan> = &mut self.node(holder).loans;
            if is_fixed && !loans.contains(&loan) {
                loans.push(loan);
            }
        }
    }
}
