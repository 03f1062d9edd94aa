//! A twin has a link around each field that is a cell without floats, so a cell that is put there needs one too.

use super::paths::derived_struct;
use crate::spelling::runtime_at;
use adjoin_frontend::opaque::syntax::bare;
use adjoin_frontend::opaque::{MarkedType, Names};
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{Expr, ExprStruct, Member};

fn is_shared(owner: Option<&MarkedType>, member: &Member) -> bool {
    matches!((owner, member), (Some(owner), Member::Named(name)) if owner.shares(Some(name)))
}

/// Puts a link around a cell.
pub(super) fn link(cell: &mut Expr, span: Span) {
    let runtime: TokenStream = runtime_at(span);
    *cell = Expr::Verbatim(quote_spanned!(span=> #runtime::convert::Link::own(#cell)));
}

/// Whether an expression is a field of `self` that has a link.
pub(super) fn is_linked(names: &Names, place: &Expr) -> bool {
    matches!(bare(place), Expr::Field(field)
        if matches!(bare(&field.base), Expr::Path(base) if base.path.is_ident("self"))
            && is_shared(names.derived_self(), &field.member))
}

/// Links the cells in the literal of a twin.
pub(super) fn link_fields(names: &Names, literal: &mut ExprStruct, span: Span) {
    let owner: Option<&MarkedType> = derived_struct(names, &literal.path);
    for field in literal.fields.iter_mut().filter(|field| is_shared(owner, &field.member)) {
        field.colon_token = Some(Default::default());
        link(&mut field.expr, span);
    }
}
