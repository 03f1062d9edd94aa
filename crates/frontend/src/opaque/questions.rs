//! Lists the paths in some code whose marks rustc must be asked about.

use super::desugar::{BoundNames, Desugar};
use super::syntax::{is_all_capitals, is_capitalized, last_name, path_prefix, type_segment};
use super::vocabulary::{self as words, is_in};
use super::{Names, Operator};
use quote::ToTokens;
use std::collections::HashSet;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{Expr, Item, ItemUse, Path};

/// What to ask about some code. Visit the code with it.
pub struct Questions {
    names: Names,
    variables: BoundNames,
    /// Items inside the code, which cannot be named from around it.
    local_items: HashSet<String>,
    /// Each path, and whether it is only ever used as a value.
    paths: Vec<(Path, bool)>,
    imports: Vec<ItemUse>,
    modules: Vec<syn::Ident>,
}

/// The questions about some code, and what it takes to ask them.
pub struct Asked {
    /// The paths to ask about.
    pub paths: Vec<Path>,
    /// The `use` declarations inside the code, which the paths may need.
    pub imports: Vec<ItemUse>,
    /// The names that longer paths start with.
    pub modules: Vec<syn::Ident>,
    /// The names in and around the code.
    pub names: Names,
}

impl Questions {
    /// No questions yet, about code among these names.
    pub fn new(names: &Names) -> Questions {
        let (variables, local_items) = (BoundNames::default(), HashSet::new());
        Questions {
            names: names.clone(),
            variables,
            local_items,
            paths: Vec::new(),
            imports: Vec::new(),
            modules: Vec::new(),
        }
    }

    /// The questions that are open.
    pub fn finish(mut self) -> Asked {
        let starts = self.names.imported().into_iter().filter(|path| path.segments.len() > 1);
        self.modules.extend(starts.map(|path| path.segments[0].ident.clone()));
        // An imported trait gives its methods without being named, and an imported variant hides its type.
        for import in self.names.imported().into_iter().cloned().collect::<Vec<Path>>() {
            self.ask_about_owner(&import, false);
        }
        let mut asked: HashSet<String> = HashSet::new();
        let is_open = |(path, is_value): &(Path, bool)| {
            let first = &path.segments[0].ident;
            let is_known: bool = self.names.mark(path).is_some()
                || first == "Self"
                || self.local_items.contains(&first.to_string())
                || self.local_items.contains(&self.names.resolve(path).segments[0].ident.to_string())
                || (*is_value && path.get_ident().is_some() && self.variables.0.contains(&first.to_string()))
                || self.names.is_parameter(first)
                || self.names.is_from_library(path)
                || [words::PRELUDE, words::FLOATS, words::DISCRETE_TYPES].iter().any(|table| is_in(table, first))
                || first == "str"
                || path.is_ident("self");
            !is_known && asked.insert(path.to_token_stream().to_string())
        };
        let paths: Vec<Path> =
            std::mem::take(&mut self.paths).into_iter().filter(is_open).map(|(path, _)| path).collect();
        let is_outer = |import: &ItemUse| match &import.tree {
            syn::UseTree::Path(step) => !self.local_items.contains(&step.ident.to_string()) && step.ident != "Self",
            _ => true,
        };
        let imports: Vec<ItemUse> = self.imports.iter().filter(|import| is_outer(import)).cloned().collect();
        Asked { paths, imports, modules: self.modules, names: self.names }
    }

    /// Visits what an operator is applied to.
    pub fn visit_subject(&mut self, mut subject: Expr) {
        let mut variables: BoundNames = BoundNames(self.variables.0.clone());
        variables.visit_expr(&subject);
        Desugar::new(&self.names, variables).visit_expr_mut(&mut subject);
        match super::syntax::bare(&subject) {
            Expr::Path(function) => self.ask_about_value(function, true),
            closure => self.visit_expr(closure),
        }
    }

    /// Asks about the type in a path such as `shapes::Circle::new`.
    fn ask_about_owner(&mut self, path: &Path, constructs: bool) {
        if let Some(index) = type_segment(path)
            && (constructs || index + 1 < path.segments.len() || !is_all_capitals(last_name(path)))
        {
            self.paths.push((path_prefix(path, index + 1), !constructs && index + 1 == path.segments.len()));
        }
    }

    fn ask_about_value(&mut self, named: &syn::ExprPath, is_called: bool) {
        if let Some(qself) = &named.qself {
            self.paths.extend((qself.position > 0).then(|| (path_prefix(&named.path, qself.position), false)));
        } else if type_segment(&named.path).is_some() {
            self.ask_about_owner(
                &named.path,
                is_called && named.path.get_ident().is_none_or(|name| name.to_string().len() > 1),
            );
        } else {
            self.paths.push((path_prefix(&named.path, named.path.segments.len()), !is_called));
        }
        visit::visit_expr_path(self, named);
    }
}

impl Visit<'_> for Questions {
    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_item(&mut self, item: &Item) {
        let name: Option<&syn::Ident> = match item {
            Item::Fn(function) => Some(&function.sig.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Mod(item) => Some(&item.ident),
            Item::Const(item) => Some(&item.ident),
            Item::Static(item) => Some(&item.ident),
            Item::Type(alias) => {
                self.visit_item_type(alias);
                Some(&alias.ident)
            }
            Item::Use(import) => {
                self.imports.push(import.clone());
                None
            }
            _ => None,
        };
        self.local_items.extend(name.map(ToString::to_string));
        self.names.declare(item);
    }

    fn visit_path(&mut self, path: &Path) {
        self.modules.extend((path.segments.len() > 1).then(|| path.segments[0].ident.clone()));
        visit::visit_path(self, path);
    }

    fn visit_generics(&mut self, generics: &syn::Generics) {
        self.names.declare_generics(generics);
        visit::visit_generics(self, generics);
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        match pattern {
            syn::Pat::Ident(binding) => drop(self.variables.0.insert(binding.ident.to_string())),
            syn::Pat::Path(named) => self.ask_about_owner(&named.path, false),
            syn::Pat::Struct(fields) => self.ask_about_owner(&fields.path, true),
            syn::Pat::TupleStruct(fields) => self.ask_about_owner(&fields.path, true),
            _ => {}
        }
        visit::visit_pat(self, pattern);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(named) => self.ask_about_value(named, false),
            Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                self.ask_about_value(callee, true);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Macro(call) if Operator::of(&call.mac).is_some() => {
                syn::parse2(super::Subject::trimmed(call.mac.tokens.clone()))
                    .into_iter()
                    .for_each(|subject| self.visit_subject(subject));
            }
            _ => {
                if let Expr::Struct(literal) = expr {
                    self.ask_about_owner(&literal.path, true);
                }
                visit::visit_expr(self, expr);
            }
        }
    }

    fn visit_type_path(&mut self, named: &syn::TypePath) {
        let length: usize = named.qself.as_ref().map_or(named.path.segments.len(), |qself| qself.position);
        if length > 0 && is_capitalized(&named.path.segments[length - 1].ident) {
            self.paths.push((path_prefix(&named.path, length), false));
        }
        visit::visit_type_path(self, named);
    }

    fn visit_trait_bound(&mut self, bound: &syn::TraitBound) {
        self.ask_about_owner(&bound.path, true);
        visit::visit_trait_bound(self, bound);
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        block.trait_.iter().for_each(|(_, path, _)| self.ask_about_owner(path, true));
        visit::visit_item_impl(self, block);
    }
}
