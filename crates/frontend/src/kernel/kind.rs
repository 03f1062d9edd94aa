//! Takes a pointer or a closure apart into its kind and its parts, and puts it together again. See `stored`.

use super::closure::Closure;
use super::emit::{Holder, Scalar};
use super::shape::Shape;
use super::stored::Stored;
use super::value::{Access, Choice, Container, Len, Owner, Sequence, Storage, Table, Value};
use super::{Lowered, Lowerer, unsupported};
use quote::ToTokens;
use std::fmt::{Debug, Write};
use std::rc::Rc;

/// The most scalars that are copied in place of a shared reference to them.
const MOST_COPIED: usize = 24;

#[derive(Default)]
pub struct Dissection {
    /// Equal for values of one kind.
    pub name: String,
    /// The deepest block that has a variable which the kind refers to.
    pub depth: usize,
    pub parts: Vec<Value>,
    /// The parts to put in place of those that are found, last first.
    given: Vec<Value>,
}

impl Dissection {
    fn note(&mut self, fact: impl Debug) {
        write!(self.name, "{fact:?} ").expect("a string takes any text");
    }

    fn part(&mut self, part: Value) -> Option<Value> {
        self.parts.push(part);
        self.given.pop()
    }
}

impl Lowerer<'_> {
    pub fn dissect(&mut self, value: &Value) -> Lowered<Dissection> {
        let mut dissection: Dissection = Dissection::default();
        self.walk_value(value, &mut dissection).map(|_| dissection)
    }

    pub fn can_store(&mut self, value: &Value) -> bool {
        self.dissect(value).is_ok()
    }

    /// A value of the template's kind, from a tuple of places that hold its parts.
    pub fn reassemble(&mut self, template: &Value, parts: Value) -> Lowered<Value> {
        let Value::Record(_, parts) = parts else { return unsupported("a value of this type that is stored") };
        let given: Vec<Value> = parts.into_iter().rev().map(|(_, part)| part).collect();
        self.walk_value(template, &mut Dissection { given, ..Dissection::default() })
    }

    /// Whether what a pointer leads to is stored with it. What is shared cannot change while it is borrowed.
    pub fn is_held_by_value(&mut self, access: Access, referent: &Shape) -> bool {
        let mut room: usize = MOST_COPIED;
        access == Access::Boxed
            || access != Access::Exclusive
                && !matches!(referent.found(), Shape::Sequence(..))
                && self.fits(referent, 1, &mut room)
    }

    fn fits(&mut self, shape: &Shape, copies: usize, room: &mut usize) -> bool {
        match shape.found() {
            Shape::Scalar(_) => room.checked_sub(copies).map(|left| *room = left).is_some(),
            Shape::Record(fields) => fields.iter().all(|(_, field)| self.fits(field, copies, room)),
            Shape::Named(named) if let Ok(definition) = self.definition(named) => {
                definition.variants.iter().all(|variant| self.fits(&variant.shape(), copies, room))
            }
            Shape::Sequence(Container::Array, len, element) if let Some(len) = len.known_count() => {
                self.fits(element, copies.saturating_mul(len), room)
            }
            other => matches!(other, Shape::Foreign),
        }
    }

    fn walk_value(&mut self, value: &Value, walk: &mut Dissection) -> Lowered<Value> {
        match value {
            Value::Ref(access, inner) if self.is_held_by_value(*access, &inner.shape()) => {
                walk.note((*access == Access::Boxed, outline(&inner.shape())));
                Ok(match walk.part(Value::clone(inner)) {
                    Some(place) if *access == Access::Boxed => place.borrowed(*access),
                    Some(place) => self.copy(place)?.borrowed(*access),
                    None => value.clone(),
                })
            }
            Value::Closure(closure) => self.walk_closure(closure, closure.is_move(), walk),
            _ => self.walk_place(value, walk),
        }
    }

    fn walk_closure(&mut self, closure: &Closure, owns_captures: bool, walk: &mut Dissection) -> Lowered<Value> {
        walk.note((Rc::as_ptr(&closure.context), closure.syntax.to_token_stream().to_string()));
        self.map_captures(closure, &mut |this, capture| match owns_captures {
            true => Ok(walk.part(capture.clone()).unwrap_or(capture)),
            false => this.walk_place(&capture, walk),
        })
    }

    fn walk_scalar(&mut self, scalar: Scalar, walk: &mut Dissection) -> Lowered<Scalar> {
        walk.name.push('_');
        walk.part(scalar.into()).map_or(Ok(scalar), |place| self.as_scalar(&place))
    }

    fn walk_holder(&self, holder: Holder, walk: &mut Dissection) {
        walk.note(holder.var);
        walk.depth = walk.depth.max(self.emit.depth_of(holder.var));
    }

    /// The parts of a place are its indices, and the immutable scalars in it.
    fn walk_place(&mut self, place: &Value, walk: &mut Dissection) -> Lowered<Value> {
        self.spend(1)?;
        walk.note(std::mem::discriminant(place));
        Ok(match place {
            Value::Scalar(scalar) => self.walk_scalar(*scalar, walk)?.into(),
            Value::Cell(cell) => {
                self.walk_holder(*cell, walk);
                place.clone()
            }
            Value::Element(array, indices) => {
                self.walk_holder(*array, walk);
                Value::Element(
                    *array,
                    indices.iter().map(|&index| self.walk_scalar(index, walk)).collect::<Lowered<_>>()?,
                )
            }
            Value::Record(name, fields) => {
                walk.note((name.as_ref().map(|name| name.entry), fields.len()));
                Value::Record(
                    name.clone(),
                    self.map_fields(fields.clone(), |this, field| this.walk_place(&field, walk))?,
                )
            }
            Value::Choice(choice) => {
                walk.note((choice.named.entry, choice.possible()));
                let tag: Value = self.walk_place(&choice.tag, walk)?;
                let payloads = choice
                    .payloads
                    .iter()
                    .map(|payload| payload.as_ref().map(|payload| self.walk_place(payload, walk)).transpose());
                Value::Choice(Rc::new(Choice {
                    named: choice.named.clone(),
                    tag,
                    payloads: payloads.collect::<Lowered<_>>()?,
                }))
            }
            Value::Sequence(sequence) => Value::Sequence(self.walk_sequence(sequence, walk)?),
            Value::Ref(access, inner) => Value::Ref(*access, Rc::new(self.walk_place(inner, walk)?)),
            Value::Stored(stored) => {
                self.walk_holder(stored.union.kind, walk);
                walk.note(stored.is_followed);
                let position: Option<Scalar> =
                    stored.position.map(|position| self.walk_scalar(position, walk)).transpose()?;
                Value::Stored(Stored { position, ..stored.clone() })
            }
            Value::Slot(slot) => {
                walk.note(Rc::as_ptr(&slot.place));
                walk.depth = walk.depth.max(slot.depth);
                place.clone()
            }
            Value::Closure(closure) => self.walk_closure(closure, false, walk)?,
            Value::Function(function) => {
                walk.note(function);
                place.clone()
            }
            Value::Foreign => Value::Foreign,
            Value::Iteration(_) => return unsupported("an iterator that is chosen or stored at run time"),
        })
    }

    fn walk_sequence(&mut self, sequence: &Sequence, walk: &mut Dissection) -> Lowered<Sequence> {
        walk.note((sequence.container, sequence.owner == Owner::Frozen));
        let len: Len = match &sequence.len {
            Len::Fixed(len) if sequence.container == Container::Array && len.known().is_some() => {
                walk.note(len.known());
                Len::Fixed(*len)
            }
            Len::Fixed(len) => Len::Fixed(self.walk_scalar(*len, walk)?),
            Len::Growing(cell) => {
                self.walk_holder(*cell, walk);
                Len::Growing(*cell)
            }
            Len::Row(rows, row) => {
                self.walk_holder(rows.starts, walk);
                Len::Row(rows.clone(), self.walk_scalar(*row, walk)?)
            }
        };
        let start: Scalar = self.walk_scalar(sequence.start, walk)?;
        let storage: Storage = match &sequence.storage {
            Storage::Table(table) => {
                walk.note(&table.origin);
                let indices: Vec<Scalar> =
                    table.indices.iter().map(|&index| self.walk_scalar(index, walk)).collect::<Lowered<_>>()?;
                let (origin, element) = (table.origin.clone(), table.element.clone());
                Storage::Table(Rc::new(Table { origin, indices, element, len: self.walk_scalar(table.len, walk)? }))
            }
            own => {
                self.walk_storage(own, walk);
                own.clone()
            }
        };
        Ok(Sequence { storage, start, len, ..*sequence })
    }

    fn walk_storage(&self, storage: &Storage, walk: &mut Dissection) {
        match storage {
            Storage::Scalars(array) | Storage::Choices(_, array, _) => self.walk_holder(*array, walk),
            Storage::Records(_, fields) => fields.iter().for_each(|(_, field)| self.walk_storage(field, walk)),
            Storage::Arrays(len, inner) => {
                walk.note(len);
                self.walk_storage(inner, walk);
            }
            Storage::Rows(rows) => self.walk_holder(rows.starts, walk),
            Storage::Union(union) => self.walk_holder(union.kind, walk),
            Storage::Undecided(pending) => {
                walk.note(Rc::as_ptr(pending));
                walk.depth = walk.depth.max(pending.depth);
            }
            Storage::Table(_) | Storage::Foreign => {}
        }
    }
}

/// Enough of a type to tell it from others that one trait object may hold.
fn outline(shape: &Shape) -> String {
    match shape.found() {
        Shape::Named(named) => {
            let known =
                named.arguments.iter().filter(|argument| matches!(argument.found(), Shape::Named(_) | Shape::Count(_)));
            format!("{:?}{:?}", named.entry, Vec::from_iter(known.map(outline)))
        }
        Shape::Count(count) => format!("{:?}", count.known()),
        other => format!("{:?}", std::mem::discriminant(other)),
    }
}
