//! The record of a matrix product, whose reverse is one product for each active operand.

use super::links::{Link, Slots, Weights, pull_links};
use super::recording::{pack, unpack};
use super::{Plane, Start, scalarwise};
use crate::array::deferred::{self, Entry};
use crate::array::entry::renamed;
use crate::lanes::SlotLanes;
use crate::tape::block::{self, SLACK, Store, Sweep};
use crate::tape::{CONSTANT, Slot};
use crate::{Isa, Job, Lanes, Reverse, Scalar, dispatch};
use ndarray::{ArrayViewMut2, ShapeBuilder};

/// Below this many multiplications, a product of `f32` gains less from its width than the conversions cost.
const NARROW_WORK: usize = 1 << 14;

/// Where an operand's values are. In the store, they come row after row.
#[derive(Clone, Copy)]
enum Values {
    Kept(usize),
    Narrow(usize),
    /// In the plain array that stands behind it, with these steps.
    Deferred(Entry, [isize; 2]),
}

/// Where an operand's adjoints are.
#[derive(Clone, Copy)]
enum Adjoints {
    /// It is constant.
    None,
    /// Side by side within each row, and the rows a step apart, as in a view of one operation's results.
    Rows { first: Slot, down: Slot },
    /// In the slots that the store lists from this position on.
    Listed(usize),
    /// In the gradient of the array that its values are in.
    Deferred,
}

/// An operand, taken apart in the order in which it lay in memory.
#[derive(Clone, Copy)]
struct Operand {
    /// Its shape in that order.
    shape: [usize; 2],
    is_transposed: bool,
    values: Values,
    adjoints: Adjoints,
}

/// The first entries of a slice as a matrix whose rows start `down` apart, which is at least their length.
#[inline(always)]
fn matrix<Item>(entries: &mut [Item], [rows, columns]: [usize; 2], down: usize) -> ArrayViewMut2<'_, Item> {
    assert!(down >= columns && entries.len() >= (rows - 1) * down + columns);
    // SAFETY: the rows lie within the slice, and do not overlap.
    unsafe { ArrayViewMut2::from_shape_ptr((rows, columns).strides((down, 1)), entries.as_mut_ptr()) }
}

/// [`Adjoints::Rows`], if the listed slots lie so.
struct AsRows<'list>(&'list [Slot], [usize; 2]);

impl Job for &AsRows<'_> {
    type Output = Option<Adjoints>;

    #[inline(always)]
    fn run<Target: Isa>(self) -> Option<Adjoints> {
        let &AsRows(slots, [rows, columns]) = self;
        let first: Slot = slots[0];
        let down: Slot = if rows > 1 { slots[columns].checked_sub(first)? } else { columns as Slot };
        (first != CONSTANT && down as usize >= columns).then_some(())?;
        let [rows, columns]: [usize; 2] = if down as usize == columns { [1, rows * columns] } else { [rows, columns] };
        for row in 0..rows {
            for column in (0..columns).step_by(SLACK) {
                let lanes: &SlotLanes = slots[row * columns + column..].first_chunk()?;
                let is_placed: bool = lanes[0] as usize == first as usize + row * down as usize + column;
                (is_placed && Target::Narrow::<f64>::is_run(lanes, SLACK.min(columns - column))).then_some(())?;
            }
        }
        Some(Adjoints::Rows { first, down })
    }
}

impl Operand {
    #[inline(always)]
    fn new<Inner: Scalar>(plane: Plane<'_, Reverse<Inner>>, store: &mut Store<Inner>, is_narrow: bool) -> Operand {
        let is_transposed: bool = plane.runs_down();
        let mut plane: Plane<Reverse<Inner>> = if is_transposed { plane.transposed() } else { plane };
        let (shape, count, zero): ([usize; 2], usize, Inner) = (plane.shape, plane.count(), Inner::constant(0.0));
        match Entry::at(plane.start) {
            Some(entry) if plane.steps[0] >= 0 && plane.steps[1] >= 0 => {
                let adjoints: Adjoints = if entry.is_varied { Adjoints::Deferred } else { Adjoints::None };
                return Operand { shape, is_transposed, values: Values::Deferred(entry, plane.steps), adjoints };
            }
            _ => plane.start = deferred::readable(plane.start),
        }
        let Store { kept, narrow, slots, scratch, .. } = store;
        let values: Values = if is_narrow { Values::Narrow(narrow.len()) } else { Values::Kept(kept.len()) };
        let list: Option<usize> = if !is_narrow {
            unpack(&plane, kept.grow(count, zero), slots)
        } else if let Some(constants) = plane.as_constants::<f64>() {
            constants.copy_into(narrow.grow(count, 0.0), |entry| entry as f32);
            None
        } else {
            scratch.truncate(0);
            let list: Option<usize> = unpack(&plane, scratch.grow(count, zero), slots);
            narrow
                .grow(count, 0.0)
                .iter_mut()
                .zip(&**scratch)
                .for_each(|(place, value)| *place = value.primal() as f32);
            list
        };
        let mut adjoints: Adjoints = Adjoints::None;
        if let Some(start) = list {
            let rows: Option<Adjoints> = dispatch::<f64, _>(&AsRows(&slots[start..], shape));
            adjoints = rows.inspect(|_| slots.truncate(start)).unwrap_or(Adjoints::Listed(start));
        }
        Operand { shape, is_transposed, values, adjoints }
    }

    #[inline(always)]
    fn is_active(&self) -> bool {
        !matches!(self.adjoints, Adjoints::None)
    }

    #[inline(always)]
    fn values<'store, Inner: Scalar>(&self, kept: &'store [Inner], narrow: &'store [f32]) -> Plane<'store, Inner> {
        let values: Plane<Inner> = match self.values {
            Values::Kept(start) => Plane::of_rows(&kept[start..], self.shape, Start::Varied),
            Values::Narrow(start) => Plane::of_rows(&narrow[start..], self.shape, Start::Narrow),
            // SAFETY: the plain array has the layout of its twin, and outlives the sweep.
            Values::Deferred(Entry { source, .. }, steps) => unsafe {
                Plane::new(source.as_constants().expect("the array is plain"), self.shape, steps)
            },
        };
        if self.is_transposed { values.transposed() } else { values }
    }

    fn slot(&self, [row, column]: [usize; 2], list: &[Slot]) -> Slot {
        let [row, column]: [usize; 2] = if self.is_transposed { [column, row] } else { [row, column] };
        match self.adjoints {
            Adjoints::None => CONSTANT,
            Adjoints::Deferred => unreachable!("only a gradient defers arrays"),
            Adjoints::Rows { first, down } => first + down * row as Slot + column as Slot,
            Adjoints::Listed(start) => list[start + row * self.shape[1] + column],
        }
    }

    /// Adds a product to its adjoints: in place if they form a matrix, and otherwise by way of a copy.
    #[inline(always)]
    fn receive<Inner: Scalar>(&self, [left, right]: [Plane<'_, Inner>; 2], sweep: &mut Sweep<'_, Inner>) {
        let [left, right] = if self.is_transposed { [right.transposed(), left.transposed()] } else { [left, right] };
        let (shape, columns): ([usize; 2], usize) = (self.shape, self.shape[1]);
        if let Values::Deferred(entry, steps) = self.values {
            let factors: [Plane<f64>; 2] = renamed([left, right]);
            return entry
                .with_gradient(|gradient, offset| gradient.add_product(factors, offset, steps, sweep.is_guarded));
        }
        let total: ArrayViewMut2<Inner> = if let Adjoints::Rows { first, down } = self.adjoints {
            matrix(&mut sweep.adjoints[first as usize..], shape, down as usize)
        } else {
            sweep.scratch.clear();
            sweep.scratch.resize(shape[0] * columns, Inner::constant(0.0));
            matrix(sweep.scratch, shape, columns)
        };
        if sweep.is_guarded {
            scalarwise::add_guarded_product(left, right, total);
        } else {
            Inner::multiply_into(left, right, total);
        }
        if let Adjoints::Listed(start) = self.adjoints {
            let (operand, weights) = (Slots::Listed(start), Weights::Fixed(Inner::constant(1.0)));
            let link: Link<Inner> = Link { shape, result_steps: [columns, 1], operand, weights };
            pull_links(&[link], sweep.scratch, sweep.adjoints, sweep.store, false);
        }
    }
}

/// A product with an active operand. The store has an operand's values only if the other is active.
pub(crate) struct Product {
    left: Operand,
    right: Operand,
}

/// Computes and records a product of planes that are not empty, unless the tape takes no blocks.
#[inline(never)]
pub(super) fn record<Inner: Scalar>(
    [left, right]: [Plane<'_, Reverse<Inner>>; 2],
    is_narrow: bool,
) -> Option<Vec<Reverse<Inner>>> {
    let (shape, zero): ([usize; 2], Inner) = ([left.shape[0], right.shape[1]], Inner::constant(0.0));
    let is_narrow: bool = is_narrow && Inner::DEPTH == 0 && left.count().saturating_mul(shape[1]) >= NARROW_WORK;
    block::record(shape[0] * shape[1], |store: &mut Store<Inner>, first: Slot| {
        let [left, right]: [Operand; 2] = [Operand::new(left, store, is_narrow), Operand::new(right, store, is_narrow)];
        let Store { products, kept, narrow, scratch, .. } = store;
        scratch.truncate(0);
        let values: &mut [Inner] = scratch.grow(shape[0] * shape[1], zero);
        values.fill(zero);
        Inner::multiply_into(left.values(kept, narrow), right.values(kept, narrow), matrix(values, shape, shape[1]));
        match right.values {
            _ if left.is_active() => {}
            Values::Kept(start) => kept.truncate(start),
            Values::Narrow(start) => narrow.truncate(start),
            Values::Deferred(..) => {}
        }
        let is_active: bool = left.is_active() || right.is_active();
        products.extend(is_active.then_some(Product { left, right }));
        pack(values, is_active.then_some(first))
    })
}

impl Product {
    /// The rows, the terms of each entry, and the columns.
    #[inline(always)]
    fn lengths(&self) -> [usize; 3] {
        let length = |operand: &Operand, axis: usize| operand.shape[axis ^ usize::from(operand.is_transposed)];
        [length(&self.left, 0), length(&self.left, 1), length(&self.right, 1)]
    }

    #[inline(never)]
    pub(crate) fn pull<Inner: Scalar>(&self, sweep: &mut Sweep<'_, Inner>) {
        let ([rows, _, columns], Store { kept, narrow, .. }) = (self.lengths(), sweep.store);
        let seeds: Plane<Inner> = Plane::of_rows(sweep.seeds, [rows, columns], Start::Varied);
        if self.left.is_active() {
            self.left.receive([seeds, self.right.values(kept, narrow).transposed()], sweep);
        }
        if self.right.is_active() {
            self.right.receive([self.left.values(kept, narrow).transposed(), seeds], sweep);
        }
    }

    pub(crate) fn for_each_edge<Inner: Scalar>(
        &self,
        store: &Store<Inner>,
        is_used: &[bool],
        visit: &mut dyn FnMut(usize, Slot, Inner),
    ) {
        let [_, terms, columns]: [usize; 3] = self.lengths();
        let sides: [(Operand, Operand); 2] = [(self.left, self.right), (self.right, self.left)];
        for (side, (own, other)) in sides.into_iter().enumerate().filter(|(_, (own, _))| own.is_active()) {
            let weights: Plane<Inner> = other.values(&store.kept, &store.narrow);
            for result in (0..is_used.len()).filter(|&result| is_used[result]) {
                for term in 0..terms {
                    let indices: [[usize; 2]; 2] = [[result / columns, term], [term, result % columns]];
                    let (operand, weight): (Slot, Inner) =
                        (own.slot(indices[side], &store.slots), weights.at(indices[1 - side]));
                    // A constant zero is no entry of a sparse pattern.
                    let is_absent: bool = weight.vanishes() && other.slot(indices[1 - side], &store.slots) == CONSTANT;
                    if operand != CONSTANT && !is_absent {
                        visit(result, operand, weight);
                    }
                }
            }
        }
    }

    pub(crate) fn edge_count(&self) -> usize {
        let sides: usize = usize::from(self.left.is_active()) + usize::from(self.right.is_active());
        self.lengths().into_iter().fold(sides, usize::saturating_mul)
    }
}
