#[derive(adjoin::Differentiable)]
struct Length(f64);

impl std::ops::Neg for Length {
    type Output = Length;

    fn neg(self) -> Length {
        Length(-self.0)
    }
}

fn main() {
    assert_eq!(adjoin::grad!(|length: Length| 2.0 * length.0)(-Length(1.0)).0, 2.0);
}
