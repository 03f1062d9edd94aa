//! What marked items imply for the types beside them that have no derive.

use super::marks::has_attribute;
use super::syntax::{is_capitalized, last_name, mentions, mentions_any};
use super::types::{flow_of, parameters};
use super::vocabulary::{self as words, is_in};
use std::collections::BTreeMap;
use syn::{Attribute, Data, DeriveInput, ImplItem, Item, ItemImpl, Type};

/// What a type needs although the user has not asked for it.
#[derive(Clone, Debug, PartialEq)]
pub enum Implied {
    /// A twin, since a marked method of it takes floats.
    Twin(DeriveInput),
    /// To be known as an enum without fields, so that a tuple or a vector can be converted around it.
    Discrete(DeriveInput),
}

pub(super) fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Struct(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        _ => &[],
    }
}

pub(super) fn definition(item: &Item) -> Option<DeriveInput> {
    match item {
        Item::Struct(item) => Some(item.clone().into()),
        Item::Enum(item) => Some(item.clone().into()),
        _ => None,
    }
}

/// Whether every derive of a type is a familiar one, which cannot be ours under another name.
pub(super) fn is_surely_underived(definition: &DeriveInput) -> bool {
    let is_unfamiliar = |name: &syn::Ident| {
        is_capitalized(name) && !is_in(words::FORWARDED_TRAITS, name) && !is_in(words::LIBRARY_TRAITS, name)
    };
    !definition.attrs.iter().any(|attribute| attribute.path().is_ident("derive") && mentions(attribute, is_unfamiliar))
}

fn needs_twin(block: &ItemImpl) -> bool {
    let takes_floats = |member: &ImplItem| match member {
        ImplItem::Fn(method) => parameters(&method.sig)
            .any(|parameter| !flow_of(&parameter.ty).is_discrete() && !mentions_any(&parameter.ty, words::TEXT_TYPES)),
        _ => false,
    };
    match block.trait_.as_ref().map(|(_, path, _)| last_name(path)) {
        Some(name) if is_in(words::FORWARDED_TRAITS, name) => false,
        Some(name) if !is_in(words::PRELUDE, name) && !is_in(words::LIBRARY_TRAITS, name) => true,
        _ => block.items.iter().any(takes_floats),
    }
}

/// What the items imply, which `is_marked` as a whole or not. Each comes with the marked item that has to declare it.
pub fn implied_by<'ast>(items: &[&'ast Item], is_marked: bool) -> Vec<(Implied, &'ast Item)> {
    let certain = items.iter().copied().filter(|item| !has_attribute(attributes(item), &["cfg", "cfg_attr"]));
    let mut underived: BTreeMap<String, DeriveInput> = (certain.clone().filter_map(definition))
        .filter(|definition| is_surely_underived(definition) && !mentions_any(definition, &["cfg"]))
        .map(|definition| (definition.ident.to_string(), definition))
        .collect();
    let mut marked = certain.filter(|item| is_marked || has_attribute(attributes(item), &["differentiable"]));
    let twin = |item: &'ast Item| -> Option<(Implied, &'ast Item)> {
        let Item::Impl(block) = item else { return None };
        let Type::Path(owner) = &*block.self_ty else { return None };
        (owner.path.segments.len() == 1 && needs_twin(block)).then_some(())?;
        Some((Implied::Twin(underived.remove(&last_name(&owner.path).to_string())?), item))
    };
    let mut implied: Vec<(Implied, &Item)> = marked.clone().filter_map(twin).collect();
    let is_discrete = |definition: &DeriveInput| {
        matches!(&definition.data, Data::Enum(data) if data.variants.iter().all(|variant| variant.fields.is_empty()))
            && definition.generics.params.is_empty()
    };
    if let Some(first) = marked.next() {
        implied.extend(
            underived.into_values().filter(is_discrete).map(|definition| (Implied::Discrete(definition), first)),
        );
    }
    implied
}

/// A function of an inherent `impl` that is not marked.
#[derive(Clone, Debug, PartialEq)]
pub struct UnmarkedMethod {
    /// The name of its type.
    pub owner: String,
    /// Its own name.
    pub name: String,
    /// Whether it takes `self`.
    pub has_receiver: bool,
    /// How many other parameters it has.
    pub arity: usize,
}

/// The unmarked methods among the items, except those whose type has another of the same name.
pub(super) fn unmarked_methods(items: &[&Item]) -> Vec<UnmarkedMethod> {
    let mut found: BTreeMap<(String, String), Option<UnmarkedMethod>> = BTreeMap::new();
    for item in items {
        let Item::Impl(block @ ItemImpl { trait_: None, .. }) = item else { continue };
        let Type::Path(owner) = &*block.self_ty else { continue };
        for member in &block.items {
            let ImplItem::Fn(method) = member else { continue };
            let (owner, name): (String, String) = (last_name(&owner.path).to_string(), method.sig.ident.to_string());
            let (has_receiver, arity): (bool, usize) =
                (method.sig.receiver().is_some(), parameters(&method.sig).count());
            let is_unmarked: bool = block.attrs.iter().chain(&method.attrs).all(super::marks::is_inert);
            let unmarked =
                is_unmarked.then(|| UnmarkedMethod { owner: owner.clone(), name: name.clone(), has_receiver, arity });
            found.entry((owner, name)).and_modify(|repeated| *repeated = None).or_insert(unmarked);
        }
    }
    found.into_values().flatten().collect()
}
