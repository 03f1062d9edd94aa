//! What is in scope, and what the names that are not stand for.

use super::calls::built_in;
use super::{Number, Rewriter, template};
use crate::FormulaError;
use adjoin_frontend::kernel::mathematical_constant;
use proc_macro2::Span;
use quote::format_ident;
use std::collections::HashMap;
use syn::spanned::Spanned;
use syn::visit_mut;
use syn::{Expr, Ident, Pat};

#[derive(Default)]
pub struct Scope {
    bindings: HashMap<String, Vec<Binding>>,
    in_order: Vec<String>,
    /// How many `fn`s and `const`s enclose the current place.
    pub items: usize,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub number: Number,
    /// For a variable, how many items enclose it. An item is seen from inside the others too.
    pub level: Option<usize>,
}

impl Scope {
    pub fn get(&self, name: &Ident) -> Option<Binding> {
        self.bindings.get(&name.to_string())?.last().copied()
    }

    /// Brings a name into scope, and gives it its prefix.
    pub fn define(&mut self, name: &mut Ident, binding: Binding) {
        self.bindings.entry(name.to_string()).or_default().push(binding);
        self.in_order.push(name.to_string());
        *name = prefixed(name);
    }
}

fn prefixed(name: &Ident) -> Ident {
    format_ident!("_{}", name, span = name.span())
}

impl Rewriter {
    pub fn scoped(&mut self, rewrite: impl FnOnce(&mut Self)) {
        let mark: usize = self.scope.in_order.len();
        rewrite(self);
        for name in self.scope.in_order.split_off(mark) {
            self.scope.bindings.entry(name).or_default().pop();
        }
    }

    pub fn parameter(&mut self, name: &str) -> Result<String, FormulaError> {
        let refusal = |cause: &str| FormulaError::overall(format!("the variable {name:?} {cause}"));
        let is_word: bool = name.chars().all(|letter| letter == '_' || !letter.is_ascii_punctuation());
        let parsed: Option<Ident> =
            (is_word && !name.starts_with(char::is_numeric)).then(|| syn::parse_str(name).ok()).flatten();
        let mut ident: Ident = parsed.filter(|ident| ident == name).ok_or_else(|| refusal("is not a name in Rust"))?;
        if self.scope.get(&ident).is_some() {
            return Err(refusal("is listed twice"));
        }
        self.scope.define(&mut ident, Binding { number: Number::Float, level: Some(0) });
        Ok(ident.to_string())
    }

    /// Defines the names of a pattern. One that stands alone is a `number`, unless it has a type.
    pub fn pattern(&mut self, pattern: &mut Pat, number: Number) {
        match pattern {
            Pat::Type(typed) => {
                let number: Number = Number::of_type(&typed.ty);
                *pattern = std::mem::replace(&mut typed.pat, Pat::Verbatim(Default::default()));
                self.pattern(pattern, number);
            }
            Pat::Ident(name) if name.ident != "None" => {
                let number: Number = if name.mutability.is_some() { number.once_assigned() } else { number };
                self.scope.define(&mut name.ident, Binding { number, level: Some(self.scope.items) });
                if name.by_ref.is_none() {
                    name.mutability = Some(Default::default());
                }
                if let Some((at, inner)) = &mut name.subpat {
                    self.inner_pattern(at.span, |this| this.pattern(inner, Number::Unknown));
                }
            }
            Pat::Reference(reference) => {
                self.inner_pattern(reference.and_token.span, |this| this.pattern(&mut reference.pat, number));
            }
            Pat::TupleStruct(variant) if !variant.path.is_ident("Some") => {
                self.refuse(variant.paren_token.span.open(), "the only variants in a formula are `Some` and `None`");
            }
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }

    fn inner_pattern(&mut self, span: Span, rewrite: impl FnOnce(&mut Self)) {
        self.deeper(span, |this| {
            rewrite(this);
            Number::Unknown
        });
    }

    pub fn name(&mut self, syntax: &mut Expr) -> Number {
        let Expr::Path(syn::ExprPath { path, qself: None, .. }) = syntax else {
            return self.refuse(syntax.span(), "a formula cannot have this kind of path");
        };
        path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
        let is_bare: bool = path.segments.len() == 1;
        let Some(syn::PathSegment { ident: name, .. }) = path.segments.last_mut() else { return Number::Unknown };
        let (text, span): (String, Span) = (name.to_string(), name.span());
        match self.scope.get(name).filter(|_| is_bare) {
            Some(binding) if binding.level.is_some_and(|level| level < self.scope.items) => {
                self.refuse(span, format!("a `fn` or `const` cannot use `{text}`; pass it in, or write a closure"))
            }
            Some(binding) => {
                *name = prefixed(name);
                binding.number
            }
            None if let Some(name) = constant(&text) => {
                let name: Ident = Ident::new(name, span);
                *syntax = template!(span, [] => std::f64::consts::#name);
                Number::Float
            }
            None if !is_bare || text == "Some" || text == "None" => Number::Unknown,
            None if let Some(function) = built_in(name) => {
                *syntax = function.path(span);
                Number::Unknown
            }
            None => self.refuse(span, format!("`{text}` is not defined")),
        }
    }
}

/// The name in `std::f64::consts` that this one stands for.
fn constant(name: &str) -> Option<&str> {
    match name {
        "pi" | "π" => Some("PI"),
        "e" => Some("E"),
        _ => mathematical_constant(name).map(|_| name),
    }
}
