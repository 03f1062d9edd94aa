//! A checkpointed loop in a twin.
//!
//! The loop runs where it stands, but each step's records are dropped when it ends. What stays on the tape is one
//! record with copies of the loop's variables, whose reverse code runs the steps again, a few at a time.

mod effects;
mod replay;
mod variables;

#[cfg(feature = "rayon")]
pub(crate) use effects::Loops;
pub(crate) use effects::Running;
pub use effects::{Log, is_replaying, unrepeatable};
pub use variables::{Place, Saved};

use crate::Scalar;
use crate::convert::arena::Scope;
use crate::mode::is_reverse;
use crate::tape::rewind::Mark;
use replay::Replay;

/// One level of snapshots holds at most about this many floats, unless that would be fewer states than the least below.
const SNAPSHOT_FLOATS: usize = 1 << 20;

/// The least and the most snapshots on one level.
const SNAPSHOTS: (usize, usize) = (16, 1024);

fn floats_of<Mode: Scalar>(variables: &mut impl Saved<Mode>, floats: &mut Vec<Mode>) {
    variables.map_floats(&mut |float| {
        floats.push(float);
        float
    });
}

/// Where a loop that this mode would checkpoint is recorded, if it is.
fn mark<Mode: Scalar>() -> Option<Mark<Mode::Inner>> {
    is_reverse::<Mode>().then(Mark::new).flatten()
}

/// For a loop that cannot be run again.
///
/// # Panics
/// With `refusal`, if it is being recorded.
#[track_caller]
pub fn refuse<Mode: Scalar>(refusal: &'static str) {
    assert!(mark::<Mode>().is_none(), "{refusal}");
}

/// A loop on its first run. `State` has the variables that it changes, and `Item` those that a `for` binds.
pub struct Checkpoints<Mode, State, Item> {
    /// `None` if nothing records the loop, which then just runs.
    running: Option<Running>,
    /// The state before every `stride` steps. Only the floats of the first have their slots.
    snapshots: Vec<State>,
    most_snapshots: usize,
    stride: usize,
    /// One for each step.
    items: Vec<Item>,
    /// How many slots the steps have taken together.
    slots: usize,
    mode: std::marker::PhantomData<Mode>,
}

/// A step in progress, whose records go when it does.
pub struct Step<'run, Inner: Scalar>(Mark<Inner>, &'run mut usize);

impl<Inner: Scalar> Drop for Step<'_, Inner> {
    fn drop(&mut self) {
        *self.1 += self.0.rewind();
    }
}

impl<Mode: Scalar, State: Saved<Mode>, Item: Saved<Mode>> Checkpoints<Mode, State, Item> {
    /// Starts a loop.
    pub fn start() -> Self {
        Checkpoints {
            running: mark::<Mode>().map(|_| Running::first_run()),
            snapshots: Vec::new(),
            most_snapshots: SNAPSHOTS.1,
            stride: 1,
            items: Vec::new(),
            slots: 0,
            mode: std::marker::PhantomData,
        }
    }

    /// A log for one call that must not run again.
    pub fn log<Value>(&self) -> Log<Value> {
        Log::new(self.running.is_some())
    }

    /// Starts a step.
    #[inline]
    pub fn step(
        &mut self,
        state: impl FnOnce() -> State,
        item: impl FnOnce() -> Item,
    ) -> Option<Step<'_, Mode::Inner>> {
        self.running.as_ref()?;
        if self.items.len() == self.snapshots.len() * self.stride {
            self.keep(state());
        }
        self.items.push(item());
        Some(Step(Mark::new()?, &mut self.slots))
    }

    /// The length of the loop is not known, so when the snapshots are too many, every other one goes.
    fn keep(&mut self, mut state: State) {
        let mut floats: Vec<Mode> = Vec::new();
        floats_of(&mut state, &mut floats);
        self.most_snapshots = (SNAPSHOT_FLOATS / floats.len().max(1)).clamp(SNAPSHOTS.0, SNAPSHOTS.1);
        self.snapshots.push(state);
        if self.snapshots.len() > self.most_snapshots {
            self.snapshots = std::mem::take(&mut self.snapshots).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
    }

    /// Records the loop, and gives its last state, which the caller must put in place of the one that it has.
    ///
    /// `fixed` has the variables that the loop only reads, and `step` runs its body.
    pub fn finish<Fixed: Saved<Mode>>(
        mut self,
        state: impl FnOnce() -> State,
        fixed: impl FnOnce() -> Fixed,
        step: fn(&mut State, &mut Fixed, &mut Item),
    ) -> Option<State> {
        let mut operands: Vec<Mode> = Vec::new();
        floats_of(self.snapshots.first_mut()?, &mut operands);
        let (mut last, mut fixed, fixed_start): (State, Fixed, usize) = (state(), fixed(), operands.len());
        floats_of(&mut fixed, &mut operands);
        let items_start: usize = operands.len();
        self.items.iter_mut().for_each(|item| floats_of(item, &mut operands));
        let mut results: Vec<Mode> = Vec::new();
        floats_of(&mut last, &mut results);
        let values: Vec<Mode::Inner> = results.into_iter().map(Scalar::inner).collect();

        let replay: Replay<Mode, State, Fixed, Item> = Replay {
            step,
            is_active: operands.iter().map(|operand| operand.is_active()).collect(),
            fixed: fixed_start..items_start,
            slots_per_step: self.slots / self.items.len(),
            most_snapshots: self.most_snapshots,
            stride: self.stride,
            snapshots: self.snapshots,
            read: (fixed, self.items).into(),
            _scope: Scope::enter(),
            mode: std::marker::PhantomData,
        };
        let mut results =
            Mode::chain_pullback(&values, &operands, move |seeds, adjoints| replay.pull_back(seeds, adjoints))
                .into_iter();
        last.map_floats(&mut |_| results.next().expect("there is a result for each float"));
        Some(last)
    }
}
