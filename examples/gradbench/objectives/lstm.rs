//! The loss of a recurrent network with diagonal weights that predicts the next row of a sequence.
//!
//! Tables are flat and row-major, and `width` floats make a row.

use adjoin::differentiable;

#[differentiable]
fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// Advances one layer. `parameters` has four rows of weights and then four of biases; `signal` goes in and comes out.
#[differentiable]
fn layer_step(parameters: &[f64], hidden: &mut [f64], cell: &mut [f64], signal: &mut [f64]) {
    let width: usize = signal.len();
    let (weights, biases): (&[f64], &[f64]) = parameters.split_at(4 * width);
    for i in 0..width {
        let forget: f64 = sigmoid(signal[i] * weights[i] + biases[i]);
        let input: f64 = sigmoid(hidden[i] * weights[width + i] + biases[width + i]);
        let output: f64 = sigmoid(signal[i] * weights[2 * width + i] + biases[2 * width + i]);
        let change: f64 = (hidden[i] * weights[3 * width + i] + biases[3 * width + i]).tanh();
        cell[i] = cell[i] * forget + input * change;
        hidden[i] = output * cell[i].tanh();
        signal[i] = hidden[i];
    }
}

/// `main` has eight rows per layer and `initial_state` two. `extra` has the input weights, output weights and biases.
#[differentiable]
pub fn loss(
    main: &[f64],
    extra: &[f64],
    #[adjoin(constant)] initial_state: &[f64],
    #[adjoin(constant)] sequence: &[f64],
) -> f64 {
    let width: usize = extra.len() / 3;
    let steps: usize = sequence.len() / width - 1;
    let mut state: Vec<f64> = initial_state.to_vec();
    let mut signal: Vec<f64> = vec![0.0; width];
    let mut total: f64 = 0.0;
    for step in 0..steps {
        for i in 0..width {
            signal[i] = sequence[step * width + i] * extra[i];
        }
        for (parameters, layer) in main.chunks_exact(8 * width).zip(state.chunks_exact_mut(2 * width)) {
            let (hidden, cell): (&mut [f64], &mut [f64]) = layer.split_at_mut(width);
            layer_step(parameters, hidden, cell, &mut signal);
        }
        for i in 0..width {
            signal[i] = signal[i] * extra[width + i] + extra[2 * width + i];
        }
        let normalizer: f64 = (2.0 + signal.iter().map(|score| score.exp()).sum::<f64>()).ln();
        for i in 0..width {
            total += sequence[(step + 1) * width + i] * (signal[i] - normalizer);
        }
    }
    -total / (steps * width) as f64
}
