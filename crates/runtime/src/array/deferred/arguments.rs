//! The arguments of a gradient, whose large arrays wait from the start and get their gradients directly.

use super::{ARRAYS, Deferred, Gradient, UNFILLED, fill_all, source_of};
use crate::array::entry::renamed;
use crate::{Reverse, Scalar, Tape};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

thread_local! {
    /// The gradients that an operator is handing out, in order, with the addresses of their arrays.
    static GRADIENTS: RefCell<VecDeque<(usize, Gradient)>> = const { RefCell::new(VecDeque::new()) };
}

/// The gradient by some items, if the operator that is handing out its gradient has deferred them.
#[inline]
pub(in crate::array) fn take_gradient<Item, Float>(items: &[Item]) -> Option<Vec<Float>> {
    source_of(items)?;
    let is_next = |(address, _): &mut (usize, Gradient)| *address == items.as_ptr().addr();
    Some(GRADIENTS.with_borrow_mut(|gradients| gradients.pop_front_if(is_next))?.1.into_vec())
}

/// The arrays that an operator has put off while it converts its arguments.
#[derive(Default)]
pub(crate) struct Pending {
    arrays: Vec<Deferred>,
    /// Whether an argument has a cell, in which an array could be replaced while the twin runs.
    pub(crate) has_cell: bool,
}

impl Pending {
    /// The twin of some items with no entry set, if they are many plain floats and it is of first order.
    pub(crate) fn defer<Item, Twin>(&mut self, items: &[Item], is_varied: bool) -> Option<Vec<Twin>> {
        let (array, twins): (Deferred, Vec<Twin>) = Deferred::new(items, self.arrays.len())?;
        self.arrays.push(Deferred { is_varied, is_lasting: true, ..array });
        Some(twins)
    }

    /// Gives the arrays their slots, after those of the other inputs, and lets this thread's twins find them.
    pub(crate) fn begin<Inner: Scalar>(self, tape: &mut Tape<Inner>) -> Option<Deferral> {
        let Pending { mut arrays, has_cell } = self;
        let inputs: usize = tape.input_count();
        for array in arrays.iter_mut().filter(|array| array.is_varied) {
            array.first = tape.input_slots(array.count).start;
        }
        arrays.sort_unstable_by_key(|array| array.twin);
        let unfilled: usize = UNFILLED.replace(arrays.first().map(|_| arrays.len())?);
        let deferral: Deferral = Deferral { inputs, outer: ARRAYS.replace(arrays), unfilled };
        if has_cell {
            fill_all::<Reverse<f64>>();
        }
        Some(deferral)
    }
}

/// An operator that has deferred some arrays.
pub(crate) struct Deferral {
    /// How many other inputs it has.
    inputs: usize,
    /// The arrays of the operator around it, and how many of them are not filled.
    outer: Vec<Deferred>,
    unfilled: usize,
}

impl Deferral {
    /// Sweeps back from the loss, and hands `read` the adjoints of the other inputs while it can [`take_gradient`].
    pub(crate) fn sweep<Inner: Scalar, Output>(
        &self,
        tape: &mut Tape<Inner>,
        loss: Reverse<Inner>,
        read: impl FnOnce(&[Inner]) -> Output,
    ) -> Output {
        let is_unused = |array: &&Deferred| array.is_varied && !array.is_filled;
        let mut gaps: Vec<Range<usize>> =
            ARRAYS.with_borrow(|all| all.iter().filter(is_unused).map(Deferred::slots).collect());
        gaps.sort_unstable_by_key(|gap| gap.start);
        let has_nan = |adjoints: &[Inner]| -> bool {
            let adjoints: &[f64] = renamed(adjoints);
            let others: bool = adjoints[1..=self.inputs].iter().any(|adjoint| adjoint.is_nan());
            ARRAYS.with_borrow_mut(|all| {
                all.iter_mut()
                    .filter(|array| array.is_varied)
                    .fold(others, |found, array| array.complete(adjoints, &gaps) | found)
            })
        };
        let mut adjoints: &[Inner] = tape.sweep_around::<false>(&gaps, loss);
        if has_nan(adjoints) {
            ARRAYS.with_borrow_mut(|all| {
                all.iter_mut().for_each(|array| array.gradient = Gradient::new(array.source, array.count))
            });
            adjoints = tape.sweep_around::<true>(&gaps, loss);
            has_nan(adjoints);
        }
        let mut arrays: Vec<Deferred> = ARRAYS.take();
        UNFILLED.set(0);
        arrays.sort_unstable_by_key(|array| array.position);
        GRADIENTS.set(
            arrays
                .into_iter()
                .filter(|array| array.is_varied)
                .map(|array| (array.source.address(), array.gradient))
                .collect(),
        );
        read(&adjoints[1..=self.inputs])
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        GRADIENTS.take();
        ARRAYS.set(std::mem::take(&mut self.outer));
        UNFILLED.set(self.unfilled);
    }
}
