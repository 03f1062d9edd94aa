//! Lowers a formula: a block that arrives at run time, and that no rustc has checked.

use super::emit::{Scalar, Sort};
use super::recursion::Recursion;
use super::scope::Context;
use super::shape::Shape;
use super::source::{Items, ROOT};
use super::value::Value;
use super::{Limits, Lowered, Lowerer, Stop, unsupported};
use adjoin_ir::{IntType, TermId, Terms, Type, Var};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Block, Expr, Stmt};

/// The evaluator takes far more code than is worth giving to rustc.
const LIMITS: Limits = Limits { expression_depth: 1_200, block_depth: 128, variables: 400_000, work: 4_000_000 };

/// A formula in the core language.
pub struct LoweredFormula {
    /// The arena.
    pub terms: Terms,
    /// A lambda with a float for each parameter. Its types have yet to be verified.
    pub function: TermId,
    /// The [`anchor`] of the expression that each let-binding comes from.
    pub sites: Vec<(Var, Span)>,
}

/// Lowers a function of floats. An error is a place, and what the core language lacks, as a noun phrase.
pub fn lower_formula(parameters: &[String], body: &Block) -> Result<LoweredFormula, (Span, String)> {
    let items: Items = Items::none();
    let (mut recursion, mut limits): (Recursion, Limits) = (Recursion::default(), LIMITS);
    loop {
        let mut lowerer: Lowerer = Lowerer::new(&items, Context::of(ROOT));
        (lowerer.limits, lowerer.recursion, lowerer.emit.sites) = (limits, Some(recursion.clone()), Some(Vec::new()));
        match lowerer.formula(parameters, body) {
            Ok((formals, result)) => {
                let sites: Vec<(Var, Span)> = lowerer.emit.sites.take().unwrap_or_default();
                let (terms, function) = lowerer.emit.finish(formals, result, IntType::I32);
                return Ok(LoweredFormula { terms, function, sites });
            }
            // A function has turned out to be recursive, so its outermost call has to be lowered again.
            Err(_) if let Some(found) = lowerer.recursion.take().and_then(|now| now.learned_since(&recursion)) => {
                (recursion, limits) = (found, lowerer.limits);
            }
            Err(Stop::Unsupported(what)) => return Err((lowerer.emit.site, what)),
            Err(Stop::Diverged) => return Err((lowerer.emit.site, "only paths that panic or never end".to_owned())),
        }
    }
}

impl Lowerer<'_> {
    pub fn is_formula(&self) -> bool {
        self.recursion.is_some()
    }

    fn formula(&mut self, parameters: &[String], body: &Block) -> Lowered<(Vec<Var>, Scalar)> {
        let mut formals: Vec<Var> = Vec::new();
        for name in parameters {
            let formal = self.emit.variable(name, Type::Value, Sort::DOUBLE);
            let place: Value = self.variable(formal.name().into())?;
            self.frame.define(name.clone(), place);
            formals.push(formal.var);
        }
        if let Some(Stmt::Expr(last, semicolon)) = body.stmts.last() {
            self.emit.site = semicolon.map(|token| token.span).or_else(|| anchor(last)).unwrap_or(self.emit.site);
        }
        let result: Value = self.function_body(&Shape::Inferred, &mut |this| this.block(body, &Shape::Inferred))?;
        match self.load(result.referent())? {
            Value::Scalar(result) if result.sort.is_float() => Ok((formals, result)),
            Value::Record(None, fields) if fields.is_empty() => {
                unsupported("no result: end it with a number and no `;`")
            }
            _ => unsupported("a result that is not a number"),
        }
    }
}

/// The token that stands for an expression in a message. Finding it does not walk the expression.
pub fn anchor(syntax: &Expr) -> Option<Span> {
    Some(match syntax {
        Expr::Array(array) => array.bracket_token.span.open(),
        Expr::Assign(assignment) => assignment.eq_token.span,
        Expr::Binary(binary) => binary.op.span(),
        Expr::Block(block) => block.block.brace_token.span.open(),
        Expr::Break(jump) => jump.break_token.span,
        Expr::Call(call) if matches!(*call.func, Expr::Path(_)) => return anchor(&call.func),
        Expr::Call(call) => call.paren_token.span.open(),
        Expr::Cast(cast) => cast.as_token.span,
        Expr::Closure(closure) => closure.or1_token.span,
        Expr::Continue(jump) => jump.continue_token.span,
        Expr::Field(field) => field.dot_token.span,
        Expr::ForLoop(each) => each.for_token.span,
        Expr::If(branch) => branch.if_token.span,
        Expr::Index(index) => index.bracket_token.span.open(),
        Expr::Let(test) => test.let_token.span,
        Expr::Lit(literal) => literal.lit.span(),
        Expr::Loop(repeat) => repeat.loop_token.span,
        Expr::Macro(call) => call.mac.path.segments.last()?.ident.span(),
        Expr::Match(choice) => choice.match_token.span,
        Expr::MethodCall(call) => call.method.span(),
        Expr::Path(path) => path.path.segments.last()?.ident.span(),
        Expr::Range(range) => range.limits.span(),
        Expr::Reference(reference) => reference.and_token.span,
        Expr::Repeat(repeat) => repeat.bracket_token.span.open(),
        Expr::Return(jump) => jump.return_token.span,
        Expr::Struct(literal) => literal.brace_token.span.open(),
        Expr::Try(attempt) => attempt.question_token.span,
        Expr::Tuple(tuple) => tuple.paren_token.span.open(),
        Expr::Unary(unary) => unary.op.span(),
        Expr::While(repeat) => repeat.while_token.span,
        _ => return None,
    })
}
