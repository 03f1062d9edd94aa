//! The twin of a primitive whose rule gives its value and its pullback.
//!
//! A first derivative calls the rule on plain floats. A higher one needs the rule's own twin.

use super::{Parameter, Primitive, probed};
use crate::spelling::{Runtime, hidden, mode_parameter, runtime_at};
use crate::twin::Types;
use adjoin_frontend::opaque::syntax::{bare_type, last_name};
use adjoin_frontend::opaque::types::{is_float, is_varied, resists_conversion};
use adjoin_frontend::opaque::{Meaning, is_constant};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Path, Type};

pub(super) fn print(primitive: &Primitive, rule: &Path) -> TokenStream {
    let (mode, operands, name) = (mode_parameter(), hidden("operands"), primitive.mark.signature.ident.to_string());
    let depth: TokenStream = quote!(<#mode as #Runtime::Scalar>::DEPTH);
    let higher: TokenStream = if let Meaning::Marked(marked) = primitive.names.meaning(rule, true) {
        let inner: TokenStream = quote!(<#mode as #Runtime::Scalar>::Inner);
        let twin: TokenStream = Types::new(primitive.names, &inner).twin_function(rule, marked);
        let descents = primitive.parameters.iter().map(|Parameter { declared, argument }| {
            let varied: bool = !is_constant(&declared.attrs);
            let lifted: TokenStream = probed("lift", quote!(#argument), &mode);
            quote! {
                let #argument = #lifted;
                let #argument = #Runtime::bridge::probe::<#mode, _, _>(&#argument).descended(#argument, #varied, &mut #operands);
            }
        });
        let applied: TokenStream = apply(primitive, &twin, quote!(#Runtime::primitive::MarkedRule), rule);
        quote!(if const { #depth > 1 } { #(#descents)* return #applied; })
    } else {
        let refusal: String = format!(
            "adjoin: `{name}` has no second derivative: add `#[adjoin::differentiable]` to its rule `{}`",
            last_name(rule)
        );
        quote_spanned!(last_name(rule).span()=> const { ::core::assert!(#depth <= 1, #refusal) };)
    };
    let mut lowerings: TokenStream = TokenStream::new();
    let mut parts: TokenStream = quote!(());
    for parameter in &primitive.parameters {
        let argument: &Ident = &parameter.argument;
        if !is_varied(parameter.declared) {
            lowerings.extend(primitive.hold_constant(parameter));
            continue;
        }
        lowerings.extend(quote! {
            let #argument = #Runtime::bridge::probe::<#mode, _, _>(&#argument).gathered(#argument, &mut #operands);
        });
        parts = quote! {
            #Runtime::operator::Append::append(#parts, #Runtime::bridge::probe::<f64, _, _>(&#argument).part(&#argument))
        };
    }
    let (plain, side): (TokenStream, Ident) = (probed("lift", primitive.plain_call(), &mode), hidden("side"));
    let applied: TokenStream = apply(primitive, &rule.to_token_stream(), side.to_token_stream(), rule);
    quote! {
        let mut #operands = #Runtime::primitive::Operands::<#mode>::new(#name);
        #higher
        #lowerings
        if !#operands.vary() {
            return #plain;
        }
        let #side = #Runtime::primitive::PlainRule::of(&#Runtime::operator::Inputs::gathered(#parts));
        #applied
    }
}

/// Whether the parameter is a reference to something that a copy can stand for.
fn is_keepable(ty: &Type) -> bool {
    let Type::Reference(reference) = bare_type(ty) else { return false };
    let borrows: bool = reference.elem.to_token_stream().to_string().contains(['&', '\'']);
    reference.mutability.is_none() && !borrows && !resists_conversion(&reference.elem)
}

/// Calls the rule, or its twin, and applies the chain rule.
///
/// One float is reversed at once. Any other pullback outlives the call, so it borrows copies of the arguments.
fn apply(primitive: &Primitive, callee: &TokenStream, side: TokenStream, rule: &Path) -> TokenStream {
    let span: Span = last_name(rule).span();
    let (runtime, operands, keeper) = (runtime_at(span), hidden("operands"), hidden("keeper"));
    let arguments = primitive.arguments();
    let call: TokenStream = quote_spanned!(span=> #callee(#(#arguments),*));
    if is_float(primitive.result) {
        return quote_spanned!(span=> #runtime::primitive::Operands::reverse_now(#operands, #side, #call));
    }
    let kept = primitive.parameters.iter().filter(|parameter| is_keepable(&parameter.declared.ty));
    let kept = kept.map(|Parameter { argument, .. }| {
        quote!(let #argument = #Runtime::bridge::probe::<f64, _, _>(#argument).kept_in(#argument, #keeper);)
    });
    quote_spanned! {span=>
        #runtime::primitive::Operands::reverse_later(#operands, #side, move |#keeper| {
            #(#kept)*
            #runtime::primitive::Keeper::hold(#keeper, #call)
        })
    }
}
