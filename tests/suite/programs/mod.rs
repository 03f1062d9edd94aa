//! Whole programs that were written as plain Rust and then only given their attributes.

#![allow(clippy::suspicious_arithmetic_impl, reason = "the programs stay as they were written")]

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let both = adjoin::value_and_grad!($name::objective);
            crate::differences::assert_agreement($name::objective, both, $name::POINT);
        }
    )*};
}

mod diode_circuit;
mod filter_design;
mod heat_exchanger;
mod kalman_control;
mod orbit_transfer;
mod population_dosing;
mod reaction_network;
mod sequence_tagger;
mod sphere_tracer;
mod traffic_routing;
mod truss_compliance;
mod yield_curve;

programs! {
    diode_circuit filter_design heat_exchanger kalman_control orbit_transfer population_dosing
    reaction_network sequence_tagger sphere_tracer traffic_routing truss_compliance yield_curve
}
