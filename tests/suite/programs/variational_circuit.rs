//! Energy of a spin chain in the state that a parameterised quantum circuit prepares.

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::{Add, AddAssign, Mul, Neg};

pub const POINT: &[f64] = &[0.3, -0.7, 1.1, 0.4, 0.9, -0.2, 0.6, 0.15, 0.8];

const QUBITS: usize = 4;

#[derive(Clone, Copy, Debug, Default, adjoin::Differentiable)]
struct Amplitude(f64, f64);

const ZERO: Amplitude = Amplitude(0.0, 0.0);
const ONE: Amplitude = Amplitude(1.0, 0.0);
const I: Amplitude = Amplitude(0.0, 1.0);

#[adjoin::differentiable]
impl Add for Amplitude {
    type Output = Self;
    fn add(self, Self(c, d): Self) -> Self {
        Self(self.0 + c, self.1 + d)
    }
}

#[adjoin::differentiable]
impl AddAssign for Amplitude {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
        self.1 += other.1;
    }
}

#[adjoin::differentiable]
impl Neg for Amplitude {
    type Output = Self;
    fn neg(self) -> Self {
        -1.0 * self
    }
}

#[adjoin::differentiable]
impl Mul for Amplitude {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Amplitude(self.0 * other.0 - self.1 * other.1, self.0 * other.1 + self.1 * other.0)
    }
}

#[adjoin::differentiable]
impl Mul<Amplitude> for f64 {
    type Output = Amplitude;
    fn mul(self, z: Amplitude) -> Amplitude {
        Amplitude(self * z.0, self * z.1)
    }
}

type Unitary = [[Amplitude; 2]; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pauli {
    X,
    Y,
    Z,
}

impl Pauli {
    fn matrix(self) -> Unitary {
        match self {
            Self::X => [[ZERO, ONE], [ONE, ZERO]],
            Self::Y => [[ZERO, -I], [I, ZERO]],
            Self::Z => [[ONE, ZERO], [ZERO, -ONE]],
        }
    }
}

#[derive(Clone, Debug, adjoin::Differentiable)]
enum Gate {
    Hadamard(usize),
    Rotation { axis: Pauli, target: usize, angle: f64 },
    Controlled(usize, Box<Gate>),
}

#[derive(Clone, adjoin::Differentiable)]
struct Register(Vec<Amplitude>);

#[adjoin::differentiable]
impl std::ops::Deref for Register {
    type Target = [Amplitude];
    fn deref(&self) -> &[Amplitude] {
        &self.0
    }
}

#[adjoin::differentiable]
impl Register {
    fn ground() -> Self {
        let mut amplitudes = vec![ZERO; 1 << QUBITS];
        amplitudes[0] = ONE;
        Register(amplitudes)
    }

    fn transform(&mut self, [[a, b], [c, d]]: Unitary, target: usize, controls: usize) {
        for low in (0..self.len()).filter(|i| i & (1 << target) == 0 && i & controls == controls) {
            let high = low | 1 << target;
            let (u, v) = (self[low], self[high]);
            self.0[low] = a * u + b * v;
            self.0[high] = c * u + d * v;
        }
    }

    fn apply(&mut self, gate: &Gate, controls: usize) {
        match gate {
            Gate::Hadamard(target) => {
                let h = FRAC_1_SQRT_2 * ONE;
                self.transform([[h, h], [h, -h]], *target, controls)
            }
            Gate::Rotation { axis, target, angle } => {
                let (sin, cos) = (0.5 * angle).sin_cos();
                let mut matrix = axis.matrix().map(|row| row.map(|entry| -sin * (I * entry)));
                (0..2).for_each(|k| matrix[k][k] += cos * ONE);
                self.transform(matrix, *target, controls)
            }
            Gate::Controlled(control, inner) => self.apply(inner, controls | 1 << control),
        }
    }

    fn expectation(&self, word: &[(usize, Pauli)]) -> f64 {
        let mut image = self.clone();
        for &(qubit, pauli) in word {
            image.transform(pauli.matrix(), qubit, 0);
        }
        self.iter().zip(image.iter()).map(|(a, b)| a.0 * b.0 + a.1 * b.1).sum()
    }
}

#[adjoin::differentiable]
fn hamiltonian(field: f64) -> Vec<(f64, Vec<(usize, Pauli)>)> {
    let bonds =
        (1..QUBITS).flat_map(|q| [(-1.0, Pauli::Z), (0.3, Pauli::Y)].map(|(j, p)| (j, vec![(q - 1, p), (q, p)])));
    bonds.chain((0..QUBITS).map(|q| (-field, vec![(q, Pauli::X)]))).collect()
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let (&field, angles) = x.split_last().unwrap();
    let mut circuit: Vec<Gate> = (0..QUBITS).map(Gate::Hadamard).collect();
    for (layer, axis) in angles.chunks(QUBITS).zip([Pauli::Y, Pauli::X].into_iter().cycle()) {
        circuit.extend(layer.iter().enumerate().map(|(target, &angle)| Gate::Rotation { axis, target, angle }));
        for q in 1..QUBITS {
            circuit.push(Gate::Controlled(q - 1, Box::new(Gate::Rotation { axis: Pauli::Z, target: q, angle: 1.0 })));
        }
    }
    let mut register = Register::ground();
    circuit.iter().for_each(|gate| register.apply(gate, 0));
    hamiltonian(field).into_iter().map(|(weight, word)| weight * register.expectation(&word)).sum()
}
