//! The likely type of an expression in plain code.

use crate::opaque::syntax::{last_name, type_arguments};
use crate::opaque::types::is_numeric;
use syn::{Expr, GenericArgument, Lit, Type, parse_quote};

/// The likely type of a variable.
#[derive(Clone, PartialEq)]
#[allow(clippy::large_enum_variant)]
pub enum Guess {
    /// A type that can be named at the operator.
    Written(Type),
    /// An integer whose type is still open, so that asking rustc about it might settle it. Most are a `usize`.
    Count,
}

impl Guess {
    /// The type.
    pub fn ty(&self) -> Type {
        if let Self::Written(ty) = self { ty.clone() } else { parse_quote!(usize) }
    }
}

/// Gives the result type of a function, and whether it is written in the same module.
pub type Results<'a> = &'a dyn Fn(&str) -> Option<(Type, bool)>;

pub struct Guesser<'a> {
    pub variables: &'a [(String, Option<Guess>)],
    pub results: Results<'a>,
}

impl Guesser<'_> {
    pub fn of(&self, expression: &Expr) -> Option<Guess> {
        match expression {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(whole), .. }) if whole.suffix().is_empty() => Some(Guess::Count),
            Expr::Path(name) => self.variables.iter().rfind(|(other, _)| name.path.is_ident(other))?.1.clone(),
            Expr::Paren(inner) => self.of(&inner.expr),
            Expr::Binary(binary) => self.of(&binary.left),
            _ => self.ty(expression).map(Guess::Written),
        }
    }

    fn written(&self, expression: &Expr) -> Option<Type> {
        if let Guess::Written(ty) = self.of(expression)? { Some(ty) } else { None }
    }

    fn ty(&self, expression: &Expr) -> Option<Type> {
        match expression {
            Expr::Lit(literal) if matches!(literal.lit, Lit::Float(_) | Lit::Int(_)) => {
                syn::parse_str(Some(literal.lit.suffix()).filter(|suffix| !suffix.is_empty()).unwrap_or("f64")).ok()
            }
            Expr::Cast(cast) => Some((*cast.ty).clone()),
            Expr::Unary(negation) if matches!(negation.op, syn::UnOp::Neg(_)) => self.written(&negation.expr),
            Expr::Reference(reference) => self.written(&reference.expr).map(|ty| parse_quote!(&#ty)),
            Expr::Struct(syn::ExprStruct { path, .. }) if path.segments.len() == 1 => Some(parse_quote!(#path)),
            Expr::Tuple(tuple) => {
                let parts: Vec<Type> = tuple.elems.iter().map(|part| self.written(part)).collect::<Option<_>>()?;
                Some(parse_quote!((#(#parts,)*)))
            }
            Expr::Array(array) => {
                let (element, len): (Type, usize) = (self.written(array.elems.first()?)?, array.elems.len());
                Some(parse_quote!([#element; #len]))
            }
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let tokens = &call.mac.tokens;
                let element: Type = match syn::parse2(quote::quote!([#tokens])).ok()? {
                    Expr::Array(list) => self.written(list.elems.first()?)?,
                    Expr::Repeat(repeat) => self.written(&repeat.expr)?,
                    _ => return None,
                };
                Some(parse_quote!(Vec<#element>))
            }
            Expr::Call(call) if let Expr::Path(function) = &*call.func => {
                let (ty, is_beside): (Type, bool) = (self.results)(&last_name(&function.path).to_string())?;
                (is_beside
                    || is_numeric(&ty) && !crate::opaque::syntax::mentions(&ty, crate::opaque::syntax::is_all_capitals))
                .then_some(ty)
            }
            Expr::Try(attempt) => self.payload(&attempt.expr),
            Expr::MethodCall(call) => match call.method.to_string().as_str() {
                "unwrap" | "expect" => self.payload(&call.receiver),
                "clone" => self.written(&call.receiver),
                "len" => Some(parse_quote!(usize)),
                "collect" | "sum" if let GenericArgument::Type(ty) = call.turbofish.as_ref()?.args.first()? => {
                    Some(ty.clone())
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn payload(&self, wrapped: &Expr) -> Option<Type> {
        let Type::Path(wrapper) = self.written(wrapped)? else { return None };
        type_arguments(&wrapper.path).next().cloned()
    }
}
