//! Reverse mode: a value and the slot of its adjoint, whose operations record edges on the open tape.

use crate::tape::{CONSTANT, Slot, cursor};
use crate::{Lanes, Scalar};
use adjoin_primitives::{Real, Rule, with_methods};
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// A value whose derivative a [`Tape`](crate::Tape) finds afterwards.
///
/// # Panics
/// An operation on an active value panics unless a tape of its mode is recording on this thread.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Reverse<Inner> {
    pub(crate) value: Inner,
    pub(crate) slot: Slot,
}

/// Whether the top level of a mode records on a tape.
#[inline(always)]
pub(crate) fn is_reverse<Mode: Scalar>() -> bool {
    std::any::TypeId::of::<Mode>() == std::any::TypeId::of::<Reverse<Mode::Inner>>()
}

impl<Inner: Scalar> Reverse<Inner> {
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply<Primitive: Rule<ARITY>, const ARITY: usize>(operands: [Self; ARITY]) -> Self {
        let mut values: [Inner; ARITY] = [operands[0].value; ARITY];
        let mut index: usize = 1;
        while index < ARITY {
            values[index] = operands[index].value;
            index += 1;
        }
        let value: Inner = Primitive::value(values);
        let mut edges: [(Self, Inner); ARITY] = [(Self::lift(value), value); ARITY];
        macro_rules! link_operands {
            ($($index:literal)*) => {$(
                if const { $index < ARITY && Primitive::HAS_PARTIAL[$index] } && operands[$index].slot != CONSTANT {
                    edges[$index] = (operands[$index], Primitive::partial($index, values, value));
                }
            )*};
        }
        link_operands!(0 1 2);
        Self::chain(value, edges)
    }
}

impl<Inner: Scalar> Add for Reverse<Inner> {
    type Output = Self;
    /// Adding a constant leaves the adjoint as it is, so the sum shares its operand's slot.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(self, other: Self) -> Self {
        if self.slot == CONSTANT || other.slot == CONSTANT {
            return Reverse { value: self.value + other.value, slot: self.slot | other.slot };
        }
        Self::apply::<adjoin_primitives::rules::Add, 2>([self, other])
    }
}

impl<Inner: Scalar> Sub for Reverse<Inner> {
    type Output = Self;
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sub(self, other: Self) -> Self {
        if other.slot == CONSTANT {
            return Reverse { value: self.value - other.value, slot: self.slot };
        }
        Self::apply::<adjoin_primitives::rules::Sub, 2>([self, other])
    }
}

macro_rules! applied_operators {
    ($($rule:ident $name:ident $operands:tt;)*) => {$(
        impl<Inner: Scalar> $rule for Reverse<Inner> {
            type Output = Self;
            applied_methods! { $rule $name $operands; }
        }
    )*};
}

impl<Inner: Scalar> Mul for Reverse<Inner> {
    type Output = Self;
    /// A constant zero makes the product a constant, so the zeros of a table cost no records further on either.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mul(self, other: Self) -> Self {
        if self.vanishes() || other.vanishes() {
            return Self::lift(self.value * other.value);
        }
        Self::apply::<adjoin_primitives::rules::Mul, 2>([self, other])
    }
}

applied_operators! { Div div(x, y); Rem rem(x, y); Neg neg(x); }

impl<Inner: Scalar> Real for Reverse<Inner> {
    type Mask = bool;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::lift(Inner::constant(value))
    }
    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self.value.less(other.value)
    }
    #[inline(always)]
    fn less_equal(self, other: Self) -> bool {
        self.value.less_equal(other.value)
    }
    #[inline(always)]
    fn equal(self, other: Self) -> bool {
        self.value.equal(other.value)
    }
    #[inline(always)]
    fn select(mask: bool, chosen: Self, otherwise: Self) -> Self {
        if mask { chosen } else { otherwise }
    }
    #[inline(always)]
    fn vanishes(self) -> bool {
        self.slot == CONSTANT && self.value.vanishes()
    }

    #[inline]
    fn add_product(self, left: Self, right: Self) -> Self {
        let value: Inner = self.value.add_product(left.value, right.value);
        Self::chain(value, [(self, Inner::constant(1.0)), (left, right.value), (right, left.value)])
    }

    with_methods!(applied_methods);
}

impl<Inner: Scalar> Scalar for Reverse<Inner> {
    type Inner = Inner;
    type Vector<Floats: Lanes<Scalar = f64>> = Self;
    const HAS_VECTORS: bool = false;
    const DEPTH: usize = Inner::DEPTH + 1;

    #[inline(always)]
    fn inner(self) -> Inner {
        self.value
    }
    #[inline(always)]
    fn lift(value: Inner) -> Self {
        Reverse { value, slot: CONSTANT }
    }
    #[inline(always)]
    fn primal(self) -> f64 {
        self.value.primal()
    }
    #[inline(always)]
    fn is_active(self) -> bool {
        self.slot != CONSTANT
    }

    #[inline(always)]
    fn chain<const EDGES: usize>(value: Inner, edges: [(Self, Inner); EDGES]) -> Self {
        Reverse { value, slot: cursor::push(CONSTANT, edges) }
    }

    #[inline]
    fn chain_many(value: Inner, edges: impl IntoIterator<Item = (Self, Inner)>) -> Self {
        edges.into_iter().fold(Self::lift(value), |result, (operand, weight)| result.with_edge(operand, weight))
    }

    #[inline(always)]
    fn with_edge(self, operand: Self, weight: Inner) -> Self {
        Reverse { slot: cursor::push(self.slot, [(operand, weight)]), ..self }
    }

    fn chain_pullback(
        values: &[Inner],
        operands: &[Self],
        pullback: impl Fn(&[Inner], &mut [Inner]) + 'static,
    ) -> Vec<Self> {
        if values.is_empty() || !operands.iter().any(|operand| operand.is_active()) {
            return values.iter().copied().map(Self::lift).collect();
        }
        #[cfg(feature = "rayon")]
        if crate::tape::fork::is_in_task::<Inner>() {
            return super::chain_rows(values, operands, pullback);
        }
        let first: Slot = cursor::push_pullback(values.len(), operands, Box::new(pullback));
        values.iter().zip(first..).map(|(&value, slot)| Reverse { value, slot }).collect()
    }
}
