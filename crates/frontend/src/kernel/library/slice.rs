//! The methods of slices, arrays and `Vec` that the prelude's others are made of.

use super::super::emit::{Scalar, Sort};
use super::super::method::Request;
use super::super::shape::Shape;
use super::super::value::{Access, Container, Owner, Sequence, Storage, Value};
use super::super::{Lowered, Lowerer};
use super::Iteration;
use super::range::Range;
use adjoin_ir::{Comparison, IntOp};

/// The methods that are not in the prelude.
pub const METHODS: &str = "as_slice as_mut_slice chunks chunks_exact chunks_mut chunks_exact_mut clone_from_slice \
    copy_from_slice get get_mut iter iter_mut len map push resize split_at split_at_mut swap to_vec truncate windows";

impl Lowerer<'_> {
    pub fn slice_method(&mut self, request: Request, sequence: &Sequence, args: Vec<Value>) -> Lowered<Value> {
        let base: String = request.name.replace("_mut", "");
        let access: Access = if base == request.name { Access::Shared } else { Access::Exclusive };
        let (zero, len): (Scalar, Scalar) = (Scalar::index(0), self.len(sequence));
        let view = |this: &mut Self, from: Scalar, len: Scalar| {
            Value::Sequence(this.window(sequence, from, len)).borrowed(access)
        };
        Ok(match (base.as_str(), args.as_slice()) {
            ("len", []) => len.into(),
            ("iter", []) => Value::Iteration(self.elements_of(sequence, Some(access))),
            ("as_slice", []) => view(self, zero, len),
            ("as_flattened", []) if let Storage::Arrays(width, inner) = self.decided(&sequence.storage)? => {
                let rows: Sequence = self.as_slice(sequence);
                let [start, len] =
                    [rows.start, len].map(|count| self.emit.int(IntOp::Mul, count, Scalar::index(width)));
                let flat =
                    Sequence { start, ..Sequence::whole(Storage::clone(&inner), len, Container::Slice, rows.owner) };
                Value::Sequence(flat).borrowed(access)
            }
            ("to_owned", []) if sequence.container == Container::Array => {
                self.clone_of(Value::Sequence(sequence.clone()))?
            }
            ("to_vec" | "to_owned", []) => self.clone_elements(sequence, Container::Vec)?,
            ("map", [function]) => {
                let want: Shape = request.want.inside();
                Value::Sequence(self.tabulate(Container::Array, Shape::open(), len, &mut |this, index| {
                    let element: Value = this.element(sequence, index)?;
                    this.load(element).and_then(|element| this.call_for(function, vec![element], &want))
                })?)
            }
            ("split_at", [middle]) => {
                let middle: Scalar = self.count(middle)?;
                self.emit.require(Comparison::LessEqual, middle, len);
                let rest: Scalar = self.emit.int(IntOp::Sub, len, middle);
                Value::tuple([view(self, zero, middle), view(self, middle, rest)])
            }
            ("get", [range]) if let Some(range) = self.as_range(range)? => {
                let (start, end): (Scalar, Scalar) = self.bounds(range, len)?;
                let [is_ordered, fits] =
                    [(start, end), (end, len)].map(|(low, high)| self.emit.compare(Comparison::LessEqual, low, high));
                let (exists, kept) =
                    (self.emit.int(IntOp::And, is_ordered, fits), self.emit.int(IntOp::SaturatingSub, end, start));
                let part: Value = view(self, start, kept);
                self.optional(exists, part)
            }
            ("get", [index]) => self.count(index).and_then(|index| self.get(sequence, index, access))?,
            ("windows" | "chunks" | "chunks_exact", [size]) => {
                let size: Scalar = self.count(size)?;
                Value::Iteration(self.pieces(&base, sequence, size, access))
            }
            _ => self.change_sequence(request, sequence, len, args)?,
        })
    }

    fn get(&mut self, sequence: &Sequence, index: Scalar, access: Access) -> Lowered<Value> {
        let len: Scalar = self.len(sequence);
        let exists: Scalar = self.emit.compare(Comparison::Less, index, len);
        let found = |this: &mut Self| Ok(this.element(sequence, index)?.borrowed(access));
        if matches!(&sequence.storage, Storage::Table(table) if !self.is_flat(&table.element)) {
            return self.choose(exists, &mut |this| found(this).map(|found| this.some(found)), &mut Self::none);
        }
        // The position of an element that is not there must not overflow.
        let within: Scalar = self.emit.int(IntOp::Min, index, len);
        let place: Value = self.element(sequence, within)?;
        Ok(self.optional(exists, place.borrowed(access)))
    }

    /// A `usize`.
    pub fn count(&mut self, value: &Value) -> Lowered<Scalar> {
        let count: Scalar = self.as_scalar(value)?;
        self.emit.unify(count.sort, Sort::INDEX).map(|()| count)
    }

    fn bounds(&mut self, range: Range, len: Scalar) -> Lowered<(Scalar, Scalar)> {
        let (start, end): (Scalar, Scalar) = (range.start.unwrap_or(Scalar::index(0)), range.end.unwrap_or(len));
        self.emit.unify(start.sort, Sort::INDEX)?;
        self.emit.unify(end.sort, Sort::INDEX)?;
        Ok((start, if range.is_inclusive { self.emit.int(IntOp::Add, end, Scalar::index(1)) } else { end }))
    }

    /// `sequence[range]`
    pub fn slice(&mut self, sequence: &Sequence, range: Range) -> Lowered<Sequence> {
        let len: Scalar = self.len(sequence);
        let (start, end): (Scalar, Scalar) = self.bounds(range, len)?;
        self.emit.require(Comparison::LessEqual, start, end);
        self.emit.require(Comparison::LessEqual, end, len);
        let kept: Scalar = self.emit.int(IntOp::Sub, end, start);
        Ok(self.window(sequence, start, kept))
    }

    fn pieces(&mut self, method: &str, sequence: &Sequence, size: Scalar, access: Access) -> Iteration {
        let (len, sequence): (Scalar, Sequence) = (self.len(sequence), sequence.clone());
        self.emit.require(Comparison::Less, Scalar::index(0), size);
        let (is_sliding, may_be_short): (bool, bool) = (method == "windows", method == "chunks");
        let count: Scalar = if is_sliding {
            let overlap: Scalar = self.emit.int(IntOp::Sub, size, Scalar::index(1));
            self.emit.int(IntOp::SaturatingSub, len, overlap)
        } else {
            self.emit.int(if may_be_short { IntOp::DivCeil } else { IntOp::Div }, len, size)
        };
        Iteration::indexed(count, move |this, index| {
            let start: Scalar = if is_sliding { index } else { this.emit.int(IntOp::Mul, index, size) };
            let mut kept: Scalar = size;
            if may_be_short {
                let left: Scalar = this.emit.int(IntOp::Sub, len, start);
                kept = this.emit.int(IntOp::Min, size, left);
            }
            Ok(Value::Sequence(this.window(&sequence, start, kept)).borrowed(access))
        })
    }

    fn change_sequence(
        &mut self,
        request: Request,
        sequence: &Sequence,
        len: Scalar,
        args: Vec<Value>,
    ) -> Lowered<Value> {
        let can_change: bool = sequence.owner == Owner::Variable;
        match (request.name, args.as_slice()) {
            ("copy_from_slice" | "clone_from_slice", [source]) if can_change => {
                let source: Sequence = self.sequence(source)?;
                let source: Sequence = if !self.clones_by_copying() && request.name == "clone_from_slice" {
                    self.clone_elements(&source, Container::Vec).and_then(|clones| self.sequence(&clones))?
                } else {
                    source
                };
                let given: Scalar = self.len(&source);
                self.emit.require(Comparison::Equal, len, given);
                self.copy_elements(sequence, &source)?;
            }
            ("swap", [left, right]) if can_change => {
                let (left, right): (Scalar, Scalar) = (self.count(left)?, self.count(right)?);
                let (left, right): (Value, Value) = (self.index(sequence, left)?, self.index(sequence, right)?);
                self.exchange(left, right)?;
            }
            ("push", [value]) => self.push(sequence, value.clone())?,
            ("truncate", [kept]) => {
                let kept: Scalar = self.count(kept)?;
                let kept: Scalar = self.emit.int(IntOp::Min, kept, len);
                self.set_len(sequence, kept)?;
            }
            ("resize", [wanted, value]) => {
                let (wanted, value): (Scalar, Value) = (self.count(wanted)?, value.clone().frozen());
                let added: Scalar = self.emit.int(IntOp::SaturatingSub, wanted, len);
                self.suggest(&value.shape(), &sequence.storage.element());
                self.make_room(sequence, wanted)?;
                self.set_len(sequence, wanted)?;
                let part: Sequence = self.window(sequence, len, added);
                self.count_to(added, &mut |this, index| {
                    this.clone_of(value.clone()).and_then(|clone| this.initialize(&part, index, clone))
                })?;
            }
            _ => return self.call_provided("Slice", request, Value::Sequence(sequence.clone()), args),
        }
        Ok(Value::UNIT)
    }

    pub fn empty_vec(&mut self, element: Shape) -> Value {
        Value::Sequence(self.uninitialized(Container::Vec, element, Scalar::index(0)))
    }

    pub fn push(&mut self, vec: &Sequence, value: Value) -> Lowered<()> {
        self.suggest(&value.shape(), &vec.storage.element());
        let len: Scalar = self.len(vec);
        let longer: Scalar = self.emit.int(IntOp::Add, len, Scalar::index(1));
        self.make_room(vec, longer)?;
        self.set_len(vec, longer)?;
        self.initialize(vec, len, value)
    }
}
