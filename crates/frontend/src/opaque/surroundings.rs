//! The imports, aliases and types that are declared around a marked item.
//!
//! A macro is handed one item, so the rest come from its module if that is marked, and from its source file. They are
//! kept as text, because tokens do not outlive one expansion. Without them, rustc is asked, and an alias stays opaque.

use super::Names;
use super::implied::{Implied, attributes, definition, implied_by, is_surely_underived};
use super::marks::{Mark, MarkedTrait, MarkedType, derives_differentiable, has_attribute, is_inert};
use super::syntax::{is_all_capitals, is_capitalized, last_name, mentions, mentions_any};
use super::types::{is_float, resists_conversion};
use super::vocabulary::{self as words, is_in};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, BTreeSet};
use syn::parse::{Parse, ParseStream};
use syn::{Item, LitStr, Path};

/// The declarations in scope, by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surroundings(BTreeMap<String, Declaration>);

#[derive(Clone, Debug, PartialEq)]
struct Declaration {
    /// A `use`, an alias, or `mark` and a mark.
    text: String,
    /// Whether it can matter to code that does not name it, as a glob or a trait does.
    is_ambient: bool,
}

const MARK: &str = "mark ";

/// What the name of a method starts with. Its text lists its arities, with `+` after that of a generic one.
const METHOD: char = '.';

impl Surroundings {
    /// The surroundings inside a module with these items, which `is_marked` as a whole or not.
    pub fn in_module(&self, items: &[&Item], is_marked: bool) -> Surroundings {
        let mut inner: Surroundings = Surroundings::default().in_block(items, is_marked);
        inner.0.extend(
            self.0
                .iter()
                .filter(|(name, _)| name.starts_with(METHOD))
                .map(|(name, method)| (name.clone(), method.clone())),
        );
        if inner.0.contains_key("super::*") {
            for (name, Declaration { text, is_ambient }) in &self.0 {
                let text: String =
                    text.replace("use super ::", "use super :: super ::").replace("use self ::", "use super ::");
                let is_shadowed: bool = items.iter().any(|item| type_name(item).is_some_and(|own| own == name));
                if !is_shadowed {
                    inner.0.entry(name.clone()).or_insert(Declaration { text, is_ambient: *is_ambient });
                }
            }
        }
        inner
    }

    /// The surroundings inside a block with these items.
    pub fn in_block(&self, items: &[&Item], is_marked: bool) -> Surroundings {
        let mut inner: Surroundings = self.clone();
        let implied: Vec<(Implied, &Item)> = implied_by(items, is_marked);
        let opaque: BTreeSet<String> = opaque_types(items);
        for item in items {
            if let Some(name) = type_name(item) {
                inner.0.remove(&name.to_string());
            }
            if has_attribute(attributes(item), &["cfg", "cfg_attr"]) {
                continue;
            }
            let is_implied = |name: &Ident| {
                implied
                    .iter()
                    .any(|(implied, _)| matches!(implied, Implied::Twin(definition) if definition.ident == *name))
            };
            match (item, definition(item)) {
                (_, Some(definition)) if derives_differentiable(&definition.attrs) || is_implied(&definition.ident) => {
                    inner.note_mark(
                        &definition.ident,
                        Mark::Type(MarkedType {
                            is_projected: false,
                            converts: !opaque.contains(&definition.ident.to_string()),
                            ..MarkedType::of(&definition)
                        }),
                    );
                }
                (_, Some(definition)) if is_surely_underived(&definition) => {
                    inner.note_mark(&definition.ident, Mark::Plain)
                }
                (Item::Trait(declared), _) if is_marked || has_attribute(&declared.attrs, &["differentiable"]) => {
                    inner.note_mark(&declared.ident, Mark::Trait(MarkedTrait::of(declared)));
                }
                (Item::Trait(declared), _) if declared.attrs.iter().all(is_inert) => {
                    inner.note_mark(&declared.ident, Mark::Plain)
                }
                (Item::Fn(function), _) if !is_marked && function.attrs.iter().all(is_inert) => {
                    let gives_float: bool =
                        matches!(&function.sig.output, syn::ReturnType::Type(_, ty) if is_float(ty));
                    inner.note_mark(&function.sig.ident, Mark::PlainFunction { gives_float })
                }
                (Item::Type(alias), _) => {
                    let (name, generics, ty) = (&alias.ident, &alias.generics, &alias.ty);
                    inner.note(name.to_string(), quote!(type #name #generics = #ty;).to_string(), false);
                }
                (Item::Static(fixed), _) if matches!(fixed.mutability, syn::StaticMutability::None) => {
                    inner.note_mark(&fixed.ident, Mark::Static)
                }
                (Item::Use(_), _) => inner.note_imports(item),
                _ => {}
            }
        }
        inner
    }

    /// Notes a method that the user has declared, anywhere.
    pub(super) fn note_method(&mut self, signature: &syn::Signature) {
        let is_generic: bool =
            signature.generics.type_params().next().is_some() || mentions_any(&signature.inputs, &["impl"]);
        let name: String = format!("{METHOD}{}", signature.ident);
        let known: &str = self.0.get(&name).map_or("", |declaration| &declaration.text);
        let word: String = format!("{}{} ", signature.inputs.len() - 1, if is_generic { "+" } else { "" });
        let text: String = if known.contains(&word) { known.to_owned() } else { format!("{known}{word}") };
        self.note(name, text, false);
    }

    fn note(&mut self, name: String, text: String, is_ambient: bool) {
        // `$crate` does not survive as text.
        if !text.contains('$') {
            self.0.insert(name, Declaration { text, is_ambient });
        }
    }

    fn note_mark(&mut self, name: &Ident, mark: Mark) {
        self.note(name.to_string(), format!("{MARK}{}", mark.to_token_stream()), false);
    }

    fn note_imports(&mut self, item: &Item) {
        let mut names: Names = Names::default();
        names.declare(item);
        let text = |path: &Path| {
            path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<String>>().join(" :: ")
        };
        let root = |path: &Path| if path.leading_colon.is_some() { "::" } else { "" };
        for (local, path) in &names.imports {
            let name: &Ident = last_name(path);
            let may_be_trait: bool =
                is_capitalized(name) && !is_all_capitals(name) && !is_in(words::LIBRARIES, &path.segments[0].ident);
            let alias: &str = if local.contains("::") || local.starts_with('_') { "_" } else { local };
            self.note(
                local.clone(),
                format!("use {}{} as {alias};", root(path), text(path)),
                may_be_trait || path.segments[0].ident == "ndarray",
            );
        }
        for path in &names.globs {
            self.note(format!("{}::*", text(path)), format!("use {}{} :: *;", root(path), text(path)), true);
        }
    }

    /// The declarations that can matter to some syntax.
    #[must_use]
    pub fn relevant_to(&self, syntax: &impl ToTokens) -> Surroundings {
        let mut pending: BTreeSet<String> = BTreeSet::new();
        mentions(syntax, |name| {
            pending.extend([name.to_string(), format!("{METHOD}{name}")]);
            false
        });
        pending.extend(self.0.iter().filter(|(_, declaration)| declaration.is_ambient).map(|(name, _)| name.clone()));
        let mut relevant: Surroundings = Surroundings::default();
        while let Some(name) = pending.pop_first() {
            if let Some(declaration) = self.0.get(&name)
                && relevant.0.insert(name, declaration.clone()).is_none()
            {
                let parts = declaration.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                pending.extend(parts.map(str::to_owned));
            }
        }
        relevant
    }

    /// These declarations and some others.
    #[must_use]
    pub fn with(mut self, others: Surroundings) -> Surroundings {
        self.0.extend(others.0);
        self
    }

    /// Adds the declarations to `names`.
    pub fn declare_in(&self, names: &mut Names) {
        for (name, Declaration { text, .. }) in &self.0 {
            match text.strip_prefix(MARK) {
                _ if let Some(method) = name.strip_prefix(METHOD) => {
                    for word in text.split_whitespace() {
                        let arity: usize = word.trim_end_matches('+').parse().unwrap_or_default();
                        *names.methods.entry((method.to_owned(), arity)).or_default() |= word.ends_with('+');
                    }
                }
                Some(mark) => {
                    if let (Ok(path), Ok(mark)) = (syn::parse_str(name), syn::parse_str(mark)) {
                        names.set_mark(&path, mark);
                    }
                }
                None => syn::parse_str(text).iter().for_each(|item| names.declare(item)),
            }
        }
    }

    /// What the declarations say about names.
    pub fn names(&self) -> Names {
        let mut names: Names = Names::default();
        self.declare_in(&mut names);
        names
    }
}

impl ToTokens for Surroundings {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let entries = self.0.iter().map(|(name, Declaration { text, is_ambient })| quote!(#name #text #is_ambient));
        tokens.extend(quote!([#(#entries)*]));
    }
}

impl Parse for Surroundings {
    fn parse(input: ParseStream) -> syn::Result<Surroundings> {
        let entries;
        syn::bracketed!(entries in input);
        let mut surroundings: Surroundings = Surroundings::default();
        while !entries.is_empty() {
            let (name, text, is_ambient): (LitStr, LitStr, syn::LitBool) =
                (entries.parse()?, entries.parse()?, entries.parse()?);
            surroundings.note(name.value(), text.value(), is_ambient.value);
        }
        Ok(surroundings)
    }
}

impl Surroundings {
    /// The surroundings of some syntax in the file that `span` lies in.
    pub fn around(syntax: &impl ToTokens, span: Span) -> Surroundings {
        super::file::locate(syntax, span).map(|place| place.surroundings).unwrap_or_default()
    }
}

/// The types and aliases among the items that may not convert, by themselves or through a field.
fn opaque_types(items: &[&Item]) -> BTreeSet<String> {
    let mut pending: Vec<String> = Vec::new();
    let mut holders: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for item in items {
        let is_opaque: bool = match (item, definition(item)) {
            (_, Some(definition)) => !MarkedType::of(&definition).converts,
            (Item::Type(alias), _) => resists_conversion(&alias.ty),
            _ => continue,
        };
        let name: String = type_name(item).map(Ident::to_string).unwrap_or_default();
        mentions(item, |part| {
            holders.entry(part.to_string()).or_default().push(name.clone());
            false
        });
        pending.extend(is_opaque.then_some(name));
    }
    let mut opaque: BTreeSet<String> = BTreeSet::new();
    while let Some(name) = pending.pop() {
        pending.extend(holders.remove(&name).unwrap_or_default());
        opaque.insert(name);
    }
    opaque
}

fn type_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Struct(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Mod(item) => Some(&item.ident),
        Item::Const(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        _ => None,
    }
}
