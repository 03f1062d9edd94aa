//! Operations on planes of scalars, which each mode does in its own way on the mode below it.

mod forward;
mod links;
mod plain;
mod plane;
mod product;
mod recording;
mod reverse;
mod scalarwise;

pub(super) use plane::{Entries, Plane, View, each, flat, flattened};
pub(super) use scalarwise::{inner_product, summed};

use crate::locate::Traced;
use crate::{Real, Rule, Scalar, rules};
use ndarray::{ArrayView2, ArrayViewMut2};
use std::marker::PhantomData;

/// Fewer entries than this are done one by one, since a block costs as much to set up.
pub(super) const SMALL: usize = 16;

/// The operations on whole arrays that each mode has, by default one scalar at a time. Results come row after row.
pub trait Bulk<Inner>: Sized {
    /// Whether element-wise work runs in lanes and leaves one record.
    const HAS_BLOCKS: bool = false;

    /// Applies a function to the corresponding entries of planes of one shape.
    #[inline]
    fn map_planes<Function: Elementwise<ARITY>, const ARITY: usize>(operands: [Plane<'_, Self>; ARITY]) -> Vec<Self>
    where
        Self: Scalar,
    {
        scalarwise::map::<Function, ARITY, Self>(&operands)
    }

    /// The sums over the axes that are not `kept`.
    fn sum_plane(plane: ArrayView2<'_, Self>, kept: [bool; 2]) -> Vec<Self>
    where
        Self: Scalar,
    {
        scalarwise::sums(plane, kept)
    }

    /// The matrix product.
    fn multiply(left: Plane<'_, Self>, right: Plane<'_, Self>) -> Vec<Self>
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

/// A function of some floats that can run in any mode and in lanes.
pub trait Elementwise<const ARITY: usize> {
    /// Its partial derivatives, if they are the same everywhere.
    #[inline(always)]
    fn fixed_slopes() -> Option<[f64; ARITY]> {
        None
    }

    /// Its value.
    fn apply<Number: Real>(operands: [Number; ARITY]) -> Number;
}

/// A primitive as an element-wise function.
pub(super) struct Applied<Primitive>(PhantomData<Primitive>);

impl<Primitive: Rule<ARITY>, const ARITY: usize> Elementwise<ARITY> for Applied<Primitive> {
    #[inline(always)]
    fn fixed_slopes() -> Option<[f64; ARITY]> {
        let linear = [typeid::of::<rules::Add>(), typeid::of::<rules::Sub>(), typeid::of::<rules::Neg>()];
        let slope = |operand: usize| Primitive::partial(operand, [0.0; ARITY], 0.0);
        linear.contains(&typeid::of::<Primitive>()).then(|| std::array::from_fn(slope))
    }

    #[inline(always)]
    fn apply<Number: Real>(operands: [Number; ARITY]) -> Number {
        Primitive::value(operands)
    }
}

/// A function with its two operands exchanged.
pub(super) struct Flipped<Function>(PhantomData<Function>);

impl<Function: Elementwise<2>> Elementwise<2> for Flipped<Function> {
    #[inline(always)]
    fn fixed_slopes() -> Option<[f64; 2]> {
        Function::fixed_slopes().map(|[first, second]| [second, first])
    }

    #[inline(always)]
    fn apply<Number: Real>([first, second]: [Number; 2]) -> Number {
        Function::apply([second, first])
    }
}

/// `x * x`
pub(super) struct Square;

impl Elementwise<1> for Square {
    #[inline(always)]
    fn apply<Number: Real>([x]: [Number; 1]) -> Number {
        x * x
    }
}
