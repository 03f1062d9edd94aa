//! Marked functions of other files and crates, and primitives, inside a kernel.

use super::distant::{densities, growth, power};
use super::geometry::*;
use adjoin::{assert_grad, differentiable, hvp, primitive, report, value_and_grad};

fn point() -> Vec<f64> {
    (0..37).map(|at| f64::from(at * at).sin()).collect()
}

#[differentiable]
fn term(x: f64, index: usize) -> f64 {
    densities::normal(x, index).ln_1p()
}

#[differentiable]
fn mixture(x: &[f64]) -> f64 {
    x.iter().enumerate().map(|(index, &x)| term(x, index)).sum::<f64>() + adjoin::log_sum_exp(x)
}

#[test]
fn a_callee_of_another_file_is_inlined() {
    assert!(!report!(mixture).contains("not a kernel"), "{}", report!(mixture));
    assert_grad!(mixture)(&point());
}

#[primitive(partials(x = 1.0 - result * result))]
fn squash(x: f64) -> f64 {
    x.tanh()
}

#[differentiable]
fn ruled(x: &[f64]) -> f64 {
    x.windows(2).map(|pair| squash(growth(pair[0], pair[1])) + power(pair[0], 3, 0.5) * adjoin::erf(pair[1])).sum()
}

#[differentiable]
fn spelled_out(x: &[f64]) -> f64 {
    x.windows(2).map(|pair| (2.0 * pair[0] - pair[1]).exp().tanh() + 0.5 * pair[0].powi(3) * adjoin::erf(pair[1])).sum()
}

#[test]
fn a_primitive_runs_in_lanes_at_every_order() {
    assert!(!report!(ruled).contains("not"), "{}", report!(ruled));
    let x = point();
    let ((value, gradient), (same, expected)) = (value_and_grad!(ruled)(&x), value_and_grad!(spelled_out)(&x));
    let found = [vec![value], gradient, hvp!(ruled)(&x, &x)].concat();
    let expected = [vec![same], expected, hvp!(spelled_out)(&x, &x)].concat();
    assert!(found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 1e-11), "{found:?}");
}

mod vault {
    pub struct Secret(f64);

    pub fn secret() -> Secret {
        Secret("0.75".parse().unwrap())
    }

    impl Secret {
        pub fn get(&self) -> f64 {
            self.0
        }
    }
}

#[differentiable]
fn scaled(x: &[f64]) -> f64 {
    let secret = vault::secret();
    x.iter().map(|x| x * x * secret.get()).sum()
}

#[test]
fn a_private_field_is_not_read_in_place() {
    assert_eq!(value_and_grad!(scaled)(&[2.0]), (3.0, vec![3.0]));
}

#[derive(Clone, Copy)]
enum Arm {
    Placebo,
    Low,
    High,
}

fn trial() -> Vec<(Arm, Option<f64>)> {
    "p 1|l -|h 3|l 2".split('|').map(patient).collect()
}

fn patient(line: &str) -> (Arm, Option<f64>) {
    ([Arm::Placebo, Arm::Low, Arm::High]["plh".find(&line[..1]).unwrap()], line[2..].parse().ok())
}

#[differentiable]
fn misfit(effects: &[f64]) -> f64 {
    let rows = trial();
    rows.iter().filter_map(|&(arm, outcome)| Some((effects[arm as usize] - outcome?).powi(2))).sum()
}

#[test]
fn labels_and_missing_values_are_read_in_place() {
    assert!(!report!(misfit).contains("not a kernel"), "{}", report!(misfit));
    assert_eq!(value_and_grad!(misfit)(&[0.0; 3]), (14.0, vec![-2.0, -4.0, -6.0]));
}

fn feature(time: f64) -> f64 {
    time * time
}

#[differentiable]
fn projection(weights: &[f64], times: &[f64]) -> f64 {
    weights.iter().zip(times).map(|(weight, &time)| weight * weight * feature(time)).sum()
}

#[test]
fn a_parameter_that_plain_code_reads_is_taken_to_be_constant() {
    let times = vec![1.0, 2.0];
    assert!(!report!(projection).contains("not a kernel"), "{}", report!(projection));
    assert_eq!(value_and_grad!(|weights: &[f64]| projection(weights, &times))(&[1.0, 1.0]), (5.0, vec![2.0, 8.0]));
}

#[differentiable]
fn tension(chain: &Chain) -> f64 {
    let springs = chain.joints.windows(2).map(|pair| STIFFNESS * stretch(pair[0], pair[1], chain.rest).powi(2));
    springs.sum::<f64>() + chain.joints.iter().map(|joint| joint.height_energy()).sum::<f64>()
}

#[test]
fn types_and_methods_of_other_files_run_in_lanes() {
    assert_eq!(report!(tension).matches(": in lanes").count(), 2, "{}", report!(tension));
    let chain = Chain { joints: point().chunks_exact(2).map(|at| Vector { x: at[0], y: at[1] }).collect(), rest: 0.4 };
    assert_grad!(tension)(&chain);
}
