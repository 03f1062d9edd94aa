//! Recursion in a formula, as a loop over a stack of frames, since the core language has neither calls nor jumps.
//!
//! A frame holds the arguments of one call, and then the results of the calls that it has made. The loop runs the body
//! from its start for the top frame. A call whose result is in the frame just reads it; the first that is not pushes a
//! new frame and gives up. A function of floats has no effects, so running it again takes the same path.
//!
//! A body that makes `k` calls thus runs `k + 1` times. Marked code does better by leaving recursion to its twin.

use super::call::Function;
use super::closure::Closure;
use super::emit::{Holder, Scalar, Sort};
use super::shape::Shape;
use super::value::{Sequence, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, IntOp};
use proc_macro2::LineColumn;
use quote::quote;
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::Item;

/// A `fn` inside another.
pub struct LocalFunction {
    /// Where its name is. It has a new index each time that its block is lowered.
    pub place: LineColumn,
    /// Its body, once the items that it can see are all in scope.
    pub closure: Option<Rc<Closure>>,
    state: State,
}

#[derive(Clone)]
enum State {
    Idle,
    Inlining,
    Looping(Rc<Frames>),
}

struct Frames {
    floats: Sequence,
    /// Where each frame starts.
    starts: Sequence,
    /// Where the result of the body's next call is, if it has one yet.
    next: Holder,
    /// The exit to the end of the loop's body.
    give_up: usize,
}

/// The functions that are known to be recursive.
#[derive(Clone, Default)]
pub struct Recursion(BTreeSet<LineColumn>);

impl Recursion {
    pub fn learned_since(self, earlier: &Self) -> Option<Self> {
        (self.0.len() > earlier.0.len()).then_some(self)
    }
}

impl Lowerer<'_> {
    /// Brings the items of a block into scope as variables, so that they keep the places of their tokens.
    pub fn declare_in_formula(&mut self, items: &[&Item]) -> Lowered<()> {
        let mut functions: Vec<(usize, &syn::ItemFn)> = Vec::new();
        for item in items {
            match item {
                Item::Const(constant) => self.frame.define(constant.ident.to_string(), Value::Foreign),
                Item::Fn(function) if function.sig.generics.params.is_empty() => {
                    let (name, index): (&syn::Ident, usize) = (&function.sig.ident, self.functions.len());
                    self.functions.push(LocalFunction {
                        place: name.span().start(),
                        closure: None,
                        state: State::Idle,
                    });
                    self.frame.define(name.to_string(), Value::Function(Rc::new(Function::Local(index))));
                    functions.push((index, function));
                }
                Item::Use(_) => self.enter_items(&[item]),
                _ => return unsupported("an item of this kind inside a function"),
            }
        }
        for item in items {
            if let Item::Const(constant) = item {
                let shape: Shape = self.shape(&constant.ty);
                let value: Value = self.typed_value(&constant.expr, &shape)?.frozen();
                self.frame.define(constant.ident.to_string(), value);
            }
        }
        for (index, syn::ItemFn { sig: syn::Signature { inputs, output, .. }, block, .. }) in functions {
            let Ok(closure) = syn::parse2(quote!(|#inputs| #output #block)) else {
                return unsupported("this function");
            };
            self.functions[index].closure = Some(self.closure(&closure)?);
        }
        Ok(())
    }

    pub fn call_local(&mut self, index: usize, args: Vec<Value>) -> Lowered<Value> {
        let LocalFunction { place, closure: Some(closure), state } = &self.functions[index] else {
            return unsupported("a call in a constant");
        };
        let (place, closure): (LineColumn, Rc<Closure>) = (*place, closure.clone());
        let result: Lowered<Value> = match (state.clone(), &mut self.recursion) {
            (State::Looping(frames), _) => return self.call_again(&frames, &closure, args),
            (State::Inlining, known) => {
                known.iter_mut().for_each(|known| _ = known.0.insert(place));
                return unsupported("recursion");
            }
            (State::Idle, Some(known)) if known.0.contains(&place) => self.call_in_loop(index, &closure, args),
            (State::Idle, _) => {
                self.functions[index].state = State::Inlining;
                self.call_closure(&closure, args, &Shape::Inferred)
            }
        };
        self.functions[index].state = State::Idle;
        result
    }

    fn call_in_loop(&mut self, index: usize, closure: &Closure, args: Vec<Value>) -> Lowered<Value> {
        let (floats, starts): (Sequence, Sequence) = (self.stack()?, self.stack()?);
        let arity: usize = args.len();
        self.push_frame(&floats, &starts, closure, args)?;
        self.with_exit(&mut |this, done| {
            this.repeat_forever(&mut |this| {
                let mut run_top_frame = |this: &mut Self, give_up: usize| {
                    let depth: Scalar = this.len(&starts);
                    let below: Scalar = this.emit.int(IntOp::Sub, depth, Scalar::index(1));
                    let start: Scalar = this.read_at(&starts, below)?;
                    let mut args: Vec<Value> = Vec::new();
                    for offset in 0..arity {
                        let position: Scalar = this.emit.int(IntOp::Add, start, Scalar::index(offset));
                        args.push(this.read_at(&floats, position)?.into());
                    }
                    let next: Scalar = this.emit.int(IntOp::Add, start, Scalar::index(arity));
                    let next: Holder = this.emit.cell(this.emit.depth(), next);
                    let frames = Frames { floats: floats.clone(), starts: starts.clone(), next, give_up };
                    this.functions[index].state = State::Looping(Rc::new(frames));
                    let result: Value =
                        this.call_closure(closure, args, &Shape::Inferred).and_then(|result| this.float(result))?;

                    let is_outermost: Scalar = this.emit.compare(Comparison::Equal, below, Scalar::index(0));
                    this.when(is_outermost, &mut |this| this.leave(done, result.clone()))?;
                    this.set_len(&starts, below)?;
                    this.set_len(&floats, start)?;
                    this.push(&floats, result).map(|()| Value::UNIT)
                };
                this.with_exit(&mut run_top_frame).map(drop)
            })
        })
    }

    fn call_again(&mut self, frames: &Frames, closure: &Closure, args: Vec<Value>) -> Lowered<Value> {
        let (position, top): (Scalar, Scalar) = (self.emit.get(frames.next), self.len(&frames.floats));
        let is_new: Scalar = self.emit.compare(Comparison::Equal, position, top);
        self.when(is_new, &mut |this| {
            this.push_frame(&frames.floats, &frames.starts, closure, args.clone())?;
            this.leave(frames.give_up, Value::UNIT)
        })?;
        let next: Scalar = self.emit.int(IntOp::Add, position, Scalar::index(1));
        self.emit.set(frames.next, next)?;
        self.read_at(&frames.floats, position).map(Value::from)
    }

    fn push_frame(&mut self, floats: &Sequence, starts: &Sequence, closure: &Closure, args: Vec<Value>) -> Lowered<()> {
        closure.takes(args.len())?;
        let start: Scalar = self.len(floats);
        self.push(starts, start.into())?;
        args.into_iter().try_for_each(|arg| self.float(arg).and_then(|arg| self.push(floats, arg)))
    }

    fn stack(&mut self) -> Lowered<Sequence> {
        let empty: Value = self.empty_vec(Shape::open());
        self.variable(empty).and_then(|stack| self.sequence(&stack))
    }

    fn read_at(&mut self, stack: &Sequence, position: Scalar) -> Lowered<Scalar> {
        let place: Value = self.element(stack, position)?;
        self.as_scalar(&place)
    }

    fn float(&mut self, value: Value) -> Lowered<Value> {
        match value {
            Value::Scalar(Scalar { sort: Sort::Float(_), .. }) => Ok(value),
            _ => unsupported("a recursive function that takes or gives anything but numbers"),
        }
    }
}
