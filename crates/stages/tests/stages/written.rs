//! Every stage of a hand-written function gives rustc's value, and the slope that differences of that value give.

use adjoin_stages::{Subject, agreed};

fn check(name: &str, compiled: fn(&[f64]) -> f64) {
    let subject = Subject::lower(include_str!("programs.rs"), name).unwrap();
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
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name), crate::programs::$name);
        }
    )*};
}

cases! {
    gaussian_mixture log_sum_exp least_squares midpoint_rule double_buffer recurrent_layers cholesky
    pivoted_elimination ragged_history stack_machine reused_buffer newton arm tuples_in_a_vec options searches
    labels integers compensated_sum running_product moved_in_a_loop pair_energy
}

#[test]
fn an_iterator_that_is_used_again_is_no_kernel() {
    let text = "fn f(x: &[f64]) -> f64 { let mut rest = x.iter(); rest.any(|v| *v > 0.0); rest.sum() }";
    assert_eq!(Subject::lower(text, "f").err().unwrap().what, "an iterator that is partly used");
}
