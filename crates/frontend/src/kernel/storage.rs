//! Sequences as flat arrays: laying them out, finding an element, and copying.

use super::emit::{Holder, Scalar, Sort};
use super::shape::{Extent, Shape};
use super::value::{Container, Len, Owner, Rows, Sequence, Storage, Table, Value};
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
}

impl Storage {
    /// The arrays that hold the elements' scalars.
    pub fn arrays(&self) -> Vec<adjoin_ir::Var> {
        match self {
            Self::Scalars(array) => vec![array.var],
            Self::Records(_, fields) => fields.iter().flat_map(|(_, field)| field.arrays()).collect(),
            Self::Arrays(_, inner) => inner.arrays(),
            Self::Rows(rows) => rows.pool.arrays(),
            Self::Table(..) => Vec::new(),
            Self::Undecided(_, decided) => decided.get().map(Self::arrays).unwrap_or_default(),
        }
    }

    /// Whether an element can be named without reading anything, so that its index may be out of bounds.
    pub fn is_flat(&self) -> bool {
        fn is_flat(shape: &Shape) -> bool {
            match shape.referent() {
                Shape::Record(_, fields) => fields.iter().all(|(_, field)| is_flat(field)),
                Shape::Sequence(_, extent, _) => matches!(extent, Extent::Known(_)),
                _ => true,
            }
        }
        if let Self::Table(table) = self { is_flat(&table.element) } else { true }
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

    /// Storage in the block at `depth` for `count` elements like `element`.
    fn storage_like(&mut self, element: &Value, depth: usize, count: Scalar) -> Lowered<Storage> {
        let sort: Sort = match element {
            Value::Scalar(scalar) => scalar.sort,
            Value::Cell(holder) | Value::Element(holder, _) => holder.sort,
            Value::Record(name, fields) => {
                let field = |(member, field): &(syn::Member, Value)| {
                    Ok((member.clone(), self.storage_like(field, depth, count)?))
                };
                return Ok(Storage::Records(*name, fields.iter().map(field).collect::<Lowered<_>>()?));
            }
            Value::Sequence(sequence) => {
                let known: Option<i128> = if let Len::Fixed(len) = sequence.len { len.known() } else { None };
                let len: Option<usize> =
                    known.filter(|_| sequence.container == Container::Array).map(|len| len as usize);
                let inner: Shape = self.element_shape(&sequence.storage);
                let extent: Extent = len.map_or(Extent::Unknown, Extent::Known);
                let shape = Shape::Sequence(sequence.container, extent, Rc::new(inner));
                return self.storage_for(&shape, depth, count).map_or(unsupported("a sequence of this type"), Ok);
            }
            _ => return unsupported("a sequence of this type"),
        };
        Ok(Storage::Scalars(self.emit.array(depth, sort, count)))
    }

    pub fn element_shape(&mut self, storage: &Storage) -> Shape {
        match self.decided(storage) {
            Storage::Scalars(array) => Shape::Scalar(array.sort),
            Storage::Records(name, fields) => Shape::Record(
                name,
                fields.iter().map(|(member, field)| (member.clone(), self.element_shape(field))).collect(),
            ),
            Storage::Arrays(len, inner) => {
                Shape::Sequence(Container::Array, Extent::Known(len), Rc::new(self.element_shape(&inner)))
            }
            Storage::Rows(rows) => {
                Shape::Sequence(rows.container, Extent::Unknown, Rc::new(self.element_shape(&rows.pool)))
            }
            Storage::Table(table) => table.element.clone(),
            Storage::Undecided(..) => Shape::Foreign,
        }
    }

    /// Empty storage in the block at `depth`.
    pub fn storage_of_shape(&mut self, element: &Shape, depth: usize) -> Option<Storage> {
        self.storage_for(element, depth, Scalar::index(0))
    }

    pub fn storage_for(&mut self, element: &Shape, depth: usize, count: Scalar) -> Option<Storage> {
        Some(match element {
            Shape::Scalar(sort) => Storage::Scalars(self.emit.array(depth, *sort, count)),
            Shape::Record(name, fields) => {
                let field = |(member, shape): &(syn::Member, Shape)| {
                    Some((member.clone(), self.storage_for(shape, depth, count)?))
                };
                Storage::Records(*name, fields.iter().map(field).collect::<Option<_>>()?)
            }
            Shape::Sequence(Container::Array, Extent::Known(len), inner) => {
                let total: Scalar = self.emit.int_at(depth, IntOp::Mul, count, Scalar::index(*len));
                Storage::Arrays(*len, Rc::new(self.storage_for(inner, depth, total)?))
            }
            Shape::Sequence(container @ (Container::Array | Container::Vec), _, inner) => {
                Storage::Rows(Rc::new(Rows {
                    starts: self.emit.array(depth, Sort::INDEX, count),
                    lens: self.emit.array(depth, Sort::INDEX, count),
                    used: self.emit.cell(depth, Scalar::index(0)),
                    pool: self.storage_of_shape(inner, depth)?,
                    container: *container,
                }))
            }
            _ => return None,
        })
    }

    /// The storage behind an empty `Vec`. One that is read before anything is pushed is taken to hold floats,
    /// which the first push then has to bear out.
    pub fn decided(&mut self, storage: &Storage) -> Storage {
        let Storage::Undecided(depth, decided) = storage else { return storage.clone() };
        decided.get_or_init(|| Storage::Scalars(self.emit.array(*depth, Sort::Float, Scalar::index(0)))).clone()
    }

    /// Lays undecided storage out for `count` elements like `element`.
    pub fn decide(&mut self, storage: &Storage, element: &Value, count: Scalar) -> Lowered<()> {
        if let Storage::Undecided(depth, decided) = storage
            && decided.get().is_none()
        {
            let chosen: Storage = self.storage_like(element, *depth, count)?;
            decided.get_or_init(|| chosen);
        }
        Ok(())
    }

    /// Makes room for `count` elements.
    pub fn reserve(&mut self, storage: &Storage, count: Scalar) {
        match self.decided(storage) {
            Storage::Scalars(array) => self.emit.effect(Op::Grow, &[array.name(), count]),
            Storage::Records(_, fields) => fields.iter().for_each(|(_, field)| self.reserve(field, count)),
            Storage::Arrays(len, inner) => {
                let total: Scalar = self.emit.int(IntOp::Mul, count, Scalar::index(len));
                self.reserve(&inner, total);
            }
            Storage::Rows(rows) => {
                for array in [rows.starts, rows.lens] {
                    self.emit.effect(Op::Grow, &[array.name(), count]);
                }
            }
            Storage::Table(..) | Storage::Undecided(..) => {}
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
        Ok(self.element(sequence, index))
    }

    /// The place of an element that is known to exist.
    pub fn element(&mut self, sequence: &Sequence, index: Scalar) -> Value {
        let position: Scalar = self.position(sequence, index);
        let owner: Owner = if sequence.owner == Owner::Temporary { Owner::Variable } else { sequence.owner };
        self.place_in(&sequence.storage, position, owner)
    }

    fn place_in(&mut self, storage: &Storage, position: Scalar, owner: Owner) -> Value {
        match self.decided(storage) {
            Storage::Scalars(array) => Value::Element(array, vec![position]),
            Storage::Records(name, fields) => {
                let field = |(member, field): (syn::Member, Storage)| (member, self.place_in(&field, position, owner));
                Value::Record(name, fields.into_iter().map(field).collect())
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
                self.outside(table.origin.clone(), &[&table.indices[..], &[position]].concat(), &table.element)
            }
            Storage::Undecided(..) => Value::Foreign,
        }
    }

    /// `len` elements of a sequence, from `from` on.
    pub fn window(&mut self, sequence: &Sequence, from: Scalar, len: Scalar) -> Sequence {
        let owner: Owner = if sequence.owner == Owner::Temporary { Owner::Variable } else { sequence.owner };
        let start: Scalar = self.position(sequence, from);
        Sequence { start, ..Sequence::whole(sequence.storage.clone(), len, Container::Slice, owner) }
    }

    /// A new sequence of `len` elements, each given by its index.
    pub fn tabulate(
        &mut self,
        container: Container,
        len: Scalar,
        element: &mut dyn FnMut(&mut Self, Scalar) -> Lowered<Value>,
    ) -> Lowered<Sequence> {
        let storage = Storage::Undecided(self.emit.depth(), Rc::default());
        let sequence = Sequence::whole(storage, len, container, Owner::Temporary);
        self.count_to(len, &mut |this, index| {
            let value: Value = element(this, index)?;
            this.initialize(&sequence, index, value, len)
        })?;
        Ok(sequence)
    }

    /// Stores an element of a sequence whose storage, if it is still undecided, is made `capacity` long.
    pub fn initialize(&mut self, sequence: &Sequence, index: Scalar, value: Value, capacity: Scalar) -> Lowered<()> {
        let value: Value = self.detached(value)?;
        self.decide(&sequence.storage, &value, capacity)?;
        let place: Value = self.element(sequence, index);
        self.assign(&place, value)
    }

    /// A copy that shares nothing with the original.
    pub fn duplicate(&mut self, sequence: &Sequence, container: Container) -> Lowered<Sequence> {
        let len: Scalar = self.len(sequence);
        self.tabulate(container, len, &mut |this, index| Ok(this.element(sequence, index)))
    }

    pub fn copy_elements(&mut self, target: &Sequence, source: &Sequence) -> Lowered<()> {
        let len: Scalar = self.len(source);
        self.count_to(len, &mut |this, index| {
            let (place, value): (Value, Value) = (this.element(target, index), this.element(source, index));
            this.assign(&place, value)
        })
    }

    /// Makes `source` the row at `position`. The old row's part of the pool is not used again.
    pub fn replace_row(&mut self, rows: &Rows, position: Scalar, source: &Sequence) -> Lowered<()> {
        let (start, len): (Scalar, Scalar) = (self.emit.get(rows.used), self.len(source));
        let end: Scalar = self.emit.int(IntOp::Add, start, len);
        self.emit.set(rows.used, end)?;
        self.reserve(&rows.pool, end);
        self.emit.effect(Op::Store, &[rows.starts.name(), position, start]);
        self.emit.effect(Op::Store, &[rows.lens.name(), position, len]);
        let row = Sequence { start, ..Sequence::whole(rows.pool.clone(), len, Container::Slice, Owner::Variable) };
        self.copy_elements(&row, source)
    }

    /// Exchanges the contents of two whole `Vec`s in constant time.
    pub fn swap_storage(&mut self, left: &Storage, right: &Storage) -> Lowered<()> {
        for (empty, other) in [(left, right), (right, left)] {
            if let Storage::Undecided(depth, decided) = empty
                && decided.get().is_none()
                && !matches!(other, Storage::Undecided(_, decided) if decided.get().is_none())
            {
                let element: Shape = self.element_shape(other);
                let Some(storage) = self.storage_of_shape(&element, *depth) else { break };
                decided.get_or_init(|| storage);
            }
        }
        match (self.decided(left), self.decided(right)) {
            (Storage::Scalars(left), Storage::Scalars(right)) => self.swap_arrays(left, right),
            (Storage::Records(_, left), Storage::Records(_, right)) if left.len() == right.len() => {
                left.iter().zip(&right).try_for_each(|((_, left), (_, right))| self.swap_storage(left, right))
            }
            (Storage::Arrays(_, left), Storage::Arrays(_, right)) => self.swap_storage(&left, &right),
            (Storage::Rows(left), Storage::Rows(right)) => {
                self.swap_arrays(left.starts, right.starts)?;
                self.swap_arrays(left.lens, right.lens)?;
                self.swap_cells(left.used, right.used)?;
                self.swap_storage(&left.pool, &right.pool)
            }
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
