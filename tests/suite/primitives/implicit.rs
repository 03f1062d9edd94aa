use crate::higher::{assert_close, assert_refused};
use adjoin::{differentiable, grad, hessian, hvp, jacobian, jvp, primitive, value_and_grad};

/// Bisection only compares, so the derivative of its iterations is zero.
#[primitive(root = result * result * result - x)]
fn cube_root(x: f64, mut high: f64) -> f64 {
    let mut low = 0.0;
    for _ in 0..100 {
        let middle = 0.5 * (low + high);
        *(if middle * middle * middle > x { &mut high } else { &mut low }) = middle;
    }
    low
}

#[test]
fn a_root_has_derivatives_of_every_order() {
    assert_eq!(value_and_grad!(cube_root)(8.0, 10.0), (2.0, (1.0 / 12.0, 0.0)));
    assert_close(&[jvp!(|x: f64| cube_root(x, 10.0))(8.0, &1.0).1], &[1.0 / 12.0]);
    assert_close(hessian!(|x: f64| cube_root(x, 10.0))(8.0).as_slice(), &[-2.0 / 9.0 / 32.0]);
    assert_close(&[grad!(|x: f64| hvp!(|x: f64| cube_root(x, 10.0))(x, &1.0))(8.0)], &[10.0 / 27.0 / 256.0]);
}

#[primitive(root = result * result - x)]
fn square_root(x: f32) -> Option<f32> {
    (x >= 0.0).then(|| x.sqrt())
}

#[test]
fn a_solver_can_fail_and_a_double_root_is_refused() {
    assert_eq!((grad!(square_root)(4.0), grad!(square_root)(-4.0)), (Some(0.25), None));
    assert_refused("singular", || grad!(square_root)(0.0));
}

#[differentiable]
fn production(output: &[f64], inputs: &[[f64; 2]; 2], demand: &[f64]) -> Vec<f64> {
    (0..2).map(|row| inputs[row][0] * output[0] + inputs[row][1] * output[1] + demand[row]).collect()
}

#[primitive(fixed_point = production(&result, inputs, demand))]
fn equilibrium(inputs: &[[f64; 2]; 2], demand: &[f64], sweeps: usize) -> Vec<f64> {
    (0..sweeps).fold(vec![0.0; 2], |output, _| production(&output, inputs, demand))
}

#[test]
fn a_linear_fixed_point_has_the_inverse_for_its_jacobian() {
    let inputs = [[0.5, 0.25], [0.0, 0.5]];
    assert_close(
        jacobian!(|demand: &[f64]| equilibrium(&inputs, demand, 200))(&[1.0, 1.0]).as_slice(),
        &[2.0, 1.0, 0.0, 2.0],
    );
    let by_inputs = grad!(|inputs: &[[f64; 2]; 2]| equilibrium(inputs, &[1.0, 1.0], 200)[0])(&inputs);
    assert_close(by_inputs.as_flattened(), &[6.0, 4.0, 3.0, 2.0]);
}

/// The first equation lacks the first unknown, so the elimination has to pivot.
#[primitive(root = [result[1] * result[1] - x, result[0] * result[1] - y])]
fn pair(x: f64, y: f64) -> [f64; 2] {
    [y / x.sqrt(), x.sqrt()]
}

#[test]
fn a_vector_root_agrees_with_its_closed_form() {
    let closed_form = hessian!(|x: f64, y: f64| y / x.sqrt())(2.0, 3.0);
    assert_close(hessian!(|x: f64, y: f64| pair(x, y)[0])(2.0, 3.0).as_slice(), closed_form.as_slice());
}

#[primitive(root = vec![result[0] - x])]
fn underdetermined(x: f64) -> Vec<f64> {
    vec![x, x]
}

#[test]
fn too_few_equations_are_refused() {
    assert_refused("2 unknowns but 1 equations", || grad!(|x: f64| underdetermined(x)[0])(1.0));
}
