//! The types that hold no floats, and so are the same in plain code and in every twin.

/// Implements the conversions and the empty gradient of a type that holds no floats.
#[doc(hidden)]
#[macro_export]
macro_rules! discrete_type {
    ([$($generics:tt)*] $discrete:ty) => {
        impl<__Side, $($generics)*> $crate::convert::Settled<__Side> for $discrete {}

        impl<__Mode: $crate::Scalar, $($generics)*> $crate::convert::Convert<__Mode> for $discrete
        where
            for<'any> Self: ::core::clone::Clone,
        {
            type Twin = Self;
            type In<__Target: $crate::Scalar> = Self;
            type Plain = Self;

            #[inline]
            fn to_twin(&self) -> Self {
                ::core::clone::Clone::clone(self)
            }
            #[inline]
            fn into_twin(self) -> Self {
                self
            }
            #[inline]
            fn convert<__Target: $crate::Scalar>(
                &self,
                _: &mut $crate::convert::Mapping<impl $crate::convert::Leaves<__Mode, __Target>>,
            ) -> Self {
                ::core::clone::Clone::clone(self)
            }
            #[inline]
            fn to_plain(&self, _: &mut $crate::convert::Lowering) -> Self {
                ::core::clone::Clone::clone(self)
            }
        }

        $crate::discrete_type!(@gradient [$($generics)*] $discrete);
    };
    (@gradient [$($generics:tt)*] $discrete:ty) => {
        impl<$($generics)*> $crate::Differentiable for $discrete {
            type Gradient = ();

            fn for_each_float(&self, _: &mut impl FnMut(f64)) {}
            fn update_floats(&mut self, _: &mut impl FnMut(f64) -> f64) {}
            fn gradient_from(&self, _: &mut impl FnMut() -> f64) {}
            fn fits(&self, (): &()) -> bool {
                true
            }
        }
    };
}

macro_rules! discrete_types {
    ($($generics:tt $discrete:ty;)*) => {$(discrete_type!($generics $discrete);)*};
}

discrete_type!(@gradient [Item] std::marker::PhantomData<Item>);

discrete_types! {
    [] u8; [] u16; [] u32; [] u64; [] u128; [] usize; [] i8; [] i16; [] i32; [] i64; [] i128; [] isize;
    [] bool; [] char; [] (); [] String; [] &str; [] std::cmp::Ordering; [] std::time::Duration;
    [] std::convert::Infallible; [] std::num::NonZeroUsize; [] std::num::ParseFloatError; [] std::num::ParseIntError;
    [Key: Clone, Hasher: Clone] std::collections::HashSet<Key, Hasher>;
    [Key: Clone] std::collections::BTreeSet<Key>;
}
