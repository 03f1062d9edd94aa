//! The names in scope while one function's body is lowered.

use super::shape::Shape;
use super::source::ModuleId;
use super::value::Value;
use super::{Lowered, Lowerer, Stop};
use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// What the place of a definition says about its body.
#[derive(Clone)]
pub struct Context {
    pub module: ModuleId,
    pub self_shape: Shape,
    pub type_parameters: Vec<String>,
    pub const_parameters: Vec<String>,
}

impl Context {
    pub fn of(module: ModuleId, generics: &[&syn::Generics]) -> Self {
        let types = generics.iter().flat_map(|generics| generics.type_params());
        let constants = generics.iter().flat_map(|generics| generics.const_params());
        Self {
            module,
            self_shape: Shape::Foreign,
            type_parameters: types.map(|parameter| parameter.ident.to_string()).collect(),
            const_parameters: constants.map(|parameter| parameter.ident.to_string()).collect(),
        }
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
    pub breakables: Vec<Breakable>,
    names: HashMap<String, Vec<Value>>,
    defined: Vec<String>,
}

impl Frame {
    pub fn new(context: Rc<Context>) -> Self {
        let parameters: Vec<String> = context.const_parameters.clone();
        let names = parameters.into_iter().map(|name| (name, vec![Value::Foreign])).collect();
        Self { context, on_return: None, breakables: Vec::new(), names, defined: Vec::new() }
    }

    pub fn define(&mut self, name: String, value: Value) {
        self.names.entry(name.clone()).or_default().push(value);
        self.defined.push(name);
    }

    pub fn lookup(&self, name: &str) -> Option<&Value> {
        self.names.get(name)?.last()
    }
}

impl Lowerer<'_> {
    /// Forgets the names that `lower` defines.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark: usize = self.frame.defined.len();
        let result: T = lower(self);
        for name in self.frame.defined.split_off(mark) {
            self.frame.names.entry(name).or_default().pop();
        }
        result
    }

    /// Runs `lower` where no local name is in scope.
    pub fn in_context<T>(&mut self, context: Rc<Context>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let caller: Frame = std::mem::replace(&mut self.frame, Frame::new(context));
        let result: T = lower(self);
        self.frame = caller;
        result
    }

    /// Lowers a constant expression, if kernels can. What a failure leaves behind has no effect.
    pub fn attempt<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Option<T> {
        let depth: usize = self.emit.depth();
        let result: Result<T, Stop> = lower(self);
        while result.is_err() && self.emit.depth() > depth {
            self.emit.end(None);
        }
        result.ok()
    }

    /// The names in a path, with an import of the enclosing blocks followed.
    pub fn segments(&self, path: &syn::Path) -> Vec<String> {
        let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        match self.frame.lookup(&names[0]) {
            Some(Value::Path(module, target))
                if *module == self.frame.context.module && target.last() == names.first() =>
            {
                [target, &names[1..]].concat()
            }
            _ => names,
        }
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
