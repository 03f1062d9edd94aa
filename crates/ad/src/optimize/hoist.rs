//! Moves work that is the same on every iteration out of its loop. A parameter that a loop reads thus gets one
//! adjoint, which stays in a register, and a `Vec` grows once.

use super::bounds::check_ends;
use super::{bottom_up, written_by};
use crate::linear::Indices;
use adjoin_ir::{Atom, Block, Builder, Comparison, IntOp, Op, Statement, Var, Vars};
use std::collections::BTreeSet;

pub fn hoist(function: &mut Block, vars: &mut Vars) {
    bottom_up(function, &mut |block| {
        let mut builder: Builder = Builder::new(vars);
        for statement in std::mem::take(&mut block.statements) {
            if statement.op.is_loop() {
                hoist_from(&mut builder, statement)
            } else {
                builder.statements.push(statement)
            }
        }
        block.statements = builder.statements;
        false
    });
}

fn hoist_from(builder: &mut Builder, mut repetition: Statement) {
    let written: BTreeSet<Var> = written_by(&repetition);
    let count: Option<Atom> = repetition.args.first().copied();
    let always_runs: bool = count.is_none_or(|count| count.int().is_some_and(|count| count > 0));
    let body: &mut Block = &mut repetition.blocks[0];
    let mut changing: BTreeSet<Var> = written.iter().chain(&body.formals).copied().collect();
    // What can fail may run only if the loop does.
    let (mut guarded, mut guarded_names): (Vec<Statement>, BTreeSet<Var>) = Default::default();
    for statement in std::mem::take(&mut body.statements) {
        let is_pure: bool =
            statement.op.is_arithmetic() || matches!(statement.op, Op::Get | Op::Load | Op::Length | Op::Check);
        if !is_pure || statement.operands().any(|operand| changing.contains(&operand)) {
            changing.insert(statement.var);
            body.statements.push(statement);
        } else if !always_runs
            && (can_fail(&statement) || statement.operands().any(|operand| guarded_names.contains(&operand)))
        {
            guarded_names.insert(statement.var);
            guarded.push(statement);
        } else {
            builder.statements.push(statement);
        }
    }
    if let Some(count) = count {
        guarded.extend(builder.block(|builder| grow_once(builder, body, count)).statements);
        guarded.extend(builder.block(|builder| check_ends(builder, body, count)).statements);
    }
    guarded.push(repetition);
    match count {
        Some(count) if !always_runs && guarded.len() > 1 => {
            let runs: Atom = builder.compare(Comparison::Less, Atom::index(0), count);
            builder.control(Op::If, &[runs], vec![Block::of(guarded), Block::default()]);
        }
        _ => builder.statements.extend(guarded),
    }
}

fn can_fail(statement: &Statement) -> bool {
    use IntOp::{And, Max, Min, Not, Or, SaturatingSub, WrappingAdd, WrappingMul, WrappingSub, Xor};
    match statement.op {
        Op::Int(op) => {
            !matches!(op, And | Or | Xor | Not | Min | Max | SaturatingSub | WrappingAdd | WrappingSub | WrappingMul)
        }
        Op::Length => statement.args.len() > 1,
        op => matches!(op, Op::Load | Op::Check),
    }
}

/// Grows each array to the length that the last iteration asks for.
fn grow_once(builder: &mut Builder, body: &mut Block, count: Atom) {
    if !body.statements.iter().any(|statement| statement.op == Op::Grow)
        || body.any(&|statement| statement.op == Op::Swap)
    {
        return;
    }
    let indices: Indices = Indices::of(body);
    body.statements.retain(|statement| {
        let is_outer_growth: bool = statement.op == Op::Grow && !indices.is_inner(statement.target());
        let Some(len) =
            is_outer_growth.then(|| indices.form(statement.args[1])).flatten().filter(|len| len.stride >= 0)
        else {
            return true;
        };
        let last: Atom = builder.int(IntOp::WrappingSub, &[count, Atom::index(1)]);
        let longest: Atom = len.at(builder, last);
        builder.effect(Op::Grow, &[statement.args[0], longest]);
        false
    });
}
