//! What a twin needs for ndarray: the methods that stand in for ndarray's own, and closures that can run in lanes.
//!
//! ```text
//! a.mapv(|v| (v * k).tanh())    a.fused_mapv(Fused::new(Function, &[captured(&k)]), |v| (v * k).tanh())
//! ```
//!
//! `Function` is the closure again, generic over its number, with each capture as a further operand.

use super::Printer;
use crate::spelling::{Runtime, hidden};
use adjoin_frontend::opaque::arrays::is_array_reference;
use adjoin_frontend::opaque::syntax::{bare, is_float_literal, last_name, place_root};
use adjoin_frontend::opaque::types::{is_float, parameters};
use adjoin_frontend::opaque::{Meaning, Names};
use adjoin_primitives::Primitive;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Block, Expr, ExprCall, ExprMethodCall, ItemFn, Lit, Pat, Signature, Stmt, Type, UnOp, parse_quote};

/// The most expressions of a function that runs in lanes, with those of the functions that it calls.
const MAX_SIZE: usize = 256;

/// The statement that puts the runtime's methods before ndarray's.
pub(super) fn methods() -> Stmt {
    parse_quote!(use #Runtime::array::methods::*;)
}

/// The statements that start a function which may use arrays.
pub(super) fn prologue(signature: &Signature) -> Vec<Stmt> {
    let references = parameters(signature).filter(|parameter| is_array_reference(&parameter.ty));
    let views = references.filter_map(|parameter| match &*parameter.pat {
        Pat::Ident(binding) if binding.mutability.is_none() => Some(&binding.ident),
        _ => None,
    });
    views.map(|name| parse_quote!(let #name = #Runtime::array::viewed(#name);)).chain([methods()]).collect()
}

/// Lets the floats of an array's type be plain or active in this mode.
pub(super) struct Entries<'mode>(pub(super) &'mode TokenStream);

impl VisitMut for Entries<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let mode: &TokenStream = self.0;
        if is_float(ty) {
            *ty = parse_quote!(impl #Runtime::array::ArrayElement<#mode, #ty>);
        } else {
            syn::visit_mut::visit_type_mut(self, ty);
        }
    }
}

impl Printer<'_> {
    /// The second form of the closure in a call of `mapv` or its kin, if the closure is simple enough.
    pub(super) fn fused(&self, call: &ExprMethodCall) -> Option<TokenStream> {
        self.plan.has_arrays.then_some(())?;
        ["mapv", "mapv_into", "mapv_inplace"].iter().find(|name| call.method == name && call.turbofish.is_none())?;
        let Expr::Closure(closure) = bare(call.args.first()?) else { return None };
        let entry: &Ident = binding(closure.inputs.first()?)?;
        let mut function: Function = Function {
            names: self.names,
            locals: vec![entry.clone()],
            captures: Vec::new(),
            size: 0,
            is_callee: false,
        };
        let body: TokenStream = function.number(&closure.body)?;
        let (captures, mode): (&[Expr], &TokenStream) = (&function.captures, &self.types.mode);
        let (runtime, arity, operands) = (Runtime, captures.len() + 1, (0..captures.len()).map(capture));
        Some(quote! {
            #Runtime::array::Fused::<#mode, _, #arity>::new(
                {
                    struct __Function;
                    impl #Runtime::array::Elementwise<#arity> for __Function {
                        #[inline(always)]
                        fn apply<__Number: #Runtime::Real>([#entry, #(#operands),*]: [__Number; #arity]) -> __Number {
                            #body
                        }
                    }
                    __Function
                },
                &[#(#runtime::array::captured(&#captures)),*],
            )
        })
    }

    /// Prints such a call with its closure in both forms.
    pub(super) fn fuse(&mut self, call: &mut ExprMethodCall, fused: TokenStream) -> Option<TokenStream> {
        self.visit_expr_mut(&mut call.receiver);
        call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        let (receiver, method, closure) = (&call.receiver, format_ident!("fused_{}", call.method), &call.args[0]);
        Some(quote!(#receiver.#method(#fused, #closure)))
    }
}

fn capture(index: usize) -> Ident {
    hidden(&format!("operand{index}"))
}

fn binding(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(binding) if binding.by_ref.is_none() && binding.subpat.is_none() => Some(&binding.ident),
        Pat::Type(typed) if is_float(&typed.ty) => binding(&typed.pat),
        _ => None,
    }
}

/// Prints pure arithmetic on floats as generic code. Each method gives `None` for anything else.
struct Function<'names> {
    names: &'names Names,
    locals: Vec<Ident>,
    captures: Vec<Expr>,
    size: usize,
    /// Whether the code is that of a function, whose names may mean something else here.
    is_callee: bool,
}

impl Function<'_> {
    fn number(&mut self, expr: &Expr) -> Option<TokenStream> {
        self.size += 1;
        (self.size <= MAX_SIZE).then_some(())?;
        match bare(expr) {
            literal if is_float_literal(literal) => Some(quote!(__Number::constant(#literal as f64))),
            Expr::Path(named) if self.locals.iter().any(|local| named.path.is_ident(local)) => Some(quote!(#named)),
            place @ (Expr::Path(_) | Expr::Field(_)) => self.capture(place),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => self.number(&unary.expr).map(|x| quote!((-#x))),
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

    /// A variable, a constant or a field of one. The runtime finds out whether it is a float.
    fn capture(&mut self, place: &Expr) -> Option<TokenStream> {
        fn is_field_path(place: &Expr) -> bool {
            matches!(place, Expr::Path(_)) || matches!(place, Expr::Field(field) if is_field_path(&field.base))
        }
        let Expr::Path(root) = place_root(place) else { return None };
        let is_global: bool = ["f64", "f32", "std", "core"].iter().any(|name| root.path.segments[0].ident == name);
        let is_local: bool = self.locals.iter().any(|local| root.path.is_ident(local));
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
                let function: ItemFn = syn::parse_str(&marked.source).ok()?;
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
