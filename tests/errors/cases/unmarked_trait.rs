trait Shape {
    fn area(&self) -> f64;
}

#[adjoin::differentiable]
trait Solid {
    fn volume(&self) -> f64;
}

#[derive(adjoin::Differentiable)]
struct Cube(f64);

#[adjoin::differentiable]
impl Shape for Cube {
    fn area(&self) -> f64 {
        6.0 * self.0 * self.0
    }
}

impl Solid for Cube {
    fn volume(&self) -> f64 {
        self.0.powi(3)
    }
}

#[adjoin::differentiable]
fn volume(side: f64) -> f64 {
    let solid: &dyn Solid = &Cube(side);
    solid.volume()
}

fn main() {}
