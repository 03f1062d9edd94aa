//! The operators. Each expands to a closure that hands its arguments and the subject's twin to a driver.

mod call;
mod doubt;
mod pullback;
mod site;
mod subjects;

pub(crate) use subjects::skeleton;

use crate::ask::{self, Job};
use crate::spelling::{Runtime, Unlinted};
use crate::twin::{Outer, Types};
use adjoin_frontend::opaque::desugar::{BoundNames, Desugar, substitute};
use adjoin_frontend::opaque::questions::Questions;
use adjoin_frontend::opaque::syntax::is_all_capitals;
use adjoin_frontend::opaque::{Mark, MarkedFunction, MarkedType, Names, Operator, Subject, Surroundings};
use call::Call;
use doubt::Doubted;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::HashMap;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Expr, parse_quote};

/// The first stage of an operator in plain code.
pub(crate) fn ask(operator: Operator, subject: TokenStream) -> syn::Result<TokenStream> {
    let subject: TokenStream = Subject::trimmed(subject);
    Subject::parse(subject.clone())?;
    let name: Ident = Ident::new(operator.name(), Span::call_site());
    let surroundings: Surroundings = Surroundings::around(&quote!(#name #subject), Span::call_site());
    let mut names: Names = surroundings.names();
    // A lone capital is a parameter of the function around, which cannot be imported.
    adjoin_frontend::opaque::syntax::mentions(&subject, |name| {
        if is_all_capitals(name) && name.to_string().len() == 1 && names.mark(&name.clone().into()).is_none() {
            names.set_mark(&name.clone().into(), Mark::Plain);
        }
        false
    });
    let mut questions: Questions = Questions::new(&names);
    questions.visit_subject(syn::parse2(subject.clone())?);
    let expansion: TokenStream = ask::ask(questions, &surroundings, &Job::Operator(operator, subject));
    Ok(quote!((#expansion)))
}

/// The second stage of an operator in plain code.
pub(crate) fn print(operator: Operator, subject: TokenStream, mut names: Names) -> syn::Result<TokenStream> {
    let span: Span = subject.clone().into_iter().next().map_or_else(Span::call_site, |first| first.span());
    names.set_mark(&parse_quote!(Self), Mark::Type(MarkedType::assumed()));
    let imports: TokenStream = Types::new(&names, quote!(f64)).twin_trait_imports();
    let applied = |operator: Operator| -> syn::Result<TokenStream> {
        let doubted: Option<Doubted> = Doubted::of(operator, &subject, &names)?;
        print_closure(&Call { doubted, span, ..Call::new(operator, &names, None) }, subject.clone())
    };
    let closure: TokenStream = if operator == Operator::ArgminProblem {
        let (first, second): (TokenStream, TokenStream) =
            (applied(Operator::ValueAndGrad)?, applied(Operator::Hessian)?);
        quote!(#Runtime::Problem::new(#first, #second))
    } else {
        applied(operator)?
    };
    let derivative: Ident = crate::spelling::hidden("derivative");
    Ok(quote!({ #Unlinted let #derivative = { #imports #closure }; #derivative }))
}

/// An operator inside a twin, whose questions have been asked with the twin's own.
pub(crate) fn print_within(
    operator: Operator,
    mut subject: TokenStream,
    names: &Names,
    outer: Outer,
) -> syn::Result<TokenStream> {
    if !operator.is_derivative() {
        let message: String = format!("adjoin: `{}!` is not differentiable: call it in unmarked code", operator.name());
        return Err(syn::Error::new_spanned(subject, message));
    }
    subject = Subject::trimmed(subject);
    // `Self` would be the twin in the outer mode.
    if let Some(plain) = &names.self_type {
        subject = substitute(subject, &HashMap::from([("Self".to_owned(), crate::twin::expression_path(plain))]));
    }
    let closure: TokenStream = print_closure(&Call::new(operator, names, Some(outer)), subject)?;
    Ok(quote!((#closure)))
}

fn print_closure(call: &Call, subject: TokenStream) -> syn::Result<TokenStream> {
    let written: Subject = Subject::parse(subject.clone())?;
    let mut subject: Expr = syn::parse2(subject)?;
    let mut variables: BoundNames =
        BoundNames(call.outer.iter().flat_map(|outer| outer.active.keys().cloned()).collect());
    variables.visit_expr(&subject);
    Desugar::new(call.names, variables).visit_expr_mut(&mut subject);
    match (adjoin_frontend::opaque::syntax::bare(&subject), written) {
        (Expr::Closure(closure), Subject::Closure(written)) => subjects::closure(call, closure, &written),
        (Expr::Path(path), _) => subjects::path(call, path),
        _ => unreachable!("desugaring keeps a path and a closure"),
    }
}

/// The body of a function's entry `gradient`, which records its twin on a tape.
pub(crate) fn taped_gradient(
    function: &MarkedFunction,
    names: &Names,
    arguments: &[Ident],
    gradient: &Ident,
) -> TokenStream {
    let call: Call = Call::new(Operator::GradInto, names, None);
    subjects::drive_function(&call, function, &parse_quote!(twin), arguments, Some(gradient))
}
