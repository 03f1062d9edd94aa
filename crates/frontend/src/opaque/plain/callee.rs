//! Finds the functions that a call may run.

use super::effects::Deeds;
use super::files::{Definition, File, Files};
use super::package::roots_for;
use crate::opaque::syntax::{last_name, mentions, mentions_any};
use crate::opaque::vocabulary::{CONTAINERS, DISCRETE_TYPES, FLOATS, LIBRARIES, Method, TEXT_TYPES, is_in};
use proc_macro2::{Ident, Span, TokenStream};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use syn::{FnArg, ItemFn};

/// Whether a macro with this name is in sight of a file, and has one of these words.
pub(super) fn macro_mentions(file: &Path, name: &Ident, is_sought: impl Fn(&Ident) -> bool) -> bool {
    let has_it = |source: &Rc<File>| {
        let rules = source.contents().macros.iter().filter(|(known, _)| name == known);
        rules.filter_map(|(_, text)| text.parse::<TokenStream>().ok()).any(|rules| mentions(&rules, &is_sought))
    };
    roots_for(file).iter().any(|root| Files::under(root).0.get(&name.to_string()).into_iter().flatten().any(has_it))
}

/// The functions that a call may run.
#[derive(Clone, Default)]
pub struct Callee {
    pub(super) definitions: Vec<Rc<Definition>>,
}

impl Callee {
    /// The file that a span is in.
    pub fn file_of(span: Span) -> Option<PathBuf> {
        span.local_file().filter(|path| path.extension() == Some("rs".as_ref()))?.canonicalize().ok()
    }

    /// The functions of a name and arity, in those files in sight of `file` that are `wanted`.
    fn named(file: &Path, name: &Ident, arity: usize, wanted: impl Fn(&File) -> bool) -> Callee {
        let (name, mut definitions): (String, Vec<Rc<Definition>>) = (name.to_string(), Vec::new());
        for root in roots_for(file) {
            for file in Files::under(&root).0.get(&name).into_iter().flatten().filter(|file| wanted(file)) {
                let fitting = file.contents().found.iter().filter(|known| known.name == name && known.arity == arity);
                definitions.extend(fitting.cloned());
            }
        }
        Callee { definitions }
    }

    /// What a method call in `file` may run.
    pub fn of_method(file: &Path, call: &syn::ExprMethodCall) -> Callee {
        let mut callee: Callee = Callee::named(file, &call.method, call.args.len() + 1, |_| true);
        callee.definitions.retain(|known| known.has_receiver);
        callee
    }

    /// What a method call in marked code may run, unless it has the name of a standard one.
    pub fn of_own_method(call: &syn::ExprMethodCall) -> Callee {
        let is_own: bool = Method::of(&call.method.to_string(), call.args.len()) == Method::Unknown;
        let file: Option<PathBuf> = is_own.then(|| Callee::file_of(call.method.span())).flatten();
        file.map(|file| Callee::of_method(&file, call)).unwrap_or_default()
    }

    /// What a call in `file` of a path, with its import spelled out, may run.
    pub fn of_path(file: &Path, path: &syn::Path, arity: usize) -> Callee {
        let is_standard: bool = [LIBRARIES, CONTAINERS, FLOATS, DISCRETE_TYPES, TEXT_TYPES]
            .iter()
            .any(|table| is_in(table, &path.segments[0].ident));
        if is_standard && path.segments.len() > 1 {
            return Callee::default();
        }
        let named = |wanted: &dyn Fn(&File) -> bool| Callee::named(file, last_name(path), arity, wanted);
        let owner: Option<String> = path.segments.iter().nth_back(1).map(|owner| owner.ident.to_string());
        let is_meant = |known: &Rc<Definition>| match owner.as_deref() {
            None | Some("self") => known.is_free && *known.file == *file,
            Some("Self") => !known.is_free && *known.file == *file,
            Some("crate" | "super") => known.is_free,
            Some(owner) => known.owners.iter().any(|known| known == owner),
        };
        let mut callee: Callee = named(&|source| match owner.as_deref() {
            None | Some("self" | "Self") => *source.path == *file,
            Some("crate" | "super") => true,
            Some(owner) => {
                source.text.contains(owner) || source.path.to_string_lossy().replace('-', "_").contains(owner)
            }
        });
        callee.definitions.retain(is_meant);
        // A function may come through a glob or a re-export, and a type parameter stands for any type.
        let is_type: bool =
            owner.is_some_and(|owner| owner.len() > 1 && owner != "Self" && owner.starts_with(char::is_uppercase));
        let is_settled: bool = !callee.is_unseen() || is_type;
        if is_settled { callee } else { named(&|_| true) }
    }

    /// Which of the first `count` parameters are behind `&mut`, in the one function that a path in marked code names.
    pub fn unique_parameters(path: &syn::Path, count: usize) -> Vec<bool> {
        let file: PathBuf = Callee::file_of(last_name(path).span()).unwrap_or_default();
        let is_named = |known: &Rc<Definition>| {
            path.segments.iter().nth_back(1).is_some_and(|owner| known.owners.contains(&owner.ident.to_string()))
        };
        let found = (1..=count).flat_map(|arity| Callee::of_path(&file, path, arity).definitions).find(is_named);
        let is_unique = |input: &FnArg| {
            let (FnArg::Receiver(syn::Receiver { ty, .. }) | FnArg::Typed(syn::PatType { ty, .. })) = input;
            matches!(&**ty, syn::Type::Reference(reference) if reference.mutability.is_some())
                && !mentions_any(ty, &["impl", "dyn"])
        };
        let function: Option<ItemFn> = found.and_then(|known| known.parse());
        function
            .iter()
            .flat_map(|function| &function.sig.inputs)
            .map(is_unique)
            .chain(std::iter::repeat(false))
            .take(count)
            .collect()
    }

    /// Those of the functions that have no twin.
    #[must_use]
    pub fn unmarked(mut self) -> Callee {
        self.definitions.retain(|known| !known.is_marked);
        self
    }

    /// Those of the functions that may get a plain value and keep it. A marked method has no twin if its type has none.
    #[must_use]
    pub fn suspects(mut self) -> Callee {
        let has_effects = |known: &Rc<Definition>| Deeds::of(&Callee { definitions: vec![known.clone()] }).has_effects;
        self.definitions.retain(|known| !known.is_marked || has_effects(known));
        self
    }

    /// Whether one of the functions has a twin.
    pub fn may_be_marked(&self) -> bool {
        self.definitions.iter().any(|known| known.is_marked)
    }

    /// Whether there are some, and each takes plain values alone.
    pub fn is_surely_plain(&self) -> bool {
        !self.is_unseen() && self.definitions.iter().all(|known| known.is_concrete && !known.is_marked)
    }

    /// Whether none of the functions could be found.
    pub fn is_unseen(&self) -> bool {
        self.definitions.is_empty()
    }
}
