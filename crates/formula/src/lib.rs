//! Gradients of formulas that arrive as text at run time.
//!
//! The text is read as Rust with a few liberties, rewritten as plain Rust, and then goes through the frontend and the
//! passes that marked code goes through. The evaluator runs the result.

mod compile;
mod dialect;
mod error;
mod read;

pub use error::FormulaError;

use adjoin_eval::{ErrorKind, Evaluator, Limits, Value};
use adjoin_ir::TermId;
use compile::Compiled;
use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

/// A function of some variables, read from text and differentiated once. Clones share that work.
///
/// ```
/// # use adjoin_formula::{Formula, FormulaError};
/// let decay = Formula::parse("a * exp(-k * t)", &["a", "k", "t"])?;
/// assert_eq!(decay.value_and_grad(&[3.0, 0.0, 2.0])?, (3.0, vec![1.0, -6.0, 0.0]));
/// # Ok::<(), FormulaError>(())
/// ```
#[derive(Clone)]
pub struct Formula {
    compiled: Arc<Compiled>,
    variables: Arc<[String]>,
    limits: Limits,
}

impl Formula {
    /// Reads and differentiates `text`, which is the inside of a Rust block.
    ///
    /// Every number is an `f64`, so `1/2` is 0.5. `^` is a power, and `exp(x)` is `x.exp()`.
    ///
    /// # Errors
    /// If the text is not a formula in these variables, or is past a limit of size or nesting.
    pub fn parse(text: &str, variables: &[&str]) -> Result<Self, FormulaError> {
        Ok(Self {
            compiled: Arc::new(compile::compile(text, variables)?),
            variables: variables.iter().map(|&name| name.to_owned()).collect(),
            limits: Limits { steps: 20_000_000, memory: 1 << 28, ..Limits::default() },
        })
    }

    /// Lets one evaluation take this many steps, in place of 20 million.
    pub fn with_step_limit(self, steps: u64) -> Self {
        Self { limits: Limits { steps, ..self.limits }, ..self }
    }

    /// Lets one evaluation hold this many bytes, in place of 256 MiB.
    pub fn with_memory_limit(self, memory: usize) -> Self {
        Self { limits: Limits { memory, ..self.limits }, ..self }
    }

    /// The value at a point, which has one number for each variable.
    ///
    /// # Errors
    /// If the point has the wrong length, an index or an assertion fails, or a limit of steps or memory is passed.
    pub fn value(&self, point: &[f64]) -> Result<f64, FormulaError> {
        self.run(self.compiled.value, point, &[])
    }

    /// The value at a point, and the derivative by each variable.
    ///
    /// # Errors
    /// As for [`value`](Self::value).
    pub fn value_and_grad(&self, point: &[f64]) -> Result<(f64, Vec<f64>), FormulaError> {
        let adjoints: Vec<Value> = point.iter().map(|_| Value::cell(0.0)).collect();
        let value: f64 = self.run(self.compiled.value_and_gradient, point, &adjoints)?;
        Ok((value, adjoints.iter().filter_map(Value::floats).flatten().collect()))
    }

    fn run(&self, function: TermId, point: &[f64], adjoints: &[Value]) -> Result<f64, FormulaError> {
        if point.len() != self.variables.len() {
            let (names, given): (String, usize) = (self.variables.join(", "), point.len());
            return Err(FormulaError::overall(format!(
                "the variables are [{names}], but the point has length {given}"
            )));
        }
        let args: Vec<Value> = point.iter().map(|&number| number.into()).chain(adjoints.iter().cloned()).collect();
        match Evaluator::with_limits(&self.compiled.terms, self.limits).run(function, args) {
            Ok(result) => Ok(result.as_float().expect("the frontend gives only functions whose result is a float")),
            Err(error) => Err(self.explain(&error)),
        }
    }

    fn explain(&self, error: &adjoin_eval::Error) -> FormulaError {
        let Some(site) = error.binding.and_then(|var| self.compiled.site(var)) else {
            return FormulaError::overall(error.to_string());
        };
        let message: String = match (&error.kind, site.token.as_str()) {
            (ErrorKind::CheckFailed, "[") => "the index or length is out of bounds, or is not a whole number".into(),
            (ErrorKind::CheckFailed, ".." | "..=") => "the bounds of a range must be whole numbers".into(),
            (ErrorKind::CheckFailed, ":") => "the value does not fit this integer type".into(),
            (ErrorKind::CheckFailed, "match" | "let") => "no pattern matches the value".into(),
            (ErrorKind::CheckFailed, token) => format!("`{token}` fails at this point"),
            _ => error.to_string(),
        };
        FormulaError::at(site.start, message)
    }
}

impl Debug for Formula {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.debug_struct("Formula").field("variables", &self.variables).finish_non_exhaustive()
    }
}
