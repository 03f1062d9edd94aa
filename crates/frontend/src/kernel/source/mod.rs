//! The items around a marked function, which a kernel may inline or take types from.
//!
//! An attribute is handed one item, so the rest come from that item's source file. A name counts only where the text
//! settles what it means: not under `cfg`, another attribute macro or in another file. Without the file, the marked
//! item is all there is. Either way only speed depends on this, since the twin takes what a kernel cannot.

mod index;

pub use index::{EntryId, ModuleId, Namespace, imports, is_marked, is_named};

use index::{Index, Name};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use syn::{Block, Ident, Item};

/// How many imports a name may go through. It also ends cycles of globs.
const IMPORT_DEPTH: usize = 8;

/// What one marked item can see.
pub struct Source<'a> {
    marked: &'a Item,
    /// Whether what is lowered stands inside that item, which is a function.
    is_inside: bool,
    file: OnceCell<Option<Items>>,
    alone: OnceCell<Items>,
}

impl<'a> Source<'a> {
    /// The surroundings of the item that an attribute was put on. Nothing is read until a kernel needs it.
    pub fn around(marked: &'a Item) -> Self {
        Self { marked, is_inside: false, file: OnceCell::new(), alone: OnceCell::new() }
    }

    /// The surroundings of an operator's subject in the plain function `host`.
    pub fn inside(host: &'a Item) -> Self {
        Self { is_inside: true, ..Self::around(host) }
    }

    /// The items that a function can see, and its module among them.
    pub(super) fn locate(&self, name: &Ident, body: &Block) -> (&Items, ModuleId) {
        let (name, body): (&Ident, &Block) = match self.marked {
            Item::Fn(host) if self.is_inside => (&host.sig.ident, &host.block),
            _ => (name, body),
        };
        let file: &Option<Items> = self.file.get_or_init(|| index_file(name.span()).map(Items::new));
        let in_file = file.as_ref().and_then(|items| Some((items, items.index.home(name, body)?)));
        in_file.unwrap_or_else(|| {
            let items: &Items = self.alone.get_or_init(|| self.alone());
            // The last module is empty, so a function that has no certain home sees nothing.
            (items, items.index.home(name, body).unwrap_or(items.index.modules.len() - 1))
        })
    }

    fn alone(&self) -> Items {
        let mut index: Index = Index::of(std::slice::from_ref(self.marked));
        index.modules.iter_mut().for_each(|module| module.is_marked = true);
        index.modules.push(index::Module::default());
        Items::new(Rc::new(index))
    }
}

fn index_file(span: Span) -> Option<Rc<Index>> {
    thread_local! {
        static LAST: RefCell<Option<(String, Rc<Index>)>> = const { RefCell::new(None) };
    }
    let text: String =
        std::fs::read_to_string(span.local_file().filter(|path| path.extension() == Some("rs".as_ref()))?).ok()?;
    LAST.with_borrow_mut(|last| {
        if last.as_ref().is_none_or(|(indexed, _)| *indexed != text) {
            let index: Index = Index::of(&syn::parse_file(&text).ok()?.items);
            *last = Some((text, Rc::new(index)));
        }
        last.as_ref().map(|(_, index)| index.clone())
    })
}

/// Where a path leads.
pub enum Resolved {
    /// To an item in sight, and on to these members of it.
    Entry(EntryId, Vec<String>),
    /// Out of sight, by this path with its imports followed.
    Outside(Vec<String>),
    /// To something whose meaning is not settled.
    Hidden,
}

/// An index, with the items that have been parsed again so far.
pub struct Items {
    index: Rc<Index>,
    parsed: RefCell<HashMap<EntryId, Option<Rc<Item>>>>,
}

impl Items {
    fn new(index: Rc<Index>) -> Self {
        Self { index, parsed: RefCell::default() }
    }

    /// One empty module.
    pub fn none() -> Self {
        Self::new(Rc::new(Index::of(&[])))
    }

    pub fn item(&self, entry: EntryId) -> Option<Rc<Item>> {
        let parse = || syn::parse_str::<Item>(&self.index.entries[entry].text).ok().map(Rc::new);
        self.parsed.borrow_mut().entry(entry).or_insert_with(parse).clone()
    }

    pub fn module_of(&self, entry: EntryId) -> ModuleId {
        self.index.entries[entry].module
    }

    pub fn is_in_marked_module(&self, entry: EntryId) -> bool {
        self.index.modules[self.module_of(entry)].is_marked
    }

    /// The `impl` blocks that have a member of this name.
    pub fn impls_with(&self, member: &str) -> &[EntryId] {
        self.index.members.get(member).map_or(&[], Vec::as_slice)
    }

    /// A path to an item from the module `from`, if privacy is sure to allow it.
    pub fn path_to(&self, entry: EntryId, name: &Ident, from: ModuleId) -> Option<TokenStream> {
        let ancestors = std::iter::successors(Some(from), |&module| self.index.modules[module].parent);
        let steps: usize = ancestors.into_iter().position(|module| module == self.module_of(entry))?;
        let upwards = std::iter::repeat_n(quote!(super::), steps);
        Some(quote!(self::#(#upwards)* #name))
    }

    pub fn resolve(&self, module: ModuleId, path: &[String], namespace: Namespace) -> Resolved {
        self.follow(module, path, namespace, IMPORT_DEPTH).unwrap_or_else(|| Resolved::Outside(path.to_vec()))
    }

    /// `None` if the module has no such name.
    fn follow(&self, module: ModuleId, path: &[String], namespace: Namespace, depth: usize) -> Option<Resolved> {
        let (first, rest) = path.split_first()?;
        let here: &index::Module = &self.index.modules[module];
        let inside = |inner: ModuleId| Some(self.follow(inner, rest, namespace, depth).unwrap_or(Resolved::Hidden));
        match first.as_str() {
            "self" => return inside(module),
            "super" => return here.parent.map_or(Some(Resolved::Hidden), inside),
            _ => {}
        }
        match here.names.get(&(if rest.is_empty() { namespace } else { Namespace::Types }, first.clone())) {
            Some(Name::Entry(entry)) => Some(Resolved::Entry(*entry, rest.to_vec())),
            Some(Name::Module(inner)) => inside(*inner),
            Some(Name::Import(target)) if depth > 0 => {
                let full: Vec<String> = [target, rest].concat();
                let is_crate: bool = target[0] == *first;
                let found = (!is_crate).then(|| self.follow(module, &full, namespace, depth - 1)).flatten();
                Some(found.unwrap_or(Resolved::Outside(full)))
            }
            Some(_) => Some(Resolved::Hidden),
            None if depth == 0 || here.calls_macros => None,
            None => here.globs.iter().find_map(|glob| self.through_glob(module, glob, path, namespace, depth - 1)),
        }
    }

    fn through_glob(
        &self,
        module: ModuleId,
        glob: &[String],
        path: &[String],
        namespace: Namespace,
        depth: usize,
    ) -> Option<Resolved> {
        let mut from: ModuleId = module;
        for segment in glob {
            let here: &index::Module = &self.index.modules[from];
            from = match (segment.as_str(), here.names.get(&(Namespace::Types, segment.clone()))) {
                ("self", _) => from,
                ("super", _) => here.parent?,
                (_, Some(Name::Module(inner))) => *inner,
                _ => return None,
            };
        }
        // A glob of a module that is not an ancestor leaves out its private items, which the index does not tell apart.
        let mut ancestors = std::iter::successors(Some(module), |&module| self.index.modules[module].parent);
        let found: Resolved = self.follow(from, path, namespace, depth)?;
        let is_certain: bool = self.index.modules[module].globs.len() == 1 || ancestors.any(|module| module == from);
        Some(if is_certain { found } else { Resolved::Hidden })
    }
}
