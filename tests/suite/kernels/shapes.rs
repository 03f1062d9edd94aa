//! Each test has a shape of loop that lanes treat in a way of its own.

use super::{LENGTHS, check, floats};
use adjoin::differentiable;

#[test]
fn a_stencil_in_a_sum() {
    #[differentiable]
    fn bending(x: &[f64]) -> f64 {
        x.windows(5).map(|w| (w[0] - 2.0 * w[1] * w[4] + w[2]).powi(2)).sum()
    }
    LENGTHS.into_iter().for_each(|n| check!(bending(floats(n, 1))));
}

#[differentiable]
fn diffused(x: &[f64], probe: usize) -> f64 {
    let mut heat = x.to_vec();
    let mut next = heat.clone();
    for _ in 0..x.len().min(6) {
        for i in 1..x.len() - 1 {
            next[i] = heat[i] + 0.2 * (heat[i - 1] * heat[i + 1] - heat[i]);
        }
        std::mem::swap(&mut heat, &mut next);
    }
    if probe < x.len() { heat[probe] } else { heat.iter().sum() }
}

#[test]
fn a_stencil_in_time_steps() {
    for n in LENGTHS {
        [n / 2, n].into_iter().for_each(|probe| check!(diffused(floats(n, 2), probe)));
    }
}

#[differentiable]
fn last_of_chain(x: &[f64]) -> f64 {
    let mut y = x.to_vec();
    let mut slope = vec![0.0; x.len()];
    for _ in 0..x.len().min(5) {
        for i in 1..x.len() {
            slope[i] = x[i] * y[i - 1];
        }
        for i in 0..x.len() {
            y[i] += 0.5 * slope[i];
        }
    }
    y[x.len() - 1]
}

#[test]
fn one_element_of_a_long_state() {
    LENGTHS[1..].iter().for_each(|&n| check!(last_of_chain(floats(n, 3))));
}

#[differentiable]
fn pair_energy(x: &[f64]) -> f64 {
    let mut energy = 0.0;
    for i in 0..x.len() / 2 {
        for j in i + 1..x.len() / 2 {
            let distance = (x[2 * i] - x[2 * j]).hypot(x[2 * i + 1] - x[2 * j + 1]);
            if distance < 1.5 {
                energy += (-distance).exp();
            }
        }
    }
    0.5 * energy
}

#[test]
fn a_triangle_of_pairs() {
    LENGTHS.into_iter().for_each(|n| check!(pair_energy(floats(2 * n, 4))));
}

#[differentiable]
fn squared_error(weights: &[f64], #[adjoin(constant)] rows: &[Vec<f64>]) -> f64 {
    let predictions: Vec<f64> = rows.iter().map(|row| row.iter().zip(weights).map(|(a, b)| a * b).sum()).collect();
    predictions.iter().map(|prediction| (prediction - 1.0).powi(2)).sum::<f64>() / (1 + rows.len()) as f64
}

#[test]
fn rows_of_equal_and_of_unequal_lengths() {
    for (n, width) in LENGTHS.into_iter().zip([3, 4, 7, 9].into_iter().cycle()) {
        for spread in [1, 3] {
            let rows: Vec<Vec<f64>> = (0..n).map(|row| floats(width - row % spread, row as u64)).collect();
            check!(squared_error(floats(width, 5), &rows));
        }
    }
}

#[differentiable]
fn nearest_centers(centers: &[f64], #[adjoin(constant)] points: &[f64], width: usize) -> f64 {
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
    let nearest = |point| centers.chunks_exact(width).map(|center| distance(point, center)).fold(9.0, f64::min);
    points.chunks_exact(width).map(nearest).sum()
}

#[test]
fn the_least_of_many_distances() {
    for n in LENGTHS {
        let points = floats(5 * n, 6);
        check!(nearest_centers(floats(5 * 40, 7), &points, 5));
    }
}

fn uniform(state: &mut u64) -> f64 {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    (*state >> 11) as f64 / (1_u64 << 53) as f64
}

#[differentiable]
fn payoff(market: &[f64], paths: usize) -> f64 {
    let (mut state, mut total) = (88_172_645_463_325_252, 0.0);
    for _ in 0..paths {
        let mut price = 1.0;
        for _ in 0..paths % 7 {
            price *= (market[0] * (uniform(&mut state) - 0.5)).exp();
        }
        total += (price - market[1]).max(0.0);
    }
    total * uniform(&mut state)
}

#[test]
fn paths_that_share_one_generator() {
    LENGTHS.into_iter().for_each(|paths| check!(payoff([0.4, 0.9], paths)));
}

#[differentiable]
fn scaled(x: &[f64], #[adjoin(constant)] factors: &[f64]) -> f64 {
    x.iter().zip(factors).map(|(x, factor)| (x * factor).sin()).sum()
}

#[test]
fn a_marked_caller_may_differentiate_a_constant_parameter() {
    let x = floats(40, 8);
    let gradient = adjoin::grad!(|x: &[f64]| scaled(x, x))(&x);
    for (slope, x) in gradient.iter().zip(&x) {
        assert!((slope - 2.0 * x * (x * x).cos()).abs() < 1e-14);
    }
}

#[test]
#[should_panic(expected = "rows must be full")]
fn a_panic_keeps_its_message() {
    #[differentiable]
    fn guarded(x: &[f64]) -> f64 {
        assert!(x.len() > 3, "rows must be full");
        x.iter().map(|x| x * x).sum()
    }
    adjoin::grad!(guarded)(&[1.0]);
}

#[differentiable]
fn lattice(x: &[f64]) -> f64 {
    let mut values = x.to_vec();
    for level in (0..x.len()).rev() {
        for node in 0..level {
            let exercised = 0.1 * (1.0 + 0.01 * x[0]).powi(2 * node as i32 - level as i32);
            values[node] = (0.6 * values[node + 1] + 0.4 * values[node]).max(exercised);
        }
    }
    values.iter().sum()
}

#[test]
fn an_update_in_place_that_reads_ahead() {
    assert!(adjoin::report!(lattice).matches(": in lanes").count() >= 3, "{}", adjoin::report!(lattice));
    LENGTHS.into_iter().for_each(|n| check!(lattice(floats(n, 5))));
}

#[differentiable]
fn network(weights: &[f64], samples: usize) -> f64 {
    let layer = |signal: Vec<f64>, row: &[f64]| -> Vec<f64> {
        row.iter().map(|weight| signal.iter().map(|input| weight * input).sum::<f64>().tanh()).collect()
    };
    (0..samples).map(|sample| weights.chunks(4).fold(vec![sample as f64 * 0.01], layer)[0]).sum()
}

#[test]
fn each_lane_moves_its_own_vectors() {
    assert!(adjoin::report!(network).contains("inside the lanes"), "{}", adjoin::report!(network));
    LENGTHS.into_iter().for_each(|n| check!(network(floats(10, 6), n)));
}
