//! The record of a matrix product, whose reverse is one product for each active operand.

use super::links::{Link, Weights};
use super::recording::{Slots, pack, unpack};
use super::{Entries, Plane, scalarwise};
use crate::tape::block::{Block, Recorder, Store, Sweep};
use crate::tape::{CONSTANT, Slot};
use crate::{Reverse, Scalar};
use ndarray::{ArrayView2, ArrayViewMut2, ShapeBuilder};

/// The first entries of a slice as a matrix, row after row.
#[inline]
pub(super) fn matrix<Item>(entries: &[Item], [rows, columns]: [usize; 2]) -> ArrayView2<'_, Item> {
    ArrayView2::from_shape((rows, columns), entries).expect("there is one entry for each index")
}

/// An operand, taken apart in the order in which it lay in memory.
#[derive(Clone, Copy)]
struct Operand {
    /// Its shape in that order.
    shape: [usize; 2],
    is_transposed: bool,
    /// Where its values are in the store. They are there only if the other operand is active.
    start: usize,
    slots: Option<Slots>,
}

impl Operand {
    fn new<Inner: Scalar>(plane: Plane<'_, Reverse<Inner>>, store: &mut Store<Inner>) -> Operand {
        let is_transposed: bool = plane.runs_down();
        let plane: Plane<Reverse<Inner>> = if is_transposed { plane.transposed() } else { plane };
        let (shape, start): ([usize; 2], usize) = (plane.shape(), store.kept.len());
        let slots: Option<Slots> = unpack(plane, store.kept.grow(shape[0] * shape[1]), &mut store.slots);
        Operand { shape, is_transposed, start, slots }
    }

    fn values<'store, Inner>(&self, store: &'store Store<Inner>) -> ArrayView2<'store, Inner> {
        let values: ArrayView2<Inner> = matrix(&store.kept[self.start..], self.shape);
        if self.is_transposed { values.reversed_axes() } else { values }
    }

    fn slot(&self, [row, column]: [usize; 2], list: &[Slot]) -> Slot {
        let index: [usize; 2] = if self.is_transposed { [column, row] } else { [row, column] };
        self.slots.map_or(CONSTANT, |slots| slots.at(index, self.shape[1], list))
    }

    /// Adds a product to its adjoints: in place if they form a matrix, and otherwise by way of a copy.
    fn receive<Inner: Scalar>(&self, factors: [ArrayView2<'_, Inner>; 2], sweep: &mut Sweep<'_, Inner>) {
        let (Some(slots), [rows, columns], is_guarded) = (self.slots, self.shape, sweep.is_guarded) else { return };
        let add = |total: ArrayViewMut2<Inner>| {
            let total: ArrayViewMut2<Inner> = if self.is_transposed { total.reversed_axes() } else { total };
            let [left, right]: [Plane<Inner>; 2] = factors.map(Entries::Varied);
            if is_guarded {
                scalarwise::add_guarded_product(left, right, total)
            } else {
                Inner::multiply_into(left, right, total)
            }
        };
        if let Slots::Grid { first, steps: [down, across] } = slots
            && down.max(across).cast_signed() > 0
            && let Some(adjoints) = sweep.adjoints.get_mut(first as usize..)
            && let Ok(total) =
                ArrayViewMut2::from_shape((rows, columns).strides((down as usize, across as usize)), adjoints)
        {
            return add(total);
        }
        sweep.scratch.clear();
        sweep.scratch.resize(rows * columns, Inner::constant(0.0));
        add(ArrayViewMut2::from_shape((rows, columns), sweep.scratch).expect("there is one entry for each index"));
        let link: Link =
            Link { shape: self.shape, result_steps: [columns, 1], operand: slots, weights: Weights::Fixed(1.0) };
        link.pull(sweep.scratch, sweep.adjoints, sweep.store, false);
    }
}

struct Product {
    left: Operand,
    right: Operand,
    /// The rows, the terms of each entry, and the columns.
    lengths: [usize; 3],
}

/// Computes and records a product of planes that are not empty.
#[inline(never)]
pub(super) fn record<Inner: Scalar>(
    mut recorder: Recorder<Inner>,
    left: Plane<'_, Reverse<Inner>>,
    right: Plane<'_, Reverse<Inner>>,
) -> Vec<Reverse<Inner>> {
    let lengths: [usize; 3] = [left.shape()[0], left.shape()[1], right.shape()[1]];
    let store: &mut Store<Inner> = &mut recorder.store;
    let (left, right): (Operand, Operand) = (Operand::new(left, store), Operand::new(right, store));
    let values: Vec<Inner> = Inner::multiply(Entries::Varied(left.values(store)), Entries::Varied(right.values(store)));
    if left.slots.is_none() {
        store.kept.truncate(if right.slots.is_none() { left.start } else { right.start });
    }
    let is_active: bool = left.slots.is_some() || right.slots.is_some();
    pack(&values, is_active.then(|| Recorder::<Inner>::push(values.len(), Product { left, right, lengths })))
}

impl<Inner: Scalar> Block<Inner> for Product {
    fn pull(&self, mut sweep: Sweep<'_, Inner>) {
        let (seeds, store): (ArrayView2<Inner>, &Store<Inner>) =
            (matrix(sweep.seeds, [self.lengths[0], self.lengths[2]]), sweep.store);
        if self.left.slots.is_some() {
            self.left.receive([seeds, self.right.values(store).reversed_axes()], &mut sweep);
        }
        if self.right.slots.is_some() {
            self.right.receive([self.left.values(store).reversed_axes(), seeds], &mut sweep);
        }
    }

    fn for_each_edge(&self, store: &Store<Inner>, is_used: &[bool], visit: &mut dyn FnMut(usize, Slot, Inner)) {
        let [_, terms, columns]: [usize; 3] = self.lengths;
        let sides: [(Operand, Operand); 2] = [(self.left, self.right), (self.right, self.left)];
        for (side, (own, other)) in sides.into_iter().enumerate().filter(|(_, (own, _))| own.slots.is_some()) {
            let weights: ArrayView2<Inner> = other.values(store);
            for result in (0..is_used.len()).filter(|&result| is_used[result]) {
                for term in 0..terms {
                    let indices: [[usize; 2]; 2] = [[result / columns, term], [term, result % columns]];
                    let (operand, weight): (Slot, Inner) =
                        (own.slot(indices[side], &store.slots), weights[indices[1 - side]]);
                    // A constant zero is no entry of a sparse pattern.
                    let is_absent: bool = weight.vanishes() && other.slot(indices[1 - side], &store.slots) == CONSTANT;
                    if operand != CONSTANT && !is_absent {
                        visit(result, operand, weight);
                    }
                }
            }
        }
    }

    fn edge_count(&self) -> usize {
        let sides: usize = self.left.slots.iter().chain(&self.right.slots).count();
        self.lengths.into_iter().fold(sides, usize::saturating_mul)
    }
}
