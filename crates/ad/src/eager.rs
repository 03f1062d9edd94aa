//! Finds the sums whose iterations are best reversed at once, while what they computed is still in cache.
//!
//! The adjoint of such a sum is not known yet, but it only scales the sum's own gradient, which is all that is kept.

use crate::activity::Activity;
use adjoin_ir::{Op, Statement, Type, Var, Vars};
use std::collections::BTreeSet;

/// A loop whose one differentiated effect is to add to a cell.
pub struct Sum {
    pub total: Var,
    /// The active variables from outside that the terms depend on.
    pub sources: Vec<Var>,
}

impl Sum {
    pub fn of(statement: &Statement, activity: &Activity, vars: &Vars, is_outermost: bool) -> Option<Self> {
        let body = statement.blocks.first().filter(|_| statement.op.is_loop())?;
        let outer: BTreeSet<Var> = body.free_variables().into_iter().filter(|&var| activity.contains(var)).collect();
        let mut written: BTreeSet<Var> = BTreeSet::new();
        body.walk(&mut |inner| written.extend(inner.written().filter(|var| outer.contains(var))));
        let total: Var = written.pop_first().filter(|_| written.is_empty())?;
        if body.any(&|inner| inner.op != Op::Accumulate && inner.operands().any(|operand| operand == total)) {
            return None;
        }
        let sources: Vec<Var> = outer.into_iter().filter(|&source| source != total).collect();
        // The gradient by an array is as long as the array. That is worth a pass of its own only once per call, and
        // only if the alternative is to record inner loops.
        let reads_arrays: bool =
            sources.iter().any(|&source| matches!(vars[source].ty, Type::Array(_) | Type::Table(_)));
        let is_worthwhile: bool = !reads_arrays || is_outermost && body.any(&|inner| inner.op.is_loop());
        is_worthwhile.then_some(Self { total, sources })
    }
}
