//! Turns closures into first-order records.
//!
//! A record is a closure's environment. Its tag need not be stored, since the reverse sweep takes the same branches
//! and loops as the forward one, so `apply` is one piece of code with each closure's body in its place.
//!
//! ```text
//! let back = |dx| dx += e * s;  push(back)      push(e, s)
//! let back = pop();  back(dx)                   let s = pop();  let e = pop();  dx += e * s
//! ```

use adjoin_ir::{Block, Op, Statement, Var, Vars};
use slotmap::SecondaryMap;

/// Replaces the closures of a reduced function, whose arguments have the names of their formals.
pub fn defunctionalize(mut function: Block, vars: &Vars) -> Block {
    rewrite(&mut function, &mut SecondaryMap::new());
    crate::check(&function, vars);
    function
}

struct Record {
    fields: Vec<Var>,
    body: Block,
}

fn rewrite(block: &mut Block, records: &mut SecondaryMap<Var, Record>) {
    for mut statement in std::mem::take(&mut block.statements) {
        match statement.op {
            Op::Closure => {
                let body: Block = statement.blocks.remove(0);
                records.insert(statement.var, Record { fields: body.free_variables().into_iter().collect(), body });
            }
            Op::Push => {
                statement.args = records[statement.target()].fields.iter().map(|&field| field.into()).collect();
                block.statements.extend(Some(statement).filter(|push| !push.args.is_empty()));
            }
            Op::Pop => {
                let pop = |&var: &Var| Statement { var, op: Op::Pop, args: Vec::new(), blocks: Vec::new() };
                block.statements.extend(records[statement.var].fields.iter().rev().map(pop));
            }
            Op::Call => {
                let mut body: Block = std::mem::take(&mut records[statement.target()].body);
                rewrite(&mut body, records);
                block.statements.extend(body.statements);
            }
            _ => {
                statement.blocks.iter_mut().for_each(|inner| rewrite(inner, records));
                block.statements.push(statement);
            }
        }
    }
}
