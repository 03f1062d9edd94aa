//! Each program is written once, and runs with rayon's iterators and with the standard library's.

use crate::differences::assert_agreement;
use crate::higher::{assert_close, assert_refused};
use adjoin::{differentiable, grad, hessian, hvp, jacobian, jvp, value_and_grad, vjp};
use rayon::prelude::*;
use std::sync::Mutex;

fn point(length: usize) -> Vec<f64> {
    (0..length).map(|index| 0.5 + 0.4 * (index as f64 * 0.7).sin()).collect()
}

fn on_threads<Output: Send>(count: usize, body: impl FnOnce() -> Output + Send) -> Output {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(body)
}

#[differentiable]
mod programs {
    use rayon::prelude::*;

    const WEIGHTS: [f64; 3] = [0.5, -1.5, 2.0];

    fn energy(x: &[f64], shift: f64) -> f64 {
        x.iter().map(|x| (x - shift).exp() * x.sin()).sum()
    }

    pub fn summed(x: &[f64]) -> f64 {
        let scale = x[0] * x[1];
        let squares: f64 = x.par_iter().map(|a| (a * scale).powi(2)).sum();
        let indexed: f64 = (0..20_000).into_par_iter().map(|i| (x[i % x.len()] * i as f64 * 1e-4).sin()).sum();
        squares.ln() * indexed + x.par_iter().sum::<f64>()
    }

    pub fn chunked(x: &[f64]) -> f64 {
        let data: Vec<f64> = (0..x.len()).map(|i| i as f64 * 0.01).collect();
        let pairs = x.par_chunks(7).zip(data.par_chunks(7)).enumerate();
        let fit: f64 = x.par_iter().zip(&data).filter(|(a, _)| **a > 0.3).map(|(a, b)| a * b * a).sum();
        fit + pairs.map(|(i, (part, data))| energy(part, data[0]) * energy(&WEIGHTS, x[i])).sum::<f64>()
    }

    pub fn collected(x: &[f64]) -> f64 {
        let rows: Vec<(f64, Vec<f64>)> = x.par_windows(2).map(|w| (w[0] * w[1], vec![w[0].cos(), x[0]])).collect();
        let long: Vec<f64> = (0..3).into_par_iter().map(|k| (0..9000).map(|i| x[i % 50] * x[k]).sum::<f64>()).collect();
        rows.iter().map(|(a, b)| a * b[0] * b[1]).sum::<f64>() + (long[0] * long[2]).ln()
    }

    pub fn reduced(x: &[f64]) -> f64 {
        let largest = x.par_iter().map(|a| a * a).reduce(|| f64::NEG_INFINITY, f64::max);
        let (a, b) = x.par_iter().map(|&a| (a.sin(), a * a)).reduce(|| (0.0, 0.0), |p, q| (p.0 + q.0, p.1 + q.1));
        let folded: f64 = x.par_iter().fold(|| 0.0, |total, a| total + a.exp()).sum();
        let constant = WEIGHTS.par_iter().copied().reduce(|| 0.0, |p, q| p + q * x[0].powi(0));
        largest * a / b + folded * constant
    }

    pub fn in_place(x: &[f64]) -> f64 {
        let (mut state, mut next) = (x.to_vec(), vec![0.0; x.len()]);
        for _ in 0..5 {
            next.par_iter_mut().enumerate().for_each(|(i, a)| *a = state[i] * state[(i + 1) % x.len()].cos());
            state.par_chunks_mut(9).zip(next.par_chunks(9)).for_each(|(to, from)| to[0] += from[from.len() - 1]);
        }
        let changed: f64 = state.par_iter_mut().map(|a| std::mem::replace(a, a.sqrt())).sum();
        changed * state[3]
    }

    pub fn joined(x: &[f64]) -> f64 {
        if x.len() == 1 {
            return x[0].sin();
        }
        let (left, right) = x.split_at(x.len() / 2);
        let (a, b) = rayon::join(|| joined(left), || joined(right));
        (a * b + a * x[0]).tanh() + b
    }

    pub fn nested(x: &[f64]) -> f64 {
        let inner = |k: usize| -> f64 {
            let cubes: Vec<f64> = x.par_iter().map(|a| a * a * x[k]).collect();
            cubes.par_iter().map(|a| a.ln_1p() * cubes[0]).sum()
        };
        let parts: Vec<f64> = (0..3).into_par_iter().map(inner).collect();
        parts[0] * parts[1] + parts[2] + (0..3_u64).into_par_iter().map(|k| inner(k as usize)).sum::<f64>()
    }

    pub fn with_scratch(x: &[f64]) -> f64 {
        let with_buffer = x.par_chunks(4).map_init(Vec::new, |buffer: &mut Vec<f64>, part| {
            buffer.clear();
            buffer.extend(part.iter().map(|a| a * a));
            buffer[0] * buffer[buffer.len() - 1]
        });
        with_buffer.sum::<f64>() + x.par_iter().flat_map_iter(|&a| [a, a * x[1]]).map(f64::exp).sum::<f64>()
    }
}

macro_rules! gradients {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let x = point(150);
            assert_agreement(programs::$name, |x| value_and_grad!(programs::$name)(x), &x);
            let [one, three] = [1, 3].map(|count| on_threads(count, || value_and_grad!(programs::$name)(&x)));
            assert_eq!(one, three);
        }
    )*};
}

gradients!(summed chunked collected reduced in_place joined nested with_scratch);

#[differentiable]
fn mixed(x: &[f64]) -> f64 {
    let y: Vec<f64> = x.par_iter().map(|a| a.sin() * x[0]).collect();
    let (a, b) = rayon::join(|| y.par_windows(2).map(|w| (w[0] * w[1]).exp()).sum::<f64>(), || y[1] * y[2]);
    a * b
}

#[differentiable]
fn mixed_serially(x: &[f64]) -> f64 {
    let y: Vec<f64> = x.iter().map(|a| a.sin() * x[0]).collect();
    y.windows(2).map(|w| (w[0] * w[1]).exp()).sum::<f64>() * (y[1] * y[2])
}

#[test]
fn every_mode_agrees_with_serial_code() {
    let (x, direction) = (point(70), point(71).split_off(1));
    let expected = hessian!(mixed_serially)(&x);
    assert_close(hessian!(mixed)(&x).as_slice(), expected.as_slice());
    let product = |row: usize| (0..70).map(|column| expected[[row, column]] * direction[column]).sum();
    assert_close(&hvp!(mixed)(&x, &direction), &(0..70).map(product).collect::<Vec<f64>>());
    let slope: f64 = grad!(mixed)(&x).iter().zip(&direction).map(|(a, b)| a * b).sum();
    assert_close(&[jvp!(mixed)(&x, &direction).1], &[slope]);
}

#[differentiable]
fn products(x: &[f64]) -> Vec<f64> {
    x.par_windows(2).map(|w| w[0] * w[1]).collect()
}

#[test]
fn many_results_come_back() {
    let x = point(100);
    let matrix = jacobian!(products)(&x);
    assert!((0..99).all(|row| matrix[[row, row]] == x[row + 1] && matrix[[row, row + 1]] == x[row]));
    let (y, back) = vjp!(products)(&x);
    assert_eq!(back(vec![1.0; y.len()])[5], x[4] + x[6]);
    assert_eq!(back(vec![2.0; y.len()])[0], 2.0 * x[1]);
}

#[test]
fn gradients_in_parallel_do_not_mix() {
    let gradient = |length: usize| grad!(mixed)(&point(length));
    let together: Vec<Vec<f64>> = on_threads(4, || (10..90).into_par_iter().map(gradient).collect());
    assert_eq!(together, (10..90).map(gradient).collect::<Vec<_>>());
}

#[test]
fn zero_times_infinity_is_zero() {
    let gradient = grad!(|x: &[f64]| x.par_iter().map(|a| a.max(0.0).sqrt()).sum::<f64>())(&[-1.0, 4.0]);
    assert_eq!(gradient, [0.0, 0.25]);
}

#[differentiable]
fn locked(x: &[f64]) -> f64 {
    let total = Mutex::new(0.0);
    x.par_iter().for_each(|a| *total.lock().unwrap() += a * a);
    total.into_inner().unwrap()
}

#[differentiable]
fn gathered(x: &[f64]) -> f64 {
    let squares = Mutex::new(Vec::new());
    x.par_iter().for_each(|a| squares.lock().unwrap().push(a * a));
    let squares: Vec<f64> = squares.into_inner().unwrap();
    squares.iter().sum()
}

#[test]
fn a_value_under_a_lock_is_followed_or_refused() {
    assert_eq!(grad!(gathered)(&[1.0, 2.0, 3.0]), [2.0, 4.0, 6.0]);
    assert_refused("from one parallel task to another", || grad!(locked)(&[1.0, 2.0, 3.0]));
}

#[differentiable]
fn spawned(x: f64) -> f64 {
    std::thread::spawn(move || x * x).join().map_or(f64::NAN, |y| 2.0 * y)
}

#[test]
fn a_thread_of_its_own_is_refused() {
    assert!(std::panic::catch_unwind(|| jvp!(spawned)(3.0, &1.0)).map_or(true, |(y, _)| y.is_nan()));
}
