//! Additions to neighbouring elements, as the reverse of a stencil makes them.
//!
//! A vector that is loaded across two recent stores has to wait for both to reach the cache. So the terms are shifted
//! into place in registers, and each element is updated once.

use super::{Batch, Lanes, Stride};

/// The terms of the last batch, some lanes of which fall into the next batch's elements.
pub struct Stencil<Vector, const SPAN: usize, const BACKWARDS: bool> {
    /// By offset.
    terms: [Vector; SPAN],
    /// The index of the first lane at offset 0.
    base: Option<usize>,
}

impl<Vector: Lanes, const SPAN: usize, const BACKWARDS: bool> Default for Stencil<Vector, SPAN, BACKWARDS> {
    #[inline(always)]
    fn default() -> Self {
        Self { terms: [Vector::constant(0.0); SPAN], base: None }
    }
}

impl<Vector: Lanes, const SPAN: usize, const BACKWARDS: bool> Stencil<Vector, SPAN, BACKWARDS> {
    /// The offset whose elements no later batch adds to.
    const FINAL: usize = if BACKWARDS { SPAN - 1 } else { 0 };

    inlined!(
        /// Adds `terms[offset]` to the elements from `base + offset` on, for the next whole batch.
        pub fn add(&mut self, array: &mut [Vector::Scalar], base: usize, terms: [Vector; SPAN]) {
            let mut add_at = |offset: usize, sum: Vector| {
                Batch::<Vector>::whole().add_at(array, Stride { base: base.wrapping_add(offset), step: 1 }, sum);
            };
            if const { Vector::WIDTH == 1 || Vector::WIDTH + 1 < SPAN } {
                return (0..SPAN).for_each(|offset| add_at(offset, terms[offset]));
            }
            let mut sum: Vector = terms[Self::FINAL];
            for (offset, &new) in terms.iter().enumerate() {
                if offset != Self::FINAL {
                    let (old, distance): (Vector, usize) = (self.terms[offset], offset.abs_diff(Self::FINAL));
                    sum = sum
                        + if BACKWARDS {
                            window(new, old, distance)
                        } else {
                            window(old, new, Vector::WIDTH - distance)
                        };
                }
            }
            Batch::<Vector>::whole().add_at(array, Stride { base: base.wrapping_add(Self::FINAL), step: 1 }, sum);
            *self = Self { terms, base: Some(base) };
        }

        /// Adds the lanes that were waiting for another batch.
        pub fn finish(self, array: &mut [Vector::Scalar]) {
            let Some(base) = self.base else { return };
            for offset in 0..SPAN {
                let distance: usize = offset.abs_diff(Self::FINAL);
                for lane in if BACKWARDS { 0..distance } else { Vector::WIDTH - distance..Vector::WIDTH } {
                    let element: &mut Vector::Scalar = &mut array[base + offset + lane];
                    *element = *element + self.terms[offset].lane(lane);
                }
            }
        }
    );
}

inlined!(
    /// The lanes of `low` followed by those of `high`, from `start` on.
    fn window<Vector: Lanes>(low: Vector, high: Vector, start: usize) -> Vector {
        Vector::from_fn(
            #[inline(always)]
            |lane| match (start + lane).checked_sub(Vector::WIDTH) {
                None => low.lane(start + lane),
                Some(lane) => high.lane(lane),
            },
        )
    }
);
