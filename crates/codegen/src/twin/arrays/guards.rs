//! The guards that fill a deferred array before a twin reads its entries.
//!
//! ```text
//! fn forward(&self, x: &Array1<f64>)        if is_deferring() { guard(&self.weights, Whole); guard(&self.bias, Any); .. }
//!     self.weights.dot(x) + self.bias[0]
//! ```
//!
//! They come where the variable is bound. A callee that has guards of its own says so, and is left to them.

use super::is_named_place;
use crate::item::function::companion;
use crate::spelling::{Runtime, hidden};
use crate::twin::{Printer, capture_name};
use adjoin_frontend::opaque::activity::{Capture, Reuse, Usage, Uses, lone_variable};
use adjoin_frontend::opaque::arrays::{REARRANGING, is_array, may_share_arrays, may_use_arrays};
use adjoin_frontend::opaque::syntax::{bare, bare_type};
use adjoin_frontend::opaque::types::{is_numeric, parameters};
use adjoin_frontend::opaque::{MarkedFunction, Names};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::{HashMap, HashSet};
use syn::visit::Visit;
use syn::{Block, Expr, ExprClosure, ExprMethodCall, FnArg, ImplItemFn, Pat, PatType, Signature, Stmt, Type};

/// Whether the twin of a function gets guards.
pub(crate) fn has_guards(names: &Names, signature: &Signature, body: &Block) -> bool {
    may_use_arrays(names, signature) || may_use_arrays(names, body)
}

/// The expression that tells whether the twin of a marked function has guards.
pub(crate) fn asks_for_guards(function: &MarkedFunction) -> TokenStream {
    let companion: TokenStream = companion(function);
    quote!({ #[allow(unused_imports)] use #Runtime::array::Unguarded as _; #companion::HAS_GUARDS })
}

/// A conversion in which large constant arrays may wait.
pub(crate) fn converting(conversion: &impl ToTokens) -> TokenStream {
    quote!(#Runtime::with_arrays!(#Runtime::array::Converting::start(), #Runtime::array::AtOnce).around(#conversion))
}

fn marker_of(method: &Ident) -> Ident {
    format_ident!("__has_guards_{}", method)
}

/// The method that tells callers that the twin of another guards its use of every shared parameter, if it does.
pub(crate) fn guard_marker(names: &Names, method: &ImplItemFn) -> Option<TokenStream> {
    // Any other type may stand for a shared reference.
    let is_plain = |ty: &Type| matches!(bare_type(ty), Type::Reference(_)) || is_numeric(ty) || is_array(ty);
    let are_plain: bool = parameters(&method.sig).all(|parameter| is_plain(&parameter.ty));
    (may_share_arrays(&method.sig.receiver()?.ty) && are_plain && has_guards(names, &method.sig, &method.block))
        .then_some(())?;
    let (visibility, marker): (&syn::Visibility, Ident) = (&method.vis, marker_of(&method.sig.ident));
    let conditions = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Some(quote!(#(#conditions)* #[inline(always)] #visibility fn #marker(&self) -> bool { true }))
}

impl Printer<'_> {
    /// The guards of a function's parameters. Those of its loops are kept for when they are printed.
    pub(crate) fn guard_parameters(&mut self, signature: &Signature, body: &Block) -> Option<Stmt> {
        let shared = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Receiver(receiver) => {
                may_share_arrays(&receiver.ty).then(|| Some(named(&Ident::new("self", receiver.self_token.span))))
            }
            FnArg::Typed(parameter) => shared_variable(parameter),
        });
        self.guard(shared.collect(), body, |search, body| search.visit_block(body))
    }

    /// The same for the parameters of an operator's closure, and for the captures that it converts.
    pub(crate) fn guard_closure(&mut self, closure: &ExprClosure) -> Option<Stmt> {
        let typed =
            closure.inputs.iter().filter_map(|input| if let Pat::Type(typed) = input { Some(typed) } else { None });
        let copy = |Capture { name, .. }: &Capture| {
            let copy: Ident = capture_name(name, self.depth);
            Some((name.clone(), quote!((*#copy))))
        };
        let shared = typed.filter_map(shared_variable).chain(self.plan.captures.iter().map(copy));
        self.guard(shared.collect(), &*closure.body, |search, body| search.visit_expr(body))
    }

    /// A variable that is `None` has been taken apart by a pattern.
    fn guard<Scope: ToTokens>(
        &mut self,
        variables: Vec<Option<Variable>>,
        scope: &Scope,
        visit: for<'ast> fn(&mut dyn Visit<'ast>, &'ast Scope),
    ) -> Option<Stmt> {
        let (mut loops, mode): (HashMap<usize, Stmt>, &TokenStream) = (HashMap::new(), &self.types.mode);
        let guards = variables.iter().map(|variable| match variable {
            Some((name, place)) => {
                self.guards_of(place, Uses::of(name, scope, visit, (&self.plan, self.names)), &mut loops)
            }
            None => quote!(#Runtime::array::fill_all::<#mode>();),
        });
        let guards: Option<Stmt> = self.if_deferring(guards.collect());
        self.guards = loops;
        guards
    }

    fn guards_of(&self, variable: &TokenStream, uses: Uses, loops: &mut HashMap<usize, Stmt>) -> TokenStream {
        for (repeated, item) in uses.loops {
            let uses: Uses =
                Uses::of(item, &repeated.body, |search, body| search.visit_block(body), (&self.plan, self.names));
            let guards: Option<Stmt> = self.if_deferring(self.guards_of(&item.to_token_stream(), uses, loops));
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
        let any: TokenStream = guard(quote!(Any));
        match usage {
            Usage::Whole => guard(quote!(Whole)),
            Usage::Shape => guard(quote!(Shape)),
            Usage::Items => guard(quote!(Items)),
            Usage::Any => any,
            Usage::Argument(function) => {
                let has_guards: TokenStream = asks_for_guards(function);
                quote!(if !#has_guards { #any })
            }
            Usage::Method(method) => {
                let has_guards: TokenStream = self.method_has_guards(place, method);
                quote!(if !#has_guards { #any })
            }
        }
    }

    /// The expression that tells whether a method of a place has guards. A type's own method comes before a trait's.
    fn method_has_guards(&self, place: &impl ToTokens, method: &Ident) -> TokenStream {
        let (mode, marker, fallback): (&TokenStream, Ident, Ident) =
            (&self.types.mode, marker_of(method), hidden("Unguarded"));
        quote!(({
            #[allow(dead_code)]
            trait #fallback { fn #marker(&self) -> bool { false } }
            impl<__Type: ?::core::marker::Sized> #fallback for __Type {}
            #Runtime::bridge::probe::<#mode, _, _>(&#place).peeled(&#place).#marker()
        }))
    }

    /// The positions of the arguments that may be constant arrays, if they go to what may be a marked method.
    pub(crate) fn constant_arguments(&self, call: &ExprMethodCall) -> Vec<usize> {
        let may_be_marked: bool = self.plan.has_arrays
            && !REARRANGING.iter().any(|name| call.method == name)
            && is_named_place(&call.receiver)
            && self.plan.crossing_of(&call.receiver).is_none();
        let is_constant = |&index: &usize| match (bare(&call.args[index]), self.plan.passing_of(&call.args[index])) {
            (Expr::Reference(reference), Some(None | Some(Reuse::Loan(_)))) => {
                reference.mutability.is_none() && is_named_place(&reference.expr)
            }
            (variable, Some(Some(Reuse::Loan(_)))) => is_named_place(variable),
            _ => false,
        };
        (0..call.args.len()).filter(|index| may_be_marked && is_constant(index)).collect()
    }

    /// A printed call, in which the large arrays of those arguments are converted only if the method reads an entry.
    pub(crate) fn deferring(&self, call: &mut ExprMethodCall, constants: &[usize]) -> TokenStream {
        for &index in constants {
            call.args[index] = Expr::Verbatim(converting(&call.args[index]));
        }
        let constants: TokenStream = self.constants(self.method_has_guards(&call.receiver, &call.method));
        quote!(#constants.around(#call))
    }

    /// The value for whose life constant arrays can wait.
    pub(crate) fn constants(&self, has_guards: TokenStream) -> TokenStream {
        let mode: &TokenStream = &self.types.mode;
        quote!(#Runtime::with_arrays!(#Runtime::array::Constants::new::<#mode>(#has_guards), #Runtime::array::AtOnce))
    }

    fn if_deferring(&self, guards: TokenStream) -> Option<Stmt> {
        let mode: &TokenStream = &self.types.mode;
        let test: TokenStream =
            quote!(#Runtime::with_arrays!(if #Runtime::array::is_deferring::<#mode>() { #guards }, ()));
        (!guards.is_empty()).then(|| Stmt::Expr(Expr::Verbatim(test), Some(Default::default())))
    }
}

/// A name, and the place of the twin that goes by it.
type Variable = (Ident, TokenStream);

fn named(name: &Ident) -> Variable {
    (name.clone(), name.to_token_stream())
}

fn shared_variable(parameter: &PatType) -> Option<Option<Variable>> {
    let is_used: bool = !matches!(*parameter.pat, Pat::Wild(_));
    (is_used && may_share_arrays(&parameter.ty)).then(|| lone_variable(&parameter.pat).map(named))
}
