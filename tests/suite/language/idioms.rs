//! Small things that ordinary programs do.

use adjoin::{Differentiable, differentiable, grad, stop_gradient, value_and_grad};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

#[derive(Differentiable)]
struct Total(f64);

#[differentiable]
impl Total {
    fn add_scaled(&mut self, value: f64) -> f64 {
        self.0 += value;
        self.0 * value
    }

    fn within(&self, range: Range<f64>, weights: &[f64], part: Range<usize>) -> f64 {
        self.0.clamp(range.start, range.end) * weights[part].iter().sum::<f64>()
    }
}

#[test]
fn a_method_that_is_named_by_its_path_writes_to_its_receiver() {
    let mut total = Total(1.0);
    let (by_total, by_value) = grad!(Total::add_scaled)(&mut total, 2.0);
    assert_eq!((by_total.0, by_value, total.0), (2.0, 5.0, 3.0));
}

#[test]
fn a_method_takes_a_range_of_constants() {
    let (first, last) = (1, 3);
    assert_eq!(grad!(|x: f64| Total(x).within(0.0..f64::INFINITY, &[1.0, 2.0, 4.0], first..last))(1.0), 6.0);
}

#[test]
fn a_cast_leaves_its_type_to_inference() {
    let slope = grad!(|x: f64| {
        let narrow: f32 = Total(x).0 as _;
        let whole: usize = x as _;
        f32::max(narrow, x as _) as f64 * [1.0, 2.0, 3.0][whole] + x.powi(x as _)
    })(2.5);
    assert_eq!(slope, 8.0);
}

#[test]
#[rustfmt::skip]
fn arguments_end_in_a_comma() {
    let slope = grad!(|x: f64| {
        let (first, second) = rayon::join(|| Total(x,), || f64::total_cmp(&x, &1.0,),);
        if second.is_gt() { first.0 * stop_gradient(f64::abs(x,),) } else { x.max(0.0,) }
    },)(3.0,);
    assert_eq!(slope, 3.0);
}

#[derive(Clone, Copy, PartialEq, Debug)]
struct Job(u32);

#[derive(Clone, Copy)]
enum Event {
    Finish(Job),
}

#[derive(Differentiable)]
struct Schedule {
    events: Vec<(Event, f64)>,
    reads: Rc<Cell<u32>>,
}

#[test]
fn an_identifier_needs_no_derive_and_a_shared_cell_stays_shared() {
    let schedule = Schedule { events: vec![(Event::Finish(Job(3)), 2.0)], reads: Rc::default() };
    let (value, gradient) = value_and_grad!(|schedule: &Schedule| {
        schedule.reads.set(schedule.reads.get() + 1);
        schedule.events.iter().map(|&(Event::Finish(Job(number)), time)| number as f64 * time).sum::<f64>()
    })(&schedule);
    assert_eq!((value, gradient.to_flat(), schedule.reads.get()), (6.0, vec![3.0], 1));
}

struct Limits(f64, f64);

impl Limits {
    fn contains(&self, value: f64) -> bool {
        (self.0..self.1).contains(&value)
    }

    fn admits(&self, total: &Total) -> bool {
        self.contains(total.0)
    }
}

#[derive(Differentiable)]
struct Joint {
    angle: f64,
    limits: Rc<Limits>,
}

#[differentiable]
fn turned(joint: &mut Joint) -> f64 {
    joint.angle *= if joint.limits.contains(joint.angle) { 2.0 } else { 0.0 };
    joint.angle
}

#[test]
fn an_unmarked_method_decides_under_a_unique_borrow() {
    assert_eq!(grad!(turned)(&mut Joint { angle: 0.5, limits: Rc::new(Limits(0.0, 1.0)) }).angle, 2.0);
}

impl std::fmt::Debug for Total {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} in all", self.0)
    }
}

#[test]
fn unmarked_code_takes_a_derived_value() {
    let limits = Limits(0.0, 1.0);
    let (slope, text) = grad!(|x: f64| {
        let is_admitted = limits.admits(&Total(x)) && limits.admits(&Total(0.0));
        (if is_admitted { 2.0 * x } else { x }, format!("{:?}", Total(x)))
    })(0.5);
    assert_eq!((slope, text.as_str()), (2.0, "0.5 in all"));
}

#[derive(Differentiable)]
struct Dropout {
    gain: f64,
    random: RefCell<fastrand::Rng>,
    calls: Cell<u32>,
}

#[differentiable]
impl Dropout {
    fn apply(&self, input: f64) -> f64 {
        self.calls.set(self.calls.get() + 1);
        self.gain * input * self.random.borrow_mut().f64()
    }
}

#[test]
fn a_generator_in_an_argument_or_a_capture_moves_on() {
    let mut random = fastrand::Rng::with_seed(1);
    let layers = vec![Some(Dropout { gain: 1.0, random: random.clone().into(), calls: Cell::new(0) })];
    let layer = layers[0].as_ref().unwrap();
    let by_layers =
        grad!(|layers: &[Option<Dropout>]| layers.iter().flatten().map(|layer| layer.apply(1.0)).sum::<f64>());
    assert_eq!(by_layers(&layers).to_flat(), [random.f64()]);
    assert_eq!(grad!(Dropout::apply)(layer, 1.0).1, random.f64());
    assert_eq!(grad!(|x: f64| layer.apply(x))(1.0), random.f64());
    assert_eq!((layer.apply(1.0), layer.calls.get()), (random.f64(), 4));
}
