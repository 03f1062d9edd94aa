//! Where a derivative would be lost and only the run can tell, it panics with the cause and the cure.

use adjoin::{Differentiable, differentiable, grad, stop_gradient, vjp};
use std::cell::Cell;
use std::sync::Mutex;

fn spring_energy(stretch: f64) -> f64 {
    stretch * stretch
}

fn postponed<'a>(f: impl Fn(f64) -> f64 + 'a) -> std::rc::Rc<dyn Fn(f64) -> f64 + 'a> {
    std::rc::Rc::new(f)
}

fn read_back(text: &str) -> f64 {
    text.parse().unwrap()
}

/// An approximation that only shares its name with a function of `libm`.
fn erf(x: f64) -> f64 {
    x.tanh()
}

struct Plain {
    value: f64,
}

impl Plain {
    fn scaled(&self, factor: f64) -> f64 {
        self.value * factor
    }
}

#[differentiable]
fn calls_unmarked(stretch: f64, gain: f64) -> f64 {
    gain * spring_energy(stretch)
}

#[test]
#[should_panic = "adjoin: `spring_energy` is not differentiable: add `#[adjoin::differentiable]` to it"]
fn an_unmarked_function() {
    grad!(|x: f64| calls_unmarked(x, 1.0))(1.0);
}

#[test]
fn an_unmarked_function_takes_constants() {
    assert_eq!(grad!(|gain: f64| calls_unmarked(3.0, gain))(1.0), 9.0);
    assert_eq!(grad!(|x: f64| x * spring_energy(stop_gradient(x)))(3.0), 9.0);
}

fn report(label: &str, values: &[f64]) {
    assert!(values.iter().all(|value| value.is_finite()));
    println!("{label}: {values:?}");
}

#[test]
fn an_unmarked_function_may_decide_and_print() {
    let slopes = grad!(|x: &[f64]| {
        report("input", x);
        println!("energy {}", spring_energy(x[0]));
        assert!(spring_energy(x[1]).is_finite());
        let energy = spring_energy(x[0]);
        let is_large = energy.sqrt() > 1.0;
        if is_large { x[spring_energy(x[1]) as usize] * 3.0 } else { 0.0 }
    })(&[2.0, 1.1]);
    assert_eq!(slopes, [0.0, 3.0]);
}

fn remember(value: f64) {
    thread_local!(static LATEST: Cell<f64> = const { Cell::new(0.0) });
    LATEST.set(value);
}

#[test]
#[should_panic = "adjoin: `remember` is not differentiable"]
fn an_unmarked_function_that_may_keep_the_value() {
    grad!(|x: f64| {
        remember(x);
        x
    })(1.0);
}

#[test]
#[should_panic = "adjoin: `spring_energy` is not differentiable"]
fn a_value_that_decides_and_also_reaches_the_output() {
    grad!(|x: f64| {
        let energy = spring_energy(x.cos());
        if energy > 0.0 { energy } else { x }
    })(1.0);
}

#[test]
#[should_panic = "adjoin: `erf` is not differentiable"]
fn an_unmarked_function_with_a_familiar_name() {
    grad!(|x: f64| erf(x.sin()))(1.0);
}

#[test]
#[should_panic = "adjoin: the method `scaled` is not differentiable"]
fn an_unmarked_method() {
    let plain = Plain { value: 1.0 };
    grad!(|x: f64| plain.scaled(x))(1.0);
}

#[test]
#[should_panic = "adjoin: `Plain` is not differentiable: add `#[derive(adjoin::Differentiable)]`"]
fn a_field_of_a_type_without_the_derive() {
    grad!(|x: f64| Plain { value: x }.value)(1.0);
}

#[test]
#[should_panic = "if it is a closure, write it inside the operator"]
fn a_captured_closure() {
    let double = |x: f64| 2.0 * x;
    grad!(|x: f64| double(x))(1.0);
}

#[test]
#[should_panic = "adjoin: unmarked code kept a closure that gives a differentiated value"]
fn a_closure_that_unmarked_code_runs_later() {
    // A kernel follows the closure, so this asks the twin.
    let _ = adjoin::__private::kernel::suspended(|| adjoin::vjp!(|x: f64| postponed(|t| t * x)(2.0))(1.0));
}

#[test]
#[should_panic = "adjoin: a differentiated value was stored in a static"]
fn a_write_to_a_static() {
    static LATEST: Mutex<f64> = Mutex::new(0.0);
    grad!(|x: f64| {
        *LATEST.lock().unwrap() = x;
        x
    })(1.0);
}

#[test]
#[should_panic = "adjoin: `set` stores a differentiated value outside marked code"]
fn a_write_to_a_captured_cell() {
    let cell = Cell::new(0.0);
    grad!(|x: f64| {
        cell.set(x);
        cell.get()
    })(1.0);
}

#[test]
#[should_panic = "adjoin: a differentiated value went into `to_bits`"]
fn a_round_trip_through_bits() {
    grad!(|x: f64| f64::from_bits(x.to_bits()))(1.0);
}

#[test]
#[should_panic = "adjoin: a float was parsed after a differentiated value was formatted"]
fn a_round_trip_through_text() {
    grad!(|x: f64| x.to_string().parse::<f64>().unwrap())(1.0);
}

#[test]
#[should_panic = "adjoin: `read_back` is not differentiable"]
fn a_round_trip_through_text_and_unmarked_code() {
    grad!(|x: f64| read_back(&format!("{x}")))(1.0);
}

#[test]
#[should_panic = "adjoin: a differentiated value was used outside its gradient call or on another thread"]
fn another_thread() {
    grad!(|x: f64| {
        let doubled = std::thread::spawn(move || x * x).join();
        doubled.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })(1.0);
}

#[test]
#[should_panic = "adjoin: `back` needs a value with the lengths and variants of the function's result"]
fn a_cotangent_of_another_shape() {
    vjp!(|x: f64| vec![x, x])(1.0).1(vec![1.0]);
}

#[test]
#[should_panic = "adjoin: the shapes differ"]
fn a_step_of_another_shape() {
    vec![1.0, 2.0].step(&vec![1.0], 1.0);
}

fn bits_of(value: f32) -> u32 {
    value.to_bits()
}

#[test]
#[should_panic = "adjoin: `bits_of` is not differentiable"]
fn bits_that_look_like_an_index() {
    grad!(|x: f32| f32::from_bits(bits_of(x)))(1.0);
}

static STORED: Mutex<f64> = Mutex::new(0.0);

fn put(value: f64) -> bool {
    *STORED.lock().unwrap() = value;
    true
}

#[test]
#[should_panic = "adjoin: `put` is not differentiable"]
fn a_write_that_looks_like_a_condition() {
    grad!(|x: f64| if put(x) { *STORED.lock().unwrap() } else { x })(1.0);
}
