//! Unmarked code in another file, which marked code hands a differentiated value or runs in a checkpointed loop.

mod helpers;

use crate::higher::assert_refused;
use adjoin::{differentiable, grad, value_and_grad};
use helpers::{Grid, Probe};
use std::cell::Cell;

#[test]
fn a_function_that_keeps_its_argument_is_refused() {
    assert_refused("`remember`", || grad!(|x: f64| if helpers::remember(x) { helpers::recall() } else { x })(1.0));
    assert_refused("`check`", || grad!(|x: f64| if helpers::check(&[x]) { helpers::recall() } else { x })(1.0));
    assert_refused("`append`", || grad!(|x: f64| x * helpers::append(x) as f64)(1.0));
    assert_refused("`by_macro`", || grad!(|x: f64| if helpers::by_macro(x) { helpers::recall() } else { x })(1.0));
    assert_refused("`by_atomic`", || grad!(|x: f64| x * helpers::by_atomic(x) as f64)(1.0));
    let by_row = grad!(|x: f64| {
        let mut rows = [[0.0; 2]; 2];
        let filled = rows.iter_mut().map(|row| helpers::fill(x, row)).sum::<usize>();
        rows[0][0] * filled as f64
    });
    assert_refused("`fill`", || by_row(1.0));
}

#[test]
fn a_method_that_keeps_its_argument_is_refused() {
    let probe = Probe::default();
    assert_refused("`observe`", || grad!(|x: f64| if probe.observe(x) { probe.latest() } else { x })(1.0));
    assert_refused("`log`", || grad!(|x: f64| x * probe.log(x) as f64)(1.0));
    let (sender, receiver) = std::sync::mpsc::channel::<f64>();
    assert_refused("`send`", || grad!(|x: f64| if sender.send(x).is_ok() { receiver.recv().unwrap() } else { x })(1.0));
}

#[test]
fn a_callback_that_keeps_its_argument_is_refused() {
    let summed = grad!(|x: &[f64]| {
        let mut total = 0.0;
        if helpers::visit(x, |value| total += value) > 0 { total } else { x[0] }
    });
    assert_refused("`visit`", || summed(&[1.0]));
    let stored = grad!(|x: &[f64]| {
        let latest = Cell::new(0.0);
        let store = |value: f64| latest.set(value);
        if helpers::visit(x, store) > 0 { latest.get() } else { x[0] }
    });
    assert_refused("`visit`", || stored(&[1.0]));
}

#[test]
fn a_closure_that_keeps_its_argument_is_refused() {
    let (latest, limit) = (Cell::new(0.0), 0.5);
    let is_noted = |value: f64| latest.replace(value) < value;
    assert_refused("`is_noted`", || grad!(|x: f64| if is_noted(x) { latest.get() } else { x })(1.0));
    // A kernel follows this one, so this asks the twin.
    let made_outside = grad!(|x: f64| {
        let (note, latest) = helpers::recorder();
        note(x).then(|| latest.get())
    });
    assert_refused("made outside marked code", || adjoin::__private::kernel::suspended(|| made_outside(1.0)));
    let is_large = |value: f64| value > limit;
    assert_eq!(grad!(|x: f64| if is_large(x) { 2.0 * x } else { x })(1.0), 2.0);
}

#[differentiable]
fn from_bytes(bytes: &[u8]) -> f64 {
    std::str::from_utf8(bytes).unwrap().parse().unwrap()
}

#[test]
fn text_is_not_read_back() {
    let cause = "a float was parsed after";
    assert_refused(cause, || grad!(|x: f64| helpers::read_range(&x.to_string()).high)(1.0));
    assert_refused(cause, || grad!(|x: f64| from_bytes(x.to_string().as_bytes()))(1.0));
    assert_refused(cause, || grad!(|x: f64| x.to_string().parse::<helpers::Range>().unwrap().high)(1.0));
    assert_eq!(grad!(|x: f64| x * format!("{x:.0}").parse::<u8>().unwrap() as f64)(2.2), 2.0);
    assert_eq!(grad!(|x: f64| x * helpers::read_range("3").high)(2.2), 3.0);
}

#[test]
fn a_float_in_disguise_is_refused() {
    assert_refused("`packed`", || grad!(|x: f32| f32::from_bits(helpers::packed(x)))(1.0));
    assert_refused("`packed`", || grad!(|x: f32| f32::from_bits((helpers::packed(x) as u64 >> 1) as u32))(1.0));
    assert_refused("`key`", || grad!(|x: f64| f64::from_bits(Grid::default().key(x) as u64))(1.0));
    assert_refused("`around`", || grad!(|x: f64| helpers::around(x).high)(1.0));
}

#[test]
#[allow(unnecessary_transmutes)]
fn bits_are_refused_in_unsafe_code() {
    let transmuted = grad!(|x: f32| f32::from_bits(unsafe { std::mem::transmute::<f32, u32>(x) }));
    assert_refused("`transmute`", || transmuted(1.0));
    assert_refused("bits", || grad!(|x: &[f64]| f64::from_bits(unsafe { *x.as_ptr().cast::<u64>() }))(&[1.0]));
    assert_refused("bits", || grad!(|x: f64| f64::from_bits(unsafe { *(&raw const x as *const _) }))(1.0));
    let second = grad!(|x: &[f64]| unsafe { (*x.as_ptr().cast::<[f64; 2]>())[1] });
    assert_eq!(second(&[1.0, 2.0]), [0.0, 1.0]);
}

#[test]
fn decisions_go_through() {
    let (grid, slopes) = (Grid::default(), [2.0, 3.0, 5.0]);
    let slope = grad!(|x: f64| {
        let mut random = fastrand::Rng::with_seed(1);
        helpers::report("input", &[x]);
        let (bucket, wide) = (grid.bucket(x), helpers::quantized(x));
        let first = helpers::first_where(&[x], |value| value > 1.0);
        let is_taken = helpers::is_valid(x)
            && helpers::any_large([x].into_iter())
            && !helpers::is_negative(x)
            && helpers::accepts(x, &mut random);
        if is_taken && first.is_some() {
            slopes[bucket] * x + slopes[helpers::packed(x as f32) as usize % 1] * x
        } else {
            wide as f64
        }
    });
    assert_eq!(slope(1.5), 5.0);
    assert_eq!(grid.last.get(), 1);
}

#[differentiable]
fn ticking(x: f64, probe: &Probe, grid: &helpers::Spacing) -> f64 {
    let mut total = 0.0;
    #[adjoin(checkpoint)]
    for step in 0..5000 {
        total += x * probe.tick() * grid.widths()[step % 2];
    }
    total
}

#[test]
fn a_checkpoint_runs_a_method_with_effects_once() {
    let (probe, spacing) = (Probe::default(), helpers::Spacing([1.0, 1.0]));
    assert_eq!(value_and_grad!(|x: f64| ticking(x, &probe, &spacing))(2.0), (25_005_000.0, 12_502_500.0));
    assert_eq!(probe.tick(), 5001.0);
}
