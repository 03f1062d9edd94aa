//! The terms that adjoin's compiler passes work on.
