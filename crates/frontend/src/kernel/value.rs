//! What a Rust expression stands for while it is lowered. Only scalars and flat arrays are left at run time.

use super::emit::{Holder, Scalar};
use super::input::Origin;
use super::library::Iteration;
use super::shape::Shape;
use super::source::{EntryId, ModuleId};
use super::{Lowered, unsupported};
use std::cell::OnceCell;
use std::rc::Rc;
use syn::Member;

/// A value, or a place that holds one.
#[derive(Clone)]
pub enum Value {
    Scalar(Scalar),
    /// An assignable variable.
    Cell(Holder),
    /// A scalar in an array or a table.
    Element(Holder, Vec<Scalar>),
    /// A tuple, or the struct that an entry defines.
    Record(Option<EntryId>, Vec<(Member, Value)>),
    Sequence(Sequence),
    Optional(Rc<Optional>),
    Ref(Mutability, Rc<Value>),
    /// A place whose shape follows from the first assignment to it.
    Slot(Slot),
    Range(Range),
    Iteration(Iteration),
    Closure(Rc<Closure>),
    /// A `fn` inside another, by its index, so that it can be named before its body is known.
    Function(usize),
    /// A name that is not a variable, by its path from a module.
    Path(ModuleId, Vec<String>),
    /// A struct's constructor, or a function of that name in one of its `impl`s.
    Member(EntryId, Vec<String>),
    /// Something that a kernel can hold but not look at.
    Foreign,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mutability {
    Shared,
    Exclusive,
}

impl Value {
    pub const UNIT: Self = Self::Record(None, Vec::new());

    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Self {
        Self::Record(None, parts.into_iter().enumerate().map(|(index, part)| (index.into(), part)).collect())
    }

    pub fn borrowed(self, mutability: Mutability) -> Self {
        Self::Ref(mutability, Rc::new(self))
    }

    pub fn optional(present: Scalar, payload: Option<Value>) -> Self {
        Self::Optional(Rc::new(Optional { present: present.into(), payload }))
    }

    /// What is behind any number of references.
    pub fn referent(&self) -> Value {
        match self {
            Self::Ref(_, inner) => inner.referent(),
            Self::Slot(slot) => slot.place.get().map_or_else(|| self.clone(), Value::referent),
            _ => self.clone(),
        }
    }

    pub fn sequence(&self) -> Lowered<Sequence> {
        if let Self::Sequence(sequence) = self.referent() { Ok(sequence) } else { unsupported("indexing of this type") }
    }

    /// How many fields it has, at any depth.
    pub fn fields(&self) -> usize {
        match self {
            Self::Record(_, fields) => fields.iter().map(|(_, field)| 1 + field.fields()).sum(),
            Self::Ref(_, inner) => 1 + inner.fields(),
            Self::Optional(optional) => 1 + optional.payload.as_ref().map_or(0, Self::fields),
            Self::Slot(slot) => slot.place.get().map_or(0, Self::fields),
            _ => 0,
        }
    }

    /// Whether any part of it is a place that can be assigned to.
    pub fn is_assignable(&self) -> bool {
        match self.referent() {
            Self::Record(_, fields) => fields.iter().any(|(_, field)| field.is_assignable()),
            Self::Sequence(sequence) => sequence.owner != Owner::Frozen,
            other => !matches!(other, Self::Scalar(_)),
        }
    }

    pub fn field(&self, member: &Member) -> Lowered<Value> {
        let Self::Record(_, fields) = self.referent() else { return unsupported("a field of this type") };
        fields.into_iter().find(|(name, _)| name == member).map_or(unsupported("this field"), |(_, field)| Ok(field))
    }

    /// This value once a name or a shared borrow holds it, after which nothing may take its arrays.
    pub fn frozen(self) -> Self {
        match self {
            Self::Record(name, fields) => {
                Self::Record(name, fields.into_iter().map(|(member, field)| (member, field.frozen())).collect())
            }
            Self::Sequence(sequence) if sequence.owner == Owner::Temporary => {
                Self::Sequence(Sequence { owner: Owner::Frozen, ..sequence })
            }
            Self::Optional(optional) => Self::Optional(Rc::new(Optional {
                present: optional.present.clone(),
                payload: optional.payload.clone().map(Self::frozen),
            })),
            other => other,
        }
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

/// An `Option`. The payload means nothing, and may be out of bounds, unless it is present.
pub struct Optional {
    pub present: Value,
    pub payload: Option<Value>,
}

#[derive(Clone)]
pub struct Slot {
    /// The block in which its variables are declared.
    pub depth: usize,
    pub place: Rc<OnceCell<Value>>,
}

impl Slot {
    pub fn at(depth: usize) -> Self {
        Self { depth, place: Rc::default() }
    }
}

#[derive(Clone, Copy)]
pub struct Range {
    pub start: Option<Scalar>,
    pub end: Option<Scalar>,
    pub is_inclusive: bool,
}

/// A closure or a nested function, with the names that it mentions.
pub struct Closure {
    pub syntax: syn::ExprClosure,
    pub captures: Vec<(String, Value)>,
    pub context: Rc<super::scope::Context>,
    /// How many tokens it has.
    pub size: usize,
}

impl Closure {
    pub fn takes(&self, given: usize) -> Lowered<()> {
        match self.syntax.inputs.len() {
            count if count == given => Ok(()),
            count => unsupported(format!("a call with {given} arguments of a function that takes {count}")),
        }
    }
}

/// An array, a `Vec` or a slice: `len` elements of `storage`, from `start` on.
#[derive(Clone)]
pub struct Sequence {
    pub storage: Storage,
    pub start: Scalar,
    pub len: Len,
    pub container: Container,
    pub owner: Owner,
}

#[derive(Clone)]
pub enum Len {
    Fixed(Scalar),
    /// That of a `Vec` variable, whose arrays may be longer.
    Growing(Holder),
    /// That of the row at this index, which also says where the row starts.
    Row(Rc<Rows>, Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Array,
    Vec,
    Slice,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// Nothing else refers to the storage, so whoever gets the value may keep it.
    Temporary,
    /// The storage never changes, so a copy is needed only in order to write.
    Frozen,
    /// The storage is, or is part of, an assignable variable.
    Variable,
}

/// Where the elements of a sequence are: one flat array for each scalar in an element.
#[derive(Clone)]
pub enum Storage {
    Scalars(Holder),
    Records(Option<EntryId>, Vec<(Member, Storage)>),
    /// Arrays of one known length, end to end.
    Arrays(usize, Rc<Storage>),
    Rows(Rc<Rows>),
    Table(Rc<Table>),
    /// That of an empty `Vec` of the block at this depth, until its first element shows what is needed.
    Undecided(usize, Rc<OnceCell<Storage>>),
}

/// A sequence outside the kernel.
pub struct Table {
    /// The way to its elements.
    pub origin: Origin,
    /// All the indices on that way but the last.
    pub indices: Vec<Scalar>,
    pub element: Shape,
    pub len: Scalar,
}

/// Sequences of any lengths, which are appended to a shared pool.
pub struct Rows {
    pub starts: Holder,
    pub lens: Holder,
    /// A variable: how much of the pool is in use.
    pub used: Holder,
    pub pool: Storage,
    pub container: Container,
}
