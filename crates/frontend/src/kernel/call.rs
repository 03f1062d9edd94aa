//! Calls. A kernel inlines every one, but for calls of plain code that it can make before it starts.

use super::emit::{Holder, Operand, Scalar};
use super::input::{Argument, Root};
use super::pattern::dereferenced;
use super::scope::{Context, leaves, mentioned};
use super::shape::Shape;
use super::source::{EntryId, Resolved, is_marked, is_named};
use super::value::{Closure, Container, Mutability, Owner, Storage, Value};
use super::{Lowered, Lowerer, is_marked_constant, unsupported};
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::rc::Rc;
use syn::{Block, Expr, FnArg, ImplItem, Item, ReturnType, Signature};

/// A function of an `impl`.
struct Method {
    block: Rc<Item>,
    position: usize,
    context: Context,
    is_marked: bool,
}

impl Method {
    fn function(&self) -> &syn::ImplItemFn {
        match &*self.block {
            Item::Impl(block) if let ImplItem::Fn(function) = &block.items[self.position] => function,
            _ => unreachable!("a method is made from a function of an `impl`"),
        }
    }
}

impl Lowerer<'_> {
    pub fn call_expression(&mut self, call: &syn::ExprCall) -> Lowered<Value> {
        if let Expr::Macro(operator) = &*call.func {
            return self.derivative(&operator.mac, call);
        }
        if let Expr::Path(function) = &*call.func
            && let Some(empty) = self.typed_constructor(&function.path)
        {
            self.values(&call.args)?;
            return Ok(empty);
        }
        if let Expr::Path(function) = &*call.func
            && let Some(ty) = some_of(&function.path)
            && let Some(payload) = call.args.first()
        {
            return Ok(Value::optional(Scalar::bool(true), Some(self.typed_value(payload, ty)?)));
        }
        let function: Value = self.expression(&call.func)?;
        let args: Vec<Value> = self.values(&call.args)?;
        self.call(&function, args)
    }

    pub fn call(&mut self, function: &Value, args: Vec<Value>) -> Lowered<Value> {
        let resolved: Resolved = match function.referent() {
            Value::Closure(closure) => return self.call_closure(&closure, args),
            Value::Function(index) => return self.call_local(index, args),
            Value::Member(entry, members) => Resolved::Entry(entry, members),
            Value::Path(module, names) => self.items.resolve(module, &names, super::source::Namespace::Values),
            _ => Resolved::Hidden,
        };
        match resolved {
            Resolved::Entry(entry, members) => match (self.items.item(entry).as_deref(), members.as_slice()) {
                (Some(Item::Fn(function)), []) => self.call_function(entry, function, args),
                (Some(Item::Struct(_)), []) => self.construct(entry, args),
                (Some(Item::Struct(_)), [name]) => {
                    let methods =
                        self.methods(name, |shape| matches!(shape, Shape::Record(Some(owner), _) if *owner == entry));
                    self.call_only(name, methods, args)
                }
                _ => unsupported("a call of this kind"),
            },
            Resolved::Outside(path) => self.library_function(&path, args),
            Resolved::Hidden => unsupported("a call of a function that is out of sight"),
        }
    }

    fn call_function(&mut self, entry: EntryId, function: &syn::ItemFn, args: Vec<Value>) -> Lowered<Value> {
        if function.attrs.iter().any(|attribute| is_named(attribute, "primitive")) {
            return unsupported("a call of a primitive");
        }
        let context: Rc<Context> = Rc::new(Context::of(self.items.module_of(entry), &[&function.sig.generics]));
        let is_marked: bool = is_marked(&function.attrs) || self.items.is_in_marked_module(entry);
        match self.call_ahead(entry, &function.sig, &context, &args) {
            Some(result) => Ok(result),
            None => self.inline(&function.sig, &function.block, context, is_marked, args),
        }
    }

    /// Leaves a call that always runs, and only on constants, to the code before the kernel.
    fn call_ahead(
        &mut self,
        entry: EntryId,
        signature: &Signature,
        context: &Rc<Context>,
        args: &[Value],
    ) -> Option<Value> {
        let ReturnType::Type(_, result) = &signature.output else { return None };
        if self.emit.depth() > 0 || signature.generics.params.len() > signature.generics.lifetimes().count() {
            return None;
        }
        let arguments: Vec<Argument> = args.iter().map(|arg| self.argument(arg)).collect::<Option<_>>()?;
        let path = self.items.path_to(entry, &signature.ident, self.home)?;
        self.in_context(context.clone(), |this| {
            let shape: Shape = Some(this.shape(result)).filter(|shape| *shape != Shape::Inferred)?;
            this.attempt(|this| this.ascribe_parameters(signature, args))?;
            Some(this.root(Root::Call(path, arguments), &shape))
        })
    }

    fn ascribe_parameters(&mut self, signature: &Signature, args: &[Value]) -> Lowered<()> {
        signature.inputs.iter().zip(args).try_for_each(|(parameter, arg)| match parameter {
            FnArg::Receiver(_) => self.ascribe(arg, &self.frame.context.self_shape.clone()),
            FnArg::Typed(typed) => self.ascribe_type(arg, &typed.ty),
        })
    }

    pub fn inline(
        &mut self,
        signature: &Signature,
        body: &Block,
        context: Rc<Context>,
        is_marked: bool,
        args: Vec<Value>,
    ) -> Lowered<Value> {
        if self.callers.contains(&std::ptr::from_ref(body)) {
            return unsupported("recursion");
        }
        if mentioned(body.to_token_stream()).iter().any(|name| name == "cfg" || name == "cfg_attr") {
            return unsupported("code under `cfg`");
        }
        self.callers.push(body);
        self.unmarked_calls += usize::from(!is_marked);
        let result: Lowered<Value> = self.in_context(context, |this| {
            this.ascribe_parameters(signature, &args)?;
            for (parameter, arg) in signature.inputs.iter().zip(args) {
                this.bind_parameter(parameter, arg)?;
            }
            if let ([syn::Stmt::Expr(only, None)], ReturnType::Type(_, ty)) = (&body.stmts[..], &signature.output) {
                this.expect_array(only, Some(ty));
            }
            this.function_body(&signature.output, &mut |this| this.block(body))
        });
        self.unmarked_calls -= usize::from(!is_marked);
        self.callers.pop();
        result
    }

    fn bind_parameter(&mut self, parameter: &FnArg, arg: Value) -> Lowered<()> {
        let receiver: &syn::Receiver = match parameter {
            FnArg::Receiver(receiver) => receiver,
            FnArg::Typed(typed) => {
                if is_marked_constant(&typed.attrs) {
                    self.require_constant(&arg)?;
                }
                return self.bind(&typed.pat, arg);
            }
        };
        let is_for_reference: bool = matches!(self.frame.context.self_shape, Shape::Pointer(_) | Shape::Exclusive(_));
        let value: Value = match (receiver.reference.is_some(), receiver.mutability.is_some()) {
            _ if receiver.colon_token.is_some() => return unsupported("a receiver of this type"),
            (true, true) => self.variable(arg.referent())?.borrowed(Mutability::Exclusive),
            (false, _) if is_for_reference && matches!(arg, Value::Ref(..)) => arg,
            (false, _) if is_for_reference => arg.borrowed(Mutability::Exclusive),
            (true, false) => arg.referent().frozen().borrowed(Mutability::Shared),
            (false, true) => self.load(arg.referent()).and_then(|value| self.variable(value))?,
            (false, false) => self.load(arg.referent())?.frozen(),
        };
        self.frame.define("self".to_owned(), value);
        Ok(())
    }

    pub fn function_body(
        &mut self,
        output: &ReturnType,
        body: &mut dyn FnMut(&mut Self) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let result: Value = self.with_exit(&mut |this, exit| {
            this.frame.on_return = Some(exit);
            body(this)
        })?;
        if let ReturnType::Type(_, ty) = output {
            self.ascribe_type(&result, ty)?;
        }
        Ok(result)
    }

    /// Notes that no float in the value may turn out to be differentiated.
    pub fn require_constant(&mut self, value: &Value) -> Lowered<()> {
        match value.referent() {
            Value::Record(_, fields) => return fields.iter().try_for_each(|(_, field)| self.require_constant(field)),
            Value::Optional(optional) => {
                return optional.payload.iter().try_for_each(|payload| self.require_constant(payload));
            }
            Value::Sequence(sequence) => match &sequence.storage {
                Storage::Table(table) => self.constant_origins.push(table.origin.clone()),
                storage => self.constants.extend(storage.arrays()),
            },
            Value::Cell(Holder { var, .. })
            | Value::Element(Holder { var, .. }, _)
            | Value::Scalar(Scalar { operand: Operand::Var(var), .. }) => self.constants.push(var),
            Value::Scalar(_) | Value::Foreign => {}
            _ => return unsupported("a constant of this type"),
        }
        Ok(())
    }

    pub fn closure(&mut self, syntax: &syn::ExprClosure) -> Lowered<Rc<Closure>> {
        let (tokens, mut captures): (TokenStream, Vec<(String, Value)>) = (syntax.to_token_stream(), Vec::new());
        let size: usize = leaves(tokens.clone()).count();
        self.spend(size)?;
        for name in mentioned(tokens) {
            let Some(place) = self.frame.lookup(&name).cloned() else { continue };
            // What a `move` closure takes is a snapshot that it cannot assign to, since closures can be copied.
            let captured: Value = if syntax.capture.is_some() { self.copy(place)?.frozen() } else { place };
            captures.push((name, captured));
        }
        let context: Rc<Context> = self.frame.context.clone();
        Ok(Rc::new(Closure { syntax: syntax.clone(), captures, context, size }))
    }

    pub fn nested_function(&mut self, function: &syn::ItemFn) -> Lowered<Rc<Closure>> {
        let (signature, body): (&Signature, &Block) = (&function.sig, &function.block);
        let has_attributes = |parameter: &FnArg| !matches!(parameter, FnArg::Typed(typed) if typed.attrs.is_empty());
        if !signature.generics.params.is_empty() || signature.inputs.iter().any(has_attributes) {
            return unsupported("a generic function inside another");
        }
        let (inputs, output) = (&signature.inputs, &signature.output);
        self.closure(&syn::parse_quote!(|#inputs| #output #body))
    }

    pub fn call_closure(&mut self, closure: &Closure, args: Vec<Value>) -> Lowered<Value> {
        self.spend(closure.size)?;
        closure.takes(args.len())?;
        self.in_context(closure.context.clone(), |this| {
            for (name, value) in &closure.captures {
                this.frame.define(name.clone(), value.clone());
            }
            for (pattern, arg) in closure.syntax.inputs.iter().zip(args) {
                this.bind(pattern, arg)?;
            }
            this.function_body(&closure.syntax.output, &mut |this| this.value(&closure.syntax.body))
        })
    }

    /// The `impl` blocks with a member of this name, for a type that passes `is_for`, and whether each is marked.
    pub fn impls(&mut self, member: &str, is_for: impl Fn(&Shape) -> bool) -> Vec<(Rc<Item>, Context, bool)> {
        let items = self.items;
        let describe = |&entry: &EntryId| {
            let item: Rc<Item> = items.item(entry)?;
            let Item::Impl(block) = &*item else { return None };
            let context = Context::of(items.module_of(entry), &[&block.generics]);
            let self_shape: Shape = self.in_context(Rc::new(context.clone()), |this| this.shape(&block.self_ty));
            let is_marked: bool = is_marked(&block.attrs) || items.is_in_marked_module(entry);
            is_for(self_shape.referent()).then(|| (item.clone(), Context { self_shape, ..context }, is_marked))
        };
        items.impls_with(member).iter().filter_map(describe).collect()
    }

    fn methods(&mut self, name: &str, is_for: impl Fn(&Shape) -> bool) -> Vec<Method> {
        let method = |(item, context, is_marked): (Rc<Item>, Context, bool)| {
            let Item::Impl(block) = &*item else { return None };
            let position = block
                .items
                .iter()
                .position(|member| matches!(member, ImplItem::Fn(function) if function.sig.ident == name))?;
            let mut method = Method { block: item.clone(), position, context, is_marked };
            let own: Context = Context::of(method.context.module, &[&block.generics, &method.function().sig.generics]);
            method.context = Context { self_shape: method.context.self_shape, ..own };
            Some(method)
        };
        self.impls(name, is_for).into_iter().filter_map(method).collect()
    }

    /// Calls the one method that takes these arguments. Those that differ in references alone are told apart by them.
    fn call_only(&mut self, name: &str, methods: Vec<Method>, args: Vec<Value>) -> Lowered<Value> {
        let mut fitting: Vec<(Method, bool)> = Vec::new();
        for method in methods {
            let shapes: Vec<Shape> = self.in_context(Rc::new(method.context.clone()), |this| {
                let shape = |parameter: &FnArg| match parameter {
                    FnArg::Receiver(_) => method.context.self_shape.clone(),
                    FnArg::Typed(typed) => this.shape(&typed.ty),
                };
                method.function().sig.inputs.iter().map(shape).collect()
            });
            if shapes.len() == args.len() && args.iter().zip(&shapes).all(|(arg, shape)| self.could_be(arg, shape)) {
                let is_exact =
                    |(arg, shape): (&Value, &Shape)| matches!(arg, Value::Ref(..)) == (shape.referent() != shape);
                fitting.push((method, args.iter().zip(&shapes).all(is_exact)));
            }
        }
        if fitting.len() > 1 {
            fitting.retain(|(_, is_exact)| *is_exact);
        }
        let [(method, _)] = &fitting[..] else { return unsupported(format!("`{name}` on this type")) };
        let function: &syn::ImplItemFn = method.function();
        self.inline(&function.sig, &function.block, Rc::new(method.context.clone()), method.is_marked, args)
    }

    /// A method or an operator of the user's own, with the receiver first.
    pub fn overloaded(&mut self, name: &str, args: Vec<Value>) -> Lowered<Value> {
        let methods: Vec<Method> = self.methods(name, |shape| *shape != Shape::Inferred);
        self.call_only(name, methods, args)
    }

    /// Whether a place is read or written is not known here, so `index_mut` has to say what `index` says.
    pub fn overloaded_index(&mut self, base: Value, index: Value) -> Lowered<Value> {
        let Value::Record(owner @ Some(_), _) = base else { return unsupported("indexing of this type") };
        let [readers, writers]: [Vec<String>; 2] = ["index", "index_mut"].map(|name| {
            let methods: Vec<Method> =
                self.methods(name, |shape| matches!(shape, Shape::Record(name, _) if *name == owner));
            let text = |method: &Method| {
                let function: &syn::ImplItemFn = method.function();
                let last = function.sig.inputs.last();
                quote::quote!(#last).to_string() + &function.block.to_token_stream().to_string()
            };
            methods.iter().map(|method| text(method).replace("mut ", "").replace(' ', "")).collect()
        });
        if !writers.iter().all(|writer| readers.contains(writer)) || writers.len() > 1 {
            return unsupported("an `index_mut` that differs from `index`");
        }
        if writers.is_empty() && base.is_assignable() {
            return unsupported("an `index_mut` that is out of sight");
        }
        self.overloaded("index", vec![base, index]).map(|place| dereferenced(&place))
    }

    pub fn method_call(&mut self, call: &syn::ExprMethodCall) -> Lowered<Value> {
        let name: String = call.method.to_string();
        if let ("unwrap" | "expect", Expr::MethodCall(conversion)) = (name.as_str(), &*call.receiver)
            && conversion.method == "try_into"
        {
            return self.slice_as_array(&conversion.receiver);
        }
        let mut receiver: Value = self.expression(&call.receiver)?;
        // These leave the rest of the items to whoever holds the iterator.
        if matches!(name.as_str(), "any" | "all" | "find" | "position")
            && matches!(receiver, Value::Iteration(_) | Value::Range(_))
            && is_place(&call.receiver)
        {
            return unsupported("an iterator that is partly used");
        }
        if matches!(receiver.referent(), Value::Cell(_) | Value::Element(..)) {
            receiver = self.as_scalar(&receiver)?.into();
        }
        // The message of a panic is left to the twin.
        let args: Vec<Value> = if name == "expect" { Vec::new() } else { self.values(&call.args)? };
        self.note_line(call.method.span());
        let result: Value = match receiver.referent() {
            Value::Record(Some(entry), _) if name == "clone" && self.derives_clone(entry) => {
                self.copy(receiver.referent())?
            }
            Value::Record(Some(_), _) if call.turbofish.is_none() => {
                self.overloaded(&name, [vec![receiver], args].concat())?
            }
            _ => self.library_method(&name, receiver, args)?,
        };
        match call.turbofish.as_ref().map(|turbofish| turbofish.args.iter().collect::<Vec<_>>()).as_deref() {
            None => Ok(result),
            Some([syn::GenericArgument::Type(ty)]) => self.ascribe_type(&result, ty).map(|()| result),
            Some(_) => unsupported("these generic arguments"),
        }
    }

    fn derives_clone(&self, entry: EntryId) -> bool {
        matches!(self.items.item(entry).as_deref(), Some(Item::Struct(definition)) if super::path::derives(definition, "Clone"))
    }

    /// `slice.try_into().unwrap()`. The length is checked where the array's type is written.
    fn slice_as_array(&mut self, slice: &Expr) -> Lowered<Value> {
        let mut array = self.expression(slice)?.sequence()?;
        if array.owner != Owner::Frozen {
            return unsupported("`try_into` on a slice that can change");
        }
        array.container = Container::Array;
        Ok(Value::Sequence(array))
    }
}

fn is_place(syntax: &Expr) -> bool {
    match syntax {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => is_place(expr),
        other => matches!(other, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)),
    }
}

/// The `T` of `Some::<T>`.
fn some_of(path: &syn::Path) -> Option<&syn::Type> {
    let only: &syn::PathSegment = path.segments.first().filter(|only| only.ident == "Some")?;
    let syn::PathArguments::AngleBracketed(list) = &only.arguments else { return None };
    if let syn::GenericArgument::Type(ty) = list.args.first()? { Some(ty) } else { None }
}
