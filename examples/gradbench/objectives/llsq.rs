//! Least squares: a polynomial against the sign function on [-1, 1].

#[adjoin::differentiable]
pub fn squared_error(coefficients: &[f64], points: usize) -> f64 {
    let mut total: f64 = 0.0;
    for point in 0..points {
        let t: f64 = -1.0 + 2.0 * point as f64 / (points - 1) as f64;
        let mut residual: f64 = if t == 0.0 { 0.0 } else { t.signum() };
        let mut power: f64 = 1.0;
        for coefficient in coefficients {
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
    }
    0.5 * total
}
