//! Several operators on arrays as one element-wise function, which makes no array between them.
//!
//! `a + k * b` is the type `Branch<Add, Leaf<0>, Branch<Mul, Leaf<1>, Leaf<2>>>`.

use super::bulk::{Applied, Elementwise, Strided};
use super::entry::renamed;
use super::fused::{Fused, Input, Readable};
use super::layout::Layout;
use super::term::{Single, Term, mapped};
use crate::bridge::rungs;
use crate::{Active, Real, Rule, Scalar, Width};
use ndarray::{Array, Dimension, Ix0};
use std::marker::PhantomData;

/// A part of an expression, in which each operand occurs once.
pub trait Node {
    /// Its value.
    fn value<Number: Real>(operands: &[Number]) -> Number;

    /// Sets the slopes by its operands, given the slope by itself unless that is 1.
    fn differentiate<Number: Real>(operands: &[Number], slope: Option<Number>, wanted: &[bool], slopes: &mut [Number]);

    /// Whether one of its operands passes a test.
    fn any(test: impl Fn(usize) -> bool + Copy) -> bool;

    /// See [`Elementwise::has_one_slope`].
    fn has_one_slope(operand: usize, repeated: &[bool]) -> bool;
}

/// The operand with this index.
pub struct Leaf<const INDEX: usize>;

/// An operator between two nodes.
pub struct Branch<Operator, Left, Right>(PhantomData<(Operator, Left, Right)>);

/// A whole expression.
pub struct Tree<Root>(pub PhantomData<Root>);

impl<const INDEX: usize> Node for Leaf<INDEX> {
    #[inline(always)]
    fn value<Number: Real>(operands: &[Number]) -> Number {
        operands[INDEX]
    }
    #[inline(always)]
    fn differentiate<Number: Real>(_: &[Number], slope: Option<Number>, _: &[bool], slopes: &mut [Number]) {
        slopes[INDEX] = if let Some(slope) = slope { slope } else { Number::constant(1.0) };
    }
    #[inline(always)]
    fn any(test: impl Fn(usize) -> bool + Copy) -> bool {
        test(INDEX)
    }
    #[inline(always)]
    fn has_one_slope(_: usize, _: &[bool]) -> bool {
        true
    }
}

impl<Operator: Rule<2>, Left: Node, Right: Node> Node for Branch<Operator, Left, Right> {
    #[inline(always)]
    fn value<Number: Real>(operands: &[Number]) -> Number {
        Operator::value([Left::value(operands), Right::value(operands)])
    }

    #[inline(always)]
    fn differentiate<Number: Real>(operands: &[Number], slope: Option<Number>, wanted: &[bool], slopes: &mut [Number]) {
        let sides: [Number; 2] = [Left::value(operands), Right::value(operands)];
        macro_rules! chain {
            ($($side:ident $index:literal)*) => {$(
                if $side::any(|operand| wanted[operand]) {
                    let own: Number = Operator::partial($index, sides, Operator::value(sides));
                    let is_sum: bool = typeid::of::<Operator>() == typeid::of::<crate::rules::Add>();
                    let chained: Option<Number> = match slope {
                        _ if is_sum => slope,
                        Some(slope) => Some(slope.times_or_zero(own)),
                        None => Some(own),
                    };
                    $side::differentiate(operands, chained, wanted, slopes);
                }
            )*};
        }
        chain!(Left 0 Right 1);
    }

    #[inline(always)]
    fn any(test: impl Fn(usize) -> bool + Copy) -> bool {
        Left::any(test) || Right::any(test)
    }

    #[inline(always)]
    fn has_one_slope(operand: usize, repeated: &[bool]) -> bool {
        let (varies, is_left) = (|index: usize| !repeated[index], Left::any(|index| index == operand));
        Applied::<Operator>::has_one_slope(usize::from(!is_left), [!Left::any(varies), !Right::any(varies)])
            && if is_left { Left::has_one_slope(operand, repeated) } else { Right::has_one_slope(operand, repeated) }
    }
}

impl<Root: Node, const ARITY: usize> Elementwise<ARITY> for Tree<Root> {
    #[inline(always)]
    fn apply<Number: Real>(operands: [Number; ARITY]) -> Number {
        Root::value(&operands)
    }

    #[inline(always)]
    fn with_slopes<Number: Real>(operands: [Number; ARITY], wanted: [bool; ARITY]) -> (Number, [Number; ARITY]) {
        let mut slopes: [Number; ARITY] = [Number::constant(0.0); ARITY];
        Root::differentiate(&operands, None, &wanted, &mut slopes);
        (Root::value(&operands), slopes)
    }

    #[inline(always)]
    fn has_one_slope(operand: usize, repeated: [bool; ARITY]) -> bool {
        Root::has_one_slope(operand, &repeated)
    }
}

/// Whether every result that ndarray makes of such operands has its rows one after the other.
#[inline(always)]
fn leans_to_rows<Mode: Scalar>(operand: &Strided<'_, Mode>, axes: usize) -> bool {
    let mut smallest: isize = 0;
    for step in (0..operand.lengths.len()).map(|axis| operand.step(axis)).filter(|&step| step != 0) {
        if step < std::mem::replace(&mut smallest, step) {
            return false;
        }
    }
    operand.lengths.is_empty() || axes == 1 || operand.step(0) == 1 || (axes == 2 && operand.length(0) == 1)
}

impl<Mode: Scalar, Root: Node, const ARITY: usize> Fused<'_, Mode, Tree<Root>, ARITY> {
    /// The expression's value, if that is an array of active scalars with the type and the shape of one operand.
    #[inline(always)]
    pub fn like<Output, Dim: Dimension>(&self, (input, _): &(Input<'_, Mode>, PhantomData<Dim>)) -> Option<Output> {
        if const { matches!(Dim::NDIM, Some(0)) || !Mode::HAS_BLOCKS } {
            None
        } else if typeid::of::<Output>() == typeid::of::<Array<Active<Mode, f64>, Dim>>() {
            self.evaluated::<f64, Dim>(input).map(renamed)
        } else if typeid::of::<Output>() == typeid::of::<Array<Active<Mode, f32>, Dim>>() {
            self.evaluated::<f32, Dim>(input).map(renamed)
        } else {
            None
        }
    }

    #[inline]
    fn evaluated<Float: Width, Dim: Dimension>(
        &self,
        like: &Input<'_, Mode>,
    ) -> Option<Array<Active<Mode, Float>, Dim>> {
        let &Input::Stretched(like) = like else { return None };
        let operands: [Strided<Mode>; ARITY] = self.operands(like, like.lengths)?;
        operands.iter().all(|operand| leans_to_rows(operand, like.lengths.len())).then_some(())?;
        let mut shape: Dim = Dim::zeros(like.lengths.len());
        shape.slice_mut().copy_from_slice(like.lengths);
        Some(mapped::<Tree<Root>, ARITY, Mode, Float, Dim>(operands, Layout::new(shape, false)))
    }
}

rungs! {
    "An operand of a [`Tree`], and its dimension."
    Rung0 [Value: Single] (Value, ())
    pub fn leaf(&self, value: &Value) -> (Input<'static, Mode>, PhantomData<Ix0>) {
        (Input::captured(value), PhantomData)
    }
    Rung1 [Value: Readable + ?Sized] (Value, ())
    pub fn leaf<'data>(&self, value: &'data Value) -> (Input<'data, Mode>, PhantomData<Value::Dim>) {
        (Input::stretched(Some(value.array())), PhantomData)
    }
    Rung2 [Float: Width, Dim: Dimension, Of] (Term<'_, Mode, Float, Dim, Of>, ())
    pub fn leaf<'data>(&self, term: &'data Term<'_, Mode, Float, Dim, Of>) -> (Input<'data, Mode>, PhantomData<Dim>) {
        (Input::Stretched(term.entries()), PhantomData)
    }
    Rung10 [Value] (Value, ())
    pub fn leaf(&self, value: &Value) -> (Input<'static, Mode>, PhantomData<Ix0>) {
        (Input::captured(value), PhantomData)
    }
}
