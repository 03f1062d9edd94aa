//! Bundle adjustment: the errors of one observation of a point by a camera.

use adjoin::differentiable;

#[differentiable]
fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[differentiable]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Rodrigues' formula, for a rotation by the norm of `rotation` about its direction.
#[differentiable]
fn rotate(rotation: [f64; 3], v: [f64; 3]) -> [f64; 3] {
    let squared_angle: f64 = dot(rotation, rotation);
    if squared_angle == 0.0 {
        let turn: [f64; 3] = cross(rotation, v);
        return [v[0] + turn[0], v[1] + turn[1], v[2] + turn[2]];
    }
    let angle: f64 = squared_angle.sqrt();
    let (sine, cosine): (f64, f64) = angle.sin_cos();
    let axis: [f64; 3] = [rotation[0] / angle, rotation[1] / angle, rotation[2] / angle];
    let turn: [f64; 3] = cross(axis, v);
    let along: f64 = dot(axis, v) * (1.0 - cosine);
    [
        v[0] * cosine + turn[0] * sine + axis[0] * along,
        v[1] * cosine + turn[1] * sine + axis[1] * along,
        v[2] * cosine + turn[2] * sine + axis[2] * along,
    ]
}

/// A camera is its rotation, its center, its focal length, its principal point and two coefficients of distortion.
#[differentiable]
pub fn reprojection_error(
    camera: &[f64; 11],
    point: &[f64; 3],
    weight: f64,
    #[adjoin(constant)] feature: &[f64; 2],
) -> [f64; 2] {
    let relative: [f64; 3] = [point[0] - camera[3], point[1] - camera[4], point[2] - camera[5]];
    let seen: [f64; 3] = rotate([camera[0], camera[1], camera[2]], relative);
    let (x, y): (f64, f64) = (seen[0] / seen[2], seen[1] / seen[2]);
    let squared_radius: f64 = x * x + y * y;
    let scale: f64 = camera[6] * (1.0 + camera[9] * squared_radius + camera[10] * squared_radius * squared_radius);
    [weight * (scale * x + camera[7] - feature[0]), weight * (scale * y + camera[8] - feature[1])]
}

/// How many observations make a block.
pub const BLOCK: usize = 64;

/// The reprojection errors of a block of observations along some direction of the image, added up.
///
/// Observation `i` has a copy of its camera, its point and its weight in `parameters[..][i]`. So the gradient by that
/// copy is a row of the Jacobian.
#[differentiable]
pub fn block_error(
    parameters: &[[f64; BLOCK]],
    #[adjoin(constant)] features: &[[f64; 2]],
    #[adjoin(constant)] direction: [f64; 2],
) -> f64 {
    let mut total: f64 = 0.0;
    for (i, feature) in features.iter().enumerate() {
        let camera: [f64; 11] = std::array::from_fn(|k| parameters[k][i]);
        let point: [f64; 3] = std::array::from_fn(|k| parameters[11 + k][i]);
        let error: [f64; 2] = reprojection_error(&camera, &point, parameters[14][i], feature);
        total += direction[0] * error[0] + direction[1] * error[1];
    }
    total
}

#[differentiable]
pub fn weight_error(weight: f64) -> f64 {
    1.0 - weight * weight
}
