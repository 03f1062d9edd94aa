//! Loss of a small tagger: embeddings, a gated recurrent layer, and a conditional random field.

use std::collections::HashMap;

pub const POINT: &[f64] = &[0.3, -0.2, 0.5, 0.1, -0.4, 0.25, 0.6, -0.1, 0.2, 0.35, -0.3, 0.15, 0.45];

const HIDDEN: usize = 3;
const TAGS: usize = 2;
const CORPUS: &[(&str, &[usize])] =
    &[("the cat sat", &[0, 1, 0]), ("a cat", &[0, 1]), ("sat the dog down", &[0, 0, 1, 0])];

struct Config {
    dropout: f64,
    smoothing: f64,
    seed: u64,
}

struct Rng(u64);

impl Rng {
    fn next_f64(&mut self) -> f64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.next_f64() < probability
    }
}

#[derive(adjoin::Differentiable)]
struct Weights<'a> {
    source: std::iter::Cycle<std::slice::Iter<'a, f64>>,
    count: usize,
}

#[adjoin::differentiable]
impl Weights<'_> {
    fn vector(&mut self, len: usize) -> Vec<f64> {
        self.count += 1;
        let phase = self.count as f64;
        self.source.by_ref().take(len).map(|w| w * phase.cos()).collect()
    }

    fn matrix(&mut self, rows: usize, columns: usize) -> Vec<Vec<f64>> {
        std::iter::repeat_with(|| self.vector(columns)).take(rows).collect()
    }
}

#[adjoin::differentiable]
trait Layer {
    fn forward(&mut self, input: Vec<f64>, rng: &mut Rng) -> Vec<f64>;
    fn reset(&mut self) {}
}

#[derive(adjoin::Differentiable)]
struct Dense {
    weights: Vec<Vec<f64>>,
    bias: Option<Vec<f64>>,
    activation: fn(f64) -> f64,
}

#[adjoin::differentiable]
fn sigmoid(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

#[adjoin::differentiable]
impl Layer for Dense {
    fn forward(&mut self, input: Vec<f64>, _: &mut Rng) -> Vec<f64> {
        let mut output: Vec<f64> =
            self.weights.iter().map(|row| row.iter().zip(&input).map(|(w, v)| w * v).sum()).collect();
        if let Some(bias) = &self.bias {
            output.iter_mut().zip(bias).for_each(|(o, b)| *o += b);
        }
        output.into_iter().map(self.activation).collect()
    }
}

#[derive(adjoin::Differentiable)]
struct Dropout(f64);

#[adjoin::differentiable]
impl Layer for Dropout {
    fn forward(&mut self, mut input: Vec<f64>, rng: &mut Rng) -> Vec<f64> {
        for value in &mut input {
            *value = if rng.chance(self.0) { 0.0 } else { *value / (1.0 - self.0) };
        }
        input
    }
}

#[derive(adjoin::Differentiable)]
struct Gated {
    gate: Dense,
    candidate: Dense,
    state: Vec<f64>,
}

#[adjoin::differentiable]
impl Layer for Gated {
    fn forward(&mut self, input: Vec<f64>, rng: &mut Rng) -> Vec<f64> {
        let joined = [input.as_slice(), &self.state].concat();
        let gate = self.gate.forward(joined.clone(), rng);
        let candidate = self.candidate.forward(joined, rng);
        for ((h, z), c) in self.state.iter_mut().zip(gate).zip(candidate) {
            *h += z * (c - *h);
        }
        self.state.clone()
    }

    fn reset(&mut self) {
        self.state.fill(0.0);
    }
}

#[adjoin::differentiable]
fn log_sum_exp(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let peak = values.clone().fold(f64::NEG_INFINITY, f64::max);
    peak + values.map(|v| (v - peak).exp()).sum::<f64>().ln()
}

#[adjoin::differentiable]
fn field_loss(scores: &[Vec<f64>], transitions: &[[f64; TAGS]; TAGS], tags: &[usize]) -> f64 {
    let (first, rest) = scores.split_first().expect("a sentence has a word");
    let last = rest.iter().fold(first.clone(), |alpha, score| {
        (0..TAGS).map(|j| score[j] + log_sum_exp((0..TAGS).map(|i| alpha[i] + transitions[i][j]))).collect()
    });
    let path = tags.iter().zip(scores).map(|(&t, s)| s[t]).sum::<f64>()
        + tags.windows(2).map(|pair| transitions[pair[0]][pair[1]]).sum::<f64>();
    log_sum_exp(last.into_iter()) - path
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let config = Config { dropout: 0.2, smoothing: 1e-2, seed: 42 };
    let mut rng = Rng(config.seed);
    let mut weights = Weights { source: x.iter().cycle(), count: 0 };
    let mut dense = |rows, columns, activation| Dense {
        weights: weights.matrix(rows, columns),
        bias: (rows > TAGS).then(|| weights.vector(rows)),
        activation,
    };
    let gated = Gated {
        gate: dense(HIDDEN, 2 + HIDDEN, sigmoid),
        candidate: dense(HIDDEN, 2 + HIDDEN, f64::tanh),
        state: vec![0.0; HIDDEN],
    };
    let mut layers: Vec<Box<dyn Layer>> =
        vec![Box::new(gated), Box::new(Dropout(config.dropout)), Box::new(dense(TAGS, HIDDEN, |z| z))];
    let transitions = [[x[0], x[1]], [x[2], -1.0]];
    let mut embeddings: HashMap<&str, Vec<f64>> = HashMap::new();
    let mut loss = 0.0;
    for (sentence, tags) in CORPUS {
        layers.iter_mut().for_each(|layer| layer.reset());
        let mut scores = vec![];
        for word in sentence.split(' ') {
            let embedded = embeddings.entry(word).or_insert_with(|| weights.vector(2)).clone();
            scores.push(layers.iter_mut().fold(embedded, |v, layer| layer.forward(v, &mut rng)));
        }
        loss += field_loss(&scores, &transitions, tags) / tags.len() as f64;
    }
    loss + config.smoothing * x.iter().map(|w| w.powi(2)).sum::<f64>()
}
