//! Branches, loops and early exits.
//!
//! The core language has no jumps. An exit sets a flag, and what it would skip runs only while that flag is clear:
//!
//! ```text
//! if a { if b { return 1.0 } f() } g()      if a { if b { result = 1.0; left = true } else { f() } }
//!                                           if left {} else { result = g() }
//! ```

use super::emit::{Holder, Scalar, Sort};
use super::scope::Breakable;
use super::value::{Slot, Value};
use super::{Lowered, Lowerer, Stop, unsupported};
use adjoin_ir::{Comparison, IntOp, Loop, Op, TermId, Type};
use std::collections::BTreeSet;
use syn::{Expr, Label, Lifetime};

/// The end of a construct that can be left early.
pub struct Exit {
    result: Slot,
    flag: Option<Holder>,
}

/// A finished block.
struct Region {
    body: TermId,
    /// Whether no path reaches its end.
    diverges: bool,
    exits: BTreeSet<usize>,
}

pub type Arm<'l, 'a, T> = &'l mut dyn FnMut(&mut Lowerer<'a>) -> Lowered<T>;

/// Separates a path that never ends from an obstacle.
fn reached<T>(result: Lowered<T>) -> Lowered<Option<T>> {
    match result {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

/// Whether this is `a && b` with a `let` in it.
fn is_let_chain(mut condition: &Expr) -> bool {
    while let Expr::Binary(syn::ExprBinary { left, op: syn::BinOp::And(_), right, .. }) = condition {
        if matches!(**left, Expr::Let(_)) || matches!(**right, Expr::Let(_)) {
            return true;
        }
        condition = left;
    }
    false
}

impl<'a> Lowerer<'a> {
    /// Lowers `body` as a block, whose result `result` computes from the exits that it may take.
    fn region(
        &mut self,
        body: Arm<'_, 'a, ()>,
        result: &mut dyn FnMut(&mut Self, &BTreeSet<usize>) -> Option<Scalar>,
    ) -> Lowered<Region> {
        self.spend(1)?;
        if self.emit.depth() > self.limits.block_depth {
            return unsupported("so many nested branches");
        }
        self.emit.begin();
        let (depth, earlier): (usize, BTreeSet<usize>) = (self.emit.depth(), std::mem::take(&mut self.taken_exits));
        let ended: Lowered<()> = self.scoped(body);
        let exits: BTreeSet<usize> = std::mem::replace(&mut self.taken_exits, earlier);
        let diverges: bool = reached(ended)?.is_none();
        self.emit.rejoin(depth);
        let result: Option<Scalar> = result(self, &exits);
        Ok(Region { body: self.emit.end(result), diverges, exits })
    }

    /// Whether any of these exits has been taken.
    fn has_left(&mut self, exits: &BTreeSet<usize>) -> Option<Scalar> {
        let flags: Vec<Holder> = exits.iter().filter_map(|&exit| self.exits[exit].flag).collect();
        let flags: Vec<Scalar> = flags.into_iter().map(|flag| self.emit.get(flag)).collect();
        flags.into_iter().reduce(|any, flag| self.emit.int(IntOp::Or, any, flag))
    }

    /// Makes what follows depend on none of these exits having been taken.
    fn continue_unless(&mut self, exits: BTreeSet<usize>) {
        if let Some(has_left) = self.has_left(&exits) {
            self.emit.begin_unless(has_left, None);
        }
        self.taken_exits.extend(exits);
    }

    /// `if`, with a value.
    pub fn choose(
        &mut self,
        condition: Scalar,
        if_true: Arm<'_, 'a, Value>,
        if_false: Arm<'_, 'a, Value>,
    ) -> Lowered<Value> {
        if condition.sort != Sort::Bool {
            return unsupported("a condition that is not true or false");
        }
        let result = Value::Slot(Slot::at(self.emit.depth()));
        let arm = |this: &mut Self, arm: Arm<'_, 'a, Value>| {
            let mut assigned = |this: &mut Self| arm(this).and_then(|value| this.assign(&result, value));
            this.region(&mut assigned, &mut |_, _| None)
        };
        let first: Region = arm(self, if_true)?;
        if first.diverges {
            if first.exits.is_empty() {
                let survives: Scalar = self.emit.not(condition);
                self.emit.effect(Op::Check, &[survives]);
            } else {
                self.emit.begin_unless(condition, Some(first.body));
                self.taken_exits.extend(first.exits);
            }
            return self.scoped(if_false);
        }
        let second: Region = arm(self, if_false)?;
        self.emit.branch(condition, first.body, second.body);
        self.continue_unless(&first.exits | &second.exits);
        self.load(result)
    }

    /// `if`, with no value and no `else`.
    pub fn when(&mut self, condition: Scalar, body: Arm<'_, 'a, ()>) -> Lowered<()> {
        match condition.known() {
            Some(1) => body(self),
            _ => {
                self.choose(condition, &mut |this| body(this).map(|()| Value::UNIT), &mut |_| Ok(Value::UNIT)).map(drop)
            }
        }
    }

    /// `left && right`
    pub fn and_then(&mut self, left: Scalar, right: Arm<'_, 'a, Scalar>) -> Lowered<Scalar> {
        if left.known() == Some(1) {
            return right(self);
        }
        let both: Value =
            self.choose(left, &mut |this| right(this).map(Value::from), &mut |_| Ok(Scalar::bool(false).into()))?;
        self.as_scalar(&both)
    }

    /// Lowers `body`, which is given an exit that leads to its end.
    pub fn with_exit(&mut self, body: &mut dyn FnMut(&mut Self, usize) -> Lowered<Value>) -> Lowered<Value> {
        let (exit, depth): (usize, usize) = (self.exits.len(), self.emit.depth());
        let slot: Slot = Slot::at(depth);
        let result = Value::Slot(slot.clone());
        self.exits.push(Exit { result: slot, flag: None });
        let earlier: BTreeSet<usize> = std::mem::take(&mut self.taken_exits);
        let ended: Lowered<Value> = body(self, exit);
        let mut taken: BTreeSet<usize> = std::mem::replace(&mut self.taken_exits, earlier);
        self.exits.truncate(exit);
        if !taken.remove(&exit) {
            self.taken_exits.extend(taken);
            return ended;
        }
        if let Some(value) = reached(ended)? {
            self.assign(&result, value)?;
        }
        self.emit.rejoin(depth);
        self.continue_unless(taken);
        self.load(result)
    }

    pub fn leave<T>(&mut self, exit: usize, value: Value) -> Lowered<T> {
        let result: Slot = self.exits[exit].result.clone();
        let depth: usize = result.depth;
        self.assign(&Value::Slot(result), value)?;
        let flag: Holder = *self.exits[exit].flag.get_or_insert_with(|| self.emit.cell(depth, Scalar::bool(false)));
        self.emit.set(flag, Scalar::bool(true))?;
        self.taken_exits.insert(exit);
        Err(Stop::Diverged)
    }

    /// Runs `body` for each index below `count`, or until it takes an exit.
    pub fn count_to(&mut self, count: Scalar, body: &mut dyn FnMut(&mut Self, Scalar) -> Lowered<()>) -> Lowered<()> {
        let (depth, line): (usize, u32) = (self.emit.depth(), self.line);
        let index: Holder = self.emit.variable("index", Type::Value, Sort::INDEX);
        let mut counter: Option<Holder> = None;
        let mut goes_on = |this: &mut Self, exits: &BTreeSet<usize>| {
            let has_left: Scalar = this.has_left(exits)?;
            let next: Scalar = this.emit.int(IntOp::Add, index.name(), Scalar::index(1));
            let cell: Holder = *counter.insert(this.emit.cell(depth, Scalar::index(0)));
            this.emit.set(cell, next).ok()?;
            let (stays, has_more): (Scalar, Scalar) =
                (this.emit.not(has_left), this.emit.compare(Comparison::Less, next, count));
            Some(this.emit.int(IntOp::And, stays, has_more))
        };
        let region: Region = self.region(&mut |this| body(this, index.name()), &mut goes_on)?;
        let Some(counter) = counter else {
            self.emit.repeat(Op::For(Loop { line, ..Loop::default() }), &[count], vec![index.var], region.body);
            return Ok(());
        };
        let body: TermId = self.emit.preceded(index, counter, region.body);
        let has_any: Scalar = self.emit.compare(Comparison::Less, Scalar::index(0), count);
        self.when(has_any, &mut |this| {
            this.emit.repeat(Op::While(line), &[], Vec::new(), body);
            Ok(())
        })?;
        self.continue_unless(region.exits);
        Ok(())
    }

    /// Runs `body` until it takes an exit.
    pub fn repeat_forever(&mut self, body: Arm<'_, 'a, ()>) -> Lowered<Value> {
        let line: u32 = self.line;
        let mut goes_on = |this: &mut Self, exits: &BTreeSet<usize>| {
            Some(this.has_left(exits).map_or(Scalar::bool(true), |has_left| this.emit.not(has_left)))
        };
        let region: Region = self.region(body, &mut goes_on)?;
        self.emit.repeat(Op::While(line), &[], Vec::new(), region.body);
        self.taken_exits.extend(region.exits);
        Err(Stop::Diverged)
    }

    /// Lowers the body of a loop or a labelled block, with `break` and perhaps `continue` in scope.
    fn breakable(
        &mut self,
        label: Option<&Label>,
        exits: (usize, Option<usize>),
        body: Arm<'_, 'a, Value>,
    ) -> Lowered<Value> {
        let label: Option<String> = label.map(|label| label.name.ident.to_string());
        self.frame.breakables.push(Breakable { label, on_break: exits.0, on_continue: exits.1 });
        let result: Lowered<Value> = self.scoped(body);
        self.frame.breakables.pop();
        result
    }

    fn iteration(&mut self, label: Option<&Label>, on_break: usize, body: Arm<'_, 'a, Value>) -> Lowered<()> {
        self.with_exit(&mut |this, on_continue| this.breakable(label, (on_break, Some(on_continue)), body)).map(drop)
    }

    pub fn labelled_block(&mut self, label: &Label, block: &syn::Block) -> Lowered<Value> {
        self.with_exit(&mut |this, exit| this.breakable(Some(label), (exit, None), &mut |this| this.block(block)))
    }

    pub fn for_loop(&mut self, syntax: &syn::ExprForLoop) -> Lowered<Value> {
        let source: Value = self.value(&syntax.expr)?;
        let items = self.items_of(source)?;
        self.with_exit(&mut |this, on_break| {
            this.note_line(syntax.for_token.span);
            this.each(&items, &mut |this, item| {
                this.iteration(syntax.label.as_ref(), on_break, &mut |this| {
                    this.bind(&syntax.pat, item.clone())?;
                    this.block(&syntax.body)
                })
            })?;
            Ok(Value::UNIT)
        })
    }

    /// `while`, or `loop` if there is no condition.
    pub fn open_loop(&mut self, label: Option<&Label>, condition: Option<&Expr>, body: &syn::Block) -> Lowered<Value> {
        self.note_line(body.brace_token.span.open());
        self.with_exit(&mut |this, on_break| {
            this.repeat_forever(&mut |this| {
                this.iteration(label, on_break, &mut |this| {
                    if let Some(condition) = condition {
                        this.assume(condition, &mut |this| this.leave(on_break, Value::UNIT))?;
                    }
                    this.block(body)
                })
            })
        })
    }

    /// Goes on only if a condition holds, with its bindings in scope. `otherwise` must diverge.
    fn assume(&mut self, condition: &Expr, otherwise: Arm<'_, 'a, Value>) -> Lowered<()> {
        if let Expr::Binary(both) = condition
            && is_let_chain(condition)
        {
            return self.assume(&both.left, otherwise).and_then(|()| self.assume(&both.right, otherwise));
        }
        let (holds, binding) = self.condition(condition)?;
        let fails: Scalar = self.emit.not(holds);
        self.choose(fails, otherwise, &mut |_| Ok(Value::UNIT))?;
        binding.map_or(Ok(()), |(pattern, place)| self.bind(pattern, place))
    }

    /// A condition, and for `if let` the pattern and what it matched.
    fn condition<'e>(&mut self, condition: &'e Expr) -> Lowered<(Scalar, Option<(&'e syn::Pat, Value)>)> {
        let Expr::Let(syntax) = condition else { return Ok((self.scalar(condition)?, None)) };
        let place: Value = self.expression(&syntax.expr)?;
        Ok((self.matches(&syntax.pat, &place)?, Some((&*syntax.pat, place))))
    }

    pub fn if_else(&mut self, syntax: &syn::ExprIf) -> Lowered<Value> {
        if is_let_chain(&syntax.cond) {
            return self.with_exit(&mut |this, end| {
                this.with_exit(&mut |this, otherwise| {
                    this.scoped(|this| {
                        this.assume(&syntax.cond, &mut |this| this.leave(otherwise, Value::UNIT))?;
                        this.block(&syntax.then_branch).and_then(|value| this.leave(end, value))
                    })
                })?;
                syntax.else_branch.as_ref().map_or(Ok(Value::UNIT), |(_, branch)| this.value(branch))
            });
        }
        let (holds, binding) = self.condition(&syntax.cond)?;
        let mut if_true = |this: &mut Self| {
            binding.clone().map_or(Ok(()), |(pattern, place)| this.bind(pattern, place))?;
            this.block(&syntax.then_branch)
        };
        let mut if_false =
            |this: &mut Self| syntax.else_branch.as_ref().map_or(Ok(Value::UNIT), |(_, branch)| this.value(branch));
        self.choose(holds, &mut if_true, &mut if_false)
    }

    pub fn match_arms(&mut self, place: &Value, arms: &[syn::Arm]) -> Lowered<Value> {
        let Some((arm, others)) = arms.split_first() else { return Err(self.fail()) };
        let mut taken = |this: &mut Self| {
            this.bind(&arm.pat, place.clone())?;
            this.value(&arm.body)
        };
        // rustc has checked that the arms are exhaustive.
        if others.is_empty() {
            return self.scoped(taken);
        }
        let mut holds: Scalar = self.matches(&arm.pat, place)?;
        if let Some((_, guard)) = &arm.guard {
            holds = self.and_then(holds, &mut |this| {
                this.scoped(|this| {
                    this.bind(&arm.pat, place.clone().borrowed(super::value::Mutability::Shared))?;
                    this.scalar(guard)
                })
            })?;
        }
        self.choose(holds, &mut taken, &mut |this| this.match_arms(place, others))
    }

    /// The exit that `break`, or else `continue`, leads to.
    pub fn exit_of(&self, label: Option<&Lifetime>, is_break: bool) -> Lowered<usize> {
        let label: Option<String> = label.map(|label| label.ident.to_string());
        let is_meant =
            |target: &&Breakable| if label.is_some() { target.label == label } else { target.on_continue.is_some() };
        let target: Option<&Breakable> = self.frame.breakables.iter().rev().find(is_meant);
        let exit: Option<usize> =
            target.and_then(|target| if is_break { Some(target.on_break) } else { target.on_continue });
        exit.map_or(unsupported("a jump out of the kernel"), Ok)
    }
}
