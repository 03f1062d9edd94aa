//! The twin of a primitive with one formula per float. It calls itself one level down, where the formulas run too:
//!
//! ```text
//! let value = twin::<Mode::Inner>(x.inner(), n);
//! Mode::chain(value, [(x, partial_x::<Mode::Inner>(x.inner(), n, value))])
//! ```

use super::{Parameter, Primitive, probed};
use crate::spelling::{Runtime, hidden, mode_parameter};
use adjoin_frontend::opaque::primitive::binds;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Expr;

/// The body of the twin, and the twins of the formulas.
pub(super) fn print(primitive: &Primitive, formulas: &[(Ident, Expr)]) -> (TokenStream, TokenStream) {
    let (mode, value): (Ident, Ident) = (mode_parameter(), hidden("result"));
    let inner: TokenStream = quote!(<#mode as #Runtime::Scalar>::Inner);
    let formula_of = |parameter: &Parameter| formulas.iter().find(|(name, _)| binds(parameter.declared, name));
    let below = |parameter: &Parameter| -> TokenStream {
        let argument: &Ident = &parameter.argument;
        if formula_of(parameter).is_some() {
            return quote!(#argument.inner());
        }
        let is_shared: bool = formulas.iter().any(|(_, formula)| parameter.is_named_in(formula));
        parameter.lifted(if is_shared { parameter.copy() } else { quote!(#argument) }, &inner)
    };
    let [mut held, mut primals, mut edges, mut helpers]: [TokenStream; 4] = Default::default();
    for parameter in &primitive.parameters {
        let argument: &Ident = &parameter.argument;
        let Some((name, formula)) = formula_of(parameter) else {
            held.extend(primitive.hold_constant(parameter));
            continue;
        };
        let name: Ident = format_ident!("partial_{}", name);
        let (partial, operands) = (primitive.member(&name, &inner), primitive.named_in(formula).map(below));
        primals.extend(quote!(let #argument = #argument.primal();));
        edges.extend(quote!(#argument.edge(|| #partial(#(#operands,)* #value).scalar()),));
        helpers.extend(primitive.formula(&name, formula, primitive.result, primitive.result));
    }
    let plain: TokenStream = probed("lift", primitive.plain_call(), &mode);
    let (twin, operands) = (primitive.member(&format_ident!("twin"), &inner), primitive.parameters.iter().map(below));
    let unsafety: &Option<syn::Token![unsafe]> = &primitive.mark.signature.unsafety;
    let body: TokenStream = quote! {
        #held
        if const { <#mode as #Runtime::Scalar>::DEPTH == 0 } {
            #primals
            return #plain;
        }
        let #value = #unsafety { #twin(#(#operands),*) };
        #value.chained([#edges])
    };
    (body, helpers)
}
