//! The reverse sweep of straight-line arithmetic, whose values are all still in scope and need no tape.

use super::{activity, define, rebuild, scaled, sum};
use crate::Activity;
use adjoin_ir::{Atom, Block, Builder, Op, Part, Statement, Type, Var, Vars};
use slotmap::SecondaryMap;
use std::collections::{BTreeMap, HashMap};

/// The statements so far that a variable reaches, each with its place in the order of the function.
type Definitions = SecondaryMap<Var, (usize, Statement)>;

/// Answers each question for an adjoint whose result comes from the `variables` by arithmetic alone.
pub fn answer(function: &mut Block, level: u32, variables: &[Var], vars: &mut Vars) {
    let activity: Activity = activity(function, variables, vars);
    let mut definitions: Definitions = SecondaryMap::new();
    // The questions about one result follow each other, and share its sweep.
    let mut last: Option<(Atom, HashMap<Var, Atom>)> = None;
    rebuild(function, vars, &mut |builder, statement| {
        if statement.op != Op::Inner(level, Part::Adjoint) {
            last = None;
        } else if last.as_ref().is_none_or(|(result, _)| *result != statement.args[0]) {
            last = sweep(builder, &definitions, statement.args[0]).map(|adjoints| (statement.args[0], adjoints));
        }
        if let Some((_, adjoints)) = &last {
            let adjoint: Option<&Atom> = statement.args[1].var().and_then(|variable| adjoints.get(&variable));
            return define(builder, statement.var, adjoint.copied().unwrap_or(Atom::float(0.0)));
        }
        if activity.contains(statement.var) {
            definitions.insert(statement.var, (definitions.len(), statement.clone()));
        }
        builder.statements.push(statement);
    });
}

/// The adjoint of each variable, unless the way there leads through memory. What that leaves behind is dead code.
fn sweep(builder: &mut Builder, definitions: &Definitions, result: Atom) -> Option<HashMap<Var, Atom>> {
    let definition = |atom: Atom| definitions.get(atom.var()?);
    let mut pending: BTreeMap<usize, (&Statement, Atom)> =
        definition(result).map(|(place, statement)| (*place, (statement, Atom::float(1.0)))).into_iter().collect();
    let mut adjoints: HashMap<Var, Atom> = HashMap::new();
    while let Some((_, (statement, adjoint))) = pending.pop_last() {
        match statement.op {
            Op::Inner(..) => {
                adjoints.insert(statement.var, adjoint);
                continue;
            }
            Op::Float(_) | Op::Copy | Op::Select => {}
            _ => return None,
        }
        for (operand, &arg) in statement.args.iter().enumerate() {
            let Some((place, source)) = definition(arg) else { continue };
            let share: Option<Atom> = match statement.op {
                Op::Copy => Some(adjoint),
                Op::Select => {
                    let mut args: [Atom; 3] = [statement.args[0], Atom::float(0.0), Atom::float(0.0)];
                    args[operand] = adjoint;
                    Some(builder.emit(Type::FLOAT, Op::Select, &args))
                }
                _ => scaled(builder, statement, operand, adjoint),
            };
            if let Some(share) = share {
                let total: Atom = sum(builder, pending.get(place).map(|(_, total)| *total), share);
                pending.insert(*place, (source, total));
            }
        }
    }
    Some(adjoints)
}
