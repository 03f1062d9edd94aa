//! `#[derive(Differentiable)]`: a twin beside the type, the conversions between them, and a gradient.

mod convert;
mod forward;
mod gradient;
mod refusals;
mod serialize;

use crate::ask::leave_mark;
use crate::spelling::{Runtime, Unlinted, hidden, mode_parameter, twin_name};
use crate::twin::{self, Types};
use adjoin_frontend::opaque::desugar::{BoundNames, Desugar, substitute};
use adjoin_frontend::opaque::file::{self, Place};
use adjoin_frontend::opaque::syntax::{mentions, mentions_any};
use adjoin_frontend::opaque::types::{flow_of, table_leaves};
use adjoin_frontend::opaque::vocabulary::{TEXT_TYPES, is_in};
use adjoin_frontend::opaque::{Beside, Implied, Mark, MarkedType, Names, Surroundings};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::visit_mut::VisitMut;
use syn::{Data, DeriveInput, Error, Field, Fields, GenericParam, Generics, Type, TypeParamBound, parse_quote};

/// A struct or an enum, with what the parts of the derive share.
struct Derived {
    /// The definition, with aliases and `Self` spelled out in its fields.
    plain: DeriveInput,
    twin: DeriveInput,
    names: Names,
    mark: MarkedType,
    /// Whether the user asked for the derive. A twin that is only implied has no gradient.
    is_explicit: bool,
}

/// One field of a struct or a variant.
struct Member<'ast> {
    /// Its position among the fields of all variants.
    number: usize,
    field: &'ast Field,
    binding: Ident,
}

/// How a value is made from another, which decides what becomes of its cells.
#[derive(Clone, Copy)]
enum Making {
    Move,
    Clone,
    /// From a reference. The cells are shared if others keep using the original.
    Conversion,
}

/// The struct, or one variant.
struct Variant<'ast> {
    name: Option<&'ast Ident>,
    fields: &'ast Fields,
    members: Vec<Member<'ast>>,
}

impl Variant<'_> {
    /// A pattern or a literal of the type `owner`, with these parts.
    fn with(&self, owner: &Ident, parts: impl IntoIterator<Item: ToTokens>) -> TokenStream {
        let (name, members, parts) = (self.name.into_iter(), self.fields.members(), parts.into_iter());
        quote!(#owner #(::#name)* { #(#members: #parts,)* })
    }

    /// The pattern that binds each field.
    fn pattern(&self, owner: &Ident) -> TokenStream {
        self.pattern_of(owner, self.members.iter().map(|member| &member.binding))
    }

    fn pattern_of(&self, owner: &Ident, bindings: impl IntoIterator<Item: ToTokens>) -> TokenStream {
        let (name, members, bindings) = (self.name.into_iter(), self.fields.members(), bindings.into_iter());
        quote!(#owner #(::#name)* { #(#members: #bindings,)* .. })
    }
}

fn variants(definition: &DeriveInput) -> Vec<Variant<'_>> {
    let named: Vec<(Option<&Ident>, &Fields)> = match &definition.data {
        Data::Struct(data) => vec![(None, &data.fields)],
        Data::Enum(data) => data.variants.iter().map(|variant| (Some(&variant.ident), &variant.fields)).collect(),
        Data::Union(_) => Vec::new(),
    };
    let mut numbers = 0..;
    let mut variants: Vec<Variant> = Vec::new();
    for (name, fields) in named {
        let member = |(field, number)| Member { number, field, binding: hidden(&format!("field{number}")) };
        variants.push(Variant { name, fields, members: fields.iter().zip(&mut numbers).map(member).collect() });
    }
    variants
}

fn fields_mut(definition: &mut DeriveInput) -> Vec<&mut Field> {
    match &mut definition.data {
        Data::Struct(data) => data.fields.iter_mut().collect(),
        Data::Enum(data) => data.variants.iter_mut().flat_map(|variant| &mut variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    }
}

/// The definition under another name, without attributes and discriminants.
fn stripped(definition: &DeriveInput, ident: Ident) -> DeriveInput {
    let mut copy: DeriveInput = DeriveInput { attrs: Vec::new(), ident, ..definition.clone() };
    fields_mut(&mut copy).into_iter().for_each(|field| field.attrs.clear());
    if let Data::Enum(data) = &mut copy.data {
        data.variants.iter_mut().for_each(|variant| (variant.attrs, variant.discriminant) = (Vec::new(), None));
    }
    copy
}

fn place_of(definition: &DeriveInput) -> Place {
    file::locate(&DeriveInput { attrs: Vec::new(), ..definition.clone() }, Span::call_site()).unwrap_or_default()
}

/// Expands the derive.
pub(crate) fn explicit(definition: DeriveInput) -> syn::Result<TokenStream> {
    let place: Place = place_of(&definition);
    Derived::new(definition, &place.surroundings, true)?.print(&place)
}

/// Declares what a type without a derive needs. Its surroundings are those in its file, unless they are given.
pub(crate) fn implied(implied: Implied, surroundings: Option<&Surroundings>) -> syn::Result<TokenStream> {
    match implied {
        Implied::Discrete(DeriveInput { ident, .. }) => {
            Ok(quote!(#Unlinted const _: () = { #Runtime::discrete_type!([] #ident); };))
        }
        Implied::Twin(definition) => {
            let given = |surroundings: &Surroundings| Place { surroundings: surroundings.clone(), ..Place::default() };
            let place: Place = surroundings.map_or_else(|| place_of(&definition), given);
            Derived::new(definition, &place.surroundings, false)?.print(&place)
        }
    }
}

impl Derived {
    fn new(mut plain: DeriveInput, surroundings: &Surroundings, is_explicit: bool) -> syn::Result<Derived> {
        if matches!(plain.data, Data::Union(_)) {
            return Err(Error::new_spanned(&plain.ident, "adjoin: a union is not differentiable: use an enum"));
        }
        let mut names: Names = surroundings.names();
        names.declare_generics(&plain.generics);
        let (name, (_, arguments, _)) = (&plain.ident, plain.generics.split_for_impl());
        let own: HashMap<String, TokenStream> = HashMap::from([("Self".to_owned(), quote!(#name #arguments))]);
        // Code that reads this type from its file sees the fields as they are written.
        let cells: Vec<Ident> = MarkedType::of(&plain).cells;
        for field in fields_mut(&mut plain) {
            twin::check_attributes(&field.attrs)?;
            field.ty = syn::parse2(substitute(field.ty.to_token_stream(), &own))?;
            Desugar::new(&names, BoundNames::default()).visit_type_mut(&mut field.ty);
        }
        let mut mark: MarkedType = MarkedType { cells, ..MarkedType::of(&plain) };
        mark.converts &= !names.mentions_opaque(&plain);
        names.set_mark(&plain.ident.clone().into(), Mark::Type(MarkedType { is_projected: false, ..mark.clone() }));
        let twin: DeriveInput = stripped(&plain, twin_name(&plain.ident));
        let mut derived: Derived = Derived { plain, twin, names, mark, is_explicit };
        derived.shape_twin();
        Ok(derived)
    }

    /// Whether a field names a type that is associated with a parameter, and so needs the parameter's bounds.
    fn needs_bounds(&self) -> bool {
        let is_associated = |text: &str| {
            self.plain.generics.type_params().any(|parameter| {
                [format!(" {} :: ", parameter.ident), format!("< {} as ", parameter.ident)]
                    .iter()
                    .any(|start| text.contains(start))
            })
        };
        let members = variants(&self.plain).into_iter().flat_map(|variant| variant.members);
        members
            .map(|member| format!(" {}", member.field.ty.to_token_stream()))
            .any(|text| is_associated(&text.replace("<", "< ").replace("  ", " ")))
    }

    fn shape_twin(&mut self) {
        let (mode, needs_bounds): (Ident, bool) = (mode_parameter(), self.needs_bounds());
        let generics: &mut Generics = &mut self.twin.generics;
        if !needs_bounds {
            // Without bounds, the twin takes its arguments in any mode.
            let is_kept =
                |bound: &TypeParamBound| !matches!(bound, TypeParamBound::Trait(_)) || mentions_any(bound, &["Sized"]);
            generics.where_clause = None;
            generics.type_params_mut().for_each(|parameter| {
                parameter.bounds = parameter.bounds.iter().filter(|bound| is_kept(bound)).cloned().collect()
            });
        }
        let mut types: Types = Types::new(&self.names, &mode);
        types.visit_generics_mut(generics);
        twin::add_mode(generics);
        let own_name: Ident = self.twin.ident.clone();
        let mut fields: Vec<&mut Field> = fields_mut(&mut self.twin);
        fields.iter_mut().for_each(|field| types.visit_type_mut(&mut field.ty));
        for Field { ty, .. } in
            fields.iter_mut().filter(|field| self.mark.shares(field.ident.as_ref())).map(|field| &mut **field)
        {
            *ty = parse_quote!(#Runtime::convert::Link<#ty>);
        }
        let is_recursive = |ty: &Type| mentions(ty, |name| *name == own_name);
        if fields.iter().any(|field| !is_recursive(&field.ty) && mentions(&field.ty, |name| *name == mode)) {
            return;
        }
        // The mode has to be used. A projection would make the lifetimes of its field invariant.
        fields.sort_by_key(|field| field.ty.to_token_stream().to_string().contains('\''));
        if let Some(Field { ty, .. }) = fields.first_mut() {
            *ty = parse_quote!(#Runtime::bridge::Using<#mode, #ty>);
            return;
        }
        match &mut self.twin.data {
            Data::Enum(data) => data
                .variants
                .push(parse_quote!(__Mode(::core::convert::Infallible, ::core::marker::PhantomData<#mode>))),
            Data::Struct(data) => {
                data.fields = Fields::Named(parse_quote!({ pub __mode: ::core::marker::PhantomData<#mode> }))
            }
            Data::Union(_) => {}
        }
    }

    /// The type's arguments, with `argument` for each type parameter and the mode first if there is one.
    fn arguments(&self, mode: Option<&TokenStream>, argument: impl Fn(&Ident) -> TokenStream) -> TokenStream {
        let lifetimes = self.plain.generics.lifetimes().map(|parameter| &parameter.lifetime);
        let others = self.plain.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Lifetime(_) => None,
            GenericParam::Type(parameter) => Some(argument(&parameter.ident)),
            GenericParam::Const(parameter) => Some(parameter.ident.to_token_stream()),
        });
        let mode = mode.into_iter();
        quote!(<#(#lifetimes,)* #(#mode,)* #(#others),*>)
    }

    fn plain_type(&self) -> TokenStream {
        let (name, (_, arguments, _)) = (&self.plain.ident, self.plain.generics.split_for_impl());
        quote!(#name #arguments)
    }

    fn twin_type(&self) -> TokenStream {
        let (name, (_, arguments, _)) = (&self.twin.ident, self.twin.generics.split_for_impl());
        quote!(#name #arguments)
    }

    /// A `match` on a value of the type `source`, which builds a `target` of what `part` makes of each field.
    ///
    /// `part` sees a cell without the link that a twin has around it, and gives it so.
    fn rebuild(
        &self,
        value: TokenStream,
        source: &Ident,
        target: &Ident,
        making: Making,
        part: impl Fn(&Member) -> TokenStream,
    ) -> TokenStream {
        let is_hollow: bool = *target == self.twin.ident && self.mark.field_count == Some(0);
        let part = |member: &Member| {
            let (made, cell): (TokenStream, &Ident) = (part(member), &member.binding);
            if !self.mark.shares(member.field.ident.as_ref()) {
                return made;
            }
            let link: TokenStream = quote!(#Runtime::convert::Link);
            let opened: Option<TokenStream> = (*source == self.twin.ident).then(|| match making {
                Making::Move => quote!(let #cell = #link::into_cell(#cell);),
                Making::Conversion | Making::Clone => quote!(let #cell = &**#cell;),
            });
            match making {
                _ if *target != self.twin.ident => quote!({ #opened #made }),
                Making::Conversion => quote!({ #opened #link::of(#cell, || #made) }),
                Making::Move | Making::Clone => quote!({ #opened #link::own(#made) }),
            }
        };
        let arms = variants(&self.plain).into_iter().map(|variant| {
            let pattern: TokenStream = variant.pattern(source);
            let built: TokenStream = variant.with(target, variant.members.iter().map(&part));
            if is_hollow {
                quote!(_ => #target { __mode: ::core::marker::PhantomData },)
            } else {
                quote!(#pattern => #built,)
            }
        });
        quote!(match #value { #(#arms)* _ => ::core::unreachable!() })
    }

    /// Tells the operators to skip the type, as they do an integer, if it has no floats or no gradient.
    fn floatless(&self) -> Option<TokenStream> {
        let is_discrete = |leaf: &Type| {
            flow_of(leaf).is_discrete() || !mentions(leaf, |name| !is_in(TEXT_TYPES, name) && name != "static")
        };
        let mut members = variants(&self.plain).into_iter().flat_map(|variant| variant.members);
        (!self.is_explicit || members.all(|member| table_leaves(&member.field.ty).into_iter().all(is_discrete)))
            .then_some(())?;
        let definitions = [(&self.plain, self.plain_type()), (&self.twin, self.twin_type())];
        let implement = |(definition, ty): (&DeriveInput, TokenStream)| {
            let (parameters, _, bounds) = definition.generics.split_for_impl();
            quote!(impl #parameters #Runtime::operator::Floatless for #ty #bounds {})
        };
        Some(definitions.into_iter().map(implement).collect())
    }

    fn print(&self, place: &Place) -> syn::Result<TokenStream> {
        let beside: Beside = place.beside.get(&self.plain.ident.to_string()).cloned().unwrap_or_default();
        if beside.has_drop {
            let message: String = format!(
                "adjoin: `{}` implements `Drop`, which its copies would repeat: move that to a field of a type of its own",
                self.plain.ident
            );
            return Err(Error::new(Span::call_site(), message));
        }
        let operators = beside.unmarked_operators.iter().filter_map(|text| refusals::operator(text));
        let refusals: TokenStream = self.refusals(&place.unmarked_methods);
        let mark: TokenStream = leave_mark(&self.plain.vis, &self.plain.ident, &Mark::Type(self.mark.clone()));
        let (twin, forwarded, flags, floatless) =
            (&self.twin, self.forwarded_traits(&beside), self.varied_flags(), self.floatless());
        let conversions: Option<TokenStream> = (!self.needs_bounds()).then(|| self.conversions());
        let gradient: Option<TokenStream> = (self.is_explicit && !self.needs_bounds()).then(|| self.gradient());
        let projection: Option<TokenStream> = self.mark.is_projected.then(|| {
            let (parameters, _, bounds) = self.plain.generics.split_for_impl();
            let (plain, twin, mode) = (self.plain_type(), self.twin_type(), mode_parameter());
            quote!(impl #parameters #Runtime::bridge::Derived for #plain #bounds { type Twin<#mode: #Runtime::Scalar> = #twin; })
        });
        Ok(quote! {
            #mark
            #Unlinted #[doc(hidden)] #twin
            #Unlinted const _: () = { #projection #flags #conversions #forwarded #gradient #floatless #refusals };
            #(#operators)*
        })
    }
}
