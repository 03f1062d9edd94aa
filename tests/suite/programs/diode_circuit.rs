//! Ripple of a rectifier, by modified nodal analysis with Newton iterations and backward Euler steps.

use std::collections::HashMap;
use std::fmt;

pub const POINT: &[f64] = &[100.0, 0.47, 1.5, 2.0, 5.0];

const THERMAL_VOLTAGE: f64 = 0.02585;

type Node = Option<usize>;

#[derive(Debug, adjoin::Differentiable)]
enum Failure {
    Singular(usize),
    NoConvergence { residual: f64 },
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Singular(row) => write!(f, "row {row} is singular"),
            Failure::NoConvergence { residual } => write!(f, "the residual stays at {residual:e}"),
        }
    }
}

impl std::error::Error for Failure {}

#[derive(adjoin::Differentiable)]
struct Equations {
    matrix: Vec<Vec<f64>>,
    currents: Vec<f64>,
}

#[adjoin::differentiable]
impl Equations {
    fn new(size: usize) -> Self {
        Self { matrix: vec![vec![0.0; size]; size], currents: vec![0.0; size] }
    }

    fn stamp(&mut self, (a, b): (Node, Node), conductance: f64, current: f64) {
        for (row, sign) in [(a, 1.0), (b, -1.0)] {
            let Some(row) = row else { continue };
            self.currents[row] -= sign * current;
            if let Some(column) = a {
                self.matrix[row][column] += sign * conductance;
            }
            if let Some(column) = b {
                self.matrix[row][column] -= sign * conductance;
            }
        }
    }

    fn solve(self) -> Result<Vec<f64>, Failure> {
        let Equations { matrix: mut a, currents: mut b } = self;
        let n = b.len();
        for k in 0..n {
            let pivot = (k..n).max_by(|&i, &j| a[i][k].abs().total_cmp(&a[j][k].abs())).unwrap();
            if a[pivot][k].abs() < 1e-300 {
                return Err(Failure::Singular(k));
            }
            a.swap(k, pivot);
            b.swap(k, pivot);
            let (upper, lower) = a.split_at_mut(k + 1);
            for (offset, row) in lower.iter_mut().enumerate() {
                let factor = row[k] / upper[k][k];
                row.iter_mut().zip(&upper[k]).skip(k).for_each(|(entry, above)| *entry -= factor * above);
                b[k + 1 + offset] -= factor * b[k];
            }
        }
        for k in (0..n).rev() {
            b[k] = (b[k] - (k + 1..n).map(|j| a[k][j] * b[j]).sum::<f64>()) / a[k][k];
        }
        Ok(b)
    }
}

#[adjoin::differentiable]
trait Device {
    /// The current and its slope at a voltage.
    fn linearize(&self, voltage: f64, time: f64) -> (f64, f64);

    fn accept(&mut self, _voltage: f64) {}
}

#[derive(adjoin::Differentiable)]
struct Resistor(f64);

#[derive(adjoin::Differentiable)]
struct Capacitor {
    conductance: f64,
    previous: f64,
}

#[derive(adjoin::Differentiable)]
struct Diode {
    saturation: f64,
    ideality: f64,
}

#[derive(adjoin::Differentiable)]
struct Source<W: Fn(f64) -> f64> {
    wave: W,
    resistance: f64,
}

#[adjoin::differentiable]
impl Device for Resistor {
    fn linearize(&self, voltage: f64, _: f64) -> (f64, f64) {
        (voltage / self.0, 1.0 / self.0)
    }
}

#[adjoin::differentiable]
impl Device for Capacitor {
    fn linearize(&self, voltage: f64, _: f64) -> (f64, f64) {
        (self.conductance * (voltage - self.previous), self.conductance)
    }

    fn accept(&mut self, voltage: f64) {
        self.previous = voltage;
    }
}

#[adjoin::differentiable]
impl Device for Diode {
    fn linearize(&self, voltage: f64, _: f64) -> (f64, f64) {
        let scale = self.ideality * THERMAL_VOLTAGE;
        let knee = voltage.min(0.9);
        let slope = self.saturation / scale * (knee / scale).exp();
        (self.saturation * (knee / scale).exp_m1() + slope * (voltage - knee), slope + 1e-12)
    }
}

#[adjoin::differentiable]
impl<W: Fn(f64) -> f64> Device for Source<W> {
    fn linearize(&self, voltage: f64, time: f64) -> (f64, f64) {
        ((voltage - (self.wave)(time)) / self.resistance, self.resistance.recip())
    }
}

#[derive(Default, adjoin::Differentiable)]
struct Circuit<'a> {
    nodes: HashMap<&'a str, usize>,
    devices: Vec<((Node, Node), Box<dyn Device + 'a>)>,
}

#[adjoin::differentiable]
impl<'a> Circuit<'a> {
    fn node(&mut self, name: &'a str) -> Node {
        let next = self.nodes.len();
        (name != "ground").then(|| *self.nodes.entry(name).or_insert(next))
    }

    fn add(&mut self, from: &'a str, to: &'a str, device: impl Device + 'a) -> &mut Self {
        let ends = (self.node(from), self.node(to));
        self.devices.push((ends, Box::new(device)));
        self
    }

    fn step(&mut self, time: f64, voltages: &mut Vec<f64>) -> Result<(), Failure> {
        let across = |v: &[f64], (a, b): (Node, Node)| a.map_or(0.0, |i| v[i]) - b.map_or(0.0, |i| v[i]);
        let mut residual = f64::INFINITY;
        for _ in 0..200 {
            let mut equations = Equations::new(voltages.len());
            for (ends, device) in &self.devices {
                let voltage = across(voltages, *ends);
                let (current, slope) = device.linearize(voltage, time);
                equations.stamp(*ends, slope, current - slope * voltage);
            }
            let next = equations.solve()?;
            residual = next.iter().zip(voltages.iter()).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            *voltages = next;
            if residual < 1e-13 {
                self.devices.iter_mut().for_each(|(ends, device)| device.accept(across(voltages, *ends)));
                return Ok(());
            }
        }
        Err(Failure::NoConvergence { residual })
    }
}

#[adjoin::differentiable]
fn simulate(x: &[f64]) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
    let dt = 1e-3;
    let amplitude = x[4];
    let mut circuit = Circuit::default();
    circuit
        .add("in", "ground", Source { wave: move |t: f64| amplitude * (314.0 * t).sin(), resistance: x[3] })
        .add("in", "out", Diode { saturation: 1e-9, ideality: x[2] })
        .add("out", "ground", Resistor(x[0]))
        .add("out", "ground", Resistor(1e4))
        .add("out", "ground", Capacitor { conductance: x[1] * 1e-3 / dt, previous: 0.0 });
    let output = *circuit.nodes.get("out").ok_or("no output node")?;
    let mut voltages = vec![0.0; circuit.nodes.len()];
    (1..=40).map(|k| Ok(circuit.step(dt * k as f64, &mut voltages).map(|()| voltages[output])?)).collect()
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let trace = simulate(x).unwrap_or_else(|failure| panic!("{failure}"));
    let settled = &trace[trace.len() / 2..];
    let (low, high) = settled.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
    (high - low) / (settled.iter().sum::<f64>() / settled.len() as f64)
}
