use crate::higher::assert_close;
use adjoin::{digamma, erfc, grad, hessian, lgamma, log_sum_exp, sigmoid, softplus, value_and_grad};
use std::f64::consts::{FRAC_2_SQRT_PI, PI};

#[test]
fn special_functions_have_their_textbook_derivatives() {
    assert_close(&[grad!(lgamma)(1.0), grad!(digamma)(1.0)], &[-0.577_215_664_901_532_9, PI * PI / 6.0]);
    assert_close(&[grad!(adjoin::erf)(0.0), grad!(erfc)(0.0)], &[FRAC_2_SQRT_PI, -FRAC_2_SQRT_PI]);
    assert_eq!(hessian!(softplus)(0.0).as_slice(), [0.25]);
}

#[test]
fn they_keep_their_digits_in_the_tails() {
    assert_eq!(value_and_grad!(softplus)(1000.0), (1000.0, 1.0));
    assert_close(&[grad!(sigmoid)(100.0) / (-100_f64).exp(), softplus(-100.0) / (-100_f64).exp()], &[1.0, 1.0]);
    assert_eq!(value_and_grad!(log_sum_exp)(&[-1e4, f64::NEG_INFINITY]), (-1e4, vec![1.0, 0.0]));
    assert_eq!(value_and_grad!(log_sum_exp)(&[f64::NEG_INFINITY; 2]), (f64::NEG_INFINITY, vec![0.0; 2]));
    assert_eq!(log_sum_exp(&[]), f64::NEG_INFINITY);
    assert_close(hessian!(log_sum_exp)(&[800.0, 800.0]).as_slice(), &[0.25, -0.25, -0.25, 0.25]);
}

#[test]
fn bessel_functions_solve_their_equation() {
    let x = 1.7;
    let (value, slope) = value_and_grad!(|x: f64| libm::jn(2, x) + libm::yn(2, x))(x);
    let curvature = hessian!(|x: f64| libm::jn(2, x) + libm::yn(2, x))(x)[[0, 0]];
    assert_close(&[x * x * curvature + x * slope + (x * x - 4.0) * value], &[0.0]);
}

#[test]
fn functions_of_libm_can_give_pairs() {
    let parts = value_and_grad!(|x: f64| {
        let ((mantissa, exponent), (fraction, whole)) = (libm::frexp(x), libm::modf(x));
        libm::ldexp(mantissa, exponent + 1) + fraction * whole
    });
    assert_eq!(parts(5.5), (13.5, 7.0));
}

#[adjoin::differentiable]
fn erf(x: f64) -> f64 {
    3.0 * x
}

#[test]
fn a_namesake_is_not_taken_for_the_function_of_libm() {
    assert_eq!(grad!(|x: f64| erf(x))(1.0), 3.0);
}
