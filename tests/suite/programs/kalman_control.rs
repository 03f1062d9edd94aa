//! Closed-loop cost of a cart under LQR feedback and a Kalman filter, with fixed-size matrices.

use std::ops::{Add, Index, IndexMut, Mul, Sub};

pub const POINT: &[f64] = &[1.3, 0.4, 2.0, 0.3, 0.05, 0.2];

const DT: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, adjoin::Differentiable)]
struct Matrix<const R: usize, const C: usize> {
    rows: [[f64; C]; R],
}

type Column<const N: usize> = Matrix<N, 1>;
type Square<const N: usize> = Matrix<N, N>;

#[adjoin::differentiable]
impl<const R: usize, const C: usize> Matrix<R, C> {
    fn zeros() -> Self {
        Self { rows: [[0.0; C]; R] }
    }

    fn from_fn(mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut matrix = Self::zeros();
        for i in 0..R {
            for j in 0..C {
                matrix[(i, j)] = entry(i, j);
            }
        }
        matrix
    }

    fn transpose(&self) -> Matrix<C, R> {
        Matrix::from_fn(|i, j| self[(j, i)])
    }

    fn scale(&self, factor: f64) -> Self {
        Self::from_fn(|i, j| factor * self.rows[i][j])
    }
}

#[adjoin::differentiable]
impl<const N: usize> Square<N> {
    fn identity() -> Self {
        Self::diagonal([1.0; N])
    }

    fn diagonal(entries: [f64; N]) -> Self {
        Self::from_fn(|i, j| if i == j { entries[i] } else { 0.0 })
    }

    fn trace(&self) -> f64 {
        (0..N).map(|i| self[(i, i)]).sum()
    }
}

#[adjoin::differentiable]
impl<const R: usize, const C: usize> Index<(usize, usize)> for Matrix<R, C> {
    type Output = f64;
    fn index(&self, (i, j): (usize, usize)) -> &Self::Output {
        &self.rows[i][j]
    }
}

#[adjoin::differentiable]
impl<const R: usize, const C: usize> IndexMut<(usize, usize)> for Matrix<R, C> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut Self::Output {
        &mut self.rows[i][j]
    }
}

#[adjoin::differentiable]
impl<const R: usize, const C: usize> Add for Matrix<R, C> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::from_fn(|i, j| self[(i, j)] + other[(i, j)])
    }
}

#[adjoin::differentiable]
impl<const R: usize, const C: usize> Sub for Matrix<R, C> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other.scale(-1.0)
    }
}

#[adjoin::differentiable]
impl<const R: usize, const K: usize, const C: usize> Mul<Matrix<K, C>> for Matrix<R, K> {
    type Output = Matrix<R, C>;
    fn mul(self, other: Matrix<K, C>) -> Matrix<R, C> {
        Matrix::from_fn(|i, j| (0..K).map(|k| self[(i, k)] * other[(k, j)]).sum())
    }
}

#[derive(adjoin::Differentiable)]
struct Plant<const N: usize> {
    dynamics: Square<N>,
    input: Column<N>,
    sensor: Matrix<1, N>,
}

#[adjoin::differentiable]
fn cart(mass: f64, friction: f64) -> Plant<2> {
    Plant {
        dynamics: Matrix { rows: [[1.0, DT], [0.0, 1.0 - DT * friction / mass]] },
        input: Matrix { rows: [[0.0], [DT / mass]] },
        sensor: Matrix { rows: [[1.0, 0.0]] },
    }
}

#[adjoin::differentiable]
fn regulator<const N: usize>(plant: &Plant<N>, state_cost: Square<N>, effort_cost: f64) -> Matrix<1, N> {
    let Plant { dynamics: a, input: b, .. } = *plant;
    let mut cost = state_cost;
    let mut gain = Matrix::zeros();
    for _ in 0..25 {
        gain = (b.transpose() * cost * a).scale(1.0 / (effort_cost + (b.transpose() * cost * b).trace()));
        cost = state_cost + a.transpose() * cost * (a - b * gain);
    }
    gain
}

#[derive(adjoin::Differentiable)]
struct Filter<'a, const N: usize> {
    model: &'a Plant<N>,
    mean: Column<N>,
    covariance: Square<N>,
    noise: (f64, f64),
}

#[adjoin::differentiable]
impl<const N: usize> Filter<'_, N> {
    fn update(&mut self, control: f64, reading: f64) -> f64 {
        let (process, measurement) = self.noise;
        let (a, h) = (self.model.dynamics, self.model.sensor);
        self.mean = a * self.mean + self.model.input.scale(control);
        self.covariance = a * self.covariance * a.transpose() + Square::identity().scale(process);
        let innovation = reading - (h * self.mean)[(0, 0)];
        let variance = (h * self.covariance * h.transpose())[(0, 0)] + measurement;
        let gain = (self.covariance * h.transpose()).scale(variance.recip());
        self.mean = self.mean + gain.scale(innovation);
        self.covariance = (Square::<N>::identity() - gain * h) * self.covariance;
        0.5 * (innovation.powi(2) / variance + variance.ln())
    }
}

struct Noise {
    state: u32,
}

impl Iterator for Noise {
    type Item = f64;
    fn next(&mut self) -> Option<f64> {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        Some(f64::from(self.state >> 8) / f64::from(1 << 24) - 0.5)
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let (truth, model) = (cart(1.0, 0.5), cart(x[0], x[1]));
    let gain = regulator(&model, Matrix::diagonal([x[2], 1.0]), x[3]);
    let mut filter =
        Filter { model: &model, mean: Matrix::zeros(), covariance: Matrix::identity(), noise: (x[4], x[5]) };
    let mut state = Column { rows: [[1.0], [0.0]] };
    let (mut cost, mut surprise) = (0.0, 0.0);
    for noise in (Noise { state: 1 }).take(30) {
        let control = (-(gain * filter.mean)[(0, 0)]).clamp(-5.0, 5.0);
        state = truth.dynamics * state + truth.input.scale(control);
        surprise += filter.update(control, (truth.sensor * state)[(0, 0)] + 0.1 * noise);
        cost += DT * ((state.transpose() * state).trace() + 0.1 * control * control);
    }
    cost + 0.01 * surprise
}
