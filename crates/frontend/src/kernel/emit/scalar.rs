//! The scalars and the variables that lowering handles.

use adjoin_ir::{IntType, Var};

/// Integers that are known to share a type. The first classes stand for the types of [`IntType::ALL`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class(pub(super) usize);

/// A [`Kind`] in which the type of an integer may still be open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Bool,
    Float,
    Int(Class),
}

impl Sort {
    pub const INDEX: Self = Self::int(IntType::Usize);

    pub const fn int(ty: IntType) -> Self {
        Self::Int(Class(ty as usize))
    }

    pub fn zero(self) -> Scalar {
        Scalar { operand: if self == Self::Float { Operand::Float(0.0) } else { Operand::Whole(0) }, sort: self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Var(Var),
    /// An integer, or a boolean as 0 or 1.
    Whole(i128),
    Float(f64),
}

/// An immutable scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar {
    pub operand: Operand,
    pub sort: Sort,
}

impl Scalar {
    pub fn float(value: f64) -> Self {
        Self { operand: Operand::Float(value), sort: Sort::Float }
    }

    pub fn bool(value: bool) -> Self {
        Self { operand: Operand::Whole(value.into()), sort: Sort::Bool }
    }

    pub fn index(value: usize) -> Self {
        Self { operand: Operand::Whole(value as i128), sort: Sort::INDEX }
    }

    /// The constant `value`, of this scalar's sort.
    pub fn like(self, value: i128) -> Self {
        Self { operand: Operand::Whole(value), sort: self.sort }
    }

    pub fn var(self) -> Option<Var> {
        if let Operand::Var(var) = self.operand { Some(var) } else { None }
    }

    pub fn known(self) -> Option<i128> {
        if let Operand::Whole(value) = self.operand { Some(value) } else { None }
    }
}

/// An assignable variable, an array or a table, with the sort of what it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holder {
    pub var: Var,
    pub sort: Sort,
}

impl Holder {
    /// The holder itself, as the operand of a builtin.
    pub fn name(self) -> Scalar {
        Scalar { operand: Operand::Var(self.var), sort: self.sort }
    }
}
