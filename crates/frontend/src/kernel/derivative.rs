//! `grad!`, `value_and_grad!` and `jvp!` inside a kernel, by a few floats. `ad` writes the derivative out.

use super::call::Function;
use super::emit::{Scalar, Sort};
use super::shape::Shape;
use super::value::{Access, Container, Len, Value};
use super::{Lowered, Lowerer, is_marked_constant, unsupported};
use crate::opaque::Operator;
use adjoin_ir::{Op, Part};
use syn::{Expr, FnArg, Pat};

/// The most floats in the arguments or in the result, each of which may cost a copy of the function.
const FLOATS: usize = 16;

impl Lowerer<'_> {
    pub fn derivative(&mut self, operator: &syn::Macro, call: &syn::ExprCall) -> Lowered<Value> {
        let (Some(kind @ (Operator::Grad | Operator::ValueAndGrad | Operator::Jvp)), Ok(subject)) =
            (Operator::of(operator), operator.parse_body::<Expr>())
        else {
            return unsupported("this operator");
        };
        let function: Value = self.expression(&subject)?;
        let mut args: Vec<Value> = self.values(&call.args)?;
        let directions: Option<Vec<Scalar>> = match args.pop_if(|_| kind == Operator::Jvp) {
            Some(direction) => Some(self.floats(direction)?),
            None => None,
        };
        let varied: Vec<usize> = self.varied_parameters(&function, &args)?;
        let level: u32 = self.operators;
        self.operators += 1;
        let part =
            |this: &mut Self, part: Part, args: &[Scalar]| this.emit.apply(Op::Inner(level, part), args, Sort::DOUBLE);

        let gathered: Value = gather(varied.iter().map(|&position| args[position].referent()).collect());
        let mut variables: Vec<Scalar> = self.floats(gathered.clone())?;
        let directions: Vec<Scalar> = directions.unwrap_or(vec![Sort::DOUBLE.float(1.0); variables.len()]);
        if variables.is_empty() || directions.len() != variables.len() {
            return unsupported("these arguments of an operator");
        }
        for (variable, direction) in variables.iter_mut().zip(directions) {
            *variable = part(self, Part::Vary, &[*variable, direction]);
        }
        let mut next = variables.iter().copied();
        for &position in &varied {
            let arg: Value = self.with_floats(args[position].referent(), &mut next)?;
            args[position] = if matches!(args[position], Value::Ref(..)) { arg.borrowed(Access::Shared) } else { arg };
        }

        let mark = self.emit.mark();
        let result: Value = self.call(&function, args)?;
        if self.emit.has_written_older(mark) {
            return unsupported("an operator on a closure that assigns to its captures");
        }
        let results: Vec<Scalar> = self.floats(result.clone())?;
        let values: Vec<Scalar> = results.iter().map(|&result| part(self, Part::Value, &[result])).collect();
        let value: Value = self.with_floats(result.clone(), &mut values.into_iter())?;
        let (slopes, shape): (Vec<Scalar>, Value) = match (kind, &result) {
            (Operator::Jvp, _) => {
                (results.iter().map(|&result| part(self, Part::Tangent, &[result])).collect(), result)
            }
            (_, &Value::Scalar(loss)) => {
                (variables.iter().map(|&variable| part(self, Part::Adjoint, &[loss, variable])).collect(), gathered)
            }
            _ => return unsupported("a gradient of this result"),
        };
        let derivative: Value = self.with_floats(shape, &mut slopes.into_iter())?;
        Ok(if kind == Operator::Grad { derivative } else { Value::tuple([value, derivative]) })
    }

    /// The positions of the parameters that the operator differentiates by.
    fn varied_parameters(&mut self, function: &Value, args: &[Value]) -> Lowered<Vec<usize>> {
        // A constant parameter has no shape here.
        let shapes: Vec<Option<Shape>> = match function {
            Value::Closure(closure) => {
                let shape = |pattern: &Pat| match pattern {
                    Pat::Type(typed) => (!is_marked_constant(&typed.attrs)).then(|| self.shape(&typed.ty)),
                    _ => Some(Shape::Foreign),
                };
                closure.syntax.inputs.iter().map(shape).collect()
            }
            Value::Function(function) if let Function::Item(entry, generics) = &**function => {
                let callee = self.free_function(*entry, generics)?;
                let shape = |(parameter, shape): (&FnArg, &Shape)| match parameter {
                    FnArg::Typed(typed) if is_marked_constant(&typed.attrs) => None,
                    _ => Some(shape.clone()),
                };
                callee.signature().inputs.iter().zip(&callee.parameters).map(shape).collect()
            }
            _ => return unsupported("an operator on this function"),
        };
        if shapes.len() != args.len() {
            return unsupported("these arguments of an operator");
        }
        let mut varied: Vec<usize> = Vec::new();
        for (position, shape) in shapes.iter().enumerate() {
            match shape {
                None | Some(Shape::Scalar(Sort::Bool | Sort::Int(_))) => {}
                Some(Shape::Pointer(Access::Shared, shape)) if is_floats(shape) => varied.push(position),
                Some(shape) if is_floats(shape) => varied.push(position),
                Some(_) => return unsupported("an operator on a parameter of this type"),
            }
        }
        Ok(varied)
    }

    /// The floats of a value that is made of tuples and arrays of them, in order.
    fn floats(&mut self, value: Value) -> Lowered<Vec<Scalar>> {
        let Some(parts) = self.components(&value)? else {
            let float: Scalar = self.as_scalar(&value)?;
            return self.emit.unify(float.sort, Sort::DOUBLE).map(|()| vec![float]);
        };
        let floats: Vec<Scalar> =
            parts.into_iter().map(|part| self.floats(part)).collect::<Lowered<Vec<_>>>()?.concat();
        if floats.len() > FLOATS { unsupported("an operator on so many floats") } else { Ok(floats) }
    }

    /// A value of the same shape with other [`floats`](Self::floats).
    fn with_floats(&mut self, shape: Value, floats: &mut impl Iterator<Item = Scalar>) -> Lowered<Value> {
        let Some(parts) = self.components(&shape)? else {
            return Ok(floats.next().expect("the shape has been counted").into());
        };
        let parts: Vec<Value> = parts.into_iter().map(|part| self.with_floats(part, floats)).collect::<Lowered<_>>()?;
        if matches!(shape.referent(), Value::Record(..)) {
            Ok(Value::tuple(parts))
        } else {
            self.list(Container::Array, Shape::open(), parts)
        }
    }

    /// The fields of a tuple or the elements of an array. Anything else has none.
    fn components(&mut self, value: &Value) -> Lowered<Option<Vec<Value>>> {
        Ok(Some(match value.referent() {
            Value::Record(None, fields) => fields.into_iter().map(|(_, field)| field).collect(),
            Value::Sequence(array) => match (array.container, &array.len) {
                (Container::Array, Len::Fixed(len))
                    if let Some(len) = len.known().filter(|&len| len <= FLOATS as i128) =>
                {
                    (0..len as usize).map(|index| self.element(&array, Scalar::index(index))).collect::<Lowered<_>>()?
                }
                _ => return unsupported("an operator on this sequence"),
            },
            _ => return Ok(None),
        }))
    }
}

/// Whether the type is its own gradient's, and has a fixed size.
fn is_floats(shape: &Shape) -> bool {
    match shape.found() {
        Shape::Record(fields) => fields.iter().all(|(_, field)| is_floats(field)),
        Shape::Sequence(Container::Array, _, element) => is_floats(element),
        _ => shape.is_float(),
    }
}

/// Bare for one, and a tuple for several.
fn gather(parts: Vec<Value>) -> Value {
    <[Value; 1]>::try_from(parts).map_or_else(Value::tuple, |[only]| only)
}
