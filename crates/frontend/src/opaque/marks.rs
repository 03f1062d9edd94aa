//! What a marked item tells the code that uses it. A mark travels as tokens, in a macro that has the item's name.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Generics, LitBool, LitInt, Meta, Signature, Token};

/// The mark of an item.
#[derive(Clone, Debug)]
pub enum Mark {
    /// It has none.
    Absent,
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
}

/// A type that derives `Differentiable`.
#[derive(Clone, Debug)]
pub struct MarkedType {
    /// Its parameters, without bounds.
    pub generics: Generics,
    /// Whether its twin can be reached through the trait `Derived`. It cannot if a bound names a marked trait.
    pub is_projected: bool,
    /// Whether a plain value of it is sure to convert. One with closures or type parameters is built as a twin.
    pub converts: bool,
    /// The names of its variants.
    pub variants: Vec<Ident>,
}

/// A trait with a twin.
#[derive(Clone, Debug)]
pub struct MarkedTrait {
    /// Whether it has the hidden method through which a plain trait object gives its twin.
    pub has_object_entry: bool,
}

impl ToTokens for Mark {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Mark::Absent => TokenStream::new(),
            Mark::Function(function) => {
                let MarkedFunction { number, signature } = &**function;
                quote!(#number #signature)
            }
            Mark::Type(MarkedType { generics, is_projected, converts, variants }) => {
                quote!(type #generics #is_projected #converts #(#variants),*)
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
        } else if input.parse::<Option<Token![type]>>()?.is_some() {
            let (generics, is_projected, converts) = (input.parse()?, flag()?, flag()?);
            let variants: Punctuated<Ident, Token![,]> = Punctuated::parse_terminated(input)?;
            Mark::Type(MarkedType { generics, is_projected, converts, variants: variants.into_iter().collect() })
        } else if input.parse::<Option<Token![trait]>>()?.is_some() {
            Mark::Trait(MarkedTrait { has_object_entry: flag()? })
        } else {
            let number: u64 = input.parse::<LitInt>()?.base10_parse()?;
            Mark::Function(Box::new(MarkedFunction { number, signature: input.parse()? }))
        })
    }
}

/// Whether the attribute is `#[adjoin(..)]`.
pub fn is_own_attribute(attribute: &Attribute) -> bool {
    attribute.path().is_ident("adjoin")
}

/// Whether there is an `#[adjoin(flag)]`.
pub fn has_flag(attributes: &[Attribute], flag: &str) -> bool {
    let is_flag = |meta: &Meta| matches!(meta, Meta::List(list) if list.tokens.to_string() == flag);
    attributes.iter().any(|attribute| is_own_attribute(attribute) && is_flag(&attribute.meta))
}

/// Whether a field or a parameter is marked `#[adjoin(constant)]`.
pub fn is_constant(attributes: &[Attribute]) -> bool {
    has_flag(attributes, "constant")
}
