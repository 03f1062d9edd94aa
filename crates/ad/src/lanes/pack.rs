//! Gathers each lane's row once, where an inner loop would gather it again and again.
//!
//! ```text
//! for c in 0..k { for j in 0..d { x[i][j] } }      for j in 0..d { row[j] = x[i][j] }
//!                                                  for c in 0..k { for j in 0..d { row[j] } }
//! ```

use super::{RowCopy, Spread, Spreads};
use crate::linear::Indices;
use crate::optimize::{copy, written_by};
use adjoin_ir::{Atom, Block, Builder, Comparison, Kind, Op, Statement, Type, Var, Vars};
use std::collections::{BTreeSet, HashMap};

pub fn invariant_gathers(block: &mut Block, spreads: &Spreads, vars: &mut Vars) {
    let mut builder: Builder = Builder::new(vars);
    for mut statement in std::mem::take(&mut block.statements) {
        if statement.op.is_loop() {
            let mut changing: BTreeSet<Var> = written_by(&statement);
            changing.extend(&statement.blocks[0].formals);
            let conditions: Vec<Step> = statement.args.first().map(|&count| Step::Runs(count)).into_iter().collect();
            let mut packer = Packer { builder: &mut builder, spreads, changing, path: conditions, is_repeated: true };
            packer.block(&mut statement.blocks[0]);
            // Consecutive floats are worth packing even for one use.
            (packer.changing, packer.path, packer.is_repeated) = (written_by(&statement), Vec::new(), false);
            if RowCopy::of(&statement, packer.builder.vars).is_none() {
                packer.statements(std::slice::from_mut(&mut statement));
            }
        }
        if statement.op != Op::Serial {
            statement.blocks.iter_mut().for_each(|inner| invariant_gathers(inner, spreads, builder.vars));
        }
        builder.statements.push(statement);
    }
    block.statements = builder.statements;
}

/// Something on the way to a load that is the same on each iteration of the repeating loop.
enum Step {
    Compute(Statement),
    Runs(Atom),
    Branch(Atom, usize),
    /// The loop along the row, with its count and its counter.
    Row(Atom, Var),
}

struct Packer<'a, 'b> {
    /// Emits before the repeating loop.
    builder: &'a mut Builder<'b>,
    spreads: &'a Spreads,
    changing: BTreeSet<Var>,
    path: Vec<Step>,
    /// Whether the loop along the row stands inside another.
    is_repeated: bool,
}

impl Packer<'_, '_> {
    fn row(&self) -> Option<(Atom, Var)> {
        self.path
            .iter()
            .find_map(|step| if let Step::Row(count, counter) = step { Some((*count, *counter)) } else { None })
    }

    fn block(&mut self, block: &mut Block) {
        self.statements(&mut block.statements);
    }

    fn statements(&mut self, statements: &mut [Statement]) {
        let outer: usize = self.path.len();
        for statement in statements {
            let is_invariant: bool = statement.operands().all(|operand| !self.changing.contains(&operand));
            match (statement.op, self.row()) {
                (Op::If, _) if is_invariant => {
                    for (branch, inner) in statement.blocks.iter_mut().enumerate() {
                        self.within(Step::Branch(statement.args[0], branch), inner);
                    }
                }
                (Op::For(_), None) if is_invariant && self.spreads.of_atom(statement.args[0]) == Spread::Uniform => {
                    let body: &mut Block = &mut statement.blocks[0];
                    self.within(Step::Row(statement.args[0], body.formals[0]), body);
                }
                (Op::Load, Some((_, counter)))
                    if is_invariant
                        && self.is_gather(statement)
                        && (self.is_repeated || self.is_run(statement, counter)) =>
                {
                    statement.args = vec![self.pack(statement), counter.into()];
                    self.changing.insert(statement.var);
                }
                (op, _) if is_invariant && (op.is_arithmetic() || matches!(op, Op::Load | Op::Length)) => {
                    self.path.push(Step::Compute(statement.clone()));
                }
                _ => _ = self.changing.insert(statement.var),
            }
        }
        self.path.truncate(outer);
    }

    fn within(&mut self, step: Step, block: &mut Block) {
        self.path.push(step);
        self.block(block);
        self.path.pop();
    }

    fn is_gather(&self, load: &Statement) -> bool {
        let Some((&last, rows)) = load.args[1..].split_last() else { return false };
        let is_contiguous: bool = matches!(self.spreads.of_atom(last), Spread::Uniform | Spread::Affine(Some(1)));
        self.builder.vars[load.var].ty.kind() == Kind::Float
            && (!is_contiguous || rows.iter().any(|&row| self.spreads.of_atom(row) != Spread::Uniform))
    }

    /// Whether the load goes along a table, one float for each step of the counter.
    fn is_run(&self, load: &Statement, counter: Var) -> bool {
        let computed = self
            .path
            .iter()
            .filter_map(|step| if let Step::Compute(statement) = step { Some(statement.clone()) } else { None });
        let indices: Indices = Indices::of(&Block { formals: vec![counter], ..Block::of(computed.collect()) });
        let strides: Option<Vec<i64>> = load.args[1..].iter().map(|&index| Some(indices.form(index)?.stride)).collect();
        self.builder.vars[load.target()].ty == Type::Table(Kind::Float)
            && matches!(strides.as_deref(), Some([rows @ .., 1]) if rows.iter().all(|&stride| stride == 0))
    }

    /// Emits a copy of the way to the load that stores what it loads, and gives the array.
    fn pack(&mut self, load: &Statement) -> Atom {
        let (count, counter): (Option<Atom>, Option<Var>) = self.row().unzip();
        let (builder, path): (&mut Builder, &[Step]) = (self.builder, &self.path);
        // A count that is computed on the way is not there yet.
        let len: Atom = count
            .filter(|count| !path.iter().any(|step| matches!(step, Step::Compute(inner) if *count == inner.var.into())))
            .unwrap_or(Atom::index(0));
        let array: Atom = builder.emit(Type::Array(Kind::Float), Op::Allocate, &[len]);
        let innermost: Block = builder.block(|builder| {
            builder.statements.push(load.clone());
            builder.effect(Op::Store, &[array, counter.map_or(Atom::UNIT, Atom::from), load.var.into()]);
        });
        let whole: Block = path
            .iter()
            .rev()
            .fold(innermost, |inner, step| builder.block(|builder| step.around(builder, inner, array)));
        builder.statements.extend(copy(&whole.statements, HashMap::new(), builder.vars).0);
        array
    }
}

impl Step {
    fn around(&self, builder: &mut Builder, inner: Block, array: Atom) {
        match self {
            Self::Compute(statement) => {
                builder.statements.extend([statement.clone()].into_iter().chain(inner.statements))
            }
            Self::Runs(count) => {
                let runs: Atom = builder.compare(Comparison::Less, Atom::index(0), *count);
                Self::Branch(runs, 0).around(builder, inner, array);
            }
            Self::Branch(condition, branch) => {
                let mut blocks: Vec<Block> = vec![Block::default()];
                blocks.insert(*branch, inner);
                builder.control(Op::If, &[*condition], blocks);
            }
            Self::Row(count, counter) => {
                builder.effect(Op::Grow, &[array, *count]);
                builder.control(
                    Op::For(Default::default()),
                    &[*count],
                    vec![Block { formals: vec![*counter], ..inner }],
                );
            }
        }
    }
}
