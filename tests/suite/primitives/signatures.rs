//! The signatures and places that a primitive can have.

use adjoin::{Differentiable, Gradient, assert_grad, differentiable, grad, hessian, primitive};

type Length = f64;

#[primitive(partials(side = POWER as f64 * result / side))]
const fn volume<const POWER: usize>(side: Length, _: &str) -> Length {
    let (mut product, mut factors) = (1.0, 0);
    while factors < POWER {
        (product, factors) = (product * side, factors + 1);
    }
    product
}

#[test]
fn aliases_and_const_generics() {
    assert_eq!(hessian!(|x: f64| volume::<3>(x, "cube"))(2.0).as_slice(), [12.0]);
}

#[primitive(partials(x = 1.0))]
fn jittered(x: f64, random: &mut fastrand::Rng) -> f64 {
    x + random.f64()
}

#[test]
fn a_generator_advances_once() {
    let (mut random, mut reference) = (fastrand::Rng::with_seed(1), fastrand::Rng::with_seed(1));
    assert_eq!(grad!(|x: f64| jittered(x, &mut random).powi(2))(0.0), 2.0 * reference.f64());
    assert_eq!(random.u64(..), reference.u64(..));
}

#[derive(Differentiable)]
struct Moments {
    mean: f64,
    count: usize,
}

mod rules {
    use super::{Gradient, Moments};

    pub fn moments(samples: Vec<f32>) -> (Option<Moments>, impl Fn(Option<Moments>) -> Gradient<Vec<f32>>) {
        let count = samples.len();
        (super::moments(samples), move |adjoint| vec![adjoint.unwrap().mean as f32 / count as f32; count])
    }
}

#[primitive(vjp = rules::moments)]
fn moments(samples: Vec<f32>) -> Option<Moments> {
    let count = samples.len();
    (count > 0).then(|| Moments { mean: f64::from(samples.into_iter().sum::<f32>()) / count as f64, count })
}

#[differentiable]
fn total(samples: &[f32]) -> f64 {
    moments(samples.to_vec()).map_or(0.0, |moments| moments.mean * moments.count as f64)
}

#[test]
fn owned_arguments_and_optional_structs() {
    assert_eq!((grad!(total)(&[1.0, 3.0]), grad!(total)(&[])), (vec![1.0, 1.0], vec![]));
}

#[derive(Clone)]
struct Stencil {
    weight: f64,
}

#[primitive(vjp = scaled_rule)]
fn scaled<const COUNT: usize>(stencil: &Stencil, x: [f64; COUNT]) -> [f64; COUNT] {
    x.map(|x| stencil.weight * x)
}

fn scaled_rule<const COUNT: usize>(
    stencil: &Stencil,
    x: [f64; COUNT],
) -> ([f64; COUNT], impl Fn([f64; COUNT]) -> [f64; COUNT]) {
    (scaled(stencil, x), |adjoints| scaled(stencil, adjoints))
}

#[test]
fn a_pullback_borrows_an_unmarked_type() {
    assert_eq!(grad!(|x: f64| scaled(&Stencil { weight: 3.0 }, [x, x * x])[1])(2.0), 12.0);
}

#[derive(Differentiable)]
struct Market {
    price: f64,
    quantity: f64,
}

#[derive(Debug, PartialEq)]
struct NoDemand;

#[primitive(fixed_point = Market { price: demand / result.quantity, quantity: supply * result.price })]
fn cleared(demand: f64, supply: f64) -> Result<Market, NoDemand> {
    if demand <= 0.0 {
        return Err(NoDemand);
    }
    Ok(Market { price: (demand / supply).sqrt(), quantity: (demand * supply).sqrt() })
}

#[differentiable]
fn price(demand: f64, supply: f64) -> Result<f64, NoDemand> {
    Ok(cleared(demand, supply)?.price)
}

#[test]
fn a_solution_can_be_a_struct_in_a_result() {
    assert_grad!(price)(3.0, 2.0);
    assert_eq!(grad!(price)(0.0, 2.0), Err(NoDemand));
}

#[differentiable]
fn rounded_total(x: &[f64]) -> f64 {
    #[primitive(partials(x = 1.0))]
    fn straight_through(x: f64) -> f64 {
        x.round()
    }
    x.iter().copied().map(straight_through).map(adjoin::softplus).sum()
}

#[test]
fn a_primitive_can_be_local_and_can_be_passed_as_a_value() {
    assert_eq!(grad!(rounded_total)(&[0.25; 9]), [0.5; 9]);
}
