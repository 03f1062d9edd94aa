//! Pointers, closures and functions that are chosen or stored at run time.
//!
//! What is known of such a value here is its kind: which array a slice is of, which type a box holds, which closure it
//! is. The rest is its parts. A union holds the number of a kind, and has room for the parts of each kind that is ever
//! assigned to it. Using it is a branch over those kinds, so a trait object is an enum that nobody wrote.

use super::control::OpenLoop;
use super::emit::{Holder, Scalar, Sort};
use super::kind::Dissection;
use super::place::Reading;
use super::shape::Shape;
use super::value::{Access, Owner, Storage, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{IntOp, Op};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The room for one value, or for a sequence of them.
pub struct Union {
    pub depth: usize,
    /// A cell or an array.
    pub kind: Holder,
    is_sequence: bool,
    shape: Shape,
    alternatives: RefCell<Vec<Alternative>>,
    /// The loop that comes back to a branch over the kinds, so that none may be added in it.
    sealed_in: Cell<Option<OpenLoop>>,
}

#[derive(Clone)]
struct Alternative {
    kind: usize,
    /// Any value of the kind.
    template: Value,
    parts: Parts,
}

#[derive(Clone)]
enum Parts {
    Place(Value),
    Arrays(Storage),
}

/// A place in a union.
#[derive(Clone)]
pub struct Stored {
    pub union: Rc<Union>,
    pub position: Option<Scalar>,
    pub owner: Owner,
    /// Whether this is the place that the stored pointer leads to.
    pub is_followed: bool,
}

pub type Visitor<'v, 'a, T> = &'v mut dyn FnMut(&mut Lowerer<'a>, Value) -> Lowered<T>;

impl Union {
    /// The first value's type may be only one of those that a trait object can hold.
    pub fn shape(&self) -> Shape {
        match self.shape.found() {
            Shape::Pointer(access, inner)
                if matches!(inner.found(), Shape::Named(_)) && self.alternatives.borrow().len() > 1 =>
            {
                Shape::Pointer(*access, Rc::new(Shape::Dynamic))
            }
            shape => shape.clone(),
        }
    }

    /// A value of each kind in a sequence, with the storage of its parts.
    pub fn contents(&self) -> Vec<(Value, Storage)> {
        let arrays = |one: &Alternative| match &one.parts {
            Parts::Arrays(storage) => Some((one.template.clone(), storage.clone())),
            Parts::Place(_) => None,
        };
        self.alternatives.borrow().iter().filter_map(arrays).collect()
    }
}

impl Stored {
    pub fn whole(union: Rc<Union>, position: Option<Scalar>, owner: Owner) -> Self {
        Self { union, position, owner, is_followed: false }
    }

    pub fn shape(&self) -> Shape {
        if self.is_followed { self.union.shape().inside() } else { self.union.shape() }
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.union.shape.found(), Shape::Pointer(Access::Shared | Access::Counted, _))
    }

    fn kind(&self) -> Value {
        self.position.map_or(Value::Cell(self.union.kind), |position| Value::Element(self.union.kind, vec![position]))
    }
}

impl<'a> Lowerer<'a> {
    pub fn new_union(&mut self, shape: &Shape, depth: usize, count: Option<Scalar>) -> Rc<Union> {
        let kind: Holder = match count {
            Some(count) => self.emit.array(depth, Sort::INDEX, count),
            None => self.emit.cell(depth, Scalar::index(0)),
        };
        let (alternatives, sealed_in) = (RefCell::default(), Cell::new(None));
        Rc::new(Union { depth, kind, is_sequence: count.is_some(), shape: shape.clone(), alternatives, sealed_in })
    }

    fn seal(&self, union: &Union) {
        union.sealed_in.set(self.loops.iter().find(|around| around.depth >= union.depth).copied());
    }

    /// How many kinds it may hold here.
    pub fn kinds_in(&mut self, stored: &Stored) -> Lowered<usize> {
        // It is read before it is assigned, and all values of its type are of one kind.
        if let Shape::Pointer(access, inner) = stored.union.shape.found()
            && stored.union.alternatives.borrow().is_empty()
            && !matches!(inner.found(), Shape::Dynamic | Shape::Open(_))
            && self.is_held_by_value(*access, inner)
        {
            let example: Value = self.place_for(inner, self.emit.depth())?.borrowed(*access);
            self.alternative_for(&stored.union, &example)?;
        }
        Ok(stored.union.alternatives.borrow().len())
    }

    /// Runs `visit` on the value that is stored, in a branch for each kind.
    pub fn distribute(&mut self, stored: &Stored, visit: Visitor<'_, 'a, Value>) -> Lowered<Value> {
        self.kinds_in(stored)?;
        self.seal(&stored.union);
        let alternatives: Vec<Alternative> = stored.union.alternatives.borrow().clone();
        let kinds: Vec<usize> = alternatives.iter().map(|one| one.kind).collect();
        self.switch(&stored.kind(), &kinds, &mut |this, kind| {
            let Some(one) = alternatives.iter().find(|one| one.kind == kind) else { return Err(this.fail()) };
            let parts: Value = this.parts_of(one, stored)?;
            let value: Value = this.reassemble(&one.template, parts)?;
            let value: Value = if stored.is_followed { this.dereferenced(&value)? } else { value };
            this.nested(|this| visit(this, value))
        })
    }

    pub fn for_each_kind(&mut self, stored: &Stored, visit: Visitor<'_, 'a, ()>) -> Lowered<()> {
        self.distribute(stored, &mut |this, one| visit(this, one).map(|()| Value::UNIT)).map(drop)
    }

    /// The place that `part` finds in the value that is stored.
    pub fn project(&mut self, stored: &Stored, part: Visitor<'_, 'a, Value>) -> Lowered<Value> {
        let pointer: Value = self.distribute(stored, &mut |this, one| {
            let is_shared: bool = matches!(one, Value::Ref(Access::Shared | Access::Counted, _)) || stored.is_shared();
            Ok(part(this, one)?.borrowed(if is_shared { Access::Shared } else { Access::Exclusive }))
        })?;
        self.dereferenced(&pointer)
    }

    /// The place that a stored pointer leads to now, whatever is assigned to the pointer later.
    pub fn follow(&mut self, stored: &Stored) -> Lowered<Value> {
        let is_reference: bool = matches!(stored.shape(), Shape::Pointer(access, _) if access != Access::Boxed);
        match stored.owner {
            _ if stored.is_followed => Ok(Value::Stored(stored.clone())),
            Owner::Variable if is_reference => {
                self.read_stored(stored.clone(), Reading::Copy).and_then(|now| self.dereferenced(&now))
            }
            _ => Ok(Value::Stored(Stored { is_followed: true, ..stored.clone() })),
        }
    }

    fn parts_of(&mut self, one: &Alternative, stored: &Stored) -> Lowered<Value> {
        match (&one.parts, stored.position) {
            (Parts::Arrays(storage), Some(position)) => self.place_in(storage, position, stored.owner),
            (Parts::Place(place), _) => Ok(place.clone()),
            _ => unsupported("a value of this type that is stored"),
        }
    }

    pub fn read_stored(&mut self, stored: Stored, how: Reading) -> Lowered<Value> {
        let kinds: usize =
            if how == Reading::Last { stored.union.alternatives.borrow().len() } else { self.kinds_in(&stored)? };
        let is_value: bool = !stored.is_followed && (how == Reading::Last || stored.owner != Owner::Variable);
        match kinds {
            1 if how == Reading::Last => self.distribute(&stored, &mut |this, only| this.read(only, how)),
            _ if is_value && how == Reading::Last => Ok(Value::Stored(Stored { owner: Owner::Temporary, ..stored })),
            2.. if is_value => Ok(Value::Stored(stored)),
            _ => self.distribute(&stored, &mut |this, one| this.read(one, how)),
        }
    }

    pub fn store(&mut self, stored: &Stored, value: Value) -> Lowered<()> {
        let value: Value = match value {
            _ if stored.is_followed => {
                return self.for_each_kind(stored, &mut |this, place| this.assign(&place, value.clone()));
            }
            _ if stored.owner != Owner::Variable => return unsupported("an assignment of this type"),
            Value::Stored(source) => return self.for_each_kind(&source, &mut |this, one| this.store(stored, one)),
            Value::Slot(slot) => return self.laid_out(&slot).and_then(|value| self.store(stored, value)),
            Value::Ref(..) | Value::Closure(_) | Value::Function(_) => value,
            other => other.borrowed(Access::Shared),
        };
        let (one, parts): (Alternative, Value) = self.alternative_for(&stored.union, &value)?;
        self.assign(&stored.kind(), Scalar::index(one.kind).into())?;
        // The arrays of a kind are made when it first comes, by when the sequence may have grown.
        if let (Parts::Arrays(storage), Some(position)) = (&one.parts, stored.position) {
            let count: Scalar = self.emit.int(IntOp::Add, position, Scalar::index(1));
            self.reserve(storage, count)?;
        }
        let places: Value = self.parts_of(&one, stored)?;
        self.nested(|this| this.assign(&places, parts))
    }

    /// The room for the value's kind, and its parts.
    fn alternative_for(&mut self, union: &Union, value: &Value) -> Lowered<(Alternative, Value)> {
        let Dissection { name, depth, parts, .. } = self.dissect(value)?;
        if depth > union.depth {
            return unsupported("a reference that leaves the branch of what it points to");
        }
        let count: usize = self.kinds.len();
        let (kind, parts): (usize, Value) = (*self.kinds.entry(name).or_insert(count), Value::tuple(parts));
        if let Some(known) = union.alternatives.borrow().iter().find(|one| one.kind == kind) {
            return Ok((known.clone(), parts));
        }
        if union.sealed_in.get().is_some_and(|sealed| self.loops.contains(&sealed)) {
            return unsupported("a pointer that is given another kind of target in the loop that reads it");
        }
        let room: Parts = self.nested(|this| match union.is_sequence {
            true => this.storage_for(&parts.shape(), union.depth, Scalar::index(0)).map(Parts::Arrays),
            false => this.place_for(&parts.shape(), union.depth).map(Parts::Place),
        })?;
        let new = Alternative { kind, template: value.clone(), parts: room };
        union.alternatives.borrow_mut().push(new.clone());
        Ok((new, parts))
    }

    /// Exchanges the contents of two sequences.
    pub fn swap_unions(&mut self, left: &Union, right: &Union) -> Lowered<()> {
        let templates: Vec<Value> =
            [left, right].iter().flat_map(|union| union.contents()).map(|(template, _)| template).collect();
        let mut swapped: Vec<usize> = Vec::new();
        for template in templates {
            let (ours, theirs) = (self.alternative_for(left, &template)?.0, self.alternative_for(right, &template)?.0);
            if let (Parts::Arrays(first), Parts::Arrays(second), false) =
                (&ours.parts, &theirs.parts, swapped.contains(&ours.kind))
            {
                swapped.push(ours.kind);
                self.nested(|this| this.swap_storage(first, second))?;
            }
        }
        self.seal(left);
        self.seal(right);
        self.emit.effect(Op::Swap, &[left.kind.name(), right.kind.name()]);
        Ok(())
    }
}
