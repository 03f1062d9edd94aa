//! Statements, and the expressions that bring names into scope.

use super::names::Binding;
use super::numbers::{exactly, type_name};
use super::{Number, Rewriter, taken, template};
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, FnArg, Ident, Item, ItemFn, Local, Pat, PatType, ReturnType, Stmt, parse_quote_spanned};

impl Rewriter {
    pub fn statements(&mut self, statements: &mut Vec<Stmt>) {
        // All that a formula could import is in scope already.
        statements.retain(|statement| !matches!(statement, Stmt::Item(Item::Use(_))));
        for statement in statements.iter_mut() {
            let (name, number): (&mut Ident, Number) = match statement {
                Stmt::Item(Item::Fn(function)) => (&mut function.sig.ident, Number::Unknown),
                Stmt::Item(Item::Const(constant)) => (&mut constant.ident, Number::of_type(&constant.ty)),
                _ => continue,
            };
            self.scope.define(name, Binding { number, level: None });
        }
        for statement in statements {
            if let Stmt::Macro(call) = statement {
                let expression: Expr = syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() }.into();
                *statement = Stmt::Expr(expression, call.semi_token);
            }
            match statement {
                Stmt::Local(local) => self.local(local),
                Stmt::Item(item) => {
                    self.scope.items += 1;
                    self.item(item);
                    self.scope.items -= 1;
                }
                other => visit_mut::visit_stmt_mut(self, other),
            }
        }
    }

    fn item(&mut self, item: &mut Item) {
        match item {
            Item::Fn(function) => self.scoped(|this| this.function(function)),
            Item::Const(constant) => {
                self.expression(&mut constant.expr);
                *constant.ty = syn::parse_quote!(_);
            }
            _ => _ = self.refuse(item.span(), "the only items in a formula are `fn` and `const`"),
        }
    }

    fn function(&mut self, ItemFn { sig: signature, block: body, .. }: &mut ItemFn) {
        (signature.generics, signature.output) = (syn::Generics::default(), ReturnType::Default);
        let mut checks: Vec<Stmt> = Vec::new();
        for parameter in &mut signature.inputs {
            let FnArg::Typed(typed) = parameter else {
                self.refuse(signature.fn_token.span, "a function in a formula has no `self`");
                continue;
            };
            self.pattern(&mut typed.pat, Number::of_type(&typed.ty));
            if let (Pat::Ident(syn::PatIdent { ident: name, .. }), Some((ty, span))) =
                (&*typed.pat, integer_type(typed))
            {
                checks.push(Stmt::Expr(exactly(template!(span, [] => #name), span, &ty), Some(Default::default())));
            }
            *typed.ty = syn::parse_quote!(_);
        }
        self.visit_block_mut(body);
        body.stmts.splice(..0, checks);
    }

    fn local(&mut self, local: &mut Local) {
        let span: Span = local.let_token.span;
        let Some(init) = &mut local.init else {
            self.pattern(&mut local.pat, Number::Unknown);
            // Nothing checks that it is assigned before it is read, so an early read must not pass for a number.
            let expr: Box<Expr> = Box::new(template!(span, [] => f64::NAN));
            local.init = Some(syn::LocalInit { eq_token: Default::default(), expr, diverge: None });
            return;
        };
        let number: Number = self.expression(&mut init.expr);
        if let Pat::Type(typed) = &local.pat
            && let Some((ty, span)) = integer_type(typed)
        {
            *init.expr = template!(span, [exactly(taken(&mut init.expr), span, &ty)] => _ as f64);
        }
        let mut otherwise: Expr = init.diverge.take().map_or_else(
            || template!(span, [] => ()),
            |(_, block)| {
                let mut block: Expr = *block;
                self.expression(&mut block);
                block
            },
        );
        self.pattern(&mut local.pat, number);
        if !matches!(local.pat, Pat::Ident(_)) {
            otherwise = template!(span, [otherwise] => { _; panic!() });
            init.diverge = Some((Default::default(), Box::new(otherwise)));
        }
    }

    pub fn control(&mut self, syntax: &mut Expr, span: Span) {
        match syntax {
            Expr::Let(test) => {
                self.expression(&mut test.expr);
                self.pattern(&mut test.pat, Number::Unknown);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.expression(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, other)| _ = self.expression(other));
            }
            Expr::While(repeat) => self.scoped(|this| visit_mut::visit_expr_while_mut(this, repeat)),
            Expr::ForLoop(each) => {
                let item: Number = if matches!(*each.expr, Expr::Range(_)) { Number::Whole } else { Number::Unknown };
                self.expression(&mut each.expr);
                self.scoped(|this| {
                    this.pattern(&mut each.pat, item);
                    this.visit_block_mut(&mut each.body);
                });
            }
            Expr::Match(choice) => {
                self.expression(&mut choice.expr);
                choice.arms.iter_mut().for_each(|arm| self.scoped(|this| visit_mut::visit_arm_mut(this, arm)));
                choice.arms.push(parse_quote_spanned!(span=> _ => panic!(),));
            }
            Expr::Closure(closure) => {
                closure.output = ReturnType::Default;
                self.scoped(|this| visit_mut::visit_expr_closure_mut(this, closure));
            }
            _ => visit_mut::visit_expr_mut(self, syntax),
        }
    }
}

/// The integer type of `name: type`, and the span of the colon.
fn integer_type(typed: &PatType) -> Option<(Ident, Span)> {
    let ty: &Ident = type_name(&typed.ty).filter(|_| Number::of_type(&typed.ty) == Number::Integer)?;
    Some((ty.clone(), typed.colon_token.span))
}
