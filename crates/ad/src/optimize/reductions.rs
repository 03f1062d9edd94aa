//! Recognizes additions to a variable or an element. Only those may be reordered, so a compensated sum, whose
//! partial results are read, stays as it is.
//!
//! ```text
//! let old = get(total);  put(total, old + a - b)      accumulate(total, a);  accumulate(total, -b)
//! ```

use super::{bottom_up, use_counts, written_by};
use adjoin_ir::{Atom, Block, Builder, Op, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use slotmap::SecondaryMap;
use std::collections::HashMap;

pub fn recognize(function: &mut Block, vars: &mut Vars) -> bool {
    let uses: SecondaryMap<Var, usize> = use_counts(function);
    bottom_up(function, &mut |block| {
        let mut builder: Builder = Builder::new(vars);
        let (mut positions, mut last_writes): (HashMap<Var, usize>, HashMap<Var, usize>) = Default::default();
        let mut replaced: Vec<usize> = Vec::new();
        for statement in std::mem::take(&mut block.statements) {
            let is_fresh = |read: usize| last_writes.get(&statement.target()).is_none_or(|&write| write < read);
            let definition =
                |atom: Atom| atom.var().filter(|&var| uses[var] == 1).and_then(|var| positions.get(&var).copied());
            let found: Option<Chain> =
                chain(&statement, &builder.statements, &definition).filter(|chain| is_fresh(chain.read));
            let written = written_by(&statement);
            match found {
                Some(chain) => {
                    replaced.extend(chain.steps.iter().chain([&chain.read]));
                    accumulate(&mut builder, &statement, &chain.terms);
                }
                None => {
                    positions.insert(statement.var, builder.statements.len());
                    builder.statements.push(statement);
                }
            }
            last_writes.extend(written.into_iter().map(|var| (var, builder.statements.len() - 1)));
        }
        replaced.sort_unstable();
        let kept = builder
            .statements
            .into_iter()
            .enumerate()
            .filter(|(position, _)| replaced.binary_search(position).is_err());
        block.statements = kept.map(|(_, statement)| statement).collect();
        !replaced.is_empty()
    })
}

/// The additions between a read and the write back, by position.
struct Chain {
    read: usize,
    steps: Vec<usize>,
    /// What is added, last first, and whether it is subtracted instead.
    terms: Vec<(Atom, bool)>,
}

fn chain(write: &Statement, earlier: &[Statement], definition: &impl Fn(Atom) -> Option<usize>) -> Option<Chain> {
    let reading: Op = match write.op {
        Op::Put => Op::Get,
        Op::Store => Op::Load,
        _ => return None,
    };
    let (&(mut value), place) = write.args.split_last()?;
    let read = |atom: Atom| definition(atom).filter(|&at| earlier[at].op == reading && earlier[at].args == place);
    let (mut steps, mut terms): (Vec<usize>, Vec<(Atom, bool)>) = (Vec::new(), Vec::new());
    loop {
        let step: usize = definition(value)?;
        let (Op::Float(primitive @ (Primitive::Add | Primitive::Sub)), &[left, right]) =
            (earlier[step].op, &earlier[step].args[..])
        else {
            return None;
        };
        let is_flipped: bool = primitive == Primitive::Add && read(right).is_some();
        value = if is_flipped { right } else { left };
        steps.push(step);
        terms.push((if is_flipped { left } else { right }, primitive == Primitive::Sub));
        if let Some(read) = read(value) {
            return Some(Chain { read, steps, terms });
        }
    }
}

fn accumulate(builder: &mut Builder, write: &Statement, terms: &[(Atom, bool)]) {
    let op: Op = if write.op == Op::Put { Op::Accumulate } else { Op::AccumulateAt };
    for &(term, is_subtracted) in terms.iter().rev() {
        let term: Atom =
            if is_subtracted { builder.emit(Type::FLOAT, Op::Float(Primitive::Neg), &[term]) } else { term };
        builder.effect(op, &[&write.args[..write.args.len() - 1], &[term]].concat());
    }
}
