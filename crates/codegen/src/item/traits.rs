//! A marked trait. Its twin stands beside it, with the mode as its first parameter.

use super::{object, plain};
use crate::ask::{Job, ask, leave_mark};
use crate::spelling::{Unlinted, mode_parameter, twin_name};
use crate::twin::{self, Types};
use adjoin_frontend::opaque::desugar::{BoundNames, Desugar};
use adjoin_frontend::opaque::questions::Questions;
use adjoin_frontend::opaque::{Mark, MarkedTrait, Names, Surroundings};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Block, Generics, ItemTrait, Signature, TraitItem, TraitItemFn};

/// The trait, its mark and its twin. The twin has to be nameable, so only default bodies can ask questions.
pub(super) fn expand(mut declared: ItemTrait, surroundings: &Surroundings) -> syn::Result<TokenStream> {
    let marked: MarkedTrait = MarkedTrait::of(&declared);
    let mut names: Names = surroundings.names();
    names.declare_generics(&declared.generics);
    let mut twin: ItemTrait = ItemTrait { attrs: Vec::new(), ident: twin_name(&declared.ident), ..declared.clone() };
    let members: Vec<TraitItem> = std::mem::take(&mut twin.items);
    Desugar::new(&names, BoundNames::default()).visit_item_trait_mut(&mut twin);
    Types::new(&names, mode_parameter()).visit_item_trait_mut(&mut twin);
    twin::add_mode(&mut twin.generics);
    for mut member in members {
        match &mut member {
            TraitItem::Fn(method) => {
                member = TraitItem::Verbatim(twin_method(&declared.generics, method, &names, surroundings)?)
            }
            TraitItem::Type(associated) => Types::new(&names, mode_parameter()).visit_trait_item_type_mut(associated),
            _ => {}
        }
        twin.items.push(member);
    }
    let conversions: Option<TokenStream> = marked.has_object_entry.then(|| object::conversions(&declared));
    if marked.has_object_entry {
        declared.items.push(TraitItem::Verbatim(object::entry_of_trait(&declared)));
    }
    let refusal: String = format!(
        "adjoin: this type's `impl {}` is not differentiable: add `#[adjoin::differentiable]` to it",
        declared.ident
    );
    let mark: TokenStream = leave_mark(&declared.vis, &declared.ident, &Mark::Trait(marked));
    let declared: TokenStream = plain(declared.into());
    Ok(quote! {
    #declared #mark #conversions
    #Unlinted #[doc(hidden)] #[diagnostic::on_unimplemented(message = #refusal, label = "used in marked code")] #twin
    })
}

fn twin_method(
    generics: &Generics,
    method: &TraitItemFn,
    names: &Names,
    surroundings: &Surroundings,
) -> syn::Result<TokenStream> {
    twin::check_signature(&method.sig, false)?;
    let empty: Block = syn::parse_quote!({});
    let (mut signature, body): (Signature, Block) =
        twin::desugared(names, &method.sig, method.default.as_ref().unwrap_or(&empty));
    let mut questions: Questions = Questions::new(names);
    questions.visit_signature(&signature);
    questions.visit_block(&body);
    let mut names: Names = names.clone();
    names.declare_generics(&signature.generics);
    Types::new(&names, mode_parameter()).twin_signature(&mut signature, &[]);
    if method.default.is_none() {
        let conditions = method.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        return Ok(quote!(#(#conditions)* #signature;));
    }
    let (parameters, _, _) = generics.split_for_impl();
    let body: TokenStream =
        ask(questions, surroundings, &Job::DefaultBody(syn::parse_quote!(#parameters), method.clone()));
    let attributes: TokenStream = twin::attributes(&method.attrs);
    Ok(quote!(#attributes #signature #body))
}

/// Prints the twin of a default method's body.
pub(crate) fn print_body(
    generics: &Generics,
    method: &TraitItemFn,
    mut names: Names,
    surroundings: &Surroundings,
) -> TokenStream {
    names.declare_generics(generics);
    let imports: TokenStream = Types::new(&names, mode_parameter()).twin_trait_imports();
    let body = method.default.iter().map(|body| twin::function(&names, surroundings, &method.sig, body, &[]).1);
    quote!({ #imports #(#body)* })
}
