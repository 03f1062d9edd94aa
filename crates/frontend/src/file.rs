//! The source files of a macro call and of its crate.

use proc_macro2::Span;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::thread::LocalKey;

/// The root of the crate, from the compiler's arguments. An editor's macro server has none.
pub(crate) fn root_file() -> Option<PathBuf> {
    std::env::args_os().map(PathBuf::from).find(|path| path.extension() == Some("rs".as_ref()) && path.is_file())
}

/// The file of the module whose own modules lie in a directory.
pub(crate) fn module_file(directory: &Path) -> Option<PathBuf> {
    [directory.with_extension("rs"), directory.join("mod.rs")].into_iter().find(|path| path.is_file())
}

/// What `index` makes of the file that `span` is in. `last` keeps it, with the text, for the file's other macro calls.
pub(crate) fn indexed<Index: Clone>(
    span: Span,
    last: &'static LocalKey<RefCell<Option<(String, Index)>>>,
    index: impl FnOnce(&syn::File) -> Index,
) -> Option<Index> {
    let text: String =
        std::fs::read_to_string(span.local_file().filter(|path| path.extension() == Some("rs".as_ref()))?).ok()?;
    last.with_borrow_mut(|last| {
        if last.as_ref().is_none_or(|(indexed, _)| *indexed != text) {
            let index: Index = index(&syn::parse_file(&text).ok()?);
            *last = Some((text, index));
        }
        last.as_ref().map(|(_, index)| index.clone())
    })
}
