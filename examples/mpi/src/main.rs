//! A logistic regression whose data is spread over MPI ranks. Each differentiates its own part of the sum, and an
//! all-reduce adds the flat gradients.
//!
//! ```sh
//! cargo build --release && mpirun -n 2 target/release/sharded_fit
//! ```

use adjoin::{differentiable, grad_into};
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};

const TRUE_WEIGHTS: [f64; 4] = [1.5, -2.0, 0.5, 1.0];
const SAMPLES: usize = 20_000;
const STEPS: usize = 60;
const RATE: f64 = 8.0;

/// The features of a sample, times its label, which is 1 or -1.
type Sample = [f64; 4];

/// The part that some samples have in the mean loss.
#[differentiable]
fn loss(weights: &[f64], #[adjoin(constant)] samples: &[Sample]) -> f64 {
    let margin = |sample: &Sample| -> f64 { sample.iter().zip(weights).map(|(x, w)| x * w).sum() };
    samples.iter().map(|sample| (-margin(sample)).exp().ln_1p()).sum::<f64>() / SAMPLES as f64
}

/// A sample depends on its number alone, so the data is the same on any number of ranks.
fn sample(number: usize) -> Sample {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(number as u64);
    let features: Sample = [(); 4].map(|()| 2.0 * random.f64() - 1.0);
    let margin: f64 = features.iter().zip(TRUE_WEIGHTS).map(|(x, w)| x * w).sum();
    if random.f64() < 1.0 / (1.0 + (-margin).exp()) { features } else { features.map(|x| -x) }
}

/// The loss and its gradient over the samples of every rank.
fn total(world: &SimpleCommunicator, weights: &[f64], samples: &[Sample]) -> (f64, Vec<f64>) {
    let mut own: Vec<f64> = Vec::new();
    let value: f64 = grad_into!(loss)(weights, samples, &mut own);
    // The value travels in the same message.
    own.push(value);
    let mut sums: Vec<f64> = vec![0.0; own.len()];
    world.all_reduce_into(&own[..], &mut sums[..], SystemOperation::sum());
    (sums.pop().expect("the value comes last"), sums)
}

fn main() {
    let universe: mpi::environment::Universe = mpi::initialize().expect("MPI starts once");
    let world: SimpleCommunicator = universe.world();
    let (rank, ranks): (usize, usize) = (world.rank() as usize, world.size() as usize);
    let samples: Vec<Sample> = (rank..SAMPLES).step_by(ranks).map(sample).collect();

    let mut weights: Vec<f64> = vec![0.0; TRUE_WEIGHTS.len()];
    for step in 0..STEPS {
        let (value, gradient): (f64, Vec<f64>) = total(&world, &weights, &samples);
        if rank == 0 && step % 10 == 0 {
            println!("step {step:3}: loss {value:.9}, gradient {gradient:.9?}");
        }
        weights.iter_mut().zip(gradient).for_each(|(weight, slope)| *weight -= RATE * slope);
    }
    if rank == 0 {
        println!("weights {weights:.9?}");
    }
    assert!(weights.iter().zip(TRUE_WEIGHTS).all(|(found, truth)| (found - truth).abs() < 0.15));
}
