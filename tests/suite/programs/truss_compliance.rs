//! Compliance and mass of a plane truss, with a sparse stiffness matrix and conjugate gradients.

use std::collections::{BTreeMap, HashSet};

pub const POINT: &[f64] = &[1.0, 0.8, 1.2, 0.9, 1.1, 0.7, 1.3, 0.1, -0.05];

#[derive(Debug, Clone, Copy)]
pub struct Material {
    pub modulus: f64,
    pub density: f64,
}

impl Material {
    pub const STEEL: Material = Material { modulus: 200.0, density: 7.8 };
}

pub struct Layout {
    pub joints: Vec<[f64; 2]>,
    pub bars: Vec<(usize, usize)>,
    pub pinned: HashSet<usize>,
    pub loads: Vec<(usize, [f64; 2])>,
}

fn bridge() -> Layout {
    Layout {
        joints: vec![[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [0.5, 1.0], [1.5, 1.0]],
        bars: vec![(0, 1), (1, 2), (0, 3), (3, 1), (1, 4), (4, 2), (3, 4)],
        pinned: [0, 2].into(),
        loads: vec![(1, [0.0, -3.0]), (3, [1.0, 0.0])],
    }
}

#[adjoin::differentiable]
mod sparse {
    use std::collections::BTreeMap;

    pub trait Operator {
        fn apply(&self, input: &[f64], output: &mut [f64]);
    }

    #[derive(Debug, Default, adjoin::Differentiable)]
    pub struct Csr {
        starts: Vec<usize>,
        columns: Vec<usize>,
        values: Vec<f64>,
    }

    impl Csr {
        pub fn from_entries(size: usize, entries: &BTreeMap<(usize, usize), f64>) -> Self {
            let mut matrix = Csr { starts: vec![0; size + 1], ..Self::default() };
            for (&(row, column), &value) in entries {
                matrix.starts[row + 1] += 1;
                matrix.columns.push(column);
                matrix.values.push(value);
            }
            for row in 0..size {
                matrix.starts[row + 1] += matrix.starts[row];
            }
            matrix
        }

        fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
            let span = self.starts[row]..self.starts[row + 1];
            self.columns[span.clone()].iter().copied().zip(self.values[span].iter().copied())
        }
    }

    impl Operator for Csr {
        fn apply(&self, input: &[f64], output: &mut [f64]) {
            for (i, out) in output.iter_mut().enumerate() {
                *out = self.row(i).map(|(j, value)| value * input[j]).sum();
            }
        }
    }

    pub fn dot(a: &[f64], b: &[f64]) -> f64 {
        std::iter::zip(a, b).map(|(a, b)| a * b).sum()
    }

    fn axpy(alpha: f64, x: &[f64], y: &mut [f64]) {
        for i in 0..y.len() {
            y[i] += alpha * x[i];
        }
    }

    pub fn solve(operator: &impl Operator, rhs: &[f64]) -> (Vec<f64>, usize) {
        let mut solution = vec![0.0; rhs.len()];
        let mut residual = rhs.to_vec();
        let mut direction = residual.clone();
        let mut image = solution.clone();
        let mut norm = dot(&residual, &residual);
        let mut iterations = 0;
        while norm > 1e-28 && iterations < 50 {
            operator.apply(&direction, &mut image);
            let alpha = norm / dot(&direction, &image);
            axpy(alpha, &direction, &mut solution);
            axpy(-alpha, &image, &mut residual);
            let previous = std::mem::replace(&mut norm, dot(&residual, &residual));
            direction = residual.iter().zip(direction).map(|(r, d)| r + norm / previous * d).collect();
            iterations += 1;
        }
        (solution, iterations)
    }
}

use sparse::{Csr, dot};

#[derive(adjoin::Differentiable)]
struct Bar {
    ends: (usize, usize),
    area: f64,
    length: f64,
    direction: [f64; 2],
}

#[adjoin::differentiable]
impl Bar {
    fn between(joints: &[[f64; 2]], ends @ (a, b): (usize, usize), area: f64) -> Self {
        let (dx, dy) = (joints[b][0] - joints[a][0], joints[b][1] - joints[a][1]);
        let length = dx.hypot(dy);
        Bar { ends, area, length, direction: [dx / length, dy / length] }
    }

    fn freedoms(&self) -> [(usize, f64); 4] {
        let ((a, b), [c, s]) = (self.ends, self.direction);
        [(2 * a, -c), (2 * a + 1, -s), (2 * b, c), (2 * b + 1, s)]
    }

    fn stress(&self, material: &Material, displacements: &[f64]) -> f64 {
        material.modulus / self.length * self.freedoms().iter().map(|(i, c)| c * displacements[*i]).sum::<f64>()
    }
}

#[adjoin::differentiable]
fn stiffness(layout: &Layout, bars: &[Bar], material: Material) -> Csr {
    let mut entries = BTreeMap::new();
    for joint in &layout.pinned {
        entries.extend([((2 * joint, 2 * joint), 1.0), ((2 * joint + 1, 2 * joint + 1), 1.0)]);
    }
    for bar in bars {
        let k = material.modulus * bar.area / bar.length;
        let free: Vec<_> = bar.freedoms().into_iter().filter(|(i, _)| !layout.pinned.contains(&(i / 2))).collect();
        for &(i, ci) in &free {
            for &(j, cj) in &free {
                *entries.entry((i, j)).or_default() += k * ci * cj;
            }
        }
    }
    Csr::from_entries(2 * layout.joints.len(), &entries)
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let layout = bridge();
    let (areas, lifts) = x.split_at(layout.bars.len());
    let mut joints = layout.joints.clone();
    joints[3..].iter_mut().zip(lifts).for_each(|([_, y], lift)| *y += lift);
    let bars: Vec<Bar> =
        layout.bars.iter().zip(areas).map(|(&ends, &area)| Bar::between(&joints, ends, area)).collect();
    let mut forces = vec![0.0; 2 * joints.len()];
    for (joint, load) in &layout.loads {
        forces[2 * joint..2 * joint + 2].copy_from_slice(load);
    }
    let (displacements, iterations) = sparse::solve(&stiffness(&layout, &bars, Material::STEEL), &forces);
    assert!(iterations < 50, "no convergence after {iterations} iterations");
    let mass = bars.iter().map(|bar| bar.area * bar.length).sum::<f64>() * Material::STEEL.density;
    let peak = bars.iter().map(|bar| bar.stress(&Material::STEEL, &displacements).powi(8)).sum::<f64>().powf(1.0 / 8.0);
    dot(&forces, &displacements) + 1e-3 * mass + 1e-2 * peak
}
