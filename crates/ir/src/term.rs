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
