//! The modes, the tape and the lanes.

mod accuracy;
mod lanes;
mod rules;
mod tape;
