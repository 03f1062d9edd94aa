//! Finds the operation that made a value or a gradient infinite or NaN.
//!
//! It works back from the damage, so an infinity that was computed and never used is not blamed.

mod traced;

pub use traced::Traced;

use crate::convert::arena::Scope;
use crate::convert::{Leaves, Mapping};
use crate::operator::{Loss, Point};
use crate::{Real, Scalar, kernel};
use std::fmt::{self, Display, Formatter};
use std::panic::Location;
use traced::{LOG, Operation, REDUCTION, Source};

/// The operation that made a value or a gradient infinite or NaN. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Culprit {
    /// Its file, line and column.
    pub location: &'static Location<'static>,
    /// Its name, such as `div` or `sqrt`.
    pub operation: &'static str,
    /// Its operands. One that is not finite was an argument or a constant.
    pub operands: Vec<f64>,
    /// Its value.
    pub value: f64,
    /// Where it went wrong.
    pub sweep: Sweep,
}

/// The pass in which a number stopped being finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sweep {
    /// The operation's value is not finite.
    Forward,
    /// Its value is finite, but the derivative by one operand is not, or overflows on the way back.
    Reverse {
        /// The index of that operand.
        operand: usize,
        /// The operation's derivative by it.
        slope: f64,
        /// The derivative of the function by the operation's value.
        adjoint: f64,
    },
}

impl Display for Culprit {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 8;
        let Culprit { location, operation, operands, value, sweep } = self;
        let shown: &[f64] = &operands[..operands.len().min(MOST_SHOWN)];
        let more: &str = if shown.len() < operands.len() { " and more" } else { "" };
        write!(formatter, "{location}: {operation} of {shown:?}{more} gives {value:?}")?;
        match sweep {
            Sweep::Forward => write!(formatter, " in the forward pass"),
            Sweep::Reverse { operand, slope, adjoint } => {
                write!(
                    formatter,
                    ", and in the reverse pass its slope {slope:?} by operand {operand} meets the adjoint {adjoint:?}"
                )
            }
        }
    }
}

/// Makes each varied float an input of the log.
pub struct TracedInputs;

impl Leaves<f64, Traced> for TracedInputs {
    fn map(&mut self, value: f64, varied: bool) -> Traced {
        if varied { Traced::input(value) } else { Traced::lift(value) }
    }
}

/// The driver of `locate_nan!`.
pub fn locate_nan<Arguments, Twin: Loss<Traced>>(
    _point: impl Point,
    enter: impl FnOnce(&mut Mapping<TracedInputs>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
) -> Option<Culprit> {
    let _scope: Scope = Scope::enter();
    let outer: Vec<Operation> = LOG.take();
    let arguments: Arguments = enter(&mut Mapping::new(TracedInputs));
    let inputs: usize = LOG.with_borrow(Vec::len);
    let result: Twin = kernel::suspended(|| body(arguments));
    let log: Log = Log { operations: LOG.replace(outer), inputs };
    let loss: Traced = result.loss()?;
    let Source::Logged(last) = loss.source else { return None };
    if !loss.value.is_finite() && last >= inputs {
        return Some(log.culprit(log.origin(last), Sweep::Forward));
    }
    let (blamed, sweep): (usize, Sweep) = log.sweep(last)?;
    let origin: usize = log.origin(blamed);
    Some(if log.operations[origin].value.is_finite() {
        log.culprit(blamed, sweep)
    } else {
        log.culprit(origin, Sweep::Forward)
    })
}

/// The operations of one call, after those that made its inputs.
struct Log {
    operations: Vec<Operation>,
    inputs: usize,
}

impl Log {
    /// The entry that made a value, if that is not finite. A sum logs its terms apart from its value.
    fn suspect(&self, operand: &Traced) -> Option<usize> {
        let Source::Logged(index) = operand.source else { return None };
        let Operation { name, edges, .. } = &self.operations[index];
        let has_bad_term: bool = *name == REDUCTION && edges.iter().any(|(term, _)| !term.value.is_finite());
        (index >= self.inputs && (has_bad_term || !operand.value.is_finite())).then_some(index)
    }

    /// Follows operands that are not finite back to the operation that made the first of them.
    fn origin(&self, mut index: usize) -> usize {
        while let Some(earlier) =
            self.operations[index].edges.iter().filter_map(|(operand, _)| self.suspect(operand)).min()
        {
            index = earlier;
        }
        index
    }

    /// Sweeps back from an entry, and gives the edge at which some input's adjoint stopped being finite.
    fn sweep(&self, last: usize) -> Option<(usize, Sweep)> {
        let mut adjoints: Vec<f64> = vec![0.0; self.operations.len()];
        let mut blames: Vec<Option<(usize, Sweep)>> = vec![None; self.operations.len()];
        adjoints[last] = 1.0;
        for (index, Operation { edges, pullback, .. }) in self.operations.iter().enumerate().rev() {
            let mut slopes: Vec<f64> = edges.iter().map(|(_, slope)| *slope).collect();
            if let Some((count, pullback)) = pullback
                && adjoints[index + 1..][..*count].iter().any(|&seed| seed != 0.0)
            {
                pullback(&adjoints[index + 1..][..*count], &mut slopes);
                (adjoints[index], blames[index]) = (1.0, blames[index + 1..][..*count].iter().find_map(|blame| *blame));
            }
            let adjoint: f64 = adjoints[index];
            for (operand, ((value, _), slope)) in edges.iter().zip(slopes).enumerate() {
                if let (Source::Logged(source), true) = (value.source, value.is_active()) {
                    adjoints[source] += slope.times_or_zero(adjoint);
                    if !adjoints[source].is_finite() && blames[source].is_none() {
                        blames[source] = blames[index].or(Some((index, Sweep::Reverse { operand, slope, adjoint })));
                    }
                }
            }
        }
        blames[..self.inputs].iter().find_map(|blame| *blame)
    }

    fn culprit(&self, index: usize, sweep: Sweep) -> Culprit {
        let Operation { name, location, value, edges, .. } = &self.operations[index];
        let operands: Vec<f64> = edges.iter().map(|(operand, _)| operand.value).collect();
        Culprit { location, operation: name, operands, value: *value, sweep }
    }
}
