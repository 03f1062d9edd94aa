//! `#[primitive]`: a function with a mark and a companion like any other, whose twin comes from its rule alone.

mod implicit;
mod partials;
mod vjp;

use crate::ask::{Job, ask, leave_mark};
use crate::item::function::{companion_definition, gradient_entry, mark_of, with_named_parameters};
use crate::item::plain;
use crate::spelling::{Runtime, Unlinted, mode_parameter, runtime_at, unique_number};
use crate::twin::{self, Types};
use adjoin_frontend::kernel::Source;
use adjoin_frontend::opaque::primitive::{Rule, binds};
use adjoin_frontend::opaque::questions::Questions;
use adjoin_frontend::opaque::syntax::{last_name, mentions};
use adjoin_frontend::opaque::types::{Passing, flow_of, parameters, passing_of};
use adjoin_frontend::opaque::{Mark, MarkedFunction, Names, Surroundings};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Block, Error, Expr, GenericParam, ItemFn, PatType, Signature, Type, parse_quote};

/// The first stage: the function, its mark, and the questions about its rule.
pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let function: ItemFn = syn::parse2(item)
        .map_err(|_| Error::new(Span::call_site(), "adjoin: `#[primitive]` goes on a `fn` that has a body"))?;
    let rule: Rule = syn::parse2(arguments)?;
    let (signature, body): (&Signature, &Block) = (&function.sig, &function.block);
    let surroundings: Surroundings = Surroundings::around(&quote!(#signature #body), Span::call_site())
        .with(Surroundings::around(&quote!(primitive #rule), Span::call_site()));
    let number: u64 = unique_number(&signature.ident);
    declare(function, &rule, number, &surroundings)
}

/// [`expand`] once the surroundings and a number are known. The function's own attribute is dropped if it is still there.
pub(crate) fn declare(
    mut function: ItemFn,
    rule: &Rule,
    number: u64,
    surroundings: &Surroundings,
) -> syn::Result<TokenStream> {
    twin::check_signature(&function.sig, true)?;
    function.attrs.retain(|attribute| last_name(attribute.path()) != "primitive");
    let (signature, names): (&Signature, Names) = (&function.sig, surroundings.names());
    let declared: ItemFn = parse_quote!(#[primitive(#rule)] #signature {});
    let source: String = Source::around(&function.clone().into()).excerpt(&function.block, &declared);
    let mark: MarkedFunction = MarkedFunction { source, ..mark_of(&declared, number, &names) };
    rule.check(&mark.signature)?;

    let mut questions: Questions = Questions::new(&names);
    let formulas: Vec<&Expr> = rule.formulas();
    let result: Ident = Ident::new("result", Span::call_site());
    let (signature, formulas): (Signature, Block) =
        twin::desugared(&names, signature, &parse_quote!({ let #result; #(#formulas;)* }));
    questions.visit_signature(&signature);
    questions.visit_block(&formulas);
    if let Rule::Vjp(path) = rule {
        questions.visit_subject(parse_quote!(#path));
    }
    let mark: TokenStream = leave_mark(&function.vis, &signature.ident, &Mark::Function(Box::new(mark)));
    let twin: TokenStream = ask(questions, surroundings, &Job::Function(number, declared));
    let function: TokenStream = plain(function.into());
    Ok(quote!(#function #mark #Unlinted const _: () = #twin;))
}

/// A primitive whose twin is being printed.
struct Primitive<'stage> {
    names: &'stage Names,
    surroundings: &'stage Surroundings,
    mark: &'stage MarkedFunction,
    parameters: Vec<Parameter<'stage>>,
    result: &'stage Type,
    /// The type and const parameters, which each function of the companion has too.
    generics: Vec<&'stage Ident>,
}

struct Parameter<'stage> {
    declared: &'stage PatType,
    /// Its name in the twin.
    argument: Ident,
}

/// The second stage: the companion.
pub(crate) fn print(
    number: u64,
    rule: &Rule,
    function: &ItemFn,
    mut names: Names,
    surroundings: &Surroundings,
) -> TokenStream {
    let mark: MarkedFunction = mark_of(function, number, &names);
    names.declare_generics(&mark.signature.generics);
    let (mut signature, arguments): (Signature, Vec<Ident>) = with_named_parameters(&mark.signature);
    let primitive: Primitive = Primitive::new(&names, surroundings, &mark, arguments);
    let (body, helpers): (TokenStream, TokenStream) = match rule {
        Rule::Partials(formulas) => partials::print(&primitive, formulas),
        Rule::Vjp(path) => (vjp::print(&primitive, path), TokenStream::new()),
        Rule::Root(formula) => implicit::print(&primitive, formula, quote!(Root)),
        Rule::FixedPoint(formula) => implicit::print(&primitive, formula, quote!(FixedPoint)),
        Rule::Registry => (primitive.registry_entry(), TokenStream::new()),
    };
    Types::new(&names, mode_parameter()).twin_signature(&mut signature, &mark.passings());
    signature.ident = Ident::new("twin", signature.ident.span());
    twin::add_mode(&mut signature.generics);
    let entry: Option<TokenStream> = mark.has_gradient_entry().then(|| gradient_entry(&mark, &names, None));
    companion_definition(number, &names, quote!(#[inline] #[track_caller] pub #signature { #body } #helpers #entry))
}

impl<'stage> Primitive<'stage> {
    fn new(
        names: &'stage Names,
        surroundings: &'stage Surroundings,
        mark: &'stage MarkedFunction,
        arguments: Vec<Ident>,
    ) -> Self {
        let generics = mark.signature.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        });
        let paired = parameters(&mark.signature).zip(arguments);
        Primitive {
            names,
            surroundings,
            mark,
            parameters: paired.map(|(declared, argument)| Parameter { declared, argument }).collect(),
            result: mark.result().expect("the first stage has checked that there is a result"),
            generics: generics.collect(),
        }
    }

    fn arguments(&self) -> impl Iterator<Item = &Ident> {
        self.parameters.iter().map(|parameter| &parameter.argument)
    }

    /// A call of the user's function on the arguments, which must be plain by now.
    fn plain_call(&self) -> TokenStream {
        let (name, generics, arguments) = (&self.mark.signature.ident, &self.generics, self.arguments());
        let unsafety: &Option<syn::Token![unsafe]> = &self.mark.signature.unsafety;
        quote!((#unsafety { #name::<#(#generics),*>(#(#arguments),*) }))
    }

    /// A function of the companion, in a mode.
    fn member(&self, name: &Ident, mode: &TokenStream) -> TokenStream {
        let generics: &[&Ident] = &self.generics;
        quote!(Self::#name::<#mode #(, #generics)*>)
    }

    /// The statement that makes an argument plain, and panics if that drops a derivative.
    fn hold_constant(&self, Parameter { declared, argument }: &Parameter) -> TokenStream {
        let refusal: String = format!(
            "adjoin: the primitive `{}` has no derivative by `{}`: give it a rule, or wrap the argument in `stop_gradient`",
            self.mark.signature.ident,
            declared.pat.to_token_stream()
        );
        let mode: Ident = mode_parameter();
        quote!(let #argument = #Runtime::bridge::probe::<#mode, _, _>(&#argument).held_constant(#argument, #refusal);)
    }

    /// The parameters that a formula names.
    fn named_in(&self, formula: &Expr) -> impl Iterator<Item = &Parameter<'stage>> {
        self.parameters.iter().filter(|parameter| parameter.is_named_in(formula))
    }

    /// The twin of a formula, as a function of the parameters that it names and of the result.
    ///
    /// The plain formula stands inside it, so that rustc reports a mistake in the user's own types.
    fn formula(&self, name: &Ident, formula: &Expr, result: &Type, output: &Type) -> TokenStream {
        // The user's own token has the hygiene that the formula needs.
        let mut value: Ident = Ident::new("result", Span::call_site());
        mentions(formula, |word| word == "result" && std::mem::replace(&mut value, word.clone()) == "result");
        let mut signature: Signature = Signature { ident: name.clone(), ..self.mark.signature.clone() };
        let named = self.named_in(formula).map(|parameter| PatType { attrs: Vec::new(), ..parameter.declared.clone() });
        signature.inputs = parse_quote!(#(#named,)* #value: #result);
        (signature.output, signature.constness, signature.abi) = (parse_quote!(-> #output), None, None);
        signature.unsafety = None;
        let body: Block = parse_quote!({ #formula });
        let passings: Vec<Passing> = parameters(&signature).map(|parameter| passing_of(&parameter.ty)).collect();
        let (mut twin, twin_body): (Signature, Block) =
            twin::function(self.names, self.surroundings, &signature, &body, &passings);
        twin::add_mode(&mut twin.generics);
        quote!(#[inline] pub #twin { { #signature #body } #twin_body })
    }

    fn registry_entry(&self) -> TokenStream {
        let (name, arguments) = (&self.mark.signature.ident, self.arguments());
        quote!(#Runtime::Active::from_scalar(#Runtime::Real::#name(#(#arguments.scalar()),*)))
    }
}

impl Parameter<'_> {
    fn is_named_in(&self, formula: &Expr) -> bool {
        mentions(formula, |name| binds(self.declared, name))
    }

    /// The argument, left for a later use.
    fn copy(&self) -> TokenStream {
        let argument: &Ident = &self.argument;
        quote_spanned!(self.declared.ty.span()=> ::core::clone::Clone::clone(&#argument))
    }

    /// A plain value as the twin in a mode takes it for this parameter.
    fn lifted(&self, value: TokenStream, mode: &TokenStream) -> TokenStream {
        let is_ready: bool =
            flow_of(&self.declared.ty).is_discrete() || passing_of(&self.declared.ty) == Passing::Table;
        if is_ready { value } else { probed("lift", value, mode) }
    }
}

/// Calls a method of the runtime's ladder on a value.
fn probed(method: &str, value: TokenStream, mode: &impl ToTokens) -> TokenStream {
    let (runtime, method): (TokenStream, Ident) =
        (runtime_at(Span::call_site()), Ident::new(method, Span::call_site()));
    let name: Ident = crate::spelling::hidden("value");
    quote!((match #value { #name => #runtime::bridge::probe::<#mode, _, _>(&#name).#method(#name) }))
}
