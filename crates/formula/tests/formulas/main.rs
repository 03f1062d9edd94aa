//! Formulas: what they mean, how they fail, and that no text gets past the limits.

mod errors;
mod limits;
mod meaning;
