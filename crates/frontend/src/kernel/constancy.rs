//! The floats that may not turn out to be differentiated, since the twin would refuse them.

use super::emit::{Holder, Scalar};
use super::value::{Storage, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::Op;

impl Lowerer<'_> {
    /// Remembers a float if it is in an unmarked function.
    pub fn note_use(&mut self, scalar: Scalar) {
        if self.unmarked_calls > 0 {
            self.require_constant_scalar(scalar);
        }
    }

    /// An alias does not outlast the normal forms, so the float is copied to a variable that does.
    fn require_constant_scalar(&mut self, scalar: Scalar) {
        if let Some(var) = scalar.var().filter(|_| scalar.sort.is_float())
            && self.checked.insert(var)
        {
            let copy: Scalar = self.emit.apply(Op::Copy, &[scalar], scalar.sort);
            self.constants.extend(copy.var());
        }
    }

    /// Notes that no float in the value may be differentiated.
    pub fn require_constant(&mut self, value: &Value) -> Lowered<()> {
        match value.referent() {
            Value::Record(_, fields) => return fields.iter().try_for_each(|(_, field)| self.require_constant(field)),
            Value::Choice(choice) => {
                return choice.payloads.iter().flatten().try_for_each(|payload| self.require_constant(payload));
            }
            Value::Closure(closure) => {
                return closure.captures.iter().try_for_each(|capture| self.require_constant(&capture.value));
            }
            Value::Stored(stored) => return self.for_each_kind(&stored, &mut |this, one| this.require_constant(&one)),
            Value::Sequence(sequence) => return self.require_constant_storage(&sequence.storage),
            Value::Element(Holder { var, .. }, _) => self.constants.push(var),
            Value::Cell(cell) => self.require_constant_scalar(cell.name()),
            Value::Scalar(scalar) => self.require_constant_scalar(scalar),
            Value::Slot(_) | Value::Function(_) | Value::Foreign => {}
            Value::Ref(..) | Value::Iteration(_) => return unsupported("a constant of this type"),
        }
        Ok(())
    }

    fn require_constant_storage(&mut self, storage: &Storage) -> Lowered<()> {
        match storage {
            Storage::Scalars(array) => self.constants.push(array.var),
            Storage::Table(table) => self.constant_origins.push(table.origin.clone()),
            Storage::Records(_, fields) => {
                fields.iter().try_for_each(|(_, field)| self.require_constant_storage(field))?
            }
            Storage::Choices(_, _, payloads) => {
                payloads.iter().try_for_each(|payload| self.require_constant_storage(payload))?
            }
            Storage::Arrays(_, inner) => self.require_constant_storage(inner)?,
            Storage::Rows(rows) => self.require_constant_storage(&rows.pool)?,
            Storage::Undecided(pending) => {
                pending.decided.get().map_or(Ok(()), |inner| self.require_constant_storage(inner))?
            }
            Storage::Union(union) => union.contents().iter().try_for_each(|(template, parts)| {
                self.require_constant_storage(parts)?;
                // What a reference points to is not among its parts.
                match template.referent() {
                    Value::Sequence(sequence) => self.require_constant_storage(&sequence.storage),
                    _ => Ok(()),
                }
            })?,
            Storage::Foreign => {}
        }
        Ok(())
    }
}
