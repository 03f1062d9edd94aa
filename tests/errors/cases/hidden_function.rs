#[adjoin::differentiable]
fn square(x: f64) -> f64 {
    x * x
}

fn main() {
    let square = |x: f64| x * square(x);
    adjoin::grad!(|x: f64| square(x))(1.0);
}
