//! Spectral error of a cascade of biquad filters, measured through its impulse response and an FFT.

use std::f64::consts::TAU;
use std::iter::{Product, Sum};
use std::ops::{Add, Div, Mul, MulAssign, Sub};

pub const POINT: &[f64] = &[0.11, 0.8, 0.23, 1.4, 3.0, 0.9];

#[derive(Clone, Copy, Debug, PartialEq, adjoin::Differentiable)]
pub struct Complex<T> {
    re: T,
    im: T,
}

type C64 = Complex<f64>;

#[adjoin::differentiable]
impl Complex<f64> {
    const ONE: Self = Complex { re: 1.0, im: 0.0 };

    fn cis(angle: f64) -> Self {
        Complex { re: angle.cos(), im: angle.sin() }
    }
    fn norm_sqr(&self) -> f64 {
        self.re.mul_add(self.re, self.im * self.im)
    }
    fn conj(self) -> Self {
        Self { im: -self.im, ..self }
    }
    fn arg(self) -> f64 {
        self.im.atan2(self.re)
    }
}

#[adjoin::differentiable]
impl From<f64> for C64 {
    fn from(re: f64) -> Self {
        Complex { re, im: 0.0 }
    }
}

#[adjoin::differentiable]
impl<T: Add<Output = T>> Add for Complex<T> {
    type Output = Self;
    fn add(self, rhs: Self) -> Self {
        Complex { re: self.re + rhs.re, im: self.im + rhs.im }
    }
}

#[adjoin::differentiable]
impl<T: Sub<Output = T>> Sub for Complex<T> {
    type Output = Self;
    fn sub(self, rhs: Self) -> Self {
        Complex { re: self.re - rhs.re, im: self.im - rhs.im }
    }
}

#[adjoin::differentiable]
impl<T> Mul for Complex<T>
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    type Output = Self;
    fn mul(self, rhs: Self) -> Self {
        Complex { re: self.re * rhs.re - self.im * rhs.im, im: self.re * rhs.im + self.im * rhs.re }
    }
}

#[adjoin::differentiable]
impl MulAssign for C64 {
    fn mul_assign(&mut self, rhs: Self) {
        *self = *self * rhs;
    }
}

#[adjoin::differentiable]
impl Div for C64 {
    type Output = C64;
    fn div(self, rhs: C64) -> C64 {
        self * rhs.conj() * C64::from(rhs.norm_sqr().recip())
    }
}

#[adjoin::differentiable]
impl Sum for C64 {
    fn sum<I: Iterator<Item = C64>>(terms: I) -> C64 {
        terms.fold(0.0.into(), Add::add)
    }
}

#[adjoin::differentiable]
impl Product for C64 {
    fn product<I: Iterator<Item = C64>>(factors: I) -> C64 {
        factors.fold(C64::ONE, |a, b| a * b)
    }
}

#[adjoin::differentiable]
fn fft(signal: &mut [C64]) {
    let n = signal.len();
    let bits = n.trailing_zeros();
    for i in 0..n {
        let j = i.reverse_bits() >> (usize::BITS - bits);
        if i < j {
            signal.swap(i, j);
        }
    }
    for size in (1..=bits).map(|level| 1usize << level) {
        let root = C64::cis(-TAU / size as f64);
        for block in signal.chunks_mut(size) {
            let (even, odd) = block.split_at_mut(size / 2);
            let mut twiddle = C64::ONE;
            for (e, o) in even.iter_mut().zip(odd) {
                let t = twiddle * *o;
                (*e, *o) = (*e + t, *e - t);
                twiddle *= root;
            }
        }
    }
}

#[derive(Clone, Copy, adjoin::Differentiable)]
enum Kind {
    LowPass,
    Peak { decibels: f64 },
}

#[derive(Clone, Default, adjoin::Differentiable)]
struct Biquad {
    b: [f64; 3],
    a: [f64; 3],
    memory: (f64, f64),
}

#[adjoin::differentiable]
impl Biquad {
    fn design(kind: Kind, frequency: f64, q: f64) -> Biquad {
        let (sin, cos) = (TAU * frequency).sin_cos();
        let alpha = sin / (2.0 * q);
        let (b, a) = match kind {
            Kind::LowPass => ([0.5, 1.0, 0.5].map(|w| w * (1.0 - cos)), [1.0 + alpha, -2.0 * cos, 1.0 - alpha]),
            Kind::Peak { decibels } => {
                let gain = 10f64.powf(decibels / 40.0);
                (
                    [1.0 + alpha * gain, -2.0 * cos, 1.0 - alpha * gain],
                    [1.0 + alpha / gain, -2.0 * cos, 1.0 - alpha / gain],
                )
            }
        };
        Biquad { b: b.map(|c| c / a[0]), a: a.map(|c| c / a[0]), ..Default::default() }
    }

    fn process(&mut self, input: f64) -> f64 {
        let output = self.b[0] * input + self.memory.0;
        self.memory = (self.b[1] * input - self.a[1] * output + self.memory.1, self.b[2] * input - self.a[2] * output);
        output
    }

    fn response(&self, frequency: f64) -> C64 {
        let polynomial =
            |c: &[f64; 3]| (0..).zip(c).map(|(k, &c)| C64::cis(-TAU * frequency * k as f64) * c.into()).sum::<C64>();
        polynomial(&self.b) / polynomial(&self.a)
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    const N: usize = 32;
    let mut cascade =
        [Biquad::design(Kind::LowPass, x[0], x[1]), Biquad::design(Kind::Peak { decibels: x[4] }, x[2], x[3])];
    let impulse = std::iter::once(x[5]).chain(std::iter::repeat(0.0)).take(N);
    let mut spectrum: Vec<C64> =
        impulse.map(|sample| cascade.iter_mut().fold(sample, |v, stage| stage.process(v))).map(Into::into).collect();
    fft(&mut spectrum);
    let wanted = |bin: usize| if bin < N / 8 { 0.0 } else { -1.5 * (bin - N / 8) as f64 };
    let magnitude: f64 = spectrum[..N / 2]
        .iter()
        .map(Complex::norm_sqr)
        .enumerate()
        .map(|(bin, p)| (10.0 * p.log10() - wanted(bin)).powi(2))
        .sum();
    let phase = cascade.iter().map(|stage| stage.response(0.05)).product::<C64>().arg();
    magnitude / N as f64 + phase * phase
}
