//! Optimizations before the reverse transform. Each has a file, and leaves the function's value as it was.

mod algebra;
mod bounds;
pub(crate) mod dead;
mod fuse;
mod hoist;
mod induction;
mod narrow_sums;
mod privatize;
mod reductions;
mod scalarize;
mod select;
mod simplify;
mod swaps;
mod unroll;

pub(crate) use simplify::{Restructure, simplify};

use crate::Options;
use crate::lanes::{self, Refusal};
use adjoin_ir::{Atom, Block, Statement, Var, Vars};
use slotmap::SecondaryMap;
use std::collections::{BTreeSet, HashMap};

/// Unrolling shows constant indices, which turn arrays into scalars, which show more constants. This many rounds
/// reach the end of that in practice.
const ROUNDS: usize = 4;

/// Tidies a function and marks the loops that run in lanes. Also says why each other loop does not.
pub fn optimize(
    mut function: Block,
    active: &[Var],
    vars: &mut Vars,
    options: Options,
) -> (Block, Vec<(Var, Refusal)>) {
    crate::check(&function, vars);
    swaps::rename(&mut function);
    reductions::recognize(&mut function, vars);
    tidy(&mut function, vars, options);
    if crate::inner::expand(&mut function, vars) {
        tidy(&mut function, vars, options);
    }
    if options.hoist {
        privatize::privatize(&mut function);
        hoist::hoist(&mut function, vars);
    }
    if options.simplify {
        simplify(&mut function, vars, Restructure::Freely);
    }
    let refusals: Vec<(Var, Refusal)> =
        if options.lanes { lanes::plan(&mut function, active, vars, options) } else { Vec::new() };
    crate::check(&function, vars);
    (function, refusals)
}

fn tidy(function: &mut Block, vars: &mut Vars, options: Options) {
    for _ in 0..if options.simplify { ROUNDS } else { 0 } {
        simplify(function, vars, Restructure::Freely);
        let changes: [bool; 6] = [
            fuse::fuse(function, vars),
            unroll::unroll(function, vars),
            scalarize::scalarize(function, vars),
            induction::replace_counters(function, vars),
            options.lanes && narrow_sums::round_once(function, vars),
            reductions::recognize(function, vars),
        ];
        crate::check(function, vars);
        if !changes.contains(&true) {
            break;
        }
    }
}

/// Calls `visit` on every block, inner ones first, and says whether any call did.
fn bottom_up(block: &mut Block, visit: &mut impl FnMut(&mut Block) -> bool) -> bool {
    let inner = block.statements.iter_mut().flat_map(|statement| &mut statement.blocks);
    inner.fold(false, |any, inner| bottom_up(inner, visit) | any) | visit(block)
}

/// The cells and arrays that a statement, or one inside it, changes.
pub(crate) fn written_by(statement: &Statement) -> BTreeSet<Var> {
    let mut written: BTreeSet<Var> = BTreeSet::new();
    statement.walk(&mut |inner| written.extend(inner.written()));
    written
}

/// Whether a statement, or one inside it, has the variable as an operand.
pub(crate) fn mentions(statement: &Statement, var: Var) -> bool {
    statement.operands().any(|operand| operand == var)
        || statement.blocks.iter().flat_map(|block| &block.statements).any(|inner| mentions(inner, var))
}

/// How many times each variable is an operand or a result.
pub fn use_counts(function: &Block) -> SecondaryMap<Var, usize> {
    let mut counts: SecondaryMap<Var, usize> = SecondaryMap::new();
    let mut count = |var: Var| _ = counts.insert(var, counts.get(var).map_or(1, |count| count + 1));
    function.result.var().into_iter().for_each(&mut count);
    function.walk(&mut |statement| {
        statement.operands().chain(statement.blocks.iter().filter_map(|block| block.result.var())).for_each(&mut count)
    });
    counts
}

/// Replaces operands and results, at any depth.
pub(crate) fn substitute(statement: &mut Statement, replace: &impl Fn(Var) -> Option<Atom>) {
    let results = statement.blocks.iter_mut().map(|block| &mut block.result);
    for atom in statement.args.iter_mut().chain(results) {
        *atom = atom.var().and_then(replace).unwrap_or(*atom);
    }
    statement.blocks.iter_mut().flat_map(|block| &mut block.statements).for_each(|inner| substitute(inner, replace));
}

/// The statements with new names for all that they bind, and with `names` substituted. Also gives every replacement.
pub(crate) fn copy(
    statements: &[Statement],
    mut names: HashMap<Var, Atom>,
    vars: &mut Vars,
) -> (Vec<Statement>, HashMap<Var, Atom>) {
    let mut block: Block = Block::of(statements.to_vec());
    rename_bindings(&mut block, &mut names, vars);
    block.statements.iter_mut().for_each(|inner| substitute(inner, &|var| names.get(&var).copied()));
    (block.statements, names)
}

fn rename_bindings(block: &mut Block, names: &mut HashMap<Var, Atom>, vars: &mut Vars) {
    for var in block.formals.iter_mut().chain(block.statements.iter_mut().map(|statement| &mut statement.var)) {
        let fresh: Var = vars.insert(vars[*var].clone());
        names.insert(std::mem::replace(var, fresh), fresh.into());
    }
    block
        .statements
        .iter_mut()
        .flat_map(|statement| &mut statement.blocks)
        .for_each(|inner| rename_bindings(inner, names, vars));
}
