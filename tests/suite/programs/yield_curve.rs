//! Value of a book of bonds, swaps and a Bermudan option on a bootstrapped curve that the instruments share.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

pub const POINT: &[f64] = &[0.02, 0.024, 0.027, 0.031, 0.033, 0.2, 0.004];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Frequency {
    Annual = 1,
    Semiannual = 2,
}

impl Frequency {
    fn period(self) -> f64 {
        1.0 / self as i32 as f64
    }

    fn schedule(self, years: u32) -> Vec<f64> {
        (1..=years * self as u32).map(|k| k as f64 * self.period()).collect()
    }
}

#[adjoin::differentiable]
trait Curve {
    fn discount(&self, time: f64) -> f64;

    fn forward(&self, start: f64, end: f64) -> f64 {
        (self.discount(start) / self.discount(end) - 1.0) / (end - start)
    }

    fn annuity(&self, times: &[f64], period: f64) -> f64 {
        times.iter().map(|&t| period * self.discount(t)).sum()
    }
}

#[derive(Debug, Default, adjoin::Differentiable)]
struct LogLinear {
    pillars: Vec<(f64, f64)>,
    lookups: Cell<usize>,
}

#[adjoin::differentiable]
impl Curve for LogLinear {
    fn discount(&self, time: f64) -> f64 {
        self.lookups.set(self.lookups.get() + 1);
        let right = self.pillars.iter().position(|p| p.0 >= time).unwrap_or(self.pillars.len() - 1).max(1);
        let [(t0, y0), (t1, y1)] = [self.pillars[right - 1], self.pillars[right]];
        (y0 + (y1 - y0) * (time - t0) / (t1 - t0)).exp()
    }
}

#[derive(adjoin::Differentiable)]
struct Spread {
    base: Rc<dyn Curve>,
    spread: f64,
    cache: RefCell<HashMap<u64, f64>>,
}

#[adjoin::differentiable]
impl Curve for Spread {
    fn discount(&self, time: f64) -> f64 {
        let key = (time * 365.0).round() as u64;
        *self.cache.borrow_mut().entry(key).or_insert_with(|| self.base.discount(time) * (-self.spread * time).exp())
    }
}

#[adjoin::differentiable]
fn secant<F>(mut f: F, mut a: f64, mut b: f64) -> Option<f64>
where
    F: FnMut(f64) -> f64,
{
    let (mut fa, mut fb) = (f(a), f(b));
    for _ in 0..30 {
        if fb.abs() < 1e-15 || fa == fb {
            return Some(b);
        }
        (a, b) = (b, b - fb * (b - a) / (fb - fa));
        (fa, fb) = (fb, f(b));
    }
    None
}

#[adjoin::differentiable]
fn bootstrap(quotes: impl Iterator<Item = (u32, f64)>) -> Option<LogLinear> {
    let mut curve = LogLinear::default();
    curve.pillars.push((0.0, 0.0));
    for (years, rate) in quotes {
        let times = Frequency::Annual.schedule(years);
        curve.pillars.push((years.into(), 0.0));
        let root = secant(
            |guess| {
                curve.pillars.last_mut().unwrap().1 = guess;
                rate * curve.annuity(&times, 1.0) + curve.discount(years as f64) - 1.0
            },
            0.0,
            -0.1,
        )?;
        curve.pillars.last_mut()?.1 = root;
    }
    Some(curve)
}

#[derive(adjoin::Differentiable)]
enum Trade {
    Bond { coupon: f64, years: u32, frequency: Frequency },
    Swap { fixed: f64, years: u32 },
    Bermudan { strike: f64, volatility: f64 },
}

#[adjoin::differentiable]
impl Trade {
    fn value(&self, curve: &dyn Curve) -> f64 {
        match self {
            Trade::Bond { coupon, years, frequency } => {
                coupon * curve.annuity(&frequency.schedule(*years), frequency.period())
                    + curve.discount(f64::from(*years))
            }
            Trade::Swap { fixed, years } => Frequency::Semiannual
                .schedule(*years)
                .into_iter()
                .map(|t| 0.5 * (curve.forward(t - 0.5, t) - fixed) * curve.discount(t))
                .sum(),
            &Trade::Bermudan { strike, volatility } => {
                let (steps, dt) = (12, 0.25_f64);
                let up = (volatility * dt.sqrt()).exp();
                let payoff = |step: i32, ups: usize| (strike - up.powi(2 * ups as i32 - step)).max(0.0);
                let mut values: Vec<f64> = (0..=steps as usize).map(|ups| payoff(steps, ups)).collect();
                for step in (0..steps).rev() {
                    let growth = 1.0 + dt * curve.forward(step as f64 * dt, (step + 1) as f64 * dt);
                    let p = (growth - 1.0 / up) / (up - 1.0 / up);
                    values = values.windows(2).map(|v| (p * v[1] + (1.0 - p) * v[0]) / growth).collect();
                    if step % 4 == 0 {
                        for (ups, value) in values.iter_mut().enumerate() {
                            *value = value.max(payoff(step, ups));
                        }
                    }
                }
                values[0]
            }
        }
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let Some(curve) = bootstrap([1, 2, 3, 5, 7].into_iter().zip(x.iter().copied())) else {
        return f64::NAN;
    };
    let riskless: Rc<dyn Curve> = Rc::new(curve);
    let risky = Rc::new(Spread { base: riskless.clone(), spread: x[6], cache: RefCell::default() });
    let book: Vec<(f64, Trade, Rc<dyn Curve>)> = vec![
        (100.0, Trade::Bond { coupon: 0.04, years: 6, frequency: Frequency::Semiannual }, risky),
        (-250.0, Trade::Swap { fixed: 0.025, years: 4 }, Rc::clone(&riskless)),
        (40.0, Trade::Bermudan { strike: 1.03, volatility: x[5] }, riskless),
    ];
    book.iter().map(|(notional, trade, curve)| notional * trade.value(&**curve)).sum()
}
