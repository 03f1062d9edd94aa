//! Sums of independent terms from several fields.

use adjoin::differentiable;

/// The negative log likelihood of a logistic regression. `features` has a row per label, and a label is -1 or 1.
#[differentiable]
pub fn logistic_loss(weights: &[f64], #[adjoin(constant)] features: &[f64], #[adjoin(constant)] labels: &[f64]) -> f64 {
    let mut loss: f64 = 0.0;
    for (row, label) in features.chunks_exact(weights.len()).zip(labels) {
        let score: f64 = row.iter().zip(weights).map(|(feature, weight)| feature * weight).sum();
        loss += (-label * score).exp().ln_1p();
    }
    loss
}

#[differentiable]
fn gaussian(x: f64, center: f64, width: f64) -> f64 {
    let distance: f64 = (x - center) / width;
    (-0.5 * distance * distance).exp() / width
}

/// The log likelihood of samples under a Gaussian kernel density, up to a constant.
#[differentiable]
pub fn kernel_density(centers: &[f64], width: f64, #[adjoin(constant)] samples: &[f64]) -> f64 {
    samples.iter().map(|&x| centers.iter().map(|&center| gaussian(x, center, width)).sum::<f64>().ln()).sum()
}

/// The Morse energy of atoms, given three coordinates each.
#[differentiable]
pub fn pair_energy(coordinates: &[f64]) -> f64 {
    let mut energy: f64 = 0.0;
    for first in 0..coordinates.len() / 3 {
        for second in 0..first {
            let mut squared_distance: f64 = 0.0;
            for axis in 0..3 {
                squared_distance += (coordinates[3 * first + axis] - coordinates[3 * second + axis]).powi(2);
            }
            energy += (1.0 - (1.0 - squared_distance.sqrt()).exp()).powi(2);
        }
    }
    energy
}

/// The Monte Carlo price of an Asian call. `market` is the spot, the rate and the volatility.
#[differentiable]
pub fn asian_call(market: &[f64], #[adjoin(constant)] shocks: &[f64], steps: usize) -> f64 {
    const STRIKE: f64 = 100.0;
    let (spot, rate, volatility): (f64, f64, f64) = (market[0], market[1], market[2]);
    let step: f64 = 1.0 / steps as f64;
    let drift: f64 = (rate - 0.5 * volatility * volatility) * step;
    let mut payoff: f64 = 0.0;
    for path in shocks.chunks_exact(steps) {
        let mut price: f64 = spot;
        let mut average: f64 = 0.0;
        for shock in path {
            price *= (drift + volatility * step.sqrt() * shock).exp();
            average += price * step;
        }
        payoff += (average - STRIKE).max(0.0);
    }
    (-rate).exp() * payoff / (shocks.len() / steps) as f64
}
