//! The items of one source file, by module and name.
//!
//! Items are kept as text, because tokens do not outlive a macro call and a file is indexed once for all its items.

use quote::ToTokens;
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Ident, ImplItem, Item, UseTree};

/// A module of the indexed file. The file itself is module 0.
pub type ModuleId = usize;
/// An item of the indexed file.
pub type EntryId = usize;

/// Rust looks types and values up separately.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
}

/// What a module calls by some name.
#[derive(Clone)]
pub enum Name {
    Entry(EntryId),
    Module(ModuleId),
    Import(Vec<String>),
    /// An item whose text does not settle its meaning.
    Hidden,
}

#[derive(Default)]
pub struct Module {
    pub parent: Option<ModuleId>,
    pub is_marked: bool,
    pub names: HashMap<(Namespace, String), Name>,
    pub globs: Vec<Vec<String>>,
    /// A macro may define names that shadow those of a glob.
    pub calls_macros: bool,
}

pub struct Entry {
    pub module: ModuleId,
    pub text: String,
}

#[derive(Default)]
pub struct Index {
    pub modules: Vec<Module>,
    pub entries: Vec<Entry>,
    /// The `impl` blocks that have a function or a constant of each name.
    pub members: HashMap<String, Vec<EntryId>>,
    /// The module of each function by its [`fingerprint`]; `None` if it is in a block, or not the only one.
    homes: HashMap<String, Option<ModuleId>>,
}

impl Index {
    pub fn of(items: &[Item]) -> Self {
        let mut index: Self = Self::default();
        index.add_module(items, None, false);
        index
    }

    /// The module that holds this function.
    pub fn home(&self, name: &Ident, body: &Block) -> Option<ModuleId> {
        *self.homes.get(&fingerprint(name, body))?
    }

    fn add_module(&mut self, items: &[Item], parent: Option<ModuleId>, is_marked: bool) -> ModuleId {
        let module: ModuleId = self.modules.len();
        self.modules.push(Module { parent, is_marked, ..Module::default() });
        items.iter().for_each(|item| self.add_item(item, module));
        module
    }

    fn add_item(&mut self, item: &Item, module: ModuleId) {
        use Namespace::{Types, Values};
        let (attrs, ident, namespaces): (&[Attribute], &Ident, &[Namespace]) = match item {
            Item::Fn(item) => (&item.attrs, &item.sig.ident, &[Values]),
            Item::Const(item) => (&item.attrs, &item.ident, &[Values]),
            Item::Static(item) => (&item.attrs, &item.ident, &[Values]),
            Item::Struct(item) if item.semi_token.is_some() => (&item.attrs, &item.ident, &[Types, Values]),
            Item::Struct(item) => (&item.attrs, &item.ident, &[Types]),
            Item::Enum(item) => (&item.attrs, &item.ident, &[Types]),
            Item::Union(item) => (&item.attrs, &item.ident, &[Types]),
            Item::Trait(item) => (&item.attrs, &item.ident, &[Types]),
            Item::Type(item) => (&item.attrs, &item.ident, &[Types]),
            Item::Mod(inner) => {
                let is_marked: bool = self.modules[module].is_marked || is_marked(&inner.attrs);
                let name: Name = match &inner.content {
                    Some((_, items)) => Name::Module(self.add_module(items, Some(module), is_marked)),
                    None => Name::Hidden,
                };
                let is_plain: bool = inner.attrs.iter().all(is_inert);
                return self.name(module, Types, inner.ident.to_string(), if is_plain { name } else { Name::Hidden });
            }
            Item::Impl(block) => return self.add_impl(item, block, module),
            Item::Use(import) => return self.add_imports(import, module),
            Item::Macro(call) => return self.modules[module].calls_macros |= call.ident.is_none(),
            _ => return self.modules[module].calls_macros = true,
        };
        Homes { homes: &mut self.homes, module: Some(module) }.visit_item(item);
        let name: Name = Name::Entry(self.add_entry(item, module));
        let is_plain: bool = attrs.iter().all(|attribute| is_inert(attribute) || is_named(attribute, "primitive"));
        for &namespace in namespaces {
            self.name(module, namespace, ident.to_string(), if is_plain { name.clone() } else { Name::Hidden });
        }
    }

    fn add_entry(&mut self, item: &Item, module: ModuleId) -> EntryId {
        self.entries.push(Entry { module, text: item.to_token_stream().to_string() });
        self.entries.len() - 1
    }

    fn add_impl(&mut self, item: &Item, block: &syn::ItemImpl, module: ModuleId) {
        Homes { homes: &mut self.homes, module: Some(module) }.visit_item(item);
        if !block.attrs.iter().all(is_inert) {
            return;
        }
        let entry: EntryId = self.add_entry(item, module);
        for member in &block.items {
            let name: &Ident = match member {
                ImplItem::Fn(function) if function.attrs.iter().all(is_inert) => &function.sig.ident,
                ImplItem::Const(constant) if constant.attrs.iter().all(is_inert) => &constant.ident,
                _ => continue,
            };
            self.members.entry(name.to_string()).or_default().push(entry);
        }
    }

    fn add_imports(&mut self, import: &syn::ItemUse, module: ModuleId) {
        let is_plain: bool = import.attrs.iter().all(is_inert);
        for (name, path) in imports(&import.tree) {
            let Some(name) = name else {
                self.modules[module].calls_macros |= !is_plain;
                self.modules[module].globs.push(path);
                continue;
            };
            // An import fills only the namespaces in which its target exists, so it yields to an item.
            for namespace in [Namespace::Types, Namespace::Values] {
                let target: Name = if is_plain { Name::Import(path.clone()) } else { Name::Hidden };
                let names = self.modules[module].names.entry((namespace, name.clone()));
                names.and_modify(hide_import).or_insert(target);
            }
        }
    }

    fn name(&mut self, module: ModuleId, namespace: Namespace, ident: String, name: Name) {
        self.modules[module].names.insert((namespace, ident), name);
    }
}

fn hide_import(name: &mut Name) {
    if matches!(name, Name::Import(_)) {
        *name = Name::Hidden;
    }
}

/// Each name that a `use` brings in, or `None` for a glob, with its path.
pub fn imports(tree: &UseTree) -> Vec<(Option<String>, Vec<String>)> {
    match tree {
        UseTree::Name(name) => vec![(Some(name.ident.to_string()), vec![name.ident.to_string()])],
        UseTree::Rename(rename) => vec![(Some(rename.rename.to_string()), vec![rename.ident.to_string()])],
        UseTree::Glob(_) => vec![(None, Vec::new())],
        UseTree::Group(group) => group.items.iter().flat_map(imports).collect(),
        UseTree::Path(prefix) => {
            let head: String = prefix.ident.to_string();
            let prefixed = |(name, path): (Option<String>, Vec<String>)| {
                let tail = path.into_iter().filter(|segment| segment != "self");
                let name: Option<String> = name.map(|name| if name == "self" { head.clone() } else { name });
                (name, std::iter::once(head.clone()).chain(tail).collect())
            };
            imports(&prefix.tree).into_iter().map(prefixed).collect()
        }
    }
}

pub fn is_named(attribute: &Attribute, name: &str) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == name)
}

pub fn is_marked(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attribute| is_named(attribute, "differentiable"))
}

/// Whether the attribute leaves its item in the program, meaning what it says.
fn is_inert(attribute: &Attribute) -> bool {
    const INERT: [&str; 15] = [
        "adjoin",
        "allow",
        "cold",
        "deny",
        "derive",
        "differentiable",
        "doc",
        "expect",
        "inline",
        "must_use",
        "non_exhaustive",
        "repr",
        "serde",
        "skip",
        "warn",
    ];
    INERT.iter().any(|name| is_named(attribute, name))
}

fn fingerprint(name: &Ident, body: &Block) -> String {
    format!("{name}{}", body.to_token_stream()).replace([' ', '\n'], "")
}

struct Homes<'a> {
    homes: &'a mut HashMap<String, Option<ModuleId>>,
    module: Option<ModuleId>,
}

impl Homes<'_> {
    fn add(&mut self, name: &Ident, body: &Block) {
        let module: Option<ModuleId> = self.module;
        let home: &mut Option<ModuleId> = self.homes.entry(fingerprint(name, body)).or_insert(module);
        *home = home.filter(|_| *home == module);
    }
}

impl Visit<'_> for Homes<'_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.add(&function.sig.ident, &function.block);
        self.visit_block(&function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.add(&function.sig.ident, &function.block);
        self.visit_block(&function.block);
    }

    /// Looks at statements only: an expression can be deep, and holds no function that anyone marks.
    fn visit_block(&mut self, block: &Block) {
        let module: Option<ModuleId> = self.module.take();
        for statement in &block.stmts {
            if let syn::Stmt::Item(item) = statement {
                visit::visit_item(self, item);
            }
        }
        self.module = module;
    }
}
