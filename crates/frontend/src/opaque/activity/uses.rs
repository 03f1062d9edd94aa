//! What a twin does with each part of a parameter that may hold arrays, whose entries an operator may not have set yet.
//!
//! A use counts as [`Usage::Any`] unless its syntax is one of a few kinds. The runtime checks the types.

use super::plan::address;
use super::{Crossing, Plan};
use crate::opaque::arrays::{VIEWS, may_share_arrays};
use crate::opaque::syntax::bare;
use crate::opaque::types::parameters;
use crate::opaque::{MarkedFunction, Meaning, Names};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, ExprCall, ExprForLoop, ExprMethodCall, Member, Pat, UnOp};

/// The methods that measure an array or a sequence.
const MEASURES: &[&str] = &["len", "is_empty", "nrows", "ncols", "ndim", "dim", "raw_dim", "shape", "len_of"];

/// What is done with a value.
#[derive(Clone)]
pub enum Usage<'names> {
    /// It is an operand of `dot` or of arithmetic, whole or through views.
    Whole,
    /// It is measured.
    Shape,
    /// A `for` goes over its items.
    Items,
    /// It is the receiver of this method.
    Method(Ident),
    /// It is lent to this function.
    Argument(&'names MarkedFunction),
    /// Anything else.
    Any,
}

/// The uses of one variable.
pub struct Uses<'ast> {
    /// The fields that lead to each part that is used, and its use.
    pub parts: Vec<(Vec<Member>, Usage<'ast>)>,
    /// The loops over the items of a part, each with its variable.
    pub loops: Vec<(&'ast ExprForLoop, &'ast Ident)>,
}

struct Search<'ast> {
    plan: &'ast Plan,
    names: &'ast Names,
    variable: &'ast Ident,
    uses: Uses<'ast>,
    /// How many of the tokens with the variable's name have been explained.
    explained: usize,
    /// Whether the code may run on another thread.
    is_detached: bool,
}

/// How often a name occurs, in format strings too.
fn occurrences(tokens: TokenStream, name: &Ident) -> usize {
    let count = |token: TokenTree| match token {
        TokenTree::Ident(other) => usize::from(other == *name),
        TokenTree::Group(group) => occurrences(group.stream(), name),
        TokenTree::Literal(literal) => usize::from(literal.to_string().contains(&format!("{{{name}"))),
        TokenTree::Punct(_) => 0,
    };
    tokens.into_iter().map(count).sum()
}

/// The variable of a pattern that binds one whole and for good.
pub fn lone_variable(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(syn::PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. }) => Some(ident),
        Pat::Type(typed) => lone_variable(&typed.pat),
        _ => None,
    }
}

impl<'ast> Uses<'ast> {
    /// The uses in the code that `visit` goes through, which is `scope`. It has been planned, but not yet printed.
    pub fn of<Scope: ToTokens>(
        variable: &'ast Ident,
        scope: &'ast Scope,
        visit: fn(&mut dyn Visit<'ast>, &'ast Scope),
        (plan, names): (&'ast Plan, &'ast Names),
    ) -> Self {
        let uses: Uses = Uses { parts: Vec::new(), loops: Vec::new() };
        let mut search: Search = Search { plan, names, variable, uses, explained: 0, is_detached: false };
        visit(&mut search, scope);
        // A macro may use the variable, a checkpoint copy it, a pattern hide it, or `cfg` take a field away.
        let is_conditional: bool = crate::opaque::syntax::mentions_any(scope, &["cfg"]);
        if is_conditional || search.explained != occurrences(scope.to_token_stream(), variable) {
            return Uses { parts: vec![(Vec::new(), Usage::Any)], loops: Vec::new() };
        }
        search.uses
    }
}

impl<'ast> Search<'ast> {
    /// The fields of the variable that an expression names, behind any references.
    fn part(&self, expr: &Expr) -> Option<Vec<Member>> {
        let within = |inner: &Expr| self.part(inner).filter(|_| !self.is_made_plain(inner));
        match bare(expr) {
            Expr::Reference(syn::ExprReference { expr: inner, mutability: None, .. }) => within(inner),
            Expr::Unary(unary) if matches!((unary.op, bare(&unary.expr)), (UnOp::Deref(_), Expr::Path(_))) => {
                within(&unary.expr)
            }
            Expr::Field(field) => within(&field.base).map(|fields| [fields, vec![field.member.clone()]].concat()),
            Expr::Path(named) => named.path.is_ident(self.variable).then(Vec::new),
            _ => None,
        }
    }

    /// Notes the use if the expression is a part of the variable, and tells whether it is.
    fn note(&mut self, expr: &Expr, usage: Usage<'ast>) -> bool {
        let Some(fields) = self.part(expr) else { return false };
        self.explained += occurrences(expr.to_token_stream(), self.variable);
        self.uses.parts.push((fields, if self.is_detached || self.is_made_plain(expr) { Usage::Any } else { usage }));
        true
    }

    fn crosses(&self, expr: &Expr, crossing: Crossing) -> bool {
        self.plan.crossing_of(expr) == Some(&crossing)
    }

    /// Whether the value is copied to plain floats, which reads all of it.
    fn is_made_plain(&self, expr: &Expr) -> bool {
        self.crosses(expr, Crossing::Lower) || self.crosses(expr, Crossing::Primal)
    }

    /// Visits an operand that the runtime reads as a whole.
    fn visit_operand(&mut self, expr: &'ast Expr) {
        match bare(expr) {
            _ if self.note(expr, Usage::Whole) => {}
            Expr::Reference(reference) => self.visit_operand(&reference.expr),
            Expr::MethodCall(call) if VIEWS.iter().any(|name| call.method == name) => {
                self.visit_operand(&call.receiver);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            _ => self.visit_kind(expr),
        }
    }

    fn visit_kind(&mut self, expr: &'ast Expr) {
        // A checkpoint copies whole variables, so no use in it is explained.
        if self.plan.nodes.get(&address(expr)).is_some_and(|node| node.checkpoint.is_some()) {
            return;
        }
        let was_detached: bool = self.is_detached;
        self.is_detached |= matches!(expr, Expr::Closure(_) | Expr::Async(_));
        visit::visit_expr(self, expr);
        self.is_detached = was_detached;
    }
}

impl<'ast> Visit<'ast> for Search<'ast> {
    fn visit_item(&mut self, _: &'ast syn::Item) {}

    fn visit_pat(&mut self, _: &'ast Pat) {}

    fn visit_member(&mut self, member: &'ast Member) {
        self.explained += usize::from(matches!(member, Member::Named(name) if name == self.variable));
    }

    fn visit_expr(&mut self, expr: &'ast Expr) {
        if self.crosses(expr, Crossing::Term) {
            self.visit_operand(expr);
        } else if !self.note(expr, Usage::Any) {
            self.visit_kind(expr);
        }
    }

    fn visit_expr_method_call(&mut self, call: &'ast ExprMethodCall) {
        if call.args.first().is_some_and(|factor| self.crosses(factor, Crossing::Factor)) {
            return [&*call.receiver, &call.args[0]].into_iter().for_each(|factor| self.visit_operand(factor));
        }
        let is_measure: bool = MEASURES.iter().any(|name| call.method == name);
        if !self.note(&call.receiver, if is_measure { Usage::Shape } else { Usage::Method(call.method.clone()) }) {
            self.visit_expr(&call.receiver);
        }
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_expr_call(&mut self, call: &'ast ExprCall) {
        let is_twin: bool = self.plan.nodes.get(&address(bare(&call.func))).is_some_and(|node| node.is_twin);
        let callee: Option<Meaning> = match bare(&call.func) {
            Expr::Path(named) if is_twin => Some(self.names.meaning(&named.path, true)),
            _ => None,
        };
        let Some(Meaning::Marked(function)) = callee else { return visit::visit_expr_call(self, call) };
        for (argument, parameter) in call.args.iter().zip(parameters(&function.signature)) {
            if !may_share_arrays(&parameter.ty) || !self.note(argument, Usage::Argument(function)) {
                self.visit_expr(argument);
            }
        }
    }

    fn visit_expr_for_loop(&mut self, repeated: &'ast ExprForLoop) {
        let without = |expr: &'ast Expr, name: &str| match bare(expr) {
            Expr::MethodCall(call) if call.method == name => Some(&*call.receiver),
            _ => None,
        };
        let (items, pattern): (&Expr, &Pat) = match (without(&repeated.expr, "enumerate"), &*repeated.pat) {
            (Some(items), Pat::Tuple(pair)) if pair.elems.len() == 2 => (items, &pair.elems[1]),
            (_, pattern) => (&repeated.expr, pattern),
        };
        match lone_variable(pattern) {
            Some(item) if self.note(without(items, "iter").unwrap_or(items), Usage::Items) => {
                self.uses.loops.extend((!self.is_detached).then_some((repeated, item)));
            }
            _ => self.visit_expr(&repeated.expr),
        }
        self.visit_block(&repeated.body);
    }
}
