//! The twin of a trait object that was made in plain code.
//!
//! An object cannot have a method that is generic over the mode. So the trait gets one hidden method, which is handed
//! a request for any mode, and each marked `impl` serves the modes of a fixed list.

use crate::spelling::{Runtime, Unlinted, hidden, mode_parameter, twin_name};
use crate::twin::Types;
use adjoin_frontend::opaque::Names;
use adjoin_frontend::opaque::syntax::last_name;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{ItemImpl, ItemTrait, Path};

fn entry_name(name: &Ident) -> Ident {
    format_ident!("__adjoin_twin_of_{name}")
}

/// The hidden method, which serves no request unless a marked `impl` replaces it.
pub(super) fn entry_of_trait(declared: &ItemTrait) -> TokenStream {
    let entry: Ident = entry_name(&declared.ident);
    quote!(#Unlinted #[doc(hidden)] fn #entry(&self, _: &mut #Runtime::bridge::Request) {})
}

/// The hidden method in an `impl` for a type without type parameters, if its trait is known to have one.
pub(super) fn entry_of_impl(block: &ItemImpl, names: &Names) -> Option<TokenStream> {
    let (_, path, _) = block.trait_.as_ref()?;
    let is_sized: bool = matches!(&*block.self_ty, syn::Type::Path(named) if !named.path.is_ident("str"));
    (names.marked_trait(path)?.has_object_entry && is_sized && block.generics.type_params().next().is_none())
        .then_some(())?;
    let (entry, request): (Ident, Ident) = (entry_name(last_name(&names.resolve(path))), hidden("request"));
    let mut twin: Path = path.clone();
    Types::new(names, mode_parameter()).twin_trait(&mut twin);
    Some(quote! {
        #Unlinted
        fn #entry(&self, #request: &mut #Runtime::bridge::Request) {
            #Runtime::for_object_modes! { __Mode =>
                #request.serve::<dyn #twin + '_>(|| {
                    ::std::boxed::Box::new(#Runtime::bridge::probe::<__Mode, _, _>(self).object_twin(self))
                });
            }
        }
    })
}

/// The conversions of a boxed and of a borrowed object.
pub(super) fn conversions(declared: &ItemTrait) -> TokenStream {
    let (name, twin, entry) = (&declared.ident, twin_name(&declared.ident), entry_name(&declared.ident));
    let text: String = name.to_string();
    quote! {
        #Unlinted
        const _: () = {
            #Runtime::convert_objects!(#name, #twin, #entry, #text);
        };
    }
}
