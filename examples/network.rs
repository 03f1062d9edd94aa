//! Trains a small network to tell three spirals apart.
//!
//! Run `cargo run --release --features ndarray --example network`.

use adjoin::{Differentiable, Gradient, differentiable, grad_into};
use ndarray::{Array1, Array2, Axis};

const CLASSES: usize = 3;

#[derive(Differentiable)]
struct Layer {
    weights: Array2<f64>,
    bias: Array1<f64>,
}

#[derive(Differentiable)]
struct Network {
    hidden: Layer,
    output: Layer,
}

#[differentiable]
fn logits(network: &Network, points: &Array2<f64>) -> Array2<f64> {
    let features: Array2<f64> = (points.dot(&network.hidden.weights) + &network.hidden.bias).tanh();
    features.dot(&network.output.weights) + &network.output.bias
}

#[differentiable]
fn cross_entropy(network: &Network, #[adjoin(constant)] points: &Array2<f64>, labels: &[usize]) -> f64 {
    let logits: Array2<f64> = logits(network, points);
    let chosen: f64 = labels.iter().enumerate().map(|(row, &label)| logits[[row, label]]).sum();
    (logits.exp().sum_axis(Axis(1)).ln().sum() - chosen) / labels.len() as f64
}

fn spirals(count: usize) -> (Array2<f64>, Vec<usize>) {
    let points: Array2<f64> = Array2::from_shape_fn((count, 2), |(index, axis)| {
        let radius: f64 = 0.1 + index as f64 / count as f64;
        let angle: f64 = 4.0 * radius + std::f64::consts::TAU * (index % CLASSES) as f64 / CLASSES as f64;
        radius * if axis == 0 { angle.cos() } else { angle.sin() }
    });
    (points, (0..count).map(|index| index % CLASSES).collect())
}

/// Descends along the gradient, and gives the share of the points that the network then gets right.
fn train(steps: usize) -> f64 {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(1);
    let mut layer = |inputs: usize, outputs: usize| Layer {
        weights: Array2::from_shape_simple_fn((inputs, outputs), || {
            (4.0 * random.f64() - 2.0) / (inputs as f64).sqrt()
        }),
        bias: Array1::from_shape_simple_fn(outputs, || random.f64() - 0.5),
    };
    let mut network: Network = Network { hidden: layer(2, 16), output: layer(16, CLASSES) };
    let (points, labels): (Array2<f64>, Vec<usize>) = spirals(90);

    let mut gradient: Gradient<Network> = network.zero_gradient();
    for step in 0..steps {
        let loss: f64 = grad_into!(cross_entropy)(&network, &points, &labels, &mut gradient);
        network.step(&gradient, -1.0);
        if step % 100 == 0 {
            println!("step {step:3}: loss {loss:.4}");
        }
    }

    let scores: Array2<f64> = logits(&network, &points);
    let is_right = |&row: &usize| scores.row(row).iter().all(|&score| score <= scores[[row, labels[row]]]);
    (0..labels.len()).filter(is_right).count() as f64 / labels.len() as f64
}

fn main() {
    println!("{:.0}% of the points are classified correctly", 100.0 * train(600));
}

#[test]
fn the_network_learns_the_spirals() {
    assert!(train(600) > 0.95);
}
