//! The frontend and the passes on hand-written functions. Random ones are in `adjoin-fuzz`.

mod inner;
mod printed;
mod programs;
mod written;
