//! Parameters and their gradients, as users and solvers handle them.

#[cfg(feature = "approx")]
mod approximate;
mod containers;
mod features;
#[cfg(feature = "serde")]
pub(crate) mod serialized;

#[cfg(feature = "approx")]
pub use approximate::Approx;

use std::fmt::Debug;

/// The type of the gradient by a `Value`.
pub type Gradient<Value> = <Value as Differentiable>::Gradient;

/// A value that a function can be differentiated by. Derive it for types of your own.
///
/// A value and its gradient list their floats in the same order. Fields that are marked constant are left out.
#[diagnostic::on_unimplemented(
    message = "adjoin: `{Self}` is not differentiable",
    note = "add `#[derive(adjoin::Differentiable)]` to each type of your own in it, or mark it `#[adjoin(constant)]`"
)]
pub trait Differentiable {
    /// The same shape, owned, with `()` for each part that has no derivative.
    type Gradient: Linear;

    /// Calls `visit` with each float.
    fn for_each_float(&self, visit: &mut impl FnMut(f64));

    /// Replaces each float with what `update` makes of it.
    ///
    /// # Panics
    /// If some floats are behind a shared reference.
    fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64);

    /// A gradient of this value's shape, with floats from `next`.
    fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient;

    /// [`gradient_from`](Self::gradient_from) into the memory of another gradient.
    #[inline]
    fn refill(&self, gradient: &mut Self::Gradient, next: &mut impl FnMut() -> f64) {
        *gradient = self.gradient_from(next);
    }

    /// Whether the gradient has this value's lengths, keys and variants.
    fn fits(&self, gradient: &Self::Gradient) -> bool;

    /// Adds the path of each float, such as `model.layers[1].bias[3]` if this value is called `model`.
    fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
        paths.extend((0..self.float_count()).map(|index| format!("{name}[{index}]")));
    }

    /// A gradient of this value's shape that is all zeros.
    #[inline]
    fn zero_gradient(&self) -> Self::Gradient {
        self.gradient_from(&mut || 0.0)
    }

    /// Gives a gradient this value's shape and sets it to zero.
    #[inline]
    fn reset_gradient(&self, gradient: &mut Self::Gradient) {
        self.refill(gradient, &mut || 0.0);
    }

    /// How many floats there are.
    #[inline]
    fn float_count(&self) -> usize {
        let mut count: usize = 0;
        self.for_each_float(&mut |_| count += 1);
        count
    }

    /// The floats in one vector.
    fn to_flat(&self) -> Vec<f64> {
        let mut flat: Vec<f64> = Vec::new();
        self.for_each_float(&mut |float| flat.push(float));
        flat
    }

    /// Sets the floats from a slice in the order of [`to_flat`](Self::to_flat).
    ///
    /// # Panics
    /// If the slice has another length.
    #[track_caller]
    fn set_flat(&mut self, flat: &[f64]) {
        let count: usize = self.float_count();
        assert!(flat.len() == count, "adjoin: the value has {count} floats, but the slice has {}", flat.len());
        let mut next = in_order(flat);
        self.update_floats(&mut |_| next());
    }

    /// Adds `factor` times the gradient, so a negative factor descends.
    ///
    /// # Panics
    /// If the gradient has another shape.
    #[track_caller]
    fn step(&mut self, gradient: &Self::Gradient, factor: f64) {
        let flat: Vec<f64> = flat_like(self, gradient);
        let mut next = in_order(&flat);
        self.update_floats(&mut |float| float + factor * next());
    }
}

/// The vector space of gradients.
pub trait Linear: Differentiable<Gradient = Self> + Clone + Debug + PartialEq {
    /// The zero of the same shape.
    #[must_use]
    fn zero(&self) -> Self {
        self.zero_gradient()
    }

    /// Adds another gradient.
    ///
    /// # Panics
    /// If it has another shape.
    #[track_caller]
    fn add(&mut self, other: &Self) {
        self.step(other, 1.0);
    }

    /// Multiplies by a number.
    fn scale(&mut self, factor: f64) {
        self.update_floats(&mut |float| factor * float);
    }

    /// The inner product.
    ///
    /// # Panics
    /// If the shapes differ.
    #[track_caller]
    fn dot(&self, other: &Self) -> f64 {
        let flat: Vec<f64> = flat_like(self, other);
        let mut next = in_order(&flat);
        let mut total: f64 = 0.0;
        self.for_each_float(&mut |float| total += float * next());
        total
    }
}

impl<Value: Differentiable<Gradient = Value> + Clone + Debug + PartialEq> Linear for Value {}

/// The floats of a gradient or direction, which must have the shape of `value`.
#[track_caller]
pub(crate) fn flat_like<Value: Differentiable + ?Sized>(value: &Value, gradient: &Value::Gradient) -> Vec<f64> {
    assert!(value.fits(gradient), "adjoin: the shapes differ: some length, key or variant is not the same in both");
    gradient.to_flat()
}

/// Hands out the items of a slice, one per call.
#[inline]
pub(crate) fn in_order<Item: Copy>(items: &[Item]) -> impl FnMut() -> Item {
    let mut items = items.iter();
    move || *items.next().expect("adjoin: an implementation of `Differentiable` lists its floats inconsistently")
}
