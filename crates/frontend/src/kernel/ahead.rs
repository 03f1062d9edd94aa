//! Calls that always run, and only on constants. Such a call is made as it is written, before the kernel starts,
//! so the callee can be any code at all.

use super::call::Callee;
use super::emit::{Operand, Sort};
use super::input::{Argument, Origin, Root};
use super::shape::Shape;
use super::source::EntryId;
use super::value::{Access, Container, Value};
use super::{Lowered, Lowerer};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::Item;

impl Lowerer<'_> {
    /// Plain code is called ahead where all of its result can be read. Other code is inlined where it can be.
    pub fn inline_or_call_ahead(&mut self, callee: &Callee, args: Vec<Value>) -> Lowered<Value> {
        let Some(call) = self.call_ahead(callee, &args) else { return self.inline(callee, args) };
        if (self.items.is_marked(callee.entry) || !self.is_readable(&callee.result))
            && let Ok(result) = self.attempt(|this| this.inline(callee, args.clone()))
        {
            return Ok(result);
        }
        args.iter().zip(&callee.parameters).try_for_each(|(arg, shape)| self.ascribe(arg, shape))?;
        self.root(call, &callee.result)
    }

    fn call_ahead(&mut self, callee: &Callee, args: &[Value]) -> Option<Root> {
        if !self.may_call_ahead
            || self.emit.depth() > 0
            || !callee.context.generics.is_empty()
            || callee.context.is_generic
            || callee.result.is_unknown()
        {
            return None;
        }
        let arguments = args.iter().zip(&callee.parameters).map(|(arg, shape)| self.argument(arg, shape));
        let arguments: Vec<Argument> = arguments.collect::<Option<_>>()?;
        Some(Root::Call(self.path_of(callee)?, arguments))
    }

    fn path_of(&self, callee: &Callee) -> Option<TokenStream> {
        let Some(block) = self.items.owner_of(callee.entry) else { return self.items.path_to(callee.entry, self.home) };
        let is_inherent: bool =
            matches!(self.items.item(block).as_deref(), Some(Item::Impl(block)) if block.trait_.is_none());
        let owner: EntryId = match callee.context.self_shape.found() {
            Shape::Named(named) if is_inherent && named.arguments.is_empty() => named.entry,
            _ => return None,
        };
        let (owner, name) = (self.items.path_to(owner, self.home)?, &callee.signature().ident);
        self.items.is_visible(callee.entry, &callee.function().vis, self.home).then(|| quote!(#owner::#name))
    }

    /// The value as an argument of a call before the kernel, if it is constant and exists by then.
    fn argument(&self, value: &Value, parameter: &Shape) -> Option<Argument> {
        let is_constant = |origin: &Origin| !matches!(self.roots[origin.root], Root::Parameter(_));
        match (value, parameter.found()) {
            (Value::Scalar(scalar), Shape::Scalar(_)) => match (scalar.operand, scalar.sort) {
                (Operand::Whole(value), Sort::Bool) => Some(Argument::Literal((value != 0).to_token_stream())),
                (Operand::Whole(value), _) => {
                    Some(Argument::Literal(Literal::i128_unsuffixed(value).to_token_stream()))
                }
                (Operand::Float(value), _) => {
                    value.is_finite().then(|| Argument::Literal(Literal::f64_unsuffixed(value).to_token_stream()))
                }
                (Operand::Var(var), sort) => {
                    let origin: &Origin = &self.inputs.iter().find(|input| input.var == var)?.origin;
                    (!sort.is_float() || is_constant(origin)).then(|| Argument::Copied(origin.clone()))
                }
            },
            (Value::Ref(Access::Shared, inner), Shape::Pointer(Access::Shared, wanted))
                if let (Value::Sequence(sequence), Shape::Sequence(container, ..)) = (&**inner, wanted.found())
                    && [Container::Slice, sequence.container].contains(container) =>
            {
                let mut origin: Origin =
                    sequence.as_whole_table().filter(|table| table.indices.is_empty())?.origin.clone();
                origin.path.pop();
                is_constant(&origin).then_some(Argument::Borrowed(origin))
            }
            // `into` makes either of the types that text can have.
            _ => self.known_text(value).map(|text| Argument::Literal(quote!(::core::convert::Into::into(#text)))),
        }
    }
}
