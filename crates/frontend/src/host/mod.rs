//! The plain function around an operator, and what its text says about the variables that a closure there captures.
//!
//! The types are guesses. rustc checks each before a kernel relies on it.

mod guess;
mod scope;

pub use guess::Guess;

use crate::opaque::file::words_of;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Block, ItemFn, ReturnType, Signature};

/// The function that calls an operator.
pub struct Host {
    /// The function.
    pub function: ItemFn,
    /// The variables in scope at the operator.
    pub variables: HashMap<String, Option<Guess>>,
}

impl Host {
    /// Finds the one function that has an operator on `subject`.
    pub fn of(subject: &TokenStream) -> Option<Self> {
        let span: Span = subject.clone().into_iter().next()?.span();
        let (functions, words): (Rc<[Function]>, String) = (functions_of_file(span)?, words_of([subject]));
        let candidates = functions.iter().filter(|function| function.words.contains(&words));
        let mut hosts = candidates.filter_map(|host| {
            let function: ItemFn = syn::parse_str(&host.text).ok()?;
            let scopes = scope::at_operators(&function, subject, &|name| result_of(&functions, name, host.module));
            (!scopes.is_empty()).then_some((function, scopes))
        });
        let (mut function, mut scopes) = hosts.next().filter(|_| hosts.next().is_none())?;
        let variables: HashMap<String, Option<Guess>> = scopes.pop()??;
        // The same text in two places may be one call or the other.
        let is_same = |other: &Option<HashMap<String, Option<Guess>>>| {
            let is_mentioned = |name: &&String| words.contains(&format!(" {name} "));
            let agrees = |other: &HashMap<_, _>| {
                other
                    .keys()
                    .chain(variables.keys())
                    .filter(is_mentioned)
                    .all(|name| other.get(name) == variables.get(name))
            };
            other.as_ref().is_some_and(agrees)
        };
        function.sig.ident.set_span(span);
        scopes.iter().all(is_same).then_some(Self { function, variables })
    }
}

/// A function of the file, as text, since tokens do not outlive a macro call.
struct Function {
    name: String,
    /// The number of its module.
    module: usize,
    is_method: bool,
    result: String,
    words: String,
    text: String,
}

/// The result type of the only free function of this name, and whether it is written in `module`.
fn result_of(functions: &[Function], name: &str, module: usize) -> Option<(syn::Type, bool)> {
    let mut named = functions.iter().filter(|function| function.name == name && !function.is_method);
    let function: &Function = named.next().filter(|_| named.next().is_none())?;
    Some((syn::parse_str(&function.result).ok()?, function.module == module))
}

#[derive(Default)]
struct Collector {
    functions: Vec<Function>,
    module: usize,
    modules: usize,
}

impl Collector {
    fn add(&mut self, signature: &Signature, body: &Block, is_method: bool) {
        let result: String = match &signature.output {
            ReturnType::Type(_, ty) if signature.generics.params.is_empty() => ty.to_token_stream().to_string(),
            _ => String::new(),
        };
        let (name, text): (String, String) = (signature.ident.to_string(), quote::quote!(#signature #body).to_string());
        self.functions.push(Function { name, module: self.module, is_method, result, words: words_of([body]), text });
    }
}

impl Visit<'_> for Collector {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.modules += 1;
        let outer: usize = std::mem::replace(&mut self.module, self.modules);
        visit::visit_item_mod(self, module);
        self.module = outer;
    }

    fn visit_item_fn(&mut self, function: &ItemFn) {
        self.add(&function.sig, &function.block, false);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.add(&function.sig, &function.block, true);
    }
}

fn functions_of_file(span: Span) -> Option<Rc<[Function]>> {
    thread_local! {
        static LAST: RefCell<Option<(String, Rc<[Function]>)>> = const { RefCell::new(None) };
    }
    crate::file::indexed(span, &LAST, |file| {
        let mut collector: Collector = Collector::default();
        collector.visit_file(file);
        collector.functions.into()
    })
}
