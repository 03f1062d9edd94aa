//! The functions as adjoin takes them.

#[path = "../../../examples/gradbench/objectives/gmm.rs"]
#[allow(dead_code, reason = "the GradBench tool uses the rest")]
pub mod gmm;
#[path = "../../../examples/gradbench/objectives/llsq.rs"]
pub mod llsq;
#[path = "../../../examples/gradbench/objectives/lse.rs"]
pub mod lse;

use adjoin::differentiable;

#[differentiable]
pub fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[differentiable]
fn growth(rates: &[f64], prey: f64, predators: f64) -> (f64, f64) {
    (prey * (rates[0] - rates[1] * predators), predators * (rates[3] * prey - rates[2]))
}

/// The prey of the Lotka-Volterra equations at time 10.
#[differentiable]
pub fn prey(rates: &[f64], steps: usize) -> f64 {
    let step: f64 = 10.0 / steps as f64;
    let (mut x, mut y): (f64, f64) = (1.0, 1.0);
    for _ in 0..steps {
        let k1: (f64, f64) = growth(rates, x, y);
        let k2: (f64, f64) = growth(rates, x + k1.0 * (step / 2.0), y + k1.1 * (step / 2.0));
        let k3: (f64, f64) = growth(rates, x + k2.0 * (step / 2.0), y + k2.1 * (step / 2.0));
        let k4: (f64, f64) = growth(rates, x + k3.0 * step, y + k3.1 * step);
        x += (k1.0 + (k2.0 + k3.0) * 2.0 + k4.0) * (step / 6.0);
        y += (k1.1 + (k2.1 + k3.1) * 2.0 + k4.1) * (step / 6.0);
    }
    x
}
