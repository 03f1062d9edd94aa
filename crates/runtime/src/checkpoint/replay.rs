//! The reverse code of a checkpointed loop: it takes snapshots between snapshots until the steps between two fit on a
//! small tape.

use super::{Running, Saved, floats_of};
use crate::convert::arena::Scope;
use crate::convert::same_type;
use crate::{Reverse, Scalar, Tape};
use std::cell::RefCell;
use std::ops::Range;

/// How many slots are recorded at once, if the variables are few.
const TAPE_SLOTS: usize = 1 << 17;

/// A loop that has run. Its operands are the floats of the first snapshot, then those of `Fixed`, then the items'.
pub(super) struct Replay<Mode: Scalar, State, Fixed, Item> {
    pub(super) step: fn(&mut State, &mut Fixed, &mut Item),
    pub(super) snapshots: Vec<State>,
    pub(super) stride: usize,
    pub(super) most_snapshots: usize,
    pub(super) slots_per_step: usize,
    pub(super) read: RefCell<(Fixed, Vec<Item>)>,
    /// Which operands have a derivative.
    pub(super) is_active: Vec<bool>,
    /// Which operands are the floats of `Fixed`.
    pub(super) fixed: Range<usize>,
    /// The copies may refer to what this scope keeps.
    pub(super) _scope: Scope,
    pub(super) mode: std::marker::PhantomData<Mode>,
}

/// One run of the reverse code.
struct Sweep<'run, Mode: Scalar, State, Fixed, Item> {
    replay: &'run Replay<Mode, State, Fixed, Item>,
    fixed: &'run mut Fixed,
    items: &'run mut [Item],
    /// The adjoints of the state after the steps that are still to be reversed.
    seeds: Vec<Mode::Inner>,
    adjoints: &'run mut [Mode::Inner],
    /// The operand after the last float of those steps' items.
    items_end: usize,
}

fn make_constant<Mode: Scalar>(variables: &mut impl Saved<Mode>) {
    variables.map_floats(&mut |float| Mode::lift(float.inner()));
}

/// Only a mode that records has checkpoints, which its type does not show.
fn cast<Source, Target>(float: Source) -> Target {
    same_type(float).ok().expect("the mode is a reverse one")
}

impl<Mode: Scalar, State: Saved<Mode>, Fixed: Saved<Mode>, Item: Saved<Mode>> Replay<Mode, State, Fixed, Item> {
    pub(super) fn pull_back(&self, seeds: &[Mode::Inner], adjoints: &mut [Mode::Inner]) {
        let _running: Running = Running::replay();
        let (fixed, items): &mut (Fixed, Vec<Item>) = &mut self.read.borrow_mut();
        let (steps, items_end): (Range<usize>, usize) = (0..items.len(), adjoints.len());
        let mut sweep: Sweep<Mode, State, Fixed, Item> =
            Sweep { replay: self, fixed, items, seeds: seeds.to_vec(), adjoints, items_end };
        sweep.reverse_each(self.snapshots.iter().map(Saved::duplicate), self.stride, steps);
        sweep.adjoints[..self.fixed.start].copy_from_slice(&sweep.seeds);
    }

    /// How many steps are recorded at once. That outweighs making the variables the inputs of a tape.
    fn steps_per_tape(&self) -> usize {
        (TAPE_SLOTS.max(4 * self.fixed.end) / self.slots_per_step.max(1)).max(1)
    }
}

impl<Mode: Scalar, State: Saved<Mode>, Fixed: Saved<Mode>, Item: Saved<Mode>> Sweep<'_, Mode, State, Fixed, Item> {
    /// Reverses some steps, given the state before every `stride` of them.
    fn reverse_each(
        &mut self,
        snapshots: impl DoubleEndedIterator<Item = State> + ExactSizeIterator,
        stride: usize,
        steps: Range<usize>,
    ) {
        for (state, first) in snapshots.zip(steps.clone().step_by(stride)).rev() {
            self.reverse(state, first..steps.end.min(first + stride));
        }
    }

    fn reverse(&mut self, mut state: State, steps: Range<usize>) {
        if steps.len() <= self.replay.steps_per_tape() {
            return self.record(state, steps);
        }
        let stride: usize = steps.len().div_ceil(self.replay.most_snapshots).max(self.replay.steps_per_tape());
        make_constant(&mut state);
        make_constant(self.fixed);
        let mut snapshots: Vec<State> = Vec::new();
        for first in steps.clone().step_by(stride).take_while(|first| first + stride < steps.end) {
            snapshots.push(state.duplicate());
            for item in &mut self.items[first..first + stride] {
                make_constant(item);
                (self.replay.step)(&mut state, self.fixed, &mut item.duplicate());
            }
        }
        snapshots.push(state);
        self.reverse_each(snapshots.into_iter(), stride, steps);
    }

    fn record(&mut self, mut state: State, steps: Range<usize>) {
        let items: &mut [Item] = &mut self.items[steps];
        let mut floats: Vec<Mode> = Vec::new();
        items.iter_mut().for_each(|item| floats_of(item, &mut floats));
        let item_operands: Range<usize> = self.items_end - floats.len()..self.items_end;
        self.items_end = item_operands.start;
        let operands = self.replay.fixed.clone().chain(item_operands);

        let mut tape: Tape<Mode::Inner> = Tape::new();
        state.map_floats(&mut |float| cast(tape.input(float.inner())));
        let state_floats: usize = tape.input_count();
        let mut is_active = operands.clone().map(|operand| self.replay.is_active[operand]);
        let mut enter = |float: Mode| -> Mode {
            if is_active.next() == Some(true) { cast(tape.input(float.inner())) } else { Mode::lift(float.inner()) }
        };
        self.fixed.map_floats(&mut enter);
        items.iter_mut().for_each(|item| item.map_floats(&mut enter));
        tape.record(|| {
            items.iter_mut().for_each(|item| (self.replay.step)(&mut state, self.fixed, &mut item.duplicate()))
        });

        floats.clear();
        floats_of(&mut state, &mut floats);
        assert!(floats.len() == self.seeds.len(), "adjoin: a checkpointed loop ran differently the second time");
        let results = || floats.iter().map(|&result| cast::<Mode, Reverse<Mode::Inner>>(result)).zip(&self.seeds);
        let adjoints: &[Mode::Inner] =
            tape.sweep(|seeds| results().for_each(|(result, &seed)| seeds.add(result, seed)));
        self.seeds = adjoints[..state_floats].to_vec();
        for (operand, &share) in
            operands.filter(|&operand| self.replay.is_active[operand]).zip(&adjoints[state_floats..])
        {
            self.adjoints[operand] = self.adjoints[operand] + share;
        }
    }
}
