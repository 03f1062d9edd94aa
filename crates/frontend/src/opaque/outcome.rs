//! What an unmarked function that is in sight does with its arguments.

use super::syntax::{is_capitalized, last_name, mentions, mentions_any, place_root};
use super::types::{is_float, is_numeric, parameters};
use super::vocabulary::{Method, REPORTING_MACROS, TEXT_TYPES, is_in};
use syn::visit::Visit;
use syn::{Expr, ItemFn, ReturnType};

/// What becomes of the arguments of an unmarked function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// They may reach its result, which is a float.
    Float,
    /// It prints them or checks them, and gives nothing.
    Report,
    /// It may keep them in a static or pass on their bits, whatever its result.
    Kept,
    /// Anything else.
    Unknown,
}

impl Outcome {
    /// The outcome of a function.
    pub fn of(function: &ItemFn) -> Outcome {
        /// Whether code may reach a static, by itself or through other code of the user's.
        struct Effects(bool);
        impl Visit<'_> for Effects {
            fn visit_expr(&mut self, expr: &Expr) {
                self.0 |= match expr {
                    Expr::MethodCall(call) => {
                        Method::of(&call.method.to_string(), call.args.len()) == Method::Unknown
                            || matches!(place_root(&call.receiver), Expr::Path(root) if is_capitalized(last_name(&root.path)))
                    }
                    Expr::Reference(reference) => {
                        matches!(place_root(&reference.expr), Expr::Path(root) if is_capitalized(last_name(&root.path)))
                    }
                    other => matches!(other, Expr::Call(_) | Expr::Unsafe(_)),
                };
                syn::visit::visit_expr(self, expr);
            }
            fn visit_macro(&mut self, call: &syn::Macro) {
                self.0 |= !is_in(REPORTING_MACROS, last_name(&call.path));
            }
        }
        if may_keep(function) {
            return Outcome::Kept;
        }
        match &function.sig.output {
            ReturnType::Type(_, result) => {
                if is_float(result) {
                    Outcome::Float
                } else {
                    Outcome::Unknown
                }
            }
            ReturnType::Default => {
                let takes_data = |ty: &syn::Type| is_numeric(ty) || !mentions(ty, |name| !is_in(TEXT_TYPES, name));
                let mut effects: Effects = Effects(
                    function.sig.unsafety.is_some()
                        || !parameters(&function.sig).all(|parameter| takes_data(&parameter.ty)),
                );
                effects.visit_block(&function.block);
                if effects.0 { Outcome::Unknown } else { Outcome::Report }
            }
        }
    }
}

/// Whether a function reads the bits of a float, has unsafe code, or may write to a static.
fn may_keep(function: &ItemFn) -> bool {
    const WRITERS: &[&str] = &["set", "with", "with_borrow_mut", "replace", "lock", "write", "store", "get_or_init"];
    struct StaticWrites(bool);
    impl Visit<'_> for StaticWrites {
        fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
            self.0 |= is_in(WRITERS, &call.method)
                && matches!(place_root(&call.receiver), Expr::Path(root) if is_capitalized(last_name(&root.path)));
            syn::visit::visit_expr_method_call(self, call);
        }
    }
    let mut writes: StaticWrites = StaticWrites(false);
    writes.visit_block(&function.block);
    writes.0 || mentions_any(function, &["to_bits", "to_le_bytes", "to_be_bytes", "to_ne_bytes", "unsafe"])
}
