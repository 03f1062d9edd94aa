//! A reverse mode that logs each operation with its operands and its place in the source.

use crate::lanes::single_lane;
use crate::{Lanes, Scalar};
use adjoin_primitives::{Real, Rule, rules, with_methods, with_operators};
use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::panic::Location;

/// A value, and the operation that made it.
#[derive(Clone, Copy, Debug)]
pub struct Traced {
    pub(super) value: f64,
    pub(super) source: Source,
    is_active: bool,
}

/// Where a value came from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    Constant,
    /// The entry of the log at this index.
    Logged(usize),
}

/// Reverse code, and how many results follow its entry in the log.
pub(super) type Pullback = (usize, Box<dyn Fn(&[f64], &mut [f64])>);

/// One entry of the log. An input has no operands.
pub(super) struct Operation {
    pub(super) name: &'static str,
    pub(super) location: &'static Location<'static>,
    pub(super) value: f64,
    /// Each operand with the derivative by it.
    pub(super) edges: Vec<(Traced, f64)>,
    pub(super) pullback: Option<Pullback>,
}

/// The name of an operation that the registry does not know.
const CUSTOM: &str = "a primitive";
/// The name of an operation with any number of operands, whose value need not be the final one.
pub(super) const REDUCTION: &str = "a sum or a primitive";

thread_local! {
    pub(super) static LOG: RefCell<Vec<Operation>> = const { RefCell::new(Vec::new()) };
}

impl Traced {
    #[track_caller]
    fn logged(name: &'static str, value: f64, edges: Vec<(Traced, f64)>, is_active: bool) -> Traced {
        let operation: Operation = Operation { name, location: Location::caller(), value, edges, pullback: None };
        LOG.with_borrow_mut(|log| {
            log.push(operation);
            Traced { value, source: Source::Logged(log.len() - 1), is_active }
        })
    }

    pub(super) fn input(value: f64) -> Traced {
        Traced::logged("an input", value, Vec::new(), true)
    }

    /// An operation on constants is logged only if it could be to blame.
    #[track_caller]
    fn result(name: &'static str, value: f64, edges: Vec<(Traced, f64)>, is_active: bool) -> Traced {
        let is_suspect: bool = !value.is_finite() || edges.iter().any(|(operand, _)| !operand.value.is_finite());
        if is_active || is_suspect { Traced::logged(name, value, edges, is_active) } else { Traced::lift(value) }
    }

    #[track_caller]
    fn apply<Primitive: Rule<ARITY>, const ARITY: usize>(name: &'static str, operands: [Traced; ARITY]) -> Traced {
        let values: [f64; ARITY] = operands.map(Traced::primal);
        let value: f64 = Primitive::value(values);
        let varies = |index: usize| -> bool { Primitive::HAS_PARTIAL[index] && operands[index].is_active };
        let edge = |index: usize| {
            (operands[index], if varies(index) { Primitive::partial(index, values, value) } else { 0.0 })
        };
        Traced::result(name, value, (0..ARITY).map(edge).collect(), (0..ARITY).any(varies))
    }

    #[track_caller]
    fn chained(name: &'static str, value: f64, edges: Vec<(Traced, f64)>) -> Traced {
        let is_active: bool = edges.iter().any(|(operand, _)| operand.is_active);
        Traced::result(name, value, edges, is_active)
    }
}

macro_rules! logged_methods {
    ($($rule:ident $name:ident($first:ident $(, $rest:ident)*);)*) => {$(
        #[track_caller]
        fn $name(self $(, $rest: Self)*) -> Self {
            Self::apply::<rules::$rule, _>(stringify!($name), [self $(, $rest)*])
        }
    )*};
}

macro_rules! logged_operators {
    ($($rule:ident $name:ident $operands:tt;)*) => {$(
        impl $rule for Traced {
            type Output = Self;
            logged_methods! { $rule $name $operands; }
        }
    )*};
}

with_operators!(logged_operators);

impl Real for Traced {
    type Mask = bool;

    fn constant(value: f64) -> Self {
        Self::lift(value)
    }
    fn less(self, other: Self) -> bool {
        self.value < other.value
    }
    fn less_equal(self, other: Self) -> bool {
        self.value <= other.value
    }
    fn equal(self, other: Self) -> bool {
        self.value == other.value
    }
    fn select(mask: bool, chosen: Self, otherwise: Self) -> Self {
        if mask { chosen } else { otherwise }
    }
    fn vanishes(self) -> bool {
        !self.is_active && self.value == 0.0
    }

    with_methods!(logged_methods);
}

impl Lanes for Traced {
    single_lane!();
}

impl Scalar for Traced {
    type Inner = f64;
    type Vector<Floats: Lanes<Scalar = f64>> = Self;
    const HAS_VECTORS: bool = false;
    const DEPTH: usize = 1;

    fn inner(self) -> f64 {
        self.value
    }
    fn lift(value: f64) -> Self {
        Traced { value, source: Source::Constant, is_active: false }
    }
    fn primal(self) -> f64 {
        self.value
    }
    fn is_active(self) -> bool {
        self.is_active
    }

    #[track_caller]
    fn chain<const EDGES: usize>(value: f64, edges: [(Self, f64); EDGES]) -> Self {
        Self::chained(CUSTOM, value, edges.to_vec())
    }

    #[track_caller]
    fn chain_many(value: f64, edges: impl IntoIterator<Item = (Self, f64)>) -> Self {
        Self::chained(REDUCTION, value, edges.into_iter().collect())
    }

    /// The call is one entry, whose value is that of its worst result, and each result is an entry that points to it.
    #[track_caller]
    fn chain_pullback(values: &[f64], operands: &[Self], pullback: impl Fn(&[f64], &mut [f64]) + 'static) -> Vec<Self> {
        let worst: f64 = values.iter().find(|value| !value.is_finite()).or(values.first()).copied().unwrap_or_default();
        let call: Traced = Self::logged(CUSTOM, worst, operands.iter().map(|&operand| (operand, 0.0)).collect(), true);
        LOG.with_borrow_mut(|log| {
            log.last_mut().expect("the call has been logged").pullback = Some((values.len(), Box::new(pullback)));
        });
        values.iter().map(|&value| Self::logged(CUSTOM, value, vec![(call, 0.0)], true)).collect()
    }
}
