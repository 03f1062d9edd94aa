//! Turns a row for each lane into a vector for each column, at a fraction of the cost of gathering.

use super::{Lanes, MOST_LANES, Real};

/// How many columns go at once.
const BLOCK: usize = 4;

/// Fills `columns` from the starts of `rows`.
///
/// # Panics
/// If the row of some lane is shorter than `columns`.
#[inline(never)]
pub fn transpose<Vector: Lanes>(rows: &[&[f64]; MOST_LANES], columns: &mut [Vector]) {
    let count: usize = columns.len();
    assert!(rows[..Vector::WIDTH].iter().all(|row| row.len() >= count), "adjoin: a row is shorter than its loop");
    // SAFETY: `lane` is below the width, and `column` below `count`.
    let at = |lane: usize, column: usize| Vector::Scalar::constant(unsafe { *rows[lane].get_unchecked(column) });
    Vector::vectorize(
        #[inline(always)]
        || {
            let Some(last) = count.checked_sub(BLOCK) else {
                for (column, vector) in columns.iter_mut().enumerate() {
                    *vector = Vector::from_fn(
                        #[inline(always)]
                        |lane| at(lane, column),
                    );
                }
                return;
            };
            for block in 0..count.div_ceil(BLOCK) {
                let first: usize = last.min(block * BLOCK);
                // The block in row-major order, which takes few loads, and then every fourth float of it.
                macro_rules! part {
                    ($part:literal) => {
                        Vector::from_fn(
                            #[inline(always)]
                            |lane| {
                                let position: usize = $part * Vector::WIDTH + lane;
                                at(position / BLOCK, first + position % BLOCK)
                            },
                        )
                    };
                }
                let (low, high) = (part!(0).deinterleave(part!(1)), part!(2).deinterleave(part!(3)));
                let (even, odd) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
                columns[first..first + BLOCK].copy_from_slice(&[even.0, odd.0, even.1, odd.1]);
            }
        },
    );
}
