//! The conversion of one field of a derived type, whose own type may be convertible, merely cloneable, or neither.

use super::rungs;
use crate::Scalar;
use crate::convert::{Convert, Leaves, Lowering, Mapping, Pointers, refuse_borrowed, same_type};
use std::any::type_name;
use std::panic::RefUnwindSafe;

#[track_caller]
fn unconvertible<Field>() -> ! {
    panic!(
        "adjoin: a field of type `{}` cannot pass between marked and unmarked code: \
         build the value in marked code, or derive `Differentiable` or `Clone` for your own types in it",
        type_name::<Field>()
    )
}

/// A field that is not convertible has the same type in the twin, unless it holds floats that adjoin cannot reach.
#[inline]
#[track_caller]
fn unchanged<Field, Wanted>(field: Field) -> Wanted {
    same_type(field).unwrap_or_else(|_| unconvertible::<Field>())
}

/// Implements a method that copies a field, given its form for a convertible one.
///
/// A type that is `RefUnwindSafe` or `Sync` has no `Cell` or `RefCell` in it.
macro_rules! copies {
    ($doc:literal $name:ident [$($generics:tt)*] ($($state:ident: $state_type:ty)?) -> $converted:ty = $method:ident) => {
        rungs! {
            $doc
            Rung0 [Field: Convert<Mode>] (Field, ())
            pub fn $name<$($generics)*>(&self, field: &Field $(, $state: $state_type)?) -> $converted {
                field.$method($($state)?)
            }
            Rung1 [Field: Clone + RefUnwindSafe] (Field, ())
            pub fn $name<Wanted, $($generics)*>(&self, field: &Field $(, _: $state_type)?) -> Wanted {
                unchanged(field.clone())
            }
            Rung2 [Field: Clone + Sync] (Field, ())
            pub fn $name<Wanted, $($generics)*>(&self, field: &Field $(, _: $state_type)?) -> Wanted {
                unchanged(field.clone())
            }
            Rung3 [Field: Clone + Pointers] (Field, ())
            pub fn $name<Wanted, $($generics)*>(&self, field: &Field $(, _: $state_type)?) -> Wanted {
                unchanged(field.clone())
            }
            Rung4 [Field: Clone] (Field, ())
            pub fn $name<Wanted, $($generics)*>(&self, field: &Field $(, _: $state_type)?) -> Wanted {
                refuse_borrowed::<Field>();
                unchanged(field.clone())
            }
            Rung10 [Field] (Field, ())
            pub fn $name<Wanted, $($generics)*>(&self, _: &Field $(, _: $state_type)?) -> Wanted {
                unconvertible::<Field>()
            }
        }
    };
}

copies!("The field of a twin." field_to_twin [] () -> Field::Twin = to_twin);
copies!("The field of a plain copy." field_to_plain [] (lowering: &mut Lowering) -> Field::Plain = to_plain);
copies! {
    "The field in another mode." field_convert [Target: Scalar]
    (mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Field::In<Target> = convert
}

rungs! {
    "The field of a twin, moved."
    Rung0 [Field: Convert<Mode>] (Field, ())
    pub fn field_into_twin(&self, field: Field) -> Field::Twin {
        field.into_twin()
    }
    Rung10 [Field] (Field, ())
    pub fn field_into_twin<Wanted>(&self, field: Field) -> Wanted {
        unchanged(field)
    }
}

/// The twin of a `Clone` that is written by hand.
pub trait OwnClone {
    /// See [`Clone::clone`].
    fn own_clone(&self) -> Self;
}

rungs! {
    "A clone of a twin, by its type's own code if that has a twin."
    Rung0 [Value: OwnClone] (Value, ())
    pub fn clone_or(&self, value: &Value, _: impl FnOnce() -> Value) -> Value {
        value.own_clone()
    }
    Rung10 [Value] (Value, ())
    pub fn clone_or(&self, _: &Value, otherwise: impl FnOnce() -> Value) -> Value {
        otherwise()
    }
}

rungs! {
    "A clone of the field of a twin whose plain type can be cloned."
    Rung0 [Field: Clone] (Field, ())
    pub fn field_clone(&self, field: &Field) -> Field {
        field.clone()
    }
    Rung10 [Field] (Field, ())
    pub fn field_clone(&self, _: &Field) -> Field {
        panic!("adjoin: marked code cannot clone a field of type `{}`: implement `Clone` for it", type_name::<Field>())
    }
}

rungs! {
    "The field of a twin, to print."
    Rung0 [Field: std::fmt::Debug] (Field, ())
    pub fn field_debug<'field>(&self, field: &'field Field) -> &'field dyn std::fmt::Debug {
        field
    }
    Rung10 [Field] (Field, ())
    pub fn field_debug(&self, _: &Field) -> &'static dyn std::fmt::Debug {
        &..
    }
}

/// Implements for a twin the traits that only look at a value, where its plain type has them.
#[doc(hidden)]
#[macro_export]
macro_rules! inspected_traits {
    ($parameters:tt $mode:ident, $twin:ty) => {
        $crate::inspected_traits! { @each $parameters $mode, $twin;
            [::core::cmp::Eq] {}
            [::core::cmp::PartialEq] {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    $crate::convert::inspect::<$mode, Self>(self) == $crate::convert::inspect::<$mode, Self>(other)
                }
            }
            [::core::cmp::PartialOrd] {
                #[inline]
                fn partial_cmp(&self, other: &Self) -> ::core::option::Option<::core::cmp::Ordering> {
                    let [this, other] = [self, other].map($crate::convert::inspect::<$mode, Self>);
                    ::core::cmp::PartialOrd::partial_cmp(&this, &other)
                }
            }
            [::core::cmp::Ord] {
                #[inline]
                fn cmp(&self, other: &Self) -> ::core::cmp::Ordering {
                    let [this, other] = [self, other].map($crate::convert::inspect::<$mode, Self>);
                    ::core::cmp::Ord::cmp(&this, &other)
                }
            }
            [::core::hash::Hash] {
                fn hash<__Hasher: ::core::hash::Hasher>(&self, hasher: &mut __Hasher) {
                    ::core::hash::Hash::hash(&$crate::convert::inspect::<$mode, Self>(self), hasher);
                }
            }
            [::core::fmt::Display] {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Display::fmt(&$crate::convert::as_text::<$mode, Self>(self), formatter)
                }
            }
            [::std::error::Error, ::core::fmt::Debug] {}
        }
    };
    (@each $parameters:tt $mode:ident, $twin:ty; $($traits:tt $body:tt)*) => {
        $($crate::inspected_traits! { @one $parameters $mode, $twin; $traits $body })*
    };
    (@one [$($parameters:tt)*] $mode:ident, $twin:ty; [$name:path $(, $needed:path)?] $body:tt) => {
        impl<$($parameters)*> $name for $twin
        where
            Self: $crate::convert::Convert<$mode, Plain: $name> $(+ $needed)?,
        $body
    };
}
