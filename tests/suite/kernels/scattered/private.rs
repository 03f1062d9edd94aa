//! A constant that a glob does not bring in.

const SCALE: f64 = 2.0;

pub fn doubled(x: f64) -> f64 {
    SCALE * x
}
