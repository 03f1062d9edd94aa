//! Free and associated functions of std, `libm` and adjoin.

use super::super::emit::{Scalar, Sort};
use super::super::pattern::dereferenced;
use super::super::shape::{Shape, is_standard};
use super::super::value::{Container, Value};
use super::super::{Lowered, Lowerer, unsupported};
use super::Iteration;
use adjoin_ir::Op;
use adjoin_primitives::Primitive;

impl Lowerer<'_> {
    pub fn library_function(&mut self, path: &[String], args: Vec<Value>) -> Lowered<Value> {
        let names: Vec<&str> = path.iter().skip(is_standard(path).into()).map(String::as_str).collect();
        match (names.as_slice(), args.as_slice()) {
            (["Some"], [payload]) => Ok(Value::optional(Scalar::bool(true), Some(payload.clone()))),
            (["Vec", "new"], []) | (["Vec", "with_capacity"], [_]) => Ok(Value::Sequence(self.empty_vec())),
            (["drop"], [_]) => Ok(Value::UNIT),
            (["adjoin", "stop_gradient"], [value]) => self.stopped(value.clone()),
            (["mem", "swap"], [left, right]) => {
                self.exchange(dereferenced(left), dereferenced(right)).map(|()| Value::UNIT)
            }
            (["mem", "replace"], [place, value]) => {
                let old: Value = self.load(dereferenced(place))?;
                self.assign(&dereferenced(place), value.clone()).map(|()| old)
            }
            (["iter", "zip"], [left, right]) => {
                let left: Iteration = self.items_of(left.clone())?;
                self.zip(left, right.clone()).map(Value::Iteration)
            }
            (["iter", "repeat" | "once"], [item]) => {
                let item: Value = item.clone().frozen();
                let item = move |_: &mut Lowerer<'_>, _| Ok(item.clone());
                Ok(Value::Iteration(if names[1] == "once" {
                    Iteration::indexed(Scalar::index(1), item)
                } else {
                    Iteration::endless(item)
                }))
            }
            (["array", "from_fn"], [element]) if let Some(len) = self.expected_len.take() => self
                .tabulate(Container::Array, len, &mut |this, index| this.call(element, vec![index.into()]))
                .map(Value::Sequence),
            (["libm" | "adjoin", .., name], [x])
                if let Some(primitive) = Primitive::from_name(name).filter(|found| found.is_special()) =>
            {
                let x: Scalar = self.as_scalar(x)?;
                Ok(self.emit.float(primitive, &[x]).into())
            }
            ([ty, method], [receiver, rest @ ..]) if let Some(Shape::Scalar(sort)) = Shape::primitive(ty) => {
                let receiver: Scalar = self.as_scalar(receiver)?;
                if *method == "from" {
                    return Ok(self.convert(receiver, sort).into());
                }
                self.emit.unify(receiver.sort, sort)?;
                self.number_method(method, &receiver.into(), rest)
            }
            _ => unsupported(format!("a call of `{}`, whose definition is out of sight", path.join("::"))),
        }
    }

    /// `Vec::<T>::new` or `Vec::<T>::with_capacity`, as the empty `Vec` that it gives.
    pub fn typed_constructor(&mut self, path: &syn::Path) -> Option<Value> {
        let [ty, function] = path.segments.iter().collect::<Vec<&syn::PathSegment>>()[..] else { return None };
        if ty.ident != "Vec" || ty.arguments.is_none() || (function.ident != "new" && function.ident != "with_capacity")
        {
            return None;
        }
        let empty = Value::Sequence(self.empty_vec());
        let ty = syn::Type::Path(syn::TypePath { qself: None, path: ty.clone().into() });
        self.attempt(|this| this.ascribe_type(&empty, &ty)).map(|()| empty)
    }

    fn stopped(&mut self, value: Value) -> Lowered<Value> {
        match self.detached(value).and_then(|value| self.load(value))? {
            Value::Scalar(scalar) if scalar.sort == Sort::Float => {
                Ok(self.emit.apply(Op::Stop, &[scalar], Sort::Float).into())
            }
            Value::Record(name, fields) => {
                let field = |(member, field): (syn::Member, Value)| Ok((member, self.stopped(field)?));
                Ok(Value::Record(name, fields.into_iter().map(field).collect::<Lowered<_>>()?))
            }
            scalar @ Value::Scalar(_) => Ok(scalar),
            _ => unsupported("`stop_gradient` on this type"),
        }
    }
}
