//! A tape as a linear map from its inputs to some results, which runs either way on many directions at once.
//!
//! Only the edges that the results depend on are kept, and slots become registers that are reused, so that a vector
//! per register stays in cache.

mod allocate;
mod dependencies;
mod run;

use super::{Code, Tape};
use crate::Scalar;
use crate::kernel::Kept;

/// Register 0 is always zero, and the inputs come next.
type Register = usize;

const ZERO: Register = 0;

/// A register at one end of a step, and whether the step is the first to touch it when the flow ends there.
#[derive(Clone, Copy)]
struct Port(u32);

impl Port {
    const ZERO: Port = Port::new(ZERO, false);

    #[inline(always)]
    const fn new(register: Register, is_fresh: bool) -> Port {
        Port((register as u32) << 1 | is_fresh as u32)
    }

    #[inline(always)]
    fn register(self) -> Register {
        (self.0 >> 1) as Register
    }

    #[inline(always)]
    fn is_fresh(self) -> bool {
        self.0 & 1 == 1
    }
}

/// An edge between registers. A fresh result is being defined, and a fresh operand is not used again.
struct Step<Inner> {
    result: Port,
    operand: Port,
    weight: Inner,
}

/// The moment at which a register holds one of the results.
struct Output {
    /// How many steps come after it.
    steps_after: usize,
    row: u32,
    port: Port,
}

/// Which way a [`LinearMap`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// From the inputs to the results: each direction gives a sum of columns of the Jacobian.
    Forward,
    /// From the results to the inputs: each direction gives a sum of rows.
    Backward,
}

/// What to do with an edge whose weight is zero at this point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Zeros {
    Drop,
    Keep,
}

pub(crate) struct LinearMap<Inner: Scalar> {
    program: Kept<Program<Inner>>,
    registers: usize,
    inputs: usize,
}

/// Both lists have the last entry first.
struct Program<Inner> {
    steps: Vec<Step<Inner>>,
    outputs: Vec<Output>,
}

impl<Inner> Default for Program<Inner> {
    fn default() -> Self {
        Program { steps: Vec::new(), outputs: Vec::new() }
    }
}

impl<Inner> Program<Inner> {
    /// Each output, the last one first, with the steps between the output before it and itself.
    #[inline(always)]
    fn stages(&self) -> impl DoubleEndedIterator<Item = (&Output, &[Step<Inner>])> {
        self.outputs.iter().enumerate().map(|(index, output)| {
            let end: usize = self.outputs.get(index + 1).map_or(self.steps.len(), |earlier| earlier.steps_after);
            (output, &self.steps[output.steps_after..end])
        })
    }
}

impl<Inner: Scalar> Tape<Inner> {
    /// Whether one sweep per result is cheaper than a [`LinearMap`].
    pub(crate) fn prefers_sweeps(&self, results: usize) -> bool {
        #[cfg(feature = "ndarray")]
        if self.0.records.blocks_prefer_sweeps(results) {
            return true;
        }
        let rules = self.0.records.pullbacks.iter().filter(|pullback| matches!(pullback.code, Code::Rule(_)));
        results <= 2 + rules.map(|rule| rule.results.len()).sum::<usize>()
    }
}
