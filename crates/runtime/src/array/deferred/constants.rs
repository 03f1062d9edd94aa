//! Constant arrays that a twin hands to code with guards: a closure's captures, and the arguments of a method.

use super::{ARRAYS, Deferred, UNFILLED};
use crate::Scalar;
use crate::mode::is_reverse;
use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    /// Whether the code that the innermost [`Constants`] is for has guards.
    static HAS_GUARDS: Cell<bool> = const { Cell::new(false) };
    /// Whether the value that is being converted goes to that code.
    static IS_CONVERTING: Cell<bool> = const { Cell::new(false) };
    /// How many constant arrays wait on this thread.
    static COUNT: Cell<usize> = const { Cell::new(0) };
}

/// The time for which some plain arrays stay borrowed. Their twins that are not filled by its end are never read.
pub struct Constants {
    had_guards: bool,
    earlier: usize,
    thread: PhantomData<*const ()>,
}

impl Constants {
    /// Starts it, for code that `has_guards` or not.
    #[inline]
    pub fn new<Mode: Scalar>(has_guards: bool) -> Self {
        let had_guards: bool = HAS_GUARDS.replace(has_guards && is_reverse::<Mode>() && Mode::DEPTH == 1);
        Constants { had_guards, earlier: COUNT.get(), thread: PhantomData }
    }

    /// Ends it, once the code has given its result.
    #[inline(always)]
    pub fn around<Output>(self, output: Output) -> Output {
        output
    }
}

impl Drop for Constants {
    #[inline]
    fn drop(&mut self) {
        HAS_GUARDS.set(self.had_guards);
        if COUNT.replace(self.earlier) > self.earlier {
            ARRAYS.with_borrow_mut(|arrays| {
                arrays.retain(|array| array.is_lasting || array.position < self.earlier);
                UNFILLED.set(arrays.iter().filter(|array| !array.is_filled).count());
            });
        }
    }
}

/// The conversion of one value, in which large arrays may wait until the innermost [`Constants`] ends.
pub struct Converting(PhantomData<*const ()>);

impl Converting {
    /// Starts it.
    #[inline]
    pub fn start() -> Self {
        IS_CONVERTING.set(HAS_GUARDS.get());
        Converting(PhantomData)
    }

    /// Ends it.
    #[inline(always)]
    pub fn around<Output>(self, output: Output) -> Output {
        output
    }
}

impl Drop for Converting {
    #[inline]
    fn drop(&mut self) {
        convert_at_once();
    }
}

/// Lets no more arrays of this value wait, since its copy is kept for later.
#[inline]
pub(crate) fn convert_at_once() {
    IS_CONVERTING.set(false);
}

/// The twin of some constant items with no entry set, if it may wait.
#[inline]
pub(in crate::array) fn defer_constant<Item, Twin>(items: &[Item]) -> Option<Vec<Twin>> {
    let (array, twins): (Deferred, Vec<Twin>) = IS_CONVERTING.get().then(|| Deferred::new(items, COUNT.get()))??;
    COUNT.set(COUNT.get() + 1);
    UNFILLED.set(UNFILLED.get() + 1);
    ARRAYS.with_borrow_mut(|arrays| arrays.insert(arrays.partition_point(|other| other.twin < array.twin), array));
    Some(twins)
}
