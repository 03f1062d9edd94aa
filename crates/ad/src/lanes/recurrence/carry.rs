//! Hands on in cells what a loop writes to an array and reads back a few iterations later. Neither sweep then waits
//! for memory, and the loop is a recurrence on its cells.
//!
//! ```text
//! for i in 1..n { a[i] = f(a[i - 1]) }      last = a[0];  for i in 1..n { last = f(last);  a[i] = last }
//! ```

use crate::linear::{Indices, Linear};
use adjoin_ir::{Atom, Block, Builder, Comparison, Kind, Loop, Op, Statement, Type, Var, Vars};
use adjoin_primitives::Primitive;
use std::collections::HashMap;

/// How many iterations back an element may have been written.
const FURTHEST: i64 = 4;

/// Rewrites the loops that are neither in lanes nor inside a loop that is.
pub fn in_cells(block: &mut Block, vars: &mut Vars) {
    let mut builder: Builder = Builder::new(vars);
    for mut statement in std::mem::take(&mut block.statements) {
        if !statement.op.has_lanes() {
            statement.blocks.iter_mut().for_each(|inner| in_cells(inner, builder.vars));
        }
        if let (Op::For(Loop { lanes: None, backwards: false, .. }), [body]) = (statement.op, &mut statement.blocks[..])
            && !body.any(&|inner| inner.op.is_loop() || inner.op == Op::Checkpoint)
        {
            body.written_outside().into_iter().for_each(|array| _ = carry(&mut builder, body, array));
        }
        builder.statements.push(statement);
    }
    block.statements = builder.statements;
}

fn carry(builder: &mut Builder, body: &mut Block, array: Var) -> Option<()> {
    let writes = |statement: &Statement| statement.written().any(|var| var == array);
    let at: usize = body.statements.iter().position(writes)?;
    let write: Statement = body.statements[at].clone();
    let is_only: bool = !body.any(&|other| writes(other) && other.var != write.var);
    (is_only && matches!(write.op, Op::Store | Op::AccumulateAt) && builder.vars[array].ty == Type::Array(Kind::Float))
        .then_some(())?;
    let indices: Indices = Indices::of(body);
    let place: Linear = indices.form(write.args[1]).filter(|place| place.stride.abs() == 1)?;
    let mut ages: HashMap<Var, usize> = HashMap::new();
    body.walk(&mut |load| {
        let read: Option<Linear> =
            (load.op == Op::Load && load.target() == array).then(|| indices.form(load.args[1])).flatten();
        let age: Option<i64> = read.and_then(|read| read.iterations_after(&place));
        ages.extend(age.filter(|age| (1..=FURTHEST).contains(age)).map(|age| (load.var, age as usize)));
    });
    let cell = |age: usize| {
        let index: Atom = place.at(builder, Atom::index(age.wrapping_neg()));
        first_value(builder, array, index)
    };
    let cells: Vec<Atom> = (1..=*ages.values().max()?).map(cell).collect();

    let mut earlier: Vec<Atom> = Vec::new();
    let opening: Block = builder.block(|builder| earlier.extend(cells.iter().map(|&cell| builder.get(cell))));
    let store: Block = builder.block(|builder| {
        let (element, mut value): (&[Atom], Atom) = (&write.args[..2], write.args[2]);
        if write.op == Op::AccumulateAt {
            let old: Atom = builder.emit(Type::FLOAT, Op::Load, element);
            value = builder.emit(Type::FLOAT, Op::Float(Primitive::Add), &[old, value]);
        }
        builder.effect(Op::Store, &[element, &[value]].concat());
        for (&cell, &newer) in cells.iter().zip([&value].into_iter().chain(&earlier)) {
            builder.effect(Op::Put, &[cell, newer]);
        }
    });
    body.statements.splice(at..=at, store.statements);
    body.statements.splice(..0, opening.statements);
    replace_loads(body, &|load| ages.get(&load).map(|age| earlier[age - 1]));
    Some(())
}

/// A cell with the element at an index. If that is out of bounds, the loop does not read it.
fn first_value(builder: &mut Builder, array: Var, index: Atom) -> Atom {
    let cell: Atom = builder.emit(Type::Cell(Kind::Float), Op::Box, &[Atom::float(0.0)]);
    let len: Atom = builder.emit(Type::INDEX, Op::Length, &[array.into()]);
    let exists: Atom = builder.compare(Comparison::Less, index, len);
    let read: Block = builder.block(|builder| {
        let element: Atom = builder.emit(Type::FLOAT, Op::Load, &[array.into(), index]);
        builder.effect(Op::Put, &[cell, element]);
    });
    builder.control(Op::If, &[exists], vec![read, Block::default()]);
    cell
}

fn replace_loads(block: &mut Block, value: &impl Fn(Var) -> Option<Atom>) {
    for statement in &mut block.statements {
        if let Some(value) = value(statement.var) {
            (statement.op, statement.args) = (Op::Copy, vec![value]);
        }
        statement.blocks.iter_mut().for_each(|inner| replace_loads(inner, value));
    }
}
