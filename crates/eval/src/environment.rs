//! Environments, as chains of frames.
//!
//! A frame grows with each definition. An environment sees only the definitions that were made before it was taken,
//! so a closure's scope is lexical although it shares the frame with what follows.

use crate::Value;
use crate::error::Outcome;
use crate::limits::{Charge, Meter};
use adjoin_ir::Var;
use rustc_hash::FxHashMap;
use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

/// The variables in scope at one point.
#[derive(Clone, Default)]
pub(crate) struct Environment {
    frame: Rc<Frame>,
    /// How many of the frame's slots are in scope.
    visible: usize,
}

#[derive(Default)]
struct Frame {
    parent: Option<Environment>,
    definitions: RefCell<Definitions>,
}

#[derive(Default)]
struct Definitions {
    slots: Vec<Slot>,
    latest: FxHashMap<Var, usize>,
    charge: Charge,
}

struct Slot {
    value: Value,
    /// The slot of the same variable's previous definition in this frame.
    shadowed: Option<usize>,
}

/// Frames that closures may still use after their scope has ended.
///
/// Such a frame is often part of a cycle, and of a chain too long to drop by recursion. So all are kept, and are
/// emptied together in the end.
#[derive(Default)]
pub(crate) struct Captured {
    frames: Vec<Rc<Frame>>,
    charge: Charge,
}

impl Environment {
    /// This environment with a new, empty frame.
    pub fn extend(&self) -> Self {
        Self { frame: Rc::new(Frame { parent: Some(self.clone()), definitions: RefCell::default() }), visible: 0 }
    }

    /// Adds a variable to the innermost frame.
    pub fn define(&mut self, var: Var, value: Value, meter: &Meter) -> Outcome<()> {
        let definitions: &mut Definitions = &mut self.frame.definitions.borrow_mut();
        meter.charge::<(Slot, Var, usize)>(&mut definitions.charge, self.visible + 1)?;
        let shadowed: Option<usize> = definitions.latest.insert(var, self.visible);
        definitions.slots.push(Slot { value, shadowed });
        self.visible += 1;
        Ok(())
    }

    /// The place of the innermost definition of `var`, to read or to assign.
    pub fn find(&self, var: Var) -> Option<RefMut<'_, Value>> {
        std::iter::successors(Some(self), |environment| environment.frame.parent.as_ref())
            .find_map(|environment| environment.find_in_frame(var))
    }

    fn find_in_frame(&self, var: Var) -> Option<RefMut<'_, Value>> {
        let definitions: RefMut<Definitions> = self.frame.definitions.borrow_mut();
        let mut slot: usize = *definitions.latest.get(&var)?;
        while slot >= self.visible {
            slot = definitions.slots[slot].shadowed?;
        }
        Some(RefMut::map(definitions, |definitions| &mut definitions.slots[slot].value))
    }

    /// Ends the scope of the innermost frame, and frees it unless a closure has carried it out.
    pub fn leave(self, captured: &mut Captured, meter: &Meter) -> Outcome<()> {
        let holders: usize = Rc::strong_count(&self.frame) - 1;
        if holders == 0 || holders == self.own_closures() {
            self.frame.definitions.take();
            return Ok(());
        }
        captured.frames.push(self.frame);
        meter.charge::<Frame>(&mut captured.charge, captured.frames.len())
    }

    /// How many closures over the innermost frame that frame itself holds.
    fn own_closures(&self) -> usize {
        let definitions: Ref<Definitions> = self.frame.definitions.borrow();
        let is_own = |slot: &&Slot| matches!(&slot.value, Value::Closure(closure) if Rc::ptr_eq(&closure.environment.frame, &self.frame));
        definitions.slots.iter().filter(is_own).count()
    }
}

impl Drop for Captured {
    fn drop(&mut self) {
        for frame in &self.frames {
            frame.definitions.take();
        }
    }
}
