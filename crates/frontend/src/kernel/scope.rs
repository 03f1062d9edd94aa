//! The names in scope while one function's body is lowered.

use super::shape::Shape;
use super::source::ModuleId;
use super::value::Value;
use super::{Lowered, Lowerer};
use proc_macro2::{TokenStream, TokenTree};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use syn::GenericParam;

/// What the place of a definition says about its body, for one use of it.
#[derive(Clone)]
pub struct Context {
    pub module: ModuleId,
    pub self_shape: Shape,
    /// The type and const parameters, each with what it stands for.
    pub generics: Vec<(String, Shape)>,
    /// Whether some value's type is known only by its traits.
    pub is_generic: bool,
    /// The parameters that can be called, each with the types that it takes.
    pub callables: RefCell<Vec<(String, Vec<Shape>)>>,
}

impl Context {
    pub fn of(module: ModuleId) -> Self {
        Self {
            module,
            self_shape: Shape::Foreign,
            generics: Vec::new(),
            is_generic: false,
            callables: RefCell::default(),
        }
    }

    /// Adds parameters. Those past the `given` ones are left to inference.
    pub fn with(mut self, generics: &syn::Generics, given: &[Shape]) -> Self {
        let mut given = given.iter().cloned();
        for parameter in &generics.params {
            let name: &syn::Ident = match parameter {
                GenericParam::Type(parameter) => &parameter.ident,
                GenericParam::Const(parameter) => &parameter.ident,
                GenericParam::Lifetime(_) => continue,
            };
            self.generics.push((name.to_string(), given.next().unwrap_or_else(Shape::open)));
        }
        self.is_generic |= generics.type_params().next().is_some();
        self
    }

    /// What `Self` or a parameter stands for.
    pub fn parameter(&self, name: &str) -> Option<&Shape> {
        let generic = || self.generics.iter().rev().find(|(own, _)| own == name).map(|(_, shape)| shape);
        if name == "Self" { Some(&self.self_shape) } else { generic() }
    }
}

/// A construct that `break` can leave, by the indices of its exits.
pub struct Breakable {
    pub label: Option<String>,
    pub on_break: usize,
    /// `None` for a labelled block.
    pub on_continue: Option<usize>,
}

/// One call of a function or a closure.
pub struct Frame {
    pub context: Rc<Context>,
    pub on_return: Option<usize>,
    /// The type that it returns.
    pub result: Shape,
    pub breakables: Vec<Breakable>,
    /// `None` where an item hides a variable.
    names: HashMap<String, Vec<Option<Value>>>,
    defined: Vec<String>,
}

impl Frame {
    pub fn new(context: Rc<Context>) -> Self {
        let (names, defined) = (HashMap::new(), Vec::new());
        Self { context, on_return: None, result: Shape::Inferred, breakables: Vec::new(), names, defined }
    }

    pub fn define(&mut self, name: String, value: impl Into<Option<Value>>) {
        self.names.entry(name.clone()).or_default().push(value.into());
        self.defined.push(name);
    }

    pub fn lookup(&self, name: &str) -> Option<&Value> {
        self.names.get(name)?.last()?.as_ref()
    }
}

impl Lowerer<'_> {
    /// Forgets the names that `lower` defines.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (mark, context): (usize, Rc<Context>) = (self.frame.defined.len(), self.frame.context.clone());
        let result: T = lower(self);
        for name in self.frame.defined.split_off(mark) {
            self.frame.names.entry(name).or_default().pop();
        }
        self.frame.context = context;
        result
    }

    /// Runs `lower` where no local name is in scope.
    pub fn in_context<T>(&mut self, context: impl Into<Rc<Context>>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let caller: Frame = std::mem::replace(&mut self.frame, Frame::new(context.into()));
        let result: T = lower(self);
        self.frame = caller;
        result
    }

    /// Lowers code on constants into the outermost block. If that fails, it leaves nothing behind.
    pub fn attempt<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let (suspended, loops) = (self.emit.suspend(), std::mem::take(&mut self.loops));
        let (roots, constants): (usize, usize) = (self.roots.len(), self.constant_values.len());
        let (guesses, required): (super::Guesses, usize) = (self.guesses, self.constants.len());
        let result: Lowered<T> = lower(self);
        self.emit.resume(suspended, result.is_ok());
        self.loops = loops;
        if result.is_err() {
            self.guesses = guesses;
            self.roots.truncate(roots);
            self.constant_values.truncate(constants);
            self.constants.truncate(required);
            self.inputs.retain(|input| input.origin.root < roots);
            self.constant_parts.retain(|origin| origin.root < roots);
            self.constant_origins.retain(|origin| origin.root < roots);
        }
        result
    }
}

/// Every token but the brackets, in no particular order.
pub fn leaves(tokens: TokenStream) -> impl Iterator<Item = TokenTree> {
    let mut pending: Vec<TokenTree> = tokens.into_iter().collect();
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                TokenTree::Group(group) => pending.extend(group.stream()),
                leaf => return Some(leaf),
            }
        }
    })
}

/// Every identifier in the tokens.
pub fn mentioned(tokens: TokenStream) -> BTreeSet<String> {
    leaves(tokens).filter(|token| matches!(token, TokenTree::Ident(_))).map(|ident| ident.to_string()).collect()
}
