//! The gradient of a derived type: the same variants and fields, each with the gradient of its own.

use super::{Derived, Making, Member, Variant, fields_mut, stripped, variants};
use crate::spelling::{Runtime, hidden};
use crate::twin::with_static_lifetimes;
use adjoin_frontend::opaque::desugar::substitute;
use adjoin_frontend::opaque::is_constant;
use adjoin_frontend::opaque::syntax::{is_capitalized, last_name, mentions, mentions_any};
use adjoin_frontend::opaque::types::resists_conversion;
use adjoin_frontend::opaque::vocabulary::{CONTAINERS, is_in};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashMap;
use syn::visit_mut::{self, VisitMut};
use syn::{DeriveInput, Field, Generics, Type, parse_quote};

/// The constant that tells whether a field has a gradient.
pub(super) fn varied_flag(number: usize) -> Ident {
    format_ident!("__IS_VARIED_{number}")
}

/// Puts the gradient's type in the place of the type's own.
struct Recursion<'derive>(&'derive Ident, &'derive TokenStream);

impl VisitMut for Recursion<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(named) if last_name(&named.path) == self.0 => *ty = Type::Verbatim(self.1.clone()),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}

impl Derived {
    fn is_type_parameter(&self, name: &Ident) -> bool {
        self.plain.generics.type_params().any(|parameter| parameter.ident == *name)
    }

    /// Whether the field is constant by its syntax: it is marked so, or holds code.
    fn is_fixed(&self, field: &Field) -> bool {
        let is_function = |name: &Ident| self.names.bounds(name).iter().any(resists_bound);
        fn resists_bound(bound: &syn::Path) -> bool {
            mentions_any(&last_name(bound), &["Fn", "FnMut", "FnOnce"])
        }
        let has_parameter: bool = mentions(&field.ty, |name| self.is_type_parameter(name));
        !self.is_explicit
            || is_constant(&field.attrs)
            || mentions(&field.ty, is_function)
            || (has_parameter && (resists_conversion(&field.ty) || mentions_any(&field.ty, &["PhantomData", "mut"])))
    }

    fn is_recursive(&self, field: &Field) -> bool {
        mentions(&field.ty, |name| *name == self.plain.ident)
    }

    /// Whether the gradient needs a box where the type has a pointer whose gradient is its target's.
    fn is_boxed(&self, field: &Field) -> bool {
        let is_counted: bool = mentions_any(&field.ty, &["Rc", "Arc"]);
        let is_shared: bool = is_counted || field.ty.to_token_stream().to_string().contains('&');
        // A counted pointer to another type of the user's may lead back to this one.
        let may_lead_back: bool = is_counted
            && self.plain.generics.type_params().next().is_none()
            && mentions(&field.ty, |name| is_capitalized(name) && !is_in(CONTAINERS, name) && name != "String");
        !self.is_fixed(field) && (may_lead_back || (is_shared && self.is_recursive(field)))
    }

    pub(super) fn varied_flags(&self) -> TokenStream {
        let lengths: HashMap<String, TokenStream> = (self.plain.generics.const_params())
            .map(|constant| {
                (
                    constant.ident.to_string(),
                    if mentions_any(&constant.ty, &["bool"]) { quote!(true) } else { quote!(1) },
                )
            })
            .collect();
        let flag = |Member { number, field, .. }: Member| {
            let value: TokenStream = if self.is_fixed(field) {
                quote!(false)
            } else if mentions(&field.ty, |name| self.is_type_parameter(name)) {
                quote!(true)
            } else {
                let tested: TokenStream = substitute(with_static_lifetimes(&field.ty).into_token_stream(), &lengths);
                quote!({ use #Runtime::bridge::Otherwise as _; #Runtime::bridge::Named::<#tested>::VARIES })
            };
            let flag: Ident = varied_flag(number);
            quote!(const #flag: bool = #value;)
        };
        variants(&self.plain).into_iter().flat_map(|variant| variant.members).map(flag).collect()
    }

    /// The gradient's definition and the implementations of `Differentiable`.
    ///
    /// A field that depends on the type's parameters gets a parameter of its own, so that no bound carries over.
    pub(super) fn gradient(&self) -> TokenStream {
        let name: Ident = format_ident!("{}Gradient", self.plain.ident);
        let shapes: Vec<Variant> = variants(&self.plain);
        let members: Vec<&Member> = shapes.iter().flat_map(|variant| &variant.members).collect();
        let selected = |ty: &Type, number: usize| {
            let flag: Ident = varied_flag(number);
            quote!(#Runtime::bridge::SelectGradient<#ty, #flag>)
        };
        let is_generic = |field: &Field| {
            let is_lifetime =
                |name: &Ident| self.plain.generics.lifetimes().any(|parameter| parameter.lifetime.ident == *name);
            !self.is_fixed(field)
                && !self.is_recursive(field)
                && mentions(&field.ty, |name| self.names.is_parameter(name) || is_lifetime(name))
        };
        let parameter = |number: usize| format_ident!("Field{number}");
        let generic: Vec<&&Member> = members.iter().filter(|member| is_generic(member.field)).collect();
        let parameters: Vec<Ident> = generic.iter().map(|member| parameter(member.number)).collect();
        let arguments = generic.iter().map(|member| selected(&member.field.ty, member.number));
        let own_type: TokenStream = quote!(#name<#(#parameters),*>);

        let mut definition: DeriveInput = stripped(&self.plain, name.clone());
        let linear: TokenStream = quote!(#Runtime::Linear);
        definition.generics = parse_quote!(<#(#parameters: #linear),*>);
        for (field, &Member { number, field: plain, .. }) in
            fields_mut(&mut definition).into_iter().zip(members.iter().copied())
        {
            Recursion(&self.plain.ident, &own_type).visit_type_mut(&mut field.ty);
            let gradient: TokenStream = selected(&with_static_lifetimes(&field.ty), number);
            field.ty = Type::Verbatim(match () {
                () if self.is_fixed(plain) => quote!(()),
                () if is_generic(plain) => parameter(number).into_token_stream(),
                () if self.is_boxed(plain) => quote!(::std::boxed::Box<#gradient>),
                () => gradient,
            });
        }

        let mut generics: Generics = self.plain.generics.clone();
        let is_varied = |name: &Ident| {
            members
                .iter()
                .any(|member| !self.is_fixed(member.field) && mentions(&member.field.ty, |other| other == name))
        };
        for varied in self.plain.generics.type_params().map(|parameter| &parameter.ident).filter(|name| is_varied(name))
        {
            generics.make_where_clause().predicates.push(parse_quote!(#varied: #Runtime::Differentiable));
        }
        let (plain_parameters, _, bounds) = generics.split_for_impl();
        let (own_parameters, _, _) = definition.generics.split_for_impl();
        let (plain, of_plain, of_gradient) =
            (self.plain_type(), self.methods(&self.plain.ident, &name), self.methods(&name, &name));
        let serde: TokenStream = super::serialize::definition(&definition);
        quote! {
            #Runtime::serializable! {
                [#serde]
                #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::cmp::PartialEq)]
                #definition
            }
            #Runtime::comparable! { [#own_parameters] #own_type }
            impl #plain_parameters #Runtime::Differentiable for #plain #bounds {
                type Gradient = #name<#(#arguments),*>;
                #of_plain
            }
            impl #own_parameters #Runtime::Differentiable for #own_type {
                type Gradient = Self;
                #of_gradient
            }
        }
    }

    /// The methods of `Differentiable` for `source`, which is the type or its gradient.
    fn methods(&self, source: &Ident, gradient: &Ident) -> TokenStream {
        let (action, other): (Ident, Ident) = (hidden("action"), hidden("gradient"));
        let paired = |member: &Member| hidden(&format!("gradient{}", member.number));
        let call = |member: &Member, method: TokenStream, arguments: TokenStream| {
            let flag: TokenStream =
                if source == gradient { quote!(true) } else { varied_flag(member.number).into_token_stream() };
            let binding: &Ident = &member.binding;
            quote!(#Runtime::bridge::IsDifferentiable::<#flag>::#method(#binding, #arguments))
        };
        let shapes: Vec<Variant> = variants(&self.plain);
        let patterns: Vec<TokenStream> = shapes.iter().map(|variant| variant.pattern(source)).collect();
        let pairs: Vec<TokenStream> =
            shapes.iter().map(|variant| variant.pattern_of(gradient, variant.members.iter().map(paired))).collect();
        let each = |part: &dyn Fn(&Member) -> TokenStream| -> Vec<TokenStream> {
            shapes.iter().map(|variant| variant.members.iter().map(part).collect()).collect()
        };
        let statement = |call: TokenStream| quote!(#call;);
        let visits = each(&|member| statement(call(member, quote!(for_each_float), quote!(#action))));
        let updates = each(&|member| statement(call(member, quote!(update_floats), quote!(#action))));
        let refills = each(&|member| {
            let paired: Ident = paired(member);
            statement(call(member, quote!(refill), quote!(#paired, #action)))
        });
        let tests = each(&|member| {
            let test: TokenStream = call(member, quote!(fits), paired(member).into_token_stream());
            quote!(&& #test)
        });
        let (name, paths): (Ident, Ident) = (hidden("name"), hidden("paths"));
        let namings = shapes.iter().map(|variant| -> TokenStream {
            let naming = |(member, field): (&Member, syn::Member)| {
                let suffix: String = format!(".{}", field.to_token_stream());
                statement(call(member, quote!(push_paths), quote!(&[#name, #suffix].concat(), #paths)))
            };
            variant.members.iter().zip(variant.fields.members()).map(naming).collect()
        });
        let built: TokenStream = self.rebuild(quote!(self), source, gradient, Making::Conversion, |member| {
            let part: TokenStream = call(member, quote!(gradient_from), quote!(#action));
            if source != gradient && self.is_boxed(member.field) { quote!(::std::boxed::Box::new(#part)) } else { part }
        });
        let (function, own) = (quote!(::core::ops::FnMut), quote!(<Self as #Runtime::Differentiable>));
        quote! {
            #[inline]
            fn for_each_float(&self, #action: &mut impl #function(f64)) {
                match self { #(#patterns => { #visits })* _ => {} }
            }
            #[inline]
            fn update_floats(&mut self, #action: &mut impl #function(f64) -> f64) {
                match self { #(#patterns => { #updates })* _ => {} }
            }
            #[inline]
            fn gradient_from(&self, #action: &mut impl #function() -> f64) -> #own::Gradient {
                #built
            }
            #[inline]
            fn refill(&self, #other: &mut #own::Gradient, #action: &mut impl #function() -> f64) {
                match (self, #other) {
                    #((#patterns, #pairs) => { #refills })*
                    (_, #other) => *#other = #own::gradient_from(self, #action),
                }
            }
            fn push_paths(&self, #name: &str, #paths: &mut ::std::vec::Vec<::std::string::String>) {
                match self { #(#patterns => { #namings })* _ => {} }
            }
            fn fits(&self, #other: &#own::Gradient) -> bool {
                match (self, #other) { #((#patterns, #pairs) => true #tests,)* _ => false }
            }
        }
    }
}
