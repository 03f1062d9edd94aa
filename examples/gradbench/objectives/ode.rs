//! Fourth-order Runge-Kutta on the system `y₀' = x₀`, `yᵢ' = xᵢ yᵢ₋₁`, from time 0 to 2.

use adjoin::differentiable;

#[differentiable]
fn slope(x: &[f64], y: &[f64], slope: &mut [f64]) {
    slope[0] = x[0];
    for i in 1..x.len() {
        slope[i] = x[i] * y[i - 1];
    }
}

#[differentiable]
fn advance(y: &[f64], slope: &[f64], time: f64, advanced: &mut [f64]) {
    for i in 0..y.len() {
        advanced[i] = y[i] + time * slope[i];
    }
}

#[differentiable]
pub fn solve(x: &[f64], steps: usize) -> Vec<f64> {
    let size: usize = x.len();
    let step: f64 = 2.0 / steps as f64;
    let mut y: Vec<f64> = vec![0.0; size];
    let mut trial: Vec<f64> = vec![0.0; size];
    let mut k1: Vec<f64> = vec![0.0; size];
    let mut k2: Vec<f64> = vec![0.0; size];
    let mut k3: Vec<f64> = vec![0.0; size];
    let mut k4: Vec<f64> = vec![0.0; size];
    for _ in 0..steps {
        slope(x, &y, &mut k1);
        advance(&y, &k1, step / 2.0, &mut trial);
        slope(x, &trial, &mut k2);
        advance(&y, &k2, step / 2.0, &mut trial);
        slope(x, &trial, &mut k3);
        advance(&y, &k3, step, &mut trial);
        slope(x, &trial, &mut k4);
        for i in 0..size {
            y[i] += step / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
    }
    y
}

#[differentiable]
pub fn last_component(x: &[f64], steps: usize) -> f64 {
    solve(x, steps)[x.len() - 1]
}
