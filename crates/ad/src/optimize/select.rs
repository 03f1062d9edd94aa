//! Replaces a branch that only chooses between values at hand.
//!
//! ```text
//! if c { put(x, a) } else { }      put(x, select(c, a, get(x)))
//! ```

use adjoin_ir::{Atom, Builder, IntOp, Op, Statement, Type, Vars};

/// The most statements that are worth running on both paths.
const SIZE: usize = 12;

/// The statements to run in place of an `if`, if neither branch can fail or does arithmetic on floats.
pub fn flatten(branch: &Statement, vars: &mut Vars) -> Option<Vec<Statement>> {
    let inner = || branch.blocks.iter().flat_map(|block| &block.statements);
    let is_harmless = |statement: &Statement| {
        matches!(
            statement.op,
            Op::Box | Op::Get | Op::Put | Op::Compare(_) | Op::Select | Op::Int(IntOp::And | IntOp::Or | IntOp::Not)
        )
    };
    if inner().count() > SIZE || !inner().all(is_harmless) {
        return None;
    }
    let mut builder: Builder = Builder::new(vars);
    for (block, is_taken) in branch.blocks.iter().zip([true, false]) {
        for statement in &block.statements {
            let (Op::Put, &[cell, new]) = (statement.op, &statement.args[..]) else {
                builder.statements.push(statement.clone());
                continue;
            };
            let ty = Type::Value(cell.kind(builder.vars));
            let old: Atom = builder.emit(ty, Op::Get, &[cell]);
            let chosen: Atom = builder.emit(
                ty,
                Op::Select,
                &if is_taken { [branch.args[0], new, old] } else { [branch.args[0], old, new] },
            );
            builder.effect(Op::Put, &[cell, chosen]);
        }
    }
    Some(builder.statements)
}
