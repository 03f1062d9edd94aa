//! A marked `use`, which brings the twins of its types and traits along.

use crate::spelling::{Unlinted, twin_name};
use crate::twin::Types;
use adjoin_frontend::opaque::syntax::last_name;
use adjoin_frontend::opaque::{Declared, Names, Origin};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{ItemUse, Path};

/// The `use`, and another for each twin.
pub(super) fn expand(import: &ItemUse) -> TokenStream {
    let (mut names, unaware): (Names, Names) = Default::default();
    names.declare(&import.clone().into());
    let twin = |(name, path): (&String, &Path)| {
        Origin::of_import(path, last_name(path).span()).filter(|kind| *kind != Declared::Other)?;
        let name: Ident = if name.starts_with('_') {
            Ident::new("_", Span::call_site())
        } else {
            twin_name(&syn::parse_str(name).ok()?)
        };
        let (visibility, twin): (&syn::Visibility, Path) = (&import.vis, Types::new(&unaware, quote!()).sibling(path));
        Some(quote!(#Unlinted #[doc(hidden)] #visibility use #twin as #name;))
    };
    let twins: TokenStream = names.imported_by_name().filter_map(twin).collect();
    quote!(#import #twins)
}
