//! The drivers that take a direction: `jvp!` and `hvp!`.

use super::{Loss, Outcome, Point, TapeInputs};
use crate::convert::arena::Scope;
use crate::convert::{Convert, Leaves, Mapping};
use crate::kernel::Room;
use crate::{Dual, Real, Reverse, Scalar, Tape};
use std::borrow::Borrow;
use std::slice;

/// What can be given as a direction: a value of the gradient's type, or for a `Vec` any slice of its items.
#[diagnostic::on_unimplemented(message = "adjoin: a direction has the gradient's type, `{Gradient}`, not `{Self}`")]
pub trait Direction<Gradient> {
    /// The direction in the gradient's type.
    fn as_gradient(&self) -> impl Borrow<Gradient>;
}

impl<Gradient> Direction<Gradient> for Gradient {
    #[inline]
    fn as_gradient(&self) -> impl Borrow<Gradient> {
        self
    }
}

macro_rules! slices {
    ($([$($generics:tt)*] $slice:ty;)*) => {$(
        impl<Item: Clone, $($generics)*> Direction<Vec<Item>> for $slice {
            fn as_gradient(&self) -> impl Borrow<Vec<Item>> {
                self.to_vec()
            }
        }
    )*};
}

slices! { [] [Item]; [] &[Item]; [const LENGTH: usize] [Item; LENGTH]; }

/// The floats of a direction, in a room that keeps a few of them in registers.
#[inline(always)]
#[track_caller]
fn flatten<'room, At: Point>(
    point: &At,
    direction: &(impl Direction<At::Gradient> + ?Sized),
    room: &'room mut Room<At::Scalar>,
) -> &'room mut [At::Scalar] {
    let floats: &mut [At::Scalar] = room.zeros(point.float_count());
    let mut places: slice::IterMut<At::Scalar> = floats.iter_mut();
    point.visit_direction(direction.as_gradient().borrow(), |float| *places.next().expect("the shapes agree") = float);
    floats
}

/// Pairs each varied float with the next component of a direction.
pub struct Tangents<'direction, Outer>(slice::Iter<'direction, Outer>);

impl<Outer: Scalar> Leaves<Outer, Dual<Outer>> for Tangents<'_, Outer> {
    #[inline]
    fn map(&mut self, value: Outer, varied: bool) -> Dual<Outer> {
        if varied {
            Dual::new(value, [*self.0.next().expect("the direction has been checked")])
        } else {
            Dual::lift(value)
        }
    }
}

/// The driver of `jvp!`.
#[inline]
#[track_caller]
pub fn jvp<At: Point, Arguments, Twin: Convert<Dual<At::Scalar>, In<Dual<At::Scalar>> = Twin>, Output>(
    point: At,
    enter: impl FnOnce(&mut Mapping<Tangents<'_, At::Scalar>>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl Fn(Twin) -> Output,
    direction: &(impl Direction<At::Gradient> + ?Sized),
) -> (Output, Output) {
    let _scope: Scope = Scope::enter();
    let mut room: Room<At::Scalar> = Room::default();
    let direction: &[At::Scalar] = flatten(&point, direction, &mut room);
    let result: Twin = body(enter(&mut Mapping::new(Tangents(direction.iter()))));
    let tangent: Twin =
        result.convert(&mut Mapping::new(|float: Dual<At::Scalar>, _: bool| Dual::lift(float.tangents[0])));
    (leave(result), leave(tangent))
}

/// Makes each varied float the next input of a tape, paired with the next component of a direction.
pub struct TangentInputs<'call, Outer: Scalar>(TapeInputs, Tangents<'call, Outer>);

impl<Outer: Scalar> Leaves<Outer, Reverse<Dual<Outer>>> for TangentInputs<'_, Outer> {
    #[inline]
    fn map(&mut self, value: Outer, varied: bool) -> Reverse<Dual<Outer>> {
        self.0.map(Leaves::<Outer, Dual<Outer>>::map(&mut self.1, value, varied), varied)
    }
}

/// The driver of `hvp!`: forward mode over the gradient.
#[inline]
#[track_caller]
pub fn hvp<At: Point, Arguments, Twin: Loss<Reverse<Dual<At::Scalar>>>, Output: Outcome<At::Gradient>>(
    point: At,
    enter: impl FnOnce(&mut Mapping<TangentInputs<'_, At::Scalar>>) -> Arguments,
    body: impl FnOnce(Arguments) -> Twin,
    leave: impl FnOnce(Twin) -> Output,
    direction: &(impl Direction<At::Gradient> + ?Sized),
) -> Output::Gradient {
    let _scope: Scope = Scope::enter();
    let mut room: Room<At::Scalar> = Room::default();
    let floats: &mut [At::Scalar] = flatten(&point, direction, &mut room);
    let mut mapping: Mapping<TangentInputs<At::Scalar>> =
        Mapping::new(TangentInputs(TapeInputs::default(), Tangents(floats.iter())));
    let arguments: Arguments = enter(&mut mapping);
    let mut tape: Tape<Dual<At::Scalar>> = mapping.leaves.0.tape();
    let result: Twin = tape.record(|| body(arguments));
    let product: Option<At::Gradient> = result.loss().map(|loss| {
        let adjoints: &[Dual<At::Scalar>] = tape.sweep(|seeds| seeds.add(loss, Real::constant(1.0)));
        floats.iter_mut().zip(adjoints).for_each(|(float, adjoint)| *float = adjoint.tangents[0]);
        point.gradient(floats)
    });
    leave(result).gradient(product)
}

/// The mode around a kernel that computes in dual numbers and is the whole function, so that nothing is recorded.
pub type Untaped = Dual<Dual<f64>, 0>;

impl Leaves<f64, Untaped> for Tangents<'_, f64> {
    #[inline]
    fn map(&mut self, value: f64, varied: bool) -> Untaped {
        Dual::lift(self.map(value, varied))
    }
}

/// The driver of `hvp!` when `kernel` writes the product by itself. `None` means that it failed.
#[inline]
#[track_caller]
pub fn direct_product<At: Point<Scalar = f64>, Arguments>(
    point: &At,
    enter: impl FnOnce(&mut Mapping<Tangents<'_, f64>>) -> Arguments,
    kernel: impl FnOnce(Arguments, &mut At::Gradient) -> Option<Dual<f64>>,
    direction: &(impl Direction<At::Gradient> + ?Sized),
) -> Option<At::Gradient> {
    let _scope: Scope = Scope::enter();
    let mut room: Room<f64> = Room::default();
    let arguments: Arguments = enter(&mut Mapping::new(Tangents(flatten(point, direction, &mut room).iter())));
    let mut product: At::Gradient = point.zero();
    kernel(arguments, &mut product).map(|_| product)
}
