//! The builtins that call no function: arithmetic, cells, arrays, tables and the tape.

use crate::error::Outcome;
use crate::limits::{Charge, Meter};
use crate::{Array, Error, ErrorKind, Limits, Value};
use adjoin_ir::{IntOp, Kind, Literal, Op};
use std::cell::{RefCell, RefMut};

type OpaqueMeaning<'a> = Box<dyn FnMut(u32, &[Literal]) -> Option<Literal> + 'a>;

/// The state that builtins act on.
pub(crate) struct Machine<'a> {
    pub meter: Meter,
    pub tape: Vec<Value>,
    tape_charge: Charge,
    pub opaque: OpaqueMeaning<'a>,
}

impl Machine<'_> {
    pub fn new(limits: Limits) -> Self {
        Self {
            meter: Meter::new(limits),
            tape: Vec::new(),
            tape_charge: Charge::default(),
            opaque: Box::new(|_, _| None),
        }
    }

    /// Applies `op`. A new array has elements of the given `kind`.
    pub fn builtin(&mut self, op: Op, operands: &[Value], kind: Kind) -> Outcome<Value> {
        let wrong = || wrong_operands(op, operands);
        let index = |operand: &Value| as_index(operand).ok_or_else(wrong);
        let sum = |left: Option<f64>, right: &Value| -> Outcome<Literal> {
            left.zip(right.as_float()).map(|(left, right)| Literal::float(left + right)).ok_or_else(wrong)
        };
        match (op, operands) {
            (Op::Copy | Op::AndHasVectors, [value]) => return Ok(value.clone()),
            _ if op.is_arithmetic() => return arithmetic(op, operands),
            (Op::Check, [Value::Scalar(Literal::Bool(true))]) | (Op::Checkpoint, []) => {}
            (Op::Check, [Value::Scalar(Literal::Bool(false))]) => return Err(ErrorKind::CheckFailed.into()),
            (Op::Opaque(number), _) => {
                let result: Option<Literal> = (self.opaque)(number, &scalars(op, operands)?);
                return Ok(result.ok_or(ErrorKind::Opaque(number))?.into());
            }

            // Cells in cells could form a cycle, or a chain too long to drop.
            (Op::Box | Op::Put, [.., Value::Cell(_)]) => return Err(wrong()),
            (Op::Box, [value]) => return Ok(Value::cell(value.clone())),
            (Op::Get, [Value::Cell(cell)]) => return Ok(cell.borrow().clone()),
            (Op::Put, [Value::Cell(cell), value]) => *cell.borrow_mut() = value.clone(),
            (Op::Accumulate, [Value::Cell(cell), addend]) => {
                let total: Literal = sum(cell.borrow().as_float(), addend)?;
                *cell.borrow_mut() = total.into();
            }

            (Op::Allocate | Op::Zeros, [length]) => return Ok(self.zeros(index(length)?, kind.zero())?.into()),
            (Op::Grow, [Value::Array(array), length]) => self.grow(&mut array.borrow_mut(), index(length)?)?,
            (Op::Swap, [Value::Array(left), Value::Array(right)]) => {
                if !std::rc::Rc::ptr_eq(left, right) {
                    left.swap(right);
                }
            }
            (Op::Length, [Value::Array(array)]) => return Ok(array.borrow().elements.len().into()),
            (Op::Load, [Value::Array(array), at]) => return Ok((*element(array, index(at)?)?).into()),
            (Op::Store, [Value::Array(array), at, Value::Scalar(value)]) => *element(array, index(at)?)? = *value,
            (Op::AccumulateAt, [Value::Array(array), at, addend]) => {
                let mut place: RefMut<Literal> = element(array, index(at)?)?;
                *place = sum(place.as_float(), addend)?;
            }
            (Op::Length | Op::Load | Op::Position, [Value::Table(_) | Value::Scalar(_), ..]) => {
                return read_table(op, operands);
            }

            (Op::Push, _) => operands.iter().try_for_each(|value| self.push(value))?,
            (Op::Pop, []) => return self.pop(),
            _ => return Err(wrong()),
        }
        Ok(Value::UNIT)
    }

    fn zeros(&mut self, length: usize, zero: Literal) -> Outcome<Array> {
        let mut array: Array = Array { elements: Vec::new(), zero, charge: Charge::default() };
        self.grow(&mut array, length)?;
        Ok(array)
    }

    fn grow(&mut self, array: &mut Array, length: usize) -> Outcome<()> {
        if length > array.elements.len() {
            self.meter.charge::<Literal>(&mut array.charge, length)?;
            self.meter.take_steps(length - array.elements.len())?;
            array.elements.resize(length, array.zero);
        }
        Ok(())
    }

    fn push(&mut self, value: &Value) -> Outcome<()> {
        self.meter.charge::<Value>(&mut self.tape_charge, self.tape.len() + 1)?;
        let record: Value = match value {
            Value::Array(array) => {
                let original: &Array = &array.borrow();
                let mut copy: Array = self.zeros(original.elements.len(), original.zero)?;
                copy.elements.copy_from_slice(&original.elements);
                copy.into()
            }
            other => other.clone(),
        };
        self.tape.push(record);
        Ok(())
    }

    fn pop(&mut self) -> Outcome<Value> {
        let record: Value = self.tape.pop().ok_or(ErrorKind::EmptyTape)?;
        self.meter.charge::<Value>(&mut self.tape_charge, self.tape.len())?;
        Ok(record)
    }
}

fn arithmetic(op: Op, operands: &[Value]) -> Outcome<Value> {
    let literals: &[Literal] = match *operands {
        [Value::Scalar(only)] => &[only],
        [Value::Scalar(left), Value::Scalar(right)] => &[left, right],
        _ => &scalars(op, operands)?,
    };
    match (op.fold(literals), op, literals) {
        (Some(result), ..) => Ok(result.into()),
        (None, Op::Int(int_op), [Literal::Int(..), Literal::Int(..)]) if int_op != IntOp::Not => {
            Err(ErrorKind::Arithmetic(op, listed(operands)).into())
        }
        _ => Err(wrong_operands(op, operands)),
    }
}

/// Follows the indices after the first operand. The last index of a `Position` may be the length of its row.
fn read_table(op: Op, operands: &[Value]) -> Outcome<Value> {
    let mut reached: &Value = &operands[0];
    let mut position: usize = 0;
    for (depth, operand) in operands.iter().enumerate().skip(1) {
        let (Value::Table(table), Some(index)) = (reached, as_index(operand)) else {
            return Err(wrong_operands(op, operands));
        };
        let length: usize = table.rows.len();
        if index < length {
            reached = &table.rows[index];
        } else if !(op == Op::Position && index == length && depth + 1 == operands.len()) {
            return Err(ErrorKind::OutOfBounds { index, length }.into());
        }
        position += table.starts[index];
    }
    match (op, reached) {
        (Op::Position, _) => Ok(position.into()),
        (Op::Length, Value::Table(table)) => Ok(table.rows.len().into()),
        (Op::Load, Value::Scalar(_)) => Ok(reached.clone()),
        _ => Err(wrong_operands(op, operands)),
    }
}

fn element(array: &RefCell<Array>, index: usize) -> Outcome<RefMut<'_, Literal>> {
    RefMut::filter_map(array.borrow_mut(), |array| array.elements.get_mut(index))
        .map_err(|array| ErrorKind::OutOfBounds { index, length: array.elements.len() }.into())
}

fn as_index(operand: &Value) -> Option<usize> {
    if let Value::Scalar(Literal::Int(value, _)) = operand { usize::try_from(*value).ok() } else { None }
}

fn scalars(op: Op, operands: &[Value]) -> Outcome<Vec<Literal>> {
    operands.iter().map(Value::as_scalar).collect::<Option<Vec<Literal>>>().ok_or_else(|| wrong_operands(op, operands))
}

pub(crate) fn wrong_operands(op: Op, operands: &[Value]) -> Box<Error> {
    ErrorKind::Operands(op, listed(operands)).into()
}

fn listed(operands: &[Value]) -> String {
    operands.iter().map(Value::to_string).collect::<Vec<String>>().join(", ")
}
