//! The facts that written types give, and the check that a value agrees with them.

use super::emit::{Scalar, Sort};
use super::source::{EntryId, Namespace, Resolved};
use super::value::{Container, Len, Storage, Value};
use super::{Lowered, Lowerer, unsupported};
use adjoin_ir::IntType;
use std::rc::Rc;
use syn::{GenericArgument, Item, Member, PathArguments, Type};

/// How deep a type may nest. It also ends recursive types.
const TYPE_DEPTH: usize = 10;

/// A Rust type, as far as a kernel understands it.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Scalar(Sort),
    Record(Option<EntryId>, Rc<[(Member, Shape)]>),
    Sequence(Container, Extent, Rc<Shape>),
    Optional(Rc<Shape>),
    /// A shared reference, or a pointer that acts as one.
    Pointer(Rc<Shape>),
    Exclusive(Rc<Shape>),
    /// Whatever the value is: `_`, a type parameter or `impl Trait`.
    Inferred,
    Foreign,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Known(usize),
    Parameter(String),
    Unknown,
}

impl Shape {
    pub const FLOAT: Self = Self::Scalar(Sort::Float);

    /// The scalar type that Rust calls `name`.
    pub fn primitive(name: &str) -> Option<Self> {
        match name {
            "f64" => Some(Self::FLOAT),
            "bool" => Some(Self::Scalar(Sort::Bool)),
            _ => IntType::from_name(name).map(|ty| Self::Scalar(Sort::int(ty))),
        }
    }

    pub fn referent(&self) -> &Self {
        if let Self::Pointer(inner) | Self::Exclusive(inner) = self { inner.referent() } else { self }
    }
}

impl Lowerer<'_> {
    pub fn shape(&mut self, ty: &Type) -> Shape {
        self.shape_within(ty, TYPE_DEPTH)
    }

    fn shape_within(&mut self, ty: &Type, depth: usize) -> Shape {
        let Some(depth) = depth.checked_sub(1) else { return Shape::Foreign };
        let mut inner = |ty: &Type| Rc::new(self.shape_within(ty, depth));
        match ty {
            Type::Paren(paren) => self.shape_within(&paren.elem, depth),
            Type::Group(group) => self.shape_within(&group.elem, depth),
            Type::Infer(_) | Type::ImplTrait(_) | Type::BareFn(_) | Type::TraitObject(_) => Shape::Inferred,
            Type::Reference(reference) if reference.mutability.is_some() => Shape::Exclusive(inner(&reference.elem)),
            Type::Reference(reference) => Shape::Pointer(inner(&reference.elem)),
            Type::Slice(slice) => Shape::Sequence(Container::Slice, Extent::Unknown, inner(&slice.elem)),
            Type::Array(array) => {
                let element: Rc<Shape> = inner(&array.elem);
                Shape::Sequence(Container::Array, self.extent(&array.len), element)
            }
            Type::Tuple(tuple) => {
                let parts = tuple.elems.iter().enumerate();
                Shape::Record(None, parts.map(|(at, ty)| (at.into(), self.shape_within(ty, depth))).collect())
            }
            Type::Path(path) if path.qself.is_none() => self.named_shape(&path.path, depth),
            _ => Shape::Foreign,
        }
    }

    fn extent(&mut self, len: &syn::Expr) -> Extent {
        if let syn::Expr::Path(path) = len
            && let Some(name) = path.path.get_ident().map(ToString::to_string)
            && self.frame.context.const_parameters.contains(&name)
        {
            return Extent::Parameter(name);
        }
        let known: Option<i128> = self.attempt(|this| this.scalar(len)).and_then(Scalar::known);
        known.and_then(|len| len.try_into().ok()).map_or(Extent::Unknown, Extent::Known)
    }

    fn named_shape(&mut self, path: &syn::Path, depth: usize) -> Shape {
        let names: Vec<String> = self.segments(path);
        let arguments: Vec<&GenericArgument> = match path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(list)) => {
                list.args.iter().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_))).collect()
            }
            _ => Vec::new(),
        };
        match names.as_slice() {
            [name] if name == "Self" => return self.frame.context.self_shape.clone(),
            [name, _] if name == "Self" => return Shape::Inferred,
            [name, ..] if self.frame.context.type_parameters.contains(name) => return Shape::Inferred,
            _ => {}
        }
        match self.items.resolve(self.frame.context.module, &names, Namespace::Types) {
            Resolved::Entry(entry, members) if members.is_empty() => self.defined_shape(entry, &arguments, depth),
            Resolved::Outside(path) if path.len() == 1 || is_standard(&path) => {
                let name: &str = path.last().map_or("", String::as_str);
                let [GenericArgument::Type(argument)] = arguments[..] else {
                    return Shape::primitive(name).unwrap_or(Shape::Foreign);
                };
                let inner: Rc<Shape> = Rc::new(self.shape_within(argument, depth));
                match name {
                    "Vec" => Shape::Sequence(Container::Vec, Extent::Unknown, inner),
                    "Option" => Shape::Optional(inner),
                    "Box" | "Rc" | "Arc" | "LazyLock" => Shape::Pointer(inner),
                    _ => Shape::Foreign,
                }
            }
            _ => Shape::Foreign,
        }
    }

    /// The shape of a struct or an alias. Its only parameters can be constants that are passed on under their names.
    pub fn defined_shape(&mut self, entry: EntryId, arguments: &[&GenericArgument], depth: usize) -> Shape {
        let Some(item) = self.items.item(entry) else { return Shape::Foreign };
        let generics: &syn::Generics = match &*item {
            Item::Struct(definition) => &definition.generics,
            Item::Type(alias) => &alias.generics,
            _ => return Shape::Foreign,
        };
        let is_passed_on = |(parameter, argument): (&syn::ConstParam, &&GenericArgument)| matches!(argument, GenericArgument::Type(Type::Path(path)) if path.path.is_ident(&parameter.ident));
        if generics.type_params().next().is_some() || !generics.const_params().zip(arguments).all(is_passed_on) {
            return Shape::Foreign;
        }
        let context = super::scope::Context::of(self.items.module_of(entry), &[generics]);
        self.in_context(Rc::new(context), |this| match &*item {
            Item::Struct(definition) => {
                let shapes = definition.fields.iter().map(|field| this.shape_within(&field.ty, depth));
                Shape::Record(Some(entry), definition.fields.members().zip(shapes).collect())
            }
            Item::Type(alias) => this.shape_within(&alias.ty, depth),
            _ => Shape::Foreign,
        })
    }

    pub fn struct_shape(&mut self, entry: EntryId) -> Shape {
        self.defined_shape(entry, &[], TYPE_DEPTH)
    }

    pub fn ascribe_type(&mut self, value: &Value, ty: &Type) -> Lowered<()> {
        let shape: Shape = self.shape(ty);
        self.ascribe(value, &shape)
    }

    /// Learns from a written type. Where lowering took the value for something else, the function is no kernel.
    pub fn ascribe(&mut self, value: &Value, shape: &Shape) -> Lowered<()> {
        match (value.referent(), shape.referent()) {
            (Value::Foreign | Value::Slot(_), Shape::Inferred) | (Value::Foreign, _) => Ok(()),
            (Value::Slot(_), Shape::Foreign) => unsupported("a type that kernels do not know"),
            (_, Shape::Inferred) | (Value::Slot(_), _) => Ok(()),
            (Value::Scalar(Scalar { sort, .. }), Shape::Scalar(written)) => self.emit.unify(sort, *written),
            (Value::Cell(holder) | Value::Element(holder, _), Shape::Scalar(written)) => {
                self.emit.unify(holder.sort, *written)
            }
            (Value::Record(name, fields), Shape::Record(written, shapes)) if name == *written => {
                fields.iter().zip(shapes.iter()).try_for_each(|((_, field), (_, shape))| self.ascribe(field, shape))
            }
            (Value::Optional(optional), Shape::Optional(inner)) => {
                optional.payload.iter().try_for_each(|payload| self.ascribe(payload, inner))
            }
            (Value::Sequence(sequence), Shape::Sequence(_, extent, element)) => {
                if let Len::Fixed(len) = sequence.len {
                    self.learn_extent(extent, len);
                }
                self.ascribe_storage(&sequence.storage, element)
            }
            _ => unsupported("a type that kernels do not know"),
        }
    }

    fn learn_extent(&mut self, extent: &Extent, len: Scalar) {
        match extent {
            Extent::Parameter(name) if matches!(self.frame.lookup(name), Some(Value::Foreign)) => {
                self.frame.define(name.clone(), len.into());
            }
            // An array that `try_into` made of a slice.
            Extent::Known(written) if len.known().is_none() => {
                self.emit.require(adjoin_ir::Comparison::Equal, len, Scalar::index(*written));
            }
            _ => {}
        }
    }

    fn ascribe_storage(&mut self, storage: &Storage, shape: &Shape) -> Lowered<()> {
        match (storage, shape.referent()) {
            (_, Shape::Inferred) | (Storage::Table(..), _) => Ok(()),
            (Storage::Undecided(depth, decided), _) => {
                if decided.get().is_none()
                    && let Some(storage) = self.storage_of_shape(shape, *depth)
                {
                    decided.get_or_init(|| storage);
                }
                match decided.get() {
                    Some(storage) => self.ascribe_storage(storage, shape),
                    None => unsupported("a `Vec` of this type"),
                }
            }
            (Storage::Scalars(array), Shape::Scalar(written)) => self.emit.unify(array.sort, *written),
            (Storage::Records(name, fields), Shape::Record(written, shapes)) if name == written => fields
                .iter()
                .zip(shapes.iter())
                .try_for_each(|((_, field), (_, shape))| self.ascribe_storage(field, shape)),
            (Storage::Arrays(len, inner), Shape::Sequence(_, extent, element)) => {
                self.learn_extent(extent, Scalar::index(*len));
                self.ascribe_storage(inner, element)
            }
            (Storage::Rows(rows), Shape::Sequence(_, _, element)) => self.ascribe_storage(&rows.pool, element),
            _ => unsupported("a sequence of a type that kernels do not know"),
        }
    }

    /// Whether an `impl` for `shape` could be the one that takes `value`, leaving references aside.
    pub fn could_be(&self, value: &Value, shape: &Shape) -> bool {
        match (value.referent(), shape.referent()) {
            (Value::Scalar(Scalar { sort, .. }), Shape::Scalar(written)) => self.emit.agree(sort, *written),
            (Value::Cell(holder) | Value::Element(holder, _), Shape::Scalar(written)) => {
                self.emit.agree(holder.sort, *written)
            }
            (Value::Record(name, _), Shape::Record(written, _)) => name == *written,
            (Value::Sequence(_), Shape::Sequence(..)) | (Value::Optional(_), Shape::Optional(_)) => true,
            (_, shape) => *shape == Shape::Inferred,
        }
    }
}

/// Whether a path leads into the standard library.
pub fn is_standard(path: &[String]) -> bool {
    path.first().is_some_and(|root| matches!(root.as_str(), "std" | "core" | "alloc"))
}
