//! What marked items imply for the types beside them that have no derive.

use super::marks::has_attribute;
use super::syntax::{is_capitalized, last_name, mentions, mentions_any};
use super::types::{flow_of, parameters, table_leaves};
use super::vocabulary::{self as words, is_in};
use quote::ToTokens;
use std::collections::BTreeMap;
use syn::{Attribute, Data, DeriveInput, Field, ImplItem, Item, ItemImpl, Type};

/// What a type needs although the user has not asked for it.
#[derive(Clone, Debug, PartialEq)]
pub enum Implied {
    /// A twin, since a marked method of it takes floats.
    Twin(DeriveInput),
    /// To be known to hold no floats, so that a tuple or a vector can be converted around it.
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
    if let Some(first) = marked.next() {
        implied.extend(discrete(underived).map(|definition| (Implied::Discrete(definition), first)));
    }
    implied
}

/// The types that are made of integers and of one another, and cost nothing to copy.
fn discrete(mut types: BTreeMap<String, DeriveInput>) -> impl Iterator<Item = DeriveInput> {
    fn fields(definition: &DeriveInput) -> Vec<&Field> {
        match &definition.data {
            Data::Struct(data) => data.fields.iter().collect(),
            Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).collect(),
            Data::Union(data) => data.fields.named.iter().collect(),
        }
    }
    types.retain(|_, definition| {
        let is_copy: bool =
            definition.attrs.iter().any(|list| list.path().is_ident("derive") && mentions_any(list, &["Copy"]));
        let is_hollow: bool = matches!(definition.data, Data::Enum(_)) && fields(definition).is_empty();
        (is_copy || is_hollow) && definition.generics.params.is_empty()
    });
    loop {
        let is_discrete =
            |leaf: &Type| flow_of(leaf).is_discrete() || types.contains_key(&leaf.to_token_stream().to_string());
        let has_others = |definition: &DeriveInput| {
            !fields(definition).iter().flat_map(|field| table_leaves(&field.ty)).all(is_discrete)
        };
        let others: Vec<String> =
            types.iter().filter(|(_, definition)| has_others(definition)).map(|(name, _)| name.clone()).collect();
        if others.is_empty() {
            return types.into_values();
        }
        others.iter().for_each(|name| drop(types.remove(name)));
    }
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
