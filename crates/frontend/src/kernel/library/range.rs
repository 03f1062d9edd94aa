//! Ranges, which are structs of the prelude.

use super::super::emit::{Scalar, Sort};
use super::super::shape::Shape;
use super::super::value::Value;
use super::super::{Lowered, Lowerer, unsupported};
use super::Iteration;
use adjoin_ir::{Comparison, IntOp};
use syn::RangeLimits;

/// Each type of range, and whether it has a start, has an end, and includes the end.
const RANGES: [(&str, [bool; 3]); 6] = [
    ("Range", [true, true, false]),
    ("RangeInclusive", [true, true, true]),
    ("RangeFrom", [true, false, false]),
    ("RangeTo", [false, true, false]),
    ("RangeToInclusive", [false, true, true]),
    ("RangeFull", [false, false, false]),
];

#[derive(Clone, Copy)]
pub struct Range {
    pub start: Option<Scalar>,
    pub end: Option<Scalar>,
    pub is_inclusive: bool,
}

impl Lowerer<'_> {
    pub fn range(&mut self, syntax: &syn::ExprRange) -> Lowered<Value> {
        let form: [bool; 3] =
            [syntax.start.is_some(), syntax.end.is_some(), matches!(syntax.limits, RangeLimits::Closed(_))];
        let Some((name, _)) = RANGES.iter().find(|(_, own)| *own == form) else { return unsupported("this range") };
        let (mut fields, bound): (Vec<(syn::Member, Value)>, Shape) = (Vec::new(), Shape::open());
        for (field, syntax) in [("start", &syntax.start), ("end", &syntax.end)] {
            if let Some(syntax) = syntax {
                let value: Value = self.scalar(syntax)?.into();
                self.ascribe(&value, &bound)?;
                fields.push((syn::Ident::new(field, proc_macro2::Span::call_site()).into(), value));
            }
        }
        let named = if fields.is_empty() { self.standard_type(name, []) } else { self.standard_type(name, [bound]) };
        Ok(Value::Record(Some(named), fields))
    }

    pub fn as_range(&mut self, value: &Value) -> Lowered<Option<Range>> {
        let Value::Record(Some(named), fields) = value else { return Ok(None) };
        let Some(&(_, [has_start, has_end, is_inclusive])) =
            RANGES.iter().find(|(name, _)| self.items.standard(name) == named.entry)
        else {
            return Ok(None);
        };
        let bounds: Vec<Scalar> = fields.iter().map(|(_, bound)| self.as_scalar(bound)).collect::<Lowered<_>>()?;
        let (start, end) = (bounds.first().copied().filter(|_| has_start), bounds.last().copied().filter(|_| has_end));
        Ok(Some(Range { start, end, is_inclusive }))
    }

    pub fn range_items(&mut self, range: Range) -> Lowered<Iteration> {
        let Some(start @ Scalar { sort: Sort::Int(_), .. }) = range.start else {
            return unsupported("a loop over this range");
        };
        let item = move |this: &mut Lowerer<'_>, index: Scalar| {
            let offset: Scalar = this.convert(index, start.sort);
            Ok(this.emit.int(IntOp::WrappingAdd, start, offset).into())
        };
        let Some(end) = range.end else { return Ok(self.endless(item)) };
        // The distance is taken modulo 2⁶⁴, where it is right even if it does not fit the range's own type.
        let [first, bound]: [Scalar; 2] = [start, end].map(|bound| self.convert(bound, Sort::INDEX));
        if let (Some(first), Some(bound)) = (first.known(), bound.known()) {
            return Ok(Iteration::indexed(
                Scalar::index((bound - first + i128::from(range.is_inclusive)).max(0) as usize),
                item,
            ));
        }
        let (mut len, mut comparison): (Scalar, Comparison) =
            (self.emit.int(IntOp::WrappingSub, bound, first), Comparison::Less);
        if range.is_inclusive {
            (len, comparison) = (self.emit.int(IntOp::WrappingAdd, len, Scalar::index(1)), Comparison::LessEqual);
        }
        let has_any: Scalar = self.emit.compare(comparison, start, end);
        Ok(Iteration::indexed(self.emit.select(has_any, len, Scalar::index(0)), item))
    }
}
