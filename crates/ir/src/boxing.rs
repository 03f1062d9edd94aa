//! Turns each variable that is assigned into a cell, so that no `set` remains.
//!
//! ```text
//! before   let x = a; let %1 = set x = b; let y = sin(x); y
//! after    let x = box(a); let %1 = put(x, b); let %2 = get(x); let y = sin(%2); y
//! ```

use crate::scope::assigned_variables;
use crate::{Op, Term, TermId, Terms, Type, Var, to_anf2};
use slotmap::SecondaryMap;

/// A term in ANF2, with no `set`, that has the value and the effects of `term`.
///
/// An assigned variable keeps its identity and becomes a [`Type::Cell`]. If it is a formal, a new formal takes its
/// place and fills the cell. If it is free, whoever binds it has to bind it to a cell.
pub fn box_assigned(terms: &mut Terms, term: TermId) -> TermId {
    let mut contents: SecondaryMap<Var, Type> = SecondaryMap::new();
    for var in assigned_variables(terms, term).keys() {
        let ty: &mut Type = &mut terms.vars[var].ty;
        contents.insert(var, if let Type::Cell(kind) = *ty { Type::Value(kind) } else { *ty });
        *ty = Type::Cell(ty.kind());
    }
    let boxed: TermId = if contents.is_empty() { term } else { Boxer { terms, contents }.rewrite(term) };
    to_anf2(terms, boxed)
}

struct Boxer<'a> {
    terms: &'a mut Terms,
    /// The type of what each new cell holds.
    contents: SecondaryMap<Var, Type>,
}

impl Boxer<'_> {
    fn rewrite(&mut self, term: TermId) -> TermId {
        let rewritten: Term = match self.terms[term].clone() {
            Term::Var(cell) if self.contents.contains_key(cell) => {
                let read: TermId = self.terms.apply(Op::Get, vec![term]);
                return self.as_contents(cell, read);
            }
            Term::Literal(_) | Term::Var(_) => return term,
            Term::Set(cell, value) => {
                let operands: Vec<TermId> = vec![self.terms.add(Term::Var(cell)), self.rewrite(value)];
                return self.terms.apply(Op::Put, operands);
            }
            Term::Lambda(formals, body) => self.lambda(formals, body),
            Term::Apply(function, args) => {
                Term::Apply(self.rewrite(function), args.into_iter().map(|arg| self.rewrite(arg)).collect())
            }
            Term::If(condition, if_true, if_false) => {
                Term::If(self.rewrite(condition), self.rewrite(if_true), self.rewrite(if_false))
            }
            Term::Let(mut bindings, body) => {
                for (var, step) in &mut bindings {
                    *step = self.rewrite(*step);
                    if self.contents.contains_key(*var) {
                        let initial: TermId = self.as_contents(*var, *step);
                        *step = self.terms.apply(Op::Box, vec![initial]);
                    }
                }
                Term::Let(bindings, self.rewrite(body))
            }
        };
        self.terms.add(rewritten)
    }

    fn lambda(&mut self, mut formals: Vec<Var>, body: TermId) -> Term {
        let mut cells: Vec<(Var, TermId)> = Vec::new();
        for formal in &mut formals {
            let Some(&ty) = self.contents.get(*formal) else { continue };
            let name: String = self.terms.vars[*formal].name.clone();
            let cell: Var = std::mem::replace(formal, self.terms.variable(&name, ty));
            let initial: TermId = self.terms.add(Term::Var(*formal));
            cells.push((cell, self.terms.apply(Op::Box, vec![initial])));
        }
        let body: TermId = self.rewrite(body);
        Term::Lambda(formals, self.terms.add(Term::Let(cells, body)))
    }

    /// Names `step` with the type that `cell` had before, which the step alone may not show.
    fn as_contents(&mut self, cell: Var, step: TermId) -> TermId {
        if self.terms.var_at(step).is_some() {
            return step;
        }
        let var: Var = self.terms.variable("", self.contents[cell]);
        let name: TermId = self.terms.add(Term::Var(var));
        self.terms.add(Term::Let(vec![(var, step)], name))
    }
}
