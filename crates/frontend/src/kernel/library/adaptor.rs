//! The adaptors that the prelude's others are made of.

use super::super::emit::{Holder, Scalar};
use super::super::method::Request;
use super::super::shape::Shape;
use super::super::value::{Access, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::Iteration;
use super::iteration::{ENDLESS, Item, Step, step};
use adjoin_ir::{Comparison, IntOp};
use std::rc::Rc;

/// The methods of iterators that are not in the prelude.
pub const METHODS: &str = "by_ref chain cloned collect copied count cycle filter filter_map flatten fold last len map \
    map_while next next_back product reduce rev sum take take_while zip";

impl Iteration {
    fn map(self, function: impl Fn(&mut Lowerer<'_>, Value) -> Lowered<Value> + Clone + 'static) -> Self {
        if let Self::Indexed(len, item) = self {
            return Self::indexed(len, move |this, index| {
                this.nested(|this| item(this, index)).and_then(|item| function(this, item))
            });
        }
        let (items, again) = (self.clone(), function.clone());
        Self::stream(
            move |this, consumer| {
                this.each(&items, &mut |this, item| function(this, item).and_then(|item| consumer(this, item)))
            },
            move |this| {
                let (next, function) = (this.start(&self)?, again.clone());
                Ok(step(move |this, end| next(this, end).and_then(|item| function(this, item))))
            },
        )
    }

    /// The payloads of `Option`s. A `None` is passed over.
    fn present(self) -> Self {
        let options: Self = self.clone();
        Self::stream(
            move |this, consumer| this.each(&options, &mut |this, option| this.if_present(&option, consumer)),
            move |this| {
                let next: Step = this.start(&self)?;
                Ok(step(move |this, end| {
                    this.with_exit(&mut |this, found| {
                        this.repeat_forever(&mut |this| {
                            next(this, end)
                                .and_then(|option| this.if_present(&option, &mut |this, item| this.leave(found, item)))
                        })
                    })
                }))
            },
        )
    }

    /// What a step makes of each item. `start` declares the step's variables, and the step may end the iterator.
    fn until(self, start: impl Fn(&mut Lowerer<'_>) -> Lowered<Stage> + Clone + 'static) -> Self {
        let (items, again) = (self.clone(), start.clone());
        Self::stream(
            move |this, consumer| {
                let stage: Stage = start(this)?;
                this.until_exit(&mut |this, end| {
                    this.each(&items, &mut |this, item| stage(this, item, end).and_then(|item| consumer(this, item)))
                })
            },
            move |this| {
                let (next, stage): (Step, Stage) = (this.start(&self)?, again(this)?);
                Ok(step(move |this, end| next(this, end).and_then(|item| stage(this, item, end))))
            },
        )
    }

    fn while_present(self) -> Self {
        self.until(|_| Ok(Rc::new(|this, option, end| this.present_or_leave(&option, end))))
    }

    /// It stops after its last item, and not on asking for one more.
    fn take(self, count: Scalar) -> Self {
        let items: Self = self.clone();
        Self::stream(
            move |this, consumer| {
                let left: Holder = this.emit.cell(this.emit.depth(), count);
                this.until_exit(&mut |this, end| {
                    this.count_down(left, end)?;
                    this.each(&items, &mut |this, item| consumer(this, item).and_then(|()| this.count_down(left, end)))
                })
            },
            move |this| {
                let (next, left): (Step, Holder) = (this.start(&self)?, this.emit.cell(this.emit.depth(), count));
                Ok(step(move |this, end| this.count_down(left, end).and_then(|()| next(this, end))))
            },
        )
    }

    fn chain(self, second: Self) -> Self {
        let parts: [Self; 2] = [self.clone(), second.clone()];
        Self::stream(
            move |this, consumer| parts.iter().try_for_each(|part| this.each(part, consumer)),
            move |this| {
                let (first, second): (Step, Step) = (this.start(&self)?, this.start(&second)?);
                let is_early: Holder = this.emit.cell(this.emit.depth(), Scalar::bool(true));
                Ok(step(move |this, end| {
                    this.with_exit(&mut |this, found| {
                        this.until_exit(&mut |this, spent| {
                            let goes_on: Scalar = this.emit.get(is_early);
                            this.leave_unless(goes_on, spent)?;
                            first(this, spent).and_then(|item| this.leave(found, item))
                        })?;
                        this.emit.set(is_early, Scalar::bool(false))?;
                        second(this, end)
                    })
                }))
            },
        )
    }

    fn flatten(self) -> Self {
        let flat: Self = Self::stream(
            move |this, consumer| {
                this.each(&self, &mut |this, inner| this.items_of(inner).and_then(|inner| this.each(&inner, consumer)))
            },
            |_| unsupported("an iterator that is partly used"),
        );
        // An inner iterator cannot be kept in a variable, so the items are.
        let again: Self = flat.clone();
        Self::stream(
            move |this, consumer| this.each(&flat, consumer),
            move |this| this.stored_items(&again).and_then(|items| this.start(&items)),
        )
    }
}

type Stage = Rc<dyn Fn(&mut Lowerer<'_>, Value, usize) -> Lowered<Value>>;

impl<'a> Lowerer<'a> {
    fn if_present(&mut self, option: &Value, consumer: super::iteration::Consumer<'_, 'a>) -> Lowered<()> {
        let (choice, success, present) = self.outcome(option)?;
        self.when(present, &mut |this| this.content(&choice, success).and_then(|item| consumer(this, item)))
    }

    fn count_down(&mut self, left: Holder, end: usize) -> Lowered<()> {
        let count: Scalar = self.emit.get(left);
        let has_any: Scalar = self.emit.compare(Comparison::Less, Scalar::index(0), count);
        self.leave_unless(has_any, end)?;
        let fewer: Scalar = self.emit.int(IntOp::Sub, count, Scalar::index(1));
        self.emit.set(left, fewer)
    }

    /// For code that std runs a different number of times, or in another order.
    pub fn without_effects(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<Value>) -> Lowered<Value> {
        let mark = self.emit.mark();
        let value: Value = self.nested(lower)?;
        if self.emit.has_written_older(mark) {
            unsupported("an iterator with effects that is not run to its end")
        } else {
            Ok(value)
        }
    }

    /// The same items, computed ahead into a `Vec`.
    fn stored_items(&mut self, items: &Iteration) -> Lowered<Iteration> {
        let vec: Value = self.without_effects(|this| this.collect(items, Shape::open()))?;
        if self.guesses.has_endless_iterator {
            unsupported("this adaptor after one that filters")
        } else {
            self.items_of(vec)
        }
    }

    pub fn zip(&mut self, left: Iteration, right: Iteration) -> Iteration {
        let (Iteration::Indexed(left_len, first), Iteration::Indexed(right_len, second)) =
            (left.clone(), right.clone())
        else {
            return left.until(move |this| {
                let next: Step = this.start(&right)?;
                Ok(Rc::new(move |this, item, end| Ok(Value::tuple([item, next(this, end)?]))))
            });
        };
        Iteration::indexed(self.emit.int(IntOp::Min, left_len, right_len), move |this, index| {
            let mark = this.emit.mark();
            let item: Value = this.nested(|this| first(this, index))?;
            // std takes one item too many from a first iterator that is the longer.
            match this.emit.has_written_older(mark) {
                true if left_len.known() == Some(ENDLESS as i128) => {
                    return unsupported("an iterator with effects that is not run to its end");
                }
                true => {
                    let is_shorter: Scalar = this.emit.compare(Comparison::LessEqual, left_len, right_len);
                    this.assume_that(is_shorter);
                }
                false => {}
            }
            Ok(Value::tuple([item, this.nested(|this| second(this, index))?]))
        })
    }

    pub fn iterator_method(&mut self, request: Request, receiver: Value, args: Vec<Value>) -> Lowered<Value> {
        let (name, argument): (&str, Value) = (request.name, args.last().cloned().unwrap_or(Value::UNIT));
        let items: Iteration = match (name, self.target(&receiver)?) {
            ("by_ref", target) => return Ok(self.variable(target)?.borrowed(Access::Exclusive)),
            ("next" | "next_back", Value::Iteration(items)) => return self.next(&items, name == "next_back"),
            ("len", target @ Value::Iteration(_)) => self.items_of(target)?,
            _ => self.items_of(receiver)?,
        };
        let want: Shape = if let Shape::Wrapped(item) = request.want { Shape::clone(item) } else { Shape::Inferred };
        let called = move |this: &mut Lowerer<'_>, item: Value| this.call_for(&argument, vec![item], &want);
        Ok(Value::Iteration(match (name, args.as_slice(), items.clone()) {
            ("map", [_], _) => items.map(called),
            ("copied" | "cloned", [], _) => {
                items.map(|this, item| this.dereferenced(&item).and_then(|place| this.clone_of(place)))
            }
            ("zip", [other], _) => self.items_of(other.clone()).map(|other| self.zip(items, other))?,
            ("chain", [other], _) => items.chain(self.items_of(other.clone())?),
            ("flatten", [], _) => items.flatten(),
            ("filter_map" | "map_while" | "filter" | "take_while", [function], _) => {
                let (function, is_test): (Value, bool) = (function.clone(), matches!(name, "filter" | "take_while"));
                let options: Iteration = items.map(move |this, item| this.judged(&function, item, is_test));
                if name.ends_with("while") { options.while_present() } else { options.present() }
            }
            ("enumerate", [], Iteration::Indexed(len, item)) => Iteration::indexed(len, move |this, index| {
                Ok(Value::tuple([index.into(), this.nested(|this| item(this, index))?]))
            }),
            ("take", [count], Iteration::Indexed(len, item)) => {
                self.count(count).map(|count| Iteration::Indexed(self.emit.int(IntOp::Min, len, count), item))?
            }
            ("take", [count], _) => items.take(self.count(count)?),
            ("rev" | "cycle", [], Iteration::Indexed(len, item))
            | ("skip" | "step_by", [_], Iteration::Indexed(len, item)) => self.reindex(name, len, item, &args)?,
            ("rev" | "cycle", [], Iteration::Stream(..)) => {
                return self
                    .stored_items(&items)
                    .and_then(|stored| self.iterator_method(request, Value::Iteration(stored), args));
            }
            _ => return self.consume(request, items, args),
        }))
    }

    /// The `Option` that a function gives for an item, or the item itself if it passes a test.
    fn judged(&mut self, function: &Value, item: Value, is_test: bool) -> Lowered<Value> {
        if !is_test {
            return self.call(function, vec![item]);
        }
        let passes: Value = self.call(function, vec![item.clone().borrowed(Access::Shared)])?;
        self.as_scalar(&passes).map(|passes| self.optional(passes, item.frozen()))
    }

    /// These adaptors leave items out or repeat them. std computes some of those, so computing one must change nothing.
    fn reindex(&mut self, name: &str, len: Scalar, item: Item, args: &[Value]) -> Lowered<Iteration> {
        let (zero, one): (Scalar, Scalar) = (Scalar::index(0), Scalar::index(1));
        let amount: Scalar = args.first().map_or(Ok(len), |amount| self.count(amount))?;
        let (count, op, operand): (Scalar, IntOp, Scalar) = match name {
            "rev" => (len, IntOp::Sub, self.emit.int(IntOp::WrappingSub, len, one)),
            "skip" => (self.emit.int(IntOp::SaturatingSub, len, amount), IntOp::Add, amount),
            "cycle" => {
                self.guesses.has_endless_iterator = true;
                let has_any: Scalar = self.emit.compare(Comparison::Less, zero, len);
                (self.emit.select(has_any, Scalar::index(ENDLESS), zero), IntOp::Rem, len)
            }
            _ => {
                self.emit.require(Comparison::Less, zero, amount);
                (self.emit.int(IntOp::DivCeil, len, amount), IntOp::Mul, amount)
            }
        };
        Ok(Iteration::indexed(count, move |this, index| {
            let original: Scalar =
                if op == IntOp::Sub { this.emit.int(op, operand, index) } else { this.emit.int(op, index, operand) };
            this.without_effects(|this| item(this, original))
        }))
    }
}
