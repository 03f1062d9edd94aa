//! Image error of a ray-marched scene of blended distance fields, with soft shadows and gamma.

use std::ops::{Add, Mul, Sub};

pub const POINT: &[f64] = &[0.1, -0.05, 0.8, 0.35, 0.6, 0.4, 0.9, 2.2];

const SIZE: usize = 6;

#[derive(Debug, Clone, Copy, adjoin::Differentiable)]
struct V3 {
    x: f64,
    y: f64,
    z: f64,
}

#[adjoin::differentiable]
const fn v3(x: f64, y: f64, z: f64) -> V3 {
    V3 { x, y, z }
}

const AXES: [V3; 3] = [v3(1.0, 0.0, 0.0), v3(0.0, 1.0, 0.0), v3(0.0, 0.0, 1.0)];
const SKY: V3 = v3(0.2, 0.3, 0.5);

#[adjoin::differentiable]
impl V3 {
    fn splat(value: f64) -> V3 {
        v3(value, value, value)
    }
    fn zip(self, other: V3, f: fn(f64, f64) -> f64) -> V3 {
        v3(f(self.x, other.x), f(self.y, other.y), f(self.z, other.z))
    }
    fn sum(self) -> f64 {
        self.x + self.y + self.z
    }
    fn dot(self, other: V3) -> f64 {
        (self * other).sum()
    }
    fn length(self) -> f64 {
        self.dot(self).sqrt()
    }
    fn normalize(self) -> V3 {
        self * (1.0 / self.length())
    }
    fn abs(self) -> V3 {
        v3(self.x.abs(), self.y.abs(), self.z.abs())
    }
    fn max(self, floor: f64) -> V3 {
        self.zip(V3::splat(floor), f64::max)
    }
    fn powf(self, exponent: f64) -> V3 {
        self.zip(Self::splat(exponent), f64::powf)
    }
}

#[adjoin::differentiable]
impl Add for V3 {
    type Output = V3;
    fn add(self, other: V3) -> V3 {
        self.zip(other, |a, b| a + b)
    }
}

#[adjoin::differentiable]
impl Sub for V3 {
    type Output = V3;
    fn sub(self, other: V3) -> V3 {
        self.zip(other, Sub::sub)
    }
}

#[adjoin::differentiable]
impl Mul for V3 {
    type Output = V3;
    fn mul(self, other: V3) -> V3 {
        self.zip(other, |a, b| a * b)
    }
}

#[adjoin::differentiable]
impl Mul<f64> for V3 {
    type Output = V3;
    fn mul(self, factor: f64) -> V3 {
        self * V3::splat(factor)
    }
}

#[adjoin::differentiable]
impl From<[f64; 3]> for V3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

#[derive(Clone, adjoin::Differentiable)]
enum Shape {
    Sphere { centre: V3, radius: f64 },
    Cuboid(V3),
    Floor(f64),
    Blend(Box<Shape>, Box<Shape>, f64),
    Union(Vec<Shape>),
}

#[adjoin::differentiable]
impl Shape {
    fn blend(self, other: Shape, softness: f64) -> Shape {
        Shape::Blend(Box::new(self), other.into(), softness)
    }

    fn distance(&self, p: V3) -> f64 {
        use Shape::*;
        match *self {
            Sphere { centre, radius } => (p - centre).length() - radius,
            Cuboid(half) => (p.abs() - half).max(1e-9).length() - 0.05,
            Floor(height) => p.y - height,
            Blend(ref a, ref b, k) => -k * [a, b].iter().map(|s| (-s.distance(p) / k).exp()).sum::<f64>().ln(),
            Union(ref parts) => parts.iter().map(|part| part.distance(p)).fold(f64::INFINITY, f64::min),
        }
    }

    fn normal(&self, p: V3) -> V3 {
        V3::from(AXES.map(|axis| self.distance(p + axis * 1e-2) - self.distance(p - axis * 1e-2))).normalize()
    }
}

#[derive(adjoin::Differentiable)]
struct Ray {
    origin: V3,
    direction: V3,
}

#[derive(adjoin::Differentiable)]
struct Hit<'a> {
    point: V3,
    shape: &'a Shape,
}

#[adjoin::differentiable]
impl Ray {
    fn at(&self, t: f64) -> V3 {
        self.origin + self.direction * t
    }

    fn march<'a>(&self, shape: &'a Shape) -> Option<Hit<'a>> {
        let mut t = 0.0;
        for _ in 0..24 {
            t += shape.distance(self.at(t));
            if t > 12.0 {
                return None;
            }
        }
        Some(Hit { point: self.at(t), shape })
    }
}

fn camera_rays() -> impl Iterator<Item = Ray> {
    let coordinate = |i: usize| (i as f64 + 0.5) / SIZE as f64 - 0.5;
    (0..SIZE * SIZE).map(move |i| Ray {
        origin: v3(0.0, 0.3, -3.0),
        direction: v3(coordinate(i % SIZE), coordinate(i / SIZE), 1.0).normalize(),
    })
}

#[adjoin::differentiable]
fn shade(hit: &Hit, light: V3, albedo: V3) -> V3 {
    let normal = hit.shape.normal(hit.point);
    let shadow = Ray { origin: hit.point + normal * 0.05, direction: light };
    let openness =
        (1..5).map(|k| 0.3 * k as f64).map(|t| 4.0 * hit.shape.distance(shadow.at(t)) / t).fold(1.0, f64::min);
    albedo * (normal.dot(light).max(0.0) * openness.clamp(0.0, 1.0)) + SKY * 0.1
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let ball = Shape::Sphere { centre: [x[0], x[1], 0.0].into(), radius: x[2] };
    let scene = Shape::Union(vec![Shape::Floor(-1.0), Shape::Cuboid(v3(1.0, 0.2, 0.4)).blend(ball, x[3])]);
    let (light, albedo) = (v3(x[4], 1.0, -0.7).normalize(), v3(x[5], x[6], 0.5));
    let wanted = vec![V3::splat(0.4); SIZE * SIZE];
    camera_rays()
        .map(|ray| ray.march(&scene).map_or(SKY, |hit| shade(&hit, light, albedo)))
        .zip(wanted)
        .map(|(colour, wanted)| colour.powf(1.0 / x[7]) - wanted)
        .map(|error| error.dot(error))
        .sum()
}
