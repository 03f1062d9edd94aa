//! The types of results: of a builtin, given its operands, and of a term.

use crate::{Atom, Kind, Op, Term, TermId, Terms, Type, Var, Vars};
use slotmap::SecondaryMap;

impl Atom {
    /// What the operand holds.
    pub fn ty(self, vars: &Vars) -> Type {
        match self {
            Self::Var(var) => vars[var].ty,
            Self::Literal(literal) => Type::Value(literal.kind()),
        }
    }
}

impl Op {
    /// How many blocks the operation has. In a term they are its last operands.
    pub fn block_count(self) -> usize {
        match self {
            Self::If => 2,
            Self::For(_) | Self::While(_) | Self::Serial | Self::Closure => 1,
            _ => 0,
        }
    }

    /// The type of the result, or `None` where only the variable that it is bound to can tell: for `Opaque`,
    /// `Allocate`, `Zeros`, `Call` and `Pop`, and if an operand is missing.
    pub fn result_type(self, operands: &[Type]) -> Option<Type> {
        let first_kind = || operands.first().map(|ty| ty.kind());
        match self {
            Self::Copy | Self::AndHasVectors | Self::Stop | Self::Detach | Self::Chain | Self::Int(_) => {
                operands.first().copied()
            }
            Self::Select => operands.get(1).copied(),
            Self::Float(_) | Self::Scale(_) | Self::Inner(..) => Some(Type::FLOAT),
            Self::Compare(_) | Self::Vanishes => Some(Type::BOOL),
            Self::Cast(kind) => Some(Type::Value(kind)),
            Self::Box => first_kind().map(Type::Cell),
            Self::Get | Self::Load => first_kind().map(Type::Value),
            Self::Length | Self::Position => Some(Type::INDEX),
            Self::Closure => Some(Type::Function),
            Self::Opaque(_) | Self::Allocate | Self::Zeros | Self::Call | Self::Pop => None,
            Self::Check | Self::Checkpoint | Self::Put | Self::Accumulate | Self::Push => Some(Type::UNIT),
            Self::Grow | Self::Swap | Self::Store | Self::AccumulateAt => Some(Type::UNIT),
            Self::If | Self::For(_) | Self::While(_) | Self::Serial => Some(Type::UNIT),
        }
    }
}

/// Makes let-bindings, and gives each new variable the type of its step.
///
/// What no rule decides is taken to be a float, or an array of floats.
#[derive(Default)]
pub(crate) struct Binder {
    /// The bindings of the innermost body so far.
    pub bindings: Vec<(Var, TermId)>,
    /// What a call of each let-bound lambda gives.
    results: SecondaryMap<Var, Type>,
}

impl Binder {
    /// Binds a variable that already has a type.
    pub fn bind(&mut self, terms: &Terms, var: Var, step: TermId) {
        if terms.vars[var].ty == Type::Function {
            let result: Type = self.result_of_call(terms, step);
            self.results.insert(var, result);
        }
        self.bindings.push((var, step));
    }

    /// Binds `step` to a new variable, and gives the term that reads it.
    pub fn name(&mut self, terms: &mut Terms, step: TermId) -> TermId {
        let var: Var = terms.variable("", self.type_of(terms, step));
        self.bind(terms, var, step);
        terms.add(Term::Var(var))
    }

    /// Puts the bindings after the first `start` around `body`.
    pub fn close(&mut self, terms: &mut Terms, start: usize, body: TermId) -> TermId {
        if self.bindings.len() == start { body } else { terms.add(Term::Let(self.bindings.split_off(start), body)) }
    }

    fn type_of(&self, terms: &Terms, term: TermId) -> Type {
        match &terms[term] {
            Term::Literal(literal) => Type::Value(literal.kind()),
            Term::Var(var) => terms.vars[*var].ty,
            Term::Lambda(..) => Type::Function,
            Term::Set(..) => Type::UNIT,
            Term::If(_, last, _) | Term::Let(_, last) => self.type_of(terms, *last),
            Term::Apply(function, args) => match terms.builtin_at(*function) {
                None => self.result_of_call(terms, *function),
                Some(Op::Call) if !args.is_empty() => self.result_of_call(terms, args[0]),
                Some(Op::Allocate | Op::Zeros) => Type::Array(Kind::Float),
                Some(op) => {
                    let operands: Vec<Type> = args.iter().take(2).map(|arg| self.type_of(terms, *arg)).collect();
                    op.result_type(&operands).unwrap_or(Type::FLOAT)
                }
            },
        }
    }

    fn result_of_call(&self, terms: &Terms, function: TermId) -> Type {
        match &terms[function] {
            Term::Lambda(_, body) => self.type_of(terms, *body),
            Term::Var(var) => self.results.get(*var).copied().unwrap_or(Type::FLOAT),
            _ => Type::FLOAT,
        }
    }
}
