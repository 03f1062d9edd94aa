//! Closures. One that is `move` is like a struct of its captures, and any other refers to the places around it.

use super::place::Reading;
use super::scope::{Context, leaves, mentioned};
use super::shape::Shape;
use super::value::Value;
use super::{Lowered, Lowerer, unsupported};
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::rc::Rc;
use syn::{ExprClosure, Pat, ReturnType};

/// A closure, with the names that it mentions.
pub struct Closure {
    pub syntax: Rc<ExprClosure>,
    pub captures: Vec<Capture>,
    pub context: Rc<Context>,
    /// How many tokens it has.
    size: usize,
}

pub struct Capture {
    name: String,
    pub value: Value,
    /// Whether the closure owns it and may assign to it, so that it has to be a variable.
    is_state: bool,
}

impl Closure {
    pub fn is_move(&self) -> bool {
        self.syntax.capture.is_some()
    }

    pub fn has_state(&self) -> bool {
        self.captures.iter().any(|capture| capture.is_state)
    }

    pub fn takes(&self, given: usize) -> Lowered<()> {
        match self.syntax.inputs.len() {
            count if count == given => Ok(()),
            count => unsupported(format!("a call with {given} arguments of a function that takes {count}")),
        }
    }
}

impl Lowerer<'_> {
    pub fn closure(&mut self, syntax: &ExprClosure) -> Lowered<Rc<Closure>> {
        let (tokens, mut captures): (TokenStream, Vec<Capture>) = (syntax.to_token_stream(), Vec::new());
        let size: usize = leaves(tokens.clone()).count();
        self.spend(size)?;
        for name in mentioned(tokens) {
            let Some(place) = self.frame.lookup(&name).cloned() else { continue };
            let is_state: bool = syntax.capture.is_some() && place.is_assignable();
            // The name may be a field's or a parameter's, so the place keeps its value.
            let value: Value = if is_state { self.copy(place).and_then(|copy| self.variable(copy))? } else { place };
            self.guesses.has_closure_state |= is_state;
            captures.push(Capture { name, value, is_state });
        }
        Ok(Rc::new(Closure { syntax: Rc::new(syntax.clone()), captures, context: self.frame.context.clone(), size }))
    }

    pub fn map_captures(
        &mut self,
        closure: &Closure,
        map: &mut dyn FnMut(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let capture = |Capture { name, value, is_state }: &Capture| {
            Ok(Capture { name: name.clone(), value: map(self, value.clone())?, is_state: *is_state })
        };
        let captures: Vec<Capture> = closure.captures.iter().map(capture).collect::<Lowered<_>>()?;
        let (syntax, context) = (closure.syntax.clone(), closure.context.clone());
        Ok(Value::Closure(Rc::new(Closure { syntax, captures, context, size: closure.size })))
    }

    pub fn read_closure(&mut self, closure: &Closure, how: Reading) -> Lowered<Value> {
        let mut states = closure.captures.iter().map(|capture| capture.is_state);
        self.map_captures(closure, &mut |this, capture| {
            let value: Value = this.nested(|this| this.read(capture, how))?;
            if states.next() == Some(true) { this.variable(value) } else { Ok(value.frozen()) }
        })
    }

    /// The written type of a closure's first parameter.
    pub fn first_parameter(&mut self, function: &Value) -> Shape {
        match &function.referent() {
            Value::Closure(closure) if let Some(Pat::Type(typed)) = closure.syntax.inputs.first() => {
                self.in_context(closure.context.clone(), |this| this.shape(&typed.ty))
            }
            _ => Shape::Inferred,
        }
    }

    pub fn call_closure(&mut self, closure: &Closure, args: Vec<Value>, want: &Shape) -> Lowered<Value> {
        self.spend(closure.size)?;
        closure.takes(args.len())?;
        self.in_context(closure.context.clone(), |this| {
            for Capture { name, value, .. } in &closure.captures {
                this.frame.define(name.clone(), value.clone());
            }
            for (pattern, arg) in closure.syntax.inputs.iter().zip(args) {
                this.bind(pattern, arg)?;
            }
            let result: Shape = match &closure.syntax.output {
                ReturnType::Type(_, ty) => this.shape(ty),
                ReturnType::Default => Shape::Inferred,
            };
            let want: &Shape = if result.is_unknown() { want } else { &result };
            this.function_body(&result, &mut |this| this.wanted(&closure.syntax.body, want))
        })
    }
}
