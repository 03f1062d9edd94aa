//! Groups the columns of a pattern, or its rows, so that no two of a group overlap and one direction serves them all.

use super::pattern::Lists;
use crate::tape::linear::Flow;

#[derive(Debug)]
pub(crate) struct Coloring {
    /// Forward if the columns are colored, and backward if the rows are.
    pub(crate) flow: Flow,
    pub(crate) colors: Vec<u32>,
    pub(crate) count: usize,
    /// The rows that have an entry in each column.
    pub(crate) columns: Lists,
}

impl Coloring {
    pub(super) fn new(rows: &Lists) -> Coloring {
        let columns: Lists = rows.transposed();
        // The entries of one row all need different colors of columns, and the other way round.
        let flow: Flow = if rows.longest() <= columns.longest().max(3) { Flow::Forward } else { Flow::Backward };
        let colors: Vec<u32> = if flow == Flow::Forward { greedy(&columns, rows) } else { greedy(rows, &columns) };
        let count: usize = colors.iter().max().map_or(0, |&last| last as usize + 1);
        Coloring { flow, colors, count, columns }
    }
}

/// Gives each source the lowest color that no earlier source with a sink in common has.
fn greedy(sinks_of: &Lists, sources_of: &Lists) -> Vec<u32> {
    if sources_of.longest() == sources_of.bound() {
        return (0..sources_of.bound() as u32).collect();
    }
    let mut colors: Vec<u32> = Vec::with_capacity(sinks_of.count());
    let mut barred_for: Vec<usize> = vec![usize::MAX; sinks_of.count()];
    for source in 0..sinks_of.count() {
        for &sink in sinks_of.list(source) {
            for &rival in sources_of.list(sink).iter().take_while(|&&rival| rival < source) {
                barred_for[colors[rival] as usize] = source;
            }
        }
        colors.push(barred_for.iter().take_while(|&&barred| barred == source).count() as u32);
    }
    colors
}
