struct Spring(f64);

#[adjoin::differentiable]
fn energy(spring: &Spring) -> f64 {
    spring.0
}

fn main() {
    adjoin::grad!(energy)(&Spring(1.0));
}
