//! The registry of adjoin's primitives and their derivatives.
