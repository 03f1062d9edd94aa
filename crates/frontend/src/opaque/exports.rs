//! Follows a `use` of a type or a trait to the module that declares it, since a re-export by name leaves its twin behind.

use super::Names;
use super::marks::{derives_differentiable, has_attribute};
use super::plain::{Callee, path_dependency};
use super::syntax::is_capitalized;
use crate::file::{module_file, root_file};
use proc_macro2::{Ident, Span};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use syn::{Item, Visibility};

/// A name is followed through at most this many imports, which also ends a cycle of globs.
const MOST_STEPS: usize = 8;

/// What a declared name is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declared {
    /// A trait with a twin.
    MarkedTrait,
    /// A type with the derive.
    DerivedType,
    /// Any other type or trait.
    Other,
}

/// The names in one module. They are kept as text, because tokens do not outlive one expansion.
#[derive(Default)]
struct Module {
    /// Where the files of its modules lie.
    directory: PathBuf,
    /// Each module, whether it is seen from outside, and its names if it is inline.
    children: HashMap<String, (bool, Option<Rc<Module>>)>,
    declared: HashMap<String, Declared>,
    /// Each import, and whether it brings the twin along.
    imports: BTreeMap<String, (Vec<String>, bool)>,
    globs: Vec<Vec<String>>,
}

fn words(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

impl Module {
    fn of(items: &[Item], directory: PathBuf, is_marked: bool) -> Module {
        let mut module: Module = Module { directory, ..Module::default() };
        let marks = |attributes: &[syn::Attribute]| is_marked || has_attribute(attributes, &["differentiable"]);
        for item in items {
            let (name, has_twin, kind): (&Ident, bool, Declared) = match item {
                Item::Trait(item) => (&item.ident, marks(&item.attrs), Declared::MarkedTrait),
                Item::Struct(syn::ItemStruct { ident, attrs, .. }) | Item::Enum(syn::ItemEnum { ident, attrs, .. }) => {
                    (ident, derives_differentiable(attrs), Declared::DerivedType)
                }
                Item::Mod(child) if !has_attribute(&child.attrs, &["path"]) => {
                    let directory: PathBuf = module.directory.join(child.ident.to_string());
                    let inline =
                        child.content.as_ref().map(|(_, items)| Module::of(items, directory, marks(&child.attrs)));
                    let is_visible: bool = !matches!(child.vis, Visibility::Inherited);
                    module.children.insert(child.ident.to_string(), (is_visible, inline.map(Rc::new)));
                    continue;
                }
                Item::Use(import) => {
                    let (mut names, has_twin): (Names, bool) =
                        (Names::default(), has_attribute(&import.attrs, &["differentiable"]));
                    names.declare(item);
                    module
                        .imports
                        .extend(names.imports.iter().map(|(name, path)| (name.clone(), (words(path), has_twin))));
                    module.globs.extend(names.globs.iter().map(words));
                    continue;
                }
                _ => continue,
            };
            module.declared.insert(name.to_string(), if has_twin { kind } else { Declared::Other });
        }
        module
    }

    fn read(file: &Path, directory: &Path) -> Option<Rc<Module>> {
        thread_local! {
            static READ: RefCell<HashMap<PathBuf, Option<Rc<Module>>>> = RefCell::default();
        }
        let read = || {
            let items: Vec<Item> = syn::parse_file(&std::fs::read_to_string(file).ok()?).ok()?.items;
            Some(Rc::new(Module::of(&items, directory.to_owned(), false)))
        };
        READ.with_borrow_mut(|known| known.entry(file.to_owned()).or_insert_with(read).clone())
    }
}

/// The modules from the root of a crate down to one of them, each with its name and whether it is seen from outside.
#[derive(Clone)]
struct Trail(Vec<(String, bool, Rc<Module>)>);

/// Where the twin of a name can be named.
#[derive(Clone)]
struct Found {
    trail: Trail,
    name: String,
    kind: Declared,
    /// Whether an import that leaves the twin behind was on the way.
    is_moved: bool,
}

impl Trail {
    fn root(name: &str, file: &Path) -> Option<Trail> {
        Some(Trail(vec![(name.to_owned(), true, Module::read(file, file.parent()?)?)]))
    }

    fn of_file(file: &Path) -> Option<Trail> {
        let module: PathBuf =
            if file.ends_with("mod.rs") { file.parent()?.to_owned() } else { file.with_extension("") };
        let root: PathBuf = root_file()?.canonicalize().ok()?;
        let below_root: &Path = if root == file { Path::new("") } else { module.strip_prefix(root.parent()?).ok()? };
        below_root.iter().try_fold(Trail::root("crate", &root)?, |trail, step| trail.child(step.to_str()?))
    }

    fn module(&self) -> &Module {
        &self.0[self.0.len() - 1].2
    }

    fn child(&self, name: &str) -> Option<Trail> {
        let (is_visible, inline): &(bool, Option<Rc<Module>>) = self.module().children.get(name)?;
        let directory: PathBuf = self.module().directory.join(name);
        let child: Rc<Module> = inline.clone().or_else(|| Module::read(&module_file(&directory)?, &directory))?;
        Some(Trail(self.0.iter().cloned().chain([(name.to_owned(), *is_visible, child)]).collect()))
    }

    /// This module and the inline ones in it.
    fn with_inline(self) -> Vec<Trail> {
        let inline = self.module().children.iter().filter(|(_, (_, inline))| inline.is_some());
        let inner: Vec<Trail> = inline.filter_map(|(name, _)| self.child(name)).flat_map(Trail::with_inline).collect();
        [self].into_iter().chain(inner).collect()
    }

    /// The module that a path names.
    fn follow(&self, path: &[String], steps: usize) -> Option<Trail> {
        let step = |trail: Trail, name: &String| match name.as_str() {
            "self" => Some(trail),
            "crate" => Some(Trail(trail.0[..1].to_vec())),
            "super" => (trail.0.len() > 1).then(|| Trail(trail.0[..trail.0.len() - 1].to_vec())),
            name => trail
                .child(name)
                .or_else(|| trail.follow(&trail.module().imports.get(name)?.0, steps.checked_sub(1)?))
                .or_else(|| Trail::root(name, &path_dependency(name)?.join("src/lib.rs"))),
        };
        path.iter().try_fold(self.clone(), step)
    }

    fn find(&self, path: &[String], steps: usize) -> Option<Found> {
        let ((name, modules), steps): ((&String, &[String]), usize) = (path.split_last()?, steps.checked_sub(1)?);
        let trail: Trail = self.follow(modules, MOST_STEPS)?;
        if let Some(&kind) = trail.module().declared.get(name) {
            return Some(Found { trail, name: name.clone(), kind, is_moved: false });
        }
        match trail.module().imports.get(name) {
            Some((path, true)) => {
                Some(Found { kind: trail.find(path, steps)?.kind, trail, name: name.clone(), is_moved: false })
            }
            Some((path, false)) => Some(Found { is_moved: true, ..trail.find(path, steps)? }),
            None => {
                trail.module().globs.iter().find_map(|glob| trail.find(&[glob, &path[modules.len()..]].concat(), steps))
            }
        }
    }

    /// Whether code in the module `viewer` can name this one.
    fn is_seen_from(&self, viewer: &Trail) -> bool {
        let shared: usize =
            self.0.iter().zip(&viewer.0).take_while(|(own, other)| Rc::ptr_eq(&own.2, &other.2)).count();
        self.0.iter().skip(shared + 1).all(|(_, is_visible, _)| *is_visible)
    }
}

/// A type or a trait that is reached through a re-export by name.
pub struct Origin {
    /// The path at which its twin stands beside it.
    pub path: syn::Path,
    /// What it is.
    pub kind: Declared,
    /// Whether no private module is in the way.
    pub is_reachable: bool,
}

impl Origin {
    /// The origin of a path with its import spelled out, unless the twin stands beside that path or cannot be found.
    ///
    /// The code is in the file of `span`, in any of its inline modules.
    pub fn of(path: &syn::Path, span: Span) -> Option<Origin> {
        let file: Trail = Trail::of_file(&Callee::file_of(span)?)?;
        let found: Vec<Found> =
            file.clone().with_inline().iter().filter_map(|trail| trail.find(&words(path), MOST_STEPS)).collect();
        let first: &Found = found.first()?;
        let is_same = |other: &Found| other.is_moved && std::ptr::eq(other.trail.module(), first.trail.module());
        found.iter().all(is_same).then(|| Origin::new(first, &file, span))
    }

    /// What an import in the file of `span` stands for, whether that is declared at this path or not.
    pub fn of_import(path: &syn::Path, span: Span) -> Option<Declared> {
        let trails: Vec<Trail> = Trail::of_file(&Callee::file_of(span)?)?.with_inline();
        Some(trails.iter().find_map(|trail| trail.find(&words(path), MOST_STEPS))?.kind)
    }

    /// The marked traits that a glob brings without their twins.
    pub fn traits_in(glob: &syn::Path, span: Span) -> Vec<Origin> {
        let Some(file) = Callee::file_of(span).and_then(|file| Trail::of_file(&file)) else { return Vec::new() };
        let Some(source) = file.follow(&words(glob), MOST_STEPS) else { return Vec::new() };
        let names =
            source.module().imports.keys().filter(|name| syn::parse_str(name).is_ok_and(|name| is_capitalized(&name)));
        let found = names.filter_map(|name| source.find(std::slice::from_ref(name), MOST_STEPS));
        let left_behind = found.filter(|found| found.is_moved && found.kind == Declared::MarkedTrait);
        left_behind.map(|found| Origin::new(&found, &file, span)).collect()
    }

    fn new(Found { trail, name, kind, .. }: &Found, viewer: &Trail, span: Span) -> Origin {
        let names = trail.0.iter().map(|(name, _, _)| name).chain([name]);
        let segments = names.map(|name| syn::PathSegment::from(quote::format_ident!("{name}", span = span))).collect();
        Origin {
            path: syn::Path { leading_colon: None, segments },
            kind: *kind,
            is_reachable: trail.is_seen_from(viewer),
        }
    }
}
