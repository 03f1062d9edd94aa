//! Programs as users of ndarray write them.

#![allow(clippy::reversed_empty_ranges, reason = "in `s![1..-1]`, a negative end counts from the back")]

use adjoin::{Differentiable, differentiable};
use ndarray::{Zip, concatenate, prelude::*};

fn table(rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, columns), |(i, j)| (0.7 * i as f64 + 1.3 * j as f64 + 0.1 * (i * j) as f64).sin())
}

#[differentiable]
fn softmax_rows(mut scores: Array2<f64>) -> Array2<f64> {
    for mut row in scores.rows_mut() {
        let top = row.fold(f64::NEG_INFINITY, |top, &score| top.max(score));
        row.mapv_inplace(|score| (score - top).exp());
        let total = row.sum();
        row /= total;
    }
    scores
}

#[differentiable]
fn layer_norm(x: &ArrayRef2<f64>, gain: ArrayView1<f64>) -> Array2<f64> {
    let centred = x - &*x.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
    let spread = (centred.pow2().mean_axis(Axis(1)).unwrap() + 1e-5).sqrt();
    &centred / &spread.slice(s![.., NewAxis]) * gain
}

#[differentiable]
fn gelu(x: f64) -> f64 {
    0.5 * x * (1.0 + (0.797_884_56 * (x + 0.044_715 * x.powi(3))).tanh())
}

#[differentiable]
pub fn attention(x: &[f64]) -> f64 {
    let (tokens, width, heads) = (table(24, 8), 8, 2);
    let weights = ArrayView3::from_shape((4, width, width), &x[width..]).unwrap();
    let [queries, keys, values] = [0, 1, 2].map(|k| tokens.dot(&weights.index_axis(Axis(0), k)));
    let mask = Array2::from_shape_fn((24, 24), |(i, j)| if j > i { f64::NEG_INFINITY } else { 0.0 });
    let size = width / heads;
    let mut outputs = Vec::new();
    for head in 0..heads {
        let columns = s![.., head * size..(head + 1) * size];
        let scores = queries.slice(columns).dot(&keys.slice(columns).t()) / (size as f64).sqrt() + &mask;
        outputs.push(softmax_rows(scores).dot(&values.slice(columns)));
    }
    let views: Vec<_> = outputs.iter().map(|output| output.view()).collect();
    let mixed = concatenate(Axis(1), &views).unwrap().dot(&weights.slice(s![3_usize, .., ..])).mapv(gelu);
    let hidden = layer_norm(&(&tokens + &mixed), aview1(&x[..width]));
    (hidden - &tokens).mapv(|error| error * error).mean().unwrap()
}

#[differentiable]
pub fn convolution(x: &[f64]) -> f64 {
    let image = table(14, 14);
    let filters = Array3::from_shape_vec((3, 3, 3), x[..27].to_vec()).unwrap();
    let mut maps = Array3::<f64>::zeros((3, 12, 12));
    for (filter, mut map) in filters.outer_iter().zip(maps.outer_iter_mut()) {
        Zip::from(&mut map).and(image.windows((3, 3))).for_each(|out, patch| *out = (&patch * &filter).sum());
    }
    maps += &Array::from_iter(x[27..30].iter().copied()).into_shape_with_order((3, 1, 1)).unwrap();
    let rectified = maps.mapv(|v| if v > 0.0 { v } else { 0.01 * v });
    let pooled = Zip::from(rectified.exact_chunks((1, 4, 4)))
        .map_collect(|block| block.iter().copied().fold(f64::NEG_INFINITY, f64::max));
    let logits = ArrayView2::from_shape((2, 27), &x[30..]).unwrap().dot(&pooled.flatten());
    logits.exp().sum().ln() - logits[1]
}

#[differentiable]
pub fn heat_stencil(x: &[f64]) -> f64 {
    let (observed, rate) = (table(12, 12), 0.1 + 0.05 * x[0]);
    let mut field = Array2::zeros((12, 12));
    field.slice_mut(s![1..-1, 1..-1]).assign(&ArrayView2::from_shape((10, 10), &x[1..]).unwrap());
    for _ in 0..10 {
        let laplacian = &field.slice(s![..-2, 1..-1])
            + &field.slice(s![2.., 1..-1])
            + field.slice(s![1..-1, ..-2])
            + field.slice(s![1..-1, 2..])
            - 4.0 * &field.slice(s![1..-1, 1..-1]);
        let mut interior = field.slice_mut(s![1..-1, 1..-1]);
        interior += &(rate * laplacian);
    }
    let mut misfit = 0.0;
    azip!((&model in &field, &seen in &observed) misfit += (model - seen).powi(2));
    misfit + field.diff(1, Axis(0)).abs().sum()
}

struct Ratings {
    values: Array2<f64>,
    is_known: Array2<bool>,
    users: Vec<usize>,
}

fn ratings() -> Ratings {
    let values = table(20, 15);
    Ratings { is_known: values.mapv(|value| value.abs() > 0.2), values, users: vec![3, 1, 4, 1, 5] }
}

#[differentiable]
fn misfit(data: &Ratings, users: ArrayView2<f64>, items: ArrayView2<f64>) -> f64 {
    let errors = users.dot(&items.t()) - &data.values;
    let known = data.is_known.mapv(|is_known| if is_known { 1.0 } else { 0.0 });
    let squares =
        Zip::from(&errors).and(&data.is_known).fold(0.0, |sum, &e, &known| if known { sum + e * e } else { sum });
    squares + (&errors * &known).var(1.0) + users.select(Axis(0), &data.users).std_axis(Axis(0), 0.0).sum()
}

#[differentiable]
pub fn factor_model(x: &[f64]) -> f64 {
    let factors = ArrayView2::from_shape((35, 3), x).unwrap();
    let (users, items) = factors.split_at(Axis(0), 20);
    let gram = items.t().dot(&items) - Array2::<f64>::eye(3);
    misfit(&ratings(), users, items) + 0.1 * (&gram * &gram).sum()
}

#[derive(Differentiable)]
struct Cell {
    weight: Array2<f64>,
    bias: Array1<f64>,
}

#[differentiable]
impl Cell {
    fn step(&self, input: ArrayView1<f64>, state: &Array1<f64>) -> Array1<f64> {
        let gates = self.weight.dot(&concatenate![Axis(0), input, *state]) + &self.bias;
        let keep = gates.slice(s![..16]).mapv(|gate| 1.0 / (1.0 + (-gate).exp()));
        &keep * state + (1.0 - &keep) * gates.slice(s![16..]).tanh()
    }
}

#[differentiable]
pub fn recurrent_network(x: &[f64]) -> f64 {
    let weight = Array::from_shape_vec((32, 18), x[32..].to_vec()).unwrap();
    let cell = Cell { weight: weight * 0.5, bias: Array1::from(x[..32].to_vec()) };
    let mut state = Array1::zeros(16);
    let mut history = Array2::zeros((0, 16));
    for input in table(12, 2).outer_iter() {
        state = cell.step(input, &state);
        history.push_row(state.view()).unwrap();
    }
    history.outer_iter().map(|state| state.dot(&state).sqrt()).sum::<f64>()
}

agrees! {
    causal_attention: attention, 8 + 4 * 64;
    a_convolution_with_pooling: convolution, 30 + 54;
    a_stencil_in_place: heat_stencil, 101;
    a_model_of_ratings: factor_model, 105;
    a_gated_recurrence: recurrent_network, 32 + 32 * 18;
}
