//! The second normal form: every call is let-bound, operands are names, branches are thunks, bodies end in a name.
//!
//! ```text
//! before   if c { mul(x, 2.0) } else { x }
//! after    let %1 = || { let %2 = 2.0; let %3 = mul(x, %2); %3 }; let %4 = || x;
//!          let %5 = if c { %1() } else { %4() }; %5
//! ```

use crate::typing::Binder;
use crate::{Term, TermId, Terms, to_anf1};

/// A term in ANF2 with the value and the effects of `term`.
pub fn to_anf2(terms: &mut Terms, term: TermId) -> TermId {
    let anf1: TermId = to_anf1(terms, term);
    anf1_to_anf2(terms, anf1)
}

/// A term in ANF2 with the value and the effects of `term`, which is in ANF1.
///
/// A lambda stays a lambda, with its body in ANF2.
pub fn anf1_to_anf2(terms: &mut Terms, term: TermId) -> TermId {
    let mut namer: Namer = Namer { terms, binder: Binder::default() };
    if matches!(namer.terms[term], Term::Lambda(..)) { namer.step(term) } else { namer.expression(term) }
}

/// Whether `term` is an `expr` or a `lambda` of this grammar:
///
/// ```text
/// value = literal | id | lambda(formals, expr)
/// step  = value | apply(id, id…) | if(id, apply(id), apply(id)) | set(id, value)
/// expr  = id | let id = step in expr
/// ```
pub fn is_anf2(terms: &Terms, term: TermId) -> bool {
    let is_name = |part: &TermId| terms.var_at(*part).is_some();
    let is_expression = |part: &TermId| matches!(terms[*part], Term::Var(_) | Term::Let(..));
    let mut holds: bool = is_expression(&term) || matches!(terms[term], Term::Lambda(..));
    terms.walk(term, |inner| {
        holds &= match inner {
            Term::Literal(_) | Term::Var(_) => true,
            Term::Lambda(_, body) => is_expression(body),
            Term::Apply(function, args) => is_name(function) && args.iter().all(is_name),
            Term::If(condition, if_true, if_false) => {
                is_name(condition) && called_thunk(terms, *if_true).and(called_thunk(terms, *if_false)).is_some()
            }
            Term::Set(_, value) => terms[*value].is_value(),
            Term::Let(bindings, body) => {
                is_expression(body) && bindings.iter().all(|(_, step)| !matches!(terms[*step], Term::Let(..)))
            }
        };
    });
    holds
}

/// The `id` of `apply(id)`, unless it is a builtin.
pub(crate) fn called_thunk(terms: &Terms, branch: TermId) -> Option<TermId> {
    let Term::Apply(function, args) = &terms[branch] else { return None };
    (args.is_empty() && terms.as_builtin(terms.var_at(*function)?).is_none()).then_some(*function)
}

struct Namer<'a> {
    terms: &'a mut Terms,
    binder: Binder,
}

impl Namer<'_> {
    fn expression(&mut self, term: TermId) -> TermId {
        let start: usize = self.binder.bindings.len();
        let result: TermId = self.name(term);
        self.binder.close(self.terms, start, result)
    }

    fn name(&mut self, term: TermId) -> TermId {
        let step: TermId = self.step(term);
        if self.terms.var_at(step).is_some() { step } else { self.binder.name(self.terms, step) }
    }

    fn step(&mut self, term: TermId) -> TermId {
        let step: Term = match self.terms[term].clone() {
            Term::Literal(_) | Term::Var(_) => return term,
            Term::Lambda(formals, body) => Term::Lambda(formals, self.expression(body)),
            Term::Apply(function, mut args) => {
                let function: TermId = self.name(function);
                for arg in &mut args {
                    *arg = self.name(*arg);
                }
                Term::Apply(function, args)
            }
            Term::If(condition, if_true, if_false) => {
                Term::If(self.name(condition), self.branch(if_true), self.branch(if_false))
            }
            Term::Set(var, value) => Term::Set(var, self.step(value)),
            Term::Let(bindings, body) => {
                for (var, definition) in bindings {
                    let step: TermId = self.step(definition);
                    self.binder.bind(self.terms, var, step);
                }
                return self.step(body);
            }
        };
        self.terms.add(step)
    }

    fn branch(&mut self, branch: TermId) -> TermId {
        if called_thunk(self.terms, branch).is_some() {
            return branch;
        }
        let lambda: TermId = self.terms.add(Term::Lambda(Vec::new(), branch));
        let thunk: TermId = self.name(lambda);
        self.terms.add(Term::Apply(thunk, Vec::new()))
    }
}
