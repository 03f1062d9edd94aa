//! Leaves to a loop that carries differentiated floats only the work that has to be done in order.
//!
//! What does not depend on the state goes [`ahead`]. What the state does not depend on comes after, from the states
//! that the loop saves. Both run in lanes, and so does most of the reverse sweep of a [`linear`]ized recurrence.
//!
//! ```text
//! for i in 0..n { t += g(s);  s = f(s) }      for i in 0..n { saved[i] = s;  s = f(s) }
//!                                             for i in 0..n { t += g(saved[i]) }
//! ```

mod ahead;
mod carry;
mod linear;

pub use carry::in_cells;

use super::{cost, in_lanes};
use crate::optimize::{Restructure, copy, dead, simplify};
use crate::{Activity, Options};
use adjoin_ir::{Atom, Block, Builder, Comparison, IntOp, Loop, Op, Statement, Type, Var, Vars};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

/// The most that the parts may take of the whole loop's estimated time. They also cost memory and code.
const WORTHWHILE: f64 = 0.8;
/// A shorter loop does not repay setting up its parts, and a longer one would wait for their arrays.
const COUNTS: Range<usize> = 16..1 << 20;

/// Splits the innermost loops that are neither in lanes nor inside a loop that is.
pub fn split(block: &mut Block, activity: &Activity, vars: &mut Vars, options: Options) {
    let arrays: Vec<Arrays> = split_within(block, activity, vars, options);
    block.statements.splice(..0, arrays.into_iter().flat_map(|arrays| arrays.statements));
}

/// The statements that make the arrays of one split loop. They need only its count.
struct Arrays {
    count: Atom,
    statements: Vec<Statement>,
}

/// Gives the arrays that can be made before the block. The reverse sweep reads an array in place only if its block is
/// still running, so they leave as many branches as they can.
fn split_within(block: &mut Block, activity: &Activity, vars: &mut Vars, options: Options) -> Vec<Arrays> {
    let (mut defined, mut lifted): (HashSet<Atom>, Vec<Arrays>) = Default::default();
    for mut statement in std::mem::take(&mut block.statements) {
        let mut arrays: Vec<Arrays> = Vec::new();
        match Recurrence::of(&statement, activity, vars, options).and_then(|recurrence| recurrence.parts(vars)) {
            Some(parts) => arrays.push(choose(&mut statement, parts, vars, options)),
            None if statement.op.has_lanes() => {}
            None if statement.op.is_loop() => split(&mut statement.blocks[0], activity, vars, options),
            None => {
                arrays.extend(statement.blocks.iter_mut().flat_map(|arm| split_within(arm, activity, vars, options)))
            }
        }
        lifted.extend(arrays.extract_if(.., |arrays| !defined.contains(&arrays.count)));
        block.statements.extend(arrays.into_iter().flat_map(|arrays| arrays.statements));
        defined.insert(statement.var.into());
        block.statements.push(statement);
    }
    lifted
}

/// Turns a loop into a choice at run time between itself and its parts.
fn choose(whole: &mut Statement, mut parts: Vec<Statement>, vars: &mut Vars, options: Options) -> Arrays {
    let (mut builder, count): (Builder, Atom) = (Builder::new(vars), whole.args[0]);
    let shortest: usize = if options.costs { COUNTS.start } else { 0 };
    let bounds: [Atom; 2] = [
        builder.compare(Comparison::LessEqual, Atom::index(shortest), count),
        builder.compare(Comparison::Less, count, Atom::index(COUNTS.end)),
    ];
    let suits: Atom = builder.int(IntOp::And, &bounds);
    let is_split: Atom = builder.emit(Type::BOOL, Op::AndHasVectors, &[suits]);
    let len: Atom = builder.emit(Type::INDEX, Op::Select, &[is_split, count, Atom::index(0)]);
    let arrays = parts.extract_if(.., |part| part.op == Op::Allocate && part.args[0] == count);
    builder.statements.extend(arrays.map(|array| Statement { args: vec![len], ..array }));
    let arms: Vec<Block> = vec![Block::of(parts), Block::of(vec![whole.clone()])];
    *whole = Statement { var: builder.fresh(Type::UNIT), op: Op::If, args: vec![is_split], blocks: arms };
    Arrays { count, statements: builder.statements }
}

/// For some cells of the state, the array of what each holds when an iteration starts.
type Saved = BTreeMap<Var, Atom>;

/// Statements that end in a loop in lanes, and its estimated time.
type Planned = (Vec<Statement>, f64);

struct Recurrence {
    /// The loop, without its body.
    header: Statement,
    body: Block,
    /// The cells from outside that it does more to than add.
    state: BTreeSet<Var>,
    /// The variables from outside that need an adjoint.
    active: BTreeSet<Var>,
    /// Whether estimates decide. If not, every part that can be split off is.
    weighs_costs: bool,
}

impl Recurrence {
    fn of(statement: &Statement, activity: &Activity, vars: &Vars, options: Options) -> Option<Self> {
        let body: &Block = statement.blocks.first()?;
        let is_unfit = |inner: &Statement| {
            inner.op.is_loop()
                || matches!(inner.op, Op::Opaque(_) | Op::Checkpoint | Op::Allocate | Op::Grow | Op::Swap)
        };
        let is_short: bool = statement.args.first()?.int().is_some_and(|count| count < COUNTS.start as i128);
        let is_serial: bool = matches!(statement.op, Op::For(Loop { lanes: None, backwards: false, .. }));
        if !is_serial || is_short && options.costs || body.any(&is_unfit) {
            return None;
        }
        let state: BTreeSet<Var> = body.carried_cells();
        let active: BTreeSet<Var> = body.free_variables().into_iter().filter(|&var| activity.contains(var)).collect();
        let header = Statement { blocks: Vec::new(), args: statement.args.clone(), ..*statement };
        let recurrence = Self { header, body: body.clone(), state, active, weighs_costs: options.costs };
        let is_carried_in_cells: bool =
            recurrence.core().written_outside().iter().all(|&var| matches!(vars[var].ty, Type::Cell(_)));
        (is_carried_in_cells && !recurrence.state.is_disjoint(&recurrence.active)).then_some(recurrence)
    }

    /// The statements that stand for the loop, unless it is best left whole.
    fn parts(mut self, vars: &mut Vars) -> Option<Vec<Statement>> {
        let mut parts: Vec<Statement> = self.move_ahead(vars).unwrap_or_default();
        match self.leave_rest_behind(vars) {
            Some(statements) => parts.extend(statements),
            None if parts.is_empty() => return None,
            None => parts.push(self.another(self.body.clone(), vars)),
        }
        Some(parts)
    }

    fn leave_rest_behind(&mut self, vars: &mut Vars) -> Option<Vec<Statement>> {
        let mut builder: Builder = Builder::new(vars);
        let mut saved: Saved =
            self.state.clone().into_iter().map(|cell| (cell, self.array_for(&mut builder, cell))).collect();
        let rest: Block = self.resumed(&mut builder, &self.body, &saved, |_, _| {});
        let (after, time): Planned = match rest.written_outside().is_empty() {
            true => (Vec::new(), 0.0),
            false => self.in_lanes(rest, builder.vars)?,
        };
        let read: BTreeSet<Var> = Block::of(after.clone()).free_variables();
        saved.retain(|_, array| array.var().is_some_and(|array| read.contains(&array)));
        let core: Vec<Statement> = self.linearized(&saved, builder.vars).or_else(|| {
            let core: Block = self.saving(&mut builder, &saved, self.core());
            (!after.is_empty() && self.pays(self.time(&core) + time, self.time(&self.body)))
                .then(|| vec![self.another(core, builder.vars)])
        })?;
        Some([builder.statements, core, after].concat())
    }

    /// The part of the body that advances the state.
    fn core(&self) -> Block {
        keeping(self.body.clone(), &self.state)
    }

    fn index(&self) -> Atom {
        self.body.formals[0].into()
    }

    fn pays(&self, after: f64, before: f64) -> bool {
        !self.weighs_costs || after < WORTHWHILE * before
    }

    /// The estimated time of the loop with another body, one iteration at a time.
    fn time(&self, body: &Block) -> f64 {
        cost::one_by_one(&self.serial(body.clone()))
    }

    /// The loop with another body.
    fn serial(&self, body: Block) -> Statement {
        Statement { blocks: vec![Block { formals: self.body.formals.clone(), ..body }], ..self.header.clone() }
    }

    /// A second loop, with new names for all that it binds.
    fn another(&self, body: Block, vars: &mut Vars) -> Statement {
        copy(&[self.serial(body)], HashMap::new(), vars).0.remove(0)
    }

    fn in_lanes(&self, body: Block, vars: &mut Vars) -> Option<Planned> {
        let mut part: Block = Block::of(vec![self.another(body, vars)]);
        part.formals = part.free_variables().into_iter().collect();
        simplify(&mut part, vars, Restructure::Freely);
        let activity: Activity = Activity::of(&part, &Vec::from_iter(self.active.iter().copied()), vars);
        in_lanes(part.statements.pop()?, false, &activity, vars).ok()
    }

    /// An array with one element for each iteration, for what a variable is or holds.
    fn array_for(&mut self, builder: &mut Builder, var: Var) -> Atom {
        let array: Var =
            builder.nest(Type::Array(builder.vars[var].ty.kind()), Op::Allocate, &self.header.args, Vec::new());
        self.active.extend(self.active.contains(&var).then_some(array));
        array.into()
    }

    /// A body that first saves the state.
    fn saving(&self, builder: &mut Builder, saved: &Saved, body: Block) -> Block {
        builder.block(|builder| {
            for (&cell, &array) in saved {
                let value: Atom = builder.get(cell.into());
                builder.effect(Op::Store, &[array, self.index(), value]);
            }
            builder.statements.extend(body.statements);
        })
    }

    /// A body on cells of its own, which start from the saved state. `finish` is given each one's name and first value.
    fn resumed(
        &self,
        builder: &mut Builder,
        body: &Block,
        saved: &Saved,
        finish: impl FnOnce(&mut Builder, &BTreeMap<Var, [Atom; 2]>),
    ) -> Block {
        builder.block(|builder| {
            let own = |(&cell, &array): (&Var, &Atom)| {
                let ty: Type = builder.vars[cell].ty;
                let start: Atom = builder.emit(Type::Value(ty.kind()), Op::Load, &[array, self.index()]);
                (cell, [builder.emit(ty, Op::Box, &[start]), start])
            };
            let cells: BTreeMap<Var, [Atom; 2]> = saved.iter().map(own).collect();
            let names: HashMap<Var, Atom> = cells.iter().map(|(&cell, &[own, _])| (cell, own)).collect();
            builder.statements.extend(copy(&body.statements, names, builder.vars).0);
            finish(builder, &cells);
        })
    }
}

/// The body without what neither its checks nor these cells and arrays need.
fn keeping(mut body: Block, kept: &BTreeSet<Var>) -> Block {
    let formals: Vec<Var> = std::mem::replace(&mut body.formals, kept.iter().copied().collect());
    dead::remove(&mut body);
    Block { formals, ..body }
}
