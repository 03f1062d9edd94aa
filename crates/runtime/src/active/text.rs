//! The active scalar as text. Text carries no derivative, so a round trip through it is refused.

use super::{Active, Width};
use crate::Scalar;
use std::cell::Cell;
use std::fmt::{self, Debug, Display, Formatter, LowerExp, UpperExp};
use std::num::ParseFloatError;
use std::str::FromStr;

thread_local! {
    /// Whether a differentiated value has been formatted during this derivative.
    static FORMATTED: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn note_formatting(is_differentiated: bool) {
    FORMATTED.set(FORMATTED.get() || is_differentiated);
}

#[inline]
pub(crate) fn has_formatted() -> bool {
    FORMATTED.get()
}

#[inline]
pub(crate) fn forget_formatting() {
    FORMATTED.set(false);
}

#[track_caller]
pub(crate) fn refuse_parsing(is_refused: bool) {
    assert!(
        !is_refused,
        "adjoin: a float was parsed after a differentiated value was formatted, and text carries no derivative: \
         wrap the formatted value in `stop_gradient`"
    );
}

/// While this lives, formatted text goes to the terminal, from where it cannot come back.
pub struct Printing(bool);

impl Printing {
    /// Starts to print.
    pub fn start() -> Printing {
        Printing(FORMATTED.get())
    }
}

impl Drop for Printing {
    fn drop(&mut self) {
        FORMATTED.set(self.0);
    }
}

macro_rules! formats {
    ($($format:ident)*) => {$(
        impl<Mode: Scalar, Float: Width> $format for Active<Mode, Float> {
            fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
                note_formatting(!self.0.is_constant());
                $format::fmt(&self.primal(), formatter)
            }
        }
    )*};
}

formats!(Debug Display LowerExp UpperExp);

impl<Mode: Scalar, Float: Width> FromStr for Active<Mode, Float> {
    type Err = ParseFloatError;

    #[track_caller]
    fn from_str(text: &str) -> Result<Self, ParseFloatError> {
        refuse_parsing(FORMATTED.get());
        text.parse().map(Self::constant)
    }
}
