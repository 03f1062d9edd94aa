//! The standard macros.

use super::super::emit::Scalar;
use super::super::value::{Container, Value};
use super::super::{Lowered, Lowerer, unsupported};
use adjoin_ir::{Comparison, Op};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

impl Lowerer<'_> {
    /// A kernel that fails hands the call to the twin, so the message of a panic need not be lowered.
    pub fn macro_call(&mut self, call: &syn::Macro) -> Lowered<Value> {
        let name: String = call.path.get_ident().map(ToString::to_string).unwrap_or_default();
        let operands = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let holds: Scalar = match name.as_str() {
            "panic" | "unreachable" | "todo" | "unimplemented" => return Err(self.fail()),
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => return Ok(Value::UNIT),
            "vec" => {
                let tokens = &call.tokens;
                return match syn::parse2::<Expr>(quote::quote!([#tokens])) {
                    Ok(Expr::Array(list)) => self.listed(Container::Vec, &list.elems),
                    Ok(Expr::Repeat(repeat)) => self.repeated(Container::Vec, &repeat.expr, &repeat.len),
                    _ => unsupported("this `vec!`"),
                };
            }
            "assert"
                if let Ok(operands) = operands()
                    && !operands.is_empty() =>
            {
                self.scalar(&operands[0])?
            }
            "assert_eq" | "assert_ne"
                if let Ok(operands) = operands()
                    && operands.len() > 1 =>
            {
                let (left, right): (Scalar, Scalar) = (self.scalar(&operands[0])?, self.scalar(&operands[1])?);
                self.emit.unify(left.sort, right.sort)?;
                let is_equal: Scalar = self.emit.compare(Comparison::Equal, left, right);
                if name == "assert_eq" { is_equal } else { self.emit.not(is_equal) }
            }
            _ => return unsupported(format!("the macro `{name}!`")),
        };
        self.emit.effect(Op::Check, &[holds]);
        Ok(Value::UNIT)
    }
}
