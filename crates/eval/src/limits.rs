//! Limits on steps, memory and depth, and the meter that enforces them.

use crate::ErrorKind;
use crate::error::Outcome;
use std::cell::Cell;
use std::rc::Rc;

/// What one [`Evaluator`](crate::Evaluator) may use over its whole life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// One step is one term other than a value, one turn of a loop, or one array element that is filled or copied.
    pub steps: u64,
    /// The bytes in use at one time by frames, arrays and the tape, without their spare capacity.
    pub memory: usize,
    /// How deeply evaluations nest. The default fits a stack of 2 MiB in a debug build.
    pub depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 100_000_000, memory: 1 << 29, depth: 800 }
    }
}

/// Counts what an evaluation uses.
pub(crate) struct Meter {
    limits: Limits,
    steps: u64,
    depth: usize,
    bytes: Rc<Cell<usize>>,
}

/// Memory that counts against a limit until this is dropped.
#[derive(Default)]
pub(crate) struct Charge {
    account: Option<Rc<Cell<usize>>>,
    bytes: usize,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, steps: 0, depth: 0, bytes: Rc::default() }
    }

    pub fn take_steps(&mut self, count: usize) -> Outcome<()> {
        self.steps = self.steps.saturating_add(count as u64);
        if self.steps > self.limits.steps { Err(ErrorKind::TooManySteps(self.limits.steps).into()) } else { Ok(()) }
    }

    /// Takes one step, one level deeper.
    pub fn descend(&mut self) -> Outcome<()> {
        self.take_steps(1)?;
        if self.depth == self.limits.depth {
            return Err(ErrorKind::TooDeep(self.limits.depth).into());
        }
        self.depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Makes `charge` stand for `count` items, before they are allocated.
    pub fn charge<Item>(&self, charge: &mut Charge, count: usize) -> Outcome<()> {
        *charge = Charge::default();
        let bytes: usize = count.saturating_mul(size_of::<Item>());
        if bytes > self.limits.memory.min(isize::MAX as usize) - self.bytes.get() {
            return Err(ErrorKind::TooMuchMemory(self.limits.memory).into());
        }
        self.bytes.set(self.bytes.get() + bytes);
        *charge = Charge { account: Some(Rc::clone(&self.bytes)), bytes };
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        if let Some(account) = &self.account {
            account.set(account.get() - self.bytes);
        }
    }
}
