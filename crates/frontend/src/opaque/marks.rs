//! What a marked item tells the code that uses it. A mark travels as tokens, in a macro that has the item's name.

use super::Names;
use super::syntax::{last_name, mentions, mentions_any};
use super::types::{is_cell, parameters, resists_conversion};
use super::vocabulary::{FLOATS, is_in};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Field, Generics, ItemTrait, LitBool, LitInt, LitStr, Signature, Token, TraitItem,
    TraitItemFn, TypeParamBound,
};

/// The mark of an item.
#[derive(Clone, Debug)]
pub enum Mark {
    /// It has none.
    Absent,
    /// A type or a trait whose declaration is in sight and has no mark.
    Plain,
    /// A function likewise.
    PlainFunction {
        /// Whether its result is a float.
        gives_float: bool,
    },
    /// A static that is in sight.
    Static,
    /// A function with a twin.
    Function(Box<MarkedFunction>),
    /// A type that derives `Differentiable`.
    Type(MarkedType),
    /// A trait with a twin.
    Trait(MarkedTrait),
}

/// A function with a twin.
#[derive(Clone, Debug)]
pub struct MarkedFunction {
    /// Names the hidden type that holds the twin.
    pub number: u64,
    /// The signature, with the aliases that its attribute could see spelled out.
    pub signature: Signature,
    /// The text of the item and of what it needs, for kernels in other files to inline.
    pub source: String,
    /// Whether its result has a derived type that may not convert, and so must come from the twin.
    pub gives_opaque: bool,
    /// An unmarked function that is sure to be refused if an operator is applied to this one.
    pub unmarked_callee: Option<Ident>,
}

/// A type that derives `Differentiable`.
#[derive(Clone, Debug)]
pub struct MarkedType {
    /// Its parameters.
    pub generics: Generics,
    /// Whether its twin can be reached through the trait `Derived`. It cannot if a bound names a marked trait.
    pub is_projected: bool,
    /// Whether a plain value of it is sure to convert. One with closures or type parameters is built as a twin.
    pub converts: bool,
    /// The names of its variants.
    pub variants: Vec<Ident>,
    /// How many fields it has, if it is a struct.
    pub field_count: Option<usize>,
    /// The named fields of a struct that are cells without floats, which its twin can share with a plain value.
    pub cells: Vec<Ident>,
}

impl MarkedType {
    /// The mark of a struct or an enum.
    pub fn of(definition: &DeriveInput) -> MarkedType {
        let (variants, fields): (Vec<Ident>, Vec<&Field>) = match &definition.data {
            Data::Struct(data) => (Vec::new(), data.fields.iter().collect()),
            Data::Enum(data) => (
                data.variants.iter().map(|variant| variant.ident.clone()).collect(),
                data.variants.iter().flat_map(|variant| &variant.fields).collect(),
            ),
            Data::Union(_) => (Vec::new(), Vec::new()),
        };
        let mut names: Names = Names::default();
        names.declare_generics(&definition.generics);

        let is_opaque = |field: &&Field| resists_conversion(&field.ty) || mentions_any(&field.ty, &["mut"]);
        let is_struct: bool = matches!(definition.data, Data::Struct(_));
        let may_have_floats = |name: &Ident| {
            is_in(FLOATS, name) || names.is_type_parameter(name) || *name == definition.ident || name == "Self"
        };
        let is_shareable = |field: &&&Field| is_struct && is_cell(&field.ty) && !mentions(&field.ty, may_have_floats);
        MarkedType {
            cells: fields.iter().filter(is_shareable).filter_map(|field| field.ident.clone()).collect(),
            generics: Generics { where_clause: None, ..definition.generics.clone() },
            is_projected: !names.mentions_twin_parameter(&definition.generics),
            converts: definition.generics.type_params().next().is_none() && !fields.iter().any(is_opaque),
            field_count: is_struct.then_some(fields.len()),
            variants,
        }
    }

    /// Whether a field with this name is one of its `cells`.
    pub fn shares(&self, field: Option<&Ident>) -> bool {
        field.is_some_and(|name| self.cells.contains(name))
    }

    /// What can be assumed of a type that nobody can be asked about.
    pub fn assumed() -> MarkedType {
        MarkedType {
            generics: Generics::default(),
            is_projected: true,
            converts: true,
            variants: Vec::new(),
            field_count: None,
            cells: Vec::new(),
        }
    }
}

/// A trait with a twin.
#[derive(Clone, Debug)]
pub struct MarkedTrait {
    /// Whether it has the hidden method through which a plain trait object gives its twin.
    pub has_object_entry: bool,
}

impl MarkedTrait {
    /// The mark of a trait. It has the entry if it is sure to be usable as an object.
    pub fn of(declared: &ItemTrait) -> MarkedTrait {
        let is_dispatchable = |member: &TraitItem| {
            let TraitItem::Fn(TraitItemFn { sig, .. }) = member else { return false };
            let is_opaque = |syntax: &dyn ToTokens| mentions_any(&syntax, &["Self", "impl"]);
            mentions_any(&sig.generics.where_clause, &["Sized"])
                || (sig.receiver().is_some()
                    && sig.generics.params.len() == sig.generics.lifetimes().count()
                    && !is_opaque(&sig.output)
                    && !parameters(sig).any(|parameter| is_opaque(&parameter.ty)))
        };
        let allows_objects = |bound: &TypeParamBound| match bound {
            TypeParamBound::Trait(bound) => is_in(&["Debug", "Display", "Send", "Sync"], last_name(&bound.path)),
            _ => false,
        };
        let has_object_entry: bool = declared.generics.params.is_empty()
            && declared.generics.where_clause.is_none()
            && declared.supertraits.iter().all(allows_objects)
            && declared.items.iter().all(is_dispatchable);
        MarkedTrait { has_object_entry }
    }
}

impl ToTokens for Mark {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Mark::Absent => TokenStream::new(),
            Mark::Plain => quote!(struct),
            Mark::Static => quote!(static),
            Mark::PlainFunction { gives_float } => quote!(fn #gives_float),
            Mark::Function(function) => {
                let MarkedFunction { number, signature, source, gives_opaque, unmarked_callee } = &**function;
                quote!(#number #gives_opaque #unmarked_callee #source #signature)
            }
            Mark::Type(MarkedType { generics, is_projected, converts, variants, field_count, cells }) => {
                quote!(type #generics #is_projected #converts [#(#cells)*] #field_count #(#variants),*)
            }
            Mark::Trait(MarkedTrait { has_object_entry }) => quote!(trait #has_object_entry),
        });
    }
}

impl Parse for Mark {
    fn parse(input: ParseStream) -> syn::Result<Mark> {
        let flag = || input.parse::<LitBool>().map(|flag| flag.value);
        Ok(if input.is_empty() {
            Mark::Absent
        } else if input.parse::<Option<Token![struct]>>()?.is_some() {
            Mark::Plain
        } else if input.parse::<Option<Token![static]>>()?.is_some() {
            Mark::Static
        } else if input.parse::<Option<Token![fn]>>()?.is_some() {
            Mark::PlainFunction { gives_float: flag()? }
        } else if input.parse::<Option<Token![type]>>()?.is_some() {
            let (generics, is_projected, converts) = (input.parse()?, flag()?, flag()?);
            let listed;
            syn::bracketed!(listed in input);
            let cells: Vec<Ident> = std::iter::from_fn(|| listed.parse().ok()).collect();
            let field_count: Option<usize> =
                input.parse::<Option<LitInt>>()?.map(|count| count.base10_parse()).transpose()?;
            let variants: Punctuated<Ident, Token![,]> = Punctuated::parse_terminated(input)?;
            Mark::Type(MarkedType {
                generics,
                is_projected,
                converts,
                variants: variants.into_iter().collect(),
                field_count,
                cells,
            })
        } else if input.parse::<Option<Token![trait]>>()?.is_some() {
            Mark::Trait(MarkedTrait { has_object_entry: flag()? })
        } else {
            let number: u64 = input.parse::<LitInt>()?.base10_parse()?;
            let (gives_opaque, unmarked_callee): (bool, Option<Ident>) = (flag()?, input.parse()?);
            let source: String = input.parse::<LitStr>()?.value();
            Mark::Function(Box::new(MarkedFunction {
                number,
                gives_opaque,
                unmarked_callee,
                source,
                signature: input.parse()?,
            }))
        })
    }
}

/// Whether the attribute is `#[adjoin(..)]`.
pub fn is_own_attribute(attribute: &Attribute) -> bool {
    attribute.path().is_ident("adjoin")
}

/// Whether some attribute's path ends in one of these names.
pub fn has_attribute(attributes: &[Attribute], names: &[&str]) -> bool {
    attributes.iter().any(|attribute| is_in(names, last_name(attribute.path())))
}

pub(super) fn derives_differentiable(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("derive") && mentions_any(attribute, &["Differentiable"]))
}

/// Whether a field or a parameter is marked `#[adjoin(constant)]`.
pub fn is_constant(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| is_own_attribute(attribute) && mentions_any(attribute, &["constant"]))
}

/// Whether the attribute is sure to be no macro, which could mark its item.
pub(super) fn is_inert(attribute: &Attribute) -> bool {
    ["doc", "inline", "allow", "expect", "must_use", "cold", "track_caller"]
        .iter()
        .any(|name| attribute.path().is_ident(name))
}
