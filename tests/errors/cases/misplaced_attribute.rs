#[adjoin::differentiable]
struct Spring(f64);

#[adjoin::differentiable]
const LIMIT: f64 = 1.0;

#[adjoin::differentiable(fast)]
fn square(x: f64) -> f64 {
    x * x
}

impl Spring {
    #[adjoin::differentiable]
    fn energy(&self) -> f64 {
        square(self.0) * LIMIT
    }
}

#[derive(adjoin::Differentiable)]
union Bits {
    float: f64,
}

fn main() {}
