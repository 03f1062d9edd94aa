//! The tasks that ask for derivatives of derivatives.
//!
//! In a function named `ff`, `fr`, `rf` or `rr`, the first letter is the outer mode and the second the inner one.

use crate::objectives::descent::argmin;
use crate::objectives::kmeans::cost;
use crate::objectives::particle::{miss_by_forward, miss_by_reverse};
use crate::objectives::saddle::{reply_by_forward, reply_by_reverse, worst_by_forward, worst_by_reverse};
use crate::request::{Answer, Request, flatten, require, unflatten};
use adjoin::{grad, jvp};
use serde::Deserialize;

pub fn kmeans(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        points: Vec<Vec<f64>>,
        centroids: Vec<Vec<f64>>,
    }
    let Input { points, centroids } = request.input()?;
    let (clusters, dimension): (usize, usize) = (centroids.len(), centroids.first().map_or(0, Vec::len));
    require(dimension > 0, "`centroids` must not be empty")?;
    let points: Vec<f64> = flatten("points", &points, points.len(), dimension)?;
    let centroids: Vec<f64> = flatten("centroids", &centroids, clusters, dimension)?;
    let ones: Vec<f64> = vec![1.0; centroids.len()];
    match request.function.as_str() {
        "cost" => request.time(|| cost(&centroids, &points, dimension)),
        "dir" => request.time_into(
            Vec::new(),
            |step: &mut Vec<f64>| {
                // The Hessian is diagonal, so its product with ones is that diagonal.
                let (gradient, diagonal): (Vec<f64>, Vec<f64>) = jvp!(|at: &[f64]| grad!(|centroids: &[f64]| cost(
                    centroids, &points, dimension
                ))(at))(&centroids, &ones);
                *step = gradient.iter().zip(diagonal).map(|(slope, curvature)| slope / curvature).collect();
            },
            |step| unflatten(&step, clusters),
        ),
        _ => request.unknown_function(),
    }
}

pub fn particle(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        w: f64,
    }
    let Input { w: start } = request.input()?;
    let descend = |miss: fn(f64) -> f64, slope: fn(f64) -> f64| -> Answer {
        request.time(|| argmin(|[offset]| miss(offset), |[offset]| [slope(offset)], [start])[0])
    };
    match request.function.as_str() {
        "ff" => descend(miss_by_forward, |offset| jvp!(miss_by_forward)(offset, &1.0).1),
        "fr" => descend(miss_by_reverse, |offset| jvp!(miss_by_reverse)(offset, &1.0).1),
        "rf" => descend(miss_by_forward, |offset| grad!(miss_by_forward)(offset)),
        "rr" => descend(miss_by_reverse, |offset| grad!(miss_by_reverse)(offset)),
        _ => request.unknown_function(),
    }
}

pub fn saddle(request: &Request) -> Answer {
    type Point = [f64; 2];
    const AXES: [Point; 2] = [[1.0, 0.0], [0.0, 1.0]];
    #[derive(Deserialize)]
    struct Input {
        start: Point,
    }
    let Input { start } = request.input()?;
    let descend = |worst: fn(Point, Point) -> f64, slope: &dyn Fn(Point) -> Point, reply: fn(Point, Point) -> Point| {
        request.time(|| {
            let x: Point = argmin(|x| worst(x, start), slope, start);
            [x, reply(x, start)].concat()
        })
    };
    match request.function.as_str() {
        "ff" => {
            descend(worst_by_forward, &|x| AXES.map(|axis| jvp!(worst_by_forward)(x, start, &axis).1), reply_by_forward)
        }
        "fr" => {
            descend(worst_by_reverse, &|x| AXES.map(|axis| jvp!(worst_by_reverse)(x, start, &axis).1), reply_by_forward)
        }
        "rf" => descend(worst_by_forward, &|x| grad!(worst_by_forward)(x, start), reply_by_reverse),
        "rr" => descend(worst_by_reverse, &|x| grad!(worst_by_reverse)(x, start), reply_by_reverse),
        _ => request.unknown_function(),
    }
}
