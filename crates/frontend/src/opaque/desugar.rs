//! Rewrites shorthands, so that the analysis sees every use of a variable and every call.
//!
//! ```text
//! vec![a, b]              (vec![])(a, b)                 a macro's arguments become those of a call
//! vec![a; n]              (vec![;])(a, n)
//! matches!(e, p)          match e { p => true, _ => false }
//! values.map(f64::sin)    values.map(|a| f64::sin(a))
//! let n: u8 = x as _      let n: u8 = x as u8
//! Circle(r)               Shape::Circle(r)               after `use Shape::*`
//! Matrix                  Vec<Vec<f64>>                  for an alias that the attribute sees
//! ```

use super::syntax::{bare, bindings, is_all_capitals, last_name, type_segment};
use super::vocabulary::{self as words, is_in};
use super::{Names, Operator, arrays, parallel};
use crate::checkpoint;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::{HashMap, HashSet};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, ExprCall, ExprMacro, GenericParam, Item, Macro, Pat, Path, PathArguments, Stmt, Token, Type, parse_quote,
};

/// Aliases may refer to one another this deep. A cycle, which rustc reports itself, ends here.
const MAX_ALIAS_DEPTH: usize = 32;

/// The rewriting of one item.
pub struct Desugar<'names> {
    names: &'names Names,
    variables: HashSet<String>,
    parallel_variables: parallel::ParallelVariables,
    alias_depth: usize,
}

/// The names of the variables that some code binds.
#[derive(Default)]
pub struct BoundNames(pub HashSet<String>);

impl Visit<'_> for BoundNames {
    fn visit_pat(&mut self, pattern: &Pat) {
        self.0.extend(bindings(pattern).into_iter().map(|binding| binding.ident.to_string()));
    }
}

impl<'names> Desugar<'names> {
    /// A rewriting of code that binds these variables.
    pub fn new(names: &'names Names, variables: BoundNames) -> Self {
        Desugar { names, variables: variables.0, parallel_variables: Default::default(), alias_depth: 0 }
    }

    fn expand_alias(&self, path: &Path) -> Option<Type> {
        let segment = path.segments.first()?;
        let alias = self.names.alias(&segment.ident).filter(|_| self.alias_depth < MAX_ALIAS_DEPTH)?;
        let given: Vec<&syn::GenericArgument> = match &segment.arguments {
            PathArguments::AngleBracketed(bracketed) => bracketed.args.iter().collect(),
            _ => Vec::new(),
        };
        let (lifetimes, others): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|argument| matches!(argument, syn::GenericArgument::Lifetime(_)));
        let (mut lifetimes, mut others) = (lifetimes.into_iter(), others.into_iter());
        let substitutes = alias.generics.params.iter().map(|parameter| match parameter {
            GenericParam::Lifetime(lifetime) => {
                (lifetime.lifetime.to_string(), lifetimes.next().map_or(quote!('_), ToTokens::to_token_stream))
            }
            GenericParam::Type(ty) => {
                let default: TokenStream = ty.default.as_ref().map_or(quote!(_), ToTokens::to_token_stream);
                (ty.ident.to_string(), others.next().map_or(default, ToTokens::to_token_stream))
            }
            GenericParam::Const(constant) => {
                (constant.ident.to_string(), others.next().map_or(quote!(_), ToTokens::to_token_stream))
            }
        });
        syn::parse2(substitute(alias.ty.to_token_stream(), &substitutes.collect())).ok()
    }

    /// Spells out an alias or an imported variant at the start of a path in an expression or a pattern.
    fn spell_out(&mut self, path: &mut Path) {
        if let Some(variant) = path.get_ident().and_then(|name| self.names.imported_variant(name)) {
            *path = variant;
        } else if let Some(mut ty) = self.expand_alias(path) {
            self.visit_type_mut(&mut ty);
            if let Type::Path(named) = ty
                && named.qself.is_none()
            {
                let rest = std::mem::replace(path, named.path).segments.into_iter().skip(1);
                if let Some(PathArguments::AngleBracketed(bracketed)) =
                    path.segments.last_mut().map(|last| &mut last.arguments)
                {
                    bracketed.colon2_token = Some(Default::default());
                }
                path.segments.extend(rest);
            }
        }
    }

    /// `values.map(f)` as `values.map(|a| f(a))`, which makes it a call like any other.
    fn wrap_callback(&self, call: &mut syn::ExprMethodCall) {
        let arity: Option<usize> = words::callback_arity(&call.method.to_string(), call.args.len());
        if let (Some(arity), Some(callback)) = (arity, call.args.last_mut())
            && let Expr::Path(function) = bare(callback)
            && !function.path.get_ident().is_some_and(|name| self.variables.contains(&name.to_string()))
        {
            let span: Span = Span::mixed_site().located_at(function.span());
            let names: Vec<Ident> = ["first", "second"][..arity].iter().map(|name| Ident::new(name, span)).collect();
            *callback = parse_quote!(|#(#names),*| #function(#(#names),*));
        }
    }
}

/// Replaces names and lifetimes in tokens.
pub fn substitute(tokens: TokenStream, substitutes: &HashMap<String, TokenStream>) -> TokenStream {
    let mut output: TokenStream = TokenStream::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let lifetime: Option<&TokenStream> = match (&token, tokens.peek()) {
            (TokenTree::Punct(tick), Some(name)) if tick.as_char() == '\'' => substitutes.get(&format!("'{name}")),
            _ => None,
        };
        output.extend(match (&token, lifetime) {
            (_, Some(substitute)) => tokens.next().map(|_| substitute.clone()).unwrap_or_default(),
            (TokenTree::Ident(name), _) => substitutes.get(&name.to_string()).cloned().unwrap_or_else(|| token.into()),
            (TokenTree::Group(group), _) => {
                let mut inner = proc_macro2::Group::new(group.delimiter(), substitute(group.stream(), substitutes));
                inner.set_span(group.span());
                TokenTree::Group(inner).into()
            }
            _ => token.into(),
        });
    }
    output
}

/// The macro, if the call stands for one whose arguments were opened.
pub fn opened_macro(call: &ExprCall) -> Option<&Macro> {
    match &*call.func {
        Expr::Macro(callee) if is_opened(&callee.mac) => Some(&callee.mac),
        _ => None,
    }
}

fn is_opened(call: &Macro) -> bool {
    Operator::of(call).is_none() && call.tokens.clone().into_iter().all(|token| token.to_string() == ";")
}

/// Puts the arguments of an opened macro back between its brackets.
pub fn close_macro(call: &ExprCall) -> Option<Expr> {
    let mut closed: Macro = opened_macro(call)?.clone();
    let arguments = call.args.iter();
    closed.tokens = if closed.tokens.is_empty() { quote!(#(#arguments),*) } else { quote!(#(#arguments);*) };
    Some(Expr::Macro(ExprMacro { attrs: call.attrs.clone(), mac: closed }))
}

fn open_macro(call: &ExprMacro) -> Option<Expr> {
    let name: &Ident = last_name(&call.mac.path);
    if name == "matches" {
        return call.mac.parse_body_with(parse_matches).ok();
    }
    // The arguments of these are no expressions, although they may parse as such.
    if Operator::of(&call.mac).is_some() || is_in(&["s", "stringify", "concat", "cfg", "env", "include"], name) {
        return None;
    }
    let repeated =
        |input: ParseStream| Ok([input.parse::<Expr>()?, input.parse::<Token![;]>().and_then(|_| input.parse())?]);
    let (args, separator): (Punctuated<Expr, Token![,]>, TokenStream) =
        match call.mac.parse_body_with(Punctuated::parse_terminated) {
            Ok(arguments) => (arguments, TokenStream::new()),
            Err(_) => (call.mac.parse_body_with(repeated).ok()?.into_iter().collect(), quote!(;)),
        };
    let callee: ExprMacro = ExprMacro { attrs: Vec::new(), mac: Macro { tokens: separator, ..call.mac.clone() } };
    let paren_token = syn::token::Paren(call.mac.delimiter.span().join());
    Some(Expr::Call(ExprCall { attrs: call.attrs.clone(), func: Box::new(callee.into()), paren_token, args }))
}

fn parse_matches(input: ParseStream) -> syn::Result<Expr> {
    let subject: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern: Pat = Pat::parse_multi_with_leading_vert(input)?;
    let guard: Option<Expr> = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    let guard = guard.iter();
    Ok(parse_quote!((match (#subject) { #pattern #(if #guard)* => true, _ => false })))
}

/// `f64::total_cmp(a, b)` as `a.total_cmp(b)`.
fn comparison_as_method(call: &ExprCall) -> Option<Expr> {
    let Expr::Path(function) = &*call.func else { return None };
    let (owner, name): (&Ident, &Ident) = (&function.path.segments[0].ident, last_name(&function.path));
    let is_comparison: bool = is_in(words::FLOATS, owner) && (name == "total_cmp" || name == "partial_cmp");
    let (left, right): (&Expr, &Expr) = (call.args.first()?, call.args.get(1)?);
    is_comparison.then(|| syn::parse2(quote_spanned!(name.span()=> (#left).#name(#right))).ok()).flatten()
}

impl VisitMut for Desugar<'_> {
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    /// A nested item is expanded on its own.
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement {
            let expr: ExprMacro = ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
            let is_braced: bool = matches!(call.mac.delimiter, syn::MacroDelimiter::Brace(_));
            if !is_braced || last_name(&call.mac.path) == "azip" {
                *statement = Stmt::Expr(expr.into(), call.semi_token);
            }
        }
        if let Stmt::Local(syn::Local { pat: Pat::Type(typed), init: Some(init), .. }) = statement
            && let Expr::Cast(cast) = &mut *init.expr
            && matches!(*cast.ty, Type::Infer(_))
        {
            cast.ty = typed.ty.clone();
        }
        checkpoint::desugar_statement(statement);
        visit_mut::visit_stmt_mut(self, statement);
        if let Stmt::Local(local) = statement {
            self.parallel_variables.note(local);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        checkpoint::desugar_expression(expr);
        let rewritten: Option<Expr> = match expr {
            Expr::Macro(call) => arrays::spelled_out(&call.mac).or_else(|| open_macro(call)),
            Expr::Call(call) => comparison_as_method(call).or_else(|| parallel::join_as_method(call, self.names)),
            _ => None,
        };
        if let Some(rewritten) = rewritten {
            *expr = rewritten;
        }
        match expr {
            Expr::Call(call) if matches!(*call.func, Expr::Macro(_)) => {
                return call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::MethodCall(call) => {
                arrays::make_serial(call);
                self.parallel_variables.mark(call);
                parallel::mark_tasks(call);
                self.wrap_callback(call);
            }
            Expr::Path(named) if named.qself.is_none() && type_segment(&named.path).is_some() => {
                let is_constant: bool = named.path.get_ident().is_some_and(is_all_capitals);
                if !is_constant || self.names.imported_variant(last_name(&named.path)).is_some() {
                    self.spell_out(&mut named.path);
                }
            }
            Expr::Struct(literal) => {
                self.spell_out(&mut literal.path);
                literal.fields.iter_mut().for_each(|field| field.colon_token = Some(Default::default()));
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match pattern {
            Pat::Ident(lone) => {
                if let Some(variant) = self.names.imported_variant(&lone.ident) {
                    *pattern = parse_quote!(#variant);
                }
            }
            Pat::Path(named) => self.spell_out(&mut named.path),
            Pat::Struct(fields) => self.spell_out(&mut fields.path),
            Pat::TupleStruct(fields) => self.spell_out(&mut fields.path),
            _ => {}
        }
        visit_mut::visit_pat_mut(self, pattern);
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Type::Path(named) = ty
            && named.qself.is_none()
            && named.path.segments.len() == 1
            && let Some(expanded) = self.expand_alias(&named.path)
        {
            *ty = expanded;
            self.alias_depth += 1;
            self.visit_type_mut(ty);
            self.alias_depth -= 1;
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }
}
