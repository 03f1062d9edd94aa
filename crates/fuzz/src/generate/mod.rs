//! Writes a random program from a seed. This file has the items; the others have what goes inside them.
//!
//! Programs are small, end soon, index within bounds and keep away from singular points, except where adjoin promises
//! a value there. Each uses only a random few of the [`Feature`]s, so that some are one kernel and others have none.

mod binding;
mod expression;
mod idioms;
mod lanes;
mod scope;
mod sequence;
mod statement;

use crate::Program;
use fastrand::Rng;
use scope::{Scope, Shape};

/// A part of the language that a program may use.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Branches,
    Exits,
    WhileLoops,
    Chains,
    RareAdaptors,
    Buffers,
    Aliasing,
    Closures,
    Calls,
    Structs,
    Options,
    Rows,
    RareMath,
    OperandEffects,
    Idioms,
}

/// Each feature, and the percentage of programs that have it.
const FEATURES: [(Feature, u32); 15] = [
    (Feature::Branches, 70),
    (Feature::Exits, 30),
    (Feature::WhileLoops, 20),
    (Feature::Chains, 60),
    (Feature::RareAdaptors, 20),
    (Feature::Buffers, 50),
    (Feature::Aliasing, 15),
    (Feature::Closures, 20),
    (Feature::Calls, 25),
    (Feature::Structs, 12),
    (Feature::Options, 12),
    (Feature::Rows, 25),
    (Feature::RareMath, 30),
    (Feature::OperandEffects, 15),
    (Feature::Idioms, 45),
];

const STRUCTS: &str = "
    #[derive(Clone, Copy)]
    #[derive(adjoin::Differentiable)]
    pub struct Point { pub u: f64, pub v: f64 }
    MARK impl Point {
        fn cross(&self, other: Point) -> f64 { self.u * other.v - self.v * other.u }
        fn shear(&mut self, by: f64) { self.u += by.sin() * self.v; }
    }
    MARK impl std::ops::Add for Point {
        type Output = Point;
        fn add(self, other: Point) -> Point { Point { u: self.u + other.u, v: self.v + other.v } }
    }";

/// The ways to ask for a derivative, each with its weight. `PARAMETERS` is a closure of `x` and `a` alone.
const DRIVERS: [(u32, &str); 10] = [
    (4, "let (value, by) = adjoin::value_and_grad!(objective)(x, *a, rows, data, picks); GRADIENT"),
    (4, "let (value, by) = adjoin::value_and_grad!(PARAMETERS)(x, *a); GRADIENT"),
    (3, "let mut by = (vec![9.0; x.len()], 9.0); let value = adjoin::grad_into!(PARAMETERS)(x, *a, &mut by); GRADIENT"),
    (
        3,
        "let (value, by) = adjoin::value_and_grad!(|x: &[f64], a: f64| Some(objective(x, a, rows, data, picks)))(x, *a)
            .unwrap(); GRADIENT",
    ),
    (
        2,
        "let (values, back) = adjoin::vjp!(|x: &[f64], a: f64| vec![a * a, objective(x, a, rows, data, picks)])(x, *a);
        let (value, by) = (values[1], back(vec![0.0, 1.0])); GRADIENT",
    ),
    (
        1,
        "let (value, back) = adjoin::vjp!(objective)(x, *a, rows, data, picks); back(-2.0); let by = back(1.0); GRADIENT",
    ),
    (1, "harness::Answer::Slope(adjoin::jvp!(objective)(x, *a, rows, data, picks, &along), along.into())"),
    (
        1,
        "let along = (along.0, along.1); harness::Answer::Slope(adjoin::jvp!(PARAMETERS)(x, *a, &along), along.into())",
    ),
    (2, "harness::Answer::Curvature(adjoin::hvp!(objective)(x, *a, rows, data, picks, &along).into(), along.into())"),
    (
        2,
        "let along = (along.0, along.1);
        harness::Answer::Curvature(adjoin::hvp!(PARAMETERS)(x, *a, &along).into(), along.into())",
    ),
];

/// The signature of a function that the objective may call.
#[derive(Clone, Copy, PartialEq)]
enum Helper {
    /// `(f64, f64) -> f64`
    Scalar,
    /// `(usize, f64) -> f64`, which calls itself.
    Recursive,
    /// `(&[f64], f64) -> f64`
    Reader,
    /// `(&mut [f64], f64)`
    Writer,
}

struct Generator {
    random: Rng,
    features: Vec<Feature>,
    helpers: Vec<(Helper, String)>,
    scope: Scope,
    names_used: usize,
}

/// The program of one seed.
pub fn generate(seed: u64) -> Program {
    let mut random: Rng = Rng::with_seed(seed);
    let features: Vec<Feature> =
        FEATURES.into_iter().filter(|(_, percent)| random.u32(..100) < *percent).map(|(feature, _)| feature).collect();
    let text: String =
        Generator { random, features, helpers: Vec::new(), scope: Scope::default(), names_used: 0 }.file();
    Program::parse(&text).unwrap_or_else(|error| panic!("seed {seed} is not Rust: {error}\n{text}"))
}

impl Generator {
    fn file(&mut self) -> String {
        let mut items: String = if self.has(Feature::Structs) { STRUCTS.to_owned() } else { String::new() };
        if self.has(Feature::Calls) {
            items.extend((0..self.random.usize(1..=2)).map(|_| self.helper()));
        }
        items += &self.objective();
        items += &idioms::items_for(&items);
        let marked: String = if self.chance(50) {
            items.replace("MARK", "#[adjoin::differentiable]")
        } else {
            format!("use marked::objective; #[adjoin::differentiable] mod marked {{ {} }}", items.replace("MARK", ""))
        };
        let tickets: Vec<&str> =
            DRIVERS.iter().flat_map(|&(weight, driver)| (0..weight).map(move |_| driver)).collect();
        let driver: String = self
            .one_of(&tickets)
            .replace("PARAMETERS", "|x: &[f64], a: f64| objective(x, a, rows, data, picks)")
            .replace("GRADIENT", "harness::Answer::Gradient(value, by.into())");
        format!(
            "{marked} pub fn gradient(input: &harness::Input, along: harness::Whole) -> harness::Answer {{
                let harness::Input {{ x, a, rows, data, picks }} = input; {driver}
            }}"
        )
    }

    fn objective(&mut self) -> String {
        self.scope = Scope { has_length: true, has_picks: true, may_return: true, ..Scope::default() };
        if self.has(Feature::Rows) {
            self.declare("rows", Shape::Rows, false);
        }
        self.declare("data", Shape::slice("n"), false);
        self.declare("x", Shape::slice("n"), false);
        self.declare("a", Shape::FLOAT, false);
        let size: usize = self.random.usize(1..=3);
        format!(
            "MARK pub fn objective(x: &[f64], a: f64, rows: &[Vec<f64>], data: &[f64], picks: &[usize]) -> f64 {{
                let n = x.len(); {}
            }}",
            self.body(size, 3)
        )
    }

    fn helper(&mut self) -> String {
        let helper: Helper = self.one_of(&[Helper::Scalar, Helper::Recursive, Helper::Reader, Helper::Writer]);
        let name: String = self.fresh("helper");
        let has_length: bool = matches!(helper, Helper::Reader | Helper::Writer);
        self.scope = Scope { has_length, may_return: helper != Helper::Writer, ..Scope::default() };
        if has_length {
            self.declare("x", Shape::slice("n"), helper == Helper::Writer);
        }
        self.declare("a", Shape::FLOAT, true);
        let rest: String = match helper {
            Helper::Scalar => {
                self.declare("b", Shape::FLOAT, false);
                format!("(mut a: f64, b: f64) -> f64 {{ {} }}", self.body(1, 2))
            }
            Helper::Recursive => {
                let [last, factor, inner] = [1, 1, 2].map(|depth| self.float(depth).text);
                let step: String = format!("{factor} * {name}(depth - 1, {inner}).sin()");
                format!("(depth: usize, mut a: f64) -> f64 {{ if depth == 0 {{ {last} }} else {{ {step} }} }}")
            }
            Helper::Reader => format!("(x: &[f64], mut a: f64) -> f64 {{ let n = x.len(); {} }}", self.body(1, 2)),
            Helper::Writer => format!("(x: &mut [f64], mut a: f64) {{ let n = x.len(); {} }}", self.effects(2)),
        };
        self.helpers.push((helper, name.clone()));
        format!("MARK fn {name}{rest}")
    }

    fn helper_of(&self, wanted: Helper) -> Option<String> {
        self.helpers.iter().rfind(|(helper, _)| *helper == wanted).map(|(_, name)| name.clone())
    }

    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn one_of<Choice: Clone>(&mut self, choices: &[Choice]) -> Choice {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// What one of the rules writes. Each has a weight, and gives `None` where it does not apply.
    fn weighted<Text>(&mut self, depth: u32, rules: &[(u32, Rule<Text>)]) -> Text {
        loop {
            let mut ticket: u32 = self.random.u32(..rules.iter().map(|(weight, _)| weight).sum::<u32>());
            let drawn =
                rules.iter().find(|(weight, _)| ticket.checked_sub(*weight).map(|rest| ticket = rest).is_none());
            if let Some(text) = drawn.and_then(|(_, rule)| rule(self, depth)) {
                return text;
            }
        }
    }

    fn needs(&self, feature: Feature) -> Option<()> {
        self.has(feature).then_some(())
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names_used += 1;
        format!("{stem}{}", self.names_used)
    }
}

/// One way to write a construct that nests at most so deep.
type Rule<Text> = fn(&mut Generator, u32) -> Option<Text>;
