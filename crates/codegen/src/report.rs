//! `report!`, which reads the text that the function's own expansion left.

use crate::ask::{Job, ask};
use crate::item::function::companion;
use crate::spelling::Runtime;
use crate::twin::Types;
use adjoin_frontend::opaque::questions::Questions;
use adjoin_frontend::opaque::syntax::last_name;
use adjoin_frontend::opaque::{Meaning, Names, Surroundings};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, ExprPath};

/// The constant beside a method's twin that holds its report.
pub(crate) fn constant_of(method: &Ident) -> Ident {
    format_ident!("report_on_{}", method)
}

/// The first stage.
pub(crate) fn ask_about(named: ExprPath) -> TokenStream {
    let surroundings: Surroundings = Surroundings::around(&quote!(report #named), Span::call_site());
    let mut questions: Questions = Questions::new(&surroundings.names());
    questions.visit_subject(named.clone().into());
    let expansion: TokenStream = ask(questions, &surroundings, &Job::Report(named));
    quote!((#expansion))
}

/// The second stage.
pub(crate) fn print(mut named: ExprPath, names: &Names) -> syn::Result<TokenStream> {
    let name: Ident = last_name(&named.path).clone();
    match names.meaning(&named.path, true) {
        Meaning::Marked(function) => {
            let companion: TokenStream = companion(function);
            Ok(quote!({ #[allow(unused_imports)] use #Runtime::kernel::Unreported as _; #companion::REPORT }))
        }
        Meaning::OfDerived { .. } => {
            named.path.segments.last_mut().into_iter().for_each(|last| last.ident = constant_of(&name));
            Ok(Types::new(names, quote!(f64)).twin_value(names, &named))
        }
        _ => {
            let message: String = format!("adjoin: `{name}` has no report: add `#[adjoin::differentiable]` to it");
            Err(Error::new_spanned(named, message))
        }
    }
}
