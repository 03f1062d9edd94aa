//! Variables: their scopes, the patterns that bind them, and their promotion to twins.

use super::plan::address;
use super::{Analysis, Capture, Value};
use crate::opaque::syntax::{bare, bare_type, place_root};
use crate::opaque::{Flow, Meaning, Names};
use proc_macro2::Ident;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use syn::{Expr, Type};

/// Where a variable's value comes from.
#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    /// The variables that it may borrow from.
    pub(super) roots: Vec<usize>,
    /// Whether it may be written through or moved from.
    pub(super) is_writable: bool,
    /// Whether it is known to be a reference.
    pub(super) is_reference: bool,
    /// Whether its declared type is not known to have a twin.
    pub(super) is_foreign: bool,
    /// Whether it may be a mutable view of an array, which is a twin only if the array is.
    pub(super) is_view: bool,
    /// Whether it is declared `mut`, or known to be a `&mut`.
    pub(super) is_mutable: bool,
    /// Whether its declared type may hold code or borrow something, behind its outermost reference.
    pub(super) is_entangled: bool,
}

impl Source {
    /// Whether it is a shared reference that comes from a caller.
    pub(super) fn is_lent(&self) -> bool {
        self.is_reference && !self.is_writable && self.roots.is_empty()
    }

    pub(super) fn declared(names: &Names, ty: &Type) -> Source {
        let mutability: Option<bool> = match bare_type(ty) {
            Type::Reference(reference) => Some(reference.mutability.is_some()),
            _ => None,
        };
        let is_foreign: bool = names.is_foreign(ty);
        Source {
            roots: Vec::new(),
            is_writable: mutability != Some(false),
            is_reference: mutability.is_some(),
            is_foreign,
            is_view: false,
            is_mutable: mutability == Some(true),
            is_entangled: super::checkpoint::is_entangled(names, ty),
        }
    }
}

#[derive(Debug)]
pub(super) struct Variable<'ast> {
    /// Identifies it from one pass to the next.
    pub(super) key: usize,
    pub(super) name: Ident,
    pub(super) value: Value,
    pub(super) source: Source,
    pub(super) loop_depth: usize,
    pub(super) move_depth: usize,
    pub(super) is_capture: bool,
    /// The addresses of the expressions and macros that name it.
    pub(super) uses: Vec<usize>,
    /// The plain variables that have been computed from it while it was plain.
    pub(super) feeds: Vec<usize>,
    /// The closure that it is bound to.
    pub(super) closure: Option<&'ast Expr>,
}

impl<'ast> Analysis<'ast> {
    /// Runs `visit` in a scope of its own.
    pub(super) fn scoped<Output>(&mut self, visit: impl FnOnce(&mut Self) -> Output) -> Output {
        let outer: usize = self.declared.len();
        let output: Output = visit(self);
        for name in self.declared.split_off(outer) {
            self.scope.get_mut(&name).and_then(Vec::pop);
        }
        output
    }

    pub(super) fn declare(&mut self, key: usize, name: &Ident, value: Value, source: Source) {
        self.scope.entry(name.to_string()).or_default().push(self.variables.len());
        self.declared.push(name.to_string());
        let (name, loop_depth): (Ident, usize) = (name.clone(), self.loop_depth);
        self.variables.push(Variable {
            key,
            name,
            value,
            source,
            loop_depth,
            move_depth: self.move_depth,
            is_capture: false,
            uses: Vec::new(),
            feeds: Vec::new(),
            closure: None,
        });
    }

    /// The variable with this name. In an operator's closure, any other lowercase name is taken for a capture.
    pub(super) fn look_up(&mut self, name: &Ident) -> Option<usize> {
        let text: String = name.to_string();
        if let Some(&index) = self.scope.get(&text).and_then(|shadowed| shadowed.last()) {
            return Some(index);
        }
        let is_active: bool = self.outer_variables?.contains(&text);
        let is_unmarked: bool = matches!(self.names.meaning(&name.clone().into(), false), Meaning::Unmarked);
        if !is_active && (!is_unmarked || crate::opaque::syntax::is_capitalized(name)) {
            return None;
        }
        let key: usize = BuildHasherDefault::<DefaultHasher>::default().hash_one(&text) as usize;
        let flow: Flow = if is_active || self.promoted.contains(&key) { Flow::Named } else { Flow::Plain };
        let source: Source = Source { is_reference: true, ..Source::default() };
        self.scope.entry(text).or_default().push(self.variables.len());
        self.variables.push(Variable {
            key,
            name: name.clone(),
            value: flow.into(),
            source,
            loop_depth: 0,
            move_depth: 0,
            is_capture: true,
            uses: Vec::new(),
            feeds: Vec::new(),
            closure: None,
        });
        Some(self.variables.len() - 1)
    }

    pub(super) fn note_captures(&mut self) {
        let converted = self.variables.iter().filter(|variable| variable.is_capture && !variable.value.flow.is_plain());
        let is_active = |name: &Ident| self.outer_variables.is_some_and(|active| active.contains(&name.to_string()));
        let capture =
            |variable: &Variable| Capture { name: variable.name.clone(), is_active: is_active(&variable.name) };
        self.plan.captures = converted.map(capture).collect();
    }

    /// The variable that an expression is, if it is one.
    pub(super) fn variable(&self, expr: &Expr) -> Option<usize> {
        self.plan.nodes.get(&address(bare(expr)))?.variable
    }

    /// The variables that the value of an expression may borrow from.
    pub(super) fn roots(&self, expr: &Expr) -> Vec<usize> {
        let mut roots: Vec<usize> = Vec::new();
        let mut pending: Vec<&Expr> = vec![expr];
        while let Some(expr) = pending.pop() {
            match place_root(expr) {
                Expr::Reference(reference) => pending.push(&reference.expr),
                Expr::Try(fallible) => pending.push(&fallible.expr),
                Expr::Cast(cast) => pending.push(&cast.expr),
                Expr::Tuple(tuple) => pending.extend(&tuple.elems),
                Expr::Array(array) => pending.extend(&array.elems),
                Expr::Call(call) => pending.extend(&call.args),
                Expr::Struct(literal) => pending.extend(literal.fields.iter().map(|field| &field.expr)),
                Expr::MethodCall(call) => {
                    let borrows_arguments: bool = call.method == "zip" || call.method == "chain";
                    pending.extend(call.args.iter().filter(|_| borrows_arguments).chain([&*call.receiver]));
                }
                other @ (Expr::If(_) | Expr::Match(_) | Expr::Block(_)) => pending.extend(self.branches(other)),
                other => roots.extend(self.variable(other)),
            }
        }
        roots
    }

    pub(super) fn source_of(&self, expr: &Expr) -> Source {
        let roots: Vec<usize> = self.roots(expr);
        let (is_reference, is_unique): (bool, bool) = match bare(expr) {
            Expr::Reference(reference) => (true, reference.mutability.is_some()),
            _ => (false, false),
        };
        let inherits: bool = !is_reference && roots.iter().any(|&root| self.variables[root].source.is_writable);
        Source {
            roots,
            is_writable: is_unique || inherits,
            is_reference,
            is_foreign: false,
            is_view: self.is_mutable_view(expr),
            is_mutable: is_unique || self.is_mutable_view(expr),
            is_entangled: self.is_mutable_view(expr),
        }
    }

    /// Makes a variable a twin from its start, and with it whatever it cannot be a twin without.
    ///
    /// If it `is_written_through`, that is all which it may borrow from.
    pub(super) fn promote(&mut self, index: usize, is_written_through: bool) {
        let mut pending: Vec<usize> = vec![index];
        while let Some(index) = pending.pop() {
            let variable: &mut Variable = &mut self.variables[index];
            let is_written_through: bool = is_written_through || variable.source.is_view;
            if variable.value.flow.is_twin() && !(is_written_through && self.promoted.contains(&variable.key)) {
                continue;
            }
            self.promoted.insert(variable.key);
            variable.value.flow = variable.value.flow.lifted();
            // Each variable hands on its roots once per pass.
            let roots: Vec<usize> = if is_written_through {
                std::mem::take(&mut variable.source.roots)
            } else {
                variable.source.roots.clone()
            };
            let follows = |root: &usize| {
                let Variable { value, source, .. } = &self.variables[*root];
                value.must_be_built() || (is_written_through && source.is_writable)
            };
            pending.extend(roots.into_iter().filter(follows));
            self.promote_fed(index);
        }
    }

    /// Promotes what a write to this place or through this reference may reach.
    ///
    /// Gives false if that lies outside the code, and stays plain.
    pub(super) fn promote_target(&mut self, target: &Expr) -> bool {
        let roots: Vec<usize> = self.roots(target);
        let is_local = |root: &&usize| !self.variables[**root].is_capture;
        let mut reached: Vec<usize> = roots.iter().filter(is_local).copied().collect();
        if reached.len() > 1 {
            reached.retain(|&root| self.variables[root].source.is_writable || self.variables[root].value.resists);
        }
        reached.iter().for_each(|&root| self.promote(root, true));
        !reached.is_empty()
    }

    /// Notes that a plain value went into a variable, which settles its type.
    pub(super) fn note_store(&mut self, target: &Expr, stored: &Value) {
        for root in self.roots(target) {
            let value: &mut Value = &mut self.variables[root].value;
            value.is_open &= stored.is_open;
            value.resists |= stored.resists;
        }
    }
}
