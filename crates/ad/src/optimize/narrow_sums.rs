//! Rounds a pure sum of `f32` once, after its loop, so that its terms can be added in any order. A total that the
//! loop also reads is rounded at each step, as in the plain function.
//!
//! ```text
//! for i in 0..n { t = narrow(t + a) }      for i in 0..n { t = t + a };  t = narrow(t)
//! ```

use super::use_counts;
use adjoin_ir::{Atom, Block, Builder, Op, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use slotmap::SecondaryMap;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const NARROW: Op = Op::Float(Primitive::Narrow);

pub fn round_once(function: &mut Block, vars: &mut Vars) -> bool {
    function.any(&|statement| statement.op == NARROW) && {
        let uses: SecondaryMap<Var, usize> = use_counts(function);
        rewrite(function, &uses, vars)
    }
}

/// Takes the outermost loops first, so that a nest of them makes one sum.
fn rewrite(block: &mut Block, uses: &SecondaryMap<Var, usize>, vars: &mut Vars) -> bool {
    let (mut builder, mut has_changed): (Builder, bool) = (Builder::new(vars), false);
    for mut statement in std::mem::take(&mut block.statements) {
        let sums: BTreeMap<Var, BTreeSet<Var>> =
            if statement.op.is_loop() { pure_sums(&statement.blocks[0], uses) } else { BTreeMap::new() };
        for inner in &mut statement.blocks {
            sums.values().for_each(|roundings| remove(inner, roundings));
            has_changed |= rewrite(inner, uses, builder.vars);
        }
        builder.statements.push(statement);
        for total in sums.into_keys().map(Atom::from) {
            let exact: Atom = builder.get(total);
            let rounded: Atom = builder.emit(Type::FLOAT, NARROW, &[exact]);
            builder.effect(Op::Put, &[total, rounded]);
            has_changed = true;
        }
    }
    block.statements = builder.statements;
    has_changed
}

/// The cells from outside that a loop only adds to, each with the roundings of those additions.
fn pure_sums(body: &Block, uses: &SecondaryMap<Var, usize>) -> BTreeMap<Var, BTreeSet<Var>> {
    let mut steps: HashMap<Var, &Statement> = HashMap::new();
    let mut sums: BTreeMap<Var, Vec<Option<Vec<Var>>>> = BTreeMap::new();
    let mut reads: HashMap<Var, usize> = HashMap::new();
    body.walk(&mut |statement| {
        steps.extend((uses.get(statement.var) == Some(&1)).then_some((statement.var, statement)));
        match statement.op {
            Op::Get => *reads.entry(statement.target()).or_default() += 1,
            Op::Put => sums.entry(statement.target()).or_default().push(roundings(statement, &steps)),
            _ => {}
        }
    });
    let whole = |total: Var| {
        let additions: Vec<Vec<Var>> = sums.remove(&total)?.into_iter().collect::<Option<_>>()?;
        (reads.get(&total) == Some(&additions.len())).then(|| (total, additions.into_iter().flatten().collect()))
    };
    body.written_outside().into_iter().filter_map(whole).collect()
}

/// The roundings between the read of a cell and this write to it, if there are only additions besides.
fn roundings(write: &Statement, steps: &HashMap<Var, &Statement>) -> Option<Vec<Var>> {
    let step = |atom: Atom| steps.get(&atom.var()?).copied();
    let is_read = |atom: Atom| step(atom).is_some_and(|read| read.op == Op::Get && read.args[0] == write.args[0]);
    let (mut value, mut found): (Atom, Vec<Var>) = (write.args[1], Vec::new());
    loop {
        let rounding: &Statement = step(value).filter(|rounding| rounding.op == NARROW)?;
        let addition: &Statement = step(rounding.args[0])?;
        found.push(rounding.var);
        value = match addition.op {
            Op::Float(Primitive::Add) if is_read(addition.args[1]) => addition.args[1],
            Op::Float(Primitive::Add | Primitive::Sub) => addition.args[0],
            _ => return None,
        };
        if is_read(value) {
            return Some(found);
        }
    }
}

fn remove(block: &mut Block, roundings: &BTreeSet<Var>) {
    for statement in &mut block.statements {
        if roundings.contains(&statement.var) {
            statement.op = Op::Copy;
        }
        statement.blocks.iter_mut().for_each(|inner| remove(inner, roundings));
    }
}
