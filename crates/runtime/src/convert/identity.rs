//! Recognizes a conversion that changes nothing, which generic code cannot see in its types.

use crate::{Active, Scalar};
use std::mem::ManuallyDrop;

/// The value itself if the two types are one, and otherwise the value back.
///
/// The types are compared without their lifetimes, so `Target` must be `Source` with only its floats exchanged.
#[inline(always)]
pub(crate) fn same_type<Source, Target>(value: Source) -> Result<Target, Source> {
    if typeid::of::<Source>() != typeid::of::<Target>() {
        return Err(value);
    }
    // SAFETY: the types are equal up to lifetimes, conversions keep lifetimes, and the original is not dropped.
    Ok(unsafe { std::mem::transmute_copy::<Source, Target>(&ManuallyDrop::new(value)) })
}

/// The scalar of a value whose type turns out to be an active scalar.
#[inline]
pub(crate) fn as_active<Mode: Scalar, Value>(value: &Value) -> Option<Mode> {
    let wide = same_type::<&Value, &Active<Mode, f64>>(value).map(|active| active.scalar());
    wide.or_else(|value| same_type::<&Value, &Active<Mode, f32>>(value).map(|active| active.scalar())).ok()
}
