//! Cost of an intervention schedule in an age-structured epidemic model with delayed hospital admissions.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

pub const POINT: &[f64] = &[0.06, 0.25, 0.18, 0.3, 0.5, 0.2, 12.3, 0.004];

const GROUPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Compartment {
    Susceptible,
    Exposed,
    Infectious,
    Removed,
}

use Compartment::*;

#[derive(Clone, Copy, Debug, Default, adjoin::Differentiable)]
struct Cohort([f64; 4]);

#[adjoin::differentiable]
impl Index<Compartment> for Cohort {
    type Output = f64;
    fn index(&self, compartment: Compartment) -> &f64 {
        &self.0[compartment as usize]
    }
}

#[adjoin::differentiable]
impl IndexMut<Compartment> for Cohort {
    fn index_mut(&mut self, compartment: Compartment) -> &mut f64 {
        &mut self.0[compartment as usize]
    }
}

#[adjoin::differentiable]
impl Cohort {
    fn seeded(size: f64, share: f64) -> Self {
        let mut cohort = Self::default();
        cohort[Susceptible] = size * (1.0 - share);
        cohort[Infectious] = size * share;
        cohort
    }

    fn total(&self) -> f64 {
        self.0.into_iter().sum()
    }

    fn transfer(&mut self, from: Compartment, to: Compartment, rate: f64) -> f64 {
        let moved = self[from] * -(-rate).exp_m1();
        self[from] -= moved;
        self[to] += moved;
        moved
    }
}

fn contacts() -> &'static [[f64; GROUPS]; GROUPS] {
    static MATRIX: OnceLock<[[f64; GROUPS]; GROUPS]> = OnceLock::new();
    MATRIX.get_or_init(|| std::array::from_fn(|i| std::array::from_fn(|j| 6.0 / (1 + i.abs_diff(j)) as f64)))
}

#[adjoin::differentiable]
fn delay_kernel(mean: f64, length: usize) -> Vec<f64> {
    let raw: Vec<_> = (1..=length).map(|day| day as f64 * (-2.0 * day as f64 / mean).exp()).collect();
    let total: f64 = raw.iter().sum();
    raw.into_iter().map(|weight| weight / total).collect()
}

#[adjoin::differentiable]
trait Policy {
    fn stringency(&mut self, day: usize, occupancy: f64) -> f64;
}

#[derive(adjoin::Differentiable)]
struct Schedule<'a>(&'a [f64]);

#[derive(adjoin::Differentiable)]
struct Trigger {
    threshold: f64,
    level: f64,
}

#[adjoin::differentiable]
impl Policy for Schedule<'_> {
    fn stringency(&mut self, day: usize, _: f64) -> f64 {
        self.0.get(day / 15).or(self.0.last()).cloned().unwrap_or(0.0)
    }
}

#[adjoin::differentiable]
impl Policy for Trigger {
    fn stringency(&mut self, _: usize, occupancy: f64) -> f64 {
        self.level += 0.2 * (0.3 * (1.0 + (occupancy / self.threshold - 1.0).tanh()) - self.level);
        self.level
    }
}

#[adjoin::differentiable]
impl<A: Policy, B: Policy> Policy for (A, B) {
    fn stringency(&mut self, day: usize, occupancy: f64) -> f64 {
        1.0 - (1.0 - self.0.stringency(day, occupancy)) * (1.0 - self.1.stringency(day, occupancy))
    }
}

#[derive(adjoin::Differentiable)]
struct Disease {
    transmission: f64,
    progression: f64,
    recovery: f64,
    severity: [f64; GROUPS],
}

#[derive(Debug, Clone, Copy, adjoin::Differentiable)]
struct Day {
    occupancy: f64,
    stringency: f64,
}

#[derive(adjoin::Differentiable)]
struct Simulation<P> {
    cohorts: [Cohort; GROUPS],
    disease: Disease,
    policy: P,
    recent: VecDeque<f64>,
    kernel: Vec<f64>,
    day: usize,
}

#[adjoin::differentiable]
impl<P: Policy> Iterator for Simulation<P> {
    type Item = Day;

    fn next(&mut self) -> Option<Day> {
        let occupancy = self.recent.iter().zip(&self.kernel).map(|(cases, weight)| cases * weight).sum();
        let stringency = self.policy.stringency(self.day, occupancy);
        let prevalence = self.cohorts.map(|cohort| cohort[Infectious] / cohort.total());
        let Disease { transmission, progression, recovery, ref severity } = self.disease;
        let mut severe = 0.0;
        for ((cohort, row), severity) in self.cohorts.iter_mut().zip(contacts()).zip(severity) {
            let pressure: f64 = row.iter().zip(prevalence).map(|(c, p)| c * p).sum();
            cohort.transfer(Susceptible, Exposed, transmission * (1.0 - stringency) * pressure);
            severe += severity * cohort.transfer(Exposed, Infectious, progression);
            cohort.transfer(Infectious, Removed, recovery);
        }
        self.recent.push_front(severe);
        self.recent.truncate(self.kernel.len());
        self.day += 1;
        Some(Day { occupancy, stringency })
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let simulation = Simulation {
        cohorts: [2e3, 5e3, 1.5e3].map(|size| Cohort::seeded(size, x[7])),
        disease: Disease { transmission: x[0], progression: x[1], recovery: x[2], severity: [0.01, 0.04, 0.2] },
        policy: (Schedule(&x[3..6]), Trigger { threshold: x[6], level: 0.0 }),
        recent: VecDeque::new(),
        kernel: delay_kernel(7.0, 14),
        day: 0,
    };
    let days: Vec<Day> = simulation.take(60).collect();
    let peak =
        days.iter().map(|day| day.occupancy).max_by(|a, b| a.partial_cmp(b).expect("a number")).unwrap_or_default();
    let burden = days.iter().zip(0..).map(|(day, k)| 0.99f64.powi(k) * day.stringency.powi(2)).sum::<f64>();
    peak + burden
}
