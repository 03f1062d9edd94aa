//! Rough times, forward and reverse together, in units of one scalar multiplication. They only rank the ways to run
//! one nest of loops.

use super::{RowCopy, Spread, Spreads};
use crate::Activity;
use adjoin_ir::{Atom, Block, Kind, Loop, Op, Statement, Vars, Width};

/// The count of a loop that the source does not give.
const USUAL_COUNT: f64 = 24.0;
/// The lanes in a vector, between AVX2's and AVX-512's.
const LANES: f64 = 6.0;
/// Setting up a loop in lanes and summing its accumulators.
const LOOP_OVERHEAD: f64 = 24.0;
/// Moving one element between a lane and a place of its own.
const GATHER: f64 = 1.5;
/// How much longer that takes in a vector that is never full, whose lanes are set one by one in memory.
const PARTLY_FULL: f64 = 3.0;
/// Moving one of several consecutive elements.
const TRANSPOSE: f64 = 0.4;
/// The time of a body that is sooner run a few times than once under a mask.
const LIGHT: f64 = 23.0;

fn count(statement: &Statement) -> f64 {
    statement.args.first().and_then(|count| count.int()).map_or(USUAL_COUNT, |count| count as f64)
}

/// The time of a statement on scalars, given that of its blocks.
pub fn scalar(statement: &Statement, inside: f64) -> f64 {
    match statement.op {
        Op::For(_) | Op::While(_) => count(statement) * (inside + 1.0),
        Op::If | Op::Serial => 1.0 + 0.7 * inside,
        Op::Float(primitive) if primitive.is_cheap() => 1.0,
        Op::Float(primitive) if primitive.is_elementary() => 24.0,
        Op::Float(_) => 4.0,
        Op::Int(_) | Op::Box | Op::Get | Op::Put => 0.3,
        _ => 1.0,
    }
}

/// How to run a loop in lanes, which may be inside another.
pub fn width(repetition: &Statement, is_nested: bool) -> Width {
    let body: &Block = &repetition.blocks[0];
    let may_be_short: bool = is_nested && repetition.args[0].int().is_none();
    if body.any(&|inner| inner.op.is_loop()) {
        return if may_be_short { Width::WideIfLong } else { Width::Wide };
    }
    if body.statements.iter().map(one_by_one).sum::<f64>() <= LIGHT {
        return Width::Whole;
    }
    // A few lanes that take different branches share no work.
    if may_be_short && body.any(&|inner| inner.op == Op::If) { Width::NarrowIfLong } else { Width::Narrow }
}

/// The time of a statement and its blocks on scalars.
pub fn one_by_one(statement: &Statement) -> f64 {
    scalar(statement, statement.blocks.iter().flat_map(|block| &block.statements).map(one_by_one).sum())
}

pub fn in_lanes(repetition: &Statement, spreads: &Spreads, activity: &Activity, vars: &Vars) -> f64 {
    let vectors: f64 =
        if let Op::For(Loop { lanes: Some(Width::Wide | Width::WideIfLong), .. }) = repetition.op { 4.0 } else { 1.0 };
    let batch: f64 = vectors * LANES;
    let gather: f64 = GATHER * if count(repetition) < LANES { PARTLY_FULL } else { 1.0 };
    let estimate = Estimate { spreads, activity, vars, batch, gather };
    LOOP_OVERHEAD + (count(repetition) / batch).ceil() * batch * estimate.block(&repetition.blocks[0])
}

struct Estimate<'a> {
    spreads: &'a Spreads,
    activity: &'a Activity,
    vars: &'a Vars,
    batch: f64,
    gather: f64,
}

impl Estimate<'_> {
    /// The time for one lane's share.
    fn block(&self, block: &Block) -> f64 {
        block.statements.iter().map(|statement| self.statement(statement)).sum()
    }

    fn statement(&self, statement: &Statement) -> f64 {
        let inside: f64 = statement.blocks.iter().map(|block| self.block(block)).sum();
        let differs = |&atom: &Atom| self.spreads.of_atom(atom) != Spread::Uniform;
        match statement.op {
            Op::For(_)
                if !differs(&statement.args[0])
                    && RowCopy::of(statement, self.vars).is_some_and(|copy| !self.activity.contains(copy.table)) =>
            {
                count(statement) * TRANSPOSE
            }
            Op::For(_) | Op::While(_) if statement.args.first().is_none_or(differs) => {
                count(statement) * (1.25 * inside + 0.25)
            }
            Op::For(_) => count(statement) * (inside + 1.0 / self.batch),
            // A running extremum, which few lanes beat.
            Op::If if statement.blocks[1].statements.iter().any(|inner| inner.op == Op::Serial) => 2.0 / LANES,
            Op::If => inside + 1.0 / LANES,
            Op::Serial => one_by_one(statement),
            Op::Load | Op::Store | Op::AccumulateAt => self.access(statement),
            Op::Int(_) | Op::Cast(_) | Op::Length if self.is_varying_integer(statement) => 0.6,
            Op::Int(_) | Op::Check => 0.3 / self.batch,
            _ if statement.args.iter().any(differs) => scalar(statement, 0.0) / LANES,
            _ => scalar(statement, 0.0) / self.batch,
        }
    }

    fn is_varying_integer(&self, statement: &Statement) -> bool {
        self.spreads.of_var(statement.var) == Spread::Varying
            && matches!(self.vars[statement.var].ty.kind(), Kind::Int(_))
    }

    fn access(&self, statement: &Statement) -> f64 {
        let (source, is_load) = (statement.target(), statement.op == Op::Load);
        let indices: &[Atom] = &statement.args[1..statement.args.len() - usize::from(!is_load)];
        let spreads: Vec<Spread> = indices.iter().map(|&index| self.spreads.of_atom(index)).collect();
        let Some((last, rows)) = spreads.split_last() else { return 0.0 };
        let (is_active, is_private): (bool, bool) = (self.activity.contains(source), self.spreads.is_private(source));
        match (last, rows.iter().all(|&row| row == Spread::Uniform)) {
            // The adjoints of all the lanes have to be added up.
            (Spread::Uniform, true) if is_active && !is_private => 1.0 / LANES + 5.0 / self.batch,
            (Spread::Uniform, true) if self.spreads.of_var(source) == Spread::Uniform => 1.0 / self.batch,
            (Spread::Uniform, true) => 1.0 / LANES,
            (Spread::Affine(Some(1)), true) if !is_private => 1.0 / LANES,
            _ => self.gather * if is_active { 2.0 } else { 1.0 } * if is_private { 2.0 } else { 1.0 },
        }
    }
}
