//! Reading from places and assigning to them, with Rust's rules for moves and copies.

use super::emit::Scalar;
use super::library::Iteration;
use super::value::{Access, Choice, Container, Fields, Len, Owner, Sequence, Storage, Value};
use super::{Lowered, Lowerer, Stop, unsupported};
use adjoin_ir::{Comparison, Op, Type};
use std::rc::Rc;

/// What becomes of a place that is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// It may lose its `Vec`s.
    Move,
    /// It keeps its value.
    Copy,
    /// It is never used again, so the value can have its arrays.
    Last,
}

/// Whether reading the payload is harmless while its variant is not the one that is held.
fn is_harmless(payload: &Value) -> bool {
    match payload {
        Value::Record(_, fields) => fields.iter().all(|(_, field)| is_harmless(field)),
        Value::Slot(slot) => slot.place.get().is_some_and(is_harmless),
        other => matches!(other, Value::Cell(_)) || !other.is_assignable(),
    }
}

impl Lowerer<'_> {
    pub fn map_fields(
        &mut self,
        fields: Fields,
        mut map: impl FnMut(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Fields> {
        fields.into_iter().map(|(member, field)| Ok((member, map(self, field)?))).collect()
    }

    /// The value that a place holds now, which later assignments do not change.
    pub fn load(&mut self, place: Value) -> Lowered<Value> {
        self.read(place, Reading::Move)
    }

    /// As a derived `clone` gives it.
    pub fn copy(&mut self, place: Value) -> Lowered<Value> {
        self.read(place, Reading::Copy)
    }

    /// The value in the place that the arms of a branch have assigned to.
    pub fn settle(&mut self, place: Value) -> Lowered<Value> {
        self.read(place, Reading::Last)
    }

    pub fn read(&mut self, place: Value, how: Reading) -> Lowered<Value> {
        Ok(match place {
            Value::Cell(cell) => self.emit.get(cell).into(),
            Value::Element(holder, indices) => {
                let loaded: Scalar =
                    self.emit.apply(Op::Load, &[&[holder.name()], indices.as_slice()].concat(), holder.sort);
                self.note_use(loaded);
                loaded.into()
            }
            Value::Record(name, fields) => {
                Value::Record(name, self.map_fields(fields, |this, field| this.read(field, how))?)
            }
            Value::Sequence(sequence) if sequence.owner == Owner::Variable => {
                Value::Sequence(self.take(sequence, how)?)
            }
            Value::Choice(ref choice) if place.is_assignable() => self.read_choice(choice, how)?,
            Value::Ref(Access::Boxed, inner) => self.read(Value::clone(&inner), how)?.borrowed(Access::Boxed),
            Value::Stored(stored) => self.read_stored(stored, how)?,
            Value::Closure(closure) if closure.is_move() => self.read_closure(&closure, how)?,
            Value::Iteration(Iteration::Cursor(cursor)) => Value::Iteration(self.rest_of(&cursor)),
            Value::Slot(slot) => self.laid_out(&slot).and_then(|place| self.read(place, how))?,
            value => value,
        })
    }

    fn read_choice(&mut self, choice: &Choice, how: Reading) -> Lowered<Value> {
        if how != Reading::Last && !choice.payloads.iter().flatten().all(is_harmless) {
            return self.map_variants(choice, &mut |this, payload| this.read(payload, how));
        }
        let read = |payload: &Option<Value>| match payload {
            Some(Value::Slot(slot)) if slot.place.get().is_none() => Ok(None),
            _ => payload.clone().map(|payload| self.read(payload, how)).transpose(),
        };
        let payloads: Vec<Option<Value>> = choice.payloads.iter().map(read).collect::<Lowered<_>>()?;
        let tag: Value = self.load(choice.tag.clone())?;
        Ok(Value::Choice(Rc::new(Choice { named: choice.named.clone(), tag, payloads })))
    }

    /// Moves a `Vec` out of its variable, which may then get another, or copies a sequence.
    fn take(&mut self, sequence: Sequence, how: Reading) -> Lowered<Sequence> {
        match (how, &sequence.len) {
            (Reading::Last, _) => {
                Ok(Sequence { len: Len::Fixed(self.len(&sequence)), owner: Owner::Temporary, ..sequence })
            }
            // Nothing stops a formula from using what it has moved.
            (Reading::Move, Len::Growing(cell)) if !self.is_formula() => {
                let storage: Storage =
                    Storage::pending(sequence.storage.element(), self.emit.depth(), Scalar::index(0));
                self.swap_storage(&sequence.storage, &storage)?;
                Ok(Sequence::whole(storage, self.emit.get(*cell), Container::Vec, Owner::Temporary))
            }
            _ => self.duplicate(&sequence, sequence.container),
        }
    }

    /// The place behind any number of pointers. It is stored still if it may be any of several.
    pub fn target(&mut self, value: &Value) -> Lowered<Value> {
        match self.opened(value.clone())? {
            Value::Ref(_, inner) => self.target(&inner),
            target => Ok(target),
        }
    }

    /// The place, or the pointer or the closure that it holds, if that can only be of one kind.
    pub fn opened(&mut self, place: Value) -> Lowered<Value> {
        match place {
            Value::Slot(slot) => self.laid_out(&slot).and_then(|place| self.opened(place)),
            Value::Stored(stored) if self.kinds_in(&stored)? < 2 => {
                self.distribute(&stored, &mut |this, only| this.opened(only))
            }
            other => Ok(other),
        }
    }

    /// `*value`. What is no pointer stands for a reference to itself.
    pub fn dereferenced(&mut self, value: &Value) -> Lowered<Value> {
        match self.opened(value.clone())? {
            Value::Ref(_, inner) => Ok(Value::clone(&inner)),
            Value::Stored(stored) if !stored.is_followed => self.follow(&stored),
            Value::Stored(_) | Value::Foreign => unsupported("`*` on this type"),
            other => Ok(other),
        }
    }

    pub fn sequence(&mut self, value: &Value) -> Lowered<Sequence> {
        if let Value::Sequence(sequence) = self.target(value)? {
            Ok(sequence)
        } else {
            unsupported("indexing of this type")
        }
    }

    /// The scalar in a place, or behind references.
    pub fn as_scalar(&mut self, value: &Value) -> Lowered<Scalar> {
        let loaded: Value = match self.target(value)? {
            Value::Stored(stored) => {
                self.distribute(&stored, &mut |this, one| this.as_scalar(&one).map(Value::from))?
            }
            place @ (Value::Cell(_) | Value::Element(..)) => self.load(place)?,
            other => other,
        };
        let Value::Scalar(scalar) = loaded else { return unsupported("an operand of this type") };
        self.note_use(scalar);
        Ok(scalar)
    }

    pub fn owned(&mut self, sequence: Sequence) -> Lowered<Sequence> {
        if sequence.owner == Owner::Temporary { Ok(sequence) } else { self.duplicate(&sequence, sequence.container) }
    }

    /// The value may be a place, which is then copied.
    pub fn assign(&mut self, place: &Value, value: Value) -> Lowered<()> {
        match (place, value) {
            (Value::Slot(slot), value) => {
                if slot.place.get().is_none() {
                    self.suggest(&value.shape(), &slot.shape);
                }
                self.laid_out(slot).and_then(|place| self.assign(&place, value))
            }
            (Value::Stored(stored), value) => self.store(stored, value),
            (Value::Ref(Access::Boxed, inner), Value::Ref(Access::Boxed, value)) => {
                self.assign(inner, Value::clone(&value))
            }
            (Value::Cell(cell), value @ (Value::Scalar(_) | Value::Cell(_) | Value::Element(..))) => {
                let scalar: Scalar = self.as_scalar(&value)?;
                self.emit.set(*cell, scalar)
            }
            (Value::Element(array, index), value) if matches!(self.emit.terms.vars[array.var].ty, Type::Array(_)) => {
                let scalar: Scalar = self.as_scalar(&value)?;
                self.emit.effect(Op::Store, &[array.name(), index[0], scalar]);
                self.emit.unify(array.sort, scalar.sort)
            }
            (Value::Record(name, places), Value::Record(given, fields))
                if name.as_ref().map(|name| name.entry) == given.as_ref().map(|name| name.entry)
                    && places.len() == fields.len() =>
            {
                places.iter().zip(fields).try_for_each(|((_, place), (_, field))| self.assign(place, field))
            }
            (Value::Sequence(target), Value::Sequence(source)) if target.owner != Owner::Frozen => {
                self.assign_sequence(target, source)
            }
            (Value::Choice(target), Value::Choice(source)) if target.named.entry == source.named.entry => {
                self.suggest(&Value::Choice(source.clone()).shape(), &place.shape());
                self.assign_choice(target, &source)
            }
            (Value::Foreign, Value::Foreign) => Ok(()),
            (
                Value::Cell(_) | Value::Record(..) | Value::Choice(_),
                value @ (Value::Ref(..) | Value::Stored(_) | Value::Slot(_)),
            ) => match self.target(&value)? {
                Value::Stored(stored) => self.for_each_kind(&stored, &mut |this, one| this.assign(place, one)),
                target => self.assign(place, target),
            },
            (_, Value::Slot(slot)) => self.laid_out(&slot).and_then(|value| self.assign(place, value)),
            _ => unsupported("a value of this type that is chosen or stored at run time"),
        }
    }

    fn assign_choice(&mut self, target: &Choice, source: &Choice) -> Lowered<()> {
        self.assign(&target.tag, source.tag.clone())?;
        for variant in source.possible() {
            let (Some(place), Some(payload)) = (&target.payloads[variant], &source.payloads[variant]) else { continue };
            let is_held: Scalar =
                if is_scalars(payload) { Scalar::bool(true) } else { self.is_variant(source, variant)? };
            self.when(is_held, &mut |this| this.assign(place, payload.clone()))?;
        }
        Ok(())
    }

    fn assign_sequence(&mut self, target: &Sequence, source: Sequence) -> Lowered<()> {
        self.suggest(&source.storage.element(), &target.storage.element());
        match (&target.len, target.container) {
            (Len::Row(rows, position), _) => self.replace_row(rows, *position, &source),
            (Len::Growing(cell), _) => {
                let source: Sequence = self.owned(source)?;
                let len: Scalar = self.len(&source);
                self.swap_storage(&target.storage, &source.storage)?;
                self.emit.set(*cell, len)
            }
            (Len::Fixed(len), Container::Array) => {
                let given: Scalar = self.len(&source);
                match self.emit.compare(Comparison::Equal, *len, given).known() {
                    Some(0) => unsupported("arrays of different lengths"),
                    _ => self.copy_elements(target, &source),
                }
            }
            _ => unsupported("an assignment of this sequence"),
        }
    }

    /// `mem::swap`
    pub fn exchange(&mut self, left: Value, right: Value) -> Lowered<()> {
        match (&left, &right) {
            (Value::Record(_, left), Value::Record(_, right)) if left.len() == right.len() => {
                return left
                    .iter()
                    .zip(right)
                    .try_for_each(|((_, left), (_, right))| self.exchange(left.clone(), right.clone()));
            }
            (Value::Sequence(left), Value::Sequence(right)) => match (&left.len, &right.len) {
                (Len::Growing(left_len), Len::Growing(right_len)) => {
                    self.swap_cells(*left_len, *right_len)?;
                    return self.swap_storage(&left.storage, &right.storage);
                }
                (Len::Row(rows, left_at), Len::Row(same, right_at)) if Rc::ptr_eq(rows, same) => {
                    return [rows.starts, rows.lens, rows.rooms].into_iter().try_for_each(|array| {
                        self.exchange(Value::Element(array, vec![*left_at]), Value::Element(array, vec![*right_at]))
                    });
                }
                _ => {}
            },
            _ => {}
        }
        let (old_left, old_right): (Value, Value) = (self.load(left.clone())?, self.load(right.clone())?);
        self.assign(&left, old_right)?;
        self.assign(&right, old_left)
    }

    /// Leaves the call to the twin unless the condition holds, which it nearly always does.
    pub fn assume_that(&mut self, condition: Scalar) {
        self.guesses.has_assumptions |= condition.known() != Some(1);
        self.emit.effect(Op::Check, &[condition]);
    }

    /// Ends a path on which the user's function panics.
    pub fn fail(&mut self) -> Stop {
        self.emit.effect(Op::Check, &[Scalar::bool(false)]);
        Stop::Diverged
    }
}

fn is_scalars(value: &Value) -> bool {
    match value {
        Value::Record(_, fields) => fields.iter().all(|(_, field)| is_scalars(field)),
        other => matches!(other, Value::Scalar(_)),
    }
}
