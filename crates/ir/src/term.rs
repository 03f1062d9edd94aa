//! Terms of the core language, in an arena.

use crate::{Literal, Op, Type, Var, VarInfo, Vars};
use slotmap::{SecondaryMap, SlotMap, new_key_type};
use std::collections::HashMap;
use std::ops::Index;

new_key_type! {
    /// A term in a [`Terms`] arena.
    pub struct TermId;
}

/// A term of the core language.
///
/// The passes move bindings, so they need each variable to be bound in one place, or else always to the same value.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// A constant.
    Literal(Literal),
    /// The value of a variable or a builtin.
    Var(Var),
    /// Formals and a body.
    Lambda(Vec<Var>, TermId),
    /// A function and its arguments, evaluated left to right.
    Apply(TermId, Vec<TermId>),
    /// A condition and two branches.
    If(TermId, TermId, TermId),
    /// Assigns to a variable.
    Set(Var, TermId),
    /// Definitions in sequence, each in scope for those after it, and then a body.
    /// A long function is one flat list, so that no pass recurses once per statement.
    Let(Vec<(Var, TermId)>, TermId),
}

impl Term {
    /// Whether this is a literal, a name or a lambda.
    pub fn is_value(&self) -> bool {
        matches!(self, Self::Literal(_) | Self::Var(_) | Self::Lambda(..))
    }
}

/// The arena of terms, and the variables that they name.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The variables.
    pub vars: Vars,
    terms: SlotMap<TermId, Term>,
    builtin_names: HashMap<Op, Var>,
    builtins: SecondaryMap<Var, Op>,
}

impl Terms {
    /// Adds a term.
    pub fn add(&mut self, term: Term) -> TermId {
        self.terms.insert(term)
    }

    /// Adds a variable.
    pub fn variable(&mut self, name: &str, ty: Type) -> Var {
        self.vars.insert(VarInfo { name: name.to_owned(), ty })
    }

    /// The name of a builtin, which is bound in the outermost frame. A loop takes its body as a last, lambda operand.
    pub fn builtin(&mut self, op: Op) -> Var {
        *self.builtin_names.entry(op).or_insert_with(|| {
            let var: Var = self.vars.insert(VarInfo { name: String::new(), ty: Type::Function });
            self.builtins.insert(var, op);
            var
        })
    }

    /// The builtin that `var` names, if any.
    pub fn as_builtin(&self, var: Var) -> Option<Op> {
        self.builtins.get(var).copied()
    }

    /// The variable that `term` is, if it is one.
    pub fn var_at(&self, term: TermId) -> Option<Var> {
        if let Term::Var(var) = self[term] { Some(var) } else { None }
    }

    /// The builtin that `term` is the name of, if any.
    pub fn builtin_at(&self, term: TermId) -> Option<Op> {
        self.as_builtin(self.var_at(term)?)
    }

    /// Calls `visit` on `root` and on every term inside it, in no particular order.
    pub fn walk(&self, root: TermId, mut visit: impl FnMut(&Term)) {
        let mut pending: Vec<TermId> = vec![root];
        while let Some(id) = pending.pop() {
            let term: &Term = &self[id];
            visit(term);
            match term {
                Term::Literal(_) | Term::Var(_) => {}
                Term::Lambda(_, inner) | Term::Set(_, inner) => pending.push(*inner),
                Term::Apply(function, args) => {
                    pending.push(*function);
                    pending.extend_from_slice(args);
                }
                Term::If(condition, if_true, if_false) => pending.extend([condition, if_true, if_false]),
                Term::Let(bindings, body) => {
                    pending.extend(bindings.iter().map(|(_, step)| step));
                    pending.push(*body);
                }
            }
        }
    }

    /// Adds the application of a builtin.
    pub fn apply(&mut self, op: Op, args: Vec<TermId>) -> TermId {
        let name: Var = self.builtin(op);
        let function: TermId = self.add(Term::Var(name));
        self.add(Term::Apply(function, args))
    }
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id]
    }
}

impl std::ops::IndexMut<TermId> for Terms {
    fn index_mut(&mut self, id: TermId) -> &mut Term {
        &mut self.terms[id]
    }
}
