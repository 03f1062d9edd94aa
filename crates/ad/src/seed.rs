//! Finds the sums whose adjoint is known before their terms are, because all that follows them is linear.
//!
//! ```text
//! for i in 0..n { total += term(i) }      let seed = 0.5 / n
//! prior + 0.5 * total / n                 for i in 0..n { total += term(i); back_term(seed) }
//! ```

use crate::optimize::{copy, mentions, written_by};
use adjoin_ir::{Atom, Builder, Guard, Kind, Op, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use slotmap::SecondaryMap;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The longest chain of steps to follow from a sum, which keeps the search linear.
const STEPS: usize = 64;

/// How to compute the adjoint of a sum.
pub struct Recipe {
    pub total: Var,
    /// The statement before which it is needed.
    pub position: usize,
    /// Later statements that the factors come from.
    ahead: Vec<Statement>,
    start: Atom,
    factors: Vec<Factor>,
}

#[derive(Clone, Copy)]
enum Factor {
    Times(Atom),
    Over(Atom),
}

impl Recipe {
    pub fn emit(&self, builder: &mut Builder) -> Atom {
        let (ahead, names): (Vec<Statement>, HashMap<Var, Atom>) = copy(&self.ahead, HashMap::new(), builder.vars);
        builder.statements.extend(ahead);
        let renamed = |atom: Atom| atom.var().and_then(|var| names.get(&var).copied()).unwrap_or(atom);
        self.factors.iter().rev().fold(self.start, |seed, factor| {
            let factor: Atom = match *factor {
                Factor::Times(factor) => renamed(factor),
                Factor::Over(divisor) => builder.emit(Type::FLOAT, Op::Float(Primitive::Recip), &[renamed(divisor)]),
            };
            builder.emit(Type::FLOAT, Op::Scale(Guard::OnRetry), &[seed, factor])
        })
    }
}

/// The recipes for the sums of one block. `result` has the adjoint 1, and `known` holds those of outer sums.
pub fn recipes(
    statements: &[Statement],
    result: Option<Atom>,
    known: &SecondaryMap<Var, Atom>,
    uses: &SecondaryMap<Var, usize>,
    vars: &Vars,
) -> Vec<Recipe> {
    let mut summed: BTreeSet<Var> = BTreeSet::new();
    let mut first_loops: BTreeMap<Var, usize> = BTreeMap::new();
    for (position, statement) in
        statements.iter().enumerate().rev().filter(|(_, statement)| !statement.blocks.is_empty())
    {
        first_loops.extend(written_by(statement).into_iter().map(|cell| (cell, position)));
        statement.walk(&mut |inner| summed.extend(inner.written().filter(|_| inner.op == Op::Accumulate)));
    }
    first_loops.retain(|&cell, _| vars[cell].ty == Type::Cell(Kind::Float) && summed.contains(&cell));
    if first_loops.is_empty() {
        return Vec::new();
    }
    let positions: HashMap<Var, usize> =
        statements.iter().enumerate().map(|(at, statement)| (statement.var, at)).collect();
    let users: HashMap<Var, usize> = statements
        .iter()
        .enumerate()
        .flat_map(|(at, statement)| statement.operands().map(move |var| (var, at)))
        .collect();
    let search = Search { statements, positions, users, result, known, uses, vars };
    first_loops.into_iter().filter_map(|(total, position)| search.recipe(total, position)).collect()
}

struct Search<'a> {
    statements: &'a [Statement],
    positions: HashMap<Var, usize>,
    /// The last statement of the block that has each variable as an operand.
    users: HashMap<Var, usize>,
    result: Option<Atom>,
    known: &'a SecondaryMap<Var, Atom>,
    uses: &'a SecondaryMap<Var, usize>,
    vars: &'a Vars,
}

impl Search<'_> {
    fn recipe(&self, total: Var, position: usize) -> Option<Recipe> {
        let (mut value, mut factors): (Var, Vec<Factor>) = (self.only_read(total, position)?, Vec::new());
        for _ in 0..STEPS {
            if self.uses.get(value) != Some(&1) {
                return None;
            }
            if self.result == Some(value.into()) {
                return self.finish(total, position, Atom::float(1.0), factors);
            }
            let at: usize = *self.users.get(&value)?;
            let user: &Statement = &self.statements[at];
            let other: Atom = user.args.iter().copied().find(|&arg| arg != value.into()).unwrap_or(Atom::UNIT);
            let is_first: bool = user.args[0] == value.into();
            value = match user.op {
                Op::Accumulate if let Some(&start) = self.known.get(user.target()) => {
                    return self.finish(total, position, start, factors);
                }
                Op::Accumulate | Op::Put => self.only_read(user.target(), at + 1)?,
                Op::Box => self.only_read(user.var, at + 1)?,
                Op::Float(primitive) => {
                    factors.extend(match primitive {
                        Primitive::Add | Primitive::Narrow => None,
                        Primitive::Sub if is_first => None,
                        Primitive::Sub | Primitive::Neg => Some(Factor::Times(Atom::float(-1.0))),
                        Primitive::Mul => Some(Factor::Times(other)),
                        Primitive::Div if is_first => Some(Factor::Over(other)),
                        _ => return None,
                    });
                    user.var
                }
                _ => return None,
            };
        }
        None
    }

    /// The one read of a cell of this block, if from `position` on it is only added to before that read.
    fn only_read(&self, cell: Var, position: usize) -> Option<Var> {
        self.positions.get(&cell)?;
        let mut users = self.statements[position..].iter().filter(|statement| mentions(statement, cell));
        let read: &Statement = users.next_back().filter(|last| last.op == Op::Get)?;
        let mut is_only_summed: bool = true;
        for user in users {
            user.walk(&mut |inner| {
                is_only_summed &= inner.op == Op::Accumulate || inner.operands().all(|var| var != cell)
            });
        }
        is_only_summed.then_some(read.var)
    }

    /// The recipe, if every factor can be computed before the sum.
    fn finish(&self, total: Var, position: usize, start: Atom, factors: Vec<Factor>) -> Option<Recipe> {
        let mut pending: Vec<Var> =
            factors.iter().filter_map(|&(Factor::Times(atom) | Factor::Over(atom))| atom.var()).collect();
        let mut ahead: BTreeSet<usize> = BTreeSet::new();
        while let Some(var) = pending.pop() {
            let Some(&at) = self.positions.get(&var).filter(|&&at| at >= position && !ahead.contains(&at)) else {
                continue;
            };
            let statement: &Statement = &self.statements[at];
            let reads_table: bool = matches!(statement.op, Op::Load | Op::Length)
                && matches!(self.vars[statement.target()].ty, Type::Table(_));
            if !(statement.op.is_arithmetic() || reads_table) || ahead.len() == STEPS {
                return None;
            }
            ahead.insert(at);
            pending.extend(statement.operands());
        }
        let ahead: Vec<Statement> = ahead.into_iter().map(|at| self.statements[at].clone()).collect();
        Some(Recipe { total, position, ahead, start, factors })
    }
}
