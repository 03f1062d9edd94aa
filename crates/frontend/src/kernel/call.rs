//! Calls. A kernel inlines every one, but for those that `ahead` makes before it starts.

use super::method::{Member, Request, Via};
use super::scope::Context;
use super::shape::{Named, Shape};
use super::source::{EntryId, PRELUDE};
use super::value::{Access, Value};
use super::{Lowered, Lowerer, unsupported};
use crate::opaque::primitive::Rule;
use std::rc::Rc;
use syn::punctuated::Punctuated;
use syn::{Block, Expr, FnArg, Item, ReturnType, Signature, Token};

/// How often a function may be inlined into itself. Generic code does that without recursing.
const REENTRIES: usize = 12;

/// What a path that can be called names.
#[derive(Debug)]
pub enum Function {
    /// A free function, with the generic arguments that are written.
    Item(EntryId, Vec<Shape>),
    /// That of a struct, or of the variant that has this number.
    Constructor(Named, usize),
    /// A function of a type, which may be left to inference.
    Member(Shape, Via, String, Vec<Shape>),
    /// One that is out of sight, by its path.
    Library(Vec<String>, Vec<Shape>),
    /// A `fn` in a formula, by its index, so that it can be named before its body is known.
    Local(usize),
}

/// One use of a function in sight.
pub struct Callee {
    pub entry: EntryId,
    item: Rc<Item>,
    pub context: Rc<Context>,
    /// With `self`, if it has one.
    pub parameters: Vec<Shape>,
    pub result: Shape,
}

impl Callee {
    pub fn function(&self) -> &syn::ItemFn {
        if let Item::Fn(function) = &*self.item { function } else { unreachable!("a callee is made from a function") }
    }

    pub fn signature(&self) -> &Signature {
        &self.function().sig
    }
}

impl Lowerer<'_> {
    pub fn call_expression(&mut self, call: &syn::ExprCall, want: &Shape) -> Lowered<Value> {
        if let Expr::Macro(operator) = &*call.func {
            return self.derivative(&operator.mac, call);
        }
        let function: Value = self.expression(&call.func)?;
        let hints: Vec<Shape> = if let Expr::Path(named) = &*call.func {
            self.hints_for(&named.path, &function, want)?
        } else {
            Vec::new()
        };
        let mut args: Vec<Value> = self.arguments(&call.args, &hints)?;
        // A closure may leave the types of its parameters to the bound that it is passed under.
        if !matches!(function, Value::Function(_)) {
            args = args
                .into_iter()
                .zip(hints.iter().chain(std::iter::repeat(&Shape::Inferred)))
                .map(|(arg, shape)| self.coerce(arg, shape))
                .collect::<Lowered<_>>()?;
        }
        self.call_for(&function, args, want)
    }

    pub fn arguments(&mut self, args: &Punctuated<Expr, Token![,]>, hints: &[Shape]) -> Lowered<Vec<Value>> {
        let hints = hints.iter().chain(std::iter::repeat(&Shape::Inferred));
        args.iter().zip(hints).map(|(arg, hint)| self.wanted(arg, hint)).collect()
    }

    /// The types of the parameters, as far as they are known before the arguments are.
    pub fn hints_for(&mut self, path: &syn::Path, function: &Value, want: &Shape) -> Lowered<Vec<Shape>> {
        if let Value::Function(function) = function {
            return self.parameter_hints(function, want);
        }
        let callables = self.frame.context.callables.borrow();
        Ok(callables.iter().find(|(name, _)| path.is_ident(name)).map_or(Vec::new(), |(_, shapes)| shapes.clone()))
    }

    fn parameter_hints(&mut self, function: &Function, want: &Shape) -> Lowered<Vec<Shape>> {
        Ok(match function {
            Function::Item(entry, generics) => {
                let callee: Callee = self.free_function(*entry, generics)?;
                self.expect(&callee.result, want);
                callee.parameters
            }
            Function::Constructor(named, variant) => {
                self.suggest(&Shape::Named(named.clone()), want);
                self.definition(named)?.variants[*variant].fields.iter().map(|field| field.shape.clone()).collect()
            }
            Function::Member(owner, _, name, _) if matches!(owner.found(), Shape::Pointer(..)) && name == "new" => {
                vec![want.inside()]
            }
            Function::Member(owner, via, name, generics) => {
                let callee: Option<Callee> = self.only_method(owner, Request { name, via: *via, generics, want })?;
                callee.map_or(Vec::new(), |callee| callee.parameters)
            }
            Function::Library(..) | Function::Local(_) => Vec::new(),
        })
    }

    pub fn call(&mut self, function: &Value, args: Vec<Value>) -> Lowered<Value> {
        self.call_for(function, args, &Shape::Inferred)
    }

    /// A call whose result is to have the type `want`.
    pub fn call_for(&mut self, function: &Value, args: Vec<Value>, want: &Shape) -> Lowered<Value> {
        let function: Rc<Function> = match self.target(function)? {
            Value::Closure(closure) => return self.call_closure(&closure, args, want),
            Value::Stored(stored) => {
                return self.distribute(&stored, &mut |this, one| this.call_for(&one, args.clone(), want));
            }
            Value::Function(function) => function,
            _ => return unsupported("a call of a function that is out of sight"),
        };
        match &*function {
            Function::Item(entry, generics) => {
                self.free_function(*entry, generics).and_then(|callee| self.invoke(&callee, args, want))
            }
            Function::Constructor(named, variant) => self.construct(named, *variant, args),
            Function::Member(owner, via, name, generics) => {
                self.associated(owner, Request { name, via: *via, generics, want }, args)
            }
            Function::Library(path, generics) => self.library_function(path, generics, args, want),
            Function::Local(index) => self.call_local(*index, args),
        }
    }

    pub fn free_function(&mut self, entry: EntryId, generics: &[Shape]) -> Lowered<Callee> {
        let Some(item) = self.items.item(entry) else { return unsupported("code under `cfg`") };
        self.callee(&Member::free(entry, item, Context::of(self.items.module_of(entry))), generics)
    }

    pub fn callee(&mut self, member: &Member, generics: &[Shape]) -> Lowered<Callee> {
        let Item::Fn(function) = &*member.item else { return unsupported("a call of this kind") };
        let (context, parameters, result) = self.instantiate(&function.sig, Context::clone(&member.context), generics);
        Ok(Callee { entry: member.entry, item: member.item.clone(), context, parameters, result })
    }

    /// The context of a function's body, and the types of its parameters and of its result.
    pub fn instantiate(
        &mut self,
        signature: &Signature,
        around: Context,
        generics: &[Shape],
    ) -> (Rc<Context>, Vec<Shape>, Shape) {
        let mut context: Context = around.with(&signature.generics, generics);
        context.is_generic |=
            signature.inputs.iter().any(|input| matches!(input, FnArg::Typed(typed) if has_impl_trait(&typed.ty)));
        let context: Rc<Context> = Rc::new(context);
        self.in_context(context.clone(), |this| {
            let parameter = |parameter: &FnArg| match parameter {
                FnArg::Receiver(syn::Receiver { ty, .. }) | FnArg::Typed(syn::PatType { ty, .. }) => this.shape(ty),
            };
            let parameters: Vec<Shape> = signature.inputs.iter().map(parameter).collect();
            let result: Shape = match &signature.output {
                ReturnType::Type(_, ty) => this.shape(ty),
                ReturnType::Default => Shape::tuple([]),
            };
            (context, parameters, result)
        })
    }

    /// Learns from the type that a result is wanted to have. A pointer may be coerced to it, so that tells nothing.
    pub fn expect(&mut self, result: &Shape, want: &Shape) {
        if !matches!(want.found(), Shape::Pointer(..) | Shape::Dynamic) {
            self.suggest(result, want);
        }
    }

    pub fn invoke(&mut self, callee: &Callee, args: Vec<Value>, want: &Shape) -> Lowered<Value> {
        if self.items.is_primitive(callee.entry) {
            let Some(rule) = Rule::of(&callee.function().attrs) else { return unsupported("a call of this primitive") };
            return self.call_primitive(callee, &rule, &args);
        }
        self.expect(&callee.result, want);
        if callee.entry.file == PRELUDE.file {
            self.inline(callee, args)
        } else {
            self.inline_or_call_ahead(callee, args)
        }
    }

    pub fn inline(&mut self, callee: &Callee, args: Vec<Value>) -> Lowered<Value> {
        if self.callers.iter().filter(|&&caller| caller == callee.entry).count() > REENTRIES {
            return unsupported("recursion");
        }
        let unmarked: usize = usize::from(!self.items.is_marked(callee.entry));
        self.callers.push(callee.entry);
        self.unmarked_calls += unmarked;
        let result: Lowered<Value> = self.in_context(callee.context.clone(), |this| {
            this.enter(callee.signature(), &callee.function().block, &callee.parameters, &callee.result, args)
        });
        self.unmarked_calls -= unmarked;
        self.callers.pop();
        result
    }

    /// Binds the parameters in the current frame, and lowers the body.
    pub fn enter(
        &mut self,
        signature: &Signature,
        body: &Block,
        shapes: &[Shape],
        result: &Shape,
        args: Vec<Value>,
    ) -> Lowered<Value> {
        if args.len() != shapes.len() {
            return unsupported(format!(
                "a call with {} arguments of a function that takes {}",
                args.len(),
                shapes.len()
            ));
        }
        for ((parameter, shape), arg) in signature.inputs.iter().zip(shapes).zip(args) {
            match parameter {
                FnArg::Receiver(receiver) => self.bind_receiver(receiver, shape, arg)?,
                FnArg::Typed(typed) => {
                    let arg: Value = self.coerce(arg, shape)?;
                    let arg: Value = self.converted_early(arg, &typed.ty)?;
                    self.bind(&typed.pat, arg)?;
                }
            }
        }
        self.note_callables(signature);
        self.function_body(result, &mut |this| this.block(body, result))
    }

    fn bind_receiver(&mut self, receiver: &syn::Receiver, shape: &Shape, arg: Value) -> Lowered<()> {
        let target: Value = self.target(&arg)?;
        self.ascribe(&target, shape.referent())?;
        let value: Value = match shape.found() {
            Shape::Pointer(Access::Exclusive, _) => self.variable(target)?.borrowed(Access::Exclusive),
            Shape::Pointer(Access::Boxed, _) => self.load(target)?.borrowed(Access::Boxed),
            Shape::Pointer(access, _) => target.borrowed(*access),
            _ => self.load(target)?,
        };
        let is_variable: bool = receiver.mutability.is_some() && receiver.reference.is_none();
        let value: Value = if is_variable { self.variable(value)? } else { value.frozen() };
        self.frame.define("self".to_owned(), value);
        Ok(())
    }

    pub fn function_body(
        &mut self,
        shape: &Shape,
        body: &mut dyn FnMut(&mut Self) -> Lowered<Value>,
    ) -> Lowered<Value> {
        self.frame.result = shape.clone();
        self.with_exit(&mut |this, exit| {
            this.frame.on_return = Some(exit);
            body(this).and_then(|result| this.coerce(result, shape))
        })
    }
}

fn has_impl_trait(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Reference(syn::TypeReference { elem, .. }) | syn::Type::Slice(syn::TypeSlice { elem, .. }) => {
            has_impl_trait(elem)
        }
        other => matches!(other, syn::Type::ImplTrait(_) | syn::Type::TraitObject(_)),
    }
}
