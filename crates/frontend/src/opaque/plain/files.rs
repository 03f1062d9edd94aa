//! The functions and macros in the source files under a directory, by name.

use super::effects::Search;
use crate::opaque::has_attribute;
use crate::opaque::syntax::{last_name, mentions_any};
use proc_macro2::Ident;
use quote::quote;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, ItemFn, Pat, Signature};
use walkdir::WalkDir;

/// A function, a method or a closure that has a name. It is kept as text, because tokens do not outlive one expansion.
pub(super) struct Definition {
    pub(super) name: String,
    /// The names of its directories, file, modules, type and trait.
    pub(super) owners: Vec<String>,
    pub(super) has_receiver: bool,
    pub(super) is_free: bool,
    /// How many parameters it has, with `self`.
    pub(super) arity: usize,
    text: String,
    pub(super) file: Rc<Path>,
    pub(super) is_marked: bool,
    /// Whether it belongs to no trait and has no type parameters, so that it takes plain values alone.
    pub(super) is_concrete: bool,
    pub(super) search: OnceCell<Search>,
}

impl Definition {
    pub(super) fn parse(&self) -> Option<ItemFn> {
        syn::parse_str(&self.text).ok()
    }
}

/// What a file declares.
pub(super) struct Collector {
    file: Rc<Path>,
    owners: Vec<String>,
    is_marked: bool,
    is_concrete: bool,
    pub(super) found: Vec<Rc<Definition>>,
    /// The name and the text of each macro.
    pub(super) macros: Vec<(String, String)>,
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
            is_concrete: self.is_concrete
                && signature.generics.type_params().next().is_none()
                && !mentions_any(signature, &["impl"]),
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
        let was_concrete: bool = std::mem::replace(
            &mut self.is_concrete,
            block.trait_.is_none() && block.generics.type_params().next().is_none(),
        );
        self.within(&block.attrs, &owners, |collector| visit::visit_item_impl(collector, block));
        self.is_concrete = was_concrete;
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
pub(super) struct File {
    pub(super) path: Rc<Path>,
    pub(super) text: String,
    contents: OnceCell<Collector>,
}

impl File {
    pub(super) fn contents(&self) -> &Collector {
        self.contents.get_or_init(|| {
            let stem: PathBuf = self.path.with_extension("");
            let owners: Vec<String> = stem.iter().map(|part| part.to_string_lossy().replace('-', "_")).collect();
            let mut collector: Collector = Collector {
                file: self.path.clone(),
                owners,
                is_marked: false,
                is_concrete: false,
                found: Vec::new(),
                macros: Vec::new(),
            };
            syn::parse_file(&self.text).iter().for_each(|file| collector.visit_file(file));
            collector
        })
    }
}

/// The functions, closures, constants and macros that a text may declare.
fn declared_names(text: &str) -> impl Iterator<Item = &str> {
    let after = |keyword: &'static str| text.split(keyword).skip(1);
    let before =
        |start: &'static str| text.match_indices(start).filter_map(|(at, _)| text[..at].split_whitespace().next_back());
    let named = ["fn ", "const ", "macro_rules! "].into_iter().flat_map(after);
    let named = named.filter_map(|rest| rest.split(['(', '<', ' ', '{', ':']).next());
    named.chain(before("= |")).chain(before("= move |"))
}

/// The files under `root` that may declare `name`, and have the text `word`.
pub(crate) fn files_declaring(root: &Path, name: &str, word: &str) -> Vec<Rc<Path>> {
    let files: Rc<Files> = Files::under(root);
    let declaring = files.0.get(name).into_iter().flatten();
    declaring.filter(|file| file.text.contains(word)).map(|file| file.path.clone()).collect()
}

/// The files that may declare a function, a closure, a constant or a macro of each name.
#[derive(Default)]
pub(super) struct Files(pub(super) HashMap<String, Vec<Rc<File>>>);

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

    pub(super) fn under(root: &Path) -> Rc<Files> {
        thread_local! {
            static READ: RefCell<HashMap<PathBuf, Rc<Files>>> = RefCell::default();
        }
        let read = || {
            let mut files: Files = Files::default();
            let entries = WalkDir::new(root)
                .follow_links(true)
                .into_iter()
                .filter_entry(|entry| entry.file_name() != "target")
                .flatten();
            entries
                .filter(|entry| entry.path().extension() == Some("rs".as_ref()))
                .for_each(|entry| files.add(entry.path()));
            Rc::new(files)
        };
        READ.with_borrow_mut(|known| known.entry(root.to_owned()).or_insert_with(read).clone())
    }
}
