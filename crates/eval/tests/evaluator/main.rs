//! What terms mean, and that the passes of `adjoin-ir` keep it.

mod meaning;
mod passes;
mod printed;
mod sketch;
