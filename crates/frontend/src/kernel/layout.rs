//! Lays a type out: in cells for one value, and in flat arrays for a sequence of them.

use super::emit::{Scalar, Sort};
use super::shape::{Named, Shape};
use super::stored::Stored;
use super::value::{Access, Choice, Container, Len, Owner, Pending, Rows, Sequence, Slot, Storage, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::IntOp;
use std::cell::OnceCell;
use std::rc::Rc;
use syn::Member;

/// The name of a struct, and something for each of its fields.
type Parts<T> = (Option<Named>, Vec<(Member, T)>);

impl Storage {
    /// Storage in the block at `depth` for `count` elements, of a type that may not be known yet.
    pub fn pending(shape: Shape, depth: usize, count: Scalar) -> Self {
        Self::Undecided(Rc::new(Pending { depth, count, shape, decided: OnceCell::new() }))
    }
}

impl Lowerer<'_> {
    /// Runs `lower` on a part of a type, which may be a part of itself.
    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        self.spend(1)?;
        if self.nesting > self.limits.expression_depth {
            return unsupported("a type that contains itself");
        }
        self.nesting += 1;
        let result: Lowered<T> = lower(self);
        self.nesting -= 1;
        result
    }

    fn each_field<T>(
        &mut self,
        shape: &Shape,
        mut lay_out: impl FnMut(&mut Self, &Shape) -> Lowered<T>,
    ) -> Lowered<Parts<T>> {
        let (name, fields): (Option<Named>, Shape) = match shape {
            Shape::Named(named) => (Some(named.clone()), self.definition(named)?.variants[0].shape()),
            _ => (None, shape.clone()),
        };
        let Shape::Record(fields) = fields else { return unsupported("a value of this type that is stored") };
        let field = |(member, shape): &(Member, Shape)| Ok((member.clone(), self.nested(|this| lay_out(this, shape))?));
        Ok((name, fields.iter().map(field).collect::<Lowered<_>>()?))
    }

    /// A place in the block at `depth`.
    pub fn place_for(&mut self, shape: &Shape, depth: usize) -> Lowered<Value> {
        let zero: Scalar = Scalar::index(0);
        Ok(match shape.found() {
            Shape::Scalar(sort) => Value::Cell(self.emit.cell(depth, sort.zero())),
            Shape::Named(named)
                if let definition = self.definition(named)?
                    && definition.is_enum =>
            {
                let slot = |variant: &super::definition::Variant| Some(Value::Slot(Slot::at(depth, variant.shape())));
                let tag: Value = Value::Cell(self.emit.cell(depth, definition.tag(0)));
                Value::Choice(Rc::new(Choice {
                    named: named.clone(),
                    tag,
                    payloads: definition.variants.iter().map(slot).collect(),
                }))
            }
            Shape::Sequence(Container::Vec, _, element) => Value::Sequence(Sequence {
                len: Len::Growing(self.emit.cell(depth, zero)),
                ..Sequence::whole(
                    Storage::pending(Shape::clone(element), depth, zero),
                    zero,
                    Container::Vec,
                    Owner::Variable,
                )
            }),
            Shape::Sequence(Container::Array, len, element)
                if let Some(len) =
                    len.count().filter(|len| len.var().is_none_or(|var| self.emit.depth_of(var) <= depth)) =>
            {
                let storage: Storage = Storage::pending(Shape::clone(element), depth, len);
                Value::Sequence(Sequence::whole(storage, len, Container::Array, Owner::Variable))
            }
            Shape::Pointer(..) | Shape::Dynamic => {
                Value::Stored(Stored::whole(self.new_union(shape, depth, None), None, Owner::Variable))
            }
            Shape::Open(_) => Value::Slot(Slot::at(depth, shape.clone())),
            Shape::Inferred => Value::Slot(Slot::at(depth, Shape::open())),
            Shape::Foreign => Value::Foreign,
            record => {
                let (name, fields) = self.each_field(record, |this, field| this.place_for(field, depth))?;
                Value::Record(name, fields)
            }
        })
    }

    fn known_or_float(&mut self, shape: &Shape) -> Shape {
        if shape.is_unknown() { Shape::Scalar(self.emit.open(Sort::Float)) } else { shape.clone() }
    }

    /// The place behind a slot. One of no known type that is read before any assignment, as the payload of a `None`
    /// can be, is taken to hold a float, which the first assignment then has to bear out.
    pub fn laid_out(&mut self, slot: &Slot) -> Lowered<Value> {
        if let Some(place) = slot.place.get() {
            return Ok(place.clone());
        }
        let shape: Shape = self.known_or_float(&slot.shape);
        let place: Value = self.place_for(&shape, slot.depth)?;
        Ok(slot.place.get_or_init(|| place).clone())
    }

    /// Storage in the block at `depth` for `count` elements.
    pub fn storage_for(&mut self, element: &Shape, depth: usize, count: Scalar) -> Lowered<Storage> {
        Ok(match element.found() {
            Shape::Scalar(sort) => Storage::Scalars(self.emit.array(depth, *sort, count)),
            Shape::Named(named)
                if let definition = self.definition(named)?
                    && definition.is_enum =>
            {
                let payloads =
                    definition.variants.iter().map(|variant| self.storage_for(&variant.shape(), depth, count));
                let payloads: Vec<Storage> = payloads.collect::<Lowered<_>>()?;
                Storage::Choices(named.clone(), self.emit.array(depth, definition.tag(0).sort, count), payloads)
            }
            Shape::Sequence(Container::Array, len, inner) if let Some(len) = len.known_count() => {
                let total: Scalar = self.emit.int_at(depth, IntOp::Mul, count, Scalar::index(len));
                Storage::Arrays(len, Rc::new(self.storage_for(inner, depth, total)?))
            }
            Shape::Sequence(container @ (Container::Array | Container::Vec), _, inner) => {
                let [starts, lens, rooms] = [(); 3].map(|()| self.emit.array(depth, Sort::INDEX, count));
                let used = self.emit.cell(depth, Scalar::index(0));
                let pool: Storage = Storage::pending(Shape::clone(inner), depth, Scalar::index(0));
                Storage::Rows(Rc::new(Rows { starts, lens, rooms, used, pool, container: *container }))
            }
            Shape::Pointer(..) | Shape::Dynamic => Storage::Union(self.new_union(element, depth, Some(count))),
            Shape::Open(_) => Storage::pending(element.clone(), depth, count),
            Shape::Inferred => Storage::pending(Shape::open(), depth, count),
            Shape::Foreign => Storage::Foreign,
            record => {
                let (name, fields) = self.each_field(record, |this, field| this.storage_for(field, depth, count))?;
                Storage::Records(name, fields)
            }
        })
    }

    /// The storage behind one that is pending. As with a slot, elements of no known type are taken to be floats.
    pub fn decided(&mut self, storage: &Storage) -> Lowered<Storage> {
        let Storage::Undecided(pending) = storage else { return Ok(storage.clone()) };
        if let Some(decided) = pending.decided.get() {
            return Ok(decided.clone());
        }
        let shape: &Shape = &self.known_or_float(&pending.shape);
        let decided: Storage = self.storage_for(shape, pending.depth, pending.count)?;
        Ok(pending.decided.get_or_init(|| decided).clone())
    }

    /// An assignable place that starts with this value. A place is returned as it is.
    pub fn variable(&mut self, value: Value) -> Lowered<Value> {
        let depth: usize = self.emit.depth();
        Ok(match value {
            Value::Scalar(scalar) => Value::Cell(self.emit.cell(depth, scalar)),
            Value::Record(name, fields) => Value::Record(name, self.map_fields(fields, Self::variable)?),
            Value::Sequence(sequence) if sequence.owner != Owner::Variable => {
                let mut own: Sequence = self.owned(sequence)?;
                if let (Container::Vec, Len::Fixed(len)) = (own.container, own.len.clone()) {
                    own.len = Len::Growing(self.emit.cell(depth, len));
                }
                Value::Sequence(Sequence { owner: Owner::Variable, ..own })
            }
            Value::Ref(Access::Boxed, inner) => self.variable(Value::clone(&inner))?.borrowed(Access::Boxed),
            Value::Iteration(items) => self.resumable(items)?,
            Value::Choice(ref choice) if !matches!(choice.tag, Value::Scalar(_)) => value,
            Value::Stored(ref stored) if stored.owner == Owner::Variable || stored.is_followed => value,
            // It stays as it is, and an assignment to it is the obstacle.
            Value::Ref(..) if !self.can_store(&value) => value,
            Value::Choice(_) | Value::Ref(..) | Value::Stored(_) | Value::Function(_) => {
                let place: Value = self.place_for(&value.shape(), depth)?;
                self.assign(&place, value)?;
                place
            }
            other => other,
        })
    }
}
