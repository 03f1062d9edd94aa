//! The tasks that ask for a Jacobian.

use crate::objectives::{ba, ht};
use crate::request::{Answer, Fallible, Request, require, require_count, unflatten};
use adjoin::{Matrix, grad, jacobian};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Observation `i` is of point `i` by camera `i`, each counted round and round.
struct Bundle {
    cameras: Vec<[f64; 11]>,
    points: Vec<[f64; 3]>,
    weights: Vec<f64>,
    features: Vec<[f64; 2]>,
}

#[derive(Default)]
struct CompressedRows {
    offsets: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Bundle {
    /// The index of each observation, of its camera and of its point.
    fn observations(&self) -> impl Iterator<Item = ((usize, usize), usize)> {
        (0..self.weights.len()).zip((0..self.cameras.len()).cycle()).zip((0..self.points.len()).cycle())
    }

    fn errors(&self, errors: &mut Vec<([f64; 2], f64)>) {
        errors.clear();
        errors.extend(self.observations().map(|((index, camera), point)| {
            let (weight, feature): (f64, &[f64; 2]) = (self.weights[index], &self.features[index]);
            (
                ba::reprojection_error(&self.cameras[camera], &self.points[point], weight, feature),
                ba::weight_error(weight),
            )
        }));
    }

    fn jacobian(&self, CompressedRows { offsets, columns, values }: &mut CompressedRows) {
        let first_point: usize = 11 * self.cameras.len();
        let first_weight: usize = first_point + 3 * self.points.len();
        offsets.clear();
        columns.clear();
        values.clear();
        offsets.push(0);
        for ((index, camera), point) in self.observations() {
            for axis in 0..2 {
                let (by_camera, by_point, by_weight): ([f64; 11], [f64; 3], f64) = grad!(ba::error_along)(
                    &self.cameras[camera],
                    &self.points[point],
                    self.weights[index],
                    &self.features[index],
                    axis,
                );
                columns.extend((0..11).map(|offset| (11 * camera + offset) as u32));
                columns.extend((0..3).map(|offset| (first_point + 3 * point + offset) as u32));
                columns.push((first_weight + index) as u32);
                values.extend(by_camera);
                values.extend(by_point);
                values.push(by_weight);
                offsets.push(values.len() as u32);
            }
        }
        for (index, &weight) in self.weights.iter().enumerate() {
            columns.push((first_weight + index) as u32);
            values.push(grad!(ba::weight_error)(weight));
            offsets.push(values.len() as u32);
        }
    }
}

/// The first 30 entries and the last, which is all that GradBench compares.
fn abridged<Entry: Serialize>(entries: &[Entry]) -> Value {
    entries.iter().take(30).chain(entries.last()).map(|entry| json!(entry)).collect()
}

pub fn ba(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        n: usize,
        m: usize,
        p: usize,
        cam: [f64; 11],
        x: [f64; 3],
        w: f64,
        feat: [f64; 2],
    }
    let Input { n: cameras, m: points, p: observations, cam, x, w, feat } = request.input()?;
    require_count("11 n", cameras.saturating_mul(11), 1)?;
    require_count("3 m", points.saturating_mul(3), 1)?;
    require_count("31 p", observations.saturating_mul(31), 1)?;
    let bundle: Bundle = Bundle {
        cameras: vec![cam; cameras],
        points: vec![x; points],
        weights: vec![w; observations],
        features: vec![feat; observations],
    };
    match request.function.as_str() {
        "objective" => request.time_into(
            Vec::new(),
            |errors| bundle.errors(errors),
            |errors| {
                json!({
                    "reproj_error": { "elements": errors[0].0, "repeated": observations },
                    "w_err": { "element": errors[0].1, "repeated": observations },
                })
            },
        ),
        "jacobian" => request.time_into(
            CompressedRows::default(),
            |matrix| bundle.jacobian(matrix),
            |CompressedRows { offsets, columns, values }| {
                json!({ "rows": abridged(&offsets), "cols": abridged(&columns), "vals": abridged(&values) })
            },
        ),
        _ => request.unknown_function(),
    }
}

fn check_scene(ht::Scene { model, correspondences, points }: &ht::Scene, places: &[[f64; 2]]) -> Fallible<()> {
    let (bones, vertices): (usize, usize) = (model.parents.len(), model.base_positions.len());
    require(
        bones > 20 && model.base_relatives.len() == bones && model.inverse_base_absolutes.len() == bones,
        "the model must have 21 bones or more, each with a parent and two transforms",
    )?;
    require(model.parents.iter().zip(0..).all(|(&parent, bone)| parent < bone), "a parent must precede its children")?;
    require(
        model.weights.len() == vertices && model.weights.iter().all(|weights| weights.len() == bones),
        "`weights` must have a row per vertex and a column per bone",
    )?;
    require(model.triangles.as_flattened().iter().all(|&vertex| vertex < vertices), "a triangle names no vertex")?;
    require(
        correspondences.len() == points.len() && (places.is_empty() || places.len() == points.len()),
        "`correspondences` and `us` must have an entry per point",
    )?;
    let targets: usize = if places.is_empty() { vertices } else { model.triangles.len() };
    require(correspondences.iter().all(|&target| target < targets), "a correspondence is out of range")
}

pub fn ht(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        theta: [f64; 26],
        us: Vec<[f64; 2]>,
        data: ht::Scene,
    }
    let Input { theta: pose, us: places, data: scene } = request.input()?;
    check_scene(&scene, &places)?;
    match request.function.as_str() {
        "objective" if places.is_empty() => request.time(|| ht::vertex_errors(&pose, &scene)),
        "objective" => request.time(|| ht::surface_errors([0.0; 2], &pose, &places, &scene)),
        "jacobian" => request.time_into(
            Matrix::default(),
            |matrix| {
                *matrix = if places.is_empty() {
                    jacobian!(ht::vertex_errors)(&pose, &scene)
                } else {
                    jacobian!(ht::surface_errors)([0.0; 2], &pose, &places, &scene)
                }
            },
            |matrix| unflatten(matrix.as_slice(), matrix.nrows()),
        ),
        _ => request.unknown_function(),
    }
}
