//! What features add to a derived gradient. The derive calls these macros, so it need not know which are on.

/// Emits a gradient's definition, with the items and attributes that make it serialize.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! serializable {
    ([$($with_serde:tt)*] $($definition:tt)*) => { $($with_serde)* };
}

/// Emits a gradient's definition.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! serializable {
    ($with_serde:tt $($definition:tt)*) => { $($definition)* };
}

/// Implements the traits of `approx` for a gradient with these generics.
#[cfg(feature = "approx")]
#[doc(hidden)]
#[macro_export]
macro_rules! comparable {
    ([$($generics:tt)*] $gradient:ty) => {
        impl $($generics)* $crate::approx::AbsDiffEq for $gradient {
            type Epsilon = f64;

            fn default_epsilon() -> f64 {
                <f64 as $crate::approx::AbsDiffEq>::default_epsilon()
            }
            fn abs_diff_eq(&self, other: &Self, epsilon: f64) -> bool {
                $crate::approx::AbsDiffEq::abs_diff_eq(&$crate::Approx(self), &$crate::Approx(other), epsilon)
            }
        }

        impl $($generics)* $crate::approx::RelativeEq for $gradient {
            fn default_max_relative() -> f64 {
                <f64 as $crate::approx::RelativeEq>::default_max_relative()
            }
            fn relative_eq(&self, other: &Self, epsilon: f64, max_relative: f64) -> bool {
                $crate::approx::RelativeEq::relative_eq(&$crate::Approx(self), &$crate::Approx(other), epsilon, max_relative)
            }
        }
    };
}

/// Emits nothing.
#[cfg(not(feature = "approx"))]
#[doc(hidden)]
#[macro_export]
macro_rules! comparable {
    ($generics:tt $gradient:ty) => {};
}
