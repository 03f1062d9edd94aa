//! Owned copies of a loop's variables, which lend them out again in the types that they had.
//!
//! `probe(&x).parts(&x)` sees through a reference or a slice, and `probe(&parts).save(parts)` copies what is there.

use crate::Scalar;
use crate::bridge::rungs;
use crate::convert::{Convert, Mapping, inspect, same_type};
use std::any::type_name;
use std::marker::PhantomData;

/// Copies of some variables. A list of them is a chain of pairs that ends in `()`.
pub trait Saved<Mode>: 'static {
    /// Another copy.
    fn duplicate(&self) -> Self;

    /// Replaces each float that is in the mode, in an order that depends on the value alone.
    fn map_floats(&mut self, map: &mut dyn FnMut(Mode) -> Mode);
}

impl<Mode> Saved<Mode> for () {
    fn duplicate(&self) {}

    fn map_floats(&mut self, _: &mut dyn FnMut(Mode) -> Mode) {}
}

impl<Mode, First: Saved<Mode>, Rest: Saved<Mode>> Saved<Mode> for (First, Rest) {
    fn duplicate(&self) -> Self {
        (self.0.duplicate(), self.1.duplicate())
    }

    fn map_floats(&mut self, map: &mut dyn FnMut(Mode) -> Mode) {
        self.0.map_floats(map);
        self.1.map_floats(map);
    }
}

/// The variable holds its one part.
pub enum Owned {}
/// The variable refers to its one part.
pub enum Reference {}
/// The variable refers to a slice of parts.
pub enum Slice {}

/// What a variable holds or refers to.
pub struct Parts<'place, Part, Access>(&'place [Part], PhantomData<Access>);

rungs! {
    "What a variable holds or refers to."
    Rung0 [Part] (&[Part], ())
    pub fn parts<'place>(&self, variable: &'place &[Part]) -> Parts<'place, Part, Slice> {
        Parts(variable, PhantomData)
    }
    Rung1 [Part] (&mut [Part], ())
    pub fn parts<'place>(&self, variable: &'place &mut [Part]) -> Parts<'place, Part, Slice> {
        Parts(variable, PhantomData)
    }
    Rung2 [Part] (&Part, ())
    pub fn parts<'place>(&self, variable: &'place &Part) -> Parts<'place, Part, Reference> {
        Parts(std::slice::from_ref(*variable), PhantomData)
    }
    Rung3 [Part] (&mut Part, ())
    pub fn parts<'place>(&self, variable: &'place &mut Part) -> Parts<'place, Part, Reference> {
        Parts(std::slice::from_ref(&**variable), PhantomData)
    }
    Rung10 [Part] (Part, ())
    pub fn parts<'place>(&self, variable: &'place Part) -> Parts<'place, Part, Owned> {
        Parts(std::slice::from_ref(variable), PhantomData)
    }
}

type MapFloats<Mode, Part> = fn(&mut [Part], &mut dyn FnMut(Mode) -> Mode);

/// A copy of one variable.
pub struct Variable<Mode, Part, Access> {
    parts: Vec<Part>,
    duplicate: fn(&Part) -> Part,
    map_floats: MapFloats<Mode, Part>,
    access: PhantomData<Access>,
}

impl<Mode, Part, Access> Variable<Mode, Part, Access> {
    fn new(parts: &[Part], duplicate: fn(&Part) -> Part, map_floats: MapFloats<Mode, Part>) -> Self {
        Variable { parts: parts.iter().map(duplicate).collect(), duplicate, map_floats, access: PhantomData }
    }
}

impl<Mode: 'static, Part: 'static, Access: 'static> Saved<Mode> for Variable<Mode, Part, Access> {
    fn duplicate(&self) -> Self {
        Variable::new(&self.parts, self.duplicate, self.map_floats)
    }

    fn map_floats(&mut self, map: &mut dyn FnMut(Mode) -> Mode) {
        (self.map_floats)(&mut self.parts, map);
    }
}

fn are_one<First, Second>() -> bool {
    typeid::of::<First>() == typeid::of::<Second>()
}

fn mapped<Mode: Scalar, Part: Convert<Mode>>(part: &Part, map: &mut dyn FnMut(Mode) -> Mode) -> Part {
    same_type(part.convert(&mut Mapping::new(|float: Mode, _: bool| map(float)))).ok().expect("it is a twin")
}

#[cold]
#[track_caller]
fn cannot_copy(name: &str, reason: &str) -> ! {
    panic!("adjoin: a checkpointed loop uses `{name}`, which cannot be copied for running the loop again: {reason}")
}

// A copy of a shared cell would miss the writes to it, so a variable must be `Sync`.
rungs! {
    "A copy of the variable that has this name."
    Rung0 [Part: Convert<Mode> + Sync, Access] (Parts<'_, Part, Access>, ())
    pub fn save(&self, parts: Parts<'_, Part, Access>, name: &str) -> Variable<Mode, Part, Access> {
        if are_one::<Part, Part::Plain>() {
            return Variable::new(parts.0, |part| same_type(inspect(part)).ok().expect("it is plain"), |_, _| ());
        }
        if !are_one::<Part, Part::In<Mode>>() {
            cannot_copy(name, "it holds both constant and differentiated floats, so give each a variable of its own");
        }
        let map_floats: MapFloats<Mode, Part> = |parts, map| parts.iter_mut().for_each(|part| *part = mapped(part, map));
        Variable::new(parts.0, |part| mapped(part, &mut |float: Mode| float), map_floats)
    }
    Rung1 [Part: Clone + Sync, Access] (Parts<'_, Part, Access>, ())
    pub fn save(&self, parts: Parts<'_, Part, Access>, name: &str) -> Variable<Mode, Part, Access> {
        if [type_name::<Mode>(), "{{closure}}"].iter().any(|holder| type_name::<Part>().contains(holder)) {
            cannot_copy(name, "it may hold differentiated values, in a type that does not derive `Differentiable`");
        }
        Variable::new(parts.0, Part::clone, |_, _| ())
    }
    Rung10 [Part, Access] (Parts<'_, Part, Access>, ())
    pub fn save(&self, _: Parts<'_, Part, Access>, name: &str) -> Variable<Mode, Part, Access> {
        cannot_copy(name, "its type must be `Sync`, and `Differentiable` or `Clone`")
    }
}

/// Takes a variable back after a step.
pub struct Lender<'copy, Part>(&'copy mut Vec<Part>);

impl<Part> Lender<'_, Part> {
    /// Takes it back.
    #[inline]
    pub fn take_back(self, variable: Part) {
        self.0.push(variable);
    }
}

/// Stands in for a [`Lender`] where the variable is a reference.
pub struct Borrowed;

impl Borrowed {
    /// Ends the borrow.
    #[inline]
    pub fn take_back<Variable>(self, _: Variable) {}
}

impl<Mode, Part> Variable<Mode, Part, Owned> {
    /// The variable, for a step that may change it.
    #[inline]
    pub fn lend_mut(&mut self) -> (Part, Lender<'_, Part>) {
        (self.parts.pop().expect("the last step gave it back"), Lender(&mut self.parts))
    }

    /// The variable, for a step that reads it.
    #[inline]
    pub fn lend(&mut self) -> (Part, Lender<'_, Part>) {
        self.lend_mut()
    }

    /// Puts the copy in place of the variable.
    pub fn restore(mut self, variable: &mut Part) {
        *variable = self.lend_mut().0;
    }
}

macro_rules! references {
    ($($access:ident => $target:ty, $index:expr;)*) => {$(
        impl<Mode, Part> Variable<Mode, Part, $access> {
            /// The variable, for a step that may write through it.
            #[inline]
            pub fn lend_mut(&mut self) -> (&mut $target, Borrowed) {
                (&mut self.parts[$index], Borrowed)
            }

            /// The variable, for a step that reads it.
            #[inline]
            pub fn lend(&mut self) -> (&$target, Borrowed) {
                (&self.parts[$index], Borrowed)
            }
        }
    )*};
}

references! { Reference => Part, 0; Slice => [Part], ..; }

impl<Mode, Part> Variable<Mode, Part, Reference> {
    /// Puts the copy where the variable refers to.
    pub fn restore(mut self, target: &mut Part) {
        std::mem::swap(target, &mut self.parts[0]);
    }
}

impl<Mode, Part> Variable<Mode, Part, Slice> {
    /// Puts the copy where the variable refers to.
    pub fn restore(mut self, target: &mut [Part]) {
        target.swap_with_slice(&mut self.parts);
    }
}

/// Borrows a variable, or reborrows it if it is a `&mut` itself, which then need not be declared `mut`.
pub trait Place {
    /// The variable, or what it refers to.
    #[inline]
    fn __adjoin_place(&mut self) -> &mut Self {
        self
    }
}

impl<Value: ?Sized> Place for Value {}
