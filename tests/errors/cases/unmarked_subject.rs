fn square(x: f64) -> f64 {
    x * x
}

struct Spring;

impl Spring {
    fn energy(x: f64) -> f64 {
        x * x
    }
}

fn main() {
    adjoin::grad!(square)(1.0);
    adjoin::grad!(Spring::energy)(1.0);
    adjoin::grad!(1.0 + 2.0)(1.0);
}
