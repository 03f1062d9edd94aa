//! GradBench's objectives and sums from other fields.

use crate::data::{signed, uniform};
use crate::objectives::{det, gmm, kmeans, llsq, lse, lstm, ode};
use crate::report::{Report, row};
use crate::sums;

pub fn time(report: &mut Report) {
    let x: Vec<f64> = uniform(2_500);
    row!(report, "log-sum-exp", (lse::log_sum_exp)(&x), x.clone(), [grad_into, grad, jvp, hvp]);
    row!(report, "Runge-Kutta", (ode::last_component)(&x, 10), x.clone(), [grad_into, grad, jvp, hvp]);
    let x: Vec<f64> = uniform(128);
    row!(report, "polynomial fit", (llsq::squared_error)(&x, 1_024), x.clone(), [grad_into, grad, jvp, hvp]);
    let x: Vec<f64> = uniform(7 * 7);
    row!(report, "determinant", (det::determinant)(&x, 7), x.clone(), [grad_into, grad, jvp, hvp]);

    let points: Vec<f64> = signed(1_000 * 10);
    let (alpha, mu, q, l): (Vec<f64>, Vec<f64>, Vec<f64>, Vec<f64>) =
        (signed(25), uniform(250), signed(250), signed(25 * 45));
    row!(
        report,
        "Gaussian mixture",
        (gmm::log_posterior)(&alpha, &mu, &q, &l, &points, 1.0, 0),
        (alpha.clone(), mu.clone(), q.clone(), l.clone()),
        [grad_into, grad, jvp, hvp]
    );
    row!(report, "k-means", (kmeans::cost)(&mu, &points, 10), mu.clone(), [grad_into, grad, jvp, hvp]);

    let (main, extra, state): (Vec<f64>, Vec<f64>, Vec<f64>) = (uniform(16 * 14), uniform(3 * 14), uniform(4 * 14));
    let bits: Vec<f64> = uniform(256 * 14).into_iter().map(f64::round).collect();
    row!(
        report,
        "LSTM",
        (lstm::loss)(&main, &extra, &state, &bits),
        (main.clone(), extra.clone()),
        [grad_into, grad, jvp, hvp]
    );

    let (x, labels): (Vec<f64>, Vec<f64>) = (signed(10), signed(1_000).into_iter().map(f64::signum).collect());
    row!(
        report,
        "logistic regression",
        (sums::logistic_loss)(&x, &points, &labels),
        x.clone(),
        [grad_into, grad, jvp, hvp, hessian]
    );
    row!(
        report,
        "kernel density",
        (sums::kernel_density)(&x, 0.3, &points),
        (x.clone(), 1.0),
        [grad_into, grad, jvp, hvp]
    );
    let x: Vec<f64> = signed(3 * 40);
    row!(report, "pair energy", (sums::pair_energy)(&x), x.clone(), [grad_into, grad, jvp, hvp, hessian]);
    let (x, shocks): (Vec<f64>, Vec<f64>) = (vec![100.0, 0.03, 0.2], signed(50 * 200));
    row!(
        report,
        "Monte Carlo option",
        (sums::asian_call)(&x, &shocks, 50),
        x.clone(),
        [grad_into, grad, jvp, hvp, hessian]
    );
}
