//! Whether plain code does more than give its result and change what it was lent.

use super::package::{Callee, Definition};
use crate::opaque::syntax::{is_all_capitals, last_name, place_root};
use crate::opaque::vocabulary::{Method, is_in};
use proc_macro2::Ident;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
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

/// Whether a method may change a static, an atomic or a channel.
pub fn is_shared_effect(call: &ExprMethodCall) -> bool {
    let is_static: bool =
        matches!(place_root(&call.receiver), Expr::Path(named) if is_all_capitals(last_name(&named.path)));
    is_in(SHARED_EFFECTS, &call.method)
        || (is_static && is_in(&["with", "with_borrow_mut", "set", "replace", "take", "lock", "write"], &call.method))
}

/// Whether one of the functions, or what it calls, is seen to have an effect.
pub fn has_effects(callee: &Callee) -> bool {
    let (mut pending, mut seen): (Vec<Rc<Definition>>, HashSet<*const Definition>) =
        (callee.definitions.clone(), HashSet::new());
    while let Some(definition) = pending.pop() {
        if seen.insert(Rc::as_ptr(&definition)) {
            let Some(callees) = callees_unless_effectful(&definition) else { return true };
            pending.extend(callees);
        }
    }
    false
}

fn callees_unless_effectful(definition: &Rc<Definition>) -> Option<Vec<Rc<Definition>>> {
    type Callees = Option<Vec<Rc<Definition>>>;
    thread_local! {
        static SEARCHED: RefCell<HashMap<*const Definition, Callees>> = RefCell::default();
    }
    let search = || {
        let mut search: Search = Search { definition, callees: Vec::new(), found: false };
        search.visit_block(&definition.parse()?.block);
        (!search.found).then_some(search.callees)
    };
    SEARCHED.with_borrow_mut(|known| known.entry(Rc::as_ptr(definition)).or_insert_with(search).clone())
}

struct Search<'search> {
    definition: &'search Definition,
    callees: Vec<Rc<Definition>>,
    found: bool,
}

impl Visit<'_> for Search<'_> {
    fn visit_macro(&mut self, called: &Macro) {
        self.found |= is_print(last_name(&called.path)) || is_write(last_name(&called.path));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Call(call) if let Expr::Path(named) = &*call.func => {
                self.found |= named.path.segments.iter().any(|segment| is_in(WORLDLY, &segment.ident));
                self.callees.extend(Callee::of_path(&self.definition.file, &named.path, call.args.len()).definitions);
            }
            Expr::MethodCall(call) => {
                let changes_cell: bool =
                    is_in(&["set", "borrow_mut", "lock", "write"], &call.method) && call.args.len() < 2;
                self.found |= is_shared_effect(call) || changes_cell;
                if Method::of(&call.method.to_string(), call.args.len()) == Method::Unknown {
                    self.callees.extend(Callee::of_method(&self.definition.file, call).definitions);
                }
            }
            Expr::Assign(syn::ExprAssign { left, .. }) | Expr::Binary(syn::ExprBinary { left, .. }) => {
                let is_store: bool =
                    !matches!(expr, Expr::Binary(binary) if !crate::opaque::syntax::is_assigning(&binary.op));
                self.found |=
                    is_store && matches!(place_root(left), Expr::Path(root) if is_all_capitals(last_name(&root.path)));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
