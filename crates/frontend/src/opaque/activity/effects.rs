//! Finds the calls that run code which adjoin cannot see, and which a checkpointed loop therefore must not repeat.

use super::plan::address;
use super::{Analysis, Effect};
use crate::opaque::desugar::opened_macro;
use crate::opaque::syntax::{bare, is_all_capitals, is_capitalized, last_name, place_root};
use crate::opaque::vocabulary::{self as words, Method, is_in};
use crate::opaque::{MarkedFunction, Meaning, Names};
use std::collections::HashMap;
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, ItemFn, Macro, Path};

/// Macros that only write text to the terminal or a log.
const PRINTS: &[&str] = &["print", "println", "eprint", "eprintln", "trace", "debug", "info", "warn", "error"];

/// Macros that write text somewhere else, or that have a value too.
const WRITES: &[&str] = &["write", "writeln", "dbg"];

/// Methods that reach the world through a shared reference.
const SHARED_EFFECTS: &[&str] = &[
    "fetch_add",
    "fetch_sub",
    "fetch_max",
    "fetch_min",
    "fetch_or",
    "fetch_and",
    "fetch_update",
    "load",
    "store",
    "send",
    "recv",
    "try_recv",
    "elapsed",
];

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
        self.found |= is_in(PRINTS, last_name(&called.path)) || is_in(WRITES, last_name(&called.path));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.found |= match expr {
            Expr::Call(call) if let Expr::Path(callee) = &*call.func => {
                self.purity.may_have_effects(self.names, &callee.path)
            }
            Expr::MethodCall(call) => is_shared_effect(call),
            _ => false,
        };
        visit::visit_expr(self, expr);
    }
}

/// Whether a method may change a static, an atomic or a channel.
fn is_shared_effect(call: &ExprMethodCall) -> bool {
    let is_static: bool =
        matches!(place_root(&call.receiver), Expr::Path(named) if is_all_capitals(last_name(&named.path)));
    let changes_static: bool =
        ["with", "with_borrow_mut", "set", "replace", "lock", "write"].iter().any(|name| call.method == name);
    is_in(SHARED_EFFECTS, &call.method) || (is_static && changes_static)
}

impl Analysis<'_> {
    /// The effect that a call itself may have, once every flow is known.
    pub(super) fn effect_of(&self, expr: &Expr, purity: &mut Purity) -> Option<Effect> {
        match expr {
            Expr::Call(call) if let Some(called) = opened_macro(call) => {
                let name: &syn::Ident = last_name(&called.path);
                let is_outside =
                    |text: &Expr| self.roots(text).iter().any(|&root| self.variables[root].source.is_foreign);
                let is_write: bool =
                    name == "dbg" || (is_in(WRITES, name) && call.args.first().is_some_and(is_outside));
                if is_in(PRINTS, name) {
                    Some(Effect::Print)
                } else {
                    is_write.then(|| Effect::Call(format!("{name}!")))
                }
            }
            Expr::Call(call) if let Expr::Path(callee) = bare(&call.func) => {
                let is_twin: bool = self.plan.nodes.get(&address(bare(&call.func))).is_some_and(|node| node.is_twin);
                let is_plain_call: bool = !is_twin && self.variable(&call.func).is_none() && callee.qself.is_none();
                (is_plain_call && purity.may_have_effects(self.names, &callee.path))
                    .then(|| Effect::Call(last_name(&callee.path).to_string()))
            }
            Expr::MethodCall(call) => self.effect_of_method(call),
            _ => None,
        }
    }

    fn effect_of_method(&self, call: &ExprMethodCall) -> Option<Effect> {
        let variable: Option<&super::Variable> =
            self.variable(place_root(&call.receiver)).map(|index| &self.variables[index]);
        let is_foreign: bool = variable.is_some_and(|variable| variable.source.is_foreign);
        let is_plain: bool = is_foreign || self.flow(&call.receiver).is_plain();
        let name: String = call.method.to_string();
        if is_plain && is_shared_effect(call) {
            return Some(Effect::Call(name));
        }
        let may_write: bool = variable.is_some_and(|variable| variable.source.is_mutable)
            && !self.flow(&call.receiver).is_discrete()
            && (Method::of(&name, call.args.len()) == Method::Unknown || name == "next")
            && call.args.iter().all(|argument| self.flow(argument).is_plain());
        (is_plain && may_write).then_some(if is_foreign { Effect::Call(name) } else { Effect::Write })
    }
}
