//! Computes in lanes, before a recurrence, the costly values that it needs and that do not depend on its state.
//!
//! ```text
//! for i in 0..n { s = s * exp(x[i]) }      for i in 0..n { e[i] = exp(x[i]) };  for i in 0..n { s = s * e[i] }
//! ```

use super::{Planned, Recurrence, keeping};
use crate::optimize::{substitute, written_by};
use adjoin_ir::{Atom, Block, Builder, Op, Statement, Type, Var, Vars};
use std::collections::{BTreeMap, BTreeSet, HashMap};

impl Recurrence {
    /// Gives the statements to run first, and makes the body read their results.
    pub(super) fn move_ahead(&mut self, vars: &mut Vars) -> Option<Vec<Statement>> {
        let core: Block = self.core();
        let tied: BTreeSet<Var> = reach(&core.statements, &self.state & &self.active);
        let (tied_part, free): (Vec<Statement>, Vec<Statement>) =
            core.statements.into_iter().partition(|statement| tied.contains(&statement.var));
        let is_elementary = |inner: &Statement| matches!(inner.op, Op::Float(primitive) if primitive.is_elementary());
        let sources =
            free.iter().filter(|step| is_elementary(step) || step.blocks.iter().any(|arm| arm.any(&is_elementary)));
        let costly: BTreeSet<Var> = reach(&free, sources.map(|statement| statement.var).collect());
        let mut needed: BTreeSet<Var> = &costly & &Block::of(tied_part).free_variables();
        needed.retain(|&var| vars[var].ty == Type::FLOAT);
        needed.first()?;

        let mut builder: Builder = Builder::new(vars);
        let arrays: BTreeMap<Var, Atom> = needed.iter().map(|&var| (var, self.array_for(&mut builder, var))).collect();
        let mut early: Block = builder.block(|builder| {
            builder.statements = free;
            arrays.iter().for_each(|(&var, &array)| builder.effect(Op::Store, &[array, self.index(), var.into()]));
        });
        // Both loops may advance a state that has no derivative, such as a random generator's.
        let own = |cell: Var| {
            let start: Atom = builder.get(cell.into());
            (cell, builder.emit(builder.vars[cell].ty, Op::Box, &[start]))
        };
        let cells: HashMap<Var, Atom> = (&self.state - &tied).into_iter().map(own).collect();
        early.statements.iter_mut().for_each(|statement| substitute(statement, &|var| cells.get(&var).copied()));
        let filled: BTreeSet<Var> = arrays.values().filter_map(|array| array.var()).collect();
        let (statements, time): Planned = self.in_lanes(keeping(early, &filled), builder.vars)?;

        let mut body: Block = self.body.clone();
        for statement in &mut body.statements {
            if let Some(&array) = arrays.get(&statement.var) {
                (statement.op, statement.args) = (Op::Load, vec![array, self.index()]);
            }
        }
        body = keeping(body, &self.body.written_outside());
        self.pays(time + self.time(&body), self.time(&self.body)).then(|| {
            self.body = body;
            self.active.extend(filled);
            [builder.statements, statements].concat()
        })
    }
}

/// The statements that these variables reach in any iteration, and the cells that those write.
fn reach(statements: &[Statement], mut reached: BTreeSet<Var>) -> BTreeSet<Var> {
    loop {
        let count: usize = reached.len();
        for statement in statements {
            let mut is_reached: bool = reached.contains(&statement.var);
            statement.walk(&mut |inner| is_reached |= inner.operands().any(|operand| reached.contains(&operand)));
            if is_reached {
                reached.extend(written_by(statement).into_iter().chain([statement.var]));
            }
        }
        if reached.len() == count {
            return reached;
        }
    }
}
