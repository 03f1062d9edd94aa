//! Removes the exchange of two arrays of the same block, by exchanging their names in what follows.
//!
//! The frontend moves a `Vec` by such an exchange, so this is what makes returning one free.

use super::{bottom_up, substitute};
use adjoin_ir::{Block, Op, Var};
use std::collections::HashMap;

pub fn rename(function: &mut Block) {
    bottom_up(function, &mut |block| {
        let mut names: HashMap<Var, Var> = HashMap::new();
        let mut is_renaming: bool = false;
        block.statements.retain_mut(|statement| {
            if let (Op::Swap, [Some(left), Some(right)]) =
                (statement.op, [0, 1].map(|at| statement.args.get(at)?.var()))
                && let (Some(&left_name), Some(&right_name)) = (names.get(&left), names.get(&right))
            {
                names.extend([(left, right_name), (right, left_name)]);
                is_renaming = true;
                return false;
            }
            if statement.op == Op::Allocate {
                names.insert(statement.var, statement.var);
            }
            if is_renaming {
                substitute(statement, &|var| names.get(&var).map(|&name| name.into()));
            }
            true
        });
        is_renaming
    });
}
