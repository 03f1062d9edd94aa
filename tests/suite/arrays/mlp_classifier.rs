//! Cross-entropy with weight decay of a 2-8-6-3 perceptron with batch normalisation, on three
//! interleaved spirals.

use ndarray::prelude::*;

const WIDTHS: [usize; 4] = [2, 8, 6, 3];
const WEIGHT_DECAY: f64 = 1e-2;

fn spirals(per_class: usize) -> (Array2<f64>, Vec<usize>) {
    let labels: Vec<usize> = (0..3 * per_class).map(|i| i % 3).collect();
    let points = Array2::from_shape_fn((labels.len(), 2), |(i, axis)| {
        let radius = (1 + i / 3) as f64 / per_class as f64;
        let angle = 4.0 * radius + 2.1 * labels[i] as f64 + 0.2 * (i as f64).sin();
        radius * if axis == 0 { angle.cos() } else { angle.sin() }
    });
    (points, labels)
}

#[derive(adjoin::Differentiable)]
struct Dense<'a> {
    weight: ArrayView2<'a, f64>,
    bias: ArrayView1<'a, f64>,
}

#[adjoin::differentiable]
impl<'a> Dense<'a> {
    /// Takes this layer's parameters off the front of `params`.
    fn take(params: &mut &'a [f64], inputs: usize, outputs: usize) -> Self {
        let (weight, rest) = params.split_at(inputs * outputs);
        let (bias, rest) = rest.split_at(outputs);
        *params = rest;
        Self { weight: ArrayView2::from_shape((outputs, inputs), weight).unwrap(), bias: aview1(bias) }
    }

    fn forward(&self, batch: &Array2<f64>) -> Array2<f64> {
        batch.dot(&self.weight.t()) + self.bias
    }
}

#[adjoin::differentiable]
fn batch_norm(batch: Array2<f64>) -> Array2<f64> {
    let mean = batch.mean_axis(Axis(0)).unwrap();
    let scale = batch.var_axis(Axis(0), 0.0).mapv(|v| (v + 1e-5).sqrt());
    (batch - &mean) / &scale
}

#[adjoin::differentiable]
fn log_softmax(logits: &Array2<f64>) -> Array2<f64> {
    let top = logits.fold_axis(Axis(1), f64::NEG_INFINITY, |&m, &v| m.max(v));
    let shifted = logits - &top.insert_axis(Axis(1));
    let log_total = shifted.mapv(f64::exp).sum_axis(Axis(1)).mapv(f64::ln);
    shifted - log_total.insert_axis(Axis(1))
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let mut params = x;
    let layers: Vec<Dense> = WIDTHS.windows(2).map(|w| Dense::take(&mut params, w[0], w[1])).collect();
    assert!(params.is_empty(), "{} parameters left over", params.len());

    let (points, labels) = spirals(20);
    let hidden = batch_norm(layers[0].forward(&points).mapv_into(f64::tanh));
    let mut hidden = layers[1].forward(&hidden);
    hidden.mapv_inplace(|v| v.max(0.0));
    let log_probs = log_softmax(&layers[2].forward(&hidden));

    let picked: Array1<f64> = labels.iter().enumerate().map(|(row, &label)| log_probs[[row, label]]).collect();
    let decay: f64 = layers.iter().map(|layer| layer.weight.pow2().sum()).sum();
    0.5 * WEIGHT_DECAY * decay - picked.mean().unwrap()
}
