//! Copies of a loop's cells and arrays. The snapshots of each lie end to end in an array, and have no adjoint.

use super::{Names, repeat};
use adjoin_ir::{Atom, Builder, IntOp, Kind, Op, Type, Var};

/// The snapshots of one cell or array.
struct Series {
    var: Var,
    /// `None` for an array whose length alone matters, as it does for a list of results.
    contents: Option<Atom>,
    /// For an array, the length that all earlier snapshots have together, at each position.
    starts: Option<Atom>,
}

pub(super) struct Snapshots(Vec<Series>);

fn copy_elements(builder: &mut Builder, from: [Atom; 2], to: [Atom; 2], len: Atom) {
    repeat(builder, len, false, |builder, index| {
        let [source, target]: [Atom; 2] =
            [from[1], to[1]].map(|start| builder.int(IntOp::WrappingAdd, &[start, index]));
        let element: Atom = builder.emit(Type::Value(from[0].kind(builder.vars)), Op::Load, &[from[0], source]);
        builder.effect(Op::Store, &[to[0], target, element]);
    });
}

/// Stores a value one past the end of an array.
fn append(builder: &mut Builder, array: Atom, position: Atom, value: Atom) {
    let len: Atom = builder.int(IntOp::WrappingAdd, &[position, Atom::index(1)]);
    builder.effect(Op::Grow, &[array, len]);
    builder.effect(Op::Store, &[array, position, value]);
}

/// A new cell or array with what this one holds.
pub(super) fn duplicate(builder: &mut Builder, var: Var) -> Atom {
    let ty: Type = builder.vars[var].ty;
    if let Type::Cell(kind) = ty {
        let value: Atom = builder.emit(Type::Value(kind), Op::Get, &[var.into()]);
        return builder.emit(ty, Op::Box, &[value]);
    }
    let len: Atom = builder.emit(Type::INDEX, Op::Length, &[var.into()]);
    let copy: Atom = builder.emit(ty, Op::Allocate, &[len]);
    copy_elements(builder, [var.into(), Atom::index(0)], [copy, Atom::index(0)], len);
    copy
}

impl Snapshots {
    /// No snapshots yet of these variables, with each of which goes whether its elements are read.
    pub(super) fn new(builder: &mut Builder, state: &[(Var, bool)]) -> Self {
        let series = |&(var, is_read): &(Var, bool)| {
            let ty: Type = builder.vars[var].ty;
            let is_array: bool = matches!(ty, Type::Array(_));
            let mut zeros = |kind: Kind, len: usize| builder.emit(Type::Array(kind), Op::Zeros, &[Atom::index(len)]);
            let contents: Option<Atom> = (is_read || !is_array).then(|| zeros(ty.kind(), 0));
            Series { var, contents, starts: is_array.then(|| zeros(Kind::INDEX, 1)) }
        };
        Self(state.iter().map(series).collect())
    }

    /// Takes the snapshot at a position, which follows the last.
    pub(super) fn save(&self, builder: &mut Builder, names: &Names, position: Atom) {
        for &Series { var, contents, starts } in &self.0 {
            let source: Atom = names.get(&var).copied().unwrap_or(var.into());
            let Some(starts) = starts else {
                let value: Atom = builder.emit(Type::Value(source.kind(builder.vars)), Op::Get, &[source]);
                contents.into_iter().for_each(|contents| append(builder, contents, position, value));
                continue;
            };
            let start: Atom = builder.emit(Type::INDEX, Op::Load, &[starts, position]);
            let len: Atom = builder.emit(Type::INDEX, Op::Length, &[source]);
            let end: Atom = builder.int(IntOp::WrappingAdd, &[start, len]);
            let next: Atom = builder.int(IntOp::WrappingAdd, &[position, Atom::index(1)]);
            append(builder, starts, next, end);
            if let Some(contents) = contents {
                builder.effect(Op::Grow, &[contents, end]);
                copy_elements(builder, [source, Atom::index(0)], [contents, start], len);
            }
        }
    }

    /// New cells and arrays with the snapshot at a position.
    pub(super) fn restore(&self, builder: &mut Builder, position: Atom) -> Names {
        let restored = |&Series { var, contents, starts }: &Series| {
            let ty: Type = builder.vars[var].ty;
            let Some(starts) = starts else {
                let contents: Atom = contents.expect("a cell's contents are kept");
                let value: Atom = builder.emit(Type::Value(ty.kind()), Op::Load, &[contents, position]);
                return (var, builder.emit(ty, Op::Box, &[value]));
            };
            let next: Atom = builder.int(IntOp::WrappingAdd, &[position, Atom::index(1)]);
            let [start, end]: [Atom; 2] = [position, next].map(|at| builder.emit(Type::INDEX, Op::Load, &[starts, at]));
            let len: Atom = builder.int(IntOp::WrappingSub, &[end, start]);
            let array: Atom = builder.emit(ty, Op::Allocate, &[len]);
            contents
                .into_iter()
                .for_each(|contents| copy_elements(builder, [contents, start], [array, Atom::index(0)], len));
            (var, array)
        };
        self.0.iter().map(restored).collect()
    }
}
