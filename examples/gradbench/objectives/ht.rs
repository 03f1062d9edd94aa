//! Hand tracking: how far measured points lie from a skinned mesh in some pose.

use adjoin::differentiable;

/// A row-major affine transform, which acts on column vectors.
pub type Transform = [[f64; 4]; 4];

/// A skeleton and its skin.
#[derive(serde::Deserialize)]
pub struct Model {
    /// Each bone's parent, which precedes it, or -1.
    pub parents: Vec<isize>,
    pub base_relatives: Vec<Transform>,
    pub inverse_base_absolutes: Vec<Transform>,
    pub base_positions: Vec<[f64; 4]>,
    /// How much each vertex follows each bone.
    pub weights: Vec<Vec<f64>>,
    pub triangles: Vec<[usize; 3]>,
    pub is_mirrored: bool,
}

/// A model, some measured points, and the vertex or triangle that each belongs to.
#[derive(serde::Deserialize)]
pub struct Scene {
    pub model: Model,
    pub correspondences: Vec<usize>,
    pub points: Vec<[f64; 3]>,
}

#[differentiable]
fn compose(left: &[[f64; 4]; 4], right: &[[f64; 4]; 4]) -> [[f64; 4]; 4] {
    let mut product: [[f64; 4]; 4] = [[0.0; 4]; 4];
    for row in 0..4 {
        for column in 0..4 {
            for inner in 0..4 {
                product[row][column] += left[row][inner] * right[inner][column];
            }
        }
    }
    product
}

/// A rotation by `flexion` about x and then by `abduction` about z.
#[differentiable]
fn joint(flexion: f64, abduction: f64) -> [[f64; 4]; 4] {
    let ((sin_x, cos_x), (sin_z, cos_z)): ((f64, f64), (f64, f64)) = (flexion.sin_cos(), abduction.sin_cos());
    [
        [cos_z, -sin_z * cos_x, sin_z * sin_x, 0.0],
        [sin_z, cos_z * cos_x, -cos_z * sin_x, 0.0],
        [0.0, sin_x, cos_x, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]
}

/// The rotation of the whole hand, by the norm of the first three parameters about their direction.
#[differentiable]
fn wrist(pose: &[f64]) -> [[f64; 3]; 3] {
    let angle: f64 = (pose[0] * pose[0] + pose[1] * pose[1] + pose[2] * pose[2]).sqrt();
    if angle < 1e-4 {
        return [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    }
    let (x, y, z): (f64, f64, f64) = (pose[0] / angle, pose[1] / angle, pose[2] / angle);
    let (sine, cosine): (f64, f64) = angle.sin_cos();
    let versine: f64 = 1.0 - cosine;
    [
        [cosine + x * x * versine, x * y * versine - z * sine, x * z * versine + y * sine],
        [x * y * versine + z * sine, cosine + y * y * versine, y * z * versine - x * sine],
        [x * z * versine - y * sine, y * z * versine + x * sine, cosine + z * z * versine],
    ]
}

/// What each bone does to the skin at rest.
#[differentiable]
fn bone_transforms(pose: &[f64], #[adjoin(constant)] model: &Model) -> Vec<[[f64; 4]; 4]> {
    let mut angles: Vec<(f64, f64)> = vec![(0.0, 0.0); model.parents.len()];
    for finger in 0..5 {
        angles[2 + 4 * finger] = (pose[6 + 4 * finger], pose[7 + 4 * finger]);
        angles[3 + 4 * finger].0 = pose[8 + 4 * finger];
        angles[4 + 4 * finger].0 = pose[9 + 4 * finger];
    }
    let mut absolutes: Vec<[[f64; 4]; 4]> = Vec::new();
    for (bone, &(flexion, abduction)) in angles.iter().enumerate() {
        let relative: [[f64; 4]; 4] = compose(&model.base_relatives[bone], &joint(flexion, abduction));
        let parent: isize = model.parents[bone];
        absolutes.push(if parent < 0 { relative } else { compose(&absolutes[parent as usize], &relative) });
    }
    (0..absolutes.len()).map(|bone| compose(&absolutes[bone], &model.inverse_base_absolutes[bone])).collect()
}

#[differentiable]
fn vertices(pose: &[f64], #[adjoin(constant)] model: &Model) -> Vec<[f64; 3]> {
    let transforms: Vec<[[f64; 4]; 4]> = bone_transforms(pose, model);
    let rotation: [[f64; 3]; 3] = wrist(pose);
    let mut vertices: Vec<[f64; 3]> = Vec::with_capacity(model.base_positions.len());
    for vertex in 0..model.base_positions.len() {
        let base: [f64; 4] = model.base_positions[vertex];
        let mut skinned: [f64; 3] = [0.0; 3];
        for (bone, transform) in transforms.iter().enumerate() {
            let weight: f64 = model.weights[vertex][bone];
            for axis in 0..3 {
                let row: &[f64; 4] = &transform[axis];
                skinned[axis] += weight * (row[0] * base[0] + row[1] * base[1] + row[2] * base[2] + row[3] * base[3]);
            }
        }
        if model.is_mirrored {
            skinned[0] = -skinned[0];
        }
        let mut placed: [f64; 3] = [pose[3], pose[4], pose[5]];
        for axis in 0..3 {
            placed[axis] +=
                rotation[axis][0] * skinned[0] + rotation[axis][1] * skinned[1] + rotation[axis][2] * skinned[2];
        }
        vertices.push(placed);
    }
    vertices
}

/// The errors when each point belongs to a vertex.
#[differentiable]
pub fn vertex_errors(pose: &[f64], #[adjoin(constant)] scene: &Scene) -> Vec<f64> {
    let vertices: Vec<[f64; 3]> = vertices(pose, &scene.model);
    let mut errors: Vec<f64> = Vec::with_capacity(3 * scene.points.len());
    for (point, &vertex) in scene.points.iter().zip(&scene.correspondences) {
        for axis in 0..3 {
            errors.push(point[axis] - vertices[vertex][axis]);
        }
    }
    errors
}

/// The errors when each point belongs to a place in a triangle, with `shift` added to every place's coordinates.
///
/// An error depends on its own place alone, so its derivative by `shift` is its derivative by that place.
#[differentiable]
pub fn surface_errors(
    shift: [f64; 2],
    pose: &[f64],
    #[adjoin(constant)] places: &[[f64; 2]],
    #[adjoin(constant)] scene: &Scene,
) -> Vec<f64> {
    let vertices: Vec<[f64; 3]> = vertices(pose, &scene.model);
    let mut errors: Vec<f64> = Vec::with_capacity(3 * scene.points.len());
    for (index, point) in scene.points.iter().enumerate() {
        let [a, b, c]: [usize; 3] = scene.model.triangles[scene.correspondences[index]];
        let (u, v): (f64, f64) = (places[index][0] + shift[0], places[index][1] + shift[1]);
        let w: f64 = 1.0 - u - v;
        for axis in 0..3 {
            errors.push(point[axis] - (u * vertices[a][axis] + v * vertices[b][axis] + w * vertices[c][axis]));
        }
    }
    errors
}
