//! Reverses a loop a few iterations at a time, each time from a snapshot of its state.
//!
//! ```text
//! for i in 0..n { step }      for i in 0..n { now and then save; step }
//!                             let back_for = || for each snapshot, the last first {
//!                                 restore; step on to the next snapshot, and now and then save
//!                                 for each of those, the last first { restore; record the steps; reverse them }
//!                             }
//! ```
//!
//! With n iterations, each of the three levels holds the cube root of n states, and the body runs twice more.

mod snapshots;

use crate::backpropagate::Transform;
use crate::optimize::{copy, substitute, written_by};
use adjoin_ir::{Atom, Block, Builder, Comparison, IntOp, Kind, Loop, Op, Statement, Type, Var};
use adjoin_primitives::Primitive;
use snapshots::Snapshots;
use std::collections::{BTreeSet, HashMap};

/// How many iterations lie between the first snapshots of a loop that does not tell its length.
const OPEN_STRIDE: usize = 1 << 14;

/// Whether a loop with this body asks for checkpoints.
pub(crate) fn is_asked(body: &Block) -> bool {
    body.statements.iter().any(|statement| {
        statement.op == Op::Checkpoint || (!statement.op.is_loop() && statement.blocks.iter().any(is_asked))
    })
}

/// Removes the requests of a loop, and with `inner_too` those of the loops inside it.
pub(crate) fn remove_requests(block: &mut Block, inner_too: bool) {
    block.statements.retain(|statement| statement.op != Op::Checkpoint);
    for statement in block.statements.iter_mut().filter(|statement| inner_too || !statement.op.is_loop()) {
        statement.blocks.iter_mut().for_each(|inner| remove_requests(inner, inner_too));
    }
}

/// Emits `for index in 0..count`, or the same backwards.
fn repeat(builder: &mut Builder, count: Atom, backwards: bool, body: impl FnOnce(&mut Builder, Atom)) {
    let index: Var = builder.fresh(Type::INDEX);
    let block: Block = builder.block(|builder| body(builder, index.into()));
    builder.control(
        Op::For(Loop { backwards, ..Loop::default() }),
        &[count],
        vec![Block { formals: vec![index], ..block }],
    );
}

/// A root of a count, rounded up.
fn root(builder: &mut Builder, primitive: Primitive, count: Atom) -> Atom {
    let count: Atom = builder.emit(Type::FLOAT, Op::Cast(Kind::Float), &[count]);
    let root: Atom = builder.emit(Type::FLOAT, Op::Float(primitive), &[count]);
    let whole: Atom = builder.emit(Type::INDEX, Op::Cast(Kind::INDEX), &[root]);
    builder.int(IntOp::WrappingAdd, &[whole, Atom::index(1)])
}

/// Some consecutive iterations.
#[derive(Clone, Copy)]
struct Stretch {
    first: Atom,
    count: Atom,
}

/// The names that the cells and arrays of the loop have in one run of it.
type Names = HashMap<Var, Atom>;

/// A loop that is run again.
struct Replay {
    body: Block,
    /// The cells and arrays that it changes, and whether it reads what each holds.
    state: Vec<(Var, bool)>,
    /// Copies of those that it only reads, since later code may change them.
    constants: Names,
}

impl Replay {
    /// Emits the body for one index, with no derivative, and gives its result.
    fn step(&self, builder: &mut Builder, mut names: Names, index: Atom) -> Atom {
        names.extend(self.body.formals.first().map(|&formal| (formal, index)));
        let (statements, names): (Vec<Statement>, Names) = copy(&self.body.statements, names, builder.vars);
        builder.statements.extend(statements);
        self.body.result.var().and_then(|result| names.get(&result).copied()).unwrap_or(self.body.result)
    }

    /// Emits a run with a snapshot before every `stride` iterations. With no count it is a `while` loop.
    ///
    /// Gives the snapshots and the number of iterations.
    fn run(
        &self,
        builder: &mut Builder,
        names: &Names,
        first: Atom,
        count: Option<Atom>,
        stride: Atom,
    ) -> (Snapshots, Atom) {
        let snapshots: Snapshots = Snapshots::new(builder, &self.state);
        let [done, due]: [Atom; 2] =
            [(); 2].map(|()| builder.emit(Type::Cell(Kind::INDEX), Op::Box, &[Atom::index(0)]));
        let iteration = |builder: &mut Builder, number: Atom| -> Atom {
            let next_due: Atom = builder.emit(Type::INDEX, Op::Get, &[due]);
            let is_due: Atom = builder.compare(Comparison::Equal, number, next_due);
            let saving: Block = builder.block(|builder| {
                let position: Atom = builder.int(IntOp::Div, &[number, stride]);
                snapshots.save(builder, names, position);
                let later: Atom = builder.int(IntOp::WrappingAdd, &[number, stride]);
                builder.effect(Op::Put, &[due, later]);
            });
            builder.control(Op::If, &[is_due], vec![saving, Block::default()]);
            let index: Atom = builder.int(IntOp::WrappingAdd, &[first, number]);
            self.step(builder, names.clone(), index)
        };
        if let Some(count) = count {
            repeat(builder, count, false, |builder, number| _ = iteration(builder, number));
            return (snapshots, count);
        }
        let mut goes_on: Atom = Atom::UNIT;
        let body: Block = builder.block(|builder| {
            let number: Atom = builder.emit(Type::INDEX, Op::Get, &[done]);
            let next: Atom = builder.int(IntOp::WrappingAdd, &[number, Atom::index(1)]);
            builder.effect(Op::Put, &[done, next]);
            goes_on = iteration(builder, number);
        });
        builder.control(Op::While(0), &[], vec![Block { result: goes_on, ..body }]);
        let count: Atom = builder.emit(Type::INDEX, Op::Get, &[done]);
        (snapshots, count)
    }

    /// Emits a loop over the snapshots, the last first, which restores each and hands on the iterations after it.
    fn each_snapshot(
        &self,
        builder: &mut Builder,
        (snapshots, stride): (&Snapshots, Atom),
        whole: Stretch,
        reverse: impl FnOnce(&mut Builder, Names, Stretch),
    ) {
        let taken: Atom = builder.int(IntOp::DivCeil, &[whole.count, stride]);
        repeat(builder, taken, true, |builder, position| {
            let mut names: Names = snapshots.restore(builder, position);
            names.extend(&self.constants);
            let skipped: Atom = builder.int(IntOp::WrappingMul, &[position, stride]);
            let left: Atom = builder.int(IntOp::WrappingSub, &[whole.count, skipped]);
            let first: Atom = builder.int(IntOp::WrappingAdd, &[whole.first, skipped]);
            let count: Atom = builder.int(IntOp::Min, &[left, stride]);
            reverse(builder, names, Stretch { first, count });
        });
    }
}

impl Transform {
    /// Emits a loop that asks for checkpoints, and gives the body of its backpropagator.
    pub(crate) fn checkpointed(&mut self, builder: &mut Builder, mut statement: Statement) -> Block {
        let written: BTreeSet<Var> = written_by(&statement);
        let mut body: Block = statement.blocks.remove(0);
        remove_requests(&mut body, false);
        let mut read: BTreeSet<Var> = BTreeSet::new();
        body.walk(&mut |inner| read.extend(inner.operands().filter(|_| matches!(inner.op, Op::Load | Op::Swap))));
        let is_storage = |var: &Var| matches!(builder.vars[*var].ty, Type::Cell(_) | Type::Array(_));
        let (state, constants): (Vec<Var>, Vec<Var>) =
            body.free_variables().into_iter().filter(is_storage).partition(|var| written.contains(var));
        let replay: Replay = Replay {
            constants: constants.into_iter().map(|var| (var, snapshots::duplicate(builder, var))).collect(),
            state: state.into_iter().map(|var| (var, read.contains(&var))).collect(),
            body,
        };

        let (first, count): (Atom, Option<Atom>) = (Atom::index(0), statement.args.first().copied());
        let is_call: bool = count == Some(Atom::index(1));
        let stride: Atom = count.map_or(Atom::index(OPEN_STRIDE), |count| {
            let side: Atom = root(builder, Primitive::Cbrt, count);
            builder.int(IntOp::WrappingMul, &[side, side])
        });
        let (outer, count): (Snapshots, Atom) = replay.run(builder, &Names::new(), first, count, stride);
        builder.block(|builder| {
            replay.each_snapshot(builder, (&outer, stride), Stretch { first, count }, |builder, names, stretch| {
                if is_call {
                    return self.reverse_stretch(builder, &replay.body, &names, stretch);
                }
                let stride: Atom = root(builder, Primitive::Sqrt, stretch.count);
                let inner: Snapshots = replay.run(builder, &names, stretch.first, Some(stretch.count), stride).0;
                replay.each_snapshot(builder, (&inner, stride), stretch, |builder, names, stretch| {
                    self.reverse_stretch(builder, &replay.body, &names, stretch);
                });
            });
        })
    }

    /// Emits both sweeps of some iterations. They work on copies of the state, and on the adjoints of the originals.
    fn reverse_stretch(&mut self, builder: &mut Builder, body: &Block, names: &Names, stretch: Stretch) {
        for (&original, copy) in names {
            copy.var().into_iter().for_each(|copy| self.share_adjoint(original, copy));
        }
        let forward: Block = builder.block(|builder| {
            repeat(builder, stretch.count, false, |builder, number| {
                let index: Atom = builder.int(IntOp::WrappingAdd, &[stretch.first, number]);
                let renamed =
                    |var: Var| if body.formals.contains(&var) { Some(index) } else { names.get(&var).copied() };
                for mut statement in body.statements.iter().cloned() {
                    substitute(&mut statement, &renamed);
                    builder.statements.push(statement);
                }
            });
        });
        // The new loop stands for the old one, which has been counted.
        self.loops -= 1;
        let backpropagator: Var = self.block(builder, forward.statements, None);
        self.loops += 1;
        builder.effect(Op::Call, &[backpropagator.into()]);
    }
}
