//! Code that has no attributes.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

thread_local!(static LATEST: Cell<f64> = const { Cell::new(0.0) });
static HISTORY: Mutex<Vec<f64>> = Mutex::new(Vec::new());
static CHECKS: AtomicUsize = AtomicUsize::new(0);

pub fn remember(value: f64) -> bool {
    LATEST.with(|latest| latest.set(value));
    true
}

pub fn recall() -> f64 {
    LATEST.get()
}

pub fn check(values: &[f64]) -> bool {
    let norm = values.iter().map(|value| value * value).sum::<f64>().sqrt();
    remember(norm)
}

pub fn append(value: f64) -> usize {
    let mut history = HISTORY.lock().unwrap();
    history.push(2.0 * value);
    history.len()
}

pub fn fill(value: f64, row: &mut [f64; 2]) -> usize {
    row.iter_mut().for_each(|entry| *entry = value);
    row.len()
}

pub fn visit(values: &[f64], mut each: impl FnMut(f64)) -> usize {
    values.iter().for_each(|&value| each(value));
    values.len()
}

pub fn packed(value: f32) -> u32 {
    value.to_bits()
}

pub struct Range {
    pub high: f64,
}

pub fn around(value: f64) -> Range {
    Range { high: value + 1.0 }
}

pub fn read_range(text: &str) -> Range {
    text.parse().unwrap()
}

impl std::str::FromStr for Range {
    type Err = std::num::ParseFloatError;

    fn from_str(text: &str) -> Result<Range, Self::Err> {
        Ok(Range { high: text.parse()? })
    }
}

macro_rules! keep {
    ($value:expr) => {
        LATEST.set($value)
    };
}

pub fn by_macro(value: f64) -> bool {
    keep!(value);
    true
}

pub fn by_atomic(value: f64) -> usize {
    CHECKS.swap(value.to_bits() as usize, Ordering::Relaxed).min(1)
}

pub fn recorder() -> (impl Fn(f64) -> bool, Rc<Cell<f64>>) {
    let latest = Rc::new(Cell::new(0.0));
    let shared = latest.clone();
    (move |value| shared.replace(value) < value, latest)
}

pub fn any_large(mut values: impl Iterator<Item = f64>) -> bool {
    values.any(|value| value > 1.0)
}

pub fn is_valid(value: f64) -> bool {
    CHECKS.fetch_add(1, Ordering::Relaxed);
    value.is_finite()
}

pub fn is_negative(value: f64) -> bool {
    value.to_bits() >> 63 == 1
}

pub fn accepts(chance: f64, random: &mut fastrand::Rng) -> bool {
    random.f64() < chance
}

pub fn quantized(value: f64) -> i64 {
    (value * 10.0).round() as i64
}

pub fn first_where(values: &[f64], test: impl Fn(f64) -> bool) -> Option<usize> {
    values.iter().position(|&value| test(value))
}

pub fn report(label: &str, values: &[f64]) {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    println!("{label}: {sorted:?}");
}

#[derive(Default)]
pub struct Probe {
    latest: Cell<f64>,
    entries: RefCell<Vec<f64>>,
    ticks: Cell<u32>,
}

impl Probe {
    pub fn observe(&self, value: f64) -> bool {
        self.latest.set(value);
        true
    }

    pub fn latest(&self) -> f64 {
        self.latest.get()
    }

    pub fn log(&self, value: f64) -> usize {
        self.entries.borrow_mut().push(value);
        self.entries.borrow().len()
    }

    pub fn tick(&self) -> f64 {
        self.ticks.set(self.ticks.get() + 1);
        self.ticks.get().into()
    }
}

/// It remembers an index, which has no derivative.
#[derive(Default)]
pub struct Grid {
    pub last: Cell<usize>,
}

impl Grid {
    pub fn bucket(&self, value: f64) -> usize {
        let index = value.floor() as usize;
        self.last.set(index);
        index
    }

    pub fn key(&self, value: f64) -> usize {
        value.to_bits() as usize
    }
}

#[derive(Clone)]
pub struct Spacing(pub [f64; 2]);

impl Spacing {
    pub fn widths(&self) -> &[f64] {
        &self.0
    }
}
