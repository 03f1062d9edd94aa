//! The operators that examine a gradient: `check_grad!`, `assert_grad!` and `time_grad!`.
//!
//! They need no twin of their own. Their drivers get the plain subject and its `value_and_grad!`, as a user would.

use super::call::{Call, Role, varied_flag};
use crate::spelling::{Runtime, hidden};
use adjoin_frontend::opaque::types::parameters;
use adjoin_frontend::opaque::{Meaning, Names, Operator, Subject};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ExprClosure, Pat};

/// The subject of such an operator.
pub(super) struct Doubted {
    plain: TokenStream,
    value_and_grad: TokenStream,
    /// The name of each parameter. A method's are not known.
    parameters: Vec<String>,
    is_method: bool,
}

fn name_of(pattern: &Pat) -> String {
    match pattern {
        Pat::Type(typed) => name_of(&typed.pat),
        Pat::Reference(reference) => name_of(&reference.pat),
        Pat::Ident(binding) => binding.ident.to_string(),
        other => other.to_token_stream().to_string(),
    }
}

impl Doubted {
    /// The subject, if the operator is one of these.
    pub(super) fn of(operator: Operator, subject: &TokenStream, names: &Names) -> syn::Result<Option<Doubted>> {
        if !matches!(operator, Operator::CheckGrad | Operator::AssertGrad | Operator::TimeGrad) {
            return Ok(None);
        }
        let (plain, parameters, is_method): (TokenStream, Vec<String>, bool) = match Subject::parse(subject.clone())? {
            Subject::Closure(closure) => {
                let parameters: Vec<String> = closure.inputs.iter().map(name_of).collect();
                (ExprClosure { capture: None, ..closure }.into_token_stream(), parameters, false)
            }
            Subject::Path(named) => {
                let meaning: Meaning = names.meaning(&named.path, true);
                let parameters: Vec<String> = match meaning {
                    Meaning::Marked(function) => {
                        parameters(&function.signature).map(|each| name_of(&each.pat)).collect()
                    }
                    _ => Vec::new(),
                };
                (named.to_token_stream(), parameters, matches!(meaning, Meaning::OfDerived { .. }))
            }
        };
        let gradient: Call = Call::new(Operator::ValueAndGrad, names, None);
        Ok(Some(Doubted {
            value_and_grad: super::print_closure(&gradient, plain.clone())?,
            plain,
            parameters,
            is_method,
        }))
    }

    /// Calls the driver.
    pub(super) fn drive(&self, call: &Call, arguments: &[(Ident, Role)], copies: &[Ident]) -> TokenStream {
        let (point, paths, mapping): (Ident, Ident, Ident) = (hidden("point"), hidden("paths"), hidden("mapping"));
        let (mut naming, mut copied): (TokenStream, Vec<TokenStream>) = (TokenStream::new(), Vec::new());
        for (index, (argument, role)) in arguments.iter().enumerate() {
            let probe: TokenStream = quote!(#Runtime::bridge::probe::<f64, _, _>(&#argument));
            let part: TokenStream = match role {
                Role::Unchanged | Role::Constant => {
                    copied.push(quote!(::core::clone::Clone::clone(&#argument)));
                    continue;
                }
                Role::Lent(_) => {
                    let message: &str = "adjoin: a function with a `&mut` parameter cannot be run again: make the buffer inside a closure";
                    return quote!(::core::compile_error!(#message));
                }
                Role::Varied => quote!(#Runtime::operator::Part(&#argument)),
                Role::Probed => quote!(#probe.part(&#argument)),
            };
            let name: String = self.parameters.get(index).cloned().unwrap_or_else(|| format!("argument{index}"));
            let flag: Ident = varied_flag(index);
            naming.extend(quote!(#part.push_paths(#name, &mut #paths);));
            copied.push(quote!(#mapping.field(#flag, |#mapping| #probe.shifted(&#argument, #mapping))));
        }
        let applied = |function: &TokenStream| -> TokenStream {
            let arguments: TokenStream = quote!((#(#copies,)*));
            if self.is_method {
                quote!(|#arguments| #Runtime::operator::Padded::call(&(#function), #arguments))
            } else {
                quote!(|#arguments| (#function)#arguments)
            }
        };
        let (statements, plain, gradient) =
            (call.point(arguments, &point), applied(&self.plain), applied(&self.value_and_grad));
        let paths: Option<TokenStream> = (call.operator != Operator::TimeGrad)
            .then(|| quote!({ let mut #paths = ::std::vec::Vec::new(); #naming #paths },));
        let driver: Ident = Ident::new(call.operator.name(), Span::call_site());
        quote!(#statements #Runtime::check::#driver(#point, #paths |#mapping| (#(#copied,)*), #plain, #gradient))
    }
}
