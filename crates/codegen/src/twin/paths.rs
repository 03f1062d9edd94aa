//! The twins of the paths in expressions and patterns.

use super::Types;
use super::types::arguments_of;
use crate::item::function::companion;
use crate::spelling::runtime_at;
use adjoin_frontend::opaque::syntax::{last_name, type_segment};
use adjoin_frontend::opaque::{MarkedFunction, MarkedType, Meaning, Names};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{ExprPath, GenericArgument, GenericParam, Generics, Path, PathArguments, parse_quote};

/// Writes `_` for each type and const argument, unless the path has some.
fn fill_arguments(path: &mut Path, generics: &Generics) {
    let count: usize =
        generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_))).count();
    if count > 0 {
        let arguments = &mut arguments_of(path).args;
        if arguments.iter().all(|argument| matches!(argument, GenericArgument::Lifetime(_))) {
            arguments.extend(std::iter::repeat_n::<GenericArgument>(parse_quote!(_), count));
        }
    }
}

/// Splits a path after the segment that names a type or a trait.
fn split_at_owner(path: &Path) -> (Path, Vec<syn::PathSegment>) {
    let length: usize = type_segment(path).map_or(1, |index| index + 1);
    let owner: Path =
        Path { leading_colon: path.leading_colon, segments: path.segments.iter().take(length).cloned().collect() };
    (owner, path.segments.iter().skip(length).cloned().collect())
}

/// The struct with a twin that a path names, if it does.
pub(super) fn derived_struct<'names>(names: &'names Names, path: &Path) -> Option<&'names MarkedType> {
    match names.meaning(path, true) {
        Meaning::OfDerived { derived, is_constructor: true } if derived.field_count.is_some() => Some(derived),
        Meaning::OfParameter if path.is_ident("Self") => names.derived_self(),
        _ => None,
    }
}

impl Types<'_> {
    /// The twin of a marked function, with the generic arguments that `path` gives it.
    pub(crate) fn twin_function(&mut self, path: &Path, function: &MarkedFunction) -> TokenStream {
        let span: Span = last_name(path).span();
        let mut twin: Path = syn::Ident::new("twin", span).into();
        twin.segments[0].arguments = path.segments.last().map_or(PathArguments::None, |last| last.arguments.clone());
        self.visit_path_mut(&mut twin);
        fill_arguments(&mut twin, &function.signature.generics);
        self.insert_mode(&mut twin);
        let companion: TokenStream = companion(function);
        quote_spanned!(span=> #companion::#twin)
    }

    /// The twin of the path of a constructor, or of a function of a derived type. Any other keeps its names.
    pub(super) fn twin_constructor(&mut self, names: &Names, path: &mut Path) {
        let meaning: Meaning = names.meaning(path, true);
        self.visit_path_mut(path);
        if let Meaning::OfDerived { derived, is_constructor } = meaning {
            let (mut owner, mut rest) = split_at_owner(path);
            // A variant may carry the arguments of its type.
            if let Some(variant) = rest.first_mut().filter(|variant| is_constructor && !variant.arguments.is_none()) {
                owner
                    .segments
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.arguments = std::mem::take(&mut variant.arguments));
            }
            fill_arguments(&mut owner, &derived.generics);
            *path = self.derived(&owner, derived);
            // rustc takes the lifetimes of an enum on the variant only.
            if let (true, Some(variant), Some(owner)) =
                (is_constructor && !derived.is_projected, rest.first_mut(), path.segments.last_mut())
            {
                variant.arguments = std::mem::take(&mut owner.arguments);
            }
            path.segments.extend(rest);
        }
    }

    /// The twin of a path in an expression.
    pub(crate) fn twin_value(&mut self, names: &Names, named: &ExprPath) -> TokenStream {
        let mut named: ExprPath = named.clone();
        if let Some(qself) = &mut named.qself {
            self.qualified(qself, &mut named.path);
            return named.into_token_stream();
        }
        let (span, mode): (Span, TokenStream) = (last_name(&named.path).span(), self.mode.clone());
        let runtime: TokenStream = runtime_at(span);
        match names.meaning(&named.path, true) {
            Meaning::Marked(function) => self.twin_function(&named.path, function),
            Meaning::Libm => {
                let name: syn::Ident = last_name(&names.resolve(&named.path)).clone();
                quote_spanned!(span=> #runtime::libm::#name::<#mode>)
            }
            Meaning::OfFloat => {
                let (float, name) = (&named.path.segments[0], last_name(&named.path));
                quote_spanned!(span=> #runtime::Active::<#mode, #float>::#name)
            }
            Meaning::OfTrait => {
                let (mut owner, rest) = split_at_owner(&named.path);
                self.twin_trait(&mut owner);
                quote!(#owner #(::#rest)*)
            }
            _ => {
                let is_unit: bool =
                    derived_struct(names, &named.path).is_some_and(|derived| derived.field_count == Some(0));
                self.twin_constructor(names, &mut named.path);
                if is_unit {
                    quote!((#named { __mode: ::core::marker::PhantomData }))
                } else {
                    named.into_token_stream()
                }
            }
        }
    }
}
