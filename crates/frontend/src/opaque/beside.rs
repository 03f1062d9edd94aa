//! The `impl`s of standard traits that stand beside a type, and that its twin has to take into account.

use super::implied::{UnmarkedMethod, definition, unmarked_methods};
use super::marks::{has_attribute, is_inert};
use super::syntax::{is_capitalized, last_name, mentions, mentions_any};
use super::vocabulary::is_in;
use quote::ToTokens;
use std::collections::BTreeMap;
use syn::{DeriveInput, Item, ItemImpl, Type};

/// The traits whose use on a twin would get rustc's own error if their `impl` is not marked.
#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "Add", "Sub", "Mul", "Div", "Rem", "Neg", "AddAssign", "SubAssign", "MulAssign", "DivAssign", "RemAssign", "Index",
    "IndexMut", "Sum", "Product",
];

/// Where the `Clone` of a type stands, if it has one and does not derive it.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnClone {
    /// Beside the type, and marked.
    Marked,
    /// Beside the type and not marked, with this text.
    Unmarked(String),
    /// Out of sight, or not marked and calling what is not marked either.
    Elsewhere,
}

/// What stands beside one type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beside {
    /// Its `Clone`, unless a copy of each field does the same.
    pub own_clone: Option<OwnClone>,
    /// Whether it implements `Drop`.
    pub has_drop: bool,
    /// Whether its `Debug` is written by hand.
    pub has_own_debug: bool,
    /// The text of each `impl` of an operator for it that is not marked.
    pub unmarked_operators: Vec<String>,
}

/// What stands beside each type among some items, which are marked as a whole or not, if that is known.
pub(super) fn beside_types(items: &[&Item], is_marked: Option<bool>) -> BTreeMap<String, Beside> {
    let mut impls: BTreeMap<String, Vec<(&syn::Ident, &ItemImpl)>> = BTreeMap::new();
    for item in items {
        if let Item::Impl(block @ ItemImpl { trait_: Some((_, path, _)), .. }) = item {
            impls.entry(owner(block).unwrap_or_default()).or_default().push((last_name(path), block));
        }
    }
    let unmarked: Vec<UnmarkedMethod> = unmarked_methods(items);
    let unmarked_text = |block: &ItemImpl| {
        let is_unmarked: bool = is_marked == Some(false) && block.attrs.iter().all(is_inert);
        is_unmarked.then(|| ItemImpl { attrs: Vec::new(), ..block.clone() }.to_token_stream().to_string())
    };
    let entry = |DeriveInput { attrs, ident, .. }: DeriveInput| {
        let impls: &[(&syn::Ident, &ItemImpl)] = impls.get(&ident.to_string()).map_or(&[], Vec::as_slice);
        let written = |names: &[&str]| -> Vec<&ItemImpl> {
            impls.iter().filter(|(name, _)| is_in(names, name)).map(|(_, block)| *block).collect()
        };
        // The clone of a type that is `Copy` must be its copy.
        let is_copied: bool =
            attrs.iter().any(|attribute| mentions_any(attribute, &["Clone", "Copy"])) || !written(&["Copy"]).is_empty();
        let own_clone: Option<OwnClone> = (!is_copied).then(|| match written(&["Clone"])[..] {
            [block] if has_attribute(&block.attrs, &["cfg", "cfg_attr"]) => OwnClone::Elsewhere,
            [block] if is_marked == Some(true) || has_attribute(&block.attrs, &["differentiable"]) => OwnClone::Marked,
            [block]
                if mentions(block, |name| {
                    unmarked.iter().any(|method| ident == method.owner && *name == method.name)
                }) =>
            {
                OwnClone::Elsewhere
            }
            [block] => unmarked_text(block).map_or(OwnClone::Elsewhere, OwnClone::Unmarked),
            _ => OwnClone::Elsewhere,
        });
        let unmarked_operators: Vec<String> = written(OPERATORS).into_iter().filter_map(unmarked_text).collect();
        (
            ident.to_string(),
            Beside {
                own_clone,
                has_drop: !written(&["Drop"]).is_empty(),
                has_own_debug: !written(&["Debug"]).is_empty(),
                unmarked_operators,
            },
        )
    };
    items.iter().filter_map(|item| definition(item).map(entry)).collect()
}

/// The type that an `impl` is for, or else the first one that its trait names, as in `impl Mul<Point> for f64`.
fn owner(block: &ItemImpl) -> Option<String> {
    let target: &Type = if let Type::Reference(reference) = &*block.self_ty { &reference.elem } else { &block.self_ty };
    let Type::Path(named) = target else { return None };
    let mut name: syn::Ident = last_name(&named.path).clone();
    if !is_capitalized(&name) {
        mentions(&block.trait_.as_ref()?.1.segments.last()?.arguments, |argument| {
            name = argument.clone();
            is_capitalized(argument)
        });
    }
    Some(name.to_string())
}
