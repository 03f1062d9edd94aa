//! Keeps a checkpointed loop from repeating its effects.

use super::Saved;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The checkpointed loops around the code that is running.
#[derive(Clone, Copy)]
pub(crate) struct Loops {
    count: usize,
    is_replaying: bool,
}

impl Loops {
    pub(crate) const NONE: Loops = Loops { count: 0, is_replaying: false };
}

thread_local! {
    static LOOPS: Cell<Loops> = const { Cell::new(Loops::NONE) };
}

/// While this lives, the code on this thread is a part of a checkpointed loop.
pub(crate) struct Running(Loops);

impl Running {
    /// The loops around the code on this thread.
    pub(crate) fn loops() -> Loops {
        LOOPS.get()
    }

    pub(crate) fn within(loops: Loops) -> Running {
        Running(LOOPS.replace(loops))
    }

    pub(super) fn first_run() -> Running {
        Running::within(Loops { count: Running::loops().count + 1, ..Running::loops() })
    }

    /// The first run has been checked, so only the loops that start from here on count.
    pub(super) fn replay() -> Running {
        Running::within(Loops { count: 0, is_replaying: true })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        LOOPS.set(self.0);
    }
}

/// Whether the code has run before, so that it must not print.
#[inline]
pub fn is_replaying() -> bool {
    LOOPS.get().is_replaying
}

/// The result of a call that may have effects, and that `logged_by` checkpointed loops around it keep in a [`Log`].
///
/// # Panics
/// With `refusal`, if some other loop would repeat the call.
#[inline]
#[track_caller]
pub fn unrepeatable<Output>(output: Output, logged_by: usize, refusal: &'static str) -> Output {
    assert!(LOOPS.get().count <= logged_by, "{refusal}");
    output
}

/// The results of one call in a loop's body. It is a part of the state, so a snapshot has its position.
pub struct Log<Value> {
    entries: Option<Rc<RefCell<Vec<Value>>>>,
    position: Cell<usize>,
}

impl<Value> Log<Value> {
    pub(super) fn new(is_kept: bool) -> Self {
        assert!(
            !is_kept || !crate::bridge::holds_active(std::any::type_name::<Value>()),
            "adjoin: a call in a checkpointed loop has effects and gives a differentiated value: mark what it calls"
        );
        Log { entries: is_kept.then(Rc::default), position: Cell::new(0) }
    }
}

impl<Value: Clone> Log<Value> {
    /// Keeps a result of the first run.
    #[inline]
    pub fn note(&self, value: Value) -> Value {
        if let Some(entries) = &self.entries {
            entries.borrow_mut().push(value.clone());
            self.position.set(self.position.get() + 1);
        }
        value
    }

    /// The result that the first run had here.
    #[inline]
    #[track_caller]
    pub fn recall(&self) -> Value {
        let position: usize = self.position.replace(self.position.get() + 1);
        let entry: Option<Value> = self.entries.as_ref().and_then(|entries| entries.borrow().get(position).cloned());
        entry.expect("adjoin: a checkpointed loop ran differently the second time")
    }
}

impl<Value> Clone for Log<Value> {
    fn clone(&self) -> Self {
        Log { entries: self.entries.clone(), position: self.position.clone() }
    }
}

impl<Mode, Value: 'static> Saved<Mode> for Log<Value> {
    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn map_floats(&mut self, _: &mut dyn FnMut(Mode) -> Mode) {}
}
