//! Paths: variables, constants, statics and the names of structs.

use super::emit::Scalar;
use super::input::Root;
use super::library::standard_constant;
use super::scope::Context;
use super::shape::Shape;
use super::source::{EntryId, Namespace, Resolved};
use super::value::Value;
use super::{Lowered, Lowerer, unsupported};
use proc_macro2::TokenStream;
use std::rc::Rc;
use syn::{ImplItem, Item, Member};

impl Lowerer<'_> {
    pub fn path(&mut self, path: &syn::Path) -> Lowered<Value> {
        match path.get_ident().and_then(|name| self.frame.lookup(&name.to_string())).cloned() {
            Some(Value::Path(module, import)) => return self.named_value(module, import),
            Some(variable) => return Ok(variable),
            None => {}
        }
        if path.segments.iter().any(|segment| !segment.arguments.is_none()) {
            return unsupported("a path with generic arguments");
        }
        self.named_value(self.frame.context.module, self.segments(path))
    }

    fn named_value(&mut self, module: usize, names: Vec<String>) -> Lowered<Value> {
        match self.resolve_value(module, &names) {
            Resolved::Entry(entry, members) => match (self.items.item(entry).as_deref(), members.as_slice()) {
                (Some(Item::Const(constant)), []) => {
                    self.constant(entry, &constant.ident, &constant.ty, Some(&constant.expr))
                }
                (Some(Item::Static(global)), []) if matches!(global.mutability, syn::StaticMutability::None) => {
                    self.constant(entry, &global.ident, &global.ty, None)
                }
                (_, [member]) if member.starts_with(char::is_uppercase) => self.associated_constant(entry, member),
                _ => Ok(self.function_name(module, names)),
            },
            Resolved::Outside(path) if path == ["None"] => Ok(Value::optional(Scalar::bool(false), None)),
            Resolved::Outside(path) => Ok(standard_constant(&path).map_or(Value::Path(module, names), Value::from)),
            Resolved::Hidden => unsupported(format!("`{}`, whose definition is out of sight", names.join("::"))),
        }
    }

    /// `Self` means nothing once the name is passed to another function, so such a name stands for its own call only.
    fn function_name(&self, module: usize, names: Vec<String>) -> Value {
        match (&self.frame.context.self_shape.referent(), names[0] == "Self") {
            (Shape::Record(Some(entry), _), true) => Value::Member(*entry, names[1..].to_vec()),
            _ => Value::Path(module, names),
        }
    }

    pub fn resolve_value(&self, module: usize, names: &[String]) -> Resolved {
        match (names[0].as_str(), self.frame.context.self_shape.referent()) {
            ("Self", Shape::Record(Some(entry), _)) => Resolved::Entry(*entry, names[1..].to_vec()),
            ("Self", _) => Resolved::Hidden,
            _ if self.frame.context.type_parameters.contains(&names[0]) => Resolved::Hidden,
            _ => self.items.resolve(module, names, Namespace::Values),
        }
    }

    /// A scalar `const` is lowered from its definition, so that it can fold. The rest is read in place.
    fn constant(
        &mut self,
        entry: EntryId,
        name: &syn::Ident,
        ty: &syn::Type,
        definition: Option<&syn::Expr>,
    ) -> Lowered<Value> {
        let path: Option<TokenStream> = self.items.path_to(entry, name, self.home);
        self.in_context(Rc::new(Context::of(self.items.module_of(entry), &[])), |this| {
            let shape: Shape = this.shape(ty);
            let definition = definition.filter(|_| matches!(shape, Shape::Scalar(_)) || path.is_none());
            if let Some(value) = definition.and_then(|definition| this.attempt(|this| this.typed_value(definition, ty)))
            {
                return Ok(value.frozen());
            }
            match path {
                Some(path) => Ok(this.root(Root::Constant(path), &shape)),
                None => unsupported(format!("`{name}`, which is private to another module")),
            }
        })
    }

    fn associated_constant(&mut self, owner: EntryId, name: &str) -> Lowered<Value> {
        for (item, context, _) in
            self.impls(name, |shape| matches!(shape, Shape::Record(Some(entry), _) if *entry == owner))
        {
            let Item::Impl(block) = &*item else { continue };
            for member in &block.items {
                if let ImplItem::Const(constant) = member
                    && constant.ident == name
                {
                    return self.in_context(Rc::new(context), |this| this.typed_value(&constant.expr, &constant.ty));
                }
            }
        }
        unsupported(format!("the constant `{name}`"))
    }

    pub fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Lowered<Value> {
        let ty = syn::Type::Path(syn::TypePath { qself: literal.qself.clone(), path: literal.path.clone() });
        let Shape::Record(Some(entry), shapes) = self.shape(&ty) else { return unsupported("a literal of this type") };
        let written = literal.fields.iter().map(|field| Ok((field.member.clone(), self.value(&field.expr)?)));
        let written: Vec<(Member, Value)> = written.collect::<Lowered<_>>()?;
        let base: Option<Value> = literal.rest.as_deref().map(|base| self.expression(base)).transpose()?;
        let field = |(member, _): &(Member, Shape)| match (written.iter().find(|(name, _)| name == member), &base) {
            (Some((_, value)), _) => Ok(value.clone()),
            (None, Some(base)) => self.load(base.field(member)?),
            (None, None) => unsupported("a literal that leaves a field out"),
        };
        let fields: Vec<Value> = shapes.iter().map(field).collect::<Lowered<_>>()?;
        self.construct(entry, fields)
    }

    /// A struct from its fields, in the order of its definition.
    pub fn construct(&mut self, entry: EntryId, fields: Vec<Value>) -> Lowered<Value> {
        let (shape, item): (Shape, Option<Rc<Item>>) = (self.struct_shape(entry), self.items.item(entry));
        let Some(Item::Struct(definition)) = item.as_deref() else { return unsupported("a constructor of this type") };
        let value = Value::Record(Some(entry), definition.fields.members().zip(fields).collect());
        for member in self.constant_fields(entry) {
            self.require_constant(&value.field(&member)?)?;
        }
        // The struct's own constant parameters must not be taken for those of the function.
        self.in_context(Rc::new(Context::of(self.home, &[])), |this| this.ascribe(&value, &shape))?;
        Ok(value)
    }

    /// The fields of a struct that its gradient leaves out.
    pub fn constant_fields(&self, entry: EntryId) -> Vec<Member> {
        let item: Option<Rc<Item>> = self.items.item(entry);
        let Some(Item::Struct(definition)) = item.as_deref() else { return Vec::new() };
        let has_gradient: bool = derives(definition, "Differentiable");
        let fields = definition.fields.members().zip(&definition.fields);
        fields
            .filter(|(_, field)| !has_gradient || super::is_marked_constant(&field.attrs))
            .map(|(member, _)| member)
            .collect()
    }
}

pub fn derives(definition: &syn::ItemStruct, name: &str) -> bool {
    let lists = definition.attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists
        .filter(|list| list.path.is_ident("derive"))
        .any(|list| super::scope::mentioned(list.tokens.clone()).contains(name))
}
