//! The tasks that ask for a Jacobian.

use crate::objectives::ba::{self, BLOCK};
use crate::objectives::ht;
use crate::request::{Answer, Fallible, Request, require, require_count, unflatten};
use adjoin::{Matrix, grad, grad_into, jacobian};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::ops::Range;

struct Bundle {
    cameras: Vec<[f64; 11]>,
    points: Vec<[f64; 3]>,
    /// The camera and the point of each observation.
    observations: Vec<[u32; 2]>,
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
    fn errors(&self, errors: &mut Vec<([f64; 2], f64)>) {
        errors.clear();
        let observations = self.observations.iter().zip(&self.weights).zip(&self.features);
        errors.extend(observations.map(|((&[camera, point], &weight), feature)| {
            let (camera, point): (&[f64; 11], &[f64; 3]) =
                (&self.cameras[camera as usize], &self.points[point as usize]);
            (ba::reprojection_error(camera, point, weight, feature), ba::weight_error(weight))
        }));
    }

    /// Two rows of 15 entries per observation, and then a row of one entry per weight.
    fn jacobian(&self, CompressedRows { offsets, columns, values }: &mut CompressedRows) {
        let count: u32 = self.weights.len() as u32;
        let first_point: u32 = 11 * self.cameras.len() as u32;
        let first_weight: u32 = first_point + 3 * self.points.len() as u32;
        offsets.clear();
        offsets.extend((0..2 * count).map(|row| 15 * row));
        offsets.extend(30 * count..31 * count + 1);

        columns.clear();
        for (&[camera, point], weight) in self.observations.iter().zip(first_weight..) {
            let row: [u32; 15] = std::array::from_fn(|k| match k as u32 {
                k @ ..11 => 11 * camera + k,
                k @ ..14 => first_point + 3 * point + k - 11,
                _ => weight,
            });
            columns.extend_from_slice(&row);
            columns.extend_from_slice(&row);
        }
        columns.extend(first_weight..first_weight + count);

        values.resize(30 * count as usize, 0.0);
        self.reprojection_rows(values.as_chunks_mut().0.as_chunks_mut().0);
        values.extend(self.weights.iter().map(|&weight| grad!(ba::weight_error)(weight)));
    }

    fn reprojection_rows(&self, rows: &mut [[[f64; 15]; 2]]) {
        let mut parameters: [[f64; BLOCK]; 15] = [[0.0; BLOCK]; 15];
        let mut slopes: Vec<[f64; BLOCK]> = Vec::new();
        for (block, rows) in rows.chunks_mut(BLOCK).enumerate() {
            let span: Range<usize> = block * BLOCK..block * BLOCK + rows.len();
            for (i, &[camera, point]) in (0..BLOCK).zip(&self.observations[span.clone()]) {
                let (camera, point): (&[f64; 11], &[f64; 3]) =
                    (&self.cameras[camera as usize], &self.points[point as usize]);
                (0..11).for_each(|k| parameters[k][i] = camera[k]);
                (0..3).for_each(|k| parameters[11 + k][i] = point[k]);
            }
            parameters[14][..rows.len()].copy_from_slice(&self.weights[span.clone()]);
            for (axis, direction) in [[1.0, 0.0], [0.0, 1.0]].into_iter().enumerate() {
                grad_into!(ba::block_error)(&parameters, &self.features[span.clone()], direction, &mut slopes);
                let slopes: &[[f64; BLOCK]] = &slopes[..15];
                for (i, pair) in (0..BLOCK).zip(rows.iter_mut()) {
                    pair[axis] = std::array::from_fn(|k| slopes[k][i]);
                }
            }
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
        observations: (0..observations).map(|index| [(index % cameras) as u32, (index % points) as u32]).collect(),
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
