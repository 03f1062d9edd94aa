#[adjoin::differentiable]
fn pair(x: f64) -> [f64; 2] {
    [x, x]
}

fn main() {
    adjoin::grad!(pair)(1.0);
}
