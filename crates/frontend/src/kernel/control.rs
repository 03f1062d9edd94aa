//! Branches, loops and early exits.
//!
//! The core language has no jumps. An exit sets a flag, and what it would skip runs only while that flag is clear:
//!
//! ```text
//! if a { if b { return 1.0 } f() } g()      if a { if b { result = 1.0; left = true } else { f() } }
//!                                           if left {} else { result = g() }
//! ```

use super::emit::{Holder, Scalar, Sort};
use super::shape::Shape;
use super::source::PRELUDE;
use super::value::{Slot, Value};
use super::{Lowered, Lowerer, Stop, unsupported};
use adjoin_ir::{Comparison, IntOp, Loop, Op, TermId, Type, Var};
use std::collections::BTreeSet;

/// The end of a construct that can be left early.
pub struct Exit {
    result: Slot,
    flag: Option<Holder>,
}

/// A loop whose body is being lowered.
#[derive(Clone, Copy, PartialEq)]
pub struct OpenLoop {
    /// That of the block around it.
    pub depth: usize,
    number: Var,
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
        self.branch(condition, &mut |this, holds| if holds { if_true(this) } else { if_false(this) })
    }

    /// As [`Self::choose`], with one function for both arms.
    pub fn branch(
        &mut self,
        condition: Scalar,
        arm: &mut dyn FnMut(&mut Self, bool) -> Lowered<Value>,
    ) -> Lowered<Value> {
        if condition.sort != Sort::Bool {
            return unsupported("a condition that is not true or false");
        }
        if let Some(known) = condition.known() {
            self.guesses.has_skipped_types |= self.frame.context.module.file != PRELUDE.file;
            return self.scoped(|this| arm(this, known == 1));
        }
        let result = Value::Slot(Slot::at(self.emit.depth(), Shape::open()));
        let mut region = |this: &mut Self, holds: bool| {
            let mut assigned = |this: &mut Self| arm(this, holds).and_then(|value| this.assign(&result, value));
            this.region(&mut assigned, &mut |_, _| None)
        };
        let first: Region = region(self, true)?;
        if first.diverges {
            if first.exits.is_empty() {
                let survives: Scalar = self.emit.not(condition);
                self.emit.effect(Op::Check, &[survives]);
            } else {
                self.emit.begin_unless(condition, Some(first.body));
                self.taken_exits.extend(first.exits);
            }
            return self.scoped(|this| arm(this, false));
        }
        let second: Region = region(self, false)?;
        self.emit.branch(condition, first.body, second.body);
        self.continue_unless(&first.exits | &second.exits);
        self.settle(result)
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
        let slot: Slot = Slot::at(depth, Shape::open());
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
        self.settle(result)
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

    fn in_loop<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.loops.push(OpenLoop { depth: self.emit.depth(), number: self.emit.mark().0 });
        let result: T = lower(self);
        self.loops.pop();
        result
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
        let region: Region = self.in_loop(|this| this.region(&mut |this| body(this, index.name()), &mut goes_on))?;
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
        let region: Region = self.in_loop(|this| this.region(body, &mut goes_on))?;
        self.emit.repeat(Op::While(line), &[], Vec::new(), region.body);
        self.taken_exits.extend(region.exits);
        Err(Stop::Diverged)
    }
}
