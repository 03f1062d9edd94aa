//! Operators inside differentiable code.

use super::assert_close;
use adjoin::{differentiable, grad, hessian, hvp, jacobian, jvp, value_and_grad, vjp};

#[differentiable]
fn wave(x: f64) -> f64 {
    (2.0 * x).sin()
}

#[differentiable]
fn first(x: f64) -> f64 {
    grad!(wave)(x)
}

#[differentiable]
fn second(x: f64) -> f64 {
    jvp!(first)(x, &1.0).1
}

#[differentiable]
fn third(x: f64) -> f64 {
    grad!(second)(x)
}

#[test]
fn orders_up_to_four_mix_their_modes() {
    let (sine, cosine) = 0.6_f64.sin_cos();
    assert_close(&[first(0.3), second(0.3), third(0.3)], &[2.0 * cosine, -4.0 * sine, -8.0 * cosine]);
    let fourth = [grad!(third)(0.3), jvp!(third)(0.3, &1.0).1, hvp!(second)(0.3, &1.0), hessian!(second)(0.3)[[0, 0]]];
    assert_close(&fourth, &[16.0 * sine; 4]);
}

#[test]
fn levels_keep_their_perturbations_apart() {
    assert_eq!(jvp!(|x: f64| x * jvp!(|y: f64| x + y)(x, &1.0).1)(1.0, &1.0).1, 1.0);
    assert_eq!(jvp!(|x: f64| x * grad!(|y: f64| x + y)(x))(1.0, &1.0).1, 1.0);
    assert_eq!(grad!(|x: f64| x * jvp!(|y: f64| x + y)(x, &1.0).1)(1.0), 1.0);
    assert_eq!(grad!(|x: f64| x * grad!(|y: f64| x + y)(x))(1.0), 1.0);
}

#[test]
fn every_operator_sees_the_outer_derivative_in_its_captures() {
    assert_eq!(grad!(|a: f64| value_and_grad!(|y: f64| a * a * y)(3.0).0)(2.0), 12.0);
    assert_eq!(grad!(|a: f64| vjp!(|y: f64| a * a * y)(3.0).1(a))(2.0), 12.0);
    assert_eq!(grad!(|a: f64| jvp!(|y: f64| a * a * y)(3.0, &a).1)(2.0), 12.0);
    assert_eq!(grad!(|a: f64| hvp!(|y: f64| a * y * y * y)(a, &a))(2.0), 72.0);
    assert_eq!(grad!(|a: f64| hessian!(|y: f64| a * y * y * y)(a)[[0, 0]])(2.0), 24.0);
    assert_eq!(grad!(|a: f64| jacobian!(|y: f64| [y, a * y * y])(a)[[1, 0]])(2.0), 8.0);
}

#[test]
fn a_laplacian_has_a_gradient() {
    #[differentiable]
    fn field(x: &[f64]) -> f64 {
        x.iter().map(|x| x.powi(4)).sum()
    }
    #[differentiable]
    fn laplacian(x: &[f64]) -> f64 {
        let matrix = hessian!(field)(x);
        (0..x.len()).map(|i| matrix[[i, i]]).sum()
    }
    let x = [1.0, 2.0, 3.0, 0.0, -1.0, 0.5];
    assert_eq!(grad!(laplacian)(&x), x.map(|x| 24.0 * x));
}

#[test]
fn a_force_is_a_gradient_inside_a_simulation() {
    #[differentiable]
    fn position(stiffness: f64, steps: usize) -> f64 {
        let (mut x, mut velocity) = (1.0, 0.0);
        for _ in 0..steps {
            velocity -= grad!(|at: f64| 0.5 * stiffness * at * at)(x);
            x += velocity;
        }
        x
    }
    // Two steps give 1 - 3k + k².
    assert_eq!(value_and_grad!(position)(0.25, 2), (0.3125, -2.5));
    assert_eq!(jvp!(position)(0.25, 2, &2.0), (0.3125, -5.0));
    assert_eq!(hvp!(position)(0.25, 2, &1.0), 2.0);
}

#[test]
fn forward_mode_reads_tables_around_an_inner_gradient() {
    #[differentiable]
    fn drift(x: &[f64], #[adjoin(constant)] rates: &[f64]) -> f64 {
        let mut position = x[0];
        for rate in rates {
            position += rate * grad!(|at: f64| x[1] * at * at)(position);
        }
        position
    }
    // This is x[0] (1 + 2 x[1]) (1 + x[1]).
    assert_eq!(jvp!(drift)(&[2.0, 3.0], &[1.0, 0.5], &[1.0, 10.0]), (56.0, 328.0));
}

#[test]
fn forward_over_reverse_gives_the_gradient_too() {
    let (gradient, product) = jvp!(|x: &[f64]| grad!(|x: &[f64]| x[0] * x[0] * x[1])(x))(&[2.0, 3.0], &vec![1.0, 0.0]);
    assert_eq!((gradient, product), (vec![12.0, 4.0], vec![6.0, 4.0]));
}
