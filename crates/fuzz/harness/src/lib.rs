//! What a batch of random programs links: their inputs, a dual number and the comparison.

mod dual;
#[cfg(feature = "stages")]
pub mod stages;

pub use dual::{Dual, spend_fuel};

use fastrand::Rng;
use std::process::ExitCode;
use std::time::Duration;

/// The error that needs no excuse, relative to the sum of the magnitudes of a derivative's terms.
const TOLERANCE: f64 = 1e-10;
const NOISY_RUNS: usize = 40;
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The exit code if the dual number gave no answer to compare with at any length.
pub const INCONCLUSIVE: u8 = 3;
/// The exit code if adjoin's answer is wrong.
pub const WRONG: u8 = 4;

/// The arguments of every program. The slices have one length, `n`.
pub struct Input<Number = f64> {
    /// Parameters.
    pub x: Vec<Number>,
    /// One more parameter.
    pub a: Number,
    /// Rows of one to four numbers.
    pub rows: Vec<Vec<Number>>,
    /// Observations.
    pub data: Vec<Number>,
    /// Indices below `n`, with repeats.
    pub picks: Vec<usize>,
}

/// A vector by `x`, `a`, `rows` and `data`.
pub type Whole = (Vec<f64>, f64, Vec<Vec<f64>>, Vec<f64>);

/// A vector by `x` and `a`, or a [`Whole`] one.
pub struct Flat(Vec<f64>);

/// What adjoin gave.
pub enum Answer {
    /// The value and the gradient.
    Gradient(f64, Flat),
    /// The value and the derivative in this direction.
    Slope((f64, f64), Flat),
    /// The Hessian times the second vector.
    Curvature(Flat, Flat),
}

impl From<(Vec<f64>, f64)> for Flat {
    fn from((x, a): (Vec<f64>, f64)) -> Self {
        Self([x, vec![a]].concat())
    }
}

impl From<Whole> for Flat {
    fn from((x, a, rows, data): Whole) -> Self {
        Self([x, vec![a], rows.concat(), data].concat())
    }
}

/// One program, twice.
pub struct Case {
    /// Differentiated by adjoin, which may use the direction.
    pub gradient: fn(&Input, Whole) -> Answer,
    /// With dual numbers for floats.
    pub oracle: fn(&Input<Dual>) -> Dual,
}

impl Input {
    /// The rows are ragged if the length is odd.
    fn random(length: usize) -> Self {
        let mut random: Rng = Rng::with_seed(length as u64);
        let mut shapes: Rng = random.fork();
        let mut numbers = |count: usize| -> Vec<f64> { (0..count).map(|_| 3.0 * random.f64() - 1.5).collect() };
        Self {
            x: numbers(length),
            a: numbers(1)[0],
            rows: (0..length).map(|_| numbers(if length % 2 == 1 { shapes.usize(1..=4) } else { 3 })).collect(),
            data: numbers(length),
            picks: (0..length).map(|_| shapes.usize(..length)).collect(),
        }
    }

    /// The input with each number replaced, in the order of a [`Flat`].
    fn map<Number: Copy>(&self, mut replace: impl FnMut(f64) -> Number) -> Input<Number> {
        let mut each = |values: &[f64]| -> Vec<Number> { values.iter().map(|&value| replace(value)).collect() };
        Input {
            x: each(&self.x),
            a: each(&[self.a])[0],
            rows: self.rows.iter().map(|row| each(row)).collect(),
            data: each(&self.data),
            picks: self.picks.clone(),
        }
    }

    fn random_direction(&self, seed: u64) -> Whole {
        let mut random: Rng = Rng::with_seed(seed);
        let Input { x, a, rows, data, .. } = self.map(|_| 0.5 + random.f64());
        (x, a, rows, data)
    }

    /// The numbers past the end of a direction stay still.
    fn moving(&self, directions: [&[f64]; 2]) -> Input<Dual> {
        let mut rates = directions.map(|direction| direction.iter().copied());
        self.map(|value| Dual {
            slopes: rates.each_mut().map(|rates| rates.next().unwrap_or(0.0)),
            ..Dual::constant(value)
        })
    }
}

impl Case {
    /// Whether there was anything to compare, or how the two differ.
    pub fn compare(&self, length: usize) -> Result<bool, String> {
        let input: Input = Input::random(length);
        let Flat(probe) = input.random_direction(1).into();
        if dual::attempt(false, || (self.oracle)(&input.moving([&probe, &probe]))).is_none() {
            return Ok(false);
        }
        // A vector is judged by its product with the probe, next to the magnitude of that product's terms.
        let probed = |vector: &[f64]| -> (f64, f64) {
            assert!([length + 1, probe.len()].contains(&vector.len()), "the answer has the wrong shape");
            let terms = || vector.iter().zip(&probe).map(|(component, rate)| component * rate);
            (terms().sum(), terms().map(f64::abs).sum())
        };
        let (direction, claims): (Vec<f64>, Vec<Claim>) = match (self.gradient)(&input, input.random_direction(2)) {
            Answer::Gradient(value, Flat(gradient)) => {
                let slope: Claim = Claim { given: probed(&gradient), part: |result| result.slopes[0] };
                (vec![0.0; gradient.len()], vec![Claim::of_value(value), slope])
            }
            Answer::Slope((value, slope), Flat(direction)) => {
                let slope: Claim = Claim { given: (slope, slope.abs()), part: |result| result.slopes[1] };
                (direction, vec![Claim::of_value(value), slope])
            }
            Answer::Curvature(Flat(product), Flat(direction)) => {
                (direction, vec![Claim { given: probed(&product), part: |result| result.curvature }])
            }
        };
        let moving: Input<Dual> = input.moving([&probe[..direction.len()], &direction]);
        let run = |is_noisy: bool| dual::attempt(is_noisy, || (self.oracle)(&moving));
        let Some(expected) =
            run(false).filter(|expected| claims.iter().all(|claim| (claim.part)(expected).is_finite()))
        else {
            return Ok(false);
        };
        if claims.iter().all(|claim| claim.holds(&expected, &[])) {
            return Ok(true);
        }
        // Rounding may have been amplified, or have tipped a comparison. If so, noise does the same.
        let Some(noisy) = (0..NOISY_RUNS).map(|_| run(true)).collect::<Option<Vec<Dual>>>() else { return Ok(false) };
        if claims.iter().all(|claim| claim.holds(&expected, &noisy)) {
            return Ok(false);
        }
        let pairs: Vec<(f64, f64)> = claims.iter().map(|claim| (claim.given.0, (claim.part)(&expected))).collect();
        Err(format!("at n = {length}, adjoin and the oracle give {pairs:?}"))
    }
}

/// What adjoin says that one part of the oracle's result is.
struct Claim {
    /// The number, and the magnitude that its error is measured by.
    given: (f64, f64),
    part: fn(&Dual) -> f64,
}

impl Claim {
    fn of_value(value: f64) -> Self {
        Self { given: (value, value.abs()), part: |result| result.value }
    }

    fn holds(&self, expected: &Dual, noisy: &[Dual]) -> bool {
        let ((given, magnitude), expected): ((f64, f64), f64) = (self.given, (self.part)(expected));
        let spread: f64 = noisy.iter().map(|result| ((self.part)(result) - expected).abs()).fold(0.0, f64::max);
        (given - expected).abs() <= 4.0 * spread + TOLERANCE * (1.0 + magnitude.min(f64::MAX))
    }
}

/// The `main` of a batch: checks the case whose index is the first argument. It has the process to itself, so that a
/// crash or a hang takes no other case along.
pub fn main(lengths: &[usize], cases: &[Case]) -> ExitCode {
    let index: usize = std::env::args().nth(1).and_then(|text| text.parse().ok()).expect("the index of a case");
    std::thread::spawn(|| {
        std::thread::sleep(TIME_LIMIT);
        eprintln!("still running after {TIME_LIMIT:?}");
        std::process::exit(1);
    });
    fastrand::seed(0);
    match lengths.iter().map(|&length| cases[index].compare(length)).collect::<Result<Vec<bool>, String>>() {
        Ok(compared) if compared.contains(&true) => ExitCode::SUCCESS,
        Ok(_) => INCONCLUSIVE.into(),
        Err(difference) => {
            eprintln!("{difference}");
            WRONG.into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The gradient of `a * sin(x[1])`, with `fault` added to one component.
    fn gradient(input: &Input, fault: f64) -> Answer {
        let mut by_x = vec![0.0; input.x.len()];
        by_x[1] = input.a * input.x[1].cos();
        by_x[2] = fault;
        Answer::Gradient(input.a * input.x[1].sin(), (by_x, input.x[1].sin()).into())
    }

    fn curvature(Input { x, a, .. }: &Input, (along_x, along_a, ..): Whole, fault: f64) -> Answer {
        let mut by_x = vec![fault; x.len()];
        by_x[1] = x[1].cos() * along_a - a * x[1].sin() * along_x[1];
        Answer::Curvature((by_x, x[1].cos() * along_x[1]).into(), (along_x, along_a).into())
    }

    #[test]
    fn only_the_right_answer_passes() {
        let compare = |gradient| Case { gradient, oracle: |input| input.a * input.x[1].sin() }.compare(8);
        assert_eq!(compare(|input, _| gradient(input, 0.0)), Ok(true));
        assert!(compare(|input, _| gradient(input, 1e-8)).is_err());
        assert!(compare(|input, _| gradient(input, f64::NAN)).is_err());
        assert!(compare(|input, _| gradient(input, f64::INFINITY)).is_err());
        assert_eq!(compare(|input, direction| curvature(input, direction, 0.0)), Ok(true));
        assert!(compare(|input, direction| curvature(input, direction, 1e-8)).is_err());
    }
}
