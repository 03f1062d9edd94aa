//! `sparse_jacobian!` and `sparse_hessian!`.

use super::{assert_close, assert_refused};
use adjoin::{Detect, Pattern, differentiable, hessian, jacobian, sparse_hessian, sparse_jacobian};

/// Result `i` depends on the inputs that `pattern[i]` lists.
#[differentiable]
fn coupled(x: &[f64], pattern: &[Vec<usize>]) -> Vec<f64> {
    pattern.iter().map(|row| row.iter().map(|&column| x[column] * x[column]).sum::<f64>().sin()).collect()
}

#[differentiable]
fn chain_energy(x: &[f64]) -> f64 {
    x.windows(2).map(|w| (w[1] - w[0]).powi(4)).sum()
}

fn band(size: usize, reach: usize) -> Vec<Vec<usize>> {
    (0..size).map(|row| (row.saturating_sub(reach)..size.min(row + reach + 1)).collect()).collect()
}

#[test]
fn random_patterns_give_the_dense_entries() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..60 {
        let (rows, columns, longest) = (random.usize(0..60), random.usize(1..60), random.usize(1..50));
        let lists: Vec<Vec<usize>> =
            (0..rows).map(|_| (0..random.usize(0..=longest)).map(|_| random.usize(0..columns)).collect()).collect();
        let x: Vec<f64> = (0..columns).map(|_| random.f64()).collect();
        let (pattern, dense) = (Pattern::from_rows(columns, lists.clone()), jacobian!(coupled)(&x, &lists));
        let detected = sparse_jacobian!(coupled)(&x, &lists, Detect);
        assert_eq!(detected.pattern(), &pattern);
        assert_close(detected.to_dense().as_slice(), dense.as_slice());
        assert_close(sparse_jacobian!(coupled)(&x, &lists, &pattern).to_dense().as_slice(), dense.as_slice());
    }
}

#[test]
fn a_band_takes_as_many_colors_as_it_is_wide() {
    let (x, lists, pattern) = (vec![0.5; 20_000], band(20_000, 1), Pattern::banded(20_000, 1, 1));
    let matrix = sparse_jacobian!(coupled)(&x, &lists, &pattern);
    assert_eq!((pattern.colors(), matrix.values().len(), matrix[[7, 9]]), (3, 59_998, 0.0));
    assert_close(&[matrix[[7, 8]]], &[0.75_f64.cos()]);
}

#[test]
fn a_full_row_is_colored_by_rows() {
    let mut lists = band(100, 0);
    lists.push((0..100).collect());
    let matrix = sparse_jacobian!(coupled)(&[0.5; 100], &lists, Detect);
    assert_eq!(matrix.pattern().colors(), 2);
    assert_close(&[matrix[[3, 3]], matrix[[100, 3]]], &[0.25_f64.cos(), 25.0_f64.cos()]);
}

#[test]
fn a_sparse_hessian_gives_the_dense_entries() {
    let x: Vec<f64> = (0..50).map(|i| f64::from(i).sin()).collect();
    let (pattern, dense) = (Pattern::banded(50, 1, 1), hessian!(chain_energy)(&x));
    let detected = sparse_hessian!(chain_energy)(&x, Detect);
    assert_eq!(detected.pattern(), &pattern);
    assert_close(detected.to_dense().as_slice(), dense.as_slice());
    assert_eq!(sparse_hessian!(chain_energy)(&x, &pattern).values(), detected.values());
}

#[test]
fn detection_follows_the_branch_that_is_taken() {
    #[differentiable]
    fn switch(x: [f64; 3]) -> [f64; 1] {
        if x[0] > 0.0 { [x[1]] } else { [x[2]] }
    }
    let first = sparse_jacobian!(switch)([1.0, 0.0, 0.0], Detect);
    assert_eq!(first.entries().collect::<Vec<_>>(), [(0, 1, 1.0)]);
    assert_eq!(sparse_jacobian!(switch)([-1.0, 0.0, 0.0], Detect).entries().collect::<Vec<_>>(), [(0, 2, 1.0)]);
    assert_refused("row 0 has entries", || sparse_jacobian!(switch)([-1.0, 0.0, 0.0], first.pattern()));
}

#[test]
fn an_entry_that_happens_to_be_zero_stays_in_the_pattern() {
    let matrix = sparse_jacobian!(|x: &[f64]| [chain_energy(&x[..3])])(&[1.0; 4], Detect);
    assert_eq!(matrix.entries().collect::<Vec<_>>(), [(0, 0, 0.0), (0, 1, 0.0), (0, 2, 0.0)]);
}

#[test]
fn a_pattern_that_leaves_entries_out_is_refused() {
    for reach in [1, 3] {
        let (lists, pattern) = (band(30, reach + 1), Pattern::banded(30, reach, reach));
        assert_refused("leaves out", || sparse_jacobian!(coupled)(&[0.5; 30], &lists, &pattern));
    }
    assert_refused("leaves out", || sparse_hessian!(chain_energy)(&[1.0, 2.0, 4.0], &Pattern::banded(3, 0, 0)));
}

#[test]
fn a_pattern_of_another_shape_is_refused() {
    for reach in [1, 3] {
        let pattern = Pattern::banded(9, reach, reach);
        assert_refused("9 columns", || sparse_jacobian!(coupled)(&[0.5; 8], &band(8, 1), &pattern));
        assert_refused("9 rows", || sparse_jacobian!(coupled)(&[0.5; 9], &band(8, 1), &pattern));
    }
    assert_refused("column 2", || Pattern::from_rows(2, [[2]]));
}
