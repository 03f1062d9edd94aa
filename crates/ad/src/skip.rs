//! Skips the reverse of a loop whose result was not chosen, as are all but the nearest of many distances, and that
//! of the elements which a few chosen ones do not depend on.
//!
//! ```text
//! let a = select(c, d, 0);  for i in 0..n { dx[i] += a * x[i] }      if vanishes(a) {} else { for … }
//! ```

use adjoin_ir::{Atom, Block, Builder, Guard, Loop, Op, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use std::collections::BTreeSet;

/// How many loads of a body are tried as its adjoint. That comes right after those that are done again.
const CANDIDATES: usize = 8;

pub fn idle_loops(function: &mut Block, vars: &mut Vars) {
    guard(function, &mut Vec::new(), vars);
    // An adjoint array that starts from single elements stays zero away from them.
    let starts_sparse =
        |statement: &Statement| statement.op == Op::AccumulateAt && !function.formals.contains(&statement.target());
    if function.statements.iter().any(starts_sparse) {
        idle_batches(function, vars);
    }
}

/// Skips the rest of a batch after it has loaded an adjoint that vanishes.
fn idle_batches(block: &mut Block, vars: &mut Vars) {
    for statement in &mut block.statements {
        let Op::For(Loop { lanes: Some(_), backwards: true, .. }) = statement.op else {
            statement.blocks.iter_mut().for_each(|inner| idle_batches(inner, vars));
            continue;
        };
        let body: &mut Block = &mut statement.blocks[0];
        let loads_array = |inner: &Statement| inner.op == Op::Load && matches!(vars[inner.target()].ty, Type::Array(_));
        let idle_after = |at: &usize| {
            let (load, mut rest): (&Statement, Block) =
                (&body.statements[*at], Block::of(body.statements[at + 1..].to_vec()));
            rest.statements
                .retain(|inner| !(inner.op == Op::Store && inner.args[..2] == load.args[..] && is_zero(inner.args[2])));
            is_idle(&rest, &mut BTreeSet::from([load.var]), &rest.free_variables())
        };
        let Some(at) = (0..body.statements.len())
            .filter(|&at| loads_array(&body.statements[at]))
            .take(CANDIDATES)
            .find(idle_after)
        else {
            continue;
        };
        let (rest, mut builder): (Vec<Statement>, Builder) = (body.statements.split_off(at + 1), Builder::new(vars));
        unless_vanishing(&mut builder, body.statements[at].var, rest);
        body.statements.extend(builder.statements);
    }
}

fn unless_vanishing(builder: &mut Builder, adjoint: Var, statements: Vec<Statement>) {
    let vanishes: Atom = builder.emit(Type::BOOL, Op::Vanishes, &[adjoint.into()]);
    builder.control(Op::If, &[vanishes], vec![Block::default(), Block::of(statements)]);
}

fn is_zero(atom: Atom) -> bool {
    atom.literal().and_then(|literal| literal.as_float()) == Some(0.0)
}

/// `sparse` holds the adjoints in scope that are often zero.
fn guard(block: &mut Block, sparse: &mut Vec<Var>, vars: &mut Vars) {
    let outer: usize = sparse.len();
    let mut builder: Builder = Builder::new(vars);
    for mut statement in std::mem::take(&mut block.statements) {
        let is_sparse: bool = match statement.op {
            Op::Select => statement.args[1..].iter().any(|&choice| is_zero(choice)),
            op => op == Op::Scale(Guard::Always),
        };
        sparse.extend(Some(statement.var).filter(|_| is_sparse));
        let driver: Option<Var> = statement.blocks.first().filter(|_| statement.op.is_loop()).and_then(|body| {
            let free: BTreeSet<Var> = body.free_variables();
            sparse
                .iter()
                .copied()
                .rfind(|adjoint| free.contains(adjoint) && is_idle(body, &mut BTreeSet::from([*adjoint]), &free))
        });
        match driver {
            Some(adjoint) => unless_vanishing(&mut builder, adjoint, vec![statement]),
            None => {
                statement.blocks.iter_mut().for_each(|inner| guard(inner, sparse, builder.vars));
                builder.statements.push(statement);
            }
        }
    }
    block.statements = builder.statements;
    sparse.truncate(outer);
}

/// Whether the block leaves the tape alone, and adds only zeros to what is `outer`, given some `zeros`.
fn is_idle(block: &Block, zeros: &mut BTreeSet<Var>, outer: &BTreeSet<Var>) -> bool {
    block.statements.iter().all(|statement: &Statement| {
        let vanishes = |atom: &Atom| is_zero(*atom) || atom.var().is_some_and(|var| zeros.contains(&var));
        let is_zero: bool = match statement.op {
            Op::Push | Op::Pop | Op::Check | Op::Opaque(_) | Op::Serial => return false,
            Op::Accumulate | Op::AccumulateAt => {
                return !outer.contains(&statement.target()) || statement.args.last().is_some_and(vanishes);
            }
            Op::Scale(_) => statement.args.iter().any(vanishes),
            Op::Float(Primitive::Add | Primitive::Neg) => statement.args.iter().all(vanishes),
            _ => false,
        };
        zeros.extend(Some(statement.var).filter(|_| is_zero));
        statement.written().all(|var| !outer.contains(&var))
            && statement.blocks.iter().all(|inner| is_idle(inner, zeros, outer))
    })
}
