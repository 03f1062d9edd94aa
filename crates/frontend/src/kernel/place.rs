//! Reading from places and assigning to them, with Rust's rules for moves and copies.

use super::emit::{Scalar, Sort};
use super::shape::Shape;
use super::value::{Container, Len, Mutability, Optional, Owner, Sequence, Slot, Storage, Value};
use super::{Lowered, Lowerer, Stop, unsupported};
use adjoin_ir::{Op, Type};
use std::rc::Rc;
use syn::Member;

type Fields = Vec<(Member, Value)>;

impl Lowerer<'_> {
    fn map_fields(
        &mut self,
        fields: Fields,
        mut map: impl FnMut(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Fields> {
        fields.into_iter().map(|(member, field)| Ok((member, map(self, field)?))).collect()
    }

    /// The value that a place holds now, which later assignments do not change.
    pub fn load(&mut self, place: Value) -> Lowered<Value> {
        self.read(place, Self::take)
    }

    /// As `clone` gives it: the place keeps its value.
    pub fn copy(&mut self, place: Value) -> Lowered<Value> {
        self.read(place, |this, sequence| this.duplicate(&sequence, sequence.container))
    }

    fn read(&mut self, place: Value, owned: fn(&mut Self, Sequence) -> Lowered<Sequence>) -> Lowered<Value> {
        Ok(match place {
            Value::Cell(cell) => self.emit.get(cell).into(),
            Value::Element(holder, indices) => {
                let loaded: Scalar =
                    self.emit.apply(Op::Load, &[&[holder.name()], indices.as_slice()].concat(), holder.sort);
                self.note_use(loaded);
                loaded.into()
            }
            Value::Record(name, fields) => {
                Value::Record(name, self.map_fields(fields, |this, field| this.read(field, owned))?)
            }
            Value::Sequence(sequence) if sequence.owner == Owner::Variable => Value::Sequence(owned(self, sequence)?),
            Value::Optional(optional) => {
                let present: Scalar = self.as_scalar(&optional.present)?;
                let payload = optional.payload.clone().map(|payload| self.read(payload, owned)).transpose()?;
                Value::optional(present, payload)
            }
            Value::Slot(slot) => {
                // Read before any assignment, as the payload of a `None` can be. A later one must bring a float.
                let float = || Value::Cell(self.emit.cell(slot.depth, Sort::Float.zero()));
                let place: Value = slot.place.get_or_init(float).clone();
                self.read(place, owned)?
            }
            value => value,
        })
    }

    /// Moves a `Vec` out of its variable, which may then get another, or copies an array.
    fn take(&mut self, sequence: Sequence) -> Lowered<Sequence> {
        // Nothing stops a formula from using what it has moved.
        let (Len::Growing(cell), false) = (sequence.len.clone(), self.is_formula()) else {
            return self.duplicate(&sequence, sequence.container);
        };
        let storage = Storage::Undecided(self.emit.depth(), Rc::default());
        self.swap_storage(&sequence.storage, &storage)?;
        Ok(Sequence::whole(storage, self.emit.get(cell), Container::Vec, Owner::Temporary))
    }

    /// The scalar in a place, or behind references.
    pub fn as_scalar(&mut self, value: &Value) -> Lowered<Scalar> {
        let Value::Scalar(scalar) = self.load(value.referent())? else { return unsupported("an operand of this type") };
        self.note_use(scalar);
        Ok(scalar)
    }

    /// Remembers the floats that reach an unmarked function, none of which may turn out to be differentiated.
    fn note_use(&mut self, scalar: Scalar) {
        if self.unmarked_calls > 0
            && let super::emit::Operand::Var(var) = scalar.operand
        {
            self.constants.push(var);
        }
    }

    /// The value with each shared reference replaced by what it points to, which cannot change while it is borrowed.
    pub fn detached(&mut self, value: Value) -> Lowered<Value> {
        Ok(match value {
            Value::Ref(Mutability::Shared, inner) => match inner.referent() {
                Value::Sequence(sequence) if sequence.container != Container::Array => {
                    return unsupported("a slice that is chosen or stored at run time");
                }
                referent => self.detached(referent)?,
            },
            Value::Record(name, fields) => Value::Record(name, self.map_fields(fields, Self::detached)?),
            Value::Slot(_) => self.load(value)?,
            value => value,
        })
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
            Value::Optional(ref optional) if !matches!(optional.present, Value::Cell(_)) => {
                let place: Value = self.place_like(&value, depth)?;
                self.assign(&place, value)?;
                place
            }
            other => other,
        })
    }

    fn owned(&mut self, sequence: Sequence) -> Lowered<Sequence> {
        if sequence.owner == Owner::Temporary { Ok(sequence) } else { self.duplicate(&sequence, sequence.container) }
    }

    /// A place in the block at `depth` that can hold values like this one.
    fn place_like(&mut self, value: &Value, depth: usize) -> Lowered<Value> {
        Ok(match value {
            Value::Scalar(Scalar { sort, .. }) => Value::Cell(self.emit.cell(depth, sort.zero())),
            Value::Cell(holder) | Value::Element(holder, _) => Value::Cell(self.emit.cell(depth, holder.sort.zero())),
            Value::Record(name, fields) => {
                Value::Record(*name, self.map_fields(fields.clone(), |this, field| this.place_like(&field, depth))?)
            }
            Value::Optional(_) => Value::Optional(Rc::new(Optional {
                present: Value::Cell(self.emit.cell(depth, Scalar::bool(false))),
                payload: Some(Value::Slot(Slot::at(depth))),
            })),
            Value::Sequence(sequence) => Value::Sequence(match (sequence.container, sequence.len.clone()) {
                (Container::Vec, _) => Sequence {
                    len: Len::Growing(self.emit.cell(depth, Scalar::index(0))),
                    ..Sequence::whole(
                        Storage::Undecided(depth, Rc::default()),
                        Scalar::index(0),
                        Container::Vec,
                        Owner::Variable,
                    )
                },
                (Container::Array, Len::Fixed(len)) if len.known().is_some() => {
                    let element: Shape = self.element_shape(&sequence.storage);
                    let Some(storage) = self.storage_for(&element, depth, len) else {
                        return unsupported("this array");
                    };
                    Sequence::whole(storage, len, Container::Array, Owner::Variable)
                }
                _ => return unsupported("a slice that is chosen at run time"),
            }),
            _ => return unsupported("a value of this type that is chosen at run time"),
        })
    }

    pub fn assign(&mut self, place: &Value, value: Value) -> Lowered<()> {
        if let Value::Slot(slot) = place {
            let value: Value = self.detached(value)?;
            if slot.place.get().is_none() {
                let made: Value = self.place_like(&value, slot.depth)?;
                slot.place.get_or_init(|| made);
            }
            return self.assign(&place.referent(), value);
        }
        match (place, self.detached(value)?) {
            (Value::Cell(cell), value) => {
                let scalar: Scalar = self.as_scalar(&value)?;
                self.emit.set(*cell, scalar)
            }
            (Value::Element(array, index), value) if matches!(self.emit.terms.vars[array.var].ty, Type::Array(_)) => {
                let scalar: Scalar = self.as_scalar(&value)?;
                self.emit.effect(Op::Store, &[array.name(), index[0], scalar]);
                self.emit.unify(array.sort, scalar.sort)
            }
            (Value::Record(name, places), Value::Record(given, fields))
                if *name == given && places.len() == fields.len() =>
            {
                places.iter().zip(fields).try_for_each(|((_, place), (_, field))| self.assign(place, field))
            }
            (Value::Sequence(target), Value::Sequence(source)) if target.owner != Owner::Frozen => {
                self.assign_sequence(target, source)
            }
            (Value::Optional(target), Value::Optional(source)) => {
                let present: Scalar = self.as_scalar(&source.present)?;
                self.assign(&target.present, present.into())?;
                let (Some(place), Some(payload)) = (&target.payload, &source.payload) else { return Ok(()) };
                self.when(present, &mut |this| this.assign(place, payload.clone()))
            }
            _ => unsupported("an assignment of this type"),
        }
    }

    fn assign_sequence(&mut self, target: &Sequence, source: Sequence) -> Lowered<()> {
        if let Len::Growing(cell) = target.len {
            let source: Sequence = self.owned(source)?;
            let len: Scalar = self.len(&source);
            self.swap_storage(&target.storage, &source.storage)?;
            return self.emit.set(cell, len);
        }
        match &target.len {
            Len::Row(rows, position) => self.replace_row(rows, *position, &source),
            _ if target.container == Container::Array => self.copy_elements(target, &source),
            _ => unsupported("an assignment of this sequence"),
        }
    }

    /// `mem::swap`
    pub fn exchange(&mut self, left: Value, right: Value) -> Lowered<()> {
        if let (Value::Sequence(left), Value::Sequence(right)) = (&left, &right) {
            match (&left.len, &right.len) {
                (Len::Growing(left_len), Len::Growing(right_len)) => {
                    self.swap_cells(*left_len, *right_len)?;
                    return self.swap_storage(&left.storage, &right.storage);
                }
                (Len::Row(rows, left_at), Len::Row(same, right_at)) if Rc::ptr_eq(rows, same) => {
                    return [rows.starts, rows.lens].into_iter().try_for_each(|array| {
                        self.exchange(Value::Element(array, vec![*left_at]), Value::Element(array, vec![*right_at]))
                    });
                }
                _ => {}
            }
        }
        let (old_left, old_right): (Value, Value) = (self.load(left.clone())?, self.load(right.clone())?);
        self.assign(&left, old_right)?;
        self.assign(&right, old_left)
    }

    /// The payload of an `Option`, where it is known to be present.
    pub fn payload(&mut self, optional: &Optional) -> Lowered<Value> {
        match &optional.payload {
            Some(Value::Slot(slot)) if slot.place.get().is_none() => {
                self.load(Value::Slot(slot.clone()))?;
                self.payload(optional)
            }
            Some(slot @ Value::Slot(_)) => Ok(slot.referent()),
            Some(payload) => Ok(payload.clone()),
            None => Err(self.fail()),
        }
    }

    /// Ends a path on which the user's function panics.
    pub fn fail(&mut self) -> Stop {
        self.emit.effect(Op::Check, &[Scalar::bool(false)]);
        Stop::Diverged
    }
}
