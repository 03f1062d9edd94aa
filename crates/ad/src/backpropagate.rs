//! The reverse transform: a backpropagator closure for each let-binding (Pearlmutter and Siskind, 2008).
//!
//! ```text
//! for i in 0..n {            for i in 0..n {
//!     let y = sin(x)             let y = sin(x);  let dy = box(0);  let back_y = || dx += get(dy) * cos(x)
//!     total += y                 total += y;                        let back_t = || dy += get(dtotal)
//! }                              push(|| { back_t(); back_y() })
//!                            }
//!                            let back_for = || for i in (0..n).rev() { pop()() }
//! ```

use crate::activity::Activity;
use crate::eager::Sum;
use crate::seed::{self, Recipe};
use crate::{Options, checkpoint, slope, use_counts};
use adjoin_ir::{Atom, Block, Builder, IntOp, Loop, Op, Statement, Type, Var, Vars};
use slotmap::SecondaryMap;
use std::collections::BTreeSet;

/// A function in closure form.
pub struct Backpropagators {
    /// The function, with an adjoint formal for each active input.
    pub function: Block,
    /// The adjoints that only the backpropagators of their own block, and those inside it, touch.
    pub(crate) adjoints: BTreeSet<Var>,
}

/// Adding to this gives the addend exactly, which lets the addition fold away.
const NOTHING: f64 = -0.0;

/// Gives each let-binding of the function a backpropagator, and runs them after it with a seed of 1.
pub fn backpropagate(mut function: Block, active: &[Var], vars: &mut Vars, options: Options) -> Backpropagators {
    let activity: Activity = Activity::of(&function, active, vars);
    let mut transform = Transform {
        activity,
        options,
        adjoint_of: SecondaryMap::new(),
        adjoints: BTreeSet::new(),
        uses: use_counts(&function),
        seeds: SecondaryMap::new(),
        depths: SecondaryMap::new(),
        loops: 0,
        in_lanes: false,
    };
    let mut builder: Builder = Builder::new(vars);
    for &input in active {
        let adjoint: Var = builder.fresh(adjoint_type(builder.vars[input].ty));
        transform.adjoint_of.insert(input, adjoint);
        function.formals.push(adjoint);
    }
    let backpropagator: Var =
        transform.block(&mut builder, std::mem::take(&mut function.statements), Some(function.result));
    builder.effect(Op::Call, &[backpropagator.into()]);
    function.statements = builder.statements;
    checkpoint::remove_requests(&mut function, true);
    crate::check(&function, vars);
    Backpropagators { function, adjoints: transform.adjoints }
}

fn adjoint_type(ty: Type) -> Type {
    match ty {
        Type::Array(kind) | Type::Table(kind) => Type::Array(kind),
        other => Type::Cell(other.kind()),
    }
}

pub(crate) struct Transform {
    activity: Activity,
    pub options: Options,
    pub adjoint_of: SecondaryMap<Var, Var>,
    adjoints: BTreeSet<Var>,
    uses: SecondaryMap<Var, usize>,
    /// The adjoint of each sum for which it is known before the terms are.
    pub seeds: SecondaryMap<Var, Atom>,
    /// How many loops enclose the definition of each active variable.
    pub depths: SecondaryMap<Var, usize>,
    /// How many loops enclose the current statement.
    pub loops: usize,
    in_lanes: bool,
}

impl Transform {
    fn adjoint(&self, atom: Atom) -> Option<Atom> {
        atom.var().filter(|&var| self.activity.contains(var)).map(|var| self.adjoint_of[var].into())
    }

    /// Lets a copy of a cell or an array stand for it.
    pub(crate) fn share_adjoint(&mut self, original: Var, copy: Var) {
        if let Some(Atom::Var(adjoint)) = self.adjoint(original.into()) {
            self.activity.insert(copy);
            self.adjoint_of.insert(copy, adjoint);
            self.depths.extend(self.depths.get(original).map(|&depth| (copy, depth)));
        }
    }

    fn send(&self, builder: &mut Builder, to: Atom, amount: Atom) {
        if let Some(adjoint) = self.adjoint(to) {
            builder.effect(Op::Accumulate, &[adjoint, amount]);
        }
    }

    /// Emits the statements with their backpropagators, and gives a closure that calls those last to first.
    pub fn block(&mut self, builder: &mut Builder, statements: Vec<Statement>, seeded: Option<Atom>) -> Var {
        let (mut backpropagators, mut arrays): (Vec<Var>, Vec<Var>) = (Vec::new(), Vec::new());
        let mut recipes: Vec<Recipe> = if self.options.eager {
            seed::recipes(&statements, seeded, &self.seeds, &self.uses, builder.vars)
        } else {
            Vec::new()
        };
        for (position, statement) in statements.into_iter().enumerate() {
            for recipe in recipes.extract_if(.., |recipe| recipe.position == position) {
                self.seeds.insert(recipe.total, recipe.emit(builder));
            }
            if !self.activity.involves(&statement) {
                builder.statements.push(statement);
                continue;
            }
            if self.activity.contains(statement.var) {
                let adjoint: Var = new_adjoint(builder, statement.var, Atom::index(0));
                self.adjoint_of.insert(statement.var, adjoint);
                self.adjoints.insert(adjoint);
                self.depths.insert(statement.var, self.loops);
                arrays.extend(Some(statement.var).filter(|_| statement.op == Op::Allocate));
            }
            let body: Block = if statement.blocks.is_empty() {
                self.simple(builder, statement)
            } else {
                self.nested(builder, statement)
            };
            backpropagators.push(builder.nest(Type::Function, Op::Closure, &[], vec![body]));
        }
        // An array may have grown since it was made.
        let lens: Vec<Atom> =
            arrays.iter().map(|&array| builder.emit(Type::INDEX, Op::Length, &[array.into()])).collect();
        let body: Block = builder.block(|builder| {
            for (&array, len) in arrays.iter().zip(lens) {
                builder.effect(Op::Grow, &[self.adjoint_of[array].into(), len]);
            }
            if let Some(result) = seeded {
                self.send(builder, result, Atom::float(1.0));
            }
            backpropagators.into_iter().rev().for_each(|closure| builder.effect(Op::Call, &[closure.into()]));
        });
        builder.nest(Type::Function, Op::Closure, &[], vec![body])
    }

    /// Emits a statement that has no blocks, and gives the body of its backpropagator.
    fn simple(&mut self, builder: &mut Builder, statement: Statement) -> Block {
        builder.statements.push(statement.clone());
        let early: Option<Atom> = slope::beside_value(builder, &statement);
        builder.block(|builder| self.reverse(builder, &statement, early))
    }

    fn reverse(&self, builder: &mut Builder, statement: &Statement, early_slope: Option<Atom>) {
        let (args, zero): (&[Atom], Atom) = (&statement.args, Atom::float(NOTHING));
        let subject: Var = statement.written().next().unwrap_or(statement.var);
        let own: Atom = self.adjoint_of[subject].into();
        let adjoint: Atom = match statement.op {
            Op::Allocate | Op::Grow => return,
            Op::Swap => return builder.effect(Op::Swap, &[own, self.adjoint(args[1]).expect("both are active")]),
            Op::Store | Op::AccumulateAt => builder.emit(Type::FLOAT, Op::Load, &[own, args[1]]),
            _ => builder.emit(Type::FLOAT, Op::Get, &[own]),
        };
        match statement.op {
            Op::Float(primitive) => {
                for (operand, &arg) in args.iter().enumerate().filter(|&(_, &arg)| self.adjoint(arg).is_some()) {
                    if let Some(amount) =
                        slope::pull_back(builder, statement, (primitive, operand), early_slope, adjoint)
                    {
                        self.send(builder, arg, amount);
                    }
                }
            }
            Op::Chain => {
                let amount: Atom = builder.emit(Type::FLOAT, Op::Scale(adjoin_ir::Guard::OnRetry), &[adjoint, args[2]]);
                self.send(builder, args[0], adjoint);
                self.send(builder, args[1], amount);
            }
            Op::Select => {
                for (arg, choices) in [(args[1], [args[0], adjoint, zero]), (args[2], [args[0], zero, adjoint])] {
                    let amount: Atom = builder.emit(Type::FLOAT, Op::Select, &choices);
                    self.send(builder, arg, amount);
                }
            }
            Op::Load => {
                let is_table: bool = matches!(builder.vars[statement.target()].ty, Type::Table(_));
                let position: Atom =
                    if is_table && args.len() > 2 { builder.emit(Type::INDEX, Op::Position, args) } else { args[1] };
                builder.effect(Op::AccumulateAt, &[self.adjoint_of[statement.target()].into(), position, adjoint]);
            }
            _ => {
                // What was overwritten had no part in anything later.
                match statement.op {
                    Op::Put => builder.effect(Op::Put, &[own, zero]),
                    Op::Store => builder.effect(Op::Store, &[own, args[1], zero]),
                    _ => {}
                }
                self.send(builder, args[args.len() - 1], adjoint);
            }
        }
    }

    /// Emits a branch or a loop, and gives the body of its backpropagator.
    fn nested(&mut self, builder: &mut Builder, mut statement: Statement) -> Block {
        let sum: Option<Sum> = Sum::of(&statement, &self.activity)
            .filter(|sum| self.options.eager && self.pays_at_once(sum, &statement.blocks[0], builder.vars));
        let surroundings: (usize, bool) = (self.loops, self.in_lanes);
        self.loops += usize::from(statement.op.is_loop());
        self.in_lanes |= statement.op.has_lanes();
        let body: Block = match sum {
            Some(sum) => self.eager(builder, statement, &sum, surroundings.1),
            None if statement.op.is_loop() && checkpoint::is_asked(&statement.blocks[0]) => {
                self.checkpointed(builder, statement)
            }
            None if matches!(statement.op, Op::While(_)) => self.counted(builder, statement),
            None => {
                let resumed: Vec<Block> =
                    statement.blocks.iter_mut().map(|block| self.deferred(builder, block)).collect();
                let op: Op = if let Op::For(how) = statement.op {
                    Op::For(Loop { backwards: !how.backwards, ..how })
                } else {
                    statement.op
                };
                let body: Block = builder.block(|builder| builder.control(op, &statement.args, resumed));
                builder.statements.push(statement);
                body
            }
        };
        (self.loops, self.in_lanes) = surroundings;
        body
    }

    /// Makes a block leave its backpropagator on the tape, and gives a block that takes it off and calls it.
    fn deferred(&mut self, builder: &mut Builder, block: &mut Block) -> Block {
        let mut site: Var = Var::default();
        let transformed: Block = builder.block(|builder| {
            site = self.block(builder, std::mem::take(&mut block.statements), None);
            builder.effect(Op::Push, &[site.into()]);
        });
        block.statements = transformed.statements;
        Block { formals: block.formals.clone(), ..resume(builder, site, Vec::new()) }
    }

    /// A `while` loop is reversed by the count of its iterations. Its condition is never tested again.
    fn counted(&mut self, builder: &mut Builder, mut statement: Statement) -> Block {
        let counter: Atom = builder.emit(Type::Cell(Type::INDEX.kind()), Op::Box, &[Atom::index(0)]);
        let mut resumed: Block = self.deferred(builder, &mut statement.blocks[0]);
        let step: Block = builder.block(|builder| {
            let count: Atom = builder.emit(Type::INDEX, Op::Get, &[counter]);
            let next: Atom = builder.int(IntOp::WrappingAdd, &[count, Atom::index(1)]);
            builder.effect(Op::Put, &[counter, next]);
        });
        statement.blocks[0].statements.extend(step.statements);
        builder.statements.push(statement);
        let count: Atom = builder.emit(Type::INDEX, Op::Get, &[counter]);
        resumed.formals.push(builder.fresh(Type::INDEX));
        let op: Op = Op::For(Loop { backwards: true, ..Loop::default() });
        builder.block(|builder| builder.control(op, &[count], vec![resumed]))
    }
}

pub(crate) fn new_adjoint(builder: &mut Builder, var: Var, len: Atom) -> Var {
    match adjoint_type(builder.vars[var].ty) {
        ty @ Type::Array(_) => builder.nest(ty, Op::Zeros, &[len], Vec::new()),
        ty => builder.nest(ty, Op::Box, &[Atom::float(NOTHING)], Vec::new()),
    }
}

/// `pop()(args…)`. The closure comes back under the name that it was pushed by, which ties the two ends together.
pub(crate) fn resume(builder: &mut Builder, site: Var, args: Vec<Atom>) -> Block {
    builder.block(|builder| {
        builder.statements.push(Statement { var: site, op: Op::Pop, args: Vec::new(), blocks: Vec::new() });
        builder.effect(Op::Call, &[vec![site.into()], args].concat());
    })
}
