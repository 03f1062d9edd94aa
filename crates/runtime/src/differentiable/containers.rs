//! The gradients of floats and of the standard library's types.

use super::Differentiable;
use crate::Width;
use crate::convert::{in_key_order, with_tuples};
use crate::fill::{mapped_array, mapped_slice};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

macro_rules! floats {
    ($($float:ident)*) => {$(
        impl Differentiable for $float {
            type Gradient = $float;

            #[inline]
            fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
                visit(self.widen());
            }
            #[inline]
            fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
                *self = Width::nearest(update(self.widen()));
            }
            #[inline]
            fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> $float {
                Width::nearest(next())
            }
            fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
                paths.push(name.to_owned());
            }
            #[inline]
            fn fits(&self, _: &$float) -> bool {
                true
            }
        }
    )*};
}

floats!(f64 f32);

/// Each entry gives a sequence, its gradient, and how to make that from the items' gradients.
macro_rules! sequences {
    ($([$($generics:tt)*] $sequence:ty => $gradient:ty, |$this:ident, $each:ident| $built:expr;)*) => {$(
        impl<Item: Differentiable, $($generics)*> Differentiable for $sequence {
            type Gradient = $gradient;

            #[inline]
            fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
                for item in self.iter() {
                    item.for_each_float(visit);
                }
            }
            #[inline]
            fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
                self.iter_mut().for_each(|item| item.update_floats(update));
            }
            #[inline]
            fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> $gradient {
                let ($this, $each) = (self, |item: &Item| item.gradient_from(next));
                $built
            }
            #[inline]
            fn refill(&self, gradient: &mut $gradient, next: &mut impl FnMut() -> f64) {
                if self.iter().len() == gradient.iter().len() {
                    for (item, gradient) in self.iter().zip(gradient) {
                        item.refill(gradient, next);
                    }
                } else {
                    *gradient = self.gradient_from(next);
                }
            }
            fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
                self.iter().enumerate().for_each(|(index, item)| item.push_paths(&format!("{name}[{index}]"), paths));
            }
            #[inline]
            fn fits(&self, gradient: &$gradient) -> bool {
                self.iter().len() == gradient.iter().len()
                    && self.iter().zip(gradient).all(|(item, gradient)| item.fits(gradient))
            }
        }
    )*};
}

sequences! {
    [] [Item] => Vec<Item::Gradient>, |this, each| mapped_slice(this, each);
    [] Vec<Item> => Vec<Item::Gradient>, |this, each| mapped_slice(this, each);
    [] VecDeque<Item> => VecDeque<Item::Gradient>, |this, each| this.iter().map(each).collect();
    [const LENGTH: usize] [Item; LENGTH] => [Item::Gradient; LENGTH], |this, each| mapped_array(this, each);
    [] Option<Item> => Option<Item::Gradient>, |this, each| this.as_ref().map(each);
}

/// Pointers whose gradient is that of their target. Each entry says how to reach the target for writing.
macro_rules! pointers {
    ($([$($generics:tt)*] $pointer:ty => $target:ty, |$this:ident| $unique:expr;)*) => {$(
        impl<$($generics)*> Differentiable for $pointer {
            type Gradient = <$target as Differentiable>::Gradient;

            #[inline]
            fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
                <$target>::for_each_float(self, visit);
            }
            fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
                let $this: &mut Self = self;
                let unique: Option<&mut $target> = $unique;
                match unique {
                    Some(target) => target.update_floats(update),
                    None => assert!(
                        self.float_count() == 0,
                        "adjoin: floats that are borrowed or shared cannot be updated: \
                         own them, or mark their field `#[adjoin(constant)]`"
                    ),
                }
            }
            #[inline]
            fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient {
                <$target>::gradient_from(self, next)
            }
            #[inline]
            fn refill(&self, gradient: &mut Self::Gradient, next: &mut impl FnMut() -> f64) {
                <$target>::refill(self, gradient, next);
            }
            fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
                <$target>::push_paths(self, name, paths);
            }
            fn fits(&self, gradient: &Self::Gradient) -> bool {
                <$target>::fits(self, gradient)
            }
        }
    )*};
}

pointers! {
    [Target: Differentiable + ?Sized] &Target => Target, |_this| None;
    [Target: Differentiable + ?Sized] Rc<Target> => Target, |this| Rc::get_mut(this);
    [Target: Differentiable + ?Sized] Arc<Target> => Target, |this| Arc::get_mut(this);
    [Item: Differentiable] Box<[Item]> => [Item], |this| Some(this);
}

/// The gradient keeps the box, which a recursive type needs.
impl<Target: Differentiable> Differentiable for Box<Target> {
    type Gradient = Box<Target::Gradient>;

    fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
        Target::for_each_float(self, visit);
    }
    fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
        Target::update_floats(self, update);
    }
    fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient {
        Box::new(Target::gradient_from(self, next))
    }
    fn refill(&self, gradient: &mut Self::Gradient, next: &mut impl FnMut() -> f64) {
        Target::refill(self, gradient, next);
    }
    fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
        Target::push_paths(self, name, paths);
    }
    fn fits(&self, gradient: &Self::Gradient) -> bool {
        Target::fits(self, gradient)
    }
}

macro_rules! maps {
    ($($map:ident [$($bound:tt)*] $ordered:path;)*) => {$(
        impl<Key: Clone + Debug + $($bound)*, Item: Differentiable> Differentiable for $map<Key, Item> {
            type Gradient = $map<Key, Item::Gradient>;

            fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
                $ordered(self).for_each(|(_, item)| item.for_each_float(visit));
            }
            fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
                $ordered(self).for_each(|(_, item)| item.update_floats(update));
            }
            fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient {
                $ordered(self).map(|(key, item)| (key.clone(), item.gradient_from(next))).collect()
            }
            fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
                $ordered(self).for_each(|(key, item)| item.push_paths(&format!("{name}[{key:?}]"), paths));
            }
            fn fits(&self, gradient: &Self::Gradient) -> bool {
                self.len() == gradient.len()
                    && self.iter().all(|(key, item)| gradient.get(key).is_some_and(|gradient| item.fits(gradient)))
            }
        }
    )*};
}

maps! {
    BTreeMap [Ord] IntoIterator::into_iter;
    HashMap [Hash + Eq] in_key_order;
}

macro_rules! tuple {
    ($($part:ident $index:tt)*) => {
        impl<$($part: Differentiable),*> Differentiable for ($($part,)*) {
            type Gradient = ($($part::Gradient,)*);

            #[inline]
            fn for_each_float(&self, visit: &mut impl FnMut(f64)) {
                $(self.$index.for_each_float(visit);)*
            }
            #[inline]
            fn update_floats(&mut self, update: &mut impl FnMut(f64) -> f64) {
                $(self.$index.update_floats(update);)*
            }
            #[inline]
            fn gradient_from(&self, next: &mut impl FnMut() -> f64) -> Self::Gradient {
                ($(self.$index.gradient_from(next),)*)
            }
            #[inline]
            fn refill(&self, gradient: &mut Self::Gradient, next: &mut impl FnMut() -> f64) {
                $(self.$index.refill(&mut gradient.$index, next);)*
            }
            fn push_paths(&self, name: &str, paths: &mut Vec<String>) {
                $(self.$index.push_paths(&format!("{name}.{}", $index), paths);)*
            }
            fn fits(&self, gradient: &Self::Gradient) -> bool {
                $(self.$index.fits(&gradient.$index))&&*
            }
        }
    };
}

with_tuples!(tuple);
