//! The definitions of structs and enums, and values that are made from them.

use super::emit::{Operand, Scalar, Sort};
use super::scope::{Context, mentioned};
use super::shape::{Named, Shape};
use super::source::{PRELUDE, derived, is_named};
use super::value::{Choice, Fields, Value};
use super::{Lowered, Lowerer, is_marked_constant, unsupported};
use quote::ToTokens;
use std::rc::Rc;
use syn::{Attribute, Item, Member};

/// A struct or an enum, for some arguments.
pub struct Definition {
    pub is_enum: bool,
    /// A struct has one.
    pub variants: Vec<Variant>,
    derived: Vec<String>,
}

pub struct Variant {
    pub name: String,
    pub fields: Vec<Field>,
    /// Whether its name alone is its value.
    pub is_unit: bool,
    pub is_default: bool,
    pub discriminant: Option<syn::Expr>,
}

pub struct Field {
    pub member: Member,
    pub shape: Shape,
    /// Whether the gradient leaves it out.
    pub is_constant: bool,
    /// Whether the twin has it as it is written, so that it cannot hold a differentiated value.
    is_plain: bool,
    /// Whether it can be named where the kernel is printed.
    pub is_visible: bool,
}

impl Definition {
    pub fn derives(&self, name: &str) -> bool {
        self.derived.iter().any(|derived| derived == name)
    }

    /// The tag of a variant. That of two is a boolean, which lanes hold as a mask.
    pub fn tag(&self, variant: usize) -> Scalar {
        let sort: Sort = if self.variants.len() == 2 { Sort::Bool } else { Sort::INDEX };
        Scalar { operand: Operand::Whole(variant as i128), sort }
    }
}

impl Variant {
    pub fn shape(&self) -> Shape {
        Shape::Record(self.fields.iter().map(|field| (field.member.clone(), field.shape.clone())).collect())
    }
}

impl Lowerer<'_> {
    pub fn definition(&mut self, named: &Named) -> Lowered<Rc<Definition>> {
        if let Some(known) = self.definitions.get(&named.entry) {
            return Ok(known.clone());
        }
        let item: Option<Rc<Item>> = self.items.item(named.entry);
        let (attrs, generics): (&[Attribute], &syn::Generics) = match item.as_deref() {
            Some(Item::Struct(definition)) => (&definition.attrs, &definition.generics),
            Some(Item::Enum(definition)) => (&definition.attrs, &definition.generics),
            _ => return unsupported("this type"),
        };
        let (module, derived) = (self.items.module_of(named.entry), derived(attrs));
        let context = Context { self_shape: Shape::Named(named.clone()), ..Context::of(module) };
        let has_gradient: bool =
            named.entry.file == PRELUDE.file || derived.iter().any(|name| name == "Differentiable");
        let variants: Vec<Variant> =
            self.in_context(context.with(generics, &named.arguments), |this| match item.as_deref() {
                Some(Item::Struct(definition)) => {
                    vec![this.variant(named, &definition.ident, &definition.fields, has_gradient)]
                }
                Some(Item::Enum(definition)) => Vec::from_iter(definition.variants.iter().map(|variant| {
                    let mut read: Variant = this.variant(named, &variant.ident, &variant.fields, has_gradient);
                    read.fields.iter_mut().for_each(|field| field.is_visible = true);
                    Variant {
                        is_default: variant.attrs.iter().any(|attribute| is_named(attribute, "default")),
                        discriminant: variant.discriminant.as_ref().map(|(_, value)| value.clone()),
                        ..read
                    }
                })),
                _ => Vec::new(),
            });
        let definition =
            Rc::new(Definition { is_enum: matches!(item.as_deref(), Some(Item::Enum(_))), variants, derived });
        if named.arguments.is_empty() {
            self.definitions.insert(named.entry, definition.clone());
        }
        Ok(definition)
    }

    fn variant(&mut self, named: &Named, name: &syn::Ident, fields: &syn::Fields, has_gradient: bool) -> Variant {
        let field = |(member, field): (Member, &syn::Field)| {
            // What a parameter stands for has a gradient or not, whatever the type around it derives.
            let is_parameter =
                |name: &String| self.frame.context.parameter(name).is_some_and(|shape| shape.count().is_none());
            let is_plain: bool = !has_gradient && !mentioned(field.ty.to_token_stream()).iter().any(is_parameter);
            Field {
                member,
                shape: self.shape(&field.ty),
                is_constant: is_plain || is_marked_constant(&field.attrs),
                is_plain,
                is_visible: self.items.is_visible(named.entry, &field.vis, self.home),
            }
        };
        Variant {
            name: name.to_string(),
            is_unit: matches!(fields, syn::Fields::Unit),
            fields: fields.members().zip(fields).map(field).collect(),
            is_default: false,
            discriminant: None,
        }
    }

    /// A struct or a variant from its fields, in the order of its definition.
    pub fn construct(&mut self, named: &Named, variant: usize, values: Vec<Value>) -> Lowered<Value> {
        let definition: Rc<Definition> = self.definition(named)?;
        let declared: &[Field] = &definition.variants[variant].fields;
        if declared.len() != values.len() {
            return unsupported(format!(
                "a call with {} arguments of a function that takes {}",
                values.len(),
                declared.len()
            ));
        }
        if !self.members("drop", &Shape::Named(named.clone()))?.is_empty() {
            return unsupported("a type that has a destructor");
        }
        self.guesses.has_cells |= ["Cell", "RefCell"].iter().any(|name| self.items.standard(name) == named.entry);
        let mut fields: Fields = Vec::new();
        for (field, value) in declared.iter().zip(values) {
            let value: Value = self.coerce(value, &field.shape)?;
            if field.is_plain {
                self.require_constant(&value)?;
            }
            fields.push((field.member.clone(), value));
        }
        if !definition.is_enum {
            return Ok(Value::Record(Some(named.clone()), fields));
        }
        let mut payloads: Vec<Option<Value>> = vec![None; definition.variants.len()];
        payloads[variant] = Some(Value::Record(None, fields));
        Ok(Value::Choice(Rc::new(Choice { named: named.clone(), tag: definition.tag(variant).into(), payloads })))
    }

    pub fn struct_literal(&mut self, literal: &syn::ExprStruct, want: &Shape) -> Lowered<Value> {
        let (named, variant): (Named, usize) = self.constructor(&literal.path)?;
        let whole: Shape = Shape::Named(named.clone());
        self.suggest(&whole, want);
        let definition: Rc<Definition> = self.definition(&named)?;
        let declared: &[Field] = &definition.variants[variant].fields;
        let mut values: Vec<Option<Value>> = vec![None; declared.len()];
        for written in &literal.fields {
            let Some(at) = declared.iter().position(|field| field.member == written.member) else {
                return unsupported("this field");
            };
            values[at] = Some(self.typed_value(&written.expr, &declared[at].shape)?);
        }
        let base: Option<Value> = literal.rest.as_deref().map(|base| self.place(base, &whole)).transpose()?;
        let value = |(field, value): (&Field, Option<Value>)| match (value, &base) {
            (Some(value), _) => Ok(value),
            (None, Some(base)) => self.load(base.field(&field.member)?),
            (None, None) => unsupported("a literal that leaves a field out"),
        };
        let values: Vec<Value> = declared.iter().zip(values).map(value).collect::<Lowered<_>>()?;
        self.construct(&named, variant, values)
    }
}
