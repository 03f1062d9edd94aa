//! What makes a derived gradient serialize when the feature `serde` is on.

use super::variants;
use crate::spelling::Runtime;
use adjoin_frontend::opaque::syntax::mentions;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{DeriveInput, Type};

/// Items, and then the attributes for the gradient's definition.
///
/// A feature must not break a type that never uses it, so each field that may not serialize becomes a bound, with a
/// lifetime that keeps rustc from testing it early. Bounds are text, which an alias spares from naming the user's types.
pub(super) fn attributes(gradient: &DeriveInput) -> TokenStream {
    let serde: TokenStream = quote!(#Runtime::serde);
    let parameters: Vec<&Ident> = gradient.generics.type_params().map(|parameter| &parameter.ident).collect();
    let members = variants(gradient).into_iter().flat_map(|variant| variant.members);
    let is_closed = |ty: &Type| !mentions(ty, |name| *name == gradient.ident || parameters.contains(&name));
    let (aliases, types): (Vec<Ident>, Vec<&Type>) = members
        .filter(|member| is_closed(&member.field.ty))
        .map(|member| (format_ident!("__Field{}", member.number), &member.field.ty))
        .unzip();
    let bounded: Vec<&Ident> = aliases.iter().chain(parameters).collect();
    let serialize: String = quote!(#(for<'any> #bounded: #serde::Serialize),*).to_string();
    let deserialize: String = quote!(#(#bounded: #serde::Deserialize<'de>),*).to_string();
    let path: String = serde.to_string();
    quote! {
        #(type #aliases = #types;)*
        #[derive(#serde::Serialize, #serde::Deserialize)]
        #[serde(crate = #path, bound(serialize = #serialize, deserialize = #deserialize))]
    }
}
