//! Samples the eight-schools model with the No-U-Turn sampler of `nuts-rs`, and checks its means by quadrature.
//!
//! The data are the effects of coaching on test scores that Donald Rubin analyzed in 1981.

use adjoin::{differentiable, grad_into};
use nuts_rs::rand::rngs::StdRng;
use nuts_rs::rand::{Rng, SeedableRng};
use nuts_rs::{Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings};
use std::collections::HashMap;
use std::error::Error;

const EFFECTS: [f64; 8] = [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0];
const ERRORS: [f64; 8] = [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0];
/// The scale of the normal prior on the mean effect, and of the half-Cauchy prior on the spread between schools.
const PRIOR_SCALE: f64 = 5.0;
const DRAWS: usize = 10_000;

/// The position is the mean, the spread's logarithm, and each school's offset in units of the spread.
#[differentiable]
fn log_density(position: &[f64]) -> f64 {
    let (mean, spread): (f64, f64) = (position[0], position[1].exp());
    let mut total: f64 = -0.5 * (mean / PRIOR_SCALE).powi(2) - (spread / PRIOR_SCALE).powi(2).ln_1p() + position[1];
    for (school, offset) in position[2..].iter().enumerate() {
        let residual: f64 = (EFFECTS[school] - mean - spread * offset) / ERRORS[school];
        total -= 0.5 * (offset * offset + residual * residual);
    }
    total
}

struct Posterior;

/// The density is defined everywhere.
#[derive(Debug, thiserror::Error)]
enum Never {}

impl LogpError for Never {
    fn is_recoverable(&self) -> bool {
        match *self {}
    }
}

impl HasDims for Posterior {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), self.dim() as u64)])
    }
}

impl CpuLogpFunc for Posterior {
    type LogpError = Never;
    type FlowParameters = ();
    type ExpandedVector = Vec<f64>;

    fn dim(&self) -> usize {
        2 + EFFECTS.len()
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, Never> {
        Ok(grad_into!(log_density)(position, gradient))
    }

    fn expand_vector<Random: Rng + ?Sized>(
        &mut self,
        _: &mut Random,
        position: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

/// The posterior means of the mean and the spread. Given the spread all else is normal, which leaves one integral.
fn by_quadrature() -> [f64; 2] {
    let (mut mass, mut moments): (f64, [f64; 2]) = (0.0, [0.0; 2]);
    for spread in (0..20_000).map(|index| 0.01 * (f64::from(index) + 0.5)) {
        let weights: [f64; 8] = ERRORS.map(|error| (error * error + spread * spread).recip());
        let moment = |power: i32| -> f64 {
            weights.iter().zip(EFFECTS).map(|(weight, effect)| weight * effect.powi(power)).sum()
        };
        let precision: f64 = moment(0) + PRIOR_SCALE.powi(-2);
        let mean: f64 = moment(1) / precision;
        let likelihood: f64 =
            (weights.iter().product::<f64>() / precision * (mean * moment(1) - moment(2)).exp()).sqrt();
        let density: f64 = likelihood / (1.0 + (spread / PRIOR_SCALE).powi(2));
        mass += density;
        moments = [moments[0] + density * mean, moments[1] + density * spread];
    }
    moments.map(|moment| moment / mass)
}

fn main() -> Result<(), Box<dyn Error>> {
    let settings: DiagNutsSettings =
        DiagNutsSettings { num_tune: 1_000, num_draws: DRAWS as u64, ..Default::default() };
    let mut chain = settings.new_chain(0, CpuMath::new(Posterior), &mut StdRng::seed_from_u64(1981))?;
    chain.set_position(&vec![0.1; Posterior.dim()])?;
    let (mut sums, mut draws, mut divergences): ([f64; 2], usize, usize) = ([0.0; 2], 0, 0);
    while draws < DRAWS {
        let (position, progress) = chain.draw()?;
        if !progress.tuning {
            sums = [sums[0] + position[0], sums[1] + position[1].exp()];
            draws += 1;
            divergences += usize::from(progress.diverging);
        }
    }

    println!("{DRAWS} draws, {divergences} divergent");
    for ((name, sum), exact) in ["mean", "spread"].into_iter().zip(sums).zip(by_quadrature()) {
        let sampled: f64 = sum / DRAWS as f64;
        println!("{name}: {sampled:.2} sampled, {exact:.2} by quadrature");
        assert!((sampled - exact).abs() < 0.2, "the {name} is off");
    }
    Ok(())
}
