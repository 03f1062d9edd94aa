//! Removes statements that the result does not depend on, and writes that are overwritten before they are read.

use adjoin_ir::{Block, Op, Statement, Var};
use slotmap::SecondaryMap;
use std::collections::BTreeSet;

pub fn remove(function: &mut Block) {
    // A cell is found to be unread only once its reads are gone, and the other way round.
    sweep_unneeded(function);
    if drop_overwritten(function) {
        sweep_unneeded(function);
    }
}

fn sweep_unneeded(function: &mut Block) {
    let mut needs: SecondaryMap<Var, Vec<Var>> = SecondaryMap::new();
    // The caller sees what is written to a formal.
    let mut pending: Vec<Var> = function.formals.iter().copied().chain(function.result.var()).collect();
    link(function, None, &mut needs, &mut pending);
    let mut needed: SecondaryMap<Var, ()> = SecondaryMap::new();
    while let Some(var) = pending.pop() {
        if needed.insert(var, ()).is_none() {
            pending.extend(needs.remove(var).unwrap_or_default());
        }
    }
    keep(function, &needed);
}

/// A statement needs its operands and the statement around it, and a cell or an array needs its writes.
fn link(block: &Block, around: Option<Var>, needs: &mut SecondaryMap<Var, Vec<Var>>, roots: &mut Vec<Var>) {
    for statement in &block.statements {
        let mut add = |var: Var, needed: &mut dyn Iterator<Item = Var>| {
            needs.entry(var).expect("no variable is removed").or_default().extend(needed)
        };
        let results = statement.blocks.iter().filter_map(|inner| inner.result.var());
        add(statement.var, &mut statement.operands().chain(around).chain(results));
        statement.written().for_each(|target| add(target, &mut [statement.var].into_iter()));
        match statement.op {
            Op::Check | Op::Checkpoint | Op::Opaque(_) => roots.push(statement.var),
            // A closure is pushed for as long as the block that pops it is needed.
            Op::Push => add(statement.target(), &mut [statement.var].into_iter()),
            _ => {}
        }
        statement.blocks.iter().for_each(|inner| link(inner, Some(statement.var), needs, roots));
    }
}

fn keep(block: &mut Block, needed: &SecondaryMap<Var, ()>) {
    block.statements.retain(|statement| needed.contains_key(statement.var));
    block.statements.iter_mut().flat_map(|statement| &mut statement.blocks).for_each(|inner| keep(inner, needed));
}

fn drop_overwritten(function: &mut Block) -> bool {
    super::bottom_up(function, &mut |block| {
        let boxes = block.statements.iter().filter(|statement| statement.op == Op::Box);
        let mut unread: BTreeSet<Var> = boxes.map(|statement| statement.var).collect();
        let before: usize = block.statements.len();
        let mut is_kept = |statement: &Statement| match statement.op {
            Op::Put => unread.insert(statement.target()),
            Op::Accumulate => !unread.contains(&statement.target()),
            _ => {
                statement.walk(&mut |inner| inner.operands().for_each(|operand| _ = unread.remove(&operand)));
                true
            }
        };
        block.statements.reverse();
        block.statements.retain(|statement| is_kept(statement));
        block.statements.reverse();
        block.statements.len() < before
    })
}
