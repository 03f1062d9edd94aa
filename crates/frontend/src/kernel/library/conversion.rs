//! `Clone`, `Default`, `From` and `TryFrom`, where they are built in or derived.

use super::super::emit::{Scalar, Sort};
use super::super::method::Request;
use super::super::shape::{Named, Shape};
use super::super::value::{Access, Choice, Container, Sequence, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::Iteration;
use adjoin_ir::{Comparison, IntOp};
use std::rc::Rc;

impl Lowerer<'_> {
    /// `receiver.clone()`, which looks through one reference.
    pub fn clone_method(&mut self, receiver: Value) -> Lowered<Value> {
        match self.opened(receiver)? {
            Value::Stored(stored) => self.distribute(&stored, &mut Self::clone_method),
            Value::Ref(Access::Shared | Access::Exclusive, inner) if !matches!(&*inner, Value::Sequence(slice) if slice.container == Container::Slice) => {
                self.clone_of(Value::clone(&inner))
            }
            place => self.clone_of(place),
        }
    }

    /// Whether no part of any value has a `clone` that does more.
    pub fn clones_by_copying(&self) -> bool {
        !self.items.has_own_anywhere("clone") && !self.guesses.has_cells
    }

    pub fn clone_of(&mut self, place: Value) -> Lowered<Value> {
        if let Shape::Named(named) = place.shape().found() {
            let borrowed: [Value; 1] = [place.clone().borrowed(Access::Shared)];
            if let Some(clone) = self.written_method(&place.shape(), Request::of_trait("clone"), &borrowed)? {
                return Ok(clone);
            }
            if !self.definition(named)?.derives("Clone") {
                return unsupported("`clone` on this type");
            }
        }
        self.nested(|this| match place {
            Value::Foreign => unsupported("`clone` on this type"),
            Value::Iteration(Iteration::Pulled(_)) => unsupported("a copy of an iterator that has state"),
            Value::Iteration(_) if this.guesses.has_closure_state => {
                unsupported("a copy of an iterator that has state")
            }
            _ if this.clones_by_copying() => this.copy(place),
            Value::Record(name, fields) => Ok(Value::Record(name, this.map_fields(fields, Self::clone_of)?)),
            Value::Choice(choice) => this.map_variants(&choice, &mut Self::clone_of),
            Value::Sequence(sequence) => this.clone_elements(&sequence, sequence.container),
            Value::Ref(Access::Boxed, inner) => Ok(this.clone_of(Value::clone(&inner))?.borrowed(Access::Boxed)),
            Value::Stored(stored) => this.distribute(&stored, &mut Self::clone_of),
            Value::Slot(slot) => this.laid_out(&slot).and_then(|place| this.clone_of(place)),
            _ => this.copy(place),
        })
    }

    pub fn clone_elements(&mut self, sequence: &Sequence, container: Container) -> Lowered<Value> {
        if self.clones_by_copying() {
            return self.duplicate(sequence, container).map(Value::Sequence);
        }
        let len: Scalar = self.len(sequence);
        let mut clone =
            |this: &mut Self, index: Scalar| this.element(sequence, index).and_then(|element| this.clone_of(element));
        self.tabulate(container, sequence.storage.element(), len, &mut clone).map(Value::Sequence)
    }

    pub fn default_of(&mut self, shape: &Shape) -> Lowered<Value> {
        let default = |this: &mut Self, shape: &Shape| match shape.is_unknown() {
            true => unsupported("`default` for a type that is not written"),
            false => this.nested(|this| this.associated(shape, Request::of_trait("default"), Vec::new())),
        };
        match shape.found() {
            Shape::Scalar(sort) => Ok(sort.zero().into()),
            Shape::Record(fields) => {
                fields.iter().map(|(_, field)| default(self, field)).collect::<Lowered<Vec<Value>>>().map(Value::tuple)
            }
            Shape::Sequence(Container::Array, len, element) if let Some(len) = len.count() => self
                .tabulate(Container::Array, Shape::clone(element), len, &mut |this, _| default(this, element))
                .map(Value::Sequence),
            Shape::Sequence(Container::Vec, _, element) => Ok(self.empty_vec(Shape::clone(element))),
            Shape::Pointer(Access::Boxed, inner) => Ok(default(self, inner)?.borrowed(Access::Boxed)),
            text if self.is_standard_type(text, "String") => Ok(self.text("")),
            Shape::Named(named)
                if let definition = self.definition(named)?
                    && definition.derives("Default")
                    && let Some(variant) =
                        definition.variants.iter().position(|variant| variant.is_default || !definition.is_enum) =>
            {
                let fields: Vec<Value> = definition.variants[variant]
                    .fields
                    .iter()
                    .map(|field| default(self, &field.shape))
                    .collect::<Lowered<_>>()?;
                self.construct(named, variant, fields)
            }
            _ => unsupported("`default` for this type"),
        }
    }

    /// `into` or `try_into`.
    pub fn converted(&mut self, place: Value, request: Request) -> Lowered<Value> {
        let value: Value = self.load(place)?;
        match (request.name, request.want.found()) {
            ("try_into", Shape::Wrapped(target)) => self.try_from(target, value),
            ("into", target) if !target.is_unknown() && !matches!(target, Shape::Wrapped(_)) => {
                self.associated(target, Request::of_trait("from"), vec![value])
            }
            // Nothing else in std is made from a float.
            ("into", _) if value.shape().is_float() && !self.items.has_own("from") => Ok(value),
            _ => unsupported(format!("`{}` for a type that is not written", request.name)),
        }
    }

    /// An argument of the type `impl Into<T>` is converted at once, since its `into` may not show what it is to make.
    pub fn converted_early(&mut self, arg: Value, ty: &syn::Type) -> Lowered<Value> {
        let syn::Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty else { return Ok(arg) };
        let target: Shape = match Vec::from_iter(bounds)[..] {
            [syn::TypeParamBound::Trait(bound)]
                if let Some(last) = bound.path.segments.last()
                    && last.ident == "Into" =>
            {
                self.arguments_of(last).pop().unwrap_or(Shape::Inferred)
            }
            _ => return Ok(arg),
        };
        let request = Request { want: &target, ..Request::of_trait("into") };
        let value: Value = self.without_effects(|this| this.method(request, arg, Vec::new()))?;
        self.construct(&self.standard_type("Converted", [Shape::open()]), 0, vec![value])
    }

    pub fn built_in_from(&mut self, owner: &Shape, value: Value) -> Lowered<Value> {
        let given: Shape = value.shape();
        match (owner.found(), self.target(&value)?) {
            (Shape::Scalar(sort), Value::Scalar(scalar)) => Ok(self.convert(scalar, *sort).into()),
            (Shape::Sequence(Container::Vec, ..), Value::Sequence(sequence)) => match value {
                Value::Sequence(_) if sequence.container == Container::Vec => Ok(value),
                Value::Sequence(_) | Value::Ref(Access::Boxed, _) => {
                    self.duplicate(&sequence, Container::Vec).map(Value::Sequence)
                }
                _ => self.clone_elements(&sequence, Container::Vec),
            },
            (Shape::Pointer(access @ (Access::Boxed | Access::Counted), inner), _)
                if !matches!(given, Shape::Pointer(..)) && self.agree(&given, inner) =>
            {
                Ok(value.borrowed(*access))
            }
            _ if !matches!(given, Shape::Foreign) && self.agree(&given, owner) => Ok(value),
            (Shape::Sequence(Container::Vec, ..), _) if self.is_standard_type(&given, "VecDeque") => {
                self.items_of(value).and_then(|items| self.collect_into(owner, items))
            }
            _ if self.is_standard_type(owner, "Option") => Ok(self.some(value)),
            _ => unsupported("a conversion between these types"),
        }
    }

    pub fn try_from(&mut self, owner: &Shape, value: Value) -> Lowered<Value> {
        let (fits, converted): (Scalar, Value) = match (owner.referent(), self.target(&value)?) {
            (Shape::Sequence(Container::Array, extent, _), Value::Sequence(sequence))
                if let Some(len) = extent.count() =>
            {
                let (given, array): (Scalar, Sequence) =
                    (self.len(&sequence), self.window(&sequence, Scalar::index(0), len));
                let array: Value = Value::Sequence(Sequence { container: Container::Array, ..array });
                let converted: Value =
                    if let Shape::Pointer(access, _) = owner.found() { array.borrowed(*access) } else { array };
                (self.emit.compare(Comparison::Equal, given, len), converted)
            }
            (Shape::Scalar(sort @ Sort::Int(_)), Value::Scalar(number @ Scalar { sort: Sort::Int(_), .. })) => {
                let converted: Scalar = self.convert(number, *sort);
                let back: Scalar = self.convert(converted, number.sort);
                let [was_positive, is_positive] =
                    [number, converted].map(|value| self.emit.compare(Comparison::Less, value.like(0), value));
                let [same_bits, same_sign] = [(back, number), (was_positive, is_positive)]
                    .map(|(left, right)| self.emit.compare(Comparison::Equal, left, right));
                (self.emit.int(IntOp::And, same_bits, same_sign), converted.into())
            }
            _ => return unsupported("a conversion between these types"),
        };
        let named: Named = self.standard_type("Result", [converted.shape(), Shape::Foreign]);
        let payloads: Vec<Option<Value>> =
            [converted, Value::Foreign].map(|payload| Some(Value::tuple([payload]))).into();
        Ok(Value::Choice(Rc::new(Choice { named, tag: self.emit.not(fits).into(), payloads })))
    }
}
