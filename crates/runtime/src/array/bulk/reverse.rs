//! Planes in reverse mode: the values are computed in lanes, and each operation leaves one block on the tape.

use super::links::{Link, Weights};
use super::plain::weighted_sum;
use super::recording::{Slots, pack, unpack};
use super::{Bulk, Elementwise, Entries, Plane, SMALL, product, scalarwise};
use crate::convert::same_type;
use crate::tape::Slot;
use crate::tape::block::{Recorder, Store};
use crate::{Dual, Isa, Job, Lanes, Real, Reverse, Scalar, dispatch};
use ndarray::ArrayView2;
use std::marker::PhantomData;

impl<Inner: Scalar> Bulk<Inner> for Reverse<Inner> {
    const HAS_BLOCKS: bool = Inner::HAS_VECTORS;

    #[inline]
    fn map_planes<Function: Elementwise<ARITY>, const ARITY: usize>(operands: [Plane<'_, Self>; ARITY]) -> Vec<Self> {
        let [rows, columns]: [usize; 2] = operands[0].shape();
        if const { Inner::HAS_VECTORS }
            && rows * columns >= SMALL
            && let Some(recorder) = Recorder::open()
        {
            let evaluate: Evaluator<Inner, ARITY> =
                |work| dispatch::<Inner, _>(Evaluate(work, PhantomData::<Function>));
            record_map(recorder, operands, Function::fixed_slopes(), evaluate)
        } else {
            scalarwise::map::<Function, ARITY, Self>(&operands)
        }
    }

    fn sum_plane(plane: ArrayView2<'_, Self>, kept: [bool; 2]) -> Vec<Self> {
        if const { Inner::HAS_VECTORS }
            && plane.len() >= SMALL
            && let Some(recorder) = Recorder::open()
        {
            let runs_down: bool = Entries::Varied(plane).runs_down();
            let (plane, kept) = if runs_down { (plane.reversed_axes(), [kept[1], kept[0]]) } else { (plane, kept) };
            record_sums(recorder, plane, kept)
        } else {
            scalarwise::sums(plane, kept)
        }
    }

    #[inline]
    fn multiply(left: Plane<'_, Self>, right: Plane<'_, Self>) -> Vec<Self> {
        if !scalarwise::is_small(&left, &right)
            && let Some(recorder) = Recorder::open()
        {
            product::record(recorder, left, right)
        } else {
            scalarwise::multiply(&left, &right)
        }
    }
}

/// One pass of an element-wise function over the values of its operands.
struct Pass<'data, Inner, const ARITY: usize> {
    operands: [&'data [Inner]; ARITY],
    values: &'data mut [Inner],
    /// An operand, and where the slopes by it go.
    slopes: Option<(usize, &'data mut [Inner])>,
}

/// The one part of a map that is compiled for each function.
type Evaluator<Inner, const ARITY: usize> = fn(Pass<'_, Inner, ARITY>);

struct Evaluate<'data, Inner, Function, const ARITY: usize>(Pass<'data, Inner, ARITY>, PhantomData<Function>);

impl<Inner: Scalar, Function: Elementwise<ARITY>, const ARITY: usize> Job for Evaluate<'_, Inner, Function, ARITY> {
    type Output = ();

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn run<Target: Isa>(self) {
        let Pass { operands, values, mut slopes } = self.0;
        let mut duals: [Dual<Target::Narrow<Inner>>; ARITY] = [Dual::constant(0.0); ARITY];
        for (index, dual) in duals.iter_mut().enumerate() {
            let is_chosen: bool = ARITY == 1 || slopes.as_ref().is_some_and(|(operand, _)| *operand == index);
            dual.tangents = [Real::constant(f64::from(is_chosen))];
        }
        let mut start: usize = 0;
        while start < values.len() {
            for (dual, operand) in duals.iter_mut().zip(&operands) {
                dual.value = Lanes::load(&operand[start..]);
            }
            let result: Dual<Target::Narrow<Inner>> = Function::apply(duals);
            result.value.store(&mut values[start..]);
            if let (None, Some((_, slopes))) = (Function::fixed_slopes(), &mut slopes) {
                result.tangents[0].store(&mut slopes[start..]);
            }
            start += Target::Narrow::<Inner>::WIDTH;
        }
    }
}

#[inline(never)]
fn record_map<Inner: Scalar, const ARITY: usize>(
    mut recorder: Recorder<Inner>,
    planes: [Plane<'_, Reverse<Inner>>; ARITY],
    fixed_slopes: Option<[f64; ARITY]>,
    evaluate: Evaluator<Inner, ARITY>,
) -> Vec<Reverse<Inner>> {
    let planes = if planes[0].shape()[1] == 1 { planes.map(Plane::transposed) } else { planes };
    let shape: [usize; 2] = planes[0].shape();
    let count: usize = shape[0] * shape[1];
    let Store { kept, scratch, slots: list } = &mut recorder.store;
    scratch.truncate(0);
    let (values, unpacked): (&mut [Inner], &mut [Inner]) = scratch.grow((ARITY + 1) * count).split_at_mut(count);
    let in_place: [Option<&[Inner]>; ARITY] = planes.map(|plane| match plane {
        Entries::Plain(array) => same_type(array.to_slice()?).ok(),
        Entries::Varied(_) => None,
    });
    let slots: [Option<Slots>; ARITY] = std::array::from_fn(|index| match in_place[index] {
        Some(_) => None,
        None => unpack(planes[index], &mut unpacked[index * count..][..count], list),
    });
    let operands: [&[Inner]; ARITY] =
        std::array::from_fn(|index| in_place[index].unwrap_or(&unpacked[index * count..][..count]));
    let is_active: bool = slots.iter().any(Option::is_some);
    if !is_active || fixed_slopes.is_some() {
        evaluate(Pass { operands, values, slopes: None });
    }
    let links: [Option<Link>; ARITY] = std::array::from_fn(|index| {
        let operand: Slots = slots[index]?;
        let weights: Weights = fixed_slopes.map_or(Weights::Stored(kept.len()), |slopes| Weights::Fixed(slopes[index]));
        if fixed_slopes.is_none() {
            evaluate(Pass { operands, values, slopes: Some((index, kept.grow(count))) });
        }
        Some(Link { shape, result_steps: [shape[1], 1], operand, weights })
    });
    pack(values, is_active.then(|| Recorder::<Inner>::push(count, links)))
}

#[inline(never)]
fn record_sums<Inner: Scalar>(
    mut recorder: Recorder<Inner>,
    plane: ArrayView2<'_, Reverse<Inner>>,
    kept: [bool; 2],
) -> Vec<Reverse<Inner>> {
    let shape: [usize; 2] = plane.dim().into();
    let count: usize = (0..2).filter(|&axis| kept[axis]).map(|axis| shape[axis]).product();
    let Store { scratch, slots: list, .. } = &mut recorder.store;
    scratch.truncate(0);
    let (totals, terms): (&mut [Inner], &mut [Inner]) = scratch.grow(count + plane.len()).split_at_mut(count);
    let slots: Option<Slots> = unpack(Entries::Varied(plane), terms, list);
    dispatch::<Inner, _>(Sums { terms, totals, are_of_columns: kept[1] });
    let record = |operand: Slots| -> Slot {
        let link: Link = Link { shape, result_steps: kept.map(usize::from), operand, weights: Weights::Fixed(1.0) };
        Recorder::<Inner>::push(count, [Some(link)])
    };
    pack(totals, slots.map(record))
}

/// The sums of a matrix's columns, or of equal runs of its entries.
struct Sums<'data, Inner> {
    terms: &'data [Inner],
    totals: &'data mut [Inner],
    are_of_columns: bool,
}

impl<Inner: Scalar> Job for Sums<'_, Inner> {
    type Output = ();

    #[inline(always)]
    fn run<Target: Isa>(self) {
        let Sums { terms, totals, are_of_columns } = self;
        if are_of_columns {
            totals.fill(Inner::constant(0.0));
            for row in terms.chunks_exact(totals.len()) {
                for (total, &term) in totals.iter_mut().zip(row) {
                    *total = *total + term;
                }
            }
        } else {
            for (run, total) in terms.chunks_exact(terms.len() / totals.len()).zip(totals) {
                *total = weighted_sum::<Target::Narrow<Inner>>(run, None);
            }
        }
    }
}
