//! Efficiency of a rainfall-runoff model: snow, soil and reservoirs in basins that drain into one another.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

pub const POINT: &[f64] = &[2.8, 0.3, 140.0, 1.9, 0.31, 0.04, 2.6];

#[derive(Clone, Copy, Debug)]
pub struct Weather {
    rain: f32,
    celsius: f32,
    gauge: Option<f32>,
}

fn record() -> Vec<Weather> {
    (0..50u16)
        .map(|day| Weather {
            rain: f32::from(day * 7 % 13).powi(2) / 9.0,
            celsius: 9.0 * (f32::from(day) / 8.0 - 1.0).sin(),
            gauge: (day % 6 != 5).then(|| 3.0 + f32::from(day % 9)),
        })
        .collect()
}

#[derive(Clone, Debug, adjoin::Differentiable)]
struct Parameters {
    melt: f64,
    threshold: f64,
    capacity: f64,
    shape: f64,
    recessions: Vec<f64>,
    lag: f64,
}

#[adjoin::differentiable]
impl TryFrom<&[f64]> for Parameters {
    type Error = String;

    fn try_from(values: &[f64]) -> Result<Self, Self::Error> {
        match *values {
            [melt, threshold, capacity, shape, ref recessions @ .., lag] if capacity > 0.0 => {
                Ok(Self { melt, threshold, capacity, shape, recessions: recessions.to_vec(), lag })
            }
            _ => Err(format!("unusable parameters {values:?}")),
        }
    }
}

#[derive(Debug, Default, Clone, adjoin::Differentiable)]
struct Store {
    level: f64,
}

#[adjoin::differentiable]
impl Store {
    fn take(&mut self, wanted: f64) -> f64 {
        let taken = wanted.clamp(0.0, self.level.max(0.0));
        self.level -= taken;
        taken
    }
}

#[adjoin::differentiable]
impl std::ops::AddAssign<f64> for Store {
    fn add_assign(&mut self, amount: f64) {
        self.level += amount;
    }
}

type Shared<T> = Rc<RefCell<T>>;

#[derive(Debug, adjoin::Differentiable)]
struct Basin {
    area: f64,
    snow: Store,
    soil: Store,
    reservoirs: Vec<Store>,
    channel: Vec<f64>,
    downstream: Weak<RefCell<Basin>>,
}

#[adjoin::differentiable]
fn triangle(base: f64) -> impl Iterator<Item = f64> {
    let cumulative = move |t: f64| match (t / base).min(1.0) {
        u if u < 0.5 => 2.0 * u * u,
        u => 1.0 - 2.0 * (1.0 - u) * (1.0 - u),
    };
    (0..base.ceil() as u32).map(f64::from).map(move |t| cumulative(t + 1.0) - cumulative(t))
}

#[adjoin::differentiable]
impl Basin {
    fn shared(area: f64, p: &Parameters, downstream: Option<&Shared<Basin>>) -> Shared<Basin> {
        Rc::new(RefCell::new(Basin {
            area,
            snow: Store::default(),
            soil: Store { level: 0.5 * p.capacity },
            reservoirs: vec![Store { level: 5.0 }; p.recessions.len()],
            channel: vec![0.0; 8],
            downstream: downstream.map(Rc::downgrade).unwrap_or_default(),
        }))
    }

    fn route(&mut self, inflow: f64, lag: f64) {
        self.channel.iter_mut().zip(triangle(lag)).for_each(|(slot, share)| *slot += share * inflow);
    }

    fn advance(&mut self, p: &Parameters, weather: &Weather) -> f64 {
        let (rain, celsius) = (f64::from(weather.rain), weather.celsius as f64);
        let liquid = 1.0 / (1.0 + (p.threshold - celsius).exp());
        self.snow += rain * (1.0 - liquid);
        let water = rain * liquid + self.snow.take(p.melt * (celsius - p.threshold));
        let wetness = self.soil.level / p.capacity;
        let recharge = water * wetness.powf(p.shape);
        self.soil += water - recharge;
        let _evaporated = self.soil.take(0.2 * celsius * wetness);
        let share = recharge / self.reservoirs.len() as f64;
        let runoff = self.reservoirs.iter_mut().zip(p.recessions.iter()).map(|(store, k)| {
            *store += share;
            store.take(k * store.level)
        });
        let runoff: f64 = runoff.sum();
        self.route(self.area * runoff, p.lag);
        self.channel.rotate_left(1);
        let outflow = self.channel.last_mut().map(std::mem::take).unwrap_or(0.0);
        if let Some(next) = self.downstream.upgrade() {
            next.borrow_mut().route(outflow, p.lag);
        }
        outflow
    }
}

#[adjoin::differentiable]
fn efficiency(pairs: &[(f64, f64)]) -> f64 {
    let mean = pairs.iter().map(|pair| pair.1).sum::<f64>() / pairs.len() as f64;
    let (error, spread) =
        pairs.iter().fold((0.0, 0.0), |(e, s), (model, seen)| (e + (model - seen).powi(2), s + (seen - mean).powi(2)));
    1.0 - error / spread
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let p: Parameters = x.try_into().unwrap();
    let outlet = Basin::shared(0.5, &p, None);
    let mut basins: Vec<_> = [0.8, 0.3].iter().map(|&area| Basin::shared(area, &p, Some(&outlet))).collect();
    basins.push(outlet);
    let pairs = record()
        .iter()
        .filter_map(|weather| {
            let mut flow = None;
            for basin in &basins {
                flow = Some(basin.borrow_mut().advance(&p, weather));
            }
            flow.zip(weather.gauge.map(f64::from))
        })
        .skip(5)
        .collect::<Vec<_>>();
    -efficiency(&pairs)
}
