//! The standard macros.

use super::super::emit::Scalar;
use super::super::shape::Shape;
use super::super::value::{Container, Value};
use super::super::{Lowered, Lowerer, Stop, unsupported};
use adjoin_ir::Op;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

impl Lowerer<'_> {
    /// A kernel that fails hands the call to the twin, so the message of a panic need not be lowered.
    pub fn macro_call(&mut self, call: &syn::Macro, want: &Shape) -> Lowered<Value> {
        let (name, tokens): (String, &TokenStream) =
            (call.path.get_ident().map(ToString::to_string).unwrap_or_default(), &call.tokens);
        let operands = || {
            Vec::from_iter(call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).unwrap_or_default())
        };
        let holds: Scalar = match name.as_str() {
            "panic" | "unreachable" | "todo" | "unimplemented" => return Err(self.fail()),
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                self.guesses.has_skipped_types = true;
                return Ok(Value::UNIT);
            }
            crate::checkpoint::REQUEST => {
                self.emit.effect(adjoin_ir::Op::Checkpoint, &[]);
                return Ok(Value::UNIT);
            }
            // Only the twin can print. A branch that does is most often one that reports a fault.
            "print" | "println" | "eprint" | "eprintln"
                if self.emit.depth() > self.loops.last().map_or(0, |around| around.depth + 1) && !self.is_formula() =>
            {
                self.assume_that(Scalar::bool(false));
                return Err(Stop::Diverged);
            }
            "vec" => {
                return match syn::parse2::<Expr>(quote!([#tokens])) {
                    Ok(Expr::Array(list)) => self.listed(Container::Vec, &list.elems, want),
                    Ok(Expr::Repeat(repeat)) => self.repeated(Container::Vec, &repeat, want),
                    _ => unsupported("this `vec!`"),
                };
            }
            "matches" if let Ok(test) = call.parse_body_with(as_match) => return self.value(&test),
            "format" if let [_, values @ ..] = &operands()[..] => {
                for value in values {
                    self.expression(if let Expr::Assign(named) = value { &named.right } else { value })?;
                }
                return Ok(self.unknown_text());
            }
            "assert" if let [condition, ..] = &operands()[..] => self.scalar(condition)?,
            "assert_eq" | "assert_ne" if let [left, right, ..] = &operands()[..] => {
                self.comparison_of(&name["assert_".len()..], left, right)?
            }
            _ => return unsupported(format!("the macro `{name}!`")),
        };
        self.emit.effect(Op::Check, &[holds]);
        Ok(Value::UNIT)
    }
}

/// The body of `matches!`, as the `match` that it stands for.
fn as_match(input: ParseStream) -> syn::Result<Expr> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern: syn::Pat = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard: Vec<Expr> =
        input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).into_iter().collect::<syn::Result<_>>()?;
    input.parse::<Option<Token![,]>>()?;
    syn::parse2(quote!(match (#value) { #pattern #(if #guard)* => true, _ => false }))
}
