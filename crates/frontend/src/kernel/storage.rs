//! Sequences as flat arrays: finding an element, growing, and copying.

use super::emit::{Holder, Scalar, Sort};
use super::shape::Shape;
use super::stored::Stored;
use super::value::{Choice, Container, Len, Owner, Rows, Sequence, Storage, Table, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, IntOp, Op};
use std::rc::Rc;

impl Sequence {
    pub fn whole(storage: Storage, len: Scalar, container: Container, owner: Owner) -> Self {
        Self { storage, start: Scalar::index(0), len: Len::Fixed(len), container, owner }
    }

    pub fn as_whole_table(&self) -> Option<&Table> {
        match (&self.storage, &self.len) {
            (Storage::Table(table), Len::Fixed(len)) if *len == table.len && self.start.known() == Some(0) => {
                Some(table)
            }
            _ => None,
        }
    }

    /// The owner of a part of it.
    fn part_owner(&self) -> Owner {
        if self.owner == Owner::Temporary { Owner::Variable } else { self.owner }
    }
}

impl Lowerer<'_> {
    pub fn len(&mut self, sequence: &Sequence) -> Scalar {
        match &sequence.len {
            Len::Row(rows, row) => self.emit.apply(Op::Load, &[rows.lens.name(), *row], Sort::INDEX),
            Len::Fixed(len) => *len,
            Len::Growing(cell) => self.emit.get(*cell),
        }
    }

    /// Where an element is in the sequence's storage. A row is looked up anew, as it may have been replaced.
    fn position(&mut self, sequence: &Sequence, index: Scalar) -> Scalar {
        let start: Scalar = match &sequence.len {
            Len::Row(rows, row) => self.emit.apply(Op::Load, &[rows.starts.name(), *row], Sort::INDEX),
            _ => sequence.start,
        };
        if start.known() == Some(0) { index } else { self.emit.int(IntOp::Add, start, index) }
    }

    /// Makes room for `count` elements.
    pub fn reserve(&mut self, storage: &Storage, count: Scalar) -> Lowered<()> {
        let arrays: Vec<Holder> = match self.decided(storage)? {
            Storage::Scalars(array) => vec![array],
            Storage::Records(_, fields) => return fields.iter().try_for_each(|(_, field)| self.reserve(field, count)),
            Storage::Choices(_, tags, payloads) => {
                payloads.iter().try_for_each(|payload| self.reserve(payload, count))?;
                vec![tags]
            }
            Storage::Arrays(len, inner) => {
                let total: Scalar = self.emit.int(IntOp::Mul, count, Scalar::index(len));
                return self.reserve(&inner, total);
            }
            Storage::Rows(rows) => vec![rows.starts, rows.lens, rows.rooms],
            Storage::Union(union) => vec![union.kind],
            Storage::Table(..) | Storage::Undecided(..) | Storage::Foreign => Vec::new(),
        };
        arrays.into_iter().for_each(|array| self.emit.effect(Op::Grow, &[array.name(), count]));
        Ok(())
    }

    /// Makes room for a `Vec` to be this long.
    pub fn make_room(&mut self, vec: &Sequence, len: Scalar) -> Lowered<()> {
        let Len::Row(rows, row) = &vec.len else { return self.reserve(&vec.storage, len) };
        let room: Scalar = self.emit.apply(Op::Load, &[rows.rooms.name(), *row], Sort::INDEX);
        let is_full: Scalar = self.emit.compare(Comparison::Less, room, len);
        self.when(is_full, &mut |this| {
            let (old, room): (Sequence, Scalar) =
                (this.as_slice(vec), this.emit.int(IntOp::Mul, len, Scalar::index(2)));
            this.place_row(rows, *row, &old, room)
        })
    }

    pub fn set_len(&mut self, vec: &Sequence, len: Scalar) -> Lowered<()> {
        match &vec.len {
            Len::Growing(cell) => self.emit.set(*cell, len),
            Len::Row(rows, row) if vec.owner == Owner::Variable => {
                self.assign(&Value::Element(rows.lens, vec![*row]), len.into())
            }
            _ => unsupported("a change of this sequence's length"),
        }
    }

    /// The place of an element, which fails the kernel if there is none.
    pub fn index(&mut self, sequence: &Sequence, index: Scalar) -> Lowered<Value> {
        self.emit.unify(index.sort, Sort::INDEX)?;
        // Reading a table checks the index against the table's own length.
        if sequence.as_whole_table().is_none() {
            let len: Scalar = self.len(sequence);
            self.emit.require(Comparison::Less, index, len);
        }
        self.element(sequence, index)
    }

    /// The place of an element that is known to exist.
    pub fn element(&mut self, sequence: &Sequence, index: Scalar) -> Lowered<Value> {
        let position: Scalar = self.position(sequence, index);
        self.place_in(&sequence.storage, position, sequence.part_owner())
    }

    pub fn place_in(&mut self, storage: &Storage, position: Scalar, owner: Owner) -> Lowered<Value> {
        Ok(match self.decided(storage)? {
            Storage::Scalars(array) => Value::Element(array, vec![position]),
            Storage::Records(name, fields) => {
                let field =
                    |(member, field): (syn::Member, Storage)| Ok((member, self.place_in(&field, position, owner)?));
                Value::Record(name, fields.into_iter().map(field).collect::<Lowered<_>>()?)
            }
            Storage::Choices(named, tags, payloads) => {
                let payloads = payloads.iter().map(|payload| self.place_in(payload, position, owner).map(Some));
                let payloads: Vec<Option<Value>> = payloads.collect::<Lowered<_>>()?;
                Value::Choice(Rc::new(Choice { named, tag: Value::Element(tags, vec![position]), payloads }))
            }
            Storage::Arrays(len, inner) => {
                let start: Scalar = self.emit.int(IntOp::Mul, position, Scalar::index(len));
                let row = Sequence::whole(Storage::clone(&inner), Scalar::index(len), Container::Array, owner);
                Value::Sequence(Sequence { start, ..row })
            }
            Storage::Rows(rows) => {
                let row = Sequence::whole(rows.pool.clone(), Scalar::index(0), rows.container, owner);
                Value::Sequence(Sequence { len: Len::Row(rows, position), ..row })
            }
            Storage::Table(table) => {
                self.outside(table.origin.clone(), &[&table.indices[..], &[position]].concat(), &table.element)?
            }
            Storage::Union(union) => Value::Stored(Stored::whole(union, Some(position), owner)),
            Storage::Undecided(..) | Storage::Foreign => Value::Foreign,
        })
    }

    /// `len` elements of a sequence, from `from` on.
    pub fn window(&mut self, sequence: &Sequence, from: Scalar, len: Scalar) -> Sequence {
        let start: Scalar = self.position(sequence, from);
        Sequence { start, ..Sequence::whole(sequence.storage.clone(), len, Container::Slice, sequence.part_owner()) }
    }

    pub fn as_slice(&mut self, sequence: &Sequence) -> Sequence {
        let len: Scalar = self.len(sequence);
        self.window(sequence, Scalar::index(0), len)
    }

    /// A sequence of `len` elements that have yet to be stored.
    pub fn uninitialized(&mut self, container: Container, element: Shape, len: Scalar) -> Sequence {
        let element: Shape = if matches!(element, Shape::Inferred) { Shape::open() } else { element };
        Sequence::whole(Storage::pending(element, self.emit.depth(), len), len, container, Owner::Temporary)
    }

    /// A new sequence of `len` elements, each given by its index.
    pub fn tabulate(
        &mut self,
        container: Container,
        shape: Shape,
        len: Scalar,
        element: &mut dyn FnMut(&mut Self, Scalar) -> Lowered<Value>,
    ) -> Lowered<Sequence> {
        let sequence: Sequence = self.uninitialized(container, shape, len);
        self.count_to(len, &mut |this, index| {
            element(this, index).and_then(|value| this.initialize(&sequence, index, value))
        })?;
        Ok(sequence)
    }

    pub fn initialize(&mut self, sequence: &Sequence, index: Scalar, value: Value) -> Lowered<()> {
        self.suggest(&value.shape(), &sequence.storage.element());
        let place: Value = self.element(sequence, index)?;
        self.assign(&place, value)
    }

    /// A copy that shares nothing with the original.
    pub fn duplicate(&mut self, sequence: &Sequence, container: Container) -> Lowered<Sequence> {
        let len: Scalar = self.len(sequence);
        let copy: Sequence = self.uninitialized(container, sequence.storage.element(), len);
        self.copy_elements(&copy, sequence).map(|()| copy)
    }

    pub fn copy_elements(&mut self, target: &Sequence, source: &Sequence) -> Lowered<()> {
        let len: Scalar = self.len(source);
        // The type of an empty `Vec`'s elements may have yet to show.
        if len.known() == Some(0) {
            return Ok(());
        }
        self.count_to(len, &mut |this, index| {
            let value: Value = this.element(source, index)?;
            this.nested(|this| this.initialize(target, index, value))
        })
    }

    /// Makes `source` the row at `position`. The old row's part of the pool is not used again.
    pub fn replace_row(&mut self, rows: &Rows, position: Scalar, source: &Sequence) -> Lowered<()> {
        let source: Sequence = self.as_slice(source);
        let len: Scalar = self.len(&source);
        self.place_row(rows, position, &source, len)
    }

    fn place_row(&mut self, rows: &Rows, position: Scalar, source: &Sequence, room: Scalar) -> Lowered<()> {
        let (start, len): (Scalar, Scalar) = (self.emit.get(rows.used), self.len(source));
        if room.known() != Some(0) {
            let end: Scalar = self.emit.int(IntOp::Add, start, room);
            self.emit.set(rows.used, end)?;
            self.reserve(&rows.pool, end)?;
        }
        for (array, value) in [(rows.starts, start), (rows.lens, len), (rows.rooms, room)] {
            self.emit.effect(Op::Store, &[array.name(), position, value]);
        }
        let row = Sequence { start, ..Sequence::whole(rows.pool.clone(), len, Container::Slice, Owner::Variable) };
        self.copy_elements(&row, source)
    }

    /// Exchanges the contents of two whole `Vec`s in constant time.
    pub fn swap_storage(&mut self, left: &Storage, right: &Storage) -> Lowered<()> {
        self.suggest(&left.element(), &right.element());
        match (self.decided(left)?, self.decided(right)?) {
            (Storage::Scalars(left), Storage::Scalars(right)) => self.swap_arrays(left, right),
            (Storage::Records(_, left), Storage::Records(_, right)) if left.len() == right.len() => {
                left.iter().zip(&right).try_for_each(|((_, left), (_, right))| self.swap_storage(left, right))
            }
            (Storage::Choices(_, left_tags, left), Storage::Choices(_, right_tags, right))
                if left.len() == right.len() =>
            {
                left.iter().zip(&right).try_for_each(|(left, right)| self.swap_storage(left, right))?;
                self.swap_arrays(left_tags, right_tags)
            }
            (Storage::Arrays(len, left), Storage::Arrays(same, right)) if len == same => {
                self.swap_storage(&left, &right)
            }
            (Storage::Rows(left), Storage::Rows(right)) => {
                self.swap_arrays(left.starts, right.starts)?;
                self.swap_arrays(left.lens, right.lens)?;
                self.swap_arrays(left.rooms, right.rooms)?;
                self.swap_cells(left.used, right.used)?;
                self.nested(|this| this.swap_storage(&left.pool, &right.pool))
            }
            (Storage::Union(left), Storage::Union(right)) => self.swap_unions(&left, &right),
            (Storage::Foreign, Storage::Foreign) => Ok(()),
            _ => unsupported("an exchange of these sequences"),
        }
    }

    fn swap_arrays(&mut self, left: Holder, right: Holder) -> Lowered<()> {
        self.emit.effect(Op::Swap, &[left.name(), right.name()]);
        self.emit.unify(left.sort, right.sort)
    }

    pub fn swap_cells(&mut self, left: Holder, right: Holder) -> Lowered<()> {
        let (old_left, old_right): (Scalar, Scalar) = (self.emit.get(left), self.emit.get(right));
        self.emit.set(left, old_right)?;
        self.emit.set(right, old_left)
    }
}
