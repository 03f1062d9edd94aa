//! A marked function. Its twin and its entry `gradient` belong to a hidden type, which its number names.

use super::fast_path::FastPath;
use super::plain;
use crate::ask::{Job, ask, leave_mark};
use crate::operator;
use crate::spelling::{Runtime, Unlinted, hidden, mode_parameter};
use crate::twin::{self, Types};
use adjoin_frontend::kernel::Source;
use adjoin_frontend::opaque::activity::plan_function;
use adjoin_frontend::opaque::desugar::{BoundNames, Desugar};
use adjoin_frontend::opaque::questions::Questions;
use adjoin_frontend::opaque::syntax::mentions;
use adjoin_frontend::opaque::types::flow_of;
use adjoin_frontend::opaque::types::{is_numeric, is_varied, parameters, resists_conversion, table_leaves};
use adjoin_frontend::opaque::{Mark, MarkedFunction, Names, Surroundings, has_attribute};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Block, Error, FnArg, ItemFn, Signature, Type, parse_quote};

/// The mark of a function.
pub(crate) fn mark_of(function: &ItemFn, number: u64, names: &Names) -> MarkedFunction {
    let mut names: Names = names.clone();
    names.declare_generics(&function.sig.generics);
    let mut signature: Signature = function.sig.clone();
    Desugar::new(&names, BoundNames::default()).visit_signature_mut(&mut signature);
    let gives_opaque: bool = names.mentions_opaque(&signature.output);
    MarkedFunction { number, signature, gives_opaque, source: String::new(), unmarked_callee: None }
}

/// The hidden type that holds the twin of a function.
pub(crate) fn companion(function: &MarkedFunction) -> TokenStream {
    let number: u64 = function.number;
    quote!(<#Runtime::bridge::Id<#number> as #Runtime::bridge::Names<_>>::Companion)
}

/// The function, its mark, and the questions that lead to its twin.
pub(super) fn expand(function: ItemFn, number: u64, surroundings: &Surroundings) -> syn::Result<TokenStream> {
    if function.sig.receiver().is_some() || mentions(&function.sig, |name| name == "Self") {
        let message: &str = "adjoin: a method cannot be marked alone: put `#[adjoin::differentiable]` on its `impl`";
        return Err(Error::new_spanned(&function.sig.ident, message));
    }
    twin::check_signature(&function.sig, true)?;
    let names: Names = surroundings.names();
    let mut questions: Questions = Questions::new(&names);
    let (signature, body): (Signature, Block) = twin::desugared(&names, &function.sig, &function.block);
    let mut mark: MarkedFunction = mark_of(&function, number, &names);
    let may_be_refused =
        |name: &Ident| matches!(names.mark(&name.clone().into()), Some(Mark::PlainFunction { gives_float: true }));
    if mentions(&body, may_be_refused) {
        mark.unmarked_callee = plan_function(&names, &signature, &[], &body).ok().and_then(|plan| plan.unmarked_callee);
    }
    let item: syn::Item = function.clone().into();
    let source: Source = Source::around(&item);
    mark.source = source.excerpt(&function.block, &function);
    ask_about_distant_callees(&mut questions, &source, &function.sig.ident, &function.block);
    let mark: TokenStream = leave_mark(&function.vis, &function.sig.ident, &Mark::Function(Box::new(mark)));
    questions.visit_signature(&signature);
    questions.visit_block(&body);
    let twin: TokenStream = ask(questions, surroundings, &Job::Function(number, function.clone()));
    let function: TokenStream = plain(function.into());
    Ok(quote!(#function #mark #Unlinted const _: () = #twin;))
}

/// A kernel inlines the functions of its own module, and needs the marks of what those call.
pub(crate) fn ask_about_distant_callees(questions: &mut Questions, source: &Source, name: &Ident, body: &Block) {
    source.distant_callees(name, body).iter().for_each(|path| questions.visit_subject(parse_quote!(#path)));
}

/// The signature with each parameter bound to a name, and the names.
pub(crate) fn with_named_parameters(signature: &Signature) -> (Signature, Vec<Ident>) {
    let mut signature: Signature = signature.clone();
    let arguments: Vec<Ident> = (0..signature.inputs.len()).map(|index| hidden(&format!("argument{index}"))).collect();
    for (input, name) in signature.inputs.iter_mut().zip(&arguments) {
        if let FnArg::Typed(parameter) = input {
            *parameter.pat = parse_quote!(#name);
        }
    }
    (signature, arguments)
}

/// Whether no float goes in and the result converts, so that the twin can call the function itself.
fn is_source_of_constants(function: &MarkedFunction) -> bool {
    let converts = |result: &Type| {
        !resists_conversion(result) && !function.gives_opaque && (is_numeric(result) || table_leaves(result).len() == 1)
    };
    function.signature.generics.params.is_empty()
        && function.signature.unsafety.is_none()
        && parameters(&function.signature).all(|parameter| flow_of(&parameter.ty).is_discrete())
        && function.result().is_none_or(converts)
}

/// Prints the hidden type.
pub(crate) fn print(
    number: u64,
    function: &ItemFn,
    names: Names,
    surroundings: &Surroundings,
) -> syn::Result<TokenStream> {
    let mark: MarkedFunction = mark_of(function, number, &names);
    let (mut signature, mut body): (Signature, Block) = if is_source_of_constants(&mark) {
        let (name, (signature, arguments)) = (&function.sig.ident, with_named_parameters(&function.sig));
        twin::function(&names, surroundings, &signature, &parse_quote!({ #name(#(#arguments),*) }), &[])
    } else {
        twin::function(&names, surroundings, &function.sig, &function.block, &mark.passings())
    };
    let (fast_path, report): (Option<FastPath>, String) = FastPath::of(
        &Source::around(&function.clone().into()).with_marks(&names),
        None,
        &function.sig,
        &function.block,
    );
    let fast_path: Option<FastPath> = fast_path.filter(|fast_path| fast_path.beats_tape() || mark.has_gradient_entry());
    fast_path
        .iter()
        .filter(|fast_path| fast_path.beats_tape())
        .for_each(|path| path.precede(&mut signature, &mut body));
    let kernel: Option<TokenStream> = fast_path.as_ref().map(FastPath::module);
    signature.ident = Ident::new("twin", function.sig.ident.span());
    twin::add_mode(&mut signature.generics);
    let is_unplaced: bool = !has_attribute(&function.attrs, &["cfg", "inline", "cold", "track_caller"]);
    let attributes: TokenStream = fast_path
        .as_ref()
        .filter(|_| is_unplaced)
        .and_then(|path| path.inline_forward(&signature, &mut body))
        .unwrap_or_else(|| twin::attributes(&function.attrs));
    let entry: Option<TokenStream> =
        mark.has_gradient_entry().then(|| gradient_entry(&mark, &names, fast_path.as_ref()));
    let guards: Option<TokenStream> = twin::has_guards(&names, &function.sig, &function.block).then(|| {
        quote!(
            pub const HAS_GUARDS: bool = true;
        )
    });
    let members: TokenStream =
        quote!(pub const REPORT: &'static str = #report; #guards #attributes pub #signature #body #entry);
    let companion: TokenStream = companion_definition(number, &names, members);
    Ok(quote!(#kernel #companion))
}

/// The hidden type of the function with this number, with these members.
pub(crate) fn companion_definition(number: u64, names: &Names, members: TokenStream) -> TokenStream {
    let imports: TokenStream = Types::new(names, mode_parameter()).twin_trait_imports();
    quote! {
        #imports
        pub struct __Companion;
        impl #Runtime::bridge::Names<__Companion> for #Runtime::bridge::Id<#number> {
            type Companion = __Companion;
        }
        impl __Companion { #members }
    }
}

/// `fn gradient(arguments.., &mut gradient)`, which gives the value and overwrites the gradient, whatever its shape was.
pub(crate) fn gradient_entry(function: &MarkedFunction, names: &Names, fast_path: Option<&FastPath>) -> TokenStream {
    let (signature, arguments): (Signature, Vec<Ident>) = with_named_parameters(&function.signature);
    let types = parameters(&signature).map(|parameter| &parameter.ty);
    let varied = parameters(&signature)
        .filter(|parameter| is_varied(parameter))
        .map(|parameter| twin::with_static_lifetimes(&parameter.ty));
    let (generics, _, bounds) = signature.generics.split_for_impl();
    let (gradient, output): (Ident, &syn::ReturnType) = (hidden("gradient"), &signature.output);
    let body: TokenStream = fast_path
        .and_then(|fast_path| fast_path.gradient(&signature, &arguments, &gradient))
        .unwrap_or_else(|| operator::taped_gradient(function, names, &arguments, &gradient));
    quote! {
        #[inline]
        pub fn gradient #generics(#(#arguments: #types,)* #gradient: &mut #Runtime::Gradient<(#(#varied),*)>) #output #bounds {
            #body
        }
    }
}
