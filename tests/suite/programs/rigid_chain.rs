//! Final pose error of a chain of rigid links under position-based constraints, with quaternions.

use std::ops::{Add, Mul, Sub};

pub const POINT: &[f64] = &[0.3, -0.2, 0.5, 1.2, 0.8, 0.02, 0.9];

type Scalar = f64;
type Vec3 = [Scalar; 3];

const GRAVITY: Vec3 = [0.0, 0.0, -9.81];

#[adjoin::differentiable]
trait VectorExt: Copy {
    fn combine(self, other: Self, f: impl Fn(Scalar, Scalar) -> Scalar) -> Self;
    fn dot(self, other: Self) -> Scalar;

    fn plus(self, other: Self) -> Self {
        self.combine(other, Scalar::add)
    }
    fn minus(self, other: Self) -> Self {
        self.combine(other, Scalar::sub)
    }
    fn times(self, factor: Scalar) -> Self {
        self.combine(self, |a, _| a * factor)
    }
    fn length(self) -> Scalar {
        self.dot(self).sqrt()
    }
}

#[adjoin::differentiable]
impl<const N: usize> VectorExt for [Scalar; N] {
    fn combine(mut self, other: Self, f: impl Fn(Scalar, Scalar) -> Scalar) -> Self {
        for (a, b) in self.iter_mut().zip(other) {
            *a = f(*a, b);
        }
        self
    }
    fn dot(self, other: Self) -> Scalar {
        self.combine(other, |a, b| a * b).iter().sum()
    }
}

#[adjoin::differentiable]
fn cross(a: Vec3, b: Vec3) -> Vec3 {
    [1, 2, 0].map(|i: usize| a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i])
}

#[derive(Clone, Copy, Debug, adjoin::Differentiable)]
struct Quaternion(Scalar, Vec3);

#[adjoin::differentiable]
impl Default for Quaternion {
    fn default() -> Self {
        Quaternion(1.0, [0.0; 3])
    }
}

#[adjoin::differentiable]
impl Mul for Quaternion {
    type Output = Self;
    fn mul(self, Quaternion(t, w): Self) -> Self {
        let Self(s, v) = self;
        Self(s * t - v.dot(w), w.times(s).plus(v.times(t)).plus(cross(v, w)))
    }
}

#[adjoin::differentiable]
impl Quaternion {
    fn from_rotation(vector: Vec3) -> Self {
        match vector.length() {
            angle if angle < 1e-12 => Self(1.0, vector.times(0.5)),
            angle => Self((angle / 2.0).cos(), vector.times((angle / 2.0).sin() / angle)),
        }
    }

    fn inverse(&self) -> Self {
        Self(self.0, self.1.times(-1.0))
    }

    fn rotate(self, vector: Vec3) -> Vec3 {
        (self * Self(0.0, vector) * self.inverse()).1
    }
}

#[derive(Clone, Debug, Default, adjoin::Differentiable)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    orientation: Quaternion,
    spin: Vec3,
    inverse_mass: Scalar,
}

#[adjoin::differentiable]
impl Body {
    fn push(&mut self, impulse: Vec3, arm: Vec3) {
        self.position = self.position.plus(impulse.times(self.inverse_mass));
        self.orientation =
            Quaternion::from_rotation(cross(arm, impulse).times(6.0 * self.inverse_mass)) * self.orientation;
    }
}

#[derive(adjoin::Differentiable)]
struct Joint {
    bodies: (usize, usize),
    anchors: [Vec3; 2],
    compliance: Scalar,
}

#[adjoin::differentiable]
fn two_mut<T>(items: &mut [T], i: usize, j: usize) -> (&mut T, &mut T) {
    assert!(i < j);
    let (head, tail) = items.split_at_mut(j);
    (&mut head[i], &mut tail[0])
}

#[derive(adjoin::Differentiable)]
struct World {
    bodies: Vec<Body>,
    joints: Vec<Joint>,
    damping: Scalar,
}

#[adjoin::differentiable]
impl World {
    fn step(&mut self, dt: Scalar) {
        let before = self.bodies.clone();
        for body in self.bodies.iter_mut().filter(|body| body.inverse_mass > 0.0) {
            body.velocity = body.velocity.times(self.damping).plus(GRAVITY.times(dt));
            body.position = body.position.plus(body.velocity.times(dt));
            body.orientation = Quaternion::from_rotation(body.spin.times(dt)) * body.orientation;
        }
        for Joint { bodies: (i, j), anchors, compliance } in &self.joints {
            let (a, b) = two_mut(&mut self.bodies, *i, *j);
            let (arm_a, arm_b) = (a.orientation.rotate(anchors[0]), b.orientation.rotate(anchors[1]));
            let gap = b.position.plus(arm_b).minus(a.position.plus(arm_a));
            let impulse = gap.times(1.0 / (2.5 * (a.inverse_mass + b.inverse_mass) + compliance / dt));
            a.push(impulse, arm_a);
            b.push(impulse.times(-1.0), arm_b);
        }
        for (body, old) in std::iter::zip(&mut self.bodies, before) {
            body.velocity = body.position.minus(old.position).times(dt.recip());
            body.spin = (body.orientation * old.orientation.inverse()).1.times(2.0 / dt);
        }
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let mut bodies = vec![Body::default()];
    bodies.extend(x[3..5].iter().enumerate().map(|(i, mass)| Body {
        position: [i as Scalar + 1.0, 0.0, 0.0],
        inverse_mass: 1.0 / mass,
        ..Body::default()
    }));
    bodies[2].spin.copy_from_slice(&x[..3]);
    let joints = (1..bodies.len()).map(|j| Joint {
        bodies: (j - 1, j),
        anchors: [[0.5, 0.0, 0.0], [-0.5, 0.0, 0.0]],
        compliance: x[5],
    });
    let mut world = World { joints: joints.collect(), bodies, damping: x[6] };
    (0..20).for_each(|_| world.step(0.02));
    let tip = world.bodies.last().map(|body| body.position.plus(body.orientation.rotate([0.5, 0.1, 0.0])));
    tip.map_or(0.0, |tip| tip.minus([1.0, 0.2, -1.0]).length())
}
