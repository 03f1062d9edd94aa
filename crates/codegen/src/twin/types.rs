//! The twins of types, bounds and signatures.

use super::arrays::Entries;
use crate::ask;
use crate::spelling::{Runtime, mode_parameter, runtime_at, twin_name};
use adjoin_frontend::opaque::arrays::is_borrowed_array;
use adjoin_frontend::opaque::syntax::{
    is_all_capitals, last_name, mentions, mentions_any, path_prefix, type_arguments,
};
use adjoin_frontend::opaque::types::{Passing, is_float, table_parts};
use adjoin_frontend::opaque::vocabulary::{self as words, is_in};
use adjoin_frontend::opaque::{Mark, MarkedType, Names, Origin, TypeMeaning, is_own_attribute};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{
    AngleBracketedGenericArguments, Expr, FnArg, GenericArgument, Generics, Path, PathArguments, Signature, Type,
    parse_quote,
};

/// Turns the types that it visits into their twins.
pub(crate) struct Types<'names> {
    names: &'names Names,
    pub(super) mode: TokenStream,
    /// Whether they stand in the header of an `impl`, where a projection cannot.
    is_header: bool,
}

/// Makes the mode the first parameter after the lifetimes.
pub(crate) fn add_mode(generics: &mut Generics) {
    let mode = mode_parameter();
    generics.params.insert(generics.lifetimes().count(), parse_quote!(#mode: #Runtime::Scalar));
}

/// The type with `'static` for every lifetime, so that it can be named anywhere.
pub(crate) fn with_static_lifetimes(ty: &Type) -> Type {
    struct Static;
    impl VisitMut for Static {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            *lifetime = parse_quote!('static);
        }
        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            reference.lifetime = Some(parse_quote!('static));
            self.visit_type_mut(&mut reference.elem);
        }
        fn visit_bound_lifetimes_mut(&mut self, _: &mut syn::BoundLifetimes) {}
    }
    let mut ty: Type = ty.clone();
    Static.visit_type_mut(&mut ty);
    ty
}

/// A type as it can stand both in a type and at the start of an expression's path.
pub(crate) fn expression_path(ty: &Type) -> TokenStream {
    let mut ty: Type = ty.clone();
    if let Type::Path(named) = &mut ty
        && let Some(PathArguments::AngleBracketed(bracketed)) =
            named.path.segments.last_mut().map(|last| &mut last.arguments)
    {
        bracketed.colon2_token = Some(Default::default());
    }
    ty.into_token_stream()
}

/// The generic arguments of a path's last segment, in a turbofish.
pub(super) fn arguments_of(path: &mut Path) -> &mut AngleBracketedGenericArguments {
    let arguments: &mut PathArguments = &mut path.segments.last_mut().expect("a path has a segment").arguments;
    if !matches!(arguments, PathArguments::AngleBracketed(_)) {
        *arguments = PathArguments::AngleBracketed(parse_quote!(<>));
    }
    let PathArguments::AngleBracketed(bracketed) = arguments else { unreachable!("the arguments were just made so") };
    bracketed.colon2_token = Some(Default::default());
    bracketed
}

fn beside(mut path: Path) -> Path {
    path.segments.last_mut().into_iter().for_each(|last| last.ident = twin_name(&last.ident));
    path
}

impl<'names> Types<'names> {
    pub(crate) fn new(names: &'names Names, mode: impl ToTokens) -> Self {
        Types { names, mode: mode.into_token_stream(), is_header: false }
    }

    pub(crate) fn in_header(self) -> Self {
        Types { is_header: true, ..self }
    }

    /// Puts the mode before the other type arguments.
    pub(super) fn insert_mode(&self, path: &mut Path) {
        let arguments = &mut arguments_of(path).args;
        let lifetimes: usize =
            arguments.iter().filter(|argument| matches!(argument, GenericArgument::Lifetime(_))).count();
        arguments.insert(lifetimes, GenericArgument::Type(Type::Verbatim(self.mode.clone())));
    }

    fn item_span(&self) -> Span {
        self.names.item_span.unwrap_or_else(Span::call_site)
    }

    /// The path of the twin that stands beside a type or a trait.
    pub(crate) fn sibling(&self, written: &Path) -> Path {
        let path: Path = self.names.resolve(written);
        let is_imported: bool = path.segments.len() > 1 || !self.names.globs().is_empty();
        let Some(origin) = is_imported.then(|| Origin::of(&path, self.item_span())).flatten() else {
            return beside(path);
        };
        if !origin.is_reachable {
            let message: String = format!(
                "adjoin: `{}` is re-exported from a private module: add `#[adjoin::differentiable]` to that `pub use`",
                last_name(&path)
            );
            crate::report_later(syn::Error::new(self.item_span(), message));
        }
        let mut twin: Path = beside(origin.path);
        twin.segments
            .last_mut()
            .into_iter()
            .zip(path.segments.last())
            .for_each(|(twin, plain)| twin.arguments = plain.arguments.clone());
        twin
    }

    /// The twin of a derived type whose arguments are twins already.
    pub(super) fn derived(&self, path: &Path, derived: &MarkedType) -> Path {
        if derived.is_projected && !self.is_header {
            let mode: &TokenStream = &self.mode;
            return parse_quote!(#Runtime::bridge::TwinOf::<#path, #mode>);
        }
        let mut twin: Path = self.sibling(path);
        self.insert_mode(&mut twin);
        twin
    }

    /// Spells out the defaults that are floats, which would stay plain.
    fn fill_defaults(&mut self, path: &mut Path, derived: &MarkedType) {
        let defaults = derived.generics.type_params().skip(type_arguments(path).count());
        for mut default in
            defaults.map_while(|parameter| parameter.default.clone().filter(is_float)).collect::<Vec<Type>>()
        {
            self.visit_type_mut(&mut default);
            arguments_of(path).args.push(GenericArgument::Type(default));
        }
    }

    /// Turns the path of a trait into that of its twin.
    pub(crate) fn twin_trait(&mut self, path: &mut Path) {
        self.visit_path_mut(path);
        if self.names.has_twin_trait(path) {
            *path = self.sibling(path);
            self.insert_mode(path);
        }
    }

    /// Imports the twin of each trait that is imported by name, here or in a module that a glob names.
    pub(crate) fn twin_trait_imports(&self) -> TokenStream {
        let marked = self.names.imported().into_iter().filter(|path| self.names.marked_trait(path).is_some());
        let globbed = self.names.globs().iter().flat_map(|glob| Origin::traits_in(glob, self.item_span()));
        let globbed = globbed.filter(|origin| origin.is_reachable).map(|origin| beside(origin.path));
        let twins = marked.map(|path| self.sibling(path)).chain(globbed);
        quote!(#(use #twins as _;)*)
    }

    /// Turns a signature into its twin's, which takes its parameters as `passings` says, and any others as twins.
    pub(crate) fn twin_signature(&mut self, signature: &mut Signature, passings: &[Passing]) {
        (signature.constness, signature.abi) = (None, None);
        self.visit_generics_mut(&mut signature.generics);
        self.visit_return_type_mut(&mut signature.output);
        let mut passings = passings.iter();
        for input in &mut signature.inputs {
            match input {
                FnArg::Receiver(receiver) => self.visit_type_mut(&mut receiver.ty),
                FnArg::Typed(parameter) => {
                    parameter.attrs.retain(|attribute| !is_own_attribute(attribute));
                    match passings.next() {
                        Some(Passing::Twin) | None => self.visit_type_mut(&mut parameter.ty),
                        Some(_) => Table(self).visit_type_mut(&mut parameter.ty),
                    }
                }
            }
        }
    }

    /// The twin of a name that may be an alias, or a type that nobody could be asked about. rustc decides.
    fn undecided(&self, plain: &Type, path: &Path, is_asked: bool) -> Option<TokenStream> {
        let is_certain: bool = matches!(self.names.mark(path), Some(Mark::Plain))
            || self.names.is_from_library(path)
            || is_in(words::TEXT_TYPES, last_name(path));
        let mode: &TokenStream = &self.mode;
        if is_certain || self.is_header {
            None
        } else if !mentions(plain, |name| self.names.is_parameter(name) || name == "_") {
            let tested: Type = with_static_lifetimes(plain);
            let converts: TokenStream =
                quote!({ use #Runtime::bridge::Otherwise as _; #Runtime::bridge::Named::<#tested>::CONVERTS });
            Some(quote!(#Runtime::bridge::Select<#mode, #plain, #path, #converts>))
        } else if is_asked {
            None
        } else {
            let is_derived: TokenStream = ask::is_marked(&path_prefix(path, path.segments.len()));
            Some(quote!(<#path as #Runtime::bridge::SelectTwin<#is_derived>>::Twin<#mode>))
        }
    }

    /// Leaves to inference every part of a type that may be plain or a twin.
    pub(super) fn infer(&self, ty: &mut Type) {
        struct Inferred<'names>(&'names Names);
        impl VisitMut for Inferred<'_> {
            fn visit_type_mut(&mut self, ty: &mut Type) {
                let is_kept: bool = match &*ty {
                    Type::Path(named) => {
                        matches!(self.0.type_meaning(&named.path), TypeMeaning::Discrete | TypeMeaning::Container)
                            || is_in(words::TEXT_TYPES, last_name(&named.path))
                    }
                    other => !matches!(other, Type::TraitObject(_) | Type::BareFn(_)),
                };
                if is_kept { visit_mut::visit_type_mut(self, ty) } else { *ty = parse_quote!(_) }
            }
            fn visit_expr_mut(&mut self, _: &mut Expr) {}
        }
        Inferred(self.names).visit_type_mut(ty);
    }
}

impl VisitMut for Types<'_> {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_trait_bound_mut(&mut self, bound: &mut syn::TraitBound) {
        self.twin_trait(&mut bound.path);
    }

    fn visit_precise_capture_mut(&mut self, captures: &mut syn::PreciseCapture) {
        if !mentions_any(captures, &["Self"]) || self.names.self_type.is_some() {
            captures.params.push(syn::CapturedParam::Ident(mode_parameter()));
        }
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
        let is_constant: bool = matches!(argument, GenericArgument::Type(Type::Path(named))
            if is_all_capitals(last_name(&named.path)) && !matches!(self.names.type_meaning(&named.path), TypeMeaning::Derived(_)));
        if !is_constant {
            visit_mut::visit_generic_argument_mut(self, argument);
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        let Type::Path(named) = ty else { return visit_mut::visit_type_mut(self, ty) };
        if let Some(qself) = &mut named.qself {
            return self.qualified(qself, &mut named.path);
        }
        let plain: Type = Type::Path(named.clone());
        self.visit_path_mut(&mut named.path);
        let twin: Option<TokenStream> = match self.names.type_meaning(&named.path) {
            TypeMeaning::Float => {
                let span: Span = last_name(&named.path).span();
                let (runtime, mode) = (runtime_at(span), &self.mode);
                Some(quote_spanned!(span=> #runtime::Active<#mode, #plain>))
            }
            TypeMeaning::Derived(derived) => {
                self.fill_defaults(&mut named.path, derived);
                Some(self.derived(&named.path, derived).into_token_stream())
            }
            TypeMeaning::Unmarked => self.undecided(&plain, &named.path, true),
            TypeMeaning::Unknown => self.undecided(&plain, &named.path, false),
            TypeMeaning::Discrete | TypeMeaning::Parameter | TypeMeaning::Container => None,
        };
        if let Some(twin) = twin {
            *ty = Type::Verbatim(twin);
        }
    }
}

impl Types<'_> {
    /// Turns `<Type as Trait>::name` into its twin.
    pub(super) fn qualified(&mut self, qself: &mut syn::QSelf, path: &mut Path) {
        self.visit_type_mut(&mut qself.ty);
        let mut rest: Path =
            Path { leading_colon: None, segments: path.segments.iter().skip(qself.position).cloned().collect() };
        self.visit_path_mut(&mut rest);
        path.segments = path.segments.iter().take(qself.position).cloned().collect();
        if qself.position > 0 {
            self.twin_trait(path);
            qself.position = path.segments.len();
        }
        path.segments.extend(rest.segments);
    }
}

/// Lets each float of a table be plain or active.
struct Table<'types, 'names>(&'types mut Types<'names>);

impl VisitMut for Table<'_, '_> {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_type_mut(&mut self, ty: &mut Type) {
        if is_float(ty) {
            let mode: &TokenStream = &self.0.mode;
            *ty = parse_quote!(impl #Runtime::Element<#mode, #ty>);
        } else if is_borrowed_array(ty) {
            Entries(&self.0.mode).visit_type_mut(ty);
        } else if table_parts(ty).is_some() {
            visit_mut::visit_type_mut(self, ty);
        } else {
            self.0.visit_type_mut(ty);
        }
    }
}
