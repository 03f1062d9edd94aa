//! Finds the calls that run code which adjoin cannot see, and which a checkpointed loop therefore must not repeat.

use super::plan::address;
use super::{Analysis, Effect};
use crate::opaque::desugar::opened_macro;
use crate::opaque::plain::{Callee, Deeds, is_parser, is_print, is_shared_effect, is_write};
use crate::opaque::syntax::{bare, is_capitalized, is_unique_borrow, last_name, mentions, place_root};
use crate::opaque::vocabulary::{self as words, Method, is_in};
use crate::opaque::{MarkedFunction, Meaning, Names};
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, ItemFn, Macro, Path};

/// Crates whose functions only compute, apart from the modules after them.
const PURE_CRATES: &[&str] = &["std", "core", "alloc", "libm", "ndarray", "num_traits", "String"];
const WORLDLY_MODULES: &[&str] = &["io", "fs", "time", "env", "process", "thread", "net", "sync"];

/// Which marked functions are known to have no effects.
#[derive(Default)]
pub(super) struct Purity(HashMap<u64, bool>);

impl Purity {
    /// Whether a call of a function as plain code may have effects.
    fn may_have_effects(&mut self, names: &Names, callee: &Path) -> bool {
        let full: Path = names.resolve(callee);
        let first: &syn::Ident = &full.segments[0].ident;
        let is_pure: bool = (is_in(PURE_CRATES, first) || is_in(words::DISCRETE_TYPES, first))
            && !full.segments.iter().any(|segment| is_in(WORLDLY_MODULES, &segment.ident));
        match names.meaning(callee, true) {
            Meaning::Marked(function) => !self.is_pure(names, function),
            Meaning::Unmarked => !is_pure && !is_capitalized(last_name(callee)),
            _ => false,
        }
    }

    fn is_pure(&mut self, names: &Names, function: &MarkedFunction) -> bool {
        if let Some(&is_pure) = self.0.get(&function.number) {
            return is_pure;
        }
        // A call of itself adds no effect.
        self.0.insert(function.number, true);
        let mut search: Search = Search { names, purity: self, found: false };
        syn::parse_str::<ItemFn>(&function.source).inspect(|source| search.visit_block(&source.block)).ok();
        let is_pure: bool = !search.found;
        self.0.insert(function.number, is_pure);
        is_pure
    }
}

/// A search for effects in the source of a function.
struct Search<'search> {
    names: &'search Names,
    purity: &'search mut Purity,
    found: bool,
}

impl Visit<'_> for Search<'_> {
    fn visit_macro(&mut self, called: &Macro) {
        self.found |= is_print(last_name(&called.path)) || is_write(last_name(&called.path));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.found |= match expr {
            Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                self.purity.may_have_effects(self.names, &callee.path)
            }
            Expr::MethodCall(call) => is_shared_effect(call) || Deeds::of(&Callee::of_own_method(call)).has_effects,
            _ => false,
        };
        visit::visit_expr(self, expr);
    }
}

impl Analysis<'_> {
    /// The effect that a call itself may have, once every flow is known.
    pub(super) fn effect_of(&self, expr: &Expr, purity: &mut Purity) -> Option<Effect> {
        match expr {
            Expr::Call(call) if let Some(called) = opened_macro(call) => {
                let name: &syn::Ident = last_name(&called.path);
                let is_outside =
                    |text: &Expr| self.roots(text).iter().any(|&root| self.variables[root].source.is_foreign);
                let is_effect: bool = name == "dbg" || (is_write(name) && call.args.first().is_some_and(is_outside));
                if is_print(name) { Some(Effect::Print) } else { is_effect.then(|| Effect::Call(format!("{name}!"))) }
            }
            Expr::Call(call) if let Expr::Path(callee) = bare(&call.func) => {
                let is_twin: bool = self.plan.nodes.get(&address(bare(&call.func))).is_some_and(|node| node.is_twin);
                let is_plain_call: bool = !is_twin && self.variable(&call.func).is_none() && callee.qself.is_none();
                (is_plain_call && purity.may_have_effects(self.names, &callee.path))
                    .then(|| Effect::Call(last_name(&callee.path).to_string()))
            }
            Expr::MethodCall(call) => self.effect_of_method(expr, call),
            _ => None,
        }
    }

    /// Whether a call may run plain code that reads a value from text.
    pub(super) fn may_parse(&self, expr: &Expr) -> bool {
        let is_twin = |expr: &Expr| self.plan.nodes.get(&address(expr)).is_some_and(|node| node.is_twin);
        match expr {
            Expr::Call(call) if let Expr::Path(named) = bare(&call.func) => {
                let (path, name): (Path, &syn::Ident) = (self.names.resolve(&named.path), last_name(&named.path));
                let callee =
                    || Callee::of_path(&Callee::file_of(name.span()).unwrap_or_default(), &path, call.args.len());
                let is_own: bool =
                    !matches!(self.names.meaning(&named.path, true), Meaning::Generic | Meaning::OfFloat);
                !is_twin(bare(&call.func)) && (is_parser(name) || (is_own && Deeds::of(&callee()).parses))
            }
            Expr::MethodCall(call) => is_parser(&call.method) || Deeds::of(&Callee::of_own_method(call)).parses,
            _ => false,
        }
    }

    fn effect_of_method(&self, expr: &Expr, call: &ExprMethodCall) -> Option<Effect> {
        let variable: Option<&super::Variable> =
            self.variable(place_root(&call.receiver)).map(|index| &self.variables[index]);
        let is_foreign: bool = variable.is_some_and(|variable| variable.source.is_foreign);
        let is_plain: bool = is_foreign || self.flow(&call.receiver).is_plain();
        let name: String = call.method.to_string();
        let (callee, is_own): (Callee, bool) =
            (Callee::of_own_method(call), Method::of(&name, call.args.len()) == Method::Unknown);
        let has_plain_arguments: bool = call.args.iter().all(|argument| self.flow(argument).is_plain());
        let runs_plainly: bool = (is_plain && has_plain_arguments) || !callee.may_be_marked();
        // A call that can change nothing in sight and whose result is dropped is made for its effect.
        let is_for_effect: bool = is_own
            && callee.is_unseen()
            && self.dropped.contains(&address(expr))
            && variable.is_some_and(|variable| !variable.source.is_writable)
            && call
                .args
                .iter()
                .all(|argument| self.flow(argument).is_discrete() && !mentions(argument, is_unique_borrow));
        if (is_plain && is_shared_effect(call)) || is_for_effect || (runs_plainly && Deeds::of(&callee).has_effects) {
            return Some(Effect::Call(name));
        }
        let may_write: bool = variable.is_some_and(|variable| variable.source.is_mutable)
            && !self.flow(&call.receiver).is_discrete()
            && (is_own || name == "next")
            && has_plain_arguments;
        (is_plain && may_write).then_some(if is_foreign { Effect::Call(name) } else { Effect::Write })
    }
}
