//! The scalars and the variables that lowering handles.

use adjoin_ir::{IntType, Var};

/// Numbers that are known to share a type. The first classes stand for those of [`IntType::ALL`], `f64` and `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class(pub(super) usize);

impl Class {
    pub(super) const DOUBLE: Self = Self(IntType::ALL.len());
    pub(super) const SINGLE: Self = Self(IntType::ALL.len() + 1);
    /// How many classes stand for a type.
    pub(super) const FIXED: usize = IntType::ALL.len() + 2;
}

/// A [`Kind`] in which the type of a number may still be open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Bool,
    Float(Class),
    Int(Class),
}

impl Sort {
    pub const INDEX: Self = Self::int(IntType::Usize);
    pub const DOUBLE: Self = Self::Float(Class::DOUBLE);
    pub const SINGLE: Self = Self::Float(Class::SINGLE);

    pub const fn int(ty: IntType) -> Self {
        Self::Int(Class(ty as usize))
    }

    /// The scalar type that Rust calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "f64" => Some(Self::DOUBLE),
            "f32" => Some(Self::SINGLE),
            "bool" => Some(Self::Bool),
            _ => IntType::from_name(name).map(Self::int),
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub(super) fn class(self) -> Option<Class> {
        if let Self::Float(class) | Self::Int(class) = self { Some(class) } else { None }
    }

    pub fn zero(self) -> Scalar {
        if self.is_float() { self.float(0.0) } else { Scalar { operand: Operand::Whole(0), sort: self } }
    }

    /// The float of this sort that is nearest to `value`.
    pub fn float(self, value: f64) -> Scalar {
        Scalar { operand: Operand::Float(value), sort: self }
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
