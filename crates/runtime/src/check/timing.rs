//! What a gradient costs, beside the plain function and finite differences.

use crate::convert::arena::Scope;
use std::fmt::{self, Display, Formatter};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// The best time of one call of a function and of its gradient. It prints as a short report.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Timing {
    /// The seconds that the plain function takes.
    pub function: f64,
    /// The seconds that its value and gradient take.
    pub gradient: f64,
    /// How many floats are differentiated.
    pub float_count: usize,
}

impl Timing {
    /// The seconds that central differences would take, at two calls of the function per float.
    pub fn differences(&self) -> f64 {
        2.0 * self.float_count as f64 * self.function
    }
}

impl Display for Timing {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Timing { function, gradient, float_count } = *self;
        let shown = Duration::from_secs_f64;
        writeln!(formatter, "function {:.1?}", shown(function))?;
        writeln!(formatter, "gradient {:.1?}, {:.1} times the function", shown(gradient), gradient / function)?;
        let (differences, calls): (f64, usize) = (self.differences(), 2 * float_count);
        let ratio: f64 = differences / gradient;
        write!(
            formatter,
            "central differences {:.1?} for {calls} calls, {ratio:.1} times the gradient",
            shown(differences)
        )
    }
}

/// How long to keep looking for a better time.
const PATIENCE: Duration = Duration::from_millis(100);
/// A batch of calls grows until the clock's own cost is lost in it.
const SHORTEST_BATCH: Duration = Duration::from_micros(20);
/// The most floats that the arguments of one batch may hold together.
const BATCH_FLOATS: usize = 1 << 16;

/// The best seconds per call. Making the arguments, which hold `float_count` floats, is not timed.
pub(super) fn best_time<Arguments, Output>(
    float_count: usize,
    arguments: impl Fn() -> Arguments,
    call: impl Fn(Arguments) -> Output,
) -> f64 {
    let (start, mut calls, mut best): (Instant, usize, f64) = (Instant::now(), 1, f64::INFINITY);
    // The first call also warms the tape and the caches, so there is always a second.
    for round in 0.. {
        if round > 1 && start.elapsed() > PATIENCE {
            break;
        }
        let _scope: Scope = Scope::enter();
        let mut batch: Vec<Arguments> = (0..calls).map(|_| arguments()).collect();
        let batch_start: Instant = Instant::now();
        batch.drain(..).for_each(|arguments| drop(black_box(call(black_box(arguments)))));
        let elapsed: Duration = batch_start.elapsed();
        best = best.min(elapsed.as_secs_f64() / calls as f64);
        if elapsed < SHORTEST_BATCH && 2 * calls * float_count.max(1) <= BATCH_FLOATS {
            calls *= 2;
        }
    }
    best
}
