//! Rewrites a formula as plain Rust in which every number is an `f64`, and finds the errors that rustc would find first.
//!
//! ```text
//! for k in 1..4 { S += exp(x) / k }      for mut _k in (1..4).map(|i| i as f64) { _S += _x.exp() / _k }
//! ```
//!
//! Names get a prefix, which frees them from Rust's conventions and keeps them apart from those that are added here.
//! Every variable becomes `mut`, and types are dropped once they have told which numbers are integers.

mod calls;
mod names;
mod numbers;
mod statements;

use crate::FormulaError;
use crate::read::{MOST_NESTING, too_deep};
use adjoin_frontend::kernel::anchor;
use names::Scope;
use numbers::Number;
use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Pat, UnOp};

/// `template!(span, [a, b] => _ + _)` is `a + b`, whose own tokens have the span.
macro_rules! template {
    ($span:expr, [$($part:expr),*] => $($tokens:tt)*) => {
        $crate::dialect::filled(syn::parse_quote_spanned!($span=> $($tokens)*), vec![$($part),*])
    };
}
use template;

/// Rewrites the body in place, and gives the new names of the variables.
pub fn to_plain_rust(body: &mut Block, variables: &[&str]) -> Result<Vec<String>, FormulaError> {
    let mut rewriter: Rewriter = Rewriter { scope: Scope::default(), depth: 0, error: None };
    let parameters: Vec<String> = variables.iter().map(|name| rewriter.parameter(name)).collect::<Result<_, _>>()?;
    rewriter.visit_block_mut(body);
    rewriter.error.map_or(Ok(parameters), Err)
}

struct Rewriter {
    scope: Scope,
    depth: usize,
    /// The first error, after which nothing more is rewritten.
    error: Option<FormulaError>,
}

impl Rewriter {
    fn refuse(&mut self, span: Span, message: impl Into<String>) -> Number {
        self.error.get_or_insert_with(|| FormulaError::on(span, message));
        Number::Unknown
    }

    /// Runs `rewrite` one level deeper, unless there is an error by then.
    fn deeper(&mut self, span: Span, rewrite: impl FnOnce(&mut Self) -> Number) -> Number {
        if self.depth > MOST_NESTING {
            self.error.get_or_insert_with(|| too_deep(span));
        }
        self.depth += 1;
        let number: Number = if self.error.is_none() { rewrite(self) } else { Number::Unknown };
        self.depth -= 1;
        number
    }

    /// Rewrites an expression, and says what kind of number it is.
    fn expression(&mut self, syntax: &mut Expr) -> Number {
        // Parentheses were counted as brackets.
        if let Expr::Paren(inner) = syntax {
            *syntax = taken(&mut inner.expr);
            return self.expression(syntax);
        }
        let span: Span = anchor(syntax).unwrap_or_else(Span::call_site);
        self.deeper(span, |this| match syntax {
            Expr::Lit(literal) => this.literal(&mut literal.lit),
            Expr::Path(_) => this.name(syntax),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => this.expression(&mut unary.expr),
            Expr::Binary(_) => this.chain(syntax),
            Expr::Cast(_) => this.cast(syntax, span),
            Expr::Call(_) => this.call(syntax, span),
            Expr::MethodCall(_) => this.method(syntax, span),
            Expr::Macro(_) => this.macro_call(syntax, span),
            _ => {
                this.compound(syntax, span);
                Number::Unknown
            }
        })
    }

    fn compound(&mut self, syntax: &mut Expr, span: Span) {
        match syntax {
            Expr::Index(index) => {
                self.expression(&mut index.expr);
                match &mut *index.index {
                    Expr::Range(range) => self.whole_bounds(range, span, "usize"),
                    position => self.whole(position, span, "usize"),
                }
            }
            Expr::Repeat(repeat) => {
                self.expression(&mut repeat.expr);
                self.whole(&mut repeat.len, span, "usize");
            }
            Expr::Range(range) => {
                self.whole_bounds(range, span, "i64");
                *syntax = template!(span, [taken(syntax)] => (_).map(|integer| integer as f64));
            }
            _ => self.control(syntax, span),
        }
    }
}

impl VisitMut for Rewriter {
    fn visit_expr_mut(&mut self, syntax: &mut Expr) {
        self.expression(syntax);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.deeper(block.brace_token.span.open(), |this| {
            this.scoped(|this| this.statements(&mut block.stmts));
            Number::Unknown
        });
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        self.pattern(pattern, Number::Unknown);
    }

    fn visit_lit_mut(&mut self, literal: &mut syn::Lit) {
        self.literal(literal);
    }
}

/// Takes an expression out, and leaves a placeholder.
fn taken(syntax: &mut Expr) -> Expr {
    std::mem::replace(syntax, Expr::PLACEHOLDER)
}

/// The template with each `_` replaced by the next part. Quoting the parts would copy them at every level of nesting.
fn filled(mut template: Expr, parts: Vec<Expr>) -> Expr {
    struct Filler(std::vec::IntoIter<Expr>);

    impl VisitMut for Filler {
        fn visit_expr_mut(&mut self, syntax: &mut Expr) {
            match syntax {
                Expr::Infer(_) => *syntax = self.0.next().expect("a template has a part for each `_`"),
                _ => visit_mut::visit_expr_mut(self, syntax),
            }
        }
    }

    Filler(parts.into_iter()).visit_expr_mut(&mut template);
    template
}
