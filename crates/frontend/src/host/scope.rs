//! Walks a function with the variables that are in scope.

use super::guess::{Guess, Guesser, Results};
use crate::opaque::Operator;
use crate::opaque::syntax::{bindings, mentions};
use proc_macro2::TokenStream;
use std::collections::HashMap;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Item, ItemFn, Pat, Stmt, Token, Type};

/// The variables at each operator on `subject`, or `None` where some names cannot be seen.
pub fn at_operators(
    function: &ItemFn,
    subject: &TokenStream,
    results: Results,
) -> Vec<Option<HashMap<String, Option<Guess>>>> {
    let mut walker =
        Walker { subject: text_of(subject), results, variables: Vec::new(), has_items: false, found: Vec::new() };
    for input in &function.sig.inputs {
        match input {
            FnArg::Typed(parameter) => walker.bind(&parameter.pat, Some(Guess::Written((*parameter.ty).clone()))),
            FnArg::Receiver(_) => walker.variables.push(("self".to_owned(), None)),
        }
    }
    walker.visit_block(&function.block);
    let is_generic = |guess: &Guess| {
        let is_parameter = |name: &syn::Ident| {
            name == "Self" || mentions(&function.sig.generics.params, |parameter| parameter == name)
        };
        mentions(&guess.ty(), is_parameter)
    };
    let variables = walker.found.iter_mut().flatten().flat_map(HashMap::values_mut);
    variables.for_each(|guess| _ = guess.take_if(|guess| is_generic(guess)));
    walker.found
}

fn text_of(tokens: &TokenStream) -> String {
    tokens.to_string().replace(char::is_whitespace, "")
}

struct Walker<'a> {
    subject: String,
    results: Results<'a>,
    variables: Vec<(String, Option<Guess>)>,
    /// Whether a block around here has an item that the kernel would not see.
    has_items: bool,
    found: Vec<Option<HashMap<String, Option<Guess>>>>,
}

impl Walker<'_> {
    fn bind(&mut self, pattern: &Pat, guess: Option<Guess>) {
        match (pattern, guess) {
            (Pat::Type(typed), _) => self.bind(&typed.pat, Some(Guess::Written((*typed.ty).clone()))),
            (Pat::Ident(name), guess) if name.by_ref.is_none() && name.subpat.is_none() => {
                self.variables.push((name.ident.to_string(), guess));
            }
            (Pat::Tuple(parts), Some(Guess::Written(Type::Tuple(types)))) if parts.elems.len() == types.elems.len() => {
                parts.elems.iter().zip(types.elems).for_each(|(part, ty)| self.bind(part, Some(Guess::Written(ty))));
            }
            _ => self.variables.extend(bindings(pattern).into_iter().map(|name| (name.ident.to_string(), None))),
        }
    }

    fn bind_to(&mut self, pattern: &Pat, value: &Expr) {
        let guesser = Guesser { variables: &self.variables, results: self.results };
        match (pattern, value) {
            (Pat::Tuple(parts), Expr::Tuple(values)) if parts.elems.len() == values.elems.len() => {
                let guesses: Vec<Option<Guess>> = values.elems.iter().map(|value| guesser.of(value)).collect();
                parts.elems.iter().zip(guesses).for_each(|(part, guess)| self.bind(part, guess));
            }
            _ => self.bind(pattern, guesser.of(value)),
        }
    }

    fn may_shadow(&self, item: &Item) -> bool {
        let is_used = |name: &syn::Ident| self.subject.contains(&name.to_string());
        match item {
            Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
            | Item::Const(syn::ItemConst { ident, .. })
            | Item::Static(syn::ItemStatic { ident, .. }) => is_used(ident),
            _ => true,
        }
    }

    fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer: (usize, bool) = (self.variables.len(), self.has_items);
        walk(self);
        self.variables.truncate(outer.0);
        self.has_items = outer.1;
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_item(&mut self, item: &Item) {
        self.found.extend(text_of(&quote::quote!(#item)).contains(&self.subject).then_some(None));
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.scoped(|this| {
            this.has_items |=
                block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(item) if this.may_shadow(item)));
            visit::visit_block(this, block);
        });
    }

    fn visit_local(&mut self, local: &syn::Local) {
        match &local.init {
            Some(init) => {
                self.visit_local_init(init);
                self.bind_to(&local.pat, &init.expr);
            }
            None => self.bind(&local.pat, None),
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.bind(pattern, None);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.scoped(|this| visit::visit_arm(this, arm));
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::ForLoop(each) => self.scoped(|this| {
                this.visit_expr(&each.expr);
                this.bind(&each.pat, matches!(*each.expr, Expr::Range(_)).then_some(Guess::Count));
                this.visit_block(&each.body);
            }),
            Expr::Let(binding) => {
                self.visit_expr(&binding.expr);
                self.bind(&binding.pat, None);
            }
            // Its bindings stay in scope here through the `else`, which only hides a name from the kernel.
            Expr::If(_) | Expr::While(_) | Expr::Closure(_) => self.scoped(|this| visit::visit_expr(this, expression)),
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let text: String = text_of(&call.tokens);
        if Operator::of(call).is_some() && text == self.subject {
            self.found.push((!self.has_items).then(|| self.variables.iter().cloned().collect()));
        } else if text.contains(&self.subject) {
            match call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
                Ok(arguments) => arguments.iter().for_each(|argument| self.visit_expr(argument)),
                Err(_) => self.found.push(None),
            }
        }
    }
}
