//! The twin of a checkpointed loop: the loop itself, and its body once more as a function of copies of its variables.
//!
//! A call that must run only once is printed as `placeholder(log, call)` until its loop is, since the two differ there.

use super::Printer;
use crate::spelling::{hidden, runtime_at};
use adjoin_frontend::checkpoint::annotation_of;
use adjoin_frontend::opaque::activity::{Checkpoint, Effect, Node};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;

fn placeholder(number: usize) -> Ident {
    format_ident!("__adjoin_logged_by_{number}")
}

/// The name that a variable has when the loop runs again. Only a method can bind `self`.
fn rebound(name: &Ident) -> Ident {
    if name == "self" { Ident::new("__self", name.span()) } else { name.clone() }
}

/// Fills in the placeholders of a loop, for its first run or for a replay.
fn fill(tokens: TokenStream, placeholder: &Ident, is_replay: bool) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut filled: TokenStream = TokenStream::new();
    while let Some(token) = tokens.next() {
        let starts_path: bool = matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':');
        match token {
            TokenTree::Ident(name)
                if name == *placeholder
                    && let Some(TokenTree::Group(call)) = tokens.next() =>
            {
                let mut parts = call.stream().into_iter();
                let (log, call): (Option<TokenTree>, TokenStream) = (parts.next(), parts.skip(1).collect());
                filled.extend(if is_replay { quote!(#log.recall()) } else { quote!(#log.note(#call)) });
            }
            TokenTree::Ident(name) if is_replay && !starts_path => rebound(&name).to_tokens(&mut filled),
            TokenTree::Group(group) => {
                let mut inner: Group = Group::new(group.delimiter(), fill(group.stream(), placeholder, is_replay));
                inner.set_span(group.span());
                inner.to_tokens(&mut filled);
            }
            other => other.to_tokens(&mut filled),
        }
    }
    filled
}

fn log_name(number: usize, log: usize) -> Ident {
    hidden(&format!("log{number}_{log}"))
}

/// `(first, (second, ()))`
fn list(parts: impl IntoIterator<Item: ToTokens, IntoIter: DoubleEndedIterator>) -> TokenStream {
    parts.into_iter().rfold(quote!(()), |rest, part| quote!((#part, #rest)))
}

/// A printed call, kept from being repeated.
pub(super) fn once(node: &Node, call: TokenStream, span: Span) -> TokenStream {
    let runtime: TokenStream = runtime_at(span);
    let checked: TokenStream = match &node.effect {
        Some(Effect::Print) => quote_spanned!(span=> (if !#runtime::checkpoint::is_replaying() { #call })),
        Some(Effect::Call(name)) => {
            let logged_by: usize = node.logs.len();
            let refusal: String = format!(
                "adjoin: `{name}` runs here as plain code and may have effects, which a checkpoint would repeat: \
                 call it in the checkpointed loop's own body, or mark it and what it calls"
            );
            quote_spanned!(span=> #runtime::checkpoint::unrepeatable(#call, #logged_by, #refusal))
        }
        Some(Effect::Write) | None => call,
    };
    node.logs.iter().rfold(checked, |call, &(number, log)| {
        let (placeholder, log): (Ident, Ident) = (placeholder(number), log_name(number, log));
        let arguments: Group = Group::new(Delimiter::Parenthesis, quote!(#log, #call));
        quote!(#placeholder #arguments)
    })
}

impl Printer<'_> {
    /// Copies of some variables.
    fn copies(&self, names: &[Ident]) -> Vec<TokenStream> {
        let copy = |name: &Ident| {
            let (runtime, mode, parts, text) =
                (runtime_at(name.span()), &self.types.mode, hidden("parts"), name.to_string());
            quote_spanned! {name.span()=>
                match #runtime::bridge::probe::<#mode, _, _>(&#name).parts(&#name) {
                    #parts => #runtime::bridge::probe::<#mode, _, _>(&#parts).save(#parts, #text),
                }
            }
        };
        names.iter().map(copy).collect()
    }

    /// An annotated loop whose parts are printed.
    pub(super) fn checkpointed(&self, expr: &Expr, plan: &Result<Checkpoint, String>) -> TokenStream {
        let span: Span = annotation_of(expr).unwrap_or_else(Span::call_site);
        let (runtime, mode): (TokenStream, &TokenStream) = (runtime_at(span), &self.types.mode);
        let (label, header, body): (&Option<syn::Label>, TokenStream, &syn::Block) = match expr {
            Expr::ForLoop(syn::ExprForLoop { label, pat, expr, body, .. }) => (label, quote!(for #pat in #expr), body),
            Expr::Loop(repeated) => (&repeated.label, quote!(loop), &repeated.body),
            _ => unreachable!("only loops have checkpoints"),
        };
        let plan: &Checkpoint = match plan {
            Ok(plan) => plan,
            Err(fault) => {
                let refusal: String = format!("adjoin: this checkpointed loop {fault}");
                return quote_spanned!(span=> { #runtime::checkpoint::refuse::<#mode>(#refusal); #label #header #body });
            }
        };
        let (run, step): (Ident, Ident) = (hidden(&format!("checkpoints{}", plan.number)), hidden("step"));
        let logs: Vec<Ident> = (0..plan.logs).map(|log| log_name(plan.number, log)).collect();
        let state: TokenStream =
            list(self.copies(&plan.state).into_iter().chain(logs.iter().map(|log| quote!(#log.clone()))));
        let (fixed, items): (TokenStream, TokenStream) =
            (list(self.copies(&plan.fixed)), list(self.copies(&plan.items)));
        let first_run: TokenStream = fill(body.to_token_stream(), &placeholder(plan.number), false);
        let replay: TokenStream = replay(plan, &logs, quote!(#label for _ in 0..1 #body));
        let (last, names): (Vec<Ident>, &[Ident]) = (holders("state", &plan.state), &plan.state);
        let last_state: TokenStream = list(last.iter().chain(&logs));
        quote_spanned!(span=> {
            let mut #run = #runtime::checkpoint::Checkpoints::<#mode, _, _>::start();
            #(let #logs = #run.log();)*
            #label #header {
                let #step = #run.step(|| #state, || #items);
                #first_run;
            }
            if let ::core::option::Option::Some(#last_state) = #run.finish(|| #state, || #fixed, #replay) {
                use #runtime::checkpoint::Place as _;
                #(#last.restore(#names.__adjoin_place());)*
            }
        })
    }
}

fn holders(kind: &str, names: &[Ident]) -> Vec<Ident> {
    (0..names.len()).map(|index| hidden(&format!("{kind}{index}"))).collect()
}

/// A closure that runs one step on copies of the variables.
fn replay(plan: &Checkpoint, logs: &[Ident], step: TokenStream) -> TokenStream {
    let step: TokenStream = fill(step, &placeholder(plan.number), true);
    let (state, fixed, items) =
        (holders("state", &plan.state), holders("fixed", &plan.fixed), holders("item", &plan.items));
    let parameters: [TokenStream; 3] = [list(state.iter().chain(logs)), list(&fixed), list(&items)];
    let written: Vec<Ident> = plan.state.iter().map(rebound).collect();
    let read: Vec<Ident> = plan.fixed.iter().map(rebound).collect();
    let item_names: &[Ident] = &plan.items;
    quote!(|#(#parameters),*| {
        #(let (mut #written, #state) = #state.lend_mut();)*
        #(let (#read, #fixed) = #fixed.lend();)*
        #(let mut #item_names = #items.lend().0;)*
        #step
        #(#state.take_back(#written);)*
        #(#fixed.take_back(#read);)*
    })
}
