//! The arrays and the records of a kernel, in memory that is kept from one call to the next.

use super::MOST_LANES;
use crate::Dual;
use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

const CACHE_LINE: usize = 64;

thread_local! {
    static SPARE: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Memory that goes back to its thread for the next call. A call that is made meanwhile gets its own.
pub struct Kept<Memory: Default + 'static>(ManuallyDrop<Box<dyn Any>>, PhantomData<Memory>);

impl<Memory: Default + 'static> Kept<Memory> {
    /// Takes what an earlier call left, or else starts empty.
    #[inline]
    pub fn take() -> Self {
        Self(ManuallyDrop::new(take_spare(TypeId::of::<Memory>(), || Box::new(Memory::default()))), PhantomData)
    }
}

/// This and `keep` are not generic, since each kernel has a type of memory for each instruction set.
fn take_spare(wanted: TypeId, empty: fn() -> Box<dyn Any>) -> Box<dyn Any> {
    let found = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        let position: usize = spare.iter().rposition(|memory| (**memory).type_id() == wanted)?;
        Some(spare.swap_remove(position))
    });
    found.ok().flatten().unwrap_or_else(empty)
}

fn keep(memory: Box<dyn Any>) {
    // A thread that is ending has no use for it.
    _ = SPARE.try_with(|spare| spare.borrow_mut().push(memory));
}

impl<Memory: Default + 'static> Drop for Kept<Memory> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the box is not used again.
        keep(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

impl<Memory: Default + 'static> Deref for Kept<Memory> {
    type Target = Memory;

    #[inline(always)]
    fn deref(&self) -> &Memory {
        // SAFETY: `take` chose the box by this type.
        unsafe { &*(&raw const **self.0).cast() }
    }
}

impl<Memory: Default + 'static> DerefMut for Kept<Memory> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Memory {
        // SAFETY: as in `deref`.
        unsafe { &mut *(&raw mut **self.0).cast() }
    }
}

/// Room for one array. It never shrinks, and starts on a cache line so that vectors do not straddle two.
pub struct Buffer<Element> {
    elements: Vec<Element>,
    start: usize,
}

impl<Element> Default for Buffer<Element> {
    fn default() -> Self {
        Self { elements: Vec::new(), start: 0 }
    }
}

impl<Element: Copy> Buffer<Element> {
    /// `len` copies of `zero`.
    #[inline]
    pub fn cleared(&mut self, len: usize, zero: Element) -> &mut [Element] {
        if self.elements.len() - self.start < len {
            self.enlarge(len, zero);
        }
        let array: &mut [Element] = &mut self.elements[self.start..][..len];
        array.fill(zero);
        array
    }

    #[cold]
    #[inline(never)]
    fn enlarge(&mut self, len: usize, filler: Element) {
        let (held, padding): (usize, usize) =
            (self.elements.len() - self.start, CACHE_LINE / size_of::<Element>().max(1));
        // The vector doubles its capacity, which is not touched until it is needed.
        self.elements.resize(len.max(held + held / 8).saturating_add(padding), filler);
        let aligned: usize =
            Some(self.elements.as_ptr().align_offset(CACHE_LINE)).filter(|&skipped| skipped <= padding).unwrap_or(0);
        if aligned != self.start {
            self.elements.copy_within(self.start..self.start + held, aligned);
            self.start = aligned;
        }
    }
}

/// An array of a kernel, or the fields of one type of the records on its tape.
///
/// It has no destructor and lends no reference to itself, so that it can live in registers.
pub struct Array<'a, Element> {
    buffer: &'a mut Buffer<Element>,
    /// The buffer's usable elements, of which there are `room`. Only `buffer` owns them.
    elements: *mut Element,
    room: usize,
    len: usize,
}

impl<'a, Element: Copy> Array<'a, Element> {
    /// The elements to spare after an array of scalars: the widest vector's worth.
    const PADDING: usize = if size_of::<Element>() <= size_of::<Dual<f64>>() { MOST_LANES } else { 0 };

    inlined!(
        /// An empty array.
        pub fn new(buffer: &'a mut Buffer<Element>) -> Self {
            let (elements, room): (*mut Element, usize) = Self::usable(buffer);
            Self { buffer, elements, room, len: 0 }
        }

        /// `len` elements as an earlier array left them. New room is filled with `filler`.
        pub fn stale(buffer: &'a mut Buffer<Element>, len: usize, filler: Element) -> Self {
            let mut array: Self = Self::new(buffer);
            array.reserve(len.saturating_add(Self::PADDING), filler);
            array.len = len;
            array
        }

        /// `len` copies of `zero`.
        pub fn zeros(buffer: &'a mut Buffer<Element>, len: usize, zero: Element) -> Self {
            let mut array: Self = Self::new(buffer);
            array.grow(len, zero);
            array
        }

        fn usable(buffer: &mut Buffer<Element>) -> (*mut Element, usize) {
            let usable: &mut [Element] = &mut buffer.elements[buffer.start..];
            (usable.as_mut_ptr(), usable.len())
        }

        fn reserve(&mut self, len: usize, filler: Element) {
            if self.room < len {
                self.buffer.enlarge(len, filler);
                (self.elements, self.room) = Self::usable(self.buffer);
            }
        }

        /// Appends copies of `zero` until there are at least `len` elements.
        pub fn grow(&mut self, len: usize, zero: Element) {
            let kept: usize = self.len;
            if kept < len {
                self.reserve(len.saturating_add(Self::PADDING), zero);
                self.len = len;
                for element in &mut self[kept..] {
                    *element = zero;
                }
            }
        }

        /// Exchanges the contents. Each array keeps to its own buffer, so either may end first.
        pub fn exchange(&mut self, other: &mut Array<'_, Element>) {
            std::mem::swap(self.buffer, other.buffer);
            std::mem::swap(&mut self.len, &mut other.len);
            (self.elements, self.room) = Self::usable(self.buffer);
            (other.elements, other.room) = Self::usable(other.buffer);
        }

        /// The elements and the spare room after them.
        pub fn padded(&mut self) -> &mut [Element] {
            // SAFETY: as in `push`.
            unsafe { std::slice::from_raw_parts_mut(self.elements, self.room) }
        }

        /// Appends elements.
        pub fn push(&mut self, elements: &[Element]) {
            let Some(&first) = elements.first() else { return };
            // The sum of two lengths of slices cannot overflow.
            self.reserve(self.len + elements.len(), first);
            // SAFETY: the range is within `room`, and the buffer, which is borrowed exclusively, has not been touched
            // since the pointer was taken.
            unsafe { std::slice::from_raw_parts_mut(self.elements.add(self.len), elements.len()) }
                .copy_from_slice(elements);
            self.len += elements.len();
        }

        /// Removes the last `count` elements.
        pub fn pop_many(&mut self, count: usize) -> &[Element] {
            self.len = self.len.checked_sub(count).expect("adjoin: the reverse sweep found its tape empty");
            // SAFETY: as in `push`; the range ends at the old length, which is at most `room`.
            unsafe { std::slice::from_raw_parts(self.elements.add(self.len), count) }
        }

        /// [`pop_many`](Self::pop_many) for a count that is known at compile time.
        pub fn pop<const COUNT: usize>(&mut self) -> [Element; COUNT] {
            *self.pop_many(COUNT).first_chunk().expect("it has this length")
        }
    );
}

impl<Element> Deref for Array<'_, Element> {
    type Target = [Element];

    #[inline(always)]
    fn deref(&self) -> &[Element] {
        // SAFETY: as in `push`; `len` is at most `room`.
        unsafe { std::slice::from_raw_parts(self.elements, self.len) }
    }
}

impl<Element> DerefMut for Array<'_, Element> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Element] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.elements, self.len) }
    }
}
