//! Lets a user's pullback borrow its arguments although it runs after their owner has returned.

use crate::bridge::rungs;
use crate::convert::{Convert, inspect};
use std::any::Any;
use std::borrow::Borrow;
use std::cell::OnceCell;
use std::rc::Rc;

/// A pullback that may borrow from a [`Keeper`].
pub type Back<'keeper, Output, Gradient> = Box<dyn Fn(Output) -> Gradient + 'keeper>;

/// A list of copies, which grows through a shared reference.
#[derive(Default)]
pub struct Keeper(OnceCell<(Box<dyn Any>, Box<Keeper>)>);

impl Keeper {
    fn keep<Value: 'static>(&self, value: Value) -> &Value {
        if let Some((_, rest)) = self.0.get() {
            return rest.keep(value);
        }
        let (kept, _) = self.0.get_or_init(|| (Box::new(value), Box::default()));
        kept.downcast_ref().expect("the value was put there just now")
    }

    /// What a rule returned, with its pullback tied to this keeper.
    pub fn hold<'keeper, Output, Gradient>(
        &'keeper self,
        (output, back): (Output, impl Fn(Output) -> Gradient + 'keeper),
    ) -> (Output, Back<'keeper, Output, Gradient>) {
        (output, Box::new(back))
    }
}

/// A pullback together with what it borrows.
pub(super) struct Kept<Output, Gradient> {
    // Fields drop in order, so the pullback goes first.
    back: Back<'static, Output, Gradient>,
    _keeper: Rc<Keeper>,
}

impl<Output, Gradient> Kept<Output, Gradient> {
    /// Runs a rule with a new keeper.
    pub(super) fn run(rule: impl FnOnce(&Keeper) -> (Output, Back<'_, Output, Gradient>)) -> (Output, Self) {
        let keeper: Rc<Keeper> = Rc::default();
        let (output, back): (Output, Back<'_, Output, Gradient>) = rule(&keeper);
        // SAFETY: `rule` works for any lifetime of the keeper, so that is all the pullback can borrow from, and neither
        // `Output` nor `Gradient` can. The keeper does not move, is never written where it is borrowed, and drops last.
        let back: Back<'static, Output, Gradient> = unsafe { std::mem::transmute(back) };
        (output, Kept { back, _keeper: keeper })
    }

    pub(super) fn call(&self, cotangent: Output) -> Gradient {
        (self.back)(cotangent)
    }
}

rungs! {
    "A copy that lasts as long as the pullback, or the value itself if it cannot be copied."
    Rung0 [Value: ToOwned<Owned: 'static> + ?Sized] (Value, ())
    pub fn kept_in<'keeper>(&self, value: &Value, keeper: &'keeper Keeper) -> &'keeper Value {
        keeper.keep(value.to_owned()).borrow()
    }
    Rung1 [Value: Convert<Mode, Plain = Value> + 'static] (Value, ())
    pub fn kept_in<'keeper>(&self, value: &Value, keeper: &'keeper Keeper) -> &'keeper Value {
        keeper.keep(inspect(value))
    }
    Rung2 [Item: Convert<Mode, Plain = Item> + 'static] ([Item], ())
    pub fn kept_in<'keeper>(&self, items: &[Item], keeper: &'keeper Keeper) -> &'keeper [Item] {
        keeper.keep::<Vec<Item>>(items.iter().map(inspect).collect()).as_slice()
    }
    Rung10 [Value: ?Sized] (Value, ())
    pub fn kept_in<'call>(&self, value: &'call Value, _: &Keeper) -> &'call Value {
        value
    }
}
