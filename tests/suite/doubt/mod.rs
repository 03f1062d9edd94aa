//! The tools for a gradient that is in doubt, and the cases in which one could be.

mod checker;
mod locator;
mod registry;
