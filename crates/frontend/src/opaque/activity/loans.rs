//! Finds what a loop lends to other code and does not change, so that a callee converts it only once.

use super::plan::address;
use super::{Analysis, Loan};
use crate::opaque::desugar::opened_macro;
use crate::opaque::syntax::{bare, is_assigning, is_loop, last_name, mentions, place_root};
use crate::opaque::vocabulary::{Method, REPORTING_MACROS, is_in};
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, Member, Pat, PatIdent};

/// A variable, or a field of one, that a repeated call borrows.
pub(super) struct Lent<'ast> {
    argument: &'ast Expr,
    variable: usize,
    fields: Vec<Member>,
    /// The outermost expression that repeats the call, and how many loops lie around that or else around the call.
    holder: Option<&'ast Expr>,
    loop_depth: usize,
}

/// A search for the variables that some code may change or move. A loan of one would not compile.
struct Touches<'search> {
    /// The arguments that are known to be shared references.
    borrowed: &'search HashSet<usize>,
    /// `None` if some of the code is conditional, so that even its fields may not exist.
    names: Option<HashSet<String>>,
}

impl Touches<'_> {
    fn touch(&mut self, syntax: &impl ToTokens) {
        mentions(syntax, |name| {
            self.names.iter_mut().for_each(|names| _ = names.insert(name.to_string()));
            false
        });
    }

    fn write(&mut self, place: &Expr) {
        if let Expr::Path(root) = place_root(place) {
            self.touch(root);
        }
    }

    /// Visits a place that is only read.
    fn read(&mut self, place: &Expr) {
        match bare(place) {
            Expr::Path(_) => {}
            Expr::Field(field) => self.read(&field.base),
            Expr::Index(index) => {
                self.read(&index.expr);
                self.visit_expr(&index.index);
            }
            other => self.visit_expr(other),
        }
    }
}

impl Visit<'_> for Touches<'_> {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.names.take_if(|_| attribute.path().is_ident("cfg"));
    }

    fn visit_macro(&mut self, called: &syn::Macro) {
        self.touch(&called.tokens);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local
            .init
            .iter()
            .filter(|_| !matches!(local.pat, Pat::Ident(PatIdent { by_ref: None, .. })))
            .for_each(|init| self.write(&init.expr));
        visit::visit_local(self, local);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            _ if self.borrowed.contains(&address(expr)) => return,
            Expr::Field(_) | Expr::Index(_) => return self.read(expr),
            Expr::Reference(reference) if reference.mutability.is_none() => return self.read(&reference.expr),
            Expr::MethodCall(call) if only_reads(call) => {
                call.args.iter().for_each(|argument| self.visit_expr(argument));
                return self.read(&call.receiver);
            }
            Expr::Binary(binary) if is_assigning(&binary.op) => self.write(&binary.left),
            Expr::Call(call)
                if opened_macro(call).is_some_and(|called| !is_in(REPORTING_MACROS, last_name(&called.path))) =>
            {
                call.args.iter().for_each(|argument| self.write(argument));
            }
            Expr::Path(_) => self.touch(expr),
            Expr::Assign(assignment) => self.touch(&assignment.left),
            Expr::MethodCall(ExprMethodCall { receiver: place, .. })
            | Expr::Reference(syn::ExprReference { expr: place, .. })
            | Expr::Match(syn::ExprMatch { expr: place, .. })
            | Expr::Let(syn::ExprLet { expr: place, .. })
            | Expr::ForLoop(syn::ExprForLoop { expr: place, .. }) => self.write(place),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}

fn only_reads(call: &ExprMethodCall) -> bool {
    matches!(
        Method::of(&call.method.to_string(), call.args.len()),
        Method::Unary | Method::Combining | Method::Comparing
    ) || is_in(&["len", "is_empty", "iter", "get", "first", "last", "windows", "chunks", "clone"], &call.method)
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
        if is_loop(expr) || (matches!(expr, Expr::MethodCall(_)) && !is_iterator) {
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
        let mut touched: HashMap<usize, Option<HashSet<String>>> = HashMap::new();
        for Lent { variable, fields, holder, .. } in std::mem::take(&mut self.loans) {
            let Some(holder) = holder else { continue };
            let super::Variable { name, value, is_capture, source, .. } = &self.variables[variable];
            let is_converted_capture: bool = *is_capture && !value.flow.is_plain();
            let search = || {
                let mut touches: Touches = Touches { borrowed: &borrowed, names: Some(HashSet::new()) };
                touches.visit_expr(holder);
                touches.names
            };
            let is_fixed: bool =
                touched.entry(address(holder)).or_insert_with(search).as_ref().is_some_and(|touched| {
                    is_converted_capture || (source.is_lent() && !is_capture) || !touched.contains(&name.to_string())
                });
            let loan: Loan = Loan { variable: name.clone(), is_converted_capture, fields };
            let loans: &mut Vec<Loan> = &mut self.node(holder).loans;
            if is_fixed && !loans.contains(&loan) {
                loans.push(loan);
            }
        }
    }
}
