//! Reads the code that a twin calls as it is, wherever in the package that stands.
//!
//! Functions are found by name, and all that fit a call are read, so an answer errs on the side of a refusal.

mod callee;
mod effects;
mod fate;
mod files;
mod package;
mod trace;

pub use callee::Callee;
pub use effects::{Deeds, is_parser, is_print, is_shared_effect, is_write};
pub use fate::{Carry, Fate};
pub(crate) use files::files_declaring;
pub use package::path_dependency;
