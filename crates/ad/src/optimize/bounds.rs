//! Checks an index that moves in equal steps at the two ends of its loop only. A kernel that fails has no effect,
//! so it may fail early.
//!
//! ```text
//! for i in 0..n { check(a + i < len); … }      check(a <= a + n - 1);  check(a + n - 1 < len);  for i in 0..n { … }
//! ```

use crate::linear::{Indices, Linear};
use adjoin_ir::{Atom, Block, Builder, Comparison, IntOp, Kind, Op, Var};
use std::collections::HashMap;

/// Emits the checks for a loop that runs at least once, and removes them from its body.
pub fn check_ends(builder: &mut Builder, body: &mut Block, count: Atom) {
    if !body.statements.iter().any(|statement| statement.op == Op::Check) {
        return;
    }
    let indices: Indices = Indices::of(body);
    let mut conditions: HashMap<Var, (Comparison, Linear, Atom)> = HashMap::new();
    body.statements.retain(|statement| match (statement.op, &statement.args[..]) {
        (Op::Compare(comparison @ (Comparison::Less | Comparison::LessEqual)), &[index, bound])
            if index.kind(builder.vars) == Kind::INDEX && bound.var().is_none_or(|bound| !indices.is_inner(bound)) =>
        {
            conditions.extend(indices.form(index).map(|form| (statement.var, (comparison, form, bound))));
            true
        }
        (Op::Check, &[Atom::Var(condition)]) if let Some((comparison, form, bound)) = conditions.get(&condition) => {
            let last: Atom = builder.int(IntOp::WrappingSub, &[count, Atom::index(1)]);
            let ends: [Atom; 2] = if form.stride < 0 { [last, Atom::index(0)] } else { [Atom::index(0), last] };
            let [least, greatest]: [Atom; 2] = ends.map(|counter| form.at(builder, counter));
            for (comparison, left, right) in [(Comparison::LessEqual, least, greatest), (*comparison, greatest, *bound)]
            {
                let holds: Atom = builder.compare(comparison, left, right);
                builder.effect(Op::Check, &[holds]);
            }
            false
        }
        _ => true,
    });
}
