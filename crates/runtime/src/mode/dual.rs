//! Forward mode: a value that carries its derivatives along.

use crate::{Lanes, Scalar};
use adjoin_primitives::{Mask, Real, Rule, with_methods};
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

/// A value and its derivative in each of some directions.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Dual<Number, const DIRECTIONS: usize = 1> {
    /// The value.
    pub value: Number,
    /// The derivative in each direction.
    pub tangents: [Number; DIRECTIONS],
}

// Closures would not inherit a kernel's target features, so the code that lanes reach uses plain loops.
impl<Number: Real, const DIRECTIONS: usize> Dual<Number, DIRECTIONS> {
    /// A value with these derivatives.
    #[inline(always)]
    pub fn new(value: Number, tangents: [Number; DIRECTIONS]) -> Self {
        Dual { value, tangents }
    }

    #[inline(always)]
    fn still(value: Number) -> Self {
        Dual { value, tangents: [Number::constant(0.0); DIRECTIONS] }
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn moves(&self) -> bool {
        let mut moves: bool = false;
        for tangent in &self.tangents {
            moves |= !tangent.vanishes();
        }
        moves
    }

    /// `weight` times the tangents of `self`, where zero beats infinity.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scaled_tangents(&self, weight: Number) -> [Number; DIRECTIONS] {
        let mut scaled: [Number; DIRECTIONS] = self.tangents;
        // A finite weight other than zero needs no guard, and one test covers every direction.
        let magnitude: Number = weight.abs();
        if DIRECTIONS == 1
            || (!(Number::constant(0.0).less(magnitude) & magnitude.less(Number::constant(f64::INFINITY)))).any()
        {
            for tangent in &mut scaled {
                *tangent = weight.times_or_zero(*tangent);
            }
        } else {
            for tangent in &mut scaled {
                *tangent = weight * *tangent;
            }
        }
        scaled
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_tangents(&mut self, tangents: [Number; DIRECTIONS]) {
        for (own, other) in self.tangents.iter_mut().zip(&tangents) {
            *own = *own + *other;
        }
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply<Primitive: Rule<ARITY>, const ARITY: usize>(operands: [Self; ARITY]) -> Self {
        let mut values: [Number; ARITY] = [operands[0].value; ARITY];
        for index in 1..ARITY {
            values[index] = operands[index].value;
        }
        let value: Number = Primitive::value(values);
        let mut result: Self = Self::still(value);
        macro_rules! add_operands {
            ($($index:literal)*) => {$(
                if const { $index < ARITY && Primitive::HAS_PARTIAL[$index] } && operands[$index].moves() {
                    result.add_tangents(operands[$index].scaled_tangents(Primitive::partial($index, values, value)));
                }
            )*};
        }
        if const { ARITY == 1 && Primitive::HAS_PARTIAL[0] } {
            result.tangents = operands[0].scaled_tangents(Primitive::partial(0, values, value));
        } else {
            add_operands!(0 1 2);
        }
        result
    }
}

impl<Number: Real, const DIRECTIONS: usize> Add for Dual<Number, DIRECTIONS> {
    type Output = Self;
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add(mut self, other: Self) -> Self {
        self.value = self.value + other.value;
        self.add_tangents(other.tangents);
        self
    }
}

impl<Number: Real, const DIRECTIONS: usize> Neg for Dual<Number, DIRECTIONS> {
    type Output = Self;
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(mut self) -> Self {
        self.value = -self.value;
        for tangent in &mut self.tangents {
            *tangent = -*tangent;
        }
        self
    }
}

impl<Number: Real, const DIRECTIONS: usize> Sub for Dual<Number, DIRECTIONS> {
    type Output = Self;
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn sub(mut self, other: Self) -> Self {
        self.value = self.value - other.value;
        for (own, other) in self.tangents.iter_mut().zip(&other.tangents) {
            *own = *own - *other;
        }
        self
    }
}

impl<Number: Real, const DIRECTIONS: usize> Mul for Dual<Number, DIRECTIONS> {
    type Output = Self;
    /// The commonest rule runs unguarded, and again with guards only if a NaN came out.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn mul(self, other: Self) -> Self {
        let mut product: Self = Dual { value: self.value * other.value, tangents: self.tangents };
        let mut is_number: Number::Mask = Number::constant(0.0).equal(Number::constant(0.0));
        for (own, theirs) in product.tangents.iter_mut().zip(&other.tangents) {
            *own = (other.value * *own).add_product(self.value, *theirs);
            is_number = is_number & own.equal(*own);
        }
        if (!is_number).any() {
            std::hint::cold_path();
            product.tangents = self.scaled_tangents(other.value);
            product.add_tangents(other.scaled_tangents(self.value));
        }
        product
    }
}

impl<Number: Real, const DIRECTIONS: usize> Div for Dual<Number, DIRECTIONS> {
    type Output = Self;
    applied_methods! { Div div(x, y); }
}

impl<Number: Real, const DIRECTIONS: usize> Rem for Dual<Number, DIRECTIONS> {
    type Output = Self;
    applied_methods! { Rem rem(x, y); }
}

impl<Number: Real, const DIRECTIONS: usize> Real for Dual<Number, DIRECTIONS> {
    type Mask = Number::Mask;

    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::still(Number::constant(value))
    }
    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        self.value.less(other.value)
    }
    #[inline(always)]
    fn less_equal(self, other: Self) -> Self::Mask {
        self.value.less_equal(other.value)
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Self::Mask {
        self.value.equal(other.value)
    }
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn select(mask: Self::Mask, mut chosen: Self, otherwise: Self) -> Self {
        chosen.value = Number::select(mask, chosen.value, otherwise.value);
        for (own, other) in chosen.tangents.iter_mut().zip(&otherwise.tangents) {
            *own = Number::select(mask, *own, *other);
        }
        chosen
    }
    #[inline(always)]
    fn vanishes(self) -> bool {
        self.value.vanishes() && !self.moves()
    }

    with_methods!(applied_methods);
}

impl<Inner: Scalar, const DIRECTIONS: usize> Scalar for Dual<Inner, DIRECTIONS> {
    type Inner = Inner;
    type Vector<Floats: Lanes<Scalar = f64>> = Dual<Inner::Vector<Floats>, DIRECTIONS>;
    // Anything larger would not fit in the registers, and would cost much time to compile.
    const HAS_VECTORS: bool = Inner::DEPTH == 0 && DIRECTIONS == 1;
    const DEPTH: usize = Inner::DEPTH + 1;

    #[inline(always)]
    fn inner(self) -> Inner {
        self.value
    }
    #[inline(always)]
    fn lift(value: Inner) -> Self {
        Self::still(value)
    }
    #[inline(always)]
    fn primal(self) -> f64 {
        self.value.primal()
    }
    #[inline(always)]
    fn is_active(self) -> bool {
        self.moves()
    }

    #[inline]
    fn chain<const EDGES: usize>(value: Inner, edges: [(Self, Inner); EDGES]) -> Self {
        Self::chain_many(value, edges)
    }

    #[inline]
    fn chain_many(value: Inner, edges: impl IntoIterator<Item = (Self, Inner)>) -> Self {
        edges.into_iter().fold(Self::still(value), |result, (operand, weight)| result.with_edge(operand, weight))
    }

    #[inline(always)]
    fn with_edge(mut self, operand: Self, weight: Inner) -> Self {
        self.add_tangents(operand.scaled_tangents(weight));
        self
    }

    fn chain_pullback(
        values: &[Inner],
        operands: &[Self],
        pullback: impl Fn(&[Inner], &mut [Inner]) + 'static,
    ) -> Vec<Self> {
        if !operands.iter().any(Self::moves) {
            return values.iter().copied().map(Self::still).collect();
        }
        super::chain_rows(values, operands, pullback)
    }
}
