//! Arithmetic, comparison, sums and conversions on the active scalar.

use super::{Active, Operand, Width};
use crate::{Real, Scalar};
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

/// One operator between two kinds of operand.
macro_rules! binary {
    ([$($generics:tt)*] $operator:ident $name:ident $float:ty: $left:ty, $right:ty) => {
        impl<Mode: Scalar, $($generics)*> $operator<$right> for $left {
            type Output = Active<Mode, $float>;
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            fn $name(self, other: $right) -> Active<Mode, $float> {
                let left: Active<Mode, $float> = Operand::operand(self);
                let right: Active<Mode, $float> = Operand::operand(other);
                Active::from_scalar(left.0.$name(right.0))
            }
        }
    };
}

macro_rules! assigning {
    ([$($generics:tt)*] $operator:ident $name:ident $plain:ident $float:ty: $right:ty) => {
        impl<Mode: Scalar, $($generics)*> $operator<$right> for Active<Mode, $float> {
            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            #[track_caller]
            fn $name(&mut self, other: $right) {
                *self = (*self).$plain(other);
            }
        }
    };
}

macro_rules! operators {
    ($($operator:ident $name:ident $assigning:ident $assign:ident;)*) => {$(
        binary!([Float: Width] $operator $name Float: Active<Mode, Float>, Active<Mode, Float>);
        binary!([Float: Width] $operator $name Float: Active<Mode, Float>, &Active<Mode, Float>);
        binary!([Float: Width] $operator $name Float: &Active<Mode, Float>, Active<Mode, Float>);
        binary!([Float: Width] $operator $name Float: &Active<Mode, Float>, &Active<Mode, Float>);
        assigning!([Float: Width] $assigning $assign $name Float: Active<Mode, Float>);
        assigning!([Float: Width] $assigning $assign $name Float: &Active<Mode, Float>);
        operators!(@plain f64 $operator $name $assigning $assign);
        operators!(@plain f32 $operator $name $assigning $assign);
    )*};
    // Plain operands come from the bodies of the user's macros, which a twin cannot rewrite.
    (@plain $float:ident $operator:ident $name:ident $assigning:ident $assign:ident) => {
        binary!([] $operator $name $float: Active<Mode, $float>, $float);
        binary!([] $operator $name $float: $float, Active<Mode, $float>);
        assigning!([] $assigning $assign $name $float: $float);

        impl<Mode: Scalar> $assigning<Active<Mode, $float>> for $float {
            #[inline]
            #[track_caller]
            fn $assign(&mut self, other: Active<Mode, $float>) {
                self.$assign(other.constant_for("a static or a field of a type that does not derive `Differentiable`"));
            }
        }
    };
}

operators! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div DivAssign div_assign;
    Rem rem RemAssign rem_assign;
}

impl<Mode: Scalar, Float: Width> Neg for Active<Mode, Float> {
    type Output = Self;
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn neg(self) -> Self {
        Self::exact(-self.0)
    }
}

impl<Mode: Scalar, Float: Width> Neg for &Active<Mode, Float> {
    type Output = Active<Mode, Float>;
    #[inline]
    fn neg(self) -> Active<Mode, Float> {
        -*self
    }
}

impl<Mode: Scalar, Float: Width> PartialEq for Active<Mode, Float> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.equal(other.0)
    }
}

impl<Mode: Scalar, Float: Width> PartialOrd for Active<Mode, Float> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.primal().partial_cmp(&other.0.primal())
    }
    #[inline]
    fn lt(&self, other: &Self) -> bool {
        self.0.less(other.0)
    }
    #[inline]
    fn le(&self, other: &Self) -> bool {
        self.0.less_equal(other.0)
    }
    #[inline]
    fn gt(&self, other: &Self) -> bool {
        other.0.less(self.0)
    }
    #[inline]
    fn ge(&self, other: &Self) -> bool {
        other.0.less_equal(self.0)
    }
}

impl<Mode: Scalar, Float: Width, Term: Operand<Mode, Float>> Sum<Term> for Active<Mode, Float> {
    /// Every term links straight to the total, which takes half the edges of a chain of additions.
    #[inline]
    fn sum<Terms: Iterator<Item = Term>>(terms: Terms) -> Self {
        if Mode::DEPTH == 0 {
            return terms.fold(Self::exact(Mode::constant(-0.0)), |total, term| total + term.operand());
        }
        let nothing: Mode::Inner = Real::constant(-0.0);
        let mut total: Mode::Inner = nothing;
        let edges = terms.map(|term| {
            let term: Mode = term.operand().0;
            total = Float::rounded(total + term.inner());
            (term, Real::constant(1.0))
        });
        let derivative: Mode = Mode::chain_many(nothing, edges);
        Self::exact(derivative + Mode::lift(total))
    }
}

impl<Mode: Scalar, Float: Width, Factor: Operand<Mode, Float>> Product<Factor> for Active<Mode, Float> {
    #[inline]
    fn product<Factors: Iterator<Item = Factor>>(factors: Factors) -> Self {
        factors.fold(Self::exact(Mode::constant(1.0)), |product, factor| product * factor.operand())
    }
}

macro_rules! lossless {
    ($float:ident: $($source:ident)*) => {$(
        impl<Mode: Scalar> From<$source> for Active<Mode, $float> {
            #[inline]
            fn from(value: $source) -> Self {
                Self::constant(value.into())
            }
        }
    )*};
}

lossless!(f64: bool u8 u16 u32 i8 i16 i32 f32 f64);
lossless!(f32: bool u8 u16 i8 i16 f32);

impl<Mode: Scalar> From<Active<Mode, f32>> for Active<Mode, f64> {
    #[inline]
    fn from(value: Active<Mode, f32>) -> Self {
        Self::exact(value.0)
    }
}
