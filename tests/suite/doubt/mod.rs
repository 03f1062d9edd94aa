//! The tools for a gradient that is in doubt, and the cases in which one could be.

mod checker;
mod extremes;
mod locator;
mod registry;
