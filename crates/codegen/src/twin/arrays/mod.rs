//! What a twin needs for ndarray: the methods that stand in for ndarray's own, and closures that can run in lanes.

mod function;
mod fused;
pub(super) mod guards;
mod tree;
mod windows;

use crate::spelling::{Runtime, hidden};
use crate::twin::Printer;
use adjoin_frontend::opaque::arrays::is_array_reference;
use adjoin_frontend::opaque::syntax::{bare, is_capitalized, last_name};
use adjoin_frontend::opaque::types::{is_float, parameters};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat, Signature, Stmt, Type, UnOp, parse_quote};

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

/// The operands that both forms of an expression name, and that are therefore evaluated first.
#[derive(Default)]
struct Parts {
    names: Vec<Ident>,
    values: Vec<Expr>,
}

impl Parts {
    /// Prints an operand, and leaves a name in its place.
    fn take(&mut self, printer: &mut Printer, operand: &mut Expr) -> TokenStream {
        printer.visit_expr_mut(operand);
        let name: Ident = hidden(&format!("part{}", self.names.len()));
        self.values.push(std::mem::replace(operand, Expr::Verbatim(name.to_token_stream())));
        self.names.push(name);
        operand.to_token_stream()
    }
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

/// Whether the left side of an assigning operator can be named twice, to find out if it is an array.
pub(super) fn is_named_place(place: &Expr) -> bool {
    match bare(place) {
        Expr::Path(named) => !is_capitalized(last_name(&named.path)) || last_name(&named.path).to_string().len() == 1,
        Expr::Field(field) => is_named_place(&field.base),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_named_place(&unary.expr),
        _ => false,
    }
}
