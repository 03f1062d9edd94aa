#[adjoin::differentiable]
fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(x)
}

#[adjoin::differentiable]
fn slope(x: f64) -> f64 {
    adjoin::grad!(|y: f64, buffer: &mut [f64]| y * buffer[0])(x, &mut [1.0]).0
}

fn main() {
    adjoin::grad!(apply)(f64::sin, 1.0);
}
