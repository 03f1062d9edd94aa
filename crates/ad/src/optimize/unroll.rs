//! Writes short loops out, so that the indices in them are constants.

use super::{bottom_up, copy};
use adjoin_ir::{Atom, Block, Op, Statement, Var, Vars};
use std::collections::HashMap;

/// The longest loop to unroll and the most statements that it may become, for loops over coordinates and for others.
const LIMITS: [(i128, usize); 2] = [(4, 800), (16, 160)];

pub fn unroll(function: &mut Block, vars: &mut Vars) -> bool {
    bottom_up(function, &mut |block| {
        let mut has_unrolled: bool = false;
        for statement in std::mem::take(&mut block.statements) {
            let Some(count) = short_count(&statement) else {
                block.statements.push(statement);
                continue;
            };
            has_unrolled = true;
            for index in 0..count {
                let body: &Block = &statement.blocks[0];
                let names: HashMap<Var, Atom> = HashMap::from([(body.formals[0], Atom::index(index))]);
                block.statements.extend(copy(&body.statements, names, vars).0);
            }
        }
        has_unrolled
    })
}

fn short_count(statement: &Statement) -> Option<usize> {
    let count: i128 =
        statement.args.first()?.int().filter(|_| matches!(statement.op, Op::For(how) if !how.backwards))?;
    let body: &Block = &statement.blocks[0];
    if crate::checkpoint::is_asked(body) {
        return None;
    }
    let mut size: usize = 0;
    body.walk(&mut |_| size += 1);
    let is_small = |&(most, statements): &(i128, usize)| count <= most && count as usize * size <= statements;
    // Copies of a real loop gain nothing.
    (count <= 1 || LIMITS.iter().any(is_small) && !body.any(&|inner| inner.op.is_loop())).then_some(count as usize)
}
