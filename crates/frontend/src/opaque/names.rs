//! What the names in an item mean, as far as its attribute can see and rustc has answered.

use super::marks::{Mark, MarkedFunction, MarkedTrait, MarkedType};
use super::syntax::{is_all_capitals, is_capitalized, last_name, mentions, path_prefix, type_segment};
use super::vocabulary::{self as words, is_in};
use proc_macro2::{Ident, Span};
use quote::ToTokens;
use std::collections::HashMap;
use syn::{Generics, Item, ItemType, Path, Type, TypeParamBound, UseTree, WherePredicate};

/// The names around and inside a marked item.
#[derive(Clone, Debug, Default)]
pub struct Names {
    marks: HashMap<String, Mark>,
    pub(super) imports: HashMap<String, Path>,
    pub(super) globs: Vec<Path>,
    /// The name and arity of each method in the file, and whether some such method is generic.
    pub(super) methods: HashMap<(String, usize), bool>,
    aliases: HashMap<String, ItemType>,
    /// The type and const parameters in scope, each with the traits that bound it.
    parameters: HashMap<String, Vec<Path>>,
    /// The plain type that `Self` stands for, in an `impl`.
    pub self_type: Option<Type>,
    /// A token of the item, if the macro's own call stands in another file.
    pub item_span: Option<Span>,
}

/// What a path to a type means.
#[derive(Clone, Copy, Debug)]
pub enum TypeMeaning<'names> {
    /// `f64` or `f32`.
    Float,
    /// An integer, `bool` or `char`.
    Discrete,
    /// `Self`, a generic parameter, or a type associated with one. It is a twin already.
    Parameter,
    /// A generic type that takes active scalars as it is.
    Container,
    /// A type with a twin.
    Derived(&'names MarkedType),
    /// An alias or a type without a twin.
    Unmarked,
    /// Nobody has been asked.
    Unknown,
}

/// What a path in an expression or a pattern means, unless it is a variable.
#[derive(Clone, Copy, Debug)]
pub enum Meaning<'names> {
    /// A constant or a static, or a unit struct that is spelled like one.
    Constant,
    /// A function with a twin.
    Marked(&'names MarkedFunction),
    /// A function or constructor that takes active scalars as it is.
    Generic,
    /// A function of `libm` that has a rule.
    Libm,
    /// `stop_gradient`
    StopGradient,
    /// A function of `f64` or `f32`.
    OfFloat,
    /// An item of `Self` or of a type parameter.
    OfParameter,
    /// A constructor of a type with a twin, or a function of that type.
    OfDerived {
        /// The type.
        derived: &'names MarkedType,
        /// Whether it is the struct itself or a variant.
        is_constructor: bool,
    },
    /// A function of a trait with a twin.
    OfTrait,
    /// Anything else.
    Unmarked,
}

fn key(path: &Path) -> String {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<String>>().join("::")
}

impl Names {
    /// Notes the mark that a path has.
    pub fn set_mark(&mut self, path: &Path, mark: Mark) {
        self.marks.insert(key(path), mark);
    }

    /// The mark of a path, if it is known.
    pub fn mark(&self, path: &Path) -> Option<&Mark> {
        self.marks.get(&key(path))
    }

    /// Notes a `use` or an alias, and ignores other items.
    pub fn declare(&mut self, item: &Item) {
        match item {
            Item::Type(alias) => drop(self.aliases.insert(alias.ident.to_string(), alias.clone())),
            Item::Use(import) => {
                self.import(&import.tree, Path { leading_colon: import.leading_colon, segments: Default::default() });
            }
            _ => {}
        }
    }

    fn import(&mut self, tree: &UseTree, mut prefix: Path) {
        let (original, local): (&Ident, &Ident) = match tree {
            UseTree::Path(step) => {
                prefix.segments.push(step.ident.clone().into());
                return self.import(&step.tree, prefix);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.import(tree, prefix.clone())),
            UseTree::Glob(_) => return self.globs.extend((!prefix.segments.is_empty()).then_some(prefix)),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        if original != "self" || prefix.segments.is_empty() {
            prefix.segments.push(original.clone().into());
        }
        let local: String = if local == "self" { last_name(&prefix).to_string() } else { local.to_string() };
        self.imports.insert(if local == "_" { format!("_{}", key(&prefix)) } else { local }, prefix);
    }

    /// The paths that are imported by name, and those whose contents are.
    pub fn imported(&self) -> Vec<&Path> {
        let mut paths: Vec<&Path> = self.imports.values().chain(&self.globs).collect();
        paths.sort_by_cached_key(|path| key(path));
        paths
    }

    /// Each name that is imported, with its path. That of an import without a name starts with `_`.
    pub fn imported_by_name(&self) -> impl Iterator<Item = (&String, &Path)> {
        self.imports.iter().collect::<std::collections::BTreeMap<&String, &Path>>().into_iter()
    }

    /// The paths whose contents are imported.
    pub fn globs(&self) -> &[Path] {
        &self.globs
    }

    /// The path with its first name replaced by what was imported under it.
    pub fn resolve(&self, path: &Path) -> Path {
        let first = &path.segments[0];
        let Some(mut full) =
            self.imports.get(&first.ident.to_string()).filter(|_| path.leading_colon.is_none()).cloned()
        else {
            return path.clone();
        };
        if let Some(last) = full.segments.last_mut() {
            last.arguments = first.arguments.clone();
        }
        full.segments.extend(path.segments.iter().skip(1).cloned());
        full
    }

    /// The full path of a variant that was imported from a type with a twin.
    pub fn imported_variant(&self, name: &Ident) -> Option<Path> {
        let has = |owner: &Path, variant: &Ident| matches!(self.mark(owner), Some(Mark::Type(derived)) if derived.variants.contains(variant));
        if let Some(path) = self.imports.get(&name.to_string()) {
            return has(&path_prefix(path, path.segments.len() - 1), last_name(path)).then(|| path.clone());
        }
        self.globs.iter().find(|owner| has(owner, name)).map(|owner| syn::parse_quote!(#owner::#name))
    }

    /// The alias that a path names, if the attribute sees it.
    pub fn alias(&self, name: &Ident) -> Option<&ItemType> {
        self.aliases.get(&name.to_string()).filter(|_| !self.is_parameter(name))
    }

    /// Whether the user has a method of this name and arity that is generic, unless none is in sight.
    pub fn own_method_is_generic(&self, call: &syn::ExprMethodCall) -> Option<bool> {
        self.methods.get(&(call.method.to_string(), call.args.len())).copied()
    }

    /// Brings generic parameters into scope.
    pub fn declare_generics(&mut self, generics: &Generics) {
        fn traits<'ast>(bounds: impl IntoIterator<Item = &'ast TypeParamBound>) -> impl Iterator<Item = Path> {
            bounds.into_iter().filter_map(|bound| match bound {
                TypeParamBound::Trait(bound) => Some(bound.path.clone()),
                _ => None,
            })
        }
        self.parameters.extend(generics.const_params().map(|constant| (constant.ident.to_string(), Vec::new())));
        for parameter in generics.type_params() {
            self.parameters.insert(parameter.ident.to_string(), traits(&parameter.bounds).collect());
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let WherePredicate::Type(predicate) = predicate
                && let Some(bounds) = self.parameters.get_mut(&predicate.bounded_ty.to_token_stream().to_string())
            {
                bounds.extend(traits(&predicate.bounds));
            }
        }
    }

    /// Leaves the scope of all generic parameters and of `Self`, as a nested item does.
    pub fn forget_generics(&mut self) {
        self.parameters.clear();
        self.self_type = None;
    }

    /// Whether the name is a generic parameter, or `Self` inside a twin.
    pub fn is_parameter(&self, name: &Ident) -> bool {
        (name == "Self" && !self.marks.contains_key("Self")) || self.parameters.contains_key(&name.to_string())
    }

    /// The traits that bound a generic parameter.
    pub fn bounds(&self, name: &Ident) -> &[Path] {
        self.parameters.get(&name.to_string()).map_or(&[], Vec::as_slice)
    }

    /// Whether the name is `Self` or a type parameter with a bound, either of which stands for a twin.
    pub fn is_type_parameter(&self, name: &Ident) -> bool {
        (name == "Self" && self.is_parameter(name)) || !self.bounds(name).is_empty()
    }

    /// Whether the syntax names a derived type that may not convert.
    pub fn mentions_opaque(&self, syntax: &impl ToTokens) -> bool {
        mentions(
            syntax,
            |name| matches!(self.marks.get(&name.to_string()), Some(Mark::Type(derived)) if !derived.converts),
        )
    }

    /// The mark of `Self`, if it has a twin.
    pub fn derived_self(&self) -> Option<&MarkedType> {
        let Some(Type::Path(named)) = &self.self_type else { return None };
        if let TypeMeaning::Derived(derived) = self.type_meaning(&named.path) { Some(derived) } else { None }
    }

    /// Whether the syntax names a type parameter that a marked trait bounds, so that only twins can stand for it.
    pub fn mentions_twin_parameter(&self, syntax: &impl ToTokens) -> bool {
        mentions(syntax, |name| self.bounds(name).iter().any(|bound| self.has_twin_trait(bound)))
    }

    /// Whether some type parameter stands for a number.
    pub fn is_generic_over_numbers(&self) -> bool {
        let is_number = |bound: &Path| {
            is_in(words::NUMBER_TRAITS, last_name(bound))
                || ["Real", "Scalar", "Number"].iter().any(|name| last_name(bound) == name)
        };
        self.parameters.values().flatten().any(is_number)
    }

    /// Whether the path leads into a crate in which nothing is marked.
    pub fn is_from_library(&self, path: &Path) -> bool {
        let full: Path = self.resolve(path);
        full.segments.len() > 1 && is_in(words::LIBRARIES, &full.segments[0].ident)
    }

    /// The mark of a trait, if it is known to have one.
    pub fn marked_trait(&self, path: &Path) -> Option<&MarkedTrait> {
        match self.mark(path) {
            Some(Mark::Trait(marked)) => Some(marked),
            _ => None,
        }
    }

    /// Whether a trait has a twin. Where nobody can be asked, each trait of the user's is taken to have one.
    pub fn has_twin_trait(&self, path: &Path) -> bool {
        let is_listed = |table: &&[&str]| is_in(table, last_name(path));
        match self.mark(path) {
            Some(mark) => matches!(mark, Mark::Trait(_)),
            None => {
                !self.is_from_library(path)
                    && ![words::PRELUDE, words::LIBRARY_TRAITS, words::NUMBER_TRAITS].iter().any(is_listed)
            }
        }
    }

    /// What a path to a type means.
    pub fn type_meaning(&self, path: &Path) -> TypeMeaning<'_> {
        let name: &Ident = last_name(path);
        match self.mark(path) {
            _ if self.is_parameter(&path.segments[0].ident) => TypeMeaning::Parameter,
            Some(Mark::Type(derived)) => TypeMeaning::Derived(derived),
            Some(Mark::Plain) => TypeMeaning::Unmarked,
            _ if is_in(words::FLOATS, name) => TypeMeaning::Float,
            _ if is_in(words::DISCRETE_TYPES, name) => TypeMeaning::Discrete,
            _ if is_in(words::CONTAINERS, name) => TypeMeaning::Container,
            None if !self.is_from_library(path) && !is_in(words::TEXT_TYPES, name) => TypeMeaning::Unknown,
            _ => TypeMeaning::Unmarked,
        }
    }

    /// Whether `Self` is a type of the user's that has no twin.
    pub fn self_is_unmarked(&self) -> bool {
        matches!(&self.self_type, Some(Type::Path(ty)) if matches!(self.type_meaning(&ty.path), TypeMeaning::Unmarked))
    }

    /// What a path in an expression or a pattern means. It `constructs` if it is called or has fields.
    pub fn meaning(&self, path: &Path, constructs: bool) -> Meaning<'_> {
        let (length, first, name) = (path.segments.len(), &path.segments[0].ident, last_name(path));
        if self.is_parameter(first) {
            return if length == 1 && first != "Self" { Meaning::Constant } else { Meaning::OfParameter };
        }
        let owner: Option<usize> = type_segment(path);
        if let Some(Mark::Type(derived)) = owner.and_then(|index| self.mark(&path_prefix(path, index + 1))) {
            let is_constructor: bool = owner == Some(length - 1) || derived.variants.contains(name);
            if is_constructor || !is_capitalized(name) {
                return Meaning::OfDerived { derived, is_constructor };
            }
        }
        if is_all_capitals(name) && !constructs {
            return Meaning::Constant;
        }
        let Some(index) = owner else { return self.function_meaning(path) };
        let head: Path = path_prefix(path, index + 1);
        let is_generic = |table: &&[&str]| is_in(table, last_name(&head));
        if self.marked_trait(&head).is_some() {
            Meaning::OfTrait
        } else if last_name(&head) != "String"
            && !matches!(self.mark(&head), Some(Mark::Plain))
            && [words::CONTAINERS, words::PRELUDE, words::LIBRARY_TRAITS, words::NUMBER_TRAITS].iter().any(is_generic)
        {
            Meaning::Generic
        } else {
            Meaning::Unmarked
        }
    }

    fn function_meaning(&self, path: &Path) -> Meaning<'_> {
        match self.mark(path) {
            Some(Mark::Function(function)) => return Meaning::Marked(function),
            Some(Mark::PlainFunction { .. }) => return Meaning::Unmarked,
            _ => {}
        }
        let full: Path = self.resolve(path);
        let (first, name): (&Ident, &Ident) = (&full.segments[0].ident, last_name(&full));
        let is_lone: bool = full.segments.len() == 1;
        // A function of the user's may have the same name and compute something else.
        let is_in_libm: bool = match full.segments.iter().nth_back(1) {
            Some(module) => module.ident == "libm",
            None => self.globs.iter().any(|glob| last_name(glob) == "libm"),
        };
        let wide: String = name.to_string().replace("f_", "_");
        let is_libm: bool = is_in_libm
            && [Some(wide.as_str()), wide.strip_suffix('f')]
                .iter()
                .flatten()
                .any(|wide| words::LIBM_FUNCTIONS.contains(wide));
        let is_in_std_module: bool =
            ["iter", "mem", "array", "slice", "cmp", "hint"].iter().any(|module| first == module);
        if name == "stop_gradient" {
            Meaning::StopGradient
        } else if !is_lone && is_in(words::FLOATS, first) {
            Meaning::OfFloat
        } else if is_libm {
            Meaning::Libm
        } else if is_in(words::GENERIC_FUNCTIONS, name) && (is_lone || is_in_std_module || self.is_from_library(path)) {
            Meaning::Generic
        } else {
            Meaning::Unmarked
        }
    }
}
