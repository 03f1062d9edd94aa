//! Whether plain code does more than give its result and change what it was lent.

use super::Callee;
use super::files::Definition;
use crate::opaque::syntax::{is_all_capitals, is_assigning, last_name, place_root};
use crate::opaque::vocabulary::{Method, is_in};
use proc_macro2::Ident;
use std::collections::HashSet;
use std::rc::Rc;
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, Macro};

/// Methods that reach the world through a shared reference.
#[rustfmt::skip]
const SHARED_EFFECTS: &[&str] = &[
    "fetch_add", "fetch_sub", "fetch_max", "fetch_min", "fetch_or", "fetch_and", "fetch_update", "load", "store", "send",
    "try_send", "recv", "try_recv", "elapsed", "compare_exchange", "write_all", "flush",
];

/// The modules of the standard library whose functions have effects, and the crates of which that is known.
const WORLDLY: &[&str] =
    &["io", "fs", "env", "process", "thread", "net", "File", "Instant", "SystemTime", "rand", "fastrand"];

/// Whether a macro only writes text to the terminal or a log.
pub fn is_print(name: &Ident) -> bool {
    is_in(&["print", "println", "eprint", "eprintln", "trace", "debug", "info", "warn", "error"], name)
}

/// Whether a macro writes text somewhere else, or has a value too.
pub fn is_write(name: &Ident) -> bool {
    is_in(&["write", "writeln", "dbg"], name)
}

fn is_static(place: &Expr) -> bool {
    matches!(place_root(place), Expr::Path(root) if is_all_capitals(last_name(&root.path)))
}

/// Whether a method may change a static, an atomic or a channel.
pub fn is_shared_effect(call: &ExprMethodCall) -> bool {
    is_in(SHARED_EFFECTS, &call.method)
        || (is_static(&call.receiver)
            && is_in(&["with", "with_borrow_mut", "set", "replace", "take", "lock", "write"], &call.method))
}

/// Whether a function with this name reads a value from text.
pub fn is_parser(name: &Ident) -> bool {
    is_in(&["parse", "from_str", "from_str_radix", "from_reader"], name)
}

/// What some code is seen to do.
#[derive(Clone, Copy, Default)]
pub struct Deeds {
    /// It prints, or changes something that it was not lent.
    pub has_effects: bool,
    /// It reads a value from text.
    pub parses: bool,
}

impl Deeds {
    /// What any of the functions does, or what they call.
    pub fn of(callee: &Callee) -> Deeds {
        let (mut pending, mut seen): (Vec<Rc<Definition>>, HashSet<*const Definition>) =
            (callee.definitions.clone(), HashSet::new());
        let mut deeds: Deeds = Deeds::default();
        while let Some(definition) = pending.pop() {
            if seen.insert(Rc::as_ptr(&definition)) {
                let search: &Search = definition.search.get_or_init(|| Search::of(&definition));
                deeds.has_effects |= search.deeds.has_effects;
                deeds.parses |= search.deeds.parses;
                pending.extend(search.callees.iter().cloned());
            }
        }
        deeds
    }
}

/// What one function does itself, and what it calls.
pub(super) struct Search {
    file: Rc<std::path::Path>,
    callees: Vec<Rc<Definition>>,
    deeds: Deeds,
}

impl Search {
    fn of(definition: &Definition) -> Search {
        let mut search: Search = Search { file: definition.file.clone(), callees: Vec::new(), deeds: Deeds::default() };
        definition.parse().iter().for_each(|function| search.visit_block(&function.block));
        search
    }
}

impl Visit<'_> for Search {
    fn visit_macro(&mut self, called: &Macro) {
        self.deeds.has_effects |= is_print(last_name(&called.path)) || is_write(last_name(&called.path));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(named) => {
                self.deeds.parses |= named.path.segments.len() > 1 && is_parser(last_name(&named.path))
            }
            Expr::Call(call) if let Expr::Path(named) = &*call.func => {
                self.deeds.has_effects |= named.path.segments.iter().any(|segment| is_in(WORLDLY, &segment.ident));
                self.callees.extend(Callee::of_path(&self.file, &named.path, call.args.len()).definitions);
            }
            Expr::MethodCall(call) => {
                let changes_cell: bool =
                    is_in(&["set", "borrow_mut", "lock", "write"], &call.method) && call.args.len() < 2;
                self.deeds.has_effects |= is_shared_effect(call) || changes_cell;
                self.deeds.parses |= is_parser(&call.method);
                if Method::of(&call.method.to_string(), call.args.len()) == Method::Unknown {
                    self.callees.extend(Callee::of_method(&self.file, call).definitions);
                }
            }
            Expr::Assign(assignment) => self.deeds.has_effects |= is_static(&assignment.left),
            Expr::Binary(binary) if is_assigning(&binary.op) => self.deeds.has_effects |= is_static(&binary.left),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
