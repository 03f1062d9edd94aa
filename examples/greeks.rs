//! Every first-order Greek of a European call from one gradient of a Monte Carlo pricer, beside Black and Scholes.
//!
//! Gamma is not among them: each path's payoff is piecewise linear in the spot, so its second derivative is zero.

use adjoin::{Differentiable, differentiable, erfc, value_and_grad};
use std::f64::consts::{SQRT_2, TAU};

#[derive(Differentiable)]
struct Call {
    spot: f64,
    strike: f64,
    rate: f64,
    volatility: f64,
    maturity: f64,
}

const STEPS: usize = 12;
const PATHS: usize = 4_000;
const BATCHES: usize = 25;

/// The mean discounted payoff over paths of standard normal shocks.
#[differentiable]
fn price(call: &Call, #[adjoin(constant)] paths: &[[f64; STEPS]]) -> f64 {
    let step: f64 = call.maturity / STEPS as f64;
    let drift: f64 = (call.rate - 0.5 * call.volatility * call.volatility) * step;
    let mut total: f64 = 0.0;
    for shocks in paths {
        let mut spot: f64 = call.spot;
        for shock in shocks {
            spot *= (drift + call.volatility * step.sqrt() * shock).exp();
        }
        total += (spot - call.strike).max(0.0);
    }
    (-call.rate * call.maturity).exp() * total / paths.len() as f64
}

/// The price, and then its derivative by each field.
fn closed_form(&Call { spot, strike, rate, volatility, maturity }: &Call) -> [(&'static str, f64); 6] {
    let below = |z: f64| -> f64 { 0.5 * erfc(-z / SQRT_2) };
    let (spread, discount): (f64, f64) = (volatility * maturity.sqrt(), (-rate * maturity).exp());
    let upper: f64 = (spot / (strike * discount)).ln() / spread + 0.5 * spread;
    let paid: f64 = strike * discount * below(upper - spread);
    let vega: f64 = spot * (-0.5 * upper * upper).exp() * (maturity / TAU).sqrt();
    [
        ("price", spot * below(upper) - paid),
        ("delta", below(upper)),
        ("dual delta", -paid / strike),
        ("rho", maturity * paid),
        ("vega", vega),
        ("-theta", 0.5 * vega * volatility / maturity + rate * paid),
    ]
}

fn main() {
    let call: Call = Call { spot: 100.0, strike: 105.0, rate: 0.03, volatility: 0.25, maturity: 1.5 };
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(1973);
    let mut normal = || -> f64 { (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos() };
    let batch = |_| -> Vec<f64> {
        let paths: Vec<[f64; STEPS]> = (0..PATHS).map(|_| std::array::from_fn(|_| normal())).collect();
        value_and_grad!(price)(&call, &paths).to_flat()
    };
    let batches: Vec<Vec<f64>> = (0..BATCHES).map(batch).collect();

    println!("{:10} {:>19} {:>12}", "", "Monte Carlo", "closed form");
    for (index, (name, exact)) in closed_form(&call).into_iter().enumerate() {
        let mean: f64 = batches.iter().map(|batch| batch[index]).sum::<f64>() / BATCHES as f64;
        let squares: f64 = batches.iter().map(|batch| (batch[index] - mean).powi(2)).sum();
        let error: f64 = (squares / (BATCHES * (BATCHES - 1)) as f64).sqrt();
        println!("{name:10} {mean:10.4} ± {error:.4} {exact:12.4}");
        assert!((mean - exact).abs() < 4.0 * error && error < 0.02 * exact.abs(), "{name} is off");
    }
}

#[test]
fn the_greeks_are_within_four_standard_errors() {
    main();
}
