//! Gradients of ndarray programs, as multiples of the plain function's time.
//!
//! Run `cargo bench --features ndarray --bench arrays`. After `--`, a word picks the rows that contain it.

mod programs;
#[path = "../common/timing.rs"]
mod timing;

use adjoin::value_and_grad;
use ndarray::{Array1, Array2};
use programs::{Attention, attention, factorization, gaussian_process, heat, logistic, recurrence, table};
use timing::best_time;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    println!("| program | plain, µs | gradient ÷ plain |\n|---|--:|--:|");
    macro_rules! row {
        ($name:literal, $function:ident($($argument:expr),*)) => {
            if words.iter().all(|word| $name.contains(word)) {
                let plain: f64 = best_time(|| $function($($argument),*));
                let gradient: f64 = best_time(|| value_and_grad!($function)($($argument),*));
                println!("| {} | {:.0} | {:.1} |", $name, plain / 1e3, gradient / plain);
            }
        };
    }
    let vector = |length: usize| -> Array1<f64> { table(1, length).into_flat() };

    let (inputs, labels, weights) = (table(5000, 50), vector(5000).signum(), vector(50));
    row!("logistic regression, 5,000 × 50", logistic(&weights, &inputs, &labels));

    let [queries, keys, values]: [Array2<f64>; 3] = [1.0, 0.5, 0.2].map(|scale| scale * table(32, 32));
    let (layer, tokens): (Attention, Array2<f64>) = (Attention { queries, keys, values }, table(64, 32));
    row!("attention, 64 tokens of 32", attention(&layer, &tokens));

    let (users, items, ratings) = (table(200, 10), table(100, 10), table(200, 100));
    row!("matrix factorization, 200 × 100, rank 10", factorization(&users, &items, &ratings));

    let field: Array2<f64> = table(48, 48);
    row!("heat stencil, 48 × 48, 20 steps", heat(&field, 20));

    let (weights, inputs) = (0.1 * table(32, 32), table(100, 32));
    row!("recurrent network, 32 units, 100 steps", recurrence(&weights, &inputs));

    let (times, heights) = (Array1::linspace(0.0, 10.0, 100), vector(100));
    row!("Gaussian process, 100 points", gaussian_process(1.0, 0.1, &times, &heights));
}
