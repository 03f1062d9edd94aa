//! The twins of patterns, and of the constructs that bind them.

use super::Printer;
use super::paths::derived_struct;
use crate::spelling::hidden;
use adjoin_frontend::opaque::activity::{Annotation, Crossing};
use adjoin_frontend::opaque::syntax::is_float_pattern;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Arm, Block, Expr, Pat, PatTupleStruct, Stmt, Type, parse_quote};

/// `Name(a, ..)` as `Name { 0: a, .. }`, which also works through an alias.
fn with_numbered_fields(pattern: &PatTupleStruct, field_count: usize) -> TokenStream {
    let rest: usize = pattern.elems.iter().position(|part| matches!(part, Pat::Rest(_))).unwrap_or(pattern.elems.len());
    let fields = pattern.elems.iter().enumerate().filter(|(index, _)| *index != rest).map(|(index, part)| {
        let number = syn::Index::from(if index < rest {
            index
        } else {
            (index + field_count).saturating_sub(pattern.elems.len())
        });
        quote!(#number: #part)
    });
    let path: &syn::Path = &pattern.path;
    quote!(#path { #(#fields,)* .. })
}

fn has_float_pattern(pattern: &Pat) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_pat(&mut self, pattern: &Pat) {
            self.0 |= is_float_pattern(pattern);
            syn::visit::visit_pat(self, pattern);
        }
    }
    let mut search: Search = Search(false);
    search.visit_pat(pattern);
    search.0
}

impl Printer<'_> {
    pub(super) fn annotation(&mut self, ty: &mut Type) {
        match self.plan.take_annotation(ty) {
            Some(Annotation::Twin) => self.types.visit_type_mut(ty),
            Some(Annotation::Inferred) => self.types.infer(ty),
            None => {}
        }
    }

    pub(super) fn pattern(&mut self, pattern: &mut Pat) {
        let is_twin: bool = self.plan.take_twin_pattern(pattern);
        if is_twin && is_float_pattern(pattern) {
            let name: Ident = hidden(&format!("float{}", self.tests.len()));
            let primal: TokenStream = self.probed("primal", &name, true, Span::call_site());
            self.tests.push(quote!(::core::matches!(#primal, #pattern)));
            *pattern = parse_quote!(#name);
            return;
        }
        if let Pat::Ident(binding) = pattern
            && let Some(reuse) = self.plan.take_lifted_binding(binding)
        {
            let (mutability, name) = (binding.mutability.filter(|_| binding.by_ref.is_none()), &binding.ident);
            let lifted: TokenStream = match reuse {
                Some(reuse) => self.reused(&reuse, &Crossing::Lift, name.to_token_stream(), name.span()),
                None => self.probed("lift", name, true, name.span()),
            };
            self.lifts
                .push(Stmt::Expr(Expr::Verbatim(quote!(let #mutability #name = #lifted)), Some(Default::default())));
        }
        if let Pat::Ident(binding) = pattern {
            self.declare_cells(Some(binding));
        }
        match pattern {
            Pat::Type(typed) => {
                self.pattern(&mut typed.pat);
                self.annotation(&mut typed.ty);
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
        match pattern {
            _ if !is_twin => {}
            Pat::Struct(syn::PatStruct { path, .. }) | Pat::Path(syn::ExprPath { path, .. }) => {
                let is_unit: bool =
                    derived_struct(self.names, path).is_some_and(|derived| derived.field_count == Some(0));
                self.types.twin_constructor(self.names, path);
                if is_unit {
                    *pattern = Pat::Verbatim(quote!(#path { .. }));
                }
            }
            Pat::TupleStruct(fields) => {
                let field_count: Option<usize> =
                    derived_struct(self.names, &fields.path).and_then(|derived| derived.field_count);
                self.types.twin_constructor(self.names, &mut fields.path);
                if let Some(field_count) = field_count {
                    *pattern = Pat::Verbatim(with_numbered_fields(fields, field_count));
                }
            }
            _ => {}
        }
    }

    /// Prints a block in which the variables of the patterns just printed are in scope.
    pub(super) fn bound_block(&mut self, block: &mut Block) {
        let lifts: Vec<Stmt> = std::mem::take(&mut self.lifts);
        self.visit_block_mut(block);
        block.stmts.splice(..0, lifts);
    }

    /// Prints an expression in which lifted variables are in scope.
    pub(super) fn bound_expression(&mut self, lifts: &[Stmt], expr: &mut Expr) {
        self.visit_expr_mut(expr);
        if !lifts.is_empty() {
            *expr = Expr::Verbatim(quote!({ #(#lifts)* #expr }));
        }
    }

    /// Prints an arm. One whose alternatives test floats becomes several, since each needs a guard of its own.
    pub(super) fn arm(&mut self, arm: &mut Arm) -> TokenStream {
        let is_split: bool = !is_float_pattern(&arm.pat) && has_float_pattern(&arm.pat);
        let cases: Vec<&mut Pat> = match &mut arm.pat {
            Pat::Or(cases) if is_split => cases.cases.iter_mut().collect(),
            whole => vec![whole],
        };
        let print = |case: &mut Pat| {
            self.pattern(case);
            (case.to_token_stream(), std::mem::take(&mut self.tests))
        };
        let cases: Vec<(TokenStream, Vec<TokenStream>)> = cases.into_iter().map(print).collect();
        let lifts: Vec<Stmt> = std::mem::take(&mut self.lifts);
        arm.guard.iter_mut().for_each(|(_, guard)| self.bound_expression(&lifts, guard));
        self.bound_expression(&lifts, &mut arm.body);
        let (attributes, body) = (&arm.attrs, &arm.body);
        let print = |(pattern, mut tests): (TokenStream, Vec<TokenStream>)| {
            let is_alone: bool = tests.is_empty();
            tests.extend(arm.guard.iter().map(|(_, guard)| if is_alone { quote!(#guard) } else { quote!((#guard)) }));
            let guard: Option<TokenStream> = (!tests.is_empty()).then(|| quote!(if #(#tests)&&*));
            quote!(#(#attributes)* #pattern #guard => (#body),)
        };
        cases.into_iter().map(print).collect()
    }

    /// An error if the pattern just printed has tests, which a `let` statement has no room for.
    pub(super) fn stray_tests(&mut self, pattern: Span) -> Option<TokenStream> {
        let message: &str =
            "adjoin: `let else` cannot compare a differentiated float with a pattern: use `match` or `if let`";
        (!std::mem::take(&mut self.tests).is_empty()).then(|| syn::Error::new(pattern, message).into_compile_error())
    }
}
