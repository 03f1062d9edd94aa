//! Free and associated functions of std, `libm`, `num_traits` and adjoin.

use super::super::emit::{Scalar, Sort};
use super::super::method::{Request, Via};
use super::super::shape::Shape;
use super::super::source::{PRELUDE, is_standard};
use super::super::value::{Access, Container, Sequence, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::{Iteration, mathematical_constant};
use adjoin_ir::{IntType, Op};
use adjoin_primitives::Primitive;

/// The functions of `libm` whose methods have other names.
const RENAMED: [(&str, &str); 12] = [
    ("expm1", "exp_m1"),
    ("fabs", "abs"),
    ("fma", "mul_add"),
    ("fmax", "max"),
    ("fmin", "min"),
    ("fmod", "rem"),
    ("log", "ln"),
    ("log1p", "ln_1p"),
    ("pow", "powf"),
    ("rint", "round_ties_even"),
    ("roundeven", "round_ties_even"),
    ("sincos", "sin_cos"),
];

impl Lowerer<'_> {
    pub fn library_function(
        &mut self,
        path: &[String],
        generics: &[Shape],
        args: Vec<Value>,
        want: &Shape,
    ) -> Lowered<Value> {
        let names: Vec<&str> = path.iter().skip(is_standard(path).into()).map(String::as_str).collect();
        match (names.as_slice(), args.as_slice()) {
            (["drop"] | ["mem", "drop"], [_]) => Ok(Value::UNIT),
            (["adjoin", "stop_gradient"], [value]) => self.stopped(value.clone()),
            (["mem", "swap"], [left, right]) => {
                let (left, right): (Value, Value) = (self.dereferenced(left)?, self.dereferenced(right)?);
                self.exchange(left, right).map(|()| Value::UNIT)
            }
            (["mem", "replace"], [place, value]) => self.replace(place, value.clone()),
            (["mem", "take"], [place]) => {
                let shape: Shape = self.dereferenced(place)?.shape();
                self.associated(&shape, Request::of_trait("default"), Vec::new())
                    .and_then(|value| self.replace(place, value))
            }
            (["iter", "once"], [item]) => {
                let item: Value = item.clone().frozen();
                Ok(Value::Iteration(Iteration::indexed(Scalar::index(1), move |_, _| Ok(item.clone()))))
            }
            (["iter", "repeat_with"], [make]) => {
                let make: Value = make.clone();
                Ok(Value::Iteration(self.endless(move |this, _| this.call(&make, Vec::new()))))
            }
            (["array", "from_fn"], [element]) => self.array_from_fn(element, generics, want),
            (["libm" | "adjoin", .., name], [x])
                if let Some(primitive) = Primitive::from_name(name).filter(|found| found.is_special()) =>
            {
                let x: Scalar = self.as_scalar(x)?;
                self.emit.unify(x.sort, Sort::DOUBLE)?;
                Ok(self.emit.float(primitive, &[x]).into())
            }
            (["libm", name], [x, rest @ ..]) => {
                let (name, sort): (&str, Sort) =
                    name.strip_suffix('f').map_or((name, Sort::DOUBLE), |name| (name, Sort::SINGLE));
                let method: &str = RENAMED.iter().find(|(own, _)| *own == name).map_or(name, |(_, method)| method);
                self.ascribe(x, &Shape::Scalar(sort))?;
                self.number_method(Request::of_trait(method), x.clone(), rest.to_vec())
            }
            (["intrinsic", name], [value]) if self.frame.context.module.file == PRELUDE.file => {
                self.intrinsic(name, value)
            }
            _ => unsupported(format!("a call of `{}`, whose definition is out of sight", path.join("::"))),
        }
    }

    /// What the prelude cannot say in Rust.
    fn intrinsic(&mut self, name: &str, value: &Value) -> Lowered<Value> {
        match name {
            // `ptr::read`, after which both copies may be used.
            "read" => self.dereferenced(value).and_then(|place| self.copy(place)),
            "without_effects" => self.without_effects(|this| this.call(value, Vec::new())),
            "assume" => self.as_scalar(value).map(|holds| self.assume_that(holds)).map(|()| Value::UNIT),
            "hash" => self.hash(value, Sort::int(IntType::U64).zero()).map(Value::from),
            "holds_floats" => Ok(Scalar::bool(value.shape().referent().inside().referent().is_float()).into()),
            _ => unreachable!("the prelude calls no other intrinsic"),
        }
    }

    fn replace(&mut self, pointer: &Value, value: Value) -> Lowered<Value> {
        let place: Value = self.dereferenced(pointer)?;
        self.suggest(&value.shape(), &place.shape());
        let old: Value = self.load(place.clone())?;
        self.assign(&place, value).map(|()| old)
    }

    fn array_from_fn(&mut self, element: &Value, generics: &[Shape], want: &Shape) -> Lowered<Value> {
        let (len, shape): (Option<Scalar>, Shape) = match (generics, want.found()) {
            ([shape, len, _], _) if len.count().is_some() => (len.count(), shape.clone()),
            (_, Shape::Sequence(Container::Array, len, shape)) => (len.count(), Shape::clone(shape)),
            _ => (None, Shape::Inferred),
        };
        let Some(len) = len else { return unsupported("an array whose length is not written") };
        self.emit.unify(len.sort, Sort::INDEX)?;
        let mut make = |this: &mut Self, index: Scalar| this.call_for(element, vec![index.into()], &shape);
        self.tabulate(Container::Array, shape.clone(), len, &mut make).map(Value::Sequence)
    }

    /// A function of a type that no `impl` in sight has.
    pub fn library_associated(&mut self, owner: &Shape, request: Request, mut args: Vec<Value>) -> Lowered<Value> {
        let is_fallible: bool = matches!(request.want, Shape::Wrapped(_));
        match (request.name, owner.found(), args.as_slice()) {
            ("default", _, []) => {
                self.expect(owner, request.want);
                self.default_of(owner)
            }
            // That of `NumCast` gives an `Option`.
            ("from", &Shape::Scalar(sort @ Sort::Float(_)), [value]) if is_fallible && request.via == Via::Trait => {
                self.as_scalar(value).map(|value| self.convert(value, sort)).map(|float| self.some(float.into()))
            }
            ("from", _, [value]) => self.built_in_from(owner, value.clone()),
            ("try_from", _, [value]) => self.try_from(owner, value.clone()),
            ("from_iter", Shape::Sequence(..), [items]) => {
                self.items_of(items.clone()).and_then(|items| self.collect_into(owner, items))
            }
            ("new", Shape::Sequence(Container::Vec, _, element), [])
            | ("with_capacity", Shape::Sequence(Container::Vec, _, element), [_]) => {
                self.expect(owner, request.want);
                args.iter().try_for_each(|capacity| self.count(capacity).map(drop))?;
                Ok(self.empty_vec(Shape::clone(element)))
            }
            ("new", Shape::Pointer(access @ (Access::Boxed | Access::Counted), _), [value])
                if !is_lazy(value, *access) =>
            {
                Ok(value.clone().borrowed(*access))
            }
            (name, Shape::Scalar(sort @ Sort::Float(_)), []) if let Some(value) = mathematical_constant(name) => {
                Ok(sort.float(value).into())
            }
            (name, Shape::Scalar(_), _) if let Some(member) = self.provided("Numeric", name) => {
                self.suggest(owner, &member.context.self_shape);
                self.callee(&member, &[]).and_then(|callee| self.invoke(&callee, args, request.want))
            }
            (_, _, [receiver, ..]) if self.suggest(receiver.shape().referent(), owner.referent()) => {
                self.method(request, args.remove(0), args)
            }
            (_, Shape::Scalar(_), [_, ..]) => unsupported("operands of different types"),
            _ => unsupported(format!("`{}` of this type, whose definition is out of sight", request.name)),
        }
    }

    fn stopped(&mut self, value: Value) -> Lowered<Value> {
        Ok(match self.opened(value)? {
            Value::Ref(access @ (Access::Shared | Access::Boxed), inner) => {
                self.stopped(Value::clone(&inner))?.borrowed(access)
            }
            Value::Record(name, fields) => Value::Record(name, self.map_fields(fields, Self::stopped)?),
            Value::Choice(choice) => self.map_variants(&choice, &mut Self::stopped)?,
            Value::Sequence(sequence) => {
                let len: Scalar = self.len(&sequence);
                let mut stopped = |this: &mut Self, index: Scalar| {
                    this.element(&sequence, index).and_then(|element| this.stopped(element))
                };
                let copy: Sequence = self.tabulate(sequence.container, Shape::open(), len, &mut stopped)?;
                Value::Sequence(copy)
            }
            scalar @ (Value::Scalar(_) | Value::Cell(_) | Value::Element(..)) => match self.as_scalar(&scalar)? {
                float if float.sort.is_float() => self.emit.apply(Op::Stop, &[float], float.sort).into(),
                other => other.into(),
            },
            _ => return unsupported("`stop_gradient` on this type"),
        })
    }
}

/// `LazyLock::new` takes a function in place of its value, and is not told from `Rc::new` here.
fn is_lazy(value: &Value, access: Access) -> bool {
    access == Access::Counted && matches!(value, Value::Closure(_) | Value::Function(_))
}
