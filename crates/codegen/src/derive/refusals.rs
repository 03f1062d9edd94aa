//! Gives a twin a method for each one that the user forgot to mark, whose call is an error that says so.

use super::Derived;
use adjoin_frontend::opaque::UnmarkedMethod;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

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
