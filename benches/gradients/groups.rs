//! The plain function, its value and gradient, and central differences, side by side.

use crate::data::{signed, uniform};
use crate::objectives::{det, gmm, llsq, lse, lstm, ode};
use crate::sums;
use adjoin::{Differentiable, grad_into};
use criterion::{BenchmarkId, Criterion};
use std::hint::black_box;
use std::sync::Once;

/// Central differences take two calls per float, so they are left out above this many.
const MOST_DIFFERENCES: usize = 2_500;

fn central_differences<Point: Differentiable + Clone>(point: &Point, plain: impl Fn(&Point) -> f64) -> Vec<f64> {
    let (mut moved, mut floats): (Point, Vec<f64>) = (point.clone(), point.to_flat());
    let slope = |index: usize| -> f64 {
        let center: f64 = floats[index];
        let step: f64 = f64::EPSILON.cbrt() * center.abs().max(1.0);
        let [above, below]: [f64; 2] = [step, -step].map(|step| {
            floats[index] = center + step;
            moved.set_flat(&floats);
            plain(&moved)
        });
        floats[index] = center;
        (above - below) / (2.0 * step)
    };
    (0..point.float_count()).map(slope).collect()
}

/// The largest error, as a share of the largest component.
fn relative_error(estimate: &[f64], exact: &[f64]) -> f64 {
    let error: f64 = estimate.iter().zip(exact).map(|(estimate, exact)| (estimate - exact).abs()).fold(0.0, f64::max);
    error / exact.iter().map(|exact| exact.abs()).fold(f64::MIN_POSITIVE, f64::max)
}

fn compare<Point: Differentiable + Clone>(
    criterion: &mut Criterion,
    (name, size): (&str, usize),
    point: Point,
    plain: impl Fn(&Point) -> f64,
    value_and_gradient: impl Fn(&Point, &mut Point::Gradient) -> f64,
) {
    let mut gradient: Point::Gradient = point.zero_gradient();
    let mut group = criterion.benchmark_group(name);
    group.bench_function(BenchmarkId::new("plain", size), |bencher| bencher.iter(|| plain(black_box(&point))));
    group.bench_function(BenchmarkId::new("gradient", size), |bencher| {
        bencher.iter(|| value_and_gradient(black_box(&point), black_box(&mut gradient)));
    });
    if point.float_count() <= MOST_DIFFERENCES {
        let report: Once = Once::new();
        group.bench_function(BenchmarkId::new("differences", size), |bencher| {
            report.call_once(|| {
                value_and_gradient(&point, &mut gradient);
                let error: f64 = relative_error(&central_differences(&point, &plain), &gradient.to_flat());
                println!("\n{name}/differences/{size}: off by {error:.1e} of the largest component");
            });
            bencher.iter(|| central_differences(black_box(&point), &plain));
        });
    }
}

pub fn gradbench(criterion: &mut Criterion) {
    for size in [100, 2_500, 80_000] {
        compare(
            criterion,
            ("lse", size),
            uniform(size),
            |x| lse::log_sum_exp(x),
            |x, gradient| grad_into!(lse::log_sum_exp)(x, gradient),
        );
    }
    for points in [64, 1_024, 16_392] {
        compare(
            criterion,
            ("llsq", points),
            uniform(128),
            |x| llsq::squared_error(x, points),
            |x, gradient| grad_into!(llsq::squared_error)(x, points, gradient),
        );
    }
    for (size, steps) in [(30, 10), (1_000, 10), (10_000, 100)] {
        compare(
            criterion,
            ("ode", size),
            uniform(size),
            |x| ode::last_component(x, steps),
            |x, gradient| grad_into!(ode::last_component)(x, steps, gradient),
        );
    }
    for size in [5, 7, 9] {
        compare(
            criterion,
            ("det", size),
            uniform(size * size),
            |x| det::determinant(x, size),
            |x, gradient| grad_into!(det::determinant)(x, size, gradient),
        );
    }
    for (dimension, components) in [(2, 5), (10, 5), (32, 25)] {
        let points: Vec<f64> = signed(1_000 * dimension);
        let (table, triangles): (usize, usize) = (components * dimension, components * dimension * (dimension - 1) / 2);
        compare(
            criterion,
            ("gmm", dimension),
            (signed(components), uniform(table), signed(table), signed(triangles)),
            |(alpha, mu, q, l)| gmm::log_posterior(alpha, mu, q, l, &points, 1.0, 0),
            |(alpha, mu, q, l), gradient| grad_into!(gmm::log_posterior)(alpha, mu, q, l, &points, 1.0, 0, gradient),
        );
    }
    for steps in [64, 1_024] {
        let (layers, width): (usize, usize) = (2, 14);
        let state: Vec<f64> = uniform(2 * layers * width);
        let bits: Vec<f64> = uniform(steps * width).into_iter().map(f64::round).collect();
        compare(
            criterion,
            ("lstm", steps),
            (uniform(8 * layers * width), uniform(3 * width)),
            |(main, extra)| lstm::loss(main, extra, &state, &bits),
            |(main, extra), gradient| grad_into!(lstm::loss)(main, extra, &state, &bits, gradient),
        );
    }
}

pub fn other_sums(criterion: &mut Criterion) {
    for size in [100, 10_000] {
        let (features, labels): (Vec<f64>, Vec<f64>) =
            (signed(10 * size), signed(size).into_iter().map(f64::signum).collect());
        compare(
            criterion,
            ("regression", size),
            signed(10),
            |x| sums::logistic_loss(x, &features, &labels),
            |x, gradient| grad_into!(sums::logistic_loss)(x, &features, &labels, gradient),
        );
        let samples: Vec<f64> = signed(size);
        compare(
            criterion,
            ("density", size),
            (signed(20), 0.3),
            |(centers, width)| sums::kernel_density(centers, *width, &samples),
            |(centers, width), gradient| grad_into!(sums::kernel_density)(centers, *width, &samples, gradient),
        );
        let shocks: Vec<f64> = signed(50 * size).into_iter().map(f64::signum).collect();
        compare(
            criterion,
            ("paths", size),
            vec![100.0, 0.03, 0.2],
            |x| sums::asian_call(x, &shocks, 50),
            |x, gradient| grad_into!(sums::asian_call)(x, &shocks, 50, gradient),
        );
    }
    for atoms in [20, 200] {
        compare(
            criterion,
            ("pairs", atoms),
            signed(3 * atoms),
            |x| sums::pair_energy(x),
            |x, gradient| grad_into!(sums::pair_energy)(x, gradient),
        );
    }
}
