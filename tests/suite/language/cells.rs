//! A write to a cell in a value that plain code made reaches that value, or is refused.

use crate::higher::assert_refused;
use adjoin::{Differentiable, differentiable, grad, stop_gradient, value_and_grad};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[derive(Clone, Debug, Default, Differentiable)]
struct Counter {
    gain: f64,
    calls: Cell<u32>,
    log: RefCell<Vec<u32>>,
    first: OnceCell<u32>,
}

#[differentiable]
trait Scale {
    fn scale(&self, x: f64) -> f64;
}

/// The `n`th call multiplies by `n`.
#[differentiable]
impl Scale for Counter {
    fn scale(&self, x: f64) -> f64 {
        self.calls.set(self.calls.get() + 1);
        self.log.borrow_mut().push(self.calls.get());
        self.gain * x * f64::from(self.log.borrow().len() as u32 * self.first.get_or_init(|| self.calls.get()))
    }
}

#[differentiable]
impl Counter {
    fn new(gain: f64) -> Self {
        let calls = Cell::new(0);
        Self { gain, calls, log: RefCell::default(), first: Default::default() }
    }

    fn reset(&mut self) {
        self.calls = Cell::new(0);
        self.log.get_mut().clear();
    }
}

fn counter() -> Counter {
    Counter { gain: 1.0, ..Counter::default() }
}

struct Holder {
    counter: Counter,
}

#[differentiable]
fn twice(counter: &Counter, x: f64) -> f64 {
    counter.scale(x) + counter.scale(x)
}

#[test]
fn a_local_constant_counts_on() {
    let both = value_and_grad!(|x: f64| {
        let local = counter();
        let mut total = local.scale(x) + twice(&local, x);
        for _ in 0..2 {
            total += local.scale(x) * f64::from(local.calls.get());
            local.calls.set(10);
        }
        total
    });
    let slope = 1.0 + 2.0 + 3.0 + 4.0 * 4.0 + 5.0 * 11.0;
    assert_eq!(both(2.0), (2.0 * slope, slope));
}

#[test]
fn a_value_in_a_type_without_the_derive_counts_on() {
    let holder = Holder { counter: counter() };
    let slope = grad!(|x: f64| (0..2).map(|_| twice(&holder.counter, x)).sum::<f64>() + holder.counter.scale(x));
    assert_eq!((slope(1.0), holder.counter.calls.get(), holder.counter.first.get()), (15.0, 5, Some(&1)));
}

#[test]
fn an_argument_and_a_capture_are_one_value() {
    let model = counter();
    let loss =
        value_and_grad!(|same: &Counter| same.scale(1.0) + model.scale(same.gain) + f64::from(model.calls.get()));
    let (value, gradient) = loss(&model);
    assert_eq!((value, gradient.gain), (5.0, 3.0));
    let (first, second) =
        grad!(|first: &Counter, second: &Counter| first.scale(1.0) + second.scale(1.0))(&model, &model);
    assert_eq!((first.gain, second.gain, model.log.take()), (3.0, 4.0, vec![1, 2, 3, 4]));
}

#[test]
fn pointers_objects_and_nested_derivatives_share_cells() {
    let shared = Rc::new(counter());
    let by_pointer = grad!(|counter: Rc<Counter>| counter.scale(1.0));
    assert_eq!([by_pointer(shared.clone()).gain, by_pointer(shared.clone()).gain], [1.0, 2.0]);
    let object: &dyn Scale = &*shared;
    assert_eq!(grad!(|x: f64| object.scale(x))(1.0), 3.0);
    let nested = grad!(|counter: &Counter| grad!(|x: f64| counter.scale(x))(1.0) + counter.scale(1.0));
    assert_eq!((nested(&shared).gain, shared.calls.get(), Rc::strong_count(&shared)), (9.0, 5, 1));
}

#[test]
fn a_clone_and_a_new_value_have_cells_of_their_own() {
    let model = counter();
    let gradient = grad!(|model: &Counter| {
        let (copy, mut fresh) = (model.clone(), Counter::new(model.gain));
        let total = twice(&copy, 1.0) + twice(&fresh, 1.0);
        fresh.reset();
        total + fresh.scale(1.0)
    })(&model);
    assert_eq!((gradient.gain, model.calls.get()), (7.0, 0));
}

#[derive(Differentiable)]
struct Meter {
    gain: f64,
    calls: AtomicU32,
    total: Mutex<u32>,
}

#[differentiable]
impl Meter {
    fn scale(&self, x: f64) -> f64 {
        *self.total.lock().unwrap() += self.calls.fetch_add(1, Relaxed) + 1;
        let total: u32 = *self.total.lock().unwrap();
        self.gain * x * f64::from(total)
    }
}

static METER: Meter = Meter { gain: 1.0, calls: AtomicU32::new(0), total: Mutex::new(0) };

#[test]
fn a_static_shares_its_atomics_and_locks() {
    assert_eq!(grad!(|x: f64| METER.scale(x) + METER.scale(x))(1.0), 1.0 + 3.0);
    assert_eq!(grad!(|meter: &Meter| meter.scale(1.0))(&METER).gain, 6.0);
    assert_eq!((METER.scale(1.0), METER.calls.load(Relaxed)), (10.0, 4));
}

#[derive(Differentiable)]
struct Smoother {
    gain: f64,
    last: Cell<f64>,
}

#[differentiable]
impl Smoother {
    fn next(&self, x: f64) -> f64 {
        self.last.set(self.last.get() + self.gain * x);
        self.last.get()
    }
}

#[test]
fn a_cell_of_floats_is_refused_unless_it_is_lent() {
    let mut smoother = Smoother { gain: 2.0, last: Cell::new(1.0) };
    let here = |line: u32| format!("{}:{line}:", file!());
    assert_refused(&here(line!()), || grad!(|smoother: &Smoother| smoother.next(1.0))(&smoother));
    assert_refused(&here(line!()), || grad!(|x: f64| smoother.next(x))(1.0));
    let gradient = grad!(|smoother: &mut Smoother| smoother.next(3.0))(&mut smoother);
    assert_eq!((gradient.gain, smoother.last.get()), (3.0, 7.0));
}

#[derive(Clone, Default)]
struct Tally(Cell<u32>, Rc<Cell<u32>>);

#[derive(Differentiable)]
struct Hidden(f64, Tally);

#[derive(Differentiable)]
struct Listed {
    gain: f64,
    hits: Vec<Cell<u32>>,
}

fn ticks(counter: &Counter) -> u32 {
    counter.calls.replace(counter.calls.get() + 1)
}

#[test]
fn a_cell_that_cannot_be_shared_is_refused() {
    let hidden = grad!(|hidden: &Hidden| hidden.0 * f64::from(hidden.1.0.replace(hidden.1.1.get())));
    assert_refused("Tally` would be lost", || hidden(&Hidden(1.0, Tally::default())));
    let listed = grad!(|listed: &Listed| listed.gain * f64::from(listed.hits[0].replace(1)));
    assert_refused("Cell<u32>` would be lost", || listed(&Listed { gain: 1.0, hits: vec![Cell::new(0)] }));
    let unmarked = grad!(|model: &Counter| if ticks(model) > 0 { model.gain } else { 0.0 });
    assert_refused("Cell<u32>` would be lost", || unmarked(&counter()));
    let stopped = grad!(|model: &Counter| stop_gradient(model).scale(model.gain));
    assert_refused("Cell<u32>` would be lost", || stopped(&counter()));
}
