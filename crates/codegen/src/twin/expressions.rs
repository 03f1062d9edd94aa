//! The twins of expressions. Each is looked up in the plan before it is changed, and its children before it.

use super::crossings::{checked_cast, guarded};
use super::paths::derived_struct;
use super::{Outer, Printer, capture_name, cells};
use crate::operator;
use crate::spelling::runtime_at;
use adjoin_frontend::opaque::Operator;
use adjoin_frontend::opaque::activity::{Crossing, Node};
use adjoin_frontend::opaque::desugar::{close_macro, opened_macro};
use adjoin_frontend::opaque::syntax::{bare, is_loop, last_name};
use adjoin_frontend::opaque::types::is_float;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprCall, Item, Macro, Pat, ReturnType, Stmt};

/// One token of an expression, at which errors and panics show. Its whole span would cost its whole size.
fn anchor(expr: &Expr) -> Span {
    match expr {
        Expr::Path(named) => last_name(&named.path).span(),
        Expr::Call(call) => anchor(&call.func),
        Expr::MethodCall(call) => call.method.span(),
        Expr::Macro(call) => last_name(&call.mac.path).span(),
        Expr::Struct(literal) => last_name(&literal.path).span(),
        Expr::Lit(literal) => literal.lit.span(),
        Expr::Binary(binary) => syn::spanned::Spanned::span(&binary.op),
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary { expr: inner, .. })
        | Expr::Reference(syn::ExprReference { expr: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. })
        | Expr::Cast(syn::ExprCast { expr: inner, .. })
        | Expr::Try(syn::ExprTry { expr: inner, .. }) => anchor(inner),
        _ => Span::call_site(),
    }
}

impl Printer<'_> {
    /// Prints the children, and gives the expression's replacement if its own syntax changes shape.
    fn rewrite(&mut self, expr: &mut Expr, node: &Node, span: Span) -> Option<TokenStream> {
        if let Expr::Binary(binary) = expr
            && let Some(tree) = self.tree(binary)
        {
            return Some(tree);
        }
        match expr {
            Expr::Path(named) if node.is_converted_capture => {
                let copy: Ident = capture_name(last_name(&named.path), self.depth);
                Some(quote_spanned!(span=> (*#copy)))
            }
            // The parentheses keep a call's location at the user's line.
            Expr::Path(named) => node.is_twin.then(|| {
                let twin: TokenStream = self.types.twin_value(self.names, named);
                quote_spanned!(span=> (#twin))
            }),
            Expr::Cast(cast) if self.plan.crossing_of(&cast.expr) == Some(&Crossing::Inferred) => {
                self.visit_expr_mut(&mut cast.expr);
                Some(cast.expr.to_token_stream())
            }
            Expr::Call(call) => self.call(call, node, span),
            Expr::MethodCall(call) if let Some(fusion) = self.fusion(call, node) => Some(self.fuse(call, fusion)),
            Expr::MethodCall(call) if let constants @ [_, ..] = &self.constant_arguments(call)[..] => {
                visit_mut::visit_expr_method_call_mut(self, call);
                call.turbofish
                    .iter_mut()
                    .for_each(|types| self.types.visit_angle_bracketed_generic_arguments_mut(types));
                Some(self.deferring(call, constants))
            }
            Expr::Macro(call) => Operator::of(&call.mac).map(|operator| self.operator(operator, &call.mac, node)),
            Expr::Closure(closure) => {
                closure.inputs.iter_mut().for_each(|input| self.pattern(input));
                let lifts: Vec<Stmt> = std::mem::take(&mut self.lifts);
                if let ReturnType::Type(_, ty) = &mut closure.output {
                    self.annotation(ty);
                }
                self.bound_expression(&lifts, &mut closure.body);
                None
            }
            Expr::Let(test) => {
                let earlier: Vec<Stmt> = std::mem::take(&mut self.lifts);
                self.visit_expr_mut(&mut test.expr);
                self.lifts = earlier;
                self.pattern(&mut test.pat);
                let (pattern, subject, tests) = (&test.pat, &test.expr, std::mem::take(&mut self.tests));
                (!tests.is_empty()).then(|| quote!(let #pattern = #subject #(&& #tests)*))
            }
            Expr::If(choice) => {
                self.condition(&mut choice.cond, &mut choice.if_token.span);
                self.bound_block(&mut choice.then_branch);
                choice.else_branch.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
                None
            }
            Expr::While(repeated) => {
                self.condition(&mut repeated.cond, &mut repeated.while_token.span);
                self.bound_block(&mut repeated.body);
                None
            }
            Expr::ForLoop(repeated) => {
                self.visit_expr_mut(&mut repeated.expr);
                self.lifts.extend(self.guards.remove(&std::ptr::from_ref(repeated).addr()));
                self.pattern(&mut repeated.pat);
                self.bound_block(&mut repeated.body);
                None
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                let arms: TokenStream = choice.arms.iter_mut().map(|arm| self.arm(arm)).collect();
                // The twin of an enum without fields has a variant for its mode, which no value has.
                let rest: Option<TokenStream> = node.is_twin.then(|| quote!(_ => ::core::unreachable!(),));
                let (attributes, keyword, subject) = (&choice.attrs, &choice.match_token, &choice.expr);
                Some(quote!(#(#attributes)* #keyword #subject { #arms #rest }))
            }
            _ => {
                // The lifts of an `if let` wait for its block, and are none of the business of closures on the way.
                let is_chain: bool = matches!(expr, Expr::Binary(binary) if matches!(binary.op, syn::BinOp::And(_)));
                let waiting: Vec<Stmt> = if is_chain { Vec::new() } else { std::mem::take(&mut self.lifts) };
                let is_linked: bool = matches!(expr, Expr::Assign(store) if cells::is_linked(self.names, &store.left));
                visit_mut::visit_expr_mut(self, expr);
                self.lifts.extend(waiting);
                if let (true, Expr::Assign(store)) = (is_linked, &mut *expr) {
                    cells::link(&mut store.right, span);
                }
                self.parallel(expr).or_else(|| node.is_twin.then(|| self.twin_operation(expr, span)).flatten())
            }
        }
    }

    /// A `let` that tests floats becomes a chain, which takes a keyword of this crate's edition.
    fn condition(&mut self, condition: &mut Expr, keyword: &mut Span) {
        let was_let: bool = matches!(condition, Expr::Let(_));
        self.visit_expr_mut(condition);
        if was_let && !matches!(condition, Expr::Let(_)) {
            *keyword = Span::call_site();
        }
    }

    fn twin_operation(&mut self, expr: &mut Expr, span: Span) -> Option<TokenStream> {
        let (runtime, mode): (TokenStream, TokenStream) = (runtime_at(span), self.types.mode.clone());
        match expr {
            Expr::Struct(literal) => {
                if derived_struct(self.names, &literal.path).is_some_and(|derived| derived.field_count == Some(0)) {
                    literal.fields.push(syn::parse_quote!(__mode: ::core::marker::PhantomData));
                }
                cells::link_fields(self.names, literal, span);
                self.types.twin_constructor(self.names, &mut literal.path);
            }
            Expr::MethodCall(call) => {
                call.turbofish
                    .iter_mut()
                    .for_each(|types| self.types.visit_angle_bracketed_generic_arguments_mut(types));
            }
            Expr::Cast(syn::ExprCast { expr: operand, ty, .. }) if is_float(ty) => {
                return Some(quote_spanned!(span=> #runtime::Cast::<#mode>::cast::<#ty>(#operand)));
            }
            Expr::Cast(cast) => self.types.visit_type_mut(&mut cast.ty),
            Expr::Try(fallible) => {
                *fallible.expr = Expr::Verbatim(self.probed("lift_error", &fallible.expr, false, span))
            }
            // Between floats the right side runs first, which lets it read the left side's container.
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                // A name with the macro's own span would move the operation's location to the attribute.
                let operand: Ident = Ident::new("__operand", span);
                let mut right: TokenStream = right.to_token_stream();
                if self.plan.has_arrays && super::arrays::is_named_place(left) {
                    let probe = quote_spanned!(span=> #runtime::bridge::probe::<#mode, _, _>(&(&#left, &#operand)));
                    right = quote_spanned!(span=> match (#right) { #operand => #runtime::with_arrays!(#probe.repeated(#operand), #operand) });
                }
                return Some(quote_spanned!(span=> (match (#right) { #operand => #left #op #operand })));
            }
            _ => {}
        }
        None
    }

    fn call(&mut self, call: &mut ExprCall, node: &Node, span: Span) -> Option<TokenStream> {
        call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        if opened_macro(call).is_some() {
            let (closed, runtime): (Option<Expr>, TokenStream) = (close_macro(call), runtime_at(span));
            return Some(if node.is_twin {
                quote!((#runtime::bridge::Printing::start(), #closed).1)
            } else {
                quote!(#closed)
            });
        }
        if node.is_twin {
            return Some(self.probed("stop", call.args.first(), false, span));
        }
        let Expr::Path(callee) = bare(&call.func) else {
            self.visit_expr_mut(&mut call.func);
            return None;
        };
        if derived_struct(self.names, &callee.path).is_none() {
            self.visit_expr_mut(&mut call.func);
            return None;
        }
        // An alias cannot be called, so a tuple struct is built with numbered fields.
        let mut path: syn::Path = callee.path.clone();
        self.plan.take_node(bare(&call.func)).is_twin.then_some(())?;
        self.types.twin_constructor(self.names, &mut path);
        let (numbers, fields) = ((0..call.args.len()).map(syn::Index::from), call.args.iter());
        Some(quote!((#path { #(#numbers: #fields),* })))
    }

    fn operator(&mut self, operator: Operator, call: &Macro, node: &Node) -> TokenStream {
        let place = |(name, is_converted): &(Ident, bool)| {
            let copy: Ident = capture_name(name, self.depth);
            (name.to_string(), if *is_converted { quote!((*#copy)) } else { name.to_token_stream() })
        };
        let outer: Outer = Outer {
            mode: self.types.mode.clone(),
            depth: self.depth,
            active: node.active_variables.iter().map(place).collect(),
        };
        operator::print_within(operator, call.tokens.clone(), self.names, outer)
            .unwrap_or_else(syn::Error::into_compile_error)
    }
}

impl VisitMut for Printer<'_> {
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        self.pattern(pattern);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        // The statements stay where they are until all are printed, since the plan knows them by address.
        let mut additions: Vec<Vec<Stmt>> = Vec::new();
        for statement in &mut block.stmts {
            if let Stmt::Local(local) = statement {
                local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
                self.pattern(&mut local.pat);
                let refusal: Option<TokenStream> = self.stray_tests(local.let_token.span);
                self.lifts.extend(refusal.map(|refusal| Stmt::Item(Item::Verbatim(refusal))));
            } else {
                self.visit_stmt_mut(statement);
            }
            additions.push(std::mem::take(&mut self.lifts));
        }
        let statements = std::mem::take(&mut block.stmts).into_iter().zip(additions);
        block.stmts = statements.flat_map(|(statement, added)| std::iter::once(statement).chain(added)).collect();
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (node, span): (Node, Span) = (self.plan.take_node(expr), anchor(expr));
        let is_loop: bool = is_loop(expr);
        if let Some(rewritten) = self.rewrite(expr, &node, span) {
            *expr = Expr::Verbatim(rewritten);
        }
        if node.is_pointer_cast {
            *expr = Expr::Verbatim(checked_cast(expr, span));
        }
        if let Some(plan) = &node.checkpoint {
            *expr = Expr::Verbatim(self.checkpointed(expr, plan));
        }
        if !node.loans.is_empty() {
            *expr = Expr::Verbatim(self.lending(&node.loans, expr, is_loop, span));
        }
        if let (true, Expr::Reference(reference)) = (node.is_kept, &*expr) {
            let (runtime, value) = (runtime_at(span), &reference.expr);
            *expr = Expr::Verbatim(quote_spanned!(span=> #runtime::bridge::kept(#value)));
        }
        if let Some(guard) = &node.guard {
            if let (true, Expr::Call(ExprCall { func, .. })) = (node.watches_callee, &*expr) {
                let (runtime, mode) = (runtime_at(span), &self.types.mode);
                let noted: TokenStream =
                    quote_spanned!(span=> #runtime::bridge::probe::<#mode, _, _>(&#func).note_captures());
                *expr = Expr::Verbatim(quote!((#noted, #expr).1));
            }
            *expr = Expr::Verbatim(guarded(guard, expr.to_token_stream(), span));
        }
        if node.may_parse {
            let runtime: TokenStream = runtime_at(span);
            *expr = Expr::Verbatim(quote_spanned!(span=> #runtime::bridge::parsed(#expr)));
        }
        if node.effect.is_some() {
            *expr = Expr::Verbatim(super::checkpoint::once(&node, expr.to_token_stream(), span));
        }
        if let Some(crossing) = &node.crossing {
            *expr = Expr::Verbatim(
                match node
                    .reuse
                    .as_ref()
                    .filter(|_| matches!(crossing, Crossing::View | Crossing::Pass | Crossing::Lift))
                {
                    Some(reuse) => self.reused(reuse, crossing, expr.to_token_stream(), span),
                    None => self.crossed(crossing, expr.to_token_stream(), node.is_variable_part, span),
                },
            );
        }
        if let Some(guard) = &node.store_guard {
            *expr = Expr::Verbatim(guarded(guard, expr.to_token_stream(), span));
        }
    }
}
