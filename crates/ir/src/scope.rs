//! Which variables a term binds, assigns and leaves free.

use crate::{Term, TermId, Terms, Var};
use slotmap::SecondaryMap;
use std::collections::BTreeSet;

/// The variables that `term` reads or assigns and does not bind. Builtins do not count.
pub fn free_variables(terms: &Terms, term: TermId) -> BTreeSet<Var> {
    let mut free: BTreeSet<Var> = BTreeSet::new();
    collect_free(terms, term, &mut Scope::default(), &mut free);
    free
}

/// The variable and the step of the first binding, if `term` is a `let`.
pub fn outermost_binding(terms: &Terms, term: TermId) -> Option<(Var, TermId)> {
    let Term::Let(bindings, body) = &terms[term] else { return None };
    bindings.first().copied().or_else(|| outermost_binding(terms, *body))
}

/// The variables that a `set` anywhere in `term` assigns to.
pub(crate) fn assigned_variables(terms: &Terms, term: TermId) -> SecondaryMap<Var, ()> {
    let mut assigned: SecondaryMap<Var, ()> = SecondaryMap::new();
    terms.walk(term, |inner| {
        if let Term::Set(var, _) = inner {
            assigned.insert(*var, ());
        }
    });
    assigned
}

/// The variables in scope at one point of a walk.
#[derive(Default)]
pub(crate) struct Scope {
    members: SecondaryMap<Var, ()>,
    in_order: Vec<Var>,
}

impl Scope {
    pub fn contains(&self, var: Var) -> bool {
        self.members.contains_key(var)
    }

    pub fn bind(&mut self, var: Var) {
        if self.members.insert(var, ()).is_none() {
            self.in_order.push(var);
        }
    }

    /// Opens an inner scope that holds `formals`, and gives the mark that `leave` takes.
    pub fn enter(&mut self, formals: &[Var]) -> usize {
        let mark: usize = self.in_order.len();
        formals.iter().for_each(|formal| self.bind(*formal));
        mark
    }

    pub fn leave(&mut self, mark: usize) {
        for var in self.in_order.drain(mark..) {
            self.members.remove(var);
        }
    }
}

fn collect_free(terms: &Terms, term: TermId, scope: &mut Scope, free: &mut BTreeSet<Var>) {
    if let Term::Var(var) | Term::Set(var, _) = terms[term]
        && !scope.contains(var)
        && terms.as_builtin(var).is_none()
    {
        free.insert(var);
    }
    match &terms[term] {
        Term::Literal(_) | Term::Var(_) => {}
        Term::Set(_, value) => collect_free(terms, *value, scope, free),
        Term::Apply(function, args) => {
            std::iter::once(function).chain(args).for_each(|part| collect_free(terms, *part, scope, free));
        }
        Term::If(condition, if_true, if_false) => {
            [condition, if_true, if_false].into_iter().for_each(|part| collect_free(terms, *part, scope, free));
        }
        Term::Lambda(formals, body) => {
            let mark: usize = scope.enter(formals);
            collect_free(terms, *body, scope, free);
            scope.leave(mark);
        }
        Term::Let(bindings, body) => {
            let mark: usize = scope.enter(&[]);
            for (var, step) in bindings {
                collect_free(terms, *step, scope, free);
                scope.bind(*var);
            }
            collect_free(terms, *body, scope, free);
            scope.leave(mark);
        }
    }
}
