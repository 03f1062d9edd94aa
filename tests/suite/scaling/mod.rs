//! Threads and checkpoints.

mod checkpoints;
mod threads;
