#[derive(adjoin::Differentiable)]
struct Length(f64);

impl std::ops::Index<usize> for Length {
    type Output = f64;

    fn index(&self, _: usize) -> &f64 {
        &self.0
    }
}

fn main() {
    let _ = adjoin::vjp!(|x: f64| vec![Length(x)[0]])(1.0);
}
