//! Arithmetic with several operators on what look like arrays, which may run as one pass.
//!
//! ```text
//! &a + k * f.row(0)    match (f.row(0),) { (row,) => match Tree([leaf(&a), leaf(&k), leaf(&row)]).like(..) {
//!                          Some(result) => result, None => &a + k * row } }
//! ```
//!
//! A variable or a field is named twice, and any other operand is evaluated first, if that can change nothing.

use super::{Parts, is_named_place};
use crate::spelling::{Runtime, hidden};
use crate::twin::Printer;
use adjoin_frontend::opaque::activity::Crossing;
use adjoin_frontend::opaque::arrays::only_borrows;
use adjoin_frontend::opaque::syntax::{bare, is_all_capitals, is_float_literal, last_name, mentions};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut;
use syn::{BinOp, Expr, ExprBinary};

/// The most operands of one pass.
const MAX_LEAVES: usize = 12;

fn rule(operator: &BinOp) -> Option<TokenStream> {
    match operator {
        BinOp::Add(_) => Some(quote!(Add)),
        BinOp::Sub(_) => Some(quote!(Sub)),
        BinOp::Mul(_) => Some(quote!(Mul)),
        BinOp::Div(_) => Some(quote!(Div)),
        _ => None,
    }
}

fn unreferenced(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Reference(reference) if reference.mutability.is_none() => bare(&reference.expr),
        other => other,
    }
}

/// Whether evaluating it moves and changes nothing that the `earlier` operands name.
fn is_harmless(expr: &Expr, earlier: &TokenStream) -> bool {
    let is_borrowed = |place: &Expr| is_named_place(unreferenced(place)) || is_harmless(place, earlier);
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Reference(reference) => reference.mutability.is_none() && is_borrowed(&reference.expr),
        Expr::Index(index) => is_borrowed(&index.expr) && is_borrowed(&index.index),
        Expr::Cast(cast) => is_borrowed(&cast.expr),
        Expr::Unary(unary) => is_harmless(&unary.expr, earlier),
        Expr::Binary(binary) => {
            rule(&binary.op).is_some() && is_harmless(&binary.left, earlier) && is_harmless(&binary.right, earlier)
        }
        Expr::MethodCall(call) if only_borrows(call) => {
            is_borrowed(&call.receiver) && (call.method != "dot" || call.args.iter().all(is_borrowed))
        }
        Expr::Path(named) if is_all_capitals(last_name(&named.path)) && !is_named_place(expr) => true,
        place @ (Expr::Path(_) | Expr::Field(_)) => {
            is_named_place(place) && !mentions(place, |name| mentions(earlier, |other| other == name))
        }
        _ => false,
    }
}

impl Printer<'_> {
    fn is_term(&self, expr: &Expr) -> bool {
        self.plan.crossing_of(expr) == Some(&Crossing::Term)
    }

    /// Whether it is an operator that may have an array on one side.
    fn is_branch(&self, binary: &ExprBinary) -> bool {
        rule(&binary.op).is_some() && (self.is_term(&binary.left) || self.is_term(&binary.right))
    }

    /// The type of a branch. Its operands are added to `leaves`.
    fn branch<'expr>(&self, binary: &'expr mut ExprBinary, leaves: &mut Vec<&'expr mut Expr>) -> TokenStream {
        let operator: Option<TokenStream> = rule(&binary.op);
        let [left, right]: [TokenStream; 2] = [&mut *binary.left, &mut *binary.right].map(|mut side: &mut Expr| {
            if !matches!(bare(side), Expr::Binary(inner) if self.is_branch(inner)) {
                let index: usize = leaves.len();
                leaves.push(side);
                return quote!(#Runtime::array::Leaf<#index>);
            }
            loop {
                match side {
                    Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => side = expr,
                    Expr::Binary(inner) => return self.branch(inner, leaves),
                    _ => unreachable!("the side is a branch"),
                }
            }
        });
        quote!(#Runtime::array::Branch<#Runtime::rules::#operator, #left, #right>)
    }

    /// Prints an expression in both forms, if it has several operators and an operand that is written as arrays are.
    pub(crate) fn tree(&mut self, binary: &mut ExprBinary) -> Option<TokenStream> {
        (!self.is_in_tree && self.is_branch(binary)).then_some(())?;
        let mut leaves: Vec<&mut Expr> = Vec::new();
        let root: TokenStream = self.branch(binary, &mut leaves);
        let looks_like_array = |leaf: &Expr| match bare(leaf) {
            Expr::MethodCall(call) => only_borrows(call) && !call.args.is_empty() && call.method != "powi",
            other => matches!(other, Expr::Reference(_)),
        };
        let can_wait = |index: usize| {
            let earlier: TokenStream = leaves[..index].iter().map(ToTokens::to_token_stream).collect();
            is_named_place(unreferenced(leaves[index])) || is_harmless(leaves[index], &earlier)
        };
        let has_array: bool = leaves.iter().any(|leaf| self.is_term(leaf) && looks_like_array(leaf));
        (has_array && (3..=MAX_LEAVES).contains(&leaves.len()) && (1..leaves.len()).all(can_wait)).then_some(())?;

        let (runtime, mode): (TokenStream, TokenStream) = (Runtime.to_token_stream(), self.types.mode.clone());
        let mut parts: Parts = Parts::default();
        let (mut inputs, mut arrays): (Vec<TokenStream>, Vec<(Ident, TokenStream)>) = (Vec::new(), Vec::new());
        for leaf in leaves {
            let is_term: bool = self.is_term(leaf) && !is_float_literal(leaf);
            if !is_named_place(unreferenced(leaf)) {
                parts.take(self, leaf);
            }
            let (place, array): (&Expr, Ident) = (unreferenced(leaf), hidden(&format!("leaf{}", arrays.len())));
            inputs.push(if is_term { quote!(#array.0) } else { quote!(#runtime::array::Input::captured(&#place)) });
            arrays.extend(
                is_term.then(|| (array, quote!(#runtime::bridge::probe::<#mode, _, _>(&#place).leaf(&#place)))),
            );
        }
        let Parts { names, values } = parts;
        self.is_in_tree = true;
        visit_mut::visit_expr_binary_mut(self, binary);
        self.is_in_tree = false;
        let (arrays, probes): (Vec<Ident>, Vec<TokenStream>) = arrays.into_iter().unzip();
        let (tree, result): (Ident, Ident) = (hidden("tree"), hidden("result"));
        Some(quote! {
            (match (#(#values,)*) {
                (#(#names,)*) => match #runtime::with_arrays!({
                    #(let #arrays = #probes;)*
                    let #tree = #runtime::array::Fused::<#mode, _, _>::new(
                        #runtime::array::Tree::<#root>(::core::marker::PhantomData),
                        [#(#inputs),*],
                    );
                    ::core::option::Option::None #(.or_else(|| #tree.like(&#arrays)))*
                }, ::core::option::Option::None) {
                    ::core::option::Option::Some(#result) => #result,
                    ::core::option::Option::None => #binary,
                }
            })
        })
    }
}
