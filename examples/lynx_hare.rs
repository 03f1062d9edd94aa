//! Fits the Lotka-Volterra equations to twenty years of pelts with argmin's L-BFGS, through a Runge-Kutta solver.
//!
//! The counts are the Hudson's Bay Company's. They come from P. Howard's notes "Modeling Basics" (2009), by way of
//! Bob Carpenter's Stan case study on predator-prey dynamics, which also quotes Howard's estimates.

mod plot;

use adjoin::{Differentiable, argmin_problem, differentiable};
use argmin::core::{Executor, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use plot::{Axis, Series};
use std::error::Error;

/// Thousands of hare and lynx pelts in each year from 1900.
#[rustfmt::skip]
const PELTS: [[f64; 2]; 21] = [
    [30.0, 4.0], [47.2, 6.1], [70.2, 9.8], [77.4, 35.2], [36.3, 59.4], [20.6, 41.7], [18.1, 19.0],
    [21.4, 13.0], [22.0, 8.3], [25.4, 9.1], [27.1, 7.4], [40.3, 8.0], [57.0, 12.3], [76.6, 19.5],
    [52.3, 45.7], [19.5, 51.1], [11.2, 29.7], [7.6, 15.8], [14.6, 9.7], [16.2, 10.1], [24.7, 8.6],
];

/// Howard's estimates of the rates.
const PUBLISHED: [f64; 4] = [0.55, 0.028, 0.84, 0.026];

const STEPS_PER_YEAR: usize = 20;

/// The logarithms of the yearly rates, so that the solver keeps them positive.
#[derive(Clone, Differentiable)]
struct Model {
    growth: f64,
    predation: f64,
    decline: f64,
    conversion: f64,
}

#[differentiable]
impl Model {
    fn rates(&self) -> [f64; 4] {
        [self.growth, self.predation, self.decline, self.conversion].map(f64::exp)
    }

    /// The hares and the lynx after each step, from the counts of 1900.
    fn populations(&self) -> Vec<[f64; 2]> {
        let [growth, predation, decline, conversion]: [f64; 4] = self.rates();
        let slope =
            |[hares, lynx]: [f64; 2]| [hares * (growth - predation * lynx), lynx * (conversion * hares - decline)];
        let ahead = |from: [f64; 2], slope: [f64; 2], time: f64| [from[0] + time * slope[0], from[1] + time * slope[1]];
        let step: f64 = 1.0 / STEPS_PER_YEAR as f64;
        let mut state: [f64; 2] = PELTS[0];
        let mut populations: Vec<[f64; 2]> = vec![state];
        for _ in 0..(PELTS.len() - 1) * STEPS_PER_YEAR {
            let first: [f64; 2] = slope(state);
            let second: [f64; 2] = slope(ahead(state, first, 0.5 * step));
            let third: [f64; 2] = slope(ahead(state, second, 0.5 * step));
            let fourth: [f64; 2] = slope(ahead(state, third, step));
            for species in 0..2 {
                state[species] +=
                    step / 6.0 * (first[species] + 2.0 * (second[species] + third[species]) + fourth[species]);
            }
            populations.push(state);
        }
        populations
    }
}

/// The squared error. The first step of L-BFGS is the gradient itself, and this scale keeps that short.
#[differentiable]
fn misfit(model: &Model) -> f64 {
    let populations: Vec<[f64; 2]> = model.populations();
    let mut error: f64 = 0.0;
    for (year, pelts) in PELTS.iter().enumerate() {
        for species in 0..2 {
            error += (populations[year * STEPS_PER_YEAR][species] - pelts[species]).powi(2);
        }
    }
    1e-6 * error
}

fn fit() -> Result<Model, Box<dyn Error>> {
    // The fit has a local minimum for each wrong period, so start from a ten-year cycle around the mean counts.
    let pace: f64 = (std::f64::consts::TAU / 10.0).ln();
    let guess: Model =
        Model { growth: pace, predation: pace - 20_f64.ln(), decline: pace, conversion: pace - 34_f64.ln() };
    let solver = LBFGS::new(MoreThuenteLineSearch::new().with_bounds(1e-10, 10.0)?, 7);
    let problem = argmin_problem!(misfit).shaped_like(guess.clone());
    let outcome =
        Executor::new(problem, solver).configure(|state| state.param(guess.to_flat()).max_iters(200)).run()?;

    let mut model: Model = guess.clone();
    model.set_flat(outcome.state.get_best_param().ok_or("the solver took no step")?);
    let rates: [f64; 4] = model.rates();
    println!("{} iterations: rates {rates:.4?}, published {PUBLISHED:?}", outcome.state.get_iter());
    assert!(adjoin::grad!(misfit)(&model).to_flat().iter().all(|slope| slope.abs() < 1e-7));
    assert!(rates.iter().zip(PUBLISHED).all(|(rate, published)| (rate / published - 1.0).abs() < 0.03));
    Ok(model)
}

fn chart(model: &Model) -> Result<String, Box<dyn Error>> {
    let series = |name: &'static str, species: usize| -> Series {
        let dated = |counts: &[[f64; 2]], per_year: usize| -> Vec<(f64, f64)> {
            counts
                .iter()
                .enumerate()
                .map(|(at, count)| (1900.0 + at as f64 / per_year as f64, count[species]))
                .collect()
        };
        Series { name, line: dated(&model.populations(), STEPS_PER_YEAR), dots: dated(&PELTS, 1) }
    };
    let whole: fn(&f64) -> String = |tick| format!("{tick:.0}");
    let (years, pelts) = (Axis("year", 1900.0..1920.0, whole), Axis("thousands of pelts", 0.0..90.0, whole));
    plot::chart(years, pelts, &[series("hares", 0), series("lynx", 1)])
}

fn main() -> Result<(), Box<dyn Error>> {
    std::fs::write("lynx_hare.svg", chart(&fit()?)?)?;
    println!("wrote lynx_hare.svg");
    Ok(())
}

#[test]
fn the_fit_is_near_the_published_one() {
    assert_eq!(chart(&fit().unwrap()).unwrap().matches("<circle").count(), 2 * PELTS.len());
}
