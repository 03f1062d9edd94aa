//! The forward transform: each float, cell and array that a variable reaches gets a tangent beside it.

use super::{activity, define, rebuild, scaled, sum};
use crate::Activity;
use crate::slope::pull_back;
use adjoin_ir::{Atom, Block, Builder, Kind, Op, Part, Statement, Type, Var, Vars};
use slotmap::SecondaryMap;

/// Moves the `variables` along their directions, and answers the operator's questions about that.
pub fn answer(function: &mut Block, level: u32, variables: &[Var], vars: &mut Vars) {
    let activity: Activity = activity(function, variables, vars);
    let mut tangents: Tangents = Tangents(SecondaryMap::new(), scaled);
    rebuild(function, vars, &mut |builder, statement| {
        let is_question: bool = match statement.op {
            Op::Inner(own, Part::Tangent) => own == level,
            Op::Inner(own, Part::Adjoint) => own == level && statement.args[1] == variables[0].into(),
            _ => false,
        };
        if is_question {
            return define(builder, statement.var, tangents.or_zero(statement.args[0]));
        }
        let follows: bool = statement.blocks.is_empty() && activity.involves(&statement);
        let original: Option<Statement> = follows.then(|| statement.clone());
        builder.statements.push(statement);
        if let Some(statement) = original {
            tangents.follow(builder, &statement);
        }
    });
}

/// Adds to a block the slope of each of the `results` by each of some floats that it defines. `None` is zero.
///
/// These slopes are part of a reverse sweep, so like its own products they are guarded only on a second run.
pub fn slopes(block: &mut Block, by: &[Var], results: &[Atom], vars: &mut Vars) -> Vec<Vec<Option<Atom>>> {
    let product: Product = |builder, statement, operand, tangent| {
        let Op::Float(primitive) = statement.op else { return None };
        pull_back(builder, statement, (primitive, operand), None, tangent)
    };
    let direction = |&var: &Var| {
        (Activity::of(block, &[var], vars), Tangents(SecondaryMap::from_iter([(var, Atom::float(1.0))]), product))
    };
    let mut directions: Vec<(Activity, Tangents)> = by.iter().map(direction).collect();
    rebuild(block, vars, &mut |builder, statement| {
        builder.statements.push(statement.clone());
        for (activity, tangents) in &mut directions {
            if statement.blocks.is_empty() && activity.involves(&statement) && !by.contains(&statement.var) {
                tangents.follow(builder, &statement);
            }
        }
    });
    results.iter().map(|&result| directions.iter().map(|(_, tangents)| tangents.get(result)).collect()).collect()
}

/// Multiplies a tangent by the slope of a primitive's statement by one operand.
type Product = fn(&mut Builder, &Statement, usize, Atom) -> Option<Atom>;

/// A float that has none has the tangent zero.
struct Tangents(SecondaryMap<Var, Atom>, Product);

impl Tangents {
    fn get(&self, atom: Atom) -> Option<Atom> {
        self.0.get(atom.var()?).copied()
    }

    fn or_zero(&self, atom: Atom) -> Atom {
        self.get(atom).unwrap_or(Atom::float(0.0))
    }

    fn follow(&mut self, builder: &mut Builder, statement: &Statement) {
        let tangent: Option<Atom> = self.of_statement(builder, statement);
        self.0.extend(tangent.map(|tangent| (statement.var, tangent)));
    }

    fn of_statement(&self, builder: &mut Builder, statement: &Statement) -> Option<Atom> {
        match statement.op {
            Op::Inner(..) => Some(statement.args[1]),
            Op::Float(_) => statement.args.iter().enumerate().fold(None, |total, (operand, &arg)| {
                let term: Option<Atom> = self.get(arg).and_then(|tangent| self.1(builder, statement, operand, tangent));
                term.map(|term| sum(builder, total, term)).or(total)
            }),
            // The rest only move floats about, so they move tangents in the same way.
            op => {
                let moved = |&arg: &Atom| if arg.kind(builder.vars) == Kind::Float { self.or_zero(arg) } else { arg };
                let (args, ty): (Vec<Atom>, Type) =
                    (statement.args.iter().map(moved).collect(), builder.vars[statement.var].ty);
                Some(builder.emit(ty, op, &args))
            }
        }
    }
}
