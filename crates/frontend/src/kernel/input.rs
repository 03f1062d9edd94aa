//! Data that a kernel reads in place: its parameters, and constants from outside.

use super::Lowerer;
use super::emit::{Holder, Operand, Scalar, Sort};
use super::shape::{Extent, Shape};
use super::value::{Mutability, Owner, Sequence, Storage, Table, Value};
use adjoin_ir::{Op, Type, Var};
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::rc::Rc;
use syn::Member;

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
    /// `*`
    Deref,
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
}

impl Lowerer<'_> {
    pub fn root(&mut self, root: Root, shape: &Shape) -> Value {
        let known = self.roots.iter().position(|other| match (other, &root) {
            (Root::Constant(other), Root::Constant(path)) => other.to_string() == path.to_string(),
            _ => false,
        });
        let root: usize = known.unwrap_or_else(|| {
            self.roots.push(root);
            self.roots.len() - 1
        });
        self.outside(Origin { root, path: Vec::new() }, &[], shape)
    }

    fn input(&mut self, origin: Origin, sort: Sort, is_length: bool) -> Holder {
        if let Some(input) = self.inputs.iter().find(|input| input.origin == origin) {
            return Holder { var: input.var, sort };
        }
        let is_table: bool = is_length || origin.rank() > 0;
        let holder: Holder = self.emit.variable("", if is_table { Type::Table } else { Type::Value }, sort);
        self.inputs.push(Input { var: holder.var, origin, is_length });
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
    pub fn outside(&mut self, origin: Origin, indices: &[Scalar], shape: &Shape) -> Value {
        match shape {
            Shape::Scalar(sort) => {
                let input: Holder = self.input(origin, *sort, false);
                if indices.is_empty() { input.name().into() } else { Value::Element(input, indices.to_vec()) }
            }
            Shape::Pointer(inner) => {
                self.outside(origin.then(Step::Deref), indices, inner).borrowed(Mutability::Shared)
            }
            Shape::Record(name, fields) => {
                for member in name.iter().flat_map(|&entry| self.constant_fields(entry)).collect::<Vec<Member>>() {
                    self.constant_parts.push(origin.then(Step::Field(member)));
                }
                let field = |(member, shape): &(Member, Shape)| {
                    (member.clone(), self.outside(origin.then(Step::Field(member.clone())), indices, shape))
                };
                Value::Record(*name, fields.iter().map(field).collect())
            }
            Shape::Sequence(container, extent, element) => {
                let known: Option<usize> = if let Extent::Known(len) = extent { Some(*len) } else { None };
                let len: Scalar = known.map(Scalar::index).unwrap_or_else(|| {
                    let lengths: Holder = self.input(origin.clone(), Sort::INDEX, true);
                    self.emit.apply(Op::Length, &[&[lengths.name()], indices].concat(), Sort::INDEX)
                });
                let table = Table {
                    origin: origin.then(Step::Index(known)),
                    indices: indices.to_vec(),
                    element: Shape::clone(element),
                    len,
                };
                Value::Sequence(Sequence::whole(Storage::Table(Rc::new(table)), len, *container, Owner::Frozen))
            }
            Shape::Optional(_) | Shape::Exclusive(_) | Shape::Inferred | Shape::Foreign => Value::Foreign,
        }
    }

    /// The value as an argument of a call before the kernel, if it is constant and exists by then.
    pub fn argument(&self, value: &Value) -> Option<Argument> {
        let is_constant = |origin: &Origin| !matches!(self.roots[origin.root], Root::Parameter(_));
        match value {
            Value::Scalar(scalar) => match (scalar.operand, scalar.sort) {
                (Operand::Whole(value), Sort::Bool) => Some(Argument::Literal((value != 0).to_token_stream())),
                (Operand::Whole(value), _) => {
                    Some(Argument::Literal(proc_macro2::Literal::i128_unsuffixed(value).to_token_stream()))
                }
                (Operand::Float(value), _) => value.is_finite().then(|| Argument::Literal(value.to_token_stream())),
                (Operand::Var(var), sort) => {
                    let origin: &Origin = &self.inputs.iter().find(|input| input.var == var)?.origin;
                    (sort != Sort::Float || is_constant(origin)).then(|| Argument::Copied(origin.clone()))
                }
            },
            Value::Ref(Mutability::Shared, inner) if let Value::Sequence(sequence) = &**inner => {
                let mut origin: Origin =
                    sequence.as_whole_table().filter(|table| table.indices.is_empty())?.origin.clone();
                origin.path.pop();
                is_constant(&origin).then_some(Argument::Borrowed(origin))
            }
            _ => None,
        }
    }
}
