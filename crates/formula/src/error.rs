//! What is wrong with a formula, and where.

use proc_macro2::{LineColumn, Span};
use std::fmt::{self, Display, Formatter};

/// Why a formula cannot be read, or has no value at some point.
///
/// An error that belongs to no one place, such as a wrong number of values, is put at the start of the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormulaError {
    line: usize,
    column: usize,
    message: String,
}

impl FormulaError {
    pub(crate) fn at(LineColumn { line, column }: LineColumn, message: impl Into<String>) -> Self {
        Self { line, column: column + 1, message: message.into() }
    }

    pub(crate) fn on(span: Span, message: impl Into<String>) -> Self {
        Self::at(span.start(), message)
    }

    pub(crate) fn overall(message: impl Into<String>) -> Self {
        Self { line: 1, column: 1, message: message.into() }
    }

    /// The line of the text, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The character of that line, from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Display for FormulaError {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "line {}, column {}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for FormulaError {}
