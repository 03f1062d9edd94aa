//! Asks rustc which names are marked.
//!
//! A marked item leaves a macro of its own name, which `use` carries wherever the item goes. To ask about `f`:
//!
//! ```text
//! { use unmarked as question; { use f as question; { question! { [next..] [answers..] job } } } }
//! ```
//!
//! The inner import hides the outer one only if `f` has such a macro. Each macro adds its answer and calls the next.

use crate::spelling::{Runtime, Unlinted, unique_number};
use adjoin_frontend::opaque::questions::Questions;
use adjoin_frontend::opaque::syntax::{is_capitalized, last_name, path_prefix};
use adjoin_frontend::opaque::vocabulary::{MACRO_NAMES, is_in};
use adjoin_frontend::opaque::{Mark, Names, Operator, Surroundings};
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{ExprPath, Generics, ItemFn, ItemImpl, LitBool, LitInt, Path, Token, TraitItemFn, Visibility};

/// What to print once the answers are in.
pub(crate) enum Job {
    /// The twin of the function with this number.
    Function(u64, ItemFn),
    /// The twin of an `impl`, which has the attribute itself or is in a marked module.
    Impl(bool, ItemImpl),
    /// The twin of a default method's body, in a trait with these generics.
    DefaultBody(Generics, TraitItemFn),
    /// An operator on this subject.
    Operator(Operator, TokenStream),
    /// The report on this function.
    Report(ExprPath),
}

impl ToTokens for Job {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Job::Function(number, function) => quote!(#number #function),
            Job::Impl(is_explicit, block) => quote!(#is_explicit #block),
            Job::DefaultBody(generics, method) => quote!(trait #generics #method),
            Job::Report(named) => quote!(? #named),
            Job::Operator(operator, subject) => {
                let name: Ident = format_ident!("{}", operator.name());
                quote!(#name #subject)
            }
        });
    }
}

impl Parse for Job {
    fn parse(input: ParseStream) -> syn::Result<Job> {
        Ok(if let Some(number) = input.parse::<Option<LitInt>>()? {
            Job::Function(number.base10_parse()?, input.parse()?)
        } else if let Some(is_explicit) = input.parse::<Option<LitBool>>()? {
            Job::Impl(is_explicit.value, input.parse()?)
        } else if input.parse::<Option<Token![trait]>>()?.is_some() {
            Job::DefaultBody(input.parse()?, input.parse()?)
        } else if input.parse::<Option<Token![?]>>()?.is_some() {
            Job::Report(input.parse()?)
        } else {
            let name: Ident = input.parse()?;
            let operator: Operator =
                Operator::named(&name.to_string()).ok_or_else(|| input.error("expected an operator"))?;
            Job::Operator(operator, input.parse()?)
        })
    }
}

/// The input of the second stage.
pub(crate) struct Answered {
    pub(crate) job: Job,
    /// The surroundings and the answers.
    pub(crate) names: Names,
    pub(crate) surroundings: Surroundings,
}

impl Parse for Answered {
    fn parse(input: ParseStream) -> syn::Result<Answered> {
        let (answers, payload, paths);
        input.parse::<Group>()?;
        syn::bracketed!(answers in input);
        syn::braced!(payload in input);
        let surroundings: Surroundings = payload.parse()?;
        let mut names: Names = surroundings.names();
        syn::bracketed!(paths in payload);
        for path in Punctuated::<Path, Token![,]>::parse_terminated(&paths)? {
            names.set_mark(&path, syn::parse2(answers.parse::<Group>()?.stream())?);
        }
        let job: Job = payload.parse()?;
        names.item_span = match &job {
            Job::Function(_, ItemFn { sig, .. }) | Job::DefaultBody(_, TraitItemFn { sig, .. }) => {
                Some(sig.ident.span())
            }
            Job::Impl(_, block) => Some(block.impl_token.span),
            Job::Operator(_, subject) => subject.clone().into_iter().next().map(|token| token.span()),
            Job::Report(named) => Some(last_name(&named.path).span()),
        };
        Ok(Answered { job, names, surroundings })
    }
}

/// The name of an item's mark: its own, unless a well-known macro or attribute has that.
fn mark_name(name: &Ident) -> Ident {
    if is_in(MACRO_NAMES, name) { format_ident!("__adjoin_mark_{name}") } else { name.clone() }
}

/// The macro that answers for a marked item.
pub(crate) fn leave_mark(visibility: &Visibility, name: &Ident, mark: &Mark) -> TokenStream {
    let definition: Ident = format_ident!("__adjoin_{}", unique_number(name));
    let export: Option<TokenStream> = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let mut name: Ident = mark_name(name);
    name.set_span(Span::call_site());
    quote! {
        #Unlinted #[doc(hidden)] #export
        macro_rules! #definition {
            ([$next:ident $($rest:ident)*] [$($answers:tt)*] $job:tt) => {
                $next! { [$($rest)*] [$($answers)* { #mark }] $job }
            };
        }
        #Unlinted #[doc(hidden)] #visibility use #definition as #name;
    }
}

/// The items that import the mark of a path as `question`, outside and inside a block.
fn import(names: &Names, path: &Path, question: &Ident, module_names: &[Ident]) -> (TokenStream, TokenStream) {
    let full: Path = names.resolve(path);
    let name: Ident = mark_name(last_name(&full));
    let is_renamed: bool = name != *last_name(&full);
    if is_renamed && full.segments.len() > 1 {
        // A glob brings the mark if there is one, and the enum keeps the import from failing if there is none.
        let mut owner: Path = path_prefix(&full, full.segments.len() - 1);
        let first: &mut Ident = &mut owner.segments[0].ident;
        let is_parent: bool = first == "super";
        if first == "self" {
            *first = Ident::new("super", first.span());
        }
        let upwards: Option<TokenStream> = is_parent.then(|| quote!(super::));
        let holder: Ident = format_ident!("{question}_holder");
        let module: TokenStream =
            quote!(mod #holder { use super::*; pub(super) use #upwards #owner::*; pub enum #name {} });
        return (quote!(#Unlinted #module), quote!(use #holder::#name as #question;));
    }
    match path.get_ident() {
        // The name may be a variable, which hygiene hides, and then the enum keeps the import from failing.
        Some(lone) if is_renamed || !is_capitalized(lone) => {
            let mut name: Ident = if is_renamed { name } else { lone.clone() };
            name.set_span(Span::mixed_site());
            let stand_in: Option<TokenStream> =
                (!module_names.contains(&name)).then(|| quote!(#Unlinted enum #name {}));
            (quote!(#stand_in), quote!(use #name as #question;))
        }
        _ => (TokenStream::new(), quote!(use #path as #question;)),
    }
}

/// A block that asks the questions and then expands to what the job prints.
pub(crate) fn ask(questions: Questions, surroundings: &Surroundings, job: &Job) -> TokenStream {
    let asked = questions.finish();
    let chain: Vec<Ident> = (0..=asked.paths.len()).map(|index| format_ident!("__adjoin_question_{index}")).collect();
    let (last, questions): (&Ident, &[Ident]) = (&chain[asked.paths.len()], &chain[..asked.paths.len()]);
    let (outer, inner): (Vec<TokenStream>, Vec<TokenStream>) = asked
        .paths
        .iter()
        .zip(questions)
        .map(|(path, question)| import(&asked.names, path, question, &asked.modules))
        .unzip();
    let (first, rest, paths, imports) = (&chain[0], &chain[1..], &asked.paths, &asked.imports);
    let unlinted: Unlinted = Unlinted;
    quote!({
        #(#unlinted #imports)*
        {
            #Unlinted use #Runtime::{finish as #last #(, unmarked as #questions)*};
            #(#outer)*
            {
                #(#unlinted #inner)*
                { #first! { [#(#rest)*] [] { #surroundings [#(#paths),*] #job } } }
            }
        }
    })
}

/// A constant expression that tells whether a type or a trait has a mark.
pub(crate) fn is_marked(path: &Path) -> TokenStream {
    quote!({
        #Unlinted use #Runtime::{has_answer as __adjoin_last, unmarked as __adjoin_question};
        {
            #Unlinted use #path as __adjoin_question;
            { __adjoin_question! { [__adjoin_last] [] {} } }
        }
    })
}
