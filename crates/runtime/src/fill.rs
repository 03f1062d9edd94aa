//! Collects items in a loop that is always inlined.
//!
//! A conversion's state then stays in registers and the loop vectorizes, which `collect` and `array::map` prevent by
//! staying out of line. If an item panics, those before it leak.

use std::mem::MaybeUninit;

/// Initializes every place from the item beside it.
#[inline(always)]
pub(crate) fn fill<'items, Item, Mapped>(
    places: &mut [MaybeUninit<Mapped>],
    items: &'items [Item],
    mut each: impl FnMut(&'items Item) -> Mapped,
) {
    assert_eq!(places.len(), items.len());
    for index in 0..items.len() {
        places[index].write(each(&items[index]));
    }
}

/// `items.iter().map(each).collect()`
#[inline(always)]
pub(crate) fn mapped_slice<'items, Item, Mapped>(
    items: &'items [Item],
    each: impl FnMut(&'items Item) -> Mapped,
) -> Vec<Mapped> {
    let mut mapped: Vec<Mapped> = Vec::with_capacity(items.len());
    fill(&mut mapped.spare_capacity_mut()[..items.len()], items, each);
    // SAFETY: `fill` has initialized this many.
    unsafe { mapped.set_len(items.len()) };
    mapped
}

/// `items.each_ref().map(each)`
#[inline(always)]
pub(crate) fn mapped_array<'items, Item, Mapped, const LENGTH: usize>(
    items: &'items [Item; LENGTH],
    each: impl FnMut(&'items Item) -> Mapped,
) -> [Mapped; LENGTH] {
    let mut mapped: MaybeUninit<[Mapped; LENGTH]> = MaybeUninit::uninit();
    fill(mapped.as_mut(), items, each);
    // SAFETY: `fill` has initialized every element.
    unsafe { mapped.assume_init() }
}
