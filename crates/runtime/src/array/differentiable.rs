//! The gradient of an array is an owned array of the same shape. Floats are listed row after row, in any layout.

use super::deferred::take_gradient;
use super::layout::Layout;
use crate::Differentiable;
use ndarray::{ArcArray, Array, ArrayRef, ArrayView, ArrayViewMut, CowArray, Dimension};

impl<Item: Differentiable, Dim: Dimension> Differentiable for ArrayRef<Item, Dim> {
    type Gradient = Array<Item::Gradient, Dim>;

    #[inline]
    fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
        self.iter().for_each(|item| item.for_each_float(visit));
    }
    #[inline]
    fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
        self.iter_mut().for_each(|item| item.update_floats(update));
    }
    #[inline]
    fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient {
        let items: Vec<Item::Gradient> = match self.as_slice() {
            Some(items) => take_gradient(items).unwrap_or_else(|| items.gradient_from(next)),
            None => self.iter().map(|item| item.gradient_from(next)).collect(),
        };
        Layout::new(self.raw_dim(), false).filled(items)
    }
    #[inline]
    fn refill(&self, gradient: &mut Self::Gradient, next: &mut impl FnMut() -> f64) {
        if let Some(items) = self.as_slice().and_then(take_gradient) {
            *gradient = Layout::new(self.raw_dim(), false).filled(items);
        } else if self.shape() != gradient.shape() {
            *gradient = self.gradient_from(next);
        } else if let (Some(items), Some(gradients)) = (self.as_slice(), gradient.as_slice_mut()) {
            items.iter().zip(gradients).for_each(|(item, gradient)| item.refill(gradient, next));
        } else {
            self.iter().zip(gradient).for_each(|(item, gradient)| item.refill(gradient, next));
        }
    }
    fn fits(&self, gradient: &Self::Gradient) -> bool {
        self.shape() == gradient.shape() && self.iter().zip(gradient).all(|(item, gradient)| item.fits(gradient))
    }
}

/// Each entry gives a kind of array, what its items need besides, and how to update it.
macro_rules! arrays {
    ($($array:ty [$($bound:tt)*], |$this:ident, $update:ident| $updated:expr;)*) => {$(
        impl<Item: Differentiable $($bound)*, Dim: Dimension> Differentiable for $array {
            type Gradient = Array<Item::Gradient, Dim>;

            #[inline]
            fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
                ArrayRef::for_each_float(self, visit);
            }
            #[inline]
            fn update_floats(&mut self, $update: &mut impl FnMut(f64) -> f64) {
                let $this: &mut Self = self;
                $updated
            }
            #[inline]
            fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient {
                ArrayRef::gradient_from(self, next)
            }
            #[inline]
            fn refill(&self, gradient: &mut Self::Gradient, next: &mut impl FnMut() -> f64) {
                ArrayRef::refill(self, gradient, next);
            }
            fn fits(&self, gradient: &Self::Gradient) -> bool {
                ArrayRef::fits(self, gradient)
            }
        }
    )*};
}

arrays! {
    Array<Item, Dim> [], |this, update| ArrayRef::update_floats(this, update);
    ArrayViewMut<'_, Item, Dim> [], |this, update| ArrayRef::update_floats(this, update);
    ArcArray<Item, Dim> [+ Clone], |this, update| ArrayRef::update_floats(this, update);
    CowArray<'_, Item, Dim> [+ Clone], |this, update| ArrayRef::update_floats(this, update);
    ArrayView<'_, Item, Dim> [], |this, update| <&ArrayRef<Item, Dim>>::update_floats(&mut &**this, update);
}
