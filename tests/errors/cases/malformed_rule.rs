use adjoin::primitive;

#[primitive]
fn no_rule(x: f64) -> f64 { x }

#[primitive(derivative = 1.0)]
fn unknown_rule(x: f64) -> f64 { x }

#[primitive(partials(x = 1.0), vjp = rule)]
fn two_rules(x: f64) -> f64 { x }

#[primitive(partials(x: 1.0))]
fn no_formula(x: f64) -> f64 { x }

#[primitive(partials(z = 1.0))]
fn unknown_parameter(x: f64) -> f64 { x }

#[primitive(partials(x = 1.0, x = 2.0))]
fn twice(x: f64) -> f64 { x }

#[primitive(partials(x = y))]
fn forgotten(x: f64, y: f64) -> f64 { x * y }

#[primitive(partials(x = 1.0, n = 0.0))]
fn by_an_integer(x: f64, n: i32) -> f64 { x + f64::from(n) }

#[primitive(partials(x = 1.0))]
fn by_a_slice(x: &[f64]) -> f64 { x[0] }

#[primitive(partials(x = 1.0))]
fn two_results(x: f64) -> [f64; 2] { [x, x] }

#[primitive(vjp = rule)]
fn in_place(x: &mut [f64]) -> f64 { x[0] }

#[primitive(root = x * x - 2.0)]
fn no_unknown(x: f64) -> f64 { x }

struct Spring;

impl Spring {
    #[primitive(partials(x = x))]
    fn energy(&self, x: f64) -> f64 { 0.5 * x * x }
}

fn main() {}
