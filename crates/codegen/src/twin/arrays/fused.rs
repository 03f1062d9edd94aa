//! Calls of `mapv`, `Zip` and their kin whose closure is simple enough to run in lanes.
//!
//! ```text
//! a.mapv(|v| (v * k).tanh())    a.fused_mapv(Fused::new(Function, [Own, captured(&k)]), |v| (v * k).tanh())
//!
//! Zip::from(p).and(q)           match (p, q) { (mut p, q) => match Fused::new(Function, [Own, alike(&q)]).update(&mut p) {
//!     .for_each(closure)            Some(()) => (), None => Zip::from(p).and(q).for_each(closure) } }
//! ```
//!
//! `Function` is the closure again, generic over its number, with each capture as a further operand.

use super::function::{Function, binding, capture};
use super::windows::{Shifted, name_entries};
use super::{Parts, is_named_place};
use crate::spelling::{Runtime, hidden};
use crate::twin::Printer;
use adjoin_frontend::opaque::activity::Node;
use adjoin_frontend::opaque::arrays::{is_array_valued, zipped};
use adjoin_frontend::opaque::syntax::{bare, bindings, is_place, mentions};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, ExprClosure, ExprMethodCall, Stmt, UnOp, parse_quote};

/// The most operands of a function in lanes. Its derivatives by all of them are carried at once.
const MAX_ARITY: usize = 12;

/// What a closure does with the entries.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    /// It gives a result for each.
    Maps,
    /// It writes to one of its parameters.
    Writes,
    /// It adds to its first parameter.
    Sums,
}

/// How a call names its arrays.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// It is a method that only arrays have.
    OfArrays,
    /// It is a method that iterators and other types have too.
    OfAnything,
    /// It ends a `Zip`.
    Zip,
}

/// The position of an array among those of the call, and which entry of its windows is meant if it has those.
type Origin = (usize, Option<Shifted>);

/// The second form of a call's closure.
pub(crate) struct Fusion {
    work: Work,
    form: Form,
    function: TokenStream,
    /// Where its operands come from, before the captures. The array that is written to is the first.
    origins: Vec<Origin>,
    /// Whether it reads the entry that it writes to.
    reads_own: bool,
    captures: Vec<Expr>,
}

/// The body with its last expression or statement exchanged, by a function that also tells something about it.
fn with_end<Fact>(body: &Expr, exchange: impl FnOnce(&Expr) -> Option<(Expr, Fact)>) -> Option<(Expr, Fact)> {
    let Expr::Block(block) = bare(body) else { return exchange(bare(body)) };
    let (Stmt::Expr(last, _), before) = block.block.stmts.split_last()? else { return None };
    let (last, fact): (Expr, Fact) = exchange(bare(last))?;
    Some((parse_quote!({ #(#before)* #last }), fact))
}

/// The value that `*place = value` or `*place += value` stores, and the name of the place.
fn stored(assignment: &Expr) -> Option<(Expr, Ident)> {
    let (place, value): (&Expr, Expr) = match assignment {
        Expr::Assign(assignment) => (&assignment.left, (*assignment.right).clone()),
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => match op {
            BinOp::AddAssign(_) => (left, parse_quote!(#left + (#right))),
            BinOp::SubAssign(_) => (left, parse_quote!(#left - (#right))),
            BinOp::MulAssign(_) => (left, parse_quote!(#left * (#right))),
            BinOp::DivAssign(_) => (left, parse_quote!(#left / (#right))),
            _ => return None,
        },
        _ => return None,
    };
    let Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: reference, .. }) = bare(place) else { return None };
    let Expr::Path(named) = bare(reference) else { return None };
    Some((value, named.path.get_ident()?.clone()))
}

/// The term of `state + term`.
fn added(sum: &Expr, state: &Ident) -> Option<(Expr, ())> {
    let Expr::Binary(syn::ExprBinary { left, op: BinOp::Add(_), right, .. }) = sum else { return None };
    let is_state = |side: &Expr| matches!(bare(side), Expr::Path(named) if named.path.is_ident(state));
    [(left, right), (right, left)].into_iter().find(|(side, _)| is_state(side)).map(|(_, term)| ((**term).clone(), ()))
}

/// Whether a `let` of the body hides this name.
fn rebinds(body: &Expr, name: &Ident) -> bool {
    let binds = |statement: &Stmt| matches!(statement, Stmt::Local(local) if bindings(&local.pat).iter().any(|binding| binding.ident == *name));
    matches!(body, Expr::Block(block) if block.block.stmts.iter().any(binds))
}

/// The producers of a `Zip`, each with whether it is broadcast.
fn producers(zip: &mut Expr) -> Vec<(&mut Expr, bool)> {
    match zip {
        Expr::MethodCall(call) => {
            let mut earlier: Vec<(&mut Expr, bool)> = producers(&mut call.receiver);
            earlier.push((&mut call.args[0], call.method == "and_broadcast"));
            earlier
        }
        Expr::Paren(syn::ExprParen { expr: inner, .. }) | Expr::Group(syn::ExprGroup { expr: inner, .. }) => {
            producers(inner)
        }
        Expr::Call(call) => vec![(&mut call.args[0], false)],
        _ => unreachable!("the expression is a `Zip`"),
    }
}

impl Printer<'_> {
    /// The second form of a call's closure, if it has one.
    pub(crate) fn fusion(&self, call: &ExprMethodCall, node: &Node) -> Option<Fusion> {
        (self.plan.has_arrays && call.turbofish.is_none()).then_some(())?;
        let Expr::Closure(closure) = bare(call.args.last()?) else { return None };
        let producers: Option<Vec<&Expr>> = zipped(&call.receiver).and_then(|all| all.into_iter().collect());
        let zip: Option<usize> = producers.as_ref().map(Vec::len);
        let (form, work, arrays): (Form, Work, usize) = match (&*call.method.to_string(), call.args.len(), zip) {
            ("map_collect", 1, Some(count)) if node.is_twin => (Form::Zip, Work::Maps, count),
            ("for_each", 1, Some(count)) => (Form::Zip, Work::Writes, count),
            ("fold", 2, Some(count)) if !node.is_plain() => (Form::Zip, Work::Sums, count),
            ("mapv" | "mapv_into" | "mapv_inplace", 1, _) if node.is_twin => (Form::OfArrays, Work::Maps, 1),
            ("map_inplace", 1, _) if !self.plan.is_plain(&call.receiver) => (Form::OfArrays, Work::Writes, 1),
            ("zip_mut_with", 2, _) if !self.plan.is_plain(&call.receiver) => (Form::OfArrays, Work::Writes, 2),
            _ if node.is_plain() || !is_array_valued(&call.receiver) => return None,
            // A place is named twice.
            _ if is_place(&call.receiver) && !is_named_place(&call.receiver) => return None,
            ("map", 1, _) => (Form::OfAnything, Work::Maps, 1),
            ("fold", 2, _) => (Form::OfAnything, Work::Sums, 1),
            _ => return None,
        };
        (closure.inputs.len() == arrays + usize::from(work == Work::Sums)).then_some(())?;
        let fusion: Fusion = self.function_of(closure, form, work, &producers.unwrap_or_default())?;
        (form == Form::Zip || fusion.origins[0].0 == 0).then_some(fusion)
    }

    fn function_of(&self, closure: &ExprClosure, form: Form, work: Work, producers: &[&Expr]) -> Option<Fusion> {
        let mut parameters: Vec<Ident> =
            closure.inputs.iter().map(|input| binding(input).cloned()).collect::<Option<_>>()?;
        let mut written: usize = 0;
        let mut body: Expr = match work {
            Work::Maps => (*closure.body).clone(),
            Work::Sums => {
                let state: Ident = (!parameters.is_empty()).then(|| parameters.remove(0))?;
                let (term, ()) = with_end(&closure.body, |sum| added(sum, &state))?;
                (!mentions(&term, |name| *name == state)).then_some(term)?
            }
            Work::Writes => {
                let (value, place): (Expr, Ident) = with_end(&closure.body, stored)?;
                written = parameters.iter().position(|name| *name == place && !rebinds(&value, name))?;
                value
            }
        };
        let mut operands: Vec<(usize, Ident)> = parameters.into_iter().enumerate().collect();
        operands[..=written].rotate_right(1);
        let (mut parameters, mut origins): (Vec<Ident>, Vec<Origin>) = (Vec::new(), Vec::new());
        for (position, name) in operands {
            match producers.get(position).and_then(|producer| name_entries(producer, &name, &mut body)) {
                Some(entries) if entries.is_empty() || mentions(&body, |other| *other == name) => return None,
                Some(entries) => entries.into_iter().for_each(|(name, shifted)| {
                    parameters.push(name);
                    origins.push((position, Some(shifted)));
                }),
                None => {
                    parameters.push(name);
                    origins.push((position, None));
                }
            }
        }
        let mut function: Function = Function::new(self.names, parameters.clone());
        let (value, captures): (TokenStream, Vec<Expr>) = (function.number(&body)?, function.captures);
        let (arity, operands) = (parameters.len() + captures.len(), (0..captures.len()).map(capture));
        let own: &Ident = parameters.first().filter(|_| arity <= MAX_ARITY)?;
        let reads_own: bool = work != Work::Writes || mentions(&body, |name| name == own);
        let function: TokenStream = quote!({
            struct __Function;
            impl #Runtime::array::Elementwise<#arity> for __Function {
                #[inline(always)]
                fn apply<__Number: #Runtime::Real>([#(#parameters,)* #(#operands),*]: [__Number; #arity]) -> __Number {
                    #value
                }
            }
            __Function
        });
        Some(Fusion { work, form, function, origins, reads_own, captures })
    }

    /// Prints such a call with its closure in both forms.
    pub(crate) fn fuse(&mut self, call: &mut ExprMethodCall, fusion: Fusion) -> TokenStream {
        let (runtime, mode): (TokenStream, TokenStream) = (Runtime.to_token_stream(), self.types.mode.clone());
        let fused = |others: &[TokenStream]| -> TokenStream {
            let own: TokenStream = if fusion.reads_own { quote!(Own) } else { quote!(unused()) };
            let (function, captures): (&TokenStream, &[Expr]) = (&fusion.function, &fusion.captures);
            quote! {
                #runtime::array::Fused::<#mode, _, _>::new(#function, [
                    #runtime::array::Input::#own, #(#runtime::array::Input::#others,)*
                    #(#runtime::array::Input::captured(&#captures)),*
                ])
            }
        };
        let mut parts: Parts = Parts::default();
        let mut arrays: Vec<(TokenStream, bool)> = match fusion.form {
            Form::Zip => producers(&mut call.receiver)
                .into_iter()
                .map(|(array, stretches)| (parts.take(self, array), stretches))
                .collect(),
            Form::OfAnything if !is_place(&call.receiver) => vec![(parts.take(self, &mut call.receiver), false)],
            _ => Vec::new(),
        };
        let start: Option<TokenStream> = (fusion.work == Work::Sums).then(|| parts.take(self, &mut call.args[0]));
        let Parts { names, values } = parts;
        self.visit_expr_mut(&mut call.receiver);
        call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        let (receiver, arguments) = (&call.receiver, &call.args);
        if fusion.form == Form::OfArrays {
            let (method, fused) =
                (format_ident!("fused_{}", call.method), fused(&vec![quote!(Other); fusion.origins.len() - 1]));
            return quote!(#receiver.#method(#fused, #arguments));
        }
        if arrays.is_empty() {
            arrays.push((quote!(#receiver), false));
        }
        let probe = |array: &dyn ToTokens| quote!(#runtime::bridge::probe::<#mode, _, _>(&#array));
        let array = |(position, shifted): &Origin| match shifted {
            Some(Shifted { array, sizes, index }) => {
                let probe: TokenStream = probe(array);
                quote!(#runtime::array::shifted(#probe.array(&#array), &[#(#sizes),*], &[#(#index),*]).as_deref())
            }
            None => {
                let (array, probe): (&TokenStream, TokenStream) = (&arrays[*position].0, probe(&arrays[*position].0));
                quote!(#probe.array(&#array))
            }
        };
        let input = |origin: &Origin| {
            let (kind, array) = (if arrays[origin.0].1 { quote!(stretched) } else { quote!(alike) }, array(origin));
            quote!(#kind(#array))
        };
        let fused: TokenStream = fused(&fusion.origins[1..].iter().map(input).collect::<Vec<TokenStream>>());
        let (own, target): (TokenStream, &TokenStream) = (array(&fusion.origins[0]), &arrays[fusion.origins[0].0].0);
        let (is_zipped, probe, result): (bool, TokenStream, Ident) =
            (fusion.form == Form::Zip, probe(target), hidden("result"));
        let attempt: TokenStream = match fusion.work {
            Work::Maps => quote!(#fused.map(#own, #is_zipped)),
            Work::Sums => quote!(#fused.sum(#own, &#start)),
            Work::Writes => quote!(#fused.update(#probe.array_mut(&mut #target))),
        };
        quote! {
            (match (#(#values,)*) {
                (#(mut #names,)*) => match #runtime::with_arrays!(#attempt, ::core::option::Option::None) {
                    ::core::option::Option::Some(#result) => #result,
                    ::core::option::Option::None => #call,
                }
            })
        }
    }
}
