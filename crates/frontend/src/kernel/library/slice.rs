//! Methods of slices, arrays and `Vec`.

use super::super::emit::{Scalar, Sort};
use super::super::value::{Container, Len, Mutability, Owner, Range, Sequence, Storage, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::{Iteration, unknown};
use adjoin_ir::{Comparison, IntOp};
use std::rc::Rc;

impl Lowerer<'_> {
    pub fn slice_method(&mut self, name: &str, sequence: &Sequence, args: Vec<Value>) -> Lowered<Value> {
        let (base, mutability): (&str, Mutability) = match name.strip_suffix("_mut") {
            Some(base) => (base, Mutability::Exclusive),
            None => (name, Mutability::Shared),
        };
        let (zero, one, len): (Scalar, Scalar, Scalar) = (Scalar::index(0), Scalar::index(1), self.len(sequence));
        let view = |this: &mut Self, from: Scalar, len: Scalar| {
            Value::Sequence(this.window(sequence, from, len)).borrowed(mutability)
        };
        Ok(match (base, args.as_slice()) {
            ("len", []) => len.into(),
            ("is_empty", []) => self.emit.compare(Comparison::Equal, len, zero).into(),
            ("iter", []) => Value::Iteration(self.elements_of(sequence, Some(mutability))),
            ("as_slice" | "as_mut_slice", []) => view(self, zero, len),
            ("to_vec", []) => self.clone_elements(sequence, Container::Vec)?,
            ("to_owned", []) if sequence.container != Container::Array => {
                self.clone_elements(sequence, Container::Vec)?
            }
            ("map", [function]) => Value::Sequence(self.tabulate(Container::Array, len, &mut |this, index| {
                let element: Value = this.element(sequence, index);
                this.load(element).and_then(|element| this.call(function, vec![element]))
            })?),
            ("split_at", [middle]) => {
                let middle: Scalar = self.count(middle)?;
                self.emit.require(Comparison::LessEqual, middle, len);
                let rest: Scalar = self.emit.int(IntOp::Sub, len, middle);
                Value::tuple([view(self, zero, middle), view(self, middle, rest)])
            }
            ("first" | "last" | "get" | "split_first" | "split_last", _) if sequence.storage.is_flat() => {
                let others: Scalar = self.emit.int(IntOp::SaturatingSub, len, one);
                let index: Scalar = match args.first() {
                    Some(index) => self.count(index)?,
                    None if base.ends_with("first") => zero,
                    None => others,
                };
                let mut found: Value = self.element(sequence, index).borrowed(mutability);
                if base.starts_with("split") {
                    found = Value::tuple([found, view(self, if base == "split_first" { one } else { zero }, others)]);
                }
                Value::optional(self.emit.compare(Comparison::Less, index, len), Some(found))
            }
            ("windows" | "chunks" | "chunks_exact", [size]) => {
                let size: Scalar = self.count(size)?;
                Value::Iteration(self.pieces(base, sequence, size, mutability))
            }
            _ if sequence.owner == Owner::Frozen => return unknown(name),
            _ => return self.change_sequence(name, sequence, len, args),
        })
    }

    /// A `usize`.
    pub fn count(&mut self, value: &Value) -> Lowered<Scalar> {
        let count: Scalar = self.as_scalar(value)?;
        self.emit.unify(count.sort, Sort::INDEX).map(|()| count)
    }

    pub fn clone_elements(&mut self, sequence: &Sequence, container: Container) -> Lowered<Value> {
        self.clone_of(Value::UNIT)?;
        self.duplicate(sequence, container).map(Value::Sequence)
    }

    /// `sequence[range]`
    pub fn slice(&mut self, sequence: &Sequence, range: Range) -> Lowered<Sequence> {
        let len: Scalar = self.len(sequence);
        let (start, mut end): (Scalar, Scalar) = (range.start.unwrap_or(Scalar::index(0)), range.end.unwrap_or(len));
        self.emit.unify(start.sort, Sort::INDEX)?;
        self.emit.unify(end.sort, Sort::INDEX)?;
        if range.is_inclusive {
            end = self.emit.int(IntOp::Add, end, Scalar::index(1));
        }
        self.emit.require(Comparison::LessEqual, start, end);
        self.emit.require(Comparison::LessEqual, end, len);
        let kept: Scalar = self.emit.int(IntOp::Sub, end, start);
        Ok(self.window(sequence, start, kept))
    }

    fn pieces(&mut self, method: &str, sequence: &Sequence, size: Scalar, mutability: Mutability) -> Iteration {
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
            Ok(Value::Sequence(this.window(&sequence, start, kept)).borrowed(mutability))
        })
    }

    fn change_sequence(&mut self, name: &str, sequence: &Sequence, len: Scalar, args: Vec<Value>) -> Lowered<Value> {
        match (name, args.as_slice(), &sequence.len) {
            ("fill", [value], _) => self.fill(sequence, Scalar::index(0), len, value)?,
            ("copy_from_slice" | "clone_from_slice", [source], _) => {
                let source: Sequence = source.sequence()?;
                let given: Scalar = self.len(&source);
                self.emit.require(Comparison::Equal, len, given);
                self.copy_elements(sequence, &source)?;
            }
            ("swap", [left, right], _) => {
                let (left, right): (Scalar, Scalar) = (self.count(left)?, self.count(right)?);
                let (left, right): (Value, Value) = (self.index(sequence, left)?, self.index(sequence, right)?);
                self.exchange(left, right)?;
            }
            ("push", [value], Len::Growing(_)) => self.push(sequence, value.clone())?,
            ("extend" | "extend_from_slice", [source], Len::Growing(_)) => {
                let items: Iteration = self.items_of(source.clone())?;
                self.each(&items, &mut |this, item| this.push(sequence, item))?;
            }
            ("clear", [], Len::Growing(cell)) => self.emit.set(*cell, Scalar::index(0))?,
            ("reserve", [_], Len::Growing(_)) => {}
            ("truncate", [kept], Len::Growing(cell)) => {
                let kept: Scalar = self.count(kept)?;
                let kept: Scalar = self.emit.int(IntOp::Min, kept, len);
                self.emit.set(*cell, kept)?;
            }
            ("resize", [wanted, value], Len::Growing(cell)) => {
                let wanted: Scalar = self.count(wanted)?;
                let added: Scalar = self.emit.int(IntOp::SaturatingSub, wanted, len);
                self.decide(&sequence.storage, value, Scalar::index(0))?;
                self.reserve(&sequence.storage, wanted);
                self.emit.set(*cell, wanted)?;
                self.fill(sequence, len, added, value)?;
            }
            ("pop", [], Len::Growing(cell)) => {
                let (cell, has_any) = (*cell, self.emit.compare(Comparison::Less, Scalar::index(0), len));
                let mut popped = |this: &mut Self| {
                    let last: Scalar = this.emit.int(IntOp::Sub, len, Scalar::index(1));
                    this.emit.set(cell, last)?;
                    let place: Value = this.element(sequence, last);
                    Ok(Value::optional(Scalar::bool(true), Some(this.load(place)?)))
                };
                return self.choose(has_any, &mut popped, &mut |_| Ok(Value::optional(Scalar::bool(false), None)));
            }
            _ => return unknown(name),
        }
        Ok(Value::UNIT)
    }

    fn fill(&mut self, sequence: &Sequence, from: Scalar, count: Scalar, value: &Value) -> Lowered<()> {
        let (part, value): (Sequence, Value) = (self.window(sequence, from, count), value.clone().frozen());
        self.count_to(count, &mut |this, index| {
            let place: Value = this.element(&part, index);
            this.assign(&place, value.clone())
        })
    }

    pub fn empty_vec(&mut self) -> Sequence {
        let storage = Storage::Undecided(self.emit.depth(), Rc::default());
        Sequence::whole(storage, Scalar::index(0), Container::Vec, Owner::Temporary)
    }

    pub fn push(&mut self, vec: &Sequence, value: Value) -> Lowered<()> {
        let Len::Growing(cell) = vec.len else { return unsupported("`push` on this `Vec`") };
        let value: Value = self.detached(value)?;
        self.decide(&vec.storage, &value, Scalar::index(0))?;
        let len: Scalar = self.emit.get(cell);
        let longer: Scalar = self.emit.int(IntOp::Add, len, Scalar::index(1));
        self.emit.set(cell, longer)?;
        self.reserve(&vec.storage, longer);
        let place: Value = self.element(vec, len);
        self.assign(&place, value)
    }
}
