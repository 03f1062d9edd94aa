//! Every stage of a hand-written function gives rustc's value, and the slope that differences of that value give.

use adjoin_stages::{Subject, agreed};

fn check(text: &str, name: &str, compiled: fn(&[f64]) -> f64) {
    let subject = Subject::lower(text, name).unwrap();
    for phase in [1.0, 2.5] {
        let x: Vec<f64> = (0..12).map(|i| 1.3 * (phase + f64::from(i * i)).sin()).collect();
        let outcome = agreed(&subject, &[x.clone().into()], &[0]);
        assert!((outcome.value - compiled(&x)).abs() < 1e-12, "{} for {}", outcome.value, compiled(&x));
        for (i, partial) in outcome.gradient[0].iter().enumerate() {
            let moved = |step: f64| compiled(&[&x[..i], &[x[i] + step], &x[i + 1..]].concat());
            let slope = (moved(1e-6) - moved(-1e-6)) / 2e-6;
            assert!((partial - slope).abs() < 1e-6 * (1.0 + slope.abs()), "by x[{i}]: {partial} for {slope}");
        }
    }
}

macro_rules! cases {
    ($file:ident: $($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!(stringify!($file), ".rs")), stringify!($name), crate::$file::$name);
        }
    )*};
}

cases! {
    programs: gaussian_mixture log_sum_exp least_squares midpoint_rule double_buffer recurrent_layers cholesky
    pivoted_elimination ragged_history stack_machine reused_buffer newton arm tuples_in_a_vec options searches
    labels integers compensated_sum running_product moved_in_a_loop pair_energy
}

cases! {
    types: enums results generic_operators static_dispatch trait_objects stored_closures stored_references newtypes
    local_items macro_made_operators cells_and_later_types
}

cases! {
    library: partly_used_iterators adaptors reversed_filter generators orders edits queues maps integer_methods
    views rounded removals
}
