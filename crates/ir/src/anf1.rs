//! The first normal form: every operand is a value, and no `let` stands inside another's binding.
//!
//! ```text
//! before   mul(sin(x), { let y = cos(x); add(y, 1.0) })
//! after    let %1 = sin(x); let y = cos(x); let %2 = add(y, 1.0); mul(%1, %2)
//! ```

use crate::scope::assigned_variables;
use crate::typing::Binder;
use crate::{Term, TermId, Terms, Var};
use slotmap::SecondaryMap;

/// A term in ANF1 with the value and the effects of `term`.
///
/// A new variable gets the type of its step. Where [`Op::result_type`](crate::Op::result_type) cannot tell and the
/// step does not give floats, bind it to a variable of your own.
pub fn to_anf1(terms: &mut Terms, term: TermId) -> TermId {
    Normalizer { assigned: assigned_variables(terms, term), binder: Binder::default(), terms }.expression(term)
}

/// Whether `term` is an `expr` of this grammar:
///
/// ```text
/// value = literal | id | lambda(formals, expr)
/// step  = value | apply(value, value…) | if(value, expr, expr) | set(id, value)
/// expr  = step | let id = step in expr
/// ```
pub fn is_anf1(terms: &Terms, term: TermId) -> bool {
    let is_value = |part: &TermId| terms[*part].is_value();
    let mut holds: bool = true;
    terms.walk(term, |inner| {
        holds &= match inner {
            Term::Literal(_) | Term::Var(_) | Term::Lambda(..) => true,
            Term::Apply(function, args) => is_value(function) && args.iter().all(is_value),
            Term::If(operand, ..) | Term::Set(_, operand) => is_value(operand),
            Term::Let(bindings, _) => bindings.iter().all(|(_, step)| !matches!(terms[*step], Term::Let(..))),
        };
    });
    holds
}

struct Normalizer<'a> {
    terms: &'a mut Terms,
    binder: Binder,
    assigned: SecondaryMap<Var, ()>,
}

impl Normalizer<'_> {
    fn expression(&mut self, term: TermId) -> TermId {
        let start: usize = self.binder.bindings.len();
        let last: TermId = self.step(term);
        self.binder.close(self.terms, start, last)
    }

    fn step(&mut self, term: TermId) -> TermId {
        let step: Term = match self.terms[term].clone() {
            Term::Literal(_) | Term::Var(_) => return term,
            Term::Lambda(formals, body) => Term::Lambda(formals, self.expression(body)),
            Term::Apply(function, args) => self.application(function, args),
            Term::If(condition, if_true, if_false) => {
                Term::If(self.value(condition), self.expression(if_true), self.expression(if_false))
            }
            Term::Set(var, value) => Term::Set(var, self.value(value)),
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

    fn value(&mut self, term: TermId) -> TermId {
        let step: TermId = self.step(term);
        if self.terms[step].is_value() { step } else { self.binder.name(self.terms, step) }
    }

    fn application(&mut self, function: TermId, mut args: Vec<TermId>) -> Term {
        let last_effect: Option<usize> = args.iter().rposition(|arg| !self.terms[*arg].is_value());
        let function: TermId = self.operand(function, last_effect.is_some());
        for (position, arg) in args.iter_mut().enumerate() {
            *arg = self.operand(*arg, Some(position) < last_effect);
        }
        Term::Apply(function, args)
    }

    /// A later operand may assign to a variable that this one has read, so such a variable is copied first.
    fn operand(&mut self, term: TermId, effects_follow: bool) -> TermId {
        let value: TermId = self.value(term);
        if effects_follow && self.terms.var_at(value).is_some_and(|var| self.assigned.contains_key(var)) {
            return self.binder.name(self.terms, value);
        }
        value
    }
}
