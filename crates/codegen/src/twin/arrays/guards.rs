//! The guards that fill a deferred array before a twin reads its entries.
//!
//! ```text
//! fn forward(&self, x: &Array1<f64>)        if is_deferring() { guard(&self.weights, Whole); guard(&self.bias, Any); .. }
//!     self.weights.dot(x) + self.bias[0]
//! ```
//!
//! They come where the variable is bound. A callee that has guards of its own says so, and is left to them.

use crate::item::function::companion;
use crate::spelling::{Runtime, hidden};
use crate::twin::Printer;
use adjoin_frontend::opaque::activity::{Usage, Uses, lone_variable};
use adjoin_frontend::opaque::arrays::{may_share_arrays, may_use_arrays};
use adjoin_frontend::opaque::{MarkedFunction, Names};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::{HashMap, HashSet};
use syn::visit::Visit;
use syn::{Block, Expr, ExprClosure, FnArg, ImplItemFn, Pat, PatType, Signature, Stmt};

/// Whether the twin of a function gets guards.
pub(crate) fn has_guards(names: &Names, signature: &Signature, body: &Block) -> bool {
    may_use_arrays(names, signature) || may_use_arrays(names, body)
}

/// The expression that tells whether the twin of a marked function has guards.
pub(crate) fn asks_for_guards(function: &MarkedFunction) -> TokenStream {
    let companion: TokenStream = companion(function);
    quote!({ #[allow(unused_imports)] use #Runtime::array::Unguarded as _; #companion::HAS_GUARDS })
}

fn marker_of(method: &Ident) -> Ident {
    format_ident!("__has_guards_{}", method)
}

/// The method that tells callers that the twin of another guards its use of `&self`, if it does.
pub(crate) fn guard_marker(names: &Names, method: &ImplItemFn) -> Option<TokenStream> {
    (may_share_arrays(&method.sig.receiver()?.ty) && has_guards(names, &method.sig, &method.block)).then_some(())?;
    let (visibility, marker): (&syn::Visibility, Ident) = (&method.vis, marker_of(&method.sig.ident));
    let conditions = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Some(quote!(#(#conditions)* #[inline(always)] #visibility fn #marker(&self) -> bool { true }))
}

impl Printer<'_> {
    /// The guards of a function's parameters. Those of its loops are kept for when they are printed.
    pub(crate) fn guard_parameters(&mut self, signature: &Signature, body: &Block) -> Option<Stmt> {
        let shared = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Receiver(receiver) => {
                may_share_arrays(&receiver.ty).then(|| Some(Ident::new("self", receiver.self_token.span)))
            }
            FnArg::Typed(parameter) => shared_variable(parameter),
        });
        self.guard(shared.collect(), body, |search, body| search.visit_block(body))
    }

    /// The same for an operator's closure.
    pub(crate) fn guard_inputs(&mut self, closure: &ExprClosure) -> Option<Stmt> {
        let typed =
            closure.inputs.iter().filter_map(|input| if let Pat::Type(typed) = input { Some(typed) } else { None });
        self.guard(typed.filter_map(shared_variable).collect(), &*closure.body, |search, body| search.visit_expr(body))
    }

    /// A parameter that is `None` has been taken apart by a pattern.
    fn guard<Scope: ToTokens>(
        &mut self,
        parameters: Vec<Option<Ident>>,
        scope: &Scope,
        visit: for<'ast> fn(&mut dyn Visit<'ast>, &'ast Scope),
    ) -> Option<Stmt> {
        let mut loops: HashMap<usize, Stmt> = HashMap::new();
        let mut guards: TokenStream = TokenStream::new();
        for parameter in &parameters {
            guards.extend(match parameter {
                Some(name) => self.guards_of(name, Uses::of(name, scope, visit, (&self.plan, self.names)), &mut loops),
                None => {
                    let mode: &TokenStream = &self.types.mode;
                    quote!(#Runtime::array::fill_all::<#mode>();)
                }
            });
        }
        self.guards = loops;
        self.if_deferring(guards)
    }

    fn guards_of(&self, variable: &Ident, uses: Uses, loops: &mut HashMap<usize, Stmt>) -> TokenStream {
        for (repeated, item) in uses.loops {
            let uses: Uses =
                Uses::of(item, &repeated.body, |search, body| search.visit_block(body), (&self.plan, self.names));
            let guards: Option<Stmt> = self.if_deferring(self.guards_of(item, uses, loops));
            loops.extend(guards.map(|guards| (std::ptr::from_ref(repeated).addr(), guards)));
        }
        let mut printed: HashSet<String> = HashSet::new();
        let guards = uses.parts.iter().map(|(fields, usage)| self.guard_of(&quote!(#variable #(.#fields)*), usage));
        guards.filter(|guard| printed.insert(guard.to_string())).collect()
    }

    fn guard_of(&self, place: &TokenStream, usage: &Usage) -> TokenStream {
        let mode: &TokenStream = &self.types.mode;
        let probe: TokenStream = quote!(#Runtime::bridge::probe::<#mode, _, _>(&#place));
        let guard = |usage: TokenStream| quote!(#probe.guard(&#place, #Runtime::array::Use::#usage););
        let (any, fallback): (TokenStream, Ident) = (guard(quote!(Any)), hidden("Unguarded"));
        match usage {
            Usage::Whole => guard(quote!(Whole)),
            Usage::Shape => guard(quote!(Shape)),
            Usage::Items => guard(quote!(Items)),
            Usage::Any => any,
            Usage::Argument(function) => {
                let has_guards: TokenStream = asks_for_guards(function);
                quote!(if !#has_guards { #any })
            }
            // A type's own method comes before a trait's.
            Usage::Method(method) => {
                let marker: Ident = marker_of(method);
                quote!({
                    #[allow(dead_code)]
                    trait #fallback { fn #marker(&self) -> bool { false } }
                    impl<__Type: ?::core::marker::Sized> #fallback for __Type {}
                    if !#probe.peeled(&#place).#marker() { #any }
                })
            }
        }
    }

    fn if_deferring(&self, guards: TokenStream) -> Option<Stmt> {
        let mode: &TokenStream = &self.types.mode;
        let test: TokenStream =
            quote!(#Runtime::with_arrays!(if #Runtime::array::is_deferring::<#mode>() { #guards }, ()));
        (!guards.is_empty()).then(|| Stmt::Expr(Expr::Verbatim(test), Some(Default::default())))
    }
}

fn shared_variable(parameter: &PatType) -> Option<Option<Ident>> {
    let is_used: bool = !matches!(*parameter.pat, Pat::Wild(_));
    (is_used && may_share_arrays(&parameter.ty)).then(|| lone_variable(&parameter.pat).cloned())
}
