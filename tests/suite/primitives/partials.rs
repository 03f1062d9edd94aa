use crate::higher::{assert_close, assert_refused};
use adjoin::{differentiable, grad, hessian, hvp, jacobian, jvp, primitive, stop_gradient, value_and_grad};
use std::sync::atomic::{AtomicUsize, Ordering};

unsafe extern "C" {
    fn cbrt(x: f64) -> f64;
}

#[primitive(partials(x = result / (3.0 * x)))]
fn cube_root(x: f64) -> f64 {
    unsafe { cbrt(x) }
}

#[primitive(partials(x = (x - result).exp(), y = (y - result).exp()))]
fn log_add(x: f64, y: f64) -> f64 {
    x.max(y) + (-(x - y).abs()).exp().ln_1p()
}

#[test]
fn one_formula_serves_every_mode_and_order() {
    assert_eq!(value_and_grad!(cube_root)(8.0), (2.0, 1.0 / 12.0));
    assert_eq!(jvp!(cube_root)(8.0, &12.0), (2.0, 1.0));
    assert_close(hessian!(cube_root)(8.0).as_slice(), &[-2.0 / 9.0 / 32.0]);
    assert_close(&[grad!(|x: f64| hvp!(cube_root)(x, &1.0))(8.0)], &[10.0 / 27.0 / 256.0]);
    assert_close(hessian!(log_add)(1.0, 1.0).as_slice(), &[0.25, -0.25, -0.25, 0.25]);
    assert_close(
        jacobian!(|x: [f64; 2]| [log_add(x[0], x[1]), log_add(x[0], 0.0)])([0.0; 2]).as_slice(),
        &[0.5, 0.5, 0.5, 0.0],
    );
}

#[differentiable]
fn total(x: &[f64]) -> f64 {
    x.iter().map(|&x| cube_root(x) * log_add(x, x)).sum()
}

#[test]
fn it_works_in_a_loop() {
    let x: Vec<f64> = (1..40).map(f64::from).collect();
    let slope = |x: &f64| x.cbrt() + (x + 2_f64.ln()) * x.cbrt() / (3.0 * x);
    assert_close(&grad!(total)(&x), &x.iter().map(slope).collect::<Vec<_>>());
}

#[primitive(partials(x = if n == 0 { 0.0 } else { n as f32 * power(x, n - 1) }))]
fn power(x: f32, n: u32) -> f32 {
    (0..n).map(|_| x).product()
}

#[test]
fn a_formula_can_take_f32_and_integers_and_call_its_own_primitive() {
    assert_eq!(grad!(power)(2.0, 3), 12.0_f32);
    assert_eq!(hessian!(power)(2.0, 4).as_slice(), [48.0]);
}

#[primitive(partials(x = table[x as usize + 1] - table[x as usize]))]
fn interpolate(#[adjoin(constant)] table: &[f64], x: f64) -> f64 {
    table[x as usize] + x.fract() * (table[x as usize + 1] - table[x as usize])
}

#[test]
fn a_constant_parameter_refuses_a_differentiated_argument() {
    assert_eq!(grad!(interpolate)(&[0.0, 1.0, 5.0], 1.5), 4.0);
    assert_refused("no derivative by `table`", || grad!(|x: f64| interpolate(&[x, 1.0], x))(0.5));
    assert_eq!(grad!(|x: f64| interpolate(&[stop_gradient(x), 1.0], x))(0.25), 0.75);
}

struct Spring {
    stiffness: f64,
}

#[primitive(partials(x = spring.stiffness * x))]
fn energy(spring: &Spring, x: f64, calls: &AtomicUsize) -> f64 {
    calls.fetch_add(1, Ordering::Relaxed);
    0.5 * spring.stiffness * x * x
}

#[test]
fn the_body_runs_once_and_can_take_unmarked_types() {
    let (spring, calls) = (Spring { stiffness: 3.0 }, AtomicUsize::new(0));
    assert_eq!(hessian!(|x: f64| energy(&spring, x, &calls))(2.0).as_slice(), [3.0]);
    assert_eq!(calls.into_inner(), 1);
}

#[primitive(partials(x = 1.0 / (3.0 * unsafe { cbrt(x * x) })))]
fn opaque_slope(x: f64) -> f64 {
    x.cbrt()
}

#[test]
fn a_formula_that_calls_unmarked_code_gives_the_first_derivative_alone() {
    assert_eq!(grad!(opaque_slope)(8.0), 1.0 / 12.0);
    assert_refused("`cbrt` is not differentiable", || hessian!(opaque_slope)(8.0));
}

#[primitive(partials(x = 0.5 / result))]
fn root(x: f64) -> f64 {
    x.sqrt()
}

#[test]
fn zero_times_an_infinite_formula_is_zero() {
    assert_eq!(grad!(|x: f64| root(x.max(0.0)))(-1.0), 0.0);
    assert_eq!(jvp!(|x: f64| root(x.max(0.0)))(-1.0, &1.0), (0.0, 0.0));
}

macro_rules! exponential {
    ($name:ident, $rate:expr) => {
        #[primitive(partials(x = $rate * result))]
        fn $name(x: f64) -> f64 {
            ($rate * x).exp()
        }
    };
}

exponential!(twice_as_fast, 2.0);

#[differentiable]
mod marked {
    #[adjoin::primitive(partials(x = 1.0))]
    fn straight_through(x: f64) -> f64 {
        x.round()
    }

    pub fn rounded_square(x: f64) -> f64 {
        straight_through(x).powi(2)
    }
}

#[test]
fn a_primitive_can_come_from_a_macro_or_stand_in_a_marked_module() {
    assert_eq!(grad!(twice_as_fast)(0.0), 2.0);
    assert_eq!(value_and_grad!(marked::rounded_square)(2.75), (9.0, 6.0));
}
