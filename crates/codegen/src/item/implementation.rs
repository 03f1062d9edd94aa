//! A marked `impl`. Its twin is the same `impl` for the twins of its type and trait.

use super::fast_path::FastPath;
use super::{object, plain};
use crate::ask::{Job, ask};
use crate::spelling::{Runtime, Unlinted, mode_parameter};
use crate::twin::{self, Types};
use adjoin_frontend::kernel::Source;
use adjoin_frontend::opaque::desugar::{BoundNames, Desugar, substitute};
use adjoin_frontend::opaque::questions::Questions;
use adjoin_frontend::opaque::syntax::{last_name, mentions, mentions_any};
use adjoin_frontend::opaque::vocabulary::{self as words, is_in};
use adjoin_frontend::opaque::{Names, Surroundings};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Error, ImplItem, ItemImpl, Path, parse_quote};

/// The `impl` with its aliases spelled out, and the names inside it.
fn desugared(block: &ItemImpl, mut names: Names) -> (ItemImpl, Names) {
    names.declare_generics(&block.generics);
    let mut block: ItemImpl = block.clone();
    let mut desugar: Desugar = Desugar::new(&names, BoundNames::default());
    desugar.visit_generics_mut(&mut block.generics);
    desugar.visit_type_mut(&mut block.self_ty);
    block.trait_.iter_mut().for_each(|(_, path, _)| desugar.visit_path_mut(path));
    for member in &mut block.items {
        if let ImplItem::Type(associated) = member {
            desugar.visit_impl_item_type_mut(associated);
        }
    }
    names.self_type = Some((*block.self_ty).clone());
    (block, names)
}

/// The `impl` and the questions that lead to its twin.
pub(super) fn expand(mut block: ItemImpl, is_explicit: bool, surroundings: &Surroundings) -> syn::Result<TokenStream> {
    if !is_clone(&block)
        && block.trait_.as_ref().is_some_and(|(_, path, _)| is_in(words::FORWARDED_TRAITS, last_name(path)))
    {
        return Ok(block.into_token_stream());
    }
    let (twin, entry): (TokenStream, Option<TokenStream>) = ask_for_twin(&block, is_explicit, surroundings)?;
    block.items.extend(entry.map(ImplItem::Verbatim));
    let block: TokenStream = plain(block.into());
    Ok(quote!(#block #twin))
}

fn is_clone(block: &ItemImpl) -> bool {
    block.trait_.as_ref().is_some_and(|(_, path, _)| last_name(path) == "Clone")
}

/// The questions that lead to the twin of an `impl`, and the hidden method that the `impl` itself needs, if any.
pub(crate) fn ask_for_twin(
    block: &ItemImpl,
    is_explicit: bool,
    surroundings: &Surroundings,
) -> syn::Result<(TokenStream, Option<TokenStream>)> {
    let (mut asked, names): (ItemImpl, Names) = desugared(block, surroundings.names());
    for member in &mut asked.items {
        if let ImplItem::Fn(method) = member {
            twin::check_signature(&method.sig, false)?;
            (method.sig, method.block) = twin::desugared(&names, &method.sig, &method.block);
        }
    }
    let mut questions: Questions = Questions::new(&names);
    questions.visit_item_impl(&asked);
    let item: syn::Item = block.clone().into();
    let source: Source = Source::around(&item);
    for member in &block.items {
        if let ImplItem::Fn(method) = member {
            super::function::ask_about_distant_callees(&mut questions, &source, &method.sig.ident, &method.block);
        }
    }
    let twin: TokenStream = ask(questions, surroundings, &Job::Impl(is_explicit, block.clone()));
    Ok((quote!(#Unlinted const _: () = #twin;), object::entry_of_impl(&asked, &names)))
}

/// A twin has its `Clone` from the derive, which calls this trait instead.
fn as_own_clone(block: &mut ItemImpl) {
    block.trait_.iter_mut().for_each(|(_, path, _)| *path = parse_quote!(#Runtime::bridge::OwnClone));
    block.items.retain_mut(|member| {
        let ImplItem::Fn(syn::ImplItemFn { sig, .. }) = member else { return false };
        std::mem::replace(&mut sig.ident, parse_quote!(own_clone)) == "clone"
    });
}

/// Whether the trait's methods take floats, although it is neither marked nor generic over them.
fn has_plain_trait(block: &ItemImpl, path: &Path, names: &Names) -> bool {
    let is_listed = |table: &&[&str]| is_in(table, last_name(path));
    let has_floats =
        |member: &ImplItem| matches!(member, ImplItem::Fn(method) if mentions_any(&method.sig, words::FLOATS));
    !names.has_twin_trait(path)
        && !names.is_from_library(path)
        && ![words::PRELUDE, words::LIBRARY_TRAITS, words::NUMBER_TRAITS].iter().any(is_listed)
        && !mentions_any(path, words::FLOATS)
        && block.items.iter().any(has_floats)
}

/// Prints the twin, unless its header would be the plain one.
pub(crate) fn print(
    original: &ItemImpl,
    is_explicit: bool,
    names: Names,
    surroundings: &Surroundings,
) -> syn::Result<TokenStream> {
    let (mut block, names): (ItemImpl, Names) = desugared(original, names);
    if let Some((_, path, _)) = block.trait_.as_ref().filter(|(_, path, _)| has_plain_trait(&block, path, &names)) {
        let message: String = format!(
            "adjoin: `{}` is not differentiable: add `#[adjoin::differentiable]` to the trait",
            last_name(path)
        );
        return if is_explicit { Err(Error::new_spanned(path, message)) } else { Ok(TokenStream::new()) };
    }
    let plain_self: HashMap<String, TokenStream> =
        HashMap::from([("Self".to_owned(), twin::expression_path(&block.self_ty))]);
    let mut types: Types = Types::new(&names, mode_parameter());
    let mut header: Types = Types::new(&names, mode_parameter()).in_header();
    header.visit_type_mut(&mut block.self_ty);
    block.trait_.iter_mut().for_each(|(_, path, _)| header.twin_trait(path));
    let trait_path: Option<&Path> = block.trait_.as_ref().map(|(_, path, _)| path);
    if !mentions(
        &[block.self_ty.to_token_stream(), trait_path.to_token_stream()].into_iter().collect::<TokenStream>(),
        |name| *name == mode_parameter(),
    ) {
        return Ok(TokenStream::new());
    }
    if is_clone(&block) && !mentions_any(&block.self_ty, &["dyn"]) {
        if names.derived_self().is_none() {
            return Ok(TokenStream::new());
        }
        as_own_clone(&mut block);
    }
    types.visit_generics_mut(&mut block.generics);
    twin::add_mode(&mut block.generics);
    block.attrs.clear();
    let (item, mut kernels): (syn::Item, TokenStream) = (original.clone().into(), TokenStream::new());
    let source: Source = Source::around(&item).with_marks(&names);
    for member in &mut block.items {
        match member {
            ImplItem::Fn(method) => {
                let (mut signature, mut body) = twin::function(&names, surroundings, &method.sig, &method.block, &[]);
                let (path, report) = FastPath::of(&source, Some(original), &method.sig, &method.block);
                let report: Option<TokenStream> = original.trait_.is_none().then(|| {
                    let name: syn::Ident = crate::report::constant_of(&method.sig.ident);
                    let attributes = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
                    quote!(#(#attributes)* pub const #name: &'static str = #report;)
                });
                if let Some(path) = path.filter(FastPath::beats_tape) {
                    path.precede(&mut signature, &mut body);
                    kernels.extend(path.module());
                }
                let (attributes, visibility) = (twin::attributes(&method.attrs), &method.vis);
                let marker: Option<TokenStream> =
                    twin::guard_marker(&names, method).filter(|_| original.trait_.is_none());
                *member = ImplItem::Verbatim(quote!(#report #marker #attributes #visibility #signature #body));
            }
            ImplItem::Type(associated) => types.visit_impl_item_type_mut(associated),
            // A constant stays plain, and is lifted where it is used.
            ImplItem::Const(constant) => {
                let constant: TokenStream = substitute(constant.to_token_stream(), &plain_self);
                *member = parse_quote!(#constant);
            }
            _ => {}
        }
    }
    let imports: TokenStream = types.twin_trait_imports();
    Ok(quote!(#imports #kernels #block))
}
