//! Watches a call of unmarked code, which may get a differentiated value only to decide something with it.

use std::any::type_name;
use std::cell::Cell;

const WATCHED: u8 = 1;
const DROPPED: u8 = 2;
const LENT: u8 = 4;
const PRINTED: u8 = 8;

thread_local! {
    /// What has happened during the innermost watched call on this thread.
    static EVENTS: Cell<u8> = const { Cell::new(0) };
}

/// A call that is being watched, from before its arguments.
pub struct Watch(u8);

impl Watch {
    /// Starts to watch.
    #[inline]
    pub fn start() -> Watch {
        Watch(EVENTS.replace(WATCHED))
    }

    /// Notes that the call gets a value without its derivative.
    ///
    /// # Panics
    /// If no call is watched, as when unmarked code has kept a closure and runs it later.
    #[inline]
    #[track_caller]
    pub(super) fn note_dropped_derivative() {
        assert!(
            EVENTS.replace(EVENTS.get() | DROPPED) & WATCHED != 0,
            "adjoin: unmarked code kept a closure that gives a differentiated value: \
             add `#[adjoin::differentiable]` to that code, or wrap the value in `stop_gradient`"
        );
    }

    /// Notes that the call gets something to write to.
    #[inline]
    pub(super) fn note_loan() {
        EVENTS.set(EVENTS.get() | LENT);
    }

    /// Notes that the call gets a value, which may be the text of a differentiated one.
    #[inline]
    pub(super) fn note_text<Value>() {
        if crate::active::has_formatted() && names_in::<Value>().any(|name| name == "str" || name == "String") {
            EVENTS.set(EVENTS.get() | PRINTED);
        }
    }
}

impl Drop for Watch {
    #[inline]
    fn drop(&mut self) {
        EVENTS.set(self.0);
    }
}

/// Checks the result of a watched call.
///
/// # Panics
/// With `refusal`, if the call got a differentiated value and `may_write`, got a `&mut`, or gave something that could
/// hold the value, unless that `only_decides` something.
#[inline(always)]
#[track_caller]
pub fn returned<Output>(
    _: Watch,
    output: Output,
    may_write: bool,
    only_decides: bool,
    refusal: &'static str,
) -> Output {
    if EVENTS.get() & (DROPPED | PRINTED) != 0 {
        judge::<Output>(may_write, only_decides, refusal);
    }
    output
}

#[cold]
#[track_caller]
fn judge<Output>(may_write: bool, only_decides: bool, refusal: &'static str) {
    let events: u8 = EVENTS.get();
    if events & DROPPED != 0 {
        assert!(!may_write && events & LENT == 0 && (only_decides || is_decision::<Output>()), "{refusal}");
    } else if events & PRINTED != 0 && !only_decides {
        let is_plain_float = |name: &str| (name == "f64" || name == "f32") && !holds_active(type_name::<Output>());
        assert!(!names_in::<Output>().any(is_plain_float), "{refusal}");
    }
}

/// A pointer that was cast from one whose type has this name.
///
/// # Panics
/// If that pointed to differentiated values and this one does not.
#[track_caller]
pub fn recast<Pointer>(source: &str, pointer: Pointer) -> Pointer {
    assert!(
        !holds_active(source) || holds_active(type_name::<Pointer>()),
        "adjoin: the bits of a differentiated value carry no derivative: wrap it in `stop_gradient` before the cast"
    );
    pointer
}

/// Whether the type with this name is a twin.
pub(crate) fn holds_active(name: &str) -> bool {
    name.contains("__Adjoin")
        || name.contains(type_name::<crate::Active<(), ()>>().trim_end_matches(['(', ')', ',', ' ', '>']))
}

/// The paths in a type, of which those of the standard library are cut to their last names.
///
/// Names decide here, because a bound would disturb inference.
fn names_in<Value>() -> impl Iterator<Item = &'static str> {
    let is_standard = |path: &str| path.starts_with("core::") || path.starts_with("alloc::");
    type_name::<Value>()
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != ':')
        .filter(|word| word.starts_with(|letter: char| !letter.is_numeric()))
        .filter_map(move |path| if is_standard(path) { path.rsplit("::").next() } else { Some(path) })
}

/// Whether a type is a truth value, a small enum, or made of indices. An unfamiliar name is a refusal.
#[cold]
fn is_decision<Output>() -> bool {
    const WORDS: [&str; 12] =
        ["usize", "isize", "i32", "u32", "bool", "Option", "Vec", "Range", "Result", "Ordering", "str", "char"];
    let is_made_of_indices = || names_in::<Output>().all(|name| WORDS.contains(&name));
    size_of::<Output>() == 1 || (size_of::<Output>() > 0 && is_made_of_indices())
}
