//! `#[adjoin(checkpoint)]`, and the two forms that it has in a twin: on a `loop`, and on a `for` over anything but a range.
//!
//! ```text
//! #[..] while c { b }          #[..] loop { if c { b } else { break } }
//! #[..] for i in m..n { b }    { let mut range = m..n; #[..] loop { let Some(i) = range.next() else { break }; b } }
//! #[..] f(&mut x);             #[..] loop { f(&mut x); break }
//! #[..] let y = f(x);          let y = { let mut y = None; #[..] loop { y = Some(f(x)); break } y.unwrap() };
//! ```

use crate::opaque::is_own_attribute;
use crate::opaque::syntax::bare;
use proc_macro2::{Ident, Span};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, Local, RangeLimits, Stmt, parse_quote_spanned};

/// Whether the attribute is `#[adjoin(checkpoint)]`.
fn is_annotation(attribute: &Attribute) -> bool {
    is_own_attribute(attribute) && attribute.parse_args::<Ident>().is_ok_and(|flag| flag == "checkpoint")
}

/// The attributes that stand before an expression. Those before an assignment belong to its first operand.
fn attributes(expr: &Expr) -> &[Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match expr {
                Expr::Assign(syn::ExprAssign { left, .. }) | Expr::Binary(syn::ExprBinary { left, .. }) => attributes(left),
                Expr::Cast(cast) => attributes(&cast.expr),
                $(Expr::$kind(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    of!(ForLoop While Loop Call MethodCall Block If Match Path Field Index Unary Tuple Paren Try)
}

/// Where the annotation stands before an expression, if it does.
pub fn annotation_of(expr: &Expr) -> Option<Span> {
    annotation_in(attributes(expr))
}

/// Where the annotation stands among some attributes, if it does.
fn annotation_in(attributes: &[Attribute]) -> Option<Span> {
    attributes.iter().find(|attribute| is_annotation(attribute)).map(|attribute| attribute.path().span())
}

/// Takes the annotations off some code, for rustc.
pub struct RemoveAnnotations;

impl VisitMut for RemoveAnnotations {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| !is_annotation(attribute));
    }
}

/// Takes the annotation off the expression itself.
fn remove_outermost(expr: &mut Expr) {
    struct First(bool);
    impl VisitMut for First {
        fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
            if !self.0 {
                self.0 = annotation_in(attributes).is_some();
                RemoveAnnotations.visit_attributes_mut(attributes);
            }
        }
    }
    First(false).visit_expr_mut(expr);
}

/// An expression as a loop of one step, with its value.
fn with_value(expr: &Expr, span: Span) -> Expr {
    let result: Ident = Ident::new("__result", Span::mixed_site().located_at(span));
    parse_quote_spanned!(span=> {
        let mut #result = None;
        #[adjoin(checkpoint)]
        loop {
            #result = Some(#expr);
            break;
        }
        #result.unwrap()
    })
}

/// Rewrites an annotated `let`, or an annotated statement that is no loop.
pub(crate) fn desugar_statement(statement: &mut Stmt) {
    match statement {
        Stmt::Local(local) if let Some(span) = annotation_in(&local.attrs) => {
            RemoveAnnotations.visit_attributes_mut(&mut local.attrs);
            local.init.iter_mut().for_each(|init| *init.expr = with_value(&init.expr, span));
        }
        Stmt::Expr(Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_), _) => {}
        Stmt::Expr(expr, Some(_)) if let Some(span) = annotation_of(expr) => {
            remove_outermost(expr);
            *expr = parse_quote_spanned!(span=> #[adjoin(checkpoint)] loop { #expr; break; });
        }
        _ => {}
    }
}

/// Rewrites an annotated expression, unless it has one of the two forms.
pub(crate) fn desugar_expression(expr: &mut Expr) {
    let Some(span) = annotation_of(expr) else { return };
    *expr = match &*expr {
        Expr::While(syn::ExprWhile { attrs, label, cond, body, .. }) => {
            parse_quote_spanned!(span=> #(#attrs)* #label loop { if #cond #body else { break; } })
        }
        Expr::ForLoop(syn::ExprForLoop { attrs, label, pat, expr: items, body, .. })
            if matches!(
                bare(items),
                Expr::Range(syn::ExprRange { limits: RangeLimits::HalfOpen(_), end: Some(_), .. })
            ) =>
        {
            let range: Ident = Ident::new("__range", Span::mixed_site().located_at(span));
            parse_quote_spanned!(span=> {
                let mut #range = (#items).into_iter();
                #(#attrs)* #label loop {
                    let Some(#pat) = #range.next() else { break };
                    #body
                }
            })
        }
        Expr::ForLoop(_) | Expr::Loop(_) => return,
        _ => {
            remove_outermost(expr);
            with_value(expr, span)
        }
    };
}

/// The macro that stands for a kernel's request for checkpoints.
pub(crate) const REQUEST: &str = "__adjoin_checkpoint";

/// An annotated expression as a kernel takes it: a loop whose body starts with the request.
pub(crate) fn for_kernel(expr: &Expr, span: Span) -> Expr {
    let (mut expr, request): (Expr, Ident) = (expr.clone(), Ident::new(REQUEST, span));
    if annotation_of(&expr).is_some() {
        remove_outermost(&mut expr);
    }
    if let Expr::ForLoop(syn::ExprForLoop { body, .. })
    | Expr::While(syn::ExprWhile { body, .. })
    | Expr::Loop(syn::ExprLoop { body, .. }) = &mut expr
    {
        body.stmts.insert(0, parse_quote_spanned!(span=> #request!();));
        return expr;
    }
    parse_quote_spanned!(span=> {
        let __result;
        for _ in 0..1_usize {
            #request!();
            __result = #expr;
        }
        __result
    })
}

/// An annotated `let` as a kernel takes it.
pub(crate) fn local_for_kernel(local: &Local) -> Option<Local> {
    let (span, mut local): (Span, Local) = (annotation_in(&local.attrs)?, local.clone());
    local.attrs.clear();
    local.init.iter_mut().for_each(|init| *init.expr = for_kernel(&init.expr, span));
    Some(local)
}
