//! Equality and order: built in, derived, or the user's own.

use super::super::emit::{Scalar, Sort};
use super::super::method::Request;
use super::super::operator::is_scalar;
use super::super::shape::{Named, Shape};
use super::super::value::{Access, Choice, Value};
use super::super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, IntOp, IntType};
use std::rc::Rc;

/// The tags of `Ordering`, and one more for values that have no order.
const LESS: usize = 0;
const EQUAL: usize = 1;
const GREATER: usize = 2;
const UNORDERED: usize = 3;

impl Lowerer<'_> {
    /// `eq`, `lt` and their kin.
    pub fn comparison(&mut self, method: &str, left: &Value, right: &Value) -> Lowered<Scalar> {
        let (left, right, comparison): (&Value, &Value, Comparison) = match method {
            "ne" => return self.comparison("eq", left, right).map(|is_equal| self.emit.not(is_equal)),
            "eq" => (left, right, Comparison::Equal),
            _ if !is_scalar(left) || !is_scalar(right) => {
                let rank: Scalar = self.rank("partial_cmp", left, right)?;
                let strict: usize = if method.starts_with('l') { LESS } else { GREATER };
                let [is_strict, is_equal] =
                    [strict, EQUAL].map(|tag| self.emit.compare(Comparison::Equal, rank, Scalar::index(tag)));
                return Ok(if method.ends_with('e') {
                    self.emit.int(IntOp::Or, is_strict, is_equal)
                } else {
                    is_strict
                });
            }
            "lt" => (left, right, Comparison::Less),
            "le" => (left, right, Comparison::LessEqual),
            "gt" => (right, left, Comparison::Less),
            _ => (right, left, Comparison::LessEqual),
        };
        if !is_scalar(left) || !is_scalar(right) {
            return self.nested(|this| this.equal(left, right));
        }
        let (left, right): (Scalar, Scalar) = (self.as_scalar(left)?, self.as_scalar(right)?);
        self.emit.unify(left.sort, right.sort)?;
        Ok(self.emit.compare(comparison, left, right))
    }

    /// The user's own method, or else `None` if the type derives its trait.
    fn own_or_derived(&mut self, method: &str, derived: &str, pair: [&Value; 2]) -> Lowered<Option<Value>> {
        let Shape::Named(named) = pair[0].shape().found().clone() else { return Ok(None) };
        let args: [Value; 2] = pair.map(|value| value.clone().borrowed(Access::Shared));
        match self.written_method(&pair[0].shape(), Request::of_trait(method), &args)? {
            None if !self.definition(&named)?.derives(derived) => unsupported("a comparison of this type"),
            own => Ok(own),
        }
    }

    fn equal(&mut self, left: &Value, right: &Value) -> Lowered<Scalar> {
        let (left, right): (Value, Value) = (self.target(left)?, self.target(right)?);
        self.guesses.has_compared_text |= self.is_standard_type(&left.shape(), "String");
        let is_equal: Value = match (&left, &right) {
            (Value::Stored(stored), other) | (other, Value::Stored(stored)) => {
                self.distribute(stored, &mut |this, one| this.comparison("eq", &one, other).map(Value::from))?
            }
            _ if let Some(own) = self.own_or_derived("eq", "PartialEq", [&left, &right])? => own,
            (Value::Record(_, left), Value::Record(_, right)) if left.len() == right.len() => {
                let mut pairs = left.iter().zip(right);
                return pairs.try_fold(Scalar::bool(true), |all, ((_, left), (_, right))| {
                    self.and_then(all, &mut |this| this.comparison("eq", left, right))
                });
            }
            (Value::Choice(left), Value::Choice(right)) if left.named.entry == right.named.entry => {
                let same_tag: Scalar = self.comparison("eq", &left.tag, &right.tag)?;
                let definition = self.definition(&left.named)?;
                let has_fields = |&variant: &usize| {
                    right.payloads[variant].is_some() && !definition.variants[variant].fields.is_empty()
                };
                return left.possible().into_iter().filter(has_fields).try_fold(same_tag, |all, variant| {
                    let matters: Scalar =
                        self.is_variant(left, variant).map(|is_held| self.emit.int(IntOp::And, all, is_held))?;
                    let mut fields = |this: &mut Self| {
                        let (left, right): (Value, Value) =
                            (this.payload(left, variant)?, this.payload(right, variant)?);
                        this.comparison("eq", &left, &right).map(Value::from)
                    };
                    self.choose(matters, &mut fields, &mut |_| Ok(all.into())).and_then(|all| self.as_scalar(&all))
                });
            }
            (Value::Sequence(_), Value::Sequence(_)) => self.call_provided(
                "Slice",
                Request::of_trait("eq"),
                left.clone(),
                vec![right.borrowed(Access::Shared)],
            )?,
            _ => return unsupported("an operand of this type"),
        };
        self.as_scalar(&is_equal)
    }

    /// The tag of the `Ordering` of two values, by `cmp` or by `partial_cmp`.
    fn rank(&mut self, method: &str, left: &Value, right: &Value) -> Lowered<Scalar> {
        if is_scalar(left) && is_scalar(right) {
            let mut rank: Scalar = Scalar::index(if left.shape().referent().is_float() { UNORDERED } else { GREATER });
            for (test, tag) in [("gt", GREATER), ("eq", EQUAL), ("lt", LESS)] {
                let holds: Scalar = self.comparison(test, left, right)?;
                rank = self.emit.select(holds, Scalar::index(tag), rank);
            }
            return Ok(rank);
        }
        let (left, right): (Value, Value) = (self.target(left)?, self.target(right)?);
        let rank: Value = match (self.own_or_derived(method, "PartialOrd", [&left, &right])?, &left, &right) {
            (Some(own), ..) if method == "cmp" => tag_of(&self.target(&own)?)?,
            (Some(own), ..) => {
                let (choice, success, is_ordered) = self.outcome(&own)?;
                self.choose(is_ordered, &mut |this| tag_of(&this.content(&choice, success)?), &mut |_| {
                    Ok(Scalar::index(UNORDERED).into())
                })?
            }
            (None, Value::Record(_, left), Value::Record(_, right)) if left.len() == right.len() => {
                return left.iter().zip(right).try_fold(Scalar::index(EQUAL), |rank, ((_, left), (_, right))| {
                    let is_tied: Scalar = self.emit.compare(Comparison::Equal, rank, Scalar::index(EQUAL));
                    let mut next =
                        |this: &mut Self| this.nested(|this| this.rank(method, left, right)).map(Value::from);
                    self.choose(is_tied, &mut next, &mut |_| Ok(rank.into())).and_then(|rank| self.as_scalar(&rank))
                });
            }
            (None, Value::Choice(left), Value::Choice(right))
                if self
                    .definition(&left.named)?
                    .variants
                    .iter()
                    .all(|variant| variant.fields.is_empty() && variant.discriminant.is_none()) =>
            {
                return self.rank(method, &left.tag, &right.tag);
            }
            _ => return unsupported("an operand of this type"),
        };
        self.as_scalar(&rank)
    }

    /// `cmp`, or else `partial_cmp`.
    pub fn ordering(&mut self, is_total: bool, left: &Value, right: &Value) -> Lowered<Value> {
        let rank: Scalar = self.rank(if is_total { "cmp" } else { "partial_cmp" }, left, right)?;
        let named: Named = self.standard_type("Ordering", []);
        let ordering =
            Value::Choice(Rc::new(Choice { named, tag: rank.into(), payloads: vec![Some(Value::UNIT); UNORDERED] }));
        let is_ordered: Scalar = self.emit.compare(Comparison::Less, rank, Scalar::index(UNORDERED));
        Ok(if is_total { ordering } else { self.optional(is_ordered, ordering) })
    }

    /// A `u64` that is equal for equal keys, whose high bits are well mixed.
    pub fn hash(&mut self, key: &Value, earlier: Scalar) -> Lowered<Scalar> {
        const ODD: i128 = 0x9e37_79b9_7f4a_7c15;
        match self.target(key)? {
            named @ Value::Record(Some(_), _) if !self.members("eq", &named.shape())?.is_empty() => {
                unsupported("a key with an `eq` of its own")
            }
            Value::Record(_, fields) => fields.iter().try_fold(earlier, |hash, (_, field)| self.hash(field, hash)),
            Value::Choice(choice) if !self.items.has_own_anywhere("eq") => self.hash(&choice.tag, earlier),
            Value::Sequence(array)
                if let Some(len @ 0..=8) = self.len(&array).known()
                    && array.container == super::super::value::Container::Array =>
            {
                (0..len as usize).try_fold(earlier, |hash, at| {
                    self.element(&array, Scalar::index(at)).and_then(|element| self.hash(&element, hash))
                })
            }
            scalar => {
                let word: Scalar =
                    self.as_scalar(&scalar).map(|scalar| self.convert(scalar, Sort::int(IntType::U64)))?;
                let turned: Scalar = self.emit.int(IntOp::RotateLeft, earlier, Sort::int(IntType::U32).zero().like(26));
                let mixed: Scalar = self.emit.int(IntOp::Xor, turned, word);
                Ok(self.emit.int(IntOp::WrappingMul, mixed, mixed.like(ODD)))
            }
        }
    }
}

fn tag_of(ordering: &Value) -> Lowered<Value> {
    if let Value::Choice(choice) = ordering { Ok(choice.tag.clone()) } else { unsupported("an ordering of this type") }
}
