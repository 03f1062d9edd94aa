//! A derivative works on copies of its arguments and captures. What it writes to their cells goes back to the originals.
//!
//! That is for cells without floats, such as a counter or a random generator. One with floats keeps its value.

use super::rungs;
use crate::Scalar;
use crate::convert::{Convert, same_type};
use std::cell::{Cell, RefCell};

rungs! {
    "Takes what the cells in the copy of a field hold now."
    Rung0 [Content] (Cell<Content>, ())
    pub fn field_take_back<Copied>(&self, field: &Cell<Content>, copy: &Copied) {
        same_type(copy).into_iter().for_each(|copy: &Cell<Content>| field.swap(copy));
    }
    Rung1 [Content] (RefCell<Content>, ())
    pub fn field_take_back<Copied>(&self, field: &RefCell<Content>, copy: &Copied) {
        // If the caller holds a borrow, the function cannot have meant to write.
        if let Ok(copy) = same_type::<&Copied, &RefCell<Content>>(copy)
            && let (Ok(mut field), Ok(mut copy)) = (field.try_borrow_mut(), copy.try_borrow_mut())
        {
            std::mem::swap(&mut *field, &mut *copy);
        }
    }
    Rung2 [Field: Convert<Mode>] (Field, ())
    pub fn field_take_back<Copied>(&self, field: &Field, copy: &Copied) {
        same_type(copy).into_iter().for_each(|copy: &Field::Twin| field.take_back(copy));
    }
    Rung10 [Field] (Field, ())
    pub fn field_take_back<Copied>(&self, _: &Field, _: &Copied) {}
}

/// A reference and its copy, whose cells it takes back when this drops.
pub struct Original<Mode: Scalar, Reference: Convert<Mode>>(Reference, Option<Reference::Twin>);

impl<Mode: Scalar, Reference: Convert<Mode>> Drop for Original<Mode, Reference> {
    #[inline]
    fn drop(&mut self) {
        self.1.iter().for_each(|copy| self.0.take_back(copy));
    }
}

rungs! {
    "Ties a reference to the copy that the twin gets. Anything else is the twin's own."
    Rung0 [Reference: Convert<Mode, Twin: Copy> + Copy + std::ops::Deref] (Reference, ())
    pub fn original<Copied>(&self, original: &Reference, copy: &Copied) -> Original<Mode, Reference> {
        Original(*original, same_type::<&Copied, &Reference::Twin>(copy).ok().copied())
    }
    Rung10 [Value] (Value, ())
    pub fn original<Copied>(&self, _: &Value, _: &Copied) {}
}

/// Runs a twin, and then drops what ties its arguments to their originals.
#[inline(always)]
pub fn taking_back<Originals, Output>(_originals: Originals, body: impl FnOnce() -> Output) -> Output {
    body()
}
