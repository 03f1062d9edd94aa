//! Cells in a value that is converted while others can still reach it. A write to a copy of one would be lost, so the
//! twin shares the cell with the original, and where it cannot the conversion is refused.

use super::arena::keep;
use super::{Convert, Leaves, Lowering, Mapping, Purpose, same_type};
use crate::Scalar;
use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::panic::Location;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::thread::LocalKey;

/// Who has the original of the conversion that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Original {
    /// Nobody else: the copy takes its place.
    Owned,
    /// Others, and it outlives the copy.
    Borrowed,
    /// As `Borrowed`, and the copy points into it.
    Linked,
    /// Others, who may drop it first.
    #[cfg(feature = "ndarray")]
    Fleeting,
}

thread_local! {
    static ORIGINAL: Cell<Original> = const { Cell::new(Original::Owned) };
    static SITE: Cell<Option<&'static Location<'static>>> = const { Cell::new(None) };
}

/// Runs `action` while a variable has this value.
#[inline(always)]
fn setting<Value: Copy, Output>(
    variable: &'static LocalKey<Cell<Value>>,
    value: Value,
    action: impl FnOnce() -> Output,
) -> Output {
    struct Restore<Value: Copy + 'static>(&'static LocalKey<Cell<Value>>, Value);
    impl<Value: Copy> Drop for Restore<Value> {
        #[inline(always)]
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    let _restore: Restore<Value> = Restore(variable, variable.replace(value));
    action()
}

/// Runs a conversion, whose refusal names the caller's line.
#[inline(always)]
#[track_caller]
pub(crate) fn at_caller<Output>(convert: impl FnOnce() -> Output) -> Output {
    setting(&SITE, Some(Location::caller()), convert)
}

/// Runs the conversion of a borrowed value. Its cells must not be used through the copy once that borrow has ended.
#[inline(always)]
pub(crate) fn borrowing<Output>(convert: impl FnOnce() -> Output) -> Output {
    setting(&ORIGINAL, Original::Borrowed, convert)
}

/// Runs a conversion, which refuses every cell if the value `is_shared`.
#[cfg(feature = "ndarray")]
#[inline(always)]
pub(crate) fn unlinked<Output>(is_shared: bool, convert: impl FnOnce() -> Output) -> Output {
    if is_shared { setting(&ORIGINAL, Original::Fleeting, convert) } else { convert() }
}

/// Runs the conversion of a counted pointer's target, and keeps that alive if the copy points into it.
#[inline]
pub(super) fn counting<Pointer: Clone, Output>(
    pointer: &Pointer,
    count: usize,
    convert: impl FnOnce() -> Output,
) -> Output {
    if count == 1 && ORIGINAL.get() == Original::Owned {
        return convert();
    }
    borrowing(|| {
        let copy: Output = convert();
        if ORIGINAL.get() == Original::Linked {
            keep(pointer.clone());
        }
        copy
    })
}

/// Panics if the value that is being converted is borrowed, since its part of the type `Holder` is about to be copied.
#[inline]
pub(crate) fn refuse_borrowed<Holder>() {
    if ORIGINAL.get() != Original::Owned {
        refuse(type_name::<Holder>());
    }
}

#[cold]
fn refuse(holder: &str) -> ! {
    let site: String = SITE.get().map(|site| format!(" at {site}")).unwrap_or_default();
    panic!(
        "adjoin: a cell may be shared between marked and unmarked code{site}, and writes to a copy of `{holder}` would \
         be lost: create and use it in functions that are marked `#[adjoin::differentiable]`, pass its owner by `&mut`, \
         or put it behind an `Rc` if it holds no floats"
    )
}

/// The twin of a field that is a cell without floats.
pub struct Link<Shared>(Target<Shared>);

enum Target<Shared> {
    Own(Shared),
    Original(NonNull<Shared>),
}

// SAFETY: a link to an original is reached only through a shared pointer, which another thread gets if it is `Sync`.
unsafe impl<Shared: Send> Send for Link<Shared> {}
// SAFETY: a shared link gives only a shared reference to the cell.
unsafe impl<Shared: Sync> Sync for Link<Shared> {}

impl<Shared> Link<Shared> {
    /// A cell of the twin's own.
    #[inline]
    pub fn own(cell: Shared) -> Self {
        Link(Target::Own(cell))
    }

    /// The field itself if its owner is borrowed, and otherwise its `copy`.
    #[inline]
    pub fn of<Field>(field: &Field, copy: impl FnOnce() -> Shared) -> Self {
        match same_type::<&Field, &Shared>(field) {
            Ok(cell) if matches!(ORIGINAL.get(), Original::Borrowed | Original::Linked) => {
                ORIGINAL.set(Original::Linked);
                Link(Target::Original(NonNull::from(cell)))
            }
            _ => Link::own(copy()),
        }
    }

    /// The cell of a twin that is given up.
    #[inline]
    pub fn into_cell(link: Self) -> Shared {
        match link.0 {
            Target::Own(cell) => cell,
            Target::Original(_) => refuse(type_name::<Shared>()),
        }
    }
}

impl<Shared> Deref for Link<Shared> {
    type Target = Shared;

    #[inline]
    fn deref(&self) -> &Shared {
        match &self.0 {
            Target::Own(cell) => cell,
            // SAFETY: the twin lies behind a reference with the original's lifetime, or `counting` keeps the original.
            Target::Original(cell) => unsafe { cell.as_ref() },
        }
    }
}

impl<Shared> DerefMut for Link<Shared> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut Shared {
        match &mut self.0 {
            Target::Own(cell) => cell,
            Target::Original(_) => at_caller(|| refuse(type_name::<Shared>())),
        }
    }
}

impl<Shared: fmt::Debug> fmt::Debug for Link<Shared> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

/// A type that is made of shared pointers alone, so that its clone reaches the same cells.
pub trait Pointers {}

macro_rules! pointers {
    ($([$($generics:tt)*] $pointers:ty;)*) => {$(impl<$($generics)*> Pointers for $pointers {})*};
}

pointers! {
    [Item: ?Sized] &Item; [Item: ?Sized] Rc<Item>; [Item: ?Sized] Arc<Item>; [Item: ?Sized] Weak<Item>;
    [Item: Pointers] Option<Item>; [Item: Pointers] Vec<Item>; [Item: Pointers] VecDeque<Item>;
    [Item: Pointers, const LENGTH: usize] [Item; LENGTH]; [Key: Sync, Item: Pointers] (Key, Item);
    [Key: Sync, Item: Pointers] BTreeMap<Key, Item>; [Key: Sync, Item: Pointers, Hasher] HashMap<Key, Item, Hasher>;
}

macro_rules! cells {
    ($($cell:ident [$($bound:tt)*] |$this:ident| $content:expr;)*) => {$(
        impl<Mode: Scalar, Item: Convert<Mode> $($bound)*> Convert<Mode> for $cell<Item> {
            type Twin = $cell<Item::Twin>;
            type In<Target: Scalar> = $cell<Item::In<Target>>;
            type Plain = $cell<Item::Plain>;

            fn to_twin(&self) -> Self::Twin {
                refuse_borrowed::<Self>();
                let $this: &Self = self;
                $cell::new(Item::to_twin(&$content))
            }

            fn into_twin(self) -> Self::Twin {
                $cell::new(self.into_inner().into_twin())
            }

            fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
                refuse_borrowed::<Self>();
                let $this: &Self = self;
                mapping.note_cell();
                $cell::new(Item::convert(&$content, mapping))
            }

            fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
                refuse_borrowed::<Self>();
                let $this: &Self = self;
                $cell::new(Item::to_plain(&$content, lowering))
            }
        }
    )*};
}

cells! {
    Cell [+ Copy] |this| this.get();
    RefCell [] |this| this.borrow();
}

impl Lowering {
    /// Whether the copy is handed to code that may write to its cells, while the twin lives on.
    #[inline]
    pub(crate) fn may_be_written(&self) -> bool {
        matches!(self.purpose, Purpose::Argument | Purpose::Constant)
    }

    /// Runs the conversion of a reference's target.
    #[inline(always)]
    pub(super) fn borrowing<Output>(&mut self, convert: impl FnOnce(&mut Self) -> Output) -> Output {
        if self.may_be_written() { borrowing(|| convert(self)) } else { convert(self) }
    }
}
