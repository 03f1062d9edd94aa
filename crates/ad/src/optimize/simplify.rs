//! One pass forwards that folds constants, shares equal work, and reads cells and elements from their last write.

use super::algebra::{self, Rewrite};
use super::{dead, select, written_by};
use adjoin_ir::{Atom, Block, Comparison, Op, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use slotmap::SecondaryMap;
use std::collections::{BTreeSet, HashMap};

/// Whether statements may move from one block to another.
#[derive(Clone, Copy, PartialEq)]
pub enum Restructure {
    Freely,
    /// Each block is tied to the one that reverses it.
    Never,
}

pub fn simplify(function: &mut Block, vars: &mut Vars, restructure: Restructure) {
    let mut resized: BTreeSet<Var> = BTreeSet::new();
    function.walk(&mut |statement| {
        resized.extend(statement.written().filter(|_| matches!(statement.op, Op::Grow | Op::Swap)));
    });
    let mut simplifier = Simplifier { vars, restructure, resized, facts: Facts::default() };
    simplifier.block(function, None);
    dead::remove(function);
}

/// An operation, its operands, and the version of the cell or array that it reads.
type Key = (Op, Vec<Atom>, usize);

#[derive(Default)]
struct Facts {
    replacements: SecondaryMap<Var, Atom>,
    definitions: SecondaryMap<Var, (Op, Vec<Atom>)>,
    /// The results of the operations that have run on every path to here.
    known: HashMap<Key, Atom>,
    /// The changes to `known`, for undoing them at the end of a block.
    trail: Vec<(Key, Option<Atom>)>,
    versions: SecondaryMap<Var, usize>,
    latest_version: usize,
}

impl Facts {
    fn key(&self, op: Op, args: &[Atom]) -> Key {
        let version: Option<&usize> = args.first().and_then(|source| self.versions.get(source.var()?));
        (op, args.to_vec(), version.copied().unwrap_or(0))
    }

    fn recall(&self, op: Op, args: &[Atom]) -> Option<Atom> {
        self.known.get(&self.key(op, args)).copied()
    }

    fn learn(&mut self, op: Op, args: &[Atom], result: Atom) {
        let key: Key = self.key(op, args);
        self.trail.push((key.clone(), self.known.insert(key, result)));
    }

    fn forget_since(&mut self, mark: usize) {
        for (key, earlier) in self.trail.drain(mark..).rev() {
            match earlier {
                Some(result) => self.known.insert(key, result),
                None => self.known.remove(&key),
            };
        }
    }

    fn change(&mut self, vars: impl IntoIterator<Item = Var>) {
        self.latest_version += 1;
        self.versions.extend(vars.into_iter().map(|var| (var, self.latest_version)));
    }

    fn resolve(&self, atom: Atom) -> Atom {
        atom.var().and_then(|var| self.replacements.get(var)).copied().unwrap_or(atom)
    }
}

struct Simplifier<'a> {
    vars: &'a mut Vars,
    restructure: Restructure,
    resized: BTreeSet<Var>,
    facts: Facts,
}

impl Simplifier<'_> {
    /// `given` is an operation whose result is known inside the block.
    fn block(&mut self, block: &mut Block, given: Option<(Op, &[Atom], Atom)>) {
        let mark: usize = self.facts.trail.len();
        if let Some((op, args, result)) = given {
            self.facts.learn(op, args, result);
        }
        for statement in std::mem::take(&mut block.statements) {
            self.statement(statement, &mut block.statements);
        }
        block.result = self.facts.resolve(block.result);
        self.facts.forget_since(mark);
    }

    fn statement(&mut self, mut statement: Statement, out: &mut Vec<Statement>) {
        statement.args.iter_mut().for_each(|arg| *arg = self.facts.resolve(*arg));
        match statement.op {
            Op::If => self.branch(statement, out),
            _ if !statement.blocks.is_empty() => self.repetition(statement, out),
            Op::Check if self.truth(statement.args[0]) == Some(true) => {}
            Op::Check => {
                self.facts.learn(Op::Check, &statement.args, Atom::bool(true));
                out.push(statement);
            }
            op if op.written_operands() > 0 => self.write(statement, out),
            op if op.is_arithmetic() || matches!(op, Op::Get | Op::Load | Op::Length | Op::Position) => {
                self.value(statement, out)
            }
            _ => {
                match statement.op {
                    Op::Box => self.facts.learn(Op::Get, &[statement.var.into()], statement.args[0]),
                    Op::Allocate | Op::Zeros if !self.resized.contains(&statement.var) => {
                        self.facts.definitions.insert(statement.var, (statement.op, statement.args.clone()));
                    }
                    _ => {}
                }
                out.push(statement);
            }
        }
    }

    fn truth(&self, condition: Atom) -> Option<bool> {
        let known: Atom = self.facts.recall(Op::Check, &[condition]).unwrap_or(condition);
        known.literal().map(|_| known == Atom::bool(true))
    }

    fn value(&mut self, mut statement: Statement, out: &mut Vec<Statement>) {
        let definitions: &SecondaryMap<Var, (Op, Vec<Atom>)> = &self.facts.definitions;
        let definition = |atom: Atom| definitions.get(atom.var()?).map(|(op, args)| (*op, args.as_slice()));
        let known: Option<Atom> = loop {
            match algebra::rewrite(statement.op, &statement.args, &definition, self.vars) {
                Rewrite::Value(value) => break Some(value),
                Rewrite::Step(op, args) => (statement.op, statement.args) = (op, args),
                Rewrite::Same => match (statement.op, definition(statement.args[0])) {
                    (Op::Length, Some((Op::Allocate | Op::Zeros, len))) => break Some(len[0]),
                    _ => break self.facts.recall(statement.op, &statement.args),
                },
            }
        };
        if let Some(value) = known {
            self.facts.replacements.insert(statement.var, value);
            return;
        }
        self.facts.learn(statement.op, &statement.args, statement.var.into());
        if statement.op.is_arithmetic() {
            self.facts.definitions.insert(statement.var, (statement.op, statement.args.clone()));
        }
        out.push(statement);
    }

    fn write(&mut self, mut statement: Statement, out: &mut Vec<Statement>) {
        let last: usize = statement.args.len() - 1;
        if matches!(statement.op, Op::Accumulate | Op::AccumulateAt) && statement.args[last] == Atom::float(-0.0) {
            return;
        }
        if statement.op == Op::Accumulate
            && let Some(old) = self.facts.recall(Op::Get, &statement.args[..1])
        {
            let sum: Var = self.vars.insert(adjoin_ir::VarInfo { name: String::new(), ty: Type::FLOAT });
            self.value(
                Statement {
                    var: sum,
                    op: Op::Float(Primitive::Add),
                    args: vec![old, statement.args[1]],
                    blocks: Vec::new(),
                },
                out,
            );
            (statement.op, statement.args[1]) = (Op::Put, self.facts.resolve(sum.into()));
        }
        self.facts.change(statement.written());
        match statement.op {
            Op::Put => self.facts.learn(Op::Get, &statement.args[..last], statement.args[last]),
            Op::Store => self.facts.learn(Op::Load, &statement.args[..last], statement.args[last]),
            _ => {}
        }
        out.push(statement);
    }

    fn branch(&mut self, mut statement: Statement, out: &mut Vec<Statement>) {
        let condition: Atom = statement.args[0];
        let may_move: bool = self.restructure == Restructure::Freely;
        if let Some(truth) = self.truth(condition).filter(|_| may_move) {
            let taken: Block = statement.blocks.swap_remove(usize::from(!truth));
            return taken.statements.into_iter().for_each(|inner| self.statement(inner, out));
        }
        let written: BTreeSet<Var> = written_by(&statement);
        let before: Vec<(Var, usize)> =
            written.iter().map(|&var| (var, self.facts.versions.get(var).copied().unwrap_or(0))).collect();
        for (block, truth) in statement.blocks.iter_mut().zip([true, false]) {
            self.block(block, Some((Op::Check, &[condition], Atom::bool(truth))));
            self.facts.versions.extend(before.iter().copied());
        }
        match may_move.then(|| select::flatten(&statement, self.vars)).flatten() {
            Some(flat) => flat.into_iter().for_each(|inner| self.statement(inner, out)),
            None => {
                self.facts.change(written);
                out.push(statement);
            }
        }
    }

    fn repetition(&mut self, mut statement: Statement, out: &mut Vec<Statement>) {
        let written: BTreeSet<Var> = written_by(&statement);
        self.facts.change(written.iter().copied());
        let body: &mut Block = &mut statement.blocks[0];
        let bound: Option<[Atom; 2]> = body.formals.first().map(|&index| [index.into(), statement.args[0]]);
        self.block(
            body,
            bound.as_ref().map(|bound| (Op::Compare(Comparison::Less), bound.as_slice(), Atom::bool(true))),
        );
        self.facts.change(written);
        out.push(statement);
    }
}
