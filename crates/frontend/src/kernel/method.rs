//! Finds the function that a method call, an operator or a path through a type means.
//!
//! rustc has checked that there is exactly one. So no bound is looked at: the types of the arguments rule candidates
//! out, and if more than one is left, the function is no kernel.

use super::call::Callee;
use super::scope::Context;
use super::shape::Shape;
use super::source::{EntryId, Namespace, PRELUDE, Resolved};
use super::value::{Access, Usage, Value};
use super::{Lowered, Lowerer, unsupported};
use quote::ToTokens;
use std::rc::Rc;
use syn::{Expr, Item};

/// How a function was named, which decides between an inherent one and a trait's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Via {
    /// Through a concrete type.
    Type,
    Trait,
    /// As a method in generic code, where only the receiver's written type would tell.
    Either,
}

#[derive(Clone, Copy)]
pub struct Request<'r> {
    pub name: &'r str,
    pub via: Via,
    pub generics: &'r [Shape],
    pub want: &'r Shape,
}

impl<'r> Request<'r> {
    pub fn of_trait(name: &'r str) -> Self {
        Self { name, via: Via::Trait, generics: &[], want: &Shape::Inferred }
    }
}

/// What kind of `impl` a member is in. An earlier one takes precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Inherent,
    Trait,
    /// For any type, or for a trait object.
    Blanket,
}

/// A function, a constant or a type of an `impl`, with the parameters of that `impl` still open.
pub struct Member {
    pub entry: EntryId,
    pub item: Rc<Item>,
    pub context: Rc<Context>,
    pub rank: Rank,
    /// The generic arguments of the trait.
    pub arguments: Vec<Shape>,
}

impl Member {
    pub fn free(entry: EntryId, item: Rc<Item>, context: Context) -> Self {
        Self { entry, item, context: Rc::new(context), rank: Rank::Inherent, arguments: Vec::new() }
    }

    /// Whether it only calls the function of the same name on the same arguments.
    fn forwards(&self) -> bool {
        let Item::Fn(function) = &*self.item else { return false };
        let names = function.sig.inputs.iter().map(|input| match input {
            syn::FnArg::Receiver(_) => "self".to_owned(),
            syn::FnArg::Typed(typed) => typed.pat.to_token_stream().to_string(),
        });
        let (name, args): (Option<&syn::Ident>, Vec<&Expr>) = match &function.block.stmts[..] {
            [syn::Stmt::Expr(Expr::MethodCall(call), None)] => {
                (Some(&call.method), [&*call.receiver].into_iter().chain(&call.args).collect())
            }
            [syn::Stmt::Expr(Expr::Call(call), None)]
                if let Expr::Path(callee) = &*call.func
                    && callee.path.segments.len() == 2 =>
            {
                (callee.path.segments.last().map(|last| &last.ident), call.args.iter().collect())
            }
            _ => return false,
        };
        let bare = |arg: &&Expr| arg.to_token_stream().to_string().replace(['*', '(', ')', ' '], "");
        name == Some(&function.sig.ident) && args.iter().map(bare).eq(names)
    }
}

impl Lowerer<'_> {
    /// The members of this name that a type has, with those that its traits provide.
    pub fn members(&mut self, name: &str, owner: &Shape) -> Lowered<Vec<Member>> {
        let mut found: Vec<Member> = Vec::new();
        match owner.referent() {
            Shape::Foreign | Shape::Dynamic => return Ok(found),
            Shape::Named(own) if own.entry.file != PRELUDE.file => {
                self.items.open_members(name, &self.items.type_name(own.entry))
            }
            // Two traits may give a type of std the same method.
            _ if self.items.has_own(name) => self.items.open_members(name, ""),
            // A trait's method for a `Vec` comes before that of the slice.
            Shape::Sequence(..) => self.items.open_members(name, "for Vec<"),
            _ => {}
        }
        let entries: Vec<EntryId> = self.items.members(name);
        for &entry in &entries {
            let Some(holder) = self.items.owner_of(entry) else { continue };
            let Some(header) = self.items.item(holder) else { return unsupported("code under `cfg`") };
            let Item::Trait(provider) = &*header else {
                found.extend(self.member_through(entry, holder, owner)?);
                continue;
            };
            for block in self.items.impls(&provider.ident.to_string()) {
                let is_overridden: bool = entries.iter().any(|&other| self.items.owner_of(other) == Some(block));
                if !is_overridden
                    && self.implements(block, holder)
                    && let Some(mut member) = self.member_through(entry, block, owner)?
                {
                    let self_shape: Shape = member.context.self_shape.clone();
                    let context = Context { self_shape, is_generic: true, ..Context::of(self.items.module_of(holder)) };
                    member.context = Rc::new(context.with(&provider.generics, &member.arguments));
                    found.push(member);
                }
            }
        }
        Ok(found)
    }

    fn implements(&self, block: EntryId, provider: EntryId) -> bool {
        let item: Option<Rc<Item>> = self.items.item(block);
        let Some(Item::Impl(syn::ItemImpl { trait_: Some((_, path, _)), .. })) = item.as_deref() else { return false };
        let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let resolved: Resolved = self.items.resolve(self.items.module_of(block), &names, Namespace::Types);
        provider.file != PRELUDE.file && matches!(resolved, Resolved::Entry(entry, _) if entry == provider)
    }

    /// The member, if the `impl` can be for this type.
    fn member_through(&mut self, entry: EntryId, block: EntryId, owner: &Shape) -> Lowered<Option<Member>> {
        // The prelude's `impl`s are all for its own types, which spares parsing most of them.
        if block.file == PRELUDE.file
            && !matches!(owner.referent(), Shape::Named(named) if named.entry.file == PRELUDE.file)
        {
            return Ok(None);
        }
        let header: Option<Rc<Item>> = self.items.item(block);
        let Some(Item::Impl(header)) = header.as_deref() else { return unsupported("code under `cfg`") };
        let around: Context = Context::of(self.items.module_of(block)).with(&header.generics, &[]);
        let self_shape: Shape = self.in_context(around.clone(), |this| this.shape(&header.self_ty));
        let rank: Rank = match self_shape.referent() {
            Shape::Open(_) | Shape::Dynamic => Rank::Blanket,
            _ if header.trait_.is_none() => Rank::Inherent,
            _ => Rank::Trait,
        };
        if !self.agree(owner.referent(), self_shape.referent()) || matches!(self_shape.referent(), Shape::Foreign) {
            return Ok(None);
        }
        let Some(item) = self.items.item(entry) else { return unsupported("a member whose meaning is not settled") };
        let context: Rc<Context> = Rc::new(Context { self_shape, ..around });
        let implemented = header.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
        let arguments: Vec<Shape> =
            self.in_context(context.clone(), |this| implemented.map_or(Vec::new(), |last| this.arguments_of(last)));
        Ok(Some(Member { entry, item, context, rank, arguments }))
    }

    /// The one function that the request can mean whatever the arguments are, to take hints from.
    pub fn only_method(&mut self, owner: &Shape, request: Request) -> Lowered<Option<Callee>> {
        let members: Vec<Member> = if owner.is_unknown() { Vec::new() } else { self.members(request.name, owner)? };
        let [member] = &members[..] else { return Ok(None) };
        if member.rank == Rank::Blanket || member.rank == Rank::Trait && !matches!(owner.referent(), Shape::Named(_)) {
            return Ok(None);
        }
        self.suggest(owner.referent(), member.context.self_shape.referent());
        self.callee(member, request.generics).map(Some)
    }

    /// The members that take these arguments, those of the first rank only.
    fn fitting(&mut self, owner: &Shape, request: Request, args: &[Value]) -> Lowered<Vec<(Member, Callee)>> {
        let mut fitting: Vec<(Member, Callee)> = Vec::new();
        for member in self.members(request.name, owner)? {
            let callee: Callee = self.callee(&member, request.generics)?;
            let fits = |(arg, shape): (&Value, &Shape)| {
                // A reference to a struct may be coerced to what the struct derefs to.
                let may_deref: bool = member.rank == Rank::Inherent && matches!(arg, Value::Ref(..));
                may_deref || self.agree(&arg.shape(), shape)
            };
            if callee.parameters.len() == args.len() && args.iter().zip(&callee.parameters).all(fits) {
                fitting.push((member, callee));
            }
        }
        let has = |rank: Rank| fitting.iter().any(|(member, _)| member.rank == rank);
        if request.via == Via::Either
            && has(Rank::Inherent)
            && fitting.iter().any(|(member, _)| member.rank == Rank::Trait && !member.forwards())
        {
            return unsupported(format!("`{}`, which is both inherent and of a trait", request.name));
        }
        fitting.retain(|(member, _)| {
            request.via != Via::Trait || member.rank != Rank::Inherent || member.entry.file == PRELUDE.file
        });
        let first: Option<Rank> = fitting.iter().map(|(member, _)| member.rank).min();
        fitting.retain(|(member, _)| Some(member.rank) == first);
        if fitting.len() > 1 {
            fitting.retain(|(_, callee)| self.agree(&callee.result, request.want));
        }
        if fitting.len() > 1 {
            fitting.retain(|(member, callee)| is_exact(member, callee, args));
            if fitting.len() != 1 {
                return unsupported(format!("`{}`, which several `impl`s have", request.name));
            }
        }
        Ok(fitting)
    }

    /// Calls the function that an `impl` in sight has for the request, if there is one.
    pub fn written_method(&mut self, owner: &Shape, request: Request, args: &[Value]) -> Lowered<Option<Value>> {
        let Some((member, callee)) = self.fitting(owner, request, args)?.pop() else { return Ok(None) };
        // Rust prefers a built-in type's own method, unless the type is known only by its traits.
        if self.has_library_method(owner, request.name) {
            match request.via {
                _ if member.forwards() => return Ok(None),
                Via::Type if member.rank == Rank::Blanket || matches!(owner.referent(), Shape::Scalar(_)) => {
                    return Ok(None);
                }
                Via::Trait => {}
                _ => return unsupported(format!("`{}`, which std has too", request.name)),
            }
        }
        self.suggest(owner.referent(), member.context.self_shape.referent());
        self.invoke(&callee, args.to_vec(), request.want).map(Some)
    }

    /// `Type::name(args)`, or `Trait::name(args)` if the owner is unknown.
    pub fn associated(&mut self, owner: &Shape, request: Request, mut args: Vec<Value>) -> Lowered<Value> {
        let makes_one: bool = args.is_empty() || matches!(request.name, "from" | "try_from" | "from_iter");
        let owner: &Shape = match owner.is_unknown() {
            false => owner,
            true if makes_one && !request.want.is_unknown() && !matches!(request.want, Shape::Wrapped(_)) => {
                request.want
            }
            // That of `NumCast` gives an `Option`.
            true if request.name == "from" && request.want.inside().is_float() => &request.want.inside(),
            true if makes_one => return unsupported(format!("`{}` for a type that is not written", request.name)),
            true => return self.method(request, args.remove(0), args),
        };
        if let Some(result) = self.written_method(owner, request, &args)? {
            return Ok(result);
        }
        self.library_associated(owner, request, args)
    }

    /// A method or an operator, with the receiver's references and `Deref`s followed.
    pub fn method(&mut self, request: Request, receiver: Value, args: Vec<Value>) -> Lowered<Value> {
        if request.name == "clone" && args.is_empty() {
            return self.clone_method(receiver);
        }
        let target: Value = self.target(&receiver)?;
        if let Value::Stored(stored) = &target {
            if let ("iter" | "iter_mut", Shape::Sequence(..)) = (request.name, target.shape().referent()) {
                let access: Access = if request.name == "iter" { Access::Shared } else { Access::Exclusive };
                return self.items_of(target.borrowed(access)).map(Value::Iteration);
            }
            return self.distribute(stored, &mut |this, one| this.method(request, one, args.clone()));
        }
        if let ("as_ref" | "as_mut", Shape::Pointer(Access::Boxed | Access::Counted, _)) =
            (request.name, owner_of(&receiver.shape()))
        {
            return self.library_method(request, receiver, args);
        }
        let all: Vec<Value> = [std::slice::from_ref(&receiver), &args].concat();
        let owner: Shape = if let Value::Iteration(_) = target {
            Shape::Named(self.standard_type("Iteration", []))
        } else {
            target.shape()
        };
        if let Some(result) = self.written_method(&owner, request, &all)? {
            return Ok(result);
        }
        if let Value::Record(Some(_), _) | Value::Choice(_) = target
            && !self.has_derived_method(&target, request.name)?
            && let Some(behind) = self.overloaded_deref(&target, Usage::Unknown)?
        {
            return self.nested(|this| this.method(request, behind, args));
        }
        self.library_method(request, receiver, args)
    }

    /// What a struct's `Deref` leads to, if it has one.
    pub fn overloaded_deref(&mut self, base: &Value, usage: Usage) -> Lowered<Option<Value>> {
        match base {
            Value::Record(Some(_), _) | Value::Choice(_) => self.overloaded_place("deref", vec![base.clone()], usage),
            _ => Ok(None),
        }
    }

    /// The place that `index` or `deref` gives. Where it may be written, the `_mut` form has to say the same.
    pub fn overloaded_place(&mut self, reader: &str, args: Vec<Value>, usage: Usage) -> Lowered<Option<Value>> {
        let (owner, writer): (Shape, String) = (args[0].shape(), format!("{reader}_mut"));
        let [readers, writers] = [reader, &writer].map(|name| self.fitting(&owner, Request::of_trait(name), &args));
        let text = |callee: &Callee| {
            callee
                .function()
                .block
                .to_token_stream()
                .to_string()
                .replace("_mut", "")
                .replace("mut ", "")
                .replace(' ', "")
        };
        let (callee, is_certain): (Callee, bool) = match (readers?.pop(), writers?.pop(), usage) {
            (None, ..) => return Ok(None),
            (_, Some((_, writer)), Usage::Write) => (writer, true),
            (_, None, Usage::Write) => return unsupported(format!("an `{writer}` that is out of sight")),
            (Some((_, reader)), Some((_, writer)), Usage::Unknown) if text(&reader) != text(&writer) => {
                (reader, !args[0].is_assignable())
            }
            (Some((_, reader)), ..) => (reader, true),
        };
        let pointer: Value = self.invoke(&callee, args, &Shape::Inferred)?;
        match self.dereferenced(&pointer)? {
            place if is_certain => Ok(Some(place)),
            // Only a copy is sure to be right, and an assignment to it is an obstacle.
            place if matches!(place.shape().found(), Shape::Scalar(_)) => self.load(place).map(Some),
            _ => unsupported(format!("an `{writer}` that differs from `{reader}`")),
        }
    }

    /// A function that a trait of the prelude provides for the built-in types of its kind.
    pub fn provided(&self, provider: &str, name: &str) -> Option<Member> {
        let holder: EntryId = self.items.standard(provider);
        let entry: EntryId =
            self.items.members(name).into_iter().find(|&entry| self.items.owner_of(entry) == Some(holder))?;
        Some(Member::free(
            entry,
            self.items.item(entry)?,
            Context { self_shape: Shape::open(), ..Context::of(PRELUDE) },
        ))
    }
}

/// Whether the arguments have the very references and containers that the `impl` is for.
fn is_exact(member: &Member, callee: &Callee, args: &[Value]) -> bool {
    let has_receiver: bool = callee.signature().receiver().is_some_and(|receiver| receiver.reference.is_some());
    let access = |shape: &Shape| if let Shape::Pointer(access, _) = shape { Some(*access) } else { None };
    let pairs = args.iter().map(Value::shape).zip(&callee.parameters).enumerate();
    pairs.into_iter().all(|(at, (given, written))| {
        let (given, written): (&Shape, &Shape) = if at == 0 && has_receiver {
            (given.referent(), member.context.self_shape.found())
        } else {
            (given.found(), written.found())
        };
        match (given.referent(), written.referent()) {
            (Shape::Sequence(given, ..), Shape::Sequence(written, ..)) if given != written => false,
            _ => written.is_unknown() || access(given) == access(written),
        }
    })
}

/// What is behind any number of references, which may be a `Box`.
fn owner_of(shape: &Shape) -> &Shape {
    match shape.found() {
        Shape::Pointer(Access::Shared | Access::Exclusive, inner) => owner_of(inner),
        other => other,
    }
}
