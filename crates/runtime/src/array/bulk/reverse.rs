//! Planes in reverse mode: the values are computed in lanes, and each operation leaves one record on the tape.

use super::links::{Link, Slots, Weights};
use super::plain::weighted_sum;
use super::product;
use super::recording::{pack, unpack};
use super::{Bulk, Elementwise, FEW_ENTRIES, FEW_TERMS, Plane, map, scalarwise};
use crate::tape::Slot;
use crate::tape::block::{Store, record};
use crate::{Isa, Job, Reverse, Scalar, Width, dispatch};
use ndarray::ArrayView2;

impl<Inner: Scalar> Bulk<Inner> for Reverse<Inner> {
    const HAS_BLOCKS: bool = Inner::HAS_VECTORS;

    #[inline]
    unsafe fn map_planes<Function: Elementwise<ARITY>, const ARITY: usize, Float: Width>(
        operands: &[Plane<'_, Self>; ARITY],
        target: &Plane<'_, Self>,
    ) {
        // SAFETY: the conditions are the caller's.
        unsafe {
            if const { !Inner::HAS_VECTORS }
                || target.count() < FEW_ENTRIES
                || map::record::<Function, ARITY, Inner>(operands, target, size_of::<Float>() < size_of::<f64>())
                    .is_none()
            {
                scalarwise::map::<Function, ARITY, Self, Float>(operands, target);
            }
        }
    }

    fn sum_plane(plane: ArrayView2<'_, Self>, kept: [bool; 2]) -> Vec<Self> {
        if const { Inner::HAS_VECTORS }
            && plane.len() >= FEW_TERMS
            && let Some(totals) = record_sums(plane.into(), kept)
        {
            totals
        } else {
            scalarwise::sums(plane, kept)
        }
    }

    #[inline]
    fn multiply<Float: Width>(left: Plane<'_, Self>, right: Plane<'_, Self>) -> Vec<Self> {
        if !scalarwise::is_small(&left, &right)
            && let Some(entries) = product::record([left, right], size_of::<Float>() < size_of::<f64>())
        {
            entries
        } else {
            scalarwise::multiply(&left, &right)
        }
    }
}

#[inline(never)]
fn record_sums<Inner: Scalar>(plane: Plane<'_, Reverse<Inner>>, kept: [bool; 2]) -> Option<Vec<Reverse<Inner>>> {
    let (plane, kept) = if plane.runs_down() { (plane.transposed(), [kept[1], kept[0]]) } else { (plane, kept) };
    let count: usize = (0..2).filter(|&axis| kept[axis]).map(|axis| plane.shape[axis]).product();
    record(count, |Store { links, scratch, slots, .. }: &mut Store<Inner>, first: Slot| {
        scratch.truncate(0);
        let (totals, terms) = scratch.grow(count + plane.count(), Inner::constant(0.0)).split_at_mut(count);
        let list: Option<usize> = unpack(&plane, terms, slots);
        dispatch::<Inner, _>(&mut Sums { terms, totals, are_of_columns: kept[1] });
        let shape: [usize; 2] = if kept == [false; 2] { [1, plane.count()] } else { plane.shape };
        let (result_steps, weights) = (kept.map(usize::from), Weights::Fixed(Inner::constant(1.0)));
        links.extend(list.map(|list| Link { shape, result_steps, operand: Slots::Listed(list), weights }));
        pack(totals, list.map(|_| first))
    })
}

/// The sums of a matrix's columns, or of equal runs of its entries.
struct Sums<'data, Inner> {
    terms: &'data [Inner],
    totals: &'data mut [Inner],
    are_of_columns: bool,
}

impl<Inner: Scalar> Job for &mut Sums<'_, Inner> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        let Sums { terms, totals, are_of_columns } = self;
        if *are_of_columns {
            totals.fill(Inner::constant(0.0));
            for row in terms.chunks_exact(totals.len()) {
                for (total, &term) in totals.iter_mut().zip(row) {
                    *total = *total + term;
                }
            }
        } else {
            for (run, total) in terms.chunks_exact(terms.len() / totals.len()).zip(&mut **totals) {
                *total = weighted_sum::<Target::Narrow<Inner>>(run, None);
            }
        }
    }
}
