//! What a term evaluates to.

use crate::environment::Environment;
use crate::limits::Charge;
use adjoin_ir::{IntType, Literal, Op, TermId};
use std::cell::RefCell;
use std::fmt::{self, Debug, Display, Formatter};
use std::rc::Rc;

/// What a term evaluates to. A clone of a cell or an array is the same cell or array.
#[derive(Clone)]
pub enum Value {
    /// A float, an integer, a truth value or unit.
    Scalar(Literal),
    /// A box.
    Cell(Rc<RefCell<Value>>),
    /// A flat, writable array.
    Array(Rc<RefCell<Array>>),
    /// Read-only, nested data.
    Table(Rc<Table>),
    /// A lambda and its environment.
    Closure(Closure),
    /// A builtin.
    Builtin(Op),
}

/// The contents of a [`Value::Array`].
pub struct Array {
    pub(crate) elements: Vec<Literal>,
    /// What a new element starts as.
    pub(crate) zero: Literal,
    pub(crate) charge: Charge,
}

/// The rows of a [`Value::Table`], each a scalar or a table. They need not have one length.
pub struct Table {
    pub(crate) rows: Vec<Value>,
    /// How many scalars come before each row, and last how many there are.
    pub(crate) starts: Vec<usize>,
}

/// A lambda and the environment that it was made in. It lasts as long as the evaluator that made it.
#[derive(Clone)]
pub struct Closure {
    pub(crate) lambda: TermId,
    pub(crate) environment: Environment,
}

impl Value {
    /// `()`.
    pub const UNIT: Self = Self::Scalar(Literal::Unit);

    /// A new cell.
    pub fn cell(contents: impl Into<Self>) -> Self {
        Self::Cell(Rc::new(RefCell::new(contents.into())))
    }

    /// A new array of floats.
    pub fn array(floats: &[f64]) -> Self {
        let elements: Vec<Literal> = floats.iter().copied().map(Literal::float).collect();
        Array { elements, zero: Literal::float(0.0), charge: Charge::default() }.into()
    }

    /// A table of scalars, or of tables. A `Vec` of either converts to one too.
    pub fn table(rows: impl IntoIterator<Item: Into<Self>>) -> Self {
        let rows: Vec<Self> = rows.into_iter().map(Into::into).collect();
        let mut starts: Vec<usize> = vec![0];
        for (index, row) in rows.iter().enumerate() {
            starts.push(starts[index] + if let Self::Table(table) = row { table.starts[table.rows.len()] } else { 1 });
        }
        Self::Table(Rc::new(Table { rows, starts }))
    }

    /// The scalar that this is, if it is one.
    pub fn as_scalar(&self) -> Option<Literal> {
        if let Self::Scalar(literal) = self { Some(*literal) } else { None }
    }

    /// The float that this is, if it is one.
    pub fn as_float(&self) -> Option<f64> {
        self.as_scalar()?.as_float()
    }

    /// The floats that this is or holds, in row-major order, or `None` if it has anything else.
    pub fn floats(&self) -> Option<Vec<f64>> {
        match self {
            Self::Scalar(literal) => Some(vec![literal.as_float()?]),
            Self::Cell(cell) => cell.borrow().floats(),
            Self::Array(array) => array.borrow().elements.iter().map(|element| element.as_float()).collect(),
            Self::Table(table) => Some(table.rows.iter().map(Self::floats).collect::<Option<Vec<_>>>()?.concat()),
            Self::Closure(_) | Self::Builtin(_) => None,
        }
    }
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Self {
        Self::Scalar(literal)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Literal::float(value).into()
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Literal::Int(value as i128, IntType::Usize).into()
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Literal::Bool(value).into()
    }
}

impl From<Array> for Value {
    fn from(array: Array) -> Self {
        Self::Array(Rc::new(RefCell::new(array)))
    }
}

impl<Row: Into<Value>> From<Vec<Row>> for Value {
    fn from(rows: Vec<Row>) -> Self {
        Self::table(rows)
    }
}

impl Display for Value {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Scalar(literal) => write!(formatter, "{literal}"),
            Self::Cell(_) => write!(formatter, "a cell"),
            Self::Array(array) => write!(formatter, "an array of {}", array.borrow().elements.len()),
            Self::Table(table) => write!(formatter, "a table of {}", table.rows.len()),
            Self::Closure(_) => write!(formatter, "a closure"),
            Self::Builtin(op) => write!(formatter, "the builtin `{op}`"),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}
