//! Runs tasks on rayon's threads, each with the state that a twin in its mode needs.

use crate::checkpoint::{Loops, Running};
use crate::convert::arena::{self, Detached};
use crate::mode::is_reverse;
use crate::tape::cursor;
use crate::tape::fork::{OpenFork, Task};
use crate::{Scalar, kernel};
use rayon::prelude::*;
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Into how many tasks work is split, nested forks included. The number of threads plays no part, so it changes no bits.
const MOST_TASKS: usize = 64;

thread_local! {
    static ALLOWANCE: Cell<usize> = const { Cell::new(MOST_TASKS) };
}

/// Into how many tasks the running code may split.
pub(super) fn allowance() -> usize {
    ALLOWANCE.get()
}

pub(super) fn with_allowance<Output>(allowance: usize, body: impl FnOnce() -> Output) -> Output {
    struct Restore(usize);
    impl Drop for Restore {
        fn drop(&mut self) {
            ALLOWANCE.set(self.0);
        }
    }
    let _restore: Restore = Restore(ALLOWANCE.replace(allowance));
    body()
}

/// A value for each task, which it takes or leaves on its own thread.
struct PerTask<Value>(Vec<Mutex<Option<Value>>>);

impl<Value> PerTask<Value> {
    fn empty(count: usize) -> Self {
        PerTask((0..count).map(|_| Mutex::new(None)).collect())
    }

    fn at(&self, task: usize) -> MutexGuard<'_, Option<Value>> {
        self.0[task].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn into_values(self) -> Vec<Value> {
        (0..self.0.len()).filter_map(|task| self.at(task).take()).collect()
    }
}

/// Runs a task for each input in parallel, and gives their results in order.
pub(crate) fn map_tasks<Mode: Scalar, Input: Send, Output: Send>(
    inputs: Vec<Input>,
    run: &(dyn Fn(Input) -> Output + Sync),
) -> Vec<Output> {
    let count: usize = inputs.len();
    if count < 2 {
        return inputs.into_iter().map(run).collect();
    }
    let inputs: PerTask<Input> = PerTask(inputs.into_iter().map(Some).map(Mutex::new).collect());
    let outputs: PerTask<Output> = PerTask::empty(count);
    fork::<Mode>(count, &|task| {
        let input: Option<Input> = inputs.at(task).take();
        *outputs.at(task) = input.map(run);
    });
    outputs.into_values()
}

/// Forks the tape of each level of the mode, and then runs the tasks.
fn fork<Mode: Scalar>(count: usize, run: &(dyn Fn(usize) + Sync)) {
    if Mode::DEPTH == 0 {
        return spawn(count, run);
    }
    let Some(open) = is_reverse::<Mode>().then(OpenFork::<Mode::Inner>::new).flatten() else {
        return fork::<Mode::Inner>(count, run);
    };
    let tasks: PerTask<Task<Mode::Inner>> = PerTask::empty(count);
    cursor::pause::<Mode::Inner, ()>(|| {
        fork::<Mode::Inner>(count, &|task| *tasks.at(task) = Some(open.record(|| run(task))));
    });
    open.close(tasks.into_values());
}

fn spawn(count: usize, run: &(dyn Fn(usize) + Sync)) {
    let share: usize = allowance() / count;
    let allows_kernels: bool = kernel::is_allowed();
    let loops: Loops = Running::loops();
    let run = |task: usize| {
        let _running: Running = Running::within(loops);
        if allows_kernels { run(task) } else { kernel::suspended(|| run(task)) }
    };
    let run = |task: usize| -> Detached { arena::detached(|| with_allowance(share, || run(task))) };
    // While this thread waits, it may take on work that has nothing to do with these tasks.
    let _outside: Running = Running::within(Loops::NONE);
    let arenas: Vec<Detached> =
        with_allowance(MOST_TASKS, || (0..count).into_par_iter().with_max_len(1).map(run).collect());
    arenas.into_iter().for_each(Detached::adopt);
}
