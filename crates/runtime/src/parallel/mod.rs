//! rayon in a twin. A parallel iterator or a `join` runs as a fixed list of tasks, each with its own records.

#[cfg(feature = "rayon")]
mod iterator;
#[cfg(feature = "rayon")]
pub(crate) mod tasks;

use crate::Scalar;
use crate::bridge::rungs;

/// What a parallel iterator's items go into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A `sum`, and no item is written through.
    Sum,
    /// Anything else.
    Other,
}

rungs! {
    "A parallel iterator whose later steps may record. Anything else stays as it is."
    Rung10 [Value] (Value, ())
    pub fn in_tasks(&self, value: Value, _: Use) -> Value {
        value
    }
}

/// `rayon::join`
#[cfg(feature = "rayon")]
pub fn join<Mode: Scalar, First: Send, Second: Send>(
    first: impl FnOnce() -> First + Send,
    second: impl FnOnce() -> Second + Send,
) -> (First, Second) {
    if tasks::allowance() < 2 {
        return (first(), second());
    }
    let mut results: (Option<First>, Option<Second>) = (None, None);
    let halves: Vec<Box<dyn FnOnce() + Send + '_>> =
        vec![Box::new(|| results.0 = Some(first())), Box::new(|| results.1 = Some(second()))];
    tasks::map_tasks::<Mode, _, ()>(halves, &|half| half());
    results.0.zip(results.1).expect("both halves have run")
}

/// `rayon::join`, on this thread alone.
#[cfg(not(feature = "rayon"))]
pub fn join<Mode: Scalar, First, Second>(
    first: impl FnOnce() -> First,
    second: impl FnOnce() -> Second,
) -> (First, Second) {
    (first(), second())
}
