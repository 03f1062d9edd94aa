use crate::higher::{assert_close, assert_refused};
use adjoin::{Differentiable, Gradient, differentiable, grad, hessian, hvp, jacobian, jvp, primitive, vjp};

#[primitive(vjp = softmax_rule)]
fn softmax(x: &[f64]) -> Vec<f64> {
    let total: f64 = x.iter().map(|x| x.exp()).sum();
    x.iter().map(|x| x.exp() / total).collect()
}

fn softmax_rule(x: &[f64]) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64>) {
    let y = softmax(x);
    (y.clone(), move |dy: Vec<f64>| {
        let mean: f64 = y.iter().zip(&dy).map(|(y, dy)| y * dy).sum();
        y.iter().zip(&dy).map(|(y, dy)| y * (dy - mean)).collect()
    })
}

#[test]
fn a_rule_serves_every_first_derivative() {
    assert_close(&grad!(|x: &[f64]| softmax(x)[0].ln())(&[1.0, 1.0]), &[0.5, -0.5]);
    assert_close(&jvp!(softmax)(&[1.0, 1.0], &[1.0, 0.0]).1, &[0.25, -0.25]);
    assert_close(jacobian!(softmax)(&[1.0, 1.0]).as_slice(), &[0.25, -0.25, -0.25, 0.25]);
    assert_close(jacobian!(softmax)(&[0.0; 5]).row(1), &[-0.04, 0.16, -0.04, -0.04, -0.04]);
}

#[primitive(vjp = gather_rule)]
fn gather(values: &[f64], indices: &[usize], scale: f64) -> Vec<f64> {
    indices.iter().map(|&index| scale * values[index]).collect()
}

type Slopes = (Vec<f64>, f64);

fn gather_rule(values: &[f64], indices: &[usize], scale: f64) -> (Vec<f64>, impl Fn(Vec<f64>) -> Slopes) {
    let back = move |dy: Vec<f64>| {
        let (mut by_values, mut by_scale) = (vec![0.0; values.len()], 0.0);
        for (&index, dy) in indices.iter().zip(dy) {
            by_values[index] += scale * dy;
            by_scale += values[index] * dy;
        }
        (by_values, by_scale)
    };
    (gather(values, indices, scale), back)
}

#[test]
fn a_pullback_can_borrow_arguments_that_are_gone_when_it_runs() {
    let (y, back) = vjp!(|x: f64| {
        let mut values = vec![x, 2.0 * x];
        let gathered = gather(&values, &(0..3).map(|index| index % 2).collect::<Vec<usize>>(), x);
        values.fill(f64::NAN);
        gathered
    })(3.0);
    assert_eq!(y, [9.0, 18.0, 9.0]);
    assert_eq!((back(vec![1.0, 0.0, 0.0]), back(vec![0.0, 1.0, 1.0])), (6.0, 18.0));
}

#[derive(Differentiable)]
struct Line {
    slope: f64,
    offsets: Vec<f32>,
    #[adjoin(constant)]
    gain: f64,
}

#[primitive(vjp = evaluate_rule)]
fn evaluate(line: &Line, #[adjoin(constant)] x: f64) -> (f64, usize, f32) {
    (line.gain * line.slope * x, line.offsets.len(), line.offsets.iter().sum())
}

type Results = (f64, usize, f32);

fn evaluate_rule(line: &Line, x: f64) -> (Results, impl Fn(Results) -> Gradient<Line>) {
    (evaluate(line, x), move |(dy, _, dsum)| Gradient::<Line> {
        slope: line.gain * x * dy,
        offsets: vec![dsum; line.offsets.len()],
        gain: (),
    })
}

#[test]
fn it_takes_structs_and_gives_several_results() {
    let gradient = grad!(|line: &Line| {
        let (y, count, sum) = evaluate(line, 5.0);
        y + count as f64 * f64::from(sum)
    })(&Line { slope: 1.0, offsets: vec![0.5, 0.5], gain: 2.0 });
    assert_eq!((gradient.slope, gradient.offsets), (10.0, vec![2.0, 2.0]));
}

#[test]
fn a_derivative_that_the_rule_leaves_out_is_refused() {
    assert_refused("by `x`", || grad!(|x: f64| evaluate(&Line { slope: x, offsets: vec![], gain: 1.0 }, x).0)(1.0));
    assert_refused("marked constant", || {
        grad!(|x: f64| evaluate(&Line { slope: x, offsets: vec![], gain: x }, 1.0).0)(1.0)
    });
}

#[primitive(vjp = swapped_rule)]
fn two_sums(left: &[&[f64]], right: &[f64]) -> f64 {
    left.concat().iter().chain(right).sum()
}

type Sums = (Vec<Vec<f64>>, Vec<f64>);

fn swapped_rule(left: &[&[f64]], right: &[f64]) -> (f64, impl Fn(f64) -> Sums) {
    (two_sums(left, right), |dy| (vec![vec![dy; right.len()]], vec![dy; left[0].len()]))
}

#[test]
fn a_gradient_of_the_wrong_shape_is_refused() {
    assert_eq!(grad!(two_sums)(&[&[1.0]], &[2.0]), (vec![vec![1.0]], vec![1.0]));
    assert_refused("the rule of `two_sums`", || grad!(two_sums)(&[&[1.0]], &[2.0, 3.0]));
}

#[primitive(vjp = cubes_rule)]
fn cubes(x: &[f64]) -> Vec<f64> {
    x.iter().map(|x| x * x * x).collect()
}

#[differentiable]
fn cubes_rule(x: &[f64]) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64>) {
    (cubes(x), move |dy: Vec<f64>| x.iter().zip(dy).map(|(x, dy)| 3.0 * x * x * dy).collect())
}

#[primitive(vjp = area_rule)]
fn area(width: f64, height: f64) -> f64 {
    width * height
}

#[differentiable]
fn area_rule(width: f64, height: f64) -> (f64, impl Fn(f64) -> (f64, f64)) {
    (area(width, height), move |dy: f64| (dy * height, dy * width))
}

#[test]
fn a_marked_rule_gives_higher_derivatives() {
    assert_eq!(hessian!(|x: &[f64]| cubes(x)[0] * x[1])(&[2.0, 5.0]).as_slice(), [60.0, 12.0, 12.0, 0.0]);
    assert_eq!(hvp!(|x: &[f64]| cubes(x)[0])(&[2.0], &[1.0]), [12.0]);
    assert_eq!(grad!(|x: f64| hvp!(|x: f64| cubes(&[x])[0])(x, &1.0))(2.0), 6.0);
    assert_eq!(hessian!(area)(2.0, 3.0).as_slice(), [0.0, 1.0, 1.0, 0.0]);
}
