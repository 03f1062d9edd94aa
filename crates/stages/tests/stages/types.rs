//! Functions of twelve floats that use enums, traits, generics and pointers.
#![allow(clippy::all)]

use std::cell::{Cell, RefCell};
use std::iter::Sum;
use std::ops::{Add, AddAssign, Deref, DerefMut, Index, IndexMut, Mul};
use std::rc::Rc;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Phase {
    #[default]
    Solid,
    Liquid,
    Gas,
}

#[derive(Clone, PartialEq)]
enum Element<T> {
    Gap,
    Spring(T),
    Damper { rate: T, phase: Phase },
    Series(Vec<T>),
}

pub fn enums(x: &[f64]) -> f64 {
    use Element::*;
    let phase = |v: f64| match v {
        ..-0.5 => Phase::default(),
        v if v < 0.5 => Phase::Liquid,
        _ => Phase::Gas,
    };
    let mut elements: Vec<Element<f64>> = (x.iter().enumerate())
        .map(|(i, &v)| match i % 4 {
            0 => Gap,
            1 => Spring(v),
            2 => Damper { rate: v * v, phase: phase(v) },
            _ => Series(x[..i].to_vec()),
        })
        .collect();
    for element in &mut elements {
        match element {
            Spring(k) | Damper { rate: k, phase: Phase::Gas } => *k *= 3.0,
            Series(parts) => parts.push(x[0].sin()),
            _ => {}
        }
    }
    let mut last = Gap;
    let mut total = 0.0;
    for element in elements.clone() {
        total += match &element {
            Gap if last == Gap || matches!(last, Series(ref parts) if parts.len() > 5) => 1.0,
            Gap => 2.0,
            Spring(k) => k.sin(),
            &Damper { rate, phase } => rate * (1 + phase as u8) as f64 + f64::from(phase > Phase::Solid),
            Series(parts) => parts.iter().product(),
        };
        last = element;
    }
    total
}

#[derive(Debug)]
enum Fault {
    Negative(usize),
    Wrapped(&'static str),
}

impl From<&'static str> for Fault {
    fn from(text: &'static str) -> Self {
        Fault::Wrapped(text)
    }
}

fn root(x: &[f64], at: usize) -> Result<f64, Fault> {
    let value = *x.get(at).ok_or("missing")?;
    if value < 0.0 { Err(Fault::Negative(at)) } else { Ok(value.sqrt()) }
}

fn described(x: &[f64]) -> Result<f64, String> {
    root(x, 3).map_err(|_| "no root".to_string())
}

pub fn results(x: &[f64]) -> f64 {
    let each: f64 = (0..14)
        .map(|at| match root(x, at) {
            Ok(root) => root,
            Err(Fault::Negative(at)) => x[at] * x[at],
            Err(Fault::Wrapped("missing")) => 0.25,
            Err(Fault::Wrapped(_)) => 0.5,
        })
        .sum();
    let all = (0..2).map(|at| root(x, at)).collect::<Result<Vec<_>, _>>().map_or(x[5], |all| all[0] * all[1]);
    let sum = x.iter().map(|v| (v.abs() < 2.0).then(|| v.cos())).sum::<Option<f64>>().unwrap_or_default();
    let folded = x.iter().try_fold(1.0, |p, v| if p < 1e-2 { None } else { Some(p * v.abs()) }).unwrap_or(x[1]);
    let [a, b]: [f64; 2] = x[4..6].try_into().unwrap();
    each + all + sum + folded + described(x).unwrap_or(a * b)
}

#[derive(Clone, Copy, Default)]
struct Pair<T, const SCALE: usize = 2>(T, T);

impl<T: Add<Output = T>, const SCALE: usize> Add for Pair<T, SCALE> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Pair(self.0 + other.0, self.1 + other.1)
    }
}

impl<const SCALE: usize> Mul<Pair<f64, SCALE>> for f64 {
    type Output = Pair<f64, SCALE>;
    fn mul(self, pair: Pair<f64, SCALE>) -> Self::Output {
        Pair(self * pair.0, self * pair.1 * SCALE as f64)
    }
}

impl AddAssign<f64> for Pair<f64> {
    fn add_assign(&mut self, shift: f64) {
        self.0 += shift;
    }
}

impl Sum for Pair<f64> {
    fn sum<I: Iterator<Item = Self>>(pairs: I) -> Self {
        pairs.fold(Self::default(), Add::add)
    }
}

impl<'a> Sum<&'a Pair<f64>> for Pair<f64> {
    fn sum<I: Iterator<Item = &'a Self>>(pairs: I) -> Self {
        2.0 * pairs.copied().sum::<Self>()
    }
}

impl From<[f64; 2]> for Pair<f64> {
    fn from([a, b]: [f64; 2]) -> Self {
        Self(a, a * b)
    }
}

fn first(pair: impl Into<Pair<f64>>) -> f64 {
    let pair = pair.into();
    pair.0 * pair.1
}

pub fn generic_operators(x: &[f64]) -> f64 {
    let pairs: Vec<Pair<f64>> = x.chunks(2).map(|c| [c[0], c[1]].into()).collect();
    let mut total: Pair<f64> = pairs.iter().sum();
    total += x[2];
    let wide = x[3] * Pair::<f64, 5>(x[4], x[5]);
    total.0 * total.1 + wide.1 + first([x[6], x[7]]) + first(total)
}

trait Number: Copy + Add<Output = Self> + Mul<Output = Self> {
    const HALF: Self;
    fn lift(value: f64) -> Self;
    fn exp(self) -> Self;
    fn square(self) -> Self {
        self * self
    }
}

impl Number for f64 {
    const HALF: f64 = 0.5;
    fn lift(value: f64) -> f64 {
        value
    }
    fn exp(self) -> f64 {
        f64::exp(self)
    }
}

trait Stepper {
    fn step<T: Number, const N: usize>(y: [T; N], slope: impl Fn(&[T; N]) -> [T; N]) -> [T; N];
}

struct Midpoint;

impl Stepper for Midpoint {
    fn step<T: Number, const N: usize>(y: [T; N], slope: impl Fn(&[T; N]) -> [T; N]) -> [T; N] {
        let (h, k) = (T::lift(0.1), slope(&y));
        let middle: [T; N] = std::array::from_fn(|i| y[i] + T::HALF * h * k[i]);
        let k = slope(&middle);
        std::array::from_fn(|i| y[i] + h * k[i].square().exp())
    }
}

fn integrate<S: Stepper>(x: &[f64]) -> [f64; 2] {
    (0..3).fold([x[0], x[1]], |y, at| S::step(y, |&[a, b]| [x[at] * b.sin(), 0.2 * a]))
}

pub fn static_dispatch(x: &[f64]) -> f64 {
    integrate::<Midpoint>(x).iter().sum()
}

trait Potential {
    fn energy(&self, r: f64) -> f64;
    fn anneal(&mut self) {}
    fn doubled(&self, r: f64) -> f64 {
        2.0 * self.energy(r)
    }
}

struct Well<T>(T);
struct Polynomial<T>(Vec<T>);
struct Nothing;

impl Potential for Well<f64> {
    fn energy(&self, r: f64) -> f64 {
        self.0 * r * r
    }
    fn anneal(&mut self) {
        self.0 = self.0.tanh();
    }
}

impl Potential for Polynomial<f64> {
    fn energy(&self, r: f64) -> f64 {
        self.0.iter().rev().fold(0.0, |sum, c| sum * r + c)
    }
    fn doubled(&self, r: f64) -> f64 {
        self.energy(2.0 * r)
    }
}

impl Potential for Nothing {
    fn energy(&self, _: f64) -> f64 {
        1.0
    }
}

pub fn trait_objects(x: &[f64]) -> f64 {
    let mut terms: Vec<Box<dyn Potential>> = vec![Box::new(Well(x[0])), Box::new(Nothing)];
    for c in x.chunks(4) {
        terms.push(if c[0] > 0.0 { Box::new(Polynomial(c.to_vec())) } else { Box::new(Well(c[1])) });
    }
    terms.iter_mut().for_each(|term| term.anneal());
    let moved = terms;
    let (well, polynomial) = (Well(x[3]), Polynomial(x.to_vec()));
    let chosen: &dyn Potential = if x[2] > 0.0 { &well } else { &polynomial };
    moved.iter().zip(x).map(|(term, &r)| term.doubled(r)).sum::<f64>()
        + chosen.energy(0.3)
        + moved[0].as_ref().energy(x[1])
}

fn counter(step: f64) -> impl FnMut() -> f64 {
    let mut count = 0.0;
    move || {
        count += step;
        count
    }
}

pub fn stored_closures(x: &[f64]) -> f64 {
    let (scale, shared) = (x[0], Rc::new(x[..3].to_vec()));
    let other = Rc::clone(&shared);
    let mut stages: Vec<Box<dyn Fn(f64) -> f64>> = vec![Box::new(move |v| v * scale), Box::new(f64::sin)];
    for at in 1..3 {
        stages.push(Box::new(move |v| v + x[at]));
    }
    let activation: fn(f64) -> f64 = if x[4] > 0.0 { f64::tanh } else { |v| v * v };
    let mut tick = counter(x[5]);
    let mut n = x[6];
    let mut original = move || {
        n *= 2.0;
        n
    };
    original();
    let mut copy = original;
    let copies = copy() * copy() + original() + n;
    stages.iter().fold(tick(), |v, stage| activation(stage(v)) + tick()) + copies + other[1] * shared.len() as f64
}

pub fn stored_references(x: &[f64]) -> f64 {
    let (mut left, mut right) = (vec![0.0; 3], x[..4].to_vec());
    for &v in x {
        let side = if v < 0.0 { &mut left } else { &mut right };
        side[1] += v * side.len() as f64;
        let cell = if v > 0.6 { &mut left[0] } else { &mut right[2] };
        *cell = *cell * 0.5 + v;
    }
    let rows: Vec<&[f64]> = x.chunks(5).collect();
    let mixed = [&[1.0, 2.0], rows[2], &left].concat();
    let (mut rest, mut previous, mut total) = (x, &x[3].sin(), 0.0);
    while let [head, _, tail @ ..] = rest {
        total += head * previous;
        (rest, previous) = (tail, head);
    }
    let longer: &[f64] = if x[1] > 0.0 { &right } else { rows[0] };
    total
        + mixed.iter().zip(longer).map(|(a, b)| a * b).sum::<f64>()
        + mixed[5]
        + longer[2] * x.get(20).unwrap_or(&x[0])
}

#[derive(Default)]
struct Grid<T>(Vec<T>);

impl<T> Deref for Grid<T> {
    type Target = Vec<T>;
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Grid<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;
    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.0[3 * row + column]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    fn index_mut(&mut self, at: (usize, usize)) -> &mut T {
        let position = 3 * at.0 + at.1;
        &mut self.0[position]
    }
}

impl<T: Clone> Clone for Grid<T> {
    fn clone(&self) -> Self {
        Grid(self.iter().rev().cloned().collect())
    }
}

fn norm(values: &[f64]) -> f64 {
    values.iter().map(|v| v * v).sum::<f64>().sqrt()
}

pub fn newtypes(x: &[f64]) -> f64 {
    let mut grid: Grid<f64> = Grid::default();
    grid.extend(x);
    grid[(1, 2)] *= grid[(3, 0)];
    let copies = vec![(1, grid.clone())].clone();
    let taken = std::mem::take(&mut grid);
    norm(&taken) + copies[0].1[(0, 1)] + grid.len() as f64
}

#[derive(Clone, Copy)]
struct Span<T>(T, T);

macro_rules! by_ends {
    ($($name:ident: $method:ident $sign:tt),* => $scale:expr) => {$(
        impl $name for Span<f64> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Span(self.0 $sign other.0, 2.0 * $scale $sign other.1)
            }
        }
    )*};
}

by_ends!(Add: add +, Mul: mul * => 1.0 + 0.5);

pub fn macro_made_operators(x: &[f64]) -> f64 {
    let Span(low, high) = Span(x[0], x[1]) * Span(x[2], x[3]) + Span(x[4], x[5]);
    low * high
}

fn zeros<const N: usize>() -> [f64; N] {
    [0.0; N]
}

fn last_of(values: &[f64; 3]) -> f64 {
    values[2]
}

pub fn cells_and_later_types(x: &[f64]) -> f64 {
    let (calls, history) = (Cell::new(0_usize), Rc::new(RefCell::new(vec![x[0]])));
    let note = |value: f64| {
        calls.set(calls.get() + 1);
        history.borrow_mut().push(value * x[calls.get()]);
    };
    x[..4].iter().for_each(|v| note(v.sin()));
    let (shared, snapshot) = (Rc::clone(&history), RefCell::clone(&history));
    note(x[7]);
    let squares = std::array::from_fn(|at| x[at] * x[at]);
    let total = shared.borrow().iter().sum::<f64>() * snapshot.borrow().iter().product::<f64>();
    total + last_of(&squares) + last_of(&zeros())
}

pub fn local_items(x: &[f64]) -> f64 {
    use std::f64::consts::*;
    const WEIGHTS: [f64; 3] = [0.25, 0.5, TAU];
    struct Walk<T>(T, u32);
    impl Iterator for Walk<f64> {
        type Item = f64;
        fn next(&mut self) -> Option<f64> {
            self.1 = self.1.checked_sub(1)?;
            self.0 = power(self.0.cos(), 3);
            Some(self.0)
        }
    }
    fn power(base: f64, exponent: u32) -> f64 {
        if exponent == 0 { 1.0 } else { base * power(base, exponent - 1) }
    }
    Walk(x[0], 5).zip(WEIGHTS.iter().cycle()).map(|(v, w)| v * w * E).sum()
}
