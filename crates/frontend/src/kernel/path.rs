//! Paths: variables, constants, statics, variants and the names of functions.

use super::call::Function;
use super::input::Root;
use super::library::standard_constant;
use super::method::Via;
use super::scope::Context;
use super::shape::{Named, Shape};
use super::source::{EntryId, Namespace, Resolved, is_standard};
use super::value::Value;
use super::{Lowered, Lowerer, unsupported};
use proc_macro2::TokenStream;
use std::rc::Rc;
use syn::{Expr, Item, PathSegment};

/// The traits of Rust's own prelude whose functions are called by path.
const TRAITS: [&str; 9] =
    ["Clone", "Default", "From", "FromIterator", "Into", "IntoIterator", "Ord", "PartialEq", "PartialOrd"];

fn function(function: Function) -> Value {
    Value::Function(Rc::new(function))
}

impl Lowerer<'_> {
    pub fn path(&mut self, syntax: &syn::ExprPath, want: &Shape) -> Lowered<Value> {
        let segments: Vec<&PathSegment> = syntax.path.segments.iter().collect();
        match (&syntax.qself, &segments[..]) {
            (Some(qself), [.., last]) => {
                let owner: Shape = self.shape(&qself.ty);
                self.member_value(owner, if qself.position > 0 { Via::Trait } else { Via::Type }, last, want)
            }
            (None, [only]) if let Some(variable) = self.frame.lookup(&only.ident.to_string()) => Ok(variable.clone()),
            _ => self.named_value(&segments, want),
        }
    }

    /// What a path means if it is no variable.
    pub fn named_value(&mut self, segments: &[&PathSegment], want: &Shape) -> Lowered<Value> {
        let names: Vec<String> = segments.iter().map(|segment| segment.ident.to_string()).collect();
        let Some((&last, prefix)) = segments.split_last() else { return unsupported("this path") };
        match (self.frame.context.parameter(&names[0]).map(|shape| shape.found().clone()), prefix) {
            (Some(Shape::Count(count)), []) => return Ok(count.into()),
            (Some(Shape::Named(named)), []) => return self.variant_value(named, 0, want),
            (Some(_), []) => return unsupported(format!("`{}`, whose value is not known", names[0])),
            (Some(_), _) => {
                let owner: Shape = self.path_shape(prefix, false);
                let via: Via = if names[0] != "Self" { Via::Trait } else { self.via() };
                return self.member_value(owner, via, last, want);
            }
            (None, _) => {}
        }
        let resolved: Resolved = self.items.resolve(self.frame.context.module, &names, Namespace::Values);
        if !matches!(resolved, Resolved::Entry(entry, _) if !self.items.is_primitive(entry))
            && let Some(entry) = self.marked_function(segments)
        {
            return Ok(function(Function::Item(entry, self.arguments_of(last))));
        }
        let (entry, members): (EntryId, Vec<String>) = match resolved {
            Resolved::Entry(entry, members) => (entry, members),
            Resolved::Outside(path) => return self.outside_value(path, segments, want),
            Resolved::Hidden => {
                return unsupported(format!("`{}`, whose definition is out of sight", names.join("::")));
            }
        };
        match (self.items.item(entry).as_deref(), members.as_slice()) {
            (Some(Item::Fn(_)), []) => Ok(function(Function::Item(entry, self.arguments_of(last)))),
            (Some(Item::Const(constant)), []) => self.constant(entry, &constant.ty, &constant.expr, true),
            (Some(Item::Static(global)), []) if matches!(global.mutability, syn::StaticMutability::None) => {
                self.constant(entry, &global.ty, &global.expr, false)
            }
            (Some(Item::Trait(_)), [_]) => self.member_value(Shape::Inferred, Via::Trait, last, want),
            (Some(_), []) if let Shape::Named(named) = self.entry_shape(entry, segments) => {
                self.variant_value(named, 0, want)
            }
            (Some(_), [member]) => {
                let owner: Shape = self.entry_shape(entry, segments);
                self.named_member(owner, Via::Type, member, last, want)
            }
            _ => unsupported(format!("`{}`, whose definition is out of sight", names.join("::"))),
        }
    }

    /// rustc has answered for paths as they are written in the kernel's own module.
    fn marked_function(&self, segments: &[&PathSegment]) -> Option<EntryId> {
        let names = self.names.filter(|_| self.items.is_within(self.frame.context.module, self.home))?;
        self.items
            .marked(names, &syn::Path { leading_colon: None, segments: segments.iter().copied().cloned().collect() })
    }

    /// How a method that is called here is looked up.
    pub fn via(&self) -> Via {
        match self.frame.context.module.file {
            file if file == super::source::PRELUDE.file => Via::Trait,
            _ if self.frame.context.is_generic => Via::Either,
            _ => Via::Type,
        }
    }

    /// The type of an entry, with the arguments that the path gives it. A variant can carry those of its enum.
    fn entry_shape(&mut self, entry: EntryId, segments: &[&PathSegment]) -> Shape {
        let typed = segments.iter().rev().filter(|segment| segment.ident.to_string().starts_with(char::is_uppercase));
        let written: Option<&&PathSegment> = typed.into_iter().find(|segment| !segment.arguments.is_none());
        let arguments: Vec<Shape> = written.map_or(Vec::new(), |segment| self.arguments_of(segment));
        self.defined_shape(entry, arguments, false)
    }

    fn outside_value(&mut self, path: Vec<String>, segments: &[&PathSegment], want: &Shape) -> Lowered<Value> {
        let (last, prefix): (&PathSegment, &[&PathSegment]) =
            (segments[segments.len() - 1], &segments[..segments.len() - 1]);
        if let Some(constant) = standard_constant(&path) {
            return Ok(constant.into());
        }
        if let [.., owner, _] = &path[..] {
            let shape: Shape = self.path_shape(prefix, false);
            if !matches!(shape, Shape::Foreign) {
                return self.member_value(shape, Via::Type, last, want);
            }
            let is_operator: bool = is_standard(&path) && path[1] == "ops" || path[0] == "num_traits";
            if is_operator && owner.starts_with(char::is_uppercase)
                || TRAITS.contains(&owner.as_str()) && (path.len() == 2 || is_standard(&path))
            {
                return self.member_value(Shape::Inferred, Via::Trait, last, want);
            }
        }
        Ok(function(Function::Library(path, self.arguments_of(last))))
    }

    fn member_value(&mut self, owner: Shape, via: Via, last: &PathSegment, want: &Shape) -> Lowered<Value> {
        self.named_member(owner, via, &last.ident.to_string(), last, want)
    }

    /// A variant, a constant or a function of a type.
    fn named_member(&mut self, owner: Shape, via: Via, name: &str, last: &PathSegment, want: &Shape) -> Lowered<Value> {
        if let Shape::Named(named) = owner.found()
            && let definition = self.definition(named)?
            && let Some(variant) =
                definition.variants.iter().position(|variant| definition.is_enum && variant.name == name)
        {
            return self.variant_value(named.clone(), variant, want);
        }
        let is_constant = |entry: &EntryId| matches!(self.items.item(*entry).as_deref(), Some(Item::Const(_)));
        if !owner.is_unknown()
            && name.starts_with(char::is_uppercase)
            && self.items.members(name).iter().any(is_constant)
        {
            return self.associated_constant(&owner, name);
        }
        match owner.found() {
            Shape::Scalar(sort) if let Some(constant) = self.scalar_constant(*sort, name) => Ok(constant.into()),
            _ => Ok(function(Function::Member(owner, via, name.to_owned(), self.arguments_of(last)))),
        }
    }

    fn variant_value(&mut self, named: Named, variant: usize, want: &Shape) -> Lowered<Value> {
        if !self.definition(&named)?.variants.get(variant).is_some_and(|variant| variant.is_unit) {
            return Ok(function(Function::Constructor(named, variant)));
        }
        self.suggest(&Shape::Named(named.clone()), want);
        self.construct(&named, variant, Vec::new())
    }

    /// The struct or the variant that the path of a literal or a pattern names.
    pub fn constructor(&mut self, path: &syn::Path) -> Lowered<(Named, usize)> {
        let segments: Vec<&PathSegment> = path.segments.iter().collect();
        if let Shape::Named(named) = self.path_shape(&segments, false).found()
            && !self.definition(named)?.is_enum
        {
            return Ok((named.clone(), 0));
        }
        match &self.named_value(&segments, &Shape::Inferred)? {
            Value::Function(function) if let Function::Constructor(named, variant) = &**function => {
                Ok((named.clone(), *variant))
            }
            Value::Choice(unit) if let [variant] = unit.possible()[..] => Ok((unit.named.clone(), variant)),
            _ => unsupported("a struct or a variant that is out of sight"),
        }
    }

    /// A table is read in place. Anything else is lowered from its definition, once, so that it can fold.
    fn constant(&mut self, entry: EntryId, ty: &syn::Type, definition: &Expr, is_const: bool) -> Lowered<Value> {
        if let Some((_, known)) = self.constant_values.iter().find(|(known, _)| *known == entry) {
            return Ok(known.clone());
        }
        let path: Option<TokenStream> = self.items.path_to(entry, self.home);
        let value: Value = self.in_context(Context::of(self.items.module_of(entry)), |this| {
            let shape: Shape = this.shape(ty);
            let is_table: bool =
                (!is_const || matches!(shape.referent(), Shape::Sequence(..))) && this.is_readable(&shape);
            match path {
                Some(path) if is_table => this.attempt(|this| this.root(Root::Constant(path), &shape)),
                _ => this.attempt(|this| this.constant_value(definition, &shape)).or_else(|obstacle| {
                    path.map_or(Err(obstacle), |path| this.attempt(|this| this.root(Root::Constant(path), &shape)))
                }),
            }
        })?;
        self.constant_values.push((entry, value.clone()));
        Ok(value)
    }

    fn constant_value(&mut self, definition: &Expr, shape: &Shape) -> Lowered<Value> {
        self.typed_value(definition, shape).map(Value::frozen)
    }

    fn associated_constant(&mut self, owner: &Shape, name: &str) -> Lowered<Value> {
        let members = self.members(name, owner)?;
        let [member] = &members[..] else { return unsupported(format!("the constant `{name}`")) };
        let Item::Const(constant) = &*member.item else { return unsupported(format!("the constant `{name}`")) };
        self.suggest(owner, &member.context.self_shape);
        self.in_context(member.context.clone(), |this| {
            let shape: Shape = this.shape(&constant.ty);
            this.attempt(|this| this.constant_value(&constant.expr, &shape))
        })
    }
}
