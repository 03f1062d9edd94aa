//! The twins of the hidden methods that mark rayon's work.

use super::Printer;
use crate::spelling::{hidden, runtime_at};
use adjoin_frontend::opaque::parallel::{JOIN, TASKS, TASKS_OF_SUM};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall};

impl Printer<'_> {
    /// What replaces a hidden method's call, whose receiver and arguments are printed.
    pub(super) fn parallel(&self, expr: &Expr) -> Option<TokenStream> {
        let Expr::MethodCall(ExprMethodCall { receiver, method, args, .. }) = expr else { return None };
        let span: Span = method.span();
        let (runtime, mode, items): (TokenStream, &TokenStream, Ident) =
            (runtime_at(span), &self.types.mode, hidden("items"));
        let used_for: TokenStream = match method.to_string().as_str() {
            JOIN => return Some(quote_spanned!(span=> #runtime::parallel::join::<#mode, _, _>(#args))),
            TASKS => quote!(Other),
            TASKS_OF_SUM => quote!(Sum),
            _ => return None,
        };
        Some(quote_spanned! {span=>
            (match #receiver {
                #items => #runtime::bridge::probe::<#mode, _, _>(&#items).in_tasks(#items, #runtime::parallel::Use::#used_for),
            })
        })
    }
}
