//! The methods that run an iterator and are not in the prelude.

use super::super::emit::{Holder, Scalar};
use super::super::method::{Member, Request};
use super::super::operator::Arithmetic;
use super::super::shape::Shape;
use super::super::value::{Container, Sequence, Slot, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::Iteration;

type Combiner<'c, 'a> = &'c mut dyn FnMut(&mut Lowerer<'a>, Value, Value) -> Lowered<Value>;

impl<'a> Lowerer<'a> {
    pub fn consume(&mut self, request: Request, items: Iteration, args: Vec<Value>) -> Lowered<Value> {
        let want: &Shape = request.generics.first().unwrap_or(request.want);
        let result: Value = match (request.name, args.as_slice()) {
            ("sum" | "product", []) if matches!(want.found(), Shape::Named(_)) => {
                self.written_total(request.name, want, items)?
            }
            ("sum", []) => self.total(&items, Arithmetic::ADD, -0.0)?,
            ("product", []) => self.total(&items, Arithmetic::MUL, 1.0)?,
            ("len", []) if let Iteration::Indexed(len, _) = items => len.into(),
            ("count", []) => self.fold(&items, Scalar::index(0).into(), &mut |this, count, _| {
                this.arithmetic(Arithmetic::ADD, count, Scalar::index(1).into())
            })?,
            ("fold", [initial, step]) => {
                let (written, state): (Shape, Shape) = (self.first_parameter(step), initial.shape());
                self.suggest(&state, &written);
                self.fold(&items, initial.clone(), &mut |this, current, item| {
                    this.call_for(step, vec![current, item], &state)
                })?
            }
            ("reduce", [step]) => self.reduce(&items, &mut |this, state, item| this.call(step, vec![state, item]))?,
            ("last", []) => self.reduce(&items, &mut |_, _, item| Ok(item))?,
            ("collect", []) => self.collect_into(want, items)?,
            _ => return self.call_provided("Iterator", request, Value::Iteration(items), args),
        };
        request.generics.first().map_or(Ok(()), |written| self.ascribe(&result, written)).map(|()| result)
    }

    fn fold(&mut self, items: &Iteration, initial: Value, step: Combiner<'_, 'a>) -> Lowered<Value> {
        let state: Value = self.variable(initial)?;
        self.each(items, &mut |this, item| {
            let current: Value = this.load(state.clone())?;
            step(this, current, item).and_then(|next| this.assign(&state, next))
        })?;
        self.settle(state)
    }

    /// `sum` or `product`, whose type is that of the first item to be lowered.
    fn total(&mut self, items: &Iteration, operator: Arithmetic, identity: f64) -> Lowered<Value> {
        let (depth, mut total): (usize, Option<Holder>) = (self.emit.depth(), None);
        self.each(items, &mut |this, item| {
            let item: Scalar = this.as_scalar(&item)?;
            let initial: Scalar =
                if item.sort.is_float() { item.sort.float(identity) } else { item.like(identity as i128) };
            let cell = Value::Cell(*total.get_or_insert_with(|| this.emit.cell(depth, initial)));
            this.arithmetic(operator, cell.clone(), item.into()).and_then(|next| this.assign(&cell, next))
        })?;
        total.map_or(unsupported("a sum with no term"), |total| self.load(Value::Cell(total)))
    }

    /// A `Sum` or a `Product` of the user's or the prelude's. Only the items tell one for references from the other.
    fn written_total(&mut self, name: &str, owner: &Shape, items: Iteration) -> Lowered<Value> {
        let mut members: Vec<Member> = self.members(name, owner)?;
        members.retain(|member| member.rank == super::super::method::Rank::Trait);
        if members.len() > 1 {
            let item: Shape = self.item_shape(&items)?;
            let is_pointer = |shape: &Shape| matches!(shape.found(), Shape::Pointer(..));
            members.retain(|member| {
                let written: &Shape = member.arguments.first().unwrap_or(&member.context.self_shape);
                is_pointer(written) == is_pointer(&item) && self.agree(&item, written)
            });
        }
        let [member] = &members[..] else { return unsupported(format!("`{name}` for this type")) };
        self.suggest(owner, &member.context.self_shape);
        self.callee(member, &[]).and_then(|callee| self.invoke(&callee, vec![Value::Iteration(items)], owner))
    }

    /// Lowers the items in a branch that is never taken.
    fn item_shape(&mut self, items: &Iteration) -> Lowered<Shape> {
        let (never, mut shape): (Holder, Shape) =
            (self.emit.cell(self.emit.depth(), Scalar::bool(false)), Shape::Inferred);
        self.when(never.name(), &mut |this| {
            this.each(items, &mut |_, item| {
                shape = item.shape();
                Ok(())
            })
        })?;
        Ok(shape)
    }

    fn reduce(&mut self, items: &Iteration, step: Combiner<'_, 'a>) -> Lowered<Value> {
        let is_present: Holder = self.emit.cell(self.emit.depth(), Scalar::bool(false));
        let state: Value = Value::Slot(Slot::at(self.emit.depth(), Shape::open()));
        self.each(items, &mut |this, item| {
            let was_present: Scalar = this.emit.get(is_present);
            let (is_first, item): (Scalar, Value) = (this.emit.not(was_present), item.frozen());
            this.branch(is_first, &mut |this, is_first| {
                let next: Value = if is_first {
                    item.clone()
                } else {
                    this.load(state.clone()).and_then(|current| step(this, current, item.clone()))?
                };
                this.assign(&state, next).map(|()| Value::UNIT)
            })?;
            this.emit.set(is_present, Scalar::bool(true))
        })?;
        let (is_present, result): (Scalar, Value) = (self.emit.get(is_present), self.settle(state)?);
        Ok(self.optional(is_present, result))
    }

    /// Where no type is written here, it is taken to be a `Vec`, which the type that is written later has to bear out.
    pub fn collect_into(&mut self, collection: &Shape, items: Iteration) -> Lowered<Value> {
        match collection.found() {
            Shape::Named(_) => {
                self.associated(collection, Request::of_trait("from_iter"), vec![Value::Iteration(items)])
            }
            Shape::Record(parts) if parts.len() == 2 => self.call_provided(
                "Iterator",
                Request { want: collection, ..Request::of_trait("unzip") },
                Value::Iteration(items),
                Vec::new(),
            ),
            Shape::Pointer(access, inner) => Ok(self.collect(&items, inner.inside())?.borrowed(*access)),
            Shape::Sequence(_, _, element) => self.collect(&items, Shape::clone(element)),
            _ => self.collect(&items, Shape::open()),
        }
    }

    pub fn collect(&mut self, items: &Iteration, element: Shape) -> Lowered<Value> {
        if let Iteration::Indexed(len, item) = items {
            return self
                .tabulate(Container::Vec, element, *len, &mut |this, index| item(this, index))
                .map(Value::Sequence);
        }
        let empty: Value = self.empty_vec(element);
        let vec: Sequence = self.variable(empty).and_then(|vec| self.sequence(&vec))?;
        self.each(items, &mut |this, item| this.push(&vec, item))?;
        self.settle(Value::Sequence(vec))
    }
}
