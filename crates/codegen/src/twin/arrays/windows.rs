//! A stencil that is written with `windows`. Each entry of the window that it reads is a shifted view of the array.
//!
//! ```text
//! Zip::from(u.windows(3)).map_collect(|w| w[2] - w[0])    the operands u[2..] and u[..len - 2]
//! ```

use super::is_named_place;
use crate::spelling::hidden;
use adjoin_frontend::opaque::syntax::bare;
use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lit, parse_quote};

/// One entry of each window of an array.
pub(super) struct Shifted {
    pub(super) array: Expr,
    pub(super) sizes: Vec<usize>,
    pub(super) index: Vec<usize>,
}

/// The numbers of a shape or an index that is written out.
fn numbers(expr: &Expr) -> Option<Vec<usize>> {
    let number = |expr: &Expr| match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(integer), .. }) => integer.base10_parse().ok(),
        _ => None,
    };
    match bare(expr) {
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().map(number).collect()
        }
        single => Some(vec![number(single)?]),
    }
}

struct Entries<'search> {
    window: &'search Ident,
    sizes: &'search [usize],
    found: Vec<(Ident, Vec<usize>)>,
}

impl VisitMut for Entries<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Expr::Index(entry) = expr
            && matches!(bare(&entry.expr), Expr::Path(named) if named.path.is_ident(self.window))
            && let Some(index) = numbers(&entry.index)
            && index.len() == self.sizes.len()
            && index.iter().zip(self.sizes).all(|(position, size)| position < size)
        {
            let number: usize = self.found.iter().position(|(_, known)| *known == index).unwrap_or_else(|| {
                self.found.push((
                    hidden(&format!("{}_{}", quote::format_ident!("at_{}", self.window), self.found.len())),
                    index,
                ));
                self.found.len() - 1
            });
            let name: &Ident = &self.found[number].0;
            *expr = parse_quote!(#name);
        } else {
            visit_mut::visit_expr_mut(self, expr);
        }
    }
}

/// Gives a name to each entry of a window that the body reads, if the producer makes windows of a written size.
pub(super) fn name_entries(producer: &Expr, window: &Ident, body: &mut Expr) -> Option<Vec<(Ident, Shifted)>> {
    let Expr::MethodCall(call) = bare(producer) else { return None };
    (call.method == "windows" && is_named_place(&call.receiver)).then_some(())?;
    let sizes: Vec<usize> = numbers(call.args.first()?)?;
    let mut entries: Entries = Entries { window, sizes: &sizes, found: Vec::new() };
    entries.visit_expr_mut(body);
    let shifted = |(name, index)| (name, Shifted { array: (*call.receiver).clone(), sizes: sizes.clone(), index });
    Some(entries.found.into_iter().map(shifted).collect())
}
