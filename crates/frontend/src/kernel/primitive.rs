//! Calls of `#[primitive]` functions. The value comes from the primitive's twin, one lane at a time, and the slopes
//! are its formulas, lowered in place.

use super::call::Callee;
use super::emit::{Scalar, Sort};
use super::shape::Shape;
use super::value::Value;
use super::{Lowered, Lowerer, unsupported};
use crate::opaque::primitive::{Rule, binds};
use adjoin_ir::Op;
use adjoin_primitives::Primitive;
use syn::{Expr, FnArg, Ident, PatType};

impl Lowerer<'_> {
    pub fn call_primitive(&mut self, callee: &Callee, rule: &Rule, args: &[Value]) -> Lowered<Value> {
        let is_scalar = |shape: &Shape| matches!(shape.found(), Shape::Scalar(sort) if *sort != Sort::SINGLE);
        let signature: &syn::Signature = callee.signature();
        if !callee.parameters.iter().all(is_scalar)
            || !matches!(callee.result.found(), Shape::Scalar(Sort::DOUBLE))
            || !callee.context.generics.is_empty()
            || signature.unsafety.is_some()
        {
            return unsupported("a primitive that takes or gives anything but `f64` and integers");
        }
        let operand = |(arg, shape): (&Value, &Shape)| self.ascribe(arg, shape).and_then(|()| self.as_scalar(arg));
        let operands: Vec<Scalar> = args.iter().zip(&callee.parameters).map(operand).collect::<Lowered<_>>()?;
        match (rule, self.items.number_of(callee.entry)) {
            (Rule::Registry, _) if let Some(primitive) = Primitive::from_name(&signature.ident.to_string()) => {
                Ok(self.emit.float(primitive, &operands).into())
            }
            (Rule::Partials(partials), Some(number)) => {
                let at: usize =
                    self.primitives.iter().position(|&known| known == number).unwrap_or(self.primitives.len());
                self.primitives.extend((at == self.primitives.len()).then_some(number));
                let value: Scalar = self.emit.apply(Op::Opaque(at as u32), &operands, Sort::DOUBLE);
                // Nothing differentiates a slope here. The scalar that the kernel computes in does, if it can.
                if self.is_in_slope {
                    Ok(value.into())
                } else {
                    self.with_slopes(callee, partials, &operands, value).map(Value::from)
                }
            }
            _ => unsupported("a call of this primitive"),
        }
    }

    fn with_slopes(
        &mut self,
        callee: &Callee,
        partials: &[(Ident, Expr)],
        operands: &[Scalar],
        value: Scalar,
    ) -> Lowered<Scalar> {
        let typed = callee
            .signature()
            .inputs
            .iter()
            .filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None });
        let parameters: Vec<(&PatType, Scalar)> = typed.zip(operands.iter().copied()).collect();
        self.callers.push(callee.entry);
        self.is_in_slope = true;
        let chained: Lowered<Scalar> = self.in_context(callee.context.clone(), |this| {
            parameters.iter().try_for_each(|(parameter, operand)| this.bind(&parameter.pat, (*operand).into()))?;
            this.frame.define("result".to_owned(), Value::from(value));
            parameters.iter().try_fold(value, |chained, &(parameter, operand)| {
                let Some((_, formula)) = partials.iter().find(|(name, _)| binds(parameter, name)) else {
                    return this.require_constant(&operand.into()).map(|()| chained);
                };
                let slope: Value =
                    this.function_body(&Shape::FLOAT, &mut |this| this.wanted(formula, &Shape::FLOAT))?;
                this.as_scalar(&slope).map(|slope| this.emit.apply(Op::Chain, &[chained, operand, slope], Sort::DOUBLE))
            })
        });
        self.is_in_slope = false;
        self.callers.pop();
        chained
    }
}
