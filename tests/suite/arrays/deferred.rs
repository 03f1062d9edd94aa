//! Large array arguments, which a gradient converts only if some code reads their entries.
//!
//! `vjp!` converts them at once, so it is the reference. A debug build sets the entries that wait to NaN, in no tape's slot.

use super::assert_close;
use adjoin::{Differentiable, differentiable, grad, grad_into, primitive, value_and_grad, vjp};
use ndarray::prelude::*;
use rayon::prelude::*;
use std::cell::RefCell;

const WIDTH: usize = 36;

fn table(rows: usize, columns: usize, phase: f64) -> Array2<f64> {
    Array2::from_shape_fn((rows, columns), |(i, j)| 0.2 * (phase + 2.399 * (i * columns + j) as f64).sin())
}

#[derive(Differentiable, Clone, Copy, PartialEq)]
enum Activation {
    Smooth,
    Linear,
}

#[derive(Differentiable, Clone)]
struct Layer {
    weights: Array2<f64>,
    bias: Array1<f64>,
    scale: f64,
    activation: Activation,
}

#[derive(Differentiable, Clone)]
struct Network {
    layers: Vec<Layer>,
    head: Box<Layer>,
    #[adjoin(constant)]
    data: Array2<f64>,
}

fn network() -> Network {
    let layer = |phase: f64, activation| Layer {
        weights: table(WIDTH, WIDTH, phase),
        bias: table(1, WIDTH, -phase).into_flat(),
        scale: 1.0 + 0.1 * phase,
        activation,
    };
    let layers = vec![layer(1.0, Activation::Smooth), layer(2.0, Activation::Linear)];
    Network { layers, head: Box::new(layer(3.0, Activation::Smooth)), data: table(40, WIDTH, 4.0) }
}

#[differentiable]
impl Layer {
    fn forward(&self, input: &Array2<f64>) -> Array2<f64> {
        let output = (input.dot(&self.weights.t()) + &self.bias) * self.scale;
        if self.activation == Activation::Smooth { output.tanh() } else { output }
    }

    fn matrix(&self) -> &Array2<f64> {
        &self.weights
    }

    fn dot(&self, other: &Array2<f64>) -> f64 {
        self.weights[[1, 2]] * other[[3, 4]]
    }
}

#[differentiable]
trait Penalized {
    fn penalty(&self) -> f64;
}

#[differentiable]
impl Penalized for Layer {
    fn penalty(&self) -> f64 {
        self.weights.iter().map(|weight| weight * weight).sum()
    }
}

#[differentiable]
fn corner(Layer { weights, .. }: &Layer) -> f64 {
    weights[[0, 1]]
}

#[differentiable]
fn products(network: &Network) -> f64 {
    let mut state = network.data.dot(&network.head.weights) + &network.data;
    for layer in &network.layers {
        state = layer.forward(&state);
    }
    network.head.forward(&state).pow2().sum() / network.layers.len() as f64
}

#[differentiable]
fn views(network: &Network) -> f64 {
    let part = network.data.slice(s![..;2, 3..]).dot(&network.head.weights.slice(s![3.., 1..;3]));
    let short = network.head.weights.row(2).slice(s![..5]).dot(&network.data.row(1).slice(s![..5]));
    network.head.weights.column(4).dot(&network.head.weights.row(7)) + part.sin().sum() + short
}

#[differentiable]
fn reversed(network: &Network) -> f64 {
    network.data.dot(&network.head.weights).sum()
        + network.data.dot(&network.head.weights.slice(s![..;-1, ..])).sin().sum()
}

#[differentiable]
fn head_of(head: &Network) -> f64 {
    let Network { head, .. } = head;
    head.weights.sum()
}

#[differentiable]
fn checkpointed(network: &Network) -> f64 {
    let mut state = network.data.dot(&network.head.weights);
    #[adjoin(checkpoint)]
    for _ in 0..3 {
        state = state.dot(&network.head.weights).sin();
    }
    state.sum()
}

macro_rules! entry {
    ($array:expr) => {
        $array[[2, 3]]
    };
}

/// Each expression reads entries in a way of its own, after a product has read the plain arrays.
macro_rules! reads {
    ($($name:ident |$network:ident| $value:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            fn reader($network: &Network) -> f64 {
                $value
            }
            #[differentiable]
            fn loss(network: &Network) -> f64 {
                products(network) * reader(network)
            }
            let network = network();
            let (expected, back) = vjp!(loss)(&network);
            let (value, gradient) = value_and_grad!(loss)(&network);
            assert_close([&value], [&expected], 1e-13);
            assert_close(&gradient.to_flat(), &back(1.0).to_flat(), 1e-12);
        }
    )*};
}

reads! {
    products_alone |network| products(network);
    views_of_factors |network| views(network);
    a_reversed_factor |network| reversed(network);
    an_index |network| network.head.weights[[1, 2]] + network.data[[0, 0]];
    an_indexed_layer |network| network.layers[1].weights.sum();
    arithmetic |network| (&network.head.weights * &network.head.weights.t() - 1.0).sum();
    an_accessor |network| network.head.matrix().sum();
    a_trait_method |network| network.head.penalty();
    a_method_named_dot |network| network.head.dot(&network.data);
    a_pattern |network| corner(&network.head);
    a_clone |network| network.clone().head.weights.sum();
    a_macro |network| entry!(&network.head.weights);
    an_iterator |network| network.layers.iter().map(|layer| layer.weights.pow2().sum()).sum();
    parallel_tasks |network| (0..4).into_par_iter().map(|row| network.data.row(row).dot(&network.head.weights).sum()).sum();
    a_hidden_name |network| {
        let network = &network.head;
        network.weights.sum()
    };
    the_items_of_a_loop |network| {
        let mut total = 0.0;
        for (index, layer) in network.layers.iter().enumerate() {
            total += layer.weights[[index, 0]];
        }
        total
    };
    a_name_hidden_by_a_field |network| head_of(network);
    a_checkpoint |network| checkpointed(network);
    a_nested_gradient |network| grad!(|x: f64| x * x * network.head.weights.sum())(network.head.scale);
}

#[test]
fn generic_arithmetic_reads_the_entries() {
    #[derive(Differentiable)]
    struct Generic<Float> {
        weights: Array2<Float>,
    }
    #[differentiable]
    fn squares<Float: NdFloat>(generic: &Generic<Float>) -> Float {
        (&generic.weights * &generic.weights.view()).sum()
    }
    let generic = Generic { weights: table(WIDTH, WIDTH, 0.0) };
    assert_close(&grad!(squares)(&generic).weights, &(2.0 * &generic.weights), 1e-13);
}

#[test]
fn a_pullback_may_take_a_gradient_of_its_own() {
    #[differentiable]
    fn first(vectors: &[Array1<f64>]) -> f64 {
        vectors[0].sum()
    }
    fn rule(x: f64) -> ([f64; 2], impl Fn([f64; 2]) -> f64) {
        let slope = |x: f64| grad!(|x: f64| first(&[Array1::from_elem(1, x)]))(x);
        ([x, x], move |[left, right]: [f64; 2]| (left + right) * slope(x))
    }
    #[primitive(vjp = rule)]
    fn twice(x: f64) -> [f64; 2] {
        [x, x]
    }
    #[differentiable]
    fn loss(w: &Array2<f64>, other: &Array2<f64>) -> f64 {
        twice(w.dot(w).sum())[0] + other.nrows() as f64
    }
    let w = table(WIDTH, WIDTH, 0.0);
    // This leaves adjoints in the memory that the next sweep uses.
    grad!(|w: &Array2<f64>, other: &Array2<f64>| w.sum() + other.nrows() as f64)(&w, &w);
    assert_close(&grad!(loss)(&w, &w).0, &vjp!(loss)(&w, &w).1(1.0).0, 1e-12);
}

#[test]
fn a_closure_overwrites_a_gradient() {
    let network = network();
    let mut gradient = grad!(views)(&network);
    grad_into!(|network: &Network| products(network))(&network, &mut gradient);
    assert_close(&gradient.to_flat(), &vjp!(products)(&network).1(1.0).to_flat(), 1e-12);
}

#[test]
fn one_array_may_be_several_arguments() {
    #[differentiable]
    fn loss(a: &Array2<f64>, x: f64, b: ArrayView2<f64>, unused: &Array2<f64>) -> f64 {
        x * a.dot(&b).sum() + unused.nrows() as f64
    }
    let a = table(WIDTH, WIDTH, 0.0);
    let (by_a, by_x, by_b, by_unused) = grad!(loss)(&a, 2.0, a.view(), &a);
    let ones = Array2::from_elem(a.dim(), 2.0);
    assert_close(&by_a, &ones.dot(&a.t()), 1e-13);
    assert_close(&by_b, &a.t().dot(&ones), 1e-13);
    assert_close([&by_x], [&a.dot(&a).sum()], 1e-12);
    assert_eq!(by_unused, Array2::<f64>::zeros(a.dim()));
}

#[test]
fn products_of_f32_have_the_gradient_of_f64() {
    #[differentiable]
    fn narrow(w: &Array2<f32>, #[adjoin(constant)] x: &Array2<f32>) -> f32 {
        x.dot(w).tanh().dot(&w.t()).pow2().sum() + x.row(0).dot(w).sum() + w.dot(&x.row(1)).sin().sum()
    }
    #[differentiable]
    fn wide(w: &Array2<f64>, #[adjoin(constant)] x: &Array2<f64>) -> f64 {
        x.dot(w).tanh().dot(&w.t()).pow2().sum() + x.row(0).dot(w).sum() + w.dot(&x.row(1)).sin().sum()
    }
    let (w, x) = (table(WIDTH, WIDTH, 0.0), table(20, WIDTH, 1.0));
    let (expected, w, x) = (grad!(wide)(&w, &x), w.mapv(|v| v as f32), x.mapv(|v| v as f32));
    assert_close(&grad!(narrow)(&w, &x).mapv(f64::from), &expected, 1e-4);
    assert_close(&vjp!(narrow)(&w, &x).1(1.0).mapv(f64::from), &expected, 1e-4);
}

#[test]
fn zero_times_infinity_is_zero() {
    #[differentiable]
    fn loss(w: &Array2<f64>, #[adjoin(constant)] x: &Array2<f64>) -> f64 {
        x.dot(w).row(0).sum()
    }
    let mut x = table(2, WIDTH, 0.0);
    x[[1, 0]] = f64::INFINITY;
    let gradient = grad!(loss)(&table(WIDTH, WIDTH, 1.0), &x);
    assert_eq!(gradient, Array2::from_shape_fn((WIDTH, WIDTH), |(row, _)| x[[0, row]]));
}

#[test]
fn the_gradient_of_a_product_with_a_vector_is_an_outer_product() {
    let (w, mut x) = (table(WIDTH + 1, WIDTH, 1.0), table(1, WIDTH, 0.0).into_flat());
    let expected =
        |x: &Array1<f64>| Array2::from_shape_fn(w.dim(), |(row, column)| if row == 2 { x[column] } else { 0.0 });
    assert_eq!(grad!(|w: &Array2<f64>| w.dot(&x)[2])(&w), expected(&x));
    x[3] = f64::INFINITY;
    assert_eq!(grad!(|w: &Array2<f64>| x.dot(&w.t())[2])(&w), expected(&x));
}

#[test]
fn an_array_in_a_cell_is_read_before_the_twin_runs() {
    #[differentiable]
    fn total(x: f64, #[adjoin(constant)] cell: RefCell<Array2<f64>>) -> f64 {
        x * cell.borrow().sum()
    }
    let cell = RefCell::new(table(WIDTH, WIDTH, 0.0));
    assert_close([&grad!(total)(1.0, cell.clone())], [&cell.borrow().sum()], 1e-12);
}

#[test]
fn a_panic_leaves_nothing_behind() {
    #[differentiable]
    fn mismatched(w: &Array2<f64>) -> f64 {
        w.dot(&w.slice(s![1.., ..])).sum()
    }
    assert!(std::panic::catch_unwind(|| grad!(mismatched)(&table(WIDTH, WIDTH, 0.0))).is_err());
    let network = network();
    assert_close(&grad!(views)(&network).to_flat(), &vjp!(views)(&network).1(1.0).to_flat(), 1e-12);
}

#[derive(Differentiable)]
struct Problem {
    inputs: Array2<f64>,
    targets: Array2<f64>,
}

#[differentiable]
impl Problem {
    fn misfit(&self, weights: &Array2<f64>) -> f64 {
        (self.inputs.dot(weights) - &self.targets).pow2().sum()
    }

    fn corner(&self) -> f64 {
        self.inputs[[1, 1]]
    }
}

#[differentiable]
impl Layer {
    fn entry_of(&self, table: &Array2<f64>, row: usize) -> f64 {
        self.scale * table[[row, 0]]
    }

    fn first_of<'a>(&self, table: &'a Array2<f64>) -> ArrayView1<'a, f64> {
        table.row(0)
    }
}

#[test]
fn a_captured_value_is_read_in_place() {
    let problem = Problem { inputs: table(40, WIDTH, 0.0), targets: table(40, WIDTH, 1.0) };
    let weights = table(WIDTH, WIDTH, 2.0);
    let expected = 2.0 * problem.inputs.t().dot(&(problem.inputs.dot(&weights) - &problem.targets));
    assert_close(&grad!(|w: &Array2<f64>| problem.misfit(w))(&weights), &expected, 1e-12);
    let (_, back) = vjp!(|w: Array2<f64>| problem.misfit(&w) * problem.corner())(weights);
    let corner = problem.corner();
    drop(problem);
    assert_close(&back(1.0), &(corner * expected), 1e-12);
}

#[test]
fn a_method_takes_a_constant_array() {
    #[differentiable]
    fn loss(layer: &Layer, #[adjoin(constant)] data: &Array2<f64>) -> f64 {
        let own = table(40, WIDTH, 5.0);
        let (output, first) = (layer.forward(&own), layer.first_of(data));
        drop(own);
        let entries: f64 = (0..3).map(|row| layer.entry_of(data, row)).sum();
        (layer.forward(data) * output).sum() + first.dot(&layer.bias) + entries + layer.penalty()
    }
    let (layer, data) = (*network().head, table(40, WIDTH, 6.0));
    let direction = grad!(loss)(&layer, &data);
    let (value, slope) = adjoin::jvp!(loss)(&layer, &data, &direction);
    assert_close([&value_and_grad!(loss)(&layer, &data).0], [&value], 1e-12);
    assert_close([&direction.to_flat().iter().map(|entry| entry * entry).sum()], [&slope], 1e-12);
}
