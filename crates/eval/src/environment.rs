//! Environments, as chains of frames.
//!
//! A frame grows with each definition. An environment sees only the definitions that were made before it was taken,
//! so a closure's scope is lexical although it shares the frame with what follows.

use crate::Value;
use crate::error::Outcome;
use crate::limits::{Charge, Meter};
use adjoin_ir::Var;
use slotmap::SecondaryMap;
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
    slots: RefCell<Vec<(Var, Value)>>,
    _charge: Charge,
}

/// The slots in which each variable has been defined, in any frame. A search looks only there, and mostly at one.
#[derive(Default)]
pub(crate) struct Slots(SecondaryMap<Var, (usize, Vec<usize>)>);

/// Frames that closures may still use after their scope has ended.
///
/// Such a frame is often part of a cycle, and of a chain too long to drop by recursion. So all are kept, and are
/// emptied together in the end.
#[derive(Default)]
pub(crate) struct Captured(Vec<Rc<Frame>>);

impl Environment {
    /// This environment with a new frame, which has room for `count` definitions.
    pub fn extend(&self, count: usize, meter: &Meter) -> Outcome<Self> {
        let mut charge: Charge = Charge::default();
        meter.charge::<u8>(&mut charge, size_of::<Frame>() + count * size_of::<(Var, Value)>())?;
        let slots: RefCell<Vec<(Var, Value)>> = RefCell::new(Vec::with_capacity(count));
        Ok(Self { frame: Rc::new(Frame { parent: Some(self.clone()), slots, _charge: charge }), visible: 0 })
    }

    /// Adds a variable to the innermost frame.
    pub fn define(&mut self, var: Var, value: Value, known: &mut Slots) {
        match known.0.get_mut(var) {
            Some((first, others)) if *first != self.visible && !others.contains(&self.visible) => {
                others.push(self.visible);
            }
            Some(_) => {}
            None => _ = known.0.insert(var, (self.visible, Vec::new())),
        }
        self.frame.slots.borrow_mut().push((var, value));
        self.visible += 1;
    }

    /// The place of the innermost definition of `var`, to read or to assign.
    pub fn find(&self, var: Var, known: &Slots) -> Option<RefMut<'_, Value>> {
        let (first, others): &(usize, Vec<usize>) = known.0.get(var)?;
        let mut environment: &Self = self;
        loop {
            let slots: RefMut<Vec<(Var, Value)>> = environment.frame.slots.borrow_mut();
            let holds = |slot: usize| slot < environment.visible && slots[slot].0 == var;
            let mut latest: Option<usize> = if holds(*first) { Some(*first) } else { None };
            if !others.is_empty() {
                latest = latest.max(others.iter().copied().filter(|&slot| holds(slot)).max());
            }
            if let Some(slot) = latest {
                return Some(RefMut::map(slots, |slots| &mut slots[slot].1));
            }
            environment = environment.frame.parent.as_ref()?;
        }
    }

    /// Ends the scope of the innermost frame, and frees it unless a closure has carried it out.
    pub fn leave(self, captured: &mut Captured) {
        let holders: usize = Rc::strong_count(&self.frame) - 1;
        if holders == 0 || holders == self.own_closures() {
            self.frame.slots.take();
        } else {
            captured.0.push(self.frame);
        }
    }

    /// How many closures over the innermost frame that frame itself holds.
    fn own_closures(&self) -> usize {
        let slots: Ref<Vec<(Var, Value)>> = self.frame.slots.borrow();
        let is_own = |value: &Value| match value {
            Value::Closure(closure) => Rc::ptr_eq(&closure.environment.frame, &self.frame),
            _ => false,
        };
        slots.iter().filter(|(_, value)| is_own(value)).count()
    }
}

impl Drop for Captured {
    fn drop(&mut self) {
        for frame in &self.0 {
            frame.slots.take();
        }
    }
}
