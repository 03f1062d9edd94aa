//! Operations on planes of scalars, which each mode does in its own way on the mode below it.

mod forward;
mod function;
mod gradient;
mod links;
mod map;
mod plain;
mod plane;
mod product;
mod recording;
mod reverse;
mod scalarwise;

pub use function::Elementwise;
pub(super) use function::{Applied, ScaledSum, Square, SquaredDistance};
pub(super) use gradient::Gradient;
pub(super) use plain::add_product;
pub use plane::Strided;
pub(super) use plane::{Plane, Start, flat};
pub(super) use recording::enter;
pub(super) use scalarwise::{inner_product, rounded, summed};
pub(crate) use {
    links::{Link, pull_links},
    product::Product,
};

use crate::locate::Traced;
use crate::{Scalar, Width};
use ndarray::{ArrayView2, ArrayViewMut2};

/// Element-wise work on fewer entries than this is done one by one, since a block costs as much to set up.
pub(super) const FEW_ENTRIES: usize = 6;

/// A sum or a product with fewer terms than this is done one by one.
const FEW_TERMS: usize = 16;

/// The operands of element-wise work are copied sooner than gone through in planes that are smaller than this.
const SMALL_PLANE: usize = 128;

/// The operations on whole arrays that each mode has, by default one scalar at a time. Results come row after row.
pub trait Bulk<Inner>: Sized {
    /// Whether element-wise work runs in lanes and leaves one record.
    const HAS_BLOCKS: bool = false;

    /// Sets each entry of `target` to a function of the corresponding entries of some planes, rounded to `Float`.
    ///
    /// # Safety
    /// The planes have one shape. `target` has a place of its own for a scalar at each index, which may be written to,
    /// and which an operand can share only at that index.
    #[inline]
    unsafe fn map_planes<Function: Elementwise<ARITY>, const ARITY: usize, Float: Width>(
        operands: &[Plane<'_, Self>; ARITY],
        target: &Plane<'_, Self>,
    ) where
        Self: Scalar,
    {
        // SAFETY: the conditions are the caller's.
        unsafe { scalarwise::map::<Function, ARITY, Self, Float>(operands, target) }
    }

    /// The sums over the axes that are not `kept`.
    fn sum_plane(plane: ArrayView2<'_, Self>, kept: [bool; 2]) -> Vec<Self>
    where
        Self: Scalar,
    {
        scalarwise::sums(plane, kept)
    }

    /// The matrix product, which need be no more precise than `Float`.
    fn multiply<Float: Width>(left: Plane<'_, Self>, right: Plane<'_, Self>) -> Vec<Self>
    where
        Self: Scalar,
    {
        scalarwise::multiply(&left, &right)
    }

    /// Adds the matrix product to `total`.
    fn multiply_into(left: Plane<'_, Self>, right: Plane<'_, Self>, total: ArrayViewMut2<'_, Self>)
    where
        Self: Scalar,
    {
        scalarwise::add_whole_product(left, right, total);
    }

    /// The chain rule for results whose Jacobian is known as code in both directions.
    ///
    /// `_push` maps the operands' tangents to the results', and `pull` the results' adjoints to the operands'.
    fn chain_linear(
        values: &[Inner],
        operands: &[Self],
        _push: impl Fn(&[Inner]) -> Vec<Inner>,
        pull: impl Fn(&[Inner]) -> Vec<Inner> + 'static,
    ) -> Vec<Self>
    where
        Self: Scalar<Inner = Inner>,
        Inner: Copy,
    {
        Self::chain_pullback(values, operands, move |seeds, adjoints| adjoints.copy_from_slice(&pull(seeds)))
    }
}

impl Bulk<f64> for Traced {}

/// Sets each entry of `target` to a function of the corresponding entries of some arrays, rounded to `Float`.
///
/// # Safety
/// The operands stretch to the shape of `target`, which is as [`Bulk::map_planes`] needs it.
#[inline(always)]
pub(super) unsafe fn map_arrays<Function: Elementwise<ARITY>, const ARITY: usize, Mode: Scalar, Float: Width>(
    operands: [Strided<'_, Mode>; ARITY],
    target: Strided<'_, Mode>,
) {
    // SAFETY: an axis that stretches has no step, and the rest is the caller's promise.
    unsafe {
        if target.lengths.len() > 2 {
            return map_by_planes(operands, target, Mode::map_planes::<Function, ARITY, Float>);
        }
        let target: Plane<Mode> = target.plane();
        let mut planes: [Plane<Mode>; ARITY] = [target; ARITY];
        for (plane, operand) in planes.iter_mut().zip(&operands) {
            *plane = Plane::new(operand.start, target.shape, operand.plane().steps);
        }
        Mode::map_planes::<Function, ARITY, Float>(&planes, &target);
    }
}

/// [`map_arrays`] as one plane if the strides allow it, and otherwise on copies or for each index of the first axis.
unsafe fn map_by_planes<Mode: Scalar, const ARITY: usize>(
    operands: [Strided<'_, Mode>; ARITY],
    target: Strided<'_, Mode>,
    map_planes: unsafe fn(&[Plane<'_, Mode>; ARITY], &Plane<'_, Mode>),
) {
    let axes: usize = target.lengths.len();
    for inner in (1..axes).rev() {
        let (rows, columns): (&[usize], &[usize]) = target.lengths.split_at(axes - inner);
        let merged = |array: &Strided<Mode>| -> Option<Plane<Mode>> {
            let steps: [isize; 2] = [array.merged_step(inner..axes, &target)?, array.merged_step(0..inner, &target)?];
            // SAFETY: the merged axes reach the entries that the separate ones do.
            Some(unsafe { Plane::new(array.start, [rows.iter().product(), columns.iter().product()], steps) })
        };
        let planes: [Option<Plane<Mode>>; ARITY] = operands.each_ref().map(merged);
        if let Some(target) = merged(&target).filter(|_| planes.iter().all(Option::is_some)) {
            // SAFETY: the conditions are the caller's.
            return unsafe { map_planes(&planes.map(Option::unwrap), &target) };
        }
    }
    let count: usize = target.lengths.iter().product();
    if target.plane().count() < SMALL_PLANE && target.merged_step(0..axes, &target) == Some(1) {
        // SAFETY: the operands stretch to the target.
        let copies: [Vec<Mode>; ARITY] = operands.each_ref().map(|operand| unsafe { operand.stretched_copy(&target) });
        let planes: [Plane<Mode>; ARITY] =
            copies.each_ref().map(|copy| Plane::of_rows(copy, [1, count], Start::Varied));
        // SAFETY: the target's entries lie side by side, as those of the copies do.
        return unsafe { map_planes(&planes, &Plane::new(target.start, [1, count], [0, 1])) };
    }
    for index in 0..target.lengths[0] as isize {
        let start = |array: &Strided<Mode>| array.start.offset(index * array.step(axes - 1));
        let part: Strided<Mode> =
            Strided { start: start(&target), lengths: &target.lengths[1..], strides: &target.strides[1..] };
        // SAFETY: axes count from the last, so each operand's first is now out of sight.
        unsafe { map_by_planes(operands.map(|array| Strided { start: start(&array), ..array }), part, map_planes) };
    }
}
