//! The tasks that ask for a gradient.

use crate::objectives::{det, gmm, hello, llsq, lse, lstm, ode};
use crate::request::{Answer, Request, flatten, require, require_count, unflatten};
use adjoin::{grad, grad_into};
use serde::Deserialize;
use serde_json::{Value, json};

/// Times a function that writes one flat gradient.
fn time_gradient(request: &Request, mut write: impl FnMut(&mut Vec<f64>) -> f64) -> Answer {
    request.time_into(Vec::new(), |gradient| _ = write(gradient), Value::from)
}

pub fn hello(request: &Request) -> Answer {
    let x: f64 = request.input()?;
    match request.function.as_str() {
        "square" => request.time(|| hello::square(x)),
        "double" => request.time(|| grad!(hello::square)(x)),
        _ => request.unknown_function(),
    }
}

pub fn lse(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        x: Vec<f64>,
    }
    let Input { x } = request.input()?;
    require(!x.is_empty(), "`x` must not be empty")?;
    match request.function.as_str() {
        "primal" => request.time(|| lse::log_sum_exp(&x)),
        "gradient" => time_gradient(request, |gradient| grad_into!(lse::log_sum_exp)(&x, gradient)),
        _ => request.unknown_function(),
    }
}

pub fn llsq(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        x: Vec<f64>,
        n: usize,
    }
    let Input { x, n: points } = request.input()?;
    require_count("n", points, 2)?;
    match request.function.as_str() {
        "primal" => request.time(|| llsq::squared_error(&x, points)),
        "gradient" => time_gradient(request, |gradient| grad_into!(llsq::squared_error)(&x, points, gradient)),
        _ => request.unknown_function(),
    }
}

pub fn ode(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        x: Vec<f64>,
        s: usize,
    }
    let Input { x, s: steps } = request.input()?;
    require_count("s times the length of x", steps.saturating_mul(x.len()), 1)?;
    match request.function.as_str() {
        "primal" => request.time(|| ode::solve(&x, steps)),
        "gradient" => time_gradient(request, |gradient| grad_into!(ode::last_component)(&x, steps, gradient)),
        _ => request.unknown_function(),
    }
}

pub fn det(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        #[serde(rename = "A")]
        matrix: Vec<f64>,
        ell: usize,
    }
    let Input { matrix, ell: size } = request.input()?;
    require((1..=11).contains(&size), "`ell` must be from 1 to 11, since the work grows as its factorial")?;
    require(matrix.len() == size * size, "`A` must have ell × ell numbers")?;
    match request.function.as_str() {
        "primal" => request.time(|| det::determinant(&matrix, size)),
        "gradient" => time_gradient(request, |gradient| grad_into!(det::determinant)(&matrix, size, gradient)),
        _ => request.unknown_function(),
    }
}

pub fn gmm(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        d: usize,
        k: usize,
        n: usize,
        m: usize,
        gamma: f64,
        x: Vec<Vec<f64>>,
        alpha: Vec<f64>,
        mu: Vec<Vec<f64>>,
        q: Vec<Vec<f64>>,
        l: Vec<Vec<f64>>,
    }
    let Input { d: dimension, k: components, n: count, m: freedom, gamma, x, alpha, mu, q, l } = request.input()?;
    require_count("d", dimension, 1)?;
    require_count("m", freedom, 0)?;
    require(components > 0 && alpha.len() == components, "`alpha` must have k numbers, and at least one")?;
    let points: Vec<f64> = flatten("x", &x, count, dimension)?;
    let mu: Vec<f64> = flatten("mu", &mu, components, dimension)?;
    let q: Vec<f64> = flatten("q", &q, components, dimension)?;
    let l: Vec<f64> = flatten("l", &l, components, dimension * (dimension - 1) / 2)?;
    match request.function.as_str() {
        "objective" => request.time(|| {
            gmm::log_posterior(&alpha, &mu, &q, &l, &points, gamma, freedom)
                + gmm::log_normalizer(dimension, components, count, gamma, freedom)
        }),
        "jacobian" => request.time_into(
            (Vec::new(), Vec::new(), Vec::new(), Vec::new()),
            |gradient| _ = grad_into!(gmm::log_posterior)(&alpha, &mu, &q, &l, &points, gamma, freedom, gradient),
            |(alpha, mu, q, l)| {
                let [mu, q, l]: [Value; 3] = [mu, q, l].map(|flat| unflatten(&flat, components));
                json!({ "alpha": alpha, "mu": mu, "q": q, "l": l })
            },
        ),
        _ => request.unknown_function(),
    }
}

pub fn lstm(request: &Request) -> Answer {
    #[derive(Deserialize)]
    struct Input {
        main_params: Vec<Vec<f64>>,
        extra_params: [Vec<f64>; 3],
        state: Vec<Vec<f64>>,
        sequence: Vec<Vec<f64>>,
    }
    let Input { main_params, extra_params, state, sequence } = request.input()?;
    let (layers, width): (usize, usize) = (state.len() / 2, extra_params[0].len());
    require(width > 0 && sequence.len() > 1, "`sequence` must have two rows or more, and no row may be empty")?;
    let main: Vec<f64> = flatten("main_params", &main_params, 2 * layers, 4 * width)?;
    let extra: Vec<f64> = flatten("extra_params", &extra_params, 3, width)?;
    let state: Vec<f64> = flatten("state", &state, 2 * layers, width)?;
    let sequence: Vec<f64> = flatten("sequence", &sequence, sequence.len(), width)?;
    match request.function.as_str() {
        "objective" => request.time(|| lstm::loss(&main, &extra, &state, &sequence)),
        "jacobian" => request.time_into(
            (Vec::new(), Vec::new()),
            |gradient| _ = grad_into!(lstm::loss)(&main, &extra, &state, &sequence, gradient),
            |(main, extra)| json!([main, extra].concat()),
        ),
        _ => request.unknown_function(),
    }
}
