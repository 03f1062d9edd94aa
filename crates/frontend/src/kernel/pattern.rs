//! Patterns: whether a value matches, and the names that it then binds.

use super::emit::{Holder, Operand, Scalar};
use super::value::{Mutability, Sequence, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, IntOp};
use syn::punctuated::Punctuated;
use syn::{Pat, RangeLimits, Token};

/// The patterns inside another, each with the place that it applies to.
type Parts<'p> = Vec<(&'p Pat, Value)>;

/// A name in a pattern that is a constant or a variant, going by Rust's naming convention.
fn is_constant(name: &syn::PatIdent) -> bool {
    name.subpat.is_none() && name.ident.to_string().starts_with(char::is_uppercase)
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

impl Lowerer<'_> {
    /// Defines the pattern's names, given that it matches.
    pub fn bind(&mut self, pattern: &Pat, place: Value) -> Lowered<()> {
        match pattern {
            Pat::Ident(name) if is_constant(name) && name.ident != "None" => {
                unsupported("a name in capitals in a pattern")
            }
            Pat::Ident(name) if !is_constant(name) => {
                if let Some((_, inner)) = &name.subpat {
                    self.bind(inner, place.clone())?;
                }
                let value: Value = match (name.by_ref, name.mutability) {
                    (Some(_), None) => place.frozen().borrowed(Mutability::Shared),
                    (Some(_), Some(_)) => self.variable(place)?.borrowed(Mutability::Exclusive),
                    (None, None) => self.load(place)?.frozen(),
                    (None, Some(_)) => self.load(place).and_then(|value| self.variable(value))?,
                };
                if let Value::Cell(Holder { var, .. }) | Value::Scalar(Scalar { operand: Operand::Var(var), .. }) =
                    value
                    && self.emit.terms.vars[var].name.is_empty()
                {
                    self.emit.terms.vars[var].name = name.ident.to_string();
                }
                self.frame.define(name.ident.to_string(), value);
                Ok(())
            }
            Pat::Type(typed) => {
                self.ascribe_type(&place, &typed.ty)?;
                self.bind(&typed.pat, place)
            }
            Pat::Or(choices) if choices.cases.iter().all(|case| matches!(case, Pat::Lit(_) | Pat::Range(_))) => Ok(()),
            Pat::Wild(_) | Pat::Rest(_) | Pat::Lit(_) | Pat::Range(_) | Pat::Ident(_) => Ok(()),
            _ => self.parts(pattern, &place)?.into_iter().try_for_each(|(part, place)| self.bind(part, place)),
        }
    }

    pub fn matches(&mut self, pattern: &Pat, place: &Value) -> Lowered<Scalar> {
        let outer: Scalar = match pattern {
            Pat::Ident(name) if name.ident == "None" => {
                return self.is_present(place).map(|present| self.emit.not(present));
            }
            Pat::Ident(name) if is_constant(name) => return unsupported("a constant in a pattern"),
            Pat::Ident(name) => {
                return name.subpat.as_ref().map_or(Ok(Scalar::bool(true)), |(_, inner)| self.matches(inner, place));
            }
            Pat::Wild(_) | Pat::Rest(_) => return Ok(Scalar::bool(true)),
            Pat::Lit(literal) => {
                return self.compare_with(Comparison::Equal, place, &syn::Expr::Lit(literal.clone()), false);
            }
            Pat::Range(range) => return self.is_within(place, range),
            Pat::Or(choices) => {
                return choices.cases.iter().try_fold(Scalar::bool(false), |any, case| {
                    self.matches(case, place).map(|holds| self.emit.int(IntOp::Or, any, holds))
                });
            }
            Pat::TupleStruct(_) if matches!(place.referent(), Value::Optional(_)) => self.is_present(place)?,
            Pat::Slice(slice) => {
                let len: Scalar = self.len(&place.sequence()?);
                let needed: Scalar = Scalar::index(slice.elems.iter().filter(|part| !is_rest(part)).count());
                let is_open: bool = slice.elems.iter().any(is_rest);
                self.emit.compare(if is_open { Comparison::LessEqual } else { Comparison::Equal }, needed, len)
            }
            _ => Scalar::bool(true),
        };
        self.and_then(outer, &mut |this| {
            this.parts(pattern, place)?.into_iter().try_fold(Scalar::bool(true), |all, (part, place)| {
                this.and_then(all, &mut |this| this.matches(part, &place))
            })
        })
    }

    fn is_present(&mut self, place: &Value) -> Lowered<Scalar> {
        let Value::Optional(optional) = place.referent() else { return unsupported("a pattern of this type") };
        self.as_scalar(&optional.present)
    }

    fn compare_with(
        &mut self,
        comparison: Comparison,
        place: &Value,
        bound: &syn::Expr,
        is_lower: bool,
    ) -> Lowered<Scalar> {
        let (value, bound): (Scalar, Scalar) = (self.as_scalar(place)?, self.scalar(bound)?);
        self.emit.unify(value.sort, bound.sort)?;
        Ok(if is_lower {
            self.emit.compare(comparison, bound, value)
        } else {
            self.emit.compare(comparison, value, bound)
        })
    }

    fn is_within(&mut self, place: &Value, range: &syn::ExprRange) -> Lowered<Scalar> {
        let upper: Comparison =
            if matches!(range.limits, RangeLimits::Closed(_)) { Comparison::LessEqual } else { Comparison::Less };
        let mut holds: Scalar = Scalar::bool(true);
        for (bound, comparison, is_lower) in [(&range.start, Comparison::LessEqual, true), (&range.end, upper, false)] {
            if let Some(bound) = bound {
                let inside: Scalar = self.compare_with(comparison, place, bound, is_lower)?;
                holds = self.emit.int(IntOp::And, holds, inside);
            }
        }
        Ok(holds)
    }

    fn parts<'p>(&mut self, pattern: &'p Pat, place: &Value) -> Lowered<Parts<'p>> {
        let parts: Parts<'p> = match (pattern, place.referent()) {
            (Pat::Paren(paren), _) => return Ok(vec![(&*paren.pat, place.clone())]),
            (Pat::Reference(reference), _) => return Ok(vec![(&*reference.pat, dereferenced(place))]),
            (Pat::TupleStruct(variant), Value::Optional(optional)) if variant.elems.len() == 1 => {
                vec![(&variant.elems[0], self.payload(&optional)?)]
            }
            (
                Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }),
                Value::Record(_, fields),
            ) => {
                let rest: usize = elems.iter().position(is_rest).unwrap_or(elems.len());
                if rest == elems.len() && rest != fields.len() {
                    return unsupported("a pattern with the wrong number of fields");
                }
                let fields: Vec<Value> = fields.into_iter().map(|(_, field)| field).collect();
                let after = elems.iter().skip(rest + 1).rev().zip(fields.iter().rev().cloned());
                elems.iter().take(rest).zip(fields.iter().cloned()).chain(after).collect()
            }
            (Pat::Struct(named), Value::Record(..)) => named
                .fields
                .iter()
                .map(|field| Ok((&*field.pat, place.field(&field.member)?)))
                .collect::<Lowered<_>>()?,
            (Pat::Slice(slice), Value::Sequence(sequence)) => self.elements(&slice.elems, &sequence),
            _ => return unsupported("this pattern"),
        };
        // Matching through a reference binds by reference.
        Ok(match mutability_through(place) {
            Some(mutability) => parts.into_iter().map(|(part, place)| (part, place.borrowed(mutability))).collect(),
            None => parts,
        })
    }

    fn elements<'p>(&mut self, patterns: &'p Punctuated<Pat, Token![,]>, sequence: &Sequence) -> Parts<'p> {
        let (len, rest): (Scalar, Option<usize>) = (self.len(sequence), patterns.iter().position(is_rest));
        let part = |(at, pattern): (usize, &'p Pat)| {
            let place: Value = match rest {
                Some(rest) if at == rest => {
                    let left: Scalar = self.emit.int(IntOp::Sub, len, Scalar::index(patterns.len() - 1));
                    let window: Sequence = self.window(sequence, Scalar::index(at), left);
                    let is_array: bool = sequence.container == super::value::Container::Array;
                    Value::Sequence(if is_array {
                        Sequence { container: sequence.container, ..window }
                    } else {
                        window
                    })
                }
                Some(rest) if at > rest => {
                    let index: Scalar = self.emit.int(IntOp::Sub, len, Scalar::index(patterns.len() - at));
                    self.element(sequence, index)
                }
                _ => self.element(sequence, Scalar::index(at)),
            };
            (pattern, place)
        };
        patterns.iter().enumerate().map(part).collect()
    }
}

/// `*value`. A shared reference that went through a branch or a `Vec` has already become its referent.
pub fn dereferenced(value: &Value) -> Value {
    if let Value::Ref(_, inner) = value { Value::clone(inner) } else { value.clone() }
}

fn mutability_through(value: &Value) -> Option<Mutability> {
    let Value::Ref(outer, inner) = value else { return None };
    Some(if mutability_through(inner) == Some(Mutability::Shared) { Mutability::Shared } else { *outer })
}
