//! Pressure misfit in a shock tube, by finite volumes with a limiter and a time step from the wave speeds.

use std::ops::{Add, Mul, Sub};

pub const POINT: &[f64] = &[1.0, 1.1, 0.14, 0.11, 1.4, 0.12, 1.5];

const CELLS: usize = 24;

#[derive(Clone, Copy, Debug, Default, adjoin::Differentiable)]
struct Conserved {
    mass: f64,
    momentum: f64,
    energy: f64,
}

#[derive(Clone, Copy, Debug, adjoin::Differentiable)]
struct Primitive {
    density: f64,
    velocity: f64,
    pressure: f64,
}

#[adjoin::differentiable]
impl Conserved {
    fn pairwise<F: Fn(f64, f64) -> f64>(&self, other: &Self, f: F) -> Self {
        Self {
            mass: f(self.mass, other.mass),
            momentum: f(self.momentum, other.momentum),
            energy: f(self.energy, other.energy),
        }
    }
}

#[adjoin::differentiable]
impl Add for Conserved {
    type Output = Conserved;
    fn add(self, other: Self) -> Self {
        self.pairwise(&other, f64::add)
    }
}

#[adjoin::differentiable]
impl<'a> Sub<&'a Conserved> for &'a Conserved {
    type Output = Conserved;
    fn sub(self, other: &Conserved) -> Conserved {
        self.pairwise(other, |a, b| a - b)
    }
}

#[adjoin::differentiable]
impl Mul<Conserved> for f64 {
    type Output = Conserved;
    fn mul(self, u: Conserved) -> Conserved {
        u.pairwise(&u, |a, _| self * a)
    }
}

#[derive(Clone, Copy, adjoin::Differentiable)]
struct Gas {
    gamma: f64,
}

#[adjoin::differentiable]
impl Gas {
    fn conserved(self, Primitive { density, velocity, pressure }: Primitive) -> Conserved {
        let kinetic = 0.5 * density * velocity * velocity;
        Conserved { mass: density, momentum: density * velocity, energy: pressure / (self.gamma - 1.0) + kinetic }
    }

    fn primitive(self, u: &Conserved) -> Primitive {
        let velocity = u.momentum / u.mass;
        Primitive { density: u.mass, velocity, pressure: (self.gamma - 1.0) * (u.energy - 0.5 * u.momentum * velocity) }
    }

    fn speed(self, u: &Conserved) -> f64 {
        let w = self.primitive(u);
        debug_assert!(w.pressure > 0.0, "negative pressure in {w:?}");
        w.velocity.hypot(1e-3) + (self.gamma * w.pressure / w.density).sqrt()
    }

    fn flux(self, u: &Conserved) -> Conserved {
        let Primitive { velocity, pressure, .. } = self.primitive(u);
        velocity * *u + Conserved { momentum: pressure, energy: pressure * velocity, ..Default::default() }
    }
}

type Limiter = Box<dyn Fn(f64, f64) -> f64>;

#[adjoin::differentiable]
fn limiter(name: &str, sharpness: f64) -> Limiter {
    match name {
        "smooth" => Box::new(move |a, b| sharpness * a * b * (a + b) / (2.0 * (a * a + b * b) + 1e-6)),
        _ => Box::new(|_, _| 0.0),
    }
}

#[derive(adjoin::Differentiable)]
struct Solver {
    gas: Gas,
    limiter: Limiter,
    cells: Vec<Conserved>,
}

#[adjoin::differentiable]
impl Solver {
    fn rates(&self, cells: &[Conserved]) -> Vec<Conserved> {
        let (first, last) = (cells[0], cells[cells.len() - 1]);
        let padded: Vec<Conserved> = [first; 2].iter().chain(cells).chain(&[last; 2]).copied().collect();
        let faces: Vec<(Conserved, Conserved)> = padded
            .windows(3)
            .map(|w| {
                let slope = (&w[1] - &w[0]).pairwise(&(&w[2] - &w[1]), &self.limiter);
                (w[1] + -0.5 * slope, w[1] + 0.5 * slope)
            })
            .collect();
        let fluxes = faces.windows(2).map(|pair| {
            let (left, right) = (&pair[0].1, &pair[1].0);
            let speed = f64::midpoint(self.gas.speed(left), self.gas.speed(right));
            0.5 * (self.gas.flux(left) + self.gas.flux(right) + speed * (left - right))
        });
        fluxes.collect::<Box<[_]>>().windows(2).map(|f| CELLS as f64 * (&f[0] - &f[1])).collect()
    }

    fn run(&mut self, end: f64, mut observe: impl FnMut(f64, &[Conserved])) {
        let mut time = 0.0;
        while time < end {
            let fastest = self.cells.iter().map(|u| self.gas.speed(u).powi(16)).sum::<f64>().powf(1.0 / 16.0);
            let dt = (0.4 / (CELLS as f64 * fastest)).min(end - time);
            let advanced = |from: &[Conserved]| -> Vec<Conserved> {
                from.iter().zip(self.rates(from)).map(|(&u, r)| u + dt * r).collect()
            };
            let twice = advanced(&advanced(&self.cells));
            self.cells.iter_mut().zip(twice).for_each(|(u, v)| *u = 0.5 * (*u + v));
            time += dt;
            observe(dt, &self.cells);
        }
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let gas = Gas { gamma: x[4] };
    let sides = [0, 2].map(|k| gas.conserved(Primitive { density: x[k], velocity: 0.0, pressure: x[k + 1] }));
    let mut solver =
        Solver { gas, limiter: limiter("smooth", x[6]), cells: (0..CELLS).map(|i| sides[2 * i / CELLS]).collect() };
    let mut impulse = [0.0; 2];
    solver.run(x[5], |dt, cells| {
        for (total, sensor) in impulse.iter_mut().zip([CELLS / 2 - 2, CELLS / 2 + 2]) {
            *total += dt * gas.primitive(&cells[sensor]).pressure;
        }
    });
    (impulse[0] - 0.05).powi(2) + (impulse[1] - 0.03).powi(2)
}
