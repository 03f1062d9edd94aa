//! Patterns: whether a value matches, and the names that it then binds.

use super::emit::{Holder, Operand, Scalar};
use super::shape::Shape;
use super::source::{Namespace, Resolved};
use super::value::{Access, Container, Sequence, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, IntOp};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, Pat, RangeLimits, Token};

/// The patterns inside another, each with the place that it applies to.
type Parts<'p> = Vec<(&'p Pat, Value)>;

/// Whether a name in a pattern may be a constant or a variant, going by Rust's naming convention.
fn is_capitalized(name: &syn::PatIdent) -> bool {
    name.subpat.is_none() && name.mutability.is_none() && name.ident.to_string().starts_with(char::is_uppercase)
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(name) => name.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        other => matches!(other, Pat::Rest(_)),
    }
}

/// The names that a pattern binds.
#[derive(Default)]
struct Bindings<'p>(Vec<&'p syn::PatIdent>);

impl<'p> Visit<'p> for Bindings<'p> {
    fn visit_pat_ident(&mut self, name: &'p syn::PatIdent) {
        self.0.extend(Some(name).filter(|name| !is_capitalized(name)));
        syn::visit::visit_pat_ident(self, name);
    }
}

impl Lowerer<'_> {
    /// Defines the pattern's names, given that it matches.
    pub fn bind(&mut self, pattern: &Pat, place: Value) -> Lowered<()> {
        self.bind_names(pattern, place, false)
    }

    /// A guard only looks at what its pattern binds, since a later arm may be the one that is taken.
    pub fn bind_for_guard(&mut self, pattern: &Pat, place: Value) -> Lowered<()> {
        self.bind_names(pattern, place, true)
    }

    fn bind_names(&mut self, pattern: &Pat, place: Value, only_looks: bool) -> Lowered<()> {
        match pattern {
            Pat::Ident(name) if is_capitalized(name) && self.is_item(&name.ident) => Ok(()),
            Pat::Ident(name) => self.bind_name(name, place, only_looks),
            Pat::Type(typed) => {
                let shape: Shape = self.shape(&typed.ty);
                self.coerce(place, &shape).and_then(|place| self.bind_names(&typed.pat, place, only_looks))
            }
            Pat::Or(choices) => self.bind_either(&Vec::from_iter(&choices.cases), &place, only_looks),
            Pat::Wild(_) | Pat::Rest(_) | Pat::Lit(_) | Pat::Range(_) | Pat::Path(_) => Ok(()),
            _ => self
                .parts(pattern, &place)?
                .into_iter()
                .try_for_each(|(part, place)| self.bind_names(part, place, only_looks)),
        }
    }

    fn is_item(&self, name: &syn::Ident) -> bool {
        let resolved: Resolved = self.items.resolve(self.frame.context.module, &[name.to_string()], Namespace::Values);
        !matches!(resolved, Resolved::Outside(path) if path.len() == 1)
    }

    fn bind_name(&mut self, name: &syn::PatIdent, place: Value, only_looks: bool) -> Lowered<()> {
        if let Some((_, inner)) = &name.subpat {
            self.bind_names(inner, place.clone(), only_looks)?;
        }
        let value: Value = match (name.by_ref, name.mutability) {
            (Some(_), Some(_)) if !only_looks => self.variable(place)?.borrowed(Access::Exclusive),
            (Some(_), _) => place.borrowed(Access::Shared),
            (None, _) if only_looks => place.frozen(),
            (None, None) => self.load(place)?.frozen(),
            (None, Some(_)) => self.load(place).and_then(|value| self.variable(value))?,
        };
        if let Value::Cell(Holder { var, .. }) | Value::Scalar(Scalar { operand: Operand::Var(var), .. }) = value
            && self.emit.terms.vars[var].name.is_empty()
        {
            self.emit.terms.vars[var].name = name.ident.to_string();
        }
        self.frame.define(name.ident.to_string(), value);
        Ok(())
    }

    fn bind_either(&mut self, cases: &[&Pat], place: &Value, only_looks: bool) -> Lowered<()> {
        let mut names: Bindings = Bindings::default();
        names.visit_pat(cases[0]);
        if names.0.is_empty() {
            return Ok(());
        }
        let values: Value = self.bound_by_first(cases, &names.0, place, only_looks)?;
        for (at, name) in names.0.iter().enumerate() {
            let value: Value = values.field(&at.into())?;
            let value: Value =
                if name.mutability.is_some() && name.by_ref.is_none() { self.variable(value)? } else { value.frozen() };
            self.frame.define(name.ident.to_string(), value);
        }
        Ok(())
    }

    /// A tuple of what the first case that matches binds to the names.
    fn bound_by_first(
        &mut self,
        cases: &[&Pat],
        names: &[&syn::PatIdent],
        place: &Value,
        only_looks: bool,
    ) -> Lowered<Value> {
        let holds: Scalar = if cases.len() == 1 { Scalar::bool(true) } else { self.matches(cases[0], place)? };
        self.branch(holds, &mut |this, holds| {
            if !holds {
                return this.nested(|this| this.bound_by_first(&cases[1..], names, place, only_looks));
            }
            this.bind_names(cases[0], place.clone(), only_looks)?;
            let values =
                names.iter().map(|name| this.frame.lookup(&name.ident.to_string()).cloned().unwrap_or(Value::Foreign));
            let values: Value = Value::tuple(values);
            this.copy(values)
        })
    }

    pub fn matches(&mut self, pattern: &Pat, place: &Value) -> Lowered<Scalar> {
        let outer: Scalar = match pattern {
            Pat::Ident(name) if is_capitalized(name) => return self.is_constant(place, &[&name.ident.clone().into()]),
            Pat::Path(path) if path.qself.is_none() => {
                return self.is_constant(place, &Vec::from_iter(&path.path.segments));
            }
            Pat::Ident(name) => {
                return name.subpat.as_ref().map_or(Ok(Scalar::bool(true)), |(_, inner)| self.matches(inner, place));
            }
            Pat::Wild(_) | Pat::Rest(_) => return Ok(Scalar::bool(true)),
            Pat::Lit(literal) => return self.compare_with("eq", place, &Expr::Lit(literal.clone())),
            Pat::Range(range) => return self.is_within(place, range),
            Pat::Or(choices) => {
                return choices.cases.iter().try_fold(Scalar::bool(false), |any, case| {
                    self.matches(case, place).map(|holds| self.emit.int(IntOp::Or, any, holds))
                });
            }
            Pat::TupleStruct(syn::PatTupleStruct { path, .. }) | Pat::Struct(syn::PatStruct { path, .. })
                if let Value::Choice(choice) = self.matched(place)? =>
            {
                self.variant_of(path, &choice).and_then(|variant| self.is_variant(&choice, variant))?
            }
            Pat::Slice(slice) => {
                let len: Scalar = self.sequence(place).map(|sequence| self.len(&sequence))?;
                let needed: Scalar = Scalar::index(slice.elems.iter().filter(|part| !is_rest(part)).count());
                let is_open: bool = slice.elems.iter().any(is_rest);
                self.emit.compare(if is_open { Comparison::LessEqual } else { Comparison::Equal }, needed, len)
            }
            _ => Scalar::bool(true),
        };
        if !is_refutable_inside(pattern) {
            return Ok(outer);
        }
        self.and_then(outer, &mut |this| {
            this.parts(pattern, place)?.into_iter().try_fold(Scalar::bool(true), |all, (part, place)| {
                this.and_then(all, &mut |this| this.matches(part, &place))
            })
        })
    }

    fn variant_of(&mut self, path: &syn::Path, choice: &super::value::Choice) -> Lowered<usize> {
        match self.constructor(path)? {
            (named, variant) if named.entry == choice.named.entry => Ok(variant),
            _ => unsupported("a pattern of this type"),
        }
    }

    fn is_constant(&mut self, place: &Value, path: &[&syn::PathSegment]) -> Lowered<Scalar> {
        match (self.named_value(path, &Shape::Inferred)?, self.matched(place)?) {
            (Value::Choice(unit), Value::Choice(choice))
                if let [variant] = unit.possible()[..]
                    && unit.named.entry == choice.named.entry
                    && unit.payloads[variant].as_ref().is_some_and(|payload| payload.fields() == 0) =>
            {
                self.is_variant(&choice, variant)
            }
            (Value::Record(Some(_), fields), _) if fields.is_empty() => Ok(Scalar::bool(true)),
            (Value::Function(_), _) => unsupported("a name in capitals in a pattern"),
            (constant, _) => self.comparison("eq", place, &constant),
        }
    }

    fn compare_with(&mut self, method: &str, place: &Value, bound: &Expr) -> Lowered<Scalar> {
        self.value(bound).and_then(|bound| self.comparison(method, place, &bound))
    }

    fn is_within(&mut self, place: &Value, range: &syn::ExprRange) -> Lowered<Scalar> {
        let upper: &str = if matches!(range.limits, RangeLimits::Closed(_)) { "le" } else { "lt" };
        let mut holds: Scalar = Scalar::bool(true);
        for (bound, method) in [(&range.start, "ge"), (&range.end, upper)] {
            if let Some(bound) = bound {
                let inside: Scalar = self.compare_with(method, place, bound)?;
                holds = self.emit.int(IntOp::And, holds, inside);
            }
        }
        Ok(holds)
    }

    /// The place that a pattern looks into. Of several, all that are shared can be copied into one.
    fn matched(&mut self, place: &Value) -> Lowered<Value> {
        match self.target(place)? {
            Value::Stored(stored)
                if stored.is_shared() && !matches!(stored.shape().referent(), Shape::Sequence(..)) =>
            {
                self.distribute(&stored, &mut |this, one| this.target(&one).and_then(|target| this.copy(target)))
                    .map(Value::frozen)
            }
            target => Ok(target),
        }
    }

    /// How a pattern that looks through references binds.
    fn access_through(&mut self, place: &Value) -> Lowered<Option<Access>> {
        let (mut shape, mut access): (Shape, Option<Access>) = (self.opened(place.clone())?.shape(), None);
        while let Shape::Pointer(outer, inner) = shape.found().clone() {
            access = Some(if access == Some(Access::Shared) { Access::Shared } else { outer });
            shape = Shape::clone(&inner);
        }
        Ok(access)
    }

    fn parts<'p>(&mut self, pattern: &'p Pat, place: &Value) -> Lowered<Parts<'p>> {
        let whole: Value = match pattern {
            Pat::Paren(paren) => return Ok(vec![(&*paren.pat, place.clone())]),
            Pat::Reference(reference) => return Ok(vec![(&*reference.pat, self.dereferenced(place)?)]),
            Pat::TupleStruct(syn::PatTupleStruct { path, .. }) | Pat::Struct(syn::PatStruct { path, .. }) => {
                match self.matched(place)? {
                    Value::Choice(choice) => {
                        self.variant_of(path, &choice).and_then(|variant| self.payload(&choice, variant))?
                    }
                    record => record,
                }
            }
            _ => self.matched(place)?,
        };
        let parts: Parts<'p> = match (pattern, whole) {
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
            (Pat::Struct(named), whole @ Value::Record(..)) => named
                .fields
                .iter()
                .map(|field| Ok((&*field.pat, whole.field(&field.member)?)))
                .collect::<Lowered<_>>()?,
            (Pat::Slice(slice), Value::Sequence(sequence)) => self.elements(&slice.elems, &sequence)?,
            _ => return unsupported("this pattern"),
        };
        // Matching through a reference binds by reference.
        Ok(match self.access_through(place)? {
            Some(access) => parts.into_iter().map(|(part, place)| (part, place.borrowed(access))).collect(),
            None => parts,
        })
    }

    fn elements<'p>(&mut self, patterns: &'p Punctuated<Pat, Token![,]>, sequence: &Sequence) -> Lowered<Parts<'p>> {
        let (len, rest): (Scalar, Option<usize>) = (self.len(sequence), patterns.iter().position(is_rest));
        let part = |(at, pattern): (usize, &'p Pat)| {
            let place: Value = match rest {
                Some(rest) if at == rest => {
                    let left: Scalar = self.emit.int(IntOp::Sub, len, Scalar::index(patterns.len() - 1));
                    let window: Sequence = self.window(sequence, Scalar::index(at), left);
                    let is_array: bool = sequence.container == Container::Array;
                    Value::Sequence(if is_array {
                        Sequence { container: sequence.container, ..window }
                    } else {
                        window
                    })
                }
                Some(rest) if at > rest => {
                    let index: Scalar = self.emit.int(IntOp::Sub, len, Scalar::index(patterns.len() - at));
                    self.element(sequence, index)?
                }
                _ => self.element(sequence, Scalar::index(at))?,
            };
            Ok((pattern, place))
        };
        patterns.iter().enumerate().map(part).collect()
    }
}

/// Whether any pattern inside this one may fail to match.
fn is_refutable_inside(pattern: &Pat) -> bool {
    let is_refutable = |part: &Pat| match part {
        Pat::Ident(name) => name.subpat.is_some() || is_capitalized(name),
        Pat::Tuple(_) | Pat::Reference(_) => is_refutable_inside(part),
        other => !matches!(other, Pat::Wild(_) | Pat::Rest(_)),
    };
    match pattern {
        Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
            elems.iter().any(is_refutable)
        }
        Pat::Struct(named) => named.fields.iter().any(|field| is_refutable(&field.pat)),
        Pat::Reference(reference) => is_refutable(&reference.pat),
        _ => true,
    }
}
