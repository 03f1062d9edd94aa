//! The Rust that marked code may use. Each function of a slice is compared with finite differences.

#![allow(clippy::style, clippy::complexity, clippy::perf, reason = "every way to write a thing has to work")]

/// One test per function, at a point with no ties.
macro_rules! agree_with_differences {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let both = adjoin::value_and_grad!(marked::$name);
            crate::differences::assert_agreement(marked::$name, both, &[0.7, -1.3, 2.1, 0.4, 1.6, -0.2]);
        }
    )*};
}

mod cells;
mod clones;
mod collections;
mod constants;
mod functions;
mod idioms;
mod iterators;
mod modules;
mod patterns;
mod traits;
mod types;
