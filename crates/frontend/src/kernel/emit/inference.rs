//! Infers the types of numbers as rustc does, and fills them in at the end.
//!
//! The core language has one type of float. An `f32` is one whose every operation is followed by a rounding.

use super::super::{Lowered, unsupported};
use super::scalar::Class;
use super::{Emitter, Scalar, Sort};
use adjoin_ir::{IntType, Kind, Literal, Op, Term, TermId, Terms, Type, Var};
use adjoin_primitives::Primitive;

/// A part of a term that waits for the type of a number.
pub(super) enum Hole {
    Variable(Var, fn(Kind) -> Type),
    Literal(TermId, i128),
    Cast(TermId),
    /// A float that is rounded if it is an `f32`.
    Rounding(TermId),
}

impl Emitter {
    /// The sort of a literal without a suffix.
    pub fn open(&mut self, sort: fn(Class) -> Sort) -> Sort {
        self.parents.push(self.parents.len());
        sort(Class(self.parents.len() - 1))
    }

    fn root(&self, Class(mut class): Class) -> usize {
        while self.parents[class] != class {
            class = self.parents[class];
        }
        class
    }

    /// The type of an integer, if it is known yet.
    pub fn int_type(&self, sort: Sort) -> Option<IntType> {
        if let Sort::Int(class) = sort { IntType::ALL.get(self.root(class)).copied() } else { None }
    }

    /// [`Sort::DOUBLE`] or [`Sort::SINGLE`], if the type of a float is known yet.
    pub fn float_type(&self, sort: Sort) -> Option<Sort> {
        let Sort::Float(class) = sort else { return None };
        Some(self.root(class)).filter(|&root| root < Class::FIXED).map(|root| Sort::Float(Class(root)))
    }

    /// Whether the two can be one sort.
    pub fn agree(&self, left: Sort, right: Sort) -> bool {
        let ((Sort::Int(left), Sort::Int(right)) | (Sort::Float(left), Sort::Float(right))) = (left, right) else {
            return left == right;
        };
        let (left, right): (usize, usize) = (self.root(left), self.root(right));
        left == right || left.max(right) >= Class::FIXED
    }

    pub fn unify(&mut self, left: Sort, right: Sort) -> Lowered<()> {
        if !self.agree(left, right) {
            return unsupported("operands of different types");
        }
        if let Some((left, right)) = left.class().zip(right.class()) {
            let (left, right): (usize, usize) = (self.root(left), self.root(right));
            self.parents[left.max(right)] = left.min(right);
        }
        Ok(())
    }

    /// Notes that a result depends on the width of this integer.
    pub fn depends_on_width(&mut self, sort: Sort) {
        self.bitwise.push(sort);
    }

    /// Whether a result depends on the width of an integer that nothing has given a type.
    pub fn needs_default_width(&self) -> bool {
        self.bitwise.iter().any(|sort| self.int_type(*sort).is_none())
    }

    /// Whether there is arithmetic on floats that nothing has given a type, in a function that has an `f32`.
    pub fn may_miss_roundings(&self) -> bool {
        let roundings = self.holes.iter().filter_map(|(hole, class)| match hole {
            Hole::Rounding(term) => Some((&self.terms[*term], self.float_type(Sort::Float(*class)))),
            _ => None,
        });
        roundings.clone().any(|(_, ty)| ty == Some(Sort::SINGLE))
            && roundings.into_iter().any(|(term, ty)| ty.is_none() && matches!(term, Term::Apply(..)))
    }

    /// Ends the outermost block and settles the types of numbers. An integer that nothing constrains is a `default`.
    pub fn finish(mut self, inputs: Vec<Var>, result: Scalar, default: IntType) -> (Terms, TermId) {
        let body: TermId = self.end(Some(result));
        for (hole, class) in std::mem::take(&mut self.holes) {
            let ty: IntType = IntType::ALL.get(self.root(class)).copied().unwrap_or(default);
            match hole {
                Hole::Variable(var, holder) => self.terms.vars[var].ty = holder(Kind::Int(ty)),
                Hole::Literal(term, value) => self.terms[term] = Term::Literal(Literal::Int(ty.wrap(value), ty)),
                Hole::Cast(term) => self.terms[term] = Term::Var(self.terms.builtin(Op::Cast(Kind::Int(ty)))),
                Hole::Rounding(term) if Class(self.root(class)) == Class::SINGLE => {
                    let exact: TermId = self.terms.add(self.terms[term].clone());
                    let narrow: Var = self.terms.builtin(Op::Float(Primitive::Narrow));
                    self.terms[term] = Term::Apply(self.terms.add(Term::Var(narrow)), vec![exact]);
                }
                Hole::Rounding(_) => {}
            }
        }
        let kernel: TermId = self.terms.add(Term::Lambda(inputs, body));
        (self.terms, kernel)
    }
}
