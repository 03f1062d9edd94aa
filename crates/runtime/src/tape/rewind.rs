//! Drops the latest records of the tape that is recording.

use super::{Records, cursor};
use crate::Scalar;
use std::marker::PhantomData;

/// How far the tape had got at some moment.
pub(crate) struct Mark<Inner> {
    edges: usize,
    skipped: usize,
    pullbacks: usize,
    operands: usize,
    #[cfg(feature = "ndarray")]
    store: super::block::Lengths,
    mode: PhantomData<Inner>,
}

impl<Inner: Scalar> Mark<Inner> {
    /// `None` unless a tape that can keep reverse code is recording on this thread.
    #[inline]
    pub(crate) fn new() -> Option<Self> {
        #[cfg(feature = "rayon")]
        if super::fork::is_in_task::<Inner>() {
            return None;
        }
        cursor::with_open_records(|records: &mut Records<Inner>| Mark {
            edges: records.edges.len(),
            skipped: records.skipped,
            pullbacks: records.pullbacks.len(),
            operands: records.operands.len(),
            #[cfg(feature = "ndarray")]
            store: records.store.lengths(),
            mode: PhantomData,
        })
    }

    /// Drops what has been recorded since, and tells how many slots that had. Their values must not be used again.
    #[inline]
    pub(crate) fn rewind(&self) -> usize {
        // Reverse code may own tapes, so it is dropped only once the records are no longer lent out.
        let dropped = cursor::with_open_records(|records: &mut Records<Inner>| {
            let slots: usize = records.slots();
            records.edges.truncate(self.edges);
            records.operands.truncate(self.operands);
            records.skipped = self.skipped;
            #[cfg(feature = "ndarray")]
            records.store.truncate(self.store);
            (slots - records.slots(), records.pullbacks.drain(self.pullbacks..).collect::<Vec<_>>())
        });
        dropped.map_or(0, |(slots, _)| slots)
    }
}
