//! `jacobian!` and `hessian!`.

use super::{assert_close, assert_refused};
use adjoin::{Matrix, differentiable, hessian, jacobian};
use std::cell::Cell;

/// Entry `[i, j]` of its Jacobian is `cos((i + 1) x[j]) (i + 1)`.
#[differentiable]
fn harmonics(x: &[f64], rows: usize) -> Vec<f64> {
    let mut sums = vec![0.0; rows];
    for x in x {
        for (row, sum) in sums.iter_mut().enumerate() {
            *sum += ((row + 1) as f64 * x).sin();
        }
    }
    sums
}

#[differentiable]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[test]
fn every_shape_gives_the_same_entries() {
    for rows in [0, 1, 2, 3, 9, 40, 70] {
        for columns in [0, 1, 4, 5, 17, 33, 70] {
            let x: Vec<f64> = (0..columns).map(|column| 0.1 * column as f64).collect();
            let matrix = jacobian!(harmonics)(&x, rows);
            let entries = (1..=rows).flat_map(|row| x.iter().map(move |x| (row as f64 * x).cos() * row as f64));
            assert_eq!((matrix.nrows(), matrix.ncols()), (rows, columns));
            assert_close(matrix.as_slice(), &entries.collect::<Vec<_>>());
        }
    }
}

#[test]
fn rows_and_columns_follow_the_order_of_the_floats() {
    let matrix =
        jacobian!(|a: f64, count: usize, b: [f64; 2]| (a * b[1], [b[0] * count as f64, 7.0]))(2.0, 3, [4.0, 5.0]);
    assert_eq!(matrix, Matrix::from_vec(3, 3, vec![5.0, 0.0, 2.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0]));
    assert_eq!((matrix[[0, 2]], matrix.row(1)), (2.0, &[0.0, 3.0, 0.0][..]));
    assert_refused("no entry [0, 3]", || matrix[[0, 3]]);
}

#[test]
fn results_may_repeat_or_be_inputs() {
    for columns in [5, 6] {
        let matrix = jacobian!(|x: &[f64]| {
            let product = x[0] * x[1];
            [x[2], product, 1.0, product, product * product]
        })(&vec![2.0; columns]);
        let rows: Vec<&[f64]> = (0..5).map(|row| &matrix.row(row)[..3]).collect();
        assert_eq!(rows, [[0.0, 0.0, 1.0], [2.0, 2.0, 0.0], [0.0; 3], [2.0, 2.0, 0.0], [16.0, 16.0, 0.0]]);
    }
}

#[test]
fn an_infinite_slope_stays_in_its_own_entry() {
    for size in [2, 7] {
        let matrix = jacobian!(|x: &[f64]| x.iter().map(|x| x.sqrt()).collect::<Vec<f64>>())(&vec![0.0; size]);
        assert_eq!(matrix.row(1)[..2], [0.0, f64::INFINITY]);
    }
}

#[test]
fn the_function_runs_once() {
    let calls = Cell::new(0);
    let x = [1.0; 50];
    jacobian!(|x: &[f64]| {
        calls.set(calls.get() + 1);
        harmonics(x, 40)
    })(&x);
    hessian!(|x: &[f64]| {
        calls.set(calls.get() + 1);
        rosenbrock(x)
    })(&x);
    assert_eq!(calls.get(), 2);
}

#[test]
fn a_hessian_matches_its_closed_form() {
    assert_eq!(hessian!(rosenbrock)(&[1.0, 1.0]).as_slice(), [802.0, -400.0, -400.0, 200.0]);
    let x: Vec<f64> = (0..45).map(|i| 0.05 * f64::from(i)).collect();
    let matrix = hessian!(rosenbrock)(&x);
    for i in 1..44 {
        let mut row = vec![0.0; 45];
        row[i - 1..=i + 1].copy_from_slice(&[
            -400.0 * x[i - 1],
            202.0 + 1200.0 * x[i] * x[i] - 400.0 * x[i + 1],
            -400.0 * x[i],
        ]);
        assert_close(matrix.row(i), &row);
    }
}

#[test]
fn a_hessian_keeps_the_slope_of_a_zero() {
    assert_eq!(hessian!(|x: f64, y: f64| x * y + x.sin().powi(2))(0.0, 0.0).as_slice(), [2.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_matrix_too_large_for_memory_is_refused() {
    assert_refused("sparse_jacobian", || jacobian!(|x: &[f64]| x.to_vec())(&vec![1.0; 5_000_000]));
}
