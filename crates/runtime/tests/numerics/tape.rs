//! The tape: nesting, reuse, reverse code of its own, and misuse.

use adjoin_runtime::{Dual, Real, Reverse, Scalar, Tape};
use std::panic::{AssertUnwindSafe, catch_unwind};

fn derivative<Mode: Scalar>(at: Mode, function: impl FnOnce(Reverse<Mode>) -> Reverse<Mode>) -> Mode {
    let mut tape = Tape::<Mode>::new();
    let x = tape.input(at);
    let y = tape.record(|| function(x));
    tape.sweep(|seeds| seeds.add(y, Mode::constant(1.0)))[0]
}

fn panic_message(body: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(body)).unwrap_err();
    payload.downcast_ref::<&str>().map(|text| text.to_string()).unwrap()
}

#[test]
fn four_levels_give_the_fourth_derivative() {
    let fifth_power = |x: Reverse<Reverse<Reverse<Dual<f64>>>>| x * x * x.powi(Real::constant(3.0));
    let third = derivative(Dual::new(2.0, [1.0]), |x| derivative(x, |x| derivative(x, fifth_power)));
    assert_eq!((third.value, third.tangents), (60.0 * 4.0, [120.0 * 2.0]));
}

#[test]
fn a_tape_opens_inside_another_of_its_mode() {
    let slope = derivative(3.0, |x| x * x * Reverse::lift(derivative(5.0, |y| y * y)) * x);
    assert_eq!(slope, 27.0 * 10.0);
}

#[test]
fn a_tape_grows_and_sweeps_many_times() {
    let mut tape = Tape::<f64>::new();
    let (x, y) = (tape.input(1.0), tape.input(2.0));
    let (sum, product) = tape.record(|| ((0..100_000).fold(x, |sum, _| sum + y), x * y));
    assert_eq!(derivative(3.0, |x| x * x), 6.0);
    assert_eq!(tape.sweep(|seeds| seeds.add(sum, 1.0)), [1.0, 100_000.0]);
    assert_eq!(tape.sweep(|seeds| seeds.add(product, 2.0)), [4.0, 2.0]);
}

#[test]
fn constants_record_nothing() {
    let mut tape = Tape::<f64>::new();
    let x = tape.input(1.0);
    tape.record(|| x + Reverse::constant(2.0).sin() - x.floor());
    assert_eq!(tape.edge_count(), 0);
}

#[test]
fn zero_times_infinity_is_zero_in_both_modes() {
    fn clipped_root<Mode: Scalar>(x: Mode) -> Mode {
        x + x.max(Mode::constant(0.0)).sqrt() + Mode::constant(0.0) * (x + Mode::constant(1.0)).sqrt()
    }
    assert_eq!(derivative(-1.0, clipped_root), 1.0);
    assert_eq!(clipped_root(Dual::new(-1.0, [1.0, 2.0])).tangents, [1.0, 2.0]);
}

#[test]
fn the_guard_keeps_the_slope_of_a_zero_adjoint() {
    let second = derivative(0.0, |x| {
        derivative(x, |y| {
            let _unused_and_infinitely_steep = y.sqrt();
            y.sin() * y.sin()
        })
    });
    assert_eq!(second, 2.0);
}

#[test]
fn reverse_code_of_its_own_serves_both_modes() {
    fn sum_times_product<Mode: Scalar>(x: Mode) -> Mode {
        let operands = [x * x, x + Mode::constant(1.0)];
        let [a, b] = operands.map(Mode::inner);
        let results = Mode::chain_pullback(&[a + b, a * b], &operands, move |seeds, adjoints| {
            adjoints.copy_from_slice(&[seeds[0] + seeds[1] * b, seeds[0] + seeds[1] * a]);
        });
        results[0] * results[1]
    }
    let expected = 5.0 * 12.0 + 7.0 * 16.0;
    assert_eq!(derivative(2.0, sum_times_product), expected);
    assert_eq!(sum_times_product(Dual::new(2.0, [1.0])).tangents, [expected]);
}

#[test]
fn streamed_edges_may_record_on_their_way() {
    let powers = |x: Reverse<f64>| Reverse::chain_many(0.0, (1..4).map(|k| (x.powi(Real::constant(k.into())), 2.0)));
    assert_eq!(derivative(2.0, powers), 2.0 * (1.0 + 4.0 + 12.0));
}

#[test]
fn a_caught_panic_leaves_the_outer_tape_open() {
    let slope = derivative(3.0, |x| {
        let square = x * x;
        assert_eq!(panic_message(|| _ = derivative(1.0, |_| panic!("inner"))), "inner");
        square * x
    });
    assert_eq!(slope, 27.0);
}

#[test]
fn threads_have_tapes_of_their_own() {
    std::thread::scope(|scope| {
        for at in [1.0, 2.0, 3.0] {
            scope.spawn(move || (0..1000).for_each(|_| assert_eq!(derivative(at, |x| x * x), 2.0 * at)));
        }
    });
}

#[test]
fn a_value_away_from_its_tape_is_an_error() {
    let mut escaped = Reverse::constant(0.0);
    derivative(1.0, |x| {
        escaped = (0..100).fold(x, |power, _| power * x);
        let elsewhere = std::thread::spawn(move || panic_message(|| _ = x * x));
        assert!(elsewhere.join().unwrap().starts_with("adjoin:"));
        x
    });
    assert!(panic_message(|| _ = escaped.sin()).starts_with("adjoin:"));
    assert!(panic_message(|| _ = derivative(1.0, |x| x * escaped)).starts_with("adjoin:"));
}
