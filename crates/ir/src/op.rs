//! The builtin operations of the core language.

use crate::Kind;
use adjoin_primitives::Primitive;

/// A builtin. Each variant's comment gives its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(value)`: the value itself.
    Copy,
    /// `(floats…)`: an entry of the registry.
    Float(Primitive),
    /// `(integers…)`, or booleans for the bitwise operations.
    Int(IntOp),
    /// `(left, right)`, two scalars of one kind.
    Compare(Comparison),
    /// `(value)`: Rust's `as`.
    Cast(Kind),
    /// `(condition, if_true, if_false)`, with both already computed.
    Select,
    /// `(value)`: the same float, with no derivative.
    Stop,
    /// `(value)`: the same float, with no adjoint. A derivative that is taken around the kernel still follows it.
    Detach,
    /// `(value, operand, slope)`: the value, whose derivative gains the slope times that of the operand.
    Chain,
    /// `(float)`: whether it is zero, with no derivative of any order, in every lane.
    Vanishes,
    /// `(condition)`: whether it holds, and the kernel is running with more than one lane.
    AndHasVectors,
    /// `(adjoint, slope)`: a product in which zero times infinity is zero.
    Scale(Guard),
    /// `(condition)`: fails the kernel unless it holds. The user's function panics there.
    Check,
    /// Does nothing, and asks that the innermost loop around it be reversed from snapshots of its state.
    Checkpoint,
    /// `(scalars…)`: the value of the user's primitive that has this number, which only rustc can read.
    Opaque(u32),
    /// A part of an operator inside the function. One that is nested in another has a higher number.
    Inner(u32, Part),

    /// `(value)`: a new cell.
    Box,
    /// `(cell)`: what the cell holds.
    Get,
    /// `(cell, value)`.
    Put,
    /// `(cell, float)`: adds to the cell. Such additions may be reordered.
    Accumulate,

    /// `(length)`: a new array, each element of which is stored before it is loaded.
    Allocate,
    /// `(length)`: a new array of zeros.
    Zeros,
    /// `(array, length)`: makes the array at least that long, and keeps what it holds.
    Grow,
    /// `(array, array)`: exchanges the contents.
    Swap,
    /// `(array or table, indices…)`: the length of the sequence that the indices lead to.
    Length,
    /// `(array or table, indices…)`.
    Load,
    /// `(array, index, value)`.
    Store,
    /// `(array, index, float)`: adds to the element. Such additions may be reordered.
    AccumulateAt,
    /// `(table, indices…)`: how many of the table's scalars come before this one.
    Position,

    /// `(condition)` and two blocks.
    If,
    /// `(count)` and a block that takes the index, from `0..count`. A second operand bounds how many iterations
    /// may run side by side.
    For(Loop),
    /// A block, which runs again for as long as it gives true. It has the line of the user's source, or 0.
    While(u32),
    /// A block that runs once. In a loop that runs in lanes, the lanes take turns at it, in the loop's order.
    Serial,
    /// A block, as a value that captures its environment.
    Closure,
    /// `(closure, arguments…)`.
    Call,
    /// `(values…)`: puts each on the tape, first to last. An array goes as a copy.
    Push,
    /// Takes the last value off the tape. It is bound to the variable that was pushed.
    Pop,
}

impl Op {
    /// Whether the result depends on scalar operands alone.
    pub fn is_arithmetic(self) -> bool {
        use Op::*;
        matches!(self, Copy | Float(_) | Int(_) | Compare(_) | Cast(_) | Select | AndHasVectors)
            || matches!(self, Stop | Detach | Chain | Vanishes | Scale(_))
    }

    /// How many of the leading operands are cells or arrays that this changes.
    pub fn written_operands(self) -> usize {
        match self {
            Self::Put | Self::Accumulate | Self::Grow | Self::Store | Self::AccumulateAt => 1,
            Self::Swap => 2,
            _ => 0,
        }
    }

    /// Whether this runs its block any number of times.
    pub fn is_loop(self) -> bool {
        matches!(self, Self::For(_) | Self::While(_))
    }

    /// Whether it is a loop that runs in lanes.
    pub fn has_lanes(self) -> bool {
        matches!(self, Self::For(Loop { lanes: Some(_), .. }))
    }
}

/// What an operator inside a function is made of, until `ad` writes its derivative out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// `(value, direction)`: the same float, as a variable of the operator.
    Vary,
    /// `(result)`: the same float, as the operator's caller gets it.
    Value,
    /// `(result)`: its derivative along the directions.
    Tangent,
    /// `(result, variable)`: the derivative of one by the other, whose direction is 1.
    Adjoint,
}

/// How a counted loop runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loop {
    /// Whether the index counts down.
    pub backwards: bool,
    /// How many iterations run side by side, if they are independent.
    pub lanes: Option<Width>,
    /// The line of the user's source, or 0.
    pub line: u32,
}

/// How many vectors a loop in lanes keeps in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// One, and only if it is full. The iterations that are left over are light, and run one by one.
    Whole,
    /// One.
    Narrow,
    /// One, unless the loop turns out to be very short.
    NarrowIfLong,
    /// Several, which hides the latency of inner loops.
    Wide,
    /// Several, unless the loop turns out to be very short, as those inside other loops often do.
    WideIfLong,
}

/// When a product of adjoint and slope looks out for zero times infinity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guard {
    /// On every run: the slope is often zero or infinite.
    Always,
    /// Only on the second run, which follows a first that gave NaN.
    OnRetry,
}

/// A comparison, with Rust's meaning for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Comparison {
    Less,
    LessEqual,
    Equal,
}

impl Comparison {
    /// Rust's operator.
    pub fn sign(self) -> &'static str {
        ["<", "<=", "=="][self as usize]
    }
}

/// An operation on integers. The result has the type of the first operand, and overflow is a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Not,
    Min,
    Max,
    Pow,
    RemEuclid,
    DivCeil,
    SaturatingSub,
    WrappingAdd,
    WrappingSub,
    WrappingMul,
    RotateLeft,
    RotateRight,
}
