//! Keeps the converted copy of a constant for as long as a loop further up the stack borrows the constant.
//!
//! A callee cannot tell how long its reference lasts. So the loop's function holds a [`Frozen`] for what it lends, and
//! the callee looks up its parameter among those.

use super::rungs;
use crate::Active;
use crate::convert::arena::{self, Copies};
use std::any::TypeId;
use std::marker::PhantomData;

/// Values of one type that lie side by side, behind a shared borrow.
#[derive(Clone, Copy)]
pub struct Extent<'borrow> {
    start: usize,
    end: usize,
    item: TypeId,
    borrow: PhantomData<&'borrow ()>,
}

impl<'borrow> Extent<'borrow> {
    #[inline]
    pub(crate) fn of<Item>(items: &'borrow [Item]) -> Self {
        let start: usize = items.as_ptr().addr();
        Extent { start, end: start + size_of_val(items), item: typeid::of::<Item>(), borrow: PhantomData }
    }

    /// Active floats are never converted, so a loop that lends them has nothing to freeze.
    #[inline(always)]
    fn unless_active<Mode, Item>(items: &'borrow [Item]) -> Self {
        let active: [TypeId; 2] = [typeid::of::<Active<Mode, f64>>(), typeid::of::<Active<Mode, f32>>()];
        Self::of(if active[0] == typeid::of::<Item>() || active[1] == typeid::of::<Item>() {
            &items[..0]
        } else {
            items
        })
    }

    /// The types must agree, since a part of another type may lie in a cell.
    #[inline]
    pub(crate) fn covers(&self, part: &Extent) -> bool {
        self.start <= part.start && part.start < part.end && part.end <= self.end && self.item == part.item
    }
}

macro_rules! extents {
    ($($rung:ident [$($generics:tt)*] $value:ty, |$place:ident| $items:expr;)*) => {rungs! {
        "What a place holds, or refers to."
        $($rung [$($generics)*] ($value, ())
        #[allow(clippy::ptr_arg, reason = "the rung is chosen by this type")]
        pub fn extent<'borrow>(&self, $place: &'borrow $value) -> Extent<'borrow> {
            Extent::unless_active::<Mode, _>($items)
        })*
    }};
}

extents! {
    Rung0 [Item] &[Item], |items| items;
    Rung1 [Item] &Vec<Item>, |items| items;
    Rung2 [Item, const LENGTH: usize] &[Item; LENGTH], |items| *items;
    Rung3 [Item] &Item, |item| std::slice::from_ref(*item);
    Rung4 [Item] Vec<Item>, |items| items;
    Rung5 [Item] Box<[Item]>, |items| items;
    Rung6 [Item] [Item], |items| items;
    Rung7 [Item, const LENGTH: usize] [Item; LENGTH], |items| items;
    Rung8 [Item] Item, |item| std::slice::from_ref(item);
    Rung10 [Item: ?Sized] Item, |_unsized| &[()];
}

/// While this lives, its extent does not change. It holds how many others there were before it, unless it is empty.
pub struct Frozen<'borrow>(Option<usize>, PhantomData<(&'borrow (), *const ())>);

impl<'borrow> Frozen<'borrow> {
    /// Freezes an extent.
    #[inline(always)]
    pub fn new(extent: Extent<'borrow>) -> Self {
        Frozen((extent.start != extent.end).then(|| Self::freeze(extent)), PhantomData)
    }

    #[inline]
    fn freeze(extent: Extent) -> usize {
        arena::with_frozen(|frozen| {
            let count: usize = frozen.len();
            if !frozen.iter().take(MOST_SEARCHED).any(|(outer, _)| outer.covers(&extent)) {
                frozen.push((
                    Extent { start: extent.start, end: extent.end, item: extent.item, borrow: PhantomData },
                    Copies::default(),
                ));
            }
            count
        })
    }
}

impl Drop for Frozen<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(count) = self.0 {
            arena::with_frozen(|frozen| frozen.truncate(count));
        }
    }
}

/// Only this many of the outermost extents count, so that a deep recursion stays linear.
const MOST_SEARCHED: usize = 32;

/// A place of at most this many bytes, and with no memory of its own, is converted faster than it is looked up.
const MOST_CONVERTED: usize = 64;

/// The value of an expression, during which some extents were frozen.
#[inline(always)]
pub fn thawed<Output, const COUNT: usize>(_: [Frozen<'_>; COUNT], output: Output) -> Output {
    output
}

/// What `convert` makes of a place that is reached from `root` by fields and indices, once for as long as that is frozen.
///
/// `convert` must capture nothing, since its type alone tells it from others.
#[inline]
pub fn converted_within<'place, Place: ?Sized, Converted: Copy, Convert: FnOnce(&'place Place) -> Converted>(
    root: Extent<'_>,
    place: &'place Place,
    convert: Convert,
) -> Converted {
    let is_free: bool = typeid::of::<&Place>() == typeid::of::<Converted>()
        || (size_of_val(place) <= MOST_CONVERTED && !std::mem::needs_drop::<Place>());
    let find = |frozen: &mut Vec<(Extent, Copies)>| {
        frozen.iter().take(MOST_SEARCHED).position(|(outer, _)| outer.covers(&root))
    };
    match (!is_free).then(|| arena::with_frozen(find)).flatten() {
        Some(holder) => *arena::converted_in(Some(holder), place, convert),
        None => convert(place),
    }
}
