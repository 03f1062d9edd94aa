//! One sum, with its parameters held in each kind of value, small and large.

use crate::data::uniform;
use crate::report::{Report, row};
use adjoin::{Differentiable, differentiable};

#[differentiable]
fn bump(height: f64, position: f64) -> f64 {
    height * (-position * position).exp()
}

#[differentiable]
fn of_slices(heights: &[f64], positions: &[f64]) -> f64 {
    heights.iter().zip(positions).map(|(&height, &position)| bump(height, position)).sum()
}

#[differentiable]
fn of_narrow_slices(heights: &[f32], positions: &[f32]) -> f32 {
    heights.iter().zip(positions).map(|(height, position)| height * (-position * position).exp()).sum()
}

#[derive(Differentiable)]
struct Columns {
    heights: Vec<f64>,
    positions: Vec<f64>,
}

#[differentiable]
fn of_struct(columns: &Columns) -> f64 {
    columns.heights.iter().zip(&columns.positions).map(|(&height, &position)| bump(height, position)).sum()
}

#[derive(Differentiable)]
struct Bump {
    height: f64,
    position: f64,
}

#[differentiable]
fn of_structs(bumps: &[Bump]) -> f64 {
    bumps.iter().map(|each| bump(each.height, each.position)).sum()
}

#[cfg(feature = "ndarray")]
#[differentiable]
fn of_arrays(heights: &ndarray::Array1<f64>, positions: &ndarray::Array1<f64>) -> f64 {
    heights.dot(&positions.mapv(|position| (-position * position).exp()))
}

/// Adds a row with every operator that takes a loss, and `hessian!` if the input is small.
macro_rules! loss_row {
    ($report:ident, $kind:literal, $size:ident, $function:tt $arguments:tt, $point:expr) => {
        let name: String = format!("{}, {} terms", $kind, $size);
        if $size <= 100 {
            row!($report, name, $function $arguments, $point.zero_gradient(), [grad_into, grad, vjp, jvp, hvp, jacobian, hessian]);
        } else {
            row!($report, name, $function $arguments, $point.zero_gradient(), [grad_into, grad, vjp, jvp, hvp, jacobian]);
        }
    };
}

pub fn time(report: &mut Report) {
    row!(report, "two scalars", (bump)(0.3, 0.7), (1.0, 1.0), [grad_into, grad, vjp, jvp, hvp, jacobian, hessian]);
    for size in [8, 10_000] {
        let (heights, positions): (Vec<f64>, Vec<f64>) = (uniform(size), uniform(size));
        loss_row!(report, "slices", size, (of_slices)(&heights, &positions), (&heights, &positions));
        loss_row!(report, "closure", size, (|x: &[f64]| of_slices(&heights, x))(&positions), positions);
        let narrow: Vec<f32> = heights.iter().map(|&height| height as f32).collect();
        loss_row!(report, "f32 slices", size, (of_narrow_slices)(&narrow, &narrow), (&narrow, &narrow));
        let bumps: Vec<Bump> =
            heights.iter().zip(&positions).map(|(&height, &position)| Bump { height, position }).collect();
        loss_row!(report, "slice of structs", size, (of_structs)(&bumps), bumps);
        #[cfg(feature = "ndarray")]
        {
            let array: ndarray::Array1<f64> = heights.clone().into();
            loss_row!(report, "ndarray", size, (of_arrays)(&array, &array), (&array, &array));
        }
        let columns: Columns = Columns { heights, positions };
        loss_row!(report, "struct of vectors", size, (of_struct)(&columns), columns);
    }
}
