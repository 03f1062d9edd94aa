//! Small questions about syntax.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;
use syn::{BinOp, Expr, GenericArgument, Lit, Pat, PatIdent, Path, PathArguments, Type, UnOp};

/// The expression without parentheses.
pub fn bare(mut expr: &Expr) -> &Expr {
    loop {
        match expr {
            Expr::Paren(inner) => expr = &inner.expr,
            Expr::Group(inner) => expr = &inner.expr,
            _ => return expr,
        }
    }
}

/// The type without parentheses.
pub fn bare_type(mut ty: &Type) -> &Type {
    loop {
        match ty {
            Type::Paren(inner) => ty = &inner.elem,
            Type::Group(inner) => ty = &inner.elem,
            _ => return ty,
        }
    }
}

/// Whether the name is spelled like a type, a variant or a constant.
pub fn is_capitalized(name: &Ident) -> bool {
    name.to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether the name is spelled like a constant.
pub fn is_all_capitals(name: &Ident) -> bool {
    is_capitalized(name) && !name.to_string().contains(char::is_lowercase)
}

/// The last name of a path.
pub fn last_name(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// The path's first `length` segments, without generic arguments.
pub fn path_prefix(path: &Path, length: usize) -> Path {
    let segments = path.segments.iter().take(length).map(|segment| syn::PathSegment::from(segment.ident.clone()));
    Path { leading_colon: path.leading_colon, segments: segments.collect() }
}

/// The index of the segment that names a type, in a path such as `shapes::Circle::new`.
pub fn type_segment(path: &Path) -> Option<usize> {
    path.segments.iter().position(|segment| is_capitalized(&segment.ident))
}

/// The type arguments of a path's last segment.
pub fn type_arguments(path: &Path) -> impl Iterator<Item = &Type> {
    let arguments = match path.segments.last().map(|segment| &segment.arguments) {
        Some(PathArguments::AngleBracketed(bracketed)) => Some(&bracketed.args),
        _ => None,
    };
    arguments.into_iter().flatten().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(binding) => Some(&binding.ty),
        _ => None,
    })
}

/// Whether the expression is a float literal, with any sign.
pub fn is_float_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(literal) => is_float(&literal.lit),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_float_literal(&unary.expr),
        _ => false,
    }
}

fn is_float(literal: &Lit) -> bool {
    matches!(literal, Lit::Float(_)) || matches!(literal, Lit::Int(integer) if integer.suffix().starts_with('f'))
}

/// Whether the pattern compares with float literals.
pub fn is_float_pattern(pattern: &Pat) -> bool {
    match pattern {
        Pat::Lit(literal) => is_float(&literal.lit),
        Pat::Range(range) => range.start.iter().chain(&range.end).any(|end| is_float_literal(end)),
        Pat::Or(cases) => cases.cases.iter().any(is_float_pattern),
        Pat::Paren(inner) => is_float_pattern(&inner.pat),
        _ => false,
    }
}

/// Whether the operator also assigns, as `+=` does.
pub fn is_assigning(operator: &BinOp) -> bool {
    use BinOp::*;
    matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(operator, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_))
}

/// Whether the operator gives a truth value.
pub fn is_comparing(operator: &BinOp) -> bool {
    use BinOp::*;
    matches!(operator, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) | And(_) | Or(_))
}

/// Whether the expression is a `for`, a `while` or a `loop`.
pub fn is_loop(expr: &Expr) -> bool {
    matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_))
}

/// Whether the expression is `&mut` of something.
pub fn is_unique_reference(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Reference(reference) if reference.mutability.is_some())
}

/// Whether the word is `mut`, or the name of a method that borrows so.
pub fn is_unique_borrow(word: &Ident) -> bool {
    word == "mut" || word.to_string().ends_with("_mut")
}

/// The names between the braces of an expression that is a format string.
pub fn formatted_names(expr: &Expr) -> Vec<Ident> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = expr else { return Vec::new() };
    let is_word = |name: &&str| name.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
    let name = |hole: &str| syn::parse_str(hole.split([':', '}']).next().filter(is_word)?).ok();
    text.value().split('{').skip(1).filter_map(name).collect()
}

/// What a place is a part of, or the expression itself if it is no place.
pub fn place_root(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Field(field) => place_root(&field.base),
        Expr::Index(index) => place_root(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => place_root(&unary.expr),
        other => other,
    }
}

/// Whether the expression names memory rather than making a value.
pub fn is_place(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Path(_)) || !std::ptr::eq(place_root(expr), bare(expr))
}

/// The variables that a pattern binds.
pub fn bindings(pattern: &Pat) -> Vec<&PatIdent> {
    struct Collector<'ast>(Vec<&'ast PatIdent>);
    impl<'ast> Visit<'ast> for Collector<'ast> {
        fn visit_pat_ident(&mut self, binding: &'ast PatIdent) {
            self.0.extend(is_binding(binding).then_some(binding));
            syn::visit::visit_pat_ident(self, binding);
        }
        fn visit_pat_or(&mut self, cases: &'ast syn::PatOr) {
            cases.cases.first().into_iter().for_each(|case| self.visit_pat(case));
        }
    }
    let mut collector: Collector = Collector(Vec::new());
    collector.visit_pat(pattern);
    collector.0
}

/// Whether a lone name in a pattern is taken for a variable. One letter is a matrix or a temperature, not a constant.
pub fn is_binding(binding: &PatIdent) -> bool {
    !is_capitalized(&binding.ident) || binding.mutability.is_some() || binding.ident.to_string().len() == 1
}

/// Whether some identifier in the syntax passes the test.
pub fn mentions(syntax: &impl ToTokens, mut test: impl FnMut(&Ident) -> bool) -> bool {
    fn search(tokens: TokenStream, test: &mut dyn FnMut(&Ident) -> bool) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(name) => test(&name),
            TokenTree::Group(group) => search(group.stream(), test),
            _ => false,
        })
    }
    search(syntax.to_token_stream(), &mut test)
}

/// Whether the syntax has one of these words.
pub fn mentions_any(syntax: &impl ToTokens, words: &[&str]) -> bool {
    mentions(syntax, |name| words.contains(&name.to_string().as_str()))
}
