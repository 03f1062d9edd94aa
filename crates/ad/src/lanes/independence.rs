//! Whether the iterations of a loop can run side by side.

use crate::linear::{Indices, Linear};
use adjoin_ir::{Atom, Block, Builder, IntOp, Op, Statement, Var};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

/// Why a loop does not run in lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// A variable is carried from one iteration to the next.
    CarriedVariable,
    /// An iteration may touch an element that another writes.
    SharedElement,
    /// A `Vec` changes its length or is moved.
    MovedArray,
    /// It is a `while` or a `loop`, or can be left early.
    Uncounted,
    /// It has checkpoints, or a loop inside it has.
    Checkpointed,
    /// It would be slower than one iteration at a time, with any inner loop in lanes.
    Slower,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::CarriedVariable => "a variable is carried from one iteration to the next",
            Self::SharedElement => "an iteration may touch an element that another writes",
            Self::MovedArray => "a `Vec` grows or is moved",
            Self::Uncounted => "its count is not known when it starts",
            Self::Checkpointed => "it has checkpoints",
            Self::Slower => "it is faster one iteration at a time",
        })
    }
}

/// Checks the body of a counted loop. Where only the running program knows how far apart two accesses to an array
/// are, emits and gives that distance, which bounds the iterations that may run together.
pub fn most_lanes(builder: &mut Builder, body: &Block) -> Result<Option<Atom>, Refusal> {
    if body.any(&|statement| statement.op == Op::Checkpoint) {
        return Err(Refusal::Checkpointed);
    }
    let indices: Indices = Indices::of(body);
    if body.any(&|statement| statement.op == Op::Swap && statement.operands().any(|array| !indices.is_inner(array))) {
        return Err(Refusal::MovedArray);
    }
    let positions: HashMap<Var, usize> = body.statements.iter().map(|statement| statement.var).zip(0..).collect();
    let mut accesses: BTreeMap<Var, Vec<&Statement>> = BTreeMap::new();
    collect_accesses(body, &indices, &mut accesses);
    let mut distances: Vec<Linear> = Vec::new();
    for statements in accesses.values() {
        let ops: BTreeSet<bool> =
            statements.iter().map(|statement| matches!(statement.op, Op::Accumulate | Op::AccumulateAt)).collect();
        let is_only_summed: bool = !ops.contains(&false);
        if is_only_summed || statements.iter().all(|statement| statement.op.written_operands() == 0) {
            continue;
        }
        let form = |statement: &&Statement| match statement.op {
            Op::Load | Op::Store | Op::AccumulateAt => {
                let form: Option<Linear> = indices.form(statement.args[1]).filter(|form| form.stride != 0);
                let position: Option<usize> = positions.get(&statement.var).copied();
                Ok(Access { form: form.ok_or(Refusal::SharedElement)?, is_write: statement.op != Op::Load, position })
            }
            Op::Grow | Op::Length => Err(Refusal::MovedArray),
            _ => Err(Refusal::CarriedVariable),
        };
        let forms: Vec<Access> = statements.iter().map(form).collect::<Result<_, _>>()?;
        for write in forms.iter().filter(|access| access.is_write) {
            for other in forms.iter().filter(|other| !other.reads_in_order(write)) {
                let distance: Option<Linear> =
                    distance(&write.form, &other.form)?.filter(|distance| !distances.contains(distance));
                distances.extend(distance);
            }
        }
    }
    Ok(distances
        .iter()
        .map(|distance| magnitude(builder, distance))
        .collect::<Vec<Atom>>()
        .into_iter()
        .reduce(|least, next| builder.int(IntOp::Min, &[least, next])))
}

/// A read or a write of an element of an array from outside.
struct Access {
    form: Linear,
    is_write: bool,
    /// Its place in the body, unless it is in a branch or an inner loop.
    position: Option<usize>,
}

impl Access {
    /// Whether it reads on the same side of the write in a batch as in the plain loop. A batch runs each statement
    /// for all of its lanes, so what a later iteration overwrites has to be read earlier in the body, and the converse.
    fn reads_in_order(&self, write: &Self) -> bool {
        let order = self.form.iterations_after(&write.form).zip(self.position.zip(write.position));
        !self.is_write && order.is_some_and(|(later, (read, written))| (later > 0) == (read > written))
    }
}

/// The statements that touch each cell or array from outside. What the lanes do in turn cannot clash.
fn collect_accesses<'a>(block: &'a Block, indices: &Indices, accesses: &mut BTreeMap<Var, Vec<&'a Statement>>) {
    for statement in block.statements.iter().filter(|statement| statement.op != Op::Serial) {
        let is_access: bool =
            statement.op.written_operands() > 0 || matches!(statement.op, Op::Get | Op::Load | Op::Length);
        if is_access && !indices.is_inner(statement.target()) {
            accesses.entry(statement.target()).or_default().push(statement);
        }
        statement.blocks.iter().for_each(|inner| collect_accesses(inner, indices, accesses));
    }
}

/// How many iterations apart two indices meet, or `None` if they do so only within one iteration.
fn distance(first: &Linear, second: &Linear) -> Result<Option<Linear>, Refusal> {
    let gap: Linear = first.clone().plus(-1, second);
    match (gap.stride, gap.terms.is_empty()) {
        (0, true) if gap.constant == 0 || gap.constant.wrapping_rem(first.stride) != 0 => Ok(None),
        (0, true) if (gap.constant / first.stride).abs() >= 8 && first.stride.abs() == 1 => Ok(Some(gap)),
        (0, false) if first.stride.abs() == 1 => Ok(Some(gap)),
        _ => Err(Refusal::SharedElement),
    }
}

/// The absolute value, but for 0, which is no constraint and becomes a huge one.
fn magnitude(builder: &mut Builder, distance: &Linear) -> Atom {
    let forwards: Atom = distance.at(builder, Atom::index(0));
    let backwards: Atom = builder.int(IntOp::WrappingSub, &[Atom::index(0), forwards]);
    let absolute: Atom = builder.int(IntOp::Min, &[forwards, backwards]);
    let below: Atom = builder.int(IntOp::WrappingSub, &[absolute, Atom::index(1)]);
    let capped: Atom = builder.int(IntOp::Min, &[below, Atom::index(u16::MAX.into())]);
    builder.int(IntOp::WrappingAdd, &[capped, Atom::index(1)])
}
