//! Marks where rayon's work splits into tasks, by calls of hidden methods that the twin's printer replaces.
//!
//! ```text
//! x.par_iter().zip(y).map(f).sum()     x.par_iter().zip(y).__tasks_of_sum().map(f).sum()
//! x.par_iter_mut().for_each(f)         x.par_iter_mut().__tasks().for_each(f)
//! rayon::join(a, b)                    ().__join(a, b)
//! ```

use super::Names;
use super::syntax::{bare, bindings, last_name, mentions};
use super::vocabulary::is_in;
use proc_macro2::Ident;
use std::collections::HashSet;
use syn::{Expr, ExprCall, ExprMethodCall, Local, Path, parse_quote_spanned};

/// The hidden method after which the steps of a parallel iterator run in tasks.
pub const TASKS: &str = "__tasks";
/// [`TASKS`] for an iterator that is summed, and whose items are not written through.
pub const TASKS_OF_SUM: &str = "__tasks_of_sum";
/// The hidden method that stands for `rayon::join`.
pub const JOIN: &str = "__join";

/// The methods that start a parallel iterator.
#[rustfmt::skip]
pub const SOURCES: &[&str] = &[
    "par_iter", "par_iter_mut", "into_par_iter", "par_chunks", "par_chunks_mut", "par_chunks_exact",
    "par_chunks_exact_mut", "par_rchunks", "par_rchunks_mut", "par_rchunks_exact", "par_rchunks_exact_mut",
    "par_windows", "par_chunk_by", "par_chunk_by_mut", "par_drain", "par_bridge",
];

/// The adaptors that split their receiver themselves, so that the tasks must start after them.
#[rustfmt::skip]
const SPLITTERS: &[&str] = &[
    "zip", "zip_eq", "enumerate", "rev", "skip", "take", "step_by", "chunks", "interleave", "interleave_shortest",
    "with_min_len", "with_max_len", "fold_chunks", "fold_chunks_with", "chain",
];

/// The methods after which a chain is no parallel iterator any more.
#[rustfmt::skip]
const CONSUMERS: &[&str] = &[
    "sum", "product", "collect", "unzip", "partition", "reduce", "reduce_with", "try_reduce", "try_reduce_with",
    "min", "max", "min_by", "max_by", "min_by_key", "max_by_key", "find_any", "find_first", "find_last",
    "find_map_any", "find_map_first", "find_map_last", "position_any", "position_first", "position_last", "any", "all",
    "count", "collect_vec_list",
];

/// Whether a chain of method calls is a parallel iterator.
pub fn is_parallel(chain: &Expr) -> bool {
    let Expr::MethodCall(call) = bare(chain) else { return false };
    is_in(SOURCES, &call.method)
        || call.method == TASKS
        || (!is_in(CONSUMERS, &call.method) && is_parallel(&call.receiver))
}

/// The variables that have been bound to parallel iterators.
#[derive(Default)]
pub(super) struct ParallelVariables(HashSet<Ident>);

impl ParallelVariables {
    /// Takes note of a `let` that has been rewritten.
    pub(super) fn note(&mut self, local: &Local) {
        let is_iterator: bool = local.init.as_ref().is_some_and(|init| is_parallel(&init.expr));
        for binding in bindings(&local.pat) {
            if is_iterator {
                self.0.insert(binding.ident.clone())
            } else {
                self.0.remove(&binding.ident)
            };
        }
    }

    /// Makes a chain that starts from such a variable show that it is parallel.
    pub(super) fn mark(&self, call: &mut ExprMethodCall) {
        match &mut *call.receiver {
            _ if self.0.is_empty() || is_in(&[TASKS, "len"], &call.method) => {}
            Expr::MethodCall(previous) => self.mark(previous),
            Expr::Path(named) if named.path.get_ident().is_some_and(|name| self.0.contains(name)) => {
                let marker: Ident = Ident::new(TASKS, call.method.span());
                *call.receiver = parse_quote_spanned!(marker.span()=> #named.#marker());
            }
            _ => {}
        }
    }
}

/// Marks where the tasks start, in the parallel iterator that a call ends or continues, unless that is marked already.
pub(super) fn mark_tasks(call: &mut ExprMethodCall) {
    let is_sum: bool = call.method == "sum" && call.args.is_empty();
    let mut step: &mut ExprMethodCall = call;
    if is_in(SPLITTERS, &step.method) || !is_parallel(&step.receiver) {
        return;
    }
    loop {
        if is_in(&[TASKS, TASKS_OF_SUM], &step.method) {
            return;
        }
        let mut receiver: &mut Expr = &mut step.receiver;
        while let Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) = receiver {
            receiver = expr;
        }
        let Expr::MethodCall(previous) = &*receiver else { return };
        if is_in(SOURCES, &previous.method) || is_in(SPLITTERS, &previous.method) {
            let may_write: bool = mentions(receiver, |name| name == "mut" || name.to_string().ends_with("_mut"));
            let marker: Ident =
                Ident::new(if is_sum && !may_write { TASKS_OF_SUM } else { TASKS }, previous.method.span());
            *receiver = parse_quote_spanned!(marker.span()=> #receiver.#marker());
            return;
        }
        let Expr::MethodCall(previous) = receiver else { return };
        step = previous;
    }
}

/// A call of `rayon::join` as a call of the hidden method.
pub(super) fn join_as_method(call: &ExprCall, names: &Names) -> Option<Expr> {
    let Expr::Path(function) = &*call.func else { return None };
    let path: Path = names.resolve(&function.path);
    let is_join: bool = last_name(&path) == "join" && path.segments[0].ident == "rayon" && call.args.len() == 2;
    let (method, arguments) = (Ident::new(JOIN, last_name(&function.path).span()), &call.args);
    is_join.then(|| parse_quote_spanned!(method.span()=> ().#method(#arguments)))
}
