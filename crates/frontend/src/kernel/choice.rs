//! Enums, as a tag and a payload for each variant. `Option` and `Result` are two of them.

use super::emit::{Scalar, Sort};
use super::method::Request;
use super::shape::{Named, Shape};
use super::value::{Access, Choice, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, Op};
use std::rc::Rc;

/// What to do in the case that has this number.
pub type Case<'c, 'a> = &'c mut dyn FnMut(&mut Lowerer<'a>, usize) -> Lowered<Value>;

impl Choice {
    /// The variants that it may be.
    pub fn possible(&self) -> Vec<usize> {
        (0..self.payloads.len()).filter(|&variant| self.payloads[variant].is_some()).collect()
    }
}

impl<'a> Lowerer<'a> {
    fn has_tag(&mut self, tag: Scalar, case: usize) -> Scalar {
        match (tag.sort, case) {
            (Sort::Bool, 0) => self.emit.not(tag),
            (Sort::Bool, _) => tag,
            _ => self.emit.compare(Comparison::Equal, tag, tag.like(case as i128)),
        }
    }

    pub fn is_variant(&mut self, choice: &Choice, variant: usize) -> Lowered<Scalar> {
        if choice.payloads[variant].is_none() || choice.possible().len() == 1 {
            return Ok(Scalar::bool(choice.payloads[variant].is_some()));
        }
        self.as_scalar(&choice.tag).map(|tag| self.has_tag(tag, variant))
    }

    /// Runs the case that `tag` names, which is one of `cases`.
    pub fn switch(&mut self, tag: &Value, cases: &[usize], case: Case<'_, 'a>) -> Lowered<Value> {
        match cases {
            [] => Err(self.fail()),
            [only] => case(self, *only),
            [first, others @ ..] => {
                let tag: Scalar = self.as_scalar(tag)?;
                let is_first: Scalar = self.has_tag(tag, *first);
                self.branch(is_first, &mut |this, holds| {
                    if holds { case(this, *first) } else { this.switch(&tag.into(), others, case) }
                })
            }
        }
    }

    /// The fields of a variant, where the value is known to be that variant.
    pub fn payload(&mut self, choice: &Choice, variant: usize) -> Lowered<Value> {
        match &choice.payloads[variant] {
            Some(payload) => self.target(payload),
            None => Err(self.fail()),
        }
    }

    /// The value that is one variant, with what `map` makes of each field of it.
    pub fn map_variants(
        &mut self,
        choice: &Choice,
        map: &mut dyn FnMut(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let definition = self.definition(&choice.named)?;
        self.switch(&choice.tag, &choice.possible(), &mut |this, variant| {
            let mut payloads: Vec<Option<Value>> = vec![None; choice.payloads.len()];
            payloads[variant] = Some(this.payload(choice, variant).and_then(|payload| map(this, payload))?);
            let tag: Value = definition.tag(variant).into();
            Ok(Value::Choice(Rc::new(Choice { named: choice.named.clone(), tag, payloads })))
        })
    }

    /// An `Option`. The payload means nothing, and may be out of bounds, unless it is present.
    pub fn optional(&mut self, present: Scalar, payload: Value) -> Value {
        let named: Named = self.standard_type("Option", [payload.shape()]);
        let payloads: Vec<Option<Value>> = vec![
            Some(Value::UNIT).filter(|_| present.known() != Some(1)),
            Some(Value::tuple([payload])).filter(|_| present.known() != Some(0)),
        ];
        Value::Choice(Rc::new(Choice { named, tag: present.into(), payloads }))
    }

    pub fn some(&mut self, payload: Value) -> Value {
        self.optional(Scalar::bool(true), payload)
    }

    pub fn none(&mut self) -> Lowered<Value> {
        self.construct(&self.standard_type("Option", [Shape::open()]), 0, Vec::new())
    }

    /// The number of `Some` or of `Ok`.
    pub fn success_of(&self, shape: &Shape) -> Option<usize> {
        ["Result", "Option"].iter().position(|name| self.is_standard_type(shape, name))
    }

    /// An `Option` or a `Result`, the number of its good variant, and whether it is that.
    pub fn outcome(&mut self, value: &Value) -> Lowered<(Rc<Choice>, usize, Scalar)> {
        let Value::Choice(choice) = self.target(value)? else { return unsupported("an outcome of this type") };
        let Some(success) = self.success_of(&Shape::Named(choice.named.clone())) else {
            return unsupported("an outcome of this type");
        };
        let has_succeeded: Scalar = self.is_variant(&choice, success)?;
        Ok((choice, success, has_succeeded))
    }

    /// The one field of a variant, where the value is known to be that variant.
    pub fn content(&mut self, choice: &Choice, variant: usize) -> Lowered<Value> {
        let place: Value = self.payload(choice, variant)?.field(&0.into())?;
        self.load(place)
    }

    pub fn unwrap(&mut self, value: &Value) -> Lowered<Value> {
        let (choice, success, has_succeeded) = self.outcome(value)?;
        self.emit.effect(Op::Check, &[has_succeeded]);
        self.content(&choice, success)
    }

    /// `value?`
    pub fn propagate(&mut self, value: &Value) -> Lowered<Value> {
        let (choice, success, has_succeeded) = self.outcome(value)?;
        let (exit, has_failed): (usize, Scalar) = (self.return_exit()?, self.emit.not(has_succeeded));
        self.when(has_failed, &mut |this| {
            let failure: Value = if success == 1 { this.none()? } else { this.converted_error(&choice)? };
            this.leave(exit, failure)
        })?;
        self.content(&choice, success)
    }

    fn converted_error(&mut self, result: &Choice) -> Lowered<Value> {
        let returned: Named = self.standard_type("Result", [Shape::open(), Shape::open()]);
        self.suggest(&Shape::Named(returned.clone()), &self.frame.result.clone());
        let (error, wanted): (Value, &Shape) = (self.content(result, 1)?, returned.arguments[1].found());
        let error: Value = match wanted {
            _ if wanted.is_unknown() => error,
            // Nothing in a kernel can look into a boxed error.
            Shape::Pointer(Access::Boxed, inner) if matches!(inner.found(), Shape::Dynamic) => {
                Value::Foreign.borrowed(Access::Boxed)
            }
            _ => self.associated(wanted, Request::of_trait("from"), vec![error])?,
        };
        self.construct(&returned, 1, vec![error])
    }
}
