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

mod battery_pack;
mod diode_circuit;
mod epidemic_policy;
mod filter_design;
mod heat_exchanger;
mod kalman_control;
mod lens_design;
mod mesh_fairing;
mod orbit_transfer;
mod particle_filter;
mod phylogeny;
mod population_dosing;
mod reaction_network;
mod rigid_chain;
mod sequence_tagger;
mod shock_tube;
mod sphere_tracer;
mod stack_machine;
mod traffic_routing;
mod truss_compliance;
mod variational_circuit;
mod watershed;
mod yield_curve;

programs! {
    battery_pack diode_circuit epidemic_policy filter_design heat_exchanger kalman_control lens_design mesh_fairing
    orbit_transfer particle_filter phylogeny population_dosing reaction_network rigid_chain sequence_tagger shock_tube
    sphere_tracer stack_machine traffic_routing truss_compliance variational_circuit watershed yield_curve
}
