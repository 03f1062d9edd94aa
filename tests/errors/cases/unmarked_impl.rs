#[derive(adjoin::Differentiable)]
struct Spring(f64);

impl Spring {
    fn energy(&self, stretch: f64) -> f64 {
        self.0 * stretch * stretch
    }
}

#[adjoin::differentiable]
fn total(spring: &Spring) -> f64 {
    spring.energy(2.0).sqrt()
}

fn main() {}
