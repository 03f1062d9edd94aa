//! Storage for the converted copies behind references, which lasts until the outermost derivative returns.

use crate::bridge::Extent;
use crate::fill::fill;
use bumpalo::Bump;
use std::alloc::Layout;
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::MaybeUninit;

type Destructor = unsafe fn(*mut (), usize);

/// Conversions that are kept, by the address and size of the place and the type of the code that converts it.
pub(crate) type Copies = BTreeMap<(usize, usize, TypeId), *const ()>;

#[derive(Default)]
struct Arena {
    memory: RefCell<Bump>,
    destructors: RefCell<Vec<(*mut (), usize, Destructor)>>,
    statics: RefCell<Copies>,
    /// What the loops that are running have lent, the outermost first.
    frozen: RefCell<Vec<(Extent<'static>, Copies)>>,
}

thread_local! {
    static ARENA: Arena = Arena::default();
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// Whether the arena holds anything. Reaching the arena itself costs as much as a small gradient.
    static IS_USED: Cell<bool> = const { Cell::new(false) };
}

/// A derivative in progress on this thread.
pub(crate) struct Scope(std::marker::PhantomData<*const ()>);

impl Scope {
    #[inline]
    pub(crate) fn enter() -> Scope {
        DEPTH.set(DEPTH.get() + 1);
        Scope(std::marker::PhantomData)
    }
}

impl Drop for Scope {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        if DEPTH.get() == 0 {
            crate::active::forget_formatting();
            if IS_USED.get() {
                let _ = ARENA.try_with(Arena::clear);
            }
        }
    }
}

impl Arena {
    #[inline(never)]
    fn clear(&self) {
        // A destructor may start a derivative of its own, which must not clear the arena under this loop.
        DEPTH.set(1);
        while let Some((start, length, destroy)) = { self.destructors.borrow_mut().pop() } {
            // SAFETY: `keep_mapped` registered these initialized values once, and later copies went first.
            unsafe { destroy(start, length) };
        }
        DEPTH.set(0);
        self.statics.borrow_mut().clear();
        IS_USED.set(false);
        self.memory.borrow_mut().reset();
    }
}

/// What a task has kept. A lock may hold references to that even after a panic, so it leaks unless it is adopted.
#[cfg(feature = "rayon")]
pub(crate) struct Detached(std::mem::ManuallyDrop<Arena>);

// SAFETY: the arena holds deep copies that the task made, so they share nothing with the thread that it ran on.
#[cfg(feature = "rayon")]
unsafe impl Send for Detached {}

#[cfg(feature = "rayon")]
impl Detached {
    fn swap(&self) {
        ARENA.with(|arena| {
            arena.memory.swap(&self.0.memory);
            arena.destructors.swap(&self.0.destructors);
            arena.statics.swap(&self.0.statics);
            arena.frozen.swap(&self.0.frozen);
        });
    }

    /// Keeps it until the outermost derivative on this thread returns.
    pub(crate) fn adopt(self) {
        let Arena { memory, destructors, .. } = std::mem::ManuallyDrop::into_inner(self.0);
        if memory.borrow().allocated_bytes() > 0 {
            keep(memory);
            ARENA.with(|arena| arena.destructors.borrow_mut().append(&mut destructors.borrow_mut()));
        }
    }
}

/// Runs a task of a derivative that is in progress on any thread, with an arena of its own.
#[cfg(feature = "rayon")]
pub(crate) fn detached(task: impl FnOnce()) -> Detached {
    struct Running<'task>(&'task Detached);
    impl Drop for Running<'_> {
        fn drop(&mut self) {
            self.0.swap();
            DEPTH.set(DEPTH.get() - 1);
        }
    }
    let own: Detached = Detached(Default::default());
    own.swap();
    DEPTH.set(DEPTH.get() + 1);
    let running: Running = Running(&own);
    task();
    drop(running);
    own
}

/// Keeps what `each` makes of the items until the outermost derivative on this thread returns, or for good if there
/// is none.
///
/// The lifetime is that of the reference that was converted. Only twins hold the result, and they end within the scope.
#[inline(always)]
pub(crate) fn keep_mapped<'kept, 'items, Item, Mapped>(
    items: &'items [Item],
    each: impl FnMut(&'items Item) -> Mapped,
) -> &'kept [Mapped] {
    unsafe fn destroy<Item>(start: *mut (), length: usize) {
        // SAFETY: the caller passes what `keep_mapped` allocated for this type.
        unsafe { std::ptr::slice_from_raw_parts_mut(start.cast::<Item>(), length).drop_in_place() }
    }
    let start: *mut MaybeUninit<Mapped> =
        allocate(Layout::array::<Mapped>(items.len()).expect("the copy fits in memory")).cast();
    // SAFETY: the memory is fresh and large enough, does not move, and is reset only when the outermost scope ends.
    let places: &mut [MaybeUninit<Mapped>] = unsafe { std::slice::from_raw_parts_mut(start, items.len()) };
    fill(places, items, each);
    if std::mem::needs_drop::<Mapped>() && DEPTH.get() > 0 {
        ARENA.with(|arena| arena.destructors.borrow_mut().push((start.cast(), items.len(), destroy::<Mapped>)));
    }
    // SAFETY: `fill` has initialized them.
    unsafe { std::slice::from_raw_parts(start.cast(), items.len()) }
}

fn allocate(layout: Layout) -> *mut u8 {
    if DEPTH.get() == 0 {
        return Box::leak(Box::new(Bump::new())).alloc_layout(layout).as_ptr();
    }
    IS_USED.set(true);
    ARENA.with(|arena| arena.memory.borrow().alloc_layout(layout).as_ptr())
}

/// [`keep_mapped`] for one value.
#[inline]
pub(crate) fn keep<'kept, Value>(value: Value) -> &'kept Value {
    let mut value: Option<Value> = Some(value);
    &keep_mapped(&[()], |()| value.take().expect("there is one item"))[0]
}

/// What `convert` makes of a part of a static, which it is asked for once per outermost derivative.
///
/// `convert` must capture nothing, since its type alone tells it from others.
pub fn converted_once<'kept, Place: ?Sized, Converted, Convert: FnOnce(&'static Place) -> Converted>(
    place: &'static Place,
    convert: Convert,
) -> &'kept Converted {
    converted_in(None, place, convert)
}

#[inline]
pub(crate) fn with_frozen<Output>(action: impl FnOnce(&mut Vec<(Extent<'static>, Copies)>) -> Output) -> Output {
    ARENA.with(|arena| action(&mut arena.frozen.borrow_mut()))
}

/// What `convert` makes of a place, which is kept with the frozen extent at this index, or else with the statics.
pub(crate) fn converted_in<'kept, 'place, Place: ?Sized, Converted, Convert: FnOnce(&'place Place) -> Converted>(
    holder: Option<usize>,
    place: &'place Place,
    convert: Convert,
) -> &'kept Converted {
    fn with_copies<Output>(holder: Option<usize>, action: impl FnOnce(&mut Copies) -> Output) -> Output {
        match holder {
            Some(index) => with_frozen(|frozen| action(&mut frozen[index].1)),
            None => ARENA.with(|arena| action(&mut arena.statics.borrow_mut())),
        }
    }
    // Two slices can start at one address.
    let key: (usize, usize, TypeId) = (std::ptr::from_ref(place).addr(), size_of_val(place), typeid::of::<Convert>());
    if let Some(kept) = with_copies(holder, |copies| copies.get(&key).copied()) {
        // SAFETY: the same closure made this value, and the entry is removed before the memory is reset.
        return unsafe { &*kept.cast() };
    }
    #[cfg(feature = "ndarray")]
    crate::array::convert_at_once();
    let kept: &Converted = keep(convert(place));
    with_copies(holder, |copies| copies.insert(key, std::ptr::from_ref(kept).cast()));
    kept
}
