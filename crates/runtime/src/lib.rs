//! What adjoin's generated code calls.
