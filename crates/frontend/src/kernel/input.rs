//! Data that a kernel reads in place: its parameters, and constants from outside.

use super::emit::{Holder, Scalar, Sort};
use super::shape::{Named, Shape};
use super::source::PRELUDE;
use super::value::{Access, Choice, Owner, Sequence, Storage, Table, Value};
use super::{Lowered, Lowerer};
use adjoin_ir::{Comparison, Op, Type, Var};
use proc_macro2::TokenStream;
use std::rc::Rc;
use syn::Member;

/// How many steps may lead to an input. It also ends recursive types.
const PATH_LENGTH: usize = 10;

/// A Rust value that exists before the kernel starts.
#[derive(Clone, Debug)]
pub enum Root {
    /// The function's parameter at this position, counting `self`.
    Parameter(usize),
    /// A `const` or a `static`, by its path.
    Constant(TokenStream),
    /// The result of a call of plain code, which is made once, before the kernel.
    Call(TokenStream, Vec<Argument>),
}

/// An argument of a [`Root::Call`].
#[derive(Clone, Debug)]
pub enum Argument {
    /// A literal.
    Literal(TokenStream),
    /// A scalar of an earlier root.
    Copied(Origin),
    /// A reference to a sequence of an earlier root.
    Borrowed(Origin),
}

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// `.member`
    Field(Member),
    /// `[index]`, with the length if the type gives it.
    Index(Option<usize>),
    /// `[index]`, for a constant index.
    At(usize),
    /// `*`
    Deref,
    /// `as usize`, on an enum without fields.
    Tag,
    /// `.is_some()`
    Presence,
    /// `.unwrap_or_default()`
    Payload,
}

/// The way from a root to some part of it, with the indices left open.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// An index into the kernel's roots.
    pub root: usize,
    /// The steps from there.
    pub path: Vec<Step>,
}

impl Origin {
    pub(super) fn then(&self, step: Step) -> Self {
        Self { root: self.root, path: [self.path.as_slice(), &[step]].concat() }
    }

    /// Whether `part` leads to this value or into it.
    pub fn contains(&self, part: &Self) -> bool {
        self.root == part.root && part.path.starts_with(&self.path)
    }

    /// How many indices it takes.
    pub fn rank(&self) -> usize {
        self.path.iter().filter(|step| matches!(step, Step::Index(_))).count()
    }
}

/// A formal of the kernel: a scalar, or a table of scalars or of lengths.
#[derive(Clone, Debug)]
pub struct Input {
    /// The kernel's name for it.
    pub var: Var,
    /// Where it comes from.
    pub origin: Origin,
    /// Whether the origin leads to a sequence, of which the kernel asks only the length.
    pub is_length: bool,
    /// Whether the caller has it as `f32`.
    pub is_single: bool,
}

impl Lowerer<'_> {
    pub fn root(&mut self, root: Root, shape: &Shape) -> Lowered<Value> {
        self.roots.push(root);
        self.outside(Origin { root: self.roots.len() - 1, path: Vec::new() }, &[], shape)
    }

    fn input(&mut self, origin: Origin, sort: Sort, is_length: bool) -> Holder {
        if let Some(input) = self.inputs.iter().find(|input| input.origin == origin) {
            return Holder { var: input.var, sort };
        }
        let is_table: bool = is_length || origin.rank() > 0;
        let holder: Holder = self.emit.variable("", if is_table { Type::Table } else { Type::Value }, sort);
        self.inputs.push(Input { var: holder.var, origin, is_length, is_single: sort == Sort::SINGLE });
        holder
    }

    /// Names each input after its parameter, for those who read the terms.
    pub fn name_inputs(&mut self, signature: &syn::Signature) {
        for input in &self.inputs {
            if let Root::Parameter(position) = self.roots[input.origin.root]
                && let syn::FnArg::Typed(typed) = &signature.inputs[position]
                && let syn::Pat::Ident(name) = &*typed.pat
            {
                let suffix: &str = if input.is_length { "_shape" } else { "" };
                self.emit.terms.vars[input.var].name = format!("{}{suffix}", name.ident);
            }
        }
    }

    /// The place that `origin` and `indices` lead to.
    pub fn outside(&mut self, origin: Origin, indices: &[Scalar], shape: &Shape) -> Lowered<Value> {
        self.spend(1)?;
        Ok(match shape.found() {
            _ if origin.path.len() > PATH_LENGTH => Value::Foreign,
            Shape::Scalar(sort) => {
                let input: Holder = self.input(origin, *sort, false);
                if indices.is_empty() { input.name().into() } else { Value::Element(input, indices.to_vec()) }
            }
            Shape::Pointer(access, inner) if *access != Access::Exclusive => {
                self.outside(origin.then(Step::Deref), indices, inner)?.borrowed(*access)
            }
            Shape::Record(fields) => {
                let field = |(member, shape): &(Member, Shape)| {
                    Ok((member.clone(), self.outside(origin.then(Step::Field(member.clone())), indices, shape)?))
                };
                Value::Record(None, fields.iter().map(field).collect::<Lowered<_>>()?)
            }
            text if self.is_standard_type(text, "String") => self.unknown_text(),
            Shape::Named(named) if self.is_numbered(named, self.is_parameter(&origin)) => {
                let definition = self.definition(named)?;
                let number: Value = self.outside(origin.then(Step::Tag), indices, &Shape::Scalar(Sort::INDEX))?;
                let mut tag: Scalar = self.as_scalar(&number)?;
                if definition.tag(0).sort == Sort::Bool {
                    tag = self.emit.compare(Comparison::Less, Scalar::index(0), tag);
                }
                let payloads: Vec<Option<Value>> = vec![Some(Value::UNIT); definition.variants.len()];
                Value::Choice(Rc::new(Choice { named: named.clone(), tag: tag.into(), payloads }))
            }
            // The gradient of a float that may be absent has no place to be written to.
            option
                if let Some(payload) = self.optional_scalar(option)
                    && (!payload.is_float() || self.is_constant_part(&origin)) =>
            {
                let present: Value = self.outside(origin.then(Step::Presence), indices, &Shape::Scalar(Sort::Bool))?;
                let (present, payload): (Scalar, Value) =
                    (self.as_scalar(&present)?, self.outside(origin.then(Step::Payload), indices, &payload)?);
                self.load(payload).map(|payload| self.optional(present, payload))?
            }
            Shape::Named(named) if self.is_plain_struct(named) => {
                let mut fields: Vec<(Member, Value)> = Vec::new();
                for field in &self.definition(named)?.variants[0].fields {
                    let origin: Origin = origin.then(Step::Field(field.member.clone()));
                    self.constant_parts.extend(field.is_constant.then(|| origin.clone()));
                    let value: Value =
                        if field.is_visible { self.outside(origin, indices, &field.shape)? } else { Value::Foreign };
                    fields.push((field.member.clone(), value));
                }
                Value::Record(Some(named.clone()), fields)
            }
            Shape::Sequence(container, extent, element) => {
                let known: Option<usize> = extent.known_count();
                let len: Scalar = known.map(Scalar::index).unwrap_or_else(|| {
                    let lengths: Holder = self.input(origin.clone(), Sort::INDEX, true);
                    self.emit.apply(Op::Length, &[&[lengths.name()], indices].concat(), Sort::INDEX)
                });
                // This is how the function's own const parameters get their values.
                if self.emit.depth() == 0 && indices.is_empty() {
                    self.suggest(&Shape::Count(len), extent);
                }
                let (origin, element): (Origin, Shape) = (origin.then(Step::Index(known)), Shape::clone(element));
                let table = Table { origin, indices: indices.to_vec(), element, len };
                Value::Sequence(Sequence::whole(Storage::Table(Rc::new(table)), len, *container, Owner::Frozen))
            }
            _ => Value::Foreign,
        })
    }

    fn is_parameter(&self, origin: &Origin) -> bool {
        matches!(self.roots[origin.root], Root::Parameter(_))
    }

    fn is_constant_part(&self, origin: &Origin) -> bool {
        !self.is_parameter(origin) || self.constant_parts.iter().any(|part| part.contains(origin))
    }

    /// The `T` of an `Option<T>` that holds one scalar.
    fn optional_scalar(&self, shape: &Shape) -> Option<Shape> {
        let Shape::Named(named) = shape.found() else { return None };
        named
            .arguments
            .first()
            .filter(|payload| self.is_standard_type(shape, "Option") && matches!(payload.found(), Shape::Scalar(_)))
            .cloned()
    }

    /// Whether it is an enum whose variants a cast numbers from 0. That may not hold for its twin, if it has one.
    fn is_numbered(&mut self, named: &Named, may_be_twin: bool) -> bool {
        let (Ok(definition), Some(item)) = (self.definition(named), self.items.item(named.entry)) else { return false };
        let syn::Item::Enum(written) = &*item else { return false };
        let has_twin =
            || definition.derives("Differentiable") || self.items.has_marked_impl(named.entry, &written.ident);
        definition.derives("Copy")
            && definition.variants.iter().all(|variant| variant.is_unit && variant.discriminant.is_none())
            && !(may_be_twin && has_twin())
    }

    /// Whether it is a struct whose fields are those of its definition here, which is not so for most of the prelude.
    fn is_plain_struct(&mut self, named: &Named) -> bool {
        (named.entry.file != PRELUDE.file || named.entry == self.items.standard("Range"))
            && self.definition(named).is_ok_and(|definition| !definition.is_enum)
    }

    /// Whether all of a value from outside can be read in place.
    pub fn is_readable(&mut self, shape: &Shape) -> bool {
        let all = |this: &mut Self| {
            Ok(match shape.found() {
                Shape::Scalar(_) => true,
                Shape::Named(named) if this.is_numbered(named, false) || this.optional_scalar(shape).is_some() => true,
                Shape::Record(fields) => fields.iter().all(|(_, field)| this.is_readable(field)),
                Shape::Pointer(_, inner) | Shape::Sequence(_, _, inner) => this.is_readable(inner),
                Shape::Named(named) if this.is_plain_struct(named) => this.definition(named)?.variants[0]
                    .fields
                    .iter()
                    .all(|field| field.is_visible && this.is_readable(&field.shape)),
                _ => false,
            })
        };
        self.nested(all).unwrap_or(false)
    }

    /// Whether an element of a table can be named without reading anything, so that its index may be out of bounds.
    pub fn is_flat(&mut self, shape: &Shape) -> bool {
        match shape.found() {
            Shape::Scalar(_) => true,
            Shape::Record(fields) => fields.iter().all(|(_, field)| self.is_flat(field)),
            Shape::Sequence(_, extent, _) => extent.known_count().is_some(),
            Shape::Named(named) if self.is_plain_struct(named) => {
                self.definition(named).is_ok_and(|definition| self.is_flat(&definition.variants[0].shape()))
            }
            _ => false,
        }
    }
}
