//! What an operator takes and gives: own types, `&mut`, generics, objects, and results that are more than a number.

use adjoin::{Differentiable, Gradient, Linear, differentiable, grad, grad_into, value_and_grad, vjp};
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
enum Activation {
    Square,
    Identity,
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
struct Layer {
    weights: Vec<f64>,
    bias: f32,
    activation: Activation,
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
struct Network {
    layers: Vec<Layer>,
    #[adjoin(constant)]
    scale: f64,
    name: String,
}

#[differentiable]
impl Network {
    fn output(&self, input: f64) -> f64 {
        let through = |v: f64, layer: &Layer| activate(layer.weights[0] * v + layer.bias as f64, layer.activation);
        self.scale * self.layers.iter().fold(input, through)
    }

    fn at_one(&self) -> f64 {
        self.output(1.0)
    }

    fn slope_at(&self, input: f64) -> f64 {
        grad!(|v: f64| self.output(v))(input)
    }
}

impl Network {
    fn train(&mut self, input: f64) {
        let gradient = grad!(|network: &Self| network.output(input))(self);
        self.step(&gradient, -0.5);
    }
}

#[differentiable]
fn activate(v: f64, activation: Activation) -> f64 {
    if activation == Activation::Square { v * v } else { v }
}

fn network() -> Network {
    let layer = |weight, activation| Layer { weights: vec![weight], bias: 1.0, activation };
    let layers = vec![layer(2.0, Activation::Square), layer(3.0, Activation::Identity)];
    Network { layers, scale: 2.0, name: "small".into() }
}

#[test]
fn a_gradient_has_the_fields_of_its_type() {
    let gradient: Gradient<Network> = grad!(Network::at_one)(&network());
    assert_eq!((gradient.layers[0].weights[0], gradient.layers[1].bias, gradient.scale), (36.0, 2.0, ()));
    assert_eq!(gradient.to_flat(), [36.0, 36.0, 18.0, 2.0]);
    assert!(format!("{gradient:?}").contains("weights: [18.0], bias: 2.0"));
}

#[test]
fn gradients_form_a_vector_space() {
    let gradient = grad!(Network::at_one)(&network());
    let mut sum = gradient.zero();
    sum.add(&gradient);
    sum.scale(0.5);
    assert_eq!(sum.dot(&gradient), 0.5 * (2.0 * 36.0 * 36.0 + 18.0 * 18.0 + 4.0));
}

#[test]
fn a_value_takes_a_step_and_flattens() {
    let mut trained = network();
    trained.train(1.0);
    assert_eq!(trained.to_flat(), [-16.0, -17.0, -6.0, 0.0]);
    trained.set_flat(&network().to_flat());
    assert_eq!(trained, network());
}

#[test]
fn a_method_is_differentiated_in_a_loop_that_changes_its_receiver() {
    let (mut trained, mut gradient) = (network(), network().zero_gradient());
    let before = trained.at_one();
    for _ in 0..3 {
        grad_into!(Network::at_one)(&trained, &mut gradient);
        trained.step(&gradient, -1e-3);
    }
    assert!(trained.at_one() < before);
}

#[test]
fn a_method_can_take_a_derivative_of_its_own() {
    assert_eq!(network().slope_at(1.0), 72.0);
    assert_eq!(grad!(Network::slope_at)(&network(), 1.0).1, 48.0);
}

#[test]
fn a_type_without_floats_is_skipped() {
    assert_eq!(grad!(activate)(3.0, Activation::Square), 6.0);
}

#[test]
fn a_captured_value_of_a_derived_type_is_constant() {
    let fixed = network();
    assert_eq!(grad!(|v: f64| fixed.output(v))(1.0), 72.0);
}

struct Counter(u32);

impl Counter {
    fn next(&mut self) -> f64 {
        self.0 += 1;
        f64::from(self.0)
    }
}

#[differentiable]
fn accumulate(x: f64, state: &mut [f64], #[adjoin(constant)] log: &mut Vec<f64>, counter: &mut Counter) -> f64 {
    state[0] *= x * counter.next();
    log.push(state[0]);
    state[0] + state[1]
}

#[test]
fn writes_through_a_parameter_happen_once() {
    let (mut state, mut log, mut counter) = ([3.0, 1.0], Vec::new(), Counter(1));
    assert_eq!(grad!(accumulate)(5.0, &mut state, &mut log, &mut counter), (6.0, vec![10.0, 1.0]));
    assert_eq!((state, log, counter.0), ([30.0, 1.0], vec![30.0], 2));
    assert_eq!(grad!(|x: f64| x * counter.next())(1.0), 3.0);
    assert_eq!(counter.0, 3);
}

#[derive(Debug, PartialEq)]
struct Negative(usize);

#[derive(Debug, PartialEq, Differentiable)]
struct Diagnostics {
    largest: f64,
    count: usize,
}

#[differentiable]
fn log_sum(x: &[f64]) -> Result<f64, Negative> {
    x.iter().enumerate().map(|(i, v)| if *v > 0.0 { Ok(v.ln()) } else { Err(Negative(i)) }).sum()
}

#[differentiable]
fn with_diagnostics(x: &[f64]) -> Option<(f64, Diagnostics)> {
    let largest = x.iter().copied().reduce(f64::max)?;
    Some((largest * largest, Diagnostics { largest, count: x.len() }))
}

#[test]
fn the_gradient_comes_inside_the_wrapper() {
    assert_eq!(grad!(log_sum)(&[2.0, 4.0]), Ok(vec![0.5, 0.25]));
    assert_eq!(value_and_grad!(log_sum)(&[1.0, -1.0]), Err(Negative(1)));
    assert_eq!(grad!(with_diagnostics)(&[]), None);
    assert_eq!(grad!(with_diagnostics)(&[1.0, 3.0]), Some((vec![0.0, 6.0], Diagnostics { largest: 3.0, count: 2 })));
}

#[test]
fn a_result_can_have_a_derived_type() {
    let (y, back) = vjp!(|x: f64| Diagnostics { largest: x * x, count: 1 })(3.0);
    assert_eq!((y.largest, back(Diagnostics { largest: 2.0, count: 1 })), (9.0, 12.0));
}

#[differentiable]
fn norm_squared<T: num_traits::Float>(x: &[T]) -> T {
    x.iter().fold(T::zero(), |total, &v| total + v * v)
}

#[differentiable]
fn corner<const N: usize>(matrix: [[f64; N]; N], by_name: &HashMap<&str, f64>) -> f64 {
    matrix[N - 1][N - 1] * by_name["gain"]
}

#[test]
fn generic_functions_take_either_width() {
    assert_eq!(grad!(norm_squared)(&[1.0_f32, 2.0]), [2.0, 4.0]);
    assert_eq!(grad!(norm_squared::<f64>)(&[3.0]), [6.0]);
    let (by_matrix, by_name) = grad!(corner)([[1.0, 2.0], [3.0, 4.0]], &HashMap::from([("gain", 5.0)]));
    assert_eq!((by_matrix, by_name["gain"]), ([[0.0, 0.0], [0.0, 5.0]], 4.0));
}

#[differentiable]
trait Potential {
    fn energy(&self, r: f64) -> f64;
}

#[derive(Differentiable)]
struct Spring(f64);

#[differentiable]
impl Potential for Spring {
    fn energy(&self, r: f64) -> f64 {
        self.0 * r * r
    }
}

#[derive(Differentiable)]
struct Bond<'a, T> {
    potential: Box<dyn Potential>,
    lengths: &'a [f64],
    weight: T,
}

#[differentiable]
fn total_energy(bond: &Bond<f64>, extra: &dyn Potential) -> f64 {
    bond.lengths.iter().map(|&r| bond.weight * bond.potential.energy(r) + extra.energy(r)).sum()
}

#[differentiable]
fn at_two(potential: &impl Potential) -> f64 {
    potential.energy(2.0)
}

#[test]
fn objects_and_borrows_can_be_fields() {
    let bond = Bond { potential: Box::new(Spring(2.0)), lengths: &[1.0, 3.0], weight: 0.5 };
    let gradient = grad!(total_energy)(&bond, &Spring(1.0));
    assert_eq!((gradient.lengths, gradient.weight), (vec![4.0, 12.0], 20.0));
    assert_eq!(grad!(at_two)(&Spring(1.0)).0, 4.0);
    assert_eq!(grad!(Spring::energy)(&Spring(1.0), 3.0).1, 6.0);
}

#[derive(Differentiable)]
enum Expression {
    Number(f64),
    Product(Box<Expression>, Box<Expression>),
}

#[differentiable]
fn evaluate(expression: &Expression) -> f64 {
    match expression {
        Expression::Number(value) => *value,
        Expression::Product(left, right) => evaluate(left) * evaluate(right),
    }
}

#[test]
fn a_gradient_has_the_variants_of_its_value() {
    let product = Expression::Product(Box::new(Expression::Number(2.0)), Box::new(Expression::Number(5.0)));
    let number = |value| Box::new(Gradient::<Expression>::Number(value));
    assert_eq!(grad!(evaluate)(&product), Gradient::<Expression>::Product(number(5.0), number(2.0)));
}
