//! Moves a scratch array into the loop that uses it, if each iteration overwrites all of it before reading any.
//! People hoist such arrays to save allocations, which here would only tie the iterations together.

use super::mentions;
use adjoin_ir::{Atom, Block, Op, Statement, Var};

pub fn privatize(block: &mut Block) {
    let arrays = block.statements.iter().filter(|statement| statement.op == Op::Allocate);
    for (array, len) in arrays.map(|statement| (statement.var, statement.args[0])).collect::<Vec<(Var, Atom)>>() {
        let mut users = block.statements.iter().enumerate().filter(|(_, statement)| mentions(statement, array)).rev();
        let Some((last, user)) = users.next() else { continue };
        if !is_scratch(user, array, len) || !users.all(|(_, earlier)| only_stores(earlier, array)) {
            continue;
        }
        block.statements[..last]
            .iter_mut()
            .flat_map(|earlier| &mut earlier.blocks)
            .for_each(|inner| remove_stores(inner, array));
        let at: usize =
            block.statements.iter().position(|statement| statement.var == array).expect("it is in this block");
        let allocation: Statement = block.statements[at].clone();
        block.statements[last].blocks[0].statements.insert(0, allocation);
        block.statements.retain(|statement| statement.var != array && !is_store(statement, array));
    }
    block.statements.iter_mut().flat_map(|statement| &mut statement.blocks).for_each(privatize);
}

fn is_store(statement: &Statement, array: Var) -> bool {
    statement.op == Op::Store && statement.target() == array
}

fn only_stores(statement: &Statement, array: Var) -> bool {
    let mut only: bool = true;
    statement.walk(&mut |inner| only &= is_store(inner, array) || inner.operands().all(|operand| operand != array));
    only
}

fn remove_stores(block: &mut Block, array: Var) {
    block.statements.retain(|statement| !is_store(statement, array));
    block
        .statements
        .iter_mut()
        .flat_map(|statement| &mut statement.blocks)
        .for_each(|inner| remove_stores(inner, array));
}

/// Whether the statement is a loop in which no iteration sees what an earlier one left in the array.
fn is_scratch(statement: &Statement, array: Var, len: Atom) -> bool {
    let Op::For(_) = statement.op else { return false };
    let body: &Block = &statement.blocks[0];
    let users: Vec<&Statement> = body.statements.iter().filter(|inner| mentions(inner, array)).collect();
    let is_resized: bool = body.any(&|inner| matches!(inner.op, Op::Grow | Op::Swap) && mentions(inner, array));
    match users[..] {
        _ if is_resized => false,
        [first, ..] if fills(first, array, len) => true,
        [only] => is_scratch(only, array, len),
        _ => false,
    }
}

/// Whether the statement is a loop that stores each element before it does anything else with it.
fn fills(statement: &Statement, array: Var, len: Atom) -> bool {
    if !matches!(statement.op, Op::For(_)) || statement.args[0] != len {
        return false;
    }
    let (body, index): (&Block, Atom) = (&statement.blocks[0], statement.blocks[0].formals[0].into());
    let first: Option<&Statement> = body.statements.iter().find(|inner| mentions(inner, array));
    first.is_some_and(|first| is_store(first, array))
        && !body.any(&|inner| inner.args.first() == Some(&array.into()) && inner.args.get(1) != Some(&index))
}
