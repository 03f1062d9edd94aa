//! Skips the reverse of a loop whose result was not chosen, as are all but the nearest of many distances.
//!
//! ```text
//! let a = select(c, d, 0);  for i in 0..n { dx[i] += a * x[i] }      if vanishes(a) {} else { for … }
//! ```

use adjoin_ir::{Atom, Block, Builder, Guard, Op, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use std::collections::BTreeSet;

pub fn idle_loops(block: &mut Block, vars: &mut Vars) {
    guard(block, &mut Vec::new(), vars);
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
            Some(adjoint) => {
                let vanishes: Atom = builder.emit(Type::BOOL, Op::Vanishes, &[adjoint.into()]);
                builder.control(Op::If, &[vanishes], vec![Block::default(), Block::of(vec![statement])]);
            }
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
            Op::Push | Op::Pop | Op::Check | Op::Opaque(_) => return false,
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
