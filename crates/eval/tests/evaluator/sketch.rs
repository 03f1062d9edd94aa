//! A brief way to write terms.

use adjoin_ir::{IntType, Literal, Op, Term, TermId, Terms, Type, Var};
use adjoin_primitives::Primitive;

#[derive(Default)]
pub struct Sketch(pub std::cell::RefCell<Terms>);

impl Sketch {
    pub fn var(&self, name: &str, ty: Type) -> Var {
        self.0.borrow_mut().variable(name, ty)
    }

    pub fn add(&self, term: Term) -> TermId {
        self.0.borrow_mut().add(term)
    }

    pub fn read(&self, var: Var) -> TermId {
        self.add(Term::Var(var))
    }

    pub fn float(&self, value: f64) -> TermId {
        self.add(Term::Literal(Literal::float(value)))
    }

    pub fn op(&self, op: Op, args: &[TermId]) -> TermId {
        self.0.borrow_mut().apply(op, args.to_vec())
    }

    pub fn math(&self, primitive: Primitive, args: &[TermId]) -> TermId {
        self.op(Op::Float(primitive), args)
    }

    pub fn lambda(&self, formals: &[Var], body: TermId) -> TermId {
        self.add(Term::Lambda(formals.to_vec(), body))
    }

    pub fn bind(&self, bindings: &[(Var, TermId)], body: TermId) -> TermId {
        self.add(Term::Let(bindings.to_vec(), body))
    }

    pub fn then(&self, effect: TermId, body: TermId) -> TermId {
        self.bind(&[(self.var("_", Type::UNIT), effect)], body)
    }

    pub fn index(&self, value: usize) -> TermId {
        self.add(Term::Literal(Literal::Int(value as i128, IntType::Usize)))
    }

    pub fn call(&self, function: TermId, args: &[TermId]) -> TermId {
        self.add(Term::Apply(function, args.to_vec()))
    }

    pub fn set(&self, var: Var, value: TermId) -> TermId {
        self.add(Term::Set(var, value))
    }
}
