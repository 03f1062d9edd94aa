//! What a Rust expression stands for while it is lowered. Only scalars and flat arrays are left at run time.

use super::call::Function;
use super::closure::Closure;
use super::emit::{Holder, Scalar};
use super::input::Origin;
use super::library::Iteration;
use super::shape::{Named, Shape};
use super::stored::{Stored, Union};
use super::{Lowered, unsupported};
use std::cell::OnceCell;
use std::rc::Rc;
use syn::Member;

pub type Fields = Vec<(Member, Value)>;

/// A value, or a place that holds one.
#[derive(Clone)]
pub enum Value {
    Scalar(Scalar),
    /// An assignable variable.
    Cell(Holder),
    /// A scalar in an array or a table.
    Element(Holder, Vec<Scalar>),
    /// A struct, a tuple, or the fields of a variant.
    Record(Option<Named>, Fields),
    Choice(Rc<Choice>),
    Sequence(Sequence),
    Ref(Access, Rc<Value>),
    Stored(Stored),
    Slot(Slot),
    Iteration(Iteration),
    Closure(Rc<Closure>),
    Function(Rc<Function>),
    /// Something that a kernel can hold but not look at.
    Foreign,
}

/// How a pointer holds what it points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Shared,
    Exclusive,
    Boxed,
    /// As `Rc` does.
    Counted,
}

/// What is to be done with a place, which decides between `index` and `index_mut`.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Read,
    Write,
    Unknown,
}

impl Access {
    pub fn usage(self) -> Usage {
        if self == Self::Exclusive { Usage::Write } else { Usage::Read }
    }
}

impl Value {
    pub const UNIT: Self = Self::Record(None, Vec::new());

    pub fn tuple(parts: impl IntoIterator<Item = Value>) -> Self {
        Self::Record(None, parts.into_iter().enumerate().map(|(index, part)| (index.into(), part)).collect())
    }

    pub fn borrowed(self, access: Access) -> Self {
        Self::Ref(access, Rc::new(if access == Access::Boxed { self } else { self.frozen() }))
    }

    /// What is behind any number of pointers that are known here.
    pub fn referent(&self) -> Value {
        match self {
            Self::Ref(_, inner) => inner.referent(),
            Self::Slot(slot) => slot.place.get().map_or_else(|| self.clone(), Value::referent),
            _ => self.clone(),
        }
    }

    /// How many fields it has, at any depth.
    pub fn fields(&self) -> usize {
        match self {
            Self::Record(_, fields) => fields.iter().map(|(_, field)| 1 + field.fields()).sum(),
            Self::Ref(_, inner) => 1 + inner.fields(),
            Self::Choice(choice) => choice.payloads.iter().flatten().map(Self::fields).sum(),
            Self::Slot(slot) => slot.place.get().map_or(0, Self::fields),
            _ => 0,
        }
    }

    /// Whether any part of it, short of a reference, is a place that can be assigned to.
    pub fn is_assignable(&self) -> bool {
        match self {
            Self::Cell(_)
            | Self::Element(..)
            | Self::Slot(_)
            | Self::Iteration(Iteration::Cursor(_) | Iteration::Pulled(_)) => true,
            Self::Record(_, fields) => fields.iter().any(|(_, field)| field.is_assignable()),
            Self::Choice(choice) => choice.payloads.iter().flatten().chain([&choice.tag]).any(Self::is_assignable),
            Self::Sequence(Sequence { owner, .. }) | Self::Stored(Stored { owner, .. }) => *owner == Owner::Variable,
            Self::Ref(Access::Boxed, inner) => inner.is_assignable(),
            Self::Closure(closure) => closure.has_state(),
            _ => false,
        }
    }

    pub fn field(&self, member: &Member) -> Lowered<Value> {
        let Self::Record(_, fields) = self.referent() else { return unsupported("a field of this type") };
        fields.into_iter().find(|(name, _)| name == member).map_or(unsupported("this field"), |(_, field)| Ok(field))
    }

    /// This value once a name or a borrow holds it, after which nothing may take its arrays.
    pub fn frozen(self) -> Self {
        match self {
            Self::Record(name, fields) => {
                Self::Record(name, fields.into_iter().map(|(member, field)| (member, field.frozen())).collect())
            }
            Self::Sequence(sequence) if sequence.owner == Owner::Temporary => {
                Self::Sequence(Sequence { owner: Owner::Frozen, ..sequence })
            }
            Self::Choice(choice) => {
                let payloads = choice.payloads.iter().map(|payload| payload.clone().map(Self::frozen)).collect();
                Self::Choice(Rc::new(Choice { named: choice.named.clone(), tag: choice.tag.clone(), payloads }))
            }
            Self::Ref(Access::Boxed, inner) => Value::clone(&inner).frozen().borrowed(Access::Boxed),
            other => other,
        }
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

/// An enum. A payload means nothing, and may be out of bounds, unless the tag names its variant.
pub struct Choice {
    pub named: Named,
    pub tag: Value,
    /// `None` for a variant that it is known not to be.
    pub payloads: Vec<Option<Value>>,
}

/// A place that is laid out when it is first used, by when more is known of its type.
#[derive(Clone)]
pub struct Slot {
    /// The block in which its variables are declared.
    pub depth: usize,
    pub shape: Shape,
    pub place: Rc<OnceCell<Value>>,
}

impl Slot {
    pub fn at(depth: usize, shape: Shape) -> Self {
        Self { depth, shape, place: Rc::default() }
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
    Records(Option<Named>, Vec<(Member, Storage)>),
    /// The tags, and the payloads of each variant.
    Choices(Named, Holder, Vec<Storage>),
    /// Arrays of one known length, end to end.
    Arrays(usize, Rc<Storage>),
    Rows(Rc<Rows>),
    Table(Rc<Table>),
    Union(Rc<Union>),
    Undecided(Rc<Pending>),
    /// Nothing at all, for values that a kernel cannot look at.
    Foreign,
}

/// Storage that is laid out when it is first used.
pub struct Pending {
    pub depth: usize,
    pub count: Scalar,
    pub shape: Shape,
    pub decided: OnceCell<Storage>,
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
    /// How long each row can grow where it is.
    pub rooms: Holder,
    /// A variable: how much of the pool is in use.
    pub used: Holder,
    pub pool: Storage,
    pub container: Container,
}
