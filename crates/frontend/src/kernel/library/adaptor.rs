//! Iterators and their adaptors. They are lazy here too: nothing is emitted for an item until a consumer asks.

use super::super::emit::{Holder, Scalar, Sort};
use super::super::pattern::dereferenced;
use super::super::value::{Mutability, Range, Sequence, Value};
use super::super::{Lowered, Lowerer, unsupported};
use adjoin_ir::IntOp;
use std::rc::Rc;

/// Takes each item of an iterator in turn.
pub type Consumer<'c, 'a> = &'c mut dyn FnMut(&mut Lowerer<'a>, Value) -> Lowered<()>;
type Item = Rc<dyn Fn(&mut Lowerer<'_>, Scalar) -> Lowered<Value>>;
type Producer = Rc<dyn for<'a> Fn(&mut Lowerer<'a>, Consumer<'_, 'a>) -> Lowered<()>>;

/// An iterator that nothing has been taken from.
#[derive(Clone)]
pub enum Iteration {
    /// A length, and the item at any index below it.
    Indexed(Scalar, Item),
    /// A loop that hands its items to a consumer.
    Stream(Producer),
}

/// The length of an iterator with no end.
const ENDLESS: usize = isize::MAX as usize;

impl Iteration {
    pub fn indexed(len: Scalar, item: impl Fn(&mut Lowerer<'_>, Scalar) -> Lowered<Value> + 'static) -> Self {
        Self::Indexed(len, Rc::new(item))
    }

    pub fn endless(item: impl Fn(&mut Lowerer<'_>, Scalar) -> Lowered<Value> + 'static) -> Self {
        Self::indexed(Scalar::index(ENDLESS), item)
    }

    fn stream(producer: impl for<'a> Fn(&mut Lowerer<'a>, Consumer<'_, 'a>) -> Lowered<()> + 'static) -> Self {
        Self::Stream(Rc::new(producer))
    }

    fn map(self, function: impl Fn(&mut Lowerer<'_>, Value) -> Lowered<Value> + 'static) -> Self {
        match self {
            Self::Indexed(len, item) => {
                Self::indexed(len, move |this, index| item(this, index).and_then(|item| function(this, item)))
            }
            stream => Self::stream(move |this, consumer| {
                this.each(&stream, &mut |this, item| function(this, item).and_then(|item| consumer(this, item)))
            }),
        }
    }

    /// For adaptors that leave items out. std computes some of those, so computing one must change nothing.
    fn random_access(self) -> Lowered<(Scalar, Item)> {
        let Self::Indexed(len, item) = self else { return unsupported("this adaptor after one that filters") };
        Ok((len, Rc::new(move |this, index| this.without_effects(|this| item(this, index)))))
    }
}

impl<'a> Lowerer<'a> {
    pub fn each(&mut self, items: &Iteration, consumer: Consumer<'_, 'a>) -> Lowered<()> {
        match items {
            Iteration::Indexed(len, item) => {
                self.count_to(*len, &mut |this, index| item(this, index).and_then(|item| consumer(this, item)))
            }
            Iteration::Stream(producer) => producer(self, consumer),
        }
    }

    fn without_effects(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<Value>) -> Lowered<Value> {
        let mark = self.emit.mark();
        let item: Value = lower(self)?;
        if self.emit.has_written_older(mark) {
            unsupported("an iterator with effects that is not run to its end")
        } else {
            Ok(item)
        }
    }

    pub fn items_of(&mut self, value: Value) -> Lowered<Iteration> {
        match (&value, value.referent()) {
            (Value::Iteration(items), _) => Ok(items.clone()),
            (Value::Range(range), _) => self.range_items(*range),
            (Value::Ref(mutability, _), Value::Sequence(sequence)) => {
                Ok(self.elements_of(&sequence, Some(*mutability)))
            }
            (_, Value::Sequence(_)) => {
                let owned: Sequence = self.load(value.referent())?.frozen().sequence()?;
                Ok(self.elements_of(&owned, None))
            }
            _ => unsupported("a loop over this type"),
        }
    }

    pub fn elements_of(&mut self, sequence: &Sequence, borrow: Option<Mutability>) -> Iteration {
        let (len, sequence): (Scalar, Sequence) = (self.len(sequence), sequence.clone());
        Iteration::indexed(len, move |this, index| {
            let place: Value = this.element(&sequence, index);
            borrow.map_or_else(|| this.load(place.clone()), |mutability| Ok(place.clone().borrowed(mutability)))
        })
    }

    fn range_items(&mut self, range: Range) -> Lowered<Iteration> {
        let Some(start @ Scalar { sort: Sort::Int(_), .. }) = range.start else {
            return unsupported("a loop over this range");
        };
        let item = move |this: &mut Lowerer<'_>, index: Scalar| {
            let offset: Scalar = this.convert(index, start.sort);
            Ok(this.emit.int(IntOp::WrappingAdd, start, offset).into())
        };
        let Some(end) = range.end else { return Ok(Iteration::endless(item)) };
        // The distance is taken modulo 2⁶⁴, where it is right even if it does not fit the range's own type.
        let [first, bound]: [Scalar; 2] = [start, end].map(|bound| self.convert(bound, Sort::INDEX));
        if let (Some(first), Some(bound)) = (first.known(), bound.known()) {
            return Ok(Iteration::indexed(
                Scalar::index((bound - first + i128::from(range.is_inclusive)).max(0) as usize),
                item,
            ));
        }
        let mut len: Scalar = self.emit.int(IntOp::WrappingSub, bound, first);
        let mut comparison = adjoin_ir::Comparison::Less;
        if range.is_inclusive {
            (len, comparison) =
                (self.emit.int(IntOp::WrappingAdd, len, Scalar::index(1)), adjoin_ir::Comparison::LessEqual);
        }
        let has_any: Scalar = self.emit.compare(comparison, start, end);
        Ok(Iteration::indexed(
            self.emit.apply(adjoin_ir::Op::Select, &[has_any, len, Scalar::index(0)], Sort::INDEX),
            item,
        ))
    }

    pub fn zip(&mut self, left: Iteration, right: Value) -> Lowered<Iteration> {
        let ((left_len, left), (right_len, right)) = (left.random_access()?, self.items_of(right)?.random_access()?);
        let len: Scalar = self.emit.int(IntOp::Min, left_len, right_len);
        Ok(Iteration::indexed(len, move |this, index| Ok(Value::tuple([left(this, index)?, right(this, index)?]))))
    }

    pub fn iterator_method(&mut self, name: &str, items: Iteration, args: Vec<Value>) -> Lowered<Value> {
        let argument: Value = args.last().cloned().unwrap_or(Value::UNIT);
        Ok(Value::Iteration(match (name, args.len()) {
            ("map", 1) => items.map(move |this, item| this.call(&argument, vec![item])),
            ("copied" | "cloned", 0) => items.map(|this, item| this.clone_of(dereferenced(&item))),
            ("zip", 1) => self.zip(items, argument)?,
            ("enumerate", 0) => enumerate(items),
            ("rev" | "skip" | "take" | "step_by", _) => self.reindex(name, items, &args)?,
            ("chain", 1) => {
                let second: Iteration = self.items_of(argument)?;
                Iteration::stream(move |this, consumer| {
                    [&items, &second].into_iter().try_for_each(|part| this.each(part, consumer))
                })
            }
            ("flatten", 0) => flatten(items),
            ("flat_map", 1) => flatten(items.map(move |this, item| this.call(&argument, vec![item]))),
            ("filter_map", 1) => while_present(items.map(move |this, item| this.call(&argument, vec![item])), false),
            ("map_while", 1) => while_present(items.map(move |this, item| this.call(&argument, vec![item])), true),
            ("filter" | "take_while", 1) => {
                let tested = items.map(move |this, item| {
                    let item: Value = item.frozen();
                    let passes: Value = this.call(&argument, vec![item.clone().borrowed(Mutability::Shared)])?;
                    Ok(Value::optional(this.as_scalar(&passes)?, Some(item)))
                });
                while_present(tested, name == "take_while")
            }
            ("skip_while", 1) => Iteration::stream(move |this, consumer| {
                let is_skipping: Holder = this.emit.cell(this.emit.depth(), Scalar::bool(true));
                this.each(&items, &mut |this, item| {
                    let (item, was_skipping): (Value, Scalar) = (item.frozen(), this.emit.get(is_skipping));
                    let skips: Scalar = this.and_then(was_skipping, &mut |this| {
                        let passes: Value = this.call(&argument, vec![item.clone().borrowed(Mutability::Shared)])?;
                        this.as_scalar(&passes)
                    })?;
                    this.emit.set(is_skipping, skips)?;
                    let keeps: Scalar = this.emit.not(skips);
                    this.when(keeps, &mut |this| consumer(this, item.clone()))
                })
            }),
            ("scan", 2) => {
                let initial: Value = args[0].clone().frozen();
                Iteration::stream(move |this, consumer| {
                    let (state, step): (Value, Value) =
                        (this.variable(initial.clone())?.borrowed(Mutability::Exclusive), argument.clone());
                    let stepped = items.clone().map(move |this, item| this.call(&step, vec![state.clone(), item]));
                    this.each(&while_present(stepped, true), consumer)
                })
            }
            _ => return self.consume(name, items, args),
        }))
    }

    fn reindex(&mut self, name: &str, items: Iteration, args: &[Value]) -> Lowered<Iteration> {
        let (len, item): (Scalar, Item) = items.random_access()?;
        let Some(amount) = args.first() else {
            let last: Scalar = self.emit.int(IntOp::WrappingSub, len, Scalar::index(1));
            return Ok(Iteration::indexed(len, move |this, index| {
                let mirrored: Scalar = this.emit.int(IntOp::Sub, last, index);
                item(this, mirrored)
            }));
        };
        let amount: Scalar = self.count(amount)?;
        let (on_len, on_index): (IntOp, IntOp) = match name {
            "take" => return Ok(Iteration::Indexed(self.emit.int(IntOp::Min, len, amount), item)),
            "skip" => (IntOp::SaturatingSub, IntOp::Add),
            _ => (IntOp::DivCeil, IntOp::Mul),
        };
        if on_len == IntOp::DivCeil {
            self.emit.require(adjoin_ir::Comparison::Less, Scalar::index(0), amount);
        }
        Ok(Iteration::indexed(self.emit.int(on_len, len, amount), move |this, index| {
            let original: Scalar = this.emit.int(on_index, index, amount);
            item(this, original)
        }))
    }
}

pub fn enumerate(items: Iteration) -> Iteration {
    match items {
        Iteration::Indexed(len, item) => {
            Iteration::indexed(len, move |this, index| Ok(Value::tuple([index.into(), item(this, index)?])))
        }
        stream => Iteration::stream(move |this, consumer| {
            let counter: Holder = this.emit.cell(this.emit.depth(), Scalar::index(0));
            this.each(&stream, &mut |this, item| {
                let index: Scalar = this.emit.get(counter);
                let next: Scalar = this.emit.int(IntOp::Add, index, Scalar::index(1));
                this.emit.set(counter, next)?;
                consumer(this, Value::tuple([index.into(), item]))
            })
        }),
    }
}

fn flatten(items: Iteration) -> Iteration {
    Iteration::stream(move |this, consumer| {
        this.each(&items, &mut |this, inner| this.items_of(inner).and_then(|inner| this.each(&inner, consumer)))
    })
}

/// The payloads of `Option`s. A `None` is passed over, or ends the iterator.
fn while_present(options: Iteration, ends_at_none: bool) -> Iteration {
    Iteration::stream(move |this, consumer| {
        this.with_exit(&mut |this, end| {
            this.each(&options, &mut |this, option| {
                let Value::Optional(optional) = option else { return unsupported("an item of this type") };
                let present: Scalar = this.as_scalar(&optional.present)?;
                if ends_at_none && present.known() != Some(1) {
                    let absent: Scalar = this.emit.not(present);
                    this.when(absent, &mut |this| this.leave(end, Value::UNIT))?;
                }
                let present: Scalar = if ends_at_none { Scalar::bool(true) } else { present };
                this.when(present, &mut |this| this.payload(&optional).and_then(|item| consumer(this, item)))
            })?;
            Ok(Value::UNIT)
        })
        .map(drop)
    })
}
