//! Negative log likelihood of a two-compartment population model with doses, infusions and censored assays.

use num_traits::Float;
use std::collections::VecDeque;

pub const POINT: &[f64] = &[0.4, 2.3, 0.1, 2.9, -0.2, 0.2, 0.05, 0.75, 0.1, -0.15, 0.05];

const QUANTIFICATION_LIMIT: f64 = 0.4;

#[derive(Clone, Copy, Debug)]
enum Event {
    Oral { amount: f64 },
    Infusion { rate: f64, hours: f64 },
    Assay(Option<f64>),
}

#[derive(Clone, Debug)]
struct Subject {
    weight: f64,
    smoker: bool,
    record: Vec<(f64, Event)>,
}

fn cohort() -> Vec<Subject> {
    (0..3)
        .map(|id| {
            let mut record =
                vec![(0.0, Event::Oral { amount: 100.0 }), (6.0, Event::Infusion { rate: 10.0, hours: 2.0 })];
            record.extend([1.0, 3.0, 7.0, 12.0, 30.0].map(|t: f64| {
                let level = 5.0 * (-0.1 * t).exp() + 0.1 * f64::from(id);
                (t, Event::Assay(Some(level).filter(|&level| level > QUANTIFICATION_LIMIT)))
            }));
            record.sort_by(|a, b| a.0.total_cmp(&b.0));
            Subject { weight: 60.0 + 12.0 * f64::from(id), smoker: id == 1, record }
        })
        .collect()
}

#[derive(Clone, Copy, Debug, adjoin::Differentiable)]
struct Parameters<T> {
    clearance: T,
    central: T,
    exchange: T,
    peripheral: T,
    absorption: T,
}

#[adjoin::differentiable]
impl<T: Float> Parameters<T> {
    fn from_logs(logs: &[T]) -> Option<Self> {
        let mut values = logs.iter().map(|log| log.exp());
        Some(Self {
            clearance: values.next()?,
            central: values.next()?,
            exchange: values.next()?,
            peripheral: values.next()?,
            absorption: values.next()?,
        })
    }

    fn rates(&self, [gut, blood, tissue]: [T; 3], infusion: T) -> [T; 3] {
        let flow = self.exchange * (blood / self.central - tissue / self.peripheral);
        [-self.absorption * gut, self.absorption * gut + infusion - flow - self.clearance * blood / self.central, flow]
    }
}

#[adjoin::differentiable]
fn heun<T: Float, const N: usize>(y: [T; N], dt: T, f: impl Fn([T; N]) -> [T; N]) -> [T; N] {
    let half = T::from(0.5).unwrap();
    let first = f(y);
    let second = f(std::array::from_fn(|i| y[i] + dt * first[i]));
    std::array::from_fn(|i| y[i] + half * dt * (first[i] + second[i]))
}

#[derive(adjoin::Differentiable)]
enum Residual {
    Additive(f64),
    Combined { additive: f64, proportional: f64 },
}

#[adjoin::differentiable]
impl Residual {
    fn spread(&self, prediction: f64) -> f64 {
        match *self {
            Self::Additive(sd) => sd,
            Self::Combined { additive, proportional } => additive.hypot(proportional * prediction),
        }
    }

    fn surprise(&self, prediction: f64, observed: Option<f64>) -> f64 {
        let sd = self.spread(prediction);
        match observed {
            Some(level) => 0.5 * ((level - prediction) / sd).powi(2) + sd.ln(),
            None => -(0.5 * libm::erfc((prediction - QUANTIFICATION_LIMIT) / (sd * 2f64.sqrt()))).ln(),
        }
    }
}

#[adjoin::differentiable]
fn predictions<'a>(p: Parameters<f64>, record: &'a [(f64, Event)]) -> impl Iterator<Item = (f64, Option<f64>)> + 'a {
    let mut amounts = [0.0; 3];
    let mut now = 0.0;
    let mut running: VecDeque<(f64, f64)> = VecDeque::new();
    record.iter().filter_map(move |&(time, event)| {
        while now < time {
            running.retain(|&(end, _)| end > now);
            let dt = (time - now).min(0.25);
            let inflow = running.iter().map(|(_, rate)| rate).sum();
            amounts = heun(amounts, dt, |y| p.rates(y, inflow));
            now += dt;
        }
        match event {
            Event::Oral { amount } => amounts[0] += amount,
            Event::Infusion { rate, hours } => running.push_back((now + hours, rate)),
            Event::Assay(observed) => return Some((amounts[1] / p.central, observed)),
        }
        None
    })
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let typical = Parameters::from_logs(&x[..5]).expect("five parameters");
    let (allometry, effects) = (x[7], &x[8..]);
    let mut total = effects.iter().map(|eta| eta * eta / (2.0 * 0.09)).sum::<f64>();
    for (subject, eta) in cohort().into_iter().zip(effects) {
        let size = subject.weight / 70.0;
        let induction = if subject.smoker { 1.3 } else { 1.0 };
        let own = Parameters {
            clearance: typical.clearance * size.powf(allometry) * induction * eta.exp(),
            central: typical.central * size,
            ..typical
        };
        let error = match subject.smoker {
            true => Residual::Additive(0.5),
            false => Residual::Combined { additive: x[5], proportional: x[6] },
        };
        total += predictions(own, &subject.record).map(|(level, seen)| error.surprise(level, seen)).sum::<f64>();
    }
    total
}
