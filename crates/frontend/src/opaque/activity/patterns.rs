//! The patterns that bind variables, and the statements and parameters that have them.

use super::plan::address;
use super::wants::Want;
use super::{Analysis, Annotation, Crossing, Reuse, Source, Value};
use crate::opaque::syntax::{bare, bindings, is_binding, is_float_pattern, is_place, last_name, mentions};
use crate::opaque::types::{Passing, flow_of, is_iterator, passing_of, resists_conversion};
use crate::opaque::{Flow, Meaning};
use proc_macro2::Ident;
use syn::{Expr, Local, Pat, Type};

impl<'ast> Analysis<'ast> {
    pub(super) fn bind_receiver(&mut self, receiver: &syn::Receiver) {
        let name: Ident = Ident::new("self", receiver.self_token.span);
        self.declare(address(receiver), &name, Flow::Named.into(), Source::declared(self.names, &receiver.ty));
    }

    /// Binds a parameter of a closure that is a twin. Without a type it has the flow `inferred`.
    pub(super) fn bind_twin_parameter(&mut self, parameter: &Pat, inferred: Flow) {
        if let Pat::Type(typed) = parameter {
            self.plan.annotations.insert(address(&*typed.ty), Annotation::Twin);
            self.bind(&typed.pat, &flow_of(&typed.ty).into(), &Source::declared(self.names, &typed.ty));
        } else {
            self.bind(parameter, &inferred.into(), &Source { is_writable: true, ..Source::default() });
        }
    }

    /// Binds the variables of a pattern to the parts of a value.
    pub(super) fn bind(&mut self, pattern: &Pat, value: &Value, source: &Source) {
        let is_plain: bool = value.flow.is_plain();
        let names_type: bool = matches!(pattern, Pat::Struct(_) | Pat::TupleStruct(_) | Pat::Path(_));
        if !is_plain && (names_type || is_float_pattern(pattern)) {
            self.plan.twin_patterns.insert(address(pattern));
        }
        let parts: Vec<(&Pat, Flow)> = match pattern {
            Pat::Ident(binding) if is_binding(binding) => {
                let mut value: Value = Value {
                    is_varied: value.is_varied && binding.mutability.is_none() && binding.by_ref.is_none(),
                    ..value.clone()
                };
                if self.promoted.contains(&address(binding)) && !value.flow.is_twin() {
                    let is_lent: bool =
                        value.flow.whole() == Flow::Table && source.is_lent() && binding.mutability.is_none();
                    self.plan
                        .lifted_bindings
                        .insert(address(binding), is_lent.then(|| Reuse::Loan(binding.ident.clone())));
                    value.flow = value.flow.lifted();
                }
                let is_writable: bool = source.is_writable || binding.mutability.is_some();
                let is_mutable: bool = source.is_mutable || binding.mutability.is_some();
                let source: Source = Source { is_writable, is_mutable, ..source.clone() };
                self.declare(address(binding), &binding.ident, value.clone(), source);
                binding.subpat.iter().map(|(_, inner)| (&**inner, value.flow.clone())).collect()
            }
            Pat::Tuple(tuple) => match &value.flow {
                Flow::Tuple(flows) if flows.len() == tuple.elems.len() => {
                    tuple.elems.iter().zip(flows.clone()).collect()
                }
                flow => tuple.elems.iter().map(|part| (part, flow.part())).collect(),
            },
            Pat::TupleStruct(fields) => {
                let flow: Flow = match last_name(&fields.path).to_string().as_str() {
                    "Some" | "Ok" => value.flow.item(),
                    _ => value.flow.opaque(),
                };
                fields.elems.iter().map(|part| (part, flow.clone())).collect()
            }
            Pat::Struct(fields) => fields.fields.iter().map(|field| (&*field.pat, value.flow.opaque())).collect(),
            Pat::Slice(slice) => slice.elems.iter().map(|part| (part, value.flow.item())).collect(),
            // The first case is bound last, since it stands for the others.
            Pat::Or(cases) => cases.cases.iter().rev().map(|case| (case, value.flow.clone())).collect(),
            Pat::Reference(reference) => vec![(&*reference.pat, value.flow.clone())],
            Pat::Paren(inner) => vec![(&*inner.pat, value.flow.clone())],
            Pat::Type(typed) => {
                let declared: Flow = flow_of(&typed.ty);
                if !is_plain {
                    self.plan.annotations.insert(address(&*typed.ty), Annotation::Inferred);
                }
                vec![(&*typed.pat, if declared.is_discrete() { declared } else { value.flow.clone() })]
            }
            _ => Vec::new(),
        };
        let part_source: Source = Source { is_reference: false, ..source.clone() };
        for (part, flow) in parts {
            self.bind(part, &Value { flow, is_iterator: false, ..value.clone() }, &part_source);
        }
    }

    /// Visits the subject of patterns, and gives its value.
    pub(super) fn visit_subject<'pattern>(
        &mut self,
        subject: &'ast Expr,
        mut patterns: impl Iterator<Item = &'pattern Pat>,
    ) -> (Value, Source) {
        let value: Value = self.visit(subject);
        let source: Source = self.source_of(subject);
        // A field of a type without a twin is plain, even if its own type has one.
        let is_foreign = |root: &usize| self.variables[*root].source.is_foreign;
        let names_twin = |pattern: &Pat| match pattern {
            Pat::Struct(syn::PatStruct { path, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { path, .. })
            | Pat::Path(syn::ExprPath { path, .. }) => {
                matches!(self.names.meaning(path, true), Meaning::OfDerived { .. })
            }
            _ => false,
        };
        if value.flow == Flow::Mixed && patterns.any(names_twin) {
            if !is_place(subject) {
                self.want(subject, Want::Twin(None));
            } else if !source.is_writable && source.roots.iter().any(is_foreign) {
                self.node(subject).crossing = Some(Crossing::View);
            }
        }
        (value, source)
    }

    pub(super) fn visit_local(&mut self, local: &'ast Local) {
        let (pattern, annotation): (&Pat, Option<&Type>) = match &local.pat {
            Pat::Type(typed) => (&typed.pat, Some(&typed.ty)),
            pattern => (pattern, None),
        };
        let initial: Option<&Expr> = local.init.as_ref().map(|init| &*init.expr);
        let (mut value, source): (Value, Source) = match initial {
            Some(initial) => self.visit_subject(initial, [pattern].into_iter()),
            None => (
                Value { flow: Flow::Plain, is_open: true, ..Value::default() },
                Source { is_writable: true, ..Source::default() },
            ),
        };
        if let Some((_, otherwise)) = local.init.as_ref().and_then(|init| init.diverge.as_ref()) {
            self.visit(otherwise);
        }
        let is_promoted: bool = bindings(pattern).iter().any(|&binding| self.promoted.contains(&address(binding)));
        if let Some(ty) = annotation {
            let is_generic: bool = mentions(ty, |name| self.names.is_type_parameter(name));
            let is_twin: bool = is_promoted || is_generic || !value.flow.is_plain();
            let stays_in_place: bool = !is_promoted && !value.is_open && passing_of(ty) == Passing::Table;
            let flow: Flow = if !is_twin {
                flow_of(ty).with_floats(&Flow::Plain)
            } else if stays_in_place {
                self.plan.annotations.insert(address(ty), Annotation::Inferred);
                value.flow
            } else {
                self.plan.annotations.insert(address(ty), Annotation::Twin);
                initial.map(|initial| self.want(initial, Want::Twin(Some(ty))));
                flow_of(ty)
            };
            let resists: bool = value.resists || resists_conversion(ty);
            value = Value { flow, is_iterator: value.is_iterator || is_iterator(ty), is_open: false, resists, ..value };
        } else if is_promoted && (matches!(pattern, Pat::Ident(_)) || initial.is_none()) {
            value.flow = initial.map_or(Flow::Twin, |initial| self.want(initial, Want::Twin(None)));
        } else if let (true, Some(initial)) = (is_promoted, initial) {
            value.flow = self.want_promoted_parts(pattern, initial);
        }
        if let (Pat::Ident(binding @ syn::PatIdent { mutability: None, .. }), Some(initial)) = (pattern, initial) {
            self.initials.extend(is_binding(binding).then_some((self.variables.len(), initial)));
        }
        let declared: usize = self.variables.len();
        self.bind(pattern, &value, &source);
        if let (Pat::Ident(_), Some(initial)) = (pattern, initial) {
            self.note_feeding(declared, initial);
            let closure: Option<&Expr> = super::closures::closure_literal(initial).map(|(holder, _)| holder);
            self.variables.get_mut(declared).into_iter().for_each(|variable| variable.closure = closure);
        }
    }

    /// In `let (mut a, b) = (0.0, 1.0)`, makes only those parts twins whose variables must be.
    fn want_promoted_parts(&mut self, pattern: &Pat, initial: &'ast Expr) -> Flow {
        let value: Value = self.value(initial);
        match (pattern, bare(initial)) {
            (Pat::Tuple(patterns), Expr::Tuple(parts)) if patterns.elems.len() == parts.elems.len() => {
                let pairs = patterns.elems.iter().zip(&parts.elems);
                Flow::Tuple(pairs.map(|(pattern, part)| self.want_promoted_parts(pattern, part)).collect())
            }
            _ if (matches!(pattern, Pat::Ident(_)) || value.is_open || value.resists)
                && bindings(pattern).iter().any(|&binding| self.promoted.contains(&address(binding))) =>
            {
                self.want(initial, Want::Twin(None))
            }
            _ => value.flow,
        }
    }
}
