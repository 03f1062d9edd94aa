//! The features that join adjoin to other crates: `argmin`, `serde` and `approx`.

use adjoin::{
    Approx, Differentiable, Gradient, Problem, argmin_problem, differentiable, grad, primitive, value_and_grad,
};
use approx::{assert_abs_diff_eq, assert_relative_eq, assert_relative_ne};
use argmin::core::{CostFunction, Executor, Gradient as _, Hessian};
use argmin::solver::trustregion::{Steihaug, TrustRegion};
use std::sync::atomic::{AtomicUsize, Ordering};

#[differentiable]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[test]
fn a_trust_region_solver_takes_the_cost_the_gradient_and_the_hessian() {
    let solver = TrustRegion::new(Steihaug::new());
    let run = Executor::new(argmin_problem!(rosenbrock), solver)
        .configure(|state| state.param(vec![-1.2, 1.0]).max_iters(50));
    assert_abs_diff_eq!(run.run().unwrap().state.best_param.unwrap()[..], [1.0, 1.0], epsilon = 1e-8);
}

#[test]
fn a_cost_and_a_gradient_at_one_point_share_a_pass() {
    let passes = AtomicUsize::new(0);
    let problem = argmin_problem!(|x: &[f64]| {
        passes.fetch_add(1, Ordering::Relaxed);
        x[0] * x[0]
    });
    assert_eq!((problem.cost(&vec![3.0]).unwrap(), problem.gradient(&vec![3.0]).unwrap()), (9.0, vec![6.0]));
    assert_eq!((problem.gradient(&vec![4.0]).unwrap(), problem.cost(&vec![4.0]).unwrap()), (vec![8.0], 16.0));
    assert_eq!(passes.load(Ordering::Relaxed), 2);
}

#[primitive(vjp = square_rule)]
fn square(x: f64) -> f64 {
    x * x
}

fn square_rule(x: f64) -> (f64, impl Fn(f64) -> f64) {
    (x * x, move |dy| 2.0 * x * dy)
}

#[test]
fn a_hessian_that_no_solver_asks_for_need_not_exist() {
    assert_eq!(argmin_problem!(|x: &[f64]| square(x[0])).gradient(&vec![3.0]).unwrap(), [6.0]);
    let weights = Vec::from([2.0]);
    let owning = Problem::new(value_and_grad!(move |x: &[f64]| weights[0] * x[0]), ());
    assert_eq!(owning.cost(&vec![3.0]).unwrap(), 6.0);
}

#[derive(Clone, Differentiable)]
struct Line {
    slope: f64,
    offsets: Vec<f32>,
    count: usize,
}

#[differentiable]
fn steepness(line: &Line) -> Result<f64, std::fmt::Error> {
    if line.slope < 0.0 { Err(std::fmt::Error) } else { Ok(line.slope * line.slope * f64::from(line.offsets[0])) }
}

fn line() -> Line {
    Line { slope: 3.0, offsets: vec![0.5], count: 1 }
}

#[test]
fn a_problem_can_be_over_a_struct_and_can_fail() {
    let problem = argmin_problem!(steepness).shaped_like(line());
    assert_eq!(problem.gradient(&vec![1.0, 2.0]).unwrap(), [4.0, 1.0]);
    assert_eq!(problem.hessian(&vec![1.0, 2.0]).unwrap(), [[4.0, 2.0], [2.0, 0.0]]);
    assert!(problem.cost(&vec![-1.0, 2.0]).unwrap_err().is::<std::fmt::Error>());
    assert_eq!(
        problem.cost(&vec![1.0]).unwrap_err().to_string(),
        "adjoin: the point has 2 floats, but the solver has 1"
    );
}

#[derive(Differentiable)]
enum Tree<Leaf> {
    Leaf(Leaf),
    Fork { weight: f64, branches: Vec<Tree<Leaf>> },
}

/// serde stops at arrays of 32, which must not keep the type from compiling.
#[derive(Differentiable)]
struct Wide([f64; 40]);

#[test]
fn gradients_serialize() {
    let gradient = grad!(steepness)(&line()).unwrap();
    let text = serde_json::to_string(&gradient).unwrap();
    assert_eq!(text, r#"{"slope":3.0,"offsets":[9.0],"count":null}"#);
    assert_eq!(serde_json::from_str::<Gradient<Line>>(&text).unwrap(), gradient);

    let zero = Tree::Fork { weight: 1.0, branches: vec![Tree::Leaf(line())] }.zero_gradient();
    assert_eq!(serde_json::from_str::<Gradient<Tree<Line>>>(&serde_json::to_string(&zero).unwrap()).unwrap(), zero);
    let refusal = serde_json::to_string(&Wide([0.0; 40]).zero_gradient()).unwrap_err();
    assert_eq!(refusal.to_string(), "adjoin: `[f64; 40]` does not implement `Serialize`");
}

#[test]
fn gradients_compare_approximately() {
    let gradient = grad!(steepness)(&line()).unwrap();
    let near = Gradient::<Line> { slope: 3.0 + 1e-10, ..gradient.clone() };
    assert_relative_eq!(gradient, near, max_relative = 1e-9);
    assert_relative_ne!(gradient, near, max_relative = 1e-11);
    assert_abs_diff_eq!(Approx(&(1.0, vec![2.0])), Approx(&(1.05, vec![2.0])), epsilon = 0.1);
    assert_relative_ne!(Approx(&(vec![1.0], vec![2.0; 0])), Approx(&(vec![], vec![1.0])));
}
