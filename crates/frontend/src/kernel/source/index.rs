//! The items of one source file, by module and name.
//!
//! Items are kept as text, because tokens do not outlive a macro call and a file is indexed once for all its items.

use super::attributes::{is_inert, is_marked, is_named};
use super::files::Declaration;
use super::homes::Homes;
use super::rules::Rules;
use quote::{ToTokens, quote};
use std::collections::HashMap;
use std::path::PathBuf;
use syn::ext::IdentExt;
use syn::{Attribute, Ident, ImplItem, Item, TraitItem, UseTree, Visibility};

/// A module, or a block that has items. The root of each file comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId {
    pub file: usize,
    pub at: usize,
}

/// An item, or a member of an `impl` or a trait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntryId {
    pub file: usize,
    pub at: usize,
}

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
    /// A module in a file of its own.
    File(Declaration),
    Import(Vec<String>),
    /// An item whose text does not settle its meaning.
    Hidden,
}

/// From where something is sure to be visible.
#[derive(Clone, Copy, Default)]
pub enum Reach {
    #[default]
    Module,
    Parent,
    Crate,
}

impl Reach {
    pub fn of(visibility: &Visibility) -> Self {
        match visibility {
            Visibility::Public(_) => Self::Crate,
            Visibility::Restricted(scope) if scope.path.is_ident("crate") => Self::Crate,
            Visibility::Restricted(scope) if scope.path.is_ident("super") => Self::Parent,
            _ => Self::Module,
        }
    }
}

#[derive(Default)]
pub struct Module {
    pub parent: Option<ModuleId>,
    pub name: String,
    pub reach: Reach,
    /// Where the files of its modules are, if that is known.
    pub directory: Option<PathBuf>,
    /// Its modules that have files of their own, also those under `cfg`.
    pub files: Vec<Declaration>,
    /// A block sees the names around it, and has no path.
    pub is_block: bool,
    pub is_marked: bool,
    pub names: HashMap<(Namespace, String), Name>,
    pub globs: Vec<Vec<String>>,
    /// A macro may define names that shadow those of a glob.
    pub calls_macros: bool,
}

pub struct Entry {
    pub module: ModuleId,
    /// An `impl` or a trait is without its members. Empty if the text does not settle the meaning.
    pub text: String,
    /// The `impl` or the trait that it is a member of.
    pub owner: Option<EntryId>,
    pub is_marked: bool,
}

#[derive(Default)]
pub struct Index {
    pub file: usize,
    pub modules: Vec<Module>,
    pub entries: Vec<Entry>,
    /// The functions, constants and types of each name that `impl`s and traits define.
    pub members: HashMap<String, Vec<EntryId>>,
    /// The `impl`s whose members are all in sight, by the last name of their trait.
    pub impls: HashMap<String, Vec<EntryId>>,
    pub homes: Homes,
}

impl Index {
    pub fn of<'i>(file: usize, root: Module, items: impl IntoIterator<Item = &'i Item>) -> Self {
        let mut index: Self = Self { file, ..Self::default() };
        index.add_module(root, items, &mut Rules::default());
        index
    }

    fn add_module<'i>(
        &mut self,
        module: Module,
        items: impl IntoIterator<Item = &'i Item>,
        rules: &mut Rules,
    ) -> ModuleId {
        let id: ModuleId = ModuleId { file: self.file, at: self.modules.len() };
        self.modules.push(module);
        let defined: usize = rules.count();
        items.into_iter().for_each(|item| self.add_item(item, id, rules));
        rules.truncate(defined);
        id
    }

    fn add_item(&mut self, item: &Item, module: ModuleId, rules: &mut Rules) {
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
            Item::Mod(inner) => return self.add_inner_module(inner, module, rules),
            Item::Impl(block) => return self.add_impl(block, module),
            Item::Use(import) => return self.add_imports(import, module),
            Item::Macro(call) => return self.add_macro(call, module, rules),
            _ => return self.modules[module.at].calls_macros = true,
        };
        let entry: EntryId = match item {
            Item::Trait(definition) => self.add_trait(definition, module),
            _ => self.add_entry(item.to_token_stream().to_string(), attrs, module, None),
        };
        if let Item::Fn(function) = item {
            self.homes.add(&function.sig.ident, &function.block, module);
        }
        let is_plain: bool = attrs.iter().all(|attribute| is_inert(attribute) || is_named(attribute, "primitive"));
        for &namespace in namespaces {
            let name: Name = if is_plain { Name::Entry(entry) } else { Name::Hidden };
            self.modules[module.at].names.insert((namespace, ident.to_string()), name);
        }
    }

    fn add_macro(&mut self, call: &syn::ItemMacro, module: ModuleId, rules: &mut Rules) {
        let is_plain: bool =
            call.attrs.iter().all(|attribute| is_inert(attribute) || is_named(attribute, "macro_export"));
        match &call.ident {
            Some(name) => rules.define(name.to_string(), is_plain.then(|| call.mac.tokens.clone())),
            None if is_plain
                && !self.modules[module.at].is_block
                && let Some(items) = rules.expand(&call.mac) =>
            {
                items.iter().for_each(|item| self.add_item(item, module, rules));
            }
            None => self.modules[module.at].calls_macros = true,
        }
    }

    fn add_inner_module(&mut self, inner: &syn::ItemMod, parent: ModuleId, rules: &mut Rules) {
        let (name, reach): (String, Reach) = (inner.ident.to_string(), Reach::of(&inner.vis));
        let is_plain: bool = inner.attrs.iter().all(is_inert);
        let is_conditional: bool = !is_plain
            && inner.content.is_none()
            && inner.attrs.iter().all(|attribute| is_inert(attribute) || is_named(attribute, "cfg"));
        let directory: Option<&PathBuf> =
            self.modules[parent.at].directory.as_ref().filter(|_| is_plain || is_conditional);
        let directory: Option<PathBuf> = directory.map(|around| around.join(inner.ident.unraw().to_string()));
        let name: Option<Name> = match &inner.content {
            Some((_, items)) => {
                let is_marked: bool = self.modules[parent.at].is_marked || is_marked(&inner.attrs);
                let module = Module { parent: Some(parent), name, reach, is_marked, directory, ..Module::default() };
                Some(Name::Module(self.add_module(module, items, rules)))
            }
            None => directory.map(|directory| {
                let declaration = Declaration { parent, name, reach, directory, is_conditional };
                self.modules[parent.at].files.push(declaration.clone());
                Name::File(declaration)
            }),
        };
        let name: Name = name.filter(|_| is_plain).unwrap_or(Name::Hidden);
        self.modules[parent.at].names.insert((Namespace::Types, inner.ident.to_string()), name);
    }

    fn add_entry(&mut self, text: String, attrs: &[Attribute], module: ModuleId, owner: Option<EntryId>) -> EntryId {
        let is_around: bool = owner.map_or(self.modules[module.at].is_marked, |owner| self.entries[owner.at].is_marked);
        self.entries.push(Entry { module, text, owner, is_marked: is_around || is_marked(attrs) });
        EntryId { file: self.file, at: self.entries.len() - 1 }
    }

    fn add_member(&mut self, owner: EntryId, name: &Ident, attrs: &[Attribute], member: &dyn ToTokens) {
        let text: String =
            if attrs.iter().all(is_inert) { member.to_token_stream().to_string() } else { String::new() };
        let entry: EntryId = self.add_entry(text, attrs, self.entries[owner.at].module, Some(owner));
        self.members.entry(name.to_string()).or_default().push(entry);
    }

    fn add_impl(&mut self, block: &syn::ItemImpl, module: ModuleId) {
        for member in &block.items {
            if let ImplItem::Fn(function) = member {
                self.homes.add(&function.sig.ident, &function.block, module);
            }
        }
        // An inherent member that may exist still hides those of traits.
        if block.trait_.is_some() && !block.attrs.iter().all(is_inert) {
            return;
        }
        let syn::ItemImpl { generics, self_ty, .. } = block;
        let (implemented, bounds) = (block.trait_.as_ref().map(|(_, path, _)| path), &generics.where_clause);
        let of_trait = implemented.iter();
        let header: String = quote!(impl #generics #(#of_trait for)* #self_ty #bounds {}).to_string();
        let (owner, mut is_in_sight): (EntryId, bool) = (self.add_entry(header, &block.attrs, module, None), true);
        for member in &block.items {
            let mut add = |name: &Ident, attrs: &[Attribute]| {
                self.add_member(owner, name, &[&block.attrs, attrs].concat(), member)
            };
            match member {
                ImplItem::Fn(function) => add(&function.sig.ident, &function.attrs),
                ImplItem::Const(constant) => add(&constant.ident, &constant.attrs),
                ImplItem::Type(alias) => add(&alias.ident, &alias.attrs),
                _ => is_in_sight = false,
            }
        }
        if let Some(name) = implemented.and_then(|path| path.segments.last()).filter(|_| is_in_sight) {
            self.impls.entry(name.ident.to_string()).or_default().push(owner);
        }
    }

    fn add_trait(&mut self, definition: &syn::ItemTrait, module: ModuleId) -> EntryId {
        let syn::ItemTrait { ident, generics, .. } = definition;
        let owner: EntryId =
            self.add_entry(quote!(trait #ident #generics {}).to_string(), &definition.attrs, module, None);
        for member in &definition.items {
            match member {
                TraitItem::Fn(function) if function.default.is_some() => {
                    self.add_member(owner, &function.sig.ident, &function.attrs, member);
                }
                TraitItem::Const(constant) if constant.default.is_some() => {
                    self.add_member(owner, &constant.ident, &constant.attrs, member);
                }
                _ => {}
            }
        }
        owner
    }

    fn add_imports(&mut self, import: &syn::ItemUse, module: ModuleId) {
        let (is_plain, module): (bool, &mut Module) = (import.attrs.iter().all(is_inert), &mut self.modules[module.at]);
        for (name, path) in imports(&import.tree) {
            let Some(name) = name else {
                module.calls_macros |= !is_plain;
                module.globs.push(path);
                continue;
            };
            // An import fills only the namespaces in which its target exists, so it yields to an item.
            for namespace in [Namespace::Types, Namespace::Values] {
                let target: Name = if is_plain { Name::Import(path.clone()) } else { Name::Hidden };
                module.names.entry((namespace, name.clone())).and_modify(hide_import).or_insert(target);
            }
        }
    }
}

fn hide_import(name: &mut Name) {
    if matches!(name, Name::Import(_)) {
        *name = Name::Hidden;
    }
}

/// Each name that a `use` brings in, or `None` for a glob, with its path.
fn imports(tree: &UseTree) -> Vec<(Option<String>, Vec<String>)> {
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
