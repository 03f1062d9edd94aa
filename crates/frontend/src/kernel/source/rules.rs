//! Expands a file's own `macro_rules!` where they make items, as they often do for a type's operators.

use crate::kernel::scope::{leaves, mentioned};
use crate::kernel::shape::Shape;
use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::HashMap;
use syn::Item;
use syn::parse::discouraged::{AnyDelimiter, Speculative};
use syn::parse::{ParseStream, Parser};

/// How many tokens all the expansions in a file may have. It also ends recursion.
const BUDGET: usize = 100_000;
/// The least that one expansion counts for, which bounds how deep they nest.
const LEAST_COST: usize = 500;

/// A part of a matcher or of a transcriber.
enum Piece {
    Token(TokenTree),
    Group(Delimiter, Vec<Piece>),
    /// `$name`, with its kind in a matcher.
    Variable(String, String),
    /// With its separator.
    Repetition(Vec<Piece>, Option<TokenTree>),
}

#[derive(Clone)]
enum Bound {
    One(TokenStream),
    Many(Vec<Bindings>),
}

type Bindings = HashMap<String, Bound>;

/// The macros that have been defined so far, and what has been spent on expanding them.
#[derive(Default)]
pub struct Rules {
    definitions: Vec<(String, Option<TokenStream>)>,
    spent: usize,
}

impl Rules {
    /// `rules` is `None` if the text does not settle them.
    pub fn define(&mut self, name: String, rules: Option<TokenStream>) {
        self.definitions.push((name, rules));
    }

    pub fn count(&self) -> usize {
        self.definitions.len()
    }

    /// Ends the scope of all but the first `count` macros.
    pub fn truncate(&mut self, count: usize) {
        self.definitions.truncate(count);
    }

    pub fn expand(&mut self, call: &syn::Macro) -> Option<Vec<Item>> {
        let rules: TokenStream = self.definitions.iter().rev().find(|(name, _)| call.path.is_ident(name))?.1.clone()?;
        let groups: Vec<Group> = rules
            .into_iter()
            .filter_map(|token| if let TokenTree::Group(group) = token { Some(group) } else { None })
            .collect();
        let matched = |rule: &[Group]| {
            let (matcher, mut bindings): (Vec<Piece>, Bindings) = (pieces(rule[0].stream(), true), Bindings::new());
            (|input: ParseStream| take(&matcher, input, &mut bindings)).parse2(call.tokens.clone()).ok()?;
            Some((pieces(rule[1].stream(), false), bindings))
        };
        let (transcriber, bindings): (Vec<Piece>, Bindings) = groups.chunks_exact(2).find_map(matched)?;
        // Text has no hygiene, so a variable of the caller's must not share its name with one of the macro's.
        let is_variable = |name: &&String| name.starts_with(char::is_lowercase) && Shape::primitive(name).is_none();
        if self.spent > BUDGET
            || mentioned(call.tokens.clone()).iter().filter(is_variable).any(|name| spells(&transcriber, name))
        {
            return None;
        }
        let expansion: TokenStream = transcribe(&transcriber, &bindings)?;
        self.spent += leaves(expansion.clone()).count().max(LEAST_COST);
        syn::parse2::<syn::File>(expansion).ok().map(|file| file.items)
    }
}

fn is_punct(token: &TokenTree, among: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if among.contains(punct.as_char()))
}

fn pieces(tokens: TokenStream, is_matcher: bool) -> Vec<Piece> {
    let (mut tokens, mut found) = (tokens.into_iter().peekable(), Vec::new());
    while let Some(token) = tokens.next() {
        let marked: Option<TokenTree> = tokens.next_if(|_| is_punct(&token, "$"));
        found.push(match (marked, token) {
            (Some(TokenTree::Group(body)), _) => {
                let separator: Option<TokenTree> = tokens.next_if(|next| !is_punct(next, "*+?"));
                tokens.next();
                Piece::Repetition(pieces(body.stream(), is_matcher), separator)
            }
            (Some(name), _) => {
                let kind: Option<TokenTree> = if is_matcher { tokens.nth(1) } else { None };
                Piece::Variable(name.to_string(), kind.map(|kind| kind.to_string()).unwrap_or_default())
            }
            (None, TokenTree::Group(group)) => Piece::Group(group.delimiter(), pieces(group.stream(), is_matcher)),
            (None, token) => Piece::Token(token),
        });
    }
    found
}

/// Whether the transcriber has this word, other than as a field, a method or a part of a path.
fn spells(transcriber: &[Piece], name: &str) -> bool {
    transcriber.iter().enumerate().any(|(at, piece)| match piece {
        Piece::Token(token) => {
            token.to_string() == name
                && !matches!(transcriber[..at].last(), Some(Piece::Token(before)) if is_punct(before, "."))
        }
        Piece::Group(_, inner) | Piece::Repetition(inner, _) => spells(inner, name),
        Piece::Variable(..) => false,
    })
}

fn expect(token: &TokenTree, input: ParseStream) -> syn::Result<()> {
    if input.parse::<TokenTree>()?.to_string() == token.to_string() {
        Ok(())
    } else {
        Err(input.error("another token"))
    }
}

fn take(matcher: &[Piece], input: ParseStream, bindings: &mut Bindings) -> syn::Result<()> {
    for piece in matcher {
        match piece {
            Piece::Token(token) => expect(token, input)?,
            Piece::Group(delimiter, inner) => {
                let (found, _, content) = input.parse_any_delimiter()?;
                let rest = |content: ParseStream| take(inner, content, bindings);
                rest.parse2(content.parse()?)
                    .and_then(|()| if found == *delimiter { Ok(()) } else { Err(input.error("another bracket")) })?;
            }
            Piece::Variable(name, kind) => _ = bindings.insert(name.clone(), Bound::One(fragment(kind, input)?)),
            Piece::Repetition(inner, separator) => {
                let mut rounds: Vec<Bindings> = Vec::new();
                while !input.is_empty() {
                    let (ahead, mut round) = (input.fork(), Bindings::new());
                    let separated =
                        separator.iter().filter(|_| !rounds.is_empty()).try_for_each(|token| expect(token, &ahead));
                    if separated.and_then(|()| take(inner, &ahead, &mut round)).is_err()
                        || ahead.cursor() == input.cursor()
                    {
                        break;
                    }
                    input.advance_to(&ahead);
                    rounds.push(round);
                }
                bindings.extend(variables(inner).into_iter().map(|name| (name, Bound::Many(rounds.clone()))));
            }
        }
    }
    Ok(())
}

fn fragment(kind: &str, input: ParseStream) -> syn::Result<TokenStream> {
    match kind {
        "ident" => input.call(<syn::Ident as syn::ext::IdentExt>::parse_any).map(ToTokens::into_token_stream),
        "ty" | "path" => input.parse::<syn::Type>().map(ToTokens::into_token_stream),
        "literal" => input.parse::<syn::Lit>().map(ToTokens::into_token_stream),
        "block" => input.parse::<syn::Block>().map(ToTokens::into_token_stream),
        "expr" => input.parse::<syn::Expr>().map(|value| {
            if let syn::Expr::Lit(_) | syn::Expr::Path(_) = value { quote!(#value) } else { quote!((#value)) }
        }),
        // An operator such as `+=` is one tree.
        "tt" => match input.parse::<TokenTree>()? {
            TokenTree::Punct(sign) if sign.spacing() == Spacing::Joint && input.peek(syn::Token![=]) => {
                input.parse::<syn::Token![=]>().map(|equals| quote!(#sign #equals))
            }
            TokenTree::Punct(sign) => Ok(Punct::new(sign.as_char(), Spacing::Alone).into_token_stream()),
            tree => Ok(tree.into()),
        },
        // A later rule must not be taken in place of this one, so it matches, and then makes nothing that parses.
        _ => input.parse::<TokenStream>().map(|_| quote!($)),
    }
}

fn variables(pieces: &[Piece]) -> Vec<String> {
    let inside = |piece: &Piece| match piece {
        Piece::Token(_) => Vec::new(),
        Piece::Variable(name, _) => vec![name.clone()],
        Piece::Group(_, inner) | Piece::Repetition(inner, _) => variables(inner),
    };
    pieces.iter().flat_map(inside).collect()
}

fn transcribe(transcriber: &[Piece], bindings: &Bindings) -> Option<TokenStream> {
    let written = |piece: &Piece| match piece {
        Piece::Token(token) => Some(token.clone().into()),
        Piece::Group(delimiter, inner) => {
            Some(Group::new(*delimiter, transcribe(inner, bindings)?).into_token_stream())
        }
        Piece::Variable(name, _) => {
            if let Bound::One(tokens) = bindings.get(name)? {
                Some(tokens.clone())
            } else {
                None
            }
        }
        Piece::Repetition(inner, separator) => {
            let repeated: Vec<(String, &Vec<Bindings>)> =
                Vec::from_iter(variables(inner).into_iter().filter_map(|name| match bindings.get(&name)? {
                    Bound::Many(rounds) => Some((name, rounds)),
                    Bound::One(_) => None,
                }));
            let round = |at: usize| {
                let mut own: Bindings = bindings.clone();
                for (name, rounds) in &repeated {
                    own.insert(name.clone(), rounds.get(at)?.get(name)?.clone());
                }
                let (separator, tokens) = (separator.as_ref().filter(|_| at > 0), transcribe(inner, &own)?);
                Some(quote!(#separator #tokens))
            };
            (0..repeated.first()?.1.len()).map(round).collect()
        }
    };
    transcriber.iter().map(written).collect()
}
