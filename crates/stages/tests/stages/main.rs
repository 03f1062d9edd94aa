//! The frontend and the passes on hand-written functions. Random ones are in `adjoin-fuzz`.

mod inner;
mod library;
mod printed;
mod programs;
mod types;
mod written;
