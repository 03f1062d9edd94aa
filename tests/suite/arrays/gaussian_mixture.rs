//! Negative log posterior of a mixture of four full-covariance Gaussians in three dimensions. Each
//! precision is LLᵀ, with the diagonal of L stored as logarithms, under a Wishart prior.

use ndarray::Array2;

pub use mixture::objective;

const DIM: usize = 3;
const COMPONENTS: usize = 4;

fn point_cloud(n: usize) -> Array2<f64> {
    let centres = ndarray::array![[-1.5, 0.0, 1.0], [1.0, 1.5, -0.5], [0.5, -1.5, 0.0], [2.0, -0.5, 2.0]];
    let mut state = 12345u64;
    let mut uniform = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 40) as f64 / (1 << 24) as f64 - 0.5
    };
    Array2::from_shape_fn((n, DIM), |(i, d)| centres[[i % COMPONENTS, d]] + 1.2 * (uniform() + uniform() + uniform()))
}

#[adjoin::differentiable]
mod mixture {
    use super::{COMPONENTS, DIM, point_cloud};
    use ndarray::{Array1, Array2, ArrayBase, ArrayView1, Axis, Data, Ix1, ShapeError, Zip, s};
    use std::f64::consts::TAU;

    /// A logit, a mean and the packed lower triangle of L.
    const RECORD: usize = 1 + DIM + DIM * (DIM + 1) / 2;

    fn log_sum_exp<S>(values: &ArrayBase<S, Ix1>) -> f64
    where
        S: Data<Elem = f64>,
    {
        let top = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        top + (values - top).exp().sum().ln()
    }

    fn unpack_factor(packed: ArrayView1<'_, f64>) -> Array2<f64> {
        let mut factor = Array2::from_diag(&packed.slice(s![..DIM]).exp());
        let mut next = DIM;
        for row in 1..DIM {
            factor.slice_mut(s![row, ..row]).assign(&packed.slice(s![next..next + row]));
            next += row;
        }
        factor
    }

    fn negative_log_posterior(x: &[f64], points: &Array2<f64>) -> Result<f64, ShapeError> {
        let table = Array2::from_shape_vec((COMPONENTS, RECORD), x.to_vec())?;
        let logits = table.column(0);
        let log_weights = &logits - log_sum_exp(&logits);

        let mut joint = Array2::<f64>::zeros((points.nrows(), COMPONENTS));
        let mut log_prior = 0.0;
        for (k, record) in table.axis_iter(Axis(0)).enumerate() {
            let factor = unpack_factor(record.slice(s![1 + DIM..]));
            let log_det = factor.diag().product().ln();
            let whitened = (points - &record.slice(s![1..=DIM])).dot(&factor);
            Zip::from(joint.column_mut(k)).and(whitened.rows()).for_each(|out, z| *out = log_det - 0.5 * z.dot(&z));
            log_prior += log_det - 0.5 * factor.t().dot(&factor).diag().sum();
        }
        joint += &log_weights;
        joint -= 0.5 * DIM as f64 * TAU.ln();

        let per_point: Array1<f64> = joint.map_axis(Axis(1), |row| log_sum_exp(&row));
        Ok(-(per_point.sum() + log_prior))
    }

    pub fn objective(x: &[f64]) -> f64 {
        negative_log_posterior(x, &point_cloud(200)).expect("one record per component")
    }
}
