fn spring_energy(stretch: f64) -> f64 {
    stretch * stretch
}

#[adjoin::differentiable]
fn total(x: &[f64]) -> f64 {
    x.iter().map(|&v| spring_energy(v - 1.0)).sum()
}

fn main() {
    adjoin::grad!(total)(&[1.0]);
    adjoin::grad!(|x: f64| spring_energy(x))(1.0);
}
