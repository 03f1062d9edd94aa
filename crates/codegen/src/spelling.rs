//! The names that generated code uses.

use proc_macro_crate::FoundCrate;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

thread_local! {
    static CRATE_NAME: RefCell<String> = const { RefCell::new(String::new()) };
    static OCCURRENCES: RefCell<HashMap<u64, u64>> = RefCell::default();
}

/// Looks up what the crate that is being compiled calls `adjoin`.
pub(crate) fn find_runtime() {
    CRATE_NAME.set(match proc_macro_crate::crate_name("adjoin") {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => "adjoin".to_owned(),
    });
}

/// The path of the runtime, at a span. An error or a panic inside a path that starts with it shows there.
pub(crate) fn runtime_at(span: Span) -> TokenStream {
    let name: Ident = CRATE_NAME.with_borrow(|name| Ident::new(name, span));
    quote_spanned!(span=> ::#name::__private)
}

/// Prints as the path of the runtime.
pub(crate) struct Runtime;

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(runtime_at(Span::call_site()));
    }
}

/// Prints as the attribute that keeps lints off generated code. The user's own item has raised them already.
pub(crate) struct Unlinted;

impl ToTokens for Unlinted {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(quote! {
            #[allow(warnings, unused, nonstandard_style, private_interfaces, private_bounds, non_local_definitions)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        });
    }
}

/// The type parameter that a twin is generic over.
pub(crate) fn mode_parameter() -> Ident {
    format_ident!("__Mode")
}

/// The name of the twin of a type or a trait.
pub(crate) fn twin_name(name: &Ident) -> Ident {
    format_ident!("__Adjoin{}", name, span = name.span())
}

/// A variable that the user's code cannot see.
pub(crate) fn hidden(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// A number that no other item has, in this crate or another.
pub(crate) fn unique_number(name: &Ident) -> u64 {
    let hasher: BuildHasherDefault<DefaultHasher> = BuildHasherDefault::default();
    let package: [Option<String>; 2] = ["CARGO_CRATE_NAME", "CARGO_PKG_VERSION"].map(|key| std::env::var(key).ok());
    let place: u64 = hasher.hash_one((package, name.to_string(), name.span().file()));
    let occurrence: u64 =
        OCCURRENCES.with_borrow_mut(|counts| *counts.entry(place).and_modify(|count| *count += 1).or_default());
    hasher.hash_one((place, occurrence))
}
