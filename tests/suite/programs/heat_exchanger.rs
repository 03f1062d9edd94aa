//! Sensor misfit of transient conduction in a plate with mixed boundaries, by alternating implicit sweeps.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub const POINT: &[f64] = &[0.8, 0.02, 1.5, 0.4, 0.55, 3.0];

const NX: usize = 7;
const NY: usize = 5;

#[derive(Clone, Copy, Debug)]
struct Celsius;

#[derive(Clone, Copy, Debug)]
struct Kelvin;

#[derive(Clone, Copy, Debug, adjoin::Differentiable)]
struct Temperature<Unit>(f64, PhantomData<Unit>);

#[adjoin::differentiable]
impl<Unit> Temperature<Unit> {
    fn new(degrees: f64) -> Self {
        Temperature(degrees, PhantomData)
    }
}

#[adjoin::differentiable]
impl From<Temperature<Celsius>> for Temperature<Kelvin> {
    fn from(Temperature(degrees, _): Temperature<Celsius>) -> Self {
        Self::new(degrees + 273.15)
    }
}

#[derive(Clone, adjoin::Differentiable)]
struct Field<T> {
    width: usize,
    cells: Box<[T]>,
}

#[adjoin::differentiable]
impl<T: Clone> Field<T> {
    fn filled(width: usize, height: usize, value: T) -> Self {
        Field { width, cells: vec![value; width * height].into_boxed_slice() }
    }

    fn transposed(&self) -> Self {
        let height = self.cells.len() / self.width;
        let cells = (0..self.width).flat_map(|i| self.cells.iter().skip(i).step_by(self.width).cloned()).collect();
        Field { width: height, cells }
    }

    fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, T> {
        self.cells.chunks_exact_mut(self.width)
    }
}

#[adjoin::differentiable]
impl<T> Index<[usize; 2]> for Field<T> {
    type Output = T;
    fn index(&self, [i, j]: [usize; 2]) -> &T {
        &self.cells[j * self.width + i]
    }
}

#[adjoin::differentiable]
impl<T> IndexMut<[usize; 2]> for Field<T> {
    fn index_mut(&mut self, [i, j]: [usize; 2]) -> &mut T {
        &mut self.cells[j * self.width + i]
    }
}

#[derive(adjoin::Differentiable)]
enum Boundary<'a> {
    Insulated,
    Convective { transfer: f64, ambient: Temperature<Kelvin> },
    Driven(&'a dyn Fn(f64) -> f64),
}

#[adjoin::differentiable]
impl Boundary<'_> {
    fn coefficients(&self, time: f64) -> (f64, f64) {
        match self {
            Boundary::Insulated => Default::default(),
            Boundary::Convective { transfer, ambient } => (*transfer, transfer * ambient.0),
            Boundary::Driven(wall) => (50.0, 50.0 * wall(time)),
        }
    }
}

#[adjoin::differentiable]
fn thomas(lower: &[f64], diagonal: &mut [f64], upper: &[f64], rhs: &mut [f64]) {
    let n = rhs.len();
    for i in 1..n {
        let w = lower[i - 1] / diagonal[i - 1];
        diagonal[i] -= w * upper[i - 1];
        rhs[i] -= w * rhs[i - 1];
    }
    rhs[n - 1] /= diagonal[n - 1];
    (0..n - 1).rev().for_each(|i| rhs[i] = (rhs[i] - upper[i] * rhs[i + 1]) / diagonal[i]);
}

#[adjoin::differentiable]
fn sweep<K>(field: &mut Field<f64>, conductivity: &K, ends: [&Boundary; 2], time: f64, dt: f64)
where
    K: Fn(f64) -> f64 + ?Sized,
{
    for row in field.rows_mut() {
        let faces: Vec<f64> = row.windows(2).map(|pair| -dt * conductivity(0.5 * (pair[0] + pair[1]))).collect();
        let mut diagonal = vec![1.0; row.len()];
        for (i, face) in faces.iter().enumerate() {
            diagonal[i] -= face;
            diagonal[i + 1] -= face;
        }
        for (end, cell) in ends.into_iter().zip([0, row.len() - 1]) {
            let (loss, gain) = end.coefficients(time);
            diagonal[cell] += dt * loss;
            row[cell] += dt * gain;
        }
        thomas(&faces, &mut diagonal, &faces, row);
    }
}

#[adjoin::differentiable]
fn sample(field: &Field<f64>, (u, v): (f64, f64)) -> f64 {
    let locate = |t: f64, n: usize| {
        let position = t.clamp(0.0, 0.999) * (n - 1) as f64;
        (position.trunc() as usize, position.fract())
    };
    let ((i, s), (j, t)) = (locate(u, NX), locate(v, NY));
    let lerp = |a: f64, b: f64, t: f64| a + (b - a) * t;
    lerp(lerp(field[[i, j]], field[[i + 1, j]], s), lerp(field[[i, j + 1]], field[[i + 1, j + 1]], s), t)
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let room: Temperature<Kelvin> = Temperature::<Celsius>::new(20.0).into();
    let conductivity = |kelvin: f64| x[0] * (1.0 + x[1] * (kelvin - room.0));
    let heater = |time: f64| room.0 + 10.0 * x[5] * (1.0 - (-2.0 * time).exp());
    let (hot, cooled) = (Boundary::Driven(&heater), Boundary::Convective { transfer: x[2], ambient: room });
    let mut plate = Field::filled(NX, NY, room.0);
    let mut readings = Vec::new();
    let mut time = 0.0;
    for step in 1..=12 {
        let dt = if step < 4 { 0.05 } else { 0.2 };
        time += dt;
        sweep(&mut plate, &conductivity, [&hot, &cooled], time, dt);
        let mut columns = plate.transposed();
        sweep(&mut columns, &conductivity, [&Boundary::Insulated, &cooled], time, dt);
        plate = columns.transposed();
        plate[[NX / 2, 0]] += 0.1;
        if step % 3 == 0 {
            readings.push(sample(&plate, (x[3], x[4])) - room.0);
        }
    }
    readings.iter().zip([0.1, 1.0, 2.5, 4.0]).map(|(model, seen)| (model - seen).powi(2)).sum()
}
