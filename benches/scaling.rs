//! What threads gain, and what checkpoints cost. `cargo bench --bench scaling -- threads` runs one part.

use adjoin::{differentiable, grad, vjp};
use peak_alloc::PeakAlloc;
use std::hint::black_box;
use std::time::Instant;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

#[differentiable]
mod parallel {
    use rayon::prelude::*;

    fn logistic_loss(weights: &[f64], rows: &[f64]) -> f64 {
        let margin = |row: &[f64]| -> f64 { row.iter().zip(weights).map(|(x, w)| x * w).sum() };
        rows.chunks_exact(weights.len()).map(|row| margin(row).exp().ln_1p()).sum()
    }

    pub fn chunks(weights: &[f64], #[adjoin(constant)] data: &[f64]) -> f64 {
        data.par_chunks(1024 * weights.len()).map(|rows| logistic_loss(weights, rows)).sum()
    }

    pub fn terms(weights: &[f64], #[adjoin(constant)] data: &[f64]) -> f64 {
        data.par_iter().map(|x| (weights[0] * (weights[1] * x).sin() - x).powi(2)).sum()
    }

    fn orbit(weights: &[f64], start: f64) -> (f64, f64) {
        (0..100).fold((start, 0.0), |(x, v), _| (x + 0.01 * v, v - 0.01 * (weights[0] * x.sin() + weights[1] * v)))
    }

    pub fn collected(weights: &[f64], #[adjoin(constant)] data: &[f64]) -> f64 {
        let ends: Vec<(f64, f64)> = data[..256].par_iter().map(|&start| orbit(weights, start)).collect();
        ends.iter().map(|(x, v)| x * v).sum()
    }

    pub fn joined(weights: &[f64], #[adjoin(constant)] data: &[f64]) -> f64 {
        if data.len() <= 256 {
            return orbit(weights, data[0]).0;
        }
        let (left, right): (&[f64], &[f64]) = data.split_at(data.len() / 2);
        let (a, b): (f64, f64) = rayon::join(|| joined(weights, left), || joined(weights, right));
        a.hypot(b)
    }
}

macro_rules! simulation {
    ($name:ident -> $result:ty = |$state:ident| $value:expr; $(#[$annotation:meta])?) => {
        #[differentiable]
        fn $name(start: &[f64], steps: usize) -> $result {
            let (mut $state, mut next): (Vec<f64>, Vec<f64>) = (start.to_vec(), start.to_vec());
            $(#[$annotation])?
            for _ in 0..steps {
                for i in 1..$state.len() - 1 {
                    let (left, here, right): (f64, f64, f64) = ($state[i - 1], $state[i], $state[i + 1]);
                    next[i] = here + 0.01 * (left - 2.0 * here + right) + 1e-6 * here * (1.0 - here * here);
                }
                std::mem::swap(&mut $state, &mut next);
            }
            $value
        }
    };
}

// A function with one result is a kernel, and one with many runs on the tape.
simulation!(energy -> f64 = |state| state.iter().map(|u| u * u).sum(););
simulation!(checked_energy -> f64 = |state| state.iter().map(|u| u * u).sum(); #[adjoin(checkpoint)]);
simulation!(field -> Vec<f64> = |state| state;);
simulation!(checked_field -> Vec<f64> = |state| state; #[adjoin(checkpoint)]);

fn seconds(work: impl FnOnce() -> Vec<f64>) -> f64 {
    let start: Instant = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

fn best_seconds(runs: usize, work: impl Fn() -> Vec<f64>) -> f64 {
    (0..runs).map(|_| seconds(&work)).fold(f64::INFINITY, f64::min)
}

fn wave(length: usize) -> Vec<f64> {
    (0..length).map(|index| (index as f64 * 0.37).sin()).collect()
}

fn threads() {
    let (weights, data): (Vec<f64>, Vec<f64>) = (wave(17).split_off(1), wave(1 << 20));
    type Gradient<'data> = &'data (dyn Fn() -> Vec<f64> + Sync);
    let gradients: [(&str, Gradient); 4] = [
        ("par_chunks, a kernel each", &|| grad!(parallel::chunks)(&weights, &data)),
        ("par_iter, map, sum", &|| grad!(parallel::terms)(&weights, &data[..1 << 16])),
        ("par_iter, map, collect", &|| grad!(parallel::collected)(&weights, &data)),
        ("join, recursively", &|| grad!(parallel::joined)(&weights, &data[..1 << 16])),
    ];
    println!("| gradient | one thread, ms | two threads, ms | speed-up |\n|---|---|---|---|");
    for (name, gradient) in gradients {
        let [one, two]: [f64; 2] = [1, 2].map(|count| {
            let pool: rayon::ThreadPool =
                rayon::ThreadPoolBuilder::new().num_threads(count).build().expect("threads start");
            pool.install(|| 1e3 * best_seconds(400, gradient))
        });
        println!("| {name} | {one:.2} | {two:.2} | {:.2} |", one / two);
    }
}

fn checkpoints() {
    const SHORT: usize = 1000;
    const LONG: usize = 1_000_000;
    type Gradient = fn(&[f64], usize) -> Vec<f64>;
    let start: Vec<f64> = wave(1000);
    let pairs: [(&str, Gradient, Gradient); 2] = [
        ("kernel", |x, steps| grad!(energy)(x, steps), |x, steps| grad!(checked_energy)(x, steps)),
        (
            "tape",
            |x, steps| vjp!(field)(x, steps).1(x.to_vec()),
            |x, steps| vjp!(checked_field)(x, steps).1(x.to_vec()),
        ),
    ];
    println!("| runs as | unchecked, µs a step | checked, µs a step | ratio | checked, MB |\n|---|---|---|---|---|");
    for (name, unchecked, checked) in pairs {
        let before: usize = MEMORY.current_usage();
        MEMORY.reset_peak_usage();
        let long: f64 = 1e6 * seconds(|| checked(&start, LONG)) / LONG as f64;
        let megabytes: f64 = (MEMORY.peak_usage() - before) as f64 / 1e6;
        let short: f64 = 1e6 * best_seconds(20, || unchecked(&start, SHORT)) / SHORT as f64;
        println!("| {name} | {short:.2} | {long:.2} | {:.2} | {megabytes:.1} |", long / short);
    }
}

fn main() {
    let filter: Option<String> = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for (name, part) in [("threads", threads as fn()), ("checkpoints", checkpoints)] {
        if filter.as_ref().is_none_or(|filter| name.contains(filter)) {
            part();
        }
    }
}
