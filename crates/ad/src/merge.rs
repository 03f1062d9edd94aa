//! The first step of reduction: puts the body of every backpropagator where it is called.
//!
//! The result is not a program, since the reverse sweep names values of forward blocks that have ended. It is what
//! the simplifier works on, so that only what is really needed is then recorded. A deferred block ends in
//! `push(site)`, and the block that reverses it has `site` as its result.

use crate::Backpropagators;
use adjoin_ir::{Atom, Block, Op, Statement, Var};
use slotmap::SecondaryMap;
use std::collections::BTreeSet;

pub fn merge(closures: Backpropagators) -> Block {
    let mut function: Block = closures.function;
    Merger { adjoints: closures.adjoints, bodies: SecondaryMap::new() }.block(&mut function);
    function
}

struct Merger {
    adjoints: BTreeSet<Var>,
    bodies: SecondaryMap<Var, Vec<Statement>>,
}

impl Merger {
    fn block(&mut self, block: &mut Block) {
        let (mut adjoints, mut closures): (Vec<Statement>, Vec<Var>) = (Vec::new(), Vec::new());
        for mut statement in std::mem::take(&mut block.statements) {
            statement.blocks.iter_mut().for_each(|inner| self.block(inner));
            match statement.op {
                _ if self.adjoints.contains(&statement.var) => adjoints.push(statement),
                Op::Closure => {
                    closures.push(statement.var);
                    self.bodies.insert(statement.var, statement.blocks.remove(0).statements);
                }
                Op::Pop => block.result = Atom::Var(statement.var),
                Op::Call | Op::Push => {
                    // The block's own closure is the last, and the adjoints of its variables now start life in it.
                    let body: &mut Vec<Statement> = &mut self.bodies[statement.target()];
                    if closures.last() == Some(&statement.target()) {
                        body.splice(..0, adjoints.drain(..));
                    }
                    if statement.op == Op::Call {
                        block.statements.append(body)
                    } else {
                        block.statements.push(statement)
                    }
                }
                _ => block.statements.push(statement),
            }
        }
    }
}
