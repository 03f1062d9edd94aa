//! Ways of touching memory that lanes have something better for than one access at a time.

use crate::linear::{Indices, Linear};
use adjoin_ir::{Atom, Block, IntOp, Kind, Loop, Op, Statement, Type, Var, Vars};

/// The greatest distance between two offsets of a stencil.
const REACH: i64 = 4;

/// Additions to one array at the loop's counter plus several nearby offsets.
pub struct Stencil {
    /// The array, which the loop only adds to.
    pub array: Var,
    /// In the order of the body.
    pub parts: Vec<Part>,
}

/// One addition of a stencil.
pub struct Part {
    /// The name of its statement.
    pub statement: Var,
    /// How far its index is above the stencil's lowest.
    pub offset: usize,
    /// What it adds.
    pub term: Atom,
}

/// An array, the form of an index without its constant, and the additions there with their constants.
type Group<'a> = (Var, Linear, Vec<(&'a Statement, i64)>);

impl Stencil {
    /// The stencils that each iteration of a loop with this body applies.
    pub fn all_in(body: &Block) -> Vec<Self> {
        let indices: Indices = Indices::of(body);
        let mut groups: Vec<Group> = Vec::new();
        for statement in body.statements.iter().filter(|statement| statement.op == Op::AccumulateAt) {
            let Some(form) = indices.form(statement.args[1]).filter(|form| form.stride == 1) else { continue };
            let (array, constant, row): (Var, i64, Linear) =
                (statement.target(), form.constant, Linear { constant: 0, ..form });
            let is_near = |members: &[(&Statement, i64)]| {
                members.iter().all(|(_, other)| other.abs_diff(constant) <= REACH as u64)
            };
            match groups
                .iter_mut()
                .find(|(other, other_row, members)| (*other, other_row) == (array, &row) && is_near(members))
            {
                Some((.., members)) => members.push((statement, constant)),
                None => groups.push((array, row, vec![(statement, constant)])),
            }
        }
        let stencil = |(array, _, members): Group| {
            let lowest: i64 = members.iter().map(|&(_, constant)| constant).min()?;
            let part = |&(statement, constant): &(&Statement, i64)| Part {
                statement: statement.var,
                offset: (constant - lowest) as usize,
                term: statement.args[2],
            };
            let stencil: Self = Self { array, parts: members.iter().map(part).collect() };
            let is_read = |inner: &Statement| inner.op != Op::AccumulateAt && inner.operands().any(|var| var == array);
            (stencil.span() > 1 && !indices.is_inner(array) && !body.any(&is_read)).then_some(stencil)
        };
        groups.into_iter().filter_map(stencil).collect()
    }

    /// How many offsets there are from the lowest to the highest.
    pub fn span(&self) -> usize {
        self.parts.iter().map(|part| part.offset + 1).max().unwrap_or(0)
    }
}

/// A loop that copies consecutive floats of a table to the start of an array.
pub struct RowCopy {
    /// The table.
    pub table: Var,
    /// The indices of the first float.
    pub first: Vec<Atom>,
    /// The array.
    pub array: Var,
}

impl RowCopy {
    /// What a statement copies, if it is such a loop.
    pub fn of(statement: &Statement, vars: &Vars) -> Option<Self> {
        let Op::For(Loop { backwards: false, lanes: None, .. }) = statement.op else { return None };
        let (body, counter): (&Block, Atom) = (&statement.blocks[0], statement.blocks[0].formals[0].into());
        let (index, start, load, store): (Atom, Atom, &Statement, &Statement) = match &body.statements[..] {
            [load, store] => (counter, Atom::index(0), load, store),
            [sum, load, store] if matches!(sum.op, Op::Int(IntOp::Add | IntOp::WrappingAdd)) => {
                (sum.var.into(), sum.args[1 - sum.args.iter().position(|&arg| arg == counter)?], load, store)
            }
            _ => return None,
        };
        let (&last, rows): (&Atom, &[Atom]) = load.args.get(1..)?.split_last()?;
        let first: Vec<Atom> = [rows, &[start]].concat();
        let is_copy: bool = (load.op, store.op) == (Op::Load, Op::Store)
            && vars[load.target()].ty == Type::Table(Kind::Float)
            && last == index
            && store.args[1..] == [counter, load.var.into()]
            && !first.contains(&counter)
            && !first.contains(&index);
        is_copy.then(|| Self { table: load.target(), first, array: store.target() })
    }
}
