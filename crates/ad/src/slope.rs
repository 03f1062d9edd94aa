//! A rule of the registry, as statements.

use adjoin_ir::{Atom, Builder, Comparison, Guard, IntOp, Op, Statement, Type};
use adjoin_primitives::{Condition, Formula, Primitive};

/// The adjoint that a primitive's statement sends to one operand, given that of its result.
pub fn pull_back(
    builder: &mut Builder,
    statement: &Statement,
    (primitive, operand): (Primitive, usize),
    early_slope: Option<Atom>,
    adjoint: Atom,
) -> Option<Atom> {
    let slope: Atom = early_slope.or_else(|| Some(formula(builder, statement, primitive.partial(operand)?)))?;
    let guard: Guard = if primitive.has_common_extremes() { Guard::Always } else { Guard::OnRetry };
    Some(builder.emit(Type::FLOAT, Op::Scale(guard), &[adjoint, slope]))
}

/// Emits the slope of a statement now, if that shares most of its work with the value.
pub fn beside_value(builder: &mut Builder, statement: &Statement) -> Option<Atom> {
    let Op::Float(primitive) = statement.op else { return None };
    Some(formula(builder, statement, primitive.partial(0).filter(|_| primitive.shares_work_with_slope())?))
}

/// A formula about a statement's operands and result.
pub fn formula(builder: &mut Builder, statement: &Statement, tree: &Formula) -> Atom {
    match tree {
        Formula::Operand(operand) => statement.args[*operand],
        Formula::Result => statement.var.into(),
        Formula::Constant(value) => Atom::float(*value),
        Formula::Apply(primitive, parts) => {
            let args: Vec<Atom> = parts.iter().map(|part| formula(builder, statement, part)).collect();
            builder.emit(Type::FLOAT, Op::Float(*primitive), &args)
        }
        Formula::Select(test, if_true, if_false) => {
            let args: [Atom; 3] = [
                condition(builder, statement, test),
                formula(builder, statement, if_true),
                formula(builder, statement, if_false),
            ];
            builder.emit(Type::FLOAT, Op::Select, &args)
        }
    }
}

fn condition(builder: &mut Builder, statement: &Statement, tree: &Condition) -> Atom {
    let (op, parts): (IntOp, Vec<&Condition>) = match *tree {
        Condition::Less(left, right) => return comparison(builder, statement, Comparison::Less, [left, right]),
        Condition::LessEqual(left, right) => {
            return comparison(builder, statement, Comparison::LessEqual, [left, right]);
        }
        Condition::Equal(left, right) => return comparison(builder, statement, Comparison::Equal, [left, right]),
        Condition::And(left, right) => (IntOp::And, vec![left, right]),
        Condition::Or(left, right) => (IntOp::Or, vec![left, right]),
        Condition::Not(inner) => (IntOp::Not, vec![inner]),
    };
    let args: Vec<Atom> = parts.into_iter().map(|part| condition(builder, statement, part)).collect();
    builder.int(op, &args)
}

fn comparison(builder: &mut Builder, statement: &Statement, comparison: Comparison, sides: [&Formula; 2]) -> Atom {
    let [left, right]: [Atom; 2] = sides.map(|side| formula(builder, statement, side));
    builder.compare(comparison, left, right)
}
