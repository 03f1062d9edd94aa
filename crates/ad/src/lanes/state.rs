//! Frees a loop whose iterations are tied together only by a state with no derivative, such as a clock or a
//! random generator.
//!
//! The lanes take turns at the part of the body that advances the state, and each then starts from its own copy.
//!
//! ```text
//! for i in 0..n { body(state) }      for i in 0..n { let own = box(); serial { own = state; advance(state) }; body(own) }
//! ```

use crate::Activity;
use crate::optimize::{copy, dead, substitute};
use adjoin_ir::{Atom, Block, Builder, Op, Statement, Type, Var};
use std::collections::{BTreeSet, HashMap};

pub fn run_ahead(builder: &mut Builder, body: &mut Block, activity: &Activity) {
    let mut carried: BTreeSet<Var> = body.carried_cells();
    carried.retain(|&cell| !activity.contains(cell));
    if carried.is_empty() {
        return;
    }
    let mut advance = Block { formals: carried.iter().copied().collect(), ..Block::of(body.statements.clone()) };
    remove_checks(&mut advance);
    dead::remove(&mut advance);
    advance.formals.clear();
    let is_unfit = |statement: &Statement| {
        activity.involves(statement) || matches!(statement.op, Op::Opaque(_) | Op::Serial | Op::Allocate)
    };
    if !advance.written_outside().is_subset(&carried) || advance.any(&is_unfit) {
        return;
    }
    let mut copies: HashMap<Var, Atom> = HashMap::new();
    let opening: Block = builder.block(|builder| {
        for &cell in &carried {
            let ty: Type = builder.vars[cell].ty;
            copies.insert(cell, builder.emit(ty, Op::Box, &[Atom::Literal(ty.kind().zero())]));
        }
        let turn: Block = builder.block(|builder| {
            for &cell in &carried {
                let state: Atom = builder.get(cell.into());
                builder.effect(Op::Put, &[copies[&cell], state]);
            }
            builder.statements.extend(copy(&advance.statements, HashMap::new(), builder.vars).0);
        });
        builder.control(Op::Serial, &[], vec![turn]);
    });
    body.statements.iter_mut().for_each(|statement| substitute(statement, &|var| copies.get(&var).copied()));
    body.statements.splice(..0, opening.statements);
}

/// The body itself still makes them.
fn remove_checks(block: &mut Block) {
    block.statements.retain(|statement| statement.op != Op::Check);
    block.statements.iter_mut().flat_map(|statement| &mut statement.blocks).for_each(remove_checks);
}
