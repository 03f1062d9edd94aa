//! The twins of trait objects that were made in plain code.

use super::rungs;
use crate::convert::{Convert, refuse_borrowed, same_type};
use std::any::{TypeId, type_name};
use std::panic::RefUnwindSafe;

/// A call for the twin of a trait object, in a mode that only the caller knows.
pub struct Request {
    /// The twin's `dyn` type, without lifetimes.
    wanted: TypeId,
    /// An `Option<Box<_>>` of that type.
    answer: *mut (),
}

impl Request {
    /// Has `entry` make the twin of an object of the trait `name`.
    ///
    /// # Panics
    /// If it does not.
    #[track_caller]
    pub fn make<Twin: ?Sized>(name: &str, entry: impl FnOnce(&mut Request)) -> Box<Twin> {
        let mut answer: Option<Box<Twin>> = None;
        entry(&mut Request { wanted: typeid::of::<Twin>(), answer: (&raw mut answer).cast() });
        answer.unwrap_or_else(|| {
            panic!(
                "adjoin: this `dyn {name}` was made outside marked code and is not differentiable: make it inside, or \
                 add `#[adjoin::differentiable]` to its `impl`, which must not be generic, and take at most two derivatives"
            )
        })
    }

    /// Answers with what `make` gives, if that is the type which is wanted.
    #[inline]
    pub fn serve<Twin: ?Sized>(&mut self, make: impl FnOnce() -> Box<Twin>) {
        if typeid::of::<Twin>() == self.wanted {
            // SAFETY: `make` above points `answer` at a live value of this type, up to lifetimes, and a twin borrows
            // only what its plain object does.
            unsafe { *self.answer.cast::<Option<Box<Twin>>>() = Some(make()) };
        }
    }
}

rungs! {
    "The value behind the twin of a trait object."
    Rung0 [Value: Convert<Mode>] (Value, ())
    pub fn object_twin(&self, value: &Value) -> Value::Twin {
        value.to_twin()
    }
    Rung1 [Value: Clone + RefUnwindSafe] (Value, ())
    pub fn object_twin(&self, value: &Value) -> Value {
        value.clone()
    }
    Rung2 [Value: Clone + Sync] (Value, ())
    pub fn object_twin(&self, value: &Value) -> Value {
        value.clone()
    }
    Rung3 [Value: Clone] (Value, ())
    pub fn object_twin(&self, value: &Value) -> Value {
        refuse_borrowed::<Value>();
        value.clone()
    }
    Rung10 [Value] (Value, ())
    pub fn object_twin(&self, _: &Value) -> Value {
        panic!("adjoin: `{}` is not differentiable: add `#[derive(adjoin::Differentiable)]` to it", type_name::<Value>())
    }
}

/// What `make` gives for the twin of an object behind a reference, which has this lifetime.
#[inline]
pub fn borrowed_object<'borrow, Twin: ?Sized + 'borrow>(make: impl FnOnce() -> Box<Twin>) -> &'borrow Twin {
    super::kept::<Box<Twin>>(crate::convert::borrowing(make))
}

/// The plain object itself, which a plain value keeps when it is lowered.
#[track_caller]
pub fn plain_object<Source, Target>(object: Source) -> Target {
    same_type(object).unwrap_or_else(|_| {
        panic!("adjoin: a boxed trait object cannot be copied back to unmarked code: pass it by reference")
    })
}

/// Runs a statement once for each mode in which a plain trait object can give its twin.
#[doc(hidden)]
#[macro_export]
macro_rules! for_object_modes {
    ($mode:ident => $statement:stmt;) => {
        $crate::for_object_modes! { @each $mode $statement;
            $crate::Reverse<f64>, $crate::Dual<f64>, $crate::Reverse<$crate::Dual<f64>>,
            $crate::Reverse<$crate::Reverse<f64>>, $crate::operator::FewDirections<f64>
        }
    };
    (@each $mode:ident $statement:stmt; $($each:ty),*) => {$({
        type $mode = $each;
        $statement
    })*};
}

/// Implements `Convert` for a box of and a reference to an object of a marked trait.
#[doc(hidden)]
#[macro_export]
macro_rules! convert_objects {
    ($name:ident, $twin:ident, $entry:ident, $text:literal) => {
        $crate::convert_objects! { @one $name, $twin, $entry, $text,
            ['object] Boxed = ::std::boxed::Box<Object>, |_this, make| make(), ()
        }
        $crate::convert_objects! { @one $name, $twin, $entry, $text,
            ['object, 'borrow] Borrowed = &'borrow Object, |this, make| $crate::bridge::borrowed_object(make), *this
        }
    };
    (@one $name:ident, $twin:ident, $entry:ident, $text:literal, [$object:lifetime $(, $borrow:lifetime)?]
        $pointer:ident = $target:ty, |$this:ident, $make:ident| $converted:expr, $plain:expr
    ) => {
        type $pointer<$($borrow,)? Object> = $target;

        impl<$object, $($borrow,)? __Mode: $crate::Scalar> $crate::convert::Convert<__Mode>
            for $pointer<$($borrow,)? dyn $name + $object>
        {
            type Twin = Self::In<__Mode>;
            type In<__Target: $crate::Scalar> = $pointer<$($borrow,)? dyn $twin<__Target> + $object>;
            type Plain = Self;

            fn to_twin(&self) -> Self::Twin {
                let mut mapping = $crate::convert::Mapping::new(|float: __Mode, _: bool| float);
                $crate::convert::Convert::<__Mode>::convert(self, &mut mapping)
            }

            fn convert<__Target: $crate::Scalar>(
                &self,
                _: &mut $crate::convert::Mapping<impl $crate::convert::Leaves<__Mode, __Target>>,
            ) -> Self::In<__Target> {
                let $make = || -> ::std::boxed::Box<dyn $twin<__Target> + $object> {
                    $crate::bridge::Request::make($text, |request| <dyn $name>::$entry(&**self, request))
                };
                $converted
            }

            fn to_plain(&self, _: &mut $crate::convert::Lowering) -> Self {
                let $this: &Self = self;
                $crate::bridge::plain_object($plain)
            }
        }
    };
}
