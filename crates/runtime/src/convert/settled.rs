//! Types that need no conversion. Testing for them first leaves an integer literal or an open type to inference.

use super::with_tuples;
use crate::Active;
use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

/// The side of the twins, on which every float is active.
pub enum TwinSide {}

/// The side of unmarked code, on which every float is plain.
pub enum PlainSide {}

/// A type that is at home on one side as it is.
pub trait Settled<Side> {}

impl<Mode, Float> Settled<TwinSide> for Active<Mode, Float> {}
impl Settled<PlainSide> for f64 {}
impl Settled<PlainSide> for f32 {}

macro_rules! containers {
    ($([$($generics:tt)*] $container:ty;)*) => {$(
        impl<Side, Item: Settled<Side>, $($generics)*> Settled<Side> for $container {}
    )*};
}

containers! {
    [] &Item; [] &[Item]; [const LENGTH: usize] [Item; LENGTH]; [] Vec<Item>; [] VecDeque<Item>; [] Option<Item>;
    [] Box<Item>; [] Rc<Item>; [] Range<Item>; [] RangeInclusive<Item>;
}

macro_rules! tuple {
    ($($part:ident $index:tt)*) => {
        impl<Side, $($part: Settled<Side>),*> Settled<Side> for ($($part,)*) {}
    };
}

with_tuples!(tuple);
