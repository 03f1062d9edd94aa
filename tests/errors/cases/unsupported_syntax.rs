#[adjoin::differentiable]
async fn later(x: f64) -> f64 {
    x
}

#[adjoin::differentiable]
fn deferred(x: f64) -> f64 {
    drop(async { 1 });
    x
}

#[adjoin::differentiable]
fn at_zero(x: f64) -> f64 {
    let 0.0 = x else { return x };
    1.0
}

fn main() {}
