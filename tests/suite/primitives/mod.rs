//! Functions with rules of their own.

mod implicit;
mod library;
mod partials;
mod pullbacks;
mod signatures;
