//! Reverse-mode differentiation of adjoin's terms.
