//! Writes out the operators inside a function as plain arithmetic, which the later passes can differentiate again.
//!
//! ```text
//! let x = vary_0(a, d)        let x = a
//! let y = sin(x)              let y = sin(x)
//! let t = tangent_0(y)        let t = times_or_zero(d, cos(x))
//! ```

mod forward;
mod reverse;

pub(crate) use forward::slopes;

use crate::Activity;
use adjoin_ir::{Atom, Block, Builder, Op, Part, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use std::collections::BTreeSet;

/// Says whether there was any operator.
pub fn expand(function: &mut Block, vars: &mut Vars) -> bool {
    let mut levels: BTreeSet<u32> = BTreeSet::new();
    function.walk(&mut |statement| {
        if let Op::Inner(level, _) = statement.op {
            levels.insert(level);
        }
    });
    for &level in levels.iter().rev() {
        let variables: Vec<Var> = parts(function, Op::Inner(level, Part::Vary)).map(|part| part.var).collect();
        if parts(function, Op::Inner(level, Part::Tangent)).next().is_some() {
            forward::answer(function, level, &variables, vars);
        }
        reverse::answer(function, level, &variables, vars);
        // A reverse sweep through a loop or a branch has a tape, which has no derivative of its own.
        let left: BTreeSet<Var> =
            parts(function, Op::Inner(level, Part::Adjoint)).filter_map(|part| part.args[1].var()).collect();
        left.into_iter().for_each(|variable| forward::answer(function, level, &[variable], vars));
        rebuild(function, vars, &mut |builder, statement| match statement.op {
            Op::Inner(own, _) if own == level => define(builder, statement.var, statement.args[0]),
            _ => builder.statements.push(statement),
        });
    }
    crate::check(function, vars);
    !levels.is_empty()
}

fn parts(function: &Block, op: Op) -> impl Iterator<Item = &Statement> {
    let mut found: Vec<&Statement> = Vec::new();
    function.walk(&mut |statement| found.extend((statement.op == op).then_some(statement)));
    found.into_iter()
}

/// What some variables of the innermost operator reach before they leave it.
fn activity(function: &Block, variables: &[Var], vars: &Vars) -> Activity {
    Activity::through(function, variables, vars, |op| !matches!(op, Op::Inner(..)))
}

/// Lets `replace` append what stands for each statement, in the order in which they are written.
fn rebuild(block: &mut Block, vars: &mut Vars, replace: &mut impl FnMut(&mut Builder, Statement)) {
    let mut builder: Builder = Builder::new(vars);
    for mut statement in std::mem::take(&mut block.statements) {
        statement.blocks.iter_mut().for_each(|inner| rebuild(inner, builder.vars, replace));
        replace(&mut builder, statement);
    }
    block.statements = builder.statements;
}

fn define(builder: &mut Builder, var: Var, value: Atom) {
    builder.statements.push(Statement { var, op: Op::Copy, args: vec![value], blocks: Vec::new() });
}

/// A tangent or an adjoint times the slope of a primitive's statement by one operand. `None` is zero.
fn scaled(builder: &mut Builder, statement: &Statement, operand: usize, factor: Atom) -> Option<Atom> {
    let Op::Float(primitive) = statement.op else { return None };
    let slope: Atom = crate::slope::formula(builder, statement, primitive.partial(operand)?);
    let known: [Option<f64>; 2] = [factor, slope].map(|atom| atom.literal()?.as_float());
    if known.contains(&Some(0.0)) {
        return None;
    }
    // A NaN here would be part of the function's value and could steer it, so the guard cannot wait for a second run.
    let is_safe: bool = known.into_iter().flatten().any(f64::is_finite);
    let product: Primitive = if is_safe { Primitive::Mul } else { Primitive::TimesOrZero };
    Some(builder.emit(Type::FLOAT, Op::Float(product), &[factor, slope]))
}

fn sum(builder: &mut Builder, total: Option<Atom>, term: Atom) -> Atom {
    total.map_or(term, |total| builder.emit(Type::FLOAT, Op::Float(Primitive::Add), &[total, term]))
}
