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

/// What adjoin gave.
pub struct Answer {
    /// The value.
    pub value: f64,
    /// The gradient by `x` and `a`.
    pub parameters: (Vec<f64>, f64),
    /// The gradient by `rows` and `data`, unless they were constant.
    pub observations: Option<(Vec<Vec<f64>>, Vec<f64>)>,
}

/// One program, twice.
pub struct Case {
    /// Differentiated by adjoin.
    pub gradient: fn(&Input) -> Answer,
    /// With dual numbers for floats.
    pub oracle: fn(&Input<Dual>) -> Dual,
}

impl<Number: Copy> Input<Number> {
    fn numbers(&self) -> impl Iterator<Item = Number> {
        self.x.iter().chain([&self.a]).chain(self.rows.iter().flatten()).chain(&self.data).copied()
    }
}

impl Input {
    fn random(length: usize) -> Self {
        let mut random: Rng = Rng::with_seed(length as u64);
        let mut shapes: Rng = random.fork();
        let mut numbers = |count: usize| -> Vec<f64> { (0..count).map(|_| 3.0 * random.f64() - 1.5).collect() };
        Self {
            x: numbers(length),
            a: numbers(1)[0],
            rows: (0..length).map(|_| numbers(shapes.usize(1..=4))).collect(),
            data: numbers(length),
            picks: (0..length).map(|_| shapes.usize(..length)).collect(),
        }
    }

    /// Moves each number in turn at a random rate, but for those past the first `moving`.
    fn along_random_direction(&self, moving: usize) -> Input<Dual> {
        let mut random: Rng = Rng::with_seed(1);
        let mut slopes = std::iter::repeat_with(|| 0.5 + random.f64()).take(moving);
        let mut moved = |values: &[f64]| -> Vec<Dual> {
            values.iter().map(|&value| Dual { value, slope: slopes.next().unwrap_or(0.0) }).collect()
        };
        Input {
            x: moved(&self.x),
            a: moved(&[self.a])[0],
            rows: self.rows.iter().map(|row| moved(row)).collect(),
            data: moved(&self.data),
            picks: self.picks.clone(),
        }
    }
}

impl Answer {
    /// The gradient in the order of `Input::numbers`.
    fn flattened(self, input: &Input) -> Vec<f64> {
        let (mut gradient, by_a) = self.parameters;
        assert_eq!(gradient.len(), input.x.len(), "the gradient has the wrong shape");
        gradient.push(by_a);
        if let Some((rows, data)) = self.observations {
            let is_alike: bool = rows.iter().map(Vec::len).eq(input.rows.iter().map(Vec::len));
            assert!(is_alike && data.len() == input.data.len(), "the gradient has the wrong shape");
            gradient.extend(rows.into_iter().flatten().chain(data));
        }
        gradient
    }
}

impl Case {
    /// Whether there was anything to compare, or how the two differ.
    pub fn compare(&self, length: usize) -> Result<bool, String> {
        let input: Input = Input::random(length);
        let everywhere: Input<Dual> = input.along_random_direction(usize::MAX);
        if dual::attempt(false, || (self.oracle)(&everywhere)).is_none() {
            return Ok(false);
        }
        let answer: Answer = (self.gradient)(&input);
        let value: f64 = answer.value;
        let gradient: Vec<f64> = answer.flattened(&input);
        let moving: Input<Dual> = input.along_random_direction(gradient.len());
        let terms = || gradient.iter().zip(moving.numbers()).map(|(partial, number)| partial * number.slope);
        let given: Dual = Dual { value, slope: terms().sum() };
        let magnitude: f64 = terms().map(f64::abs).sum();

        let run = |is_noisy: bool| dual::attempt(is_noisy, || (self.oracle)(&moving));
        let Some(expected) = run(false) else { return Ok(false) };
        let is_within = |value_slack: f64, slope_slack: f64| {
            (given.value - expected.value).abs() <= value_slack + TOLERANCE * (1.0 + expected.value.abs())
                && (given.slope - expected.slope).abs() <= slope_slack + TOLERANCE * (1.0 + magnitude.min(f64::MAX))
        };
        if is_within(0.0, 0.0) {
            return Ok(true);
        }
        // Rounding may have been amplified, or have tipped a comparison. If so, noise does the same.
        let Some(noisy) = (0..NOISY_RUNS).map(|_| run(true)).collect::<Option<Vec<Dual>>>() else { return Ok(false) };
        let spread = |part: fn(&Dual) -> f64| -> f64 {
            noisy.iter().map(|result| (part(result) - part(&expected)).abs()).fold(0.0, f64::max)
        };
        if is_within(4.0 * spread(|result| result.value), 4.0 * spread(|result| result.slope)) {
            return Ok(false);
        }
        Err(format!("at n = {length} adjoin gives {given:?} and the oracle {expected:?}"))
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

    /// `a * sin(x[1])`, with `fault` added to one component of the gradient.
    fn answer(input: &Input, fault: f64) -> Answer {
        let mut by_x = vec![0.0; input.x.len()];
        by_x[1] = input.a * input.x[1].cos();
        by_x[2] = fault;
        Answer { value: input.a * input.x[1].sin(), parameters: (by_x, input.x[1].sin()), observations: None }
    }

    #[test]
    fn only_the_right_gradient_passes() {
        let compare = |gradient| Case { gradient, oracle: |input| input.a * input.x[1].sin() }.compare(8);
        assert_eq!(compare(|input| answer(input, 0.0)), Ok(true));
        assert!(compare(|input| answer(input, 1e-8)).is_err());
        assert!(compare(|input| answer(input, f64::NAN)).is_err());
        assert!(compare(|input| answer(input, f64::INFINITY)).is_err());
    }
}
