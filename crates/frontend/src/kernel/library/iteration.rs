//! Iterators. They are lazy here too: nothing is emitted for an item until a consumer asks.
//!
//! A consumer that takes all the items gets a plain loop. Only one that takes them one by one pays for their state.

use super::super::emit::{Holder, Scalar, Sort};
use super::super::method::Request;
use super::super::shape::Shape;
use super::super::value::{Access, Sequence, Value};
use super::super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, IntOp};
use std::rc::Rc;

/// Takes each item of an iterator in turn.
pub type Consumer<'c, 'a> = &'c mut dyn FnMut(&mut Lowerer<'a>, Value) -> Lowered<()>;
pub type Item = Rc<dyn Fn(&mut Lowerer<'_>, Scalar) -> Lowered<Value>>;
type Producer = Rc<dyn for<'a> Fn(&mut Lowerer<'a>, Consumer<'_, 'a>) -> Lowered<()>>;
/// Gives the next item, or else takes the exit that it is given.
pub type Step = Rc<dyn Fn(&mut Lowerer<'_>, usize) -> Lowered<Value>>;
/// Declares the variables of a step.
type Starter = Rc<dyn Fn(&mut Lowerer<'_>) -> Lowered<Step>>;

#[derive(Clone)]
pub enum Iteration {
    /// A length, and the item at any index below it.
    Indexed(Scalar, Item),
    /// A loop that hands its items to a consumer, and the same items one by one.
    Stream(Producer, Starter),
    /// An indexed one in a variable.
    Cursor(Rc<Cursor>),
    /// Any other one in a variable.
    Pulled(Step),
}

pub struct Cursor {
    front: Holder,
    back: Holder,
    item: Item,
}

/// The length of an iterator with no end.
pub const ENDLESS: usize = isize::MAX as usize;

pub fn step(step: impl Fn(&mut Lowerer<'_>, usize) -> Lowered<Value> + 'static) -> Step {
    Rc::new(step)
}

impl Iteration {
    pub fn indexed(len: Scalar, item: impl Fn(&mut Lowerer<'_>, Scalar) -> Lowered<Value> + 'static) -> Self {
        Self::Indexed(len, Rc::new(item))
    }

    pub fn stream(
        producer: impl for<'a> Fn(&mut Lowerer<'a>, Consumer<'_, 'a>) -> Lowered<()> + 'static,
        starter: impl Fn(&mut Lowerer<'_>) -> Lowered<Step> + 'static,
    ) -> Self {
        Self::Stream(Rc::new(producer), Rc::new(starter))
    }
}

impl<'a> Lowerer<'a> {
    pub fn endless(&mut self, item: impl Fn(&mut Lowerer<'_>, Scalar) -> Lowered<Value> + 'static) -> Iteration {
        self.guesses.has_endless_iterator = true;
        Iteration::indexed(Scalar::index(ENDLESS), item)
    }

    pub fn each(&mut self, items: &Iteration, consumer: Consumer<'_, 'a>) -> Lowered<()> {
        self.nested(|this| match items {
            Iteration::Indexed(len, item) => {
                this.count_to(*len, &mut |this, index| item(this, index).and_then(|item| consumer(this, item)))
            }
            Iteration::Stream(producer, _) => producer(this, consumer),
            Iteration::Cursor(_) | Iteration::Pulled(_) => {
                let next: Step = this.start(items)?;
                this.until_exit(&mut |this, end| {
                    this.repeat_forever(&mut |this| next(this, end).and_then(|item| consumer(this, item))).map(drop)
                })
            }
        })
    }

    /// Runs `body`, which is given an exit that takes no value.
    pub fn until_exit(&mut self, body: &mut dyn FnMut(&mut Self, usize) -> Lowered<()>) -> Lowered<()> {
        self.with_exit(&mut |this, end| body(this, end).map(|()| Value::UNIT)).map(drop)
    }

    pub fn leave_unless(&mut self, condition: Scalar, end: usize) -> Lowered<()> {
        let fails: Scalar = self.emit.not(condition);
        self.when(fails, &mut |this| this.leave(end, Value::UNIT))
    }

    /// The items one by one.
    pub fn start(&mut self, items: &Iteration) -> Lowered<Step> {
        self.nested(|this| match items {
            Iteration::Indexed(len, item) => Ok(advance(this.cursor(*len, item), false)),
            Iteration::Stream(_, starter) => starter(this),
            Iteration::Cursor(cursor) => Ok(advance(cursor.clone(), false)),
            Iteration::Pulled(next) => Ok(next.clone()),
        })
    }

    fn cursor(&mut self, len: Scalar, item: &Item) -> Rc<Cursor> {
        let [front, back]: [Holder; 2] =
            [Scalar::index(0), len].map(|initial| self.emit.cell(self.emit.depth(), initial));
        Rc::new(Cursor { front, back, item: item.clone() })
    }

    /// The iterator as a variable.
    pub fn resumable(&mut self, items: Iteration) -> Lowered<Value> {
        Ok(Value::Iteration(match &items {
            Iteration::Indexed(len, item) => Iteration::Cursor(self.cursor(*len, item)),
            Iteration::Stream(..) => self.start(&items).map(|next| self.pulled(next))?,
            _ => items,
        }))
    }

    fn pulled(&mut self, next: Step) -> Iteration {
        self.guesses.has_closure_state = true;
        Iteration::Pulled(next)
    }

    /// The items that are left.
    pub fn rest_of(&mut self, cursor: &Cursor) -> Iteration {
        let (front, back, item): (Scalar, Scalar, Item) =
            (self.emit.get(cursor.front), self.emit.get(cursor.back), cursor.item.clone());
        Iteration::indexed(self.emit.int(IntOp::Sub, back, front), move |this, index| {
            let original: Scalar = this.emit.int(IntOp::Add, front, index);
            item(this, original)
        })
    }

    /// `next`, or else `next_back`.
    pub fn next(&mut self, items: &Iteration, is_backwards: bool) -> Lowered<Value> {
        let next: Step = match (items, is_backwards) {
            (Iteration::Cursor(cursor), true) => advance(cursor.clone(), true),
            (Iteration::Indexed(len, item), true) => advance(self.cursor(*len, item), true),
            (_, true) => return unsupported("`next_back` after an adaptor that filters"),
            _ => self.start(items)?,
        };
        self.with_exit(&mut |this, found| {
            this.until_exit(&mut |this, end| {
                let item: Value = next(this, end).map(|item| this.some(item))?;
                this.leave(found, item)
            })?;
            this.none()
        })
    }

    /// Whether it is a struct that has a `next`.
    pub fn is_iterator(&mut self, value: &Value) -> Lowered<bool> {
        let members = self.members("next", &value.shape())?;
        Ok(matches!(value, Value::Record(Some(_), _))
            && members.iter().any(|member| member.rank == super::super::method::Rank::Trait))
    }

    /// `into_iter`
    pub fn items_of(&mut self, value: Value) -> Lowered<Iteration> {
        let (value, target): (Value, Value) = (self.opened(value.clone())?, self.target(&value)?);
        let access: Option<Access> = match value.shape().found() {
            Shape::Pointer(Access::Boxed, _) => None,
            Shape::Pointer(access, _) => Some(*access),
            _ => None,
        };
        match (&target, access) {
            (Value::Iteration(items), Some(_)) => self.start(items).map(Iteration::Pulled),
            (Value::Iteration(Iteration::Cursor(cursor)), None) => Ok(self.rest_of(cursor)),
            (Value::Iteration(items), None) => Ok(items.clone()),
            (Value::Sequence(sequence), Some(_)) => Ok(self.elements_of(sequence, access)),
            (Value::Sequence(_), None) => {
                let owned: Sequence = self.load(target).and_then(|owned| self.sequence(&owned.frozen()))?;
                Ok(self.elements_of(&owned, None))
            }
            (Value::Stored(stored), Some(access)) => {
                let stored = stored.clone();
                let len: Value =
                    self.distribute(&stored, &mut |this, one| this.sequence(&one).map(|one| this.len(&one).into()))?;
                Ok(Iteration::indexed(self.as_scalar(&len)?, move |this, index| {
                    this.distribute(&stored, &mut |this, one| {
                        Ok(this.sequence(&one).and_then(|one| this.element(&one, index))?.borrowed(access))
                    })
                }))
            }
            (_, None) if let Some(range) = self.as_range(&target)? => self.range_items(range),
            (Value::Choice(_), _) if self.success_of(&target.shape()).is_some() => {
                let outcome: Value = if access.is_some() { target } else { self.load(target)?.frozen() };
                let (choice, success, present) = self.outcome(&outcome)?;
                Ok(Iteration::indexed(self.emit.cast(present, Sort::INDEX), move |this, _| {
                    let place: Value = this.payload(&choice, success)?.field(&0.into())?;
                    access.map_or_else(|| this.load(place.clone()), |access| Ok(place.clone().borrowed(access)))
                }))
            }
            _ if self.is_iterator(&target)? => {
                let state: Value = if access.is_some() { target } else { self.load(target)? };
                let state: Value = self.variable(state)?.borrowed(Access::Exclusive);
                self.guesses.has_endless_iterator = true;
                Ok(self.pulled(step(move |this, end| {
                    let item: Value = this.method(Request::of_trait("next"), state.clone(), Vec::new())?;
                    this.present_or_leave(&item, end)
                })))
            }
            _ => match self.written_method(&target.shape(), Request::of_trait("into_iter"), &[value])? {
                Some(items) => self.nested(|this| this.items_of(items)),
                None => unsupported("a loop over this type"),
            },
        }
    }

    pub fn present_or_leave(&mut self, option: &Value, end: usize) -> Lowered<Value> {
        let (choice, success, present) = self.outcome(option)?;
        self.leave_unless(present, end)?;
        self.content(&choice, success)
    }

    pub fn elements_of(&mut self, sequence: &Sequence, borrow: Option<Access>) -> Iteration {
        let (len, sequence): (Scalar, Sequence) = (self.len(sequence), sequence.clone());
        Iteration::indexed(len, move |this, index| {
            let place: Value = this.element(&sequence, index)?;
            borrow.map_or_else(|| this.load(place.clone()), |access| Ok(place.clone().borrowed(access)))
        })
    }
}

fn advance(cursor: Rc<Cursor>, is_backwards: bool) -> Step {
    step(move |this, end| {
        let (front, back): (Scalar, Scalar) = (this.emit.get(cursor.front), this.emit.get(cursor.back));
        let has_any: Scalar = this.emit.compare(Comparison::Less, front, back);
        this.leave_unless(has_any, end)?;
        let (cell, op, old): (Holder, IntOp, Scalar) =
            if is_backwards { (cursor.back, IntOp::Sub, back) } else { (cursor.front, IntOp::Add, front) };
        let moved: Scalar = this.emit.int(op, old, Scalar::index(1));
        this.emit.set(cell, moved)?;
        (cursor.item)(this, if is_backwards { moved } else { front })
    })
}
