//! Follows a path through modules and imports, and finds a path back to an item.

use super::index::{Index, Module, Name, Reach};
use super::{EntryId, Items, ModuleId, Namespace, PRELUDE};
use crate::kernel::mathematical_constant;
use proc_macro2::TokenStream;
use quote::quote;
use std::rc::Rc;
use std::sync::Arc;
use syn::{Ident, Item, Visibility};

/// How many imports a name may go through. It also ends cycles of globs.
const IMPORT_DEPTH: usize = 8;

/// The names of Rust's own prelude that ours defines.
const EVERYWHERE: [&str; 8] = ["Option", "Some", "None", "Result", "Ok", "Err", "String", "Iterator"];

const COLLECTIONS: [&str; 7] = ["BTreeMap", "BTreeSet", "BinaryHeap", "HashMap", "HashSet", "LinkedList", "VecDeque"];

/// Where a path leads.
pub enum Resolved {
    /// To an item in sight, and on to these members of it.
    Entry(EntryId, Vec<String>),
    /// Out of sight, by this path with its imports followed.
    Outside(Vec<String>),
    /// To something whose meaning is not settled.
    Hidden,
}

/// Whether a path leads into the standard library.
pub fn is_standard(path: &[String]) -> bool {
    path.first().is_some_and(|root| matches!(root.as_str(), "std" | "core" | "alloc"))
}

impl Items {
    pub fn resolve(&self, module: ModuleId, path: &[String], namespace: Namespace) -> Resolved {
        let found: Option<Resolved> = self.follow(module, path, namespace, IMPORT_DEPTH);
        self.within_prelude(found.unwrap_or_else(|| Resolved::Outside(path.to_vec())), namespace)
    }

    /// The prelude has std's types at its root, and std's functions in their modules.
    fn within_prelude(&self, resolved: Resolved, namespace: Namespace) -> Resolved {
        let Resolved::Outside(path) = &resolved else { return resolved };
        let start: usize = match path.iter().position(|name| name.starts_with(char::is_uppercase)) {
            Some(0) if EVERYWHERE.contains(&path[0].as_str()) => 0,
            start if is_standard(path) => start.unwrap_or(1),
            _ => return resolved,
        };
        match self.follow(PRELUDE, &path[start..], namespace, IMPORT_DEPTH) {
            Some(found @ Resolved::Entry(..)) => found,
            _ => resolved,
        }
    }

    /// `None` if the module has no such name.
    fn follow(&self, module: ModuleId, path: &[String], namespace: Namespace, depth: usize) -> Option<Resolved> {
        self.search(module, path, namespace, depth, false)
    }

    /// `has_rival` tells that the name may as well come through another glob than the one that led here.
    fn search(
        &self,
        module: ModuleId,
        path: &[String],
        namespace: Namespace,
        depth: usize,
        has_rival: bool,
    ) -> Option<Resolved> {
        let (first, rest) = path.split_first()?;
        let index: Arc<Index> = self.index(module.file);
        let here: &Module = &index.modules[module.at];
        let inside = |inner: Option<ModuleId>| {
            Some(inner.and_then(|inner| self.follow(inner, rest, namespace, depth)).unwrap_or(Resolved::Hidden))
        };
        if matches!(first.as_str(), "self" | "super" | "crate") {
            return inside(self.module_named(module, first));
        }
        match here.names.get(&(if rest.is_empty() { namespace } else { Namespace::Types }, first.clone())) {
            Some(Name::Entry(entry)) => Some(Resolved::Entry(*entry, rest.to_vec())),
            Some(Name::Module(inner)) => inside(Some(*inner)),
            Some(Name::File(declaration)) => inside(self.open(declaration)),
            Some(Name::Import(target)) if depth > 0 => {
                let full: Vec<String> = [target, rest].concat();
                let is_crate: bool = target[0] == *first;
                let found = (!is_crate).then(|| self.follow(module, &full, namespace, depth - 1)).flatten();
                Some(found.unwrap_or(Resolved::Outside(full)))
            }
            Some(_) => Some(Resolved::Hidden),
            None if depth == 0 || here.calls_macros => here.is_block.then_some(Resolved::Hidden),
            None => {
                let has_rival: bool = has_rival || here.globs.len() > 1 || here.is_block;
                let found = here
                    .globs
                    .iter()
                    .find_map(|glob| self.through_glob(module, glob, path, namespace, depth - 1, has_rival));
                found.or_else(|| self.follow(here.parent.filter(|_| here.is_block)?, path, namespace, depth))
            }
        }
    }

    /// The module that one segment of a path leads to.
    fn module_named(&self, from: ModuleId, segment: &str) -> Option<ModuleId> {
        let mut real = self.ancestors(from).filter(|&module| !self.module(module, |module| module.is_block));
        match segment {
            "self" => real.next(),
            "super" => real.nth(1),
            "crate" => real.last().filter(|root| self.crate_root == Some(*root)),
            _ => match self.module(from, |here| here.names.get(&(Namespace::Types, segment.to_owned())).cloned()) {
                Some(Name::Module(inner)) => Some(inner),
                Some(Name::File(declaration)) => self.open(&declaration),
                _ => None,
            },
        }
    }

    fn through_glob(
        &self,
        module: ModuleId,
        glob: &[String],
        path: &[String],
        namespace: Namespace,
        depth: usize,
        has_rival: bool,
    ) -> Option<Resolved> {
        if let Some(from) = glob.iter().try_fold(module, |from, segment| self.module_named(from, segment)) {
            let found: Resolved = self.search(from, path, namespace, depth, has_rival)?;
            // A glob of a module that is not an ancestor leaves out its private items, which names do not tell apart.
            let is_public: bool = matches!(found, Resolved::Entry(entry, _)
                if self.module_of(entry) == from && self.path_to(entry, module).is_some());
            let is_certain: bool = !has_rival || is_public || self.ancestors(module).any(|module| module == from);
            return Some(if is_certain { found } else { Resolved::Hidden });
        }
        // Looking the glob's own path up comes here again.
        if path == glob || path[0] == glob[0] {
            return None;
        }
        let source: Option<Resolved> = self.follow(module, glob, Namespace::Types, depth.min(2));
        match self.within_prelude(source.unwrap_or_else(|| Resolved::Outside(glob.to_vec())), Namespace::Types) {
            Resolved::Entry(entry, members)
                if let (Some(Item::Enum(choice)), []) = (self.item(entry).as_deref(), &members[..]) =>
            {
                let has_it: bool = choice.variants.iter().any(|variant| variant.ident == path[0]);
                has_it.then(|| Resolved::Entry(entry, path.to_vec()))
            }
            Resolved::Outside(source)
                if is_standard(&source) && ["f64", "f32"].iter().any(|ty| source[1..] == [ty, "consts"]) =>
            {
                mathematical_constant(&path[0]).map(|_| Resolved::Outside([&source, path].concat()))
            }
            Resolved::Outside(source) if is_standard(&source) && source[1..] == ["collections"] => {
                COLLECTIONS.contains(&path[0].as_str()).then(|| Resolved::Outside([&source, path].concat()))
            }
            _ => self.module(module, |here| here.is_block).then_some(Resolved::Hidden),
        }
    }

    /// The module and those around it, innermost first.
    pub(super) fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&module| self.module(module, |module| module.parent))
    }

    fn reaches(&self, reach: Reach, module: ModuleId, from: ModuleId) -> bool {
        let scope: Option<ModuleId> = match reach {
            Reach::Module => Some(module),
            Reach::Parent => self.ancestors(module).take(2).last(),
            Reach::Crate => self.ancestors(module).last(),
        };
        self.ancestors(from).any(|module| Some(module) == scope)
    }

    /// Whether privacy is sure to let `from` see a field or a member of this entry.
    pub fn is_visible(&self, entry: EntryId, visibility: &Visibility, from: ModuleId) -> bool {
        entry.file == PRELUDE.file || self.reaches(Reach::of(visibility), self.module_of(entry), from)
    }

    /// A path to an item from the module `from`, if privacy is sure to allow it.
    pub fn path_to(&self, entry: EntryId, from: ModuleId) -> Option<TokenStream> {
        let item: Rc<Item> = self.item(entry)?;
        let (name, visibility): (&Ident, &Visibility) = match &*item {
            Item::Fn(item) => (&item.sig.ident, &item.vis),
            Item::Const(item) => (&item.ident, &item.vis),
            Item::Static(item) => (&item.ident, &item.vis),
            Item::Struct(item) => (&item.ident, &item.vis),
            Item::Enum(item) => (&item.ident, &item.vis),
            _ => return None,
        };
        let mut path: TokenStream = quote!(#name);
        for module in self.ancestors(self.module_of(entry)) {
            if let Some(steps) = self.ancestors(from).position(|around| around == module) {
                let upwards = std::iter::repeat_n(quote!(super::), steps);
                return self.is_visible(entry, visibility, from).then(|| quote!(self::#(#upwards)* #path));
            }
            let (name, reach, parent) =
                self.module(module, |module| (module.name.clone(), module.reach, module.parent));
            // A block has no name.
            let name: Ident = syn::parse_str(&name)
                .ok()
                .filter(|_| parent.is_some_and(|parent| self.reaches(reach, parent, from)))?;
            path = quote!(#name::#path);
        }
        None
    }
}
