//! Where the source lies of the package that is being compiled, and of those that it depends on by path.
//!
//! rustc expands a whole crate again when any of these files changes, so what is read here is never stale.

use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item};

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
pub(super) fn roots_for(file: &Path) -> Vec<PathBuf> {
    let package: PathBuf = PACKAGE.with(Clone::clone);
    let mut roots: Vec<PathBuf> =
        LIBRARIES_IN_SIGHT.with(|all| all.iter().map(|(_, package)| package.join("src")).collect());
    if file.is_absolute() && !roots.iter().any(|root| file.starts_with(root)) {
        roots.push(file.ancestors().find(|around| around.parent() == Some(&package)).unwrap_or(file).to_owned());
    }
    roots
}
