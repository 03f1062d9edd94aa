//! Methods of `Option`.

use super::super::emit::Scalar;
use super::super::pattern::dereferenced;
use super::super::value::{Optional, Value};
use super::super::{Lowered, Lowerer};
use super::unknown;
use adjoin_ir::Op;

impl Lowerer<'_> {
    pub fn option_method(&mut self, name: &str, optional: &Optional, args: Vec<Value>) -> Lowered<Value> {
        let present: Scalar = self.as_scalar(&optional.present)?;
        let payload = |this: &mut Self| this.payload(optional).and_then(|payload| this.load(payload));
        let apply =
            |this: &mut Self, function: &Value| payload(this).and_then(|payload| this.call(function, vec![payload]));
        let some = |value: Value| Value::optional(Scalar::bool(true), Some(value));
        let mut none = |_: &mut Self| Ok(Value::optional(Scalar::bool(false), None));
        match (name, args.as_slice()) {
            ("is_some", []) => Ok(present.into()),
            ("is_none", []) => Ok(self.emit.not(present).into()),
            ("unwrap" | "expect", _) => {
                self.emit.effect(Op::Check, &[present]);
                payload(self)
            }
            ("copied" | "cloned", []) => {
                let mut copied =
                    |this: &mut Self| payload(this).and_then(|payload| this.clone_of(dereferenced(&payload))).map(some);
                self.choose(present, &mut copied, &mut none)
            }
            ("unwrap_or", [default]) => self.choose(present, &mut |this| payload(this), &mut |_| Ok(default.clone())),
            ("unwrap_or_else", [make]) => {
                self.choose(present, &mut |this| payload(this), &mut |this| this.call(make, Vec::new()))
            }
            ("map", [function]) => self.choose(present, &mut |this| apply(this, function).map(some), &mut none),
            ("and_then", [function]) => self.choose(present, &mut |this| apply(this, function), &mut none),
            ("map_or", [default, function]) => {
                self.choose(present, &mut |this| apply(this, function), &mut |_| Ok(default.clone()))
            }
            _ => unknown(name),
        }
    }
}
