#[derive(adjoin::Differentiable)]
struct Spring(#[adjoin(skip)] f64);

#[derive(adjoin::Differentiable)]
struct Mass(f64);

#[adjoin::differentiable]
impl Mass {
    fn weight(&self, #[adjoin(constant)] gravity: f64) -> f64 {
        self.0 * gravity
    }
}

fn main() {
    adjoin::grad!(|x: f64, #[adjoin(constant)] y: f64| x * y)(1.0, 2.0);
}
