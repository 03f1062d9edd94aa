//! Finds a macro's input in its source file, by its words, since parsed text has no line numbers inside a macro.

use super::beside::{Beside, beside_types};
use super::implied::unmarked_methods;
use super::marks::has_attribute;
use super::{Implied, Surroundings, UnmarkedMethod, implied_by};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Block, Item, Stmt};

/// Where some syntax stands in its file.
#[derive(Default, PartialEq)]
pub struct Place {
    /// The declarations around it.
    pub surroundings: Surroundings,
    /// What it has to declare for the types beside it.
    pub implied: Vec<Implied>,
    /// The methods of the `impl` blocks beside it that are not marked.
    pub unmarked_methods: Rc<[UnmarkedMethod]>,
    /// What stands beside each type in its scope.
    pub beside: Rc<BTreeMap<String, Beside>>,
}

/// A module, or a block that declares items.
struct Scope {
    /// The words of its items.
    words: String,
    /// The scope around it.
    container: Option<usize>,
    surroundings: Surroundings,
    /// The words of each item that implies something, whether that is a twin, and the text of the type.
    implied: Vec<(String, bool, String)>,
    unmarked_methods: Rc<[UnmarkedMethod]>,
    beside: Rc<BTreeMap<String, Beside>>,
}

#[derive(Default)]
struct Indexer {
    scopes: Vec<Scope>,
    current: usize,
    is_marked: bool,
}

fn push_words(tokens: TokenStream, words: &mut String) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => push_words(group.stream(), words),
            TokenTree::Ident(name) => words.extend([&name.to_string(), " "]),
            _ => {}
        }
    }
}

pub(crate) fn words_of<'ast, Syntax: ToTokens + 'ast>(pieces: impl IntoIterator<Item = &'ast Syntax>) -> String {
    let mut words: String = String::from(" ");
    pieces.into_iter().for_each(|piece| push_words(piece.to_token_stream(), &mut words));
    words
}

impl Indexer {
    fn enter(&mut self, scope: Scope, visit: impl FnOnce(&mut Self)) {
        let outer: usize = std::mem::replace(&mut self.current, self.scopes.len());
        self.scopes.push(scope);
        visit(self);
        self.current = outer;
    }

    fn implied(&self, items: &[&Item]) -> Vec<(String, bool, String)> {
        let entry = |(implied, item): (Implied, &Item)| {
            let (Implied::Twin(definition) | Implied::Discrete(definition)) = &implied;
            (words_of([item]), matches!(implied, Implied::Twin(_)), definition.to_token_stream().to_string())
        };
        implied_by(items, false).into_iter().map(entry).collect()
    }

    fn module(&mut self, items: &[Item], outer: &Surroundings) {
        let items: Vec<&Item> = items.iter().collect();
        let scope: Scope = Scope {
            words: words_of(items.iter().copied().filter(|item| !matches!(item, Item::Macro(_)))),
            container: None,
            surroundings: outer.in_module(&items, self.is_marked),
            implied: if self.is_marked { Vec::new() } else { self.implied(&items) },
            unmarked_methods: if self.is_marked { Rc::default() } else { unmarked_methods(&items).into() },
            beside: beside_types(&items, Some(self.is_marked)).into(),
        };
        self.enter(scope, |indexer| items.iter().for_each(|item| indexer.visit_item(item)));
    }
}

impl Visit<'_> for Indexer {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let was_marked: bool = self.is_marked;
        self.is_marked |= has_attribute(&module.attrs, &["differentiable"]);
        if let Some((_, items)) = &module.content {
            let first: usize = self.scopes.len();
            self.module(items, &self.scopes[self.current].surroundings.clone());
            self.scopes[first].container = Some(self.current);
        }
        self.is_marked = was_marked;
    }

    fn visit_block(&mut self, block: &Block) {
        let items: Vec<&Item> = block
            .stmts
            .iter()
            .filter_map(|statement| if let Stmt::Item(item) = statement { Some(item) } else { None })
            .collect();
        if items.is_empty() {
            return visit::visit_block(self, block);
        }
        let scope: Scope = Scope {
            words: words_of([block]),
            container: Some(self.current),
            surroundings: self.scopes[self.current].surroundings.in_block(&items, false),
            implied: self.implied(&items),
            // The items of a marked function are marked with it, and whether it is cannot be told here.
            unmarked_methods: Rc::default(),
            beside: beside_types(&items, None).into(),
        };
        self.enter(scope, |indexer| visit::visit_block(indexer, block));
    }
}

#[derive(Default)]
struct Methods(Surroundings);

impl Visit<'_> for Methods {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        if signature.receiver().is_some() {
            self.0.note_method(signature);
        }
    }
}

fn scopes_of_file(span: Span) -> Option<Rc<[Scope]>> {
    thread_local! {
        static LAST: RefCell<Option<(String, Rc<[Scope]>)>> = const { RefCell::new(None) };
    }
    crate::file::indexed(span, &LAST, |file| {
        let mut indexer: Indexer = Indexer::default();
        let mut methods: Methods = Methods::default();
        methods.visit_file(file);
        indexer.module(&file.items, &methods.0);
        indexer.scopes.into()
    })
}

/// The place of some syntax without outer attributes, unless the file lacks it or has it in places that differ.
pub fn locate(syntax: &impl ToTokens, span: Span) -> Option<Place> {
    let scopes: Rc<[Scope]> = scopes_of_file(span)?;
    let words: String = words_of([syntax]);
    let counts: Vec<usize> = scopes.iter().map(|scope| scope.words.matches(&words).count()).collect();
    let mut own_counts: Vec<usize> = counts.clone();
    for (scope, count) in scopes.iter().zip(counts) {
        scope.container.inspect(|&container| own_counts[container] = own_counts[container].saturating_sub(count));
    }
    let implied = |(item, is_twin, definition): &(String, bool, String)| {
        let definition = syn::parse_str(definition).ok().filter(|_| item.ends_with(&words))?;
        Some(if *is_twin { Implied::Twin(definition) } else { Implied::Discrete(definition) })
    };
    let mut places = scopes.iter().zip(own_counts).filter(|(_, count)| *count > 0).map(|(scope, _)| Place {
        surroundings: scope.surroundings.relevant_to(syntax),
        implied: scope.implied.iter().filter_map(implied).collect(),
        unmarked_methods: scope.unmarked_methods.clone(),
        beside: scope.beside.clone(),
    });
    let place: Place = places.next()?;
    places.all(|other| other == place).then_some(place)
}
