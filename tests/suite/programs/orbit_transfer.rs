//! Miss distance and fuel of a low-thrust transfer, propagated with RK4 under gravity, oblateness and drag.

use std::f64::consts::PI;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

pub const POINT: &[f64] = &[1.1, 0.05, 0.3, 0.02, 0.01, -0.005, 0.015, 0.002, 0.8];

const MU: f64 = 1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, adjoin::Differentiable)]
struct Vector([f64; 3]);

macro_rules! componentwise {
    ($name:ident, $method:ident, $operator:tt) => {
        #[adjoin::differentiable]
        impl $name for Vector {
            type Output = Vector;
            fn $method(self, other: Vector) -> Vector {
                Vector(std::array::from_fn(|i| self.0[i] $operator other.0[i]))
            }
        }
    };
}

componentwise!(Add, add, +);
componentwise!(Sub, sub, -);

#[adjoin::differentiable]
impl Vector {
    const ZERO: Self = Self([0.0; 3]);
    const POLE: Self = Vector([0.0, 0.0, 1.0]);

    fn dot(&self, other: &Self) -> f64 {
        self.0.iter().zip(other.0.iter()).map(|(a, b)| a * b).sum()
    }

    fn cross(&self, other: &Self) -> Self {
        let ([a, b, c], [d, e, f]) = (self.0, other.0);
        Self([b * f - c * e, c * d - a * f, a * e - b * d])
    }

    fn norm(&self) -> f64 {
        self.dot(self).sqrt()
    }

    fn unit(self) -> Option<Self> {
        let length = self.norm();
        (length > f64::EPSILON).then(|| self / length)
    }
}

#[adjoin::differentiable]
impl Mul<f64> for Vector {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|c| c * factor))
    }
}

#[adjoin::differentiable]
impl Div<f64> for Vector {
    type Output = Self;
    fn div(self, divisor: f64) -> Self {
        self * divisor.recip()
    }
}

#[adjoin::differentiable]
impl Neg for Vector {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

#[adjoin::differentiable]
impl AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[derive(Clone, Copy, Debug, adjoin::Differentiable)]
struct State {
    position: Vector,
    velocity: Vector,
}

#[derive(adjoin::Differentiable)]
enum Force {
    Gravity,
    Oblateness { j2: f64, radius: f64 },
    Drag(f64),
    Thrust(Vec<(f64, Vector)>),
}

#[adjoin::differentiable]
impl Force {
    fn acceleration(&self, time: f64, State { position, velocity }: &State) -> Vector {
        let r = position.norm();
        match self {
            Force::Gravity => -*position * (MU / r.powi(3)),
            &Force::Oblateness { j2, radius } => {
                let z = position.dot(&Vector::POLE) / r;
                let scale = 1.5 * j2 * MU * radius * radius / r.powi(4);
                (*position / r * (5.0 * z * z - 1.0) - Vector::POLE * (2.0 * z)) * scale
            }
            Force::Drag(coefficient) => *velocity * (-coefficient * (1.0 - r).exp() * velocity.norm()),
            Force::Thrust(arcs) => match arcs.iter().rev().find(|(start, _)| *start <= time) {
                Some((_, push)) => *push,
                None => Vector::ZERO,
            },
        }
    }
}

#[adjoin::differentiable]
impl State {
    fn from_elements(axis: f64, eccentricity: f64, inclination: f64) -> Self {
        let periapsis = axis * (1.0 - eccentricity);
        let speed = (MU * (2.0 / periapsis - 1.0 / axis)).sqrt();
        let (sin, cos) = inclination.sin_cos();
        State { position: Vector([periapsis, 0.0, 0.0]), velocity: Vector([0.0, cos, sin]) * speed }
    }

    fn shifted(&self, rate: &State, dt: f64) -> State {
        State { position: self.position + rate.position * dt, velocity: self.velocity + rate.velocity * dt }
    }
}

#[adjoin::differentiable]
fn propagate(mut state: State, forces: &[Force], duration: f64, steps: u32) -> State {
    let dt = duration / f64::from(steps);
    let rate = |t: f64, state: &State| {
        let mut total = Vector::default();
        for force in forces {
            total += force.acceleration(t, state);
        }
        State { position: state.velocity, velocity: total }
    };
    for step in 0..steps {
        let t = dt * step as f64;
        let k1 = rate(t, &state);
        let k2 = rate(t + dt / 2.0, &state.shifted(&k1, dt / 2.0));
        let k3 = rate(t + dt / 2.0, &state.shifted(&k2, dt / 2.0));
        let k4 = rate(t + dt, &state.shifted(&k3, dt));
        for (k, weight) in [(k1, 1.0), (k2, 2.0), (k3, 2.0), (k4, 1.0)] {
            state = state.shifted(&k, weight * dt / 6.0);
        }
    }
    state
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let start = State::from_elements(x[0], x[1], x[2]);
    let target = State::from_elements(1.3, 0.0, PI / 8.0);
    let arcs: Vec<_> =
        x[3..7].chunks(2).zip([0.013, 1.037]).map(|(push, start)| (start, Vector([push[0], push[1], 0.0]))).collect();
    let fuel: f64 = arcs.iter().map(|arc| arc.1.norm()).sum();
    let forces = [Force::Gravity, Force::Oblateness { j2: 1e-3, radius: 0.9 }, Force::Drag(x[7]), Force::Thrust(arcs)];
    let end = propagate(start, &forces, x[8] * PI, 40);
    let normal = |state: &State| state.position.cross(&state.velocity).unit().unwrap_or(Vector::POLE);
    let tilt = normal(&end).dot(&normal(&target)).clamp(-1.0, 1.0).acos();
    (end.position.norm() - target.position.norm()).powi(2) + tilt.to_degrees() * 1e-2 + fuel
}
