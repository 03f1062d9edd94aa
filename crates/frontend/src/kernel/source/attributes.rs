//! What attributes say about an item.

use crate::kernel::scope::mentioned;
use syn::Attribute;

pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == name)
}

pub fn is_marked(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attribute| is_named(attribute, "differentiable"))
}

/// Whether the attribute leaves its item in the program, meaning what it says.
pub fn is_inert(attribute: &Attribute) -> bool {
    const INERT: &str = "adjoin allow cold deny derive differentiable doc expect inline must_use non_exhaustive repr \
        serde skip track_caller warn";
    attribute.path().segments.last().is_some_and(|last| INERT.split(' ').any(|name| last.ident == name))
}

/// Every name in the item's `derive` lists.
pub fn derived(attrs: &[Attribute]) -> Vec<String> {
    let lists = attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.filter(|list| list.path.is_ident("derive")).flat_map(|list| mentioned(list.tokens.clone())).collect()
}
