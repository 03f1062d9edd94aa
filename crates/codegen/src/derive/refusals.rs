//! Gives a twin a method or an operator for each one that the user forgot to mark, whose call is an error that says so.

use super::Derived;
use crate::item::implementation::ask_for_twin;
use adjoin_frontend::opaque::{Surroundings, UnmarkedMethod};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl};

/// The twin of an operator's `impl` that has this text. It fails to compile only if it is used.
pub(super) fn operator(text: &str) -> Option<TokenStream> {
    let mut block: ItemImpl = syn::parse_str(text).ok()?;
    let surroundings: Surroundings = Surroundings::around(&block, Span::call_site());
    let compact = |syntax: &dyn ToTokens| {
        syntax.to_token_stream().to_string().replace(" <", "<").replace("< ", "<").replace(" >", ">")
    };
    let (name, owner): (String, String) = (compact(block.trait_.as_ref()?.1.segments.last()?), compact(&block.self_ty));
    let message: String =
        format!("adjoin: `impl {name} for {owner}` is not differentiable: add `#[adjoin::differentiable]` to it");
    for member in &mut block.items {
        if let ImplItem::Fn(method) = member {
            method.block = syn::parse_quote!({
                const { ::core::panic!("{}", #message) as () };
                loop {}
            });
        }
    }
    ask_for_twin(&block, false, &surroundings).ok().map(|(twin, _)| twin)
}

impl Derived {
    pub(super) fn refusals(&self, unmarked: &[UnmarkedMethod]) -> TokenStream {
        let (twin, (parameters, _, bounds)) = (self.twin_type(), self.twin.generics.split_for_impl());
        let refusal = |UnmarkedMethod { owner, name, has_receiver, arity }: &UnmarkedMethod| {
            let message: String = format!(
                "adjoin: `{owner}::{name}` is not differentiable: add `#[adjoin::differentiable]` to its `impl`"
            );
            let name: Ident = syn::parse_str(name).ok()?;
            let receiver: Option<TokenStream> = has_receiver.then(|| quote!(&self,));
            let inputs = std::iter::repeat_n(quote!(_: impl Sized), *arity);
            Some(quote! {
                const _: () = {
                    #[diagnostic::on_unimplemented(message = #message, label = "called from marked code")]
                    pub trait Marked {}
                    impl #parameters #twin #bounds {
                        pub fn #name<__Output>(#receiver #(#inputs),*) -> __Output where for<'any> (): Marked {
                            ::core::unreachable!()
                        }
                    }
                };
            })
        };
        unmarked.iter().filter(|method| self.plain.ident == method.owner).filter_map(refusal).collect()
    }
}
