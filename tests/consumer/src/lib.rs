//! Marked items in several files, for another crate to use.

mod energy;
pub mod shapes;

pub use energy::energy;

/// The sum of the diagonal. Its name is also a common macro's.
#[autodiff::differentiable]
#[must_use]
pub fn trace(matrix: &[[f64; 2]; 2]) -> f64 {
    matrix[0][0] + matrix[1][1]
}

thread_local!(static HIGHEST: std::cell::Cell<f64> = const { std::cell::Cell::new(0.0) });

/// Whether the value is the highest so far, which is then kept. It is not marked.
#[must_use]
pub fn is_record(value: f64) -> bool {
    HIGHEST.replace(value.max(HIGHEST.get())) < value
}

/// A function of another crate, with a rule. The slope names something that callers cannot see.
#[autodiff::primitive(partials(x = doubled(result)))]
#[must_use]
pub fn growth(x: f64) -> f64 {
    f64::exp(2.0 * x)
}

#[autodiff::differentiable]
fn doubled(x: f64) -> f64 {
    2.0 * x
}

/// The items from last to first.
#[autodiff::primitive(vjp = reversed_rule)]
#[must_use]
pub fn reversed(items: &[f64]) -> Vec<f64> {
    items.iter().rev().copied().collect()
}

fn reversed_rule(items: &[f64]) -> (Vec<f64>, impl Fn(Vec<f64>) -> Vec<f64>) {
    (reversed(items), |adjoints| reversed(&adjoints))
}

/// The value and the slope of a closure that calls into both modules.
#[must_use]
pub fn energy_slope(radius: f64) -> (f64, f64) {
    autodiff::value_and_grad!(|radius: f64| energy(&[shapes::Circle::new(radius)]))(radius)
}
