//! Finds the types whose `Clone` is written by hand, which a twin must not replace with a copy of each field.

use super::implied::definition;
use super::marks::{has_attribute, is_inert};
use super::syntax::{last_name, mentions_any};
use quote::ToTokens;
use std::collections::BTreeMap;
use syn::{DeriveInput, Item, ItemImpl, Type};

/// Where the `Clone` of a type stands, if it has one and does not derive it.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnClone {
    /// Beside the type, and marked.
    Marked,
    /// Beside the type and not marked, with this text.
    Unmarked(String),
    /// Out of sight.
    Elsewhere,
}

/// The types among some items that do not derive `Clone`, by name. The items are marked as a whole or not, if that is known.
pub(super) fn own_clones(items: &[&Item], is_marked: Option<bool>) -> BTreeMap<String, OwnClone> {
    let mut impls: BTreeMap<(String, String), Vec<&ItemImpl>> = BTreeMap::new();
    for item in items {
        if let Item::Impl(block @ ItemImpl { trait_: Some((_, path, _)), .. }) = item
            && let Type::Path(owner) = &*block.self_ty
        {
            impls.entry((last_name(path).to_string(), last_name(&owner.path).to_string())).or_default().push(block);
        }
    }
    let entry = |DeriveInput { attrs, ident, .. }: DeriveInput| {
        let written = |name: &str| impls.get(&(name.to_owned(), ident.to_string())).map_or(&[][..], Vec::as_slice);
        // The clone of a type that is `Copy` must be its copy.
        let is_copied: bool = attrs.iter().any(|attribute| mentions_any(attribute, &["Clone", "Copy"]));
        (!is_copied && written("Copy").is_empty()).then_some(())?;
        let own: OwnClone = match written("Clone") {
            [block] if has_attribute(&block.attrs, &["cfg", "cfg_attr"]) => OwnClone::Elsewhere,
            [block] if is_marked == Some(true) || has_attribute(&block.attrs, &["differentiable"]) => OwnClone::Marked,
            [block] if is_marked.is_some() && block.attrs.iter().all(is_inert) => {
                OwnClone::Unmarked(ItemImpl { attrs: Vec::new(), ..(*block).clone() }.to_token_stream().to_string())
            }
            _ => OwnClone::Elsewhere,
        };
        Some((ident.to_string(), own))
    };
    items.iter().filter_map(|item| entry(definition(item)?)).collect()
}
