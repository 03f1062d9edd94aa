//! Methods that run an iterator.

use super::super::emit::{Holder, Scalar, Sort};
use super::super::operator::Arithmetic;
use super::super::value::{Container, Mutability, Sequence, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::adaptor::enumerate;
use super::{Iteration, unknown};

impl<'a> Lowerer<'a> {
    pub fn consume(&mut self, name: &str, items: Iteration, args: Vec<Value>) -> Lowered<Value> {
        match (name, args.as_slice()) {
            ("sum", []) => self.total(&items, Arithmetic::ADD, -0.0),
            ("product", []) => self.total(&items, Arithmetic::MUL, 1.0),
            ("len", []) if let Iteration::Indexed(len, _) = items => Ok(len.into()),
            ("count", []) => self.fold(&items, Scalar::index(0).into(), &mut |this, count, _| {
                this.arithmetic(Arithmetic::ADD, count, Scalar::index(1).into())
            }),
            ("fold", [initial, step]) => {
                self.fold(&items, initial.clone(), &mut |this, state, item| this.call(step, vec![state, item]))
            }
            ("for_each", [body]) => {
                self.each(&items, &mut |this, item| this.call(body, vec![item]).map(drop)).map(|()| Value::UNIT)
            }
            ("reduce", [step]) => self.reduce(&items, &mut |this, state, item| this.call(step, vec![state, item])),
            ("last", []) => self.reduce(&items, &mut |_, _, item| Ok(item)),
            ("max" | "min", []) => {
                self.reduce(&items, &mut |this, state, item| this.number_method(name, &state, &[item]))
            }
            ("any" | "all", [test]) => self.with_exit(&mut |this, found| {
                let wanted: Scalar = Scalar::bool(name == "any");
                this.each(&items, &mut |this, item| {
                    let passes: Scalar = this.call(test, vec![item]).and_then(|passes| this.as_scalar(&passes))?;
                    let decides: Scalar = if name == "any" { passes } else { this.emit.not(passes) };
                    this.when(decides, &mut |this| this.leave(found, wanted.into()))
                })?;
                Ok(Scalar::bool(name != "any").into())
            }),
            ("find", [test]) => self.first(&items, &mut |this, item| {
                let item: Value = item.frozen();
                Ok((this.call(test, vec![item.clone().borrowed(Mutability::Shared)])?, item))
            }),
            ("position", [test]) => self.first(&enumerate(items), &mut |this, pair| {
                Ok((this.call(test, vec![pair.field(&1.into())?])?, pair.field(&0.into())?))
            }),
            ("collect", []) => self.collect(&items),
            _ => unknown(name),
        }
    }

    /// `judge` gives whether an item is the one that is looked for, and what the result is if so.
    fn first(&mut self, items: &Iteration, judge: Judge<'_, 'a>) -> Lowered<Value> {
        self.with_exit(&mut |this, found| {
            this.each(items, &mut |this, item| {
                let (passes, result): (Value, Value) = judge(this, item)?;
                let passes: Scalar = this.as_scalar(&passes)?;
                this.when(passes, &mut |this| {
                    this.leave(found, Value::optional(Scalar::bool(true), Some(result.clone())))
                })
            })?;
            Ok(Value::optional(Scalar::bool(false), None))
        })
    }

    fn fold(&mut self, items: &Iteration, initial: Value, step: Step<'_, 'a>) -> Lowered<Value> {
        let state: Value =
            self.detached(initial).and_then(|initial| self.load(initial)).and_then(|initial| self.variable(initial))?;
        self.each(items, &mut |this, item| {
            let current: Value = this.load(state.clone())?;
            step(this, current, item).and_then(|next| this.assign(&state, next))
        })?;
        self.load(state)
    }

    /// `sum` or `product`, whose type is that of the first item to be lowered.
    fn total(&mut self, items: &Iteration, operator: Arithmetic, identity: f64) -> Lowered<Value> {
        let (depth, mut total): (usize, Option<Holder>) = (self.emit.depth(), None);
        self.each(items, &mut |this, item| {
            let item: Scalar = this.as_scalar(&item)?;
            let initial: Scalar =
                if item.sort == Sort::Float { Scalar::float(identity) } else { item.like(identity as i128) };
            let cell = Value::Cell(*total.get_or_insert_with(|| this.emit.cell(depth, initial)));
            this.arithmetic(operator, cell.clone(), item.into()).and_then(|next| this.assign(&cell, next))
        })?;
        total.map_or(unsupported("a sum with no term"), |total| self.load(Value::Cell(total)))
    }

    fn reduce(&mut self, items: &Iteration, step: Step<'_, 'a>) -> Lowered<Value> {
        let state: Value = self.variable(Value::optional(Scalar::bool(false), None))?;
        let Value::Optional(optional) = &state else { return unsupported("this reduction") };
        let Some(payload) = &optional.payload else { return unsupported("this reduction") };
        self.each(items, &mut |this, item| {
            let is_first: Scalar = this.as_scalar(&optional.present).map(|present| this.emit.not(present))?;
            let item: Value = item.frozen();
            let mut first = |this: &mut Self| this.assign(payload, item.clone()).map(|()| Value::UNIT);
            this.choose(is_first, &mut first, &mut |this| {
                let current: Value = this.load(payload.clone())?;
                step(this, current, item.clone()).and_then(|next| this.assign(payload, next)).map(|()| Value::UNIT)
            })?;
            this.assign(&optional.present, Scalar::bool(true).into())
        })?;
        self.load(state.clone())
    }

    /// The items as a `Vec`. Where a written type asks for another collection, the function is no kernel.
    pub fn collect(&mut self, items: &Iteration) -> Lowered<Value> {
        if let Iteration::Indexed(len, item) = items {
            return self.tabulate(Container::Vec, *len, &mut |this, index| item(this, index)).map(Value::Sequence);
        }
        let empty: Sequence = self.empty_vec();
        let vec: Value = self.variable(Value::Sequence(empty))?;
        self.each(items, &mut |this, item| this.push(&vec.sequence()?, item))?;
        self.load(vec)
    }
}

type Step<'s, 'a> = &'s mut dyn FnMut(&mut Lowerer<'a>, Value, Value) -> Lowered<Value>;
type Judge<'j, 'a> = &'j mut dyn FnMut(&mut Lowerer<'a>, Value) -> Lowered<(Value, Value)>;
