//! The modes of differentiation. Each is a scalar type, and nesting one in another gives a higher derivative.

/// Implements the operators and methods of a mode through its `apply`.
macro_rules! applied_methods {
    ($($rule:ident $name:ident($first:ident $(, $rest:ident)*);)*) => {$(
        #[cfg_attr(debug_assertions, inline)]
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $name(self $(, $rest: Self)*) -> Self {
            Self::apply::<adjoin_primitives::rules::$rule, _>([self $(, $rest)*])
        }
    )*};
}

mod dual;
mod reverse;

pub use dual::Dual;
pub use reverse::Reverse;
pub(crate) use reverse::is_reverse;

use crate::Lanes;
use crate::array::Bulk;
use adjoin_primitives::Real;
use std::fmt::Debug;

/// One float in some mode: `f64` itself, or a [`Dual`] or [`Reverse`] around another mode.
pub trait Scalar:
    Real<Mask = bool> + Lanes<Scalar = Self> + Debug + Send + Sync + Bulk<<Self as Scalar>::Inner>
{
    /// The mode one level down, in which values and partial derivatives are computed. For `f64` it is `f64`.
    type Inner: Scalar;

    /// Lanes of this mode, built on these lanes of `f64`. A mode with no vector form is its own single lane.
    type Vector<Floats: Lanes<Scalar = f64>>: Lanes<Scalar = Self>;

    /// Whether kernels in this mode are compiled for vector instructions.
    const HAS_VECTORS: bool;

    /// How many levels lie between this mode and `f64`.
    const DEPTH: usize;

    /// The value, without this level's derivative.
    fn inner(self) -> Self::Inner;

    /// A value that is constant at this level.
    fn lift(value: Self::Inner) -> Self;

    /// The value, without any derivative.
    fn primal(self) -> f64;

    /// Whether it may have a derivative at this level.
    fn is_active(self) -> bool;

    /// Whether it has no derivative at any level.
    #[inline(always)]
    fn is_constant(self) -> bool {
        Self::DEPTH == 0 || (!self.is_active() && self.inner().is_constant())
    }

    /// The chain rule: a result with this value, where each edge is an operand and the partial derivative by it.
    fn chain<const EDGES: usize>(value: Self::Inner, edges: [(Self, Self::Inner); EDGES]) -> Self;

    /// [`chain`](Self::chain) for any number of edges.
    fn chain_many(value: Self::Inner, edges: impl IntoIterator<Item = (Self, Self::Inner)>) -> Self;

    /// One more edge for a result that [`chain`](Self::chain) has just made.
    #[inline(always)]
    fn with_edge(self, operand: Self, weight: Self::Inner) -> Self {
        Self::chain(self.inner(), [(self, Real::constant(1.0)), (operand, weight)])
    }

    /// The chain rule for several results whose Jacobian is only known as reverse code.
    ///
    /// `pullback(result_adjoints, operand_adjoints)` adds to `operand_adjoints`, which starts as zeros. It may be
    /// called any number of times, and is skipped when every result's adjoint is zero.
    fn chain_pullback(
        values: &[Self::Inner],
        operands: &[Self],
        pullback: impl Fn(&[Self::Inner], &mut [Self::Inner]) + 'static,
    ) -> Vec<Self>;
}

/// [`Scalar::chain_pullback`] at once, with a call of the reverse code for each row of the Jacobian.
fn chain_rows<Mode: Scalar>(
    values: &[Mode::Inner],
    operands: &[Mode],
    pullback: impl Fn(&[Mode::Inner], &mut [Mode::Inner]),
) -> Vec<Mode> {
    let zero: Mode::Inner = Real::constant(0.0);
    let mut seed: Vec<Mode::Inner> = vec![zero; values.len()];
    let mut row: Vec<Mode::Inner> = vec![zero; operands.len()];
    let result = |(index, &value): (usize, &Mode::Inner)| -> Mode {
        row.fill(zero);
        seed[index] = Real::constant(1.0);
        pullback(&seed, &mut row);
        seed[index] = zero;
        let edges = operands.iter().copied().zip(row.iter().copied());
        Mode::chain_many(value, edges.filter(|(_, weight)| !weight.vanishes()))
    };
    values.iter().enumerate().map(result).collect()
}

impl Scalar for f64 {
    type Inner = f64;
    type Vector<Floats: Lanes<Scalar = f64>> = Floats;
    const HAS_VECTORS: bool = true;
    const DEPTH: usize = 0;

    #[inline(always)]
    fn inner(self) -> f64 {
        self
    }
    #[inline(always)]
    fn lift(value: f64) -> f64 {
        value
    }
    #[inline(always)]
    fn primal(self) -> f64 {
        self
    }
    #[inline(always)]
    fn is_active(self) -> bool {
        false
    }
    #[inline(always)]
    fn chain<const EDGES: usize>(value: f64, _: [(f64, f64); EDGES]) -> f64 {
        value
    }
    #[inline(always)]
    fn chain_many(value: f64, _: impl IntoIterator<Item = (f64, f64)>) -> f64 {
        value
    }
    fn chain_pullback(values: &[f64], _: &[f64], _: impl Fn(&[f64], &mut [f64]) + 'static) -> Vec<f64> {
        values.to_vec()
    }
}
