//! Computes a running index from the loop's counter, so that it no longer ties one iteration to the next.
//! The length of a `Vec` that is pushed to on each iteration is such an index.
//!
//! ```text
//! for i in 0..n { let k = get(c); …; put(c, k + 2) }      let first = get(c)
//!                                                         for i in 0..n { let k = first + i * 2; … }
//!                                                         put(c, first + n * 2)
//! ```

use super::{bottom_up, mentions, written_by};
use adjoin_ir::{Atom, Block, Builder, IntOp, Kind, Op, Statement, Type, Var, Vars};

pub fn replace_counters(function: &mut Block, vars: &mut Vars) -> bool {
    bottom_up(function, &mut |block| {
        let mut builder: Builder = Builder::new(vars);
        let mut has_replaced: bool = false;
        for mut statement in std::mem::take(&mut block.statements) {
            let mut afterwards: Vec<Statement> = Vec::new();
            if matches!(statement.op, Op::For(how) if !how.backwards) {
                for cell in written_by(&statement) {
                    afterwards.extend(replace(&mut builder, &mut statement, cell).into_iter().flatten());
                }
            }
            has_replaced |= !afterwards.is_empty();
            builder.statements.push(statement);
            builder.statements.extend(afterwards);
        }
        block.statements = builder.statements;
        has_replaced
    })
}

/// Rewrites the loop, and gives the statements that set the cell after it.
fn replace(builder: &mut Builder, repetition: &mut Statement, cell: Var) -> Option<Vec<Statement>> {
    let (count, body): (Atom, &mut Block) = (repetition.args[0], &mut repetition.blocks[0]);
    let Type::Cell(kind @ Kind::Int(_)) = builder.vars[cell].ty else { return None };
    let definition = |var: Var| body.statements.iter().find(|statement| statement.var == var);
    let uses: Vec<usize> = (0..body.statements.len()).filter(|&at| mentions(&body.statements[at], cell)).collect();
    let &[read, write] = &uses[..] else { return None };
    let (current, written): (&Statement, &Statement) = (&body.statements[read], &body.statements[write]);
    if current.op != Op::Get || written.op != Op::Put || definition(cell).is_some() {
        return None;
    }
    let next: &Statement = definition(written.args[1].var()?)
        .filter(|next| matches!(next.op, Op::Int(IntOp::Add | IntOp::WrappingAdd)))?;
    let step: Atom = next.args[1 - next.args.iter().position(|&arg| arg == current.var.into())?];
    if step.var().is_some_and(|step| step == body.formals[0] || definition(step).is_some()) {
        return None;
    }

    let first: Atom = builder.emit(Type::Value(kind), Op::Get, &[cell.into()]);
    let after = |builder: &mut Builder, iterations: Atom| {
        let iterations: Atom = builder.emit(Type::Value(kind), Op::Cast(kind), &[iterations]);
        let distance: Atom = builder.int(IntOp::WrappingMul, &[iterations, step]);
        builder.int(IntOp::WrappingAdd, &[first, distance])
    };
    let (index, name): (Var, Var) = (body.formals[0], current.var);
    let computed: Block = builder.block(|builder| {
        let value: Atom = after(builder, index.into());
        builder.statements.push(Statement { var: name, op: Op::Copy, args: vec![value], blocks: Vec::new() });
    });
    body.statements.remove(write);
    body.statements.splice(read..=read, computed.statements);
    let last: Block = builder.block(|builder| {
        let value: Atom = after(builder, count);
        builder.effect(Op::Put, &[cell.into(), value]);
    });
    Some(last.statements)
}
