//! The items around a marked function, which a kernel may inline or take types from.
//!
//! An attribute is handed one item, so the rest come from the source files of its crate. A name counts only where the
//! text settles what it means: not under `cfg` or another attribute macro. Without the files, the marked item is all
//! there is. Either way only speed depends on this, since the twin takes what a kernel cannot.

mod attributes;
mod excerpt;
mod files;
mod homes;
mod index;
mod resolve;
mod rules;

pub use attributes::{derived, is_named};
pub use index::{EntryId, ModuleId, Namespace};
pub use resolve::{Resolved, is_standard};

pub use excerpt::excerpted_function;

use super::scope::mentioned;
use crate::opaque::{Mark, MarkedFunction, Names};
use index::{Entry, Index, Module};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use syn::{Block, Ident, Item};

/// The root of the part of std that is written in Rust.
pub const PRELUDE: ModuleId = ModuleId { file: 0, at: 0 };
/// The root of a user's file that is read by itself.
pub const ROOT: ModuleId = ModuleId { file: 1, at: 0 };

/// What one marked item can see.
pub struct Source<'a> {
    marked: &'a Item,
    /// Whether what is lowered stands inside that item, which is a function.
    is_inside: bool,
    /// What rustc has answered about the paths in it.
    names: Option<&'a Names>,
    file: OnceCell<Option<Items>>,
    alone: OnceCell<Items>,
}

impl<'a> Source<'a> {
    /// The surroundings of the item that an attribute was put on. Nothing is read until a kernel needs it.
    pub fn around(marked: &'a Item) -> Self {
        Self { marked, is_inside: false, names: None, file: OnceCell::new(), alone: OnceCell::new() }
    }

    /// The surroundings of an operator's subject in the plain function `host`.
    pub fn inside(host: &'a Item) -> Self {
        Self { is_inside: true, ..Self::around(host) }
    }

    /// Lets kernels inline the marked functions of other files that these names know of.
    pub fn with_marks(self, names: &'a Names) -> Self {
        Self { names: Some(names), ..self }
    }

    pub(super) fn names(&self) -> Option<&'a Names> {
        self.names
    }

    /// What the mark of a function carries for kernels in other files. `declared` is the function as they are to see it.
    pub fn excerpt(&self, body: &Block, declared: &syn::ItemFn) -> String {
        let (items, home): (&Items, ModuleId) = self.locate(&declared.sig.ident, body);
        items.excerpt(home, &declared.sig.ident.to_string(), &quote!(#[differentiable] #declared).to_string())
    }

    /// The paths whose marks a kernel of this function needs, since functions that it inlines call them.
    pub fn distant_callees(&self, name: &Ident, body: &Block) -> Vec<syn::Path> {
        let (items, home): (&Items, ModuleId) = self.locate(name, body);
        items.distant_callees(home, &body.to_token_stream().to_string())
    }

    /// The items that a function can see, and its module among them.
    pub(super) fn locate(&self, name: &Ident, body: &Block) -> (&Items, ModuleId) {
        let (name, body): (&Ident, &Block) = match self.marked {
            Item::Fn(host) if self.is_inside => (&host.sig.ident, &host.block),
            _ => (name, body),
        };
        let home = |items: &Items| items.index(items.own_file).homes.find(name, body);
        let file: &Option<Items> = self.file.get_or_init(|| items_of_file(name.span()));
        file.as_ref().and_then(|items| Some((items, home(items)?))).unwrap_or_else(|| {
            let root = Module { is_marked: true, ..Module::default() };
            let items: &Items =
                self.alone.get_or_init(|| Items::new(Arc::new(Index::of(ROOT.file, root, [self.marked]))));
            // A function that has no certain home sees nothing.
            (items, home(items).unwrap_or_else(|| items.add_file(Module::default(), &[])))
        })
    }
}

fn items_of_file(span: Span) -> Option<Items> {
    thread_local! {
        static LAST: RefCell<Option<(String, Arc<Index>)>> = const { RefCell::new(None) };
    }
    let alone = |file: &syn::File| Arc::new(Index::of(ROOT.file, Module::default(), &file.items));
    Items::of_crate(&span.local_file()?).or_else(|| crate::file::indexed(span, &LAST, alone).map(Items::new))
}

static PRELUDE_INDEX: LazyLock<Arc<Index>> = LazyLock::new(|| {
    let file: syn::File = syn::parse_str(super::library::PRELUDE_TEXT).expect("the prelude is Rust");
    Arc::new(Index::of(PRELUDE.file, Module { is_marked: true, ..Module::default() }, &file.items))
});

/// The indices of the prelude, the user's files and the blocks in them, with the items that have been parsed again.
pub struct Items {
    files: RefCell<BTreeMap<usize, Arc<Index>>>,
    /// The file of the macro call.
    own_file: usize,
    crate_root: Option<ModuleId>,
    /// The arguments that [`open_members`](Self::open_members) has had.
    searched: RefCell<HashSet<(String, String)>>,
    /// The files that a `cfg` may leave out.
    doubtful: RefCell<HashSet<usize>>,
    blocks: RefCell<HashMap<(ModuleId, String), ModuleId>>,
    parsed: RefCell<HashMap<EntryId, Option<Rc<Item>>>>,
    /// The functions that have come in marks, by their numbers.
    adopted: RefCell<HashMap<u64, Option<EntryId>>>,
}

impl Items {
    fn new(index: Arc<Index>) -> Self {
        Self {
            own_file: index.file,
            files: RefCell::new([PRELUDE_INDEX.clone(), index].map(|index| (index.file, index)).into()),
            crate_root: None,
            searched: RefCell::default(),
            doubtful: RefCell::default(),
            blocks: RefCell::default(),
            parsed: RefCell::default(),
            adopted: RefCell::default(),
        }
    }

    /// One empty module.
    pub fn none() -> Self {
        Self::new(Arc::new(Index::of(ROOT.file, Module::default(), [])))
    }

    fn add_file(&self, root: Module, items: &[&Item]) -> ModuleId {
        let file: usize = self.files.borrow().len();
        self.files.borrow_mut().insert(file, Arc::new(Index::of(file, root, items.iter().copied())));
        ModuleId { file, at: 0 }
    }

    /// The scope of a block's items. It is the same each time that the block is lowered.
    pub fn block(&self, around: ModuleId, items: &[&Item], is_marked: bool) -> ModuleId {
        let root = Module { parent: Some(around), is_block: true, is_marked, ..Module::default() };
        let key: (ModuleId, String) = (around, quote!(#is_marked #(#items)*).to_string());
        *self.blocks.borrow_mut().entry(key).or_insert_with(|| self.add_file(root, items))
    }

    /// The function that a path names, from its mark.
    pub fn marked(&self, names: &Names, path: &syn::Path) -> Option<EntryId> {
        let Mark::Function(function) = names.mark(path)? else { return None };
        let MarkedFunction { number, source, .. } = &**function;
        *self.adopted.borrow_mut().entry(*number).or_insert_with(|| self.adopt(source))
    }

    /// The number that names the twin of a function that has come in a mark.
    pub fn number_of(&self, entry: EntryId) -> Option<u64> {
        self.adopted.borrow().iter().find(|(_, adopted)| **adopted == Some(entry)).map(|(number, _)| *number)
    }

    /// Whether a marked `impl` names the type, which may give it a twin.
    pub fn has_marked_impl(&self, entry: EntryId, name: &Ident) -> bool {
        let names_it = |text: &str| text.starts_with("impl") && excerpt::words(text).any(|word| name == word);
        self.index(entry.file).entries.iter().any(|other| other.is_marked && names_it(&other.text))
    }

    pub fn is_primitive(&self, entry: EntryId) -> bool {
        matches!(self.item(entry).as_deref(), Some(Item::Fn(function)) if function.attrs.iter().any(|attribute| is_named(attribute, "primitive")))
    }

    /// Whether this is the module itself, or a block in it.
    pub fn is_within(&self, scope: ModuleId, module: ModuleId) -> bool {
        self.ancestors(scope).find(|&around| !self.module(around, |around| around.is_block)) == Some(module)
    }

    /// The values that a module defines or imports by name.
    pub fn values_of(&self, module: ModuleId) -> Vec<String> {
        self.module(module, |here| {
            let values = here.names.keys().filter(|(namespace, _)| *namespace == Namespace::Values);
            values.map(|(_, name)| name.clone()).collect()
        })
    }

    fn index(&self, file: usize) -> Arc<Index> {
        self.files.borrow()[&file].clone()
    }

    fn module<T>(&self, module: ModuleId, read: impl FnOnce(&Module) -> T) -> T {
        read(&self.index(module.file).modules[module.at])
    }

    fn entry<T>(&self, entry: EntryId, read: impl FnOnce(&Entry) -> T) -> T {
        read(&self.index(entry.file).entries[entry.at])
    }

    /// `None` if its text does not settle what it means. A member is given as the free item of its kind.
    pub fn item(&self, entry: EntryId) -> Option<Rc<Item>> {
        if self.doubtful.borrow().contains(&entry.file) && self.owner_of(entry).is_some() {
            return None;
        }
        let parse = |Entry { text, .. }: &Entry| {
            let tokens: TokenStream = text.parse().ok()?;
            let is_conditional: bool = text.contains("cfg") && mentions_cfg(tokens.clone());
            syn::parse2::<Item>(tokens).ok().filter(|_| !is_conditional).map(Rc::new)
        };
        self.parsed.borrow_mut().entry(entry).or_insert_with(|| self.entry(entry, parse)).clone()
    }

    pub fn module_of(&self, entry: EntryId) -> ModuleId {
        self.entry(entry, |entry| entry.module)
    }

    /// The `impl` or the trait that has this member.
    pub fn owner_of(&self, entry: EntryId) -> Option<EntryId> {
        self.entry(entry, |entry| entry.owner)
    }

    pub fn is_marked(&self, entry: EntryId) -> bool {
        self.entry(entry, |entry| entry.is_marked)
    }

    /// The members of this name in all `impl`s and traits.
    pub fn members(&self, name: &str) -> Vec<EntryId> {
        self.files.borrow().values().filter_map(|index| index.members.get(name)).flatten().copied().collect()
    }

    /// Whether the user has written a member of this name.
    pub fn has_own(&self, name: &str) -> bool {
        self.members(name).iter().any(|member| member.file != PRELUDE.file)
    }

    /// [`has_own`](Self::has_own) in any file, for a method that is called without being named.
    pub fn has_own_anywhere(&self, name: &str) -> bool {
        self.open_members(name, "");
        self.has_own(name)
    }

    /// The name of a struct or an enum.
    pub fn type_name(&self, entry: EntryId) -> String {
        match self.item(entry).as_deref() {
            Some(Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. })) => {
                ident.to_string()
            }
            _ => String::new(),
        }
    }

    /// The `impl`s of traits that are written with this name.
    pub fn impls(&self, name: &str) -> Vec<EntryId> {
        self.files.borrow().values().filter_map(|index| index.impls.get(name)).flatten().copied().collect()
    }

    /// A type or a trait of the prelude.
    pub fn standard(&self, name: &str) -> EntryId {
        match self.module(PRELUDE, |root| root.names.get(&(Namespace::Types, name.to_owned())).cloned()) {
            Some(index::Name::Entry(entry)) => entry,
            _ => unreachable!("the prelude defines `{name}`"),
        }
    }
}

/// Whether some of the code may be left out of the program.
pub fn mentions_cfg(tokens: TokenStream) -> bool {
    mentioned(tokens).iter().any(|name| name == "cfg" || name == "cfg_attr")
}
