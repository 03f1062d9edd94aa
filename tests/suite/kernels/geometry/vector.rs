//! A vector that takes a constant from the module above.

#[derive(Clone, Copy, adjoin::Differentiable)]
pub struct Vector {
    pub x: f64,
    pub y: f64,
}

#[adjoin::differentiable]
impl std::ops::Sub for Vector {
    type Output = Vector;

    fn sub(self, other: Vector) -> Vector {
        Vector { x: self.x - other.x, y: self.y - other.y }
    }
}

#[adjoin::differentiable]
impl Vector {
    pub fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    pub fn height_energy(self) -> f64 {
        super::STIFFNESS * self.y
    }
}
