//! The standard traits of a twin. A derive cannot see the others, so each `impl` holds if the plain type has the trait.

use super::{Derived, Making, Member, variants};
use crate::item::implementation::ask_for_twin;
use crate::spelling::{Runtime, hidden, mode_parameter};
use adjoin_frontend::opaque::{Beside, OwnClone, Surroundings};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// The twin of a `Clone` that needs no attribute, since it stands beside its type.
fn implied_clone(own_clone: &OwnClone) -> Option<TokenStream> {
    let OwnClone::Unmarked(text) = own_clone else { return None };
    let block: syn::ItemImpl = syn::parse_str(text).ok()?;
    let surroundings: Surroundings = Surroundings::around(&block, Span::call_site());
    Some(ask_for_twin(&block, false, &surroundings).map_or_else(syn::Error::into_compile_error, |(twin, _)| twin))
}

impl Derived {
    pub(super) fn forwarded_traits(&self, beside: &Beside) -> TokenStream {
        let own_clone: Option<&OwnClone> = beside.own_clone.as_ref();
        let (parameters, _, clause) = self.twin.generics.split_for_impl();
        let (twin, name, mode) = (self.twin_type(), &self.twin.ident, mode_parameter());
        let own = clause.iter().flat_map(|clause| &clause.predicates);
        let own: TokenStream = quote!(#(#own,)*);
        let types: Vec<&Ident> = self.plain.generics.type_params().map(|parameter| &parameter.ident).collect();
        // `for<'any>` lets a bound be false without an error.
        let if_plain_is = |bound: TokenStream| {
            let (plain, bounds) = (self.plain_type(), self.plain_bounds());
            let of_plain: Option<TokenStream> =
                self.mark.is_projected.then(|| quote!(#(#bounds,)* for<'any> #plain: #bound,));
            quote!(where #own #(#types: #bound,)* #of_plain)
        };
        let (if_clone, if_copy) =
            (if_plain_is(quote!(::core::clone::Clone)), if_plain_is(quote!(::core::marker::Copy)));
        let twin_fields =
            variants(&self.twin).into_iter().flat_map(|variant| variant.members).map(|member| &member.field.ty);
        let probe = |field: TokenStream| quote!(#Runtime::bridge::probe::<#mode, _, _>(#field));
        let (cloned, clone_twin): (TokenStream, Option<TokenStream>) =
            (self.cloned(own_clone), own_clone.and_then(implied_clone));
        // The bounds of the user's `impl` are not known here.
        let if_own: Option<TokenStream> = own_clone
            .filter(|own| **own != OwnClone::Elsewhere)
            .map(|_| quote!(for<'any> Self: #Runtime::bridge::OwnClone,));
        let default: Option<TokenStream> = self.mark.is_projected.then(|| {
            let (plain, if_default) = (self.plain_type(), if_plain_is(quote!(::core::default::Default)));
            let value: TokenStream = quote!(<#plain as ::core::default::Default>::default());
            let built: TokenStream = self.rebuild(value, &self.plain.ident, name, Making::Move, |Member { binding, .. }| {
                let probe: TokenStream = probe(quote!(&#binding));
                quote!(#probe.field_into_twin(#binding))
            });
            quote!(impl #parameters ::core::default::Default for #twin #if_default { #[inline] fn default() -> Self { #built } })
        });
        let (debug, if_debug) =
            (self.debug(beside.has_own_debug && self.mark.converts), if_plain_is(quote!(::core::fmt::Debug)));
        let inspected: Option<TokenStream> = (!self.needs_bounds()).then(|| self.inspected_traits());
        quote! {
            impl #parameters ::core::clone::Clone for #twin #if_clone #if_own { #[inline] fn clone(&self) -> Self { #cloned } }
            impl #parameters ::core::marker::Copy for #twin #if_copy #if_own #(for<'any> #twin_fields: ::core::marker::Copy,)* {}
            impl #parameters ::core::fmt::Debug for #twin #if_debug { #debug }
            #clone_twin
            #default
            #inspected
        }
    }

    /// The twin of the type's own `clone` if there is one, and else a clone of each field.
    fn cloned(&self, own_clone: Option<&OwnClone>) -> TokenStream {
        let (name, mode): (&Ident, Ident) = (&self.twin.ident, mode_parameter());
        let refusal: String = format!(
            "adjoin: the `Clone` of `{}` is not differentiable: add `#[adjoin::differentiable]` to its `impl`",
            self.plain.ident
        );
        let otherwise: TokenStream = match own_clone {
            Some(_) => quote!(::core::panic!(#refusal)),
            None => self.rebuild(
                quote!(self),
                name,
                name,
                Making::Clone,
                |Member { binding, .. }| quote!(#Runtime::bridge::probe::<#mode, _, _>(#binding).field_clone(#binding)),
            ),
        };
        quote!(#Runtime::bridge::probe::<#mode, _, _>(self).clone_or(self, || #otherwise))
    }

    /// Prints the twin's fields, since not every twin has a plain copy, unless the type's `Debug` `is_own`.
    fn debug(&self, is_own: bool) -> TokenStream {
        let (formatter, mode): (Ident, Ident) = (hidden("formatter"), mode_parameter());
        let arms = variants(&self.plain).into_iter().map(|variant| {
            let (pattern, label) =
                (variant.pattern(&self.twin.ident), variant.name.unwrap_or(&self.plain.ident).to_string());
            let is_named: bool = matches!(variant.fields, syn::Fields::Named(_));
            let builder: TokenStream = if is_named { quote!(debug_struct) } else { quote!(debug_tuple) };
            let fields = variant.members.iter().map(|Member { field, binding, .. }| {
                let name = field.ident.iter().map(Ident::to_string);
                quote!(.field(#(#name,)* #Runtime::bridge::probe::<#mode, _, _>(#binding).field_debug(#binding)))
            });
            quote!(#pattern => #formatter.#builder(#label) #(#fields)* .finish(),)
        });
        let body: TokenStream = if is_own {
            quote!(::core::fmt::Debug::fmt(&#Runtime::convert::as_text::<#mode, Self>(self), #formatter))
        } else {
            quote!(match self { #(#arms)* _ => ::core::unreachable!() })
        };
        quote!(fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #body })
    }

    /// The traits that only look at a value, which a plain copy answers.
    fn inspected_traits(&self) -> TokenStream {
        let (parameters, _, _) = self.twin.generics.split_for_impl();
        let (twin, mode) = (self.twin_type(), mode_parameter());
        let parameters: syn::Generics = syn::parse_quote!(#parameters);
        let parameters = parameters.params;
        quote!(#Runtime::inspected_traits!([#parameters] #mode, #twin);)
    }
}
