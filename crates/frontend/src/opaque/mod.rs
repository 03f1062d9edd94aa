//! What a twin needs to know about the user's syntax, which it keeps as it is.
//!
//! 1. [`Surroundings`] are the declarations in sight. [`questions`] lists the other names, whose
//!    marks rustc must be asked about, and [`Names`] holds the answers.
//! 2. [`desugar`] opens macro arguments and spells out shorthands.
//! 3. [`activity`] finds which expressions a differentiated value can reach, and where plain values cross to them.

pub mod activity;
pub mod arrays;
mod beside;
pub mod desugar;
mod exports;
pub mod file;
mod flow;
mod implied;
mod marks;
mod names;
mod operator;
pub mod parallel;
mod plain;
pub mod primitive;
pub mod questions;
mod surroundings;
pub mod syntax;
pub mod types;
pub mod vocabulary;

pub use beside::{Beside, OwnClone};
pub use exports::{Declared, Origin};
pub use flow::Flow;
pub use implied::{Implied, UnmarkedMethod, implied_by};
pub use marks::{Mark, MarkedFunction, MarkedTrait, MarkedType, has_attribute, is_constant, is_own_attribute};
pub use names::{Meaning, Names, TypeMeaning};
pub use operator::{Operator, Subject};
pub use plain::Callee;
pub(crate) use plain::files_declaring;
pub use surroundings::Surroundings;
