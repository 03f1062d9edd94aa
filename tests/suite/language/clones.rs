//! A `Clone` that is written by hand does in marked code what it does in plain code.

use crate::higher::assert_refused;
use adjoin::{Differentiable, differentiable, grad, value_and_grad};

#[derive(Differentiable)]
struct Filter {
    gain: f64,
    memory: f64,
    generation: u32,
}

impl Clone for Filter {
    fn clone(&self) -> Self {
        Filter { gain: self.gain, memory: 0.0, generation: self.generation + 1 }
    }
}

#[derive(Differentiable)]
struct Window<Item> {
    items: Vec<Item>,
    weight: f64,
}

#[differentiable]
impl<Item: Clone + Default> Clone for Window<Item> {
    fn clone(&self) -> Self {
        Self { items: vec![self.items[1].clone(), Item::default()], weight: 2.0 * self.weight }
    }
}

#[test]
fn a_clone_beside_its_type_is_followed() {
    let filters = value_and_grad!(|x: f64| {
        let copies = vec![Filter { gain: x, memory: x * x, generation: 1 }].clone();
        copies.iter().map(|copy| (copy.gain + copy.memory) * copy.generation as f64).sum::<f64>()
    });
    assert_eq!(filters(3.0), (6.0, 2.0));
    let window = grad!(|window: &Window<f64>| {
        let copy = window.clone();
        copy.weight * (copy.items[0] + copy.items[1])
    })(&Window { items: vec![5.0, 7.0], weight: 1.0 });
    assert_eq!(window.to_flat(), [0.0, 2.0, 14.0]);
}

#[derive(Differentiable)]
struct Distant(f64);

#[derive(Differentiable)]
struct Forgotten(f64);

mod elsewhere {
    #[adjoin::differentiable]
    impl Clone for super::Distant {
        fn clone(&self) -> Self {
            Self(self.0 * 3.0)
        }
    }

    impl Clone for super::Forgotten {
        fn clone(&self) -> Self {
            Self(0.0)
        }
    }
}

#[test]
fn a_clone_elsewhere_needs_the_attribute() {
    assert_eq!(grad!(|x: f64| Distant(x).clone().0)(1.0), 3.0);
    // A kernel follows it, so this asks the twin.
    let on_the_tape = || grad!(|x: f64| Some(Forgotten(x).clone().0))(1.0);
    assert_refused("the `Clone` of `Forgotten`", || adjoin::__private::kernel::suspended(on_the_tape));
}

#[differentiable]
trait Layer {
    fn apply(&self, input: f64) -> f64;
    fn boxed(&self) -> Box<dyn Layer>;
}

#[differentiable]
impl Layer for Distant {
    fn apply(&self, input: f64) -> f64 {
        self.0 * input
    }

    fn boxed(&self) -> Box<dyn Layer> {
        Box::new(self.clone())
    }
}

#[differentiable]
impl Clone for Box<dyn Layer> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

#[test]
fn a_boxed_object_is_cloned() {
    assert_eq!(grad!(|x: f64| vec![Distant(x).boxed()].clone()[0].apply(2.0))(1.0), 18.0);
}
