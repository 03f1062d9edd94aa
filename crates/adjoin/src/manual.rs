//! Runs the snippets of the README and the manual as tests.

#[cfg(feature = "formula")]
#[doc = include_str!("../../../docs/formulas.md")]
mod formulas {}

#[doc = include_str!("../../../docs/primitives.md")]
mod primitives {}

#[doc = include_str!("../../../docs/checking.md")]
mod checking {}

#[doc = include_str!("../../../docs/nan.md")]
mod nan {}

#[doc = include_str!("../../../docs/operators.md")]
mod operators {}

#[cfg(all(feature = "argmin", feature = "approx", feature = "serde"))]
#[doc = include_str!("../../../docs/solvers.md")]
mod solvers {}

#[cfg(feature = "rayon")]
#[doc = include_str!("../../../docs/scaling.md")]
mod scaling {}

#[doc = include_str!("../../../docs/language.md")]
mod language {}

#[cfg(feature = "ndarray")]
#[doc = include_str!("../../../docs/ndarray.md")]
mod arrays {}

#[doc = include_str!("../../../README.md")]
mod readme {}

#[doc = include_str!("../../../docs/getting-started.md")]
mod getting_started {}

#[doc = include_str!("../../../docs/performance.md")]
mod performance {}
