//! The twin of a solver: it runs on plain floats, and the runtime differentiates the equation that it solved.

use super::{Parameter, Primitive, probed};
use crate::spelling::{Runtime, hidden, mode_parameter};
use adjoin_frontend::opaque::syntax::{bare_type, last_name, type_arguments};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, Type};

/// The solution inside an `Option` or a `Result`.
fn solution_in(result: &Type) -> Option<&Type> {
    let Type::Path(named) = bare_type(result) else { return None };
    let is_fallible: bool = ["Option", "Result"].iter().any(|wrapper| last_name(&named.path) == wrapper);
    type_arguments(&named.path).next().filter(|_| is_fallible)
}

/// The body of the twin, and the twin of the formula. `kind` is a variant of the runtime's `Equation`.
pub(super) fn print(primitive: &Primitive, formula: &Expr, kind: TokenStream) -> (TokenStream, TokenStream) {
    let (mode, solution, name): (Ident, Ident, Ident) =
        (mode_parameter(), hidden("solution"), format_ident!("equation"));
    let (reverse, title): (TokenStream, String) =
        (quote!(#Runtime::Reverse<f64>), primitive.mark.signature.ident.to_string());
    let stopped = |parameter: &Parameter| -> TokenStream {
        let argument: &Ident = &parameter.argument;
        probed("stop", if parameter.is_named_in(formula) { parameter.copy() } else { quote!(#argument) }, &mode)
    };
    let (arguments, lowered, plain) =
        (primitive.arguments(), primitive.parameters.iter().map(stopped), primitive.plain_call());
    let constants = primitive.named_in(formula).map(|parameter| parameter.lifted(stopped(parameter), &reverse));
    let copies = primitive.named_in(formula).map(Parameter::copy);
    let (linearized, active) = (primitive.member(&name, &reverse), primitive.member(&name, &quote!(#mode)));
    let differentiated: TokenStream = quote! {
        #Runtime::primitive::Equation::#kind.differentiate::<#mode, _>(
            #title,
            #solution,
            |#solution| #linearized(#(#constants,)* #solution),
            |#solution| #active(#(#copies,)* #solution),
        )
    };
    let inside: Option<&Type> = solution_in(primitive.result);
    let result: TokenStream = match inside {
        Some(_) => quote!(#solution.map(|#solution| #differentiated)),
        None => differentiated,
    };
    let unknowns: &Type = inside.unwrap_or(primitive.result);
    let body: TokenStream = quote!(let #solution = { #(let #arguments = #lowered;)* #plain }; #result);
    (body, primitive.formula(&name, formula, unknowns, unknowns))
}
