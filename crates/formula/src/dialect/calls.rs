//! Calls of functions, methods and macros.

use super::{Number, Rewriter, taken, template};
use adjoin_primitives::Primitive;
use proc_macro2::Span;
use syn::punctuated::Punctuated;
use syn::visit_mut;
use syn::{Expr, ExprMethodCall, Ident, Token};

/// A function of the registry that a formula can call by its bare name.
#[derive(Clone, Copy)]
pub struct BuiltIn(Primitive);

pub fn built_in(name: &Ident) -> Option<BuiltIn> {
    let primitive: Primitive = if name == "pow" { Primitive::Powf } else { Primitive::from_name(&name.to_string())? };
    (primitive.is_standard() || primitive.is_special()).then_some(BuiltIn(primitive))
}

impl BuiltIn {
    pub fn path(self, span: Span) -> Expr {
        let name: Ident = Ident::new(self.0.name(), span);
        if self.0.is_standard() { template!(span, [] => f64::#name) } else { template!(span, [] => adjoin::#name) }
    }
}

impl Rewriter {
    pub fn call(&mut self, syntax: &mut Expr, span: Span) -> Number {
        let Expr::Call(call) = syntax else { return Number::Unknown };
        let name: Option<Ident> = match &*call.func {
            Expr::Path(function) if function.path.get_ident().is_none_or(|name| self.scope.get(name).is_none()) => {
                function.path.segments.last().map(|last| last.ident.clone())
            }
            _ => None,
        };
        if let Some(name) = name
            && let Some(function) = built_in(&name)
        {
            *syntax = self.call_built_in(&name, function, std::mem::take(&mut call.args).into_iter().collect());
            return Number::Float;
        }
        if self.expression(&mut call.func) != Number::Unknown {
            return self.refuse(call.paren_token.span.open(), "a number is not a function; a product needs a `*`");
        }
        call.args.iter_mut().for_each(|arg| _ = self.expression(arg));
        if matches!(&*call.func, Expr::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "with_capacity"))
        {
            *syntax = template!(span, [] => Vec::new());
        }
        Number::Unknown
    }

    fn call_built_in(&mut self, name: &Ident, function: BuiltIn, mut args: Vec<Expr>) -> Expr {
        let (span, arity): (Span, usize) = (name.span(), function.0.arity());
        if function.0 == Primitive::Log && args.len() == 1 {
            self.refuse(span, "`log` needs a base: write `ln(x)`, `log10(x)` or `log(x, base)`");
        } else if args.len() != arity {
            let plural: &str = if arity == 1 { "" } else { "s" };
            self.refuse(span, format!("`{name}` takes {arity} argument{plural}, not {}", args.len()));
        }
        for (position, arg) in args.iter_mut().enumerate() {
            match (function.0, position) {
                (Primitive::Powi, 1) => self.whole(arg, span, "i32"),
                _ => _ = self.expression(arg),
            }
        }
        Expr::Call(syn::ExprCall {
            attrs: Vec::new(),
            func: Box::new(function.path(span)),
            paren_token: syn::token::Paren(span),
            args: args.into_iter().collect(),
        })
    }

    pub fn method(&mut self, syntax: &mut Expr, span: Span) -> Number {
        let Expr::MethodCall(ExprMethodCall { receiver, method, turbofish, args, .. }) = syntax else {
            return Number::Unknown;
        };
        *turbofish = None;
        let name: String = method.to_string();
        // Without an argument, `min` and `max` are an iterator's.
        if let Some(function) = built_in(method).filter(|function| function.0.arity() == 1 || !args.is_empty()) {
            let operands: Vec<Expr> = std::iter::once(taken(receiver)).chain(std::mem::take(args)).collect();
            *syntax = self.call_built_in(&method.clone(), function, operands);
            let keeps_integers: bool = matches!(name.as_str(), "min" | "max" | "abs" | "pow" | "clamp" | "rem_euclid");
            return if keeps_integers { Number::Unknown } else { Number::Float };
        }
        if name == "contains"
            && let Expr::Paren(inner) = &mut **receiver
            && let Expr::Range(range) = &mut *inner.expr
        {
            visit_mut::visit_expr_range_mut(self, range);
        } else {
            self.expression(receiver);
        }
        let counts: usize = match name.as_str() {
            "swap" => 2,
            "skip" | "take" | "step_by" | "get" | "get_mut" | "truncate" | "resize" | "split_at" | "split_at_mut" => 1,
            _ => usize::from(name == "windows" || name.starts_with("chunks")),
        };
        for (position, arg) in args.iter_mut().enumerate().filter(|_| name != "expect") {
            if position < counts { self.whole(arg, span, "usize") } else { _ = self.expression(arg) }
        }
        *syntax = match name.as_str() {
            "len" | "count" => template!(span, [taken(syntax)] => _ as f64),
            "enumerate" => template!(span, [taken(syntax)] => (_).map(|(index, item)| (index as f64, item))),
            "position" => template!(span, [taken(syntax)] => (_).map(|index| index as f64)),
            _ => return Number::Unknown,
        };
        if name == "len" { Number::Whole } else { Number::Unknown }
    }

    pub fn macro_call(&mut self, syntax: &mut Expr, span: Span) -> Number {
        let Expr::Macro(syn::ExprMacro { mac: call, .. }) = syntax else { return Number::Unknown };
        let name: String = call.path.get_ident().map(Ident::to_string).unwrap_or_default();
        let tokens = &call.tokens;
        let meaning: syn::Result<Expr> = match name.as_str() {
            "panic" | "unreachable" => return Number::Unknown,
            "vec" if tokens.is_empty() => Ok(template!(span, [] => Vec::new())),
            "vec" => syn::parse2(quote::quote_spanned!(span=> [#tokens].to_vec())),
            "assert" => call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_separated_nonempty).map(|operands| {
                operands
                    .into_iter()
                    .take(1)
                    .fold(Expr::PLACEHOLDER, |_, holds| template!(span, [holds] => if !_ { panic!() }))
            }),
            _ => return self.refuse(span, "the only macros in a formula are `vec!`, `assert!` and `panic!`"),
        };
        match meaning {
            Ok(meaning) => *syntax = meaning,
            Err(error) => return self.refuse(span, format!("in `{name}!`: {error}")),
        }
        self.expression(syntax)
    }
}
