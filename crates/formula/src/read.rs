//! Text to syntax. Powers are settled on the tokens, since Rust's `^` binds more loosely than `+`.
//!
//! ```text
//! -2 * x^-y^2      -2 * x.powf(-y.powf(2))
//! ```

use crate::FormulaError;
use proc_macro2::{Delimiter, Group, LexError, LineColumn, Spacing, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::parse::Parser;
use syn::{Block, Stmt};

const MOST_BYTES: usize = 2 << 20;
const MOST_TOKENS: usize = 200_000;
/// `syn` takes quadratic time over the digits of an integer.
const LONGEST_LITERAL: usize = 1_000;
/// How deep brackets and operators may nest.
pub const MOST_NESTING: usize = 256;
/// How many constructs may be waiting for their end at one point, as far as [`may_open`] can tell.
pub const MOST_OPEN: usize = 10_000;

/// At least the number of tokens in the text.
pub fn size(text: &str) -> Result<usize, FormulaError> {
    if text.len() > MOST_BYTES {
        return Err(FormulaError::overall(format!("the formula is longer than {MOST_BYTES} bytes")));
    }
    let words: usize = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    match words + text.bytes().filter(u8::is_ascii_punctuation).count() {
        size @ ..=MOST_TOKENS => Ok(size),
        _ => Err(FormulaError::overall(format!("the formula has more than {MOST_TOKENS} words and symbols"))),
    }
}

pub fn too_deep(span: Span) -> FormulaError {
    FormulaError::on(span, format!("the formula nests more than {MOST_NESTING} levels deep"))
}

pub fn block(text: &str) -> Result<Block, FormulaError> {
    let tokens: TokenStream = text.parse().map_err(|error| unreadable(text, &error))?;
    let last: Span = tokens.clone().into_iter().last().ok_or(FormulaError::overall("the formula is empty"))?.span();
    let tokens: TokenStream = with_powers(tokens, 0)?;
    limit_open_constructs(tokens.clone(), 0)?;
    let stmts: Vec<Stmt> = Block::parse_within.parse2(tokens).map_err(|error| {
        let is_at_end: bool = error.span().byte_range().is_empty();
        let message: String = match error.to_string() {
            message if message.starts_with("unexpected token") => "expected an operator such as `*`, or `;`".to_owned(),
            message => message,
        };
        FormulaError::at(if is_at_end { last.end() } else { error.span().start() }, message)
    })?;
    Ok(Block { brace_token: syn::token::Brace::default(), stmts })
}

fn unreadable(text: &str, error: &LexError) -> FormulaError {
    let start: LineColumn = error.span().start();
    let line: Option<&str> = text.split('\n').nth(start.line.saturating_sub(1));
    let message: String = match line.and_then(|line| line.chars().nth(start.column)) {
        Some(bracket @ ('(' | '[' | '{')) => format!("this `{bracket}` is never closed"),
        Some(bracket @ (')' | ']' | '}')) => format!("this `{bracket}` matches no opening bracket"),
        other => format!("cannot read what starts with `{}`", other.unwrap_or(' ').escape_debug()),
    };
    FormulaError::at(start, message)
}

/// `syn` has no limit of its own, and recurses without brackets too, as in `return return x` and `|a| |b| x`.
fn limit_open_constructs(tokens: TokenStream, outside: usize) -> Result<(), FormulaError> {
    let (mut open, mut previous): (usize, Option<TokenTree>) = (outside, None);
    for token in tokens {
        let follows_block: bool =
            matches!(&previous, Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace);
        let starts_statement: bool =
            follows_block && matches!(&token, TokenTree::Ident(word) if word != "else" && word != "as" && word != "in");
        if starts_statement || is_symbol(Some(&token), ';') {
            open = outside;
        }
        open += usize::from(may_open(previous.as_ref(), &token));
        if open > MOST_OPEN {
            return Err(too_deep(token.span()));
        }
        if let TokenTree::Group(group) = &token {
            limit_open_constructs(group.stream(), open)?;
        }
        previous = Some(token);
    }
    Ok(())
}

/// False of operands, and of the operators between them that `syn` reads in a loop.
fn may_open(previous: Option<&TokenTree>, token: &TokenTree) -> bool {
    let is_keyword = |token: &TokenTree| {
        matches!(token, TokenTree::Ident(_)) && syn::parse2::<syn::Ident>(token.clone().into()).is_err()
    };
    match token {
        TokenTree::Punct(symbol) => {
            !"+-*/%,.".contains(symbol.as_char()) || matches!(previous, Some(TokenTree::Punct(_)))
        }
        other => is_keyword(other),
    }
}

fn with_powers(tokens: TokenStream, depth: usize) -> Result<TokenStream, FormulaError> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let (mut rest, mut read): (&[TokenTree], Vec<TokenTree>) = (&tokens, Vec::new());
    let mut symbols_in_a_row: usize = 0;
    while let Some(first) = rest.first() {
        symbols_in_a_row = if matches!(first, TokenTree::Punct(_)) { symbols_in_a_row + 1 } else { 0 };
        take(&mut rest, &mut read, depth + symbols_in_a_row)?;
    }
    Ok(read.into_iter().collect())
}

/// Moves one token, or one `^` with its exponent, from `rest` to `read`.
fn take(rest: &mut &[TokenTree], read: &mut Vec<TokenTree>, depth: usize) -> Result<(), FormulaError> {
    let span: Span = rest[0].span();
    if depth > MOST_NESTING {
        return Err(too_deep(span));
    }
    if let Some(width) = power_operator(rest, read) {
        *rest = &rest[width..];
        let exponent: Vec<TokenTree> = exponent(rest, span, depth + 1)?;
        read.extend(quote_spanned!(span=> .powf(#(#exponent)*)));
        return Ok(());
    }
    match *rest {
        // The lexer makes an attribute of a comment that starts with `///`.
        [TokenTree::Punct(mark), after @ ..] if mark.as_char() == '#' => {
            if span.byte_range().len() == 1 {
                return Err(FormulaError::on(span, "`#` has no meaning in a formula; a comment starts with `//`"));
            }
            *rest = &after[usize::from(is_symbol(after.first(), '!'))..];
        }
        [TokenTree::Group(group), ..] => {
            let mut inside: Group = Group::new(group.delimiter(), with_powers(group.stream(), depth + 1)?);
            inside.set_span(span);
            read.push(inside.into());
        }
        [TokenTree::Literal(_), ..] if span.byte_range().len() > LONGEST_LITERAL => {
            return Err(FormulaError::on(span, format!("this is longer than {LONGEST_LITERAL} characters")));
        }
        _ => read.push(rest[0].clone()),
    }
    *rest = &rest[1..];
    Ok(())
}

fn is_symbol(token: Option<&TokenTree>, symbol: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == symbol)
}

/// How many tokens the `^` or `**` at the start of `rest` has. Where no operand precedes it, `**` dereferences.
fn power_operator(rest: &[TokenTree], read: &[TokenTree]) -> Option<usize> {
    let follows_operand: bool = match read.last() {
        Some(TokenTree::Ident(word)) => !["if", "while", "match", "return", "in"].iter().any(|keyword| word == keyword),
        Some(TokenTree::Group(group)) => group.delimiter() != Delimiter::Brace,
        other => matches!(other, Some(TokenTree::Literal(_))),
    };
    match rest.first()? {
        TokenTree::Punct(first) if first.as_char() == '^' => Some(1),
        TokenTree::Punct(first) if first.as_char() == '*' && first.spacing() == Spacing::Joint => {
            (follows_operand && is_symbol(rest.get(1), '*')).then_some(2)
        }
        _ => None,
    }
}

/// Signs, an operand with its calls and indices, and any further power.
fn exponent(rest: &mut &[TokenTree], operator: Span, depth: usize) -> Result<Vec<TokenTree>, FormulaError> {
    let mut read: Vec<TokenTree> = Vec::new();
    while is_symbol(rest.first(), '-') || is_symbol(rest.first(), '*') {
        let depth: usize = depth + read.len();
        take(rest, &mut read, depth)?;
    }
    let mut count: usize = 1;
    while count > 0 {
        for _ in 0..count {
            if rest.is_empty() || read.is_empty() && matches!(rest[0], TokenTree::Punct(_)) {
                return Err(FormulaError::on(operator, "this power has no exponent"));
            }
            take(rest, &mut read, depth)?;
        }
        count = match *rest {
            [TokenTree::Group(group), ..] if group.delimiter() != Delimiter::Brace => 1,
            [dot, TokenTree::Ident(_) | TokenTree::Literal(_), ..] if is_symbol(Some(dot), '.') => 2,
            [first, second, TokenTree::Ident(_), ..] if is_symbol(Some(first), ':') && is_symbol(Some(second), ':') => {
                3
            }
            _ => usize::from(power_operator(rest, &read).is_some()),
        };
    }
    Ok(read)
}
