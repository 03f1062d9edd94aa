//! The functions of the package that is being compiled, and of those that it depends on by path.
//!
//! rustc expands a whole crate again when any of these files changes, so what is read here is never stale.

use super::effects::{Deeds, Search};
use crate::opaque::has_attribute;
use crate::opaque::syntax::{last_name, mentions, mentions_any};
use crate::opaque::vocabulary::{CONTAINERS, DISCRETE_TYPES, FLOATS, LIBRARIES, Method, TEXT_TYPES, is_in};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, FnArg, ItemFn, Pat, Signature};
use toml_edit::{DocumentMut, Item};
use walkdir::WalkDir;

/// A function, a method or a closure that has a name. It is kept as text, because tokens do not outlive one expansion.
pub(super) struct Definition {
    name: String,
    /// The names of its directories, file, modules, type and trait.
    owners: Vec<String>,
    has_receiver: bool,
    is_free: bool,
    /// How many parameters it has, with `self`.
    arity: usize,
    text: String,
    pub(super) file: Rc<Path>,
    pub(super) is_marked: bool,
    pub(super) search: OnceCell<Search>,
}

impl Definition {
    pub(super) fn parse(&self) -> Option<ItemFn> {
        syn::parse_str(&self.text).ok()
    }
}

struct Collector {
    file: Rc<Path>,
    owners: Vec<String>,
    is_marked: bool,
    found: Vec<Rc<Definition>>,
    /// The name and the text of each macro.
    macros: Vec<(String, String)>,
}

impl Collector {
    fn within(&mut self, attributes: &[Attribute], owners: &[&Ident], visit: impl FnOnce(&mut Self)) {
        let (depth, was_marked): (usize, bool) = (self.owners.len(), self.is_marked);
        self.owners.extend(owners.iter().map(ToString::to_string));
        self.is_marked |= has_attribute(attributes, &["differentiable", "primitive"]);
        visit(self);
        self.owners.truncate(depth);
        self.is_marked = was_marked;
    }

    fn add(&mut self, signature: &Signature, body: &Block, is_free: bool) {
        self.found.push(Rc::new(Definition {
            name: signature.ident.to_string(),
            owners: self.owners.clone(),
            has_receiver: signature.receiver().is_some(),
            is_free,
            arity: signature.inputs.len(),
            text: quote!(#signature #body).to_string(),
            file: self.file.clone(),
            is_marked: self.is_marked,
            search: OnceCell::new(),
        }));
        self.visit_block(body);
    }
}

impl Visit<'_> for Collector {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.within(&module.attrs, &[&module.ident], |collector| visit::visit_item_mod(collector, module));
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        let ty: Option<&syn::Path> =
            if let syn::Type::Path(named) = &*block.self_ty { Some(&named.path) } else { None };
        let owners: Vec<&Ident> = block.trait_.iter().map(|(_, path, _)| path).chain(ty).map(last_name).collect();
        self.within(&block.attrs, &owners, |collector| visit::visit_item_impl(collector, block));
    }

    fn visit_item_trait(&mut self, declared: &syn::ItemTrait) {
        self.within(&declared.attrs, &[&declared.ident], |collector| visit::visit_item_trait(collector, declared));
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        self.macros.extend(item.ident.as_ref().map(|name| (name.to_string(), item.mac.tokens.to_string())));
    }

    fn visit_item_fn(&mut self, function: &ItemFn) {
        self.within(&function.attrs, &[], |collector| collector.add(&function.sig, &function.block, true));
    }

    /// An operator's closure may call one from around it.
    fn visit_local(&mut self, local: &syn::Local) {
        match (&local.pat, local.init.as_ref().map(|init| &*init.expr)) {
            (
                Pat::Ident(syn::PatIdent { ident, .. }),
                Some(syn::Expr::Closure(syn::ExprClosure { inputs, body, .. })),
            ) if !self.is_marked => {
                let typed =
                    |input: &Pat| if matches!(input, Pat::Type(_)) { quote!(#input) } else { quote!(#input: _) };
                let inputs = inputs.iter().map(typed);
                let function: Option<ItemFn> = syn::parse2(quote!(fn #ident(#(#inputs),*) -> _ { #body })).ok();
                function.iter().for_each(|function| self.add(&function.sig, &function.block, true));
            }
            _ => visit::visit_local(self, local),
        }
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.add(&method.sig, &method.block, false);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        method.default.iter().for_each(|body| self.add(&method.sig, body, false));
    }
}

/// A source file, which is parsed only if a function in it is asked for.
struct File {
    path: Rc<Path>,
    text: String,
    contents: OnceCell<Collector>,
}

impl File {
    fn contents(&self) -> &Collector {
        self.contents.get_or_init(|| {
            let stem: PathBuf = self.path.with_extension("");
            let owners: Vec<String> = stem.iter().map(|part| part.to_string_lossy().replace('-', "_")).collect();
            let mut collector: Collector =
                Collector { file: self.path.clone(), owners, is_marked: false, found: Vec::new(), macros: Vec::new() };
            syn::parse_file(&self.text).iter().for_each(|file| collector.visit_file(file));
            collector
        })
    }
}

/// The functions, closures and macros that a text may declare.
fn declared_names(text: &str) -> impl Iterator<Item = &str> {
    let after = |keyword: &'static str| text.split(keyword).skip(1);
    let before =
        |start: &'static str| text.match_indices(start).filter_map(|(at, _)| text[..at].split_whitespace().next_back());
    let named = after("fn ").chain(after("macro_rules! ")).filter_map(|rest| rest.split(['(', '<', ' ', '{']).next());
    named.chain(before("= |")).chain(before("= move |"))
}

/// The files that may declare a function, a closure or a macro of each name.
#[derive(Default)]
struct Files(HashMap<String, Vec<Rc<File>>>);

impl Files {
    fn add(&mut self, path: &Path) {
        let Ok(text) = std::fs::read_to_string(path) else { return };
        let file: Rc<File> = Rc::new(File { path: path.into(), text, contents: OnceCell::new() });
        for name in declared_names(&file.text) {
            let files: &mut Vec<Rc<File>> = self.0.entry(name.to_owned()).or_default();
            if !files.last().is_some_and(|last| Rc::ptr_eq(last, &file)) {
                files.push(file.clone());
            }
        }
    }

    fn under(root: &Path) -> Rc<Files> {
        thread_local! {
            static READ: RefCell<HashMap<PathBuf, Rc<Files>>> = RefCell::default();
        }
        let read = || {
            let mut files: Files = Files::default();
            let entries = WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != "target").flatten();
            entries
                .filter(|entry| entry.path().extension() == Some("rs".as_ref()))
                .for_each(|entry| files.add(entry.path()));
            Rc::new(files)
        };
        READ.with_borrow_mut(|known| known.entry(root.to_owned()).or_insert_with(read).clone())
    }
}

fn manifest_in(directory: &Path) -> Option<DocumentMut> {
    std::fs::read_to_string(directory.join("Cargo.toml")).ok()?.parse().ok()
}

/// The names and directories of the packages that one depends on by path, apart from adjoin, and its own.
fn path_dependencies(package: &Path) -> Vec<(String, PathBuf)> {
    let Some(manifest) = manifest_in(package) else { return Vec::new() };
    let workspace: Option<(&Path, Item)> = package
        .ancestors()
        .find_map(|root| Some((root, manifest_in(root)?.get("workspace")?.get("dependencies")?.clone())));
    let directory = |(name, entry): (&str, &Item)| {
        let (base, entry): (&Path, &Item) = match &workspace {
            Some((root, shared)) if entry.get("workspace").is_some() => (root, shared.get(name)?),
            _ => (package, entry),
        };
        (!entry.get("package").and_then(Item::as_str).unwrap_or(name).starts_with("adjoin")).then_some(())?;
        Some((name.replace('-', "_"), base.join(entry.get("path")?.as_str()?).canonicalize().ok()?))
    };
    let tables =
        ["dependencies", "dev-dependencies"].into_iter().filter_map(|kind| manifest.get(kind)?.as_table_like());
    let own: Option<&str> = manifest.get("package").and_then(|package| package.get("name")?.as_str());
    let own: Option<(String, PathBuf)> = own.map(|name| (name.replace('-', "_"), package.to_owned()));
    tables.flat_map(|table| table.iter()).filter_map(directory).chain(own).collect()
}

thread_local! {
    static PACKAGE: PathBuf =
        std::env::var_os("CARGO_MANIFEST_DIR").and_then(|package| Path::new(&package).canonicalize().ok()).unwrap_or_default();
    static LIBRARIES_IN_SIGHT: Vec<(String, PathBuf)> = PACKAGE.with(|package| path_dependencies(package));
}

/// The directory of the package whose library has this name, if it can be read.
pub fn path_dependency(name: &str) -> Option<PathBuf> {
    LIBRARIES_IN_SIGHT.with(|all| all.iter().find(|(known, _)| known == name).map(|(_, directory)| directory.clone()))
}

/// The directories whose code a file may call, or the file itself if it lies in none.
fn roots_for(file: &Path) -> Vec<PathBuf> {
    let package: PathBuf = PACKAGE.with(Clone::clone);
    let mut roots: Vec<PathBuf> =
        LIBRARIES_IN_SIGHT.with(|all| all.iter().map(|(_, package)| package.join("src")).collect());
    if file.is_absolute() && !roots.iter().any(|root| file.starts_with(root)) {
        roots.push(file.ancestors().find(|around| around.parent() == Some(&package)).unwrap_or(file).to_owned());
    }
    roots
}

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

    /// Whether none of the functions could be found.
    pub fn is_unseen(&self) -> bool {
        self.definitions.is_empty()
    }
}
