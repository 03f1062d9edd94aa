//! The files of the crate that is being compiled. Each is read when a path first leads into it, or
//! when it may have a method that is asked for.

use super::index::{Index, Module, Reach};
use super::{Items, ModuleId};
use crate::file::{module_file, root_file};
use crate::opaque::files_declaring;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf, absolute};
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
    /// Whether it is under `cfg`, so that no path is followed into it.
    pub is_conditional: bool,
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
    /// The items of a file and of the modules around it, if `mod`s lead to it from the root of the crate.
    pub(super) fn of_crate(file: &Path) -> Option<Self> {
        let path: PathBuf = absolute(root_file()?).ok()?;
        let root: Arc<Index> =
            read(&path, Module { directory: path.parent().map(Path::to_owned), ..Module::default() })?;
        let items: Self = Self { crate_root: Some(ModuleId { file: root.file, at: 0 }), ..Self::new(root) };
        let file: PathBuf = absolute(file).ok()?;
        let own_file: usize = if file == path { items.own_file } else { items.open_down_to(&file)? };
        // The files on the way to a macro call are compiled, whatever their conditions.
        Some(Self { own_file, doubtful: RefCell::default(), ..items })
    }

    /// Opens the files that may have a member of this name, among those that have the text `word`.
    ///
    /// No path need lead to an `impl`, and one that stayed out of sight could take precedence over one that is in sight.
    pub fn open_members(&self, name: &str, word: &str) {
        let Some(root) = self.crate_root.and_then(|root| self.module(root, |root| root.directory.clone())) else {
            return;
        };
        if self.searched.borrow_mut().insert((name.to_owned(), word.to_owned())) {
            files_declaring(&root, name, word).iter().for_each(|file| _ = self.open_down_to(file));
        }
    }

    /// Opens the modules between the root of the crate and another of its files, and gives that file's number.
    fn open_down_to(&self, file: &Path) -> Option<usize> {
        let mut number: usize = self.crate_root?.file;
        loop {
            let index: Arc<Index> = self.index(number);
            let mut declarations = index.modules.iter().flat_map(|module| &module.files);
            let declaration: &Declaration =
                declarations.find(|inner| file.with_extension("").starts_with(&inner.directory))?;
            number = self.open(declaration)?.file;
            if module_file(&declaration.directory)? == file {
                return Some(number);
            }
        }
    }

    /// The module that a declaration stands for. From now on its `impl`s count too.
    pub(super) fn open(&self, declaration: &Declaration) -> Option<ModuleId> {
        let Declaration { parent, name, reach, directory, is_conditional } = declaration.clone();
        let root = Module { parent: Some(parent), name, reach, directory: Some(directory), ..Module::default() };
        let index: Arc<Index> = read(&module_file(&declaration.directory)?, root)?;
        let is_doubtful: bool = is_conditional || self.doubtful.borrow().contains(&parent.file);
        if is_doubtful && !self.files.borrow().contains_key(&index.file) {
            self.doubtful.borrow_mut().insert(index.file);
        }
        Some(ModuleId { file: self.files.borrow_mut().entry(index.file).or_insert(index).file, at: 0 })
    }
}
