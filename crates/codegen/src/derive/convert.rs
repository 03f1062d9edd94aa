//! The conversions of a derived type and of its twin, field by field.

use super::gradient::varied_flag;
use super::{Derived, Making, Member, variants};
use crate::spelling::{Runtime, hidden, mode_parameter};
use crate::twin::add_mode;
use adjoin_frontend::opaque::desugar::substitute;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::{Generics, WherePredicate, parse_quote};

impl Derived {
    /// The plain type's bounds, as predicates.
    pub(super) fn plain_bounds(&self) -> Vec<WherePredicate> {
        let generics: &Generics = &self.plain.generics;
        let inline = generics.type_params().filter(|parameter| !parameter.bounds.is_empty()).map(|parameter| {
            let bounds = parameter.bounds.iter().filter(|bound| !bound.to_token_stream().to_string().starts_with('?'));
            let name: &Ident = &parameter.ident;
            parse_quote!(#name: #(#bounds)+*)
        });
        inline.chain(generics.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned())).collect()
    }

    pub(super) fn conversions(&self) -> TokenStream {
        let mut plain_generics: Generics = self.plain.generics.clone();
        add_mode(&mut plain_generics);
        let of_plain: TokenStream = self.conversion(&self.plain.ident, self.plain_type(), plain_generics);
        let of_twin: TokenStream = self.conversion(&self.twin.ident, self.twin_type(), self.twin.generics.clone());
        let (parameters, _, _) = self.twin.generics.split_for_impl();
        let (twin, settled) = (self.twin_type(), quote!(#Runtime::convert::Settled<#Runtime::convert::TwinSide>));
        let types = self.plain.generics.type_params().map(|parameter| &parameter.ident);
        quote!(#of_plain #of_twin impl #parameters #settled for #twin where #(#types: #settled),* {})
    }

    fn conversion(&self, source: &Ident, source_type: TokenStream, mut generics: Generics) -> TokenStream {
        let (plain, twin, mode) = (&self.plain.ident, &self.twin.ident, mode_parameter());
        let convert: TokenStream = quote!(#Runtime::convert::Convert<#mode>);
        let lowered: HashMap<String, TokenStream> =
            (self.plain.generics.type_params().map(|parameter| &parameter.ident))
                .map(|name| (name.to_string(), quote!(<#name as #convert>::Plain)))
                .collect();
        let predicates = &mut generics.make_where_clause().predicates;
        for syn::TypeParam { ident, .. } in self.plain.generics.type_params() {
            predicates.push(parse_quote!(#ident: #convert));
        }
        for bound in self.plain_bounds() {
            let bound: TokenStream = substitute(bound.into_token_stream(), &lowered);
            predicates.push(parse_quote!(#bound));
        }
        let (parameters, _, bounds) = generics.split_for_impl();
        let twin_arguments = self.arguments(Some(&quote!(#mode)), |name| quote!(<#name as #convert>::Twin));
        let target_arguments =
            self.arguments(Some(&quote!(__Target)), |name| quote!(<#name as #convert>::In<__Target>));
        let plain_arguments = self.arguments(None, |name| lowered[&name.to_string()].clone());

        let (mapping, lowering): (Ident, Ident) = (hidden("mapping"), hidden("lowering"));
        let probe = |field: TokenStream| quote!(#Runtime::bridge::probe::<#mode, _, _>(#field));
        let to_twin = self.rebuild(quote!(self), source, twin, Making::Conversion, |Member { binding, .. }| {
            let probe: TokenStream = probe(quote!(#binding));
            quote!(#probe.field_to_twin(#binding))
        });
        let into_twin = self.rebuild(quote!(self), source, twin, Making::Move, |Member { binding, .. }| {
            let probe: TokenStream = probe(quote!(&#binding));
            quote!(#probe.field_into_twin(#binding))
        });
        let converted =
            self.rebuild(quote!(self), source, twin, Making::Conversion, |Member { binding, number, .. }| {
                let (probe, flag): (TokenStream, Ident) = (probe(quote!(#binding)), varied_flag(*number));
                quote!(#mapping.field(#flag, |#mapping| #probe.field_convert(#binding, #mapping)))
            });
        let to_plain = self.rebuild(quote!(self), source, plain, Making::Conversion, |Member { binding, .. }| {
            let probe: TokenStream = probe(quote!(#binding));
            quote!(#probe.field_to_plain(#binding, #lowering))
        });
        let (indices, patterns): (Vec<usize>, Vec<TokenStream>) =
            variants(&self.plain).iter().map(|variant| variant.pattern(source)).enumerate().unzip();
        quote! {
            impl #parameters #convert for #source_type #bounds {
                type Twin = #twin #twin_arguments;
                type In<__Target: #Runtime::Scalar> = #twin #target_arguments;
                type Plain = #plain #plain_arguments;

                #[inline]
                fn to_twin(&self) -> #twin #twin_arguments {
                    #to_twin
                }
                #[inline]
                fn into_twin(self) -> #twin #twin_arguments {
                    #into_twin
                }
                #[inline]
                fn convert<__Target: #Runtime::Scalar>(
                    &self,
                    #mapping: &mut #Runtime::convert::Mapping<impl #Runtime::convert::Leaves<#mode, __Target>>,
                ) -> #twin #target_arguments {
                    #mapping.note_shape(match self { #(#patterns => #indices,)* _ => 0 });
                    #converted
                }
                #[inline]
                fn to_plain(&self, #lowering: &mut #Runtime::convert::Lowering) -> #plain #plain_arguments {
                    #to_plain
                }
            }
        }
    }
}
