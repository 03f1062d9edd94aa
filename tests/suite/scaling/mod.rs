//! Threads and checkpoints.

mod threads;
