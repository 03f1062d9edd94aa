//! A rule as data, for the compiler: the tree that it builds when it runs on symbols.

use crate::{Mask, Primitive, Real};
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Rem, Sub};
use std::sync::LazyLock;

/// A partial derivative in terms of a primitive's operands and result.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// The operand at this index.
    Operand(usize),
    /// The primitive's value.
    Result,
    /// A number.
    Constant(f64),
    /// A primitive applied to its operands.
    Apply(Primitive, Vec<&'static Formula>),
    /// The first formula where the condition holds, and the second elsewhere.
    Select(&'static Condition, &'static Formula, &'static Formula),
}

/// The condition of a [`Formula::Select`].
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// `left < right`
    Less(&'static Formula, &'static Formula),
    /// `left <= right`
    LessEqual(&'static Formula, &'static Formula),
    /// `left == right`
    Equal(&'static Formula, &'static Formula),
    /// Both hold.
    And(&'static Condition, &'static Condition),
    /// Either holds.
    Or(&'static Condition, &'static Condition),
    /// It does not hold.
    Not(&'static Condition),
}

impl Formula {
    /// Its value for these operands and this result.
    pub fn evaluate(&self, operands: &[f64], result: f64) -> f64 {
        let value = |formula: &Formula| -> f64 { formula.evaluate(operands, result) };
        match self {
            Formula::Operand(index) => operands[*index],
            Formula::Result => result,
            Formula::Constant(constant) => *constant,
            Formula::Apply(primitive, parts) => {
                primitive.evaluate(&parts.iter().map(|part| value(part)).collect::<Vec<f64>>())
            }
            Formula::Select(condition, chosen, otherwise) => {
                value(if condition.holds(&value) { chosen } else { otherwise })
            }
        }
    }
}

impl Condition {
    fn holds(&self, value: &impl Fn(&Formula) -> f64) -> bool {
        match self {
            Condition::Less(left, right) => value(left) < value(right),
            Condition::LessEqual(left, right) => value(left) <= value(right),
            Condition::Equal(left, right) => value(left) == value(right),
            Condition::And(left, right) => left.holds(value) && right.holds(value),
            Condition::Or(left, right) => left.holds(value) || right.holds(value),
            Condition::Not(condition) => !condition.holds(value),
        }
    }
}

impl Primitive {
    /// Its derivative by the operand at this index, or `None` for a symbolic zero.
    pub fn partial(self, operand: usize) -> Option<&'static Formula> {
        static PARTIALS: LazyLock<Vec<Vec<Option<&Formula>>>> =
            LazyLock::new(|| Primitive::ALL.iter().map(|primitive| primitive.trace()).collect());
        *PARTIALS[self as usize].get(operand)?
    }

    fn trace(self) -> Vec<Option<&'static Formula>> {
        let operands: Vec<Symbol<Formula>> = (0..self.arity()).map(|index| symbol(Formula::Operand(index))).collect();
        (0..self.arity()).map(|index| Some(self.apply_partial(index, &operands, Symbol(&Formula::Result))?.0)).collect()
    }
}

/// A number or a mask whose operations build a tree.
struct Symbol<Node: 'static>(&'static Node);

impl<Node> Copy for Symbol<Node> {}
impl<Node> Clone for Symbol<Node> {
    fn clone(&self) -> Self {
        *self
    }
}

/// Each rule is traced once per process, so its nodes are never freed.
fn symbol<Node>(node: Node) -> Symbol<Node> {
    Symbol(Box::leak(Box::new(node)))
}

macro_rules! traced_methods {
    ($($rule:ident $name:ident($first:ident $(, $rest:ident)*);)*) => {$(
        fn $name(self $(, $rest: Self)*) -> Self {
            symbol(Formula::Apply(Primitive::$rule, vec![self.0 $(, $rest.0)*]))
        }
    )*};
}

macro_rules! traced_operators {
    ($($rule:ident $name:ident $operands:tt;)*) => {$(
        impl $rule for Symbol<Formula> {
            type Output = Self;
            traced_methods! { $rule $name $operands; }
        }
    )*};
}

with_operators!(traced_operators);

impl Real for Symbol<Formula> {
    type Mask = Symbol<Condition>;

    fn constant(value: f64) -> Self {
        symbol(Formula::Constant(value))
    }
    fn less(self, other: Self) -> Self::Mask {
        symbol(Condition::Less(self.0, other.0))
    }
    fn less_equal(self, other: Self) -> Self::Mask {
        symbol(Condition::LessEqual(self.0, other.0))
    }
    fn equal(self, other: Self) -> Self::Mask {
        symbol(Condition::Equal(self.0, other.0))
    }
    fn select(mask: Self::Mask, chosen: Self, otherwise: Self) -> Self {
        symbol(Formula::Select(mask.0, chosen.0, otherwise.0))
    }
    fn vanishes(self) -> bool {
        *self.0 == Formula::Constant(0.0)
    }

    with_methods!(traced_methods);
}

impl Mask for Symbol<Condition> {
    fn any(self) -> bool {
        true
    }
}

impl BitAnd for Symbol<Condition> {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        symbol(Condition::And(self.0, other.0))
    }
}

impl BitOr for Symbol<Condition> {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        symbol(Condition::Or(self.0, other.0))
    }
}

impl Not for Symbol<Condition> {
    type Output = Self;
    fn not(self) -> Self {
        symbol(Condition::Not(self.0))
    }
}
