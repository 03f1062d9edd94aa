//! Chooses the loops whose iterations run side by side in SIMD lanes.
//!
//! The reverse of such a loop runs in lanes too: it writes where the forward loop wrote, and adds where it read.

mod cost;
mod extremum;
mod idioms;
mod independence;
mod pack;
mod recurrence;
mod spread;
mod state;
mod triangle;

pub use idioms::{Part, RowCopy, Stencil};
pub use independence::Refusal;
pub use spread::{Spread, Spreads};

use crate::optimize::dead;
use crate::{Activity, Options};
use adjoin_ir::{Block, Builder, Loop, Op, Statement, Var, Vars, Width};

/// Marks the loops to run in lanes, and gives the name of each other loop with the reason.
pub fn plan(function: &mut Block, active: &[Var], vars: &mut Vars, options: Options) -> Vec<(Var, Refusal)> {
    let mut refusals: Vec<(Var, Refusal)> = Vec::new();
    let activity: Activity = Activity::of(function, active, vars);
    plan_block(function, false, &activity, vars, options, &mut refusals);
    recurrence::in_cells(function, vars);
    let activity: Activity = Activity::of(function, active, vars);
    recurrence::split(function, &activity, vars, options);
    dead::remove(function);
    refusals
}

/// Whether the iterations of a counted loop with this body could run side by side.
pub(crate) fn is_independent(body: &Block, vars: &mut Vars) -> bool {
    independence::most_lanes(&mut Builder::new(vars), body).is_ok()
}

/// Gives the estimated time of the block as planned.
fn plan_block(
    block: &mut Block,
    is_nested: bool,
    activity: &Activity,
    vars: &mut Vars,
    options: Options,
    refusals: &mut Vec<(Var, Refusal)>,
) -> f64 {
    let mut time: f64 = 0.0;
    for mut statement in std::mem::take(&mut block.statements) {
        let in_lanes: Option<Result<(Vec<Statement>, f64), Refusal>> =
            matches!(statement.op, Op::For(_)).then(|| in_lanes(statement.clone(), is_nested, activity, vars));
        let (mark, repeats): (usize, bool) = (refusals.len(), is_nested || statement.op.is_loop());
        let inside: f64 = statement
            .blocks
            .iter_mut()
            .map(|inner| plan_block(inner, repeats, activity, vars, options, refusals))
            .sum();
        let one_by_one: f64 = cost::scalar(&statement, inside);
        match (in_lanes, statement.op) {
            (Some(Ok((statements, side_by_side))), _) if side_by_side < one_by_one || !options.costs => {
                refusals.truncate(mark);
                block.statements.extend(statements);
                time += side_by_side;
                continue;
            }
            (Some(outcome), _) => refusals.push((statement.var, outcome.err().unwrap_or(Refusal::Slower))),
            (_, Op::While(_)) => refusals.push((statement.var, Refusal::Uncounted)),
            _ => {}
        }
        block.statements.push(statement);
        time += one_by_one;
    }
    time
}

/// The loop in lanes, after the statements that it then needs, and its estimated time.
fn in_lanes(
    mut repetition: Statement,
    is_nested: bool,
    activity: &Activity,
    vars: &mut Vars,
) -> Result<(Vec<Statement>, f64), Refusal> {
    let mut builder: Builder = Builder::new(vars);
    let body: &mut Block = &mut repetition.blocks[0];
    extremum::serialize(&mut builder, body);
    state::run_ahead(&mut builder, body, activity);
    repetition.args.extend(independence::most_lanes(&mut builder, body)?);
    triangle::align_ends(builder.vars, body);
    let width: Width = cost::width(&repetition, is_nested);
    if let Op::For(how) = repetition.op {
        repetition.op = Op::For(Loop { lanes: Some(width), ..how });
    }
    builder.statements.push(repetition);
    let mut planned: Block = Block::of(builder.statements);
    let spreads: Spreads = Spreads::of(&planned, vars);
    if spreads.has_masked_swap() {
        return Err(Refusal::MovedArray);
    }
    if let Some(repetition) = planned.statements.last_mut() {
        pack::invariant_gathers(&mut repetition.blocks[0], &spreads, vars);
    }
    planned.formals = planned.free_variables().into_iter().collect();
    dead::remove(&mut planned);
    let spreads: Spreads = Spreads::of(&planned, vars);
    let time: f64 =
        planned.statements.last().map_or(0.0, |repetition| cost::in_lanes(repetition, &spreads, activity, vars));
    Ok((planned.statements, time))
}
