//! Lets a running maximum or minimum stay in a loop that runs in lanes.
//!
//! Few iterations can beat the best so far, and those take turns, so ties share their derivative as in the plain loop.
//!
//! ```text
//! put(best, max(get(best), v))      if v < get(best) {} else { serial { put(best, max(get(best), v)) } }
//! ```

use crate::optimize::{mentions, use_counts};
use adjoin_ir::{Atom, Block, Builder, Comparison, Op, Statement, Type, Var};
use adjoin_primitives::Primitive;
use std::collections::HashSet;

pub fn serialize(builder: &mut Builder, body: &mut Block) {
    let is_choice = |statement: &&Statement| matches!(statement.op, Op::Float(Primitive::Max | Primitive::Min));
    let choices: HashSet<Atom> = body.statements.iter().filter(is_choice).map(|choice| choice.var.into()).collect();
    let writes =
        body.statements.iter().filter(|statement| statement.op == Op::Put && choices.contains(&statement.args[1]));
    for cell in writes.map(Statement::target).collect::<Vec<Var>>() {
        let Some((positions, candidate, is_maximum)) = find(body, cell) else { continue };
        let update: Vec<Statement> = positions.iter().map(|&at| body.statements[at].clone()).collect();
        let guarded: Block = builder.block(|builder| {
            let best: Atom = builder.emit(Type::FLOAT, Op::Get, &[cell.into()]);
            let (low, high): (Atom, Atom) = if is_maximum { (candidate, best) } else { (best, candidate) };
            let loses: Atom = builder.compare(Comparison::Less, low, high);
            let serial: Block = builder.block(|builder| builder.control(Op::Serial, &[], vec![Block::of(update)]));
            builder.control(Op::If, &[loses], vec![Block::default(), serial]);
        });
        let [read, choice, write]: [usize; 3] = positions;
        body.statements.splice(write..=write, guarded.statements);
        body.statements.remove(choice);
        body.statements.remove(read);
    }
}

/// The positions of the read, the choice and the write, the candidate, and whether the greater wins.
fn find(body: &Block, cell: Var) -> Option<([usize; 3], Atom, bool)> {
    let position = |var: Var| body.statements.iter().position(|statement| statement.var == var);
    let uses: Vec<usize> = (0..body.statements.len()).filter(|&at| mentions(&body.statements[at], cell)).collect();
    let &[read, write] = &uses[..] else { return None };
    let (old, written): (&Statement, &Statement) = (&body.statements[read], &body.statements[write]);
    if old.op != Op::Get || written.op != Op::Put || position(cell).is_some() {
        return None;
    }
    let choice: usize = position(written.args[1].var()?)?;
    let new: &Statement = &body.statements[choice];
    let Op::Float(primitive @ (Primitive::Max | Primitive::Min)) = new.op else { return None };
    let candidate: Atom = new.args[1 - new.args.iter().position(|&arg| arg == old.var.into())?];
    let counts = use_counts(body);
    (counts[old.var] == 1 && counts[new.var] == 1).then_some((
        [read, choice, write],
        candidate,
        primitive == Primitive::Max,
    ))
}
