//! The first stage of `#[differentiable]`, and its work on modules.

mod export;
mod fast_path;
pub(crate) mod function;
pub(crate) mod implementation;
mod object;
pub(crate) mod traits;

use crate::derive;
use crate::spelling::{Runtime, unique_number};
use adjoin_frontend::opaque::file::{self, Place};
use adjoin_frontend::opaque::syntax::last_name;
use adjoin_frontend::opaque::{Surroundings, has_attribute, implied_by, is_own_attribute};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Error, FnArg, Item, ItemMod, LitInt, parse_quote};

fn attributes(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    match item {
        Item::Fn(item) => Some(&mut item.attrs),
        Item::Impl(item) => Some(&mut item.attrs),
        Item::Trait(item) => Some(&mut item.attrs),
        Item::Mod(item) if item.content.is_some() => Some(&mut item.attrs),
        _ => None,
    }
}

struct OwnAttributes;

impl VisitMut for OwnAttributes {
    fn visit_fn_arg_mut(&mut self, input: &mut FnArg) {
        let (FnArg::Receiver(syn::Receiver { attrs, .. }) | FnArg::Typed(syn::PatType { attrs, .. })) = input;
        attrs.retain(|attribute| !is_own_attribute(attribute));
    }

    fn visit_block_mut(&mut self, _: &mut syn::Block) {}
}

/// The item as rustc can take it: without `#[adjoin(..)]` on parameters and statements.
pub(crate) fn plain(mut item: Item) -> TokenStream {
    OwnAttributes.visit_item_mut(&mut item);
    adjoin_frontend::checkpoint::RemoveAnnotations.visit_item_mut(&mut item);
    item.into_token_stream()
}

/// [`plain`] for tokens that may not parse.
pub(crate) fn without_own_attributes(item: TokenStream) -> TokenStream {
    syn::parse2(item.clone()).map_or(item, plain)
}

/// Expands an item that has the attribute.
pub(crate) fn marked(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(Error::new_spanned(arguments, "adjoin: `#[differentiable]` takes no arguments"));
    }
    // rustc reports what does not parse.
    let Ok(item) = syn::parse2::<Item>(item.clone()) else { return Ok(item) };
    if let Item::Use(import) = &item {
        return Ok(export::expand(import));
    }
    let mut bare: Item = item.clone();
    let Some(outer) = attributes(&mut bare) else {
        let cure: &str = match item {
            Item::Struct(_) | Item::Enum(_) => "a type takes `#[derive(adjoin::Differentiable)]` instead",
            _ => "it goes on a `fn`, an `impl`, a `trait`, an inline `mod` or a `use`",
        };
        return Err(Error::new(Span::call_site(), format!("adjoin: `#[differentiable]` does not apply here: {cure}")));
    };
    outer.retain(|attribute| !matches!(attribute.style, syn::AttrStyle::Outer));
    let place: Place = file::locate(&bare, Span::call_site()).unwrap_or_default();
    let implied: TokenStream =
        place.implied.into_iter().map(|implied| derive::implied(implied, None)).collect::<syn::Result<_>>()?;
    let expanded: TokenStream = expand(item, &place.surroundings, None)?;
    Ok(quote!(#expanded #implied))
}

/// Expands an item of a marked module or function, which has handed down a number and the surroundings.
pub(crate) fn member(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let parse = |input: ParseStream| Ok((input.parse::<LitInt>()?.base10_parse()?, input.parse()?));
    let (number, surroundings): (u64, Surroundings) = parse.parse2(arguments)?;
    expand(syn::parse2(item)?, &surroundings, Some(number))
}

fn expand(item: Item, surroundings: &Surroundings, handed_number: Option<u64>) -> syn::Result<TokenStream> {
    match item {
        Item::Fn(function) => {
            let number: u64 = handed_number.unwrap_or_else(|| unique_number(&function.sig.ident));
            function::expand(function, number, surroundings)
        }
        Item::Impl(block) => implementation::expand(block, handed_number.is_none(), surroundings),
        Item::Trait(declared) => traits::expand(declared, surroundings),
        Item::Mod(module) => expand_module(module, surroundings),
        other => Ok(other.into_token_stream()),
    }
}

fn expand_module(mut module: ItemMod, outer: &Surroundings) -> syn::Result<TokenStream> {
    if let Some((_, items)) = &mut module.content {
        let declared: Vec<&Item> = items.iter().collect();
        let surroundings: Surroundings = outer.in_module(&declared, true);
        let twins: TokenStream = declare_implied(&declared, &surroundings)?;
        for item in items.iter_mut() {
            if attributes(item).is_some_and(|attributes| !has_attribute(attributes, &["differentiable"])) {
                hand_down(item, &surroundings);
            }
        }
        items.push(Item::Verbatim(twins));
    }
    Ok(module.into_token_stream())
}

/// What the types among marked items need, if they have no derive.
pub(crate) fn declare_implied(items: &[&Item], surroundings: &Surroundings) -> syn::Result<TokenStream> {
    implied_by(items, true).into_iter().map(|(implied, _)| derive::implied(implied, Some(surroundings))).collect()
}

/// Marks an item because what it stands in is marked. Gives its number if it is a function that gets a twin.
pub(crate) fn hand_down(item: &mut Item, surroundings: &Surroundings) -> Option<u64> {
    let relevant: Surroundings = surroundings.relevant_to(item);
    let number: Option<u64> = match item {
        Item::Fn(function) if function.sig.asyncness.is_some() || function.sig.ident == "main" => return None,
        Item::Fn(function) => Some(unique_number(&function.sig.ident)),
        _ => None,
    };
    let attributes: &mut Vec<Attribute> = attributes(item)?;
    if has_attribute(attributes, &["test", "bench", "primitive"]) {
        return None;
    }
    attributes.retain(|attribute| last_name(attribute.path()) != "differentiable");
    let handed: u64 = number.unwrap_or_default();
    attributes.push(parse_quote!(#[#Runtime::member(#handed #relevant)]));
    number
}
