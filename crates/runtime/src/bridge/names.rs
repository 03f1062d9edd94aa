//! Ways for generated code to name a twin or a gradient from the user's own names.

use crate::convert::Convert;
use crate::{Differentiable, Linear, Scalar};
use std::marker::PhantomData;

/// The number of a marked function.
pub struct Id<const NUMBER: u64>;

/// Ties a function's number to the hidden type that holds its twin. With one impl per number, rustc infers that type.
pub trait Names<Companion> {
    /// The hidden type.
    type Companion;
}

/// A type that derives `Differentiable`.
pub trait Derived {
    /// Its twin, with the same generic arguments.
    type Twin<Mode: Scalar>;
}

/// The twin of a type that derives `Differentiable`.
pub type TwinOf<Plain, Mode> = <Plain as Derived>::Twin<Mode>;

/// A question about a type, whose constants are true where it meets their bounds and [`Otherwise`] false.
pub struct Named<Value: ?Sized>(PhantomData<Value>);

impl<Value: Convert<f64>> Named<Value> {
    /// Whether the type has a twin.
    pub const CONVERTS: bool = true;
}

impl<Value: Differentiable + Convert<f64>> Named<Value> {
    /// Whether the type has a gradient.
    pub const VARIES: bool = true;
}

/// The answers of [`Named`] for a type that does not meet the bounds.
pub trait Otherwise {
    /// The type has no twin.
    const CONVERTS: bool = false;
    /// The type has no gradient.
    const VARIES: bool = false;
}

impl<Value: ?Sized> Otherwise for Named<Value> {}

/// The twin of `Plain` if it `CONVERTS`, and otherwise `Fallback`.
pub type Select<Mode, Plain, Fallback, const CONVERTS: bool> = <Plain as IsConvertible<CONVERTS>>::Twin<Mode, Fallback>;

/// The choice behind [`Select`].
pub trait IsConvertible<const CONVERTS: bool> {
    /// The chosen type.
    type Twin<Mode: Scalar, Fallback: ?Sized>: ?Sized;
}

impl<Plain: Convert<f64>> IsConvertible<true> for Plain {
    type Twin<Mode: Scalar, Fallback: ?Sized> = Plain::In<Mode>;
}

impl<Plain: ?Sized> IsConvertible<false> for Plain {
    type Twin<Mode: Scalar, Fallback: ?Sized> = Fallback;
}

/// The twin of a type that is `DERIVED`, and otherwise the type.
pub trait SelectTwin<const DERIVED: bool> {
    /// The chosen type.
    type Twin<Mode: Scalar>: ?Sized;
}

impl<Value: Derived> SelectTwin<true> for Value {
    type Twin<Mode: Scalar> = Value::Twin<Mode>;
}

impl<Value: ?Sized> SelectTwin<false> for Value {
    type Twin<Mode: Scalar> = Value;
}

/// The gradient of a field if it `VARIES`, and otherwise `()`.
pub type SelectGradient<Field, const VARIES: bool> = <Field as IsDifferentiable<VARIES>>::Gradient;

/// [`Differentiable`] for a field that `VARIES`, and nothing for one that does not.
pub trait IsDifferentiable<const VARIES: bool> {
    /// See [`Differentiable::Gradient`].
    type Gradient: Linear;
    /// See [`Differentiable::for_each_float`].
    fn for_each_float(&self, _: &mut impl FnMut(f64)) {}
    /// See [`Differentiable::update_floats`].
    fn update_floats(&mut self, _: &mut impl FnMut(f64) -> f64) {}
    /// See [`Differentiable::gradient_from`].
    fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient;
    /// See [`Differentiable::refill`].
    fn refill(&self, _: &mut Self::Gradient, _: &mut impl FnMut() -> f64) {}
    /// See [`Differentiable::push_paths`].
    fn push_paths(&self, _: &str, _: &mut Vec<String>) {}
    /// See [`Differentiable::fits`].
    fn fits(&self, _: &Self::Gradient) -> bool {
        true
    }
}

impl<Field: Differentiable> IsDifferentiable<true> for Field {
    type Gradient = Field::Gradient;

    #[inline]
    fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
        Differentiable::for_each_float(self, visit);
    }
    #[inline]
    fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
        Differentiable::update_floats(self, update);
    }
    #[inline]
    fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Field::Gradient {
        Differentiable::gradient_from(self, next)
    }
    #[inline]
    fn refill(&self, gradient: &mut Field::Gradient, next: &mut impl FnMut() -> f64) {
        Differentiable::refill(self, gradient, next);
    }
    fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
        Differentiable::push_paths(self, name, paths);
    }
    fn fits(&self, gradient: &Field::Gradient) -> bool {
        Differentiable::fits(self, gradient)
    }
}

impl<Field> IsDifferentiable<false> for Field {
    type Gradient = ();

    fn gradient_from(&self, _: &mut impl FnMut() -> f64) {}
}

/// `Value`, written so that it counts as a use of the parameter `Used`.
pub type Using<Used, Value> = <Used as Erase>::Second<Value>;

/// The projection behind [`Using`].
pub trait Erase {
    /// `Value` itself.
    type Second<Value>;
}

impl<Used> Erase for Used {
    type Second<Value> = Value;
}

/// The type of a function's item.
#[diagnostic::on_unimplemented(
    message = "adjoin: this variable hides a marked function of the same name",
    note = "rename the variable, and write its closure inside the operator"
)]
pub trait IsItem<Item> {}

#[diagnostic::do_not_recommend]
impl<Item> IsItem<Item> for Item {}

/// Compiles only if a name means the same with and without the variables in scope.
#[inline(always)]
pub fn is_item<Item>(_: &Item, _: &impl IsItem<Item>) {}
