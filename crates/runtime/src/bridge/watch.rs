//! Watches a call of unmarked code, which may get a differentiated value only to decide something with it.

use super::rungs;
use std::any::type_name;
use std::cell::Cell;
use std::panic::UnwindSafe;

const WATCHED: u8 = 1;
const DROPPED: u8 = 2;
const LENT: u8 = 4;
const PRINTED: u8 = 8;

/// The names in a type that is made of indices, and the other integers.
const INDICES: [&str; 12] =
    ["usize", "isize", "i32", "u32", "bool", "Option", "Vec", "Range", "Result", "Ordering", "str", "char"];
const INTEGERS: [&str; 8] = ["u8", "i8", "u16", "i16", "u64", "i64", "u128", "i128"];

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

rungs! {
    "Notes that a closure which is about to be called holds a `&mut` or a cell. An object is trusted, since none says."
    Rung0 [Callee: UnwindSafe] (Callee, ())
    pub fn note_captures(&self) {}
    Rung10 [Callee: ?Sized] (Callee, ())
    pub fn note_captures(&self) {
        if !type_name::<Callee>().contains("dyn ") {
            Watch::note_loan();
        }
    }
}

/// What a call that got a differentiated value may give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Allowed {
    /// It may have stored the value, so it is refused.
    Nothing,
    /// A truth value, a small enum, or something made of indices.
    Indices,
    /// Also wide integers, which are not its bits, and `()`.
    Integers,
    /// The result only decides something.
    Anything,
}

/// Checks the result of a watched call.
///
/// # Panics
/// With `refusal`, if the call got a differentiated value, and got a `&mut` or gave more than is `allowed`.
#[inline(always)]
#[track_caller]
pub fn returned<Output>(_: Watch, output: Output, allowed: Allowed, refusal: &'static str) -> Output {
    if EVENTS.get() & (DROPPED | PRINTED) != 0 {
        judge::<Output>(allowed, refusal);
    }
    output
}

#[cold]
#[track_caller]
fn judge<Output>(allowed: Allowed, refusal: &'static str) {
    let events: u8 = EVENTS.get();
    if events & DROPPED != 0 {
        assert!(events & LENT == 0 && is_allowed::<Output>(allowed), "{refusal}");
    } else if events & PRINTED != 0 && allowed != Allowed::Anything && !holds_active(type_name::<Output>()) {
        assert!(names_in::<Output>().all(|name| name != "f64" && name != "f32"), "{refusal}");
    }
}

/// The result of a call that may have read it from text.
///
/// # Panics
/// If a differentiated value has been formatted, and the result may hold a plain float.
#[inline]
#[track_caller]
pub fn parsed<Output>(output: Output) -> Output {
    if crate::active::has_formatted() && !holds_active(type_name::<Output>()) {
        let is_floatless = |name: &str| {
            [&INDICES[..], &INTEGERS, &["String", "Box", "dyn"]].iter().any(|names| names.contains(&name))
                || name.ends_with("Error")
        };
        crate::active::refuse_parsing(!names_in::<Output>().all(is_floatless));
    }
    output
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

/// An unfamiliar name is a refusal.
fn is_allowed<Output>(allowed: Allowed) -> bool {
    let is_made_of = |more: &[&str]| {
        size_of::<Output>() == 1 || names_in::<Output>().all(|name| INDICES.contains(&name) || more.contains(&name))
    };
    match allowed {
        Allowed::Nothing => false,
        Allowed::Indices => size_of::<Output>() > 0 && is_made_of(&[]),
        Allowed::Integers => is_made_of(&INTEGERS),
        Allowed::Anything => true,
    }
}
