//! Gathers the arguments that hold floats: bare if there is one, and in a tuple if there are several.

use crate::bridge::rungs;
use crate::convert::{Convert, Leaves, Mapping, PlainSide, Settled, TwinSide, with_tuples};
use crate::{Differentiable, Scalar};

/// An argument that is differentiated.
pub struct Part<Argument>(pub Argument);

/// An argument that holds no floats, or whose type does not derive `Differentiable`.
pub struct NoPart;

impl<Argument> Part<Argument> {
    /// Whether the argument is differentiated.
    #[inline]
    pub fn is_varied(&self) -> bool {
        true
    }
}

impl NoPart {
    /// Whether the argument is differentiated.
    #[inline]
    pub fn is_varied(&self) -> bool {
        false
    }
}

/// A derived type or its twin whose fields are integers and text alone.
pub trait Floatless {}

impl<Target: Floatless + ?Sized> Floatless for &Target {}
impl<Item: Floatless> Floatless for [Item] {}
impl<Item: Floatless> Floatless for Vec<Item> {}
impl<Item: Floatless> Floatless for Option<Item> {}
impl<Item: Floatless, const LENGTH: usize> Floatless for [Item; LENGTH] {}

/// Adds an argument to a tuple of them.
#[diagnostic::on_unimplemented(message = "adjoin: more than 12 parameters hold floats: gather some in a tuple")]
pub trait Append<Next> {
    /// The tuple after that.
    type Longer;
    /// Adds the argument.
    fn append(self, next: Next) -> Self::Longer;
}

impl<Parts> Append<NoPart> for Parts {
    type Longer = Parts;

    #[inline]
    fn append(self, _: NoPart) -> Parts {
        self
    }
}

/// A tuple of one or more differentiated arguments.
#[diagnostic::on_unimplemented(
    message = "adjoin: no parameter is differentiable",
    note = "add `#[derive(adjoin::Differentiable)]` to the type of the parameter that holds the floats"
)]
pub trait Inputs {
    /// The tuple, or its only part.
    type Gathered;
    /// Unwraps a tuple of one.
    fn gathered(self) -> Self::Gathered;
}

macro_rules! tuple {
    ($only:ident $index:tt) => {
        tuple!(@append [] $only $index);
        tuple!(@inputs [$only] $only, |this| this.0);
    };
    ($($part:ident $index:tt)*) => {
        tuple!(@append [] $($part $index)*);
        tuple!(@inputs [$($part)*] Self, |this| this);
    };
    (@inputs [$($part:ident)*] $gathered:ty, |$this:ident| $value:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($part),*> Inputs for ($($part,)*) {
            type Gathered = $gathered;

            #[inline]
            fn gathered(self) -> $gathered {
                let $this: Self = self;
                $value
            }
        }
    };
    (@append [$($part:ident $index:tt)*] $last:ident $last_index:tt) => {
        impl<$($part,)* $last> Append<Part<$last>> for ($($part,)*) {
            type Longer = ($($part,)* $last,);

            #[inline]
            fn append(self, next: Part<$last>) -> Self::Longer {
                ($(self.$index,)* next.0,)
            }
        }
    };
    (@append [$($done:tt)*] $part:ident $index:tt $($rest:tt)+) => {
        tuple!(@append [$($done)* $part $index] $($rest)+);
    };
}

with_tuples!(tuple);

rungs! {
    "An argument of a call in plain code, if it is differentiated."
    Rung0 [Argument: Settled<TwinSide> + Settled<PlainSide>] (Argument, ())
    pub fn part(&self, _: &Argument) -> NoPart {
        NoPart
    }
    Rung1 [Argument: Floatless] (Argument, ())
    pub fn part(&self, _: &Argument) -> NoPart {
        NoPart
    }
    Rung2 [Argument: Convert<Mode> + Differentiable] (Argument, ())
    pub fn part<'call>(&self, argument: &'call Argument) -> Part<&'call Argument> {
        Part(argument)
    }
    Rung10 [Argument] (Argument, ())
    pub fn part(&self, _: &Argument) -> NoPart {
        NoPart
    }
}

rungs! {
    "An owned copy of an argument of a call inside a twin, if it is differentiated."
    Rung0 [Argument: Settled<TwinSide> + Settled<PlainSide>] (Argument, ())
    pub fn owned_part(&self, _: &Argument) -> NoPart {
        NoPart
    }
    Rung1 [Argument: Floatless] (Argument, ())
    pub fn owned_part(&self, _: &Argument) -> NoPart {
        NoPart
    }
    Rung2 [Item: Convert<Mode>] (&[Item], ())
    pub fn owned_part(&self, items: &[Item]) -> Part<Vec<Item::In<Mode>>> {
        Part(items.iter().map(copied).collect())
    }
    Rung3 [Argument: Convert<Mode>] (&Argument, ())
    pub fn owned_part(&self, argument: &Argument) -> Part<Argument::In<Mode>> {
        Part(copied(argument))
    }
    Rung4 [Argument: Convert<Mode>] (Argument, ())
    pub fn owned_part(&self, argument: &Argument) -> Part<Argument::In<Mode>> {
        Part(copied(argument))
    }
    Rung10 [Argument] (Argument, ())
    pub fn owned_part(&self, _: &Argument) -> NoPart {
        NoPart
    }
}

fn copied<Mode: Scalar, Argument: Convert<Mode>>(argument: &Argument) -> Argument::In<Mode> {
    argument.convert(&mut Mapping::new(|float: Mode, _: bool| float))
}

/// An argument that the twin can take as it is.
#[diagnostic::on_unimplemented(
    message = "adjoin: a method that is named by its path cannot take a `{Self}`",
    note = "differentiate a closure that calls the method"
)]
pub trait Shared: Clone {}

#[diagnostic::do_not_recommend]
impl<Argument: Clone> Shared for Argument {}

rungs! {
    "The argument in the operator's mode."
    Rung0 [Argument: Convert<Mode>] (Argument, ())
    pub fn enter<Target: Scalar>(
        &self,
        argument: &Argument,
        mapping: &mut Mapping<impl Leaves<Mode, Target>>,
    ) -> Argument::In<Target> {
        crate::convert::at_caller(|| argument.convert(mapping))
    }
    Rung10 [Argument] (Argument, ())
    pub fn enter<Target: Scalar>(&self, argument: &Argument, _: &mut Mapping<impl Leaves<Mode, Target>>) -> Argument
    where
        Argument: Shared,
    {
        argument.clone()
    }
}
