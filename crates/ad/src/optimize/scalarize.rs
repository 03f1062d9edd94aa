//! Turns a short array whose indices are all constants into one cell per element.

use super::bottom_up;
use adjoin_ir::{Atom, Block, Builder, Kind, Op, Statement, Type, Var, Vars};
use std::collections::HashMap;

const LONGEST: i128 = 64;

pub fn scalarize(function: &mut Block, vars: &mut Vars) -> bool {
    let mut lens: HashMap<Var, i128> = HashMap::new();
    function.walk(&mut |statement| match statement.op {
        Op::Allocate => {
            lens.extend(statement.args[0].int().filter(|&len| len <= LONGEST).map(|len| (statement.var, len)))
        }
        Op::Load | Op::Store | Op::AccumulateAt
            if statement
                .args
                .get(1)
                .and_then(|index| index.int())
                .zip(lens.get(&statement.target()))
                .is_some_and(|(index, &len)| index < len) => {}
        _ => statement.operands().for_each(|operand| _ = lens.remove(&operand)),
    });
    if lens.is_empty() {
        return false;
    }
    let mut builder: Builder = Builder::new(vars);
    let mut arrays: Vec<(Var, i128)> = lens.into_iter().collect();
    arrays.sort_unstable();
    let mut cells_for = |(array, len): (Var, i128)| {
        (array, (0..len).map(|_| builder.fresh(Type::Cell(builder.vars[array].ty.kind()))).collect())
    };
    let cells: HashMap<Var, Vec<Var>> = arrays.into_iter().map(&mut cells_for).collect();
    bottom_up(function, &mut |block| {
        for mut statement in std::mem::take(&mut block.statements) {
            if let Some(own) = cells.get(&statement.var) {
                let kind: Kind = vars[statement.var].ty.kind();
                let boxed = |&var: &Var| Statement {
                    var,
                    op: Op::Box,
                    args: vec![Atom::Literal(kind.zero())],
                    blocks: Vec::new(),
                };
                block.statements.extend(own.iter().map(boxed));
                continue;
            }
            if let Some(own) = statement.args.first().and_then(|array| cells.get(&array.var()?)) {
                statement.args[0] =
                    own[statement.args.remove(1).int().expect("the index is a constant") as usize].into();
                statement.op = match statement.op {
                    Op::Load => Op::Get,
                    Op::Store => Op::Put,
                    _ => Op::Accumulate,
                };
            }
            block.statements.push(statement);
        }
        true
    })
}
