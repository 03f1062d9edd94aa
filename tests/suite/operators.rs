//! `grad!` and its relatives, on paths and on closures.

use adjoin::{differentiable, grad, grad_into, stop_gradient, value_and_grad, vjp};

#[differentiable]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[differentiable]
fn scaled_power(x: f64, exponent: i32, weights: &[f64]) -> f64 {
    x.powi(exponent) * weights.iter().sum::<f64>()
}

#[differentiable]
fn squared_error(w: &[f64], #[adjoin(constant)] rows: &[[f64; 2]]) -> f64 {
    rows.iter().map(|[x, y]| (w[0] + w[1] * x - y).powi(2)).sum()
}

#[differentiable]
fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

#[test]
fn one_parameter_gives_a_bare_gradient() {
    let x = vec![1.0, 2.0];
    assert_eq!(grad!(rosenbrock)(&x), [-400.0, 200.0]);
    assert_eq!(value_and_grad!(rosenbrock)(&x), (100.0, vec![-400.0, 200.0]));
}

#[test]
fn several_parameters_give_a_tuple_without_the_integers() {
    assert_eq!(grad!(scaled_power)(2.0, 3, &[1.0, 4.0]), (60.0, vec![8.0, 8.0]));
}

#[test]
fn a_constant_parameter_is_left_out() {
    assert_eq!(grad!(squared_error)(&[0.0, 1.0], &[[1.0, 3.0], [2.0, 2.0]]), [-4.0, -4.0]);
}

#[test]
fn grad_into_overwrites_a_vector_or_a_slice() {
    let mut vector = vec![7.0; 5];
    assert_eq!(grad_into!(rosenbrock)(&[1.0, 2.0], &mut vector), 100.0);
    assert_eq!(vector, [-400.0, 200.0]);
    let mut array = [7.0; 3];
    grad_into!(|x: &[f64]| x[0] * x[1])(&[2.0, 3.0], &mut array[1..]);
    assert_eq!(array, [7.0, 3.0, 2.0]);
}

#[test]
fn back_can_be_called_many_times() {
    let (y, back) = vjp!(polar)(2.0, 0.0);
    assert_eq!(y, [2.0, 0.0]);
    assert_eq!(back([1.0, 0.0]), (1.0, 0.0));
    assert_eq!(back([0.0, 1.0]), (0.0, 2.0));
}

#[test]
fn captures_are_constant() {
    let (rows, scale) = (vec![[1.0, 3.0], [2.0, 2.0]], 0.5);
    assert_eq!(grad!(|w: &[f64]| scale * squared_error(w, &rows))(&[0.0, 1.0]), [-2.0, -2.0]);
    assert_eq!(grad!(|w| squared_error(w, &rows))(&[0.0, 1.0]), [-4.0, -4.0]);
}

#[test]
fn stop_gradient_makes_a_constant() {
    assert_eq!(grad!(|x: f64| x * stop_gradient(x * x))(3.0), 9.0);
}

#[test]
fn derivatives_nest() {
    #[differentiable]
    fn cube(x: f64) -> f64 {
        x * x * x
    }
    assert_eq!(grad!(|x: f64| grad!(cube)(x))(2.0), 12.0);
    assert_eq!(grad!(|x: f64| x * grad!(|y: f64| x + y)(x))(2.0), 1.0);
}

#[test]
fn a_module_and_an_impl_can_be_marked() {
    #[derive(adjoin::Differentiable)]
    struct Spring {
        stiffness: f64,
        rest: f64,
    }

    #[differentiable]
    impl Spring {
        fn energy(&self, length: f64) -> f64 {
            0.5 * self.stiffness * (length - self.rest).powi(2)
        }
    }

    #[differentiable]
    mod shapes {
        fn square(x: f64) -> f64 {
            x * x
        }
        pub fn area(side: f64) -> f64 {
            6.0 * square(side)
        }
    }

    let (by_spring, by_length) = grad!(Spring::energy)(&Spring { stiffness: 4.0, rest: 1.0 }, 3.0);
    assert_eq!((by_spring.stiffness, by_spring.rest, by_length), (2.0, -8.0, 8.0));
    assert_eq!(grad!(shapes::area)(1.0), 12.0);
}
