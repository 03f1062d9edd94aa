//! Integers, in a language of floats. Where Rust needs one, a float is converted, and must be whole.

use super::{Rewriter, taken, template};
use adjoin_ir::IntType;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprRange, Ident, Lit, LitFloat, Stmt, Type};

/// A chain of operators with more links than this is written as statements, so that nothing recurses along it.
const LONGEST_CHAIN: usize = 4;

/// What Rust would take a number for. It matters only to `/`.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Float,
    /// It has a written integer type.
    Integer,
    /// It is made of literals such as `2`, and of loop counters.
    Whole,
    /// It involves an exact quotient that Rust might have rounded.
    Quotient,
    Unknown,
}

impl Number {
    pub fn of_type(ty: &Type) -> Self {
        match type_name(ty) {
            Some(name) if name == "f64" => Self::Float,
            Some(name) if IntType::from_name(&name.to_string()).is_some() => Self::Integer,
            _ => Self::Unknown,
        }
    }

    /// What a variable that starts as this may later hold.
    pub fn once_assigned(self) -> Self {
        if self == Self::Whole { Self::Unknown } else { self }
    }

    fn combined(self, other: Self, is_division: bool) -> Self {
        match (self, other) {
            (Self::Float, _) | (_, Self::Float) => Self::Float,
            (Self::Integer, Self::Integer | Self::Whole) => Self::Integer,
            _ if is_division || self == Self::Quotient || other == Self::Quotient => Self::Quotient,
            (Self::Whole, Self::Integer | Self::Whole) => other,
            _ => Self::Unknown,
        }
    }
}

pub fn type_name(ty: &Type) -> Option<&Ident> {
    if let Type::Path(path) = ty { path.path.get_ident() } else { None }
}

/// `value as ty`, which fails at `span` unless that loses nothing.
pub fn exactly(value: Expr, span: Span, ty: &Ident) -> Expr {
    template!(span, [value] => {
        let float = _;
        let integer = float as #ty;
        if integer as f64 != float { panic!() }
        integer
    })
}

impl Rewriter {
    pub fn literal(&mut self, literal: &mut Lit) -> Number {
        let span: Span = literal.span();
        let (digits, suffix, is_whole): (&str, &str, bool) = match &*literal {
            Lit::Int(number) => (number.base10_digits(), number.suffix(), true),
            Lit::Float(number) => (number.base10_digits(), number.suffix(), false),
            Lit::Bool(_) => return Number::Unknown,
            _ => return self.refuse(span, "the only literals in a formula are numbers, `true` and `false`"),
        };
        let number: Number = match suffix {
            "" if is_whole => Number::Whole,
            "" | "f64" => Number::Float,
            _ if IntType::from_name(suffix).is_some() => Number::Integer,
            "f32" => return self.refuse(span, "every number in a formula is an `f64`"),
            _ => return self.refuse(span, format!("a product needs a `*`, as in `{digits}*{suffix}`")),
        };
        *literal = LitFloat::new(&format!("{digits}{}", if is_whole { ".0" } else { "" }), span).into();
        number
    }

    /// Rewrites an expression that has to be an integer of the type `ty`.
    pub fn whole(&mut self, syntax: &mut Expr, span: Span, ty: &str) {
        let ty: Ident = Ident::new(ty, span);
        if let Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) = syntax
            && literal.suffix().is_empty()
            && literal.base10_parse::<u16>().is_ok()
        {
            *syntax = template!(span, [taken(syntax)] => _ as #ty);
        } else {
            self.expression(syntax);
            *syntax = exactly(taken(syntax), span, &ty);
        }
    }

    pub fn whole_bounds(&mut self, range: &mut ExprRange, span: Span, ty: &str) {
        range.start.iter_mut().chain(&mut range.end).for_each(|bound| self.whole(bound, span, ty));
    }

    pub fn cast(&mut self, syntax: &mut Expr, span: Span) -> Number {
        let Expr::Cast(cast) = syntax else { return Number::Unknown };
        match (self.expression(&mut cast.expr), Number::of_type(&cast.ty)) {
            (_, Number::Integer) => {
                *syntax = template!(span, [taken(syntax)] => _ as f64);
                Number::Integer
            }
            (Number::Quotient, Number::Float) => self.refuse(
                span,
                "Rust may round this `/`, and a formula does not: leave out `as f64`, or write `floor(a / b)`",
            ),
            (_, Number::Float) => Number::Float,
            _ => self.refuse(span, "a cast in a formula is to `f64` or to an integer type"),
        }
    }

    /// `a + b * c - d`, which is as deep on its left as it has terms.
    pub fn chain(&mut self, syntax: &mut Expr) -> Number {
        let (mut chain, mut links): (Expr, Vec<ExprBinary>) = (taken(syntax), Vec::new());
        while let Expr::Binary(mut link) = chain {
            chain = taken(&mut link.left);
            links.push(link);
        }
        let (mut number, mut steps): (Number, Vec<Stmt>) = (self.expression(&mut chain), Vec::new());
        for (count, mut link) in links.into_iter().rev().enumerate() {
            let span: Span = link.op.span();
            let is_logic: bool = matches!(link.op, BinOp::And(_));
            if count > 0 && count % LONGEST_CHAIN == 0 && !is_logic {
                let mut step: Stmt = syn::parse_quote_spanned!(span=> let so_far = (););
                if let Stmt::Local(syn::Local { init: Some(init), .. }) = &mut step {
                    *init.expr = std::mem::replace(&mut chain, template!(span, [] => so_far));
                }
                steps.push(step);
            }
            let is_division: bool = matches!(link.op, BinOp::Div(_) | BinOp::DivAssign(_));
            number = number.combined(self.expression(&mut link.right), is_division);
            *link.left = chain;
            chain = match link.op {
                _ if !is_division || number != Number::Integer => link.into(),
                BinOp::Div(_) => template!(span, [link.into()] => (_).trunc()),
                _ => template!(span, [*link.right, *link.left] => {
                    let (divisor, place) = (_, &mut _);
                    *place = (*place / divisor).trunc();
                }),
            };
        }
        *syntax = if steps.is_empty() { chain } else { followed_by(steps, chain) };
        number
    }
}

/// `{ steps; last }`
pub fn followed_by(mut steps: Vec<Stmt>, last: Expr) -> Expr {
    steps.push(Stmt::Expr(last, None));
    let block: syn::Block = syn::Block { brace_token: Default::default(), stmts: steps };
    Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block })
}
