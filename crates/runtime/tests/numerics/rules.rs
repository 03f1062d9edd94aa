//! Each rule of the registry is right, and is the same in every mode and as a formula.

use adjoin_primitives::Primitive::{self, *};
use adjoin_runtime::{Dual, Real, Reverse, Scalar, Tape};

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64, what: impl std::fmt::Debug) {
    let close = found == expected || (found - expected).abs() <= tolerance * expected.abs();
    assert!(close, "{what:?}: {found:e} is not {expected:e}");
}

/// The gradient of a primitive, on which both modes and the traced formula must agree.
fn gradient(primitive: Primitive, at: &[f64]) -> Vec<f64> {
    let mut tape = Tape::<f64>::new();
    let inputs: Vec<Reverse<f64>> = tape.inputs(at.iter().copied()).collect();
    let result = tape.record(|| primitive.apply(&inputs));
    let reverse = tape.sweep(|seeds| seeds.add(result, 1.0)).to_vec();
    for (operand, &expected) in reverse.iter().enumerate() {
        let duals: Vec<_> = at.iter().enumerate().map(|(k, &x)| Dual::new(x, [f64::from(k == operand)])).collect();
        assert_eq!(primitive.apply(&duals).tangents, [expected], "{primitive:?} at {at:?}");
        let traced = primitive.partial(operand).map_or(0.0, |formula| formula.evaluate(at, result.primal()));
        assert_eq!(traced, expected, "{primitive:?} at {at:?}");
    }
    reverse
}

/// The primitives whose operands can vary freely, each at a point where it is smooth.
fn smooth_points() -> impl Iterator<Item = (Primitive, Vec<f64>)> {
    let points = [[0.62, 0.27, 0.9], [-0.37, 1.6, 2.5], [3.4, -1.3, 2.2]];
    let free = Primitive::ALL.iter().filter(|primitive| !matches!(primitive, PowerBelow | SechSquared | Narrow));
    free.flat_map(move |&primitive| {
        points.into_iter().filter_map(move |mut point| {
            if matches!(primitive, Powi | Polygamma) {
                point[1] = 3.0;
            }
            let at = point[..primitive.arity()].to_vec();
            primitive.evaluate(&at).is_finite().then_some((primitive, at))
        })
    })
}

fn assert_matches_difference(found: f64, function: impl Fn(f64) -> f64, what: impl std::fmt::Debug) {
    let difference = (function(1e-6) - function(-1e-6)) / 2e-6;
    assert!((found - difference).abs() < 1e-6 * (1.0 + difference.abs()), "{what:?}: {found} is not {difference}");
}

fn moved(at: &[f64], operand: usize, step: f64) -> Vec<f64> {
    let mut moved = at.to_vec();
    moved[operand] += step;
    moved
}

#[test]
fn first_and_second_derivatives_match_finite_differences() {
    for (primitive, at) in smooth_points() {
        let operands = if matches!(primitive, Powi | Polygamma) { 1 } else { at.len() };
        for first in 0..operands {
            let slope = gradient(primitive, &at)[first];
            assert_matches_difference(slope, |step| primitive.evaluate(&moved(&at, first, step)), (primitive, &at));
            for second in 0..operands {
                let seeded = |(k, &x): (usize, &f64)| {
                    Dual::new(Dual::new(x, [f64::from(k == second)]), [Dual::constant(f64::from(k == first))])
                };
                let operands: Vec<Dual<Dual<f64>>> = at.iter().enumerate().map(seeded).collect();
                assert_matches_difference(
                    primitive.apply(&operands).tangents[0].tangents[0],
                    |step| gradient(primitive, &moved(&at, second, step))[first],
                    (primitive, &at, first, second),
                );
            }
        }
    }
}

#[test]
fn singular_points_have_their_documented_slopes() {
    let infinity = f64::INFINITY;
    let cases: &[(Primitive, &[f64], &[f64])] = &[
        (Abs, &[-0.0], &[0.0]),
        (Hypot, &[0.0, 0.0], &[0.0, 0.0]),
        (Atan2, &[0.0, 0.0], &[0.0, 0.0]),
        (Max, &[2.0, 2.0], &[0.5, 0.5]),
        (Max, &[f64::NAN, 2.0], &[0.0, 1.0]),
        (Min, &[2.0, 2.0], &[0.5, 0.5]),
        (Clamp, &[1.0, 0.0, 1.0], &[0.5, 0.0, 0.5]),
        (Sqrt, &[-0.0], &[infinity]),
        (Ln, &[-0.0], &[infinity]),
        (Powf, &[0.0, 2.0], &[0.0, 0.0]),
        (Powf, &[0.0, 1.0], &[1.0, 0.0]),
        (Powf, &[0.0, 0.5], &[infinity, 0.0]),
        (Powf, &[0.0, 0.0], &[0.0, 0.0]),
        (Powi, &[0.0, 0.0], &[0.0, 0.0]),
        (Powi, &[-1.0, -2147483648.0], &[2147483648.0, 0.0]),
        (Copysign, &[2.0, -0.0], &[-1.0, 0.0]),
        (Rem, &[1.0, 0.1], &[1.0, -9.0]),
        (Floor, &[2.0], &[0.0]),
    ];
    for &(primitive, at, expected) in cases {
        assert_eq!(gradient(primitive, at), expected, "{primitive:?} at {at:?}");
    }
}

#[test]
fn no_rule_overflows_or_cancels() {
    let cases: &[(Primitive, &[f64], &[f64])] = &[
        (Div, &[3e200, 2e200], &[5e-201, -7.5e-201]),
        (Div, &[3e-200, 2e-200], &[5e199, -7.5e199]),
        (Hypot, &[3e200, -4e200], &[0.6, -0.8]),
        (Atan2, &[3e-200, 4e-200], &[1.6e199, -1.2e199]),
        (Asinh, &[-1e200], &[1e-200]),
        (Acosh, &[1e200], &[1e-200]),
        (ExpM1, &[-600.0], &[2.6503965530043108e-261]),
        (Tanh, &[-20.0], &[1.6993417021166355e-17]),
        (Tanh, &[300.0], &[1.0601586212017243e-260]),
        (Sigmoid, &[40.0], &[4.248354255291589e-18]),
        (Softplus, &[800.0], &[1.0]),
        (Powf, &[1e-200, 2.5], &[2.5e-300, 0.0]),
    ];
    for &(primitive, at, expected) in cases {
        for (found, &expected) in gradient(primitive, at).into_iter().zip(expected) {
            assert_close(found, expected, 1e-13, (primitive, at));
        }
    }
}

#[test]
fn polygamma_has_its_closed_forms() {
    use std::f64::consts::{EULER_GAMMA, LN_2, PI};
    assert_close(1.0.digamma(), -EULER_GAMMA, 1e-14, "digamma(1)");
    assert_close((-0.5).digamma(), 2.0 - EULER_GAMMA - 2.0 * LN_2, 1e-13, "digamma(-1/2)");
    assert_close(1.0.polygamma(1.0), PI * PI / 6.0, 1e-15, "trigamma(1)");
    assert_close((-0.5).polygamma(1.0), PI * PI / 2.0 + 4.0, 1e-15, "trigamma(-1/2)");
    assert_close(0.5.polygamma(3.0), PI.powi(4), 1e-15, "order 3");
    assert_close(1.0.polygamma(5.0), 8.0 * PI.powi(6) / 63.0, 1e-15, "order 5");
}

#[test]
fn a_primitive_is_found_by_its_name() {
    assert!(Primitive::ALL.iter().all(|&primitive| Primitive::from_name(primitive.name()) == Some(primitive)));
    assert_eq!(Primitive::from_name("exp_m1"), Some(ExpM1));
    assert_eq!(Primitive::from_name("len"), None);
    assert!(Powi.partial(1).is_none());
}
