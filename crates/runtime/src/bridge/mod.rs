//! How values cross between plain code and twins.
//!
//! A macro sees no types, so rustc picks each conversion. `probe(&value)` is the top of a ladder of empty types that
//! dereference to one another, and `.lift(value)` resolves on the first rung whose bounds the value's type meets.
//! The bottom rung takes any type. `Extra` is free for a rung to name further types in.

mod fields;
mod frozen;
mod lift;
mod lower;
mod names;
mod object;
mod watch;

pub use crate::active::Printing;
pub use crate::convert::arena::converted_once;
pub use fields::OwnClone;
pub use frozen::{Extent, Frozen, converted_within, thawed};
pub use lift::{Held, Lifted, kept};
pub use lower::{FromActive, Lent};
pub use names::{
    Derived, Erase, Id, IsConvertible, IsDifferentiable, Named, Names, Otherwise, Select, SelectGradient, SelectTwin,
    TwinOf, Using, is_item,
};
pub use object::{Request, borrowed_object, plain_object};
pub(crate) use watch::holds_active;
pub use watch::{Allowed, Watch, parsed, recast, returned};

use std::marker::PhantomData;
use std::ops::Deref;

macro_rules! ladder {
    ($rung:ident $($below:ident $($rest:ident)*)?) => {
        /// A rung of the ladder.
        pub struct $rung<Mode, Value: ?Sized, Extra>(PhantomData<fn(&Value) -> (Mode, Extra)>);
        $(
            impl<Mode, Value: ?Sized, Extra> Deref for $rung<Mode, Value, Extra> {
                type Target = $below<Mode, Value, Extra>;

                #[inline(always)]
                fn deref(&self) -> &Self::Target {
                    &$below(PhantomData)
                }
            }
            ladder!($below $($rest)*);
        )?
    };
}

ladder!(Rung0 Rung1 Rung2 Rung3 Rung4 Rung5 Rung6 Rung7 Rung8 Rung9 Rung10);

/// The top of the ladder for the type of a value.
#[inline(always)]
pub fn probe<Mode, Value: ?Sized, Extra>(_: &Value) -> Rung0<Mode, Value, Extra> {
    Rung0(PhantomData)
}

/// Implements one method on several rungs. Each entry reads `Rung[generics](Value, Extra) fn ..`.
macro_rules! rungs {
    ($doc:literal $($rung:ident [$($generics:tt)*] ($value:ty, $extra:ty) $method:item)*) => {$(
        impl<Mode: $crate::Scalar, $($generics)*> $crate::bridge::$rung<Mode, $value, $extra> {
            #[doc = $doc]
            #[inline]
            #[track_caller]
            $method
        }
    )*};
}
pub(crate) use rungs;
