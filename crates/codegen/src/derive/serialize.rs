//! What makes a derived gradient serialize when the feature `serde` is on.

use super::fields_mut;
use crate::spelling::Runtime;
use adjoin_frontend::opaque::syntax::mentions;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{DeriveInput, Field, Type, parse_quote};

/// The gradient's definition with serde's derives, after the items that they need.
///
/// A feature must not break a type that never uses it. So a field that does not serialize is an error only when that
/// is tried: a bound on it would be circular for types that hold each other. serde's attributes are text, which an
/// alias spares from naming the user's types.
pub(super) fn definition(gradient: &DeriveInput) -> TokenStream {
    let (serde, mut definition): (TokenStream, DeriveInput) = (quote!(#Runtime::serde), gradient.clone());
    let parameters: Vec<&Ident> = gradient.generics.type_params().map(|parameter| &parameter.ident).collect();
    let fields: Vec<&mut Field> = fields_mut(&mut definition);
    let is_closed = |ty: &Type| !mentions(ty, |name| *name == gradient.ident || parameters.contains(&name));
    let alias = |(number, field): (usize, &mut Field)| {
        let (alias, ty): (Ident, &Type) = (format_ident!("__Field{number}"), &field.ty);
        let (item, path): (TokenStream, String) = (quote!(type #alias = #Runtime::Serialized<#ty>;), alias.to_string());
        field.attrs.push(parse_quote!(#[serde(with = #path)]));
        item
    };
    let aliases: TokenStream = fields.into_iter().filter(|field| is_closed(&field.ty)).enumerate().map(alias).collect();
    let serialize: String = quote!(#(#parameters: #serde::Serialize),*).to_string();
    let deserialize: String = quote!(#(#parameters: #serde::Deserialize<'de>),*).to_string();
    let path: String = serde.to_string();
    quote! {
        use #Runtime::Unserializable as _;
        #aliases
        #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::cmp::PartialEq, #serde::Serialize, #serde::Deserialize)]
        #[serde(crate = #path, bound(serialize = #serialize, deserialize = #deserialize))]
        #definition
    }
}
