//! The ways into a kernel, and the report that says what it is.

use super::memory::bytes_allocated_by;
use super::{assert_same, floats};
use adjoin::{Differentiable, differentiable, grad, grad_into, hvp, report, value_and_grad, vjp};

#[derive(Differentiable)]
struct Line {
    slopes: Vec<f64>,
    offset: f64,
    #[adjoin(constant)]
    inputs: Vec<f64>,
}

#[differentiable]
impl Line {
    fn energy(&self, scales: &[f64]) -> f64 {
        let terms = self.slopes.iter().zip(&self.inputs).zip(scales);
        terms.map(|((slope, input), scale)| scale * (slope * input + self.offset).powi(2)).sum()
    }
}

#[differentiable]
fn first_energy(line: &Line, count: usize) -> f64 {
    (0..count).map(|i| (line.slopes[i] * line.inputs[i] + line.offset).powi(2)).sum()
}

#[test]
fn a_struct_and_a_capture_are_read_in_place() {
    let line = Line { slopes: vec![2.0; 10_000], offset: 1.0, inputs: vec![3.0; 10_000] };
    let scales: Vec<f64> = vec![0.5; 10_000];
    let mut gradient = line.zero_gradient();
    assert!(bytes_allocated_by(|| grad_into!(first_energy)(&line, 2, &mut gradient)) < 1000);
    assert_eq!((gradient.offset, &gradient.slopes[..3]), (28.0, &[42.0, 42.0, 0.0][..]));
    assert!(bytes_allocated_by(|| grad_into!(|line: &Line| line.energy(&scales))(&line, &mut gradient)) < 1000);
    assert_eq!((gradient.offset, gradient.slopes[9_999]), (70_000.0, 21.0));
}

#[test]
fn a_closure_with_its_own_sum_is_a_kernel() {
    let times: Vec<f64> = floats(5000, 1);
    let (count, rate) = (4000, 0.3);
    let point = [0.7, -0.2];
    let kernel =
        || value_and_grad!(|w: &[f64]| (0..count).map(|i| (w[0] * times[i] + w[1] * rate).exp()).sum::<f64>())(&point);
    assert!(bytes_allocated_by(|| kernel().0) < 1000);
    assert_same(kernel(), || {
        let (value, back) =
            vjp!(|w: &[f64]| times[..count].iter().map(|t| (w[0] * t + w[1] * rate).exp()).sum::<f64>())(&point);
        (value, back(1.0))
    });
    let product = hvp!(|w: &[f64]| times.iter().map(|t| t * w[0] * w[0] * w[1]).sum::<f64>())(&point, &vec![0.0, 1.0]);
    assert!((product[0] - 1.4 * times.iter().sum::<f64>()).abs() < 1e-10);
}

#[test]
fn a_wrong_guess_about_a_capture_only_costs_time() {
    let count = 3;
    let weights = std::collections::VecDeque::from([1.0, 2.0, 3.0]);
    let scale = 2.0 * 0.5_f64.sqrt();
    assert_eq!(grad!(|x: f64| (0..count).map(|i| x * x * i as f64).sum::<f64>())(1.0), 6.0);
    assert_eq!(grad!(|x: f64| x * weights[2] * scale)(1.0), 3.0 * scale);
    assert_eq!(count, 3_u8);
}

#[differentiable]
fn mixed(x: &[f64]) -> f64 {
    let mut state = 0.0;
    for value in x {
        state = state * value + 1.0;
    }
    while state > 1.0 {
        state *= 0.5;
    }
    state + x.iter().map(|value| value.exp()).sum::<f64>()
}

#[differentiable]
fn doubled(x: &mut [f64]) {
    for value in x {
        *value *= 2.0;
    }
}

#[test]
fn a_report_accounts_for_each_loop() {
    let lines: Vec<&str> =
        report!(mixed).lines().map(|line| line.split_once(": ").map_or(line, |(_, rest)| rest)).collect();
    assert_eq!(
        lines,
        [
            "`mixed` is a kernel.",
            "not in lanes, because a variable is carried from one iteration to the next; records 8 bytes per iteration",
            "not in lanes, because its count is not known when it starts; records 1 bytes per iteration",
            "in lanes; records 0 bytes per iteration",
        ]
    );
    assert!(
        report!(doubled).starts_with("`doubled` is not a kernel, because of a result that is not one float.\nline ")
    );
    assert!(report!(Line::energy).contains("in lanes"));
    assert_eq!(mixed(&[]), 0.0);
    doubled(&mut []);
}
