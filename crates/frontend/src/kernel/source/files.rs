//! The files of the crate that is being compiled. Each is read when a path first leads into it.

use super::index::{Index, Module, Name, Reach};
use super::{Items, ModuleId};
use crate::file::{module_file, root_file};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file keeps its number from one macro call to the next. Those of blocks and marks, which do not, are lower.
const FIRST_NUMBER: usize = 1 << 24;

/// A `mod name;`.
#[derive(Clone)]
pub struct Declaration {
    pub parent: ModuleId,
    pub name: String,
    pub reach: Reach,
    /// Where the files of its own modules are. Its file is beside that, or in it as `mod.rs`.
    pub directory: PathBuf,
}

/// A file does not change while its crate is compiled.
fn read(path: &Path, root: Module) -> Option<Arc<Index>> {
    thread_local! {
        static READ: RefCell<HashMap<PathBuf, Option<Arc<Index>>>> = RefCell::default();
    }
    READ.with_borrow_mut(|read| {
        let number: usize = FIRST_NUMBER + read.len();
        let parse = || {
            Some(Arc::new(Index::of(number, root, &syn::parse_file(&std::fs::read_to_string(path).ok()?).ok()?.items)))
        };
        read.entry(path.to_owned()).or_insert_with(parse).clone()
    })
}

impl Items {
    /// The items of a file and of the modules around it, if plain `mod`s lead to it from the root of the crate.
    pub(super) fn of_crate(file: &Path) -> Option<Self> {
        let mut path: PathBuf = root_file()?;
        let root: Arc<Index> =
            read(&path, Module { directory: path.parent().map(Path::to_owned), ..Module::default() })?;
        let mut items: Self = Self { crate_root: Some(ModuleId { file: root.file, at: 0 }), ..Self::new(root) };
        while path != file {
            let index: Arc<Index> = items.index(items.own_file);
            let declaration: &Declaration =
                index.modules.iter().flat_map(|module| module.names.values()).find_map(|name| match name {
                    Name::File(inner) if file.with_extension("").starts_with(&inner.directory) => Some(inner),
                    _ => None,
                })?;
            (path, items.own_file) = (module_file(&declaration.directory)?, items.open(declaration)?.file);
        }
        Some(items)
    }

    /// The module that a declaration stands for. From now on its `impl`s count too.
    pub(super) fn open(&self, declaration: &Declaration) -> Option<ModuleId> {
        let Declaration { parent, name, reach, directory } = declaration.clone();
        let root = Module { parent: Some(parent), name, reach, directory: Some(directory), ..Module::default() };
        let index: Arc<Index> = read(&module_file(&declaration.directory)?, root)?;
        Some(ModuleId { file: self.files.borrow_mut().entry(index.file).or_insert(index).file, at: 0 })
    }
}
