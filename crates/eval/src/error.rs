//! Why an evaluation stopped.

use adjoin_ir::{Op, Var};
use std::fmt::{self, Display, Formatter};

/// Why an evaluation stopped, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// What went wrong.
    pub kind: ErrorKind,
    /// The variable of the innermost binding whose step failed.
    pub binding: Option<Var>,
}

/// What can go wrong in an evaluation. Values are given as text.
#[derive(Clone, Debug, PartialEq)]
pub enum ErrorKind {
    /// No frame binds the variable of this name.
    Unbound(String),
    /// A closure was called with too many or too few arguments.
    ArgumentCount {
        /// How many formals it has.
        expected: usize,
        /// How many arguments it got.
        given: usize,
    },
    /// This value was called.
    NotAFunction(String),
    /// This value was to decide a branch or a loop.
    NotACondition(String),
    /// The builtin does not take these operands.
    Operands(Op, String),
    /// The operation on these integers overflows or divides by zero.
    Arithmetic(Op, String),
    /// An index is past the end.
    OutOfBounds {
        /// The index.
        index: usize,
        /// The length of the array or of the table's row.
        length: usize,
    },
    /// The condition of an [`Op::Check`] is false.
    CheckFailed,
    /// There was nothing to pop.
    EmptyTape,
    /// The evaluator has no meaning for the [`Op::Opaque`] of this number.
    Opaque(u32),
    /// It would take more than this many steps.
    TooManySteps(u64),
    /// It would hold more than this many bytes.
    TooMuchMemory(usize),
    /// It would nest deeper than this.
    TooDeep(usize),
}

/// Boxed, since the size of a result decides how much stack each level of `eval` takes.
pub(crate) type Outcome<Success> = Result<Success, Box<Error>>;

impl From<ErrorKind> for Box<Error> {
    fn from(kind: ErrorKind) -> Self {
        Box::new(Error { kind, binding: None })
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match &self.kind {
            ErrorKind::Unbound(name) => write!(formatter, "`{name}` is not defined"),
            ErrorKind::ArgumentCount { expected, given } => {
                let plural: &str = if *expected == 1 { "" } else { "s" };
                write!(formatter, "the function takes {expected} argument{plural} but got {given}")
            }
            ErrorKind::NotAFunction(value) => write!(formatter, "{value} is not a function"),
            ErrorKind::NotACondition(value) => write!(formatter, "a condition is true or false, not {value}"),
            ErrorKind::Operands(op, operands) => write!(formatter, "`{op}` does not take ({operands})"),
            ErrorKind::Arithmetic(op, operands) => write!(formatter, "`{op}({operands})` overflows or divides by zero"),
            ErrorKind::OutOfBounds { index, length } => {
                write!(formatter, "the index is {index} but the length is {length}")
            }
            ErrorKind::CheckFailed => write!(formatter, "a check failed"),
            ErrorKind::EmptyTape => write!(formatter, "the tape is empty"),
            ErrorKind::Opaque(number) => write!(formatter, "opaque step {number} cannot be evaluated"),
            ErrorKind::TooManySteps(limit) => write!(formatter, "evaluation takes more than {limit} steps"),
            ErrorKind::TooMuchMemory(limit) => write!(formatter, "evaluation needs more than {limit} bytes"),
            ErrorKind::TooDeep(limit) => write!(formatter, "evaluation nests more than {limit} levels deep"),
        }
    }
}

impl std::error::Error for Error {}
