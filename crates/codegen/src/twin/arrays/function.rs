//! Prints a closure's arithmetic again, as code that is generic over its number and so can run in lanes.

use crate::spelling::hidden;
use adjoin_frontend::kernel::excerpted_function;
use adjoin_frontend::opaque::syntax::{bare, is_float_literal, last_name, place_root};
use adjoin_frontend::opaque::types::{is_float, parameters};
use adjoin_frontend::opaque::{Meaning, Names};
use adjoin_primitives::Primitive;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{BinOp, Block, Expr, ExprCall, ItemFn, Lit, Pat, Stmt, Type, UnOp};

/// The most expressions of a function that runs in lanes, with those of the functions that it calls.
const MAX_SIZE: usize = 256;

/// The name of the operand that stands for a capture.
pub(super) fn capture(index: usize) -> Ident {
    hidden(&format!("operand{index}"))
}

/// The variable that a pattern binds to a float, or to a reference to one.
pub(super) fn binding(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => Some(&binding.ident),
        Pat::Reference(reference) => binding(&reference.pat),
        Pat::Type(typed) if is_float(&typed.ty) => binding(&typed.pat),
        Pat::Type(typed) if matches!(&*typed.ty, Type::Reference(to) if is_float(&to.elem)) => binding(&typed.pat),
        _ => None,
    }
}

/// Prints pure arithmetic on floats as generic code. Each method gives `None` for anything else.
pub(super) struct Function<'names> {
    names: &'names Names,
    locals: Vec<Ident>,
    pub(super) captures: Vec<Expr>,
    size: usize,
    /// Whether the code is that of a function, whose names may mean something else here.
    is_callee: bool,
}

impl<'names> Function<'names> {
    pub(super) fn new(names: &'names Names, parameters: Vec<Ident>) -> Self {
        Function { names, locals: parameters, captures: Vec::new(), size: 0, is_callee: false }
    }

    pub(super) fn number(&mut self, expr: &Expr) -> Option<TokenStream> {
        self.size += 1;
        (self.size <= MAX_SIZE).then_some(())?;
        match bare(expr) {
            literal if is_float_literal(literal) => Some(quote!(__Number::constant(#literal as f64))),
            local if self.is_local(local) => Some(quote!(#local)),
            place @ (Expr::Path(_) | Expr::Field(_)) => self.capture(place),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => self.number(&unary.expr).map(|x| quote!((-#x))),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) && self.is_local(&unary.expr) => {
                self.number(&unary.expr)
            }
            Expr::Binary(binary) => {
                matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)).then_some(())?;
                let (left, operator, right) = (self.number(&binary.left)?, &binary.op, self.number(&binary.right)?);
                Some(quote!((#left #operator #right)))
            }
            Expr::MethodCall(call) => {
                self.primitive(&call.method, [&*call.receiver].into_iter().chain(&call.args).collect())
            }
            Expr::Call(call) => self.call(call),
            Expr::If(choice) => {
                let (test, chosen) = (self.test(&choice.cond)?, self.block(&choice.then_branch)?);
                let otherwise: TokenStream = self.number(&choice.else_branch.as_ref()?.1)?;
                Some(quote!(__Number::select(#test, #chosen, #otherwise)))
            }
            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            _ => None,
        }
    }

    fn is_local(&self, expr: &Expr) -> bool {
        matches!(bare(expr), Expr::Path(named) if self.locals.iter().any(|local| named.path.is_ident(local)))
    }

    /// A variable, a constant or a field of one. The runtime finds out whether it is a float.
    fn capture(&mut self, place: &Expr) -> Option<TokenStream> {
        fn is_field_path(place: &Expr) -> bool {
            matches!(place, Expr::Path(_)) || matches!(place, Expr::Field(field) if is_field_path(&field.base))
        }
        let Expr::Path(root) = place_root(place) else { return None };
        let is_global: bool = ["f64", "f32", "std", "core"].iter().any(|name| root.path.segments[0].ident == name);
        let is_local: bool = self.is_local(place_root(place));
        (is_field_path(place) && !is_local && (is_global || !self.is_callee)).then_some(())?;
        let index: usize = self.captures.iter().position(|known| known == place).unwrap_or_else(|| {
            self.captures.push(place.clone());
            self.captures.len() - 1
        });
        Some(capture(index).into_token_stream())
    }

    fn primitive(&mut self, name: &Ident, operands: Vec<&Expr>) -> Option<TokenStream> {
        let primitive: Primitive = Primitive::from_name(&name.to_string())?;
        (primitive.is_standard() && primitive.arity() == operands.len()).then_some(())?;
        let printed: Vec<TokenStream> = match (primitive, &operands[..]) {
            (Primitive::Powi, [base, exponent]) => {
                let magnitude: &Expr = if let Expr::Unary(negated) = exponent { &negated.expr } else { exponent };
                matches!(magnitude, Expr::Lit(literal) if matches!(literal.lit, Lit::Int(_))).then_some(())?;
                vec![self.number(base)?, quote!(__Number::constant(#exponent as f64))]
            }
            // Bounds that are out of order must panic.
            (Primitive::Clamp, [_, bounds @ ..]) if !bounds.iter().all(|bound| is_float_literal(bound)) => return None,
            _ => operands.into_iter().map(|operand| self.number(operand)).collect::<Option<_>>()?,
        };
        Some(quote!(__Number::#name(#(#printed),*)))
    }

    fn call(&mut self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        match self.names.meaning(&callee.path, true) {
            Meaning::OfFloat => self.primitive(last_name(&callee.path), call.args.iter().collect()),
            Meaning::Marked(marked) if !self.is_callee && marked.result().is_some_and(is_float) => {
                let function: ItemFn = excerpted_function(&marked.source)?;
                let is_number = |parameter: &syn::PatType| is_float(&parameter.ty) && parameter.attrs.is_empty();
                let names =
                    parameters(&function.sig).map(|parameter| binding(&parameter.pat).filter(|_| is_number(parameter)));
                let names: Vec<Ident> = names.map(|name| name.cloned()).collect::<Option<_>>()?;
                let arguments: Vec<TokenStream> =
                    call.args.iter().map(|argument| self.number(argument)).collect::<Option<_>>()?;
                let locals: Vec<Ident> = std::mem::replace(&mut self.locals, names.clone());
                self.is_callee = true;
                let body: TokenStream = self.block(&function.block)?;
                (self.locals, self.is_callee) = (locals, false);
                Some(quote!(({ let (#(#names,)*) = (#(#arguments,)*); #body })))
            }
            _ => None,
        }
    }

    fn block(&mut self, block: &Block) -> Option<TokenStream> {
        let (Stmt::Expr(tail, None), statements) = block.stmts.split_last()? else { return None };
        let (outer, mut printed): (usize, TokenStream) = (self.locals.len(), TokenStream::new());
        for statement in statements {
            let Stmt::Local(local) = statement else { return None };
            local.attrs.is_empty().then_some(())?;
            let (name, value): (&Ident, TokenStream) = (binding(&local.pat)?, self.number(&local.init.as_ref()?.expr)?);
            self.locals.push(name.clone());
            printed.extend(quote!(let #name: __Number = #value;));
        }
        let tail: TokenStream = self.number(tail)?;
        self.locals.truncate(outer);
        Some(quote!(({ #printed #tail })))
    }

    fn test(&mut self, expr: &Expr) -> Option<TokenStream> {
        let Expr::Binary(binary) = bare(expr) else { return None };
        if let BinOp::And(_) | BinOp::Or(_) = binary.op {
            let (left, right): (TokenStream, TokenStream) = (self.test(&binary.left)?, self.test(&binary.right)?);
            return Some(if let BinOp::And(_) = binary.op {
                quote!((#left & #right))
            } else {
                quote!((#left | #right))
            });
        }
        let (left, right): (TokenStream, TokenStream) = (self.number(&binary.left)?, self.number(&binary.right)?);
        Some(match binary.op {
            BinOp::Lt(_) => quote!(#left.less(#right)),
            BinOp::Le(_) => quote!(#left.less_equal(#right)),
            BinOp::Gt(_) => quote!(#right.less(#left)),
            BinOp::Ge(_) => quote!(#right.less_equal(#left)),
            BinOp::Eq(_) => quote!(#left.equal(#right)),
            BinOp::Ne(_) => quote!((!#left.equal(#right))),
            _ => return None,
        })
    }
}
