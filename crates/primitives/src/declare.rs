//! What an entry of the registry expands to: a method of `Real`, a [`Rule`] and a variant of `Primitive`.

use crate::Real;
use std::ops::{BitAnd, BitOr, Not};

/// The outcome of a comparison: one truth value per lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Whether it may hold in some lane.
    fn any(self) -> bool;
}

impl Mask for bool {
    #[inline(always)]
    fn any(self) -> bool {
        self
    }
}

/// A primitive as a type, so that a mode can apply any rule with one generic function.
pub trait Rule<const ARITY: usize> {
    /// Which operands have a partial derivative. That of the others is a symbolic zero.
    const HAS_PARTIAL: [bool; ARITY];

    /// The primitive's value.
    fn value<Number: Real>(operands: [Number; ARITY]) -> Number;

    /// The derivative by the operand at index `operand`, given the value as `result`.
    fn partial<Number: Real>(operand: usize, operands: [Number; ARITY], result: Number) -> Number;
}

/// Expands the registry. `$dollar` is a `$`, for the macros that this one defines.
macro_rules! registry {
    (
        $dollar:tt $result:ident;
        operators { $($operator:ident $operator_name:ident($($side:ident),+) => $slopes:tt;)* }
        methods { $(
            $(#[$doc:meta])*
            $method:ident $name:ident($first:ident $(, $rest:ident)*) $(= $value:expr)? => $partials:tt;
        )* }
    ) => {
        /// A number that the primitives apply to: a float, a mode's scalar, a vector of lanes or a traced formula.
        pub trait Real:
            Copy
            + Add<Output = Self>
            + Sub<Output = Self>
            + Mul<Output = Self>
            + Div<Output = Self>
            + Rem<Output = Self>
            + Neg<Output = Self>
        {
            /// What a comparison gives: `bool` for a scalar.
            type Mask: $crate::Mask;

            /// A number that depends on nothing.
            fn constant(value: f64) -> Self;
            /// `self < other`
            fn less(self, other: Self) -> Self::Mask;
            /// `self <= other`
            fn less_equal(self, other: Self) -> Self::Mask;
            /// `self == other`
            fn equal(self, other: Self) -> Self::Mask;
            /// `chosen` where the mask holds and `otherwise` elsewhere.
            fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self;
            /// Whether this is known to be zero in every lane, with no derivative at any level.
            fn vanishes(self) -> bool;

            /// `self + left * right`, fused where that is faster. For adjoints and tangents, never for values.
            #[inline(always)]
            fn add_product(self, left: Self, right: Self) -> Self {
                self + left * right
            }

            $(
                #[doc = concat!("The primitive `", stringify!($name), "`.")]
                #[doc = ""]
                $(#[$doc])*
                fn $name(self $(, $rest: Self)*) -> Self;
            )*
        }

        impl Real for f64 {
            type Mask = bool;

            #[inline(always)]
            fn constant(value: f64) -> f64 {
                value
            }
            #[inline(always)]
            fn less(self, other: f64) -> bool {
                self < other
            }
            #[inline(always)]
            fn less_equal(self, other: f64) -> bool {
                self <= other
            }
            #[inline(always)]
            fn equal(self, other: f64) -> bool {
                self == other
            }
            #[inline(always)]
            fn select(mask: bool, chosen: f64, otherwise: f64) -> f64 {
                if mask { chosen } else { otherwise }
            }
            #[inline(always)]
            fn vanishes(self) -> bool {
                self == 0.0
            }

            $(
                #[inline(always)]
                fn $name(self $(, $rest: f64)*) -> f64 {
                    let $first: f64 = self;
                    registry!(@first $($value,)? f64::$name($first $(, $rest)*))
                }
            )*
        }

        registry!(@entries $result;
            $($operator $operator_name($($side),+) $slopes)*
            $($method $name($first $(, $rest)*) $partials)*
        );

        /// Calls a macro once with every operator, as in `Add add(x, y); .. Neg neg(x);`.
        ///
        /// The first name is both the trait in `std::ops` and the type in [`rules`].
        #[macro_export]
        macro_rules! with_operators {
            ($dollar callback:ident) => { $dollar callback! { $($operator $operator_name($($side),+);)* } };
        }

        /// Calls a macro once with every primitive that is a method of [`Real`], as in `Sin sin(x); Powf powf(x, y);`.
        ///
        /// The first name is the type in [`rules`] and the variant of [`Primitive`].
        #[macro_export]
        macro_rules! with_methods {
            ($dollar callback:ident) => { $dollar callback! { $($method $name($first $(, $rest)*);)* } };
        }
    };

    (@entries $result:ident; $($rule:ident $name:ident($($operand:ident),+) [$($partial:expr),+])*) => {
        /// One type per primitive, each a [`Rule`](crate::Rule).
        pub mod rules {
            use super::*;
            $(
                #[doc = concat!("The rule of `", stringify!($name), "`.")]
                pub struct $rule;

                impl Rule<{ [$(stringify!($operand)),+].len() }> for $rule {
                    const HAS_PARTIAL: [bool; [$(stringify!($operand)),+].len()] =
                        [$(!matches!(stringify!($partial).as_bytes(), b"no_slope()")),+];

                    #[inline(always)]
                    fn value<Number: Real>([$($operand),+]: [Number; [$(stringify!($operand)),+].len()]) -> Number {
                        Number::$name($($operand),+)
                    }

                    #[cfg_attr(debug_assertions, inline)]
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    #[allow(unused_variables, unused_assignments)]
                    fn partial<Number: Real>(
                        operand: usize,
                        [$($operand),+]: [Number; [$(stringify!($operand)),+].len()],
                        $result: Number,
                    ) -> Number {
                        let mut index: usize = 0;
                        $(
                            if operand == index {
                                return $partial;
                            }
                            index += 1;
                        )+
                        no_slope()
                    }
                }
            )*
        }

        /// A primitive as a value, for the compiler and the evaluator.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Primitive {
            $(#[doc = concat!("`", stringify!($name), "(", stringify!($($operand),+), ")`")] $rule,)*
        }

        impl Primitive {
            /// Every primitive, in the order of the registry.
            pub const ALL: &[Primitive] = &[$(Primitive::$rule),*];

            /// The name of its method in [`Real`] or in `std::ops`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Primitive::$rule => stringify!($name),)*
                }
            }

            /// How many operands it takes, the receiver included.
            pub fn arity(self) -> usize {
                match self {
                    $(Primitive::$rule => rules::$rule::HAS_PARTIAL.len(),)*
                }
            }

            /// Its value in any kind of number.
            ///
            /// # Panics
            /// If there are not [`arity`](Self::arity) operands.
            pub fn apply<Number: Real>(self, operands: &[Number]) -> Number {
                match self {
                    $(Primitive::$rule => rules::$rule::value(self.exactly(operands)),)*
                }
            }

            /// Its derivative by one operand in any kind of number, or `None` for a symbolic zero.
            ///
            /// # Panics
            /// If there are not [`arity`](Self::arity) operands.
            pub fn apply_partial<Number: Real>(
                self,
                operand: usize,
                operands: &[Number],
                result: Number,
            ) -> Option<Number> {
                match self {
                    $(Primitive::$rule => (rules::$rule::HAS_PARTIAL.get(operand) == Some(&true))
                        .then(|| rules::$rule::partial(operand, self.exactly(operands), result)),)*
                }
            }
        }
    };

    (@first $chosen:expr $(, $other:expr)?) => { $chosen };
}
pub(crate) use registry;
