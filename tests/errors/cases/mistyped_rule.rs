use adjoin::primitive;

#[primitive(vjp = product_rule)]
fn product(x: f64, y: f64) -> f64 { x * y }

fn product_rule(x: f64, y: f64) -> (f64, impl Fn(f64) -> f64) { (x * y, move |dy| dy * y) }

#[primitive(vjp = double_rule)]
fn double(x: &[f64]) -> Vec<f64> { x.iter().map(|x| 2.0 * x).collect() }

fn double_rule(x: &[f64]) -> Vec<f64> { double(x) }

fn main() {}
