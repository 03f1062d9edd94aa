//! One `evaluate` message: reading and checking its input, and timing its function.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

pub type Fallible<Output> = Result<Output, Box<dyn Error + Send + Sync>>;

/// The fields of an answer, but for its id.
pub type Answer = Fallible<Value>;

/// The most elements, steps or runs that an integer in a message may ask for.
pub const LARGEST_COUNT: usize = 100_000_000;

pub struct Request {
    pub function: String,
    pub input: Value,
}

/// How long to go on repeating a function.
#[derive(Deserialize)]
#[serde(default)]
struct Effort {
    min_runs: usize,
    min_seconds: f64,
}

impl Default for Effort {
    fn default() -> Self {
        Effort { min_runs: 1, min_seconds: 1.0 }
    }
}

impl Request {
    pub fn input<Input: DeserializeOwned>(&self) -> Fallible<Input> {
        Ok(Input::deserialize(&self.input)?)
    }

    pub fn unknown_function(&self) -> Answer {
        Err(format!("there is no function {:?} in this module", self.function).into())
    }

    /// Times `run` and answers with its result.
    pub fn time<Output: Serialize>(&self, mut run: impl FnMut() -> Output) -> Answer {
        self.time_into(None, |output| *output = Some(run()), |output| json!(output))
    }

    /// Times `run`, which keeps its output's memory between runs, and answers with what `present` makes of that.
    pub fn time_into<Output>(
        &self,
        mut output: Output,
        mut run: impl FnMut(&mut Output),
        present: impl FnOnce(Output) -> Value,
    ) -> Answer {
        let effort: Effort =
            if self.input.is_object() { self.input()? } else { Effort { min_runs: 1, min_seconds: 0.0 } };
        let least: Duration = Duration::try_from_secs_f64(effort.min_seconds)?;
        require_count("min_runs", effort.min_runs, 0)?;
        let (mut timings, mut total): (Vec<Duration>, Duration) = (Vec::new(), Duration::ZERO);
        while timings.len() < effort.min_runs.max(1) || total < least {
            let start: Instant = Instant::now();
            black_box(&mut run)(black_box(&mut output));
            let elapsed: Duration = start.elapsed();
            timings.push(elapsed);
            total += elapsed;
        }
        let timings: Value =
            timings.iter().map(|time| json!({ "name": "evaluate", "nanoseconds": time.as_nanos() })).collect();
        let mut answer: Value = json!({ "success": true });
        (answer["output"], answer["timings"]) = (present(output), timings);
        Ok(answer)
    }
}

pub fn require(holds: bool, requirement: &str) -> Fallible<()> {
    if holds { Ok(()) } else { Err(requirement.into()) }
}

pub fn require_count(name: &str, count: usize, least: usize) -> Fallible<()> {
    require((least..=LARGEST_COUNT).contains(&count), &format!("`{name}` must be from {least} to {LARGEST_COUNT}"))
}

/// A table of the given shape, row after row.
pub fn flatten(name: &str, table: &[Vec<f64>], rows: usize, columns: usize) -> Fallible<Vec<f64>> {
    let fits: bool = table.len() == rows && table.iter().all(|row| row.len() == columns);
    require(fits, &format!("`{name}` must have {rows} rows of {columns} numbers"))?;
    Ok(table.concat())
}

/// The inverse of [`flatten`].
pub fn unflatten(flat: &[f64], rows: usize) -> Value {
    let columns: usize = flat.len() / rows.max(1);
    (0..rows).map(|row| json!(flat[row * columns..][..columns])).collect()
}
