//! Bending, stretching and volume energy of a closed triangle mesh after one subdivision.

use std::collections::hash_map::{Entry, HashMap};

pub const POINT: &[f64] = &[0.1, -0.05, 0.2, 0.03, -0.1, 0.07, 2.0, 0.5];

#[adjoin::differentiable]
mod algebra {
    use num_traits::Float;
    use std::ops::{Add, Mul, Sub};

    #[derive(Clone, Copy, Debug, PartialEq, adjoin::Differentiable)]
    pub struct Vector<T, const N: usize>(pub [T; N]);

    impl<T: Float, const N: usize> Vector<T, N> {
        pub fn zero() -> Self {
            Vector([T::zero(); N])
        }
        pub fn dot(&self, other: &Self) -> T {
            (0..N).fold(T::zero(), |sum, i| self.0[i].mul_add(other.0[i], sum))
        }
        pub fn norm(&self) -> T {
            Float::sqrt(self.dot(self))
        }
        pub fn lerp(self, other: Self, t: T) -> Self {
            self * (T::one() - t) + other * t
        }
    }

    impl<T: Float> Vector<T, 3> {
        pub fn cross(&self, Vector(b): &Self) -> Self {
            let a = &self.0;
            Vector([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
        }
    }

    impl<T: Float, const N: usize> Add for Vector<T, N> {
        type Output = Self;
        fn add(mut self, other: Self) -> Self {
            self.0.iter_mut().zip(other.0).for_each(|(a, b)| *a = *a + b);
            self
        }
    }

    impl<T: Float, const N: usize> Sub for Vector<T, N> {
        type Output = Self;
        fn sub(self, other: Self) -> Self {
            self + other * -T::one()
        }
    }

    impl<T: Float, const N: usize> Mul<T> for Vector<T, N> {
        type Output = Self;
        fn mul(self, factor: T) -> Self {
            Self(self.0.map(|c| c * factor))
        }
    }
}

use algebra::Vector;

type Point = Vector<f64, 3>;

#[derive(Clone, adjoin::Differentiable)]
struct Mesh {
    vertices: Vec<Point>,
    faces: Vec<[usize; 3]>,
}

fn octahedron() -> Mesh {
    let axis = |k: usize| {
        let mut point = Point::zero();
        point.0[k / 2] = if k % 2 == 1 { -1.0 } else { 1.0 };
        point
    };
    let faces = [[0, 2, 4], [2, 1, 4], [1, 3, 4], [3, 0, 4], [2, 0, 5], [1, 2, 5], [3, 1, 5], [0, 3, 5]];
    Mesh { vertices: (0..6).map(axis).collect(), faces: faces.to_vec() }
}

#[adjoin::differentiable]
impl Mesh {
    fn corners(&self, face: usize) -> [Point; 3] {
        self.faces[face].map(|v| self.vertices[v])
    }

    fn edges(&self) -> impl Iterator<Item = (usize, (usize, usize))> + use<'_> {
        self.faces
            .iter()
            .enumerate()
            .flat_map(|(f, &[a, b, c])| [(a, b), (b, c), (c, a)].map(|(p, q)| (f, (p.min(q), p.max(q)))))
    }

    fn subdivide(&self, bulge: f64) -> Mesh {
        let mut vertices = self.vertices.clone();
        let mut midpoints = HashMap::new();
        let mut midpoint = |a: usize, b: usize| {
            *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| {
                vertices.push(vertices[a].lerp(vertices[b], 0.5) * (1.0 + bulge));
                vertices.len() - 1
            })
        };
        let mut faces = Vec::with_capacity(4 * self.faces.len());
        for &[a, b, c] in &self.faces {
            let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
            faces.extend([[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]);
        }
        Mesh { vertices, faces }
    }

    fn volume(&self) -> f64 {
        (0..self.faces.len()).map(|f| self.corners(f)).map(|[a, b, c]| a.dot(&b.cross(&c))).sum::<f64>() / 6.0
    }

    fn bending(&self) -> f64 {
        let mut first_normal: HashMap<(usize, usize), Point> = HashMap::new();
        let mut energy = 0.0;
        for (face, edge) in self.edges() {
            let [a, b, c] = self.corners(face);
            let normal = (b - a).cross(&(c - a));
            match first_normal.entry(edge) {
                Entry::Vacant(slot) => drop(slot.insert(normal)),
                Entry::Occupied(slot) => {
                    let other = slot.remove();
                    let angle = normal.cross(&other).norm().atan2(normal.dot(&other));
                    energy += angle * angle * (self.vertices[edge.0] - self.vertices[edge.1]).norm();
                }
            }
        }
        energy
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let mut coarse = octahedron();
    let rest = coarse.subdivide(0.4);
    for (vertex, offset) in coarse.vertices.iter_mut().step_by(3).zip(x.chunks_exact(3)) {
        *vertex = *vertex + Vector(offset.try_into().unwrap());
    }
    let mesh = coarse.subdivide(x[7]);
    let length = |mesh: &Mesh, (a, b): (usize, usize)| (mesh.vertices[a] - mesh.vertices[b]).norm();
    let stretching: f64 = mesh.edges().map(|(_, edge)| (length(&mesh, edge) / length(&rest, edge)).ln().powi(2)).sum();
    mesh.bending() + stretching + x[6] * (mesh.volume() / rest.volume() - 1.0).powi(2)
}
