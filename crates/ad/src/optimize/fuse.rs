//! Computes the elements of an array in the one loop that reads them. A sum over collected terms is then a plain sum,
//! which can be reversed at once.
//!
//! ```text
//! for i in 0..n { a[i] = f(i) };  for j in 0..n { t += a[j] }      for j in 0..n { t += f(j) }
//! ```

use super::{bottom_up, copy, dead, mentions, use_counts, written_by};
use crate::lanes::is_independent;
use crate::linear::Indices;
use adjoin_ir::{Atom, Block, Op, Statement, Var, Vars};
use slotmap::SecondaryMap;
use std::collections::{BTreeSet, HashMap};

/// How many arrays of a block are tried at a time. Each try reads the block, and copies what earlier ones have fused.
const MOST_ARRAYS: usize = 24;

pub fn fuse(function: &mut Block, vars: &mut Vars) -> bool {
    let uses: SecondaryMap<Var, usize> = use_counts(function);
    bottom_up(function, &mut |block| {
        let is_stored_and_loaded =
            |statement: &&Statement| statement.op == Op::Allocate && uses.get(statement.var) == Some(&2);
        let arrays: Vec<Var> = block
            .statements
            .iter()
            .filter(is_stored_and_loaded)
            .take(MOST_ARRAYS)
            .map(|statement| statement.var)
            .collect();
        arrays.into_iter().fold(false, |any, array| pull(block, array, vars).is_some() | any)
    })
}

fn pull(block: &mut Block, array: Var, vars: &mut Vars) -> Option<()> {
    let users: Vec<usize> = (0..block.statements.len()).filter(|&at| mentions(&block.statements[at], array)).collect();
    let &[first, second] = &users[..] else { return None };
    let (producer, consumer): (&Statement, &Statement) = (&block.statements[first], &block.statements[second]);
    let len: Atom = block.statements.iter().find(|statement| statement.var == array)?.args[0];
    let (mut element, counter): (Block, Var) = element_of(producer, array, len)?;

    let body: &Block = consumer.blocks.first().filter(|_| matches!(consumer.op, Op::For(_)))?;
    let at: usize =
        body.statements.iter().position(|statement| statement.op == Op::Load && statement.target() == array)?;
    let index: Atom = body.statements[at].args[1];
    let sources: BTreeSet<Var> = element.free_variables();
    let changes_source = |statement: &Statement| !written_by(statement).is_disjoint(&sources);
    // In a recurrence the elements would no longer be computed in lanes.
    if Indices::of(body).form(index)?.stride == 0
        || block.statements[first..=second].iter().any(changes_source)
        || !is_independent(body, vars)
    {
        return None;
    }

    dead::remove(&mut element);
    let (mut statements, names) = copy(&element.statements, HashMap::from([(counter, index)]), vars);
    let value: Atom = element.result.var().and_then(|var| names.get(&var).copied()).unwrap_or(element.result);
    let body: &mut Vec<Statement> = &mut block.statements[second].blocks[0].statements;
    statements.push(Statement { op: Op::Copy, args: vec![value], ..body[at].clone() });
    body.splice(at..=at, statements);
    // A loop over all the elements makes every check that the first one made.
    if block.statements[second].args[0] == len && index == block.statements[second].blocks[0].formals[0].into() {
        block.statements.remove(first);
    }
    Some(())
}

/// What a loop that fills the array, and does nothing else, computes for one element, and the name of its index.
fn element_of(producer: &Statement, array: Var, len: Atom) -> Option<(Block, Var)> {
    let body: &Block =
        producer.blocks.first().filter(|_| matches!(producer.op, Op::For(_)) && producer.args[0] == len)?;
    let (store, rest): (&Statement, &[Statement]) = body.statements.split_last()?;
    let element = Block { result: *store.args.get(2)?, ..Block::of(rest.to_vec()) };
    let has_effect: bool =
        !element.written_outside().is_empty() || element.any(&|statement| matches!(statement.op, Op::Opaque(_)));
    let fills: bool = store.op == Op::Store && store.args[..2] == [array.into(), body.formals[0].into()];
    (fills && !has_effect).then_some((element, body.formals[0]))
}
