//! Variables, their types, and literals.

use slotmap::{SlotMap, new_key_type};

new_key_type! {
    /// A variable. Two variables that share a name are still distinct.
    pub struct Var;
}

/// What is known of a variable.
#[derive(Clone, Debug)]
pub struct VarInfo {
    /// A name for people to read.
    pub name: String,
    /// What the variable holds.
    pub ty: Type,
}

/// The arena of variables, which every stage of one compilation shares.
pub type Vars = SlotMap<Var, VarInfo>;

/// What a variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One immutable scalar.
    Value(Kind),
    /// A box: one assignable scalar.
    Cell(Kind),
    /// A flat, writable array that the kernel owns.
    Array(Kind),
    /// Read-only data from outside the kernel, reached by any number of indices.
    Table(Kind),
    /// A closure or a builtin.
    Function,
}

impl Type {
    /// The type of a step that is run for its effect.
    pub const UNIT: Self = Self::Value(Kind::Unit);
    /// A truth value.
    pub const BOOL: Self = Self::Value(Kind::Bool);
    /// An index or a length.
    pub const INDEX: Self = Self::Value(Kind::INDEX);
    /// A float.
    pub const FLOAT: Self = Self::Value(Kind::Float);

    /// The kind of scalar inside.
    pub fn kind(self) -> Kind {
        match self {
            Self::Value(kind) | Self::Cell(kind) | Self::Array(kind) | Self::Table(kind) => kind,
            Self::Function => Kind::Unit,
        }
    }
}

/// A kind of scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// No information.
    Unit,
    /// A truth value.
    Bool,
    /// An integer.
    Int(IntType),
    /// A float of the kernel's scalar type.
    Float,
}

impl Kind {
    /// The kind of indices and lengths.
    pub const INDEX: Self = Self::Int(IntType::Usize);

    /// Zero, or false.
    pub fn zero(self) -> Literal {
        match self {
            Self::Unit => Literal::Unit,
            Self::Bool => Literal::Bool(false),
            Self::Int(ty) => Literal::Int(0, ty),
            Self::Float => Literal::float(0.0),
        }
    }
}

/// One of Rust's integer types of at most 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum IntType {
    U8,
    U16,
    U32,
    U64,
    Usize,
    I8,
    I16,
    I32,
    I64,
    Isize,
}

impl IntType {
    /// Every integer type.
    pub const ALL: [Self; 10] = [
        Self::U8,
        Self::U16,
        Self::U32,
        Self::U64,
        Self::Usize,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::Isize,
    ];

    /// The type's name in Rust.
    pub fn name(self) -> &'static str {
        ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize"][self as usize]
    }

    /// The type that Rust calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.name() == name)
    }

    /// The width in bits. Pointer-sized types count as 64 bits wide.
    pub fn bits(self) -> u32 {
        [8, 16, 32, 64, 64][self as usize % 5]
    }

    /// Whether the type has negative values.
    pub fn is_signed(self) -> bool {
        self as usize >= Self::I8 as usize
    }

    /// The least and the greatest value.
    pub fn bounds(self) -> (i128, i128) {
        let span: i128 = 1 << self.bits();
        if self.is_signed() { (-span / 2, span / 2 - 1) } else { (0, span - 1) }
    }

    /// `value` modulo the type's range, as `as` gives it.
    pub fn wrap(self, value: i128) -> i128 {
        let least: i128 = self.bounds().0;
        value.wrapping_sub(least).rem_euclid(1 << self.bits()) + least
    }
}

/// A constant scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// `()`.
    Unit,
    /// A truth value.
    Bool(bool),
    /// An integer within the range of its type.
    Int(i128, IntType),
    /// A float, by its bits, so that literals can be compared and hashed.
    Float(u64),
}

impl Literal {
    /// A float literal.
    pub fn float(value: f64) -> Self {
        Self::Float(value.to_bits())
    }

    /// The kind of scalar that this is.
    pub fn kind(self) -> Kind {
        match self {
            Self::Unit => Kind::Unit,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_, ty) => Kind::Int(ty),
            Self::Float(_) => Kind::Float,
        }
    }
}
