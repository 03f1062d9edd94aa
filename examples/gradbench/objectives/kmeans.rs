//! The cost of a clustering. Tables are flat and row-major.

#[adjoin::differentiable]
pub fn cost(centroids: &[f64], #[adjoin(constant)] points: &[f64], dimension: usize) -> f64 {
    let mut total: f64 = 0.0;
    for point in points.chunks_exact(dimension) {
        let mut nearest: f64 = f64::INFINITY;
        for centroid in centroids.chunks_exact(dimension) {
            let distance: f64 = point.iter().zip(centroid).map(|(x, center)| (x - center) * (x - center)).sum();
            if distance < nearest {
                nearest = distance;
            }
        }
        total += nearest;
    }
    total
}
