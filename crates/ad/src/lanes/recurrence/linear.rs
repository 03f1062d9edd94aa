//! Replaces a recurrence on a few floats by its linearization, whose reverse is one small matrix product a step.
//!
//! Once the states are known, the steps are independent, so their slopes and all other derivatives come in lanes.
//!
//! ```text
//! for i in 0..n { s = f(s, p) }      for i in 0..n { known[i] = c;  c = f(c, detach(p)) }
//!                                    for i in 0..n { next[i] = f(known[i], p);  slope[i] = df/ds }
//!                                    for i in 0..n { s = chain(next[i], s, slope[i]) }
//! ```

use super::{Planned, Recurrence, Saved};
use crate::inner::slopes;
use crate::optimize::substitute;
use adjoin_ir::{Atom, Block, Builder, Kind, Op, Statement, Type, Var, Vars};
use std::collections::{BTreeSet, HashMap};

/// The most differentiated floats in the state. The work grows with their square.
const MOST_FLOATS: usize = 4;
/// A step with less arithmetic than this for each slope is reversed as fast one operation at a time.
const OPERATIONS_PER_SLOPE: usize = 5;

/// The arrays of one float of the state after each step, and of its slope by each float that it depends on.
struct Row {
    next: Atom,
    slopes: Vec<(usize, Atom)>,
}

impl Recurrence {
    /// The three loops, which also fill the `saved` arrays.
    pub(super) fn linearized(&self, saved: &Saved, vars: &mut Vars) -> Option<Vec<Statement>> {
        let (floats, core): (Vec<Var>, Block) = (Vec::from_iter(&self.state & &self.active), self.core());
        let mut operations: usize = 0;
        core.walk(&mut |statement| operations += usize::from(matches!(statement.op, Op::Float(_))));
        let pays: bool = !self.weighs_costs || operations >= OPERATIONS_PER_SLOPE * floats.len().pow(2);
        (floats.len() <= MOST_FLOATS && pays).then_some(())?;
        let mut builder: Builder = Builder::new(vars);
        let array = |&cell: &Var| match saved.get(&cell).filter(|_| !floats.contains(&cell)) {
            Some(&array) => (cell, array),
            None => (cell, builder.emit(Type::Array(builder.vars[cell].ty.kind()), Op::Allocate, &self.header.args)),
        };
        let known: Saved = self.state.iter().map(array).collect();
        let plain: Block = self.saving(&mut builder, &known, core.clone());
        let plain: Block = self.detached(&mut builder, plain);
        let (steps, rows): (Block, Vec<Row>) = self.steps(&mut builder, &core, &known, &floats);
        let one_by_one: f64 = self.time(&steps);
        let (steps, time): Planned = self.in_lanes(steps, builder.vars)?;
        let chain: Block = builder.block(|builder| self.chain(builder, &floats, &rows));
        let of_floats: Saved =
            saved.iter().filter(|(cell, _)| floats.contains(cell)).map(|(&cell, &array)| (cell, array)).collect();
        let chain: Block = self.saving(&mut builder, &of_floats, chain);
        // Lanes that mostly gather would not make up for the slopes.
        self.pays(2.0 * time, one_by_one).then(|| {
            let [first, last]: [Statement; 2] = [plain, chain].map(|body| self.another(body, builder.vars));
            [builder.statements, vec![first], steps, vec![last]].concat()
        })
    }

    /// A body that computes the same floats, with no derivative and in cells of its own.
    fn detached(&self, builder: &mut Builder, mut body: Block) -> Block {
        let (mut names, mut sources): (HashMap<Var, Atom>, BTreeSet<Var>) = Default::default();
        for var in &body.free_variables() & &self.active {
            if builder.vars[var].ty == Type::FLOAT {
                names.insert(var, builder.emit(Type::FLOAT, Op::Detach, &[var.into()]));
            } else if self.state.contains(&var) {
                let start: Atom = builder.get(var.into());
                let start: Atom = builder.emit(Type::FLOAT, Op::Detach, &[start]);
                names.insert(var, builder.emit(Type::Cell(Kind::Float), Op::Box, &[start]));
            } else {
                sources.insert(var);
            }
        }
        body.statements.iter_mut().for_each(|statement| substitute(statement, &|var| names.get(&var).copied()));
        detach_reads(builder, body, &sources)
    }

    /// The body that takes one step from a known state, and stores what comes of it.
    fn steps(&self, builder: &mut Builder, core: &Block, known: &Saved, floats: &[Var]) -> (Block, Vec<Row>) {
        let (mut starts, mut ends): (Vec<Var>, Vec<Atom>) = Default::default();
        let mut body: Block = self.resumed(builder, core, known, |builder, cells| {
            starts.extend(floats.iter().filter_map(|cell| cells[cell][1].var()));
            ends.extend(floats.iter().map(|cell| builder.get(cells[cell][0])));
        });
        let matrix: Vec<Vec<Option<Atom>>> = slopes(&mut body, &starts, &ends, builder.vars);
        let mut stored = |value: Atom, op: Op| {
            let array: Atom = builder.emit(Type::Array(Kind::Float), Op::Allocate, &self.header.args);
            let store: Block = builder.block(|builder| {
                let value: Atom = builder.emit(Type::FLOAT, op, &[value]);
                builder.effect(Op::Store, &[array, self.index(), value]);
            });
            body.statements.extend(store.statements);
            array
        };
        let row = |(&end, slopes): (&Atom, Vec<Option<Atom>>)| Row {
            next: stored(end, Op::Copy),
            slopes: (0..).zip(slopes).filter_map(|(by, slope)| Some((by, stored(slope?, Op::Detach)))).collect(),
        };
        let rows: Vec<Row> = ends.iter().zip(matrix).map(row).collect();
        (body, rows)
    }

    fn chain(&self, builder: &mut Builder, floats: &[Var], rows: &[Row]) {
        let before: Vec<Atom> = floats.iter().map(|&cell| builder.get(cell.into())).collect();
        for (&cell, row) in floats.iter().zip(rows) {
            let next: Atom = builder.emit(Type::FLOAT, Op::Load, &[row.next, self.index()]);
            let linked: Atom = row.slopes.iter().fold(next, |value, &(by, slopes)| {
                let slope: Atom = builder.emit(Type::FLOAT, Op::Load, &[slopes, self.index()]);
                builder.emit(Type::FLOAT, Op::Chain, &[value, before[by], slope])
            });
            builder.effect(Op::Put, &[cell.into(), linked]);
        }
    }
}

fn detach_reads(builder: &mut Builder, block: Block, sources: &BTreeSet<Var>) -> Block {
    builder.block(|builder| {
        for mut statement in block.statements {
            if matches!(statement.op, Op::Load | Op::Get) && sources.contains(&statement.target()) {
                statement.args = vec![builder.emit(Type::FLOAT, statement.op, &statement.args)];
                statement.op = Op::Detach;
            }
            statement.blocks = statement.blocks.into_iter().map(|arm| detach_reads(builder, arm, sources)).collect();
            builder.statements.push(statement);
        }
    })
}
