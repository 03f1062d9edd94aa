//! The gradient of a 784-128-10 perceptron in adjoin and in candle, on one core.
//!
//! Run `RAYON_NUM_THREADS=1 cargo run --release` in this directory.

#[path = "../../common/timing.rs"]
mod timing;

use adjoin::{Differentiable, differentiable, value_and_grad};
use candle_core::{Device, Tensor, Var};
use ndarray::{Array, Array1, Array2, Axis, Dimension};
use timing::best_time;

fn table(rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, columns), |(row, column)| (1.0 + 2.399 * (row * columns + column) as f64).sin())
}

/// Nanoseconds per call. The large batches take long, so they need several tries for one without interruption.
fn best<Output>(mut call: impl FnMut() -> Output) -> f64 {
    (0..20).map(|_| best_time(&mut call)).fold(f64::INFINITY, f64::min)
}

/// The same network in one width of float.
macro_rules! comparison {
    ($module:ident $float:ident $tolerance:literal) => {
        mod $module {
            use super::*;

            #[derive(Differentiable)]
            struct Network {
                first: Array2<$float>,
                first_bias: Array1<$float>,
                second: Array2<$float>,
                second_bias: Array1<$float>,
            }

            /// The cross-entropy with one-hot labels.
            #[differentiable]
            fn loss(
                network: &Network,
                #[adjoin(constant)] images: &Array2<$float>,
                #[adjoin(constant)] labels: &Array2<$float>,
            ) -> $float {
                let hidden: Array2<$float> = (images.dot(&network.first) + &network.first_bias).mapv(|v| v.max(0.0));
                let logits: Array2<$float> = hidden.dot(&network.second) + &network.second_bias;
                logits.exp().sum_axis(Axis(1)).ln().sum() - (logits * labels).sum()
            }

            fn candle_loss(network: &[Var; 4], images: &Tensor, labels: &Tensor) -> candle_core::Result<Tensor> {
                let hidden: Tensor = images.matmul(&network[0])?.broadcast_add(&network[1])?.relu()?;
                let logits: Tensor = hidden.matmul(&network[2])?.broadcast_add(&network[3])?;
                logits.exp()?.sum(1)?.log()?.sum_all()? - (logits * labels)?.sum_all()?
            }

            fn tensor(array: &Array<$float, impl Dimension>) -> candle_core::Result<Tensor> {
                Tensor::from_vec(array.iter().copied().collect(), array.shape(), &Device::Cpu)
            }

            /// Checks that the two gradients agree, and prints a row of times.
            pub fn compare(batch: usize) -> candle_core::Result<()> {
                let weights = |rows: usize, columns: usize| table(rows, columns).mapv(|v| 0.05 * v as $float);
                let network: Network = Network {
                    first: weights(784, 128),
                    first_bias: weights(1, 128).into_flat(),
                    second: weights(128, 10),
                    second_bias: weights(1, 10).into_flat(),
                };
                let images: Array2<$float> = table(batch, 784).mapv(|v| v.abs() as $float);
                let labels: Array2<$float> =
                    Array2::from_shape_fn((batch, 10), |(row, digit)| (row % 10 == digit).into());
                let variables: [Var; 4] = [
                    Var::from_tensor(&tensor(&network.first)?)?,
                    Var::from_tensor(&tensor(&network.first_bias)?)?,
                    Var::from_tensor(&tensor(&network.second)?)?,
                    Var::from_tensor(&tensor(&network.second_bias)?)?,
                ];
                let data: [Tensor; 2] = [tensor(&images)?, tensor(&labels)?];
                let ours = || value_and_grad!(loss)(&network, &images, &labels);
                let theirs = || candle_loss(&variables, &data[0], &data[1])?.backward();

                let expected: Tensor = theirs()?.remove(&variables[0]).expect("every variable has a gradient");
                let largest = |tensor: Tensor| tensor.abs()?.max_all()?.to_scalar::<$float>();
                let error: $float = largest((tensor(&ours().1.first)? - &expected)?)? / largest(expected)?;
                assert!(error < $tolerance, "the gradients differ by {error:e}");

                let plain: f64 = best(|| loss(&network, &images, &labels));
                let [plain, ours, theirs]: [f64; 3] = [plain, best(ours), best(theirs)].map(|time| time / 1e3);
                let float: &str = stringify!($float);
                println!("| `{float}` | {batch} | {plain:.0} | {ours:.0} | {theirs:.0} | {:.1} |", theirs / ours);
                Ok(())
            }
        }
    };
}

comparison!(wide f64 1e-12);
comparison!(narrow f32 1e-3);

fn main() -> candle_core::Result<()> {
    if candle_core::utils::get_num_threads() != 1 {
        candle_core::bail!("set RAYON_NUM_THREADS=1, so that candle uses one core as adjoin does");
    }
    println!("| float | batch | plain, µs | adjoin, µs | candle, µs | candle ÷ adjoin |\n|---|--:|--:|--:|--:|--:|");
    [1, 32, 512].into_iter().try_for_each(wide::compare)?;
    [1, 32, 512].into_iter().try_for_each(narrow::compare)
}
