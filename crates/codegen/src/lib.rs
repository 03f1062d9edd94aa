//! Prints adjoin's twins and kernels as Rust.
//!
//! A macro expands in two stages. The first emits the user's item and its mark, and asks rustc which of the names in
//! it are marked. The second, [`answered`], gets the answers and prints the twin.

mod ask;
mod derive;
mod item;
pub mod kernel;
mod operator;
mod primitive;
mod report;
mod spelling;
mod twin;

pub use adjoin_frontend::opaque::Operator;

use adjoin_frontend::opaque::primitive::Rule;
use ask::{Answered, Job};
use proc_macro2::TokenStream;
use quote::quote;
use std::cell::Cell;

thread_local! {
    static LATE_ERROR: Cell<Option<syn::Error>> = const { Cell::new(None) };
}

/// Fails the stage once it is through, from a visitor that cannot return an error.
fn report_later(error: syn::Error) {
    LATE_ERROR.set(LATE_ERROR.take().or(Some(error)));
}

/// Runs one stage. If it fails, `kept` is still emitted, so that the user sees one error.
fn expand(kept: TokenStream, stage: impl FnOnce() -> syn::Result<TokenStream>) -> TokenStream {
    spelling::find_runtime();
    let expansion: syn::Result<TokenStream> = stage();
    LATE_ERROR.take().map_or(expansion, Err).unwrap_or_else(|error| {
        let error: TokenStream = error.to_compile_error();
        quote!(#kept #error)
    })
}

/// Expands `#[differentiable]`.
pub fn differentiable(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item::without_own_attributes(item.clone()), || item::marked(arguments, item))
}

/// Expands an item of a marked module or function.
pub fn member(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item::without_own_attributes(item.clone()), || item::member(arguments, item))
}

/// Expands `#[primitive(..)]`.
pub fn primitive(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(item::without_own_attributes(item.clone()), || primitive::expand(arguments, item))
}

/// Expands `#[derive(Differentiable)]`.
pub fn derive(definition: TokenStream) -> TokenStream {
    expand(TokenStream::new(), || derive::explicit(syn::parse2(definition)?))
}

/// Expands an operator in plain code.
pub fn operator(operator: Operator, subject: TokenStream) -> TokenStream {
    expand(TokenStream::new(), || operator::ask(operator, subject))
}

/// Expands `report!`.
pub fn report(function: TokenStream) -> TokenStream {
    expand(TokenStream::new(), || syn::parse2(function).map(report::ask_about))
}

/// Expands the second stage of any macro.
pub fn answered(input: TokenStream) -> TokenStream {
    expand(TokenStream::new(), || {
        let Answered { job, names, surroundings } = syn::parse2(input)?;
        match job {
            Job::Function(number, function) if let Some(rule) = Rule::of(&function.attrs) => {
                Ok(primitive::print(number, &rule, &function, names, &surroundings))
            }
            Job::Function(number, function) => item::function::print(number, &function, names, &surroundings),
            Job::Impl(is_explicit, block) => item::implementation::print(&block, is_explicit, names, &surroundings),
            Job::DefaultBody(generics, method) => {
                Ok(item::traits::print_body(&generics, &method, names, &surroundings))
            }
            Job::Report(named) => report::print(named, &names),
            Job::Operator(operator, subject) => operator::print(operator, subject, names),
        }
    })
}
