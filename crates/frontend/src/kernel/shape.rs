//! Types, as far as a kernel understands them, and the reading of written ones.

use super::Lowerer;
use super::emit::{Scalar, Sort};
use super::scope::Context;
use super::source::{EntryId, Namespace, Resolved, is_standard};
use super::value::{Access, Container};
use std::cell::OnceCell;
use std::rc::Rc;
use syn::{GenericArgument, GenericParam, Item, Member, PathArguments, PathSegment, Type};

/// A Rust type.
#[derive(Clone, Debug)]
pub enum Shape {
    Scalar(Sort),
    /// A tuple, or the fields of a variant.
    Record(Rc<[(Member, Shape)]>),
    Named(Named),
    /// With its length, which only an array has, and its element.
    Sequence(Container, Rc<Shape>, Rc<Shape>),
    Pointer(Access, Rc<Shape>),
    /// The length of an array, or another const argument.
    Count(Scalar),
    /// A variable of inference.
    Open(Rc<OnceCell<Shape>>),
    /// A function, a closure or a trait object, which only its value tells apart from others.
    Dynamic,
    /// An `Option`, a `Result` or an iterator of this. It is only ever a hint.
    Wrapped(Rc<Shape>),
    /// Anything at all.
    Inferred,
    Foreign,
}

/// A struct or an enum.
#[derive(Clone, Debug)]
pub struct Named {
    pub entry: EntryId,
    pub arguments: Rc<[Shape]>,
}

impl Shape {
    pub const FLOAT: Self = Self::Scalar(Sort::DOUBLE);

    /// The scalar type that Rust calls `name`.
    pub fn primitive(name: &str) -> Option<Self> {
        Sort::named(name).map(Self::Scalar)
    }

    pub fn open() -> Self {
        Self::Open(Rc::default())
    }

    pub fn tuple(parts: impl IntoIterator<Item = Shape>) -> Self {
        Self::Record(parts.into_iter().enumerate().map(|(at, part)| (at.into(), part)).collect())
    }

    pub fn unsized_sequence(container: Container, element: Shape) -> Self {
        Self::Sequence(container, Rc::new(Self::Inferred), Rc::new(element))
    }

    /// What inference has found it to be.
    pub fn found(&self) -> &Self {
        if let Self::Open(found) = self { found.get().map_or(self, Self::found) } else { self }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.found(), Self::Open(_) | Self::Inferred)
    }

    pub fn is_float(&self) -> bool {
        matches!(self.found(), Self::Scalar(Sort::Float(_)))
    }

    /// What is behind any number of pointers.
    pub fn referent(&self) -> &Self {
        if let Self::Pointer(_, inner) = self.found() { inner.referent() } else { self.found() }
    }

    pub fn count(&self) -> Option<Scalar> {
        if let Self::Count(count) = self.found() { Some(*count) } else { None }
    }

    pub fn known_count(&self) -> Option<usize> {
        self.count()?.known()?.try_into().ok()
    }

    /// What one pointer, sequence or wrapper holds.
    pub fn inside(&self) -> Self {
        match self.found() {
            Self::Pointer(_, inner) | Self::Sequence(_, _, inner) | Self::Wrapped(inner) => Self::clone(inner),
            _ => Self::Inferred,
        }
    }
}

impl Lowerer<'_> {
    pub fn shape(&mut self, ty: &Type) -> Shape {
        // Aliases can form a cycle, or double at each step.
        if self.nesting > self.limits.expression_depth || self.spend(1).is_err() {
            return Shape::Foreign;
        }
        self.nesting += 1;
        let shape: Shape = self.written_shape(ty);
        self.nesting -= 1;
        shape
    }

    fn written_shape(&mut self, ty: &Type) -> Shape {
        match ty {
            Type::Paren(syn::TypeParen { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) => self.shape(elem),
            Type::Infer(_) | Type::Never(_) => Shape::open(),
            Type::ImplTrait(_) => {
                self.guesses.has_skipped_types = true;
                Shape::open()
            }
            Type::BareFn(_) | Type::TraitObject(_) => Shape::Dynamic,
            Type::Reference(reference) => match self.shape(&reference.elem) {
                // Text is never changed, so it stands for references to itself.
                text if self.is_standard_type(&text, "String") => text,
                inner if reference.mutability.is_some() => Shape::Pointer(Access::Exclusive, Rc::new(inner)),
                inner => Shape::Pointer(Access::Shared, Rc::new(inner)),
            },
            Type::Slice(slice) => Shape::unsized_sequence(Container::Slice, self.shape(&slice.elem)),
            Type::Array(array) => {
                let len: Shape = self.extent(&array.len);
                match len.count().map(|len| self.emit.unify(len.sort, Sort::INDEX)) {
                    Some(Err(_)) => Shape::Foreign,
                    _ => Shape::Sequence(Container::Array, Rc::new(len), Rc::new(self.shape(&array.elem))),
                }
            }
            Type::Tuple(tuple) => Shape::tuple(tuple.elems.iter().map(|ty| self.shape(ty))),
            Type::Path(syn::TypePath { qself: None, path }) => self.path_shape(&Vec::from_iter(&path.segments), true),
            Type::Path(syn::TypePath { qself: Some(owner), path }) if let Some(last) = path.segments.last() => {
                let owner: Shape = self.shape(&owner.ty);
                self.associated_type(&owner, &last.ident.to_string())
            }
            _ => Shape::Foreign,
        }
    }

    fn extent(&mut self, len: &syn::Expr) -> Shape {
        match len {
            syn::Expr::Infer(_) => Shape::open(),
            syn::Expr::Path(path)
                if let Some(name) = path.path.get_ident()
                    && let Some(parameter) = self.frame.context.parameter(&name.to_string()) =>
            {
                parameter.clone()
            }
            _ => {
                let context: Rc<Context> = self.frame.context.clone();
                let count: Option<Scalar> = match self.is_formula() {
                    true => self.scalar(len).ok(),
                    false => self.in_context(context, |this| this.attempt(|this| this.scalar(len))).ok(),
                };
                count.filter(|count| count.known().is_some()).map_or_else(Shape::open, Shape::Count)
            }
        }
    }

    /// The types and constants in angle brackets.
    pub fn generic_arguments<'g>(&mut self, list: impl IntoIterator<Item = &'g GenericArgument>) -> Vec<Shape> {
        let argument = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) => Some(self.shape(ty)),
            GenericArgument::Const(count) => Some(self.extent(count)),
            _ => None,
        };
        list.into_iter().filter_map(argument).collect()
    }

    pub fn arguments_of(&mut self, segment: &PathSegment) -> Vec<Shape> {
        let PathArguments::AngleBracketed(list) = &segment.arguments else { return Vec::new() };
        self.generic_arguments(&list.args)
    }

    /// The type that a path names. In an expression, parameters that are left out do not take their defaults.
    pub fn path_shape(&mut self, segments: &[&PathSegment], takes_defaults: bool) -> Shape {
        let names: Vec<String> = segments.iter().map(|segment| segment.ident.to_string()).collect();
        let Some(&last) = segments.last() else { return Shape::Foreign };
        if let Some(parameter) = self.frame.context.parameter(&names[0]).cloned() {
            return names[1..].iter().fold(parameter, |owner, name| self.associated_type(&owner, name));
        }
        let arguments: Vec<Shape> = self.arguments_of(last);
        match self.items.resolve(self.frame.context.module, &names, Namespace::Types) {
            Resolved::Entry(entry, members) if members.is_empty() => {
                self.defined_shape(entry, arguments, takes_defaults)
            }
            Resolved::Outside(path)
                if (path.len() == 1 || is_standard(&path))
                    && let Some(shape) = self.built_in_shape(&path[path.len() - 1], arguments) =>
            {
                shape
            }
            // The parser takes the name of a constant for that of a type.
            _ if takes_defaults
                && let Resolved::Entry(entry, _) =
                    self.items.resolve(self.frame.context.module, &names, Namespace::Values)
                && let Some(Item::Const(_)) = self.items.item(entry).as_deref() =>
            {
                let path = syn::Path { leading_colon: None, segments: segments.iter().copied().cloned().collect() };
                self.extent(&syn::Expr::Path(syn::ExprPath { attrs: Vec::new(), qself: None, path }))
            }
            _ => Shape::Foreign,
        }
    }

    fn built_in_shape(&mut self, name: &str, arguments: Vec<Shape>) -> Option<Shape> {
        let inner: Shape =
            if arguments.len() > 1 { return None } else { arguments.into_iter().next().unwrap_or_else(Shape::open) };
        Some(match name {
            "Vec" => Shape::unsized_sequence(Container::Vec, inner),
            "Box" => Shape::Pointer(Access::Boxed, Rc::new(inner)),
            "Rc" | "Arc" | "LazyLock" => Shape::Pointer(Access::Counted, Rc::new(inner)),
            "str" => Shape::Named(self.standard_type("String", [])),
            "char" => Shape::Named(self.standard_type("Char", [])),
            _ => return Shape::primitive(name),
        })
    }

    /// A struct, an enum or an alias, with the arguments that are left out open.
    pub fn defined_shape(&mut self, entry: EntryId, arguments: Vec<Shape>, takes_defaults: bool) -> Shape {
        let Some(item) = self.items.item(entry) else { return Shape::Foreign };
        let generics: &syn::Generics = match &*item {
            Item::Struct(definition) => &definition.generics,
            Item::Enum(definition) => &definition.generics,
            Item::Type(alias) => &alias.generics,
            _ => return Shape::Foreign,
        };
        let context: Rc<Context> = Rc::new(Context::of(self.items.module_of(entry)).with(generics, &arguments));
        if arguments.len() > context.generics.len() {
            return Shape::Foreign;
        }
        self.in_context(context.clone(), |this| {
            let parameters = generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
            for (parameter, (_, open)) in parameters.zip(&context.generics).skip(arguments.len()) {
                let default: Shape = match parameter {
                    _ if !takes_defaults => break,
                    GenericParam::Type(syn::TypeParam { default: Some(ty), .. }) => this.shape(ty),
                    GenericParam::Const(syn::ConstParam { default: Some(count), .. }) => this.extent(count),
                    // Another type of the same name, as `io::Result<T>` is.
                    _ => return Shape::Foreign,
                };
                this.suggest(&default, open);
            }
            match &*item {
                Item::Type(alias) => this.shape(&alias.ty),
                _ => Shape::Named(Named {
                    entry,
                    arguments: context.generics.iter().map(|(_, shape)| shape.clone()).collect(),
                }),
            }
        })
    }

    fn associated_type(&mut self, owner: &Shape, name: &str) -> Shape {
        if !owner.is_unknown()
            && let Ok([member]) = self.members(name, owner).as_deref()
            && let Item::Type(alias) = &*member.item
        {
            return self.in_context(member.context.clone(), |this| this.shape(&alias.ty));
        }
        self.guesses.has_skipped_types = true;
        Shape::open()
    }

    /// A type of the prelude.
    pub fn standard_type<const COUNT: usize>(&self, name: &str, arguments: [Shape; COUNT]) -> Named {
        Named { entry: self.items.standard(name), arguments: arguments.into() }
    }

    pub fn is_standard_type(&self, shape: &Shape, name: &str) -> bool {
        matches!(shape.found(), Shape::Named(named) if named.entry == self.items.standard(name))
    }
}
