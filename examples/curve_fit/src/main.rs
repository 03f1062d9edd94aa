//! Fits a damped oscillation to noisy samples with the `levenberg-marquardt` crate. `jacobian!` supplies the Jacobian.
//!
//! `cargo run -p curve_fit`

use adjoin::{Matrix, differentiable, jacobian};
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::storage::Owned;
use nalgebra::{DVector, Dyn, OMatrix, U4, Vector4};

#[differentiable]
fn oscillation(parameters: &[f64; 4], time: f64) -> f64 {
    let [amplitude, decay, frequency, phase]: [f64; 4] = *parameters;
    amplitude * (-decay * time).exp() * (frequency * time + phase).sin()
}

#[differentiable]
fn residuals(parameters: &[f64; 4], #[adjoin(constant)] samples: &[(f64, f64)]) -> Vec<f64> {
    samples.iter().map(|&(time, measured)| oscillation(parameters, time) - measured).collect()
}

struct Fit {
    parameters: [f64; 4],
    samples: Vec<(f64, f64)>,
}

impl LeastSquaresProblem<f64, Dyn, U4> for Fit {
    type ParameterStorage = Owned<f64, U4>;
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, U4>;

    fn set_params(&mut self, parameters: &Vector4<f64>) {
        self.parameters = (*parameters).into();
    }

    fn params(&self) -> Vector4<f64> {
        self.parameters.into()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(residuals(&self.parameters, &self.samples).into())
    }

    fn jacobian(&self) -> Option<OMatrix<f64, Dyn, U4>> {
        let matrix: Matrix = jacobian!(residuals)(&self.parameters, &self.samples);
        Some(OMatrix::<f64, Dyn, U4>::from_row_slice(matrix.as_slice()))
    }
}

const TRUTH: [f64; 4] = [2.0, 0.4, 3.0, 0.5];

fn fit() -> [f64; 4] {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(1);
    let times = (0..200).map(|step| 0.025 * f64::from(step));
    let samples: Vec<(f64, f64)> =
        times.map(|time| (time, oscillation(&TRUTH, time) + 0.1 * (random.f64() - 0.5))).collect();
    let (fit, report) = LevenbergMarquardt::new().minimize(Fit { parameters: [1.0, 0.1, 2.7, 0.0], samples });
    assert!(report.termination.was_successful(), "the fit ended with {:?}", report.termination);
    fit.parameters
}

fn main() {
    println!("true:   {TRUTH:.3?}");
    println!("fitted: {:.3?}", fit());
}

#[test]
fn the_fit_recovers_the_parameters() {
    assert!(fit().iter().zip(TRUTH).all(|(fitted, truth)| (fitted - truth).abs() < 0.03));
}
